"""`handlens doctor`: each part of the handheld is tried, and what is wrong comes with its fix."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from datetime import datetime
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, Literal, NamedTuple

import numpy as np
from gpiozero import Factory, OutputDevice

from handlens.errors import HandlensError, InputError, describe_error
from handlens.identification.identifier import Identifier
from handlens.store.paths import STORE_NAME
from handlens.store.repair import damage_in
from handlens.store.scans import ScanStore
from handlens.store.summary import describe_check
from handlens_device.controls.buttons import buttons
from handlens_device.controls.feedback import Cue, feedback
from handlens_device.drivers.registry import load_plugin, plugin_names
from handlens_device.firmware import open_instrument, sole_use
from handlens_device.installed_models import InstalledModels
from handlens_device.screen.view import Notice, View
from handlens_device.settings.sections import Settings
from handlens_device.system.battery import battery_line
from handlens_device.system.clock import Clock
from handlens_device.system.disk import Disk
from handlens_device.system.extras import needing_device_extra
from handlens_device.system.installer import SERVICE_FILE
from handlens_device.system.pins import claiming

Grade = Literal["ok", "note", "FIX"]
Verdict = tuple[Grade, str]
_LONGEST_CUE_S = 0.8


class Finding(NamedTuple):
    part: str
    grade: Grade
    text: str


def _plugin(name: str) -> Verdict:
    """Try a driver from another package. A fault is only a note, since the settings' own driver has loaded."""
    try:
        load_plugin(name)
    except InputError as error:
        return "note", str(error)
    return "ok", f"the driver {name!r} is installed"


class Doctor:
    """Tries each part of the handheld, and reports on it.

    `open_pins` is None where a terminal stands in for what is wired. `root` is where /etc, /run and /sys are.
    """

    def __init__(
        self,
        settings: Settings,
        open_pins: Callable[[], Factory] | None,
        *,
        gps_wait_s: float = 5.0,
        root: Path = Path("/"),
        bus: Any = None,
    ) -> None:
        self._settings, self._open_pins = settings, open_pins
        self._gps_wait_s, self._root, self._bus = gps_wait_s, root, bus
        self._folder = settings.storage.data_folder
        self._clock = Clock(root)
        self._held = ExitStack()
        self._identifier: Identifier | None = None
        self._pins: Factory | None = None
        self._last_trusted_time: datetime | None = None

    def findings(self) -> Iterator[Finding]:
        with self._held:
            yield _try("model", self._model)
            for name in plugin_names():
                yield _try("plug-in", partial(_plugin, name))
            yield (folder := _try("data folder", self._data_folder))
            if folder.grade != "FIX":
                yield _try("store", self._store)
                yield _try("wavelengths", self._wavelengths)
                yield (firmware := _try("firmware", self._firmware_is_stopped))
                if firmware.grade == "FIX":
                    return  # it holds the ports and the pins
            yield _try("spectrometer", self._spectrometer)
            yield _try("GPS", self._gps)
            yield _try("clock", self._time)
            yield _try("pins", self._claim_pins)
            if self._pins:
                yield _try("buttons", self._buttons)
                yield _try("display", self._display)
                yield _try("LED, buzzer", self._feedback)
                yield _try("lamp", self._lamp)
                yield _try("battery", self._battery)
                yield _try("service", self._service)

    def _model(self) -> Verdict:
        models = InstalledModels(self._folder, self._settings.identification)
        self._identifier = models.identifier
        if models.problem:
            return "FIX", f"{models.problem}: install it again"
        return "ok", self._identifier.model.identity

    def _data_folder(self) -> Verdict:
        folder, disk = self._folder, Disk(self._folder, self._settings.storage.warn_below_mb)
        if not folder.is_dir():
            return "FIX", f"there is no folder {folder}: make it, or change data_folder"
        # What another user creates here, the service could not write to.
        if folder.stat().st_uid != os.geteuid():
            return "FIX", f"{folder} belongs to {folder.owner()}: run the doctor with sudo -u {folder.owner()}"
        with TemporaryFile(dir=folder, buffering=0) as file:
            file.write(bytes(4096))
            os.fsync(file.fileno())
        disk.require_room()
        if disk.is_in_memory:
            return "FIX", f"{folder} is in memory, and empties at a restart: mount a partition of the card there"
        if alert := disk.alert():
            return "note", f"{alert}: copy the store off, and start a new one"
        return "ok", f"{folder} is writable, with {disk.free_mb():,.0f} MB free"

    def _store(self) -> Verdict:
        if not (self._folder / STORE_NAME).exists():
            return "ok", "there is none yet, and the firmware will create it"
        if damage_in(self._folder / STORE_NAME):
            return "FIX", "the store is damaged: run handlens scans repair, or start the firmware. Then change the card"
        with ScanStore(self._folder / STORE_NAME) as store:
            self._last_trusted_time = store.last_trusted_time()
            return "ok", f"{store.count():,} scans, and no damage found"

    def _wavelengths(self) -> Verdict:
        if (self._folder / STORE_NAME).exists():
            with ScanStore(self._folder / STORE_NAME) as store:
                if check := next(store.wavelength_checks(), None):
                    return "ok", f"check {' '.join(describe_check(check).split())}"
        return "note", "never checked: take Mylar film or pyrophyllite into the field"

    def _firmware_is_stopped(self) -> Verdict:
        self._held.enter_context(sole_use(self._folder))
        return "ok", "stopped, so the hardware can be tried"

    def _spectrometer(self) -> Verdict:
        with open_instrument(self._settings) as spectrometer:
            limits_ms, instrument = spectrometer.exposure_limits_ms, spectrometer.instrument
            spectrometer.measure(limits_ms[0] if limits_ms else None)
        axis_nm = np.sort(instrument.wavelength_nm)
        text = f"{instrument.model} {instrument.serial_number}, {axis_nm[0]:.0f}-{axis_nm[-1]:.0f} nm"
        text += " [SIMULATED]" if self._settings.instrument.simulated else ""
        if self._identifier and not (needs := self._identifier.model.bundle.preprocessing).plan(axis_nm):
            needed = f"{needs.needed_low_nm:g}-{needs.needed_high_nm:g} nm"
            return "FIX", f"{text}, but the model needs {needed}: choose another model or sensor"
        return "ok", f"{text}, gave a reading"

    def _gps(self) -> Verdict:
        port, baud = self._settings.gps.port, self._settings.gps.baud
        if port is None:
            return "note", "none is set, so scans get no position: give its port under [gps]"
        with needing_device_extra():
            from handlens_device.system.gps import Gps
        deadline_s = time.monotonic() + self._gps_wait_s
        with Gps(port, baud, self._clock) as gps:
            while time.monotonic() < deadline_s and not gps.problem:
                if (position := gps.fixes.position()) and self._clock.now().source == "gps":
                    return "ok", str(position)
                time.sleep(0.05)
            if gps.problem:
                return "FIX", f"{gps.problem}; check the cable, and port under [gps]"
            if position := gps.fixes.position():
                return "note", f"{position}, but no date: turn the receiver's RMC sentence on"
            if gps.fixes.sentences:
                return "note", "the receiver talks, but has no fix: give it a few minutes under open sky"
        return "FIX", f"no NMEA on {port} at {baud} baud: check the wiring, and baud under [gps]"

    def _time(self) -> Verdict:
        has_module, now = self._clock.read_clock_module(self._last_trusted_time), self._clock.now()
        if has_module:
            return "ok", f"{now.time:%Y-%m-%d %H:%M} UTC, by {now.source}"
        state = f"set by {now.source} for now" if now.source else "times will be marked as untrusted"
        return "note", f"{state}: fit a clock module with a good battery, and start once on a network to set it"

    def _claim_pins(self) -> Verdict:
        if self._open_pins is None:
            return "note", "not tried, because a terminal stands in for the display and buttons"
        self._pins = self._held.enter_context(closing(self._open_pins()))
        return "ok", "GPIO can be used"

    def _buttons(self) -> Verdict:
        with buttons(self._pins, self._settings.pins, lambda key: None) as opened:
            stuck = [name for name, button in opened.items() if button.is_pressed]
        if stuck:
            return "FIX", f"the {' and '.join(stuck)} read as pressed: wire each, normally open, from its pin to ground"
        return "ok", "none is stuck"

    def _display(self) -> Verdict:
        with needing_device_extra():
            from handlens_device.screen.lcd import open_lcd
        with open_lcd(self._pins, self._settings.display, self._settings.pins, self._bus) as display:
            display.show(View(Notice("Display test", "The bar below is yellow."), "Yellow", "Left", "Right", True))
            time.sleep(_LONGEST_CUE_S)
        return "ok", "a test picture was sent; if you saw none, check the wiring, and controller under [display]"

    def _feedback(self) -> Verdict:
        with feedback(self._pins, self._settings.pins, sound=self._settings.display.sound) as signal:
            signal(Cue.ASK)
            time.sleep(_LONGEST_CUE_S)
        return "ok", "four pulses were sent; if you noticed none, check the wiring and [pins]"

    def _lamp(self) -> Verdict:
        if (pin := self._settings.lamp_pin()) is None:
            return "ok", "no pin switches it, so the instrument must; otherwise set lamp under [pins]"
        with claiming(pin, "lamp"), OutputDevice(pin, initial_value=True, pin_factory=self._pins) as lamp:
            time.sleep(_LONGEST_CUE_S)
            lamp.off()
        return "ok", f"GPIO {pin} was raised; if the lamp did not flash, check its wiring, and lamp under [pins]"

    def _battery(self) -> Verdict:
        pins = self._settings.pins
        if pins.low_battery is None:
            return "note", "no low_battery pin is set, so a flat battery cuts the power without a shutdown"
        with battery_line(self._pins, pins.low_battery, pins.low_battery_level, lasting_s=0) as is_low:
            if is_low():
                return "FIX", "it reads as low: charge it, or check low_battery_level under [pins]"
        return "ok", "not low"

    def _service(self) -> Verdict:
        service = self._root / SERVICE_FILE.relative_to("/")
        if not service.exists():
            return "note", "not installed, so the firmware will not start by itself: run scripts/install.sh"
        if f"ReadWritePaths={self._folder}\n" not in service.read_text(encoding="utf-8"):
            return "FIX", f"it may not write to {self._folder}: run scripts/install.sh again"
        return "ok", "installed"


def _try(part: str, check: Callable[[], Verdict]) -> Finding:
    try:
        return Finding(part, *check())
    except (HandlensError, OSError) as error:
        return Finding(part, "FIX", describe_error(error))
