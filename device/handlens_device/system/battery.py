"""The low-battery line of a charger board."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from gpiozero import DigitalInputDevice, Factory

from handlens_device.system.pins import claiming


@contextmanager
def battery_line(factory: Factory, pin: int, level: str, lasting_s: float = 5.0) -> Iterator[Callable[[], bool]]:
    """Give a function that says whether the pin has stayed at `level`. A lamp's inrush dips the voltage briefly.

    The pin is pulled the other way, so a loose wire shuts nothing down.
    """
    with claiming(pin, "low-battery line"):
        line = DigitalInputDevice(pin, pull_up=level == "low", pin_factory=factory)
    with line:
        yield lambda: line.active_time is not None and line.active_time >= lasting_s
