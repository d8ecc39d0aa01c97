"""Joining the several peaks that one gradual contact raises, like the steps of a staircase."""

import numpy as np

from handlens.arrays import Ints
from handlens.holes.finding.metric import Embedding
from handlens.holes.finding.ramps import FIT_REACH, Ramp, fit_ramp, misfit

# Two contacts are tried as one ramp if their changes point the same way, with at most this many samples between.
_ALIGNED_COSINE, _LONGEST_TREAD, _LONGEST_RAMP = 0.1, 60, 2000
_FAR_OFF_LINE, _OFF_LINE_EVIDENCE = 0.2, 80.0
_SEPARATE_EVIDENCE, _PRIOR_SAMPLES = 35.0, 10


def joined(embedding: Embedding, ramps: list[Ramp]) -> list[Ramp]:
    """The ramps, with neighbours joined wherever one ramp explains them."""
    apart: set[tuple[Ramp, Ramp]] = set()
    while True:
        merged: list[Ramp | None] = list(ramps)
        for place, top, base in _aligned_pairs(embedding, ramps).tolist():
            pair = ramps[place], ramps[place + 1]
            # A pair waits for the next round if the one above it has just changed.
            if pair not in apart and None not in merged[max(0, place - 1) : place + 1]:
                if both := _as_one(embedding, top, *pair, base):
                    merged[place : place + 2] = both, None
                else:
                    apart.add(pair)
        if all(merged):
            return ramps
        ramps = [ramp for ramp in merged if ramp]


def _aligned_pairs(embedding: Embedding, ramps: list[Ramp]) -> Ints:
    """The place of each ramp whose change the next one continues, with the top and base of the samples around both."""
    sums = np.vstack([np.zeros(embedding.points.shape[1]), embedding.points.cumsum(axis=0)])
    starts, gaps, ends = np.array([(ramp.start, ramp.gap, ramp.end) for ramp in ramps], int).reshape(-1, 3).T
    edges, treads = np.r_[0, gaps, len(embedding.points)], np.diff(gaps)
    reach = np.maximum(FIT_REACH, treads)
    tops, bases = np.maximum(edges[:-3], starts[:-1] - reach), np.minimum(edges[3:], ends[1:] + reach)
    cuts = np.array([tops, gaps[:-1], gaps[1:], bases])
    first, second = np.diff(np.diff(sums[cuts], axis=0) / np.diff(cuts, axis=0)[..., None], axis=0)
    upper, lower, shared = (first**2).sum(axis=1), (second**2).sum(axis=1), (first * second).sum(axis=1)
    # A unit of its own lies far off the line that joins the rocks above and below it.
    off_line = (upper * lower - shared**2) / (upper + lower + 2 * shared + 1e-12)
    aligned = (
        (starts[1:] - ends[:-1] <= _LONGEST_TREAD)
        & (ends[1:] - starts[:-1] <= _LONGEST_RAMP)
        & (shared > _ALIGNED_COSINE * np.sqrt(upper * lower))
        & ((off_line <= _FAR_OFF_LINE * np.minimum(upper, lower)) | (off_line * treads <= _OFF_LINE_EVIDENCE))
    )
    pairs: Ints = np.column_stack([np.arange(len(treads)), tops, bases])[aligned]
    return pairs


def _as_one(embedding: Embedding, top: int, upper: Ramp, lower: Ramp, base: int) -> Ramp | None:
    """The one ramp that fits the samples from `top` to `base` nearly as well as these two do, if there is one."""
    rows, points = np.arange(top, base), embedding.points[top:base]
    apart = misfit(points, rows, [upper, lower])
    covariance = (apart.T @ apart + _PRIOR_SAMPLES * embedding.scatter[upper.gap] * np.eye(points.shape[1])) / (
        len(rows) - 3 + _PRIOR_SAMPLES
    )
    whitening = np.linalg.inv(np.linalg.cholesky(covariance + embedding.floor)).T
    both = fit_ramp(points @ whitening, top, upper.gap, lower.gap)
    loss = ((misfit(points, rows, [both]) @ whitening) ** 2).sum() - ((apart @ whitening) ** 2).sum()
    return both if loss < _SEPARATE_EVIDENCE and top < both.gap < base else None
