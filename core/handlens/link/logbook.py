"""What a handheld tells its clients about the hole that it is logging, and what they can do about it."""

from dataclasses import dataclass
from enum import StrEnum


class Action(StrEnum):
    """What a logger can do besides scanning. Each value is the path of its request."""

    RESCAN = "rescan"
    DUPLICATE = "duplicate"
    STANDARD = "standard"
    REVISIT = "revisit"
    CANCEL = "cancel"
    UNDO = "undo"
    SKIP = "skip"
    FINISH_INTERVAL = "interval-end"
    ODD_INTERVAL = "odd-interval"
    END_TRAY = "tray-end"
    LENGTHEN_TRAY = "longer-tray"
    SHIFT = "shift"
    RESUME = "resume"


@dataclass(frozen=True)
class LogbookState:
    """Where the logging has got to.

    version: differs after anything that moves the next scan or changes the last, even where the prompt stays the same.
    offers: the values of each `Action` that can be done now.
    last_place: that of the scan which a rescan or an undo is of.
    next_sample: the number of the next hand sample.
    next_end_m: where the hole's next interval ends.
    left_hole: the name of the hole that was left for hand samples.
    skip_reasons, standards: those that the handheld's own menu lists.
    """

    version: str
    offers: tuple[str, ...]
    last_place: str | None
    next_sample: int
    next_end_m: float | None
    left_hole: str | None
    skip_reasons: tuple[str, ...]
    standards: tuple[str, ...]


@dataclass(frozen=True)
class Interval:
    """Depths of a hole, with the strongest mineral of their scan if they have one."""

    from_m: float
    to_m: float
    mineral: str = ""


@dataclass(frozen=True)
class ShiftPlan:
    """What a shift would do, in words. `gap` is the interval that a missed press would leave without a scan."""

    text: str
    gap: Interval | None
