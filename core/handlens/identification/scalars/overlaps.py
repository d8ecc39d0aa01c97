"""What other minerals add to a scan's bands, from a fit of their reference curves.

A mineral that is too weak to be named can still move another's band. The scan's absorption is fitted by generalised
least squares, in which the continuum and the ways that the band's own mineral varies count as noise. A neighbour is
thus seen by the bands that the owner lacks, and its curve tells what it adds under those that they share.
"""

from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg.lapack import dpotrf, dtrtrs
from scipy.optimize import nnls
from scipy.sparse import csr_array

from handlens.arrays import Bools, Floats, Ints
from handlens.identification.scalars.curves import (
    CURVE_NM,
    STEP_NM,
    STRENGTH_FROM_NM,
    among,
    curves_over,
    material_places,
    reference_curves,
    strength_of,
)
from handlens.identification.scalars.weighing import Weighing, weighing_for_a_file, weighing_for_a_scan
from handlens.simulation.band_table import materials
from handlens.spectra.resample import interpolated, measured_at, resampling_matrix

# Common enough to be looked for in every scan, named or not.
_USUAL_NEIGHBOURS = (
    "actinolite", "alunite", "calcite", "chlorite", "cookeite", "dickite", "dolomite", "epidote", "gibbsite", "gypsum",
    "illite", "jarosite", "kaolinite", "montmorillonite", "muscovite", "nontronite", "prehnite", "pyrophyllite",
    "serpentine", "talc",
)  # fmt: skip
# A film of water passes for these.
_DRY_NEIGHBOURS = ("sepiolite",)
# These matter where the water band does. They are known by their other bands, since that one is not fitted.
HYDROUS_NEIGHBOURS = ("ammonium illite", "chrysocolla", "clinoptilolite", "opal", "palygorskite", "sepiolite")
# Water's band near 1900 nm is left out: it varies too much to tell of any one mineral.
_FITTED_NM = ((1360, 1580), (1700, 1868), (2060, 2440))
_WEAKEST_SCAN = 0.01
# Relative to the scan's strength.
_LEAST_NOISE = 0.012
# What is expected of a neighbour's strength before the fit: none unless it is named.
_UNNAMED_SPREAD, _NAMED_SPREAD = 0.3, 0.5
_LEAST_SIGNAL_TO_NOISE = 1.0
_FITS_PER_STEP, _FEWEST_IN_A_FILE = 128, 4
# Keeps the fit solvable where a material has no band in the fitted range.
_RIDGE = 1e-8


class Question(NamedTuple):
    """Whose neighbours to look for in one scan."""

    owners: tuple[str, ...]  # kindred materials of the band table
    named: Mapping[str, float]  # the strengths that identification expects of others, relative to the strongest
    wet: bool


class Neighbours(NamedTuple):
    """The neighbours in each of n scans, among all the `materials` of the band table."""

    seen: Bools  # (n, materials)
    amounts: Floats  # (n, materials, 2) of the fine and the coarse curve, and 0 where a material is not seen
    scan_strength: Floats  # (n,), to which the amounts are relative

    @classmethod
    def none(cls, count: int) -> "Neighbours":
        shape = count, len(material_places())
        return cls(np.zeros(shape, bool), np.zeros((*shape, 2)), np.zeros(count))

    @property
    def strengths(self) -> Floats:
        return self.amounts[..., 0] + self.amounts[..., 1]

    def only(self, kept: Bools) -> "Neighbours":
        """These neighbours, within a (materials,) or (n, materials) mask."""
        return Neighbours(self.seen & kept, self.amounts * kept[..., None], self.scan_strength)

    def with_those_of(self, other: "Neighbours") -> "Neighbours":
        """These neighbours and others in the same scans."""
        return Neighbours(self.seen | other.seen, self.amounts + other.amounts, self.scan_strength)

    def absorption(self, wavelength_nm: Floats) -> Floats:
        """(n, bands) of what the neighbours take from each scan's log reflectance."""
        amounts = self.amounts.reshape(len(self.amounts), -1)
        used = amounts.any(axis=0)
        curves = interpolated(CURVE_NM, reference_curves().reshape(-1, CURVE_NM.size)[used], wavelength_nm)
        absorption: Floats = amounts[:, used] @ curves * self.scan_strength[:, None]
        return absorption

    def deepest_in(self, row: int, span_nm: tuple[float, float]) -> str | None:
        """The neighbour in one scan that most changes the shape of this span, if the scan has any."""
        if not (places := np.flatnonzero(self.seen[row])).size:
            return None
        reliefs = np.ptp(self.amounts[row, places, None] @ curves_over(span_nm)[places], axis=2)
        return materials()[int(places[reliefs.argmax()])]


def find_neighbours(
    wavelength_nm: Floats, spectra: Floats, noise: Floats, questions: Sequence[Question], *, hydrous: bool = False
) -> Neighbours:
    """The minerals whose bands each of (n, bands) spectra has beside those of its owners.

    `hydrous` also looks for HYDROUS_NEIGHBOURS.
    """
    fitted, resampling = _sampling(wavelength_nm.tobytes())
    at_nm, level = CURVE_NM[fitted], (resampling @ spectra.T).T
    strength = np.maximum(strength_of(at_nm, level), _WEAKEST_SCAN)
    absorption = -np.log(level / level.mean(axis=1, keepdims=True)) / strength[:, None]
    # In steps of two, so that spectra can share the slow part.
    relative_noise = noise / level[:, at_nm > STRENGTH_FROM_NM].mean(axis=1) / strength
    doublings = np.log2(1e-9 + relative_noise / _LEAST_NOISE).round().clip(0).tolist()
    kinds = [(one.owners, one.wet, _LEAST_NOISE * 2**steps) for one, steps in zip(questions, doublings, strict=True)]
    expected = _expected_strengths(questions, hydrous)
    amounts, signal = np.zeros((*expected.shape, 2)), np.zeros(expected.shape)
    if len(spectra) < _FEWEST_IN_A_FILE:
        weighing, wanted = weighing_for_a_scan, expected.any(axis=0)
    else:
        weighing, wanted = weighing_for_a_file, np.ones(len(material_places()), bool)
    order, masks = sorted(range(len(kinds)), key=kinds.__getitem__), (wanted.tobytes(), fitted.tobytes())
    for rows in (order[start : start + _FITS_PER_STEP] for start in range(0, len(order), _FITS_PER_STEP)):
        runs = [(weighing(*masks, *kind), len([*alike])) for kind, alike in groupby(rows, kinds.__getitem__)]
        part = np.ix_(rows, wanted)
        amounts[part], signal[part] = _fit(runs, absorption[rows], expected[part])
    seen = (signal > _LEAST_SIGNAL_TO_NOISE) | (expected > 0)
    return Neighbours(seen, amounts * seen[..., None], strength)


def _expected_strengths(questions: Sequence[Question], hydrous: bool) -> Floats:
    """(n, materials): above zero for what is named, below zero for what is only sought, and zero for the rest."""
    expected = -_UNNAMED_SPREAD * np.array([_sought(one.owners, one.wet, hydrous) for one in questions])
    for row, question in enumerate(questions):
        for mineral, strength in question.named.items():
            if mineral not in question.owners:
                expected[row, material_places()[mineral]] = strength
    return expected


@cache
def _sought(owners: tuple[str, ...], wet: bool, hydrous: bool) -> Bools:
    names = [*_USUAL_NEIGHBOURS, *(() if wet else _DRY_NEIGHBOURS), *(HYDROUS_NEIGHBOURS if hydrous else ())]
    return among(names) & ~among(owners)


def _fit(runs: Sequence[tuple[Weighing, int]], absorption: Floats, expected: Floats) -> tuple[Floats, Floats]:
    """Fit n scans with amounts that are not negative. `runs` say how many scans in turn have each weighing.

    The results are (n, materials, 2) amounts, and each material's signal in units of the noise.
    """
    count, rows, sought = len(expected), np.arange(len(expected))[:, None], np.count_nonzero(expected, axis=1)
    # Each scan's own materials come first. What follows them only fills the arrays, and is not solved for.
    places = np.argsort(expected == 0, axis=1, kind="stable")[:, : sought.max()]
    prior = expected[rows, places]
    products, overlaps = _normal_equations(runs, absorption, (2 * places[..., None] + np.arange(2)).reshape(count, -1))
    # A view of the two-by-two products of each material's own curves.
    pairs = np.einsum("nmamb->nmab", products.reshape(count, places.shape[1], 2, -1, 2))
    own_products, precision = pairs.copy(), np.where(prior > 0, _NAMED_SPREAD * prior, _UNNAMED_SPREAD) ** -2
    pairs += precision[..., None, None] + _RIDGE * np.eye(2)
    overlaps += (precision * prior).repeat(2, axis=1)
    found = np.zeros(overlaps.shape)
    for row, size in enumerate(2 * sought):
        found[row, :size] = _not_negative(products[row, :size, :size], overlaps[row, :size])
    by_pair = found.reshape(count, -1, 2)
    amounts, signal = np.zeros((*expected.shape, 2)), np.zeros(expected.shape)
    amounts[rows, places] = by_pair
    signal[rows, places] = np.sqrt(np.einsum("nma,nmab,nmb->nm", by_pair, own_products, by_pair).clip(0))
    return amounts, signal


def _normal_equations(runs: Sequence[tuple[Weighing, int]], absorption: Floats, curves: Ints) -> tuple[Floats, Floats]:
    """The weighted products of each scan's (n, m) chosen curves with each other, and with the scan."""
    products, overlaps, start = [], [], 0
    for weighing, count in runs:
        rows, start = slice(start, start + count), start + count
        products.append(weighing.products.take(curves[rows, :, None] * len(weighing.products) + curves[rows, None]))
        overlaps.append(absorption[rows] @ weighing.curves)
    return np.concatenate(products), np.take_along_axis(np.concatenate(overlaps), curves, axis=1)


def _not_negative(products: NDArray[Any], overlaps: NDArray[Any]) -> Floats:
    """Solve normal equations for amounts of zero or more. LAPACK is called directly: scipy's checks take longer."""
    factor, failed = dpotrf(products)
    assert not failed, "the ridge keeps the products positive definite"
    return nnls(factor, dtrtrs(factor, overlaps, trans=1)[0])[0]


@lru_cache(maxsize=4)
def _sampling(axis: bytes) -> tuple[Bools, csr_array]:
    wavelength_nm = np.frombuffer(axis)
    wanted = np.any([(low_nm < CURVE_NM) & (high_nm > CURVE_NM) for low_nm, high_nm in _FITTED_NM], axis=0)
    fitted = wanted & measured_at(wavelength_nm, CURVE_NM)
    return fitted, resampling_matrix(wavelength_nm, CURVE_NM[fitted], STEP_NM)
