"""One instrument's range, resolution and noise, measured from the references in its scan store."""

from itertools import islice, pairwise
from pathlib import Path

import numpy as np

from handlens.arrays import Floats
from handlens.calibration.measurement import Measurement
from handlens.errors import InputError
from handlens.spectra.collection import in_ascending_order
from handlens.spectra.noise import roughness
from handlens_training.own.confirmed_scans import ASK_FOR_SIMULATED, open_store
from handlens_training.recipes.recipe import InstrumentProfile

_MODELLED_NM = 1000.0, 2500.0
_NEWEST_SCANS = 500
_NOISE_KNOTS = 7
_FEWEST_PIXELS = 20
_NOISE_BAND_NM = 6.0
# The ratio of two whites has the noise of four readings. A rock that reflects 40% has this much of it.
_ROCK_NOISE_PER_WHITE_RATIO = 0.6


def measure_instrument(path: Path, include_simulated: bool) -> InstrumentProfile:
    """Measure the range, resolution and noise of the instrument that made the store's newest wavelength check."""
    with open_store(path) as store:
        checks = sorted(store.wavelength_checks(), key=lambda check: check.taken_at)
        wanted = [check for check in checks if include_simulated or not check.measurement.simulated]
        if checks and not wanted:
            raise InputError(f"{path}: its references are simulated; {ASK_FOR_SIMULATED}")
        if not wanted:
            raise InputError(f"{path}: has no wavelength check to tell the resolution; scan Mylar on the white first")
        newest = wanted[-1]
        entries = sorted(store.entries(), key=lambda entry: entry.taken_at, reverse=True)
        scans = [store.scan(entry.id).measurement for entry in islice(entries, _NEWEST_SCANS)]
    alike = [m for m in (*scans, *(c.measurement for c in wanted)) if _identity(m) == _identity(newest.measurement)]
    by_white = list({m.references.white.counts.tobytes(): m for m in alike}.values())
    if len(by_white) < 2:
        raise InputError(f"{path}: noise is measured between two whites; take a new white, then scan any rock")
    axis_nm = newest.measurement.wavelength_nm
    usable = np.mean([measurement.references.usable() for measurement in by_white], axis=0) > 0.5
    usable_nm = np.sort(axis_nm[usable & (axis_nm >= _MODELLED_NM[0]) & (axis_nm <= _MODELLED_NM[1])])
    if usable_nm.size < _FEWEST_PIXELS:
        raise InputError(f"{path}: the instrument measures too little of 1000-2500 nm")
    low_nm, high_nm, step_nm = float(usable_nm[0]), float(usable_nm[-1]), float(np.median(np.diff(usable_nm)))
    bands_nm = np.arange(low_nm, high_nm, _NOISE_BAND_NM)
    rough = np.array([_roughness_between(*pair, axis_nm, bands_nm) for pair in pairwise(by_white)])
    knot = np.rint(np.linspace(0, _NOISE_KNOTS - 1, rough.shape[1]))
    levels = [_ROCK_NOISE_PER_WHITE_RATIO * np.median(rough[:, knot == place]) for place in range(_NOISE_KNOTS)]
    noise = [float(f"{level:.2g}") for level in levels]
    return InstrumentProfile(
        round(low_nm), round(high_nm), round(step_nm, 2), round(newest.calibration.fwhm_nm, 1), noise
    )


def _identity(measurement: Measurement) -> tuple[object, ...]:
    instrument = measurement.instrument
    return instrument.driver, instrument.serial_number, instrument.wavelength_nm.size, measurement.simulated


def _roughness_between(first: Measurement, second: Measurement, axis_nm: Floats, bands_nm: Floats) -> Floats:
    """Estimate the noise from two whites.

    In a ratio of two whites, the lamp's spectrum and each pixel's gain cancel, and noise is what stays rough.
    """
    usable = first.references.usable() & second.references.usable()
    light, other_light = (measurement.references.light_counts[usable] for measurement in (first, second))
    usable_nm, ratio = in_ascending_order(axis_nm[usable], light / other_light / np.median(light / other_light))
    step_nm = float(np.median(np.diff(usable_nm)))
    # Pixels are joined into bands first, since an instrument that interpolates hides its noise from neighbours.
    joined = max(1, round(_NOISE_BAND_NM / step_nm))
    band_nm, band = (v[: v.size // joined * joined].reshape(-1, joined).mean(axis=1) for v in (usable_nm, ratio))
    rough = roughness(band) * (joined * step_nm / _NOISE_BAND_NM) ** 0.5
    # A scan averages fewer readings than a white does.
    rough *= (first.references.white.averages / first.sample.averages) ** 0.5
    return np.asarray(rough[np.searchsorted(band_nm[2:-2], bands_nm).clip(max=rough.size - 1)])
