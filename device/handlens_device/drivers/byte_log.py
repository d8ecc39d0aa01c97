"""The raw byte log: one JSON object a line, for each call on the driver, each exchange of bytes and each outcome."""

import hashlib
import json
import logging
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from handlens.calibration.reading import Instrument, Reading
from handlens.errors import HandlensError, InputError
from handlens_device.drivers.spectrometer import InstrumentError, Spectrometer
from handlens_device.drivers.transport import Transport

LARGEST_LOG_BYTES = 100_000_000
Result = TypeVar("Result")
_log = logging.getLogger(__name__)


class ByteLog:
    """A log of a driver's traffic, appended to `path`.

    It stops at LARGEST_LOG_BYTES or on a failed write, because a scan matters more.
    """

    def __init__(self, path: Path) -> None:
        try:
            self._file = path.open("ab", buffering=0)
        except OSError as error:
            raise InputError(f"cannot write the byte log {path}: {error.strerror}") from error
        self._opened_s = time.monotonic()
        # A loss of power may have left half a line.
        self._line_start = b"\n" if self._file.tell() else b""

    def write(self, **entry: object) -> None:
        if self._file.closed:
            return
        line = json.dumps({"at_s": round(time.monotonic() - self._opened_s, 3)} | entry, default=str)
        try:
            if self._file.tell() > LARGEST_LOG_BYTES:
                raise OSError("it has reached its largest size")
            self._file.write(self._line_start + line.encode() + b"\n")
            self._line_start = b""
        except OSError as error:
            _log.warning("the byte log %s has stopped: %s", self._file.name, error)
            self.close()

    def record(self, call: str, arguments: list[object], function: Callable[[], Result]) -> Result:
        self.write(call=call, arguments=arguments)
        try:
            result = function()
        except HandlensError as error:
            self.write(outcome=summary(error), message=str(error))
            raise
        self.write(outcome=summary(result))
        return result

    def close(self) -> None:
        self._file.close()


def summary(result: object) -> object:
    """An outcome as plain values, for a replay to be compared with."""
    if isinstance(result, HandlensError):
        return "error"
    if isinstance(result, Spectrometer):
        return summary(result.instrument)
    if isinstance(result, Instrument | Reading):
        return {name: summary(value) for name, value in vars(result).items()}
    if isinstance(result, np.ndarray):
        # Single precision, so that processors that round the last bit differently agree.
        return hashlib.sha256(result.astype("<f4").tobytes()).hexdigest()[:16]
    return result


class LoggedTransport:
    def __init__(self, transport: Transport, log: ByteLog) -> None:
        self.name = transport.name
        self._transport = transport
        self._log = log

    def exchange(self, request: bytes, is_complete: Callable[[bytes], object], timeout_s: float) -> bytes:
        try:
            received = self._transport.exchange(request, is_complete, timeout_s)
        except InstrumentError:
            self._log.write(sent=request.hex(), received=None)
            raise
        self._log.write(sent=request.hex(), received=received.hex())
        return received

    def close(self) -> None:
        self._transport.close()


class LoggedSpectrometer(Spectrometer):
    """A spectrometer that logs each call, so that a replay can make the same ones."""

    def __init__(self, spectrometer: Spectrometer, log: ByteLog) -> None:
        self.instrument = spectrometer.instrument
        self.exposure_limits_ms = spectrometer.exposure_limits_ms
        self._spectrometer = spectrometer
        self._log = log

    def set_lamp(self, on: bool) -> None:
        self._call(self._spectrometer.set_lamp, on)

    def measure(self, exposure_ms: float | None, averages: int = 1) -> Reading:
        return self._call(self._spectrometer.measure, exposure_ms, averages)

    def measure_own_dark(self, averages: int) -> Reading | None:
        return self._call(self._spectrometer.measure_own_dark, averages)

    def choose_own_gain(self) -> None:
        self._call(self._spectrometer.choose_own_gain)

    def read_temperature_c(self) -> float | None:
        return self._call(self._spectrometer.read_temperature_c)

    def close(self) -> None:
        self._spectrometer.close()
        self._log.close()

    def _call(self, method: Callable[..., Result], *arguments: Any) -> Result:
        return self._log.record(method.__name__, list(arguments), lambda: method(*arguments))
