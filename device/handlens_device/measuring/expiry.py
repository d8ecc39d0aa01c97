"""How long a dark and white hold."""

from collections.abc import Callable

from handlens.calibration.reading import Reading
from handlens.calibration.references import References
from handlens_device.measuring.lamp import Lamp
from handlens_device.settings.measurement import CycleSettings

# A lamp and its probe go on drifting for about this long, so a white taken earlier is trusted for less time.
_STEADY_AFTER_S = 900.0
_EARLY_LIFE_SHARE = 1 / 3


class HeldReferences:
    """The dark and white in use, until they expire.

    `current` is None once they have been dropped, and `why_none` then gives the reason.
    """

    def __init__(self, settings: CycleSettings, lamp: Lamp, monotonic_s: Callable[[], float]) -> None:
        self.current: References | None = None
        self.why_none: str | None = "there is no dark and white yet"
        self._settings, self._lamp, self._monotonic_s = settings, lamp, monotonic_s
        self._taken_at_s = self._burning_then_s = 0.0

    def hold(self, references: References) -> None:
        self.current, self.why_none = references, None
        self._taken_at_s, self._burning_then_s = self._monotonic_s(), self._lamp.burning_s()

    def drop(self, reason: str) -> None:
        self.current, self.why_none = None, reason

    def age_s(self) -> float:
        return self._monotonic_s() - self._taken_at_s

    def drop_if_stale(self, temperature_c: float | None) -> None:
        if self.current and (reason := self._why_stale(self.current.white, temperature_c)):
            self.drop(reason)

    def drop_if_detector_drifted(self, reading: Reading) -> None:
        then_c = self.current.white.detector_temperature_c if self.current else None
        if reason := self._why_drifted("detector", then_c, reading.detector_temperature_c):
            self.drop(reason)

    def _why_stale(self, white: Reading, temperature_c: float | None) -> str | None:
        settings, age_s = self._settings, self.age_s()
        if not self._lamp.has_burnt_since(self._taken_at_s):
            return "the lamp has been off since the white"
        if self._burning_then_s < settings.warm_up_s <= self._lamp.burning_s():
            return "the white was taken before the lamp was warm"
        early = self._burning_then_s < _STEADY_AFTER_S
        if age_s > settings.reference_life_s * (_EARLY_LIFE_SHARE if early else 1):
            return f"the white is {age_s / 60:.0f} minutes old"
        return self._why_drifted("instrument", white.temperature_c, temperature_c)

    def _why_drifted(self, part: str, then_c: float | None, now_c: float | None) -> str | None:
        if then_c is None or now_c is None or abs(now_c - then_c) <= self._settings.reference_drift_c:
            return None
        change = "warmed" if now_c > then_c else "cooled"
        return f"the {part} has {change} by {abs(now_c - then_c):.0f} °C since the white"
