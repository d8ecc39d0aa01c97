"""Optosky ATP spectrometers on USB or a UART. Written to the published protocol, not confirmed on an instrument."""

import re
import struct
from collections.abc import Sequence

import numpy as np

from handlens.arrays import Floats
from handlens.calibration.reading import Instrument, Reading
from handlens.errors import InputError
from handlens_device.drivers import optosky_frames as frames
from handlens_device.drivers.optosky_frames import Command
from handlens_device.drivers.optosky_link import OptoskyLink
from handlens_device.drivers.optosky_timing import TICKS_PER_MS, read_timing
from handlens_device.drivers.spectrometer import InstrumentError, Spectrometer, printable, require_plausible_axis
from handlens_device.drivers.transport import Transport

USB_IDS = ((0x0483, 0x6666),)
_PLAUSIBLE_PIXELS = range(2, 8193)
_COEFFICIENTS = struct.Struct("<16x4f")


class OptoskyATP(Spectrometer):
    """The driver for an Optosky ATP.

    Plug in its USB cable, or for a serial port wire its TX to the host's RX, its RX to the host's TX, and the grounds.

        with open_spectrometer("optosky", "usb") as spectrometer:
            reading = spectrometer.measure(exposure_ms=20, averages=10)

    timeout_s: how long a reply may take, beyond the exposure and the time on the wire.
    verify_checksums: False for a unit that turns out to send no valid ones. Damage then goes unnoticed.
    coefficients: c3, c2, c1, c0 of the wavelength in nm against the pixel number, in place of the unit's own.
    saturation_counts: the level from which a pixel counts as saturated. The detector's real limit is not published.
    time_unit: "ms" or "us", for a unit that counts its exposures in another unit than it is found to.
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
        time_unit: str | None = None,
    ) -> None:
        if time_unit not in (None, *TICKS_PER_MS):
            raise InputError(f"time_unit must be 'ms' or 'us', not {time_unit!r}")
        self._transport = transport
        self._link = OptoskyLink(transport, timeout_s, verify_checksums)
        self._saturation_counts = saturation_counts
        model, serial_number = (
            printable(self._link.ask(Command.MODEL)),
            printable(self._link.ask(Command.SERIAL_NUMBER)),
        )

        # The vendor's own SDK takes silence to mean two bytes of milliseconds.
        flags = (self._link.ask_if_supported(Command.ATTRIBUTES, sizes=[4]) or b"\x00")[-1]
        stated_pixels = int.from_bytes(self._link.ask_optional(Command.PIXEL_COUNT, sizes=[2]) or b"")
        if coefficients is None:
            coefficients = self._read_coefficients()
        self._timing = read_timing(self._link, flags, time_unit)
        self.exposure_limits_ms = self._timing.limits_ms
        pixels = stated_pixels if stated_pixels in _PLAUSIBLE_PIXELS else self._count_pixels()
        wavelength_nm = _wavelength_axis(coefficients, pixels)
        self.instrument = Instrument("optosky", model, serial_number, wavelength_nm, saturation_counts)
        self._has_lamp_line: bool | None = None
        self._detector_thermometer = self._first_thermometer(Command.DETECTOR_TEMPERATURE)
        self._body_thermometer = self._first_thermometer(Command.BENCH_TEMPERATURE, Command.BOARD_TEMPERATURE)

    def set_lamp(self, on: bool) -> None:
        """Drive the lamp control line, high for on. A unit that ignores or refuses the first attempt has none."""
        if self._has_lamp_line:
            self._set(Command.SET_LAMP, bytes([on]), "switch its lamp line")
        elif self._has_lamp_line is None:
            self._has_lamp_line = self._link.ask_to_be_sure(Command.SET_LAMP, bytes([on])) == frames.SUCCESS

    def measure(self, exposure_ms: float | None, averages: int = 1) -> Reading:
        self._check_request(exposure_ms, averages, frames.MOST_AVERAGES)
        used_ms = self._timing.ticks(exposure_ms or 0) / self._timing.ticks_per_ms
        # First, so that nothing can fail once the spectrum is in hand.
        detector_c, body_c = map(self._read_degrees_c, (self._detector_thermometer, self._body_thermometer))
        # Every time, because the host cannot see that a unit has restarted.
        self._set(Command.SET_AVERAGES, averages.to_bytes(2), f"average {averages} scans")
        pixels = self._link.ask_for_spectrum(
            self._timing.encode(used_ms), used_ms * averages / 1000, self.instrument.wavelength_nm.size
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

    def _count_pixels(self) -> int:
        shortest_ms = self.exposure_limits_ms[0]
        return len(self._link.ask_for_spectrum(self._timing.encode(shortest_ms), shortest_ms / 1000, None)) // 2

    def _first_thermometer(self, *commands: Command) -> Command | None:
        return next((each for each in commands if self._read_degrees_c(each) is not None), None)

    def _read_degrees_c(self, thermometer: Command | None) -> float | None:
        """Read a thermometer, if it answers: a scan is worth having without it."""
        return None if thermometer is None else _degrees_c(self._link.ask_optional(thermometer))


def _degrees_c(reply: bytes | None) -> float | None:
    """Read a temperature from a reply. A unit without the sensor says "xxx.x"."""
    text = printable(reply or b"")
    return float(text) if re.fullmatch(r"[-+]?\d+(\.\d*)?", text) else None


def _wavelength_axis(coefficients: Sequence[float], pixels: int) -> Floats:
    if pixels < 2:
        raise InstrumentError(f"the spectrometer reports {pixels} pixels")
    refusal = (
        f"the wavelength coefficients {', '.join(f'{value:g}' for value in coefficients)} give no plausible axis: "
        "enter the four values from the unit's calibration sheet"
    )
    if len(coefficients) != 4 or not np.isfinite(coefficients).all():
        raise InstrumentError(refusal)
    axis_nm = np.asarray(np.polyval(np.asarray(coefficients, float), np.arange(pixels)), float)
    require_plausible_axis(axis_nm, refusal)
    return axis_nm
