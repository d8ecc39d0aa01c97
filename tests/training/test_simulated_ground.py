"""The simulator's water, soils and interferometer, against real scans where there are any."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import least_squares
from tests.real_spectra import held_out

from handlens.simulation.water import wetted
from handlens_training.examples import field
from handlens_training.examples.endmembers import WORK_NM
from handlens_training.examples.interferometer import Interferometer
from handlens_training.examples.rocks import RockSimulator
from handlens_training.examples.wetting import Wetter, from_absorption, pore_water_absorbance, soaked, to_absorption
from handlens_training.library import load_usgs
from handlens_training.recipes.reading import load_recipe


@pytest.fixture(scope="module")
def library(usgs_zip):
    return load_usgs(usgs_zip, load_recipe("field").labels)


@given(st.floats(1e-3, 0.999))
def test_absorption_turns_back_into_its_reflectance(reflectance):
    assert from_absorption(to_absorption(np.array(reflectance))) == pytest.approx(reflectance)


@given(seed=st.integers(0, 10**6), level=st.floats(0.05, 0.9))
def test_wetting_adds_water_s_band_and_leaves_part_of_a_mineral_s(seed, level):
    wet, water_depth, band_left = Wetter(WORK_NM).wet(np.full((20, WORK_NM.size), level), np.random.default_rng(seed))
    assert (wet[:, WORK_NM.searchsorted(1930)] < wet[:, WORK_NM.searchsorted(1700)]).all()
    assert (water_depth > 0).all()
    assert ((band_left > 0) & (band_left < 2.5)).all()


def test_soaking_a_real_dry_soil_gives_its_wet_scan_better_than_a_film_does(shared_data):
    rows, wavelength_nm, spectra = held_out(shared_data, "wet_asd")
    used = wavelength_nm > 1000
    scans = {(row["specimen"], row["state"]): spectrum[used] for row, spectrum in zip(rows, spectra, strict=True)}
    pairs = [(scans[specimen, "dry"], wet) for (specimen, state), wet in scans.items() if state == "wet"]
    water = pore_water_absorbance(wavelength_nm[used])

    def misfit(model, start, bounds):
        fits = (
            least_squares(lambda p, d=dry, w=wet: np.log(model(d, *p) / w), start, bounds=bounds) for dry, wet in pairs
        )
        return np.median([fit.fun.std() for fit in fits])

    in_pores = misfit(lambda dry, gain, dark, amount: gain * soaked(dry, dark, amount * water), [1, 2, 2], (0.1, 30))
    film = misfit(
        lambda dry, gain, *film: gain * wetted(wavelength_nm[used], dry, *film), [0.5, 1, 0.9], (0, [2, 9, 1])
    )
    assert in_pores < 0.015
    assert in_pores < 0.7 * film


def shape_of(wavelength_nm, spectra):
    """The Al-OH band, the water band and its width, and the slopes between them."""
    at = {nm: np.log(spectra[:, wavelength_nm.searchsorted(nm)]) for nm in (1330, 1830, 1915, 1975, 2130, 2206, 2270)}
    water = 0.7 * at[1830] + 0.3 * at[2130] - at[1915]
    wing = (at[1830] + at[2130]) / 2 - at[1975]
    return np.array(
        [(at[2130] + at[2270]) / 2 - at[2206], water, wing / water, at[1830] - at[1330], at[2130] - at[1830]]
    )


@pytest.mark.parametrize(("name", "state"), [("wet_asd", "dry"), ("wet_asd", "wet"), ("walloon_soils", None)])
def test_real_soils_lie_among_the_simulated_ones(shared_data, library, name, state):
    recipe, rng = load_recipe("field"), np.random.default_rng(0)
    only_soil = replace(recipe, augmentation=replace(recipe.augmentation, soil=1.0))
    soils = RockSimulator(library, only_soil, rng).draw(3000, 0, rng)
    simulated = shape_of(WORK_NM, soils.reflectance[(soils.water_depth > 0) == (state == "wet")])
    low, high = np.percentile(simulated, [1, 99], axis=1, keepdims=True)
    rows, wavelength_nm, spectra = held_out(shared_data, name)
    real = shape_of(wavelength_nm, spectra[[row.get("state") == state for row in rows]])
    assert ((real > low) & (real < high)).mean(axis=1).min() > 0.9


def test_the_interferometer_s_line_is_a_sinc_that_widens_with_wavelength():
    interferometer, axis_nm = Interferometer(93, 0), Interferometer.axis_nm(1350)
    assert (axis_nm.size, *axis_nm[[0, -1]]) == pytest.approx((257, 1350, 2550), abs=0.01)
    for at_nm, fwhm_nm in ((1550, 16), (2200, 31)):
        (line,) = interferometer.resolve(np.eye(257)[[axis_nm.searchsorted(at_nm)]])
        fine_nm = np.arange(at_nm - 60, at_nm + 60, 0.1)
        assert np.ptp(fine_nm[np.interp(fine_nm, axis_nm, line) > line.max() / 2]) == pytest.approx(fwhm_nm, abs=1.5)
        assert line.min() < -0.15 * line.max()


def test_a_real_neospectra_holds_nothing_that_the_simulated_one_cuts_off(shared_data):
    _, _, spectra = held_out(shared_data, "wet_neospectra")

    def lost(path_difference_um):
        return (spectra - Interferometer(path_difference_um, 0).resolve(spectra))[:, 20:-20].std()

    assert lost(100) < 1e-4
    assert lost(70) > 3 * lost(100)


def test_two_presses_on_one_simulated_rock_share_their_targets_and_differ_by_noise(library):
    features, targets = field.draw(library, load_recipe("field"), 600, np.random.default_rng(0))
    assert np.array_equal(targets[::2], targets[1::2])
    within, between = (
        np.abs(features[:-2:2] - other).mean(dtype=float) for other in (features[1:-1:2], features[2::2])
    )
    assert 0 < within < between / 2
