"""Simulated rocks and soils: mixtures in a host, weak, dark, wet or dirty."""

from dataclasses import dataclass

import numpy as np

from handlens.arrays import Bools, Floats, Ints
from handlens.identification.minerals import WATER_ONLY, group_of, is_in
from handlens.inference.outputs import NO_MINERAL, UNNAMED_PREFIX
from handlens.simulation.band_table import band_shapes
from handlens_training.examples.endmembers import BROAD_MINERALS, WORK_NM, Endmembers
from handlens_training.examples.soils import Soils
from handlens_training.examples.wetting import Wetter, pore_water_absorbance
from handlens_training.library import Library
from handlens_training.recipes.recipe import FieldAugmentation, Recipe

_PARTS = 4
_DRY_MICAS = ("muscovite", "lepidolite", "paragonite", "other white mica")
# How much of a sharp band a broad one of the same strength hides.
_HIDING_BY_BROAD_BANDS = 0.15
# A soil's fine calcite has a far weaker band than its weight suggests, and no clay's main band is near it.
_HIDING_OF_SOIL_CARBONATE = 0.3
# A soil's clays share one blunt band, in which a minor one cannot be made out.
_HIDING_OF_SOIL_CLAY = 2.15
_TEXTURE_NM = np.arange(2100.0, 2500, 18)


@dataclass(frozen=True, eq=False)
class Rocks:
    reflectance: Floats  # (n, WORK_NM)
    labels: Ints  # (n, parts)
    strengths: Floats  # (n, parts), zero for a part that is not used
    hiding: Floats  # (n, parts): the strength of the bands that each part must be seen against
    soil_clay: Bools  # (n, parts)
    disorder: Floats  # (n,): from 0, as for every rock, to 1
    water_depth: Floats  # (n,): what liquid water adds at 1930 nm; zero for a dry rock


class RockSimulator:
    def __init__(self, library: Library, recipe: Recipe, rng: np.random.Generator) -> None:
        assert isinstance(recipe.augmentation, FieldAugmentation)
        self._settings = settings = recipe.augmentation
        self._labels = labels = np.array(recipe.labels)
        self._endmembers = Endmembers(library, recipe.labels, settings, rng)
        prior = np.array([*recipe.minerals.values(), *(settings.no_mineral[kind] for kind in NO_MINERAL)], float)
        prior *= np.isin(labels, library.labels)
        self._first_edges = np.cumsum(prior / prior.sum())
        # Minerals that form together are mixed more often, but any two can meet.
        together = np.array([np.isin(labels, assemblage) for assemblage in settings.assemblages or [[]]], float)
        commonness = np.where(np.isin(labels, NO_MINERAL), 0.3 * prior, prior**1.5)
        partner = commonness * (1 + 4 * np.minimum(together.T @ together, 1))
        partner *= (labels != "featureless") & ~np.eye(len(labels), dtype=bool)
        self._partner_edges = np.cumsum(partner / partner.sum(axis=1, keepdims=True), axis=1)
        self._host = recipe.labels.index("featureless")
        self._water = pore_water_absorbance(WORK_NM).astype(np.float32)
        self._wetter = Wetter(WORK_NM)
        in_library = {name: row for name, row in settings.soil_minerals.items() if name in library.labels}
        self._soils, self._soil_chance = Soils(in_library, recipe.labels), settings.soil * bool(in_library)
        self._texture = band_shapes(WORK_NM, _TEXTURE_NM, np.array(26.0)).T.astype(np.float32)
        members = [label.removeprefix(UNNAMED_PREFIX) for label in recipe.labels]
        groups = np.array([*map(group_of, members)])
        self._is_broad = np.isin(labels, (*BROAD_MINERALS, *WATER_ONLY)) | (groups == "sulfate")
        self._is_clay = np.array([is_in(name, "clay") for name in members])
        self._hiding_in_soil = np.select(
            [self._is_clay, groups == "carbonate"], [_HIDING_OF_SOIL_CLAY, _HIDING_OF_SOIL_CARBONATE], 1
        )

    def draw(self, count: int, range_index: int, rng: np.random.Generator) -> Rocks:
        labels, shares = self._assemblages(count, rng)
        soil = rng.random(count) < self._soil_chance
        if soil.any():
            labels[soil], shares[soil] = self._soils.assemblages(int(soil.sum()), _PARTS, rng)
        disorder = soil * (1 - rng.random(count))
        reflectance, strengths = self._mix(labels, shares, disorder, range_index, rng)
        # Glints and coarse grains add light that has not passed through the mineral, and flatten deep bands.
        glint = (rng.random(count) < 0.3) * ~soil * rng.uniform(0, 0.3, count)
        reflectance += glint[:, None].astype(np.float32)
        strengths /= 1 + 1.5 * glint[:, None]
        wet = rng.random(count) < self._settings.wet * np.where(soil, 1.8, 1)
        dark = ~wet & (rng.random(count) < np.where(soil, 0.1, 0.25))
        brightest = rng.uniform(np.where(soil, 0.15, 0.25), np.where(soil | wet, 0.8, 1.1))
        brightest[dark] = _log_uniform(0.04, 0.45, int(dark.sum()), rng)
        reflectance *= (brightest / reflectance.max(axis=1))[:, None].astype(np.float32)
        water_depth = np.zeros(count)
        reflectance[wet], water_depth[wet], band_left = self._wetter.wet(reflectance[wet], rng)
        strengths[wet] *= band_left[:, None]
        hiding, soil_clay = self._hiding(labels, strengths, soil), soil[:, None] & self._is_clay[labels]
        return Rocks(reflectance, labels, strengths, hiding, soil_clay, disorder, water_depth)

    def _mix(
        self, labels: Ints, shares: Floats, disorder: Floats, range_index: int, rng: np.random.Generator
    ) -> tuple[Floats, Floats]:
        """Return reflectance that peaks at 1, and the strength of each part's bands in it."""
        count, used, soil = len(labels), shares > 0, disorder > 0
        parts = self._endmembers.draw(labels[used], range_index, rng, (used * disorder[:, None])[used])
        natural = np.ones(labels.shape)
        natural[used] = parts.strength
        whole = np.where(soil, _log_uniform(0.01, 0.4, count, rng), (shares * natural).sum(axis=1))
        # A part gets the amount that gives it its share, as far as its bands can be deepened.
        amounts = np.minimum(shares * whole[:, None] / natural, 1.2)
        amounts *= np.where(soil, 1, self._contrast(labels[:, 0], rng))[:, None]
        log_reflectance = np.zeros((count, _PARTS, WORK_NM.size), np.float32)
        log_reflectance[used] = (parts.hull + parts.bands) * amounts[used][:, None].astype(np.float32)
        strengths = amounts * natural * (labels != self._host)
        rock = log_reflectance.sum(axis=1) + self._host_and_water(
            labels[:, 0], amounts.sum(axis=1), strengths, soil, rng
        )
        rock[soil] += self._soils.matrix((strengths * self._is_clay[labels]).sum(axis=1)[soil], rng)
        return np.exp(rock - rock.max(axis=1, keepdims=True)), strengths

    def _hiding(self, labels: Ints, strengths: Floats, soil: Bools) -> Floats:
        broad = self._is_broad[labels]
        sharp = (strengths * np.where(broad, _HIDING_BY_BROAD_BANDS, 1)).sum(axis=1, keepdims=True)
        hiding = np.where(broad, strengths.sum(axis=1, keepdims=True), sharp)
        return np.asarray(hiding * np.where(soil[:, None], self._hiding_in_soil[labels], 1))

    def _assemblages(self, count: int, rng: np.random.Generator) -> tuple[Ints, Floats]:
        first = np.searchsorted(self._first_edges, rng.uniform(0, 1 - 1e-9, count))
        others = (self._partner_edges[first, None] < rng.uniform(0, 1 - 1e-9, (count, _PARTS - 1, 1))).sum(axis=2)
        parts = rng.choice([1, 2, 3], count, p=self._settings.parts)
        shares = rng.gamma(2.0, size=(count, _PARTS)) * (np.arange(_PARTS) < parts[:, None])
        # Even a museum specimen has a trace of something else.
        shares[:, 1] += (parts == 1) * shares[:, 0] * rng.uniform(-0.1, self._settings.impurity, count).clip(0)
        shares[first == self._host, 1:] = 0
        # A sharp band still shows where broad ones are many times as strong.
        shares[:, 1:] *= np.where(self._is_broad[first] & (parts > 1), _log_uniform(0.08, 1, count, rng), 1)[:, None]
        return np.column_stack([first, others]), shares / shares.sum(axis=1, keepdims=True)

    def _contrast(self, first: Ints, rng: np.random.Generator) -> Floats:
        """Draw each rock's band contrast.

        Rocks have far shallower bands than powders. Iron bands that faint could be anything's.
        """
        weak = (rng.random(len(first)) < self._settings.weak) & ~np.isin(self._labels[first], BROAD_MINERALS)
        faint = _log_uniform(self._settings.weakest, 0.7, len(first), rng)
        return np.where(weak, faint, _log_uniform(0.5, 1.8, len(first), rng))

    def _host_and_water(
        self, first: Ints, amount: Floats, strengths: Floats, soil: Bools, rng: np.random.Generator
    ) -> Floats:
        """What the rest of the rock adds to log reflectance: a slope, broad iron bands, and bound and trapped water."""
        count, settings = len(first), self._settings

        def sometimes(chance: Floats | float, scale: Floats | float) -> Floats:
            return ((rng.random(count) < chance) * rng.exponential(1, count) * scale)[:, None].astype(np.float32)

        def band(centre_nm: tuple[float, float], fwhm_nm: tuple[float, float]) -> Floats:
            centres, widths = (rng.uniform(*limits, 16) for limits in (centre_nm, fwhm_nm))
            return band_shapes(WORK_NM, centres, widths).T.astype(np.float32)[rng.integers(16, size=count)]

        host = self._endmembers.draw(np.full(count, self._host), 0, rng, np.zeros(count))
        added = (host.hull + host.bands) * sometimes(0.6, 0.3 + 0.6 * (1 - amount).clip(0))
        along = ((WORK_NM - 1750) / 750).astype(np.float32)
        tilt = rng.normal(0, 1, (count, 3)).astype(np.float32) @ np.array([along, along**2 / 2, along**3 / 4])
        added += tilt * sometimes(0.7, settings.tilt)
        added -= band((850, 1000), (200, 450)) * sometimes(0.25, settings.iron)
        added -= band((1000, 1300), (350, 800)) * sometimes(0.25, settings.iron)
        # More water than this would make a muscovite an illite.
        water = (
            settings.water * (strengths.sum(axis=1) + 0.04) * np.where(np.isin(self._labels[first], _DRY_MICAS), 0.3, 1)
        )
        bound = 0.6 * band((1900, 1925), (45, 75)) + 0.45 * band((1940, 1985), (100, 170))
        bound += (
            0.2 * band((1405, 1425), (35, 60)) + 0.15 * band((1440, 1475), (90, 150)) + band((2600, 2750), (350, 500))
        )
        added -= bound * sometimes(0.5 + 0.4 * soil, water) + self._water * sometimes(0.25, water).clip(max=0.15)
        # No mixture of library spectra fits a real rock to better than a few percent of its bands.
        texture = rng.standard_normal((count, len(self._texture)), np.float32) @ self._texture
        added += texture * sometimes(0.5 + 0.5 * soil, settings.texture * strengths.sum(axis=1))
        return np.asarray(added)


def _log_uniform(low: float, high: float, count: int, rng: np.random.Generator) -> Floats:
    return np.exp(rng.uniform(np.log(low), np.log(high), count))
