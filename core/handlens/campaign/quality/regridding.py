"""Putting scans on an even grid of 1 nm, where they can be compared and filtered."""

from collections.abc import Sequence

import numpy as np
from scipy.interpolate import CubicSpline

from handlens.arrays import Floats
from handlens.campaign.quality.records import Spectrum
from handlens.spectra.bands import covers

DARKEST = 1e-3


def shared_grid(spectra: Sequence[Spectrum], low_nm: float, high_nm: float) -> Floats:
    """The grid over as much of a range as all the scans reach. It is empty if one has a gap there."""
    axes = [one.wavelength_nm for one in spectra]
    low_nm, high_nm = max([low_nm, *(nm[0] for nm in axes)]), min([high_nm, *(nm[-1] for nm in axes)])
    is_whole = low_nm < high_nm and all(covers(nm, low_nm, high_nm) for nm in axes)
    return np.arange(np.ceil(low_nm), high_nm) if is_whole else np.empty(0)


def stacked(spectra: Sequence[Spectrum], grid_nm: Floats) -> Floats:
    """The (n, grid) values of scans on any axes."""
    rows = []
    for wavelength_nm, reflectance, *_ in spectra:
        inside = around(wavelength_nm, grid_nm)
        axis_nm = wavelength_nm[inside]
        rows.append(on_grid(axis_nm, without_gaps(axis_nm, reflectance[None, inside]), grid_nm))
    return np.concatenate(rows)


def on_grid(wavelength_nm: Floats, spectra: Floats, grid_nm: Floats) -> Floats:
    """Interpolate (n, bands) finite spectra. A straight line between coarse bands would blur them further."""
    at_nm = grid_nm.clip(wavelength_nm[0], wavelength_nm[-1])
    return np.maximum(CubicSpline(wavelength_nm, spectra, axis=1)(at_nm), DARKEST)


def around(wavelength_nm: Floats, grid_nm: Floats) -> slice:
    """The bands that lie on a grid, and one more at each end."""
    first, last = wavelength_nm.searchsorted(grid_nm[[0, -1]]).tolist()
    return slice(max(first - 1, 0), last + 1)


def without_gaps(wavelength_nm: Floats, spectra: Floats) -> Floats:
    """Positive (n, bands) spectra with dead pixels bridged. One with no value at all is flat, and so has no band."""
    whole = np.array(spectra, float)
    for row in np.flatnonzero(~np.isfinite(whole).all(axis=1)):
        known = np.isfinite(whole[row])
        whole[row] = np.interp(wavelength_nm, wavelength_nm[known], whole[row, known]) if known.any() else 1
    return whole.clip(DARKEST)


def without_continuum(values: Floats) -> Floats:
    """What is left of (n, grid) values after the best parabola, since brightness and slope change with the probe."""
    continua, _ = np.linalg.qr(np.vander(np.linspace(-1, 1, values.shape[-1]), 3))
    left: Floats = values - values @ continua @ continua.T
    return left
