"""The drivers by name: those built in, and those that other packages offer."""

from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import is_dataclass
from functools import partial
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any, NamedTuple

from handlens.errors import InputError
from handlens_device.drivers import asd, neospectra, optosky
from handlens_device.drivers.byte_log import ByteLog, LoggedSpectrometer, LoggedTransport
from handlens_device.drivers.neospectra_transport import NeoSpectraTransport
from handlens_device.drivers.nirone import Nirone
from handlens_device.drivers.nirquest import NirQuest, NirQuestPort
from handlens_device.drivers.retries import BadReplyError, NoReplyError
from handlens_device.drivers.serial_transport import SerialTransport
from handlens_device.drivers.socket_transport import SocketTransport
from handlens_device.drivers.spectrometer import InstrumentError, Spectrometer
from handlens_device.drivers.transport import LinkLostError, Transport
from handlens_device.drivers.usb_transport import USB_PORT, UsbTransport, is_usb
from handlens_device.drivers.witness import WitnessedTransport

ENTRY_POINT_GROUP = "handlens.drivers"


class Driver(NamedTuple):
    """One kind of instrument. Another package offers its own through an entry point in `handlens.drivers`.

    transport: opens the link, given the port.
    spectrometer: is called with that link, and with `timeout_s` and the options as keywords where they are set.
    options: a dataclass whose fields are the keys of the section [plugin] in the settings.
    exchanges_bytes: False where a library does the talking, so that a byte log holds only the calls.
    """

    transport: Callable[[str], Transport]
    spectrometer: Callable[..., Spectrometer]
    options: type | None = None
    exchanges_bytes: bool = True


def _optosky_transport(port: str) -> Transport:
    return UsbTransport(port, optosky.USB_IDS) if is_usb(port) else SerialTransport(port)


_DRIVERS = {
    "optosky": Driver(_optosky_transport, optosky.OptoskyATP),
    "nirone": Driver(SerialTransport, Nirone),
    "asd": Driver(partial(SocketTransport, usual_ports=asd.PORTS), asd.AsdSpectrometer),
    "neospectra": Driver(NeoSpectraTransport, neospectra.NeoSpectraKit),
    "nirquest": Driver(NirQuestPort, NirQuest, exchanges_bytes=False),
}
DRIVERS = tuple(_DRIVERS)
BYTE_DRIVERS = tuple(name for name, driver in _DRIVERS.items() if driver.exchanges_bytes)


def find_driver(name: str) -> Driver:
    """The built-in driver of this name, or else the plug-in. No other plug-in is imported."""
    if name in _DRIVERS:
        return _DRIVERS[name]
    if name not in (plugins := plugin_names()):
        raise InputError(
            f"there is no driver named {name!r}: choose from {', '.join(dict.fromkeys([*DRIVERS, *plugins]))}"
        )
    return load_plugin(name)


def plugin_names() -> list[str]:
    """The names of the drivers that other packages offer."""
    return sorted(entry_points(group=ENTRY_POINT_GROUP).names)


def load_plugin(name: str) -> Driver:
    """Import the plug-in of one of `plugin_names`. InputError says why it cannot be used."""
    offers = list(entry_points(group=ENTRY_POINT_GROUP, name=name))
    packages = " and ".join(sorted(offer.dist.name for offer in offers if offer.dist))
    described = f"the driver {name!r} from {packages}"
    if name in _DRIVERS:
        raise InputError(f"{described} is not used, since a built-in driver has that name: rename or uninstall it")
    if len(offers) > 1:
        raise InputError(f"{described} is offered more than once: uninstall all but one")
    try:
        driver = offers[0].load()
    except (Exception, SystemExit) as error:  # importing runs another package's code
        raise InputError(f"{described} cannot be loaded: {error!r}") from error
    if not isinstance(driver, Driver) or not (driver.options is None or is_dataclass(driver.options)):
        raise InputError(
            f"{described} cannot be used: {offers[0].value} must be a Driver, with any options a dataclass"
        )
    return driver


def open_spectrometer(driver: str, port: str, *, byte_log: Path | None = None, **options: Any) -> Spectrometer:
    """Connect to the instrument on `port`, a serial device, a network address or "usb".

    `byte_log` is a file to append all traffic to. `options` go to the driver's class; each takes `timeout_s`.
    After an InstrumentError from any method, close the spectrometer and open it again.
    """
    kind = find_driver(driver)
    with ExitStack() as on_failure:
        transport = on_failure.enter_context(closing(kind.transport(port)))
        log = None if byte_log is None else on_failure.enter_context(closing(ByteLog(byte_log)))
        witness = WitnessedTransport(LoggedTransport(transport, log) if log else transport)
        start = partial(connect, driver, witness if kind.exchanges_bytes else transport, options)
        try:
            spectrometer = LoggedSpectrometer(log.record("connect", [driver, options], start), log) if log else start()
        except (NoReplyError, BadReplyError, LinkLostError) as error:
            raise InstrumentError(f"{error}. {witness.account(_advice_if_silent(driver, port))}") from error
        on_failure.pop_all()
    return spectrometer


def _advice_if_silent(driver: str, port: str) -> str:
    if driver == "optosky" and not is_usb(port):
        return f'Its serial pins may take no commands: try port = "{USB_PORT}"'
    return f"Check that it is on, and that {driver} is its driver"


def connect(driver: str, transport: Transport, options: dict[str, Any]) -> Spectrometer:
    """Start a driver on a link that is already open."""
    return find_driver(driver).spectrometer(transport, **options)
