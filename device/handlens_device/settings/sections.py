"""The settings and their limits. Each class is a section of handlens.toml, which says what the keys mean."""

import re
from dataclasses import dataclass, field, fields
from ipaddress import IPv4Address
from pathlib import Path
from typing import Annotated, Any, Literal

from handlens.calibration.panel import SPECTRALON, WhitePanel
from handlens.calibration.schedule import CheckSchedule
from handlens.errors import InputError
from handlens.link.protocol import DEFAULT_PORT
from handlens.store.paths import DATA_FOLDER
from handlens.validation import Line, between, structure
from handlens_device.drivers.registry import DRIVERS, find_driver
from handlens_device.drivers.usb_transport import USB_PORT, is_usb
from handlens_device.settings.measurement import CycleSettings
from handlens_device.settings.paths import USB_FOLDER

MOST_SPOTS = 9
_SPI_PINS = range(7, 12)
_USUAL_LAMP_PIN = 27
_DRIVERS_WITHOUT_A_LAMP = ("optosky", "nirquest")


Pin = Annotated[int, between(2, 27)]
Seconds = Annotated[float, between(0.01, 30)]
Length = Annotated[float, between(0.01, 99.99)]
Spots = Annotated[int, between(1, MOST_SPOTS)]


@dataclass(frozen=True)
class InstrumentSettings:
    driver: Line = "optosky"
    port: Line = "/dev/serial0"
    simulated: bool = False
    timeout_s: Seconds | None = None
    reconnect_s: Seconds = 2.0
    byte_log: bool = False
    usual_lamp_pin: bool = True

    def __post_init__(self) -> None:
        find_driver(self.driver)
        if self.driver == "nirquest" and not is_usb(self.port):
            raise InputError(f'a NIRQuest is reached over USB: set port = "{USB_PORT}"')


@dataclass(frozen=True)
class OptoskyOptions:
    verify_checksums: bool = True
    coefficients: tuple[float, float, float, float] | None = None
    saturation_counts: Annotated[float, between(1, 65535)] | None = None
    time_unit: Literal["ms", "us"] | None = None


@dataclass(frozen=True)
class NironeOptions:
    step_nm: Annotated[float, between(1, 15)] = 2.0
    read_twice: bool = True


@dataclass(frozen=True)
class NirQuestOptions:
    detector_c: Annotated[float, between(-40, 15)] | None = None


@dataclass(frozen=True)
class Identification:
    model: Line | None = None
    preset: Line | None = None
    minerals: tuple[Line, ...] | None = None
    indices: Path | None = None
    usb_folder: Path = USB_FOLDER


@dataclass(frozen=True)
class Logging:
    sample_prefix: Line = "S"
    interval_m: Length = 1.0
    spots: Spots = 1
    tray_m: Length = 5.0
    standards: tuple[Line, ...] = ("STD",)

    def __post_init__(self) -> None:
        if not self.standards:
            raise InputError("standards needs at least one name")
        for name in (self.sample_prefix or "S", *self.standards):
            require_sample_name(name)


def require_sample_name(name: str) -> None:
    # A spreadsheet takes text that starts with a sign for a formula.
    if not re.fullmatch(r"\w[\w ./-]{0,15}", name):
        raise InputError(f"{name!r} cannot be a name: start with a letter or digit, and use 16 at most")


@dataclass(frozen=True)
class Storage:
    data_folder: Path = DATA_FOLDER
    warn_below_mb: Annotated[float, between(50, 1e9)] = 200.0


@dataclass(frozen=True)
class DisplaySettings:
    controller: Literal["ili9341", "st7789"] = "ili9341"
    speed_mhz: Literal[8, 16, 24, 32, 40] = 32
    upside_down: bool = False
    sound: bool = True


@dataclass(frozen=True)
class Pins:
    trigger: Pin = 17
    left: Pin = 5
    right: Pin = 6
    led: Pin = 22
    buzzer: Pin = 23
    display_dc: Pin = 24
    display_reset: Pin = 25
    backlight: Pin = 18
    lamp: Pin | None = None
    low_battery: Pin | None = None
    low_battery_level: Literal["low", "high"] = "low"

    def __post_init__(self) -> None:
        owners = dict.fromkeys(_SPI_PINS, "the display's SPI bus")
        for name in (key.name for key in fields(self)):
            if isinstance(pin := getattr(self, name), int) and owners.setdefault(pin, name) != name:
                raise InputError(f"{name} and {owners[pin]} both use GPIO {pin}")


@dataclass(frozen=True)
class GpsSettings:
    port: Line | None = None
    baud: Annotated[int, between(1200, 921600)] = 9600


@dataclass(frozen=True)
class LinkSettings:
    enabled: bool = True
    address: Line | None = None
    port: Annotated[int, between(0, 65535)] = DEFAULT_PORT

    def __post_init__(self) -> None:
        try:
            IPv4Address(self.address or 0)
        except ValueError as error:
            raise InputError(
                f"address must be one of this computer's, such as 10.42.0.1, not {self.address}"
            ) from error


@dataclass(frozen=True)
class Settings:
    instrument: InstrumentSettings = field(default_factory=InstrumentSettings)
    optosky: OptoskyOptions = field(default_factory=OptoskyOptions)
    nirone: NironeOptions = field(default_factory=NironeOptions)
    nirquest: NirQuestOptions = field(default_factory=NirQuestOptions)
    plugin: dict[str, Any] = field(default_factory=dict)
    measurement: CycleSettings = field(default_factory=CycleSettings)
    wavelength_check: CheckSchedule = field(default_factory=CheckSchedule)
    white_panel: WhitePanel = SPECTRALON
    identification: Identification = field(default_factory=Identification)
    logging: Logging = field(default_factory=Logging)
    storage: Storage = field(default_factory=Storage)
    display: DisplaySettings = field(default_factory=DisplaySettings)
    pins: Pins = field(default_factory=Pins)
    gps: GpsSettings = field(default_factory=GpsSettings)
    link: LinkSettings = field(default_factory=LinkSettings)

    def __post_init__(self) -> None:
        self.driver_options()

    def lamp_pin(self) -> int | None:
        """The pin that switches the lamp: the one that is set, or else the usual one for an instrument without a lamp.

        The usual one is left alone if the settings say so, if another part has it, or if the instrument is simulated.
        """
        needs_one = self.instrument.driver in _DRIVERS_WITHOUT_A_LAMP and not self.instrument.simulated
        is_free = self.instrument.usual_lamp_pin and _USUAL_LAMP_PIN not in vars(self.pins).values()
        return self.pins.lamp or (_USUAL_LAMP_PIN if needs_one and is_free else None)

    def driver_options(self) -> dict[str, object]:
        """The keywords for the driver, from its own section or from [plugin]. What is not set is left to the driver."""
        driver, section = self.instrument.driver, None
        if driver in DRIVERS:
            section = getattr(self, driver, None)
        elif kind := find_driver(driver).options:
            section = structure(self.plugin, kind, "[plugin]")
        elif self.plugin:
            raise InputError(f"[plugin] must be empty, since the driver {driver!r} has no options")
        options = {"timeout_s": self.instrument.timeout_s} | (vars(section) if section else {})
        return {name: value for name, value in options.items() if value is not None}
