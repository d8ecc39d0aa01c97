"""What goes wrong between a simulated instrument and its driver, at seeded random."""

import time
from collections import Counter
from dataclasses import dataclass

import numpy as np

from handlens_device.simulators.optics import ROOM_TEMPERATURE_C
from handlens_device.simulators.simulator import Simulator


@dataclass(frozen=True)
class Faults:
    """What goes wrong on a simulated link.

    The chances of losing a byte, of changing one, and of coming `delay_s` late are for each reply.

    With `busy_chance` for each sweep asked for, the instrument refuses that and the next, `busy_sweeps` in all.
    Each sweep moves the temperature by `drift_c_per_sweep`, to and fro within `drift_reach_c` of a room's.
    """

    drop_chance: float = 0.0
    corrupt_chance: float = 0.0
    delay_chance: float = 0.0
    delay_s: float = 1.5
    busy_chance: float = 0.0
    busy_sweeps: int = 4
    drift_c_per_sweep: float = 0.0
    drift_reach_c: float = 15.0


NO_FAULTS = Faults()


class FaultyWire:
    """Stands between a simulator and its port. `faults` may be replaced at any time; `injected` counts them by kind."""

    def __init__(self, simulator: Simulator, faults: Faults, rng: np.random.Generator) -> None:
        self.faults = faults
        self.injected: Counter[str] = Counter()
        self._simulator = simulator
        self._rng = rng
        self._busy_sweeps_left = 0
        self._warming = True
        simulator.may_sweep = self._may_sweep

    def respond(self, received: bytes) -> bytes:
        reply = bytearray(self._simulator.respond(received))
        if reply and self._happens("corrupt", self.faults.corrupt_chance):
            reply[self._rng.integers(len(reply))] ^= int(self._rng.integers(1, 256))
        if reply and self._happens("drop", self.faults.drop_chance):
            del reply[self._rng.integers(len(reply))]
        if reply and self._happens("delay", self.faults.delay_chance):
            time.sleep(self.faults.delay_s)
        return bytes(reply)

    def _may_sweep(self) -> bool:
        optics, faults = self._simulator.optics, self.faults
        if abs(optics.temperature_c - ROOM_TEMPERATURE_C) >= faults.drift_reach_c:
            self._warming = optics.temperature_c < ROOM_TEMPERATURE_C
        optics.temperature_c += faults.drift_c_per_sweep if self._warming else -faults.drift_c_per_sweep
        if not self._busy_sweeps_left and self._happens("busy", faults.busy_chance):
            self._busy_sweeps_left = faults.busy_sweeps
        busy = self._busy_sweeps_left > 0
        self._busy_sweeps_left -= busy
        return not busy

    def _happens(self, kind: str, chance: float) -> bool:
        happens = bool(self._rng.random() < chance)
        self.injected[kind] += happens
        return happens
