"""The parts of an answer: minerals, the bands behind them, indices and an alteration."""

import math
from dataclasses import dataclass, field

from handlens.identification.wording import NOISY

MOST_MINERALS = 3
OWN_PREFIX = "own_"  # starts the names of a user's own indices


@dataclass(frozen=True)
class Mineral:
    """A mineral or a group that an answer shows."""

    name: str | None  # None where only the group is sure
    group: str
    confidence: float  # the chance that what is shown, name or group, is in the rock
    share: float | None = None  # of the bands' strength, not of the rock's weight


@dataclass(frozen=True)
class Band:
    """A band of a mineral's reference curve, and what the spectrum shows there."""

    mineral: str  # whose reference curve; for a group alone, its likeliest member
    reference_nm: float | None  # None for a mineral that has no reference curve
    position_nm: float | None  # None where the scan covers the band and does not show it
    depth: float | None


@dataclass(frozen=True)
class Alteration:
    suggestion: str
    caveat: str


@dataclass(slots=True)
class Scalars:
    """A spectrum's indices. Each is in `values` and `errors`, or in `composition`, or else in `withheld`."""

    values: dict[str, float] = field(default_factory=dict)
    errors: dict[str, float] = field(default_factory=dict)
    composition: dict[str, str] = field(default_factory=dict)
    withheld: dict[str, str] = field(default_factory=dict)

    def give(self, name: str, value: float, error: float) -> None:
        if math.isfinite(value) and math.isfinite(error):
            self.values[name], self.errors[name] = value, error
        else:
            self.withheld[name] = NOISY

    def update(self, other: "Scalars") -> None:
        self.values |= other.values
        self.errors |= other.errors
        self.composition |= other.composition
        self.withheld |= other.withheld

    def withhold(self, reason: str, *names: str) -> None:
        self.withheld |= dict.fromkeys(names, reason)
