"""Grouping domains into units, without being told how many there are.

Rock changes from hole to hole, so distance alone cannot say whether two groups are one. A single hole can: it has no
lateral change. Groups are joined nearest first, unless the holes that have both show them to differ.
"""

from dataclasses import dataclass, fields, replace
from typing import NamedTuple, Self

import numpy as np
from scipy.spatial.distance import cdist

from handlens.arrays import Bools, Floats, Ints

UNGROUPED = -1
_COMPONENTS, _MOST_SAMPLES_FOR_AXES = 10, 4000
# The variance of any direction is at least this share of the mean, and the patchiness counts as so many domains.
_LEAST_VARIANCE, _PATCHINESS_WEIGHT = 0.15, 10
# As shares of the usual contact: the step that parts two domains of a hole, and the furthest that two groups may lie.
_APART, _REACH = 0.28, 0.8
# The same in units of a domain's own patchiness, where that is more. Real rock is patchier than its contacts are sharp.
_APART_PATCHES, _REACH_PATCHES, _USUAL_CONTACT_PATCHES = 2.2, 3.0, 6.0
_FEWEST_CONTACTS, _WILDEST_PATCH = 3, 4.0
# Two groups may join though this share of the smaller one's length stands apart from the other.
_TOLERATED_APART = 0.15
# Where this share of the minerals changes, a step within a hole counts double. Past the last, no groups join.
_CHANGE_IN_A_HOLE, _WITH_OTHER_MINERALS, _MOST_CHANGE = 0.25, 2.0, 0.7
# A group with less of the campaign's length joins the nearest, from further off, if its minerals are much the same.
_MINOR_SHARE, _MINOR_REACH, _MINOR_CHANGE = 0.015, 1.4, 0.35
_DOMAINS_AT_ONCE = 500


@dataclass(frozen=True, eq=False)
class Domains:
    """A row for each domain, in order of depth within each hole."""

    points: Floats  # (n, dimensions)
    minerals: Floats  # (n, groups): their shares, which are zero where none is named
    lengths_m: Floats
    holes: Ints

    def __getitem__(self, rows: Bools | Ints) -> Self:
        return type(self)(*(getattr(self, one.name)[rows] for one in fields(self)))


class _Groups(NamedTuple):
    centres: Floats
    spreads: Floats  # the mean squared distance from the centre, which is infinite for a number that has no domain
    minerals: Floats
    lengths_m: Floats

    def distances(self) -> Floats:
        """The root mean square distance between each two groups' domains."""
        squares: Floats = cdist(self.centres, self.centres, "sqeuclidean") + np.add.outer(self.spreads, self.spreads)
        np.fill_diagonal(squares, np.inf)
        return np.sqrt(squares)


class _Limits(NamedTuple):
    apart: float
    reach: float


def group_domains(domains: Domains, departures: Floats, known: Ints) -> Ints:
    """Give each domain a group's number. `departures` are examples of how the points of one domain's parts differ.

    A domain whose `known` number is not `UNGROUPED` keeps it, and known groups are never joined.
    """
    some = domains.points[:: -(-len(known) // _MOST_SAMPLES_FOR_AXES)]
    axes = np.linalg.svd(some, full_matrices=False)[2][:_COMPONENTS].T
    domains, patches = replace(domains, points=domains.points @ axes), departures @ axes
    if len(sizes := np.linalg.norm(patches, axis=1)):
        # One domain of rubble must not make every other seem even.
        patches = patches[sizes <= _WILDEST_PATCH * np.median(sizes)]
    patchiness = _of_mean_variance_1(patches.T @ patches)
    numbers = _group_under(patchiness, domains, patches, known)
    # The first grouping shows in which directions one unit changes between holes, and those then count for less.
    residuals = domains.points - _groups_of(domains, numbers).centres[numbers]
    lateral = _of_mean_variance_1(residuals.T * domains.lengths_m @ residuals) * (len(known) - len(np.unique(numbers)))
    return _group_under(_of_mean_variance_1(lateral + _PATCHINESS_WEIGHT * patchiness), domains, patches, known)


def _of_mean_variance_1(covariance: Floats) -> Floats:
    return covariance * len(covariance) / max(float(np.trace(covariance)), 1e-20)


def _groups_of(domains: Domains, numbers: Ints) -> _Groups:
    lengths_m = np.bincount(numbers, domains.lengths_m)
    weights = domains.lengths_m / lengths_m[numbers]

    def means(values: Floats) -> Floats:
        sums = np.zeros((len(lengths_m), values.shape[1]))
        np.add.at(sums, numbers, values * weights[:, None])
        return sums

    centres = means(domains.points)
    spreads = means((domains.points - centres[numbers]) ** 2).sum(axis=1)
    return _Groups(centres, np.where(lengths_m, spreads, np.inf), means(domains.minerals), lengths_m)


def _group_under(covariance: Floats, domains: Domains, patches: Floats, known: Ints) -> Ints:
    """Group a few holes at a time, spread over the campaign, so that the time grows only as the domains do."""
    variances, directions = np.linalg.eigh(covariance)
    whitening = directions / np.sqrt(variances + _LEAST_VARIANCE)
    domains, numbers = replace(domains, points=domains.points @ whitening), known.copy()
    limits, free = _limits(domains, patches @ whitening), np.flatnonzero(known == UNGROUPED)
    batches = -(-len(free) // _DOMAINS_AT_ONCE)
    free = free[np.argsort(domains.holes[free] % max(batches, 1), kind="stable")]
    for batch in np.array_split(free, batches) if batches else ():
        done = numbers != UNGROUPED
        numbers[batch] = _join(domains[batch], _groups_of(domains[done], numbers[done]), limits)
        done[batch] = True
        numbers[done] = _without_minor(_groups_of(domains[done], numbers[done]), known.max() + 1, limits)[numbers[done]]
    return numbers


def _limits(domains: Domains, patches: Floats) -> _Limits:
    patch = float(np.sqrt((patches**2).sum() / max(len(patches), 1)))
    in_one_hole = np.diff(domains.holes) == 0
    steps = np.linalg.norm(np.diff(domains.points, axis=0), axis=1)[in_one_hole]
    assumed = [_USUAL_CONTACT_PATCHES * patch] * max(0, _FEWEST_CONTACTS - len(steps))
    contact = float(np.median([*steps, *assumed]))
    return _Limits(max(_APART * contact, _APART_PATCHES * patch), max(_REACH * contact, _REACH_PATCHES * patch))


def _join(new: Domains, earlier: _Groups, limits: _Limits) -> Ints:
    """Number new domains by average linkage, with each other and with the earlier groups."""
    old, alone = len(earlier.centres), _groups_of(new, np.arange(len(new.holes)))
    both = _Groups(*map(np.concatenate, zip(earlier, alone, strict=True)))
    distance, shares, lengths_m = both.distances(), both.minerals, both.lengths_m
    distance[:old, :old] = np.inf
    change = _mineral_change(shares, shares)
    steps = (np.where(change > _CHANGE_IN_A_HOLE, _WITH_OTHER_MINERALS, 1) * distance)[old:, old:]
    differ = np.equal.outer(new.holes, new.holes) & (steps > limits.apart)
    apart_m = np.pad(differ * np.minimum.outer(new.lengths_m, new.lengths_m), (old, 0))
    numbers, allowed = np.arange(len(distance)), np.where((apart_m > 0) | (change > _MOST_CHANGE), np.inf, distance)
    while allowed.flat[nearest := allowed.argmin()] <= limits.reach:
        kept, gone = pair = sorted(divmod(int(nearest), len(numbers)))
        distance[kept] = distance[:, kept] = np.average(distance[pair], 0, lengths_m[pair])
        apart_m[kept] = apart_m[:, kept] = apart_m[kept] + apart_m[gone]
        shares[kept] = np.average(shares[pair], 0, lengths_m[pair])
        lengths_m[kept] += lengths_m[gone]
        numbers[numbers == gone] = kept
        distance[gone] = distance[:, gone] = allowed[gone] = allowed[:, gone] = np.inf
        barred = apart_m[kept] > _TOLERATED_APART * np.minimum(lengths_m, lengths_m[kept])
        barred |= _mineral_change(shares[[kept]], shares)[0] > _MOST_CHANGE
        allowed[kept] = allowed[:, kept] = np.where(barred, np.inf, distance[kept])
    return _renumbered(numbers)[old:]


def _without_minor(groups: _Groups, known: int, limits: _Limits) -> Ints:
    """Each group's new number, once the minor ones have joined longer ones. The first `known` stay as they are."""
    distance, lengths_m, numbers = groups.distances(), groups.lengths_m.copy(), np.arange(len(groups.centres))
    distance[_mineral_change(groups.minerals, groups.minerals) > _MINOR_CHANGE] = np.inf
    for minor in known + np.argsort(lengths_m[known:], kind="stable"):
        nearest = int(distance[minor].argmin())
        if (
            lengths_m[minor] < _MINOR_SHARE * groups.lengths_m.sum()
            and distance[minor, nearest] <= _MINOR_REACH * limits.reach
        ):
            numbers[numbers == minor] = nearest
            lengths_m[nearest] += lengths_m[minor]
            distance[:, minor] = np.inf
    return _renumbered(numbers)


def _renumbered(numbers: Ints) -> Ints:
    """The same groups in the same order, without the numbers that no group has."""
    return np.unique(numbers).searchsorted(numbers)


def _mineral_change(some: Floats, others: Floats) -> Floats:
    """For each pair of rows, the share that is of other minerals. What is not named could be anything."""
    named, other_named = some.sum(axis=1)[:, None], others.sum(axis=1)
    change: Floats = (cdist(some, others, "cityblock") - np.abs(named - other_named)) / 2
    return change
