"""Where a contact lies and how wide it is, from the straight ramp between two rocks that fits the samples best."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from handlens.arrays import Floats, Ints

FIT_REACH = 16  # how many samples on each side of a contact are fitted
# Longer stretches are pooled down to this many points, so that a fit takes a bounded time.
_MOST_POINTS = 40
_FITS_PER_STEP = 128
# One blended sample is what a sharp contact inside an interval gives.
_FEWEST_BLENDED = 2
# In squared standard errors: how much better a ramp must fit than a step, and how much worse a rival position may.
_RAMP_MARGIN, _RIVAL_MARGIN = 12.0, 4.0


@dataclass(frozen=True)
class Ramp:
    """All are gaps: gap g lies between samples g - 1 and g. Samples from `start` up to `end` are blends."""

    start: int
    end: int
    earliest: int  # the range in which the middle may lie
    latest: int

    @property
    def gap(self) -> int:
        return (self.start + self.end) // 2

    @property
    def gradual(self) -> bool:
        return self.end - self.start >= _FEWEST_BLENDED

    def blend(self, rows: Ints) -> Floats:
        """Each row's share of the lower rock."""
        shares: Floats = ((rows - self.start + 1) / (self.end - self.start + 1)).clip(0, 1)
        return shares


def fit_ramp(points: Floats, first_row: int, earliest: int, latest: int) -> Ramp:
    """Fit any number of whitened (n, components) points from `first_row` on, with the middle between two gaps."""
    edges: Ints = np.arange(len(points) + 1)
    if (pooled := len(points) / _MOST_POINTS) > 1:
        edges = np.linspace(0, len(points), _MOST_POINTS + 1).round().astype(int)
        points = np.add.reduceat(points, edges[:-1]) / np.diff(edges)[:, None] * np.sqrt(pooled)
    edges = edges + first_row
    middles = np.array([[edges.searchsorted(earliest), edges.searchsorted(latest, "right") - 1]])
    return _as_ramps(edges[_best_fits(points[None], np.array([len(points)]), middles)])[0]


def fit_ramps(points: Floats, whitenings: Floats, stretches: Ints, middles: Ints) -> list[Ramp]:
    """Fit (k, 2) short stretches of (n, components) points, each under its own whitening.

    `middles` are the (k, 2) gaps between which each ramp's middle must lie.
    """
    ramps = []
    for start in range(0, len(stretches), _FITS_PER_STEP):
        step = slice(start, start + _FITS_PER_STEP)
        tops, lengths = stretches[step, :1], stretches[step, 1] - stretches[step, 0]
        whitened = points.take(tops + np.arange(lengths.max()), axis=0, mode="clip") @ whitenings[step]
        ramps += _as_ramps(tops[..., None] + _best_fits(whitened, lengths, middles[step] - tops))
    return ramps


def _best_fits(points: Floats, lengths: Ints, middles: Ints) -> Ints:
    """(k, 3, 2) starts and ends: of the best ramp in each stretch, and of the first and last that rival it.

    Of the (k, longest, components) points, those beyond each stretch's length are ignored.
    """
    inside = (np.arange(points.shape[1]) < lengths[:, None])[..., None]
    centred = (points - points.sum(axis=1, where=inside, keepdims=True) / lengths[:, None, None]) * inside
    lowest = np.minimum(np.maximum(middles[:, :1], 1), lengths[:, None] - 1)
    highest = np.maximum(middles[:, 1:], lowest)
    starts, ends, all_middles = _ramps_within(points.shape[1])
    stretch, tried = ((all_middles >= lowest) & (all_middles <= highest) & (ends < lengths[:, None])).nonzero()
    start, end, firsts = starts[tried], ends[tried], stretch.searchsorted(np.arange(len(points)))
    fits = _explained(centred, stretch, start, end, lengths[stretch])
    # Rock that is patchier than its whitening supposes must not pass for a ramp.
    left = np.einsum("kic,kic->k", centred, centred) - np.maximum.reduceat(fits, firsts)
    variance = np.maximum(1.0, left / (lengths * points.shape[2]))[stretch]
    fits -= variance * _RAMP_MARGIN * np.minimum(end - start, _FEWEST_BLENDED) / _FEWEST_BLENDED
    short_by = np.maximum.reduceat(fits, firsts)[stretch] - fits
    best, rivals = np.flatnonzero(short_by == 0), np.flatnonzero(short_by <= variance * _RIVAL_MARGIN)
    first_rivals = rivals.searchsorted(firsts)
    chosen = np.array([best[best.searchsorted(firsts)], rivals[first_rivals], rivals[np.roll(first_rivals, -1) - 1]])
    return np.array([start[chosen], end[chosen]]).T


def _explained(centred: Floats, stretch: Ints, start: Ints, end: Ints, length: Ints) -> Floats:
    """The sum of squares that each ramp explains in its stretch of centred points.

    A ramp is the mean of the steps at its gaps, so sums of running sums give its product with the points.
    """
    sums = np.zeros((len(centred), centred.shape[1] + 1, centred.shape[2]))
    sums[:, 1:] = centred.cumsum(axis=1).cumsum(axis=1)
    steps, below, first = end - start + 1, length - end, stretch * sums.shape[1]
    sums = sums.reshape(-1, centred.shape[2])
    products = sums.take(first + end, axis=0) - sums.take(first + start - 1, axis=0)
    total, squares = below + (steps - 1) / 2, below + (steps - 1) * (2 * steps - 1) / (6 * steps)
    explained: Floats = np.einsum("rc,rc->r", products, products) / (steps**2 * (squares - total**2 / length))
    return explained


def _as_ramps(fits: Ints) -> list[Ramp]:
    middles = fits.sum(axis=2) // 2
    return [Ramp(*gaps) for gaps in np.column_stack([fits[:, 0], middles.min(axis=1), middles.max(axis=1)]).tolist()]


def misfit(points: Floats, rows: Ints, ramps: list[Ramp]) -> Floats:
    """What is left of (n, components) points once a level has been fitted on each side of every ramp."""
    design = np.column_stack([np.ones(len(rows)), *(ramp.blend(rows) for ramp in ramps)])
    residuals: Floats = points - design @ np.linalg.lstsq(design, points, rcond=None)[0]
    return residuals


@cache
def _ramps_within(length: int) -> tuple[Ints, Ints, Ints]:
    """The start, end and middle of every ramp that leaves a pure sample at each end, in order of its middle."""
    starts, ends = (gaps + 1 for gaps in np.triu_indices(length - 1))
    order = np.argsort(starts + ends, kind="stable")
    return starts[order], ends[order], (starts + ends)[order] // 2
