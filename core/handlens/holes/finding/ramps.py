"""Where a contact lies and how wide it is, from the straight ramp between two rocks that fits the samples best."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from handlens.arrays import Floats, Ints

FIT_REACH = 16  # how many samples on each side of a contact are fitted
# Longer stretches are pooled down to this many points, so that a fit takes a bounded time.
_MOST_POINTS = 40
# One blended sample is what a sharp contact inside an interval gives.
_FEWEST_BLENDED = 2
# In squared standard errors: how much better a ramp must fit than a step, and how much worse a rival position may.
_RAMP_MARGIN, _RIVAL_MARGIN = 12.0, 4.0


@dataclass(frozen=True)
class Ramp:
    """All are gaps: gap g lies between samples g - 1 and g. Samples from `start` up to `end` are blends."""

    start: int
    end: int
    earliest: int  # the range in which the middle may lie
    latest: int

    @property
    def gap(self) -> int:
        return (self.start + self.end) // 2

    @property
    def gradual(self) -> bool:
        return self.end - self.start >= _FEWEST_BLENDED

    def blend(self, rows: Ints) -> Floats:
        return _blend(rows, np.array(self.start), np.array(self.end))


def fit_ramp(points: Floats, first_row: int, earliest: int, latest: int) -> Ramp:
    """Fit whitened (n, components) points that begin at `first_row`, with the middle between the two gaps given."""
    edges: Sequence[int] = range(first_row, first_row + len(points) + 1)
    if (pooled := len(points) / _MOST_POINTS) > 1:
        cuts = np.linspace(0, len(points), _MOST_POINTS + 1).round().astype(int)
        points = np.add.reduceat(points, cuts[:-1]) / np.diff(cuts)[:, None] * np.sqrt(pooled)
        edges = (first_row + cuts).tolist()
    lowest = min(max(bisect_left(edges, earliest), 1), len(points) - 1)
    highest = min(max(bisect_right(edges, latest) - 1, lowest), len(points) - 1)
    starts, ends, shapes, margins, first_with_middle = _templates(len(points))
    allowed = slice(first_with_middle[lowest], first_with_middle[highest + 1])
    centred = points - points.sum(axis=0) / len(points)
    projections = shapes[allowed] @ centred
    fits = np.einsum("ij,ij->i", projections, projections)
    # Rock that is patchier than its whitening supposes must not pass for a ramp.
    variance = max(1.0, (np.vdot(centred, centred) - fits.max()) / points.size)
    fits -= variance * margins[allowed]
    best = fits.argmax()
    rivals = (fits >= fits[best] - variance * _RIVAL_MARGIN).nonzero()[0]
    (start, end), first, last = (
        (edges[starts[allowed.start + at]], edges[ends[allowed.start + at]]) for at in (best, rivals[0], rivals[-1])
    )
    middles = (start + end) // 2, sum(first) // 2, sum(last) // 2
    return Ramp(start, end, min(middles), max(middles))


def misfit(points: Floats, rows: Ints, ramps: list[Ramp]) -> Floats:
    """What is left of (n, components) points once a level has been fitted on each side of every ramp."""
    design = np.column_stack([np.ones(len(rows)), *(ramp.blend(rows) for ramp in ramps)])
    residuals: Floats = points - design @ np.linalg.lstsq(design, points, rcond=None)[0]
    return residuals


@cache
def _templates(length: int) -> tuple[list[int], list[int], Floats, Floats, list[int]]:
    """Every ramp that leaves a pure sample at each end, in order of its middle.

    Return their starts, ends, centred shapes of unit length and margins, and where each middle's ramps begin.
    """
    starts, ends = (gaps + 1 for gaps in np.triu_indices(length - 1))
    order = np.argsort(starts + ends, kind="stable")
    starts, ends = starts[order], ends[order]
    shapes = _blend(np.arange(length), starts[:, None], ends[:, None])
    shapes -= shapes.mean(axis=1, keepdims=True)
    shapes /= np.linalg.norm(shapes, axis=1, keepdims=True)
    first_with_middle = ((starts + ends) // 2).searchsorted(np.arange(length + 1))
    return (
        starts.tolist(),
        ends.tolist(),
        shapes,
        _RAMP_MARGIN * (ends - starts).clip(0, _FEWEST_BLENDED) / _FEWEST_BLENDED,
        first_with_middle.tolist(),
    )


def _blend(rows: Ints, start: Ints, end: Ints) -> Floats:
    """Each row's share of the lower rock."""
    shares: Floats = ((rows - start + 1) / (end - start + 1)).clip(0, 1)
    return shares
