"""The driver against literal bytes. Only the three counts are real values; the labels' wording is made up."""

import struct

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from handlens.calibration.panel import WhitePanel
from handlens.calibration.reading import Reading
from handlens.calibration.references import References
from handlens.errors import InputError
from handlens_device.drivers.nirone import Nirone, parse_number
from handlens_device.drivers.replay import ReplayTransport
from handlens_device.drivers.spectrometer import InstrumentError

MEASURE = (bytes.fromhex("58 4D 0D"), b"Measurement ready\r\n")
READ_THREE = bytes.fromhex("58 6D 30 2C 33 0D")
DARK_WHITE_SAMPLE = bytes.fromhex("27 31 72 43 9A B1 94 46 00 90 19 46")
BEGINS_WITH_CR_LF = bytes.fromhex("0D 0A 0A 46")
SERIAL = (b"h2\r", b"Serial: 1234\r\n")
POINTS = [(b"m\r", b"3\r\n")] * 2
PREPARE = [*POINTS, (b"St\r", b"T: 2.51e+01\r\n"), (b"St\r", b"T: 2.52e+01\r\n")]


def connect(*then, longest=b"Max: 1554 nm", **options):
    transcript = ReplayTransport(
        [
            (b"!\r", b"anything"),
            *[SERIAL] * 2,
            *[(b"h3\r", b"Min: 1550.0\r\n")] * 2,
            *[(b"h4\r", longest + b"\r\n")] * 2,
            *[(b"h0\r", b"S2.0\r\n")] * 2,
            (b"W0,1550.0\r", b"ok\r\n"),
            (b"W1,1552.0\r", b"ok\r\n"),
            (b"W2,1554.0\r", b"ok\r\n"),
            *POINTS,
            *[(b"E0\r", b"Time: 12\r\n")] * 2,
            *then,
        ],
        step_bytes=1,
    )
    return Nirone(transcript, **options), transcript


def read_twice(first, second=None):
    return [(READ_THREE, first), SERIAL, (READ_THREE, second or first)]


def test_connecting_reads_the_range_and_loads_the_list():
    driver, transcript = connect()
    assert (driver.instrument.model, driver.instrument.serial_number) == ("S2.0", "1234")
    assert driver.instrument.wavelength_nm.tolist() == [1550, 1552, 1554]
    assert not transcript.left


def test_real_values_give_their_known_reflectance():
    driver, transcript = connect(*PREPARE, MEASURE, *read_twice(DARK_WHITE_SAMPLE))
    reading = driver.measure(None)
    assert reading.counts == pytest.approx([242.192, 19032.8, 9828])
    assert (reading.temperature_c, reading.exposure_ms, list(transcript.left)) == (25.2, None, [])
    dark, white, sample = (Reading(np.array([value]), np.zeros(1, bool)) for value in reading.counts)
    references = References(dark, white, WhitePanel("ideal", ((1000, 1), (3000, 1))))
    assert references.relative_to_white(sample) == pytest.approx([0.5101], abs=1e-4)


def test_a_block_is_not_read_by_lines_and_scans_are_averaged_on_the_host():
    second = struct.pack("<3f", 1, 2, 3)
    driver, transcript = connect(
        *PREPARE, MEASURE, *read_twice(BEGINS_WITH_CR_LF * 3), SERIAL, MEASURE, *read_twice(second)
    )
    assert driver.measure(None, 2).counts == pytest.approx((8834.5127 + np.array([1, 2, 3])) / 2)
    assert not transcript.left


@pytest.mark.parametrize(
    ("first", "second", "message"),
    [(DARK_WHITE_SAMPLE, BEGINS_WITH_CR_LF * 3, "differ"), (struct.pack("<3f", 1, np.nan, 3), None, "not numbers")],
)
def test_a_block_that_cannot_be_believed_is_given_up(first, second, message):
    attempt = [*read_twice(first, second), SERIAL]
    driver, _ = connect(*PREPARE, MEASURE, *attempt * 3)
    with pytest.raises(InstrumentError, match=message):
        driver.measure(None)


def test_the_second_reading_can_be_left_out():
    driver, transcript = connect(*PREPARE, MEASURE, (READ_THREE, DARK_WHITE_SAMPLE), read_twice=False)
    assert (driver.measure(None).counts[2], list(transcript.left)) == (9828, [])


@pytest.mark.parametrize("reply", [b"", b"Lamp: 100\r\n"])
def test_the_lamp_commands_need_no_reply(reply):
    driver, transcript = connect((b"LI100\r", reply), SERIAL, (b"LI0\r", reply), SERIAL)
    driver.set_lamp(True)
    driver.set_lamp(False)
    assert not transcript.left


def test_the_lamp_is_told_to_go_out_even_when_no_reply_gets_back(direct):
    link = direct("nirone")
    link.driver.set_lamp(True)
    link.link.tamper = lambda request, reply: b""
    for call in (link.driver.read_temperature_c, lambda: link.driver.set_lamp(False)):
        with pytest.raises(InstrumentError, match="no reply"):
            call()
    assert not link.optics.lamp_on


def test_an_impossible_range_or_step_loads_nothing():
    with pytest.raises(InstrumentError, match="impossible range"):
        connect(longest=b"Max: 15")
    for step_nm in (0, -2, 10, np.nan):
        with pytest.raises(InputError, match="step_nm"):
            connect(step_nm=step_nm)


@pytest.mark.parametrize("unit", [{"after_block": b"\r\n"}, {"after_block": b"\n"}, {"acknowledges": False}])
def test_what_is_unknown_of_real_units_may_go_either_way(direct, unit):
    readings = []
    for link in (direct("nirone"), direct("nirone", unit)):
        link.driver.set_lamp(True)
        readings.append(link.driver.measure(None, 3).counts)
    np.testing.assert_array_equal(*readings)


def test_a_longer_list_left_in_the_unit_is_not_read(direct):
    link = direct("nirone", options={"step_nm": 50})
    link.simulator.respond(b"W10,2001.0\rW11,2002.0\r")
    assert link.driver.measure(None).counts.size == 10


@given(
    st.text(st.characters(codec="ascii"), max_size=12),
    st.floats(-1e4, 1e4, width=32),
    st.sampled_from(["{:.3f}", "{:.6e}"]),
)
def test_a_number_is_read_whatever_its_label(label, value, form):
    assert parse_number(f"{label}: {form.format(value)}\r\n".encode()) == pytest.approx(value, abs=0.01)


@given(st.binary(max_size=20) | st.text("0123456789.eE+-: nainf", max_size=12).map(str.encode))
def test_any_line_gives_a_finite_number_or_none(line):
    assert np.isfinite(parse_number(line) or 0)
