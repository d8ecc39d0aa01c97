"""How a hole has been scanned, so that going on with it keeps to the same."""

from collections import Counter
from statistics import mode
from typing import NamedTuple

from handlens.store.scans import ScanStore
from handlens.store.search import COUNTS

_LAST_SCANS = 60
# What a handheld can be set to.
_SHORTEST_MM, _LONGEST_MM, _MOST_SPOTS = 10, 99_990, 9


class Habits(NamedTuple):
    interval_mm: int
    spots: int


def habits_of(store: ScanStore, hole: str) -> Habits | None:
    """The commonest interval and spots of a hole's deepest scans, or None if no handheld could take them."""
    statement = f"SELECT from_m, to_m FROM scans WHERE shown_hole = ? AND {COUNTS} ORDER BY from_m DESC LIMIT ?"
    spots = Counter((from_m, to_m) for from_m, to_m in store.query(statement, [hole, _LAST_SCANS]))
    lengths_mm = [round(1000 * (to_m - from_m)) for from_m, to_m in spots]
    if lengths_mm and _SHORTEST_MM <= mode(lengths_mm) <= _LONGEST_MM:
        return Habits(mode(lengths_mm), min(mode(spots.values()), _MOST_SPOTS))
    return None
