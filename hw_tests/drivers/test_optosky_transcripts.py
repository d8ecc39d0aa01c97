"""The driver against literal bytes.

Only VENDOR_ACQUIRE is a vendor example. The rest is constructed from the protocol's rules, and none is a capture.
"""

import struct

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from handlens.errors import InputError
from handlens_device.drivers.optosky import OptoskyATP
from handlens_device.drivers.optosky_frames import Command, encode, find_frame
from handlens_device.drivers.replay import ReplayTransport
from handlens_device.drivers.spectrometer import InstrumentError
from handlens_device.simulators.optics import OpticsSettings
from handlens_device.simulators.optosky import OptoskySimulator

ASK_MODEL = "AA 55 00 04 03 07"
ASK_SERIAL = "AA 55 00 04 04 08"
ASK_ATTRIBUTES = "AA 55 00 04 46 4A"
ASK_PIXELS = "AA 55 00 04 0A 0E"
PIXELS_512 = "AA 55 00 06 0A 02 00 12"
ASK_TEMPERATURE = "AA 55 00 04 13 17"
MINUS_TEN = "AA 55 00 09 13 2D 31 30 2E 30 08"
AVERAGE_TEN = "AA 55 00 06 28 00 0A 38"
AVERAGES_SET = "AA 55 00 05 28 00 2D"
LAMP_HIGH, LAMP_LOW = "AA 55 00 05 60 01 66", "AA 55 00 05 60 00 65"
VENDOR_ACQUIRE = "AA 55 00 06 1E 00 01 25"
ACQUIRE_20_MS = "AA 55 00 06 1E 00 14 38"
ACQUIRE_20000_US = "AA 55 00 08 1E 00 00 4E 20 94"
FOUR_PIXELS = "AA 55 00 0D 1E 00 03 E8 AA 55 FF FF 00 00 13"
BUSY = "AA 55 00 05 1E FF 22"
ASK_COEFFICIENTS = "AA 55 00 06 55 00 01 5C"
COEFFICIENTS = "AA 55 00 24 55 00 01" + " 00" * 20 + " 80 B9 00 00 50 40 00 00 61 44 E8"
ASK_LONGEST, ASK_SHORTEST = "AA 55 00 04 42 46", "AA 55 00 04 43 47"
ASK_BENCH, ASK_BOARD = "AA 55 00 04 35 39", "AA 55 00 04 01 05"
SILENCE = ""


def frame(command, data):
    return encode(command, data).hex()


MODEL = frame(0x03, b"ATP8000\0\0\0\0")
BENCH_WARM = frame(0x35, b"031.5")
PREPARE = [(ASK_TEMPERATURE, MINUS_TEN), (ASK_BENCH, BENCH_WARM), (AVERAGE_TEN, AVERAGES_SET)]


def connect(*then, changes=None, trial=None, **options):
    """`changes` maps a request to the replies that it gets, one for each time that it is sent. So does `trial`."""
    replies = {
        ASK_MODEL: [MODEL],
        ASK_SERIAL: [frame(0x04, b"A1234567")],
        ASK_ATTRIBUTES: [frame(0x46, bytes(4))],
        ASK_PIXELS: [frame(0x0A, b"\0\4")],
        ASK_COEFFICIENTS: [COEFFICIENTS],
        ASK_LONGEST: [frame(0x42, b"\0\x32")],
        ASK_SHORTEST: [frame(0x43, b"\0\1")],
        **(trial or {}),
        ASK_TEMPERATURE: [MINUS_TEN],
        ASK_BENCH: [BENCH_WARM],
    } | (changes or {})
    exchanges = [*((request, reply) for request in replies for reply in replies[request]), *then]
    transcript = ReplayTransport([tuple(map(bytes.fromhex, exchange)) for exchange in exchanges], step_bytes=3)
    return OptoskyATP(transcript, timeout_s=0.05, **options), transcript


def test_connecting_reads_the_identity_and_the_axis():
    driver, transcript = connect(changes={ASK_PIXELS: [PIXELS_512]})
    assert (driver.instrument.model, driver.instrument.serial_number) == ("ATP8000", "A1234567")
    assert driver.instrument.wavelength_nm[[0, 256, 511]] == pytest.approx([900, 1716, 2497], abs=0.01)
    assert driver.exposure_limits_ms == (1, 50)
    assert not transcript.left


@pytest.mark.parametrize(("exposure_ms", "request_"), [(1, VENDOR_ACQUIRE), (20.3, ACQUIRE_20_MS)])
def test_a_spectrum_is_read_by_length_through_a_false_frame_start(exposure_ms, request_):
    driver, transcript = connect(*PREPARE, (request_, FOUR_PIXELS))
    reading = driver.measure(exposure_ms, averages=10)
    assert reading.counts.tolist() == [1000, 43605, 65535, 0]
    assert reading.saturated.tolist() == [False, False, True, False]
    assert (reading.exposure_ms, reading.averages, reading.detector_temperature_c) == (round(exposure_ms), 10, -10)
    assert not transcript.left


def test_four_bytes_of_microseconds():
    changes = {
        ASK_ATTRIBUTES: [frame(0x46, b"\2\0\0\7")],
        ASK_LONGEST: [frame(0x42, (50_000).to_bytes(4))],
        ASK_SHORTEST: [frame(0x43, (10).to_bytes(4))],
    }
    driver, transcript = connect(*PREPARE, (ACQUIRE_20000_US, FOUR_PIXELS), changes=changes)
    assert driver.exposure_limits_ms == (0.01, 50)
    assert driver.measure(20, 10).exposure_ms == 20
    assert not transcript.left


def test_a_unit_without_attributes_or_thermometer_uses_two_bytes_of_milliseconds():
    changes = {request: [SILENCE] * 3 for request in (ASK_ATTRIBUTES, ASK_TEMPERATURE, ASK_BENCH, ASK_BOARD)}
    driver, transcript = connect((AVERAGE_TEN, AVERAGES_SET), (ACQUIRE_20_MS, FOUR_PIXELS), changes=changes)
    assert driver.measure(20, 10).detector_temperature_c is None
    assert not transcript.left


def test_an_unsupported_temperature_is_none():
    driver, _ = connect((ASK_TEMPERATURE, frame(0x13, b"xxx.x")), *PREPARE[1:], (ACQUIRE_20_MS, FOUR_PIXELS))
    assert driver.measure(20, 10).detector_temperature_c is None


def test_the_board_stands_in_for_a_bench_without_a_thermometer():
    changes = {ASK_BENCH: [frame(0x35, b"xxx.x")], ASK_BOARD: [frame(0x01, b"030.0")]}
    driver, _ = connect((ASK_BOARD, frame(0x01, b"-02.5")), changes=changes)
    assert driver.read_temperature_c() == -2.5


def test_the_lamp_line_and_its_refusal():
    driver, transcript = connect((LAMP_HIGH, frame(0x60, b"\0")), (LAMP_LOW, frame(0x60, b"\1")))
    driver.set_lamp(True)
    with pytest.raises(InstrumentError, match="refused to switch its lamp"):
        driver.set_lamp(False)
    assert not transcript.left


@pytest.mark.parametrize(
    "bad",
    [BUSY, SILENCE, FOUR_PIXELS[:-6], FOUR_PIXELS[:-2] + "14", frame(0x1E, bytes(7)), frame(0x1E, b"\1" + bytes(8))],
    ids=["busy", "silent", "cut short", "checksum", "three pixels", "unknown status"],
)
def test_a_bad_spectrum_is_asked_for_again_and_then_given_up(bad):
    again = [(ACQUIRE_20_MS, bad), (ASK_MODEL, MODEL)]
    driver, transcript = connect(*PREPARE, *again, (ACQUIRE_20_MS, FOUR_PIXELS), *PREPARE, *again * 2, again[0])
    assert driver.measure(20, 10).counts[0] == 1000
    with pytest.raises(InstrumentError, match="spectrometer on replay"):
        driver.measure(20, 10)
    assert not transcript.left


def test_a_late_spectrum_is_not_taken_for_the_next_one():
    late = frame(0x1E, bytes(9))
    driver, _ = connect(*PREPARE, (ACQUIRE_20_MS, SILENCE), (ASK_MODEL, late + MODEL), (ACQUIRE_20_MS, FOUR_PIXELS))
    assert driver.measure(20, 10).counts[0] == 1000


def test_checksums_can_be_ignored():
    driver, _ = connect(*PREPARE, (ACQUIRE_20_MS, FOUR_PIXELS[:-2] + "00"), verify_checksums=False)
    assert driver.measure(20, 10).counts[1] == 43605


@pytest.mark.parametrize(
    "values", [(0, 0, 0, 0), (0, 0, np.nan, 900), (0, np.inf, 3, 900), (0, -0.01, 3, 900), (0, 0, 0.003, 0.9)]
)
def test_an_implausible_axis_is_refused(values):
    changes = {ASK_PIXELS: [PIXELS_512], ASK_COEFFICIENTS: [frame(0x55, struct.pack("<2s14x4f", b"\0\1", *values))]}
    with pytest.raises(InstrumentError, match="no plausible axis"):
        connect(changes=changes)


def test_coefficients_can_be_entered_or_come_in_a_longer_reply():
    driver, _ = connect(changes={ASK_COEFFICIENTS: []}, coefficients=(0, 0, -100, 2400))
    assert driver.instrument.wavelength_nm.tolist() == [2400, 2300, 2200, 2100]
    driver, _ = connect(changes={ASK_COEFFICIENTS: [frame(0x55, bytes.fromhex(COEFFICIENTS)[5:-1] + bytes(480))]})
    assert driver.instrument.wavelength_nm[0] == 900


ACQUIRE_1000, LISTEN = frame(0x1E, b"\3\xe8"), ""


@pytest.mark.parametrize(
    ("longest", "shortest"),
    [
        ([SILENCE] * 3, [SILENCE] * 3),
        ([frame(0x42, b"\1")] * 3, [frame(0x43, b"\1")] * 3),
        ([frame(0x42, b"\xff\xff")], [frame(0x43, bytes(2))]),
        ([frame(0x42, b"\xff" * 4)], [frame(0x43, bytes(4))]),
        ([frame(0x42, bytes(2))], [frame(0x43, b"\xff\xff")]),
    ],
    ids=["silent", "refused", "0 and -1", "wide 0 and -1", "-1 and 0"],
)
@pytest.mark.parametrize(
    ("early", "late", "limits_ms"), [(FOUR_PIXELS, SILENCE, (1, 65.535)), (SILENCE, FOUR_PIXELS, (1, 1000))]
)
def test_a_unit_without_limits_has_an_exposure_timed(longest, shortest, early, late, limits_ms):
    trial = {ACQUIRE_1000: [early[:8]], LISTEN: [early[8:] or late]}
    driver, transcript = connect(changes={ASK_LONGEST: longest, ASK_SHORTEST: shortest}, trial=trial)
    assert (driver.exposure_limits_ms, list(transcript.left)) == (limits_ms, [])


def test_wide_limits_overrule_silent_attributes_and_the_time_unit_can_be_given():
    changes = {
        ASK_ATTRIBUTES: [SILENCE] * 3,
        ASK_LONGEST: [frame(0x42, (50_000).to_bytes(4))],
        ASK_SHORTEST: [frame(0x43, (10).to_bytes(4))],
    }
    driver, _ = connect(*PREPARE, (ACQUIRE_20000_US, FOUR_PIXELS), changes=changes, time_unit="us")
    assert (driver.exposure_limits_ms, driver.measure(20, 10).exposure_ms) == ((0.01, 50), 20)


@pytest.mark.parametrize("replies", [[SILENCE] * 3, [frame(0x0A, bytes(2))], [frame(0x0A, b"\1")] * 3])
def test_pixels_are_counted_in_a_spectrum_if_the_unit_does_not_say(replies):
    driver, _ = connect(changes={ASK_PIXELS: replies}, trial={VENDOR_ACQUIRE: [FOUR_PIXELS]})
    assert driver.instrument.wavelength_nm.size == 4


@pytest.mark.parametrize(
    "exchanges",
    [[(LAMP_HIGH, SILENCE), (ASK_MODEL, MODEL)] * 2, [(LAMP_HIGH, frame(0x60, b"\1"))]],
    ids=["ignored", "refused"],
)
def test_a_unit_without_a_lamp_line_is_not_asked_again(exchanges):
    driver, transcript = connect(*exchanges)
    for on in (True, False):
        driver.set_lamp(on)
    assert not transcript.left


@pytest.mark.parametrize(("exposure_ms", "averages"), [(0, 1), (51, 1), (None, 1), (np.nan, 1), (20, 0), (20, 1025)])
def test_settings_out_of_range_are_never_sent(exposure_ms, averages):
    driver, _ = connect()
    with pytest.raises(InputError, match="must be between"):
        driver.measure(exposure_ms, averages)


@pytest.mark.parametrize(
    ("request_", "reply"),
    [
        (ASK_PIXELS, PIXELS_512),
        (ASK_TEMPERATURE, MINUS_TEN),
        (AVERAGE_TEN, AVERAGES_SET),
        (ASK_COEFFICIENTS, COEFFICIENTS),
        ("AA 55 00 06 28 00 00 2E", "AA 55 00 05 28 01 2E"),
        ("AA 55 00 04 0A 0F", SILENCE),
        ("AA 55 00 04 77 7B", SILENCE),
        (ACQUIRE_20000_US, SILENCE),
    ],
)
def test_the_simulator_sends_the_same_bytes(request_, reply):
    simulator = OptoskySimulator(OpticsSettings(), np.random.default_rng(0))
    assert b"".join(simulator.respond(bytes([byte])) for byte in bytes.fromhex(request_)) == bytes.fromhex(reply)


payloads = st.lists(st.sampled_from([b"\xaa\x55", b"\0", b"\x1e", b"\xff", b"\7"]), max_size=150).map(b"".join)


@given(st.sampled_from(Command), payloads, st.binary(max_size=20).filter(lambda noise: b"\xaa\x55" not in noise))
def test_a_frame_is_found_after_noise_and_only_when_whole(command, data, noise):
    stream = noise + encode(command, data)
    assert find_frame(stream + b"\xaa", command) == (command, data, True, len(stream))
    assert all(find_frame(stream[:cut], command) is None for cut in range(len(stream)))


@given(payloads, st.data())
def test_no_changed_byte_of_data_or_checksum_passes(data, draw):
    damaged = bytearray(encode(Command.MEASURE, data))
    damaged[draw.draw(st.integers(5, len(damaged) - 1))] ^= draw.draw(st.integers(1, 255))
    assert not find_frame(bytes(damaged), Command.MEASURE).intact


@given(payloads)
def test_whatever_is_accepted_was_really_sent(stream):
    found = find_frame(stream)
    assert found is None or not found.intact or stream[: found.end].endswith(encode(found.command, found.data))
