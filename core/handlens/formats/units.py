"""Bringing a file's bands to nanometres, and judging the scale of its values."""

import numpy as np

from handlens.arrays import Bools, Floats
from handlens.errors import InputError

# GIS programs write -999 or -9999 for a deleted value, USGS -1.23e34, and TSG -3.4e38.
NULL_AT_OR_BELOW = -999.0
BEYOND_ANY_VALUE = 1e30
# Wet black rock still reflects 2%, and a glint seldom adds half to the white.
_BRIGHTEST_FRACTION, _DARKEST_PERCENT, _BRIGHTEST_PERCENT = 1.5, 2.0, 150.0
_BANDS_SAMPLED = 48


def is_ordered(values: Floats) -> bool:
    """Whether nine steps in ten go one way. An axis may step back where another detector takes over."""
    steps = np.diff(values)
    return bool(max((steps > 0).sum(), (steps < 0).sum()) >= 0.9 * steps.size)


def to_nanometres(axis: Floats, kind: str | None = "wavelength") -> Floats:
    """Convert bands to nanometres. No optical spectrum starts below 100 nm or above 100 µm, which tells the unit."""
    axis = axis / 10 if kind == "angstrom" else axis
    low, high = float(axis.min()), float(axis.max())
    if not 0 < low <= high < 1e7:
        raise InputError(f"{high if low > 0 else low:g} is not a wavelength")
    if high < 0.1:
        raise InputError(f"{low:g} to {high:g} are not wavelengths in nanometres or micrometres")
    if low == high:
        raise InputError("a spectrum needs more than one wavelength")
    if low < 100 and low.is_integer() and not (axis % 1).any():
        raise InputError(f"{low:g} to {high:g} are the numbers of bands, not their wavelengths")
    if low < 100 and high > 300 and kind != "wavenumber":
        # "1,095" after "999" was read as 1.095.
        axis = np.where(axis < 100, np.round(axis * 1000, 6), axis)
        if not is_ordered(axis) or axis.max() > 30_000:
            raise InputError("the wavelengths mix nanometres with micrometres, or one is mistyped")
        low, high = float(axis.min()), float(axis.max())
    if kind is None and low >= 100 and (low >= 2600 or (high >= 3500 and _is_even(axis))):
        raise InputError(
            f"bands of {low:g} to {high:g} could be in nm or in 1/cm; give --axis wavelength or --axis wavenumber"
        )
    if kind == "wavenumber":
        if high < 100:
            raise InputError(f"{high:g} is not a wavenumber; save them without a thousands separator")
        return 1e7 / axis
    return np.rint(axis * 1e9) / 1e6 if low < 100 else axis


def _is_even(axis: Floats) -> bool:
    steps = np.abs(np.diff(axis))
    return bool(steps.max() <= 1.5 * steps.min())


def without_nulls(values: Floats, lowest: float = NULL_AT_OR_BELOW) -> Floats:
    return np.where((values > lowest) & (values < BEYOND_ANY_VALUE), values, np.nan)


def levels(spectra: Floats) -> Floats:
    """The upper quartile of each of (n, bands) spectra: above dark thermal bands, and below sunlight's noise."""
    sample = np.sort(spectra[:, :: max(1, spectra.shape[1] // _BANDS_SAMPLED)], axis=1)
    if np.isnan(sample[:, 0]).any():
        sample = np.sort(spectra, axis=1)
    found: Floats = sample[np.arange(len(sample)), (~np.isnan(sample)).sum(axis=1) * 3 // 4]
    return found


def judge_scale(level: float, marked_percent: bool, hint: str = "") -> float:
    """The value that means 100%, for spectra of this level."""
    if level > _BRIGHTEST_PERCENT:
        raise InputError(
            f"values near {level:.4g} are neither a fraction nor a percentage, and no scale is given; "
            f"add {hint or '--scale 10000 if that means 100%'}, or --white FILE_OR_NAME if they are counts"
        )
    if level > (1 if marked_percent else _DARKEST_PERCENT):
        return 100
    if marked_percent or level > _BRIGHTEST_FRACTION:
        doubt = "are marked as percent but look like a fraction" if marked_percent else "could be either"
        raise InputError(f"values near {level:.2g} {doubt}; give --scale 1 for a fraction or --scale 100 for percent")
    return 1


def off_scale(spectrum_levels: Floats, scale: float) -> Bools:
    """Which spectra look to be in another unit than the scale that was judged for their file."""
    if scale == 1:
        return spectrum_levels > _DARKEST_PERCENT
    return (spectrum_levels > _BRIGHTEST_PERCENT) | ((spectrum_levels > 0) & (spectrum_levels <= 1))
