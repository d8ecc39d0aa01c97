"""What the scan cycle needs from any spectrometer."""

from abc import ABC, abstractmethod
from typing import Self

import numpy as np

from handlens.arrays import Bools, Floats
from handlens.calibration.reading import Instrument, Reading
from handlens.errors import HandlensError, InputError

_FEWEST_TIES = 5
_PLAUSIBLE_NM = (150.0, 3000.0)


class InstrumentError(HandlensError):
    """The spectrometer cannot be reached, refuses a command, or sends something that cannot be believed."""


class Spectrometer(ABC):
    """A connected spectrometer. Only methods talk to it; the attributes were read on connecting.

    `exposure_limits_ms` is the shortest and longest exposure, or None where the host cannot set one.
    """

    instrument: Instrument
    exposure_limits_ms: tuple[float, float] | None = None

    @abstractmethod
    def set_lamp(self, on: bool) -> None:
        """Switch the lamp, where a command does that."""

    @abstractmethod
    def measure(self, exposure_ms: float | None, averages: int = 1) -> Reading:
        """Take a fresh reading. It carries the exposure that was used, which may be rounded from the one asked for."""

    def measure_own_dark(self, averages: int) -> Reading | None:
        """The dark of an instrument that makes one with its lamp lit. None means: measure with the lamp off."""
        return None

    def choose_own_gain(self) -> None:
        """Let an instrument that sets its own exposure do so, with the probe on the white."""
        return

    @abstractmethod
    def read_temperature_c(self) -> float | None:
        """Read the temperature of the optics or housing, which follow the weather as a cooled detector does not.

        It talks even to an instrument that has no thermometer, so it also finds a lost link.
        """

    @abstractmethod
    def close(self) -> None:
        """Release the port. Closing twice is harmless."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _check_request(self, exposure_ms: float | None, averages: int, most_averages: int) -> None:
        if self.exposure_limits_ms is not None:
            shortest_ms, longest_ms = self.exposure_limits_ms
            if exposure_ms is None or not shortest_ms <= exposure_ms <= longest_ms:
                raise InputError(f"the exposure must be between {shortest_ms:g} and {longest_ms:g} ms")
        elif exposure_ms is not None:
            raise InputError(f"the {self.instrument.driver} driver has no exposure to set")
        if not 1 <= averages <= most_averages:
            raise InputError(f"the number of averages must be between 1 and {most_averages}")


def printable(data: bytes) -> str:
    """The text in a reply, without padding or control characters."""
    return "".join(chr(byte) for byte in data if 0x20 <= byte < 0x7F).strip()


def require_plausible_axis(axis_nm: Floats, refusal: str) -> None:
    """Raise InstrumentError unless the (pixels,) axis runs one way, within the range of any such instrument."""
    within = (axis_nm >= _PLAUSIBLE_NM[0]) & (axis_nm <= _PLAUSIBLE_NM[1])
    if not (within.all() and ((np.diff(axis_nm) > 0).all() or (np.diff(axis_nm) < 0).all())):
        raise InstrumentError(refusal)


def flat_top(sweeps: Floats) -> Bools:
    """The pixels that are cut off in any of (sweeps, pixels) counts, at a level that is not published.

    They tie for the highest value, which noise would not let them do.
    """
    highest = sweeps.max(axis=-1, keepdims=True)
    on_top = (sweeps == highest) & (highest > 0)
    cut_off = on_top & (on_top.sum(axis=-1, keepdims=True) >= _FEWEST_TIES)
    return np.asarray(cut_off.any(axis=0), bool)
