"""Which contacts are major: those between thick domains that differ much, once lesser contacts are merged away."""

import numpy as np

from handlens.arrays import Bools, Floats
from handlens.holes.finding.search import SURE_STRENGTH

# A change of this share of the spectra's relief, between two pairs of samples, is half-way from sure to the strongest.
_MIDDLING_CHANGE = 0.5


def strengths(change: Floats, gaps: list[int]) -> list[float]:
    """From 0.5 to 1, by Ward's cost of merging the domains of (n, components) samples on either side of each gap."""
    sums = np.vstack([np.zeros(change.shape[1]), np.cumsum(change, axis=0)])
    edges, costs = np.array([0, *gaps, len(change)]), np.zeros(len(change))
    while len(edges) > 2:
        counts = edges[1:] - edges[:-1]
        means = (sums[edges[1:]] - sums[edges[:-1]]) / counts[:, None]
        cost = ((means[1:] - means[:-1]) ** 2).sum(axis=1) / (1 / counts[:-1] + 1 / counts[1:])
        costs[edges[1:-1]] = cost
        edges = edges[np.concatenate([[True], ~lowest_locally(cost), [True]])]
    size = np.sqrt(costs[gaps])
    return [round(value, 4) for value in (1 - SURE_STRENGTH * _MIDDLING_CHANGE / (size + _MIDDLING_CHANGE)).tolist()]


def lowest_locally(values: Floats) -> Bools:
    """Which values are below both neighbours. Of equal ones every other is, so that a run goes in few rounds."""
    ranks = np.concatenate([[np.inf], values + 1e-9 * (np.arange(len(values)) % 2), [np.inf]])
    lowest: Bools = (ranks[1:-1] <= ranks[:-2]) & (ranks[1:-1] < ranks[2:])
    return lowest
