"""From reflectance to the few numbers that a regression takes. Calibration and estimation share every step."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from handlens.arrays import Bools, Floats
from handlens.spectra.resample import measured_at, resampling_matrix

_DARKEST_REFLECTANCE = 0.005
# A wavelength check can move an axis this far, which must not cost a scan its first or last band.
_HELD_ENDS_NM = 12.0
# Savitzky-Golay filters of a parabola: its slope over seven bands, and its curvature over nine.
_SLOPE = np.arange(-3, 4) / 28
_CURVATURE = (3 * np.arange(-4, 5) ** 2 - 20) / 462
_WATER_NM, _WATER_SHOULDERS_NM = (1930.0, 1990.0), ((1660.0, 1780.0), (2090.0, 2140.0))


def by_measured_bands(measured: Bools) -> Iterator[tuple[list[int], Bools]]:
    """Group the rows of an (n, bands) mask that are alike."""
    rows_of: dict[bytes, list[int]] = {}
    for row, bands in enumerate(measured):
        rows_of.setdefault(bands.tobytes(), []).append(row)
    return ((rows, measured[rows[0]]) for rows in rows_of.values())


def absorbance_on(grid_nm: Floats, wavelength_nm: Floats, reflectance: Floats) -> Floats:
    """Turn (n, bands) reflectance into (n, grid) values of -ln R, with NaN where the grid was not measured."""
    absorbance = np.full((len(reflectance), grid_nm.size), np.nan)
    step_nm = float(np.median(np.diff(grid_nm)))
    for rows, measured in by_measured_bands(np.isfinite(reflectance)):
        if (axis_nm := wavelength_nm[measured]).size > 1:
            held_nm = grid_nm.clip(axis_nm[0], axis_nm[-1])
            covered = measured_at(axis_nm, held_nm) & (abs(held_nm - grid_nm) <= _HELD_ENDS_NM)
            resampled = resampling_matrix(axis_nm, grid_nm, step_nm) @ reflectance[rows][:, measured].T
            absorbance[rows] = np.where(covered, -np.log(resampled.T.clip(_DARKEST_REFLECTANCE)), np.nan)
    return absorbance


def water_depth(grid_nm: Floats, absorbance: Floats) -> Floats:
    """The absorbance on the long side of the 1900 nm band, where liquid water outdoes a clay's, above its shoulders.

    It is zero on a grid that lacks the band.
    """
    windows = [(grid_nm >= low_nm) & (grid_nm <= high_nm) for low_nm, high_nm in (_WATER_NM, *_WATER_SHOULDERS_NM)]
    if not all(window.any() for window in windows):
        return np.zeros(len(absorbance))
    band, below, above = (absorbance[:, window].mean(axis=1) for window in windows)
    depth: Floats = band - (below + above) / 2
    return depth


def _unit_length(rows: Floats) -> Floats:
    scaled: Floats = rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-9)
    return scaled


def _filtered(rows: Floats, weights: Floats) -> Floats:
    filtered: Floats = sliding_window_view(rows, weights.size, axis=1) @ weights
    return filtered


# Each takes (n, grid) absorbance. A grade file names them, so one that changes needs a new name.
TREATMENTS: dict[str, Callable[[Floats], Floats]] = {
    "absorbance": lambda rows: rows,
    "normal variate": lambda rows: _unit_length(rows - rows.mean(axis=1, keepdims=True)),
    "slope": lambda rows: _filtered(rows, _SLOPE),
    "scaled slope": lambda rows: _unit_length(_filtered(rows, _SLOPE)),
    "curvature": lambda rows: _filtered(rows, _CURVATURE),
}


def squared_distances(rows: Floats, others: Floats) -> Floats:
    """The (n, m) squared distances between (n, k) and (m, k) points."""
    squares: Floats = rows @ (-2 * others.T)
    squares += np.einsum("ij,ij->i", rows, rows)[:, None]
    squares += np.einsum("ij,ij->i", others, others)
    return np.maximum(squares, 0, out=squares)


@dataclass(frozen=True, eq=False)
class Space:
    """The principal components of the calibration's spectra under one treatment.

    `mean` is (treated bands,), and `components` (treated bands, k). `anchors` holds the (m, k) scores of the
    calibration spectra that a new one is compared with. A spectrum further than `reach` from all is unlike them.
    """

    treatment: str
    mean: Floats
    components: Floats
    anchors: Floats
    reach: float

    def project(self, absorbance: Floats) -> tuple[Floats, Floats]:
        """The (n, k) scores of spectra, and the (n,) sums of squares that the components leave over."""
        centred = TREATMENTS[self.treatment](absorbance) - self.mean
        scores = centred @ self.components
        return scores, ((centred**2).sum(axis=1) - (scores**2).sum(axis=1)).clip(0)

    def is_beyond_reach(self, scores: Floats, left_over: Floats) -> Bools:
        beyond: Bools = squared_distances(scores, self.anchors).min(axis=1) + left_over > self.reach**2
        return beyond
