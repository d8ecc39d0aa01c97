"""`handlens run`: the handheld, put together from its settings."""

import fcntl
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from gpiozero import Factory, OutputDevice

from handlens.errors import HandlensError, describe_error
from handlens.store.errors import StoreError
from handlens.store.paths import STORE_NAME
from handlens_device.controls.buttons import buttons
from handlens_device.controls.feedback import feedback
from handlens_device.controls.keyboard import BUTTON_KEYS, HELP, keyboard
from handlens_device.controls.keys import Inbox, Key
from handlens_device.drivers.registry import open_spectrometer
from handlens_device.drivers.spectrometer import Spectrometer
from handlens_device.fieldwork.keeper import Keeper
from handlens_device.handheld import Handheld
from handlens_device.installed_models import InstalledModels
from handlens_device.last_screen import POWER_OFF_S, leave_up, quitting_on_signals, show_failure
from handlens_device.measuring.probe import Probe
from handlens_device.screen.terminal import TerminalDisplay
from handlens_device.screen.view import Display, Notice, Tone
from handlens_device.screen.wording import sentence
from handlens_device.settings.paths import BYTE_LOG_NAME
from handlens_device.settings.sections import Settings
from handlens_device.surroundings import Surroundings
from handlens_device.system.battery import battery_line
from handlens_device.system.clock import Clock
from handlens_device.system.disk import Disk
from handlens_device.system.extras import needing_device_extra
from handlens_device.system.pins import claiming, open_pins
from handlens_device.system.watchdog import heartbeat, notify


def run_firmware(
    settings: Settings, write_line: Callable[[str], None] | None, attach: Callable[[Handheld], object] | None = None
) -> Key:
    """Run the handheld, and return the key that ended it.

    With `write_line`, a terminal replaces everything that is wired to the pins.
    """
    inbox = Inbox()
    with ExitStack() as stack:
        stack.enter_context(quitting_on_signals(inbox))
        pins, display = None, None
        if write_line:
            display = TerminalDisplay(write_line, BUTTON_KEYS)
        else:
            pins = stack.enter_context(closing(open_pins()))
        handheld = stack.enter_context(assemble(settings, inbox, pins, display))
        if write_line:
            write_line(HELP)
            stack.enter_context(keyboard(sys.stdin.fileno(), inbox.put))
        if attach:
            attach(handheld)
        if settings.link.enabled:
            _start_link(stack, handheld, settings)
        notify("READY=1")
        stack.callback(notify, "STOPPING=1")
        return handheld.run()


@contextmanager
def assemble(
    settings: Settings, inbox: Inbox, pins: Factory | None, display: Display | None = None, bus: Any = None
) -> Iterator[Handheld]:
    """Build the handheld from its settings.

    Without `display`, the one on the SPI `bus` is opened. A failure to start, or the reason for turning off, stays on
    it for long enough to be read, with the lamp off and the store closed.
    """
    if display is not None:
        with ExitStack() as parts:
            yield _build(parts, settings, inbox, pins, display)
        return
    with needing_device_extra():
        from handlens_device.screen.lcd import open_lcd
    with open_lcd(pins, settings.display, settings.pins, bus) as lcd:
        try:
            with ExitStack() as building:
                handheld = _build(building, settings, inbox, pins, lcd)
                parts = building.pop_all()
        except Exception as error:
            show_failure(lcd, error, inbox)
            raise
        with parts:
            yield handheld
        if handheld.stopped_by is Key.POWER:
            leave_up(inbox, POWER_OFF_S)


def open_instrument(settings: Settings) -> Spectrometer:
    instrument = settings.instrument
    byte_log = settings.storage.data_folder / BYTE_LOG_NAME if instrument.byte_log else None
    return open_spectrometer(instrument.driver, instrument.port, byte_log=byte_log, **settings.driver_options())


def _start_link(stack: ExitStack, handheld: Handheld, settings: Settings) -> None:
    """Start the link, or put the reason in the menu: scanning goes on without it."""
    from handlens_device.link.service import link

    try:
        stack.enter_context(link(handheld, settings))
    except (HandlensError, OSError) as error:
        off = Notice("The link is off", sentence(describe_error(error)), Tone.PROBLEM)
        handheld.link_items = lambda: {off.title: lambda: off}
        handheld.surroundings = replace(handheld.surroundings, standing_alert=f"{off.title}: see the menu")


@contextmanager
def sole_use(folder: Path) -> Iterator[None]:
    """Lock the data folder. Two handhelds on one data folder would each hand out the same next depth."""
    with (folder / "firmware.lock").open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError as error:
            raise StoreError(f"the firmware is already running on {folder}: sudo systemctl stop handlens") from error
        yield


def _build(stack: ExitStack, settings: Settings, inbox: Inbox, pins: Factory | None, display: Display) -> Handheld:
    folder, wiring = settings.storage.data_folder, settings.pins
    models = InstalledModels(folder, settings.identification)
    folder.mkdir(parents=True, exist_ok=True)
    stack.enter_context(sole_use(folder))
    keeper = stack.enter_context(closing(Keeper(folder / STORE_NAME, settings.logging.sample_prefix, heartbeat)))
    store, clock = keeper.store, Clock()
    clock.read_clock_module(not_before=keeper.mending(store.last_trusted_time))

    gps_position = battery_is_low = set_lamp = None
    if settings.gps.port:
        with needing_device_extra():
            from handlens_device.system.gps import Gps
        gps_position = stack.enter_context(Gps(settings.gps.port, settings.gps.baud, clock)).fixes.position
    if pins and wiring.low_battery:
        battery_is_low = stack.enter_context(battery_line(pins, wiring.low_battery, wiring.low_battery_level))
    if pins and (lamp_pin := settings.lamp_pin()):
        with claiming(lamp_pin, "lamp"):
            set_lamp = partial(setattr, stack.enter_context(OutputDevice(lamp_pin, pin_factory=pins)), "value")

    probe = Probe(
        partial(open_instrument, settings),
        settings.measurement,
        store,
        clock,
        simulated=settings.instrument.simulated,
        schedule=settings.wavelength_check,
        panel=settings.white_panel,
        set_lamp=set_lamp,
        switches_own_lamp_too=wiring.lamp is None,
        reconnect_s=settings.instrument.reconnect_s,
    )
    stack.callback(probe.close)
    disk = Disk(folder, settings.storage.warn_below_mb)
    surroundings = Surroundings(clock, disk, gps_position, battery_is_low, heartbeat)
    handheld = Handheld(probe, keeper, models, [display], surroundings, inbox=inbox, settings=settings.logging)
    if pins:
        stack.enter_context(buttons(pins, wiring, inbox.put))
        handheld.signal = stack.enter_context(feedback(pins, wiring, sound=settings.display.sound))
    return handheld
