"""A NeoSpectra Micro kit at the level of its bytes. Its error status is made up, because the real ones are unknown."""

import numpy as np

from handlens_device.drivers import neospectra_packets as packets
from handlens_device.drivers.neospectra import SWEEP_MS_PER_AVERAGE
from handlens_device.drivers.neospectra_packets import Operation
from handlens_device.simulators.optics import Optics, OpticsSettings
from handlens_device.simulators.simulator import Simulator

_WAVENUMBER_PER_CM = np.linspace(3921.569, 7407.407, packets.POINTS)
_EXPOSURE_MS = 18.0
_FULL_SCALE = 65536
_REFUSED = packets.WORD.pack(1)


class NeoSpectraSimulator(Simulator):
    """A simulated kit with the usual 257 points from 2550 down to 1350 nm, which lights its lamps for each sweep."""

    def __init__(self, settings: OpticsSettings, rng: np.random.Generator) -> None:
        self.optics = Optics(1e7 / _WAVENUMBER_PER_CM, settings, rng)
        self.restart()

    def restart(self) -> None:
        self._received = b""

    def respond(self, received: bytes) -> bytes:
        self._received += received
        replies = b""
        while len(self._received) >= packets.REQUEST.size:
            operation, _, _, _, sweep_ms, points_code, _, _ = packets.REQUEST.unpack_from(self._received)
            self._received = self._received[packets.REQUEST.size :]
            replies += packets.with_length(self._execute(operation, sweep_ms, points_code))
        return replies

    def _execute(self, operation: int, sweep_ms: int, points_code: int) -> bytes:
        if operation == Operation.MODULE_ID:
            return b"SIM00004\0"
        if (operation, points_code) != (Operation.POWER_SPECTRUM, packets.POINTS_CODE) or not self.may_sweep():
            return _REFUSED
        self.optics.lamp_on = True
        counts = self.optics.expose(_EXPOSURE_MS, int(np.clip(sweep_ms // SWEEP_MS_PER_AVERAGE, 1, 1000)))
        self.optics.lamp_on = False
        light = counts - self.optics.mean_dark_counts(_EXPOSURE_MS)
        return packets.encode_spectrum(light / _FULL_SCALE, _WAVENUMBER_PER_CM)
