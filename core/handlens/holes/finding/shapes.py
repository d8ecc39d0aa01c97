"""What is left of each spectrum once brightness, tilt and moisture are taken out.

In log reflectance a change of brightness adds a constant, and a film of water adds a multiple of water's absorption
curve. Both are projected out, along with broad humps in the two water bands, whose shape depends on how the water is
held. Narrow bands there, such as kaolinite's near 1400 nm, survive.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.sparse import csr_array

from handlens.arrays import Bools, Floats, Ints
from handlens.errors import InputError
from handlens.holes.grids import FEWEST_BANDS, shared_bands
from handlens.holes.hole import ROWS_PER_STEP, Hole
from handlens.simulation.water import water_absorbance
from handlens.spectra.hull import hull_quotient
from handlens.spectra.noise import median, noise_level, roughness

SIGNALS = ("reflectance", "hull")
FEWEST_SAMPLES = 4

_BIN_NM, _FEWEST_BINS, _MOST_BINS = 8.0, 40, 260
# Iron's bands below this are broad. Wider bins there also keep colour from outvoting the clays.
_BROAD_BELOW_NM, _BROAD_BIN_FACTOR = 1300.0, 3.0
_WATER_HUMPS_NM, _HUMP_SIGMA_NM = (1390, 1435, 1480, 1525, 1850, 1895, 1940, 1985, 2030), 36.0
_NEGLIGIBLE_NUISANCE = 0.0015
_DARKEST_SHARE, _NULL_BELOW = 0.02, -100.0
_SMOOTHING_BINS = 1.5
_MOST_BINS_FILLED = 3
_TOLERATED_NOISE, _NOISE_ROWS = 0.02, 24
_ROWS_BINNED_AT_ONCE = 256


class Condition(NamedTuple):
    """How wet and noisy the samples in `rows` are, as `Shapes` measures it."""

    rows: Ints
    water: Floats
    noise: Floats


@dataclass(frozen=True, eq=False)
class Shapes:
    """Spectra as binned logs, with the matrix that turns them into shapes."""

    rows: Ints  # the samples that have a usable spectrum
    bins_nm: Floats
    logs: Floats  # (rows, bins)
    to_shape: Floats  # (bins, bins), scaled so that the length of a difference is its RMS in log reflectance
    level: Floats  # each row's mean reflectance
    water: Floats  # each row's absorbance at 1930 nm, fitted as liquid water
    noise: Floats  # each row's noise as a share of its reflectance, after binning

    @property
    def condition(self) -> Condition:
        return Condition(self.rows, self.water, self.noise)

    def only(self, chosen: Bools) -> Self:
        names = () if chosen.all() else ("rows", "logs", "level", "water", "noise")
        return replace(self, **{name: getattr(self, name)[chosen] for name in names})

    def averaged(self, shares: csr_array) -> Self:
        """The means that a (means, rows) matrix takes, each with the row of its first sample."""
        means = {name: shares @ getattr(self, name) for name in ("logs", "level", "water", "noise")}
        return replace(self, rows=self.rows[shares.indptr[:-1]], **means)

    def as_hull_quotients(self) -> Self:
        """The same spectra, dried and then divided by their hulls."""
        logs, absorbance = np.empty_like(self.logs), water_absorbance(self.bins_nm)
        for start in range(0, len(logs), ROWS_PER_STEP):
            step = slice(start, start + ROWS_PER_STEP)
            dried = np.exp(self.logs[step] + self.water[step, None] * absorbance)
            logs[step] = np.log(hull_quotient(self.bins_nm, dried))
        return replace(self, logs=logs)


def band_window(hole: Hole, range_nm: tuple[float, float] | None) -> slice:
    axis_nm = hole.wavelength_nm
    try:
        low_nm, high_nm = map(float, axis_nm[[0, -1]] if range_nm is None else range_nm)
    except (TypeError, ValueError) as error:
        raise InputError(f"the range must be a lowest and a highest wavelength, not {range_nm!r}") from error
    window = slice(int(axis_nm.searchsorted(low_nm)), int(axis_nm.searchsorted(high_nm, "right")))
    if not low_nm < high_nm or axis_nm[window].size < FEWEST_BANDS:
        raise InputError(
            f"{low_nm:g}-{high_nm:g} nm holds fewer than {FEWEST_BANDS} bands; "
            f"the spectra run from {axis_nm[0]:g} to {axis_nm[-1]:g} nm"
        )
    return window


def check_signal(signal: str) -> None:
    if signal not in SIGNALS:
        raise InputError(f"the signal must be {' or '.join(SIGNALS)}, not {signal!r}")


def check_enough_samples(usable: int) -> None:
    if usable < FEWEST_SAMPLES:
        raise InputError(f"contacts need usable spectra from at least {FEWEST_SAMPLES} depths; this has {usable}")


def complete_part(wavelength_nm: Floats, spectra: Floats) -> tuple[Ints, Floats, Floats]:
    """Return the rows, wavelengths and values that remain without NaN.

    Bands that many samples lack are dropped, then samples that still lack more than a few. The rest is interpolated.
    """
    missing = ~np.isfinite(spectra)
    rows = np.arange(len(spectra))
    if missing.any():
        bands = shared_bands(missing)
        if bands.sum() < FEWEST_BANDS:
            raise InputError(f"the spectra have fewer than {FEWEST_BANDS} bands in common; use one wavelength grid")
        rows = np.flatnonzero(missing[:, bands].sum(axis=1) <= _MOST_BINS_FILLED)
        wavelength_nm, spectra = wavelength_nm[bands], spectra[rows][:, bands]
        for row in np.flatnonzero(~np.isfinite(spectra).all(axis=1)):
            known = np.isfinite(spectra[row])
            spectra[row] = np.interp(wavelength_nm, wavelength_nm[known], spectra[row, known])
    check_enough_samples(len(rows))
    return rows, wavelength_nm, spectra


def spectral_shapes(hole: Hole, range_nm: tuple[float, float] | None = None) -> Shapes:
    """Bin a hole's usable spectra, and measure their water and noise."""
    window = band_window(hole, range_nm)
    all_bins_nm, starts = _bins(hole.wavelength_nm[window])
    level, logs = _binned_logs(hole.reflectance[:, window], starts)
    rows, bins_nm, logs = complete_part(all_bins_nm, logs)
    water_fit = -np.linalg.pinv(np.column_stack([water_absorbance(bins_nm), _line(bins_nm)]), rcond=1e-2)[0]
    noise = np.concatenate([noise_level(logs[at : at + ROWS_PER_STEP]) for at in range(0, len(rows), ROWS_PER_STEP)])
    to_shape = shape_matrix(bins_nm, _bin_weights(logs)[:, None])
    return Shapes(rows, bins_nm, logs, to_shape, level[rows], logs @ water_fit.astype(np.float32), noise)


def _bins(wavelength_nm: Floats) -> tuple[Floats, Ints]:
    """The bins' wavelengths, and the band with which each starts."""
    stretched = np.maximum(wavelength_nm, _BROAD_BELOW_NM + (wavelength_nm - _BROAD_BELOW_NM) / _BROAD_BIN_FACTOR)
    extent = stretched[-1] - stretched[0]
    width = np.clip(_BIN_NM, extent / _MOST_BINS, extent / _FEWEST_BINS)
    starts = np.flatnonzero(np.diff((stretched - stretched[0]) // width, prepend=-1))
    if starts.size < FEWEST_BANDS:
        raise InputError("the bands lie in a few tight clusters; choose a range that is evenly covered")
    return np.add.reduceat(wavelength_nm, starts) / np.diff(starts, append=wavelength_nm.size), starts


def _binned_logs(spectra: Floats, starts: Ints) -> tuple[Floats, Floats]:
    """Each spectrum's mean, and the log of each of its bins over that mean, which is NaN where a band is missing."""
    levels, logs = np.empty(len(spectra)), np.empty((len(spectra), starts.size), np.float32)
    counts = np.diff(starts, append=spectra.shape[1])
    averaging = csr_array(
        (np.repeat(1 / counts.astype(np.float32), counts), range(counts.sum()), [*starts, counts.sum()])
    )
    for start in range(0, len(spectra), _ROWS_BINNED_AT_ONCE):
        step = slice(start, start + _ROWS_BINNED_AT_ONCE)
        with np.errstate(over="ignore", invalid="ignore", divide="ignore"):
            values = spectra[step].T.astype(np.float32, order="C")
            # Programs write zero, or a large negative number, where they have deleted a band.
            values[(values == 0) | (values < _NULL_BELOW)] = np.nan
            binned = averaging @ values
            measured = np.isfinite(binned)
            levels[step] = level = np.where(measured, binned, 0).sum(axis=0) / measured.sum(axis=0, dtype=np.float32)
            logs[step] = np.log(np.maximum(binned / np.where(level > 0, level, np.nan), _DARKEST_SHARE)).T
    return levels, logs


def shape_matrix(bins_nm: Floats, weights: Floats | float = 1.0) -> Floats:
    """The (bins, bins) matrix that weighs a log spectrum, projects out level, tilt and water, and smooths it."""
    humps = np.exp(-0.5 * (np.subtract.outer(bins_nm, _WATER_HUMPS_NM) / _HUMP_SIGMA_NM) ** 2)
    # The square and the root allow for a film that is uneven or covers part of the spot.
    water = np.power.outer(water_absorbance(bins_nm), [1, 2, 0.5])
    directions, sizes, _ = np.linalg.svd(np.hstack([_line(bins_nm), water, humps]) * weights, full_matrices=False)
    nuisance = directions[:, sizes > _NEGLIGIBLE_NUISANCE * np.sqrt(bins_nm.size)]
    projection = weights * (np.eye(bins_nm.size) - nuisance @ nuisance.T) / np.sqrt(bins_nm.size)
    matrix: Floats = gaussian_filter1d(projection, _SMOOTHING_BINS)
    return matrix


def _line(bins_nm: Floats) -> Floats:
    return np.column_stack([np.ones(bins_nm.size), (bins_nm - bins_nm.mean()) / np.ptp(bins_nm)])


def _bin_weights(logs: Floats) -> Floats:
    """A weight for each bin: less than 1 where it is far noisier than the rest, as at a detector's end."""
    some = logs[:: max(1, len(logs) // _NOISE_ROWS)]
    noise = median(roughness(some[1:] - some[:-1]).T)
    tolerated = max(_TOLERATED_NOISE, 3 * float(median(noise)))
    weights: Floats = tolerated / np.maximum(noise.take(np.arange(-2, noise.size + 2), mode="clip"), tolerated)
    return weights
