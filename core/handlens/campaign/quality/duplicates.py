"""Precision from duplicates: how closely each index repeats, and how often the names do."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from handlens.campaign.quality.records import UNUSABLE, Pair
from handlens.identification.answer import Answer
from handlens.identification.minerals import FAMILIES

# With fewer pairs, a standard deviation may be out by more than 40%.
FEW_PAIRS = 10


class Agreement(StrEnum):
    """How the names of a duplicate compare with its original's."""

    SAME = "same minerals"
    SAME_GROUPS = "same groups"
    SOME = "some in common"
    CONFLICT = "none in common"
    ONE_NAMED = "only one named"
    UNNAMED = "neither named"
    UNUSABLE = "a scan is unusable"


class Precision(NamedTuple):
    """How one index repeats on one instrument, in the index's own unit."""

    instrument: str
    name: str
    pairs: int
    mean: float
    deviation: float  # the standard deviation of one scan
    difference_90: float  # nine pairs in ten differ by no more
    error_bar: float  # the median of those that the answers state


def instrument_of(pair: Pair) -> str:
    """The instrument of a pair. One that was taken on two tells of their difference too, and is kept apart."""
    return " and ".join(sorted({scan.taken.run.instrument for scan in pair}))


def shared_indices(pair: Pair) -> dict[str, tuple[float, float]]:
    """The original's and the duplicate's value of each index that both give."""
    first, second = (scan.answer.scalars for scan in pair)
    return {name: (value, second[name]) for name, value in first.items() if name in second}


def precisions(pairs: Sequence[Pair]) -> list[Precision]:
    """The precision of each index on each instrument. A pair's difference holds the errors of two scans."""
    readings = defaultdict(list)
    for pair in pairs:
        errors = pair.original.answer.scalar_errors
        for name, values in shared_indices(pair).items():
            readings[instrument_of(pair), name].append((*values, errors[name]))
    found = []
    for (instrument, name), rows in sorted(readings.items()):
        first, second, errors_stated = np.array(rows).T
        differences = np.abs(second - first)
        figures = (
            np.mean([first, second]),
            np.sqrt(np.mean(differences**2) / 2),
            np.quantile(differences, 0.9, method="inverted_cdf"),
            np.median(errors_stated),
        )
        found.append(Precision(instrument, name, len(rows), *map(float, figures)))
    return found


def agreement(pair: Pair) -> Agreement:
    """Compare the minerals of a pair, in any order. "Clay" has something in common with any of its groups."""
    first, second = (scan.answer for scan in pair)
    if first.status in UNUSABLE or second.status in UNUSABLE:
        return Agreement.UNUSABLE
    if not (first.minerals and second.minerals):
        return Agreement.ONE_NAMED if first.minerals or second.minerals else Agreement.UNNAMED
    if {(one.name, one.group) for one in first.minerals} == {(one.name, one.group) for one in second.minerals}:
        return Agreement.SAME
    if {one.group for one in first.minerals} == {one.group for one in second.minerals}:
        return Agreement.SAME_GROUPS
    return Agreement.SOME if _possible_groups(first) & _possible_groups(second) else Agreement.CONFLICT


def agreements(pairs: Sequence[Pair]) -> dict[str, Counter[Agreement]]:
    """For each instrument, how many pairs agree in each way."""
    counts: dict[str, Counter[Agreement]] = defaultdict(Counter)
    for pair in pairs:
        counts[instrument_of(pair)][agreement(pair)] += 1
    return dict(sorted(counts.items()))


def _possible_groups(answer: Answer) -> set[str]:
    return {group for one in answer.minerals for group in FAMILIES.get(one.group, (one.group,))}
