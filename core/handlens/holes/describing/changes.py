"""The bands that differ across a contact. They are measured, so they need no model."""

from dataclasses import dataclass

import numpy as np

from handlens.arrays import Floats, Ints
from handlens.holes.hole import ROWS_PER_STEP, Hole
from handlens.spectra.bands import measure_band
from handlens.spectra.indices import WINDOWS_NM

# Named by bond, since the mineral may be unknown. Where two windows find one band, the first names it.
BANDS = {
    "Al-OH": WINDOWS_NM["2200"],
    "Fe-OH": WINDOWS_NM["2250"],
    "Mg-OH/CO3": WINDOWS_NM["carbonate"],
    "Mg-OH (2390)": WINDOWS_NM["2390"],
    "Fe3+": (750, 1150),
    "OH (1400)": WINDOWS_NM["1400"],
    "OH (1480)": WINDOWS_NM["1480"],
    "OH (1550)": WINDOWS_NM["1550"],
    "sulfate": WINDOWS_NM["1760"],
    "water": WINDOWS_NM["1900"],
}
_SAME_BAND_NM = 5.0
# A minimum beyond this is the flank of chlorite's Fe-OH band.
_LONGEST_AL_OH_NM = 2228.0
_SHALLOWEST_BAND, _LEAST_DEPTH_CHANGE, _LEAST_DEPTH_SHARE = 0.02, 0.015, 0.2
_LEAST_SHIFT_NM, _STANDARD_ERRORS = 2.0, 3.0
_ERROR_SAMPLES = 12


@dataclass(frozen=True)
class BandChange:
    """How one band differs below a contact. `shift_nm` is None unless it is on both sides and has moved."""

    band: str
    depth_above: float
    depth_below: float
    position_above_nm: float | None
    position_below_nm: float | None
    shift_nm: float | None
    depth_differs: bool

    def __str__(self) -> str:
        parts = [] if self.shift_nm is None else [f"{self.shift_nm:+.0f} nm"]
        parts += [f"depth {self.depth_above:.2f} to {self.depth_below:.2f}"] if self.depth_differs else []
        return f"{self.band} {', '.join(parts)}"


def band_changes(hole: Hole, members: list[Ints], means: Floats) -> list[list[BandChange]]:
    """For each contact, the changes that exceed the scatter within the two domains, largest first.

    `members` are the rows that stand for each domain, and `means` their (domains, bands) mean spectra.
    """
    changes: list[list[BandChange]] = [[] for _ in members[1:]]
    spread = [rows[:: -(-len(rows) // _ERROR_SAMPLES)] for rows in members]
    starts, rows = np.cumsum([0, *map(len, spread[:-1])]), np.concatenate(spread)
    for band, window_nm in BANDS.items() if changes else ():
        position_nm, depth = measure_rows(hole.wavelength_nm, means, np.arange(len(means)), window_nm)
        samples = measure_rows(hole.wavelength_nm, hole.reflectance, rows, window_nm)
        position_error_nm, depth_error = (_error_of_difference(values, starts) for values in samples)
        position_nm[depth < _SHALLOWEST_BAND] = np.nan
        shift_nm, deeper = np.diff(position_nm), np.maximum(depth[:-1], depth[1:])
        moved = np.abs(shift_nm) >= np.maximum(_LEAST_SHIFT_NM, _STANDARD_ERRORS * position_error_nm)
        least = np.maximum(np.maximum(_LEAST_DEPTH_CHANGE, _LEAST_DEPTH_SHARE * deeper), _STANDARD_ERRORS * depth_error)
        differs = (np.abs(np.diff(depth)) >= least) & (deeper >= _SHALLOWEST_BAND)
        for contact in np.flatnonzero(moved | differs):
            change = BandChange(
                band,
                round(float(depth[contact]), 3),
                round(float(depth[contact + 1]), 3),
                _rounded_nm(position_nm[contact]),
                _rounded_nm(position_nm[contact + 1]),
                _rounded_nm(shift_nm[contact]) if moved[contact] else None,
                bool(differs[contact]),
            )
            if not any(_same_band(change, earlier) for earlier in changes[contact]):
                changes[contact].append(change)
    return [sorted(found, key=_size, reverse=True) for found in changes]


def greatest_difference_nm(wavelength_nm: Floats, above: Floats, below: Floats) -> float | None:
    """Where two spectra differ most, brightness aside."""
    known = (above > 0) & (below > 0)
    ratio = np.log(below[known] / above[known])
    return float(wavelength_nm[known][np.abs(ratio - np.median(ratio)).argmax()]) if known.any() else None


def measure_rows(wavelength_nm: Floats, spectra: Floats, rows: Ints, window_nm: tuple[float, float]) -> Floats:
    """Measure a band's (2, rows) positions and depths. The depth is 0 without a band, and NaN if unmeasured."""
    near = slice(
        max(0, int(wavelength_nm.searchsorted(window_nm[0])) - 1), wavelength_nm.searchsorted(window_nm[1]) + 1
    )
    measured = np.full((2, len(rows)), np.nan)
    for start in range(0, len(rows), ROWS_PER_STEP):
        window = spectra[rows[start : start + ROWS_PER_STEP], near].astype(float)
        if (whole := np.flatnonzero((np.isfinite(window) & (window > 0)).all(axis=1))).size:
            position_nm, depth = measure_band(wavelength_nm[near], window[whole], *window_nm)
            if window_nm == BANDS["Al-OH"]:
                depth[position_nm > _LONGEST_AL_OH_NM] = np.nan
            measured[:, start + whole] = np.where(depth > 0, position_nm, np.nan), np.nan_to_num(depth)
    return measured


def _error_of_difference(values: Floats, starts: Ints) -> Floats:
    """The standard error of the step between the means of neighbouring runs, which begin at `starts`."""
    known = np.isfinite(values)
    counts, sums, squares = (np.add.reduceat(np.where(known, values, 0) ** n * known, starts) for n in range(3))
    counts = counts.clip(1)
    variance = (squares - sums**2 / counts).clip(0) / (counts - 1).clip(1) / counts
    error: Floats = np.sqrt(variance[:-1] + variance[1:])
    return error


def _rounded_nm(value_nm: float) -> float | None:
    return round(float(value_nm), 1) if np.isfinite(value_nm) else None


def _same_band(one: BandChange, other: BandChange) -> bool:
    pairs = (one.position_above_nm, other.position_above_nm), (one.position_below_nm, other.position_below_nm)
    return any(first and second and abs(first - second) < _SAME_BAND_NM for first, second in pairs)


def _size(change: BandChange) -> float:
    """How much a change alters the spectrum, where a shift of a tenth of the band's window counts as its whole depth.

    Water is listed last, because moisture alters it too.
    """
    low_nm, high_nm = BANDS[change.band]
    shifted = min(1, 10 * abs(change.shift_nm or 0) / (high_nm - low_nm)) * min(change.depth_above, change.depth_below)
    return 0 if change.band == "water" else abs(change.depth_below - change.depth_above) + shifted
