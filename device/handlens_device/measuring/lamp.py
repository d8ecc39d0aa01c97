"""The lamp, and how long it has been burning."""

import time
from collections.abc import Callable

# A dark, or a link that fails and recovers, is over too soon for the lamp and the probe to cool.
_COOLING_S = 60.0


class Lamp:
    """The lamp, and how long it has burned. `settle_s` is waited after each switch, for the filament to follow."""

    def __init__(self, switch: Callable[[bool], None], settle_s: float, monotonic_s: Callable[[], float]) -> None:
        self._switch = switch
        self._settle_s = settle_s
        self._monotonic_s = monotonic_s
        self._lit_at_s = self._switched_at_s = monotonic_s()
        self._on = False

    def burning_s(self) -> float:
        """The time since it was lit from cold. It is zero for a lamp that has gone cold again."""
        return 0.0 if self._cold() else self._monotonic_s() - self._lit_at_s

    def has_burnt_since(self, moment_s: float) -> bool:
        return self._lit_at_s <= moment_s and not self._cold()

    def switch(self, on: bool) -> None:
        """Switch the lamp, even to the state that it is in: an instrument may have restarted unseen."""
        if on:
            self._switch(True)
        if on != self._on:
            if self._cold():
                self._lit_at_s = self._monotonic_s()
            self._on, self._switched_at_s = on, self._monotonic_s()
        if not on:
            # Counted as off even if the command fails, since it may have got through.
            self._switch(False)

    def switch_and_settle(self, on: bool) -> None:
        self.switch(on)
        time.sleep(max(0.0, self._settle_s - (self._monotonic_s() - self._switched_at_s)))

    def _cold(self) -> bool:
        return not self._on and self._monotonic_s() - self._switched_at_s > _COOLING_S + self._settle_s
