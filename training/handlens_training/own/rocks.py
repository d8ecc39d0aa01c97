"""Which spectra are of one rock, whatever they are called, so that no rock is both learned from and scored."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.cluster.hierarchy import DisjointSet
from scipy.spatial import KDTree

from handlens.arrays import Floats, Ints
from handlens.identification.candidates import plain_name
from handlens_training.library import GRID_NM, Library, on_grid
from handlens_training.own.labelled import Labelled

# Every model needs this range, so a copy that was cut short is still known by it.
_SIGNATURE_NM = np.arange(2060.0, 2381, 16)
# A copy that was saved to four decimals stays this near, and a second scan does not.
_SAME_REFLECTANCE = 1e-4


def marks(spectrum: Labelled) -> set[str]:
    """The marks by which a bundle remembers what it learned from, without holding a name or a spectrum."""
    identities = [plain_name(spectrum.specimen)]
    if (signature := _signature(spectrum)) is not None:
        identities.append(repr(signature.round(3).tolist()))
    return {hashlib.sha256(identity.encode()).hexdigest()[:12] for identity in identities}


def by_rock(spectra: Sequence[Labelled]) -> list[Labelled]:
    """Give one name to specimens that share a spectrum, or whose names differ only in case, dashes or spacing."""
    rocks = DisjointSet(plain_name(spectrum.specimen) for spectrum in spectra)
    specimens, signatures = _signatures(spectra)
    distinct, first, copy_of = np.unique(signatures, return_index=True, return_inverse=True, axis=0)
    nearest = _nearest(distinct, distinct, rank=2)
    for specimen, own in zip(specimens, copy_of, strict=True):
        for other in {own, nearest[own]} - {len(distinct)}:
            rocks.merge(plain_name(specimen), plain_name(specimens[first[other]]))
    names: dict[str, str] = {}
    return [replace(s, specimen=names.setdefault(rocks[plain_name(s.specimen)], s.specimen)) for s in spectra]


def specimens_in(library: Library, spectra: Sequence[Labelled]) -> set[str]:
    """The specimens of which a spectrum is a copy of one of the library's records."""
    specimens, signatures = _signatures(spectra)
    nearest = _nearest(signatures, library.reflectance[:, np.searchsorted(GRID_NM, _SIGNATURE_NM)], rank=1)
    return {specimen for specimen, record in zip(specimens, nearest, strict=True) if record < len(library)}


def _nearest(signatures: Floats, among: Floats, rank: int) -> Ints:
    """The place of each one's copy, or `len(among)` where it has none."""
    return np.ravel(KDTree(among).query(signatures, [rank], p=np.inf, distance_upper_bound=_SAME_REFLECTANCE)[1])


def _signatures(spectra: Sequence[Labelled]) -> tuple[list[str], Floats]:
    found = [(s.specimen, signature) for s in spectra if (signature := _signature(s)) is not None]
    return [name for name, _ in found], np.reshape([signature for _, signature in found], (-1, _SIGNATURE_NM.size))


def _signature(spectrum: Labelled) -> Floats | None:
    measured = np.isfinite(spectrum.reflectance) & (spectrum.reflectance > 0) & (spectrum.wavelength_nm > 1900)
    wavelength_nm = spectrum.wavelength_nm[measured]
    if ((wavelength_nm > _SIGNATURE_NM[0]) & (wavelength_nm < _SIGNATURE_NM[-1])).sum() < 3:
        return None
    return on_grid(wavelength_nm, spectrum.reflectance[measured], _SIGNATURE_NM)
