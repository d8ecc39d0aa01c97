"""Liquid water on a rock."""

import numpy as np
from scipy.interpolate import PchipInterpolator

from handlens.arrays import Floats

# The absorption coefficient per centimetre, from the optical constants of Segelstein (1981).
_ABSORPTION_PER_CM = {
    900: 0.07, 970: 0.45, 1070: 0.15, 1130: 0.43, 1160: 1.16, 1200: 1.26, 1260: 1.08, 1300: 1.35, 1340: 2.7,
    1380: 7.1, 1400: 13.7, 1419: 28.3, 1440: 31.7, 1460: 31.0, 1500: 18.8, 1550: 10.9, 1600: 7.3, 1670: 5.6,
    1730: 6.5, 1800: 9.5, 1841: 10.6, 1862: 21.6, 1888: 61.4, 1910: 110.4, 1932: 125.0, 1950: 119.1, 2000: 69.2,
    2050: 41.3, 2100: 27.8, 2150: 21.7, 2200: 19.3, 2250: 20.9, 2300: 25.6, 2350: 34.0, 2400: 47.6, 2450: 69.2,
    2500: 95.5, 2565: 111.2,
}  # fmt: skip
_KNOTS_NM, _PER_CM = np.array(list(_ABSORPTION_PER_CM.items())).T
_LOG_ABSORBANCE = PchipInterpolator(_KNOTS_NM, np.log(_PER_CM / _PER_CM.max()))


def water_absorbance(wavelength_nm: Floats) -> Floats:
    """Water's absorption relative to its peak near 1930 nm."""
    return np.exp(_LOG_ABSORBANCE(wavelength_nm.clip(_KNOTS_NM[0], _KNOTS_NM[-1])))


def wetted(
    wavelength_nm: Floats, reflectance: Floats, peak_absorbance: Floats | float, cover: Floats | float
) -> Floats:
    """Reflectance under a film that takes exp(-peak_absorbance) at 1930 nm and covers part of the spot."""
    wet: Floats = reflectance * (1 - cover + cover * np.exp(-peak_absorbance * water_absorbance(wavelength_nm)))
    return wet
