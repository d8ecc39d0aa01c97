"""The absorption of each material of the band table, on one grid and scaled to one strength."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from handlens.arrays import Bools, Floats
from handlens.simulation.band_table import materials, synthesise
from handlens.spectra.hull import upper_hull
from handlens.spectra.resample import blurred, interpolated

STEP_NM = 4.0
CURVE_NM = np.arange(1280.0, 2501.0, STEP_NM)
STRENGTH_FROM_NM = 2060
_WEAKEST_CURVE = 0.05
_COARSE_FWHM_NM = 24.0


@cache
def material_places() -> dict[str, int]:
    """Each material's place among the `reference_curves`."""
    return {name: place for place, name in enumerate(materials())}


@cache
def reference_curves() -> Floats:
    """(materials, 2, bands) absorption of strength 1, as a fine and as a coarse sensor see it."""
    fine = np.array([synthesise(name, CURVE_NM) for name in materials()])
    both = np.stack([fine, blurred(CURVE_NM, fine, _COARSE_FWHM_NM)], axis=1)
    absorption: Floats = np.log(upper_hull(CURVE_NM, both.reshape(-1, CURVE_NM.size)).reshape(both.shape) / both)
    return absorption / np.maximum(strength_of(CURVE_NM, fine), _WEAKEST_CURVE)[:, None, None]


@cache
def curves_over(span_nm: tuple[float, float]) -> Floats:
    """The `reference_curves` at 60 wavelengths across a span."""
    curves = interpolated(CURVE_NM, reference_curves().reshape(-1, CURVE_NM.size), np.linspace(*span_nm, 60))
    return curves.reshape(len(material_places()), 2, -1)


def among(names: Sequence[str]) -> Bools:
    """The (materials,) mask of these names."""
    mask = np.zeros(len(material_places()), bool)
    mask[[material_places()[name] for name in names]] = True
    return mask


def strength_of(wavelength_nm: Floats, spectra: Floats) -> Floats:
    """The greatest absorption of each of (n, bands) spectra, beyond STRENGTH_FROM_NM."""
    far = wavelength_nm > STRENGTH_FROM_NM
    strength: Floats = np.log((upper_hull(wavelength_nm[far], spectra[:, far]) / spectra[:, far]).max(axis=1))
    return strength
