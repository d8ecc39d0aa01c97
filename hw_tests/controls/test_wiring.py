"""The firmware as the service runs it, on gpiozero's mock pins and a recorded SPI bus."""

from contextlib import contextmanager
from dataclasses import replace

import pytest
from hw_tests.rig import WHITE, rock
from hw_tests.waiting import wait_until

from handlens.errors import HandlensError
from handlens_device.controls.buttons import buttons
from handlens_device.controls.feedback import Cue, feedback
from handlens_device.controls.keys import Inbox, Key
from handlens_device.controls.trigger import Trigger
from handlens_device.doctor import Doctor
from handlens_device.firmware import assemble
from handlens_device.last_screen import cannot_start
from handlens_device.screen.layout import render
from handlens_device.settings.reading import parse_settings
from handlens_device.settings.sections import Pins
from handlens_device.system.battery import battery_line

PINS = Pins()


class Bus:
    """Takes what spidev takes, and keeps the data that was sent after the last command."""

    def __init__(self, pins):
        self.pixels = bytearray()
        self._data_line = pins.pin(PINS.display_dc)

    def open(self, port, device):
        assert (port, device) == (0, 0)

    def writebytes(self, data):
        assert len(data) <= 4096
        self.pixels = self.pixels + bytes(data) if self._data_line.state else bytearray()

    def close(self):
        pass


def settings_for(rig, more=""):
    return parse_settings(f"""
        instrument = {{ port = "{rig.instrument.port}", simulated = true }}
        measurement = {{ lamp_settle_s = 0, warm_up_s = 0, reference_averages = 8 }}
        storage = {{ data_folder = "{rig.folder}" }}
        {more}""")


@contextmanager
def held(pin):
    pin.drive_low()
    yield
    pin.drive_high()


def test_pins_in_and_pixels_out(off, pins):
    bus, optics = Bus(pins), off.instrument.optics
    settings = settings_for(off, 'display = { controller = "st7789" }\npins = { lamp = 27 }')
    lamp, expose = pins.pin(27), optics.expose

    def expose_under_the_wired_lamp(*arguments):
        optics.lamp_on = bool(lamp.state)
        return expose(*arguments)

    optics.expose = expose_under_the_wired_lamp
    with assemble(settings, Inbox(), pins, bus=bus) as handheld:
        handheld.displays.append(off)
        handheld.start()
        for pin, target in ((PINS.trigger, WHITE), (PINS.left, WHITE), (PINS.trigger, rock("talc"))):
            optics.place(target)
            with held(pins.pin(pin)):
                pass
            handheld.serve()
        assert off.view.body.answer.minerals[0].name == "talc"
        assert bus.pixels == render(off.view).tobytes()
        assert (lamp.state, pins.pin(PINS.backlight).state) == (True, True)
        wait_until(lambda: any(state.state for state in pins.pin(PINS.buzzer).states))
    assert not lamp.states[-1].state


def test_the_default_settings_switch_both_the_usual_pin_and_the_instruments_own_line(off, pins):
    settings = settings_for(off)
    settings = replace(settings, instrument=replace(settings.instrument, simulated=False))
    with assemble(settings, Inbox(), pins, off) as handheld:
        handheld.start()
        assert (pins.pin(27).state, off.instrument.optics.lamp_on) == (True, True)
        off.instrument.unplug()
        off.handheld = handheld
        off.press(Key.TRIGGER)
        assert not pins.pin(27).state


def test_a_failure_to_start_is_shown_on_the_display(off, pins):
    (off.folder / "scans.sqlite").mkdir()
    bus, settings = Bus(pins), settings_for(off, 'display = { controller = "st7789", upside_down = true }')
    (inbox := Inbox()).put(Key.QUIT)
    with (
        pytest.raises(HandlensError, match="cannot open the scan store") as error,
        assemble(settings, inbox, pins, bus=bus),
    ):
        pass
    assert bus.pixels == render(cannot_start(error.value)).rotate(180).tobytes()


def test_taps_and_holds(pins):
    keys = []
    with buttons(pins, PINS, keys.append, back_hold_s=0.01, power_hold_s=0.01):
        for pin, key in ((PINS.left, Key.BACK), (PINS.right, Key.POWER), (PINS.trigger, Key.TRIGGER)):
            with held(pins.pin(pin)):
                wait_until(lambda key=key: key in keys)
    with buttons(pins, PINS, keys.append, back_hold_s=600, power_hold_s=600):
        for pin in (PINS.left, PINS.right):
            with held(pins.pin(pin)):
                pass
    assert keys == [Key.BACK, Key.POWER, Key.TRIGGER, Key.LEFT, Key.RIGHT]


def test_a_pin_that_does_not_exist(pins):
    with pytest.raises(HandlensError, match="GPIO 99 for the trigger"):
        Trigger(pins, 99)


@pytest.mark.parametrize("sound", [True, False])
def test_a_doubt_is_two_pulses(pins, sound):
    def pulses(pin):
        return sum(bool(state.state) for state in pins.pin(pin).states)

    with feedback(pins, PINS, sound=sound) as signal:
        signal(Cue.DOUBT)
        wait_until(lambda: (pulses(PINS.led), pulses(PINS.buzzer)) == (2, 2 * sound))


def test_a_dip_of_the_battery_is_ignored_and_a_flat_one_shuts_down(off, pins):
    with battery_line(pins, 26, "low", lasting_s=600) as is_low, held(pins.pin(26)):
        assert not is_low()
    with battery_line(pins, 26, "high", lasting_s=0.01) as is_low:
        off.switch_on(battery_is_low=is_low)
        off.wait(0)
        assert off.handheld.stopped_by is None
        pins.pin(26).drive_high()
        assert (off.handheld.run(), off.view.body.title) == (Key.POWER, "Battery low")


def test_the_doctor_tries_every_part(off, pins):
    settings = settings_for(off, "pins = { low_battery = 26, lamp = 27 }")
    pins.pin(PINS.left).pull = "up"
    pins.pin(PINS.left).drive_low()
    pins.pin(PINS.left)._set_pull = lambda pull: None  # shorted to ground
    lamp = pins.pin(27)
    doctor = Doctor(settings, lambda: pins, root=off.folder, bus=Bus(pins))
    findings = {finding.part: finding for finding in doctor.findings()}
    assert [state.state for state in lamp.states][-2:] == [True, False]
    assert "left button read as pressed" in findings["buttons"].text
    parts = ["model", "store", "spectrometer", "pins", "display", "LED, buzzer", "lamp", "battery"]
    assert [findings[part].grade for part in parts] == ["ok"] * len(parts)
    assert [findings[part].grade for part in ("wavelengths", "GPS", "clock", "service")] == ["note"] * 4
