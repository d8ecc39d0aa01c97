"""Whites, on simulated lamps that vary more than the simulator's. Run with -s for the documented figures."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter1d

from handlens import hull_quotient
from handlens.calibration.errors import CalibrationError
from handlens.calibration.known_whites import KnownWhites
from handlens.calibration.lamp_curve import LampCurve
from handlens.calibration.panel import SPECTRALON
from handlens.calibration.reading import Reading
from handlens.calibration.references import References
from handlens.calibration.white_check import require_no_bands, standard_outshines
from handlens.formats.usgs_library import UsgsLibrary
from handlens.simulation.band_table import synthesise

FINE_NM = np.arange(1250.0, 2581.0)
PANEL = SPECTRALON.reflectance(FINE_NM)
# The axis, the resolution in nm, and the spread of the pixels' gains.
SENSORS = {
    "optosky": (np.arange(1300, 2497, 3.1), 12, 0.02),
    "nirone": (np.arange(2000.0, 2451.0, 2), 25, 0.001),
    "asd": (np.arange(1300.0, 2501.0), 10, 0.001),
    "neospectra": (1e7 / np.linspace(3921.569, 7407.407, 257), 16, 0.001),
}


class Unit:
    """One instrument with its own lamp, fibre and pixels. Each `white` is taken on another day."""

    def __init__(self, sensor, rng, fringe=0.0):
        (self.axis_nm, self._fwhm_nm, spread), self._rng, self._fringe = SENSORS[sensor], rng, fringe
        self._filament_k, self._cut_off_nm = rng.uniform(2200, 3200), rng.uniform(2450, 2600)
        self._cut_off_width_nm, self._axis_error_nm = rng.uniform(25, 70), rng.uniform(-8, 8)
        from_silica_nm = FINE_NM - rng.uniform(2200, 2220)
        sigma_nm = rng.uniform(60, 100) / 2.355 * np.where(from_silica_nm > 0, rng.uniform(1, 1.3), 1)
        self._silica = 1 - rng.uniform(0, 0.35) * np.exp(-0.5 * (from_silica_nm / sigma_nm) ** 2)
        self._fringe_turns = FINE_NM / rng.uniform(15, 300) + rng.random()
        self._pixel_gains = rng.normal(1, spread, self.axis_nm.size)
        self._has_thermometer, self._has_gains = sensor in ("optosky", "nirone"), sensor == "asd"

    def white(self, reflectance, weather_c=None):
        """The weather is 5 to 40 °C. The filament varies by 20 K, and the probe's seating by 2%."""
        rng, weather_c = self._rng, weather_c or self._rng.uniform(5, 40)
        black_body = FINE_NM**-4 / np.expm1(1.4388e7 / FINE_NM / (self._filament_k + rng.uniform(-20, 20)))
        cut_off = 1 + np.exp((FINE_NM - self._cut_off_nm - 0.1 * weather_c) / self._cut_off_width_nm)
        fringes = 1 + self._fringe * np.sin(2 * np.pi * (self._fringe_turns + weather_c / 350))
        light = gaussian_filter1d(black_body / cut_off * self._silica * fringes * reflectance, self._fwhm_nm / 2.355)
        counts = np.interp(self.axis_nm + self._axis_error_nm + 0.05 * weather_c, FINE_NM, light) * self._pixel_gains
        counts *= np.exp(-0.003 * weather_c) * rng.uniform(0.98, 1.02) * rng.normal(1, 0.002, counts.size)
        unsaturated, gain = np.zeros(counts.size, bool), "same" if self._has_gains else None
        white = Reading(counts, unsaturated, temperature_c=weather_c if self._has_thermometer else None, gain=gain)
        return References(Reading(0 * counts, unsaturated, gain=gain), white)


def is_refused(unit, known_reflectance, reflectance, **changes):
    """Offer a white as the scan cycle does: as the very first, or after a white of `known_reflectance`."""
    new = replace(LampCurve.of(unit.axis_nm, unit.white(reflectance)), **changes)
    try:
        if known_reflectance is not None:
            known = LampCurve.of(unit.axis_nm, unit.white(known_reflectance))
            if KnownWhites(known, known).after(unit.axis_nm, new).enrolled is known:
                return False
        require_no_bands(unit.axis_nm, new)
    except CalibrationError:
        return True
    return False


def refusals(sensor, targets, known=None, fringe=0.0):
    rng = np.random.default_rng(7)
    return np.array([is_refused(Unit(sensor, rng, fringe), known, reflectance) for reflectance in targets])


@pytest.fixture(scope="module")
def pale_minerals(usgs_zip):
    """Those that reflect over half of the light, and so might be mistaken for the panel."""
    found = []
    with UsgsLibrary(usgs_zip) as library:
        for spectra in (library.read(record) for record in library.records if record.chapter == "M"):
            known = np.isfinite(spectra.reflectance[0])
            known_nm = spectra.wavelength_nm[known]
            if known_nm.min() <= 1300 and known_nm.max() >= 2450:
                found.append(np.interp(FINE_NM, known_nm, spectra.reflectance[0, known]))
    return np.array([reflectance for reflectance in found if np.median(reflectance) > 0.5])


@pytest.mark.parametrize("sensor", SENSORS)
@pytest.mark.parametrize("known", [None, PANEL], ids=["first", "enrolled"])
def test_the_panel_passes_under_any_smooth_lamp_and_in_any_weather(sensor, known):
    smooth, fringed = (refusals(sensor, [PANEL] * 100, known, fringe).sum() for fringe in (0, 0.01))
    print(f"\n{sensor}: of 100 true whites, {smooth} refused; with 1% fringes, {fringed}")
    assert smooth == 0


@pytest.mark.parametrize("sensor", SENSORS)
def test_pale_minerals_with_clear_bands_are_refused_as_the_very_first_white(sensor, pale_minerals):
    hydroxyl = (FINE_NM >= 2050) & (FINE_NM <= 2450)
    banded = hull_quotient(FINE_NM[hydroxyl], pale_minerals[:, hydroxyl]).min(axis=1) < 0.9
    passed = ~refusals(sensor, pale_minerals)
    print(f"\n{sensor}: {passed.sum()} of {passed.size} pass; {passed[banded].sum()} of {banded.sum()} with a 10% band")
    assert passed[banded].mean() < 0.1
    unit, mylar = Unit(sensor, np.random.default_rng(0)), synthesise("mylar", FINE_NM.clip(min=1530)) ** 2 * PANEL
    *rocks, panel = (
        standard_outshines(unit.white(each, weather_c=20), unit.white(mylar, weather_c=20).white)
        for each in [*pale_minerals[passed], PANEL]
    )
    print(f"Mylar on the panel finds out {sum(rocks)} of those that pass")
    assert (any(rocks), panel) == (True, False)


@pytest.mark.parametrize("sensor", SENSORS)
def test_pale_minerals_are_refused_once_the_panel_is_enrolled(sensor, pale_minerals):
    passed = ~refusals(sensor, pale_minerals, PANEL)
    print(f"\n{sensor}: {passed.sum()} of {passed.size} pass")
    assert passed.mean() < 0.01


def test_few_pale_minerals_pass_on_an_asd_that_has_lost_its_gains(pale_minerals):
    rng = np.random.default_rng(7)
    passed = [not is_refused(Unit("asd", rng), PANEL, each, gain="another") for each in pale_minerals]
    print(f"\nasd at other gains: {sum(passed)} of {len(passed)} pass")
    assert np.mean(passed) < 0.03


def test_whites_that_each_pass_beside_the_last_cannot_add_up_to_a_grey():
    axis_nm = SENSORS["nirone"][0]
    first = LampCurve(np.ones(axis_nm.size), None, 20.0)
    known = KnownWhites(first, first)
    for share in (0.92, 0.85):
        known = KnownWhites.from_dict(known.after(axis_nm, replace(first, light=share * first.light)).to_dict())
    with pytest.raises(CalibrationError, match="78% as bright as the enrolled white"):
        known.after(axis_nm, replace(first, light=0.78 * first.light))


def test_a_rock_is_refused_by_its_colour_at_gains_that_hide_its_brightness():
    unit = Unit("asd", np.random.default_rng(0))
    enrolled, panel, rock = (
        LampCurve.of(unit.axis_nm, unit.white(each)) for each in (PANEL, PANEL, np.full(FINE_NM.size, 0.6))
    )
    known, regained = KnownWhites(enrolled, enrolled), np.where(unit.axis_nm > 1800, 0.7, 1.6)
    assert known.after(unit.axis_nm, LampCurve(panel.light * regained, "other", None)).enrolled is enrolled
    with pytest.raises(CalibrationError, match=r"colour|bands"):
        known.after(unit.axis_nm, LampCurve(rock.light * regained, "other", None))
