"""Depths as intervals in metres, with the rules for points, gaps and overlaps."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy.ndimage import median_filter, rank_filter

from handlens.arrays import Bools, Floats
from handlens.errors import InputError

# The deepest hole ever drilled is 12,262 m; the rest is room for holes joined end to end.
DEEPEST_M = 1e6
# Depths are written to the centimetre, so neighbours may overlap by that much.
_ROUNDING_M = 0.0101
_GAP_IN_STEPS = 3.0
_STEPS_COMPARED = 7
_MICROMETRES = 6


@dataclass(frozen=True, eq=False)
class Intervals:
    """Spans of depth, in order and without overlaps."""

    from_m: Floats
    to_m: Floats

    def __len__(self) -> int:
        return len(self.from_m)

    @cached_property
    def middle_m(self) -> Floats:
        return (self.from_m + self.to_m) / 2

    @cached_property
    def decimals(self) -> int:
        """The decimals that keep these depths as they were typed or, if they were calculated, tell them apart."""
        edges_m = np.r_[self.from_m, self.to_m]
        typed = [decimals for decimals in (2, 3, 4) if np.allclose(edges_m, edges_m.round(decimals), 0, 1e-7)]
        shortest_m = (self.to_m - self.from_m).min()
        return typed[0] if typed else 2 if shortest_m >= 0.05 else 3 if shortest_m >= 0.002 else 4

    def skipped_m(self) -> Floats:
        """The (n, 2) gaps in which the sampling around them would have had an interval."""
        gaps_m, lengths_m = self.from_m[1:] - self.to_m[:-1], self.to_m - self.from_m
        if not gaps_m.size:
            return np.empty((0, 2))
        usual_m = median_filter(gaps_m, _STEPS_COMPARED, mode="mirror")
        skipped = gaps_m > 1.5 * usual_m + np.minimum(lengths_m[:-1], lengths_m[1:]) / 2
        return np.column_stack([self.to_m[:-1], self.from_m[1:]])[skipped]


def span(from_m: float, to_m: float, decimals: int = 4) -> str:
    return f"{metres(from_m, decimals)}-{metres(to_m, decimals)} m"


def metres(depth_m: float, decimals: int = 4) -> str:
    return np.format_float_positional(depth_m, precision=decimals, trim="-")


def checked_depths(depth_m: ArrayLike, samples: int) -> Floats:
    """Return (n,) depths or (n, 2) pairs of from and to as pairs. A point has no length."""
    try:
        depths = np.asarray(depth_m, float)
    except (TypeError, ValueError) as error:
        raise InputError(f"depths must be numbers: {error}") from error
    if depths.shape not in ((samples,), (samples, 2)):
        raise InputError(f"depths of shape {depths.shape} do not fit {samples} spectra; give a depth or a pair each")
    pairs = depths if depths.ndim == 2 else np.column_stack([depths, depths])
    if (impossible := ~((pairs >= 0) & (pairs <= DEEPEST_M)).all(axis=1)).any():
        row = int(impossible.argmax())
        raise InputError(f"sample {row + 1} has the depth {depths[row]}; give metres down the hole, from 0")
    if (backwards := pairs[:, 1] < pairs[:, 0]).any():
        raise InputError(f"the interval {span(*pairs[backwards.argmax()])} ends before it starts")
    return pairs.round(_MICROMETRES)


def around_points(depth_m: Floats) -> Floats:
    """Give ascending points the (n, 2) intervals that meet half-way, except across a gap in the sampling."""
    steps_m = np.diff(depth_m)
    if not steps_m.size:
        return np.column_stack([depth_m, depth_m])
    usual_m = rank_filter(steps_m, _STEPS_COMPARED // 2 + 1, _STEPS_COMPARED, mode="mirror")
    reach_m = np.where(steps_m > _GAP_IN_STEPS * usual_m, usual_m, steps_m) / 2
    tops_m, bases_m = depth_m - np.append(reach_m[0], reach_m), depth_m + np.append(reach_m, reach_m[-1])
    return np.column_stack([tops_m.clip(0), bases_m]).round(_MICROMETRES + 1)


def superseded(intervals_m: Floats) -> Bools:
    """Which of these distinct, sorted (n, 2) intervals were scanned again in shorter parts that cover them."""
    from_m, to_m = intervals_m.T
    covered = np.zeros(len(from_m), bool)
    starts, ends = np.searchsorted(from_m, from_m), np.searchsorted(from_m, to_m)
    for row in np.flatnonzero(ends - starts > 2):
        parts = [part for part in range(starts[row], ends[row]) if part != row and to_m[part] <= to_m[row]]
        reached_m = np.maximum.accumulate(np.r_[from_m[row], to_m[parts]])
        covered[row] = len(parts) > 1 and (np.r_[from_m[parts], to_m[row]] <= reached_m).all()
    return covered


def without_overlaps(intervals_m: Floats) -> Floats:
    """Trim overlaps that come from rounding, and refuse the rest: either interval may hold the mistake."""
    from_m, to_m = intervals_m.T
    lengths_m = to_m - from_m
    allowed_m = np.minimum(_ROUNDING_M, np.minimum(lengths_m[:-1], lengths_m[1:]) / 4)
    if (overlapping := to_m[:-1] - from_m[1:] > allowed_m).any():
        first, second = intervals_m[overlapping.argmax() :][:2]
        raise InputError(f"the intervals {span(*first)} and {span(*second)} overlap; correct or remove one")
    return np.column_stack([from_m, np.minimum(to_m, np.append(from_m[1:], np.inf))])
