"""The real handheld on a simulated instrument, worked with nothing but its three keys."""

from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from handlens.store.seals import seal_of
from handlens_device.controls.depth_entry import ANOTHER_DEPTH
from handlens_device.controls.dialogues import END
from handlens_device.controls.keys import Key
from handlens_device.drivers.registry import open_spectrometer
from handlens_device.fieldwork.keeper import Keeper
from handlens_device.handheld import Handheld
from handlens_device.installed_models import InstalledModels
from handlens_device.measuring.probe import Probe
from handlens_device.screen.view import Choice, Dial
from handlens_device.settings.measurement import CycleSettings
from handlens_device.settings.sections import Identification, Logging
from handlens_device.simulators import targets
from handlens_device.simulators.bench import simulated_instrument, typical_optics
from handlens_device.simulators.optics import Target
from handlens_device.surroundings import Surroundings
from handlens_device.system.clock import Clock
from handlens_device.system.disk import Disk

rock = cache(targets.synthetic)
WHITE, MYLAR = targets.white_panel(), targets.mylar_on_white()


# Simulated instruments that behave as an owner or a public client reports, for the contract suite.
ODD_UNITS = ("optosky, an owner's on USB", "neospectra, waiting for a hang-up", "asd, without a shutter")


GROUPS = {
    "White and checks": ("New white", "Check", "Duplicate", "Standard"),
    "Depth and tray": ("Go to", "Odd", "End of tray", "Shift", "Interval"),
    "Holes and samples": ("New hole", "Go on", "Hand", "Sample", "Kind"),
}


def skip_without_library(driver):
    """The handheld's own install, which the emulator runs, lacks this extra."""
    if driver == "nirquest":
        pytest.importorskip("seabreeze")


class CardWithRoom(Disk):
    room_mb = 5000.0
    is_in_memory = False

    def free_mb(self):
        return self.room_mb


def scaled(name, factor, offset=0.0):
    return Target(name, rock(name).wavelength_nm, rock(name).reflectance * factor + offset)


class Rig:
    """Time stands still until `wait` moves it. `views` and `cues` hold all that was shown and signalled."""

    def __init__(self, folder, instrument, driver):
        self.folder, self.instrument, self.driver = folder, instrument, driver
        self.now_s = 0.0
        self.views, self.cues = [], []
        self.on_view = lambda view: None
        self.running = ExitStack()

    def switch_on(self, warm_up_s=0, told_time=None, logging=None, **surroundings):
        """Nothing but the store is carried over from the run before."""
        self.running.close()
        keeper = self.running.enter_context(closing(Keeper(self.folder / "scans.sqlite")))
        self.store = keeper.store
        self.clock = Clock(self.folder, lambda: self.now_s)
        if told_time:
            self.clock.set(told_time, "tablet")
        probe = Probe(
            lambda: open_spectrometer(self.driver, self.instrument.port),
            CycleSettings(sample_averages=4, reference_averages=8, lamp_settle_s=0, warm_up_s=warm_up_s),
            self.store,
            self.clock,
            simulated=True,
            monotonic_s=lambda: self.now_s,
        )
        self.running.callback(probe.close)
        self.handheld = Handheld(
            probe,
            keeper,
            InstalledModels(self.folder, Identification(usb_folder=self.folder / "usb")),
            [self],
            Surroundings(self.clock, **{"battery_percent": lambda: None} | surroundings),
            settings=logging or Logging(),
        )
        self.handheld.signal = self.cues.append
        self.handheld.start()

    def show(self, view):
        self.views.append(view)
        self.on_view(view)

    @property
    def view(self):
        return self.views[-1]

    def wait(self, seconds):
        self.now_s += seconds
        self.handheld.serve()

    def press(self, *keys):
        for key in keys:
            self.handheld.inbox.put(key)
            self.handheld.serve()

    def scan(self, *things):
        for thing in things:
            self.instrument.optics.place(rock(thing) if isinstance(thing, str) else thing)
            self.press(Key.TRIGGER)

    def get_ready(self):
        """Take the white, and put off a wavelength check if one is asked for."""
        self.scan(WHITE)
        if self.view.left == "Later":
            self.press(Key.LEFT)

    def point_at(self, start):
        index = next(index for index, option in enumerate(self.view.body.options) if option.startswith(start))
        while self.view.body.selected != index:
            self.press(Key.RIGHT)

    def choose(self, start):
        self.point_at(start)
        self.press(Key.TRIGGER)

    def menu(self, start):
        """Choose an item of the menu, in whichever group it is."""
        self.press(Key.RIGHT)
        if group := next((group for group, starts in GROUPS.items() if start.startswith(starts)), None):
            self.choose(group)
        self.choose(start)

    def dial(self, text):
        """Enter a number, with its leading zeros and without its point, or a name followed by END."""
        if isinstance(self.view.body, Choice):
            self.choose(ANOTHER_DEPTH)
        for character in text:
            assert isinstance(self.view.body, Dial)
            while self.view.body.text[self.view.body.cursor] != character:
                self.press(Key.RIGHT)
            self.press(Key.TRIGGER)

    def start_hole(self, name=None, **numbers):
        self.menu("New hole")
        for field, text in ({"name": name + END} if name else {}).items() | numbers.items():
            self.choose(f"{field.title()}:")
            self.dial(text)
        self.choose("Start logging")

    def log(self, hole="DH001"):
        """The depths and strongest mineral of each scan that counts."""
        return [
            (scan.place.from_m, scan.place.to_m, scan.answers[0].answer["minerals"][0]["name"])
            for scan in self.store.hole(hole)
        ]


@contextmanager
def open_rig(folder, driver="optosky"):
    optics = replace(typical_optics(driver), offset_nm=-4.0, slope=0.002)
    with simulated_instrument(driver, optics, np.random.default_rng(1)) as instrument:
        rig = Rig(folder, instrument, driver)
        with rig.running:
            yield rig


def rewrite(store, statement):
    """Change rows as if they had been written so: with seals that fit."""
    store.query(statement)
    with store.writing() as connection:
        for table in ("scans", "readings", "instruments"):
            for row in connection.execute(f"SELECT * FROM {table}").fetchall():
                connection.execute(f"UPDATE {table} SET seal = ? WHERE id = ?", [seal_of(table, row), row["id"]])
