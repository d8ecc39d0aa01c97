"""The Si-Ware NeoSpectra Micro kit over TCP. Written from public clients, not confirmed on an instrument.

It reads raw power spectra and leaves the division by the white to the host, which can then check and store both.
"""

import numpy as np

from handlens.arrays import Floats
from handlens.calibration.reading import Instrument, Reading
from handlens_device.drivers import neospectra_packets as packets
from handlens_device.drivers.fenced_link import FencedLink
from handlens_device.drivers.neospectra_packets import Operation
from handlens_device.drivers.retries import with_retries
from handlens_device.drivers.spectrometer import Spectrometer, flat_top, printable
from handlens_device.drivers.transport import Transport

# Ten averages then make the usual sweep of two seconds.
SWEEP_MS_PER_AVERAGE = 200
_MOST_AVERAGES = 1000
_PLAUSIBLE_PER_CM = (3300.0, 11000.0)
_GRID_TOLERANCE_PER_CM = 0.1
_NM_PER_CM = 1e7
# The instrument's resolution spreads any real peak over neighbouring points.
_LARGEST_SPIKE = 3.0


class NeoSpectraKit(Spectrometer):
    """The driver for a NeoSpectra Micro kit.

    Its lamps light themselves for each sweep, and it uses the gain that is saved in it. Its axis descends.

    timeout_s: how long a reply may take, beyond twice the sweep time, which allows for the lamps to cool.
    """

    def __init__(self, transport: Transport, *, timeout_s: float = 20.0) -> None:
        self._transport = transport
        self._link = FencedLink(transport, timeout_s)
        module_id = with_retries(self._read_module_id)
        answer = packets.with_length(module_id)
        self._link.fence = (packets.encode_request(Operation.MODULE_ID), lambda received: received.endswith(answer))
        # Only a spectrum tells the axis.
        self._wavenumber_per_cm: Floats | None = None
        _, self._wavenumber_per_cm = self._sweep(1)
        wavelength_nm = _NM_PER_CM / self._wavenumber_per_cm
        self.instrument = Instrument("neospectra", "NeoSpectra Micro", printable(module_id), wavelength_nm)

    def set_lamp(self, on: bool) -> None:
        pass

    def measure(self, exposure_ms: float | None, averages: int = 1) -> Reading:
        self._check_request(exposure_ms, averages, _MOST_AVERAGES)
        values, _ = self._sweep(averages)
        return Reading(values, flat_top(values[None]), averages=averages)

    def measure_own_dark(self, averages: int) -> Reading:
        """Give a dark of zero: a Fourier-transform spectrum holds only light that the interferometer modulates."""
        pixels = self.instrument.wavelength_nm.size
        return Reading(np.zeros(pixels), np.zeros(pixels, bool), averages=averages)

    def read_temperature_c(self) -> None:
        """Check the link and give None: the kit sends no temperature over TCP."""
        self._link.ping()

    def close(self) -> None:
        self._transport.close()

    def _read_module_id(self) -> bytes:
        request = packets.encode_request(Operation.MODULE_ID)
        first, second = (self._link.ask_once(request, packets.find_body, "module ID") for _ in range(2))
        if first != second or not printable(first):
            raise self._link.bad_reply("it gives no steady module ID")
        return first

    def _sweep(self, averages: int) -> tuple[Floats, Floats]:
        sweep_ms = averages * SWEEP_MS_PER_AVERAGE
        request = packets.encode_request(Operation.POWER_SPECTRUM, sweep_ms)
        return self._link.ask(request, self._read_spectrum, "measure", 2 * sweep_ms / 1000)

    def _read_spectrum(self, received: bytes) -> tuple[Floats, Floats] | None:
        if (body := packets.find_body(received)) is None:
            return None
        if status := int.from_bytes(body[: packets.WORD.size], "little"):
            raise self._link.bad_reply(f"it refuses to scan, with status {status}; switch it off and on")
        spectrum = packets.decode_spectrum(body)
        if spectrum is None or not self._is_the_grid(spectrum[1]) or _has_spike(spectrum[0]):
            raise self._link.bad_reply("it is not a spectrum on the unit's grid")
        return spectrum

    def _is_the_grid(self, wavenumber_per_cm: Floats) -> bool:
        """Whether these wavenumbers are the kit's.

        A lost or added byte shifts the wavenumbers too, since they come last.
        """
        expected = self._wavenumber_per_cm
        if expected is None:
            ends = wavenumber_per_cm[[0, -1]].clip(*_PLAUSIBLE_PER_CM)
            if ends[0] == ends[1]:
                return False
            expected = np.linspace(ends[0], ends[1], packets.POINTS)
        return wavenumber_per_cm.size == expected.size and bool(
            abs(wavenumber_per_cm - expected).max() < _GRID_TOLERANCE_PER_CM
        )


def _has_spike(values: Floats) -> bool:
    second, first = np.sort(abs(values))[-2:]
    return bool(first > _LARGEST_SPIKE * second)
