"""The Hole and Export screens, by touches, with no handheld."""

import numpy as np
import pytest

from handlens.holes.decisions import Decisions
from handlens.holes.finding.paper import PaperSettings
from handlens.store import hole_work
from handlens.store.hole_work import HoleKey
from handlens.store.holes import stored_hole
from handlens_companion.work.choices import Choices

from .fieldwork import add_hole, import_spectrum


def contacts(tablet):
    sheet = tablet.app.hole.sheet
    return {contact.depth_m: sheet.choices.decisions.decision_on(contact) for contact in sheet.log.contacts}


def domain_names(tablet):
    return [domain.name for domain in tablet.app.hole.sheet.log.domains]


def at_depth(tablet, depth_m):
    chart = tablet.app.hole.chart
    return chart.center_x, chart.depths.pixel(depth_m)


def more(tablet, title):
    tablet.tap("More")
    tablet.choose(title)


def slide(tablet, detail):
    slider = tablet.app.hole.slider
    tablet.touch(slider.center, (slider.x_of(detail), slider.center_y))


def test_decisions_outlast_the_slider_the_method_new_scans_and_a_restart(open_tablet, store):
    with open_tablet(store.path.parent) as tablet:
        tablet.go("Hole")
        assert list(contacts(tablet)) == [10, 22, 31, 44, 50]
        tablet.touch(at_depth(tablet, 10))
        tablet.tap("Accept")
        tablet.touch(at_depth(tablet, 22))
        tablet.tap("Reject")
        tablet.touch(at_depth(tablet, 44))
        tablet.tap("Move")
        tablet.touch(at_depth(tablet, 44), at_depth(tablet, 39), at_depth(tablet, 41.2))
        tablet.tap("More Depth, m", "Put it here")
        tablet.touch(at_depth(tablet, 57.1))
        tablet.tap("Add contact", "Put it here")
        tablet.touch(at_depth(tablet, 4))
        tablet.tap("Name")
        tablet.type("Domain name", "=Mottled zone")
        tablet.tap("Save")
        decided = {10: "accepted", 41.5: "moved", 57: "added"}
        assert contacts(tablet) == decided | {31: "", 50: ""}

        slide(tablet, 0)
        assert decided.items() <= contacts(tablet).items()
        assert len(contacts(tablet)) <= 4
        more(tablet, "Paper's method")
        tablet.tap("More m1")
        assert decided.items() <= contacts(tablet).items()
        slide(tablet, 1)

    add_hole(store, "RC1", range(64, 80))
    with open_tablet(store.path.parent) as tablet:
        hole = tablet.app.hole
        tablet.go("Hole")
        assert (hole.sheet.choices.paper, hole.slider.value) == (PaperSettings(m1=11), 1)
        more(tablet, "Default method")
        slide(tablet, 0.5)
        assert contacts(tablet) == decided | {31: "", 50: "", 64: "", 74: ""}
        assert domain_names(tablet)[:2] == ["=Mottled zone", ""]
        tablet.tap_row(hole.list, len(hole.list.items) - 1)
        tablet.tap("Restore", "Accept all")
        assert contacts(tablet)[22] == "accepted"
        tablet.tap("Undo")
        assert contacts(tablet)[22] == ""
        tablet.tap("Export", "Domain table")
        [table] = tablet.app.services.export_folder.iterdir()
        assert "RC1,0,10,'=Mottled zone," in table.read_text()


def test_a_scan_of_another_hole_does_not_take_a_name_that_is_being_typed(tablet, store):
    tablet.go("Hole")
    tablet.touch(at_depth(tablet, 4))
    tablet.tap("Name")
    tablet.type("Domain name", "Cover")
    add_hole(store, "RC2", range(8))
    tablet.app.edited()
    tablet.tap("Save")
    assert (tablet.app.hole.sheet.hole.name, domain_names(tablet)[0]) == ("RC1", "Cover")


def test_a_real_hole_does_not_inherit_from_the_practice_hole_of_its_name(open_tablet, store):
    undecided = dict.fromkeys([10, 22], "")
    with open_tablet(store.path.parent) as tablet:
        tablet.go("Hole")
        tablet.touch(at_depth(tablet, 4))
        tablet.tap("Name", "Soil")
        tablet.touch(at_depth(tablet, 22))
        tablet.tap("Reject")
        slide(tablet, 0.9)
        add_hole(store, "RC1", range(30), simulated=False)
        tablet.app.edited()
        tablet.settle()
        assert (contacts(tablet), tablet.app.hole.slider.value) == (undecided, 0.5)
        tablet.tap("Undo", "Export", "Domain table")  # the rejection was the practice hole's
        [table] = tablet.app.services.export_folder.iterdir()
        assert [row.split(",")[3:6] for row in table.read_text().splitlines()[1:]] == [["", "", "no"]] * 3
    with open_tablet(store.path.parent) as tablet:
        tablet.go("Hole")
        assert contacts(tablet) == undecided


def test_a_domain_name_that_is_being_typed_outlasts_a_restart(open_tablet, store):
    with open_tablet(store.path.parent) as tablet:
        tablet.go("Hole")
        tablet.touch(at_depth(tablet, 16))
        tablet.tap("Name")
        tablet.type("Domain name", "Mottled")
    add_hole(store, "RC2", range(2))
    with open_tablet(store.path.parent) as tablet:
        assert (tablet.dialog.title, tablet.field("Domain name").value) == ("Name 10-22 m", "Mottled")
        tablet.press_enter("Domain name")
        assert domain_names(tablet)[:3] == ["", "Mottled", ""]
    with open_tablet(store.path.parent) as tablet:
        assert tablet.dialog is None


def test_wrong_depths_and_settings_are_explained(tablet):
    tablet.go("Hole")
    tablet.touch(at_depth(tablet, 22))
    tablet.tap("Move")
    tablet.keys("220")
    assert tablet.field("Depth, m").value == "220"
    tablet.press_enter()
    assert "the scans cover 0-64 m" in tablet.words()
    tablet.tap("Dismiss", "Cancel")
    more(tablet, "Paper's method")
    for typed, alphas in (("0,05; 0,1", (0.05, 0.1)), ("0.02,0.04", (0.02, 0.04)), ("2", (0.02, 0.04))):
        tablet.type("alpha", typed)
        tablet.tap("More m2")
        assert tablet.app.hole.sheet.choices.paper.alphas == alphas
    assert "each between 0 and 1" in tablet.words()
    more(tablet, "Recurrence plot")
    assert list(tablet.app.hole.recurrence.plots.pictures) == [
        "Recurrence, alpha 0.02",
        "Recurrence, alpha 0.04",
        "Distance",
    ]


def test_a_noisy_depth_is_offered_for_rescanning(tablet):
    hole = tablet.app.hole
    tablet.go("Hole")
    tablet.tap(tablet.starting("Rescan ("))
    tablet.tap_row(hole.list, [(one.from_m, one.reason) for one in hole.list.items].index((36, "noisy")))
    tablet.tap("Rescan")
    assert "out of reach" in tablet.words()
    tablet.tap("Open scan")
    assert str(tablet.app.scan.scan.place) == "RC1 36-37 m"


def test_the_log_zooms_and_scrolls(tablet):
    chart = tablet.app.hole.chart
    tablet.go("Hole")
    tablet.tap("Zoom in")
    assert chart.window.limits == (16, 48)
    tablet.touch(at_depth(tablet, 40), at_depth(tablet, 30))
    assert chart.window.limits == pytest.approx((26, 58), abs=0.3)


def test_a_hole_of_two_scans_is_drawn_without_contacts(tablet, store):
    add_hole(store, "../a:b", range(2))
    tablet.go("Hole")
    tablet.touch(tablet.app.hole.chart.center)
    assert "at least 4 depths; this has 2" in tablet.words()
    tablet.go("Export")
    tablet.tap("Domain table")
    assert "at least 4 depths" in tablet.words()
    tablet.tap("Strip log", "Strip log")
    assert [path.name[:4] for path in tablet.app.services.export_folder.iterdir()] == ["a-b-", "a-b-"]


def test_every_kind_of_export_and_a_folder_that_cannot_be_written(tablet):
    folder = tablet.app.services.export_folder
    tablet.type("Search", "alunite")
    tablet.go("Export")
    tablet.tap("All kept: 85 scans")
    tablet.choose("As filtered in Scans")
    folder.touch()
    tablet.tap("Spectra")
    assert f"Cannot use {folder}" in tablet.words()
    folder.unlink()
    for kind, count in (("Spectra", 12), ("Spectral library", 12), ("Positions", 3), ("Full answers", 12)):
        tablet.tap(kind)
        assert f"Saved {count} scans" in tablet.words()
    assert sorted(path.suffix for path in folder.iterdir()) == [".csv", ".geojson", ".hdr", ".jsonl", ".sli"]


def test_spectra_that_had_to_be_put_on_one_grid_are_said_to_be(tablet, store):
    import_spectrum(store, np.arange(1300.0, 2501, 10))
    tablet.go("Export")
    tablet.tap("Spectra")
    assert "interpolated" in tablet.words(tablet.dialog)
    tablet.tap("Close")
    assert "Saved 86 scans" in tablet.words()


def test_anothers_decisions_arrive_and_outlast_this_tablets_next_one(tablet, store):
    def name(from_m, to_m, words):
        return lambda decisions: decisions.name(from_m, to_m, words)

    tablet.go("Hole")
    screen, hole = tablet.app.hole, HoleKey("RC1", True)
    screen.decide(hole, name(0, 10, "cap"))
    tablet.settle()
    with store.writing() as connection:  # as a sync would, unseen by the screen
        hole_work.save(connection, hole, Choices(decisions=Decisions().name(10, 22, "theirs")).items(), set())
    screen.decide(hole, name(0, 10, "soil"))
    tablet.settle()
    tablet.go("Hole")
    assert [domain.name for domain in screen.sheet.log.domains[:2]] == ["soil", "theirs"]
    assert [one.name for one in stored_hole(store, "RC1").decisions.names] == ["soil", "theirs"]


def test_a_hole_is_renamed_and_joined_from_its_menu(tablet, store):
    add_hole(store, "RC2", range(64, 70))
    tablet.go("Hole")
    tablet.tap("RC2")
    tablet.choose("Rename this hole…")
    tablet.type("New name", "rc1")
    tablet.tap("Rename")
    tablet.sees("already a hole rc1")
    tablet.type("New name", "DD9")
    tablet.tap("Rename")
    tablet.tap("DD9")
    tablet.choose("Join with another…")
    tablet.choose("RC1")
    tablet.tap("Join")
    assert (store.hole_names(), len(tablet.app.hole.sheet.hole)) == (["DD9"], 70)
