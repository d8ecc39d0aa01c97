"""The white panel's own reflectance. Left out, Spectralon's dip at 2134 nm puts a false hump in every rock."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from handlens.arrays import Floats
from handlens.errors import InputError
from handlens.validation import Line


@dataclass(frozen=True)
class WhitePanel:
    """A white panel. `knots` are (wavelength in nm, absolute reflectance) pairs in ascending wavelength."""

    name: Line
    knots: tuple[tuple[float, float], ...]

    def __post_init__(self) -> None:
        if len(self.knots) < 2 or not (np.diff([wavelength_nm for wavelength_nm, _ in self.knots]) > 0).all():
            raise InputError(f"the panel {self.name} needs two or more points in ascending wavelength")
        if not all(0 < reflectance <= 1 for _, reflectance in self.knots):
            raise InputError(f"the reflectance of the panel {self.name} must be a fraction above 0 and at most 1")

    def reflectance(self, wavelength_nm: Floats) -> Floats:
        """Interpolate without corners or overshoot, either of which would look like a band. The ends are held."""
        return np.asarray(_curve_of(self)(np.clip(wavelength_nm, self.knots[0][0], self.knots[-1][0])), float)


@lru_cache(maxsize=8)
def _curve_of(panel: WhitePanel) -> Callable[[Floats], Any]:
    """The curve through a panel's knots. Each stored scan brings its own copy of the same panel."""
    from scipy.interpolate import PchipInterpolator  # slow to import, and not needed to start

    knot_nm, values = np.array(panel.knots, float).T
    return PchipInterpolator(knot_nm, values)


# Read off the 99% Spectralon record of USGS Spectral Library 7 (Kokaly and others 2017).
SPECTRALON = WhitePanel(
    "Spectralon 99%",
    (
        (350, 0.985),
        (500, 0.990),
        (1150, 0.990),
        (1300, 0.988),
        (1500, 0.988),
        (1800, 0.986),
        (1900, 0.981),
        (2000, 0.967),
        (2050, 0.958),
        (2100, 0.952),
        (2120, 0.946),
        (2140, 0.943),
        (2160, 0.948),
        (2200, 0.967),
        (2250, 0.968),
        (2300, 0.961),
        (2350, 0.950),
        (2400, 0.945),
        (2450, 0.943),
        (2500, 0.942),
    ),
)
