"""The weighted quadrant scan (Zaitouny and others), taken between samples and over a band of the recurrence plot.

A scan point cuts the plot into four quadrants: pairs of samples above it, pairs below it, and two of pairs across it.
At a contact, pairs on one side recur and pairs across do not. Weights fall with distance from the point, so only a
band along the diagonal is ever computed, and the cost is linear in the hole's length.
"""

import numpy as np

from handlens.arrays import Floats, Ints
from handlens.holes.finding.metric import Embedding

# The weights' m1 and m2, and the number of samples on each side beyond which they are negligible.
Scale = tuple[float, float, int]
FINE, BROAD, TESTING = (2.0, 0.7, 3), (5.0, 1.5, 8), (10.0, 3.0, 14)
# The squared distance at which a pair recurs under half of the thresholds.
_HALF_RECURRENCE = 30.0
# The hole's own covariance counts as this many steps beside those near the scan point.
_PRIOR_STEPS = 6.0
# Grain size and packing scale every band's depth by about the first share, and a unit of water by the second.
_CONTRAST_SCATTER, _WET_CONTRAST = 0.1, 0.6
# The axis may move by this much between two wavelength checks. All bands then shift, which no mineral does.
_AXIS_ERROR_NM = 1.5
# Chance gives more evidence the more components vary freely, so evidence is restated for the usual number.
_USUAL_COMPONENTS, _COMPONENTS_OFFSET = 4.0, 6.0
_WINDOWS_PER_STEP = 128


def sample_weights(places: Floats | Ints, m1: float, m2: float) -> Floats:
    """The weight of a sample that is 1, 2, ... places from the scan point."""
    weights: Floats = (1 - np.tanh((places - m1) / m2)) / 2
    return weights


def recurrence(squared_distance: Floats) -> Floats:
    """The recurrence plot averaged over a log-logistic spread of thresholds, so that no one alpha has to be chosen."""
    return _HALF_RECURRENCE / (_HALF_RECURRENCE + squared_distance)


def squared_distances(points: Floats, precision: Floats | None = None) -> Floats:
    """The (..., n, n) squared distances between (..., n, components) points, Mahalanobis if there is a precision."""
    products: Floats = (points if precision is None else points @ precision) @ points.swapaxes(-1, -2)
    squares = products.diagonal(axis1=-2, axis2=-1).copy()
    products *= -2
    products += squares[..., None]
    products += squares[..., None, :]
    return products


def profile(points: Floats, scale: Scale) -> Floats:
    """The scan at each of the n - 1 gaps: near 0.5 in uniform rock, and towards 1 at a contact."""
    m1, m2, reach = scale
    weights = sample_weights(np.arange(1, reach + 1), m1, m2)
    margin = np.zeros(reach)
    above, below = np.concatenate([weights[::-1], margin]), np.concatenate([margin, weights])

    def weighted(values: Floats, kernel: Floats) -> Floats:
        """At each gap, the sum of the values around it by a kernel that starts `reach` samples above."""
        return np.correlate(np.concatenate([margin, values, margin]), kernel)[1 : len(points)]

    upper, lower, across = np.zeros((3, len(points) - 1))
    for lag in range(min(2 * reach, len(points))):
        # One diagonal of the plot, which off the middle stands for its mirror image too.
        diagonal = recurrence(((points[lag:] - points[: len(points) - lag]) ** 2).sum(axis=1)) * (2 if lag else 1)
        for quadrant, first, second in ((upper, above, above), (lower, below, below), (across, above, below)):
            quadrant += weighted(diagonal, first[: 2 * reach - lag] * second[lag:])
    all_above, all_below = (weighted(np.ones(len(points)), side) for side in (above, below))
    within = (upper / all_above**2 + lower / all_below**2) / 2
    scores: Floats = within / (within + across / (2 * all_above * all_below))
    return scores


def evidence(embedding: Embedding, windows: Ints, inflation: Floats) -> tuple[Floats, Floats]:
    """Scan (n, 3) windows of gap, top and base, with distances fitted to the rock in each and nothing beyond it.

    `inflation` multiplies the rock's variance at each point, to allow for neighbours that are not independent.
    Return the excess of recurrence within the two sides over that across them, scaled by the number of samples so
    that chance gives about 4; and each window's (components, components) inverse covariance.
    """
    if len(windows) > _WINDOWS_PER_STEP:
        halves = [evidence(embedding, half, inflation) for half in np.array_split(windows, 2)]
        return np.concatenate([half[0] for half in halves]), np.concatenate([half[1] for half in halves])
    gaps, tops, bases = windows.T[..., None]
    reach = int(np.abs(windows - gaps).max())
    rows, weights, sides = _windows(gaps, tops, bases, (*TESTING[:2], reach))
    points = embedding.points[rows]
    means, water = sides @ points, sides @ embedding.water[rows, None]
    centre, wetting = (means[:, :1] + means[:, 1:]) / 2, (water[:, :1] - water[:, 1:]) ** 2
    contrast = (_CONTRAST_SCATTER**2 + _WET_CONTRAST**2 * wetting) * centre * centre.swapaxes(1, 2)
    drift = _AXIS_ERROR_NM * embedding.per_nm[gaps]
    fixed = embedding.floor + contrast + drift * drift.swapaxes(1, 2) + wetting * embedding.moisture
    scatter, inflated = (
        (sides @ values[rows, None]).max(axis=1, keepdims=True) for values in (embedding.scatter, inflation)
    )
    precision = np.linalg.inv(inflated * _local_covariance(points, weights, scatter) + fixed)
    within, across = _densities(points - centre, sides, precision)
    varying = points.shape[2] - (fixed * precision).sum(axis=(1, 2))
    excess = _HALF_RECURRENCE * (within - across) / (sides**2).sum(axis=(1, 2))
    return excess * (_COMPONENTS_OFFSET + _USUAL_COMPONENTS) / (_COMPONENTS_OFFSET + varying), precision


def _windows(gaps: Ints, tops: Ints, bases: Ints, scale: Scale) -> tuple[Ints, Floats, Floats]:
    """For (n, 1) gaps: the rows around each, their weights, and those of each side as (n, 2, rows) shares of 1.

    Gap g lies between samples g - 1 and g.
    """
    offsets = np.arange(-scale[2], scale[2])
    rows = gaps + offsets
    inside = rows.clip(tops, bases - 1)
    weights = (inside == rows) * sample_weights(np.abs(offsets + 0.5) + 0.5, *scale[:2])
    sides = weights[:, None] * [offsets < 0, offsets >= 0]
    return inside, weights, sides / sides.sum(axis=2, keepdims=True)


def _densities(points: Floats, sides: Floats, precision: Floats) -> tuple[Floats, Floats]:
    quadrants = sides @ recurrence(squared_distances(points, precision)) @ sides.swapaxes(1, 2)
    return (quadrants[:, 0, 0] + quadrants[:, 1, 1]) / 2, quadrants[:, 0, 1]


def _local_covariance(points: Floats, weights: Floats, scatter: Floats) -> Floats:
    """The rock's covariance in each window: the hole's, refined by the steps there, since units differ."""
    steps = points[:, 1:] - points[:, :-1]
    shares = np.minimum(weights[:, None, 1:], weights[:, None, :-1])
    shares[..., shares.shape[2] // 2] = 0
    products = (steps.swapaxes(1, 2) * shares) @ steps / 2 + _PRIOR_STEPS * scatter * np.eye(points.shape[2])
    covariance: Floats = products / (shares.sum(axis=2, keepdims=True) + _PRIOR_STEPS)
    return covariance
