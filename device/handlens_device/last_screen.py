"""Keeping the last screen up until it has been read. The display goes dark as soon as its pins are released."""

import logging
import re
import signal
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import fields
from pathlib import Path
from typing import Any

from gpiozero import Factory

from handlens.errors import HandlensError
from handlens.text import read_text
from handlens_device.controls.keys import Inbox, Key
from handlens_device.screen.view import Display, Notice, Tone, View
from handlens_device.screen.wording import sentence
from handlens_device.settings.reading import parse_settings
from handlens_device.settings.sections import Pins
from handlens_device.system.extras import needing_device_extra
from handlens_device.system.pins import open_pins
from handlens_device.system.watchdog import heartbeat

CANNOT_START_S, POWER_OFF_S = 60.0, 10.0
# The tables [pins] and [display] of a settings file, or their keys written outside any table.
_WIRING = re.compile(
    r"""^[ \t]*\[[ "']*(?:pins|display)\b.*?(?=^[ \t]*\[|\Z)|^[ \t"']*(?:pins|display)[ \t"']*[.=][^\n]*""",
    re.DOTALL | re.MULTILINE,
)
_PIN_NAMES = "|".join(pin.name for pin in fields(Pins))
_PIN_KEY = re.compile(rf"^[^#\n]*\b({_PIN_NAMES})\s*=", re.MULTILINE)


def cannot_start(cause: object) -> View:
    return View(Notice("Cannot start", sentence(cause), Tone.PROBLEM), "Run handlens doctor", urgent=True)


def show_failure(display: Display, cause: object, inbox: Inbox) -> None:
    """Show why the handheld cannot start, for a minute. The service then tries again."""
    logging.getLogger(__name__).error("Cannot start: %s", cause)
    display.show(cannot_start(cause))
    heartbeat()
    leave_up(inbox, CANNOT_START_S)


def show_mistake_in_settings(path: Path, mistake: HandlensError, pins: Factory | None = None, bus: Any = None) -> None:
    """Show what is wrong with a settings file, if its wiring can still be read. No pin is driven on a guess."""
    inbox = Inbox()
    with suppress(HandlensError, OSError), quitting_on_signals(inbox), ExitStack() as stack:
        text = read_text(path)
        if _PIN_KEY.search(_WIRING.sub("", text)):  # as under a misspelt heading
            return
        settings = parse_settings("\n".join(_WIRING.findall(text)))
        with needing_device_extra():
            from handlens_device.screen.lcd import open_lcd
        pins = pins or stack.enter_context(closing(open_pins()))
        lcd = stack.enter_context(open_lcd(pins, settings.display, settings.pins, bus))
        show_failure(lcd, str(mistake).replace(f"{path}:", "in the settings,"), inbox)


def leave_up(inbox: Inbox, wait_s: float) -> None:
    """Wait, unless the program is told to quit."""
    deadline_s = time.monotonic() + wait_s
    while (left_s := deadline_s - time.monotonic()) > 0 and inbox.get(left_s) is not Key.QUIT:
        pass


@contextmanager
def quitting_on_signals(inbox: Inbox) -> Iterator[None]:
    with ExitStack() as stack:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            stack.callback(signal.signal, number, signal.signal(number, lambda *_: inbox.put(Key.QUIT)))
        yield
