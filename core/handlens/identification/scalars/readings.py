"""Reading an index from many scans at once: its values, and the standard error that each cause gives them."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

import numpy as np

from handlens.arrays import Floats, Ints
from handlens.identification.findings import Scalars
from handlens.identification.scalars.overlaps import Neighbours
from handlens.identification.wording import NOISY
from handlens.spectra.bands import covers
from handlens.spectra.noise import Noise, median
from handlens.spectra.resample import blurred, interpolated, measured_at

# From an axis and (n, bands) reflectance to n values of each of the index's parts, such as a position and a depth.
Index = Callable[[Floats, Floats], Sequence[Floats]]

_NOISE_TRIALS = 48
_SHALLOWEST_BAND = 0.01
# A neighbour's fitted strength may be this far out, either way.
_NEIGHBOUR_FACTORS = (0.7, 1.5)
# A laboratory spectrometer's resolution, to which published values refer.
_FINE_FWHM_NM = 10.0
# Field instruments blur by about this much more, and those that sample coarsely by this many steps.
_UNKNOWN_BLUR_NM, _FWHM_PER_STEP = 10.0, 3.0
# Blurring a scan once more changes an index less than the sensor's own blur did.
_BLUR_AGAIN, _MOST_FADED = 1.3, 3.0
_COARSE_STEP_NM, _MARGIN_NM = 7.0, 40.0
# So many values of trial spectra stay within the processor's cache.
_VALUES_PER_STEP = 200_000


class Readings(NamedTuple):
    """The values of an index in n scans, and the standard errors that they have from each cause."""

    value: Floats
    noise: Floats  # infinite where noise often hides the band
    calibration: Floats
    resolution: Floats
    overlap: Floats  # infinite where the band is a neighbour's alone

    def error(self, *more: Floats | float) -> Floats:
        return reduce(np.hypot, (self.calibration, self.resolution, self.overlap, *more), self.noise)

    def give_to(self, scalars: Sequence[Scalars], name: str) -> None:
        """Give each scan's value to its indices, with no further error."""
        for own, value, error in zip(scalars, self.value.tolist(), self.error().tolist(), strict=True):
            own.give(name, value, error)


@dataclass(frozen=True)
class Scans:
    """(n, bands) spectra on one ascending axis, with what is known of their errors."""

    wavelength_nm: Floats
    reflectance: Floats
    noise: Noise
    wavelength_error_nm: float

    def __getitem__(self, rows: Ints) -> "Scans":
        return Scans(self.wavelength_nm, self.reflectance[rows], self.noise[rows], self.wavelength_error_nm)

    def read(
        self,
        index: Index,
        span_nm: tuple[float, float],
        neighbours: Neighbours | None = None,
        blur_nm: Floats | None = None,
    ) -> list[Readings]:
        """Measure an index that needs only `span_nm`, and again under each thing that could move it.

        `blur_nm` is how much coarser than a laboratory's the sensor is, and NaN where a scan does not show that.
        """
        inside = slice(*self.wavelength_nm.searchsorted([span_nm[0] - _MARGIN_NM, span_nm[1] + _MARGIN_NM]))
        wavelength_nm, reflectance = self.wavelength_nm[inside], self.reflectance[:, inside]
        step_nm = float(median(np.diff(wavelength_nm)))
        absorption = 0 if neighbours is None else neighbours.absorption(wavelength_nm)
        changed = [
            reflectance,
            _coarser(wavelength_nm, reflectance, step_nm, blur_nm),
            *(
                interpolated(wavelength_nm, reflectance, wavelength_nm + by * self.wavelength_error_nm)
                for by in (-1, 1)
            ),
            *(reflectance * np.exp(factor * absorption) for factor in _NEIGHBOUR_FACTORS),
        ]
        readings = [*map(_readings, _in_trials(index, wavelength_nm, np.array(changed), self.noise))]
        if step_nm < _COARSE_STEP_NM:
            return readings
        # Where coarse samples happen to fall decides a window's true ends.
        between_nm = wavelength_nm + step_nm / 2
        resampled = index(between_nm, interpolated(wavelength_nm, reflectance, between_nm))
        return [
            part._replace(resolution=np.hypot(part.resolution, np.nan_to_num(moved - part.value)))
            for part, moved in zip(readings, resampled, strict=True)
        ]

    def read_band(
        self,
        index: Index,
        span_nm: tuple[float, float],
        neighbours: Neighbours | None = None,
        blur_nm: Floats | None = None,
    ) -> tuple[Readings, Readings]:
        """Read a band's position and depth. A position is out by the whole of the axis's error."""
        position, depth = self.read(index, span_nm, neighbours, blur_nm)
        return position._replace(calibration=np.full(len(self.reflectance), self.wavelength_error_nm)), depth

    def why_unclear(self, depth: Floats, window_nm: tuple[float, float]) -> list[str | None]:
        """Why bands of these depths, which are NaN for none, cannot be read."""
        absent = f"there is no band over 1% deep within {window_nm[0]:g}-{window_nm[1]:g} nm"
        is_clear = depth > 4 * self.relative_noise(sum(window_nm) / 2)
        found = zip((depth > _SHALLOWEST_BAND).tolist(), is_clear.tolist(), strict=True)
        return [(None if clear else NOISY) if present else absent for present, clear in found]

    def relative_noise(self, at_nm: float) -> Floats:
        return self.noise.total / interpolated(self.wavelength_nm, self.reflectance, np.array([at_nm]))[:, 0]


def why_unmeasured(wavelength_nm: Floats, low_nm: float, high_nm: float) -> str | None:
    """Why this window, or this one wavelength, cannot be read on an ascending axis."""
    if low_nm == high_nm:
        return None if measured_at(wavelength_nm, np.array([low_nm]))[0] else f"the scan does not cover {low_nm:g} nm"
    return None if covers(wavelength_nm, low_nm, high_nm) else f"the scan does not cover {low_nm:g}-{high_nm:g} nm"


def _coarser(wavelength_nm: Floats, spectra: Floats, step_nm: float, blur_nm: Floats | None) -> Floats:
    """The spectra, blurred once more by as much as their sensor may have blurred them."""
    least_nm = math.sqrt(max((_FWHM_PER_STEP * step_nm) ** 2 - _FINE_FWHM_NM**2, 0))
    usual_nm = max(_UNKNOWN_BLUR_NM, least_nm)
    coarser = blurred(wavelength_nm, spectra, usual_nm)
    if blur_nm is not None:
        own_nm = np.maximum(blur_nm, least_nm)
        if (differs := np.abs(own_nm - usual_nm) > 0).any():
            coarser[differs] = blurred(wavelength_nm, spectra[differs], own_nm[differs])
    return coarser


def _in_trials(index: Index, wavelength_nm: Floats, changed: Floats, noise: Noise) -> Floats:
    """(parts, trials, n) values of an index: in (changes, n, bands) spectra, then in noisy copies of the first."""
    changes, count, bands = changed.shape
    step, found = max(1, _VALUES_PER_STEP // (bands * (changes + _NOISE_TRIALS))), []
    for start in range(0, count, step):
        # Bands come first in memory, so that numpy's inner loops run over thousands of trials.
        known = changed[:, start : start + step].transpose(2, 0, 1).copy()
        noisy = noise[start : start + step].draw(wavelength_nm, _NOISE_TRIALS)
        noisy += known[:, :1]
        trials = np.concatenate([known, np.maximum(noisy, 1e-3, out=noisy)], axis=1)
        found.append(np.reshape(index(wavelength_nm, trials.reshape(bands, -1).T), (-1, *trials.shape[1:])))
    return np.concatenate(found, axis=2)


def _readings(trials: Floats) -> Readings:
    """Make readings from the (trials, n) values that `Scans.read` finds. NaN means that a trial lost the band."""
    value, coarser = trials[:2]
    squares = (trials - value) ** 2
    _, by_blur, by_shift_down, by_shift_up, by_less, by_more = squares[:-_NOISE_TRIALS]
    by_noise = squares[-_NOISE_TRIALS:]
    kept = np.isfinite(by_noise)
    count, overlap = kept.sum(axis=0), np.sqrt((by_less + by_more) / 2)
    variance = np.where(count > 0.8 * _NOISE_TRIALS, by_noise.sum(axis=0, where=kept) / np.maximum(count, 1), np.inf)
    # A band that halves under more blur had probably halved already.
    faded = np.divide(value, coarser, out=np.ones_like(value), where=(coarser > 0) & (coarser < value))

    def beyond_noise(square: Floats) -> Floats:
        """Blurring and interpolating also take noise away, which is not to be counted twice."""
        return np.sqrt(np.fmax(square - variance, 0))

    return Readings(
        value,
        np.sqrt(variance),
        calibration=beyond_noise(np.fmax(by_shift_down, by_shift_up)),
        resolution=_BLUR_AGAIN * np.minimum(faded, _MOST_FADED) * beyond_noise(by_blur),
        overlap=np.where(np.isnan(overlap), np.inf, overlap),
    )
