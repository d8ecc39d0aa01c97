"""Where among the samples each contact lies, once the search has said between which cells."""

import numpy as np

from handlens.arrays import Floats, Ints
from handlens.holes.finding.ramps import Ramp

_CELLS_TRIED, _CELLS_AVERAGED = 3, 6
# Any sample may be a stray, so none counts for more than these log odds. Its distances have tails this heavy.
_SUREST_SAMPLE, _DEGREES_OF_FREEDOM = 5.0, 8.0
# In log odds: how much less likely a rival position may be.
_RIVAL_MARGIN = 2.0


def place(ramps: list[Ramp], units: Ints, cells: Ints, centres: Floats, points: Floats) -> list[Ramp]:
    """Turn ramps between cells into ramps between samples, strays included.

    Args:
        ramps: Their gaps count `cells`.
        units: (ramps, 2) gaps at which the unit above each ramp begins and the one below it ends.
        cells: (n, 2) the first sample and the end of each cell.
        centres: (n, components) the cells' means of `points`.
        points: (samples, components) whitened samples.
    """
    if not ramps:
        return []
    gaps, (tops, bases) = np.array([ramp.gap for ramp in ramps]), units.T
    sums = np.vstack([np.zeros(centres.shape[1]), centres.cumsum(axis=0)])
    above, below = (
        (sums[end] - sums[start]) / (end - start)[:, None]
        for start, end in (
            (np.maximum(tops, gaps - _CELLS_AVERAGED), gaps),
            (gaps, np.minimum(bases, gaps + _CELLS_AVERAGED)),
        )
    )
    firsts, ends = cells[np.maximum(tops, gaps - _CELLS_TRIED), 0], cells[np.minimum(bases, gaps + _CELLS_TRIED) - 1, 1]
    steps, earliest, latest = _likely_steps(points, firsts, ends, above, below)
    # Neighbouring contacts each keep to their own half of the unit between them.
    steps = steps.clip(cells[(tops + gaps) // 2, 0] + 1, cells[(gaps + bases) // 2, 0])
    placed = []
    for ramp, step, early, late in zip(ramps, steps.tolist(), earliest.tolist(), latest.tolist(), strict=True):
        start, end = (int(cells[ramp.start, 0]), int(cells[ramp.end - 1, 1])) if ramp.gradual else (step, step)
        if ramp.gradual or ramp.earliest < ramp.latest:
            early, late = int(cells[ramp.earliest - 1, 1]), int(cells[ramp.latest, 0])
        placed.append(Ramp(start, end, min(early, (start + end) // 2), max(late, (start + end) // 2)))
    return placed


def _likely_steps(points: Floats, firsts: Ints, ends: Ints, above: Floats, below: Floats) -> tuple[Ints, Ints, Ints]:
    """For each run of points, the mean gap of a step from `above` to `below`, and the first and last likely ones."""
    counts = ends - firsts - 1
    starts, run = counts.cumsum() - counts, np.arange(len(counts)).repeat(counts)
    rows = firsts[run] + np.arange(len(run)) - starts[run]
    to_above, to_below = (
        ((points[rows] - rock[run]) ** 2).sum(axis=1) + _DEGREES_OF_FREEDOM for rock in (above, below)
    )
    for_above = (_DEGREES_OF_FREEDOM + points.shape[1]) / 2 * np.log(to_below / to_above)
    odds = for_above.clip(-_SUREST_SAMPLE, _SUREST_SAMPLE).cumsum()
    odds -= np.maximum.reduceat(odds, starts)[run]
    gaps, chances, likely = rows + 1, np.exp(odds), odds >= -_RIVAL_MARGIN
    return (
        (np.bincount(run, chances * gaps) / np.bincount(run, chances)).round().astype(int),
        np.minimum.reduceat(np.where(likely, gaps, len(points)), starts),
        np.maximum.reduceat(np.where(likely, gaps, 0), starts),
    )
