"""A 320 x 240 display on the SPI bus, through luma."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import Any

from gpiozero import Factory, OutputDevice
from luma.core.error import Error as LumaError
from luma.core.interface.serial import spi
from luma.lcd import device as lcd

from handlens_device.screen.layout import HEIGHT_PX, WIDTH_PX, render
from handlens_device.screen.view import View
from handlens_device.settings.sections import DisplaySettings, Pins
from handlens_device.system.pins import HOW_TO_GET_PIN_LIBRARIES, HardwareError, claiming

# Both controllers want 120 ms after a reset before they are woken.
_RESET_HOLD_S, _RESET_RELEASE_S = 0.01, 0.12


class LumaDisplay:
    """Draws on any luma device, and only when the picture would change."""

    def __init__(self, device: Any) -> None:
        self._device = device
        self._shown: object = None

    def show(self, view: View) -> None:
        # The position and the time change all the while, and show only as their labels.
        status = view.status
        visible = replace(view, status=replace(status, position=None, time=None)), status.gps_label, status.time_label
        if visible != self._shown:
            self._device.display(render(view))
            self._shown = visible


class _Outputs:
    """The part of RPi.GPIO that luma calls, on gpiozero, so that one library owns all the pins."""

    LOW, HIGH, OUT = False, True, "out"

    def __init__(self, factory: Factory, stack: ExitStack) -> None:
        self._factory, self._stack = factory, stack
        self._outputs: dict[int, OutputDevice] = {}

    def setup(self, pin: int, mode: str) -> None:
        with claiming(pin, "display"):
            self._outputs[pin] = self._stack.enter_context(OutputDevice(pin, pin_factory=self._factory))

    def output(self, pin: int, level: bool) -> None:
        self._outputs[pin].value = level


@contextmanager
def open_lcd(factory: Factory, settings: DisplaySettings, pins: Pins, bus: Any = None) -> Iterator[LumaDisplay]:
    """Open the SPI display. `bus` stands in for `spidev.SpiDev()`. It goes dark after the block."""
    with ExitStack() as stack:
        outputs = _Outputs(factory, stack)
        try:
            link = spi(
                bus,
                outputs,
                bus_speed_hz=settings.speed_mhz * 1_000_000,
                gpio_DC=pins.display_dc,
                gpio_RST=pins.display_reset,
                reset_hold_time=_RESET_HOLD_S,
                reset_release_time=_RESET_RELEASE_S,
            )
            stack.callback(link.cleanup)
            device = getattr(lcd, settings.controller)(
                link,
                width=WIDTH_PX,
                height=HEIGHT_PX,
                rotate=2 * settings.upside_down,
                gpio=outputs,
                gpio_LIGHT=pins.backlight,
            )
        except ImportError as error:
            raise HardwareError(f"cannot use the display ({error}): {HOW_TO_GET_PIN_LIBRARIES}") from error
        except (LumaError, OSError) as error:
            raise HardwareError(f"cannot use the display ({error}): enable SPI, and join the spi group") from error
        device.persist = True
        yield LumaDisplay(device)
