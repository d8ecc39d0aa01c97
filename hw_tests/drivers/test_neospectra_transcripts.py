"""The driver against literal bytes, all constructed from the protocol's rules."""

import struct

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from handlens_device.drivers import neospectra_packets as packets
from handlens_device.drivers.neospectra import NeoSpectraKit
from handlens_device.drivers.replay import ReplayTransport
from handlens_device.drivers.spectrometer import InstrumentError

HALF = bytes.fromhex("00 00 00 00 01 00 00 00")
AT_4000_PER_CM = bytes.fromhex("00 00 00 00 E8 03 00 00")
MODULE_ID = (b"\1".ljust(192, b"\0"), b"\6\0\0\0" + b"M-123\0")
# Power spectrum, single, 32k of padding, 2000 ms, 257 points, the saved gain, boxcar.
SCAN_2000_MS = bytes.fromhex("03000000 00000000 00000000 03000000 D0070000 03000000 00000000 00000000") + bytes(160)
SCAN_200_MS = SCAN_2000_MS.replace(b"\xd0\x07", b"\xc8\x00")


def spectrum(status=0, count=257, first=AT_4000_PER_CM, value=HALF):
    values = value + struct.pack("<256q", *range(2**32 - 256, 2**32))
    wavenumbers = first + struct.pack("<256q", *((4000 + 10 * step) << 30 for step in range(1, 257)))
    reply = struct.pack("<3I", 65544, status, count) + values.ljust(32768, b"\xee") + wavenumbers.ljust(32768, b"\xee")
    assert len(reply) == 65548
    return reply


def connect(*then):
    transcript = ReplayTransport([MODULE_ID, MODULE_ID, (SCAN_200_MS, spectrum()), *then], step_bytes=1460)
    return NeoSpectraKit(transcript), transcript


def test_connecting_and_measuring():
    driver, transcript = connect((SCAN_2000_MS, spectrum()))
    assert driver.instrument.serial_number == "M-123"
    assert driver.instrument.wavelength_nm[[0, 100]].tolist() == [2500, 2000]
    reading = driver.measure(None, 10)
    assert (reading.counts[0], reading.counts.size, reading.saturated.any()) == (0.5, 257, False)
    assert not transcript.left


BAD = {
    "a status alone": (struct.pack("<2I", 4, 28), "status 28"),
    "a status with a spectrum": (spectrum(status=3), "status 3"),
    "too few points": (spectrum(count=129), "not a spectrum"),
    "too many points": (spectrum(count=4097), "not a spectrum"),
    "another grid": (spectrum(first=(4001 << 30).to_bytes(8, "little")), "not a spectrum"),
    "a damaged high byte": (spectrum(value=HALF[:5] + b"\1\0\0"), "not a spectrum"),
    "empty": (bytes(4), "not a spectrum"),
    "cut short": (spectrum()[:-1], "incomplete"),
}


@pytest.mark.parametrize("fault", BAD)
def test_a_bad_spectrum_is_asked_for_again_and_then_given_up(fault):
    reply, message = BAD[fault]
    driver, _ = connect(*[(SCAN_2000_MS, reply), MODULE_ID] * 3, (SCAN_2000_MS, spectrum()))
    with pytest.raises(InstrumentError, match=message):
        driver.measure(None, 10)
    assert driver.measure(None, 10).counts[0] == 0.5


def test_an_uneven_first_grid_is_not_taken_for_the_axis():
    uneven = (SCAN_200_MS, spectrum(first=(3900 << 30).to_bytes(8, "little")))
    driver = NeoSpectraKit(ReplayTransport([MODULE_ID, MODULE_ID, uneven, MODULE_ID, (SCAN_200_MS, spectrum())]))
    assert driver.instrument.wavelength_nm[0] == 2500


def test_the_simulator_speaks_the_same_layout_on_the_usual_grid(direct):
    simulator = direct("neospectra").simulator
    reply = simulator.respond(SCAN_200_MS[:100]) + simulator.respond(SCAN_200_MS[100:])
    assert (len(reply), reply[:12]) == (65548, spectrum()[:12])
    first, second = np.frombuffer(reply, "<i8", 2, 12 + 32768) / 2**30
    assert (first, second - first) == pytest.approx((3921.569, 13.61655), abs=1e-4)


@given(st.binary(max_size=40), st.binary(max_size=5))
def test_a_body_is_found_only_when_whole(body, following):
    reply = packets.with_length(body)
    assert packets.find_body(reply + following) == body
    assert all(packets.find_body(reply[:cut]) is None for cut in range(len(reply)))


@given(st.lists(st.floats(-1000, 1000), min_size=2, max_size=20))
def test_values_come_back_to_the_last_fixed_point_digit(values):
    decoded, _ = packets.decode_spectrum(packets.encode_spectrum(np.array(values), np.arange(len(values))))
    assert decoded == pytest.approx(values, abs=2**-33)
