"""The kinds of network input. Bundles name them, so the arithmetic of a released kind never changes."""

from typing import Any, Protocol

import numpy as np
from scipy.sparse import csr_array

from handlens.arrays import Bools, Floats
from handlens.spectra.hull import upper_hull
from handlens.spectra.noise import median, roughness
from handlens.spectra.resample import FWHM_PER_SIGMA


class Features(Protocol):
    def __init__(self, grid_nm: Floats, measured: Bools) -> None: ...

    @staticmethod
    def size(grid_nm: Floats) -> int: ...

    def compute(self, spectra: Floats, wavelength_error_nm: float | None) -> Floats:
        """Turn (n, measured) positive reflectance into (n, size) inputs between -1 and 1."""


class Reflectance:
    """The paper's input without the hull quotient, centred on mid grey."""

    def __init__(self, grid_nm: Floats, measured: Bools) -> None:
        self._measured = measured

    @staticmethod
    def size(grid_nm: Floats) -> int:
        return grid_nm.size

    def compute(self, spectra: Floats, wavelength_error_nm: float | None) -> Floats:
        return _spread(np.minimum(spectra - 0.5, 1), self._measured)


class HullQuotient:
    """The paper's input, less 1: uncentred, it does not train."""

    def __init__(self, grid_nm: Floats, measured: Bools) -> None:
        self._measured_nm, self._measured = grid_nm[measured], measured

    @staticmethod
    def size(grid_nm: Floats) -> int:
        return grid_nm.size

    def compute(self, spectra: Floats, wavelength_error_nm: float | None) -> Floats:
        return _spread(spectra / upper_hull(self._measured_nm, spectra) - 1, self._measured)


class BandsAndSlopes:
    """Hull-quotient depths and slopes of log reflectance, each over the whole range and over the hydroxyl bands.

    Each block is scaled to its own strength, so that a faint rock looks like a pure powder and water does not drown
    the hydroxyl bands. The strengths, the noise and the measured range follow. What was not measured stays zero.
    """

    _HYDROXYL_FROM_NM = 2050
    _SMOOTHING_FWHM_NM = 12.0
    _LEVELS = 9  # seven strengths, then whether the wavelength error is known, and its size
    _POINTS_PER_COVERAGE_FLAG = 8

    def __init__(self, grid_nm: Floats, measured: Bools) -> None:
        self._measured_nm = grid_nm[measured]
        self._first_hydroxyl = int(np.searchsorted(self._measured_nm, self._HYDROXYL_FROM_NM))
        self._local_lines = _local_line_filters(self._measured_nm, self._SMOOTHING_FWHM_NM)
        self._measured, self._hydroxyl_measured = measured, measured[grid_nm >= self._HYDROXYL_FROM_NM]
        # Whole-range depths give the broad shape, for which every second point of the grid is enough.
        self._every_second = np.flatnonzero(measured) % 2 == 0

    @classmethod
    def size(cls, grid_nm: Floats) -> int:
        hydroxyl_points = int((grid_nm >= cls._HYDROXYL_FROM_NM).sum())
        flags = grid_nm[:: cls._POINTS_PER_COVERAGE_FLAG].size
        return grid_nm[::2].size + grid_nm.size + 2 * hydroxyl_points + cls._LEVELS + flags

    def compute(self, spectra: Floats, wavelength_error_nm: float | None) -> Floats:
        first, points = self._first_hydroxyl, self._measured_nm.size
        # In double precision, or processors differ by enough to round an input to another int8 step.
        logarithm = np.log(spectra, dtype=float)
        lines = np.ascontiguousarray((self._local_lines @ logarithm.T).T)
        smooth, slope, rough = np.exp(lines[:, :points]), lines[:, points:], roughness(logarithm)
        hydroxyl = smooth[:, first:]
        depth = 1 - smooth / upper_hull(self._measured_nm, smooth)
        hydroxyl_depth = 1 - hydroxyl / upper_hull(self._measured_nm[first:], hydroxyl)
        hydroxyl_slope = slope[:, first:] - median(slope[:, first:])[:, None]

        deepest = depth.max(axis=1, keepdims=True) + 0.01
        hydroxyl_deepest = hydroxyl_depth.max(axis=1, keepdims=True) + 0.005
        steepness = 100 * np.abs(slope).mean(axis=1, keepdims=True) + 0.005
        hydroxyl_steepness = 100 * np.abs(hydroxyl_slope).mean(axis=1, keepdims=True) + 0.005
        noise = 10 * median(rough) + 0.005
        hydroxyl_noise = 10 * median(rough[:, max(first - 2, 0) :]) + 0.005
        brightness = 0.25 * median(hydroxyl)
        strengths = [deepest, hydroxyl_deepest, steepness, hydroxyl_steepness, noise, hydroxyl_noise, brightness]

        known_error = (0, 0) if wavelength_error_nm is None else (1, min(wavelength_error_nm / 10, 1.0))
        coverage = -0.5 * ~self._measured[:: self._POINTS_PER_COVERAGE_FLAG]
        blocks = [
            _spread(depth[:, self._every_second] / deepest, self._measured[::2]),
            _spread(hydroxyl_depth / hydroxyl_deepest, self._hydroxyl_measured),
            _spread(_tanh(slope * (25 / steepness)), self._measured),
            _spread(_tanh(hydroxyl_slope * (35 / hydroxyl_steepness)), self._hydroxyl_measured),
            np.tanh(0.4 * np.log(np.column_stack(strengths)) + 1),
            np.tile([*known_error, *coverage], (len(spectra), 1)),
        ]
        return np.concatenate(blocks, axis=1, dtype=np.float32)


class BandsSlopesAndDetail(BandsAndSlopes):
    """The inputs of `BandsAndSlopes`, and then the hydroxyl bands on their own, with their strength.

    On the hump between water's bands, a weak band stays on the hull and hardly changes the slope. It still shows once a
    local parabola is taken from log reflectance.
    """

    _TREND_FWHM_NM = 150.0
    _FINE_FWHM_NM = 14.0
    # Noise beyond these would set the scale.
    _SCALED_OVER_NM = (2130, 2360)

    def __init__(self, grid_nm: Floats, measured: Bools) -> None:
        super().__init__(grid_nm, measured)
        near_nm = self._measured_nm[self._first_hydroxyl :]
        self._detail = _local_parabolas(near_nm, self._TREND_FWHM_NM)
        self._detail -= _local_line_filters(near_nm, self._FINE_FWHM_NM)[: near_nm.size].toarray().T
        self._scaled_over = slice(*near_nm.searchsorted(self._SCALED_OVER_NM))

    @classmethod
    def size(cls, grid_nm: Floats) -> int:
        return super().size(grid_nm) + int((grid_nm >= cls._HYDROXYL_FROM_NM).sum()) + 1

    def compute(self, spectra: Floats, wavelength_error_nm: float | None) -> Floats:
        inputs = super().compute(spectra, wavelength_error_nm)
        detail = np.log(spectra[:, self._first_hydroxyl :], dtype=float) @ self._detail
        strength = np.abs(detail[:, self._scaled_over]).mean(axis=1, keepdims=True) + 0.001
        shape = _spread(_tanh(0.3 * detail / strength), self._hydroxyl_measured)
        return np.concatenate([inputs, shape, np.tanh(0.5 * np.log(strength / 0.008))], axis=1, dtype=np.float32)


def _tanh(values: Floats) -> Floats:
    """The hyperbolic tangent, in half the time that numpy's takes in double precision."""
    tangent: Floats = 1 - 2 / (1 + np.exp(2 * values.clip(max=20)))
    return tangent


def _spread(values: Floats, measured: Bools) -> Floats:
    """Lay (n, measured) values out on the whole grid, with zero where nothing was measured."""
    if values.shape[1] == measured.size:
        return values.astype(np.float32)
    inputs = np.zeros((len(values), measured.size), np.float32)
    inputs[:, measured] = values
    return inputs


def _local_parabolas(wavelength_nm: Floats, fwhm_nm: float) -> Floats:
    """The (bands, bands) matrix that fits a Gaussian-weighted parabola at each band, and gives its value there."""
    offset = (wavelength_nm - wavelength_nm[:, None]) * FWHM_PER_SIGMA / fwhm_nm
    root_weight = np.exp(-0.25 * offset**2)
    fits = np.linalg.pinv(root_weight[..., None] * offset[..., None] ** np.arange(3))
    return np.asarray((fits[:, 0] * root_weight).T)


def _local_line_filters(wavelength_nm: Floats, fwhm_nm: float) -> csr_array:
    """The matrix that fits a Gaussian-weighted line at each band, and gives the values and then the slopes per nm.

    Unlike a convolution, this needs no values beyond an end or inside a gap.
    """
    offset_nm = wavelength_nm[:, None] - wavelength_nm
    weight = np.exp(-0.5 * (offset_nm * FWHM_PER_SIGMA / fwhm_nm) ** 2) * (abs(offset_nm) <= 2 * fwhm_nm)
    weight /= weight.sum(axis=0)
    centre_nm = (weight * offset_nm).sum(axis=0)
    slope = weight * (offset_nm - centre_nm) / ((weight * (offset_nm - centre_nm) ** 2).sum(axis=0) + 1e-6)
    return csr_array(np.hstack([weight - slope * centre_nm, slope]).T)


def draw_curves(curves: Floats, width: int, height: int, xp: Any = np) -> Floats:
    """Draw (n, points) curves as (n, height * width) images: a line of 1 on 0, scaled to fill the frame.

    `xp` is numpy, or jax.numpy to draw each batch on the device that trains on it.
    """
    at = np.linspace(0, curves.shape[1] - 1, width + 1)
    below = np.minimum(at.astype(int), curves.shape[1] - 2)
    edges = curves[:, below] + (curves[:, below + 1] - curves[:, below]) * (at - below).astype(np.float32)
    low, high = edges.min(axis=1, keepdims=True), edges.max(axis=1, keepdims=True)
    rows = ((high - edges) / (high - low + 1e-6) * 0.9 + 0.05) * height
    # In each column the line runs from where it enters to where it leaves.
    middle, reach = (rows[:, None, 1:] + rows[:, None, :-1]) / 2, abs(rows[:, None, 1:] - rows[:, None, :-1]) / 2
    beyond = abs(np.arange(height, dtype=np.float32)[:, None] - middle) - reach
    images: Floats = xp.clip(1.5 - beyond, 0, 1).reshape(len(curves), -1)
    return images


FEATURES: dict[str, type[Features]] = {
    "reflectance": Reflectance,
    "hull_quotient": HullQuotient,
    "bands_and_slopes": BandsAndSlopes,
    "bands_slopes_and_detail": BandsSlopesAndDetail,
}
