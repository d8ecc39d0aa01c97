"""A NIRQuest512-2.5 at the level of its USB transfers, as seabreeze expects them."""

import struct
from collections import deque

import numpy as np

from handlens.arrays import Floats
from handlens_device.simulators.optics import Optics, OpticsSettings
from handlens_device.simulators.simulator import Simulator

REQUEST_SPECTRUM = b"\x09"
_INITIALISE, _SET_EXPOSURE, _SET_LAMP, _READ_SLOT, _READ_COOLER, _SET_COOLER = 0x01, 0x02, 0x03, 0x05, 0x72, 0x73
_PIXELS, _COEFFICIENTS = 512, (895.0, 3.2, -0.0001, 0.0)
_SLOT_BYTES, _SATURATION_SLOT, _FULL_SCALE = 15, 17, 65535
_TOP_BIT, _END_OF_SPECTRUM = 0x8000, b"\x69"
_SPECTRA_READY = 2


class NirQuestSimulator(Simulator):
    """A simulated NIRQuest with 512 pixels from 895 to 2504 nm. Each command arrives in one transfer.

    Like a unit that exposes without pause, it hands over spectra that were taken two requests earlier.
    """

    def __init__(self, settings: OpticsSettings, rng: np.random.Generator) -> None:
        self.optics = Optics(np.asarray(np.polyval(_COEFFICIENTS[::-1], np.arange(_PIXELS)), float), settings, rng)
        self._slots = {slot: f"{value:g}".encode() for slot, value in enumerate(_COEFFICIENTS, 1)}
        self._slots |= {0: b"SIM00005", _SATURATION_SLOT: struct.pack("<4xL", _FULL_SCALE)}
        self.restart()

    def restart(self) -> None:
        self.optics.lamp_on = False
        self._exposure_ms, self._detector_tenths_c = 10, -200
        self._ready: deque[Floats] = deque([np.zeros(_PIXELS)] * _SPECTRA_READY)

    def respond(self, received: bytes) -> bytes:
        command, value = received[0], int.from_bytes(received[1:], "little", signed=True)
        if command == _INITIALISE:
            self.restart()
        elif command == _SET_EXPOSURE:
            self._exposure_ms = value
        elif command == _SET_LAMP:
            self.optics.lamp_on = bool(value)
        elif command == _SET_COOLER:
            self._detector_tenths_c = value
        elif command == _READ_COOLER:
            return struct.pack("<h", self._detector_tenths_c)
        elif command == _READ_SLOT:
            return received + self._slots.get(value, b"").ljust(_SLOT_BYTES, b"\0")
        elif received == REQUEST_SPECTRUM and self.may_sweep():
            self._ready.append(self.optics.expose(self._exposure_ms))
            counts = self._ready.popleft().round().clip(0, _FULL_SCALE).astype("<u2")
            return bytes((counts ^ _TOP_BIT).astype("<u2")) + _END_OF_SPECTRUM
        return b""
