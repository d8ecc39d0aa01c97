"""The Scans screen and one scan's, by touches, with no handheld."""

from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import pytest
from tests.core.store.stores import zero_page

from handlens.spectra.place import Place
from handlens.store.exchange import Cursor, changes_after, merge_page
from handlens.store.records import Standing
from handlens.store.scans import ScanStore

from .fieldwork import add_scan, import_spectrum, measurement


def open_scan(tablet, words):
    tablet.go("Scans")
    tablet.type("Search", words)
    tablet.tap_row(tablet.app.scans.list, 0)
    return tablet.app.scan.scan


def listed(tablet):
    rows = tablet.app.scans.list
    return [str(rows.items[rows.rows[place]].scan.place) for place in rows.rows_in_view]


def test_the_list_scrolls_and_filters(tablet):
    rows = tablet.app.scans.list
    assert listed(tablet)[:2] == ["RC1 63-64 m", "RC1 62-63 m"]
    tablet.touch(*((rows.center_x, rows.y + up) for up in range(10, 300, 40)))
    rows.effect_y.velocity = 900  # whatever the speed of this machine made it
    tablet.touch(rows.center)  # only stops the glide
    assert tablet.app.screen is tablet.app.scans
    assert "RC1 63-64 m" not in listed(tablet)
    tablet.touch((rows.right - 10, rows.top - 30), (rows.right - 10, rows.center_y), (rows.right - 10, rows.y))
    assert listed(tablet)[-1] == "T001"

    tablet.tap("Mineral")
    tablet.choose("Alunite")
    assert "12 scans" in tablet.words()
    tablet.tap("Hole")
    tablet.choose("Hand samples")
    assert listed(tablet) == ["T003", "T002", "T001"]
    tablet.tap("Date")
    tablet.choose(tablet.dialog.shown[2].title)  # the newest day, which is the hole's
    assert "Nothing found" in tablet.words()
    tablet.tap("Show all scans")
    assert "85 scans" in tablet.words()


def test_the_map_zooms_and_opens_the_scan_that_is_tapped(tablet, store):
    chart = tablet.app.scans.map
    tablet.tap("Map")
    assert "21 with a position" in tablet.words()
    before = chart.pixels
    tablet.pinch(*chart.center, 100, 130)
    assert np.ptp(chart.pixels.real) == pytest.approx(1.3 * np.ptp(before.real), rel=0.03)
    tablet.tap("Colour by mineral")
    tablet.choose("2200W")
    assert 2200 < np.nanmax(chart.spots.values) < 2215
    innermost = chart.pixels[chart.spots.rows.argmin()]
    tablet.touch((innermost.real, innermost.imag))
    assert tablet.app.scan.scan.place == Place("T001")


def test_a_scan_zooms_and_is_compared(tablet):
    chart = tablet.app.scan.plot.chart
    tablet.tap("Hole")
    tablet.choose("RC1")
    tablet.tap_row(tablet.app.scans.list, 0)
    assert [curve.name for curve in chart.overlays] == ["kaolinite (synthetic, scaled)"]
    tablet.tap("2000-2500")
    tablet.touch((chart.center_x, chart.center_y), (chart.wavelengths.pixel(2200), chart.center_y))
    assert chart.cursor_nm == pytest.approx(2200, abs=2)
    tablet.tap("Zoom in")
    assert chart.window.limits == pytest.approx((2100, 2350), abs=2)
    tablet.pinch(*chart.center, 200, 100)
    assert np.ptp(chart.window.limits) == pytest.approx(500, rel=0.03)

    tablet.tap("Compare")
    tablet.choose("Keep this scan on the plot")
    tablet.tap("Next scan", "kaolinite (synthetic, scaled)")
    assert (str(tablet.app.scan.scan.place), [curve.name for curve in chart.overlays]) == (
        "RC1 1-2 m",
        ["Simulated RC1 0-1 m"],
    )
    tablet.press_back()
    assert tablet.app.screen is tablet.app.scans


def test_scans_like_this_one(tablet):
    open_scan(tablet, "T001")
    tablet.tap("Find scans like this one")
    assert "Most like T001" in tablet.words()
    assert sorted(listed(tablet)[:2]) == ["T002", "T003"]
    assert all(place.startswith("RC1 2") or place == "RC1 30-31 m" for place in listed(tablet)[2:])


def test_a_discard_and_a_correction_can_be_undone(tablet, store):
    scan = open_scan(tablet, "rc1 5")
    tablet.tap("Discard")
    assert store.entry(scan.id).standing is Standing.DISCARDED
    tablet.tap("Undo")
    assert store.entry(scan.id).standing is Standing.KEPT

    tablet.tap("Correct")
    tablet.choose("Kaolinite")
    tablet.keys("dick")
    tablet.press_enter()
    tablet.tap("Done")
    assert store.entry(scan.id).confirmed == ("dickite",)
    assert "The model said: kaolinite" in tablet.words()
    tablet.tap("Undo")
    assert store.entry(scan.id).confirmed == ()


def test_a_wrong_depth_is_refused_or_pointed_out(tablet, store):
    scan = open_scan(tablet, "rc1 5")
    tablet.tap("Edit")
    for to_m, complaint in (
        ("4", "must be deeper"),
        ("nan", "needs a number"),
        ("1e9", "Depths run downwards"),
        ("6,500", "6.500 or 6500"),
    ):
        tablet.type("To, m", to_m)
        tablet.tap("Save")
        assert complaint in tablet.words()
    assert store.entry(scan.id).place == scan.place
    tablet.type("To, m", "6,5 m")
    tablet.type("Hole", "rc1")
    tablet.tap("Save")
    assert "now shares its depths with 1 other scan" in tablet.words()
    tablet.tap("Show in the hole")
    assert "5-6.5 m and 6-7 m overlap" in tablet.words()
    tablet.tap("Undo")
    assert len(tablet.app.hole.sheet.hole) == 64


def test_a_conflict_shows_both_values_and_is_settled(tablet, store, tmp_path):
    scan = open_scan(tablet, "T001")
    with ScanStore(tmp_path / "other.sqlite") as other:
        merge_page(other, (page := changes_after(store, Cursor()))["tables"])
        for one, name in ((store, "Mine"), (other, "Theirs")):
            one.edit(scan.id, place=Place(name, name, 1, 2))
        assert not page["remaining"]
        merge_page(store, changes_after(other, Cursor())["tables"])
    tablet.app.edited()
    tablet.button("Use Mine")
    tablet.tap("Use Theirs")
    tablet.tap("Use 1-2 m in Mine")
    assert (store.entry(scan.id).place, store.entry(scan.id).conflicts) == (Place("Theirs", "Mine", 1, 2), {})


def test_a_note_that_is_being_typed_outlasts_the_back_key_a_sync_and_a_restart(open_tablet, store):
    with open_tablet(store.path.parent) as tablet:
        scan = open_scan(tablet, "RC1 5-6 m")
        tablet.tap("Edit")
        tablet.type("Note", "Quartz vein, 3 cm")
        tablet.press_back()
        assert "Press Save or Cancel" in tablet.words()
        store.edit(scan.id, note="From the handheld")
    with open_tablet(store.path.parent) as tablet:
        assert tablet.field("Note").value == "Quartz vein, 3 cm"
        tablet.tap("Save")
        assert store.entry(scan.id).note == "Quartz vein, 3 cm\n\nFrom the handheld"
        tablet.tap("Edit")
        tablet.type("Note", "Never mind")
        tablet.pause(1.1)
        tablet.tap("Cancel")
    with open_tablet(store.path.parent) as tablet:
        assert tablet.dialog is None


def test_every_confirmed_mineral_is_shown_and_one_off_the_list_can_be_typed(tablet, store):
    scan = open_scan(tablet, "rc1 5")
    tablet.tap("Correct")
    for name in ("Dickite", "Wulfenite"):
        tablet.type("Search", name)
        tablet.choose(name)
    assert "Chosen: kaolinite, dickite, wulfenite" in tablet.words()
    tablet.tap("Done")
    assert "Kaolinite | Dickite | Wulfenite" in tablet.words()
    store.edit(scan.id, confirmed=["wulfenite"])
    tablet.app.edited()
    tablet.settle()
    assert tablet.app.scan.plot.chart.overlays == []


@pytest.mark.parametrize(
    "axis_nm",
    [
        np.arange(350.0, 2501),
        np.arange(2500.0, 1349, -10),
        np.arange(400.0, 690, 5),
        np.arange(1550.0, 1951, 10),
        np.arange(2500.0, 15000, 50),
        np.r_[1000:1300:10.0, 2100:2400:10.0],
        np.array([2200.0, 2210.0]),
    ],
    ids=lambda axis_nm: f"{axis_nm[0]:.0f}-{axis_nm[-1]:.0f}",
)
def test_imported_scans_on_any_axis_can_be_reviewed(tablet, store, axis_nm, caplog):
    import_spectrum(store, axis_nm)
    tablet.go("Live")
    scan = open_scan(tablet, "lone")
    tablet.tap("2000-2500", "Compare")
    tablet.choose("Alunite")
    tablet.touch(tablet.app.scan.plot.chart.center)
    tablet.tap("Edit")
    tablet.type("Note", "One depth")
    tablet.tap("Save")
    assert (store.entry(scan.id).note, store.entry(scan.id).place) == ("One depth", scan.place)
    tablet.tap("Show in the hole")
    tablet.touch(tablet.app.hole.chart.center)
    open_scan(tablet, "T001")
    tablet.tap("Find scans like this one")
    assert "T002" in listed(tablet)
    assert "unexpected" not in caplog.text


def test_scans_without_an_answer_or_a_spectrum_can_be_opened(tablet, store):
    rng = np.random.default_rng(0)
    add_scan(store, Place("glint"), {"calcite": 1}, rng, gain=4, time_source=None)
    dead = measurement({"calcite": 1}, rng)
    dead = replace(dead, references=replace(dead.references, white=dead.references.dark))
    store.add_scan(dead, datetime.now(UTC), place=Place("dead"))
    tablet.go("Live")
    assert "Not identified yet" in tablet.words()
    open_scan(tablet, "dead")
    tablet.touch(tablet.app.scan.plot.chart.center)
    tablet.tap("Compare")
    tablet.choose("Alunite")
    open_scan(tablet, "glint")
    assert "No answer: saturated" in tablet.words()
    assert "No clock" in tablet.words()
    tablet.tap("Find scans like this one")
    assert "nothing to compare" in tablet.words()


@pytest.mark.parametrize("page", [1, 2])
def test_a_damaged_store_is_repaired_and_that_is_said(open_tablet, store, page):
    store.close()
    zero_page(store.path, page)
    with open_tablet(store.path.parent) as tablet:
        assert "store was damaged. 85 scans are sound" in tablet.words()
        assert listed(tablet)[0] == "RC1 63-64 m"
