"""Estimating a spectrum's noise from the spectrum alone."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from handlens.arrays import Floats, Ints

# A fourth difference multiplies white noise by sqrt(70), and the median of |N(0, 1)| is 0.6745.
_FOURTH_DIFFERENCE = np.array([1, -4, 6, -4, 1]) / (0.6745 * 70**0.5)
_SMOOTH_NOISE_SPACING_NM = 10.0
_NEAR_NM, _FEWEST_BANDS = 250.0, 10


def median(values: Floats) -> Floats:
    """The upper median along the last axis. Released bundles depend on it, and np.median would average two values."""
    middle = values.shape[-1] // 2
    return np.partition(values, middle)[..., middle]


def roughness(spectra: Floats) -> Floats:
    """(..., bands - 4) values whose median is the noise. Bands wider than a few samples leave almost no trace."""
    # The rows are filtered end to end in one call, and the values that span two are cut off.
    fourth = np.correlate(spectra.ravel(), _FOURTH_DIFFERENCE, "full")[4:].reshape(spectra.shape)
    scaled: Floats = np.abs(fourth[..., :-4])
    return scaled


def noise_level(spectra: Floats) -> Floats:
    """The standard deviation of each spectrum's noise, from at least five bands."""
    return median(roughness(spectra))


@dataclass(frozen=True)
class Noise:
    """The noise of n spectra, as the standard deviations of a white and a smooth part.

    Instruments that interpolate to 1 nm have noise that is smooth from band to band, beside any white noise.
    """

    white: Floats
    smooth: Floats

    def __getitem__(self, rows: Ints | slice) -> "Noise":
        return Noise(self.white[rows], self.smooth[rows])

    @property
    def total(self) -> Floats:
        return np.hypot(self.white, self.smooth)

    def draw(self, wavelength_nm: Floats, count: int) -> Floats:
        """(bands, count, n) of such noise. It is the same each time, so that one scan always gets one error bar."""
        drawn: Floats = _unit_noise(wavelength_nm.tobytes(), count) @ np.array([self.white, self.smooth])
        return drawn.reshape(wavelength_nm.size, count, -1)


@lru_cache(maxsize=24)  # one for each index's window: most take under 0.1 MB, and the widest over a megabyte
def _unit_noise(axis: bytes, count: int) -> Floats:
    """(bands * count, 2) of white and of smooth noise."""
    wavelength_nm, rng = np.frombuffer(axis), np.random.default_rng(0)
    white = rng.normal(0, 1, (count, wavelength_nm.size))
    knots_nm = np.arange(wavelength_nm[0], wavelength_nm[-1], _SMOOTH_NOISE_SPACING_NM * 0.7)
    # Lines between the knots have two thirds of the knots' variance.
    knots = rng.normal(0, 1.5**0.5, (count, knots_nm.size))
    smooth = np.array([np.interp(wavelength_nm, knots_nm, row) for row in knots])
    return np.column_stack([white.T.ravel(), smooth.T.ravel()])


def estimate_noise(wavelength_nm: Floats, spectra: Floats) -> Noise:
    """The noise among the hydroxyl bands of (n, bands) spectra that cover them."""
    white = noise_level(spectra[:, _within(wavelength_nm, 1900, 2500)])
    inside = _within(wavelength_nm, 1000, 2500)
    return _with_smooth_part(white, wavelength_nm[inside], spectra[:, inside])


def noise_near(wavelength_nm: Floats, spectra: Floats, low_nm: float, high_nm: float) -> Noise | None:
    """The noise in and around any part of (n, bands) spectra, or None where they have too few bands."""
    inside = _within(wavelength_nm, low_nm - _NEAR_NM, high_nm + _NEAR_NM)
    if wavelength_nm[inside].size < _FEWEST_BANDS:
        return None
    return _with_smooth_part(noise_level(spectra[:, inside]), wavelength_nm[inside], spectra[:, inside])


def _within(wavelength_nm: Floats, low_nm: float, high_nm: float) -> slice:
    return slice(wavelength_nm.searchsorted(low_nm, "right"), wavelength_nm.searchsorted(high_nm))


def _with_smooth_part(white: Floats, wavelength_nm: Floats, spectra: Floats) -> Noise:
    stride = round(_SMOOTH_NOISE_SPACING_NM / float(median(np.diff(wavelength_nm))))
    coarse = noise_level(spectra[:, ::stride]) if 4 <= stride <= wavelength_nm.size / _FEWEST_BANDS else white
    return Noise(white, np.sqrt(np.maximum(coarse**2 - white**2, 0)))
