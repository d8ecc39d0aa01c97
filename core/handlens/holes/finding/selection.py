"""From the scan's peaks to contacts.

Each peak is scanned again with weights that stop at the peaks on either side, and the weakest are dropped until all
that remain are beyond chance. Dropping one lets its neighbours see further, so the scale follows the units.
"""

from dataclasses import dataclass

import numpy as np

from handlens.arrays import Floats, Ints
from handlens.holes.finding import quadrants
from handlens.holes.finding.metric import Embedding
from handlens.holes.finding.ramps import Ramp, fit_ramp, misfit
from handlens.holes.finding.ranking import lowest_locally

# The evidence needed where contacts are ten samples apart. Where they are rarer, a peak is likelier to be chance.
_NEEDED_EVIDENCE, _USUAL_SPACING, _EVIDENCE_PER_LOG_SPACING = 16.0, 10.0, 2.0
_FAINTEST_EVIDENCE, _CHANCE_EVIDENCE = 9.0, 7.0
_THINNEST_UNIT = 2
_FIT_REACH, _FURTHEST_MOVE = 16, 3
# Two contacts are tried as one ramp if their changes point the same way, with at most this many samples between.
_ALIGNED_COSINE, _LONGEST_TREAD, _LONGEST_RAMP = 0.1, 60, 2000
_FAR_OFF_LINE, _OFF_LINE_EVIDENCE = 0.2, 80.0
_SEPARATE_EVIDENCE, _PRIOR_SAMPLES = 35.0, 10


@dataclass(frozen=True)
class Chosen:
    contacts: list[Ramp]
    faint: list[tuple[Ramp, float]]  # peaks that fell short, each with its share of the evidence needed


def select(embedding: Embedding, profile: Floats) -> Chosen:
    samples = len(embedding.points)
    padded = np.concatenate([[0], profile, [0]])
    gaps = np.flatnonzero((profile > padded[:-2]) & (profile >= padded[2:])) + 1
    peaks = _Peaks(embedding, gaps[(gaps >= _THINNEST_UNIT) & (gaps <= samples - _THINNEST_UNIT)])
    peaks.drop_below(_FAINTEST_EVIDENCE)
    peaks.move_to_best_fit()
    spacing = samples / max(1, int((peaks.evidence >= _NEEDED_EVIDENCE).sum()))
    needed = _NEEDED_EVIDENCE + _EVIDENCE_PER_LOG_SPACING * float(np.log(spacing / _USUAL_SPACING))
    dropped = peaks.drop_below(needed)
    contacts = _joined(embedding, peaks.ramps())
    free = np.ones(samples + 1, bool)
    faint = []
    for ramp in contacts:
        free[ramp.start - 1 : ramp.end + 2] = False
    for ramp, evidence in sorted(dropped, key=lambda peak: -peak[1]):
        if evidence >= _FAINTEST_EVIDENCE and free[ramp.start : ramp.end + 1].all():
            free[ramp.start - 1 : ramp.end + 2] = False
            faint.append((ramp, evidence / needed))
    return Chosen(contacts, faint)


class _Peaks:
    """Gaps in order, each with its evidence given the gaps on either side. Only what a change touches is redone."""

    def __init__(self, embedding: Embedding, gaps: Ints) -> None:
        self._embedding, self._gaps = embedding, gaps
        components = embedding.points.shape[1]
        self.evidence = np.zeros(len(gaps))
        self._precision = np.zeros((len(gaps), components, components))
        self._scanned = np.zeros((len(gaps), 3), int)
        self._ramp_at: dict[int, Ramp] = {}
        self._rescan()

    def drop_below(self, needed: float) -> list[tuple[Ramp, float]]:
        """Return those of the dropped peaks that had been fitted, with the evidence at which they fell."""
        dropped: list[tuple[Ramp, float]] = []
        while True:
            weakest = (self.evidence < needed) & lowest_locally(self.evidence)
            # Peaks no better than chance go together, but the best of each run stays to see further.
            weakest |= (self.evidence < _CHANCE_EVIDENCE) & ~lowest_locally(-self.evidence)
            if not weakest.any():
                return dropped
            fallen = zip(self._gaps[weakest].tolist(), self.evidence[weakest].tolist(), strict=True)
            dropped += [(self._ramp_at[gap], evidence) for gap, evidence in fallen if gap in self._ramp_at]
            self._gaps, self.evidence = self._gaps[~weakest], self.evidence[~weakest]
            self._precision, self._scanned = self._precision[~weakest], self._scanned[~weakest]
            self._rescan()

    def move_to_best_fit(self) -> None:
        self._ramp_at = {ramp.gap: ramp for ramp in self.ramps()}
        self._gaps = np.array(list(self._ramp_at), int)
        self._rescan()

    def ramps(self) -> list[Ramp]:
        edges = [0, *self._gaps.tolist(), len(self._embedding.points)]
        for place, whitening in enumerate(np.linalg.cholesky(self._precision), 1):
            above, gap, below = edges[place - 1 : place + 2]
            top, base = max(above, gap - _FIT_REACH), min(below, gap + _FIT_REACH)
            earliest = max(gap - _FURTHEST_MOVE, above + _THINNEST_UNIT)
            latest = min(gap + _FURTHEST_MOVE, below - _THINNEST_UNIT)
            ramp = fit_ramp(self._embedding.points[top:base] @ whitening, top, earliest, latest)
            edges[place], self._ramp_at[ramp.gap] = ramp.gap, ramp
        return [self._ramp_at[gap] for gap in edges[1:-1]]

    def _rescan(self) -> None:
        gaps, reach = self._gaps, quadrants.TESTING[2]
        edges = np.concatenate([[0], gaps, [len(self._embedding.points)]])
        windows = np.array([gaps, np.maximum(edges[:-2], gaps - reach), np.minimum(edges[2:], gaps + reach)]).T
        if (stale := (windows != self._scanned).any(axis=1)).any():
            self.evidence[stale], self._precision[stale] = quadrants.evidence(self._embedding, windows[stale])
        self._scanned = windows


def _joined(embedding: Embedding, ramps: list[Ramp]) -> list[Ramp]:
    """A gradual contact raises several peaks, like a staircase. Join those that one ramp explains."""
    joined: list[Ramp] = []
    for ramp, base in zip(ramps, [*(ramp.gap for ramp in ramps), len(embedding.points)][1:], strict=True):
        while joined and (both := _as_one(embedding, joined[-2].gap if joined[1:] else 0, joined[-1], ramp, base)):
            joined.pop()
            ramp = both
        joined.append(ramp)
    return joined


def _as_one(embedding: Embedding, top: int, upper: Ramp, lower: Ramp, base: int) -> Ramp | None:
    if lower.start - upper.end > _LONGEST_TREAD or lower.end - upper.start > _LONGEST_RAMP:
        return None
    reach = max(_FIT_REACH, lower.gap - upper.gap)
    top, base = max(top, upper.start - reach), min(base, lower.end + reach)
    points, edges = embedding.points[top:base], np.array([top, upper.gap, lower.gap, base]) - top
    above, between, below = np.add.reduceat(points, edges[:-1]) / (edges[1:] - edges[:-1])[:, None]
    first, second = between - above, below - between
    upper_size, lower_size, shared = float(first @ first), float(second @ second), float(first @ second)
    if shared <= _ALIGNED_COSINE * (upper_size * lower_size) ** 0.5:
        return None
    # Most pairs have a unit of its own between them, far off the line that joins the other two. They need no fit.
    off_line = (upper_size * lower_size - shared**2) / (upper_size + lower_size + 2 * shared)
    if (
        off_line > _FAR_OFF_LINE * min(upper_size, lower_size)
        and off_line * (lower.gap - upper.gap) > _OFF_LINE_EVIDENCE
    ):
        return None
    rows = np.arange(top, base)
    apart = misfit(points, rows, [upper, lower])
    covariance = (apart.T @ apart + _PRIOR_SAMPLES * np.eye(points.shape[1])) / (len(rows) - 3 + _PRIOR_SAMPLES)
    whitening = np.linalg.inv(np.linalg.cholesky(covariance + embedding.floor)).T
    both = fit_ramp(points @ whitening, top, upper.gap, lower.gap)
    loss = ((misfit(points, rows, [both]) @ whitening) ** 2).sum() - ((apart @ whitening) ** 2).sum()
    return both if loss < _SEPARATE_EVIDENCE and top < both.gap < base else None
