"""The time, and whether to believe it. A Raspberry Pi without a clock module wakes up when it last went to sleep."""

import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from handlens.errors import InputError

# A clock module with a flat battery says 2000, and a GPS receiver whose week count has wrapped is 19 years behind.
EARLIEST = datetime(2025, 1, 1, tzinfo=UTC)
_LONGEST_SLEEP = timedelta(days=5 * 365)
_NETWORK_MARK = "run/systemd/timesync/synchronized"
_CLOCK_MODULES = "sys/class/rtc/rtc*/since_epoch"


class Stamp(NamedTuple):
    """A time, and where it came from.

    `source` is gps, paired device, network or clock module, and None where the time cannot be trusted.
    """

    time: datetime
    source: str | None


class Clock:
    """A clock that keeps its own time, and never sets the computer's. `root` is where /run and /sys are."""

    def __init__(self, root: Path = Path("/"), monotonic_s: Callable[[], float] = time.monotonic) -> None:
        self._root, self._network_mark = root, root / _NETWORK_MARK
        self._monotonic_s = monotonic_s
        self._told: tuple[Stamp, float] | None = None
        self._module: tuple[Stamp, float] | None = None

    def read_clock_module(self, not_before: datetime | None = None) -> bool:
        """Read the clock module, and return whether to believe it.

        One that is behind `not_before`, a time seen earlier, has stopped. A Pi 5's own clock is rtc0 and often has no
        battery, so one that was added is tried first.
        """
        return any(self._believe(path, not_before) for path in sorted(self._root.glob(_CLOCK_MODULES), reverse=True))

    def _believe(self, module: Path, not_before: datetime | None) -> bool:
        try:
            module_time = datetime.fromtimestamp(int(module.read_text()), UTC)
        except (OSError, ValueError):
            return False
        if not_before and not_before > self._latest_possible():  # a client's mistake, which was once believed
            not_before = None
        # The module counts whole seconds, and drifts against GPS.
        if module_time < max(EARLIEST, (not_before or EARLIEST) - timedelta(minutes=5)):
            return False
        self._module = Stamp(module_time, "clock module"), self._monotonic_s()
        return True

    def set(self, now: datetime, source: str) -> None:
        """Take the time from the GPS or a paired device, on any thread. An impossible one is ignored."""
        if now >= EARLIEST:
            self._told = Stamp(now.astimezone(UTC), source), self._monotonic_s()

    def set_by_client(self, now: datetime) -> None:
        """Take a paired device's time, unless what the handheld knows rules it out."""
        own = self.now()
        if own.source in ("gps", "network") and abs(now - own.time) > timedelta(days=1):
            raise InputError(f"{now:%Y-%m-%d} is not the date by the {own.source}: correct this device's clock")
        if now > self._latest_possible():
            raise InputError(f"{now:%Y-%m-%d} is too far ahead to be believed: correct this device's clock")
        self.set(now, "paired device")

    def _latest_possible(self) -> datetime:
        """Without a clock, a Pi wakes up when it last went to sleep, or when its system was made."""
        return max(datetime.now(UTC), EARLIEST) + _LONGEST_SLEEP

    def now(self) -> Stamp:
        if not self._told and self._network_mark.exists():
            return Stamp(datetime.now(UTC), "network")
        if anchor := self._told or self._module:
            (then, source), then_s = anchor
            return Stamp(then + timedelta(seconds=self._monotonic_s() - then_s), source)
        return Stamp(datetime.now(UTC), None)
