"""A full-range ASD at the level of its bytes. How a gain scales the signal is made up, since that is not published."""

import re
from typing import Literal

import numpy as np

from handlens.arrays import Floats
from handlens_device.drivers import asd_replies as replies
from handlens_device.drivers.asd_replies import Field
from handlens_device.simulators.optics import Optics, OpticsSettings
from handlens_device.simulators.simulator import Simulator

# What a unit without a shutter does with the command to move one is not known.
Shutter = Literal["works", "refuses", "pretends"]
GREETING = b"Simulated ASD TCP server\r\n"
_PARAMETERS = {
    "SerialNumber": 90003.0,
    "StartingWavelength": 350.0,
    "EndingWavelength": 2500.0,
    "VEndingWavelength": 1000.0,
    "S1EndingWavelength": 1800.0,
}
_EXPOSURE_MS = 15.0
_FULL_SCALE, _TARGET_SIGNAL = 65535.0, 45000.0
_UNIT_GAIN, _LARGEST_GAIN, _OFFSET = 256, 4096, 2048
_VISIBLE_DARK = 1500.0


class AsdSimulator(Simulator):
    """A simulated ASD server.

    Its probe's lamp is lit from the start. Commands have no terminator, so each must arrive in one piece.
    """

    def __init__(self, settings: OpticsSettings, rng: np.random.Generator, *, shutter: Shutter = "works") -> None:
        self._shutter = shutter
        factory_nm = np.arange(350.0, 2501.0)
        self.optics = Optics(factory_nm, settings, rng, cut_on_nm=0.0)
        self.optics.lamp_on = True
        self._detector = np.searchsorted([1000.0, 1800.0], factory_nm)
        self.restart()

    def restart(self) -> None:
        self._loaded = self._shutter_closed = False
        self._integration_index, self._gains = 0, [_UNIT_GAIN, _UNIT_GAIN]

    def respond(self, received: bytes) -> bytes:
        command = received.decode("latin-1")
        if command == "V":
            return replies.PARAMETER.pack(replies.SUCCESS, 0, b"ASD-VIRTUAL", 3.0, replies.FULL_RANGE_TYPE)
        if command == "RESTORE,1":
            self._loaded = True
            return _outcome(replies.SUCCESS, 0, replies.RESTORED.size)
        if (name := command.removeprefix("INIT,0,")) != command:
            if name not in _PARAMETERS:
                return _outcome(replies.INIT_FAILED, replies.PARAMETER_MISSING, replies.PARAMETER.size)
            return replies.PARAMETER.pack(replies.SUCCESS, 0, name.encode(), _PARAMETERS[name], 0)
        if command in ("IC,2,3,0", "IC,2,3,1"):
            if self._shutter == "refuses":
                return _outcome(replies.CONTROL_REFUSED, 0, replies.CONTROL.size)
            self._shutter_closed = command.endswith("1") and self._shutter == "works"
            return replies.CONTROL.pack(replies.SUCCESS, 0, 2, 3, command.endswith("1"))
        if command == "OPT,7":
            return self._optimise()
        if found := re.fullmatch(r"A,1,([1-9]\d{0,3})", command):
            return self._acquire(int(found[1]))
        return _outcome(replies.INIT_FAILED, replies.BAD_COMMAND, replies.PARAMETER.size)

    def _light(self, sweeps: int) -> Floats:
        return self.optics.expose(_EXPOSURE_MS, sweeps) - self.optics.mean_dark_counts(_EXPOSURE_MS)

    def _optimise(self) -> bytes:
        light = self._light(4)
        room = [_TARGET_SIGNAL / max(light[self._detector == detector].max(), 1.0) for detector in range(3)]
        if room[1] * _UNIT_GAIN > 8 * _LARGEST_GAIN:
            return _outcome(replies.OPTIMISATION_FAILED, replies.SWIR1_NOT_OPTIMISED, replies.OPTIMISED.size)
        self._integration_index = int(np.clip(np.floor(np.log2(room[0])), -1, 15))
        self._gains = [int(np.clip(factor * _UNIT_GAIN, 1, _LARGEST_GAIN)) for factor in room[1:]]
        return replies.OPTIMISED.pack(replies.SUCCESS, 0, *self._settings())

    def _settings(self) -> tuple[int, ...]:
        return self._integration_index, *self._gains, _OFFSET, _OFFSET

    def _acquire(self, sweeps: int) -> bytes:
        if not self._loaded:
            return _outcome(replies.NOT_LOADED, 0, replies.SPECTRUM_BYTES)
        if not self.may_sweep():
            return _outcome(replies.COLLECTION_FAILED, replies.NOT_READY, replies.SPECTRUM_BYTES)
        visible_factor = 0.0 if self._shutter_closed else 2.0**self._integration_index
        factors = np.array([visible_factor, *(gain / _UNIT_GAIN for gain in self._gains)])
        signal = self._light(sweeps) * factors[self._detector] + _VISIBLE_DARK * (self._detector == 0)
        header = [replies.SUCCESS] + [0] * 63
        header[Field.SWEEPS] = sweeps
        for field, value in zip(replies.SETTINGS, self._settings(), strict=True):
            header[field] = value
        for detector, field in enumerate(replies.SATURATION_FLAGS):
            header[field] = int(signal[self._detector == detector].max() >= _FULL_SCALE)
        return replies.HEADER.pack(*header) + np.asarray(signal.clip(max=_FULL_SCALE), ">f4").tobytes()


def _outcome(code: int, detail: int, size: int) -> bytes:
    return replies.OUTCOME.pack(code, detail).ljust(size, b"\0")
