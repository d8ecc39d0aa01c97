"""The USB drivers through the real pyusb and seabreeze, on a simulated bus."""

import gc
from contextlib import closing

import numpy as np
import pytest

from handlens.errors import InputError
from handlens_device.drivers import optosky
from handlens_device.drivers.registry import open_spectrometer
from handlens_device.drivers.replay import replay
from handlens_device.drivers.spectrometer import InstrumentError
from handlens_device.simulators.bench import simulated_instrument
from handlens_device.simulators.faults import NO_FAULTS, Faults
from handlens_device.simulators.optics import OpticsSettings
from handlens_device.simulators.optosky import OptoskySimulator
from handlens_device.simulators.targets import grey
from handlens_device.simulators.usb_cable import UsbCable


@pytest.fixture
def cable():
    unit = OptoskySimulator(OpticsSettings(), np.random.default_rng(0), is_like_an_owners=True)
    with closing(UsbCable(unit.respond, optosky.USB_IDS[0])) as cable:
        yield cable


@pytest.fixture
def nirquest():
    pytest.importorskip("seabreeze")
    with simulated_instrument("nirquest", OpticsSettings(), np.random.default_rng(0)) as instrument:
        yield instrument


def test_an_optosky_is_claimed_lost_and_found_again_and_its_log_replays(cable, tmp_path):
    with open_spectrometer("optosky", cable.port, timeout_s=0.01, byte_log=tmp_path / "log") as spectrometer:
        assert (spectrometer.exposure_limits_ms, spectrometer.measure(20).counts.size) == ((1, 1000), 512)
        with pytest.raises(InstrumentError, match="another program"):
            open_spectrometer("optosky", cable.port)
        cable.unplug()
        with pytest.raises(InstrumentError, match="lost the spectrometer"):
            spectrometer.measure(20)
    assert replay(tmp_path / "log") == 3
    with pytest.raises(InstrumentError, match="no USB device has the id 0483:6666; the bus has nothing"):
        open_spectrometer("optosky", cable.port)
    cable.plug_in()
    cable.is_permitted = False
    with pytest.raises(InstrumentError, match="udev rule"):
        open_spectrometer("optosky", cable.port)


def test_the_wrong_driver_or_port_is_named(cable):
    pytest.importorskip("seabreeze")
    with pytest.raises(InstrumentError, match="2457:1026 or 2457:1028; the bus has 0483:6666"):
        open_spectrometer("nirquest", cable.port)
    with pytest.raises(InputError, match='its port is "usb"'):
        open_spectrometer("nirquest", "/dev/serial0")


def test_a_nirquest_gives_nothing_of_the_last_rock_and_cools_as_asked(nirquest):
    with open_spectrometer("nirquest", nirquest.port, detector_c=-12.5) as spectrometer:
        spectrometer.set_lamp(True)
        readings = []
        for reflectance in (0.9, 0.1, 0.1):
            nirquest.optics.place(grey(reflectance))
            readings.append(spectrometer.measure(10.4))
    assert readings[1].counts.mean() == pytest.approx(readings[2].counts.mean(), rel=0.01)
    assert (readings[1].exposure_ms, readings[1].detector_temperature_c) == (10, -12.5)


@pytest.mark.parametrize("faults", [Faults(drop_chance=1), Faults(busy_chance=1, busy_sweeps=1), None])
def test_a_nirquest_that_fails_is_an_error_and_opens_again(nirquest, faults):
    with open_spectrometer("nirquest", nirquest.port, timeout_s=0.01) as spectrometer:
        with pytest.raises(InstrumentError, match="another program"):
            open_spectrometer("nirquest", nirquest.port)
        nirquest.wire.faults = faults or NO_FAULTS
        if faults is None:
            nirquest.unplug()
        with pytest.raises(InstrumentError, match="cannot take a spectrum"):
            spectrometer.measure(1)
    nirquest.wire.faults = NO_FAULTS
    nirquest.plug_in()
    with open_spectrometer("nirquest", nirquest.port) as spectrometer:
        assert spectrometer.measure(1).counts.size == 512


def test_a_closed_nirquest_does_not_reset_the_unit_when_it_is_collected(nirquest, monkeypatch):
    resets = []
    monkeypatch.setattr(UsbCable, "reset_device", lambda cable, handle: resets.append(handle))
    open_spectrometer("nirquest", nirquest.port).close()
    gc.collect()
    assert len(resets) == 1


def test_a_nirquests_log_holds_its_calls_and_says_that_it_cannot_be_replayed(nirquest, tmp_path):
    with open_spectrometer("nirquest", nirquest.port, byte_log=tmp_path / "log") as spectrometer:
        spectrometer.measure(1)
    with pytest.raises(InputError, match="holds only its calls"):
        replay(tmp_path / "log")
