"""Thousands of coloured intervals as a few SVG paths, which keeps a large report small and quick to open."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from handlens.arrays import Floats, Ints
from handlens.campaign.report.layers import NO_CLASS
from handlens.holes.intervals import Intervals

_SHORTEST_CELL_PX = 3.0


class Tick(NamedTuple):
    at_px: float
    text: str


class Cells(NamedTuple):
    """Runs of a hole's intervals that are just long enough to be seen."""

    starts: Ints
    from_m: Floats
    to_m: Floats
    lengths_m: Floats  # of the intervals themselves


def cells_of(hole: Intervals, px_per_m: float) -> Cells:
    starts = np.flatnonzero(np.diff(hole.middle_m * px_per_m // _SHORTEST_CELL_PX, prepend=-1))
    return Cells(starts, hole.from_m[starts], hole.to_m[np.r_[starts[1:], len(hole)] - 1], hole.to_m - hole.from_m)


class Strokes:
    """Lines, gathered into one path for each colour."""

    def __init__(self, colours: list[str]) -> None:
        self._colours, self._paths = colours, defaultdict[int, list[str]](list)

    def add(self, classes: Ints, starts_px: Floats, ends_px: Floats) -> None:
        """Add lines between (n, 2) points. One that goes on from the last, in its colour, joins it."""
        last = None
        for kind, start, end in zip(classes.tolist(), map(_point, starts_px), map(_point, ends_px), strict=True):
            if kind != NO_CLASS:
                self._paths[kind].append(f" {end}" if last == (kind, start) else f"M{start} {end}")
            last = kind, end

    def classes(self) -> set[int]:
        return set(self._paths)

    def paths(self) -> list[tuple[str, str]]:
        """Each colour, with its path's data."""
        return [(self._colours[kind], "".join(parts)) for kind, parts in sorted(self._paths.items())]


def polyline(points_px: Floats) -> str:
    return "M" + " ".join(map(_point, points_px))


def _point(point_px: Floats) -> str:
    x, y = point_px.tolist()
    return f"{x:.1f},{y:.1f}"
