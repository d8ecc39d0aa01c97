"""The wavelengths that a hole's spectra have in common."""

from collections.abc import Sequence

import numpy as np

from handlens.arrays import Bools, Floats
from handlens.errors import InputError
from handlens.spectra.resample import measured_at

FEWEST_BANDS = 8
_MOST_SAMPLES_MISSING = 0.1


def shared_bands(missing: Bools) -> Bools:
    """The bands that nearly every sample has, blank samples aside."""
    blank = int(missing.all(axis=1).sum())
    shared: Bools = missing.sum(axis=0) - blank <= _MOST_SAMPLES_MISSING * (len(missing) - blank)
    return shared


def on_one_grid(spectra: Sequence[tuple[Floats, Floats]]) -> tuple[Floats, Floats, tuple[str, ...]]:
    """Stack pairs of an ascending axis and its (bands,) values. Return the axis, the rows, and notes for the user.

    Where the axes differ, the coarsest is kept over the range that all cover, so that no detail is invented.
    """
    axes = list({axis_nm.tobytes(): axis_nm for axis_nm, _ in spectra}.values())
    if len(axes) == 1:
        return axes[0], np.array([values for _, values in spectra]), ()
    shared = [axis_nm[np.all([measured_at(other_nm, axis_nm) for other_nm in axes], axis=0)] for axis_nm in axes]
    grid_nm = min(shared, key=len)
    if grid_nm.size < FEWEST_BANDS:
        first_nm, last_nm = min(axes, key=np.max), max(axes, key=np.min)
        raise InputError(
            f"the spectra share too few wavelengths: some cover {first_nm[0]:g}-{first_nm[-1]:g} nm "
            f"and others {last_nm[0]:g}-{last_nm[-1]:g} nm"
        )
    note = (
        f"{len(axes)} wavelength grids were resampled to one, {grid_nm[0]:.0f}-{grid_nm[-1]:.0f} nm. "
        "A change of instrument can look like a contact."
    )
    return grid_nm, np.array([np.interp(grid_nm, axis_nm, values) for axis_nm, values in spectra]), (note,)
