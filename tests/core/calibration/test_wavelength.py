"""Run with -s to see the figures on real spectra that docs/calibration.md quotes."""

from collections import Counter
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from handlens.calibration.errors import CalibrationError
from handlens.calibration.panel import SPECTRALON
from handlens.calibration.standards import MYLAR
from handlens.calibration.wavelength_fit import fit_wavelengths
from handlens.errors import InputError
from handlens.formats.usgs_library import UsgsLibrary
from handlens.simulation.band_table import materials, synthesise
from handlens.spectra.resample import blur

FINE_NM = np.arange(850.0, 2561.0)
AXIS_NM = np.linspace(900, 2500, 512)
SWIR = AXIS_NM >= 1300
NARROW_NM = np.arange(2000.0, 2451.0, 2.0)


@cache
def synthetic(name):
    """Relative to the white. Mylar lies on the panel, and is crossed twice."""
    if name == "mylar":
        return synthesise(name, FINE_NM.clip(1530, 2500)) ** 2
    return synthesise(name, FINE_NM.clip(max=2500)) / SPECTRALON.reflectance(FINE_NM)


def measured(library, record):
    """Return None unless the record covers 1530-2450 nm."""
    spectra = library.read(record)
    known = np.isfinite(spectra.reflectance[0])
    known_nm = spectra.wavelength_nm[known]
    if known_nm.min() > 1531 or known_nm.max() < 2450:
        return None
    values = np.interp(FINE_NM, known_nm, spectra.reflectance[0, known])
    return values**2 if record.title.startswith("Mylar") else values / SPECTRALON.reflectance(FINE_NM)


def scan(spectrum, true_nm, fwhm_nm=16, noise=0.002, seed=0):
    clean = np.interp(true_nm, FINE_NM, blur(FINE_NM, spectrum, fwhm_nm))
    return clean + np.random.default_rng(seed).normal(0, noise, clean.size)


def shifted(axis_nm, first_nm, last_nm):
    return axis_nm + np.interp(axis_nm, [axis_nm.min(), axis_nm.max()], [first_nm, last_nm])


def error_nm(spectrum, axis_nm, true_nm, **sensor):
    return fit_wavelengths(axis_nm, scan(spectrum, true_nm, **sensor)).apply(axis_nm) - true_nm


@pytest.mark.parametrize("name", ["mylar", "pyrophyllite"])
@settings(max_examples=20)
@given(st.floats(-10, 10), st.floats(-10, 10), st.floats(8, 32), st.floats(0.5, 1.5), st.integers(0, 999))
def test_ten_nanometres_come_back_within_one(name, first_nm, last_nm, fwhm_nm, strength, seed):
    spectrum = synthetic(name) ** strength * np.linspace(0.9, 0.75, FINE_NM.size)
    true_nm = shifted(AXIS_NM, first_nm, last_nm)
    assert abs(error_nm(spectrum, AXIS_NM, true_nm, fwhm_nm=fwhm_nm, noise=0.001, seed=seed)).max() < 1


# The axis, the resolutions in nm, the most that the error differs between its ends in nm, and the number of trials.
GRIDS = {
    "optosky": (AXIS_NM, (8, 32), 20, 100),
    "asd": (np.arange(900.0, 2501.0), (6, 30), 20, 25),
    "neospectra": (1e7 / np.linspace(3921.569, 7407.407, 257), (12, 24), 20, 25),
    "nirone": (NARROW_NM, (22, 28), 2, 25),
}


@pytest.mark.parametrize("name", ["mylar", "pyrophyllite"])
@pytest.mark.parametrize("driver", GRIDS)
def test_a_good_standard_is_never_refused_on_any_drivers_grid(driver, name):
    (axis_nm, fwhm_limits_nm, tilt_nm, trials), rng, errors_nm = GRIDS[driver], np.random.default_rng(0), []
    for seed in range(trials):
        first_nm, last_nm = rng.uniform(-10, 10, 2)
        true_nm = shifted(axis_nm, first_nm, np.clip(last_nm, first_nm - tilt_nm, first_nm + tilt_nm))
        fwhm_nm, strength = rng.uniform(*fwhm_limits_nm), rng.uniform(0.5, 1.5)
        spectrum = synthetic(name) ** strength * np.linspace(0.9, 0.75, FINE_NM.size)
        calibration = fit_wavelengths(axis_nm, scan(spectrum, true_nm, fwhm_nm, seed=seed))
        errors_nm.append(abs(calibration.apply(axis_nm) - true_nm)[(axis_nm >= 1300) & (axis_nm <= 2500)].max())
        assert errors_nm[-1] < calibration.uncertainty_nm
    print(f"\n{driver}, {name}: median {np.median(errors_nm):.2f} nm, worst {max(errors_nm):.2f} nm")


@pytest.mark.parametrize("name", ["mylar", "pyrophyllite"])
def test_the_standard_and_the_resolution_are_recognised(name):
    calibration = fit_wavelengths(AXIS_NM, scan(synthetic(name), AXIS_NM + 3, fwhm_nm=20))
    assert (calibration.standard, calibration.uncertainty_nm) == (name, 1)
    assert calibration.fwhm_nm == pytest.approx(20, abs=1)


@pytest.mark.parametrize("name", ["mylar", "pyrophyllite"])
def test_a_descending_axis_even_in_wavenumber_with_dead_pixels(name):
    axis_nm = 1e7 / np.linspace(1e7 / 2550, 1e7 / 1320, 257)
    true_nm = shifted(axis_nm, -8, 6)
    values = scan(synthetic(name), true_nm)
    values[::23] = np.nan
    np.testing.assert_allclose(fit_wavelengths(axis_nm, values).apply(axis_nm), true_nm, atol=1)


@pytest.mark.parametrize("name", ["mylar", "pyrophyllite"])
def test_a_narrow_range_gets_an_offset_only(name):
    calibration = fit_wavelengths(NARROW_NM, scan(synthetic(name), NARROW_NM - 9, fwhm_nm=22))
    assert (calibration.offset_nm, calibration.slope) == (pytest.approx(-9, abs=0.5), pytest.approx(0, abs=1e-12))


def test_a_band_of_thick_mylar_that_a_wide_slit_washes_out_does_not_refuse_the_scan():
    for seed in range(12):
        error = error_nm(synthetic("mylar") ** 1.5, AXIS_NM, AXIS_NM + 3, fwhm_nm=32, seed=seed)
        assert abs(error[SWIR]).max() < 1


def test_noise_ends_in_a_refusal_before_it_ends_in_a_wrong_calibration():
    outcomes = Counter()
    for seed, noise in enumerate(np.geomspace(0.003, 0.1, 30)):
        try:
            calibration = fit_wavelengths(AXIS_NM, scan(synthetic("mylar"), AXIS_NM + 5, noise=noise, seed=seed))
        except CalibrationError:
            outcomes["refused"] += 1
        else:
            outcomes["accepted"] += 1
            assert abs(calibration.apply(AXIS_NM) - AXIS_NM - 5)[SWIR].max() < calibration.uncertainty_nm
    assert min(outcomes["accepted"], outcomes["refused"]) >= 5


@pytest.mark.parametrize("offset_nm", [-45, -25, 22, 30, 75])
def test_a_gross_error_is_refused_and_not_fitted_to_the_next_band(offset_nm):
    for axis_nm in (AXIS_NM, NARROW_NM):
        with pytest.raises(CalibrationError):
            fit_wavelengths(axis_nm, scan(synthetic("mylar"), axis_nm + offset_nm))


def test_an_error_that_is_no_line_is_refused():
    with pytest.raises(CalibrationError, match="disagree"):
        fit_wavelengths(AXIS_NM, scan(synthetic("mylar"), AXIS_NM + 4 * np.exp(-(((AXIS_NM - 2130) / 70) ** 2))))


@pytest.mark.parametrize("level", [1.0, 0.0, -0.2, np.nan])
def test_a_featureless_scan_is_refused(level):
    with pytest.raises(CalibrationError):
        fit_wavelengths(AXIS_NM, np.full(AXIS_NM.size, level))


def test_other_refusals_say_why():
    with pytest.raises(CalibrationError, match="does not cover"):
        fit_wavelengths(AXIS_NM[:200], scan(synthetic("mylar"), AXIS_NM[:200]))
    with pytest.raises(CalibrationError, match="not a clean scan of mylar:"):
        fit_wavelengths(AXIS_NM, scan(synthetic("pyrophyllite"), AXIS_NM), standards=[MYLAR])
    with pytest.raises(InputError, match="one value per wavelength"):
        fit_wavelengths(AXIS_NM, np.ones(3))


def accepts(spectrum, axis_nm, fwhm_nm, seed=0):
    try:
        return bool(fit_wavelengths(axis_nm, scan(spectrum, axis_nm, fwhm_nm, seed=seed)))
    except CalibrationError:
        return False


@pytest.mark.parametrize("axis_nm", [AXIS_NM, NARROW_NM], ids=["full", "narrow"])
def test_no_other_material_of_the_band_table_is_accepted(axis_nm):
    assert {name for name in materials() if accepts(synthetic(name), axis_nm, 20)} == {"mylar", "pyrophyllite"}


def test_real_standards_from_every_laboratory_instrument(usgs_zip):
    """A record's own wavelengths may be a nanometre out, so the added error is also judged apart from that."""
    accepted = 0
    with UsgsLibrary(usgs_zip) as library:
        for record in library.records:
            if not record.title.startswith(("Mylar", "Pyrophyllite_")):
                continue
            spectrum, errors_nm = measured(library, record), []
            for fwhm_nm, first_nm, last_nm in [(8, -10, 10), (16, 10, 10), (32, 10, -10)]:
                try:
                    added = error_nm(spectrum, AXIS_NM, shifted(AXIS_NM, first_nm, last_nm), fwhm_nm=fwhm_nm)
                    own = error_nm(spectrum, AXIS_NM, AXIS_NM, fwhm_nm=fwhm_nm, noise=0)
                except CalibrationError:
                    continue
                errors_nm.append(round(float(abs(added[SWIR]).max()), 2))
                assert abs(added - own).max() < 1
                assert errors_nm[-1] < (1 if record.instrument == "ASDNG" or "Mylar" in record.title else 1.6)
            # It holds water and a second clay, whose bands would pull a fit by up to 3 nm.
            assert not (errors_nm and "SU1421" in record.title)
            accepted += len(errors_nm)
            print(record.title, record.instrument, errors_nm)
    assert accepted >= 22


def test_every_other_usgs_mineral_and_artificial_material_is_refused(usgs_zip):
    tried, accepted = Counter(), []
    with UsgsLibrary(usgs_zip) as library:
        for seed, record in enumerate(library.records):
            if record.chapter not in "MA" or record.title.startswith(("Mylar", "Pyrophyllite_")):
                continue
            if (spectrum := measured(library, record)) is not None:
                tried[record.chapter] += 1
                assert not accepts(spectrum, NARROW_NM, 25, seed), record.title
                fwhm_nm = (8, 16, 32)[seed % 3]
                if accepts(spectrum, AXIS_NM, fwhm_nm, seed):
                    accepted.append(record.title)
                    # A thin bottle is the same polymer as Mylar. It may pass, if it then gives the right answer.
                    assert record.title.startswith("Plastic_PETE")
                    assert abs(error_nm(spectrum, AXIS_NM, AXIS_NM, fwhm_nm=fwhm_nm, seed=seed)[SWIR]).max() < 1
    print(f"\ntried {dict(tried)}, accepted {accepted}")
    assert tried.total() > 1400
    assert len(accepted) <= 1
