"""The drivers by name: those built in, and those that other packages offer."""

from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import is_dataclass
from functools import partial
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any, NamedTuple

from handlens.errors import InputError
from handlens_device.drivers import asd, neospectra
from handlens_device.drivers.byte_log import ByteLog, LoggedSpectrometer, LoggedTransport
from handlens_device.drivers.nirone import Nirone
from handlens_device.drivers.optosky import OptoskyATP
from handlens_device.drivers.serial_transport import SerialTransport
from handlens_device.drivers.socket_transport import SocketTransport
from handlens_device.drivers.spectrometer import Spectrometer
from handlens_device.drivers.transport import Transport

ENTRY_POINT_GROUP = "handlens.drivers"


class Driver(NamedTuple):
    """One kind of instrument. Another package offers its own through an entry point in `handlens.drivers`.

    transport: opens the link, given the port.
    spectrometer: is called with that link, and with `timeout_s` and the options as keywords where they are set.
    options: a dataclass whose fields are the keys of the section [plugin] in the settings.
    """

    transport: Callable[[str], Transport]
    spectrometer: Callable[..., Spectrometer]
    options: type | None = None


_DRIVERS = {
    "optosky": Driver(SerialTransport, OptoskyATP),
    "nirone": Driver(SerialTransport, Nirone),
    "asd": Driver(partial(SocketTransport, usual_ports=asd.PORTS), asd.AsdSpectrometer),
    "neospectra": Driver(partial(SocketTransport, usual_ports=neospectra.PORTS), neospectra.NeoSpectraKit),
}
DRIVERS = tuple(_DRIVERS)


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
    """Connect to the instrument on `port`, a serial device or a network address.

    `byte_log` is a file to append all traffic to. `options` go to the driver's class; each takes `timeout_s`.
    After an InstrumentError from any method, close the spectrometer and open it again.
    """
    with ExitStack() as on_failure:
        transport: Transport = on_failure.enter_context(closing(find_driver(driver).transport(port)))
        if byte_log is None:
            spectrometer = connect(driver, transport, options)
        else:
            log = on_failure.enter_context(closing(ByteLog(byte_log)))
            logged = LoggedTransport(transport, log)
            spectrometer = LoggedSpectrometer(
                log.record("connect", [driver, options], lambda: connect(driver, logged, options)), log
            )
        on_failure.pop_all()
    return spectrometer


def connect(driver: str, transport: Transport, options: dict[str, Any]) -> Spectrometer:
    """Start a driver on a link that is already open."""
    return find_driver(driver).spectrometer(transport, **options)
