"""Samples that show something other than rock, found without a model: wood, plastic, the tray and bad scans."""

from functools import lru_cache

import numpy as np
from scipy.ndimage import binary_closing, binary_dilation, median_filter

from handlens.arrays import Bools, Floats, Ints
from handlens.holes.finding.shapes import FEWEST_SAMPLES, Shapes
from handlens.holes.hole import ROWS_PER_STEP, Hole
from handlens.simulation.band_table import synthesise

NOISY_ALWAYS, NOISY_RATIO = 0.015, 4.0
# Windows on the C-H and cellulose bands, clear of water's. Carbonates and talc have bands like a plastic's in the
# second, so a plastic must show in the first too.
_OVERTONES_NM, _COMBINATIONS_NM, _FEWEST_WINDOW_BINS = (1620, 1820), (2010, 2400), 11
# Curves of the band table, each with a shift: polymers other than polyethylene have their bands at shorter wavelengths.
_WOOD, _PLASTICS = [("dry grass", 0)], [("plastic", 0), ("plastic", 15), ("plastic", 30), ("mylar", 0)]
# Correlations with a curve: alone, and beside such a sample. Rare earths come nearest, at 0.85 with a plastic.
_ALIKE, _PARTLY_ALIKE = 0.88, 0.6
_FAINTEST_SHARE = 0.15  # of a curve's own band depths
# Relief is the RMS of log reflectance about a parabola, in the infrared where paint and iron's colours are gone.
_INFRARED_NM, _FLAT_RELIEF, _FLAT_SHARE = 1300.0, 0.02, 0.25
_BARE_METAL, _BLACK = 0.95, 0.02
# A block or the end of a tray is at most this long. With sparse samples, two in a row may be bad.
_LONGEST_INTERRUPTION_M, _MOST_BAD_IN_A_ROW = 0.12, 2
_DENSE_STEP_M = _LONGEST_INTERRUPTION_M / _MOST_BAD_IN_A_ROW


def find_not_rock(hole: Hole, shapes: Shapes) -> dict[str, Ints]:
    """The hole's rows that are "plant", "plastic", "no_rock" or "noisy". Each row has one reason at most."""
    steps_m = np.gradient(hole.middle_m[shapes.rows])
    relief = _relief(shapes)
    relative = relief / (_usual(relief, steps_m) + 1e-9)
    empty = (relief < _FLAT_RELIEF) & (
        (relative < _FLAT_SHARE) | (shapes.level > _BARE_METAL) | (shapes.level < _BLACK)
    )
    # In dense core, the samples beside an interruption, or between two, see some of it.
    beside = binary_dilation(empty) & (relative < 2 * _FLAT_SHARE) | binary_closing(empty, np.ones(2, bool))
    found = _organic(shapes) | {
        "no_rock": empty | (beside & (steps_m < _DENSE_STEP_M)),
        "noisy": shapes.noise > np.maximum(NOISY_ALWAYS, NOISY_RATIO * _usual(shapes.noise, steps_m)),
    }
    rock, rows = np.ones(len(steps_m), bool), {}
    for reason, flagged in found.items():
        flagged[np.isin(shapes.rows, list(hole.confirmed))] = False  # a geologist has seen it
        # A hole of nothing else is more likely a rock that fools the test, and can still be searched.
        if (rock & ~flagged).sum() >= FEWEST_SAMPLES:
            rows[reason], rock = shapes.rows[rock & flagged], rock & ~flagged
    return rows


def _relief(shapes: Shapes) -> Floats:
    infrared = slice(min(int(shapes.bins_nm.searchsorted(_INFRARED_NM)), len(shapes.bins_nm) // 2), None)
    blocks = np.array_split(shapes.logs[:, infrared], len(shapes.logs) // ROWS_PER_STEP + 1)
    sizes = [np.linalg.norm(_about_parabola(shapes.bins_nm[infrared], block), axis=1) for block in blocks]
    relief: Floats = np.concatenate(sizes) / np.sqrt(len(shapes.bins_nm[infrared]))
    return relief


def _organic(shapes: Shapes) -> dict[str, Bools]:
    """Which samples have the bands of wood, and which those of a plastic."""
    overtones, combinations = (_likeness(shapes, window, _PLASTICS) for window in (_OVERTONES_NM, _COMBINATIONS_NM))
    likeness = {
        "plant": _likeness(shapes, _COMBINATIONS_NM, _WOOD)[:, 0],
        "plastic": (overtones * (combinations > _PARTLY_ALIKE)).max(axis=1),
    }
    return {reason: binary_dilation(alike > _ALIKE) & (alike > _PARTLY_ALIKE) for reason, alike in likeness.items()}


def _likeness(shapes: Shapes, window_nm: tuple[float, float], curves: list[tuple[str, int]]) -> Floats:
    """Each sample's correlation with each of the curves, or 0 where its bands are faint or were not measured."""
    window = slice(*shapes.bins_nm.searchsorted(window_nm))
    bins_nm = shapes.bins_nm[window]
    if bins_nm.size < _FEWEST_WINDOW_BINS or np.ptp(bins_nm) < 0.8 * np.ptp(window_nm):
        return np.zeros((len(shapes.rows), len(curves)))
    seen = _about_parabola(bins_nm, shapes.logs[:, window])
    known = _about_parabola(bins_nm, np.log([synthesise(name, bins_nm + shift_nm) for name, shift_nm in curves]))
    lengths = np.linalg.norm(known, axis=1)
    along = seen @ (known.T / lengths).astype(seen.dtype)
    best: Floats = (along * (along > _FAINTEST_SHARE * lengths)) / (np.linalg.norm(seen, axis=1, keepdims=True) + 1e-9)
    return best


def _about_parabola(wavelength_nm: Floats, logs: Floats) -> Floats:
    """What is left of (n, bins) log spectra once each one's best parabola is taken away."""
    basis = _parabolas(wavelength_nm.tobytes()).astype(logs.dtype)
    residuals: Floats = logs - (logs @ basis) @ basis.T
    return residuals


@lru_cache(maxsize=8)  # the holes of a campaign share their bins
def _parabolas(bins: bytes) -> Floats:
    bins_nm = np.frombuffer(bins)
    return np.linalg.qr(np.vander(bins_nm - bins_nm.mean(), 3))[0]


def _usual(values: Floats, steps_m: Floats) -> Floats:
    """A running median that is just wide enough to pass over an interruption, at each sample's own spacing."""
    usual: Floats = median_filter(values, 2 * _MOST_BAD_IN_A_ROW + 1, mode="mirror")
    if (dense := steps_m < _DENSE_STEP_M).any():
        reach = min(round(_LONGEST_INTERRUPTION_M / float(np.median(steps_m[dense]))), len(values) // 2)
        usual[dense] = median_filter(values, 2 * reach + 1, mode="mirror")[dense]
    return usual
