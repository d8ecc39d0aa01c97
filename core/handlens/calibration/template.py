"""A standard as an instrument would see it, and how well that matches a scan."""

from functools import cache

import numpy as np

from handlens.arrays import Floats
from handlens.calibration.panel import WhitePanel
from handlens.calibration.standards import Standard
from handlens.simulation.band_table import synthesise
from handlens.spectra.resample import blur

_MARGIN_NM = 40
_LIGHT_SMOOTHING_NM = 20.0  # evens out the pixels' gains, which are no part of the lamp


class Template:
    """A standard as an instrument would see it.

    `light` is the lamp's spectrum as the detector sees it, on the ascending axis `light_nm`.
    """

    def __init__(self, standard: Standard, panel: WhitePanel, light_nm: Floats, light: Floats) -> None:
        self._grid_nm, self._spectrum, self._panel = _curves(standard, panel)
        self._light = blur(self._grid_nm, np.interp(self._grid_nm, light_nm, light), _LIGHT_SMOOTHING_NM)

    def seen(self, true_nm: Floats, strength: float | Floats, fwhm_nm: float) -> Floats:
        """The standard's spectrum relative to the white, up to a factor.

        `strength` scales absorbance, as thickness or grain size does.

        With (n,) strengths, the result has one more axis, in front.
        """
        near = slice(
            *np.searchsorted(self._grid_nm, [true_nm.min() - 2 * fwhm_nm - 1, true_nm.max() + 2 * fwhm_nm + 1])
        )
        grid_nm, light = self._grid_nm[near], self._light[near]
        # A wide slit favours its brighter side, which moves bands by up to 1 nm where the lamp's spectrum is steep.
        returned = light * self._spectrum[near] ** np.reshape(strength, (-1, 1)) / self._panel[near]
        *samples, white = blur(grid_nm, np.vstack([returned, light]), fwhm_nm)
        seen = [np.interp(true_nm, grid_nm, sample / white) for sample in samples]
        return np.reshape(seen, np.shape(strength) + true_nm.shape)


@cache
def _curves(standard: Standard, panel: WhitePanel) -> tuple[Floats, Floats, Floats]:
    """The grid, the standard's spectrum, and the panel's curve that divides it."""
    grid_nm = np.arange(standard.range_nm[0] - _MARGIN_NM, standard.range_nm[1] + _MARGIN_NM, 1.0)
    return (
        grid_nm,
        synthesise(standard.name, grid_nm),
        np.ones_like(grid_nm) if standard.is_film else panel.reflectance(grid_nm),
    )


def misfit(axis_nm: Floats, spectrum: Floats, seen: Floats, continuum_degree: int) -> Floats:
    """What is left of a (pixels,) spectrum after each of the (..., pixels) templates, times its best continuum."""
    terms = np.vander((axis_nm - axis_nm.mean()) / np.ptp(axis_nm), continuum_degree + 1) * seen[..., None]
    continuum = np.linalg.solve(terms.swapaxes(-1, -2) @ terms, (spectrum @ terms)[..., None])
    left: Floats = spectrum - (terms @ continuum)[..., 0]
    return left


def contrast(axis_nm: Floats, spectrum: Floats, continuum_degree: int) -> float:
    """The RMS of all that is not continuum, which is what a template has to explain."""
    return float(np.std(misfit(axis_nm, spectrum, np.ones_like(spectrum), continuum_degree)))
