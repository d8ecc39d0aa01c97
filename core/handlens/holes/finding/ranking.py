"""Which contacts are major: those between thick domains that differ much, once lesser contacts are merged away."""

import numpy as np

from handlens.arrays import Bools, Floats
from handlens.holes.finding.search import SURE_STRENGTH

# A change of this share of the spectra's relief, between two domains of 2 m, is half-way from sure to the strongest.
_MIDDLING_CHANGE = 0.5


def strengths(change: Floats, lengths_m: Floats, gaps: list[int]) -> list[float]:
    """Each gap's strength from 0.5 to 1, by Ward's cost of merging the domains on either side.

    `change` is (n, components) samples, each of which stands for one of `lengths_m`.
    """
    sums = np.vstack([np.zeros(change.shape[1]), np.cumsum(change * lengths_m[:, None], axis=0)])
    so_far_m = np.r_[0, np.cumsum(lengths_m)]
    edges, costs = np.array([0, *gaps, len(change)]), np.zeros(len(change))
    while len(edges) > 2:
        thickness_m = np.diff(so_far_m[edges])
        means = np.diff(sums[edges], axis=0) / thickness_m[:, None]
        cost = (np.diff(means, axis=0) ** 2).sum(axis=1) / (1 / thickness_m[:-1] + 1 / thickness_m[1:])
        costs[edges[1:-1]] = cost
        edges = edges[np.concatenate([[True], ~lowest_locally(cost), [True]])]
    size = np.sqrt(costs[gaps])
    return [round(value, 4) for value in (1 - SURE_STRENGTH * _MIDDLING_CHANGE / (size + _MIDDLING_CHANGE)).tolist()]


def lowest_locally(values: Floats) -> Bools:
    """Which values are below both neighbours. Of equal ones every other is, so that a run goes in few rounds."""
    ranks = np.concatenate([[np.inf], values + 1e-9 * (np.arange(len(values)) % 2), [np.inf]])
    lowest: Bools = (ranks[1:-1] <= ranks[:-2]) & (ranks[1:-1] < ranks[2:])
    return lowest
