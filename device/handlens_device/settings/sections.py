"""The settings and their limits. Each class is a section of handlens.toml, which says what the keys mean."""

import re
from dataclasses import dataclass, field, fields
from ipaddress import IPv4Address
from pathlib import Path
from typing import Literal

from handlens.calibration.panel import SPECTRALON, WhitePanel
from handlens.calibration.schedule import CheckSchedule
from handlens.errors import InputError
from handlens.link.protocol import DEFAULT_PORT
from handlens.store.paths import DATA_FOLDER
from handlens_device.drivers.registry import check_driver
from handlens_device.settings.measurement import CycleSettings
from handlens_device.settings.paths import USB_FOLDER

MOST_SPOTS = 9
_SPI_PINS = range(7, 12)


def _require_between(section: object, least: float, most: float, *names: str) -> None:
    for name in names:
        if (value := getattr(section, name)) is not None and not least <= value <= most:
            raise InputError(f"{name} must be from {least:g} to {most:g}, not {value}")


@dataclass(frozen=True)
class InstrumentSettings:
    driver: str = "optosky"
    port: str = "/dev/serial0"
    simulated: bool = False
    timeout_s: float | None = None
    reconnect_s: float = 2.0
    byte_log: bool = False

    def __post_init__(self) -> None:
        check_driver(self.driver)
        _require_between(self, 0.01, 30, "timeout_s", "reconnect_s")


@dataclass(frozen=True)
class OptoskyOptions:
    verify_checksums: bool = True
    coefficients: tuple[float, float, float, float] | None = None
    saturation_counts: float | None = None

    def __post_init__(self) -> None:
        _require_between(self, 1, 65535, "saturation_counts")


@dataclass(frozen=True)
class NironeOptions:
    step_nm: float = 2.0
    read_twice: bool = True

    def __post_init__(self) -> None:
        _require_between(self, 1, 15, "step_nm")


@dataclass(frozen=True)
class Identification:
    model: str | None = None
    preset: str | None = None
    minerals: tuple[str, ...] | None = None
    indices: Path | None = None
    usb_folder: Path = USB_FOLDER


@dataclass(frozen=True)
class Logging:
    sample_prefix: str = "S"
    interval_m: float = 1.0
    spots: int = 1
    tray_m: float = 5.0
    standards: tuple[str, ...] = ("STD",)

    def __post_init__(self) -> None:
        _require_between(self, 0.01, 99.99, "interval_m", "tray_m")
        _require_between(self, 1, MOST_SPOTS, "spots")
        if not self.standards:
            raise InputError("standards needs at least one name")
        for name in (self.sample_prefix or "S", *self.standards):
            # A spreadsheet takes text that starts with a sign for a formula.
            if not re.fullmatch(r"\w[\w ./-]{0,15}", name):
                raise InputError(f"{name!r} cannot be a name: start with a letter or digit, and use 16 at most")


@dataclass(frozen=True)
class Storage:
    data_folder: Path = DATA_FOLDER
    warn_below_mb: float = 200.0

    def __post_init__(self) -> None:
        _require_between(self, 50, 1e9, "warn_below_mb")


@dataclass(frozen=True)
class DisplaySettings:
    controller: Literal["ili9341", "st7789"] = "ili9341"
    speed_mhz: Literal[8, 16, 24, 32, 40] = 32
    upside_down: bool = False
    sound: bool = True


@dataclass(frozen=True)
class Pins:
    trigger: int = 17
    left: int = 5
    right: int = 6
    led: int = 22
    buzzer: int = 23
    display_dc: int = 24
    display_reset: int = 25
    backlight: int = 18
    lamp: int | None = None
    low_battery: int | None = None
    low_battery_level: Literal["low", "high"] = "low"

    def __post_init__(self) -> None:
        owners = dict.fromkeys(_SPI_PINS, "the display's SPI bus")
        for name in (key.name for key in fields(self)):
            if isinstance(pin := getattr(self, name), int):
                _require_between(self, 2, 27, name)
                if owners.setdefault(pin, name) != name:
                    raise InputError(f"{name} and {owners[pin]} both use GPIO {pin}")


@dataclass(frozen=True)
class GpsSettings:
    port: str | None = None
    baud: int = 9600

    def __post_init__(self) -> None:
        _require_between(self, 1200, 921600, "baud")


@dataclass(frozen=True)
class LinkSettings:
    enabled: bool = True
    address: str | None = None
    port: int = DEFAULT_PORT

    def __post_init__(self) -> None:
        _require_between(self, 0, 65535, "port")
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

    def driver_options(self) -> dict[str, object]:
        """Those of the section named after the driver, if it has one. What is not set is left to the driver."""
        section = getattr(self, self.instrument.driver, None)
        options = {"timeout_s": self.instrument.timeout_s} | (vars(section) if section else {})
        return {name: value for name, value in options.items() if value is not None}
