"""The screen asks for what has gone stale, and the handheld finds its way back from a pulled cable."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from hw_tests.rig import MYLAR, WHITE, rewrite, rock

from handlens.calibration.wavelength_fit import fit_wavelengths
from handlens_device.controls.feedback import Cue
from handlens_device.controls.keys import Key
from handlens_device.fieldwork.steps import Step
from handlens_device.measuring.white_record import WhiteRecord
from handlens_device.simulators.targets import grey

DAWN = datetime(2026, 6, 1, 6, tzinfo=UTC)


def test_the_trigger_waits_for_the_lamp(off):
    off.switch_on(warm_up_s=120)
    off.scan(WHITE)
    assert (off.view.body.title, off.cues) == ("Lamp warming up", [Cue.PROBLEM])
    off.wait(120)
    assert (off.view.prompt, off.cues[-1]) == ("Scan the white panel", Cue.ASK)


def test_a_white_taken_without_waiting_is_asked_for_again(off):
    off.switch_on(warm_up_s=120)
    off.press(Key.LEFT)
    off.get_ready()
    assert off.handheld.step is Step.SCAN
    off.wait(120)
    assert "before the lamp was warm" in off.view.body.text


def test_a_press_on_a_white_that_has_just_expired_takes_neither_scan_nor_white(rig):
    rig.now_s += 1900
    rig.cues.clear()
    rig.scan("talc")
    assert (rig.store.count(), rig.cues, rig.view.prompt) == (0, [Cue.ASK], "Scan the white panel")
    assert "minutes old" in rig.view.body.text


def test_warming_up_is_noticed_between_presses_and_a_rock_is_refused_as_the_white(rig):
    rig.instrument.optics.temperature_c += 5
    rig.wait(5)
    assert "warmed by 5 °C" in rig.view.body.text
    rig.scan("chlorite")
    assert (rig.view.body.title, rig.handheld.step) == ("White NOT taken", Step.REFERENCES)
    rig.scan(WHITE, "chlorite")
    assert rig.store.count() == 1


def test_a_rock_without_bands_is_refused_as_the_first_white_after_a_restart(rig):
    rig.switch_on()
    rig.scan(grey(0.55), grey(0.93))
    assert (rig.view.body.title, rig.handheld.step) == ("White NOT taken", Step.REFERENCES)
    rig.scan(WHITE)
    assert rig.view.body.title == "Dark and white taken"


def test_a_dimmer_white_is_taken_once_the_lamp_is_said_to_have_changed(rig):
    rig.scan("talc")
    rig.switch_on()
    for answer, title in [(Key.LEFT, "White NOT taken"), (Key.RIGHT, "Dark and white taken")]:
        rig.menu("Lamp or probe changed")
        rig.press(answer)
        rig.scan(grey(0.55))
        assert rig.view.body.title == title


def test_a_new_white_from_the_menu_can_be_cancelled_or_taken(rig):
    rig.menu("New white")
    rig.press(Key.LEFT)
    rig.scan("talc")
    rig.menu("New white")
    rig.scan(WHITE, "talc")
    first, second = (scan.measurement.references.white.counts for scan in rig.store.scans())
    assert not np.array_equal(first, second)


def test_a_check_that_was_put_off_comes_back(rig):
    rig.wait(3600)
    rig.scan(WHITE)
    assert rig.handheld.step is Step.WAVELENGTHS


def test_checks_are_kept_with_the_scan_that_they_were_fitted_to(off):
    off.switch_on()
    off.scan(WHITE, "calcite", MYLAR)
    off.instrument.optics.temperature_c += 12
    off.wait(5)
    off.scan(WHITE)
    assert "12 °C" in off.handheld.probe.wavelength_check_due()
    off.scan(MYLAR)
    newer, older = off.store.wavelength_checks()
    assert (newer.sequence, older.sequence, off.store.count()) == (2, 1, 0)
    assert newer.calibration.offset_nm - older.calibration.offset_nm == pytest.approx(0.6, abs=0.3)
    raw = newer.measurement
    refitted = fit_wavelengths(
        raw.instrument.wavelength_nm,
        raw.references.relative_to_white(raw.sample),
        light_counts=raw.references.light_counts,
    )
    assert refitted.offset_nm == pytest.approx(newer.calibration.offset_nm, abs=1e-6)


@pytest.mark.parametrize(
    ("time_now", "step"),
    [(DAWN + timedelta(hours=2), Step.SCAN), (DAWN + timedelta(hours=9), Step.WAVELENGTHS), (None, Step.WAVELENGTHS)],
)
def test_the_calibration_outlasts_a_restart_and_is_due_when_old_or_of_unknown_age(off, time_now, step):
    off.switch_on(told_time=DAWN)
    off.scan(WHITE, MYLAR)
    calibration = off.handheld.probe.cycle.calibration
    off.switch_on(told_time=time_now)
    off.scan(WHITE)
    assert (off.handheld.step, off.handheld.probe.cycle.calibration) == (step, calibration)


def test_another_units_calibration_is_not_used(off):
    off.switch_on()
    off.scan(WHITE, MYLAR)
    rewrite(off.store, "UPDATE instruments SET serial_number = 'other'")
    off.switch_on()
    assert off.handheld.probe.cycle.calibration is None


def test_another_units_white_is_not_compared_with(rig):
    rig.scan("talc")
    other = replace(rig.handheld.probe.cycle.spectrometer.instrument, serial_number="other")
    assert WhiteRecord(rig.store, other, simulated=True).recall() is None


def test_the_newest_scans_white_is_enrolled_in_a_store_that_has_kept_none(rig):
    rig.scan("talc")
    rig.store.query("DELETE FROM state WHERE name GLOB 'whites of *'")
    rig.switch_on()
    rig.scan(grey(0.7))
    assert rig.view.body.title == "White NOT taken"


def test_scans_are_tagged_when_the_panel_shows_that_their_white_had_bands(off):
    off.switch_on()
    off.scan(replace(WHITE, reflectance=0.85 * WHITE.reflectance + 0.15 * rock("kaolinite").reflectance))
    off.press(Key.LEFT)
    off.scan("talc", "calcite")
    off.switch_on()
    off.get_ready()
    off.scan("talc")
    assert [entry.tags for entry in off.store.entries()] == [("doubtful white",), ("doubtful white",), ()]
    assert any("Scans 1 to 2 used it" in getattr(view.body, "text", "") for view in off.views)


def test_a_pulled_cable_is_found_and_recovered_from_with_no_press(off):
    off.instrument.unplug()
    off.switch_on()
    assert off.view.body.title == "No spectrometer"
    off.instrument.plug_in()
    off.wait(2)
    off.scan(WHITE, MYLAR, "talc")
    off.instrument.unplug()
    off.wait(5)
    assert off.view.body.title == "No spectrometer"
    off.instrument.plug_in()
    off.wait(2)
    assert (off.view.prompt, off.instrument.optics.lamp_on) == ("Scan the white panel", True)
    off.scan(WHITE, "talc")
    before, after = (scan.measurement.calibration for scan in off.store.scans())
    assert before == after is not None
