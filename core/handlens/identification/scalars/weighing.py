"""The weights of the fit of a scan's neighbours, in which the continuum and the owner's variety count as noise."""

from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
from scipy.linalg import solve_triangular

from handlens.arrays import Floats
from handlens.identification.scalars.curves import CURVE_NM, STEP_NM, among, reference_curves
from handlens.spectra.resample import interpolated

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
# One reference curve stands for each of these groups, whose members differ widely.
_MORE_VARIED = {"chlorite": 3.0, "hornblende": 1.7, "serpentine": 1.5}


class Weighing(NamedTuple):
    """Reference curves under the inverse covariance of what is no neighbour's doing in one kind of scan."""

    curves: Floats  # (fitted bands, curves), weighted
    products: Floats  # (curves, curves)


def _weighing(wanted: bytes, fitted: bytes, owners: tuple[str, ...], wet: bool, noise: float) -> Weighing:
    """Weigh the `wanted` materials at the `fitted` bands, both masks as bytes, for scans of this relative noise."""
    curves = reference_curves()[np.frombuffer(wanted, bool)].reshape(-1, CURVE_NM.size)[:, np.frombuffer(fitted, bool)]
    solve = partial(solve_triangular, _noise_factor(owners, fitted, noise, wet), lower=True, check_finite=False)
    whitened = solve(curves.T)
    return Weighing(solve(whitened, trans=1), whitened.T @ whitened)


# A file's many rocks share weighings of all the materials, at 0.4 MB each. A handheld has neither the memory nor the
# time for those, and weighs only the materials that it seeks, in a fifth of that.
weighing_for_a_file, weighing_for_a_scan = lru_cache(160)(_weighing), lru_cache(12)(_weighing)


@lru_cache(maxsize=1)  # a mica is fitted twice
def _noise_factor(owners: tuple[str, ...], fitted: bytes, noise: float, wet: bool) -> Floats:
    """The lower Cholesky factor of the covariance of all that is no neighbour's doing."""
    steps = np.flatnonzero(np.frombuffer(fitted, bool))
    at_nm, steps_apart = CURVE_NM[steps], np.abs(steps[:, None] - steps)

    def smooth(*parts: tuple[float, float]) -> Floats:
        apart_nm = CURVE_NM - CURVE_NM[0]
        by_step = np.sum([size**2 * np.exp(-0.5 * (apart_nm / over_nm) ** 2) for size, over_nm in parts], 0)
        covariance: Floats = by_step.take(steps_apart)
        return covariance

    def mean_square(curves: Floats) -> Floats:
        moved = interpolated(CURVE_NM, curves, np.add.outer(_OWN_POSITIONS_NM, at_nm).ravel()).reshape(-1, at_nm.size)
        square: Floats = moved.T @ (moved / len(moved))
        return square

    curves = np.concatenate(reference_curves()[among(owners)])
    own = mean_square(curves) * smooth(*_OWN_DEPTHS)
    own += mean_square(np.gradient(curves, STEP_NM, axis=1)) * smooth(_OWN_SHIFT_NM)
    own *= max(_MORE_VARIED.get(owner, 1.0) for owner in owners) ** 2
    water = np.exp(-0.5 * ((at_nm - 1440) / 45) ** 2) + np.exp(-0.5 * ((at_nm - 1920) / 40) ** 2)
    covariance = own + smooth(*_CONTINUUM) + np.outer(water, water) * smooth(_WATER) + noise**2 * np.eye(at_nm.size)
    if wet:
        film = np.sum([depth * np.exp(-0.5 * ((at_nm - at) / width) ** 2) for at, width, depth in _FILM_BANDS], 0)
        covariance += np.outer(film, film) * smooth(*_FILM)
    return np.linalg.cholesky(covariance)
