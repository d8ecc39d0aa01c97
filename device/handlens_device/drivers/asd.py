"""ASD FieldSpec, TerraSpec and LabSpec over TCP. Written to the published protocol, not confirmed on an instrument."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from handlens.calibration.errors import CalibrationError
from handlens.calibration.reading import Instrument, Reading
from handlens_device.drivers import asd_replies as replies
from handlens_device.drivers.asd_replies import Field
from handlens_device.drivers.fenced_link import FencedLink
from handlens_device.drivers.retries import Reply, with_retries
from handlens_device.drivers.spectrometer import InstrumentError, Spectrometer, printable
from handlens_device.drivers.transport import Transport

PORTS = (8080,)
_MOST_AVERAGES = 32767
# As multiples of the timeout, which makes them the vendor's allowances by default.
_RESTORE_WAIT, _OPTIMISE_WAIT, _SWEEP_WAIT, _QUIET_WAIT = 4.0, 8.0, 0.03, 0.02
_SHORTEST_INTEGRATION_S = 0.017
_MOST_GREETING_PARTS = 20
# Far beyond anything that a 16-bit converter can give.
_LARGEST_SIGNAL = 2.0**18
_MOST_LIGHT_PAST_A_SHUTTER = 0.5


class AsdSpectrometer(Spectrometer):
    """A full-range unit with three detectors. Switch its probe's lamp on by hand: no command does.

    timeout_s: how long a short reply may take. Longer waits grow with it.
    """

    def __init__(self, transport: Transport, *, timeout_s: float = 5.0) -> None:
        self._transport = transport
        self._link = FencedLink(transport, timeout_s)
        self._timeout_s = timeout_s
        self._sweep_s = _SWEEP_WAIT * timeout_s
        self._discard_greeting()
        model, kind = self._ask("V", replies.PARAMETER.size, _version)
        if kind != replies.FULL_RANGE_TYPE:
            raise InstrumentError(f"the ASD on {transport.name} is of type {kind}: only full-range units are supported")
        self._link.fence = (b"INIT,0,SerialNumber", _ends_with_serial_number)
        self._ask("RESTORE,1", replies.RESTORED.size, len, _RESTORE_WAIT * timeout_s)

        serial_number = f"{self._parameter('SerialNumber'):.0f}"
        first_nm, last_nm = self._parameter("StartingWavelength"), self._parameter("EndingWavelength")
        joins_nm = self._parameter("VEndingWavelength"), self._parameter("S1EndingWavelength")
        if last_nm - first_nm + 1 != replies.FULL_RANGE_POINTS or not first_nm < joins_nm[0] < joins_nm[1] < last_nm:
            raise InstrumentError(f"the ASD on {transport.name} reports wavelengths that do not fit a full-range unit")
        wavelength_nm = first_nm + np.arange(replies.FULL_RANGE_POINTS)
        self._detector = np.searchsorted(joins_nm, wavelength_nm)
        self.instrument = Instrument("asd", model, serial_number, wavelength_nm)
        self._has_shutter = self._set_shutter(closed=False)  # a program that died during a dark leaves it shut

    def set_lamp(self, on: bool) -> None:
        pass

    def choose_own_gain(self) -> None:
        index = self._ask("OPT,7", replies.OPTIMISED.size, self._integration_index, _OPTIMISE_WAIT * self._timeout_s)
        self._sweep_s = _SWEEP_WAIT * self._timeout_s + _SHORTEST_INTEGRATION_S * 2.0**index

    def measure(self, exposure_ms: float | None, averages: int = 1) -> Reading:
        self._check_request(exposure_ms, averages, _MOST_AVERAGES)
        return self._ask(
            f"A,1,{averages}",
            replies.SPECTRUM_BYTES,
            lambda reply: self._reading(reply, averages),
            averages * self._sweep_s,
        )

    def measure_own_dark(self, averages: int) -> Reading:
        """Read the dark with the shutter closed.

        The shutter covers the visible detector only. The other two remove their dark from every sweep.
        Without a shutter the visible dark is not known, and its pixels are flagged, so that they give no reflectance.
        """
        visible, shuttered = self._detector == 0, self._read_shuttered(averages) if self._has_shutter else None
        if shuttered is not None:
            opened = self.measure(None, 1)
            # A unit may confirm the command to a shutter that it lacks.
            if np.ptp(shuttered.counts[visible]) < _MOST_LIGHT_PAST_A_SHUTTER * np.ptp(opened.counts[visible]):
                return replace(shuttered, counts=shuttered.counts * visible, saturated=shuttered.saturated & visible)
        return replace(self.measure(None, 1), counts=np.zeros(visible.size), saturated=visible, averages=averages)

    def read_temperature_c(self) -> None:
        """Give None, since the thermometer has raw counts only.

        Asking also keeps the server from closing an idle connection.
        """
        self._link.ping()

    def close(self) -> None:
        self._transport.close()

    def _discard_greeting(self) -> None:
        """Skip the server's greeting, of unknown length: wait for it to begin, and then for quiet."""
        wait_s = self._timeout_s
        for _ in range(_MOST_GREETING_PARTS):
            if not self._transport.exchange(b"", bool, wait_s):
                return
            wait_s = _QUIET_WAIT * self._timeout_s

    def _parameter(self, name: str) -> float:
        def read(reply: bytes) -> float:
            _, _, echoed, value, _ = replies.PARAMETER.unpack(reply)
            if _text(echoed) != name or not np.isfinite(value):
                raise self._link.bad_reply(f"it is not the value of {name}")
            return float(value)

        def ask_twice() -> float:
            first, second = (self._ask(f"INIT,0,{name}", replies.PARAMETER.size, read) for _ in range(2))
            if first != second:
                raise self._link.bad_reply(f"two values of {name} differ")
            return first

        return with_retries(ask_twice)

    def _read_shuttered(self, averages: int) -> Reading | None:
        try:
            return self.measure(None, averages) if self._set_shutter(closed=True) else None
        finally:
            self._set_shutter(closed=False)

    def _set_shutter(self, closed: bool) -> bool:
        """Move the shutter, and return False if the unit refuses to."""

        def confirm(reply: bytes) -> bool:
            code, _, *echoed = replies.CONTROL.unpack(reply)
            if code == replies.SUCCESS and echoed != [2, 3, closed]:
                raise self._link.bad_reply("it does not confirm the shutter")
            return bool(code == replies.SUCCESS)

        return self._ask(f"IC,2,3,{closed:d}", replies.CONTROL.size, confirm, also=replies.CONTROL_REFUSED)

    def _integration_index(self, reply: bytes) -> int:
        if (index := int(replies.OPTIMISED.unpack(reply)[2])) not in range(-1, 16):
            raise self._link.bad_reply(f"{index} is no integration time")
        return index

    def _reading(self, reply: bytes, averages: int) -> Reading:
        header, signal = replies.HEADER.unpack_from(reply), np.frombuffer(reply, ">f4", offset=replies.HEADER.size)
        flags = [header[field] for field in replies.SATURATION_FLAGS]
        if header[Field.SWEEPS] != averages or not set(flags) <= {0, 1} or not (abs(signal) < _LARGEST_SIGNAL).all():
            raise self._link.bad_reply("the spectrum holds impossible values")
        if any(header[field] for field in replies.COOLERS):
            raise self._link.bad_reply("a detector's cooler gives an alarm; shade the instrument and let it settle")
        gain = ",".join(str(header[field]) for field in replies.SETTINGS)
        # A flag covers its whole detector.
        return Reading(signal.astype(float), np.array(flags, bool)[self._detector], averages=averages, gain=gain)

    def _ask(
        self, command: str, size: int, decode: Callable[[bytes], Reply], extra_s: float = 0.0, also: int | None = None
    ) -> Reply:
        """Send a command, and decode a reply whose result code is that of success, or `also`."""

        def read(received: bytes) -> Reply | None:
            reply = replies.skip_text(received)
            if len(reply) < size:
                return None
            code, detail = replies.OUTCOME.unpack_from(reply)
            if code == replies.OPTIMISATION_FAILED:
                raise CalibrationError("the instrument found no usable gain: light the lamp, and use the white panel")
            if code not in (replies.SUCCESS, also):
                raise self._link.bad_reply(replies.describe_failure(code, detail))
            # The trigger's message can come at any time, and would shift all that follows it.
            if replies.TRIGGER in reply[:size] or not replies.TRIGGER.startswith(reply[size:]):
                raise self._link.bad_reply("other bytes are mixed into it")
            return decode(reply[:size])

        return self._link.ask(command.encode(), read, command, extra_s)


def _text(padded: bytes) -> str:
    return printable(padded.partition(b"\0")[0])


def _version(reply: bytes) -> tuple[str, int]:
    _, _, text, _, kind = replies.PARAMETER.unpack(reply)
    return _text(text), kind


def _ends_with_serial_number(received: bytes) -> bool:
    reply = received.removesuffix(replies.TRIGGER)[-replies.PARAMETER.size :]
    return len(reply) == replies.PARAMETER.size and reply[replies.OUTCOME.size :].startswith(b"SerialNumber")
