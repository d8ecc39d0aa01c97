"""The trigger and the two buttons, each between a GPIO pin and ground."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from gpiozero import Button, Factory

from handlens_device.controls.keys import Key
from handlens_device.controls.trigger import Trigger
from handlens_device.settings.sections import Pins
from handlens_device.system.pins import open_button


@contextmanager
def buttons(
    factory: Factory, pins: Pins, send: Callable[[Key], None], *, back_hold_s: float = 0.8, power_hold_s: float = 3.0
) -> Iterator[dict[str, Button]]:
    """Send each press while the block runs."""
    with (
        Trigger(factory, pins.trigger) as trigger,
        open_button(factory, pins.left, "left button") as left,
        open_button(factory, pins.right, "right button") as right,
    ):
        trigger.send_to(send)
        _tap_or_hold(left, send, Key.LEFT, Key.BACK, back_hold_s)
        _tap_or_hold(right, send, Key.RIGHT, Key.POWER, power_hold_s)
        yield {"trigger": trigger.button, "left button": left, "right button": right}


def _tap_or_hold(button: Button, send: Callable[[Key], None], tap: Key, hold: Key, hold_s: float) -> None:
    """Tell a tap from a hold. A tap is sent on release, since until then it may still become a hold."""
    was_held = False

    def held() -> None:
        nonlocal was_held
        was_held = True
        send(hold)

    def released() -> None:
        nonlocal was_held
        if not was_held:
            send(tap)
        was_held = False

    button.hold_time, button.when_held, button.when_released = hold_s, held, released
