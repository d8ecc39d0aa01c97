"""Spectral Engines NIRONE sensors on a serial port. Written from public drivers, not confirmed on an instrument.

The protocol has no checksum, so every number and every spectrum is asked for twice and must agree.
"""

import re
from contextlib import suppress

import numpy as np

from handlens.arrays import Floats
from handlens.calibration.reading import Instrument, Reading
from handlens.errors import InputError
from handlens_device.drivers.fenced_link import FencedLink
from handlens_device.drivers.retries import BadReplyError, with_retries
from handlens_device.drivers.spectrometer import InstrumentError, Spectrometer, flat_top, printable
from handlens_device.drivers.transport import Transport

MOST_POINTS = 512
READY = b"Measurement ready\r\n"
_MOST_AVERAGES = 1000
_PLAUSIBLE_NM = (900.0, 2700.0)
_THERMOMETER_JITTER_C = 0.5
# Of the timeout: the wait for a reply that a unit may or may not give.
_OPTIONAL_REPLY_SHARE = 0.05


class Nirone(Spectrometer):
    """The driver for a NIRONE sensor, on USB or on a 3.3 V UART. It has its own lamp, and no exposure to set.

    timeout_s: how long a reply may take, beyond the measuring time that the unit reports.
    step_nm: the spacing of the wavelengths that are measured, across the unit's whole range.
    read_twice: False for a unit that hands over each spectrum only once. Damage then goes unnoticed.
    """

    def __init__(
        self, transport: Transport, *, timeout_s: float = 5.0, step_nm: float = 2.0, read_twice: bool = True
    ) -> None:
        self._transport = transport
        self._link = FencedLink(transport, timeout_s)
        self._brief_s = _OPTIONAL_REPLY_SHARE * timeout_s
        self._read_twice = read_twice
        self._tell("!")
        serial_line = with_retries(lambda: self._agreed_line("h2"))
        self._link.fence = (b"h2\r", lambda received: received.endswith(serial_line))
        wavelength_nm = _axis(self._number("h3"), self._number("h4"), step_nm)
        model = _value(with_retries(lambda: self._agreed_line("h0")))
        self.instrument = Instrument("nirone", model, _value(serial_line), wavelength_nm)
        for index, point_nm in enumerate(wavelength_nm):
            self._link.ask(f"W{index},{point_nm:.1f}\r".encode(), _line, "wavelength list")
        self._check_list()
        self._sweep_s = self._number("E0") / 1000

    def set_lamp(self, on: bool) -> None:
        self._tell("LI100" if on else "LI0")
        self._link.ping()

    def measure(self, exposure_ms: float | None, averages: int = 1) -> Reading:
        """Take a reading, averaged on the host: what the unit's own two averaging numbers mean is not confirmed."""
        self._check_request(exposure_ms, averages, _MOST_AVERAGES)
        self._check_list()
        temperature_c = self.read_temperature_c()
        sweeps = np.array([self._sweep() for _ in range(averages)])
        return Reading(sweeps.mean(axis=0), flat_top(sweeps), averages=averages, temperature_c=temperature_c)

    def read_temperature_c(self) -> float | None:
        with suppress(BadReplyError):
            return self._number("St", _THERMOMETER_JITTER_C)
        return None  # a scan is worth having without it

    def close(self) -> None:
        self._transport.close()

    def _tell(self, command: str) -> None:
        """Send a command whose reply, if it has one, is not documented."""
        self._transport.exchange(f"{command}\r".encode(), _line, self._brief_s)
        self._link.expect_strays()

    def _ask_line(self, command: str) -> bytes:
        return self._link.ask_once(f"{command}\r".encode(), _line, command)

    def _agreed_line(self, command: str) -> bytes:
        if (line := self._ask_line(command)) != self._ask_line(command):
            raise self._disagreement(command)
        return line

    def _number(self, command: str, tolerance: float = 0.0) -> float:
        def ask_twice() -> float:
            first, second = (parse_number(self._ask_line(command)) for _ in range(2))
            if first is None or second is None or abs(first - second) > tolerance:
                raise self._disagreement(command)
            return second

        return with_retries(ask_twice)

    def _check_list(self) -> None:
        """Check the unit's list of wavelengths against ours.

        A longer list is left from earlier, and its tail is not read. A shorter one shows a restart.
        """
        if self._number("m") < self.instrument.wavelength_nm.size:
            raise InstrumentError(f"the spectrometer on {self._link.name} has lost its wavelength list: reconnect it")

    def _sweep(self) -> Floats:
        self._link.ask(b"XM\r", lambda received: READY in received or None, "measure", self._sweep_s)
        return with_retries(self._read_spectrum)

    def _read_spectrum(self) -> Floats:
        block = self._read_block()
        if self._read_twice and block != self._read_block():
            raise self._disagreement("Xm")
        counts = np.frombuffer(block, "<f4")
        if not np.isfinite(counts).all():
            raise self._link.bad_reply("the spectrum holds values that are not numbers")
        return counts.astype(float)

    def _read_block(self) -> bytes:
        points = self.instrument.wavelength_nm.size
        size = 4 * points
        block = self._link.ask_once(
            f"Xm0,{points}\r".encode(), lambda received: received[:size] if len(received) >= size else None, "results"
        )
        self._link.expect_strays()  # a terminator may follow, and would shift the next reply
        return block

    def _disagreement(self, command: str) -> BadReplyError:
        self._link.expect_strays()
        return self._link.bad_reply(f"two answers to {command} differ, or cannot be read")


def parse_number(line: bytes) -> float | None:
    """The number after the last colon. The wording of the label is not known."""
    found = re.match(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,2})?(?![\d.eE])", _value(line))
    return float(found[0]) if found else None


def _value(line: bytes) -> str:
    return printable(line.rpartition(b":")[2])


def _line(received: bytes) -> bytes | None:
    """The first line that is not empty, with its CR LF. The LF must be in, or it would shift the next reply."""
    text, ending, _ = received.lstrip(b"\r\n").partition(b"\r\n")
    return text + ending if ending else None


def _axis(shortest_nm: float, longest_nm: float, step_nm: float) -> Floats:
    if not _PLAUSIBLE_NM[0] <= shortest_nm < longest_nm <= _PLAUSIBLE_NM[1]:
        raise InstrumentError(f"the spectrometer reports an impossible range, {shortest_nm:g}-{longest_nm:g} nm")
    # The unit is given tenths of a nanometre.
    first, last, step = np.ceil(10 * shortest_nm), np.floor(10 * longest_nm), np.rint(10 * step_nm)
    if not (step >= 1 and 1 <= (last - first) // step < MOST_POINTS):
        raise InputError(f"step_nm must give 2 to {MOST_POINTS} points over {shortest_nm:g}-{longest_nm:g} nm")
    axis_nm: Floats = np.arange(first, last + 1, step) / 10
    return axis_nm
