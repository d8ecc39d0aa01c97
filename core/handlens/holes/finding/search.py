"""What either method finds in a hole."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from handlens.arrays import Bools, Floats, Ints
from handlens.errors import InputError
from handlens.holes.contacts import Contact
from handlens.holes.decisions import Decisions
from handlens.holes.finding.ramps import Ramp
from handlens.holes.finding.shapes import Condition
from handlens.holes.hole import Hole

DETAILS = {"major": 0.2, "normal": 0.5, "fine": 1.0}
# Contacts that are beyond chance have at least this strength.
SURE_STRENGTH = 0.5
# A distance or recurrence plot holds the square of this many values.
MOST_SAMPLES_IN_A_MATRIX = 5000


@dataclass(frozen=True, eq=False)
class Matrices:
    """The pairwise plots of the samples in `rows`, for drawing."""

    rows: Ints
    distance: Floats
    recurrence: dict[str, Floats]


@dataclass(frozen=True, eq=False)
class ContactSearch:
    """Every contact that a method found in a hole. The detail only filters them, so a slider need not search again."""

    hole: Hole
    method: str
    range_nm: tuple[float, float] | None
    candidates: list[Contact]  # in order of depth
    profile_depth_m: Floats
    find_profiles: Callable[[], dict[str, Floats]] = field(repr=False)
    rows: Ints  # the intervals that have a usable spectrum of rock
    matrices: Callable[[], Matrices] = field(repr=False)
    strays: Ints = field(default_factory=lambda: np.zeros(0, int))  # those of `rows` that are unlike their neighbours
    not_rock: dict[str, Ints] = field(default_factory=dict)  # the intervals that were set aside, by reason
    # The contacts of thinner beds and veins. They are sought when first wanted, which takes long in dense core.
    finer: Callable[[], list[Contact]] = field(default=list, repr=False)
    # The same search without some intervals, by reason. The paper's method has none, since it stays as published.
    without: "Callable[[dict[str, Ints]], ContactSearch] | None" = field(default=None, repr=False)
    condition: Condition | None = field(default=None, repr=False)  # of every usable spectrum, if it was measured

    @cached_property
    def profiles(self) -> dict[str, Floats]:
        """The scan at each of `profile_depth_m`, by the name of its weights or threshold."""
        return self.find_profiles()

    @cached_property
    def is_rock(self) -> Bools:
        """Which of the hole's intervals are among `rows`."""
        return np.isin(np.arange(len(self.hole)), self.rows)

    def contacts(self, detail: float | str = "normal") -> list[Contact]:
        """The contacts at a detail: from 0, the strongest alone, through 0.5, all that are sure, to 1, every candidate.

        More detail only adds contacts. It never moves or removes one.
        """
        candidates = self._candidates_at(detail)
        strengths = [contact.strength for contact in candidates]
        sure = [strength for strength in strengths if strength >= SURE_STRENGTH] or [SURE_STRENGTH]
        stops = [max(sure), min(sure), min([SURE_STRENGTH, *strengths])]
        needed = np.interp(detail_level(detail), [0, DETAILS["normal"], 1], stops)
        return [contact for contact in candidates if contact.strength >= needed]

    def decided(self, decisions: Decisions, detail: float | str = "normal") -> list[Contact]:
        """The contacts at a detail, once a geologist's decisions have fixed some and removed others."""
        return decisions.applied(self.hole, self._candidates_at(detail), self.contacts(detail))

    def _candidates_at(self, detail: float | str) -> list[Contact]:
        finer = self.finer() if detail_level(detail) > DETAILS["normal"] else []
        return sorted([*self.candidates, *finer], key=lambda contact: contact.index)


def detail_level(detail: float | str) -> float:
    try:
        level = DETAILS[detail] if isinstance(detail, str) and detail in DETAILS else float(detail)
    except (TypeError, ValueError):
        level = np.nan
    if not 0 <= level <= 1:
        raise InputError(f"the detail must be {', '.join(DETAILS)} or a number from 0 to 1, not {detail!r}")
    return level


def in_metres(hole: Hole, rows: Ints, ramps: list[Ramp], strengths: list[float]) -> list[Contact]:
    """Place ramps, whose gaps count the samples in `rows`, in the hole."""
    if not ramps:
        return []
    gap, start, end, earliest, latest = np.array([(r.gap, r.start, r.end, r.earliest, r.latest) for r in ramps]).T
    # Samples that were left out beside a contact go half to each side.
    below = (rows[:-1] + rows[1:] + 1) // 2
    gap_m = np.r_[np.nan, (hole.to_m[below - 1] + hole.from_m[below]) / 2]
    # A sample shows the rock that fills most of it, so the contact may lie anywhere up to its middle.
    middle_m = hole.middle_m[rows]
    uncertainty_m = np.maximum(gap_m[gap] - middle_m[earliest - 1], middle_m[latest] - gap_m[gap])
    lengths_m = np.column_stack([gap_m[gap], uncertainty_m, gap_m[start], gap_m[end]]).round(6).tolist()
    contacts = [
        Contact(depth_m, error_m, strength, "gradual" if ramp.gradual else "sharp", top_m, base_m, index)
        for ramp, strength, (depth_m, error_m, top_m, base_m), index in zip(
            ramps, strengths, lengths_m, below[gap - 1].tolist(), strict=True
        )
    ]
    return sorted(contacts, key=lambda contact: contact.index)


def check_matrix_size(samples: int) -> None:
    if samples > MOST_SAMPLES_IN_A_MATRIX:
        raise InputError(
            f"{samples:,} samples are more than the {MOST_SAMPLES_IN_A_MATRIX:,} that the paper's method and the "
            "recurrence plot can take; use the default method without that plot, or part of the hole"
        )
