"""What holds on every screen: keys in dialogs, messages that cover nothing, and values in a geologist's words."""

import re

import numpy as np
import pytest

from handlens.simulation.band_table import synthesise
from handlens.spectra.hull import hull_quotient
from handlens.spectra.place import Place
from handlens.store import browse
from handlens.store.imported import source_line, without_source
from handlens.store.search import Search
from handlens_companion.wording import sentence
from handlens_companion.work.curves import Curve, reference_curve

from .fieldwork import add_hole


def open_newest_scan(tablet):
    tablet.go("Scans")
    tablet.tap_row(tablet.app.scans.list, 0)
    return tablet.app.scan.scan.id


def test_a_dialog_takes_typing_enter_and_escape(tablet, store):
    scan_id = open_newest_scan(tablet)
    tablet.tap("Edit")
    tablet.press_back()
    assert not tablet.dialog
    tablet.tap("Edit")
    tablet.keys("A17")
    tablet.press_back()
    tablet.sees("Press Save or Cancel.")
    tablet.press_enter("Note")
    assert tablet.field("Note").input.text == "\n"
    tablet.press_key(13, ["ctrl"])
    assert not tablet.dialog
    assert store.entry(scan_id).place.sample == "A17"
    tablet.tap("Another tag")
    tablet.keys("gossan")
    tablet.press_enter()
    assert store.entry(scan_id).tags == ("gossan",)


@pytest.mark.parametrize("taps", [("Alunite", "Dickite"), ("Dickite", "Alunite")])
def test_a_corrected_first_mineral_stays_first(open_tablet, store, taps):
    scan_id = store.newest().id
    store.edit(scan_id, confirmed=["alunite", "calcite"])
    with open_tablet(store.path.parent) as tablet:
        open_newest_scan(tablet)
        tablet.tap("Correct")
        tablet.choose(*taps)
        tablet.sees("Chosen: dickite, calcite")
        tablet.tap("Change order")
        tablet.sees("Chosen: calcite, dickite")
        tablet.tap("Change order", "Done")
    assert store.entry(scan_id).confirmed == ("dickite", "calcite")


def test_a_message_covers_no_control_on_any_screen_or_after_a_turn(tablet):
    from handlens_companion.widgets.controls import Pressable

    messages = tablet.app.services.messages
    messages.say("The contact at 22 m was rejected, and stays out at any detail", action=("Undo", print))
    for size in ("7in-landscape", "7in-portrait"):
        tablet.turn(size)
        for tab in ("Hole", "Scans", "Live"):
            tablet.go(tab)
            tablet.pause(0.2)
            tablet.frames()
            [message] = messages.children
            assert message.right <= messages.right
            for control in tablet.app.shell.walk(restrict=True):
                if isinstance(control, Pressable) and control not in message.walk(restrict=True):
                    x, y = control.to_window(*control.pos)
                    across = min(x + control.width - message.x, message.right - x)
                    assert min(across, y + control.height - message.y, message.top - y) <= 1, (size, control.text)


def test_export_offers_the_hole_that_was_last_in_view(open_tablet, store):
    add_hole(store, "RC2", range(6))
    with open_tablet(store.path.parent) as tablet:
        tablet.go("Export")
        tablet.tap("RC2")
        tablet.choose("RC2")
        tablet.app.open_hole("RC1")
        tablet.settle()
        tablet.go("Export")
        tablet.tap("Domain table")
        tablet.sees("Saved as RC1")


def test_no_raw_value_is_shown(open_tablet, store):
    store.edit(store.hole("RC1")[0].id, place=Place(None, "DD9", 1 / 3, 0.6666665))
    with open_tablet(store.path.parent) as tablet:
        tablet.go("Scans")
        tablet.tap("Hole")
        seen = [" ".join(option[1:3]) for option in tablet.dialog.shown]
        tablet.choose("DD9")
        tablet.tap_row(tablet.app.scans.list, 0)
        seen.append(tablet.words())
        tablet.tap("Edit")
        seen.append(tablet.words())
    assert "DD9 0.333-0.667 m" in seen[-2]
    assert re.findall(r"\d\.\d{5,}|\w+_\w+", " ".join(seen)) == []


@pytest.mark.parametrize("stored", ["Alteração", "ALTERAÇÃO", "alteracao", "alterac\u0327a\u0303o"])
def test_a_search_ignores_accents_on_either_side(store, stored):
    first, second, third = (scan.id for scan in store.hole("RC1")[:3])
    store.edit(first, note=f"forte {stored}")
    store.edit(second, tags=[stored])
    store.edit(third, place=Place(stored))
    for typed in ("alteracao", "alteração", "ALTERAÇÃO"):
        assert {*browse.ids_of(store, browse.find(store, Search(typed)))} == {first, second, third}
        assert [entry.id for entry in store.entries(Search(sample=typed))] == [third]


@pytest.mark.parametrize(
    ("mineral", "rock", "band_nm"),
    [("illite", "muscovite", 2205), ("montmorillonite", "kaolinite", 2206), ("hematite", "goethite", 930)],
)
def test_a_reference_is_as_deep_as_the_scan_at_the_band_that_names_it(mineral, rock, band_nm):
    axis_nm = np.arange(700.0, 2500.0, 4.0)
    reflectance = synthesise(rock, axis_nm) ** 0.8
    scan = Curve("scan", axis_nm, reflectance, hull_quotient(axis_nm, reflectance))
    reference, near = reference_curve(mineral, scan), abs(axis_nm - band_nm) < 50
    assert reference.quotient[near].min() == pytest.approx(scan.quotient[near].min(), abs=0.04)
    assert reference.quotient.min() > 0
    assert reference.quotient[axis_nm < 1300].min() >= scan.quotient.min() - 1e-6


def test_a_deep_water_band_does_not_deepen_the_reference_of_a_lesser_mineral():
    axis_nm = np.arange(700.0, 2500.0, 4.0)
    reflectance = synthesise("goethite", axis_nm) ** 0.4 * (1 - 0.7 * np.exp(-(((axis_nm - 1910) / 40) ** 2)))
    scan, iron = Curve("scan", axis_nm, reflectance, hull_quotient(axis_nm, reflectance)), axis_nm < 1300
    assert reference_curve("goethite", scan).quotient[iron].min() == pytest.approx(scan.quotient[iron].min(), abs=0.02)


def test_a_file_keeps_its_spelling_in_a_message_and_stays_out_of_the_list():
    assert [sentence(one) for one in ("cut.bip is short", "it is short")] == ["cut.bip is short.", "It is short."]
    assert without_source(f"{source_line('a.csv', has_time=False)}\nGossan") == "Gossan"
