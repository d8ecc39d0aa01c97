"""From the scan's peaks to contacts.

Each peak is scanned again with weights that stop at the peaks on either side, and the weakest are dropped until all
that remain are beyond chance. Dropping one lets its neighbours see further, so the scale follows the units.
"""

from dataclasses import dataclass

import numpy as np

from handlens.arrays import Floats, Ints
from handlens.holes.finding import quadrants
from handlens.holes.finding.metric import Embedding
from handlens.holes.finding.persistence import variance_inflation
from handlens.holes.finding.ramps import FIT_REACH, Ramp, fit_ramps
from handlens.holes.finding.ranking import lowest_locally
from handlens.holes.finding.staircases import joined

# The evidence needed where contacts are ten samples apart. Where they are rarer, a peak is likelier to be chance.
_NEEDED_EVIDENCE, _USUAL_SPACING, _EVIDENCE_PER_LOG_SPACING = 15.0, 10.0, 2.0
_FAINTEST_EVIDENCE, _CHANCE_EVIDENCE = 9.0, 7.0
_THINNEST_UNIT = 2
# Before a hole is split at all, the evidence of its contacts beyond that and a margin must add up to the second.
_MARGIN, _SPARE_EVIDENCE = 5.0, 5.0
_FURTHEST_MOVE = 3


@dataclass(frozen=True)
class Chosen:
    contacts: list[Ramp]
    faint: dict[Ramp, float]  # peaks that fell short, each with its share of the evidence needed


def select(embedding: Embedding, profile: Floats) -> Chosen:
    """Choose the contacts among the peaks of a profile."""
    samples = len(embedding.points)
    padded = np.concatenate([[0], profile, [0]])
    gaps = np.flatnonzero((profile > padded[:-2]) & (profile >= padded[2:])) + 1
    peaks = _Peaks(embedding, gaps[(gaps >= _THINNEST_UNIT) & (gaps <= samples - _THINNEST_UNIT)])
    peaks.drop_below(_FAINTEST_EVIDENCE)
    peaks.move_to_best_fit()
    spacing = samples / max(1, int((peaks.evidence >= _NEEDED_EVIDENCE).sum()))
    needed = _NEEDED_EVIDENCE + _EVIDENCE_PER_LOG_SPACING * float(np.log(spacing / _USUAL_SPACING))
    dropped = peaks.drop_below(needed)
    peaks.inflate(variance_inflation(embedding, peaks.last_fitted()))
    dropped += peaks.drop_below(needed)
    # Uniform rock is common, and its slow swells give several peaks that only just pass.
    if (peaks.evidence - needed - _MARGIN).clip(0).sum() < _SPARE_EVIDENCE:
        dropped += [(ramp, min(evidence, 0.99 * needed)) for ramp, evidence in peaks.drop_below(np.inf)]
    contacts = joined(embedding, peaks.ramps())
    free = np.ones(samples + 1, bool)
    faint = {}
    for ramp in contacts:
        free[ramp.start - 1 : ramp.end + 2] = False
    for ramp, evidence in sorted(dropped, key=lambda peak: -peak[1]):
        if evidence >= _FAINTEST_EVIDENCE and free[ramp.start : ramp.end + 1].all():
            free[ramp.start - 1 : ramp.end + 2] = False
            faint[ramp] = evidence / needed
    return Chosen(contacts, faint)


class _Peaks:
    """Gaps in order, each with its evidence given the gaps on either side. Only what a change touches is redone."""

    def __init__(self, embedding: Embedding, gaps: Ints) -> None:
        self._embedding, self._gaps = embedding, gaps
        components = embedding.points.shape[1]
        self.evidence = np.zeros(len(gaps))
        self._precision = np.zeros((len(gaps), components, components))
        self._scanned = np.zeros((len(gaps), 3), int)
        self._inflation: Floats = np.ones(len(embedding.points))
        self._fitted: dict[tuple[int, int, int], Ramp] = {}  # by top, gap and base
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

    def inflate(self, inflation: Floats) -> None:
        self._scanned[inflation[self._gaps] != self._inflation[self._gaps]] = 0
        self._inflation = inflation
        self._rescan()

    def last_fitted(self) -> list[Ramp]:
        return [self._ramp_at[gap] for gap in self._gaps.tolist()]

    def move_to_best_fit(self) -> None:
        self._ramp_at = {ramp.gap: ramp for ramp in self.ramps()}
        self._gaps = np.array(list(self._ramp_at), int)
        self._rescan()

    def ramps(self) -> list[Ramp]:
        """Fit each peak below the contact that was fitted above it, which a few rounds for all at once settle."""
        gaps, whitenings = self._gaps, np.linalg.cholesky(self._precision)
        edges = np.concatenate([[0], gaps, [len(self._embedding.points)]])
        aboves, belows = edges[:-2], edges[2:]
        bases, latest = np.minimum(belows, gaps + FIT_REACH), np.minimum(gaps + _FURTHEST_MOVE, belows - _THINNEST_UNIT)
        found = dict(self._fitted)
        while True:
            tops = np.maximum(aboves, gaps - FIT_REACH)
            windows = list(zip(tops.tolist(), gaps.tolist(), bases.tolist(), strict=True))
            if stale := [place for place, window in enumerate(windows) if window not in found]:
                earliest = np.maximum(gaps - _FURTHEST_MOVE, aboves + _THINNEST_UNIT)
                stretches, middles = np.array([tops, bases]).T[stale], np.array([earliest, latest]).T[stale]
                fitted = fit_ramps(self._embedding.points, whitenings[stale], stretches, middles)
                found.update(zip((windows[place] for place in stale), fitted, strict=True))
            ramps = [found[window] for window in windows]
            moved = np.array([0, *(ramp.gap for ramp in ramps)])[:-1]
            if (moved == aboves).all():
                self._fitted.update(zip(windows, ramps, strict=True))
                self._ramp_at |= {ramp.gap: ramp for ramp in ramps}
                return ramps
            aboves = moved

    def _rescan(self) -> None:
        gaps, reach = self._gaps, quadrants.TESTING[2]
        edges = np.concatenate([[0], gaps, [len(self._embedding.points)]])
        windows = np.array([gaps, np.maximum(edges[:-2], gaps - reach), np.minimum(edges[2:], gaps + reach)]).T
        if (stale := (windows != self._scanned).any(axis=1)).any():
            self.evidence[stale], self._precision[stale] = quadrants.evidence(
                self._embedding, windows[stale], self._inflation
            )
        self._scanned = windows
