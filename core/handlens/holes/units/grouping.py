"""Grouping domains into units, without being told how many there are.

Rock changes from hole to hole, so distance alone cannot say whether two groups are one. A single hole can: it has no
lateral change. Groups are joined nearest first, unless the holes that have both show them to differ.
"""

from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from handlens.arrays import Floats, Ints

UNGROUPED = -1
_COMPONENTS, _MOST_SAMPLES_FOR_AXES = 10, 4000
# The variance of any direction is at least this share of the mean, and the patchiness counts as so many domains.
_LEAST_VARIANCE, _PATCHINESS_WEIGHT = 0.15, 10
# As shares of the usual contact: the step that parts two domains of a hole, and the furthest that two groups may lie.
_APART, _REACH = 0.28, 0.8
# The same in units of a domain's own patchiness, where that is more. Real rock is patchier than its contacts are sharp.
_APART_PATCHES, _REACH_PATCHES, _USUAL_CONTACT_PATCHES = 2.2, 3.0, 6.0
_FEWEST_CONTACTS, _WILDEST_PATCH = 3, 4.0
# Two groups may join though this share of the smaller one's domains stand apart from the other.
_TOLERATED_APART = 0.15
# Where this share of the minerals changes, a step within a hole counts double. Past the second, no groups join.
_CHANGE_IN_A_HOLE, _WITH_OTHER_MINERALS, _MOST_CHANGE = 0.25, 2.0, 0.7
_DOMAINS_AT_ONCE = 500


class _Limits(NamedTuple):
    apart: float
    reach: float


def group_domains(shapes: Floats, minerals: Floats, departures: Floats, holes: Ints, known: Ints) -> Ints:
    """Give each of (n, bins) shapes a group's number. They come in order of depth within each of their `holes`.

    `minerals` are their (n, groups) shares, which are zero where none is named.
    `departures` are (m, bins) examples of how parts of one domain differ. A domain whose `known` number is not
    `UNGROUPED` keeps it, and known groups are never joined.
    """
    axes = np.linalg.svd(shapes[:: -(-len(shapes) // _MOST_SAMPLES_FOR_AXES)], full_matrices=False)[2][:_COMPONENTS].T
    scores, patches = shapes @ axes, departures @ axes
    if len(sizes := np.linalg.norm(patches, axis=1)):
        # One domain of rubble must not make every other seem even.
        patches = patches[sizes <= _WILDEST_PATCH * np.median(sizes)]
    patchiness = _of_mean_variance_1(patches.T @ patches)
    groups = _group_under(patchiness, scores, minerals, patches, holes, known)
    # The first grouping shows in which directions one unit changes between holes, and those then count for less.
    residuals = scores - _centres(scores, groups)[groups]
    lateral = _of_mean_variance_1(residuals.T @ residuals) * (len(scores) - len(np.unique(groups)))
    return _group_under(
        _of_mean_variance_1(lateral + _PATCHINESS_WEIGHT * patchiness), scores, minerals, patches, holes, known
    )


def _of_mean_variance_1(covariance: Floats) -> Floats:
    return covariance * len(covariance) / max(float(np.trace(covariance)), 1e-20)


def _centres(points: Floats, groups: Ints) -> Floats:
    sums = np.zeros((groups.max(initial=UNGROUPED) + 1, points.shape[1]))
    np.add.at(sums, groups, points)
    sums /= np.bincount(groups)[:, None].clip(1)
    return sums


def _group_under(
    covariance: Floats, scores: Floats, minerals: Floats, patches: Floats, holes: Ints, known: Ints
) -> Ints:
    """Group a few holes at a time, spread over the campaign, so that the time grows only as the domains do."""
    variances, directions = np.linalg.eigh(covariance)
    whitening = directions / np.sqrt(variances + _LEAST_VARIANCE)
    points, groups = scores @ whitening, known.copy()
    limits = _limits(points, patches @ whitening, holes)
    free = np.flatnonzero(known == UNGROUPED)
    batches = -(-len(free) // _DOMAINS_AT_ONCE)
    free = free[np.argsort(holes[free] % max(batches, 1), kind="stable")]
    for batch in np.array_split(free, batches) if batches else ():
        grouped = groups != UNGROUPED
        shares = np.vstack([_centres(minerals[grouped], groups[grouped]), minerals[batch]])
        groups[batch] = _join(points[batch], holes[batch], points[grouped], groups[grouped], shares, limits)
    return groups


def _limits(points: Floats, patches: Floats, holes: Ints) -> _Limits:
    patch = float(np.sqrt((patches**2).sum() / max(len(patches), 1)))
    steps = np.linalg.norm(np.diff(points, axis=0), axis=1)[np.diff(holes) == 0]
    assumed = [_USUAL_CONTACT_PATCHES * patch] * max(0, _FEWEST_CONTACTS - len(steps))
    contact = float(np.median([*steps, *assumed]))
    return _Limits(max(_APART * contact, _APART_PATCHES * patch), max(_REACH * contact, _REACH_PATCHES * patch))


def _join(points: Floats, holes: Ints, earlier: Floats, earlier_groups: Ints, shares: Floats, limits: _Limits) -> Ints:
    """Number new points by average linkage, with each other and with the groups of the earlier ones.

    `shares` are the minerals of each earlier group, and then of each point.
    """
    centres, counts = _centres(earlier, earlier_groups), np.bincount(earlier_groups)
    old, everything = len(centres), np.vstack([centres, points])
    spreads = np.bincount(earlier_groups, ((earlier - centres[earlier_groups]) ** 2).sum(axis=1)) / counts.clip(1)
    spreads = np.r_[np.where(counts, spreads, np.inf), np.zeros(len(points))]
    distance = np.sqrt(cdist(everything, everything, "sqeuclidean") + np.add.outer(spreads, spreads))
    distance[:old, :old] = np.inf
    np.fill_diagonal(distance, np.inf)
    apart = np.zeros(distance.shape)
    change = _mineral_change(shares, shares)
    steps = np.where(change > _CHANGE_IN_A_HOLE, _WITH_OTHER_MINERALS, 1) * distance
    apart[old:, old:] = np.equal.outer(holes, holes) & (steps[old:, old:] > limits.apart)
    sizes, groups = np.r_[counts, np.ones(len(points))], np.arange(len(everything))
    allowed = np.where((apart > 0) | (change > _MOST_CHANGE), np.inf, distance)
    while allowed.flat[nearest := allowed.argmin()] <= limits.reach:
        kept, gone = sorted(divmod(int(nearest), len(groups)))
        distance[kept] = distance[:, kept] = np.average(distance[[kept, gone]], 0, sizes[[kept, gone]])
        apart[kept] = apart[:, kept] = apart[kept] + apart[gone]
        shares[kept] = np.average(shares[[kept, gone]], 0, sizes[[kept, gone]])
        sizes[kept] += sizes[gone]
        groups[groups == gone] = kept
        distance[gone] = distance[:, gone] = allowed[gone] = allowed[:, gone] = np.inf
        differ = apart[kept] > _TOLERATED_APART * np.minimum(sizes, sizes[kept])
        differ |= _mineral_change(shares[[kept]], shares)[0] > _MOST_CHANGE
        allowed[kept] = allowed[:, kept] = np.where(differ, np.inf, distance[kept])
    numbers: Ints = np.unique(groups, return_inverse=True)[1][old:]
    return numbers


def _mineral_change(some: Floats, others: Floats) -> Floats:
    """For each pair of rows, the share that is of other minerals. What is not named could be anything."""
    named, other_named = some.sum(axis=1)[:, None], others.sum(axis=1)
    change: Floats = (cdist(some, others, "cityblock") - np.abs(named - other_named)) / 2
    return change
