"""Where a spectrum was taken: its sample or interval, and its position on the ground."""

from dataclasses import dataclass
from enum import StrEnum


class Role(StrEnum):
    PRIMARY = "primary"
    DUPLICATE = "duplicate"
    STANDARD = "standard"


@dataclass(frozen=True)
class Place:
    """What a spectrum is of: a named sample, or an interval of a hole, whose depths are equal for a point.

    A standard has its name in `sample` and, in a hole, both depths at the point where it was put in.
    """

    sample: str | None = None
    hole: str | None = None
    from_m: float | None = None
    to_m: float | None = None
    role: Role = Role.PRIMARY

    def __str__(self) -> str:
        if self.role is Role.STANDARD:
            return f"standard {self.sample}"
        where = f"{self.hole} {self.depths}" if self.hole else self.sample or "unnamed"
        return f"{where} duplicate" if self.role is Role.DUPLICATE else where

    @property
    def depths(self) -> str:
        """The interval to the millimetre."""
        return "" if self.from_m is None else f"{round(self.from_m, 3):.10g}-{round(self.to_m or 0, 3):.10g} m"


@dataclass(frozen=True)
class Position:
    """A point in WGS 84. `accuracy_m` is horizontal, and None where the receiver gave nothing to judge it by."""

    latitude_deg: float
    longitude_deg: float
    altitude_m: float | None = None
    accuracy_m: float | None = None

    def __str__(self) -> str:
        accuracy = "" if self.accuracy_m is None else f" ±{self.accuracy_m:g} m"
        return f"{self.latitude_deg:.5f}, {self.longitude_deg:.5f}{accuracy}"


NOWHERE = Place()
