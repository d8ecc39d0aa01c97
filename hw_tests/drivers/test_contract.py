"""What every driver promises. With --port and --driver, this runs on a real instrument with its probe on the white.

Only the fixture knows whether the instrument is simulated.
"""

from contextlib import ExitStack, closing
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
from gpiozero import OutputDevice
from hw_tests.rig import ODD_UNITS, skip_without_library

from handlens.calibration.signal import covers_hydroxyl_bands, level_and_noise
from handlens.errors import InputError
from handlens_device.drivers import neospectra_transport, optosky
from handlens_device.drivers.registry import open_spectrometer
from handlens_device.drivers.spectrometer import InstrumentError
from handlens_device.measuring.cycle import ScanCycle
from handlens_device.settings.measurement import CycleSettings
from handlens_device.simulators import targets
from handlens_device.simulators.asd import GREETING, AsdSimulator
from handlens_device.simulators.bench import simulated_instrument, typical_optics
from handlens_device.simulators.loopback_server import LoopbackServer
from handlens_device.simulators.neospectra import NeoSpectraSimulator
from handlens_device.simulators.optosky import OptoskySimulator
from handlens_device.simulators.usb_cable import UsbCable
from handlens_device.system.pins import open_pins


def plug_in_odd_unit(driver, stack):
    """Return the port of one of ODD_UNITS, its optics, and what switches its lamp if it cannot."""
    arguments, set_lamp = (typical_optics(driver), np.random.default_rng(0)), None
    if driver == "optosky":
        unit = OptoskySimulator(*arguments, is_like_an_owners=True)
        cable, set_lamp = UsbCable(unit.respond, optosky.USB_IDS[0]), partial(setattr, unit.optics, "lamp_on")
    elif driver == "neospectra":
        unit = NeoSpectraSimulator(*arguments)
        cable = LoopbackServer(unit.respond, ports=2, waits_for_hang_up=True)
    else:
        unit = AsdSimulator(*arguments, shutter="refuses")
        cable = LoopbackServer(unit.respond, greeting=GREETING)
    return stack.enter_context(closing(cable)).port, unit.optics, set_lamp


@pytest.fixture(scope="module")
def rig(contract_driver, pytestconfig):
    port, byte_log, lamp_pin = (pytestconfig.getoption(name, None) for name in ("port", "byte_log", "lamp_pin"))
    driver, real, set_lamp, options = contract_driver.partition(",")[0], port is not None, None, {}
    with ExitStack() as stack, pytest.MonkeyPatch.context() as patch:
        if real and lamp_pin:
            lamp = OutputDevice(lamp_pin, pin_factory=stack.enter_context(closing(open_pins())))
            set_lamp = partial(setattr, stack.enter_context(lamp), "value")
        elif contract_driver in ODD_UNITS:
            port, optics, set_lamp = plug_in_odd_unit(driver, stack)
            # Each waits out a silence. The USB simulator has replied before the wait begins.
            options = {"timeout_s": 0.01} if driver == "optosky" else {}
            patch.setattr(neospectra_transport, "_FIRST_REPLY_S", 0.05)
        elif not real:
            skip_without_library(driver)
            unit = stack.enter_context(simulated_instrument(driver, typical_optics(driver), np.random.default_rng(0)))
            port, optics = unit.port, unit.optics
        if not real:
            optics.place(targets.white_panel())
        rig = SimpleNamespace(driver=driver)
        # The suite does not wait out the warm-up, so its limits allow for a lamp that is still drifting.
        settings = CycleSettings(warm_up_s=0, lamp_settle_s=5 if real else 0)

        def connect():
            spectrometer = stack.enter_context(open_spectrometer(driver, port, byte_log=byte_log, **options))
            rig.cycle = stack.enter_context(ScanCycle(spectrometer, settings, simulated=not real, set_lamp=set_lamp))

        rig.connect = connect
        connect()
        yield rig


@pytest.fixture
def cycle(rig):
    if rig.cycle.references_needed():
        rig.cycle.take_references()
    return rig.cycle


def test_it_says_what_it_is(rig):
    instrument = rig.cycle.spectrometer.instrument
    assert instrument.driver == rig.driver
    assert all(text and text.isprintable() for text in (instrument.model, instrument.serial_number))


def test_its_axis_runs_one_way_and_covers_the_hydroxyl_bands(rig):
    wavelength_nm = rig.cycle.spectrometer.instrument.wavelength_nm
    assert len(set(np.sign(np.diff(wavelength_nm)))) == 1
    assert covers_hydroxyl_bands(wavelength_nm), f"{wavelength_nm.min():.0f}-{wavelength_nm.max():.0f} nm"


def test_its_temperature_is_plausible_or_absent(rig):
    temperature_c = rig.cycle.read_temperature_c()
    assert temperature_c is None or -40 < temperature_c < 90


def test_a_reading_has_a_value_for_each_wavelength_and_says_how_it_was_taken(cycle):
    white, spectrometer = cycle.references.white, cycle.spectrometer
    reading = spectrometer.measure(white.exposure_ms, 2)
    assert reading.counts.shape == reading.saturated.shape == spectrometer.instrument.wavelength_nm.shape
    assert np.isfinite(reading.counts).all()
    assert (reading.averages, reading.exposure_ms, reading.gain) == (2, white.exposure_ms, white.gain)
    assert (reading.exposure_ms is None) == (spectrometer.exposure_limits_ms is None)


def test_the_white_is_lit_and_not_saturated(cycle):
    references = cycle.references
    # An ASD without a shutter has no dark, and so no reflectance, below 1000 nm.
    has_dark = ~references.dark.saturated | (cycle.spectrometer.instrument.wavelength_nm > 1000)
    assert references.usable()[has_dark].mean() > 0.9
    assert references.white.saturated.mean() < 0.01
    assert np.median(references.light_counts) > np.median(references.dark.counts)


def test_the_white_as_a_sample_is_a_flat_line_at_one(cycle):
    measurement = cycle.measure()
    swir = (measurement.wavelength_nm > 1400) & (measurement.wavelength_nm < 2400)
    assert np.nanpercentile(abs(measurement.references.relative_to_white(measurement.sample)[swir] - 1), 95) < 0.03
    assert cycle.faults(measurement) == []


def test_each_reading_is_fresh_and_averaging_lowers_noise_but_not_level(cycle):
    spectrometer, references = cycle.spectrometer, cycle.references

    def level_and_scatter(averages):
        first, second = (
            references.relative_to_white(spectrometer.measure(references.white.exposure_ms, averages)) for _ in range(2)
        )
        return level_and_noise(spectrometer.instrument.wavelength_nm, first / second * np.nanmedian(first))

    (level, noise), (averaged_level, averaged_noise) = level_and_scatter(1), level_and_scatter(16)
    assert 0 < averaged_noise < 0.7 * noise
    assert averaged_level == pytest.approx(level, abs=0.03)


def test_an_impossible_request_is_refused_and_does_no_harm(cycle):
    exposure_ms = cycle.references.white.exposure_ms
    for request in [(exposure_ms, 0), (exposure_ms, 10**6), (1e12, 1)]:
        with pytest.raises(InputError):
            cycle.spectrometer.measure(*request)
    assert cycle.spectrometer.measure(exposure_ms).averages == 1


def test_it_closes_twice_and_opens_again_as_the_same_instrument(rig, cycle):
    spectrometer = cycle.spectrometer
    cycle.close()
    spectrometer.close()
    spectrometer.close()
    try:
        with pytest.raises(InstrumentError):
            spectrometer.measure(cycle.references.white.exposure_ms)
    finally:
        rig.connect()
    again = rig.cycle.spectrometer.instrument
    assert again.serial_number == spectrometer.instrument.serial_number
    np.testing.assert_allclose(again.wavelength_nm, spectrometer.instrument.wavelength_nm, atol=0.1)
