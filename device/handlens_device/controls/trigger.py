"""The trigger: a push button between a GPIO pin and ground."""

from collections.abc import Callable
from typing import Self

from gpiozero import Factory

from handlens_device.controls.keys import Key
from handlens_device.system.pins import open_button


class Trigger:
    """The trigger button, on the BCM number `pin`. Holding the trigger down is one press."""

    def __init__(self, pin_factory: Factory, pin: int) -> None:
        self.button = open_button(pin_factory, pin, "trigger")

    def send_to(self, send: Callable[[Key], None]) -> None:
        self.button.when_pressed = lambda: send(Key.TRIGGER)

    def close(self) -> None:
        self.button.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
