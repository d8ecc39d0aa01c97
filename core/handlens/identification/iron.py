"""Iron oxide, from the ferric band near 900 nm and the colour. Beyond 1000 nm hematite and goethite look alike."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from math import log

import numpy as np

from handlens.arrays import Floats
from handlens.identification.findings import Mineral
from handlens.spectra.bands import covers, measure_band
from handlens.spectra.hull import hull_quotient
from handlens.spectra.noise import noise_level
from handlens.spectra.resample import resampling_matrix

GROUP = "iron oxide"
_STEP_NM = 10.0
_GRID_NM = np.arange(480.0, 1251.0, _STEP_NM)
_COLOURS = _GRID_NM.searchsorted([480, 530, 550, 590, 680, 750, 1250])
_BAND_WINDOW_NM = (740, 1250)
_IN_BAND_WINDOW = slice(_GRID_NM.searchsorted(_BAND_WINDOW_NM[0]), None)
_LEAST_DEPTH, _DEEP = 0.06, 0.1
# The bands of water, hydroxyl and rare earths near 900 nm are under 100 nm wide.
_LEAST_WIDTH_NM = 130
# Their ferrous iron has a band in the same place.
_FERROUS = frozenset({"amphibole", "chlorite", "olivine", "pyroxene", "siderite"})
# Their ferric iron is a sulfate's, and the reflectance peaks near 710 nm where an oxide's peaks beyond 745 nm.
_FERRIC_SULFATES = frozenset({"jarosite", "sulfate"})
# About how often the name is right among USGS's minerals and coatings: see docs/identification-method.md.
_CONFIDENCE = 0.8


@dataclass(frozen=True)
class Iron:
    """What a spectrum shows of iron. Each rise is the natural logarithm of a ratio of reflectances."""

    position_nm: float
    depth: float
    width_nm: float
    noise: float  # relative to the reflectance
    blue_rise: float  # 480 to 530 nm
    green_rise: float  # 480 to 550 nm
    edge_rise: float  # 530 to 590 nm
    red_rise: float  # 680 to 750 nm
    visible_rise: float  # 480 to 750 nm
    recovery: float  # 750 to 1250 nm

    @property
    def has_band(self) -> bool:
        # Coarse goethite's band lies further out, and unlike olivine's it is over by 1250 nm.
        return self.depth > _LEAST_DEPTH and 850 < self.position_nm < (1055 if self.recovery > 0.1 else 1020)

    @property
    def is_deep(self) -> bool:
        return self.depth > _DEEP

    def is_oxide(self, beside: Collection[str]) -> bool:
        """Whether band and colour are a ferric oxide's, and more than the minerals and groups `beside` it explain."""
        # Olivine and siderite still absorb at 1250 nm. A leaf's red edge is far steeper than an oxide's.
        if not (self.has_band and self.width_nm > _LEAST_WIDTH_NM and self.recovery > -0.2 and self.red_rise < 0.47):
            return False
        if self.depth < 2 * self.noise or self.red_rise < (0 if _FERRIC_SULFATES.isdisjoint(beside) else 0.09):
            return False
        is_ferrous = not _FERROUS.isdisjoint(beside)
        if is_ferrous and self.position_nm >= 1020:
            return False
        if self._is_masked_red and not is_ferrous:
            return True
        # Ferrous iron gives a deep band and little colour.
        is_coloured = self.visible_rise > -log(1 - self.depth) * (2 if is_ferrous else 1.2)
        if self._is_dark_red and (is_coloured or not is_ferrous):
            return True
        # An oxide absorbs up to 530 nm and then rises steeply, where garnets and sulfides let green through. Fine
        # goethite rises earlier, but so does nontronite, and both have a band near 650 nm.
        steepness = 1.5 if "nontronite" in beside else 0.85 if self.red_rise > 0.06 else 1
        # Towards 1000 nm the band may be a fresh basalt's, under a stain that is too faint to have one.
        least_edge = 0.08 if self.position_nm < 985 else 0.15
        return is_coloured and self.edge_rise > max(least_edge, steepness * self.blue_rise)

    @property
    def _is_dark_red(self) -> bool:
        """Whether the colour is coarse hematite's.

        Coarse hematite is grey up to 590 nm, and has only its peak near 750 nm to show for a colour.
        """
        late_rise = self.visible_rise - self.blue_rise - self.edge_rise
        is_red = self.red_rise > 0.04 and self.edge_rise > -0.02 and late_rise > max(0.08, 3 * abs(self.blue_rise))
        return is_red and self.position_nm < 940 and self.recovery > 0.05

    @property
    def _is_masked_red(self) -> bool:
        """Whether this is hematite in a pale host.

        A pale host hides hematite's colour, but not its band, nor the climb beyond it that pyroxenes lack.
        """
        # Garnets and nontronite climb too, but are yellow or green, and bare metal is bluish.
        is_reddish = self.red_rise > 0.03 and self.edge_rise > 0 and 0 < self.blue_rise < 0.15
        return self.is_deep and is_reddish and self.position_nm < 965 and self.recovery > 0.2

    @property
    def name(self) -> str | None:
        """Hematite or goethite, or None where that is not clear.

        Coarse hematite's band moves towards goethite's, so the colour must be strong and agree: red or yellow.
        """
        if self.visible_rise < log(1.8) or self.red_rise < log(1.1):
            return None
        if self.position_nm < 925 and self.green_rise < log(1.6):
            return "hematite"
        return "goethite" if self.position_nm > 935 and self.green_rise > log(1.5) else None

    def mineral(self, may_name: Callable[[str], bool], share: float | None) -> Mineral:
        return Mineral(self.name if self.name and may_name(self.name) else None, GROUP, _CONFIDENCE, share)


class FerricBand:
    """Measures iron in spectra on one ascending axis, which must be `seen_on`."""

    def __init__(self, wavelength_nm: Floats) -> None:
        self._smoothing = resampling_matrix(wavelength_nm, _GRID_NM, 30)
        self._inside = slice(*wavelength_nm.searchsorted(_BAND_WINDOW_NM))

    @staticmethod
    def seen_on(wavelength_nm: Floats) -> bool:
        return covers(wavelength_nm, _GRID_NM[0], _GRID_NM[-1])

    def measure(self, spectra: Floats) -> list[Iron]:
        """What each of (n, bands) spectra shows of iron."""
        smooth = (self._smoothing @ spectra.T).T.clip(1e-3)
        blue, cyan, green, orange, red, far_red, infrared = np.log(smooth[:, _COLOURS]).T
        position_nm, depth = measure_band(_GRID_NM, smooth, *_BAND_WINDOW_NM)
        window = smooth[:, _IN_BAND_WINDOW]
        in_lower_half = hull_quotient(_GRID_NM[_IN_BAND_WINDOW], window) < 1 - depth[:, None] / 2
        columns = {
            "position_nm": position_nm,
            "depth": depth,
            "width_nm": _STEP_NM * in_lower_half.sum(axis=1),
            "noise": noise_level(spectra[:, self._inside]) / window.min(axis=1),
            "blue_rise": cyan - blue,
            "green_rise": green - blue,
            "edge_rise": orange - cyan,
            "red_rise": far_red - red,
            "visible_rise": far_red - blue,
            "recovery": infrared - far_red,
        }
        return [Iron(**dict(zip(columns, row, strict=True))) for row in np.column_stack([*columns.values()]).tolist()]
