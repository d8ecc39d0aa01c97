"""One wavelength axis for spectra from several instruments, for the files and arrays that can hold only one."""

from collections.abc import Collection

import numpy as np

from handlens.arrays import Floats
from handlens.errors import InputError
from handlens.spectra.collection import Spectra
from handlens.spectra.resample import WIDEST_STEP_NM, measured_at

_MOST_BANDS = 200_000
_FAR_INFRARED_NM = 15_000


def common_grid(axes_nm: Collection[Floats], step_nm: float | None = None) -> Floats:
    """An even grid over all that any axis covers. Its step is the finest axis's, in whole nanometres, unless given."""
    step_nm = step_nm or max(1, int(min(np.median(np.diff(axis_nm)) for axis_nm in axes_nm)))
    low_nm, high_nm = min(axis_nm[0] for axis_nm in axes_nm), max(map(_reach_nm, axes_nm))
    # Files round their wavelengths: 350.00001 nm still covers 350.
    first, last = np.ceil((low_nm - 0.005) / step_nm), np.floor((high_nm + 0.005) / step_nm)
    if not 0 < last - first < _MOST_BANDS:
        raise InputError(f"a step of {step_nm:g} nm does not suit wavelengths of {low_nm:g}-{high_nm:g} nm")
    grid_nm: Floats = np.arange(first, last + 1) * step_nm
    return grid_nm


def _reach_nm(axis_nm: Floats) -> float:
    """The longest wavelength of an axis that a common grid can cover.

    Far in the infrared, up to USGS's 216,000 nm, bands are too far apart to interpolate between.
    """
    usable = (axis_nm < _FAR_INFRARED_NM) | (np.diff(axis_nm, prepend=axis_nm[0]) <= WIDEST_STEP_NM)
    return float(axis_nm[usable][-1])


def on_grid(spectra: Spectra, grid_nm: Floats) -> Spectra:
    """Interpolate linearly. Nothing is made up beyond a spectrum's ends, or across its gaps."""
    if np.array_equal(spectra.wavelength_nm, grid_nm):
        return spectra
    axis_nm, values = spectra.wavelength_nm, np.empty((len(spectra), grid_nm.size))
    for row, details in enumerate(spectra.details):
        kept = ~np.isin(axis_nm, details.overlapped_nm) if details.overlapped_nm else slice(None)
        values[row] = np.interp(grid_nm, axis_nm[kept], spectra.reflectance[row, kept])
    values[:, ~measured_at(axis_nm, grid_nm)] = np.nan
    return Spectra(spectra.ids, grid_nm, values, spectra.details)
