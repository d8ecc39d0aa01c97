"""The method as published (Zaitouny and others, on New Caledonian nickel laterite), with the weights of their code.

It is here to reproduce and compare. Its distance mostly measures brightness, and its settings suit few holes.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.spatial.distance import pdist, squareform

from handlens.arrays import Bools, Floats, Ints
from handlens.errors import InputError
from handlens.holes.finding.quadrants import sample_weights
from handlens.holes.finding.ramps import Ramp
from handlens.holes.finding.search import SURE_STRENGTH, ContactSearch, Matrices, check_matrix_size, in_metres
from handlens.holes.finding.shapes import band_window, check_signal, complete_part
from handlens.holes.hole import Hole
from handlens.spectra.hull import hull_quotient

DISTANCES = ("covariance", "euclidean")
_MOST_ALPHAS, _MOST_PADDING, _LONGEST_REACH = 10, 100, 1200
# Beyond m1 plus this many m2, a weight is zero in double precision.
_REACH_IN_M2 = 20
# The paper picks peaks by eye. These prominences count as sure and as worth listing.
_SURE_PROMINENCE, _FAINTEST_PROMINENCE = 0.02, 0.005
# A clean contact gives a plateau of two samples. A peak whose top tenth is wider than this is "rounded".
_WIDEST_SHARP_PEAK = 4.0


@dataclass(frozen=True)
class PaperSettings:
    alphas: tuple[float, ...] = (0.01, 0.02, 0.03)
    m1: float = 10.0
    m2: float = 2.0
    distance: str = "covariance"
    weighted: bool = True
    padding: int = 4

    def __post_init__(self) -> None:
        if not 0 < len(self.alphas) <= _MOST_ALPHAS or not all(0 < alpha < 1 for alpha in self.alphas):
            raise InputError(f"give from 1 to {_MOST_ALPHAS} alphas, each between 0 and 1")
        if not (self.m1 >= 1 and self.m2 > 0 and self.m1 + _REACH_IN_M2 * self.m2 <= _LONGEST_REACH):
            raise InputError(f"m1 must be at least 1, m2 above 0, and m1 + {_REACH_IN_M2} m2 at most {_LONGEST_REACH}")
        if self.distance not in DISTANCES:
            raise InputError(f"the distance must be {' or '.join(DISTANCES)}, not {self.distance!r}")
        if not 0 <= self.padding <= _MOST_PADDING:
            raise InputError(f"the padding must be from 0 to {_MOST_PADDING} samples")


def distance_matrix(spectra: Floats, distance: str = "covariance") -> Floats:
    """(n, n) distances between (n, bands) spectra, once each band is divided by its sum. Covariance is equation 1."""
    totals = spectra.sum(axis=0)
    shares = spectra / np.where(totals == 0, 1, totals)
    # Equal spectra share one row, so that rounding cannot put a distance between them.
    points, row_of = np.unique(shares, axis=0, return_inverse=True)
    if distance == "covariance":
        mean = shares.mean(axis=0)
        _, sizes, axes = np.linalg.svd(shares - mean, full_matrices=False)
        points = (points - mean) @ axes.T * sizes / np.sqrt(len(shares) - 1)
    distances: Floats = squareform(pdist(points))[np.ix_(row_of.ravel(), row_of.ravel())]
    return distances


def recurrence_plot(distances: Floats, alpha: float) -> Bools:
    """Which pairs of samples recur, being within the threshold that `alpha` sets (equations 2 and 3)."""
    recurs: Bools = distances <= alpha * (distances.mean() + 3 * distances.std(ddof=1))
    return recurs


def standard_scan(recurs: Bools) -> Floats:
    """The unweighted quadrant scan at every sample (equation 4). The two ends, where a side is empty, get 0.5."""
    samples = len(recurs)
    above = np.arange(1, samples - 1)
    below = samples - 1 - above
    before, after = np.tril(recurs, -1).sum(axis=1), np.triu(recurs, 1).sum(axis=1)
    upper = np.cumsum(2 * before + recurs.diagonal())[:-2]
    lower = np.cumsum((2 * after + recurs.diagonal())[::-1])[::-1][2:]
    across = np.cumsum(after - before)[:-2] - before[1:-1]
    within_density = (upper + lower) / (above**2 + below**2)
    return np.pad(within_density / (within_density + across / (above * below)), 1, constant_values=0.5)


def weighted_scan(recurs: Bools, m1: float, m2: float) -> Floats:
    """The weighted scan at every sample, which is itself left out. The two ends get 0.5."""
    samples, reach = len(recurs), int(m1 + _REACH_IN_M2 * m2) + 1
    offsets = np.arange(-reach, reach + 1)
    sides = sample_weights(np.abs(offsets), m1, m2) * np.array([offsets < 0, offsets > 0])
    scan = np.full(samples, 0.5)
    for sample in range(1, samples - 1):
        top, base = max(0, sample - reach), min(samples, sample + reach + 1)
        weights = sides[:, top - sample + reach : base - sample + reach]
        quadrants = weights @ recurs[top:base, top:base] @ weights.T
        scan[sample] = quadrants.trace() / quadrants.sum()
    return scan


def paper_profiles(spectra: Floats, settings: PaperSettings) -> Floats:
    """The (alphas, n) scans of (n, bands) spectra, whose ends are padded first and trimmed afterwards."""
    _, plots = _padded_plots(spectra, settings)
    scans = [
        weighted_scan(plot, settings.m1, settings.m2) if settings.weighted else standard_scan(plot) for plot in plots
    ]
    return np.array(scans)[:, settings.padding : settings.padding + len(spectra)]


def chosen_spectra(hole: Hole, range_nm: tuple[float, float] | None, signal: str) -> tuple[Ints, Floats]:
    """The usable rows and their values in the range, as measured or as hull quotients."""
    check_signal(signal)
    check_matrix_size(len(hole))
    window = band_window(hole, range_nm)
    spectra = hole.reflectance[:, window].astype(float)
    spectra[~(spectra > 0).any(axis=1)] = np.nan  # programs write zeros for a sample that was not scanned
    rows, wavelength_nm, spectra = complete_part(hole.wavelength_nm[window], spectra)
    return rows, hull_quotient(wavelength_nm, spectra) if signal == "hull" else spectra


def scan_as_published(
    hole: Hole,
    settings: PaperSettings | None = None,
    *,
    range_nm: tuple[float, float] | None = None,
    signal: str = "reflectance",
) -> ContactSearch:
    """Search a hole by the paper's method. Contacts are the peaks of the mean profile over the alphas."""
    settings = settings or PaperSettings()
    rows, spectra = chosen_spectra(hole, range_nm, signal)
    profiles = paper_profiles(spectra, settings)
    mean = profiles.mean(axis=0)
    if not settings.padding:
        mean[[0, -1]] = mean[[1, -2]]  # the ends' 0.5 is no measurement, and would raise a peak beside each
    return ContactSearch(
        hole,
        "paper",
        range_nm,
        in_metres(hole, rows, *_peaks(mean)),
        hole.middle_m[rows],
        dict(zip(_labels(settings), profiles, strict=True)).copy,
        rows,
        partial(_matrices, rows, spectra, settings),
    )


def _padded_plots(spectra: Floats, settings: PaperSettings) -> tuple[Floats, Iterator[Bools]]:
    distances = distance_matrix(np.pad(spectra, ((settings.padding,) * 2, (0, 0)), "edge"), settings.distance)
    return distances, (recurrence_plot(distances, alpha) for alpha in settings.alphas)


def _labels(settings: PaperSettings) -> list[str]:
    return [f"alpha {alpha:g}" for alpha in settings.alphas]


def _matrices(rows: Ints, spectra: Floats, settings: PaperSettings) -> Matrices:
    distances, plots = _padded_plots(spectra, settings)
    real = slice(settings.padding, settings.padding + len(rows))
    recurrence = {
        label: plot[real, real].astype(np.float32) for label, plot in zip(_labels(settings), plots, strict=True)
    }
    return Matrices(rows, distances[real, real], recurrence)


def _peaks(profile: Floats) -> tuple[list[Ramp], list[float]]:
    from scipy.signal import find_peaks  # slow to import, and only this method needs it

    profile = profile.round(12)
    peaks, found = find_peaks(profile, prominence=_FAINTEST_PROMINENCE, width=0, rel_height=0.1)
    ramps = []
    for peak, top, base in zip(peaks.tolist(), found["left_ips"], found["right_ips"], strict=True):
        # The scan is at samples and a contact is between two: take the side with the higher neighbour.
        gap = peak + int(profile[peak + 1] >= profile[peak - 1])
        half = min(int((base - top) / 2), gap - 1, len(profile) - 1 - gap) if base - top > _WIDEST_SHARP_PEAK else 0
        ramps.append(Ramp(gap - half, gap + half, min(gap, int(top) + 1), max(gap, int(np.ceil(base)))))
    prominences = found["prominences"]
    strengths = np.interp(prominences, [0, _SURE_PROMINENCE, 0.5], [0, SURE_STRENGTH, 1])
    return ramps, strengths.tolist()
