"""A NIRONE sensor at the level of its bytes. The wording of its replies is made up, because the real one is unknown."""

import re

import numpy as np

from handlens_device.drivers.nirone import MOST_POINTS, READY
from handlens_device.simulators.optics import Optics, OpticsSettings
from handlens_device.simulators.simulator import Simulator

_EXPOSURE_MS = 10.0
_SWEEP_MS = 40
# The unit sends floats, so its own averaging is not rounded away.
_POINT_AVERAGES = 2


class NironeSimulator(Simulator):
    """A simulated NIRONE, by default with an S2.5's range. Unknown commands, and a sweep while it is busy, get silence.

    What is not known of real units can be had either way: `after_block` follows each binary block, and
    `acknowledges` says whether the wake and lamp commands get a line.
    """

    def __init__(
        self,
        settings: OpticsSettings,
        rng: np.random.Generator,
        *,
        range_nm: tuple[int, int] = (2000, 2450),
        after_block: bytes = b"",
        acknowledges: bool = True,
    ) -> None:
        self._range_nm = range_nm
        self._tunable_nm = np.arange(range_nm[0], range_nm[1] + 1.0)
        self.optics = Optics(self._tunable_nm, settings, rng)
        self._after_block = after_block
        self._acknowledgement = b"OK\r\n" if acknowledges else b""
        self.restart()

    def restart(self) -> None:
        self.optics.lamp_on = False
        self._list_nm: list[float] = []
        self._results = np.zeros(0)
        self._received = b""

    def respond(self, received: bytes) -> bytes:
        *commands, self._received = re.split(rb"[\r\n]", self._received + received)
        return b"".join(self._execute(command.decode("latin-1")) for command in commands)

    def _execute(self, command: str) -> bytes:
        if command in ("LI0", "LI100"):
            self.optics.lamp_on = command == "LI100"
            return self._acknowledgement
        if command == "!":
            return self._acknowledgement
        if command == "XM" and self.may_sweep():
            counts = self.optics.expose(_EXPOSURE_MS, _POINT_AVERAGES)
            self._results = np.interp(self._list_nm, self._tunable_nm, counts)
            return READY
        if (found := re.fullmatch(r"Xm0,(\d{1,3})", command)) and int(found[1]) <= self._results.size:
            return self._results[: int(found[1])].astype("<f4").tobytes() + self._after_block
        if found := re.fullmatch(r"W(\d{1,3}),(\d+\.?\d*)", command):
            return self._load(int(found[1]), float(found[2]))
        lines = {
            "h0": "Sensor type: NIRONE-VIRTUAL",
            "h2": "Serial number: SIM00002",
            "h3": f"Minimum wavelength: {self._range_nm[0]:.1f}",
            "h4": f"Maximum wavelength: {self._range_nm[1]:.1f}",
            "St": f"Temperature: {self.optics.temperature_c:.4e}",
            "E0": f"Measurement time: {_SWEEP_MS}",
            "m": f"Points: {len(self._list_nm)}",
        }
        return f"{lines[command]}\r\n".encode() if command in lines else b""

    def _load(self, index: int, wavelength_nm: float) -> bytes:
        in_range = self._range_nm[0] <= wavelength_nm <= self._range_nm[1]
        if not in_range or index > min(len(self._list_nm), MOST_POINTS - 1):
            return b""
        self._list_nm[index : index + 1] = [wavelength_nm]
        return f"W{index}: {wavelength_nm:.1f}\r\n".encode()
