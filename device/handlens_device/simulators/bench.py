"""Simulated instruments on ports that their drivers can open, and a real driver and trigger wired to one."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, Protocol

import numpy as np
from gpiozero.pins.mock import MockFactory, MockPin

from handlens.errors import InputError
from handlens_device.controls.trigger import Trigger
from handlens_device.drivers import nirquest
from handlens_device.drivers.registry import open_spectrometer
from handlens_device.drivers.spectrometer import Spectrometer
from handlens_device.settings.sections import Pins
from handlens_device.simulators.asd import GREETING, AsdSimulator
from handlens_device.simulators.faults import NO_FAULTS, Faults, FaultyWire
from handlens_device.simulators.loopback_server import LoopbackServer
from handlens_device.simulators.neospectra import NeoSpectraSimulator
from handlens_device.simulators.nirone import NironeSimulator
from handlens_device.simulators.nirquest import REQUEST_SPECTRUM, NirQuestSimulator
from handlens_device.simulators.optics import Optics, OpticsSettings
from handlens_device.simulators.optosky import OptoskySimulator
from handlens_device.simulators.serial_cable import SerialCable
from handlens_device.simulators.simulator import Simulator
from handlens_device.simulators.usb_cable import UsbCable


class Cable(Protocol):
    port: str

    def plug_in(self) -> None: ...

    def unplug(self) -> None: ...

    def close(self) -> None: ...


class _Kind(NamedTuple):
    simulator: Callable[[OpticsSettings, np.random.Generator], Simulator]
    cable: Callable[[Callable[[bytes], bytes]], Cable]
    optics: OpticsSettings


def _nirquest_cable(respond: Callable[[bytes], bytes]) -> Cable:
    return UsbCable(respond, nirquest.USB_IDS[0], lambda request: 0x82 if request == REQUEST_SPECTRUM else 0x81)


# These sweep across one detector for each range, so neighbouring bands share their gain.
_ONE_DETECTOR = OpticsSettings(pixel_spread=0.0, dark_counts_per_ms=10.0)
_KINDS = {
    "optosky": _Kind(OptoskySimulator, SerialCable, OpticsSettings()),
    "nirone": _Kind(NironeSimulator, SerialCable, replace(_ONE_DETECTOR, fwhm_nm=25.0)),
    "asd": _Kind(AsdSimulator, partial(LoopbackServer, greeting=GREETING), replace(_ONE_DETECTOR, fwhm_nm=10.0)),
    "neospectra": _Kind(NeoSpectraSimulator, partial(LoopbackServer, ports=2), replace(_ONE_DETECTOR, fwhm_nm=16.0)),
    "nirquest": _Kind(NirQuestSimulator, _nirquest_cable, OpticsSettings()),
}


def _kind(driver: str) -> _Kind:
    if driver not in _KINDS:
        raise InputError(f"there is no simulator for a driver named {driver!r}: choose from {', '.join(_KINDS)}")
    return _KINDS[driver]


class SimulatedInstrument:
    """A simulator behind a real port.

    `port` stays the same through unplugging. Change the faults, or count them, on `wire`.
    """

    def __init__(self, simulator: Simulator, wire: FaultyWire, cable: Cable) -> None:
        self.port = cable.port
        self.optics = simulator.optics
        self.wire = wire
        self._simulator = simulator
        self._cable = cable

    def unplug(self) -> None:
        """Cut the link and the power, so that the instrument starts afresh."""
        self._cable.unplug()
        self._simulator.restart()

    def plug_in(self) -> None:
        self._cable.plug_in()


def typical_optics(driver: str) -> OpticsSettings:
    """Plausible figures for this kind of instrument. They describe no particular unit."""
    return _kind(driver).optics


@contextmanager
def simulated_instrument(
    driver: str, optics_settings: OpticsSettings, rng: np.random.Generator, faults: Faults = NO_FAULTS
) -> Iterator[SimulatedInstrument]:
    # Streams of their own, because they are drawn from on the simulator's thread.
    optics_rng, faults_rng = rng.spawn(2)
    simulator = _kind(driver).simulator(optics_settings, optics_rng)
    wire = FaultyWire(simulator, faults, faults_rng)
    with closing(_kind(driver).cable(wire.respond)) as cable:
        yield SimulatedInstrument(simulator, wire, cable)


@dataclass(frozen=True)
class Bench:
    spectrometer: Spectrometer
    optics: Optics
    trigger: Trigger
    trigger_pin: MockPin

    def press(self) -> None:
        self.trigger_pin.drive_low()
        self.trigger_pin.drive_high()


@contextmanager
def simulated_bench(driver: str, settings: OpticsSettings, rng: np.random.Generator) -> Iterator[Bench]:
    with ExitStack() as stack:
        instrument = stack.enter_context(simulated_instrument(driver, settings, rng))
        spectrometer = stack.enter_context(open_spectrometer(driver, instrument.port))
        pins = stack.enter_context(closing(MockFactory()))
        trigger = stack.enter_context(Trigger(pins, Pins.trigger))
        yield Bench(spectrometer, instrument.optics, trigger, pins.pin(Pins.trigger))
