"""What other minerals add to a scan's bands, from a fit of their reference curves.

A mineral that is too weak to be named can still move another's band. The scan's absorption is fitted by generalised
least squares, in which the continuum and the ways that the band's own mineral varies count as noise. A neighbour is
thus seen by the bands that the owner lacks, and its curve tells what it adds under those that they share.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
from scipy.linalg import solve_triangular
from scipy.optimize import nnls
from scipy.sparse import csr_array

from handlens.arrays import Bools, Floats
from handlens.simulation.band_table import synthesise
from handlens.spectra.hull import upper_hull
from handlens.spectra.indices import blurred
from handlens.spectra.resample import measured_at, resampling_matrix

# Common enough to be looked for in every scan, named or not.
_USUAL_NEIGHBOURS = (
    "actinolite", "alunite", "calcite", "chlorite", "cookeite", "dickite", "dolomite", "epidote", "gibbsite", "gypsum",
    "illite", "jarosite", "kaolinite", "montmorillonite", "muscovite", "nontronite", "prehnite", "pyrophyllite",
    "serpentine", "talc",
)  # fmt: skip
# A film of water passes for these.
_DRY_NEIGHBOURS = ("sepiolite",)
# These matter where the water band does. They are known by their other bands, since that one is not fitted.
HYDROUS_NEIGHBOURS = ("ammonium illite", "chrysocolla", "clinoptilolite", "opal", "palygorskite", "sepiolite")
_STEP_NM = 4.0
_CURVE_NM = np.arange(1280.0, 2501.0, _STEP_NM)
# Water's band near 1900 nm is left out: it varies too much to tell of any one mineral.
_FITTED_NM = ((1360, 1580), (1700, 1868), (2060, 2440))
# A strength is the greatest absorption beyond this wavelength.
_STRENGTH_FROM_NM = 2060
_WEAKEST_SCAN, _WEAKEST_CURVE = 0.01, 0.05
_COARSE_FWHM_NM = 24.0

# How specimens of one mineral differ, as (standard deviation, correlation length in nm). The sizes are relative to the
# scan's strength, and were chosen on USGS's specimens and their mixtures.
_OWN_DEPTHS = ((0.75, np.inf), (0.15, 300.0), (0.06, 25.0))
_OWN_SHIFT_NM = (4.0, 12.5)
_OWN_POSITIONS_NM = (-8, -4, 0, 4, 8)
_CONTINUUM = ((10.0, 1500.0), (0.5, 200.0), (0.04, 25.0))
_WATER = (0.2, 30.0)
_FILM = ((5.0, np.inf), (1.0, 80.0))
# Roughly liquid water's bands: centre and standard deviation in nm, and depth.
_FILM_BANDS = ((1450, 55, 0.4), (1940, 80, 1.0), (2550, 170, 0.9))
_LEAST_NOISE = 0.012
# One reference curve stands for each of these groups, whose members differ widely.
_MORE_VARIED = {"chlorite": 3.0, "hornblende": 1.7, "serpentine": 1.5}
# What is expected of a neighbour's strength before the fit: none unless it is named.
_UNNAMED_SPREAD, _NAMED_SPREAD = 0.3, 0.5
_LEAST_SIGNAL_TO_NOISE = 1.0


@dataclass(frozen=True)
class Neighbour:
    mineral: str
    strength: float  # relative to the scan's
    _absorption: Floats

    def absorption(self, wavelength_nm: Floats) -> Floats:
        """What this neighbour takes from the spectrum's log reflectance."""
        return np.interp(wavelength_nm, _CURVE_NM, self._absorption)


def find_neighbours(
    wavelength_nm: Floats,
    reflectance: Floats,
    noise: float,
    owners: tuple[str, ...],
    named: Mapping[str, float],
    wet: bool,
    hydrous: bool = False,
) -> list[Neighbour]:
    """The minerals whose bands the spectrum has beside those of `owners`, which are kindred minerals of the band table.

    `named` gives the strengths that identification expects of other minerals, relative to the strongest. `hydrous`
    also looks for HYDROUS_NEIGHBOURS.
    """
    fitted, resampling = _sampling(wavelength_nm.tobytes())
    at_nm, level = _CURVE_NM[fitted], resampling @ reflectance
    strength = max(_strength(at_nm, level), _WEAKEST_SCAN)
    # In steps of two, so that spectra can share the slow part.
    doublings = max(0, round(np.log2(1e-9 + noise / level[at_nm > _STRENGTH_FROM_NM].mean() / strength / _LEAST_NOISE)))
    factor = _noise_factor(owners, fitted.tobytes(), _LEAST_NOISE * 2.0**doublings, wet)
    sought = [*named, *_USUAL_NEIGHBOURS, *(() if wet else _DRY_NEIGHBOURS), *(HYDROUS_NEIGHBOURS if hydrous else ())]
    minerals = [mineral for mineral in dict.fromkeys(sought) if mineral not in owners]
    curves = np.array([_curves(mineral) for mineral in minerals])
    columns = np.vstack([curves.reshape(-1, _CURVE_NM.size)[:, fitted], -np.log(level / level.mean()) / strength]).T
    whitened = solve_triangular(factor, columns, lower=True, check_finite=False)
    shapes, spectrum = whitened[:, :-1], whitened[:, -1]

    expected = np.array([named.get(mineral, -_UNNAMED_SPREAD) for mineral in minerals])
    spread = np.where(expected > 0, _NAMED_SPREAD * expected, _UNNAMED_SPREAD)
    prior = np.diag(1 / spread).repeat(2, axis=1)
    amounts = nnls(np.vstack([shapes, prior]), np.concatenate([spectrum, expected / spread]))[0].reshape(-1, 2)
    signal = np.linalg.norm(np.einsum("nmb,mb->nm", shapes.reshape(at_nm.size, -1, 2), amounts), axis=0)
    return [
        Neighbour(minerals[at], float(amounts[at].sum()), strength * amounts[at] @ curves[at])
        for at in np.flatnonzero((signal > _LEAST_SIGNAL_TO_NOISE) | (expected > 0))
    ]


def _strength(wavelength_nm: Floats, reflectance: Floats) -> float:
    far = wavelength_nm > _STRENGTH_FROM_NM
    return float(np.log(upper_hull(wavelength_nm[far], reflectance[None, far]) / reflectance[far]).max())


@lru_cache(maxsize=4)
def _sampling(axis: bytes) -> tuple[Bools, csr_array]:
    wavelength_nm = np.frombuffer(axis)
    wanted = np.any([(low_nm < _CURVE_NM) & (high_nm > _CURVE_NM) for low_nm, high_nm in _FITTED_NM], axis=0)
    fitted = wanted & measured_at(wavelength_nm, _CURVE_NM)
    return fitted, resampling_matrix(wavelength_nm, _CURVE_NM[fitted], _STEP_NM)


@cache
def _curves(mineral: str) -> Floats:
    """(2, bands) absorption of strength 1, as a fine and as a coarse sensor see it."""
    fine = synthesise(mineral, _CURVE_NM)
    both = np.array([fine, blurred(_CURVE_NM, fine, _COARSE_FWHM_NM)])
    absorption: Floats = np.log(upper_hull(_CURVE_NM, both) / both) / max(_strength(_CURVE_NM, fine), _WEAKEST_CURVE)
    return absorption


@lru_cache(maxsize=6)  # of 0.3 MB each
def _noise_factor(owners: tuple[str, ...], fitted: bytes, noise: float, wet: bool) -> Floats:
    """The lower Cholesky factor of the covariance of all that is no neighbour's doing."""
    at_nm = _CURVE_NM[np.frombuffer(fitted, bool)]
    steps_apart = np.rint(np.abs(at_nm[:, None] - at_nm) / _STEP_NM).astype(np.intp)

    def smooth(*parts: tuple[float, float]) -> Floats:
        apart_nm = _CURVE_NM - _CURVE_NM[0]
        by_step = np.sum([size**2 * np.exp(-0.5 * (apart_nm / over_nm) ** 2) for size, over_nm in parts], 0)
        covariance: Floats = by_step[steps_apart]
        return covariance

    def mean_square(curves: Floats) -> Floats:
        moved = np.array([np.interp(at_nm + by, _CURVE_NM, curve) for curve in curves for by in _OWN_POSITIONS_NM])
        square: Floats = moved.T @ moved / len(moved)
        return square

    curves = np.concatenate([_curves(owner) for owner in owners])
    own = mean_square(curves) * smooth(*_OWN_DEPTHS)
    own += mean_square(np.gradient(curves, _STEP_NM, axis=1)) * smooth(_OWN_SHIFT_NM)
    own *= max(_MORE_VARIED.get(owner, 1.0) for owner in owners) ** 2
    water = np.exp(-0.5 * ((at_nm - 1440) / 45) ** 2) + np.exp(-0.5 * ((at_nm - 1920) / 40) ** 2)
    covariance = own + smooth(*_CONTINUUM) + np.outer(water, water) * smooth(_WATER) + noise**2 * np.eye(at_nm.size)
    if wet:
        film = np.sum([depth * np.exp(-0.5 * ((at_nm - at) / width) ** 2) for at, width, depth in _FILM_BANDS], 0)
        covariance += np.outer(film, film) * smooth(*_FILM)
    return np.linalg.cholesky(covariance)
