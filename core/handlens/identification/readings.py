"""Reading an index from one scan: its value with an error bar, or the reason that it is withheld."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from handlens.arrays import Floats
from handlens.identification.overlaps import Neighbour
from handlens.identification.wording import NOISY
from handlens.spectra.bands import covers
from handlens.spectra.indices import blurred
from handlens.spectra.noise import Noise, median
from handlens.spectra.resample import measured_at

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


@dataclass(frozen=True)
class Reading:
    """A value, and the standard errors that it has from each cause."""

    value: float
    noise: float  # infinite where noise often hides the band
    calibration: float
    resolution: float
    overlap: float  # infinite where the band is a neighbour's alone

    def error(self, *more: float) -> float:
        return math.hypot(self.noise, self.calibration, self.resolution, self.overlap, *more)


@dataclass(frozen=True)
class Spectrum:
    """One spectrum on an ascending axis, with what is known of its errors."""

    wavelength_nm: Floats
    reflectance: Floats
    noise: Noise
    wavelength_error_nm: float

    def read(
        self,
        index: Index,
        span_nm: tuple[float, float],
        neighbours: Sequence[Neighbour] = (),
        blur_nm: float | None = None,
    ) -> list[Reading]:
        """Measure an index that needs only `span_nm`, and again under each thing that could move it.

        `blur_nm` is how much coarser than a laboratory's the sensor is, if the scan shows that.
        """
        inside = slice(*self.wavelength_nm.searchsorted([span_nm[0] - _MARGIN_NM, span_nm[1] + _MARGIN_NM]))
        wavelength_nm, reflectance = self.wavelength_nm[inside], self.reflectance[inside]
        step_nm = float(median(np.diff(wavelength_nm)))
        from_steps_nm = math.sqrt(max((_FWHM_PER_STEP * step_nm) ** 2 - _FINE_FWHM_NM**2, 0))
        absorption = sum(neighbour.absorption(wavelength_nm) for neighbour in neighbours)
        trials = [
            reflectance,
            blurred(wavelength_nm, reflectance, max(_UNKNOWN_BLUR_NM if blur_nm is None else blur_nm, from_steps_nm)),
            *(
                np.interp(wavelength_nm + sign * self.wavelength_error_nm, wavelength_nm, reflectance)
                for sign in (-1, 1)
            ),
            *(reflectance * np.exp(factor * absorption) for factor in _NEIGHBOUR_FACTORS),
            np.maximum(reflectance + self.noise.draw(wavelength_nm, _NOISE_TRIALS), 1e-3),
        ]
        readings = [_reading(*values.tolist()) for values in index(wavelength_nm, np.vstack(trials))]
        if step_nm < _COARSE_STEP_NM:
            return readings
        # Where coarse samples happen to fall decides a window's true ends.
        between_nm = wavelength_nm + step_nm / 2
        resampled = np.nan_to_num(
            np.ravel(index(between_nm, np.interp(between_nm, wavelength_nm, reflectance)[None]))
            - [reading.value for reading in readings]
        )
        return [
            replace(reading, resolution=math.hypot(reading.resolution, change))
            for reading, change in zip(readings, resampled, strict=True)
        ]

    def why_unclear(self, depth: float, window_nm: tuple[float, float]) -> str | None:
        """Why a band of this depth, which is NaN for none, cannot be read."""
        if not depth > _SHALLOWEST_BAND:
            return f"there is no band over 1% deep within {window_nm[0]:g}-{window_nm[1]:g} nm"
        return None if depth > 4 * self.relative_noise(sum(window_nm) / 2) else NOISY

    def relative_noise(self, at_nm: float) -> float:
        return self.noise.total / float(np.interp(at_nm, self.wavelength_nm, self.reflectance))


def why_unmeasured(wavelength_nm: Floats, low_nm: float, high_nm: float) -> str | None:
    """Why this window, or this one wavelength, cannot be read on an ascending axis."""
    if low_nm == high_nm:
        return None if measured_at(wavelength_nm, np.array([low_nm]))[0] else f"the scan does not cover {low_nm:g} nm"
    return None if covers(wavelength_nm, low_nm, high_nm) else f"the scan does not cover {low_nm:g}-{high_nm:g} nm"


def _reading(
    value: float, coarser: float, below: float, above: float, less: float, more: float, *noisy: float
) -> Reading:
    """Make a reading from an index's value in the spectrum and in each trial. NaN means that a trial lost the band."""
    changes = [trial - value for trial in noisy if math.isfinite(trial)]
    noise = math.hypot(*changes) / math.sqrt(len(changes)) if len(changes) > 0.8 * len(noisy) else math.inf
    overlap = math.hypot(less - value, more - value) / math.sqrt(2)

    # A band that halves under more blur had probably halved already.
    faded = min(value / coarser, _MOST_FADED) if 0 < coarser < value else 1.0

    def beyond_noise(*trials: float) -> float:
        """The furthest that these trials move the index, less what noise explains.

        Blurring and interpolating also take noise away, which is not to be counted twice.
        """
        return math.sqrt(
            max([0, *((trial - value) ** 2 - noise**2 for trial in trials if math.isfinite(trial - value))])
        )

    return Reading(
        value,
        noise if math.isfinite(value) else math.inf,
        calibration=beyond_noise(below, above),
        resolution=_BLUR_AGAIN * faded * beyond_noise(coarser),
        overlap=overlap if math.isfinite(overlap) else math.inf,
    )
