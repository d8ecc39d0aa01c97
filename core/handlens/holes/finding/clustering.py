"""The paper's comparison: k-means on the spectra, which knows nothing of depth, with k chosen by BIC and by elbow."""

import warnings
from dataclasses import dataclass

import numpy as np
from scipy.cluster.vq import kmeans2

from handlens.arrays import Floats, Ints
from handlens.errors import InputError
from handlens.holes.finding.paper import chosen_spectra
from handlens.holes.hole import Hole

MOST_CLUSTERS = 15
_RESTARTS, _ROUNDS, _COMPONENTS = 8, 20, 30


@dataclass(frozen=True, eq=False)
class Clusters:
    """`residual_squares` and `bic` are for k = 1, 2, ... `labels` count from 1 down the hole; 0 is no spectrum."""

    k: int
    labels: Ints
    residual_squares: Floats
    bic: Floats
    k_by_bic: int
    k_by_elbow: int


def cluster_hole(
    hole: Hole, k: int | None = None, *, range_nm: tuple[float, float] | None = None, signal: str = "reflectance"
) -> Clusters:
    """Label each interval with one of `k` clusters, or of as many as the BIC prefers."""
    rows, spectra = chosen_spectra(hole, range_nm, signal)
    distinct, row_of = np.unique(spectra, axis=0, return_inverse=True)
    mean = spectra.mean(axis=0)
    _, sizes, axes = np.linalg.svd(spectra - mean, full_matrices=False)
    # Later components hold too little to move a label, and most of the time.
    points = ((distinct - mean) @ axes[:_COMPONENTS].T)[row_of.ravel()]
    most = min(MOST_CLUSTERS, len(distinct), len(points) // 2)
    if k is not None and not 1 <= k <= most:
        raise InputError(f"this hole can have from 1 to {most} clusters, not {k}")
    rng = np.random.default_rng(0)
    trials = ([_k_means(points, count, rng) for _ in range(_RESTARTS)] for count in range(1, most + 1))
    fits = [min(restarts, key=lambda fit: fit[0]) for restarts in trials]
    squares = np.array([fit[0] for fit in fits])
    # Bands are far from independent, so the likelihood counts the directions that really vary.
    dimensions = float((sizes**2).sum() ** 2 / (sizes**4).sum()) if len(distinct) > 1 else 1.0
    bic = np.array([_bic(total, labels, dimensions) for total, labels in fits])
    by_bic = int(bic.argmin()) + 1
    labels = np.zeros(len(hole), int)
    _, first_rows, found = np.unique(fits[(k or by_bic) - 1][1], return_index=True, return_inverse=True)
    labels[rows] = first_rows.argsort().argsort()[found] + 1
    return Clusters(k or by_bic, labels, squares, bic, by_bic, _elbow(squares))


def _k_means(points: Floats, k: int, rng: np.random.Generator) -> tuple[float, Ints]:
    """The residual sum of squares and the labels of one run of k-means."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "One of the clusters is empty")  # another restart will do better
        centres, labels = kmeans2(points, k, _ROUNDS, minit="++", seed=rng)
    return float(((points - centres[labels]) ** 2).sum()), labels


def _bic(residual_squares: float, labels: Ints, dimensions: float) -> float:
    """The Bayesian information criterion for round Gaussian clusters of one size and unequal shares."""
    samples, counts = len(labels), np.unique(labels, return_counts=True)[1]
    variance = max(residual_squares / (dimensions * (samples - len(counts))), 1e-24)
    misfit = samples * dimensions * np.log(variance) + dimensions * (samples - len(counts))
    return float(misfit - 2 * counts @ np.log(counts / samples) + len(counts) * (dimensions + 1) * np.log(samples))


def _elbow(residual_squares: Floats) -> int:
    """Where the curve bends most: the point furthest below the chord between its ends."""
    chord = np.linspace(residual_squares[0], residual_squares[-1], len(residual_squares))
    return int((chord - residual_squares).argmax()) + 1
