"""Simulated barren ground: the soils and common rocks in which a user's own mineral must not be found.

They are mixed from USGS's minerals by other rules than the training examples are, so that a blind spot of that
simulator is not also one of this check.
"""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from handlens.arrays import Floats, Ints
from handlens.simulation.band_table import band_shapes
from handlens.spectra.resample import blur, interpolate_rows
from handlens_training.examples.wetting import from_absorption, to_absorption
from handlens_training.library import GRID_NM, Library, load_usgs

# The minerals with bands in each kind of ground, of which a rock has up to three.
KINDS = {
    "kaolinitic sand": ("kaolinite", "halloysite", "muscovite", "illite"),
    "clay soil": ("montmorillonite", "illite", "kaolinite", "halloysite"),
    "saprolite": ("kaolinite", "halloysite", "montmorillonite"),
    "calcrete": ("calcite", "gypsum", "montmorillonite", "illite", "palygorskite"),
    "laterite": ("kaolinite", "halloysite", "gibbsite", "goethite", "nontronite"),
    "shale and schist": ("illite", "muscovite", "chlorite", "biotite"),
    "granite": ("featureless", "muscovite", "biotite", "hornblende", "illite"),
    "limestone": ("calcite", "dolomite", "illite"),
    "basalt and greenstone": ("pyroxene", "olivine", "chlorite", "actinolite", "epidote", "saponite"),
    "serpentinite": ("serpentine", "talc", "tremolite", "chlorite"),
    "altered rock": ("alunite", "pyrophyllite", "dickite", "jarosite", "muscovite", "opal"),
    "evaporite crust": ("gypsum", "bassanite", "kieserite", "other sulfate", "calcite"),
    "zeolitic tuff": ("clinoptilolite", "heulandite", "mordenite", "analcime", "opal", "montmorillonite"),
    "weathered metabasalt": ("vermiculite", "prehnite", "laumontite", "chlorite", "saponite"),
}
MINERALS = tuple(dict.fromkeys(mineral for minerals in KINDS.values() for mineral in minerals))
ROCKS_PER_KIND = 400
_PARTS = 3
_DARKEST = 0.15
_BLURS_NM = (0, 12, 20, 28)
_NM = GRID_NM[::2]


@dataclass(frozen=True, eq=False)
class Ground:
    """Rocks of one kind."""

    kind: str
    wavelength_nm: Floats
    reflectance: Floats  # (ROCKS_PER_KIND, bands)
    parts: list[set[str]]  # the labels of each rock's minerals


def load_ingredients(zip_path: Path, others: Collection[str] = ()) -> Library:
    """USGS's records of the ordinary minerals and `others`, but for dark ones, whose noise would turn into bands."""
    library = load_usgs(zip_path, {*MINERALS, *others})
    return library[np.median(library.reflectance, axis=1) > _DARKEST]


def water_bands(wavelength_nm: Floats) -> Floats:
    """(2, bands) absorbance, 1 at its deepest: of water that is bound to clay, and of water in pores."""
    centres_nm, widths_nm = np.array([(1415, 45), (1460, 130), (1912, 60), (1965, 150), (2650, 450)], float).T
    depths = np.array([(0.17, 0.1, 0.65, 0.5, 0.8), (0.05, 0.45, 0.3, 0.8, 1.6)])
    return np.asarray(depths @ band_shapes(wavelength_nm, centres_nm, widths_nm).T)


def simulate(ingredients: Library) -> list[Ground]:
    """Simulate the same rocks every time, through a portable spectrometer's blur, wavelength error and noise."""
    rng = np.random.default_rng(0)
    return [_ground(kind, ingredients, rng) for kind in KINDS]


def _ground(kind: str, ingredients: Library, rng: np.random.Generator) -> Ground:
    count, weights = ROCKS_PER_KIND, ingredients.weights()
    pure = ingredients.reflectance[:, ::2].clip(0.02, 0.98)
    absorption = to_absorption(pure)

    def pick(labels: tuple[str, ...], *shape: int) -> Ints:
        chances = weights * np.isin(ingredients.labels, labels)
        return rng.choice(len(ingredients), shape, p=chances / chances.sum())

    def spread(low: float, high: float) -> Floats:
        return np.exp(rng.uniform(np.log(low), np.log(high), (count, 1)))

    records = pick(KINDS[kind], count, _PARTS)
    used = np.arange(_PARTS) < rng.choice([1, 2, 3], (count, 1), p=(0.2, 0.4, 0.4))
    amounts = rng.gamma(2, size=used.shape) * used
    # Most ground has far weaker bands than a powder, and solid clay has stronger ones.
    amounts *= spread(0.05, 3) / amounts.sum(axis=1, keepdims=True)
    rock = np.einsum("np,npb->nb", amounts, absorption[records])
    rock += absorption[pick(("featureless",), count)] * spread(0.02, 0.7)
    rock += absorption[pick(("goethite",), count)] * spread(0.002, 0.4)
    # Opaque grains darken every wavelength, and humus the short ones.
    rock += spread(0.03, 0.6) * (1 + np.exp((1000 - _NM) / spread(250, 700)) * spread(0.1, 4))
    bound, in_pores = water_bands(_NM)
    veil = bound * spread(0.005, 0.2) + in_pores * spread(0.01, 0.5) * (rng.random((count, 1)) < 0.25)
    # Iron hydroxides and amorphous coats darken the long wavelengths.
    veil += ((_NM - 1300) / 1200).clip(0) ** spread(1, 3) * spread(0.01, 0.6)
    reflectance = from_absorption(rock) * np.exp(-veil)
    # A soil's clays are disordered, and their bands are broad.
    for start, fwhm_nm in enumerate(_BLURS_NM):
        reflectance[start :: len(_BLURS_NM)] = blur(_NM, reflectance[start :: len(_BLURS_NM)], fwhm_nm)
    wavelength_nm = np.arange(990.0, 2501, 5)
    seen = interpolate_rows(_NM, reflectance, wavelength_nm + rng.uniform(-5, 5, (count, 1)))
    seen += rng.standard_normal(seen.shape) * spread(0.0002, 0.002)
    parts = [set(ingredients.labels[rows[kept]].tolist()) for rows, kept in zip(records, used, strict=True)]
    return Ground(kind, wavelength_nm, seen, parts)
