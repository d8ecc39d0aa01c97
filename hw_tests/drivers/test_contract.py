"""What every driver promises. With --port and --driver, this runs on a real instrument with its probe on the white.

Only the fixture knows whether the instrument is simulated.
"""

from contextlib import ExitStack
from types import SimpleNamespace

import numpy as np
import pytest

from handlens.calibration.signal import covers_hydroxyl_bands, level_and_noise
from handlens.errors import InputError
from handlens_device.drivers.registry import open_spectrometer
from handlens_device.drivers.spectrometer import InstrumentError
from handlens_device.measuring.cycle import ScanCycle
from handlens_device.settings.measurement import CycleSettings
from handlens_device.simulators import targets
from handlens_device.simulators.bench import simulated_instrument, typical_optics


@pytest.fixture(scope="module")
def rig(contract_driver, pytestconfig):
    port, byte_log = pytestconfig.getoption("port", None), pytestconfig.getoption("byte_log", None)
    real = port is not None
    with ExitStack() as stack:
        if not real:
            optics, rng = typical_optics(contract_driver), np.random.default_rng(0)
            instrument = stack.enter_context(simulated_instrument(contract_driver, optics, rng))
            instrument.optics.place(targets.white_panel())
            port = instrument.port
        rig = SimpleNamespace(driver=contract_driver)
        # The suite does not wait out the warm-up, so its limits allow for a lamp that is still drifting.
        settings = CycleSettings(warm_up_s=0, lamp_settle_s=5 if real else 0)

        def connect():
            spectrometer = stack.enter_context(open_spectrometer(contract_driver, port, byte_log=byte_log))
            rig.cycle = stack.enter_context(ScanCycle(spectrometer, settings, simulated=not real))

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
    assert references.usable().mean() > 0.9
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
