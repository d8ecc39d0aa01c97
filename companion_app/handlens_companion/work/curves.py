"""Scans and reference minerals as curves to draw and compare."""

from dataclasses import dataclass

import numpy as np

from handlens.arrays import Floats
from handlens.simulation.band_table import synthesise
from handlens.spectra.collection import in_ascending_order
from handlens.spectra.hull import hull_quotient
from handlens.spectra.resample import WIDEST_STEP_NM, measured_at
from handlens.store.records import Scan

HYDROXYL_NM = np.arange(2048.0, 2457.0, 6.0)
# Iron's edge in the visible would dwarf the bands that name the minerals.
_HULL_FROM_NM = 700.0
# Where the scan lacks its band, a reference is this share of the scan's deepest, but no deeper than shows it well.
_FAINTEST_SHARE, _CLEAR_DEPTH = 0.3, 0.1
# A mineral with a band this deep in this range is named by it. Others, such as iron oxides, go by their deepest.
_NAMING_NM, _NAMING_DEPTH = (2100.0, 2400.0), 0.1
_BAND_SHIFT_NM = 20.0  # by composition
_IRON_FADES_NM = (1300.0, 1800.0)


@dataclass(frozen=True, eq=False)
class Curve:
    """A spectrum and its hull quotient, ready to draw. Wavelengths ascend, and a NaN stands in each gap."""

    name: str
    wavelength_nm: Floats
    reflectance: Floats
    quotient: Floats


def scan_curve(scan: Scan) -> Curve:
    wavelength_nm, reflectance = measured(scan)
    hulled, quotient = wavelength_nm >= _HULL_FROM_NM, np.full(reflectance.size, np.nan)
    if hulled.sum() > 1:
        quotient[hulled] = hull_quotient(wavelength_nm[hulled], reflectance[hulled])
    gaps = np.flatnonzero(np.diff(wavelength_nm) > WIDEST_STEP_NM) + 1
    axis_nm = np.insert(wavelength_nm, gaps, (wavelength_nm[gaps - 1] + wavelength_nm[gaps]) / 2)
    return Curve(str(scan.place), axis_nm, np.insert(reflectance, gaps, np.nan), np.insert(quotient, gaps, np.nan))


def reference_curve(mineral: str, beside: Curve) -> Curve:
    """A mineral's curve from the band table, as bright as the scan, and as deep at the band that names it."""
    axis_nm, hulled = beside.wavelength_nm, beside.wavelength_nm >= _HULL_FROM_NM
    reflectance, quotient = synthesise(mineral, axis_nm), np.full(axis_nm.size, np.nan)
    if np.isfinite(beside.quotient).any():
        as_made = hull_quotient(axis_nm[hulled], reflectance[hulled])
        # A power, as a longer path through the grains gives, so that no band reaches zero.
        quotient[hulled] = as_made ** _powers(axis_nm[hulled], as_made, beside.quotient[hulled])
        reflectance[hulled] *= quotient[hulled] / as_made
        reflectance *= np.nanmedian(beside.reflectance) / np.median(reflectance)
    return Curve(f"{mineral} (synthetic, scaled)", axis_nm, reflectance, quotient)


def _powers(axis_nm: Floats, reference: Floats, scan: Floats) -> Floats:
    """By band, the power of the reference's hull quotient that makes its naming band as deep as the scan's."""
    made, seen = (-np.log(np.nan_to_num(one, nan=1).clip(0.01, 1)) for one in (reference, scan))
    naming = (axis_nm > _NAMING_NM[0]) & (axis_nm < _NAMING_NM[1])
    troughs = naming & (made >= np.roll(made, 1)) & (made >= np.roll(made, -1)) & (made > _NAMING_DEPTH)
    band = int((made * troughs if troughs.any() else made).argmax())
    near = seen[abs(axis_nm - axis_nm[band]) <= _BAND_SHIFT_NM].max()
    power = max(near, min(_FAINTEST_SHARE * seen.max(), _CLEAR_DEPTH)) / max(made[band], 1e-6)
    # The table's illite and chlorite hold iron, whose broad band must not be deepened past any of the scan's.
    iron = max(made[axis_nm < _IRON_FADES_NM[0]].max(initial=0), 1e-6)
    powers: Floats = np.interp(axis_nm, _IRON_FADES_NM, [min(power, seen.max() / iron), power])
    return powers


def measured(scan: Scan) -> tuple[Floats, Floats]:
    wavelength_nm, reflectance = in_ascending_order(scan.measurement.wavelength_nm, scan.measurement.reflectance)
    known = np.isfinite(reflectance)
    return wavelength_nm[known], reflectance[known]


def band_depths(wavelength_nm: Floats, reflectance: Floats, grid_nm: Floats) -> Floats:
    """The depths below the hull of just this grid, with NaN where the scan does not reach."""
    depths, seen = np.full(grid_nm.size, np.nan), measured_at(wavelength_nm, grid_nm)
    if seen.sum() > 2:
        # The mean over each cell, so that a finely sampled scan is no noisier than a coarse one.
        cells_nm = grid_nm[seen, None] + (grid_nm[1] - grid_nm[0]) * np.linspace(-0.4, 0.4, 5)
        depths[seen] = 1 - hull_quotient(grid_nm[seen], np.interp(cells_nm, wavelength_nm, reflectance).mean(axis=1))
    return depths.clip(0, 1)
