"""The LED and the buzzer, which tell how a press went without a look at the screen."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from enum import Enum, auto

from gpiozero import LED, Buzzer, Factory

from handlens_device.settings.sections import Pins
from handlens_device.system.pins import claiming


class Cue(Enum):
    BUSY = auto()  # hold the probe still
    DONE = auto()
    DOUBT = auto()  # stored, with a decline, a warning or a fault
    ASK = auto()  # the next press is not a scan
    PROBLEM = auto()  # the press stored nothing


# Seconds on, seconds off, and how many times.
_PATTERNS = {
    Cue.DONE: (0.08, 0.0, 1),
    Cue.DOUBT: (0.08, 0.08, 2),
    Cue.ASK: (0.08, 0.08, 4),
    Cue.PROBLEM: (0.8, 0.0, 1),
}


@contextmanager
def feedback(factory: Factory, pins: Pins, *, sound: bool) -> Iterator[Callable[[Cue], None]]:
    """Give a function that signals a cue, and returns at once. The buzzer is an active one, with its own tone."""
    with ExitStack() as stack:
        with claiming(pins.led, "LED"):
            led = stack.enter_context(LED(pins.led, pin_factory=factory))
        with claiming(pins.buzzer, "buzzer"):
            buzzer = stack.enter_context(Buzzer(pins.buzzer, pin_factory=factory))

        def signal(cue: Cue) -> None:
            if cue is Cue.BUSY:
                led.on()
                return
            on_s, off_s, times = _PATTERNS[cue]
            for output in (led, buzzer) if sound else (led,):
                output.blink(on_s, off_s, n=times)

        yield signal
