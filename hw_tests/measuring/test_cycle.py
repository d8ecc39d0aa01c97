from dataclasses import replace
from itertools import count
from types import SimpleNamespace

import numpy as np
import pytest

from handlens.calibration import signal
from handlens.calibration.errors import CalibrationError, ReferencesNeededError
from handlens.errors import InputError
from handlens_device.drivers.optosky_frames import encode
from handlens_device.drivers.registry import BYTE_DRIVERS
from handlens_device.drivers.spectrometer import InstrumentError
from handlens_device.measuring.cycle import ScanCycle
from handlens_device.settings.measurement import CycleSettings
from handlens_device.simulators import targets
from handlens_device.simulators.faults import NO_FAULTS, Faults
from handlens_device.simulators.targets import grey


class Clock:
    now_s = 1000.0

    def __call__(self):
        return self.now_s


def cycle_on(link, settings=None, **options):
    settings = CycleSettings(**{"lamp_settle_s": 0, "warm_up_s": 0, "reference_averages": 10} | (settings or {}))
    return ScanCycle(link.driver, settings, simulated=True, **{"monotonic_s": Clock()} | options)


def ready(link, settings=None, **options):
    cycle = cycle_on(link, settings, **options)
    cycle.take_references()
    return cycle


@pytest.mark.parametrize("attributes", [0, 1, 2, 3, None], ids=["ms", "wide ms", "us", "wide us", "unstated"])
def test_a_grey_target_comes_back_flat_in_every_time_format(direct, attributes):
    link = direct("optosky", {"attributes": attributes})
    cycle = ready(link)
    link.optics.place(grey(0.4))
    measurement = cycle.measure()
    np.testing.assert_allclose(measurement.reflectance, 0.4, atol=0.008)
    assert measurement.reflectance[abs(measurement.wavelength_nm - 2134) < 20].mean() == pytest.approx(0.4, abs=0.001)


@pytest.mark.parametrize("peak_counts_per_ms", [900, 2000, 9000, 40_000])
def test_the_exposure_suits_the_lamp(direct, peak_counts_per_ms):
    white = cycle_on(direct("optosky", peak_counts_per_ms=peak_counts_per_ms)).take_references().white
    assert 0.55 < white.counts.max() / 65535 < 0.85


@pytest.mark.parametrize("saturation_counts", [20_000, 35_000, 45_000, 52_000])
def test_a_detector_that_levels_off_early_is_kept_below_that_level(direct, saturation_counts):
    white = cycle_on(direct("optosky", saturation_counts=saturation_counts)).take_references().white
    assert 0.5 < white.counts.max() / saturation_counts < 0.98


@pytest.mark.parametrize(("peak_counts_per_ms", "message"), [(0, "hardly brighter"), (200_000, "saturates")])
def test_a_dead_or_blinding_lamp_gives_no_references(direct, peak_counts_per_ms, message):
    cycle = cycle_on(direct("optosky", peak_counts_per_ms=peak_counts_per_ms))
    with pytest.raises(CalibrationError, match=message):
        cycle.take_references()
    with pytest.raises(CalibrationError, match="no dark and white"):
        cycle.measure()


def test_a_lamp_that_stays_on_is_noticed_and_the_old_references_are_dropped(direct):
    link = direct("optosky")
    stuck = []
    cycle = cycle_on(link, set_lamp=lambda on: link.driver.set_lamp(on or bool(stuck)))
    cycle.take_references()
    stuck.append(True)
    with pytest.raises(CalibrationError, match="lamp goes on and off"):
        cycle.take_references()
    assert cycle.references is None


@pytest.mark.parametrize("standard", [targets.mylar_on_white, lambda: targets.synthetic("pyrophyllite")])
@pytest.mark.parametrize(("fwhm_nm", "offset_nm", "slope"), [(8, 10, 0), (16, -4, 0.0075), (32, 0, -0.0125)])
def test_a_wavelength_error_is_recovered_at_every_pixel(direct, standard, fwhm_nm, offset_nm, slope):
    link = direct("optosky", fwhm_nm=fwhm_nm, offset_nm=offset_nm, slope=slope)
    cycle = ready(link)
    link.optics.place(standard())
    cycle.calibrate_wavelengths()
    np.testing.assert_allclose(cycle.measure().wavelength_nm, link.optics.true_nm, atol=1.0)


def test_a_refused_standard_leaves_the_calibration_alone(direct):
    link = direct("optosky", offset_nm=5)
    cycle = ready(link)
    link.optics.place(targets.mylar_on_white())
    good = cycle.calibrate_wavelengths()
    for wrong in (targets.white_panel(), targets.synthetic("kaolinite"), grey(0.0), grey(3.0)):
        link.optics.place(wrong)
        with pytest.raises(CalibrationError):
            cycle.calibrate_wavelengths()
    assert cycle.calibration == cycle.measured_standard.calibration == good


@pytest.mark.parametrize("driver", BYTE_DRIVERS[1:])
def test_each_range_and_grid_is_calibrated_on_both_standards(direct, driver):
    link = direct(driver, offset_nm=-8, slope=0.002)
    link.optics.temperature_c = 35
    cycle = ready(link)
    for standard in (targets.mylar_on_white(), targets.synthetic("pyrophyllite")):
        link.optics.place(standard)
        calibration = cycle.calibrate_wavelengths()
        factory_nm = link.driver.instrument.wavelength_nm
        true_nm = link.optics.true_nm[::2] if driver == "nirone" else link.optics.true_nm
        error_nm = calibration.apply(factory_nm) - true_nm
        assert abs(error_nm[(factory_nm >= 1300) & (factory_nm <= 2500)]).max() < 1
        assert calibration.temperature_c == (35 if driver == "nirone" else None)


@pytest.mark.parametrize("driver", BYTE_DRIVERS)
def test_every_instrument_gives_true_reflectance_and_names_bad_signals(direct, driver):
    link = direct(driver)
    cycle = ready(link)
    link.optics.place(grey(0.4))
    good = cycle.measure()
    seen = (good.wavelength_nm > 600) & (good.wavelength_nm < 2480)
    np.testing.assert_allclose(good.reflectance[seen], 0.4, atol=0.01)
    assert cycle.faults(good) == []
    for reflectance, fault in [(0.01, signal.LOW_SIGNAL), (9.0, signal.SATURATED)]:
        link.optics.place(grey(reflectance))
        assert cycle.faults(cycle.measure()) == [fault]


def test_a_noisy_scan_is_averaged_further_and_reported_if_that_does_not_help(direct):
    link = direct("optosky", read_noise_counts=300)
    cycle = ready(link)
    outcomes = []
    for reflectance in (0.9, 0.25, 0.06):
        link.optics.place(grey(reflectance))
        measurement = cycle.measure()
        outcomes.append((measurement.sample.averages, cycle.faults(measurement)))
    assert outcomes == [(10, []), (40, []), (40, [signal.NOISY])]


def test_a_sensor_that_misses_the_hydroxyl_bands_says_so(direct):
    cycle = ready(direct("nirone", {"range_nm": (1550, 1950)}))
    assert cycle.faults(cycle.measure()) == [signal.SHORT_RANGE]


@pytest.mark.parametrize("driver", BYTE_DRIVERS)
def test_a_rock_is_refused_as_the_very_first_white(direct, driver):
    link = direct(driver)
    cycle = cycle_on(link, {"reference_averages": 4, "sample_averages": 2})
    for rock in (targets.synthetic("kaolinite"), targets.synthetic("gypsum"), targets.mylar_on_white()):
        link.optics.place(rock)
        with pytest.raises(CalibrationError, match="absorption bands"):
            cycle.take_references()
        assert cycle.references_needed()
    link.optics.place(targets.white_panel())
    cycle.take_references()
    assert cycle.references_needed() is None


@pytest.mark.parametrize("driver", BYTE_DRIVERS)
def test_a_rock_without_bands_is_found_out_by_the_true_white(direct, driver):
    link = direct(driver)
    link.optics.place(grey(0.7))
    cycle = ready(link, {"reference_averages": 4, "sample_averages": 2})
    link.optics.place(grey(0.85))
    with pytest.raises(ReferencesNeededError, match="brighter than the white"):
        cycle.measure()
    link.optics.place(targets.white_panel())
    cycle.take_references()
    link.optics.place(grey(0.7))
    with pytest.raises(CalibrationError, match=r"only 7\d% as bright"):
        cycle.take_references()


def test_a_first_white_without_bands_is_found_out_by_the_mylar_on_the_panel(direct):
    link = direct("optosky", peak_counts_per_ms=900)
    link.optics.place(grey(0.5))
    cycle = ready(link)
    link.optics.place(targets.mylar_on_white())
    with pytest.raises(ReferencesNeededError, match="standard is brighter"):
        cycle.calibrate_wavelengths()
    assert (cycle.references, cycle.calibration) == (None, None)


def test_a_dusty_panel_is_refused_beside_the_last_white_and_a_hot_day_is_not(direct):
    link = direct("optosky")
    cycle = ready(link)
    white, clay = targets.white_panel(), targets.synthetic("kaolinite")
    link.optics.place(replace(white, reflectance=0.85 * white.reflectance + 0.15 * clay.reflectance))
    with pytest.raises(CalibrationError, match="dirty panel"):
        cycle.take_references()
    link.optics.place(white)
    for link.optics.temperature_c in (50, 5):
        assert cycle.take_references().white.temperature_c == link.optics.temperature_c


def test_the_search_for_bands_can_be_turned_off(direct):
    link = direct("optosky")
    link.optics.place(targets.synthetic("kaolinite"))
    assert ready(link, {"look_for_bands_in_white": False}).references_needed() is None


def test_a_probe_lifted_during_the_white_is_noticed(direct):
    link = direct("neospectra")
    cycle = cycle_on(link)
    levels = [0.95, 0.8]
    link.simulator.may_sweep = lambda: link.optics.place(grey(levels.pop(0))) is None
    with pytest.raises(CalibrationError, match="not steady"):
        cycle.take_references()


def test_warm_up_counts_down_and_a_white_taken_during_it_does_not_outlast_it(direct):
    link, clock = direct("optosky"), Clock()
    cycle = cycle_on(link, {"warm_up_s": 120}, monotonic_s=clock)
    assert (link.optics.lamp_on, cycle.warm_up_left_s()) == (True, 120)
    clock.now_s += 50
    cycle.take_references()
    assert (cycle.warm_up_left_s(), cycle.references_needed()) == (70, None)
    clock.now_s += 71
    assert (cycle.warm_up_left_s(), cycle.references_needed()) == (0, "the white was taken before the lamp was warm")


@pytest.mark.parametrize(("burning_s", "life_s"), [(200, 600), (1000, 1800)])
def test_references_expire_with_time_and_sooner_under_a_fresh_lamp(direct, burning_s, life_s):
    clock = Clock()
    cycle = cycle_on(direct("optosky"), monotonic_s=clock)
    clock.now_s += burning_s
    cycle.take_references()
    clock.now_s += life_s - 1
    cycle.measure()
    clock.now_s += 2
    assert cycle.references_needed() == f"the white is {life_s // 60} minutes old"
    for step in (cycle.measure, cycle.calibrate_wavelengths):
        with pytest.raises(ReferencesNeededError, match="minutes old"):
            step()


def test_a_clock_that_runs_never_makes_a_burning_lamp_look_cold(direct):
    cycle = ready(direct("neospectra"), monotonic_s=count(0, 0.1).__next__)
    assert {cycle.references_needed() for _ in range(50)} == {None}


@pytest.mark.parametrize("driver", ["optosky", "nirone"])
def test_references_expire_with_temperature_even_if_only_the_scan_shows_it(direct, driver):
    link = direct(driver)
    cycle = ready(link)
    link.optics.temperature_c += 2.5
    cycle.measure()
    link.optics.temperature_c += 2.5
    with pytest.raises(ReferencesNeededError, match="warmed by 5 °C"):
        cycle.measure()
    cycle.take_references()
    link.optics.temperature_c -= 4
    assert cycle.read_temperature_c() == 26
    assert "cooled by 4 °C" in cycle.references_needed()


def test_references_expire_when_the_detectors_cooler_fails(direct):
    link = direct("optosky")
    cycle = ready(link)
    link.link.tamper = lambda request, reply: encode(0x13, b"-02.0") if request == encode(0x13) else reply
    with pytest.raises(ReferencesNeededError, match="detector has warmed by 8 °C"):
        cycle.measure()


def test_references_expire_when_the_instrument_changes_its_gain(direct):
    link = direct("asd")
    cycle = ready(link)
    link.optics.place(grey(0.5))
    link.driver.choose_own_gain()
    with pytest.raises(ReferencesNeededError, match="exposure has changed"):
        cycle.measure()


@pytest.mark.parametrize("driver", ["optosky", "nirone"])
def test_the_lamp_goes_out_on_an_error_and_at_the_end(direct, driver):
    link, clock = direct(driver), Clock()
    with ready(link, {"warm_up_s": 0.01}, monotonic_s=clock) as cycle:
        clock.now_s += 1
        cycle.take_references()
        link.wire.faults = Faults(busy_chance=1, busy_sweeps=1)
        with pytest.raises(InstrumentError):
            cycle.measure()
        assert not link.optics.lamp_on
        link.wire.faults = NO_FAULTS
        assert np.nanmedian(cycle.measure().reflectance) > 0.9
    assert not link.optics.lamp_on
    clock.now_s += 100
    assert (cycle.references_needed(), cycle.warm_up_left_s()) == ("the lamp has been off since the white", 0.01)


def test_the_lamp_is_given_time_to_settle_before_the_dark_and_the_white(direct, monkeypatch):
    link, clock, waits = direct("optosky"), Clock(), []

    def sleep(duration_s):
        waits.append((link.optics.lamp_on, duration_s))
        clock.now_s += duration_s

    monkeypatch.setattr("handlens_device.measuring.lamp.time", SimpleNamespace(sleep=sleep))
    ready(link, {"lamp_settle_s": 2}, monotonic_s=clock).measure()
    assert waits == [(True, 2), (False, 2), (True, 2), (True, 0)]


@pytest.mark.parametrize(
    "setting",
    [
        {"sample_averages": 0},
        {"reference_averages": 2.5},
        {"warm_up_s": -1},
        {"lamp_settle_s": np.nan},
        {"reference_life_s": 0},
    ],
)
def test_an_impossible_setting_is_named(setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        CycleSettings(**setting)
