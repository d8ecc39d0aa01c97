"""How an Optosky unit counts its exposures, found out from a unit that may say it wrongly or not at all."""

from typing import NamedTuple

from handlens_device.drivers.optosky_frames import MICROSECOND_BIT, WIDE_TIME_BIT, Command
from handlens_device.drivers.optosky_link import OptoskyLink

TICKS_PER_MS = {"ms": 1, "us": 1000}
_USUAL_LIMITS_MS = (1, 1000)
# A second if ticks are milliseconds, and no time at all if they are microseconds.
_TRIAL_TICKS, _TRIAL_WAIT_S = 1000, 0.5


class Timing(NamedTuple):
    width_bytes: int
    ticks_per_ms: int
    limits_ms: tuple[float, float]

    def ticks(self, exposure_ms: float) -> int:
        return round(exposure_ms * self.ticks_per_ms)

    def encode(self, exposure_ms: float) -> bytes:
        return self.ticks(exposure_ms).to_bytes(self.width_bytes)


def read_timing(link: OptoskyLink, flags: int, time_unit: str | None) -> Timing:
    """Ask for the limits of the exposure. `flags` is the last byte of the attributes, and `time_unit` overrides it.

    A unit whose limits do not bear out its attributes has an exposure timed, since one such takes microseconds
    while it claims milliseconds.
    """
    width_bytes = 4 if flags & WIDE_TIME_BIT else 2
    longest, shortest = (
        link.ask_optional(command, sizes=[2, 4]) or b""
        for command in (Command.LONGEST_EXPOSURE, Command.SHORTEST_EXPOSURE)
    )
    limits = _usable_limits(shortest, longest)
    is_borne_out = limits is not None and len(longest) == width_bytes
    if limits:
        width_bytes = len(longest)
    is_in_us = bool(flags & MICROSECOND_BIT)
    if time_unit is None and not is_borne_out:
        is_quick = link.exposes_within(_TRIAL_TICKS.to_bytes(width_bytes), _TRIAL_WAIT_S, _TRIAL_TICKS / 1000)
        is_in_us = is_in_us if is_quick is None else is_quick
    ticks_per_ms = TICKS_PER_MS[time_unit or ("us" if is_in_us else "ms")]
    if limits is None:
        shortest_ticks, longest_ticks = (limit_ms * ticks_per_ms for limit_ms in _USUAL_LIMITS_MS)
        limits = shortest_ticks, min(longest_ticks, 256**width_bytes - 1)
    return Timing(width_bytes, ticks_per_ms, (limits[0] / ticks_per_ms, limits[1] / ticks_per_ms))


def _usable_limits(shortest: bytes, longest: bytes) -> tuple[int, int] | None:
    """The limits in ticks. Silence gives none, and so do 0 and -1, which a unit sends that was never given any."""
    shortest_ticks, longest_ticks = int.from_bytes(shortest), int.from_bytes(longest)
    is_unset = longest == b"\xff" * 4 or (shortest_ticks, longest) == (0, b"\xff" * 2)
    if is_unset or len(shortest) != len(longest) or longest_ticks <= max(shortest_ticks, 1):
        return None
    return max(shortest_ticks, 1), longest_ticks
