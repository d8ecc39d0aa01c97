"""Fitting one kernel ridge regression, with a metric that is learned from the grades.

A first fit shows in which directions the grade changes: the mean outer product of its gradients. The second fit
stretches those, as one step of a recursive feature machine does (Radhakrishnan and others 2024, Science 383:1461).
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_factor, cho_solve, eigh

from handlens.arrays import Floats, Ints
from handlens.grades.regression import Regression, matern
from handlens.grades.treatments import Space, squared_distances

_RIDGES = np.logspace(-6.5, -1, 9)
# In typical distances between two spectra. A long kernel goes on straight past the richest sample; a short one sags.
_KERNEL_LENGTH = 8.0
# The ridge and the metric change little beyond these many rows, and their cost grows with the cube.
_ROWS_FOR_THE_RIDGE, _ROWS_FOR_THE_METRIC = 400, 1000
_ROWS_PER_STEP = 2000
_LEAST_STRETCH = 1e-5


@dataclass(frozen=True)
class Candidate:
    """A treatment, with how far its weak components are raised towards its strong ones: 0 not at all, 1 wholly."""

    treatment: str
    whitening: float

    def __str__(self) -> str:
        return self.treatment + ", weak components raised" * bool(self.whitening)


CANDIDATES = (
    Candidate("absorbance", 0),
    Candidate("absorbance", 0.5),
    Candidate("normal variate", 0),
    Candidate("normal variate", 0.5),
    Candidate("slope", 0),
    Candidate("slope", 0.5),
    Candidate("scaled slope", 0.5),
    Candidate("curvature", 0),
)


def fit_regression(
    candidate: Candidate, space: Space, scores: Floats, rows: Ints, grades: Floats, groups: Ints, power: float
) -> Regression:
    """Fit the given `rows` of the calibration's (n, k) `scores`, (n,) `grades` and (n,) `groups`."""
    points, raised, groups = scores[rows], grades[rows] ** power, groups[rows]
    target = raised - raised.mean()
    spread = points.std(axis=0)
    metric = _scaled(np.diag(spread.clip(1e-6 * spread.max() + 1e-12) ** -candidate.whitening), points)
    few = _whole_groups(groups, _ROWS_FOR_THE_METRIC)
    metric = _scaled(_learned_metric(metric, points[few], target[few], groups[few]), points)
    points = points @ metric
    ridge = _best_ridge(points, target, groups)
    if len(scores) == len(space.anchors):  # every row is an anchor
        weights: Floats = np.zeros(len(scores))
        offset = 0.0
        weights[rows] = _solve(matern(squared_distances(points, points)), ridge, target)
    else:
        weights, offset = _weights_of_anchors(points, space.anchors @ metric, ridge, target)
    return Regression(candidate.treatment, metric, weights, float(raised.mean()) + offset, power)


def _scaled(metric: Floats, points: Floats) -> Floats:
    """Scale a metric so that the kernel has its length among these points."""
    return metric / max(_KERNEL_LENGTH * float(np.sqrt(2 * (points @ metric).var(axis=0).sum())), 1e-12)


def _learned_metric(metric: Floats, scores: Floats, target: Floats, groups: Ints) -> Floats:
    points = scores @ metric
    squares = squared_distances(points, points)
    pulls = np.exp(-np.sqrt(squares)) * _solve(matern(squares), _best_ridge(points, target, groups), target)
    gradients = pulls @ points - pulls.sum(axis=1)[:, None] * points
    strengths, directions = eigh(gradients.T @ gradients)
    stretches = (strengths.clip(0) / max(strengths.max(), 1e-300) + _LEAST_STRETCH) ** 0.25
    learned: Floats = metric @ directions * stretches
    return learned


def _best_ridge(points: Floats, target: Floats, groups: Ints) -> float:
    """The ridge with the least error when each group is left out, which one eigendecomposition gives for them all."""
    few = _whole_groups(groups, _ROWS_FOR_THE_RIDGE)
    points, target, groups = points[few], target[few], groups[few]
    values, vectors = eigh(matern(squared_distances(points, points)), driver="evd")
    inverses = 1 / (values.clip(0) + _RIDGES[:, None])
    weights = inverses * (target @ vectors) @ vectors.T
    errors = np.zeros(_RIDGES.size)
    for members in _members_by_size(groups):  # (groups, size)
        own = vectors[members]
        blocks = own * inverses[:, None, None, :] @ own.transpose(0, 2, 1)
        errors += (np.linalg.solve(blocks, weights[:, members, None]) ** 2).sum(axis=(1, 2, 3))
    return float(_RIDGES[errors.argmin()])


def _members_by_size(groups: Ints) -> list[Ints]:
    order = np.argsort(groups, kind="stable")
    _, starts, sizes = np.unique(groups[order], return_index=True, return_counts=True)
    return [order[starts[sizes == size, None] + np.arange(size)] for size in np.unique(sizes)]


def _whole_groups(groups: Ints, most_rows: int) -> Ints:
    """A seeded choice of rows that keeps small groups whole, since repeats show what noise looks like."""
    if len(groups) <= most_rows:
        return np.arange(len(groups))
    rng = np.random.default_rng(0)
    _, index, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    turn = np.where(sizes[index] <= most_rows // 40, rng.random(sizes.size)[index], rng.random(len(groups)))
    return np.argsort(turn, kind="stable")[:most_rows]


def _solve(matrix: Floats, ridge: float, target: Floats) -> Floats:
    matrix[np.diag_indices_from(matrix)] += ridge
    return cho_solve(cho_factor(matrix.T, overwrite_a=True, check_finite=False), target, check_finite=False)


def _weights_of_anchors(points: Floats, anchors: Floats, ridge: float, target: Floats) -> tuple[Floats, float]:
    """Fit more rows than there are anchors by Nystrom's method, in steps, and give the weights and an offset."""
    among_anchors = matern(squared_distances(anchors, anchors))
    # The kernel is nearly constant. Squared without centring, it would lose its detail to rounding.
    usual = among_anchors.mean(axis=0)
    normal, moments, mean = ridge * among_anchors, np.zeros(len(anchors)), np.zeros(len(anchors))
    for start in range(0, len(points), _ROWS_PER_STEP):
        kernel = matern(squared_distances(points[start : start + _ROWS_PER_STEP], anchors))
        kernel -= usual
        normal += kernel.T @ kernel
        moments += (target[start : start + _ROWS_PER_STEP] - target.mean()) @ kernel
        mean += kernel.sum(axis=0) / len(points)
    normal -= len(points) * np.outer(mean, mean)
    weights = _solve(normal, 1e-13 * float(normal.trace()), moments)
    return weights, float(target.mean() - (usual + mean) @ weights)
