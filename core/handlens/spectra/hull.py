"""The hull quotient: reflectance divided by its upper convex hull (Clark and Roush 1984).

The hull's slopes are the decreasing isotonic regression of the spectrum's slopes, weighted by band spacing.
The regression's blocks therefore end at the hull's vertices, and are found in linear time.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import isotonic_regression

from handlens.arrays import Floats
from handlens.errors import InputError

# Rows are stacked with growing offsets, which costs precision; this many keeps the error near 1e-12.
_ROWS_PER_REGRESSION = 256
# Up to this width, and from this many rows for each band, walking along all the hulls at once is the quicker way.
_MOST_BANDS_WALKED, _LEAST_ROWS_PER_BAND = 48, 12
_SMALLEST_FLOAT = np.finfo(float).tiny


def hull_quotient(wavelength_nm: ArrayLike, reflectance: ArrayLike) -> Floats:
    """Return (bands,) or (n, bands) reflectance divided by its hull: 1 on the hull, less inside a band.

    Wavelengths must ascend, evenly or not. Where the hull is not above zero, the quotient is 1.
    """
    axis_nm, spectra = np.asarray(wavelength_nm, float), np.asarray(reflectance, float)
    if axis_nm.ndim != 1 or axis_nm.size < 2 or spectra.shape[-1:] != axis_nm.shape:
        raise InputError("a hull needs at least two bands, and one value per wavelength")
    if not (np.diff(axis_nm) > 0).all():
        raise InputError("wavelengths must ascend")
    if not (np.isfinite(spectra).all() and np.isfinite(axis_nm).all()):
        raise InputError("a hull cannot be taken over missing or infinite values")
    hull = upper_hull(axis_nm, spectra.reshape(-1, axis_nm.size)).reshape(spectra.shape)
    quotient: Floats = np.divide(spectra, hull, out=np.ones_like(spectra), where=hull > 0)
    return quotient


def upper_hull(wavelength_nm: Floats, spectra: Floats) -> Floats:
    """Return the hulls of (n, bands) spectra, which the caller has checked to be finite on an ascending axis."""
    if wavelength_nm.size <= min(_MOST_BANDS_WALKED, len(spectra) / _LEAST_ROWS_PER_BAND):
        return _walked_hull(wavelength_nm, spectra)
    if len(spectra) > _ROWS_PER_REGRESSION:
        starts = range(0, len(spectra), _ROWS_PER_REGRESSION)
        return np.concatenate([upper_hull(wavelength_nm, spectra[at : at + _ROWS_PER_REGRESSION]) for at in starts])
    if not len(spectra):
        return np.empty(spectra.shape)
    step_nm: Floats = wavelength_nm[1:] - wavelength_nm[:-1]
    values = spectra.ravel()
    if len(spectra) == 1:
        falls: Floats = (values[:-1] - values[1:]) / step_nm
    else:
        wavelength_nm, step_nm, falls = _end_to_end(wavelength_nm, step_nm, spectra)
    vertices = isotonic_regression(falls, weights=step_nm)["blocks"]
    hull: Floats = np.interp(wavelength_nm, wavelength_nm[vertices], values[vertices])
    return hull.reshape(spectra.shape)


def _walked_hull(wavelength_nm: Floats, spectra: Floats) -> Floats:
    """The hulls of many narrow windows. From any band, a hull takes the steepest of the lines to the later points."""
    by_band = np.ascontiguousarray(spectra.T)
    hull = by_band.copy()
    for band in range(wavelength_nm.size - 2):
        ahead_nm = wavelength_nm[band + 1 :, None] - wavelength_nm[band]
        rises = by_band[band + 1 :] - hull[band]
        rises *= ahead_nm[0] / ahead_nm
        hull[band + 1] = hull[band] + rises.max(axis=0)
    return hull.T


def _end_to_end(wavelength_nm: Floats, step_nm: Floats, spectra: Floats) -> tuple[Floats, Floats, Floats]:
    """One long axis, its steps and the fall over each, so that all rows are regressed in one call.

    Each row's falls are scaled to within 1 and raised above the row before, with the joining step's in between.
    """
    rows, step_nm = np.arange(len(spectra))[:, None], np.append(step_nm, 1.0)
    falls = np.zeros(spectra.shape)
    np.subtract(spectra[:, :-1], spectra[:, 1:], out=falls[:, :-1])
    falls /= step_nm
    falls /= np.abs(falls).max(axis=1, keepdims=True) + _SMALLEST_FLOAT
    falls[:, -1] = 1.5
    falls += 3 * rows
    long_nm = wavelength_nm + (wavelength_nm[-1] - wavelength_nm[0] + 1) * rows
    return long_nm.ravel(), np.tile(step_nm, len(spectra))[:-1], falls.ravel()[:-1]
