"""The driver against literal bytes. The commands are the vendor's examples; the replies are constructed."""

import struct

import numpy as np
import pytest
from hw_tests.rig import rock
from hypothesis import given
from hypothesis import strategies as st

from handlens import identify
from handlens.calibration.errors import CalibrationError
from handlens_device.drivers.asd import AsdSpectrometer
from handlens_device.drivers.asd_replies import skip_text
from handlens_device.drivers.replay import ReplayTransport
from handlens_device.drivers.spectrometer import InstrumentError
from handlens_device.measuring.cycle import ScanCycle
from handlens_device.settings.measurement import CycleSettings

STARTS_AT_350 = bytes.fromhex(
    "00 00 00 64 00 00 00 00 53 74 61 72 74 69 6E 67 57 61 76 65 6C 65 6E 67 74 68 00 00 00 00 00 00 00 00 00 00 00 00"
    "40 75 E0 00 00 00 00 00 00 00 00 00"
)
OPTIMISED = bytes.fromhex("00 00 00 64 00 00 00 00 00 00 00 01 00 00 01 F4 00 00 01 2C 00 00 08 00 00 00 08 00")
VALUE_12345_5 = bytes.fromhex("46 40 E6 00")
OPEN, CLOSE = ((b"IC,2,3,%d" % shut, struct.pack(">5i", 100, 0, 2, 3, shut)) for shut in (0, 1))


def parameter(name, value):
    return b"INIT,0," + name, struct.pack(">2i30sdi", 100, 0, name, value, 0)


FENCE = parameter(b"SerialNumber", 18001)


def spectrum(changes=None, at_2200=VALUE_12345_5):
    header = {0: 100, 2: 10, 16: 1, 40: 500, 41: 2048, 56: 300, 57: 2048} | (changes or {})
    reply = struct.pack(">64i", *(header.get(index, 0) for index in range(64))) + struct.pack(">f", 7) * 2151
    return reply[:7656] + at_2200 + reply[7660:]


LIT = spectrum({2: 1})[:1000] + VALUE_12345_5 + spectrum()[1004:]


def connect(*then, kind=13, last_nm=2500):
    twice = [
        FENCE,
        (b"INIT,0,StartingWavelength", STARTS_AT_350),
        parameter(b"EndingWavelength", last_nm),
        parameter(b"VEndingWavelength", 1000),
        parameter(b"S1EndingWavelength", 1830),
    ]
    transcript = ReplayTransport(
        [
            (b"", b"Hello"),
            (b"", b""),
            (b"V", b" again\r\n\0" + struct.pack(">2i30sdi", 100, 0, b"TCPServer\0junk", 3.0, kind)),
            (b"RESTORE,1", (100).to_bytes(4).ljust(7616, b"\0")),
            *(exchange for exchange in twice for _ in range(2)),
            OPEN,
            *then,
        ],
        step_bytes=1000,
    )
    return AsdSpectrometer(transcript), transcript


def test_connecting_survives_a_late_greeting_and_reads_the_axis():
    driver, transcript = connect()
    assert (driver.instrument.model, driver.instrument.serial_number) == ("TCPServer", "18001")
    assert driver.instrument.wavelength_nm[[0, 1850, -1]].tolist() == [350, 2200, 2500]
    assert not transcript.left


def test_optimising_and_acquiring():
    driver, transcript = connect((b"OPT,7", OPTIMISED), (b"A,1,10", spectrum({52: 1})))
    driver.choose_own_gain()
    reading = driver.measure(None, 10)
    assert (reading.counts[1849:1852].tolist(), reading.gain) == ([7, 12345.5, 7], "1,500,300,2048,2048")
    assert driver.instrument.wavelength_nm[reading.saturated][[0, -1]].tolist() == [1831, 2500]
    assert not transcript.left


def test_the_shutter_gives_a_dark_for_the_visible_detector_only():
    driver, transcript = connect(CLOSE, (b"A,1,10", spectrum({36: 1})), OPEN, (b"A,1,1", LIT))
    dark = driver.measure_own_dark(10)
    assert (dark.counts.tolist(), dark.saturated.any()) == ([7] * 651 + [0] * 1500, False)
    assert not transcript.left


@pytest.mark.parametrize("shutter", ["refuses", "pretends"])
def test_a_unit_without_a_shutter_names_rocks_from_the_infrared_alone(direct, shutter):
    link = direct("asd", {"shutter": shutter})
    cycle = ScanCycle(link.driver, CycleSettings(4, 4, lamp_settle_s=0, warm_up_s=0), simulated=True)
    for _ in range(2):
        cycle.take_references()
    link.optics.place(rock("kaolinite"))
    measurement = cycle.measure()
    np.testing.assert_array_equal(np.isnan(measurement.reflectance), measurement.wavelength_nm <= 1000)
    assert cycle.faults(measurement) == []
    assert identify(measurement.wavelength_nm, measurement.reflectance).minerals[0].name == "kaolinite"


def test_the_shutter_is_opened_after_a_failed_dark():
    driver, transcript = connect(CLOSE, *[(b"A,1,10", b""), FENCE] * 3, OPEN)
    with pytest.raises(InstrumentError, match="no reply"):
        driver.measure_own_dark(10)
    assert not transcript.left


@pytest.mark.parametrize("reply", [b"Trigger" + spectrum(), spectrum() + b"Trigger"], ids=["before", "after"])
def test_the_probes_trigger_beside_a_reply_is_ignored(reply):
    driver, _ = connect((b"A,1,10", reply))
    assert driver.measure(None, 10).counts[1850] == 12345.5


BAD = {
    "mixed into": spectrum()[:4000] + b"Trigger" + spectrum()[4000:],
    "stays busy": spectrum({0: 200, 1: -1}),
    "code 700, detail -21": spectrum({0: 700, 1: -21}),
    "cooler": spectrum({48: 2}),
    "impossible values": spectrum(at_2200=struct.pack(">f", np.nan)),
    "holds impossible": spectrum({2: 25}),
    "incomplete": spectrum()[:-4],
}


@pytest.mark.parametrize("message", BAD)
def test_a_bad_spectrum_is_asked_for_again_and_then_given_up(message):
    driver, _ = connect(*[(b"A,1,10", BAD[message]), FENCE] * 3, (b"A,1,10", spectrum()))
    with pytest.raises(InstrumentError, match=message):
        driver.measure(None, 10)
    assert driver.measure(None, 10).counts[1850] == 12345.5


def test_a_failed_optimisation_is_the_geologists_to_mend():
    driver, _ = connect((b"OPT,7", struct.pack(">7i", 800, -16, 0, 0, 0, 0, 0)))
    with pytest.raises(CalibrationError, match="light the lamp"):
        driver.choose_own_gain()


@pytest.mark.parametrize("unit", [{"kind": 5}, {"last_nm": 1800}])
def test_a_unit_whose_layout_is_not_confirmed_is_refused(unit):
    with pytest.raises(InstrumentError, match="full-range"):
        connect(**unit)


def test_the_simulator_sends_the_same_bytes(direct):
    simulator = direct("asd").simulator
    assert simulator.respond(b"INIT,0,StartingWavelength") == STARTS_AT_350
    assert [len(simulator.respond(each)) for each in (b"V", b"RESTORE,1", b"OPT,7", b"A,1,10")] == [50, 7616, 28, 8860]
    assert simulator.respond(CLOSE[0]) == CLOSE[1]


@given(st.text(st.characters(min_codepoint=32, max_codepoint=126), max_size=30), st.booleans(), st.binary(max_size=30))
def test_a_reply_is_found_after_any_text(text, terminated, body):
    reply = (100).to_bytes(4) + body
    assert skip_text(text.encode() + b"\0" * terminated + reply) == reply


@given(st.binary(max_size=12))
def test_whatever_is_found_begins_with_a_result_code(received):
    assert int.from_bytes(skip_text(received)[:4]) in range(0, 1000, 100)
