"""Several scans of one interval. A table does not say whether they are spots or a bad scan and its repeat."""

import numpy as np

from handlens.arrays import Floats, Ints

# A scan is left out if it is this many times further from the rock on either side than its best fellow is.
_WORST_MISFIT = 3.0
_NEGLIGIBLE_MISFIT = 0.01


def mean_spectrum(spectra: Floats, weights: Floats | None = None) -> Floats:
    """The mean of (n, bands) over what was measured, and NaN where nothing was."""
    measured, weights = np.isfinite(spectra), np.ones(len(spectra)) if weights is None else weights
    totals = weights @ measured
    mean: Floats = weights @ np.where(measured, spectra, 0) / np.where(totals, totals, np.nan)
    return mean


def merge_rescans(spectra: Floats, scans: Ints) -> tuple[Floats, Ints]:
    """Average each run of `scans` rows. Return the means, and how many rows went into each."""
    edges = np.r_[0, np.cumsum(scans)]
    merged, used = spectra[edges[:-1]], scans.copy()
    for run in np.flatnonzero(scans > 1):
        start, end = edges[run], edges[run + 1]
        beside = [other for other in (run - 1, run + 1) if 0 <= other < len(scans)]
        neighbours = [mean_spectrum(spectra[edges[other] : edges[other + 1]]) for other in beside]
        misfit = _misfit(spectra[start:end], np.reshape(neighbours, (-1, spectra.shape[1])))
        kept = misfit <= _WORST_MISFIT * max(float(misfit.min()), _NEGLIGIBLE_MISFIT)
        merged[run], used[run] = mean_spectrum(spectra[start:end][kept]), kept.sum()
    return merged, used


def _misfit(scans: Floats, neighbours: Floats) -> Floats:
    """The scatter of each scan's log ratio to the neighbour that it resembles most, which brightness does not alter."""
    with np.errstate(invalid="ignore", divide="ignore"):
        ratios = np.log(scans[:, None] / neighbours)
        measured = np.isfinite(ratios)
        mean, mean_square = ((ratios**n).sum(axis=2, where=measured) / measured.sum(axis=2) for n in (1, 2))
        misfit: Floats = np.fmin.reduce(np.sqrt(np.abs(mean_square - mean**2)), axis=1, initial=np.inf)
    return misfit
