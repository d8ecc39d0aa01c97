"""An Optosky ATP unit at the level of its bytes. It answers at once, without waiting out the exposure."""

import struct

import numpy as np

from handlens_device.drivers import optosky_frames as frames
from handlens_device.drivers.optosky_frames import Command
from handlens_device.simulators.optics import Optics, OpticsSettings
from handlens_device.simulators.simulator import Simulator

_EXPOSURE_LIMITS_MS = (1, 60)


class OptoskySimulator(Simulator):
    """A simulated Optosky ATP, by default with 512 pixels from 900 to 2497 nm.

    `attributes` is the byte that gives the time format; None makes a unit that does not answer that command.
    Requests that are damaged, malformed or unknown get silence.

    `is_like_an_owners` makes the worst unit that the sources suggest. It claims milliseconds and counts microseconds,
    gives its limits as 0 and -1, and ignores the commands for its pixel count and its lamp.
    """

    def __init__(
        self,
        settings: OpticsSettings,
        rng: np.random.Generator,
        *,
        pixels: int = 512,
        coefficients: tuple[float, float, float, float] = (0.0, -(2.0**-12), 3.25, 900.0),
        attributes: int | None = 0,
        is_like_an_owners: bool = False,
    ) -> None:
        self.optics = Optics(np.asarray(np.polyval(coefficients, np.arange(pixels)), float), settings, rng)
        self._time_bytes = 4 if (attributes or 0) & frames.WIDE_TIME_BIT else 2
        self._ticks_per_ms = 1000 if (attributes or 0) & frames.MICROSECOND_BIT else 1
        shortest, longest = ((limit * self._ticks_per_ms).to_bytes(self._time_bytes) for limit in _EXPOSURE_LIMITS_MS)
        self._facts: dict[tuple[int, bytes], bytes] = {
            (Command.MODEL, b""): b"ATP-VIRTUAL",
            (Command.SERIAL_NUMBER, b""): b"SIM00001",
            (Command.PIXEL_COUNT, b""): pixels.to_bytes(2),
            (Command.DETECTOR_TEMPERATURE, b""): b"-10.0",
            (Command.SHORTEST_EXPOSURE, b""): shortest,
            (Command.LONGEST_EXPOSURE, b""): longest,
            (Command.WAVELENGTH_COEFFICIENTS, frames.FIRST_PACKET): struct.pack(
                "<2s14x4f", frames.FIRST_PACKET, *coefficients
            ),
        }
        if attributes is not None:
            self._facts[Command.ATTRIBUTES, b""] = bytes([0, 0, 0, attributes])
        self._has_lamp_line = not is_like_an_owners
        if is_like_an_owners:
            self._time_bytes, self._ticks_per_ms = 4, 1000
            del self._facts[Command.PIXEL_COUNT, b""]
            self._facts[Command.ATTRIBUTES, b""] = bytes([0, 0, 0, frames.WIDE_TIME_BIT])
            self._facts[Command.SHORTEST_EXPOSURE, b""] = bytes(4)
            self._facts[Command.LONGEST_EXPOSURE, b""] = (-1).to_bytes(4, signed=True)
        self.restart()

    def restart(self) -> None:
        self.optics.lamp_on = False
        self._averages = 1
        self._received = b""

    def respond(self, received: bytes) -> bytes:
        self._received += received
        replies = b""
        while frame := frames.find_frame(self._received):
            self._received = self._received[frame.end :]
            if frame.intact and (data := self._execute(frame.command, frame.data)) is not None:
                replies += frames.encode(frame.command, data)
        return replies

    def _execute(self, command: int, data: bytes) -> bytes | None:
        value = int.from_bytes(data)
        if command == Command.SET_LAMP and len(data) == 1 and self._has_lamp_line:
            if value > 1:
                return frames.FAILURE
            self.optics.lamp_on = bool(value)
            return frames.SUCCESS
        if command == Command.SET_AVERAGES and len(data) == 2:
            if not 1 <= value <= frames.MOST_AVERAGES:
                return frames.FAILURE
            self._averages = value
            return frames.SUCCESS
        if command == Command.MEASURE and len(data) == self._time_bytes:
            exposure_ms = value / self._ticks_per_ms
            if not _EXPOSURE_LIMITS_MS[0] <= exposure_ms <= _EXPOSURE_LIMITS_MS[1]:
                return None
            if not self.may_sweep():
                return frames.BUSY
            counts = self.optics.expose(exposure_ms, self._averages)
            return frames.SUCCESS + counts.round().clip(0, frames.LARGEST_COUNT).astype(">u2").tobytes()
        if command == Command.BENCH_TEMPERATURE and not data:
            return f"{self.optics.temperature_c:05.1f}".encode()
        return self._facts.get((command, data))
