"""Simulated rocks, mixed from the band table."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

import numpy as np

from handlens.arrays import Floats
from handlens.simulation.band_table import synthesise
from handlens.simulation.water import wetted

TRUE_NM = np.arange(1240.0, 2541.0)
_WHITE_MICAS = ("muscovite", "illite")
# A change in a mica's chemistry moves its Al-OH band, and hardly those far from it.
_MOVES_WITH_AL_OH = np.exp(-(((TRUE_NM - 2205) / 130) ** 2))


@dataclass(frozen=True)
class Rock:
    """`strengths` scales each material's absorbance, which is 1 in its USGS specimen."""

    strengths: Mapping[str, float]
    mica_shift_nm: float = 0.0
    brightness: float = 0.6
    wet: bool = False

    def reflectance(self) -> Floats:
        """The spectrum at `TRUE_NM`."""
        absorbance = np.zeros(TRUE_NM.size)
        for name, strength in self.strengths.items():
            shift_nm = self.mica_shift_nm * _MOVES_WITH_AL_OH * (name in _WHITE_MICAS)
            absorbance += strength * np.interp(TRUE_NM - shift_nm, TRUE_NM, _absorbance(name))
        dry: Floats = self.brightness * np.exp(absorbance.min() - absorbance)
        return wetted(TRUE_NM, 0.8 * dry, 2.0, 0.9) if self.wet else dry


# They span the rocks of the site, as levelling needs.
STANDARDS = {
    "STD-MUS": Rock({"muscovite": 0.8, "illite": 0.2}, mica_shift_nm=-3),
    "STD-KAO": Rock({"kaolinite": 0.7}),
    "STD-PHE": Rock({"muscovite": 0.6, "illite": 0.4}, mica_shift_nm=17),
    "STD-CHL": Rock({"chlorite": 0.7}),
    "STD-SER": Rock({"muscovite": 0.45, "illite": 0.25}, mica_shift_nm=7),
    "STD-ALU": Rock({"alunite": 0.6}),
}


@cache
def _absorbance(material: str) -> Floats:
    return -np.log(synthesise(material, TRUE_NM))
