"""The one path from reflectance to a network's input, for training, the handheld and the file commands alike."""

import math
import re
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from handlens.arrays import Floats
from handlens.inference.features import FEATURES, draw_curves
from handlens.spectra.resample import measured_at, resampling_matrix

# Noise takes black rock to zero and below, where a quotient has no meaning.
_DARKEST_REFLECTANCE = 1e-3
_MOST_PIXELS = 500_000
_IMAGE_SIZE = re.compile(r" ([1-9]\d{0,3})x([1-9]\d{0,3})$")


@dataclass(frozen=True)
class Preprocessing:
    """The parameters that a bundle records. Spectra must cover the needed range; the rest is used where measured."""

    features: str  # a kind, or a kind and the size at which it is drawn, as in "hull_quotient 432x288"
    low_nm: float
    high_nm: float
    step_nm: float
    needed_low_nm: float
    needed_high_nm: float

    def __post_init__(self) -> None:
        if self.kind not in FEATURES:
            raise ValueError(f"the features must be one of {', '.join(FEATURES)}")
        if not (0 < self.low_nm <= self.needed_low_nm < self.needed_high_nm <= self.high_nm):
            raise ValueError("the needed range must lie within the whole range")
        if not 10 * self.step_nm <= self.high_nm - self.low_nm <= 5000 * self.step_nm:
            raise ValueError("the range must hold between 10 and 5000 steps")
        if self.image and self.size > _MOST_PIXELS:
            raise ValueError(f"an image holds at most {_MOST_PIXELS:,} pixels")

    @property
    def kind(self) -> str:
        return _IMAGE_SIZE.sub("", self.features)

    @property
    def image(self) -> tuple[int, int] | None:
        """The width and height, where the features are drawn."""
        drawn = _IMAGE_SIZE.search(self.features)
        return (int(drawn[1]), int(drawn[2])) if drawn else None

    @property
    def grid_nm(self) -> Floats:
        return np.arange(self.low_nm, self.high_nm + self.step_nm / 2, self.step_nm, dtype=float)

    @property
    def size(self) -> int:
        return math.prod(image) if (image := self.image) else FEATURES[self.kind].size(self.grid_nm)

    def plan(self, wavelength_nm: Floats) -> "Plan | None":
        """Prepare for spectra on this ascending axis. None means that it does not cover the needed range."""
        return _plan(self, np.asarray(wavelength_nm, float).tobytes())


class Plan:
    """The preprocessing of spectra on one axis, with whatever depends on the axis alone worked out once."""

    def __init__(self, preprocessing: Preprocessing, wavelength_nm: Floats) -> None:
        grid_nm = preprocessing.grid_nm
        measured = measured_at(wavelength_nm, grid_nm)
        self.measured_nm = grid_nm[measured]
        self._resampling = resampling_matrix(wavelength_nm, self.measured_nm, preprocessing.step_nm)
        self._features = FEATURES[preprocessing.kind](grid_nm, measured)
        self._image = preprocessing.image

    def resample(self, reflectance: Floats) -> Floats:
        """Turn (n, bands) finite reflectance into (n, measured_nm)."""
        resampled: Floats = np.maximum((self._resampling @ reflectance.T).T, _DARKEST_REFLECTANCE, order="C")
        return resampled

    def inputs(self, resampled: Floats, wavelength_error_nm: float | None = None) -> Floats:
        """Turn resampled reflectance into (n, size) inputs. The error is None where nobody has measured it."""
        features = self.features(resampled, wavelength_error_nm)
        return draw_curves(features, *self._image) if self._image else features

    def features(self, resampled: Floats, wavelength_error_nm: float | None = None) -> Floats:
        """The inputs before any image is drawn of them, which is how training keeps its examples."""
        return self._features.compute(resampled, wavelength_error_nm)


@lru_cache(maxsize=8)
def _plan(preprocessing: Preprocessing, axis: bytes) -> Plan | None:
    wavelength_nm, grid_nm = np.frombuffer(axis), preprocessing.grid_nm
    needed_nm = grid_nm[(grid_nm >= preprocessing.needed_low_nm) & (grid_nm <= preprocessing.needed_high_nm)]
    return Plan(preprocessing, wavelength_nm) if measured_at(wavelength_nm, needed_nm).all() else None
