"""Rare earths, from the sharp bands of their 4f electrons, which lie at nearly the same wavelengths in any mineral.

Log reflectance is fitted with a polynomial for the host and a Gaussian for each band of a signature. Rare earths are
found where all of a signature's bands are there, in about their usual proportions, and little else is. The bands were
read from USGS's monazites, bastnaesite, parisite and xenotime.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from handlens.arrays import Bools, Floats, Ints
from handlens.simulation.band_table import band_shapes
from handlens.spectra.bands import covers, measure_band
from handlens.spectra.resample import resampling_matrix

# Few specimens stand behind it: see docs/identification-method.md.
CONFIDENCE = 0.9
# Sunlight's oxygen band, which a drifting white leaves as a dip or a spike.
_OXYGEN_NM = (753.0, 773.0)
_FINEST_STEP_NM = 5.0
_SHIFT_STEP_NM = 3.0
_FEWEST_SPARE_POINTS = 8
# Fisher's F of the bands together, and Student's t of the weakest. Coarse sampling lets noise fit by chance.
_LEAST_F, _LEAST_T = 20.0, 2.0


class Line(NamedTuple):
    centre_nm: float
    fwhm_nm: float
    strength: float  # its usual depth, against the signature's deepest


class Window(NamedTuple):
    low_nm: float
    high_nm: float
    degree: int  # of the host's polynomial
    lines: tuple[Line, ...]


class SeenBand(NamedTuple):
    reference_nm: float
    position_nm: float
    depth: float


@dataclass(frozen=True)
class Signature:
    windows: tuple[Window, ...]
    most_shift_nm: float  # from the host mineral and from wavelength error
    least_depth: float
    least_explained: float  # of the variance that the host's polynomial leaves
    least_balance: float  # the weakest band against the strongest, each over its usual depth


_NEODYMIUM = Signature(
    (Window(705, 915, 5, (Line(744, 24, 0.9), Line(801, 24, 1), Line(871, 26, 0.5))),),
    most_shift_nm=15,
    least_depth=0.012,
    least_explained=0.75,
    least_balance=0.25,
)
# Evidence only: this band lies on the edge of ferric iron, which hides it in most weathered rock.
_NEODYMIUM_YELLOW = Signature(
    (Window(545, 620, 2, (Line(581, 20, 1),)),),
    most_shift_nm=12,
    least_depth=0.005,
    least_explained=0.6,
    least_balance=0,
)
# Ammonium has bands near all three, but its last is by far the deepest.
_SAMARIUM_AND_PRASEODYMIUM = Signature(
    (Window(1030, 1335, 3, (Line(1087, 48, 0.7), Line(1242, 52, 1))), Window(1500, 1680, 1, (Line(1562, 75, 1),))),
    most_shift_nm=21,
    least_depth=0.02,
    least_explained=0.78,
    least_balance=0.42,
)
# The heavy rare earths of xenotime, in which neodymium may be scarce.
_ERBIUM_AND_YTTERBIUM = Signature(
    (
        Window(615, 705, 2, (Line(660, 28, 0.6),)),
        Window(775, 1030, 4, (Line(809, 22, 0.6), Line(913, 26, 0.4), Line(977, 26, 1))),
    ),
    most_shift_nm=12,
    least_depth=0.02,
    least_explained=0.72,
    least_balance=0.25,
)
_DYSPROSIUM_AND_ERBIUM = Signature(
    (
        Window(1030, 1340, 1, (Line(1124, 85, 1), Line(1292, 70, 0.7))),
        Window(1455, 1785, 1, (Line(1524, 70, 1), Line(1729, 70, 0.6))),
    ),
    most_shift_nm=15,
    least_depth=0.02,
    least_explained=0.8,
    least_balance=0.4,
)
_SIGNATURES = (_NEODYMIUM, _ERBIUM_AND_YTTERBIUM, _SAMARIUM_AND_PRASEODYMIUM, _DYSPROSIUM_AND_ERBIUM)


class _Fit:
    """One signature on one axis: a least-squares solution for each shift."""

    def __init__(self, signature: Signature, wavelength_nm: Floats, grid_nm: Floats) -> None:
        self.signature, self._grid_nm = signature, grid_nm
        self._resampling = resampling_matrix(wavelength_nm, grid_nm, _FINEST_STEP_NM)
        self._lines = [line for window in signature.windows for line in window.lines]
        centres_nm, widths_nm, self._strengths = np.array(self._lines, float).T
        host = np.hstack([_polynomial_terms(window, grid_nm) for window in signature.windows])
        self._host = np.linalg.qr(host)[0]
        self._shifts_nm = np.arange(-signature.most_shift_nm, signature.most_shift_nm + 1, _SHIFT_STEP_NM)
        self._shapes = band_shapes(grid_nm - self._shifts_nm[:, None], centres_nm, widths_nm)  # (shifts, grid, lines)
        self._beyond_host = self._shapes - self._host @ (self._host.T @ self._shapes)
        self._covariance = np.linalg.inv(self._beyond_host.transpose(0, 2, 1) @ self._beyond_host)
        self._bases = np.linalg.qr(self._beyond_host)[0].transpose(0, 2, 1).reshape(-1, grid_nm.size)
        self._spare_points = grid_nm.size - _unknowns(signature)

    def found_in(self, spectra: Floats) -> Bools:
        absorbance = self._absorbance(spectra)
        # Few rocks have enough of any shift's bands for the rest of the test to matter.
        most_explained = ((self._bases @ absorbance.T) ** 2).reshape(-1, len(self._lines), len(spectra)).sum(axis=1)
        found: Bools = most_explained.max(axis=0) > self.signature.least_explained * (absorbance**2).sum(axis=1)
        if found.any():
            found[found] = self._solve(absorbance[found])[0]
        return found

    def bands(self, reflectance: Floats) -> list[SeenBand]:
        """The signature's bands in one spectrum, or none where it is not found."""
        absorbance = self._absorbance(reflectance[None])
        (found,), (shift,), (depths,) = self._solve(absorbance)
        if not found:
            return []
        without_host = np.exp((self._beyond_host[shift] - self._shapes[shift]) @ depths - absorbance)
        bands = []
        for line, depth in zip(self._lines, depths.tolist(), strict=True):
            fitted_nm = line.centre_nm + float(self._shifts_nm[shift])
            near = np.abs(self._grid_nm - fitted_nm) <= line.fwhm_nm
            (lowest_nm,), _ = measure_band(self._grid_nm, without_host, *self._grid_nm[near][[0, -1]])
            position_nm = fitted_nm if np.isnan(lowest_nm) else float(lowest_nm)
            bands.append(SeenBand(float(line.centre_nm), round(position_nm, 1), round(1 - float(np.exp(-depth)), 3)))
        return bands

    def _absorbance(self, spectra: Floats) -> Floats:
        """(n, grid) negative log reflectance, less what the host's polynomial can follow."""
        absorbance: Floats = -np.log((self._resampling @ spectra.T).T.clip(1e-3))
        absorbance -= absorbance @ self._host @ self._host.T
        return absorbance

    def _solve(self, absorbance: Floats) -> tuple[Bools, Ints, Floats]:
        """For each spectrum: whether the signature is there, which shift fits best, and the bands' depths."""
        signature, rows = self.signature, np.arange(len(absorbance))
        overlaps = absorbance @ self._beyond_host  # (shifts, n, lines)
        depths = overlaps @ self._covariance
        explained = (depths * overlaps).sum(axis=2) * (depths.min(axis=2) > 0)
        best = explained.argmax(axis=0)
        depths, explained, total = depths[best, rows], explained[best, rows], (absorbance**2).sum(axis=1)
        found = explained > signature.least_explained * total
        if found.any():
            variance = (total - explained) / self._spare_points
            scaled = depths / self._strengths
            found &= scaled.mean(axis=1) > signature.least_depth
            found &= scaled.min(axis=1) > signature.least_balance * scaled.max(axis=1)
            found &= explained > _LEAST_F * len(self._lines) * variance
            found &= (depths**2 / self._covariance.diagonal(0, 1, 2)[best]).min(axis=1) > _LEAST_T**2 * variance
        return found, best, depths


def can_show(wavelength_nm: Floats) -> bool:
    """Whether this ascending axis covers a signature, and is fine enough for it."""
    return bool(_fits_on(wavelength_nm.tobytes(), _SIGNATURES))


def found_in(wavelength_nm: Floats, spectra: Floats) -> Bools:
    """Which of (n, bands) spectra without gaps show rare earths."""
    found = np.zeros(len(spectra), bool)
    for fit in _fits_on(wavelength_nm.tobytes(), _SIGNATURES):
        found |= fit.found_in(spectra)
    return found


def measure_bands(wavelength_nm: Floats, reflectance: Floats) -> list[SeenBand]:
    """The bands of the first signature that one spectrum shows, from short to long."""
    for fit in _fits_on(wavelength_nm.tobytes(), _SIGNATURES):
        if bands := fit.bands(reflectance):
            further = _fits_on(wavelength_nm.tobytes(), (_NEODYMIUM_YELLOW,)) if fit.signature is _NEODYMIUM else []
            return [*(band for other in further for band in other.bands(reflectance)), *bands]
    return []


@lru_cache(maxsize=8)
def _fits_on(axis: bytes, signatures: tuple[Signature, ...]) -> list[_Fit]:
    wavelength_nm = np.frombuffer(axis)
    fits: list[_Fit] = []
    for signature in signatures:
        # Ore always has more neodymium than samarium, and its bands have no look-alike.
        if signature is _SAMARIUM_AND_PRASEODYMIUM and any(fit.signature is _NEODYMIUM for fit in fits):
            continue
        if all(covers(wavelength_nm, window.low_nm, window.high_nm) for window in signature.windows):
            grid_nm = np.concatenate([_points_in(window, wavelength_nm) for window in signature.windows])
            if grid_nm.size - _unknowns(signature) >= _FEWEST_SPARE_POINTS:
                fits.append(_Fit(signature, wavelength_nm, grid_nm))
    return fits


def _points_in(window: Window, wavelength_nm: Floats) -> Floats:
    """Finer bands are averaged. Coarser ones are used as they are, since interpolation would hide their noise."""
    measured_nm = wavelength_nm[(wavelength_nm >= window.low_nm) & (wavelength_nm <= window.high_nm)]
    even_nm = np.arange(window.low_nm, window.high_nm + 1, _FINEST_STEP_NM)
    points_nm = min(measured_nm, even_nm, key=len)
    return points_nm[(points_nm < _OXYGEN_NM[0]) | (points_nm > _OXYGEN_NM[1])]


def _polynomial_terms(window: Window, grid_nm: Floats) -> Floats:
    along = (2 * grid_nm - window.low_nm - window.high_nm) / (window.high_nm - window.low_nm)
    return np.vander(along, window.degree + 1) * (np.abs(along) <= 1)[:, None]


def _unknowns(signature: Signature) -> int:
    return sum(window.degree + 1 + len(window.lines) for window in signature.windows)
