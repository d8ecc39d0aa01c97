"""A hole is logged with the trigger and the two buttons alone."""

import numpy as np
from hw_tests.rig import WHITE, rock, scaled

from handlens.spectra.place import Role
from handlens.store.records import Standing
from handlens_device.controls.feedback import Cue
from handlens_device.controls.keys import Key
from handlens_device.settings.sections import Logging

NO, YES = Key.LEFT, Key.RIGHT


def test_rescan_skip_odd_interval_duplicate_and_standard(off):
    off.switch_on(logging=Logging(standards=("KGa-1", "Blank")))
    off.get_ready()
    off.start_hole("RC-7", start="001200", interval="0050")
    off.scan("talc", "calcite")
    off.press(Key.LEFT)
    assert off.view.prompt == "Rescan RC-7 12.5-13 m"
    off.scan("gypsum")
    off.menu("Skip")
    off.choose("Core lost")
    off.menu("Odd interval")
    off.dial("001370")
    off.scan("alunite")
    off.menu("Standard")
    off.choose("KGa-1")
    off.scan("kaolinite")
    off.menu("Duplicate")
    off.scan("alunite", "talc")
    assert off.log("RC-7") == [(12, 12.5, "talc"), (12.5, 13, "gypsum"), (13.5, 13.7, "alunite"), (13.7, 14.2, "talc")]
    entries = list(off.store.entries())
    assert entries[1].standing is Standing.RESCANNED
    assert [str(entry.place) for entry in entries if entry.place.role is not Role.PRIMARY] == [
        "standard KGa-1",
        "RC-7 13.5-13.7 m duplicate",
    ]


def skip(rig, reason):
    rig.menu("Skip")
    rig.choose(reason)


def notes(rig):
    return [(scan.place.from_m, scan.note) for scan in rig.store.hole("DH001")]


def test_why_an_interval_was_skipped_outlasts_a_restart_an_undo_a_rescan_and_a_shift(rig):
    rig.start_hole(tray="2000")
    skip(rig, "Core lost")
    skip(rig, "Core lost")
    rig.switch_on()
    rig.get_ready()
    rig.scan("talc")
    rig.menu("Undo")
    rig.press(YES)
    rig.scan("talc")
    rig.press(Key.LEFT)
    rig.scan("calcite", "gypsum")
    skip(rig, "Taken")
    assert notes(rig) == [(2, "Skipped 0-2 m: core lost"), (3, "Skipped 4-5 m: taken for assay")]
    rig.handheld.logbook.shift(2000, 500)
    assert notes(rig) == [(2.5, "Skipped 0-2 m: core lost"), (3.5, "Skipped 4.5-5.5 m: taken for assay")]


def test_backing_out_of_the_reason_skips_nothing_and_out_of_a_group_returns_to_the_menu(rig):
    rig.start_hole()
    rig.menu("Skip")
    rig.press(Key.BACK)
    assert rig.view.prompt == "Scan DH001 0-1 m"
    rig.scan("talc")
    rig.menu("Depth and tray")
    rig.press(Key.BACK)
    menu = rig.view.body
    assert (menu.options[menu.selected], len(menu.options)) == ("Depth and tray", 9)


def test_a_nearby_depth_takes_a_press_for_each_step(rig):
    rig.start_hole(start="012000")
    rig.menu("Go to a depth")
    rig.press(Key.RIGHT, Key.RIGHT, Key.TRIGGER)
    rig.menu("Odd interval")
    rig.press(Key.LEFT, Key.LEFT, Key.LEFT, Key.TRIGGER)
    assert rig.view.prompt == "Scan DH001 122-122.7 m"


def test_spots_are_kept_apart_and_answered_together(rig):
    rig.start_hole(spots="3")
    rig.scan("muscovite", scaled("talc", 1, 1.2))
    assert (rig.view.body.answer.status, rig.view.prompt) == ("saturated", "Scan DH001 0-1 m, spot 3 of 3")
    rig.scan("chlorite")
    first, glint, last = rig.store.hole("DH001")
    assert [answer.mean_of for answer in last.answers] == [(), (first.id, last.id)]
    mean = (first.measurement.reflectance + last.measurement.reflectance) / 2
    wavelength_nm, shown = rig.view.body.answer.spectrum
    np.testing.assert_allclose(shown, np.interp(wavelength_nm, last.measurement.wavelength_nm, mean), atol=1e-4)
    assert (rig.view.body.spots, glint.place, rig.view.prompt) == (2, last.place, "Scan DH001 1-2 m, spot 1 of 3")
    rig.scan("talc")
    rig.menu("Finish this interval")
    assert rig.view.prompt == "Scan DH001 2-3 m, spot 1 of 3"


def test_the_trigger_cannot_confirm_a_tray(rig):
    rig.start_hole(tray="0200")
    rig.scan("talc", "talc")
    assert (rig.view.prompt, rig.cues[-1]) == ("Does the tray end at 2 m?", Cue.ASK)
    rig.scan("gypsum")
    assert (rig.store.count(), rig.cues[-1], rig.view.prompt) == (2, Cue.PROBLEM, "Does the tray end at 2 m?")
    rig.press(NO)
    rig.choose("The tray goes on")
    rig.scan("gypsum")
    rig.press(YES)
    rig.scan("talc", "talc")
    assert rig.view.prompt == "Does the tray end at 5 m?"


def test_a_missed_press_is_shifted_from_where_it_happened_and_its_gap_scanned(rig):
    rig.start_hole(tray="0300")
    rig.scan("talc", "gypsum", "calcite")  # the alunite after the talc was missed
    rig.press(NO)
    rig.choose("Shift from here")
    rig.dial("000400")
    rig.choose("1-2 m  gypsum")
    rig.press(YES, YES)
    rig.scan("alunite")
    assert rig.log() == [(0, 1, "talc"), (1, 2, "alunite"), (2, 3, "gypsum"), (3, 4, "calcite")]
    assert rig.view.prompt == "Scan DH001 4-5 m"
    [edit] = rig.store.edits(rig.store.hole("DH001")[2].id)
    assert (edit.reason, edit.previous) == ("shifted by 1 m from 1 m", ["DH001", 1, 2, "primary"])


def test_a_double_press_is_shifted_back_or_undone(rig):
    rig.start_hole()
    rig.scan("talc", "gypsum", "gypsum", "calcite")
    rig.menu("Shift from here")
    rig.dial("000300")
    rig.choose("2-3 m")
    rig.press(YES)
    rig.scan("calcite")
    rig.menu("Undo")
    rig.press(Key.TRIGGER, YES)
    assert rig.log() == [(0, 1, "talc"), (1, 2, "gypsum"), (2, 3, "calcite")]
    assert (rig.store.count(), rig.view.prompt) == (5, "Scan DH001 3-4 m")


def test_a_shift_says_how_many_scans_it_will_replace(rig):
    rig.start_hole()
    rig.scan("talc", "talc", "gypsum", "calcite")
    rig.menu("Shift from here")
    rig.dial("000200")
    rig.choose("2-3 m")
    assert rig.view.body.text.endswith("They replace 2 other scans.")
    rig.press(YES)
    assert rig.log() == [(0, 1, "gypsum"), (1, 2, "calcite")]


def test_a_hole_that_was_left_for_hand_samples_goes_on_in_the_same_tray(rig):
    rig.start_hole(tray="0300")
    rig.scan("talc", "talc")
    rig.menu("Hand samples")
    rig.dial("000001")
    rig.menu("Back to DH001")
    rig.scan("talc")
    assert rig.view.prompt == "Does the tray end at 3 m?"


def test_an_earlier_hole_goes_on_with_its_own_interval_and_tray_below_its_last_skip(rig):
    rig.start_hole(interval="0050", tray="0150")
    rig.scan("talc")
    rig.menu("Skip")
    rig.choose("Core lost")
    rig.start_hole(interval="0200", tray="0600")
    rig.menu("Go on with a hole")
    rig.choose("DH001")
    assert rig.view.prompt == "Scan DH001 1-1.5 m"
    rig.scan("talc")
    assert rig.view.prompt == "Does the tray end at 1.5 m?"


def test_the_mode_hole_depth_and_pending_rescan_survive_a_power_cut(rig):
    rig.scan("talc")
    rig.start_hole(start="010000", spots="2")
    rig.scan("talc", "talc", "gypsum")
    rig.press(Key.LEFT)
    rig.switch_on()
    assert "Last saved: DH001 101-102 m, gypsum" in rig.view.body.text
    rig.get_ready()
    assert rig.view.prompt == "Rescan DH001 101-102 m"
    rig.press(Key.LEFT)
    assert rig.view.prompt == "Scan DH001 101-102 m, spot 2 of 2"
    rig.menu("Hand samples")
    rig.dial("000002")
    rig.switch_on()
    rig.get_ready()
    assert rig.view.prompt == "Scan S0002"
    rig.menu("Go on with a hole")
    rig.choose("DH001")
    assert rig.view.prompt == "Scan DH001 101-102 m, spot 2 of 2"


def test_the_next_hole_is_named_and_backing_out_changes_nothing(rig):
    rig.start_hole(interval="0200")
    rig.scan("talc")
    before = rig.handheld.logbook.progress
    rig.menu("New hole")
    rig.choose("Interval")
    rig.dial("0000")
    assert rig.view.body.title == "Interval: at least 0.01 m"
    rig.press(Key.BACK, Key.BACK)
    assert (rig.handheld.logbook.progress, rig.view.prompt) == (before, "Scan DH001 2-4 m")
    rig.start_hole()
    assert rig.view.prompt == "Scan DH002 0-2 m"


def test_no_run_of_keys_breaks_the_handheld(rig):
    rig.start_hole(tray="0300")
    keys, rng = [Key.TRIGGER, NO, YES, Key.BACK], np.random.default_rng(4)
    for _ in range(1200):
        # Mostly in the menus, where there is most to go wrong.
        key = rng.choice(keys, p=[0.25, 0.15, 0.55, 0.05] if rig.handheld.in_dialogue else [0.2, 0.1, 0.65, 0.05])
        # Or the rest of the run would be spent offering a rock as the white.
        white_was_refused = getattr(rig.view.body, "title", "") == "White NOT taken"
        rig.instrument.optics.place(WHITE if white_was_refused else rock("talc"))
        rig.handheld.stopped_by = None
        rig.press(key)
    assert rig.store.count() > 5
    assert rig.store.count() == len({view.body.scan.id for view in rig.views if hasattr(view.body, "scan")})
