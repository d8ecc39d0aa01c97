"""Library spectra taken apart into a hull and bands, and put together again as specimens that USGS does not have."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d

from handlens.arrays import Floats, Ints
from handlens.identification.minerals import IRON_MINERALS
from handlens.inference.outputs import NO_MINERAL
from handlens.spectra.hull import hull_quotient, upper_hull
from handlens.spectra.resample import blur, interpolate_rows
from handlens_training.examples.impostors import invent_banded, invent_smooth, invent_sulfates
from handlens_training.library import GRID_NM, Library
from handlens_training.recipes.recipe import FieldAugmentation

WORK_NM = GRID_NM[::3]
# Iron gives these their shape. Any sharp band that they show beyond 2100 nm belongs to an impurity.
BROAD_MINERALS = ("goethite", "hematite", "olivine", "pyroxene")
# How far substitution moves a mineral's hydroxyl or carbonate bands from where USGS's specimens have them.
_COMPOSITION_SHIFT_NM = {
    "muscovite": (-6, 18), "illite": (-8, 12), "montmorillonite": (-4, 6), "chlorite": (-6, 8), "biotite": (-6, 8),
    "phlogopite": (-4, 8), "dolomite": (-3, 8), "siderite": (-10, 6), "saponite": (-3, 6), "nontronite": (-5, 6),
    "actinolite": (-3, 8), "hornblende": (-4, 12), "vermiculite": (-6, 6), "serpentine": (-4, 4),
}  # fmt: skip
# Carbonates that USGS lacks, as a relative with its bands moved. Its one magnesite is impure, and ankerite is absent.
# Those of zinc, lead and barium have their band beyond calcite's, as rhodochrosite has.
_STAND_INS = (
    ("magnesite", "dolomite", -21.0, 1.0),
    ("other carbonate", "dolomite", 6.0, 0.1),
    ("other carbonate", "calcite", 32.0, 0.4),
)
_DISORDER_FWHM_NM = 22.0
_IMPOSTORS = 4000
# Sensors start near one of these. A mineral's strength depends on which of its bands they then see.
RANGE_STARTS_NM = (1000, 1350, 2000)


@dataclass(frozen=True, eq=False)
class Specimens:
    """Simulated specimens. Log reflectance is `hull + bands`, up to a constant. Both are (n, WORK_NM)."""

    hull: Floats
    bands: Floats
    strength: Floats  # (n,): the depth of the telling bands, which spectral shares divide up


class Endmembers:
    def __init__(
        self, library: Library, labels: list[str], settings: FieldAugmentation, rng: np.random.Generator
    ) -> None:
        self._settings = settings
        reflectance, names, weights = _records(library, labels, settings, rng)
        label = np.array([labels.index(name) for name in names])
        order = label.argsort(kind="stable")
        reflectance, names, label, weights = reflectance[order], names[order], label[order], weights[order]
        # Label k owns the interval from k to k + 1, so that one search draws a record for each of many labels.
        self._upper_edges = np.cumsum(weights / np.bincount(label, weights)[label])
        self._place_of_label = np.cumsum(np.bincount(label, minlength=len(labels)) > 0) - 1
        hull = upper_hull(WORK_NM, reflectance)
        self._hull = np.log(hull / hull.mean(axis=1, keepdims=True)).astype(np.float32)
        self._bands = np.log(reflectance / hull).astype(np.float32)
        self._albedo_bands = _bands_in_albedo(reflectance, hull, self._bands)
        self._strength = _strengths(reflectance, names, RANGE_STARTS_NM)
        self._shift_nm = np.array([_COMPOSITION_SHIFT_NM.get(name, (0, 0)) for name in labels]) * settings.composition
        self._knots = _smooth_basis((950, 1400, 1650, 1930, 2180, 2300, 2420, 2530))
        self._hydroxyl = ((WORK_NM - 2020) / 100).clip(0, 1).astype(np.float32)

    def draw(self, labels: Ints, range_index: int, rng: np.random.Generator, disorder: Floats) -> Specimens:
        """One new specimen per label: a blend of two records, with its bands reweighted, moved and sharpened.

        `disorder`, from 0 to 1 for each, widens its bands as weathering does.
        """
        settings, count, weathered = self._settings, len(labels), disorder > 0
        first, second = (self._pick(labels, rng) for _ in range(2))
        reach = settings.extrapolation
        blend = np.where(rng.random(count) < settings.blended, rng.uniform(-reach, 0.5, count), 0).astype(np.float32)
        # Pushing away from a far stronger record would turn its bands into peaks.
        strength = self._strength[range_index]
        blend = np.where(blend < 0, blend * np.minimum(strength[first] / strength[second], 1), blend)

        def blended(table: Floats, part: Floats) -> Floats:
            return table[first] + part[:, None].astype(np.float32) * (table[second] - table[first])

        bands = blended(self._albedo_bands if rng.random() < settings.hapke else self._bands, blend)
        sharpening = rng.uniform(0, settings.sharpening, count) * (rng.random(count) < 0.5) * ~weathered
        bands[:, 2:-2] -= _column(sharpening) * (bands[:, 4:] + bands[:, :-4] - 2 * bands[:, 2:-2])
        ordered = bands[weathered]
        bands[weathered] += _column(disorder[weathered]) * (blur(WORK_NM, ordered, _DISORDER_FWHM_NM) - ordered)
        bands *= np.exp(self._wiggle(settings.band_spread, count, rng))
        low_nm, high_nm = self._shift_nm[labels].T
        shift_nm = _column(rng.uniform(low_nm, high_nm) * rng.random(count) ** 0.5) * self._hydroxyl
        at_nm = WORK_NM.astype(np.float32) - shift_nm + self._wiggle(settings.warp_nm, count, rng)
        hull = blended(self._hull, blend) * _column(rng.lognormal(-0.1, settings.hull_spread, count))
        return Specimens(hull, interpolate_rows(WORK_NM, bands, at_nm), blended(strength[:, None], blend)[:, 0])

    def _pick(self, labels: Ints, rng: np.random.Generator) -> Ints:
        return np.searchsorted(
            self._upper_edges, self._place_of_label[labels] + rng.uniform(1e-6, 1 - 1e-6, len(labels))
        )

    def _wiggle(self, spread: float, count: int, rng: np.random.Generator) -> Floats:
        return rng.normal(0, spread, (count, len(self._knots))).astype(np.float32) @ self._knots


def _records(
    library: Library, labels: list[str], settings: FieldAugmentation, rng: np.random.Generator
) -> tuple[Floats, NDArray[np.str_], Floats]:
    """The library's reflectance, labels and weights, with what it lacks made up."""
    reflectance, names, weights = _denoised(library), library.labels.copy(), library.weights()
    # Without its second band, near 2000 nm, a pyroxene shows no more than any host with ferrous iron.
    first_peak = reflectance[:, (WORK_NM > 1250) & (WORK_NM < 1700)].max(axis=1)
    second_band = reflectance[:, (WORK_NM > 1800) & (WORK_NM < 2350)].min(axis=1)
    if settings.impostors:
        plain = (names == "pyroxene") & (second_band > 0.88 * first_peak)
        names[plain], weights[plain] = "featureless", 0.1 * weights[plain]
    parts = [(reflectance, names, weights)]

    def add(spectra: Floats, label: str, weight: float) -> None:
        if label in labels and len(spectra) and weight:
            parts.append((spectra, np.full(len(spectra), label), np.full(len(spectra), weight / len(spectra))))

    for label, relative, shift_nm, weight in _STAND_INS:
        spectra = reflectance[names == relative]
        add(
            interpolate_rows(WORK_NM, spectra, np.tile(WORK_NM * (1 - shift_nm / 2320), (len(spectra), 1))),
            label,
            weight,
        )
    if len(sulfates := reflectance[names == "other sulfate"]):
        add(invent_sulfates(WORK_NM, sulfates, _IMPOSTORS // 8, rng), "other sulfate", 1.5)
    minerals = reflectance[
        ~np.isin(names, (*NO_MINERAL, *BROAD_MINERALS)) & (_strengths(reflectance, names, (2000,))[0] > 0.15)
    ]
    if len(minerals):
        add(invent_banded(WORK_NM, minerals, _IMPOSTORS, rng), "not_in_library", settings.impostors)
    add(invent_smooth(WORK_NM, _IMPOSTORS // 4, rng), "featureless", settings.impostors)
    reflectance, names, weights = (np.concatenate(column) for column in zip(*parts, strict=True))
    return reflectance, names, weights


def _column(values: Floats) -> Floats:
    return values[:, None].astype(np.float32)


def _smooth_basis(knots_nm: tuple[int, ...]) -> Floats:
    tents = np.array([np.interp(WORK_NM, knots_nm, row) for row in np.eye(len(knots_nm))])
    return np.asarray(blur(WORK_NM, tents, 60), np.float32)


def _denoised(library: Library) -> Floats:
    """Smooth each record where it shows only noise, which a network would otherwise learn as its fingerprint."""
    spectra = blur(GRID_NM, library.reflectance, 3)[:, ::3]
    detail = spectra - blur(WORK_NM, spectra, 30)
    energy = gaussian_filter1d(detail**2, 8) + 1e-12
    spectra = spectra - detail * np.minimum(2.5 * np.quantile(energy, 0.35, axis=1, keepdims=True) / energy, 1)
    # Feldspars carry traces of sericite, and pyroxenes of amphibole.
    barren, broad = library.labels == "featureless", np.isin(library.labels, BROAD_MINERALS)
    spectra[barren] = blur(WORK_NM, upper_hull(WORK_NM, spectra[barren]), 100) * hull_quotient(
        WORK_NM, blur(WORK_NM, spectra[barren], 350)
    )
    impure = np.tile(((WORK_NM - 2050) / 80).clip(0, 1), (int(broad.sum()), 1))
    impure[library.labels[broad] == "goethite"] *= ((2330 - WORK_NM) / 60).clip(0, 1)  # its band at 2410 nm is its own
    spectra[broad] += (blur(WORK_NM, spectra[broad], 130) - spectra[broad]) * impure
    return np.asarray(spectra.clip(0.003))


def _bands_in_albedo(reflectance: Floats, hull: Floats, bands: Floats) -> Floats:
    """The bands as they add up in an intimate mixture: in single-scattering albedo (Hapke), at their usual depth."""
    both = np.array([hull, reflectance]).clip(max=0.98)
    in_albedo = np.subtract(*((1 - both) / (1 + both)) ** 2)
    scale = (bands * in_albedo).sum(axis=1, keepdims=True) / ((in_albedo**2).sum(axis=1, keepdims=True) + 1e-12)
    return np.asarray(in_albedo * scale, np.float32)


def _strengths(reflectance: Floats, labels: NDArray[np.str_], starts_nm: tuple[int, ...]) -> Floats:
    """(starts, n): the depth of the hydroxyl and carbonate bands, or a fraction of what else shows from that start."""
    smooth = blur(WORK_NM, reflectance, 12)

    def deepest(low_nm: float) -> Floats:
        inside = (low_nm <= WORK_NM) & (WORK_NM <= 2440)
        depth: Floats = -np.log(hull_quotient(WORK_NM[inside], smooth[:, inside]).min(axis=1))
        return depth

    def iron(low_nm: float) -> Floats:
        seen = np.log(reflectance[:, (low_nm <= WORK_NM) & (WORK_NM <= 2450)])
        return np.asarray(np.isin(labels, IRON_MINERALS) * (low_nm < 2000) * 0.1 * np.ptp(seen, axis=1))

    hydroxyl = deepest(2060).clip(1e-3)
    return np.array([np.max([hydroxyl, 0.3 * deepest(start_nm), iron(start_nm)], axis=0) for start_nm in starts_nm])
