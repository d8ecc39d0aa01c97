"""Loaded by the service's Python: tells the test of each view in words, just before the display is sent it."""

import json
from functools import partial
from pathlib import Path

from handlens_device.screen.lcd import LumaDisplay
from handlens_device.screen.terminal import TerminalDisplay

write_line = partial(print, file=Path("/dev/virtio-ports/screen").open("w", encoding="utf-8"), flush=True)  # noqa: SIM115
terminal, draw = TerminalDisplay(write_line), LumaDisplay.show
last_options = None


def show(display, view):
    global last_options
    if (options := getattr(view.body, "options", ())) != last_options:
        write_line(f"options {json.dumps(last_options := options)}")
    terminal.show(view)
    draw(display, view)


LumaDisplay.show = show
