"""Someone who works the booted handheld with its three switches, and does what its screen says."""

import json
import re
from contextlib import suppress

from hw_tests.rig import MYLAR, WHITE, rock
from soak.audit import Audit
from soak.firmware import ROCKS

from handlens_device.settings.sections import Pins

_PINS = "/sys/devices/platform/header/gpiochip0"
_MOST_STEPS_WITHOUT_A_SCAN = 20
_GROUPS = {
    "^New hole": "(?i)hole",
    "^Pair": "(?i)link|tablet",
    "^Install a model": "(?i)model",
    "^Go back a model": "(?i)model",
    "^Back up": "(?i)backup|USB",
}


def pin_file(pin, name):
    """gpio-sim's `pull`, which sets an input, or its `value`, which reads an output."""
    return f"{_PINS}/sim_gpio{pin}/{name}"


class Geologist:
    """`lines` holds all that the screen has said since the last press, and `options` the menu that is up."""

    def __init__(self, optics, log):
        self.machine, self.audit, self._optics = None, Audit(optics), optics
        self.prompt, self.lines, self.options, self._log = "", [], [], log

    def press(self, pin):
        """Close and open a switch, each for longer than its bounce, without waiting for what comes of it."""
        self.lines, pull = [], pin_file(pin, "pull")
        self.machine.start(f"echo pull-down >{pull}; sleep 0.2; echo pull-up >{pull}; sleep 0.1")

    def press_and_wait(self, pin):
        self.press(pin)
        self.await_prompt()

    def await_text(self, pattern):
        """Wait for a line on the screen."""
        while not (found := re.search(pattern, self._read())):
            pass
        return found

    def await_prompt(self):
        self.await_text("^> ")

    def catch_up(self):
        with suppress(TimeoutError, EOFError):
            while True:
                self._read(timeout_s=0.2)

    def get_ready(self):
        """Take references and whatever else is asked for, until a press would scan a rock."""
        for _ in range(_MOST_STEPS_WITHOUT_A_SCAN):
            self.catch_up()
            if standard := re.search("white|Mylar", self.prompt):
                self.audit.on_rock = False
                self._optics.place(WHITE if standard[0] == "white" else MYLAR)
                self.press_and_wait(Pins.trigger)
            elif self.prompt.startswith("Does the tray end"):
                self.press_and_wait(Pins.right)
            elif self.prompt.startswith("Scan "):
                return
            else:
                self.await_prompt()
        raise AssertionError(f"the handheld does not get past {self.prompt!r}: {self.lines}")

    def start_scan(self):
        """Press the trigger on the next rock, and return its name."""
        self.get_ready()
        mineral = ROCKS[len(self.audit.presses) % len(ROCKS)]
        self._optics.place(rock(mineral))
        self.audit.presses.append(self.prompt.partition(" ")[2])
        self.audit.on_rock = True
        self.press(Pins.trigger)
        return mineral

    def scan(self):
        shown = len(self.audit.shown)
        mineral = self.start_scan()
        self.await_prompt()
        assert len(self.audit.shown) == shown + 1, f"{mineral} was not scanned: {self.lines}"

    def find_in_menu(self, label):
        """Open the menu, and choose the item that matches a pattern, in whichever group it is."""
        self.get_ready()
        self.press_and_wait(Pins.right)
        while not any(re.search(label, option) for option in self.options):
            self.choose(_GROUPS[label])
        self.choose(label)

    def say_yes(self):
        self.press_and_wait(Pins.right)

    def choose(self, label):
        places = [place for place, option in enumerate(self.options) if re.search(label, option)]
        assert places, f"{label!r} is not among {self.options}"
        for _ in range(places[0]):
            self.press_and_wait(Pins.right)
        self.press_and_wait(Pins.trigger)

    def _read(self, **timeout):
        line = self.machine.screen.read(**timeout)
        if line.startswith("options "):
            self.options = json.loads(line.removeprefix("options "))
            return ""
        print(line, file=self._log, flush=True)
        self.lines.append(line)
        self.audit.read_screen(line)
        if line.startswith("> "):
            self.prompt = line[2:]
        return line
