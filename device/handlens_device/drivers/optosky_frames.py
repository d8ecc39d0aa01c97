"""Frames of the Optosky ATP protocol V2.3: AA 55, length, command, data, checksum.

The length is big-endian and counts everything after AA 55. Nothing is escaped, so AA 55 can occur in the data.
"""

from enum import IntEnum
from typing import NamedTuple

_START = b"\xaa\x55"
_EMPTY_LENGTH = 4
_HEADER_BYTES = 5

SUCCESS, FAILURE, BUSY = b"\x00", b"\x01", b"\xff"
FIRST_PACKET = b"\x00\x01"
WIDE_TIME_BIT, MICROSECOND_BIT = 0b01, 0b10
MOST_AVERAGES = 1024
LARGEST_COUNT = 65535


class Command(IntEnum):
    """The command codes that the driver sends. None of them writes to the instrument's flash."""

    BOARD_TEMPERATURE = 0x01
    MODEL = 0x03
    SERIAL_NUMBER = 0x04
    PIXEL_COUNT = 0x0A
    DETECTOR_TEMPERATURE = 0x13
    MEASURE = 0x1E
    SET_AVERAGES = 0x28
    BENCH_TEMPERATURE = 0x35
    LONGEST_EXPOSURE = 0x42
    SHORTEST_EXPOSURE = 0x43
    ATTRIBUTES = 0x46
    WAVELENGTH_COEFFICIENTS = 0x55
    SET_LAMP = 0x60


class Frame(NamedTuple):
    """One frame of the protocol.

    `intact` says whether the checksum holds. `end` is the offset just past the frame in the bytes searched.
    """

    command: int
    data: bytes
    intact: bool
    end: int


def encode(command: int, data: bytes = b"") -> bytes:
    body = (len(data) + _EMPTY_LENGTH).to_bytes(2) + bytes([command]) + data
    return _START + body + bytes([sum(body) & 0xFF])


def find_frame(received: bytes, command: int | None = None) -> Frame | None:
    """Return the first frame, of `command` if one is given, or None while it has not all arrived.

    What comes before its header is skipped: line noise, or the tail of an earlier reply.
    """
    start = received.find(_START)
    while 0 <= start <= len(received) - _HEADER_BYTES:
        length, found = int.from_bytes(received[start + 2 : start + 4]), received[start + 4]
        if length >= _EMPTY_LENGTH and command in (None, found):
            end = start + len(_START) + length
            if end > len(received):
                return None
            intact = sum(received[start + 2 : end - 1]) & 0xFF == received[end - 1]
            return Frame(found, received[start + _HEADER_BYTES : end - 1], intact, end)
        start = received.find(_START, start + 1)
    return None
