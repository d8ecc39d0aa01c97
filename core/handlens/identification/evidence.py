"""The bands behind a name: where the mineral's reference curve has them, and what the scan shows there."""

from functools import cache
from itertools import product

import numpy as np

from handlens.arrays import Floats, Ints
from handlens.identification import rare_earths
from handlens.identification.findings import Band
from handlens.identification.minerals import IRON_MINERALS, RARE_EARTHS, is_in
from handlens.simulation.band_table import materials, synthesise
from handlens.spectra.bands import measure_band
from handlens.spectra.hull import hull_quotient
from handlens.spectra.resample import interpolated, measured_at

_REFERENCE_STEP_NM = 2.0
_REFERENCE_NM = np.arange(700.0, 2481.0, _REFERENCE_STEP_NM)
_MOST_BANDS = 5
_REACHES_NM, _IRON_REACHES_NM = (20.0, 28.0, 40.0, 56.0, 80.0), (180.0, 300.0)
_WAVELENGTH_SLACK_NM = 12.0


def measure_evidence(mineral: str, wavelength_nm: Floats, spectra: Floats, noise: Floats) -> list[list[Band]]:
    """The mineral's main bands in each of (n, bands) spectra, within the measured range and from short to long."""
    if mineral == RARE_EARTHS:
        return [[Band(mineral, *band) for band in rare_earths.measure_bands(wavelength_nm, one)] for one in spectra]
    if mineral not in materials():
        return [_deepest_bands(mineral, wavelength_nm, *one) for one in zip(spectra, noise.tolist(), strict=True)]
    evidence: list[list[Band]] = [[] for _ in spectra]
    references = _reference_bands(mineral)
    if is_in(mineral, "iron oxide"):
        # Beside the ferric band the rest are faint, and what a scan shows there is another mineral's.
        references = [band for band in references if wavelength_nm[0] + 20 < band[0] < 1300] or references
    covered = [
        (at_nm, reach_nm)
        for at_nm, reach_nm in references
        if wavelength_nm[0] + 20 < at_nm < wavelength_nm[-1] - 20 and np.abs(wavelength_nm - at_nm).min() <= 16
    ]
    levels = interpolated(wavelength_nm, spectra, np.array([at_nm for at_nm, _ in covered])).T
    for (reference_nm, reach_nm), smallest in zip(covered, np.maximum(0.003, 4 * noise / levels).tolist(), strict=True):
        unseen, found = (
            Band(mineral, reference_nm, None, None),
            _deepest_near(wavelength_nm, spectra, reference_nm, reach_nm),
        )
        for bands, least, (at_nm, depth) in zip(evidence, smallest, found, strict=True):
            bands.append(Band(mineral, reference_nm, round(at_nm, 1), round(depth, 3)) if depth > least else unseen)
    return evidence


def _deepest_bands(mineral: str, wavelength_nm: Floats, reflectance: Floats, noise: float) -> list[Band]:
    """The spectrum's own deepest bands, which stand for a user's mineral that has no reference curve."""
    grid_nm = _REFERENCE_NM[(_REFERENCE_NM > 1300) & measured_at(wavelength_nm, _REFERENCE_NM)]
    smooth = np.interp(grid_nm[:, None] + np.arange(-6, 7, 2), wavelength_nm, reflectance).mean(axis=1)
    smallest = max(0.01, 4 * noise / smooth.mean())
    depths = 1 - hull_quotient(grid_nm, smooth)
    shapes = sorted(((*_prominence_and_width(depths, peak), peak) for peak in _peaks(depths)), reverse=True)
    bands = {}
    for _, width, peak in (shape for shape in shapes[:_MOST_BANDS] if shape[0] >= smallest):
        reach_nm = float(np.clip(1.3 * width * _REFERENCE_STEP_NM, _REACHES_NM[0], _IRON_REACHES_NM[0]))
        [(position_nm, depth)] = _deepest_near(wavelength_nm, reflectance[None], float(grid_nm[peak]), reach_nm)
        if depth > 0.003:
            bands[round(position_nm)] = Band(mineral, None, round(position_nm, 1), round(depth, 3))
    return [bands[position_nm] for position_nm in sorted(bands)]


def _peaks(depth: Floats) -> Ints:
    return np.flatnonzero((depth[1:-1] > depth[:-2]) & (depth[1:-1] >= depth[2:])) + 1


def _prominence_and_width(depth: Floats, peak: int) -> tuple[float, int]:
    """A peak's prominence, and its width in points at half of that.

    scipy.signal would take 23 MB of a handheld's memory.
    """
    sides = depth[peak::-1], depth[peak:]
    prominence = depth[peak] - max(side[np.maximum.accumulate(side) <= depth[peak]].min() for side in sides)
    return float(prominence), sum(int((side <= depth[peak] - prominence / 2).argmax()) for side in sides) - 1


def _deepest_near(
    wavelength_nm: Floats, spectra: Floats, centre_nm: float, reach_nm: float
) -> list[tuple[float, float]]:
    """The position and depth of each spectrum's band near `centre_nm`, or a depth of 0 for none.

    Composition and wavelength error move a band, so its window is also tried a little to either side.

    A second mineral may have a deeper band in the window, so a narrow one is tried last.
    """
    first_nm, last_nm = float(wavelength_nm[0]), float(wavelength_nm[-1])
    found, rows = [(centre_nm, 0.0)] * len(spectra), list(range(len(spectra)))
    for half_nm, offset_nm in product(dict.fromkeys((reach_nm, _REACHES_NM[0])), (0, -8, 8)):
        low_nm, high_nm = max(centre_nm + offset_nm - half_nm, first_nm), min(centre_nm + offset_nm + half_nm, last_nm)
        positions_nm, depths = measure_band(wavelength_nm, spectra.take(rows, axis=0), low_nm, high_nm)
        for row, position_nm, depth in zip(rows, positions_nm.tolist(), depths.tolist(), strict=True):
            if abs(position_nm - centre_nm) < _WAVELENGTH_SLACK_NM + 0.2 * reach_nm:
                found[row] = position_nm, depth
        if not (rows := [row for row in rows if not found[row][1]]):
            break
    return found


@cache
def _reference_bands(mineral: str) -> list[tuple[float, float]]:
    """The position of each main band, and how far to either side its window reaches."""
    curve = synthesise(mineral, _REFERENCE_NM[:, None] + np.array([-3, 0, 3])).mean(axis=1)  # as a sensor blurs it
    depth = 1 - hull_quotient(_REFERENCE_NM, curve)
    peaks = _peaks(depth)
    bands = []
    # Below 1300 nm the bands are iron's, which most specimens have by chance.
    for peak in peaks[(_REFERENCE_NM[peaks] > 1300) | (mineral in IRON_MINERALS)]:
        # The window stops short of any deeper band, which would otherwise be measured in this one's place.
        centre_nm, best = float(_REFERENCE_NM[peak]), (0.0, 0.0, 0.0)
        for reach_nm in _REACHES_NM + (_IRON_REACHES_NM if mineral in IRON_MINERALS else ()):
            window_nm = max(centre_nm - reach_nm, _REFERENCE_NM[0]), min(centre_nm + reach_nm, _REFERENCE_NM[-1])
            (position_nm,), (local_depth,) = measure_band(_REFERENCE_NM, curve[None], *window_nm)
            if not abs(position_nm - centre_nm) < 4 + 0.1 * reach_nm and best[0]:
                break
            if local_depth > 1.3 * best[0] and abs(position_nm - centre_nm) < 0.5 * reach_nm:
                best = float(local_depth), round(float(position_nm), 0), reach_nm
        bands.append(best)
    strongest = sorted(bands, reverse=True)[:_MOST_BANDS]
    return sorted((at_nm, reach_nm) for size, at_nm, reach_nm in strongest if size > max(0.01, 0.06 * strongest[0][0]))
