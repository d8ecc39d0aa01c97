"""Every screen, reached by working the real handheld through a day."""

from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import pytest
from hw_tests.rig import MYLAR, WHITE, CardWithRoom, open_rig, rock, scaled

from handlens.identification.findings import Mineral
from handlens.identification.wording import ADVICE, WARNINGS
from handlens.link.protocol import DEFAULT_PORT
from handlens.spectra.place import Position
from handlens_device.controls.dialogues import END
from handlens_device.controls.keys import Key
from handlens_device.drivers.registry import open_spectrometer
from handlens_device.drivers.spectrometer import InstrumentError
from handlens_device.last_screen import cannot_start
from handlens_device.link.access import Access
from handlens_device.link.identity import load_identity
from handlens_device.link.service import LinkMenu
from handlens_device.screen.view import LinkState
from handlens_device.screen.wording import sentence
from handlens_device.simulators.optics import Target
from handlens_device.simulators.pseudo_terminal import PseudoTerminal


def mixed(*names):
    return Target("mixture", WHITE.wavelength_nm, np.mean([rock(name).reflectance for name in names], axis=0))


def every_screen(folder):
    """Yield names and views."""
    with open_rig(folder) as rig:
        yield from _morning(rig)
        yield from _hole(rig)
        yield from _answers(rig)
        yield from _link(rig)
        yield from _troubles(rig)
    yield "cannot-start", cannot_start("/var/lib/handlens/scans.sqlite is not a Handlens scan store")


def _morning(rig):
    fix = [None]
    rig.switch_on(
        warm_up_s=120, gps_position=lambda: fix[0], disk=CardWithRoom(rig.folder, 200), battery_percent=lambda: 82
    )
    rig.handheld.link_state = lambda: LinkState.WAITING
    yield "warm-up", rig.view
    fix[0] = Position(-23.5, -69.1, 2400, 4.5)
    rig.clock.set(datetime(2026, 6, 1, 9, 41, tzinfo=UTC), "gps")
    rig.wait(120)
    yield "white-asked", rig.view
    dusty = replace(WHITE, reflectance=0.85 * WHITE.reflectance + 0.15 * rock("kaolinite").reflectance)
    rig.scan(dusty)
    yield "white-measuring", rig.views[-2]
    yield "white-taken", rig.view
    rig.press(Key.LEFT)
    yield "ready", rig.view
    rig.scan("talc")
    rig.menu("New white")
    rig.scan(WHITE)
    yield "white-was-wrong", rig.view
    rig.menu("Sample number")
    rig.dial("000001")
    rig.menu("Check wavelengths")
    rig.wait(5)
    rig.scan("calcite")
    yield "check-refused", rig.view
    rig.scan(MYLAR)
    rig.menu("Check wavelengths")
    yield "check-asked", rig.view
    rig.scan(MYLAR)
    yield "check-done", rig.view
    rig.scan("kaolinite")
    yield "scan-measuring", rig.views[-2]
    yield "spot-one-mineral", rig.view
    rig.menu("Details")
    yield "details-1", rig.view
    rig.press(Key.RIGHT)
    yield "details-2", rig.view
    rig.press(Key.TRIGGER)
    rig.menu("Sample number")
    yield "sample-number", rig.view
    rig.press(Key.BACK)


def _hole(rig):
    rig.menu("New hole")
    yield "hole-form", rig.view
    rig.choose("Name")
    yield "hole-name", rig.view
    yield "hole-name-longest", replace(rig.view, body=replace(rig.view.body, text="WMW-2026-DD-0142⏎", cursor=16))
    rig.press(Key.BACK)
    rig.choose("Start:")
    yield "hole-start-nearby", rig.view
    rig.dial("012")
    yield "hole-start-depth", rig.view
    rig.dial("000")
    rig.choose("Start logging")
    yield "hole-started", rig.view
    rig.scan("alunite", mixed("muscovite", "chlorite"))
    yield "hole-mixture", rig.view
    rig.press(Key.LEFT)
    yield "rescan", rig.view
    rig.press(Key.LEFT, Key.RIGHT)
    yield "menu-1", rig.view
    rig.point_at("Shut down")
    yield "menu-2", rig.view
    for group in ("Depth and tray", "Holes and samples", "Backup", "White and checks"):
        rig.choose(group)
        yield f"menu-{group.split()[0].lower()}", rig.view
        rig.press(Key.BACK)
    rig.choose("White and checks")
    rig.choose("Duplicate")
    yield "duplicate", rig.view
    rig.press(Key.LEFT)
    rig.menu("Standard")
    rig.scan("pyrophyllite")
    yield "standard", rig.view
    rig.menu("Undo")
    yield "undo", rig.view
    rig.press(Key.RIGHT)
    yield "undone", rig.view
    rig.menu("Skip")
    yield "skip-why", rig.view
    rig.choose("Core lost")
    yield "skipped", rig.view
    rig.scan("calcite", "gypsum")
    yield "tray-end", rig.view
    rig.press(Key.TRIGGER)
    yield "tray-end-after-trigger", rig.view
    rig.press(Key.LEFT)
    yield "tray-end-no", rig.view
    rig.choose("Shift")
    yield "shift-true-depth", rig.view
    rig.dial("012600")
    rig.point_at("123-124")
    yield "shift-from-where", rig.view
    rig.press(Key.TRIGGER)
    yield "shift-confirm", rig.view
    rig.press(Key.RIGHT)
    yield "shift-gap", rig.view
    rig.press(Key.LEFT)
    yield "shifted", rig.view
    rig.menu("Odd interval")
    yield "odd-interval", rig.view
    rig.dial("012640")
    yield "odd-interval-set", rig.view
    rig.menu("Interval, spots")
    rig.choose("Spots")
    rig.dial("3")
    rig.choose("Save")
    rig.scan("talc", "talc")
    yield "mean-of-spots", rig.view
    rig.menu("Go on with a hole")
    yield "which-hole", rig.view
    rig.press(Key.BACK)
    rig.menu("New hole")
    rig.choose("Name:")
    rig.dial(f"DH001{END}")
    rig.choose("Start:")
    rig.dial("012000")
    rig.choose("Start logging")
    yield "log-again", rig.view
    rig.press(Key.RIGHT)
    yield "replacing", rig.view
    rig.menu("Hand samples")
    rig.dial("000002")
    yield "hand-samples", rig.view
    rig.press(Key.RIGHT)
    yield "menu-way-back", rig.view
    rig.press(Key.BACK)


def _answers(rig):
    """The model cannot be made to give every answer to order, so some are written into real results."""

    def answering(view, **changes):
        return replace(view, body=replace(view.body, answer=replace(view.body.answer, **changes)))

    rig.scan(mixed("muscovite", "chlorite", "calcite"))
    three = [
        Mineral(None, "white mica", 0.91),
        Mineral("montmorillonite", "smectite", 0.74),
        Mineral(None, "carbonate", 0.62),
    ]
    yield "three-minerals", answering(rig.view, status="identified", minerals=three, flags=[])
    yield "group-only", answering(rig.view, status="identified", minerals=three[:1], flags=[])
    for flag in WARNINGS:
        yield f"warning-{flag}", answering(rig.view, status="identified", minerals=three[1:], flags=[flag])
    crowded = answering(rig.view, status="identified", minerals=three, flags=["off_list", "wet"])
    alert = replace(crowded.status, alert="Disk nearly full: 96 MB left")
    fullest = replace(alert, position=None, time=None, battery_percent=100)
    yield "status-fullest", replace(crowded, status=fullest)
    plain = replace(crowded.status, simulated=False, link=LinkState.LINKED)
    yield "status-real", replace(crowded, status=replace(plain, battery_percent=9))
    yield "status-no-gauge", replace(crowded, status=replace(plain, battery_percent=None, battery_is_low=False))
    yield "most-crowded", replace(crowded, status=alert, prompt="Scan WMW-2026-DD-0142 1204.25-1205.25 m, spot 2 of 3")
    rig.scan(scaled("calcite", 0.02, 0.3))
    for status, advice in ADVICE.items():
        yield f"decline-{status}", answering(rig.view, status=status, advice=advice, minerals=[], flags=[])
    rig.scan(scaled("kaolinite", 1, 1.2))
    yield "fault-saturated", rig.view
    rig.scan(scaled("kaolinite", 0.02))
    yield "fault-low-signal", rig.view


def _link(rig):
    identity, access = load_identity(rig.folder), Access(rig.folder)
    rig.handheld.link_items = LinkMenu(identity, access, "10.42.0.1", DEFAULT_PORT).items
    rig.menu("Link and models")
    yield "link-menu", rig.view
    rig.choose("Pair")
    yield "pairing", rig.view
    yield "pairing-widest", replace(rig.view, body=replace(rig.view.body, groups=("WWWW",) * 5))
    access.pair(rig.view.body.groups[-1], "Core shed tablet")
    rig.wait(0)
    yield "paired", rig.view
    rig.menu("Link and models")
    rig.choose("Unpair")
    rig.choose("Core shed")
    yield "unpair", rig.view
    rig.press(Key.RIGHT)
    rig.menu("Link and models")
    rig.choose("Install")
    yield "usb-no-model", rig.view
    (stick := rig.folder / "usb" / "STICK").mkdir(parents=True)
    (stick / "deposit.bundle").touch()
    rig.menu("Link and models")
    rig.choose("Install")
    rig.choose("deposit")
    yield "usb-model-refused", rig.view
    rig.menu("Link and models")
    rig.choose("Model in use")
    yield "model-in-use", rig.view
    rig.menu("Kind of deposit")
    yield "deposit-menu", rig.view
    rig.choose("Any ground")
    yield "deposit-chosen", rig.view


def _troubles(rig):
    rig.on_view = lambda view: view.prompt or rig.handheld.inbox.put(Key.TRIGGER)
    rig.scan("gypsum")
    rig.on_view = lambda view: None
    yield "press-while-busy", rig.view
    rig.press(Key.BACK)
    rig.wait(1900)
    yield "white-expired", rig.view
    rig.scan(scaled("chlorite", 0.5))
    yield "white-refused", rig.view
    rig.menu("Lamp or probe changed")
    yield "white-forget-asked", rig.view
    rig.press(Key.RIGHT)
    yield "white-forgotten", rig.view
    rig.scan(WHITE)
    rig.handheld.surroundings.disk.room_mb = 10
    rig.scan("talc")
    yield "disk-full", rig.view
    rig.handheld.surroundings.disk.room_mb = 5000
    rig.instrument.unplug()
    rig.scan("talc")
    yield "scan-not-saved", rig.view
    rig.wait(5)
    rig.press(Key.TRIGGER)
    yield "no-spectrometer", rig.view
    with PseudoTerminal(lambda received: b"") as silent, pytest.raises(InstrumentError) as failure:
        open_spectrometer("optosky", silent.port, timeout_s=0.01)
    words = sentence(failure.value).replace(silent.port, "/dev/serial0")
    yield "no-reply", replace(rig.view, body=replace(rig.view.body, text=words))
    rig.menu("Shut down")
    yield "shut-down", rig.view
    rig.press(Key.RIGHT)
    rig.wait(0)
    yield "shutting-down", rig.view
    rig.switch_on(battery_is_low=lambda: True)
    rig.wait(0)
    yield "battery-low", rig.view
