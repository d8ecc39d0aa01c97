"""The whites that an instrument has been given before, beside which a new one is judged."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from handlens.arrays import Floats
from handlens.calibration.errors import CalibrationError
from handlens.calibration.foreign_bands import LEAST_SIGNIFICANCE, band_significance
from handlens.calibration.lamp_curve import LampCurve, colour_difference
from handlens.calibration.white_check import HAS_BANDS

DOUBTFUL_WHITE = "doubtful white"  # the tag of a scan whose white was later shown to have had bands
# The instrument's own marks cancel between two whites, so much weaker bands show there than in one alone.
_RIPPLE = 0.003
_MOST_COLOUR_DIFFERENCE = 0.008
_LEAST_SHARE_OF_LAST, _LEAST_SHARE_OF_ENROLLED = 0.9, 0.8
# A detector's gain follows the weather. Without a thermometer, the change is taken to be a large one.
_GAIN_CHANGE_PER_C, _UNKNOWN_CHANGE_C = 0.004, 25.0
_FIRST_SWIR_NM = 1020.0
_OR_FORGET_IT = 'or choose "Lamp or probe changed"'


@dataclass(frozen=True, eq=False)
class KnownWhites:
    """The `enrolled` white of one lamp and probe, which is their first, and the `last`.

    The last follows the weather and the lamp's age. The enrolled one keeps small steps from adding up.
    """

    enrolled: LampCurve
    last: LampCurve

    def after(self, factory_nm: Floats, new: LampCurve, *, is_brighter: bool = False) -> "KnownWhites":
        """What is known once `new` is accepted. Raises CalibrationError unless it is the panel.

        A white that shows the enrolled one to have been the worse is enrolled in its place. `is_brighter` says that it
        was seen to be much brighter, before its gain was changed.
        """
        if _outdoes(factory_nm, new, self.enrolled, is_brighter=is_brighter):
            return KnownWhites(new, new)
        self.require_as_bright(factory_nm, new)
        if _has_bands_beside(factory_nm, new, self.enrolled):
            raise CalibrationError(f"{HAS_BANDS}, {_OR_FORGET_IT}")
        difference = min(colour_difference(factory_nm, known, new) for known in (self.last, self.enrolled))
        if difference > _MOST_COLOUR_DIFFERENCE:
            raise CalibrationError(
                f"this differs in colour from the enrolled white panel: use the clean panel, {_OR_FORGET_IT}"
            )
        return KnownWhites(self.enrolled, new)

    def require_as_bright(self, factory_nm: Floats, new: LampCurve) -> None:
        """Refuse a white that is too dim. One at another gain passes: how a gain scales the signal is not known."""
        limits = (("last", self.last, _LEAST_SHARE_OF_LAST), ("enrolled", self.enrolled, _LEAST_SHARE_OF_ENROLLED))
        for name, known, least_share in limits:
            if (share := _share(factory_nm, new, known)) < least_share - _weather(new, known):
                raise CalibrationError(
                    f"this is only {share:.0%} as bright as the {name} white: "
                    f"use the clean white panel, {_OR_FORGET_IT}"
                )

    def is_outshone_by(self, factory_nm: Floats, new: LampCurve) -> bool:
        return _is_too_dim(factory_nm, self.last, new)

    def last_had_bands(self, factory_nm: Floats, new: LampCurve) -> bool:
        """Whether an accepted white shows bands in the last one, and so in every scan that was divided by it."""
        return _has_bands_beside(factory_nm, self.last, new)

    def to_dict(self) -> dict[str, Any]:
        return {"enrolled": self.enrolled.to_dict(), "last": self.last.to_dict()}

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> Self:
        return cls(LampCurve.from_dict(saved["enrolled"]), LampCurve.from_dict(saved["last"]))


def _outdoes(factory_nm: Floats, new: LampCurve, known: LampCurve, *, is_brighter: bool) -> bool:
    """Whether `known` would be refused beside `new`, as too dim or for its bands, and not the other way round."""
    if is_brighter or _is_too_dim(factory_nm, known, new):
        return not _has_bands_beside(factory_nm, new, known)
    return not _share(factory_nm, known, new) > 1 and _has_bands_beside(factory_nm, known, new)


def _is_too_dim(factory_nm: Floats, curve: LampCurve, other: LampCurve) -> bool:
    return _share(factory_nm, curve, other) < _LEAST_SHARE_OF_LAST - _weather(curve, other)


def _has_bands_beside(factory_nm: Floats, curve: LampCurve, other: LampCurve) -> bool:
    """Whether `curve` has bands that `other` lacks. The flanks of the other's bands also match some, but less well."""
    ratio = curve.light / other.light
    significance = band_significance(factory_nm, ratio, _RIPPLE)
    return significance > LEAST_SIGNIFICANCE and significance > band_significance(factory_nm, 1 / ratio, _RIPPLE)


def _share(factory_nm: Floats, curve: LampCurve, other: LampCurve) -> float:
    """How bright one curve is beside another. It is NaN where their gains differ."""
    ratio = curve.light / other.light
    seen = np.isfinite(ratio)
    if curve.gain != other.gain or not seen.any():
        return np.nan
    infrared = seen & (factory_nm >= _FIRST_SWIR_NM)
    return float(np.median(ratio[infrared if infrared.any() else seen]))


def _weather(first: LampCurve, second: LampCurve) -> float:
    """The share by which the temperature alone may have changed the brightness."""
    if first.temperature_c is None or second.temperature_c is None:
        return _GAIN_CHANGE_PER_C * _UNKNOWN_CHANGE_C
    return _GAIN_CHANGE_PER_C * abs(first.temperature_c - second.temperature_c)
