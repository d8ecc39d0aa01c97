"""The dark and the white: reflectance = (sample - dark) / (white - dark) * the panel's reflectance."""

from dataclasses import dataclass

import numpy as np

from handlens.arrays import Bools, Floats
from handlens.calibration.errors import CalibrationError
from handlens.calibration.panel import SPECTRALON, WhitePanel
from handlens.calibration.reading import Reading

# Below this share of the brightest pixels' light, a ratio is mostly noise.
_LEAST_SHARE_OF_PEAK = 0.01
_LEAST_WHITE_OVER_DARK = 0.2
_LEAST_USABLE_SHARE = 0.75
_LEAST_SHARE_WITH_A_DARK = 0.65


@dataclass(frozen=True, eq=False)
class References:
    dark: Reading
    white: Reading
    panel: WhitePanel = SPECTRALON

    @property
    def light_counts(self) -> Floats:
        """(pixels,): what the lamp adds to the dark, on the white."""
        return self.white.counts - self.dark.counts

    def check(self) -> None:
        """Raise CalibrationError unless the pair can serve as references."""
        _require_same_settings(self.dark, self.white, "the dark")
        if (self.white.saturated & ~self.dark.saturated).mean() > 0.01:
            raise CalibrationError("the white saturates the detector: dim the lamp or move the probe back")
        light = np.median(self.light_counts)
        floor = _LEAST_WHITE_OVER_DARK * np.median(np.abs(self.dark.counts))
        # An instrument flags the pixels for which it has no dark.
        expected = max(float((~self.dark.saturated).sum()), _LEAST_SHARE_WITH_A_DARK * self.dark.counts.size)
        if not light > floor or self.usable().sum() < _LEAST_USABLE_SHARE * expected:
            raise CalibrationError(
                "the white is hardly brighter than the dark: check that the probe is on the white panel "
                "and that the lamp goes on and off"
            )

    def usable(self) -> Bools:
        """The pixels, (pixels,), that are neither dead, stuck nor starved of light."""
        light = self.light_counts
        lit: Bools = light > max(_LEAST_SHARE_OF_PEAK * float(np.nanpercentile(light, 99)), 0.0)
        return lit & ~self.white.saturated & ~self.dark.saturated

    def relative_to_white(self, sample: Reading) -> Floats:
        """Return (pixels,) values that are 1 for the panel itself, and NaN at unusable pixels. Nothing is clipped."""
        _require_same_settings(sample, self.white, "the sample")
        ratio = np.full(sample.counts.shape, np.nan)
        np.divide(sample.counts - self.dark.counts, self.light_counts, ratio, where=self.usable())
        return ratio

    def saturates(self, sample: Reading) -> bool:
        """Whether a sample's reading is saturated.

        A pixel that is stuck high in the references too does not count against the sample.
        """
        return bool((sample.saturated & self.usable()).any())


def same_settings(first: Reading, second: Reading) -> bool:
    return (first.counts.shape, first.exposure_ms, first.gain) == (second.counts.shape, second.exposure_ms, second.gain)


def _require_same_settings(reading: Reading, white: Reading, name: str) -> None:
    if not same_settings(reading, white):
        raise CalibrationError(f"{name} and the white differ in exposure or pixel count: take new references")
