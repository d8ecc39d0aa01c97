"""Moving spectra between wavelength grids and resolutions."""

from functools import lru_cache

import numpy as np
from scipy.sparse import csr_array

from handlens.arrays import Bools, Floats, Ints

FWHM_PER_SIGMA = 2.355
# Laboratory instruments sample as coarsely as 30 nm near 2500 nm. Anything wider is a gap, not a sampling step.
WIDEST_STEP_NM = 32.0
# Files round their wavelengths: 2.4999999 micrometres still reaches 2500 nm.
_ROUNDING_NM = 0.01
# A Gaussian of full width 1, out to 2.5 standard deviations.
_BLUR_OFFSETS = np.linspace(-2.5, 2.5, 21) / FWHM_PER_SIGMA
_BLUR_WEIGHTS = np.exp(-0.5 * (_BLUR_OFFSETS * FWHM_PER_SIGMA) ** 2)
_BLUR_WEIGHTS /= _BLUR_WEIGHTS.sum()


def measured_at(wavelength_nm: Floats, grid_nm: Floats) -> Bools:
    """Which grid points lie on a measured band or between two close ones. Both axes ascend."""
    if wavelength_nm.size < 2:
        return np.zeros(grid_nm.shape, bool)
    above = np.searchsorted(wavelength_nm, grid_nm).clip(1, wavelength_nm.size - 1)
    from_below_nm, to_above_nm = grid_nm - wavelength_nm[above - 1], wavelength_nm[above] - grid_nm
    bridged = (from_below_nm > 0) & (to_above_nm > 0) & (from_below_nm + to_above_nm <= WIDEST_STEP_NM)
    measured: Bools = bridged | (np.minimum(abs(from_below_nm), abs(to_above_nm)) <= _ROUNDING_NM)
    return measured


def resampling_matrix(wavelength_nm: Floats, grid_nm: Floats, cell_nm: float) -> csr_array:
    """The (grid, bands) matrix that interpolates linearly, and averages each cell where bands are finer than cells."""
    points = max(1, round(cell_nm / float(np.median(np.diff(wavelength_nm)))))
    offsets_nm = ((np.arange(points) + 0.5) / points - 0.5) * cell_nm
    return _averaging_matrix(wavelength_nm, grid_nm[:, None] + offsets_nm, np.ones(points))


def _averaging_matrix(wavelength_nm: Floats, at_nm: Floats, weights: Floats) -> csr_array:
    """The (grid, bands) matrix that interpolates at (grid, points) wavelengths, and takes weighted means of them."""
    below, fraction = _between_bands(wavelength_nm, at_nm)
    shares = np.array([1 - fraction, fraction]) * weights / weights.sum()
    places = np.indices(shares.shape)[1].ravel(), np.array([below, below + 1]).ravel()
    return csr_array((shares.ravel(), places), shape=(len(at_nm), wavelength_nm.size))


def _between_bands(wavelength_nm: Floats, at_nm: Floats) -> tuple[Ints, Floats]:
    """The band below each wavelength, and how far towards the next one it lies."""
    position = np.interp(at_nm, wavelength_nm, np.arange(float(wavelength_nm.size)))
    below = np.minimum(position.astype(int), wavelength_nm.size - 2)
    return below, position - below


def interpolated(wavelength_nm: Floats, spectra: Floats, at_nm: Floats) -> Floats:
    """Read (n, bands) spectra on an ascending axis at (m,) wavelengths, or at (n, m) of their own. Ends are held."""
    below, fraction = _between_bands(wavelength_nm, at_nm)
    rows = slice(None) if at_nm.ndim == 1 else np.arange(len(spectra))[:, None]
    lower = spectra[rows, below]
    values: Floats = lower + fraction * (spectra[rows, below + 1] - lower)
    return values


def blurred(wavelength_nm: Floats, spectra: Floats, fwhm_nm: float | Floats) -> Floats:
    """(n, bands) spectra under a Gaussian blur of one full width, or of n. Unlike `blur`, it takes an uneven axis."""
    if isinstance(fwhm_nm, float):
        return np.asarray((_blurring_matrix(wavelength_nm.tobytes(), fwhm_nm) @ spectra.T).T)
    around = (
        np.interp(wavelength_nm + width_nm * _BLUR_OFFSETS[:, None], wavelength_nm, spectrum)
        for spectrum, width_nm in zip(spectra, fwhm_nm, strict=True)
    )
    return np.array([_BLUR_WEIGHTS @ values for values in around])


@lru_cache(maxsize=24)  # one for each index's window
def _blurring_matrix(axis: bytes, fwhm_nm: float) -> csr_array:
    wavelength_nm = np.frombuffer(axis)
    return _averaging_matrix(wavelength_nm, wavelength_nm[:, None] + fwhm_nm * _BLUR_OFFSETS, _BLUR_WEIGHTS)


def interpolate_rows(wavelength_nm: Floats, spectra: Floats, at_nm: Floats) -> Floats:
    """Read (n, bands) spectra on an even grid at (n, m) wavelengths, a different set for each. Ends are held."""
    position = ((at_nm - wavelength_nm[0]) / (wavelength_nm[1] - wavelength_nm[0])).clip(0, wavelength_nm.size - 1)
    below = np.minimum(position.astype(np.intp), wavelength_nm.size - 2)
    fraction = (position - below).astype(spectra.dtype)
    below += np.arange(len(spectra))[:, None] * wavelength_nm.size
    lower = spectra.take(below)
    values: Floats = lower + fraction * (spectra.take(below + 1) - lower)
    return values


def blur(wavelength_nm: Floats, reflectance: Floats, fwhm_nm: float) -> Floats:
    """Smooth spectra on an even grid with a Gaussian of this full width at half maximum."""
    from scipy.ndimage import gaussian_filter1d  # slow to import, and identification does not need it

    if fwhm_nm <= 0:
        return reflectance
    sigma_bands = fwhm_nm / FWHM_PER_SIGMA / float(wavelength_nm[1] - wavelength_nm[0])
    return gaussian_filter1d(reflectance, sigma_bands, mode="nearest")
