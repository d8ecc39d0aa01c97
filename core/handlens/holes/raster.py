"""A hole as rows of pixels, for whatever draws its strip log."""

import numpy as np

from handlens.arrays import Floats, Ints
from handlens.holes.finding.shapes import band_window
from handlens.holes.hole import Hole
from handlens.spectra.bands import covers
from handlens.spectra.hull import hull_quotient


def rows_at_pixels(hole: Hole, top_m: float, base_m: float, pixels: int) -> Ints:
    """The interval at each pixel from top to base, or -1 where there is none."""
    depth_m = np.linspace(top_m, base_m, 2 * pixels + 1)[1::2]
    rows = hole.from_m.searchsorted(depth_m, "right") - 1
    return np.where(depth_m <= hole.to_m[rows], rows, -1)


def hull_rows(
    hole: Hole, rows: Ints, columns: int, range_nm: tuple[float, float] | None = None
) -> tuple[Floats, Floats]:
    """Evenly spaced wavelengths, and the (rows, columns) hull quotients there, with NaN where nothing was measured."""
    # Iron's edge in the visible would dwarf the bands that name the minerals.
    infrared = (1000.0, hole.wavelength_nm[-1]) if covers(hole.wavelength_nm, 1000, 2000) else None
    window = band_window(hole, range_nm or infrared)
    axis_nm = hole.wavelength_nm[window]
    even_nm = np.linspace(axis_nm[0], axis_nm[-1], columns)
    quotients = np.full((len(rows), columns), np.nan)
    for quotient, spectrum in zip(quotients, hole.reflectance[rows, window], strict=True):
        if (known := np.isfinite(spectrum) & (spectrum > 0)).sum() > 1:
            gaps = np.interp(even_nm, axis_nm, ~known) > 0
            quotient[~gaps] = np.interp(even_nm[~gaps], axis_nm[known], hull_quotient(axis_nm[known], spectrum[known]))
    return even_nm, quotients
