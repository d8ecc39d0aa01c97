"""A least thickness for domains, met by merging each thinner one into what it resembles."""

import heapq

import numpy as np

from handlens.arrays import Bools, Floats, Ints

# The rock on both sides of a thin domain is one if they differ by less than this share of its difference from them.
_SAME_ROCK_SHARE = 0.4


def thick_enough(points: Floats, gaps: Ints, edges_m: Floats, least_m: float) -> Bools:
    """Which contacts remain. They lie at `gaps` among (n, components) points, and `edges_m` adds the hole's ends.

    The thinnest domain goes first, so a greater thickness only removes more contacts.
    """
    edges, last = np.r_[0, gaps, len(points)], len(gaps) + 1
    sums = np.add.reduceat(points, edges[:-1])
    counts = np.diff(edges).astype(float)
    # Domain d runs from edge d to edge below[d].
    above, below, kept = list(range(-1, last)), list(range(1, last + 2)), np.ones(last + 1, bool)
    thinnest = [(float(edges_m[top + 1] - edges_m[top]), top, top + 1) for top in range(last)]
    heapq.heapify(thinnest)

    def difference(one: int, other: int) -> float:
        return float(np.linalg.norm(sums[one] / counts[one] - sums[other] / counts[other]))

    while thinnest[0][0] < least_m - 1e-6:
        _, top, base = heapq.heappop(thinnest)
        if not kept[top] or below[top] != base:
            continue
        if (top, base) == (0, last):
            break
        upwards = difference(above[top], top) if top else np.inf
        downwards = difference(top, base) if base < last else np.inf
        gone = [top if upwards <= downwards else base]
        if top and base < last and difference(above[top], base) < _SAME_ROCK_SHARE * min(upwards, downwards):
            gone = [top, base]
        for edge in gone:
            upper, lower = above[edge], below[edge]
            kept[edge], below[upper], above[lower] = False, lower, upper
            sums[upper] += sums[edge]
            counts[upper] += counts[edge]
        heapq.heappush(thinnest, (float(edges_m[lower] - edges_m[upper]), upper, lower))
    return kept[1:-1]
