"""Packets of the NeoSpectra Micro kit's TCP link. All numbers are little-endian, and nothing has a checksum."""

import struct
from enum import IntEnum

import numpy as np

from handlens.arrays import Floats

# Operation, resolution, mode, zero padding, sweep time, points, gain, apodisation, and 40 general values.
REQUEST = struct.Struct("<8I160x")
WORD = struct.Struct("<I")
SLOTS = 4096
SPECTRUM_BYTES = 2 * WORD.size + 2 * 8 * SLOTS
POINTS_CODE, POINTS = 3, 257
_VALUE_SCALE, _WAVENUMBER_SCALE = 2**33, 2**30
_SINGLE_MODE, _PADDING_32K, _SAVED_GAIN, _BOXCAR = 0, 3, 0, 0


class Operation(IntEnum):
    """The operation codes that the driver sends. None of them writes to the instrument's flash."""

    MODULE_ID = 1
    POWER_SPECTRUM = 3


def encode_request(operation: Operation, sweep_ms: int = 0) -> bytes:
    if operation is Operation.MODULE_ID:
        return REQUEST.pack(operation, *[0] * 7)
    return REQUEST.pack(operation, 0, _SINGLE_MODE, _PADDING_32K, sweep_ms, POINTS_CODE, _SAVED_GAIN, _BOXCAR)


def with_length(body: bytes) -> bytes:
    return WORD.pack(len(body)) + body


def find_body(received: bytes) -> bytes | None:
    """What follows the length, or None while it has not all arrived."""
    if len(received) < WORD.size:
        return None
    end = WORD.size + WORD.unpack_from(received)[0]
    return received[WORD.size : end] if len(received) >= end else None


def encode_spectrum(values: Floats, wavenumber_per_cm: Floats) -> bytes:
    slots = np.zeros((2, SLOTS), "<i8")
    slots[:, : values.size] = np.rint([values * _VALUE_SCALE, wavenumber_per_cm * _WAVENUMBER_SCALE])
    return WORD.pack(0) + WORD.pack(values.size) + slots.tobytes()


def decode_spectrum(body: bytes) -> tuple[Floats, Floats] | None:
    """The values and their wavenumbers, or None if this cannot be a spectrum. The caller has checked the status."""
    if len(body) != SPECTRUM_BYTES or not 2 <= (count := WORD.unpack_from(body, WORD.size)[0]) <= SLOTS:
        return None
    values, wavenumbers = np.frombuffer(body, "<i8", offset=2 * WORD.size).reshape(2, SLOTS)[:, :count]
    return values / _VALUE_SCALE, wavenumbers / _WAVENUMBER_SCALE
