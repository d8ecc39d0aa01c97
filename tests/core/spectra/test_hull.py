import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from spectral.algorithms.continuum import remove_continuum

from handlens import InputError, hull_quotient
from handlens.formats.usgs_library import UsgsLibrary
from handlens.spectra.resample import interpolate_rows, measured_at, resampling_matrix


def test_a_hull_small_enough_to_check_by_hand():
    quotient = hull_quotient([1000, 1100, 1300, 1400], [0.4, 0.25, 0.7, 0.6])
    assert quotient == pytest.approx([1, 0.5, 1, 1])


@given(seed=st.integers(0, 10**6), bands=st.integers(2, 500), rows=st.sampled_from([1, 2, 70]), even=st.booleans())
def test_equals_spectral_python(seed, bands, rows, even):
    rng = np.random.default_rng(seed)
    wavelength_nm = 1000 + np.cumsum(np.full(bands, 3.0) if even else rng.uniform(0.01, 12, bands))
    spectra = np.exp(rng.normal(0, 0.03, (rows, bands)).cumsum(axis=1)) * 10 ** rng.uniform(-3, 2, (rows, 1))
    expected = remove_continuum(spectra, wavelength_nm)
    assert np.abs(hull_quotient(wavelength_nm, spectra) - expected).max() < 1e-9


@given(seed=st.integers(0, 10**6), bands=st.integers(2, 48))
def test_many_narrow_windows_get_the_hulls_that_each_gets_alone(seed, bands):
    rng = np.random.default_rng(seed)
    wavelength_nm, spectra = 1000 + np.cumsum(rng.uniform(0.01, 12, bands)), rng.uniform(0.01, 1, (600, bands))
    alone = [hull_quotient(wavelength_nm, spectrum) for spectrum in spectra[:10]]
    assert np.abs(hull_quotient(wavelength_nm, spectra)[:10] - alone).max() < 1e-9


@pytest.mark.parametrize("instrument", ["ASDNG", "BECK"])
def test_equals_spectral_python_on_real_spectra(usgs_zip, instrument):
    with UsgsLibrary(usgs_zip) as library:
        for record in [record for record in library.records if record.instrument == instrument][:40]:
            spectra = library.read(record)
            measured = spectra.reflectance[0] > 0
            wavelength_nm, reflectance = spectra.wavelength_nm[measured], spectra.reflectance[0, measured]
            expected = remove_continuum(reflectance, wavelength_nm)
            assert np.abs(hull_quotient(wavelength_nm, reflectance) - expected).max() < 1e-9


def test_zeros_give_no_nan():
    assert hull_quotient([1, 2, 3], [[0, 0, 0], [0, 0.5, 0], [0.5, 0, 0.5]]).tolist() == [[1] * 3, [1] * 3, [1, 0, 1]]


@pytest.mark.parametrize(
    ("wavelength_nm", "reflectance", "cause"),
    [([3, 2, 1], [1, 1, 1], "ascend"), ([1, 2, 3], [1, np.nan, 1], "missing"), ([1, 2], [1, 1, 1], "one value")],
)
def test_refuses_what_has_no_hull(wavelength_nm, reflectance, cause):
    with pytest.raises(InputError, match=cause):
        hull_quotient(wavelength_nm, reflectance)


@given(seed=st.integers(0, 10**6), step_nm=st.floats(0.3, 20))
def test_resampling_keeps_a_straight_line(seed, step_nm):
    wavelength_nm = 990 + np.cumsum(np.random.default_rng(seed).uniform(0.5, 1.5, int(400 / step_nm)) * step_nm)
    grid_nm = np.arange(1030.0, 1200, 5)
    assert resampling_matrix(wavelength_nm, grid_nm, 5) @ (2 * wavelength_nm) == pytest.approx(2 * grid_nm)


def test_resampling_averages_the_noise_of_finer_bands():
    wavelength_nm, grid_nm = np.arange(990.0, 2510), np.arange(1000.0, 2500, 5)
    noise = np.random.default_rng(0).normal(0, 1, wavelength_nm.size)
    assert (resampling_matrix(wavelength_nm, grid_nm, 5) @ noise).std() == pytest.approx(5**-0.5, rel=0.15)


def test_gaps_and_ends_are_not_measured():
    wavelength_nm = np.array([1000.0, 1010, 1100, 1110])
    assert measured_at(wavelength_nm, np.array([995.0, 1005, 1010, 1050, 1100, 1115])).tolist() == [0, 1, 1, 0, 1, 0]


def test_each_row_is_read_at_its_own_wavelengths():
    rng, wavelength_nm = np.random.default_rng(0), np.arange(1000.0, 1100, 2)
    spectra, at_nm = rng.random((4, 50)), rng.uniform(990, 1110, (4, 9))
    expected = [np.interp(at, wavelength_nm, row) for at, row in zip(at_nm, spectra, strict=True)]
    assert interpolate_rows(wavelength_nm, spectra, at_nm) == pytest.approx(np.array(expected))
