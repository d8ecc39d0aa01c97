"""Finding a rock's bands in what should be the spectrum of a lamp.

A lamp, a fibre and a detector are smooth apart from silica's hydroxyl band and their pixels' gains. With the smooth
part taken away, what is left is matched against each material of the band table, at several resolutions and shifts.
Matching, and not mere roughness, is what lets uneven pixels and fringes pass.
"""

from functools import cache

import numpy as np
from scipy.interpolate import BSpline
from scipy.linalg import orth

from handlens.arrays import Floats
from handlens.simulation.band_table import band_shapes, materials, synthesise
from handlens.spectra.resample import blur

# Start, end and spline pieces. They keep clear of silica's band at 1385 nm and of the joins between detectors.
# The second is stiff, to show the broad band of a clay's water.
_WINDOWS = ((1440.0, 1790.0, 4), (1835.0, 2130.0, 1), (1950.0, 2450.0, 5))
_CELL_NM = 4.0
_GRID_NM = np.arange(1400.0, 2500.0, _CELL_NM)
_SILICA_NM, _SILICA_FWHM_NM = 2210.0, 75.0
_RESOLUTIONS_NM = (8.0, 18.0, 30.0)
_SHIFTS_IN_CELLS = range(-3, 4)
_FEWEST_CELLS = 30

LEAST_SIGNIFICANCE = 5.0


def band_significance(wavelength_nm: Floats, light: Floats, ripple: float) -> float:
    """How clearly the light shows a material's bands, in standard errors. A panel stays under LEAST_SIGNIFICANCE.

    `light` is (pixels,) in any unit, on an axis that runs either way. What is not above zero is skipped.

    `ripple` is the RMS share by which it may stray from smoothness even on an instrument without noise.
    """
    significances = []
    for low_nm, high_nm, pieces in _WINDOWS:
        inside = (wavelength_nm >= low_nm) & (wavelength_nm <= high_nm) & (light > 0)
        significances.append(_significance(wavelength_nm[inside], np.log(light[inside]), pieces, ripple))
    return max(significances)


def _significance(wavelength_nm: Floats, log_light: Floats, pieces: int, ripple: float) -> float:
    """How many standard errors the best-matching material stands above what it leaves unexplained."""
    cells, cell_of, pixels = np.unique(
        np.rint((wavelength_nm - _GRID_NM[0]) / _CELL_NM).astype(int), return_inverse=True, return_counts=True
    )
    if cells.size < _FEWEST_CELLS:
        return 0.0
    cell_nm, values = (np.bincount(cell_of, each) / pixels for each in (wavelength_nm, log_light))
    smooth = orth(_smooth_shapes(cell_nm, pieces), rcond=1e-4)
    values -= smooth @ (values @ smooth)
    explained = max(_most_explained(_log_materials()[:, cells + shift], smooth, values) for shift in _SHIFTS_IN_CELLS)
    variance = (values @ values - explained) / (cells.size - smooth.shape[1])
    return float(np.sqrt(explained / (variance + ripple**2)))


def _most_explained(templates: Floats, smooth: Floats, values: Floats) -> float:
    """The sum of squares of (cells,) `values` that the best of the (n, cells) `templates` accounts for."""
    template_power = (templates**2).sum(axis=1) - ((templates @ smooth) ** 2).sum(axis=1)
    return float(((templates @ values).clip(min=0) ** 2 / (template_power + 1e-6)).max())


def _smooth_shapes(cell_nm: Floats, pieces: int) -> Floats:
    """(cells, shapes): cubic splines, and a silica band whose place, width and skew are free."""
    knots_nm = np.linspace(cell_nm[0], cell_nm[-1], pieces + 1)
    splines = BSpline.design_matrix(cell_nm, np.pad(knots_nm, 3, mode="edge"), 3).toarray()
    silica = band_shapes(cell_nm, np.array([_SILICA_NM]), np.array([_SILICA_FWHM_NM]))
    return np.hstack([splines, silica * np.vander((cell_nm - _SILICA_NM) / _SILICA_FWHM_NM, 3)])


@cache
def _log_materials() -> Floats:
    spectra = np.array([synthesise(name, _GRID_NM) for name in materials()])
    blurred = np.vstack([blur(_GRID_NM, spectra, fwhm_nm) for fwhm_nm in _RESOLUTIONS_NM])
    return np.asarray(np.log(blurred.clip(min=1e-3)), float)
