"""The battery's charge, where the kernel has a driver for its gauge."""

import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

_READ_EVERY_S = 10.0


class FuelGauge:
    """Reads the first battery under /sys/class/power_supply that powers the computer itself."""

    def __init__(self, root: Path = Path("/"), monotonic_s: Callable[[], float] = time.monotonic) -> None:
        self._supplies, self._monotonic_s = root / "sys/class/power_supply", monotonic_s
        self._percent: int | None = None
        self._read_at_s = monotonic_s()

    def percent(self) -> int | None:
        """The charge, or None without a gauge. Each reading crosses a slow bus, so it is kept for a while."""
        if self._monotonic_s() >= self._read_at_s:
            self._percent, self._read_at_s = self._read(), self._monotonic_s() + _READ_EVERY_S
        return self._percent

    def _read(self) -> int | None:
        for capacity in sorted(self._supplies.glob("*/capacity")):
            scope = capacity.with_name("scope")
            with suppress(OSError, ValueError):
                if not (scope.exists() and scope.read_text().strip() == "Device"):  # such as a mouse
                    return min(max(int(capacity.read_text()), 0), 100)
        return None
