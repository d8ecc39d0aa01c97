"""Made-up materials, so that the model learns to decline whatever is unlike its minerals.

USGS's other materials are too few to surround the known ones: without these, any lone band gets the nearest name.
"""

import numpy as np

from handlens.arrays import Floats
from handlens.simulation.band_table import band_shapes
from handlens.spectra.resample import interpolate_rows
from handlens_training.examples.wetting import from_absorption, to_absorption


def invent_banded(wavelength_nm: Floats, minerals: Floats, count: int, rng: np.random.Generator) -> Floats:
    """Invent materials with bands that the library lacks.

    Half have random bands. Half are real minerals with bands moved further than any sensor errs.
    """
    half = count // 2
    invented = np.log(invent_smooth(wavelength_nm, half, rng))
    for chance, low_nm in ((1.0, 2050), (0.6, 2050), (0.4, 1950), (0.5, 1350), (0.3, 1000)):
        centre_nm, fwhm_nm = rng.uniform(low_nm, 2460, half), rng.uniform(20, 110, half)
        depth = rng.uniform(0.04, 0.35, half) * (rng.random(half) < chance)
        invented -= (band_shapes(wavelength_nm, centre_nm, fwhm_nm) * depth).T
    shift_nm = rng.choice([-1, 1], (count - half, 1)) * rng.uniform(45, 160, (count - half, 1))
    at_nm = wavelength_nm + shift_nm * ((wavelength_nm - 1900) / 200).clip(0, 1)
    moved = interpolate_rows(wavelength_nm, minerals[rng.integers(len(minerals), size=count - half)], at_nm)
    return np.vstack([np.exp(invented), moved])


def invent_sulfates(wavelength_nm: Floats, sulfates: Floats, count: int, rng: np.random.Generator) -> Floats:
    """Other hydrates: real ones with their water bands moved, and with the small bands that gypsum's kin have."""
    shift_nm = rng.uniform(-25, 15, (count, 1))
    moved = interpolate_rows(wavelength_nm, sulfates[rng.integers(len(sulfates), size=count)], wavelength_nm + shift_nm)
    # USGS's are so coarse that their bands are saturated. Finer ones, and those in a dark host, have peaked bands.
    absorption = to_absorption(moved) * np.exp(rng.uniform(-2.5, 0, (count, 1)))
    for low_nm, high_nm in ((2170, 2230), (2400, 2460)):
        band = band_shapes(wavelength_nm, rng.uniform(low_nm, high_nm, count), rng.uniform(25, 70, count)).T
        absorption *= 1 + band * rng.uniform(-0.1, 0.25, (count, 1)).clip(0)
    return from_absorption(absorption)


def invent_smooth(wavelength_nm: Floats, count: int, rng: np.random.Generator) -> Floats:
    """Slopes with one broad band, as metals, glasses and any host with ferrous iron have."""
    rise = rng.normal(0.15, 0.35, (count, 1)) * np.exp(-(wavelength_nm - 950) / rng.uniform(300, 1500, (count, 1)))
    broad = band_shapes(wavelength_nm, rng.uniform(900, 1300, count), rng.uniform(200, 700, count)).T
    log_reflectance = -rise - broad * rng.uniform(-0.2, 0.45, (count, 1)).clip(0)
    return np.asarray(0.7 * np.exp(log_reflectance - log_reflectance.max(axis=1, keepdims=True)))
