"""The last screen stays lit while it is to be read."""

from types import SimpleNamespace

import pytest
from hw_tests.controls.test_wiring import PINS, Bus, settings_for

from handlens.errors import HandlensError
from handlens_device import last_screen
from handlens_device.controls.keys import Inbox, Key
from handlens_device.firmware import assemble
from handlens_device.screen.layout import render
from handlens_device.settings.reading import read_settings


@pytest.fixture
def waits(monkeypatch, pins):
    """For each wait on a last screen: its length, and which pins were driven high."""
    waits = []

    def note_and_quit(inbox, timeout_s):
        high = {pin for pin in range(2, 28) if pins.pin(pin).function == "output" and pins.pin(pin).state}
        waits.append(SimpleNamespace(length_s=timeout_s, high=high - {PINS.display_dc}))
        return Key.QUIT

    monkeypatch.setattr(Inbox, "get", note_and_quit)
    return waits


def test_a_failure_to_start_stays_lit(off, pins, waits):
    (off.folder / "scans.sqlite").mkdir()
    with pytest.raises(HandlensError), assemble(settings_for(off), Inbox(), pins, bus=Bus(pins)):
        pass
    [wait] = waits
    assert (wait.length_s > 30, wait.high) == (True, {PINS.backlight, PINS.display_reset})


@pytest.mark.parametrize(("stopped_by", "count"), [(Key.POWER, 1), (Key.QUIT, 0)])
def test_the_reason_for_turning_off_stays_lit_and_the_lamp_does_not(off, pins, waits, stopped_by, count):
    with assemble(settings_for(off, "pins = { lamp = 27 }"), Inbox(), pins, bus=Bus(pins)) as handheld:
        pins.pin(27).state = True
        handheld.stopped_by = stopped_by
    assert [wait.high for wait in waits] == [{PINS.backlight, PINS.display_reset}] * count


def show_mistake(text, tmp_path, pins):
    (path := tmp_path / "handlens.toml").write_text(text)
    with pytest.raises(HandlensError) as mistake:
        read_settings(path)
    last_screen.show_mistake_in_settings(path, mistake.value, pins, bus := Bus(pins))
    return bus, str(mistake.value).removeprefix(f"{path}: ")


@pytest.mark.parametrize(
    "text",
    [
        '[pins]  # BCM\nbacklight = 12\n[logging]\nspots = three\n[display]\ncontroller = "st7789"',
        'pins.backlight = 12\nlogging.spots = 30\ndisplay = { controller = "st7789" }',
    ],
)
def test_a_mistake_in_the_settings_is_shown_through_the_wiring_that_they_give(tmp_path, pins, waits, text):
    bus, cause = show_mistake(text, tmp_path, pins)
    assert [wait.high for wait in waits] == [{12, PINS.display_reset}]
    assert bus.pixels == render(last_screen.cannot_start(f"in the settings, {cause}")).tobytes()


@pytest.mark.parametrize("text", ["[pins]\nbacklight = twelve", "[pins\nbacklight = 12", "[pin]\nbacklight = 12"])
def test_no_pin_is_driven_when_the_mistake_is_in_the_wiring(tmp_path, pins, waits, text):
    bus, _ = show_mistake(text, tmp_path, pins)
    assert (bus.pixels, waits) == (b"", [])
