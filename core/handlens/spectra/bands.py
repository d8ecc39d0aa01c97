"""The position and depth of one absorption band, measured as The Spectral Geologist does."""

import numpy as np

from handlens.arrays import Floats
from handlens.spectra.hull import upper_hull
from handlens.spectra.resample import WIDEST_STEP_NM

_NEIGHBOURS = np.array([[-1], [0], [1]])
_ON_THE_HULL = 1 - 1e-9
_RIVAL_DEPTH, _RIVAL_GAP_NM = 0.92, 12.0


def covers(wavelength_nm: Floats, low_nm: float, high_nm: float) -> bool:
    """Whether the ascending axis spans this window, without a gap."""
    first, last = wavelength_nm.searchsorted(low_nm, "right") - 1, wavelength_nm.searchsorted(high_nm)
    if first < 0 or last >= wavelength_nm.size:
        return False
    return bool((wavelength_nm[first + 1 : last + 1] - wavelength_nm[first:last]).max() <= WIDEST_STEP_NM)


def measure_band(
    wavelength_nm: Floats, spectra: Floats, low_nm: float, high_nm: float, *, quartic: bool = False
) -> tuple[Floats, Floats]:
    """Return the wavelengths and depths of the deepest band in a window of (n, bands) positive reflectance.

    The window is divided by its own hull. The band is the vertex of a parabola through the lowest sample and its
    neighbours or, with `quartic`, the lowest point of a fourth-order fit to the window. NaN means no band.
    """
    inside = slice(wavelength_nm.searchsorted(low_nm - 1e-3), wavelength_nm.searchsorted(high_nm + 1e-3))
    window_nm, window = wavelength_nm[inside], spectra[:, inside]
    if window_nm.size < (5 if quartic else 3) or not covers(wavelength_nm, low_nm, high_nm):
        return np.full(len(spectra), np.nan), np.full(len(spectra), np.nan)
    quotient = window / upper_hull(window_nm, window)
    if quartic:
        fine_nm, centre_nm = np.linspace(window_nm[0], window_nm[-1], 81), window_nm.mean()
        coefficients = np.polynomial.polynomial.polyfit(window_nm - centre_nm, quotient.T, 4)
        return _lowest_vertex(fine_nm, np.polynomial.polynomial.polyval(fine_nm - centre_nm, coefficients))
    return _lowest_vertex(window_nm, quotient)


def distance_to_rival_nm(wavelength_nm: Floats, spectra: Floats, low_nm: float, high_nm: float) -> Floats:
    """How far the lowest point of each spectrum's window lies from another minimum nearly as deep, or 0 for none.

    The two of dickite's doublet are such rivals: a trace of any other mineral decides which is the lower.
    """
    inside = slice(*wavelength_nm.searchsorted([low_nm - 1e-3, high_nm + 1e-3]))
    window_nm, window = wavelength_nm[inside], spectra[:, inside]
    depths = 1 - window / upper_hull(window_nm, window)
    deep_nm = np.where(depths >= _RIVAL_DEPTH * depths.max(axis=1, keepdims=True), window_nm, np.nan)
    gaps_nm = np.diff(np.fmax.accumulate(deep_nm, axis=1))
    is_parted = (gaps_nm > max(_RIVAL_GAP_NM, 1.5 * np.diff(window_nm).max())).any(axis=1)
    furthest_nm = np.fmax.reduce(np.abs(deep_nm - window_nm[depths.argmax(axis=1), None]), axis=1)
    return np.where(is_parted, furthest_nm, 0.0)


def _lowest_vertex(wavelength_nm: Floats, quotient: Floats) -> tuple[Floats, Floats]:
    """The wavelength and depth of a parabola through each row's lowest sample and its neighbours, or NaN."""
    lowest = quotient.argmin(axis=1)
    around = np.minimum(np.maximum(lowest, 1), wavelength_nm.size - 2) + _NEIGHBOURS
    values = quotient[np.arange(len(quotient)), around]
    is_band = (lowest == around[1]) & (values[1] < _ON_THE_HULL)
    (x0, x1, x2), (y0, y1, y2) = wavelength_nm[around], np.where(is_band, values, np.nan)
    slope = (y1 - y0) / (x1 - x0)
    curvature = ((y2 - y1) / (x2 - x1) - slope) / (x2 - x0)
    vertex_nm = (x0 + x1) / 2 - slope / (2 * curvature)
    return vertex_nm, 1 - (y0 + (vertex_nm - x0) * (slope + curvature * (vertex_nm - x1)))
