"""Spectral indices ("scalars"), with the windows and formulas of CSIRO's scripts for The Spectral Geologist.

Each function takes an ascending axis and (n, bands) positive reflectance, and gives n values, NaN where undefined.
None asks whether the index applies to the rock: `handlens.identification.scalars` decides that.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np
from scipy.sparse import csc_array

from handlens.arrays import Floats
from handlens.spectra.bands import covers, measure_band
from handlens.spectra.hull import upper_hull
from handlens.spectra.resample import interpolated, resampling_matrix

Formula = Callable[[Floats, Floats], Floats]
WINDOWS_NM = {
    "1400": (1350, 1450),
    "1480": (1440, 1520),
    "1550": (1530, 1580),
    "1760": (1730, 1790),
    "1900": (1890, 1990),
    "2200": (2120, 2246),
    "2250": (2230, 2280),
    "2290": (2270, 2310),
    "2320": (2295, 2345),
    "2350": (2310, 2370),
    "2390": (2375, 2435),
    "carbonate": (2270, 2370),
    # These two are Handlens's own. TSG's ferric window ends at 1050 nm, which cuts goethite's band short.
    "ferric": (740, 1250),
    "gibbsite": (2240, 2300),
}
_ALLOWED_MINIMUM_NM = {"1480": (1460, 1500), "1760": (1740, 1780)}
# Manganese and zinc carbonates have their band at the end of TSG's window, which cuts it down to a shoulder.
ANY_CARBONATE_NM = (2250, 2420)
_LONGEST_USUAL_CARBONATE_NM = 2352
# Two windows that put a minimum further apart than this have found different bands.
SAME_BAND_NM = 10.0
_FERRIC_CELL_NM = 40.0
# The sharpness of kaolin's band in USGS's three finest kaolinites, under a Gaussian blur of each width in nm.
_BLUR_OF_SHARPNESS_NM = {0.07: 32, 0.13: 25, 0.19: 20, 0.26: 16, 0.39: 10, 0.5: 0}


def band(name: str, wavelength_nm: Floats, spectra: Floats) -> tuple[Floats, Floats]:
    """The wavelength (W) and depth (D) of one of WINDOWS_NM."""
    if name == "ferric":
        return _broad_band(wavelength_nm, spectra, *WINDOWS_NM[name])
    position_nm, depth = measure_band(wavelength_nm, spectra, *WINDOWS_NM[name], quartic=name == "1480")
    if name not in _ALLOWED_MINIMUM_NM:
        return position_nm, depth
    low_nm, high_nm = _ALLOWED_MINIMUM_NM[name]
    allowed = (position_nm >= low_nm) & (position_nm <= high_nm)
    return np.where(allowed, position_nm, np.nan), np.where(allowed, depth, np.nan)


def _broad_band(wavelength_nm: Floats, spectra: Floats, low_nm: float, high_nm: float) -> tuple[Floats, Floats]:
    """Measure a band on wide cells, since the lowest sample of so flat a band is placed by the noise."""
    if not covers(wavelength_nm, low_nm, high_nm):
        return np.full(len(spectra), np.nan), np.full(len(spectra), np.nan)
    grid_nm, averaging = _wide_cells(np.asarray(wavelength_nm, float).tobytes(), low_nm, high_nm)
    return measure_band(grid_nm, spectra @ averaging, low_nm, high_nm)


@lru_cache(maxsize=8)  # the spectra of a file share their axis
def _wide_cells(axis: bytes, low_nm: float, high_nm: float) -> tuple[Floats, csc_array]:
    """The centres of the cells, and the (bands, cells) matrix that averages them."""
    grid_nm = np.linspace(low_nm, high_nm, round(2 * (high_nm - low_nm) / _FERRIC_CELL_NM))
    return grid_nm, resampling_matrix(np.frombuffer(axis), grid_nm, _FERRIC_CELL_NM).T


def band_as_far_as_measured(
    low_nm: float, high_nm: float, wavelength_nm: Floats, spectra: Floats
) -> tuple[Floats, Floats]:
    """The wavelength and depth of the deepest band in as much of a window as the axis reaches."""
    reached_nm = wavelength_nm[(wavelength_nm >= low_nm) & (wavelength_nm <= high_nm)]
    return measure_band(wavelength_nm, spectra, reached_nm[0], reached_nm[-1])


def carbonate_band(wavelength_nm: Floats, spectra: Floats) -> tuple[Floats, Floats]:
    """TSG's carbonate band where that window finds the main one, and otherwise that of a wider window."""
    usual, wider = (
        band("carbonate", wavelength_nm, spectra),
        band_as_far_as_measured(*ANY_CARBONATE_NM, wavelength_nm, spectra),
    )
    missed = (
        np.isnan(usual[0]) | (np.abs(wider[0] - usual[0]) > SAME_BAND_NM) | (wider[0] > _LONGEST_USUAL_CARBONATE_NM)
    )
    return np.where(missed, wider[0], usual[0]), np.where(missed, wider[1], usual[1])


def kaolin_ratio(wavelength_nm: Floats, spectra: Floats) -> Floats:
    """The 2160 ratio: above 1.005 where kaolin's shoulder shows."""
    r2138, r2156, r2179, r2190 = reflectance_at(wavelength_nm, spectra, [2138, 2156, 2179, 2190])
    ratio: Floats = (r2138 + r2190) / (r2156 + r2179)
    return ratio


def kaolin_composition(wavelength_nm: Floats, spectra: Floats) -> Floats:
    """Sonntag and others (2012): low for dickite, high for well-ordered kaolinite."""
    r2138, r2155, r2156, r2173, r2190 = reflectance_at(wavelength_nm, spectra, [2138, 2155, 2156, 2173, 2190])
    composition: Floats = ((r2138 + r2173) / r2156) / ((r2155 + r2190) / r2173)
    return composition


def kaolinite_crystallinity(wavelength_nm: Floats, spectra: Floats) -> Floats:
    """Kx, after Pontual and others (1997), on the hull over what was measured of 1300-2500 nm."""
    inside = (wavelength_nm >= 1300) & (wavelength_nm <= 2500)
    quotient = spectra[:, inside] / upper_hull(wavelength_nm[inside], spectra[:, inside])
    h2160, h2177, h2184, h2190 = (
        reflectance_at(wavelength_nm[inside], quotient, [at - 1, at, at + 1]).mean(axis=0)
        for at in (2160, 2177, 2184, 2190)
    )
    crystallinity: Floats = 2 * h2184 / h2190 - h2160 / h2177
    return crystallinity


def illite_maturity(wavelength_nm: Floats, spectra: Floats) -> Floats:
    """ISM, after Doublier and others (2010): the Al-OH depth over the water depth."""
    return band("2200", wavelength_nm, spectra)[1] / band("1900", wavelength_nm, spectra)[1]


def liquid_water(wavelength_nm: Floats, spectra: Floats) -> Floats:
    """The absorption at 1960 nm beyond what a clay's bound water has there: about 0 in dry illite. Handlens's own."""
    before, bound, liquid, after = -np.log(reflectance_at(wavelength_nm, spectra, [1830, 1908, 1960, 2070]))
    slope = (after - before) / (2070 - 1830)
    excess: Floats = liquid - before - (1960 - 1830) * slope - 0.55 * (bound - before - (1908 - 1830) * slope)
    return excess


def blur_of_kaolin_nm(wavelength_nm: Floats, spectra: Floats) -> Floats:
    """How much more than a laboratory's a sensor blurs, as a full width, from each spectrum of a kaolin."""
    position_nm, depth = band("2200", wavelength_nm, spectra)
    blur_nm, has_band = np.zeros(len(spectra)), (depth > 0) & (depth < 1)
    around_nm = position_nm[has_band, None] + np.array([-10, 0, 10])
    below, middle, above = np.log(interpolated(wavelength_nm, spectra[has_band], around_nm)).T
    sharpness = (middle - (below + above) / 2) / np.log(1 - depth[has_band])
    blur_nm[has_band] = np.interp(sharpness, list(_BLUR_OF_SHARPNESS_NM), list(_BLUR_OF_SHARPNESS_NM.values()))
    return blur_nm


def reflectance_at(wavelength_nm: Floats, spectra: Floats, at_nm: Sequence[float]) -> Floats:
    """(len(at_nm), n) values, interpolated."""
    position = np.interp(at_nm, wavelength_nm, np.arange(wavelength_nm.size), np.nan, np.nan)
    below = np.fmin(position, wavelength_nm.size - 2).astype(int)
    lower = spectra[:, below]
    values: Floats = (lower + (position - below) * (spectra[:, below + 1] - lower)).T
    return values
