"""Optosky ATP spectrometers on a 3.3 V UART. Written to the published protocol, not confirmed on an instrument."""

import re
import struct
from collections.abc import Sequence

import numpy as np

from handlens.arrays import Floats
from handlens.calibration.reading import Instrument, Reading
from handlens_device.drivers import optosky_frames as frames
from handlens_device.drivers.optosky_frames import Command
from handlens_device.drivers.optosky_link import OptoskyLink
from handlens_device.drivers.retries import BadReplyError, NoReplyError
from handlens_device.drivers.spectrometer import InstrumentError, Spectrometer, printable
from handlens_device.drivers.transport import Transport

_PLAUSIBLE_NM = (150.0, 3000.0)
_COEFFICIENTS = struct.Struct("<16x4f")


class OptoskyATP(Spectrometer):
    """The driver for an Optosky ATP.

    Wire the unit's TX to the host's RX, its RX to the host's TX, and ground to ground.

        with open_spectrometer("optosky", "/dev/serial0") as spectrometer:
            reading = spectrometer.measure(exposure_ms=20, averages=10)

    timeout_s: how long a reply may take, beyond the exposure and the time on the wire.
    verify_checksums: False for a unit that turns out to send no valid ones. Damage then goes unnoticed.
    coefficients: c3, c2, c1, c0 of the wavelength in nm against the pixel number, in place of the unit's own.
    saturation_counts: the level from which a pixel counts as saturated. The detector's real limit is not published.
    """

    exposure_limits_ms: tuple[float, float]

    def __init__(
        self,
        transport: Transport,
        *,
        timeout_s: float = 1.0,
        verify_checksums: bool = True,
        coefficients: Sequence[float] | None = None,
        saturation_counts: float = 0.95 * frames.LARGEST_COUNT,
    ) -> None:
        self._transport = transport
        self._link = OptoskyLink(transport, timeout_s, verify_checksums)
        self._saturation_counts = saturation_counts
        model, serial_number = (
            printable(self._link.ask(Command.MODEL)),
            printable(self._link.ask(Command.SERIAL_NUMBER)),
        )

        # The vendor's own SDK takes silence to mean two bytes of milliseconds.
        flags = (self._link.ask_if_supported(Command.ATTRIBUTES, sizes=[4]) or b"\x00")[-1]
        self._time_bytes = 4 if flags & frames.WIDE_TIME_BIT else 2
        self._ticks_per_ms = 1000 if flags & frames.MICROSECOND_BIT else 1

        pixels = int.from_bytes(self._link.ask(Command.PIXEL_COUNT, sizes=[2]))
        wavelength_nm = _wavelength_axis(self._read_coefficients() if coefficients is None else coefficients, pixels)
        self.instrument = Instrument("optosky", model, serial_number, wavelength_nm, saturation_counts)
        self.exposure_limits_ms = self._read_exposure_limits_ms()
        self._detector_thermometer = self._first_thermometer(Command.DETECTOR_TEMPERATURE)
        self._body_thermometer = self._first_thermometer(Command.BENCH_TEMPERATURE, Command.BOARD_TEMPERATURE)

    def set_lamp(self, on: bool) -> None:
        """Drive the lamp control line, high for on. Not every model is known to have one."""
        self._set(Command.SET_LAMP, bytes([on]), "switch its lamp line")

    def measure(self, exposure_ms: float | None, averages: int = 1) -> Reading:
        self._check_request(exposure_ms, averages, frames.MOST_AVERAGES)
        ticks = round((exposure_ms or 0) * self._ticks_per_ms)
        used_ms = ticks / self._ticks_per_ms
        # First, so that nothing can fail once the spectrum is in hand.
        detector_c, body_c = map(self._read_degrees_c, (self._detector_thermometer, self._body_thermometer))
        # Every time, because the host cannot see that a unit has restarted.
        self._set(Command.SET_AVERAGES, averages.to_bytes(2), f"average {averages} scans")
        pixels = self._link.ask_for_spectrum(
            ticks.to_bytes(self._time_bytes), used_ms * averages / 1000, self.instrument.wavelength_nm.size
        )
        counts = np.frombuffer(pixels, ">u2").astype(float)
        return Reading(counts, counts >= self._saturation_counts, used_ms, averages, detector_c, body_c)

    def read_temperature_c(self) -> float | None:
        if (temperature_c := self._read_degrees_c(self._body_thermometer)) is None:
            self._link.ask(Command.MODEL)  # only silence shows that a UART has been unplugged
        return temperature_c

    def close(self) -> None:
        self._transport.close()

    def _set(self, command: Command, data: bytes, purpose: str) -> None:
        if self._link.ask(command, data, sizes=[1]) != frames.SUCCESS:
            raise InstrumentError(f"the spectrometer on {self._transport.name} refused to {purpose}")

    def _read_coefficients(self) -> tuple[float, ...]:
        sizes = range(_COEFFICIENTS.size, 1 << 16)
        return _COEFFICIENTS.unpack_from(
            self._link.ask(Command.WAVELENGTH_COEFFICIENTS, frames.FIRST_PACKET, sizes=sizes)
        )

    def _read_exposure_limits_ms(self) -> tuple[float, float]:
        # A reply of the wrong width shows that the time format was misjudged.
        longest, shortest = (
            int.from_bytes(self._link.ask(command, sizes=[self._time_bytes]))
            for command in (Command.LONGEST_EXPOSURE, Command.SHORTEST_EXPOSURE)
        )
        shortest = max(shortest, 1)
        if longest < shortest:
            raise InstrumentError(f"the spectrometer on {self._transport.name} reports no usable exposure")
        return shortest / self._ticks_per_ms, longest / self._ticks_per_ms

    def _first_thermometer(self, *commands: Command) -> Command | None:
        return next((each for each in commands if _degrees_c(self._link.ask_if_supported(each)) is not None), None)

    def _read_degrees_c(self, thermometer: Command | None) -> float | None:
        try:
            return None if thermometer is None else _degrees_c(self._link.ask(thermometer))
        except (NoReplyError, BadReplyError):
            return None  # a scan is worth having without it


def _degrees_c(reply: bytes | None) -> float | None:
    """Read a temperature from a reply. A unit without the sensor says "xxx.x"."""
    text = printable(reply or b"")
    return float(text) if re.fullmatch(r"[-+]?\d+(\.\d*)?", text) else None


def _wavelength_axis(coefficients: Sequence[float], pixels: int) -> Floats:
    if pixels < 2:
        raise InstrumentError(f"the spectrometer reports {pixels} pixels")
    if len(coefficients) == 4 and np.isfinite(coefficients).all():
        axis_nm = np.asarray(np.polyval(np.asarray(coefficients, float), np.arange(pixels)), float)
        steps_nm = np.diff(axis_nm)
        monotonic = (steps_nm > 0).all() or (steps_nm < 0).all()
        if monotonic and _PLAUSIBLE_NM[0] <= axis_nm.min() and axis_nm.max() <= _PLAUSIBLE_NM[1]:
            return axis_nm
    raise InstrumentError(
        f"the wavelength coefficients {', '.join(f'{value:g}' for value in coefficients)} give no plausible axis: "
        "enter the four values from the unit's calibration sheet"
    )
