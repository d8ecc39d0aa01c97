"""How one instrument's spectra become another's: a shift in wavelength, a change of resolution and one of contrast.

What resolution does to an index depends on the band's shape. From 8 to 25 nm, kaolinite's 2200W falls by 6 nm and a
muscovite's hardly moves, so no offset serves both. The spectrum is changed instead, and the index is read again.
"""

from typing import NamedTuple

import numpy as np
from scipy.fft import dct, idct
from scipy.optimize import least_squares

from handlens.arrays import Floats
from handlens.campaign.quality.regridding import DARKEST, on_grid, without_continuum
from handlens.spectra.resample import FWHM_PER_SIGMA

_MOST_SHIFT_NM, _MOST_BLUR_NM, _CONTRASTS = 10.0, 45.0, (0.5, 2.0)
# Both sides of a fit get this blur, or it would choose whichever blur hides the most noise.
_COMMON_BLUR_NM = 8.0
_EDGE_NM = 25
# The power of the noise relative to the bands', which limits sharpening to a gain of 1.7 (Wiener's filter).
_NOISE_POWER = 0.1
# Undoing a wider blur than this leaves kaolin's 2200W several nanometres out.
MOST_SHARPENING_NM = 10.0


class Transfer(NamedTuple):
    """`blur_nm` is the full width of a Gaussian, and is negative where it is to be undone. `contrast` scales log R."""

    shift_nm: float
    blur_nm: float
    contrast: float

    def apply(self, grid_nm: Floats, spectra: Floats, at_nm: Floats) -> Floats:
        """Give (n, grid) spectra, on a grid of 1 nm, as the other instrument would read them at `at_nm`."""
        response = _response(grid_nm.size, self.blur_nm**2)
        if self.blur_nm < 0:
            response = response * (1 + _NOISE_POWER) / (response**2 + _NOISE_POWER)
        changed = _filtered(spectra, response)
        seen: Floats = on_grid(grid_nm + self.shift_nm, changed, at_nm) ** self.contrast
        return seen


def fit_transfer(grid_nm: Floats, own: Floats, reference: Floats) -> Transfer:
    """Fit the transfer that turns (n, grid) spectra of standards into the reference instrument's."""
    inner_nm = grid_nm[_EDGE_NM:-_EDGE_NM]

    def seen(spectra: Floats, squared_blur_nm2: float, shift_nm: float) -> Floats:
        blurred = _filtered(spectra, _response(grid_nm.size, _COMMON_BLUR_NM**2 + max(squared_blur_nm2, 0)))
        return np.log([np.interp(inner_nm, grid_nm + shift_nm, row) for row in blurred])

    def misfit(parameters: Floats) -> Floats:
        # Blurs add in squares. Whichever instrument is the finer one is blurred.
        shift_nm, squared_nm2, contrast = parameters
        left = contrast * seen(own, squared_nm2, shift_nm) - seen(reference, -squared_nm2, 0)
        return np.ravel(without_continuum(left))

    lowest, highest = np.array(
        [(-_MOST_SHIFT_NM, _MOST_SHIFT_NM), (-(_MOST_BLUR_NM**2), _MOST_BLUR_NM**2), _CONTRASTS]
    ).T
    shift_nm, squared_nm2, contrast = least_squares(
        misfit, [0.1, 10, 1], bounds=(lowest, highest), x_scale=[1, 100, 0.1]
    ).x
    return Transfer(float(shift_nm), float(np.sign(squared_nm2) * np.sqrt(abs(squared_nm2))), float(contrast))


def _response(size: int, squared_fwhm_nm2: float) -> Floats:
    """What a Gaussian blur leaves of each cosine on a grid of 1 nm."""
    radians_per_nm = np.pi * np.arange(size) / size
    return np.exp(-0.5 * squared_fwhm_nm2 * (radians_per_nm / FWHM_PER_SIGMA) ** 2)


def _filtered(spectra: Floats, response: Floats) -> Floats:
    return np.maximum(idct(dct(spectra) * response), DARKEST)
