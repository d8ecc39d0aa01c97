"""How far neighbours within a unit resemble each other, which makes a slow swell in one rock look like a contact."""

import numpy as np

from handlens.arrays import Floats
from handlens.holes.finding.metric import Embedding
from handlens.holes.finding.ramps import Ramp

# The correlation is taken this many standard errors below its estimate, so that chance costs no contact.
# It is also limited, because contacts that were missed raise the estimate.
_STANDARD_ERRORS, _MOST_CORRELATION = 0.5, 0.35
# Differences are compared up to this many points apart, and cut off at this many times their median.
_LAGS, _LONGEST_STEP = 3, 3.0


def variance_inflation(embedding: Embedding, contacts: list[Ramp]) -> Floats:
    """For each point, how much more a long mean varies than the steps between neighbours suggest.

    With a correlation r from one point to the next, that is (1 + r) / (1 - r)². Single samples and pooled cells each
    have their own r. It comes from how differences within units grow with distance, so no unit's mean is needed.
    """
    points = embedding.points
    unit, pure = np.zeros(len(points), int), np.ones(len(points), bool)
    for ramp in contacts:
        unit[ramp.gap], pure[ramp.start : ramp.end] = 1, False
    unit, inflation = unit.cumsum(), np.ones(len(points))
    for kind in (embedding.pooled, ~embedding.pooled):
        squares = []
        for lag in range(1, _LAGS + 1):
            within = (unit[lag:] == unit[:-lag]) & (kind & pure)[lag:] & (kind & pure)[:-lag]
            squares.append(((points[lag:] - points[:-lag])[within] ** 2).sum(axis=1))
        if min(map(len, squares)) > 2:
            longest = _LONGEST_STEP * np.median(np.concatenate(squares))
            near, *far = (np.minimum(values, longest).mean() + 1e-9 for values in squares)
            # Two and three points apart, squared differences exceed those of neighbours by r and r + r².
            growth = np.mean(far) / near - 1 - _STANDARD_ERRORS / np.sqrt(len(squares[-1]))
            correlation = min(np.sqrt(1 + 2 * max(growth, 0)) - 1, _MOST_CORRELATION)
            inflation[kind] = (1 + correlation) / (1 - correlation) ** 2
    return inflation
