"""Claiming GPIO pins. The caller chooses the pin factory, so nothing ends up on mock pins unasked."""

from collections.abc import Iterator
from contextlib import contextmanager

from gpiozero import Button, Factory

from handlens.errors import HandlensError

_BOUNCE_S = 0.02
# An environment without --system-site-packages cannot see python3-lgpio or python3-spidev, and pip compiles them.
HOW_TO_GET_PIN_LIBRARIES = (
    "run sudo scripts/install.sh, or in your own environment "
    "sudo apt install gcc swig python3-dev liblgpio-dev && pip install lgpio spidev"
)


class HardwareError(HandlensError):
    """The pins or the display cannot be used."""


def open_pins() -> Factory:
    """The Raspberry Pi's own pins."""
    try:
        from gpiozero.pins.lgpio import LGPIOFactory

        return LGPIOFactory()
    except Exception as error:  # lgpio's errors have no base but this
        advice = HOW_TO_GET_PIN_LIBRARIES if isinstance(error, ImportError) else "join the gpio group"
        raise HardwareError(
            f"cannot use the GPIO pins ({error}): on a Raspberry Pi, {advice}; elsewhere, add --terminal"
        ) from error


def open_button(factory: Factory, pin: int, purpose: str) -> Button:
    """Open a button that is wired between the pin and ground."""
    with claiming(pin, purpose):
        return Button(pin, pull_up=True, bounce_time=_BOUNCE_S, pin_factory=factory)


@contextmanager
def claiming(pin: int, purpose: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # gpiozero lets lgpio's errors through
        raise HardwareError(f"cannot use GPIO {pin} for the {purpose}: {error}") from error
