"""Kaolin's crystallinity and composition, from the shape of its doublet."""

import numpy as np

from handlens.arrays import Bools, Floats
from handlens.identification.scalars.curves import among
from handlens.identification.scalars.overlaps import Neighbours
from handlens.identification.scalars.owners import Owner, Owners
from handlens.identification.scalars.readings import why_unmeasured
from handlens.spectra import indices

_NAMES = ("Kx", "kaolin_composition")
_DOUBLET_NM, _HULL_NM = (2138, 2191), (1300, 2500)
_LEAST_RATIO, _MOST_BLUR_NM = 1.005, 18
# An index is withheld once neighbours may have moved it this far.
_MOST_CHANGE = 0.03
# Standard errors for what unseen neighbours did to USGS's mixtures, and what wetting did to real soils.
_UNSEEN, _WET = 0.005, 0.012
_MOST_DISORDER = 0.25
# The Al-OH depths of pure kaolinite and of the other kaolins, and how much the indices of pure specimens vary.
_PURE_KAOLINITE_DEPTH, _PURE_KAOLIN_DEPTH, _LEAST_FADING = 0.38, 0.55, 0.15


def add_kaolin_indices(kaolins: Owners) -> None:
    unmeasured = why_unmeasured(kaolins.wavelength_nm, *indices.WINDOWS_NM["2200"])
    kaolins = kaolins.unless(lambda owner: unmeasured or owner.why_spoilt("2200"), *_NAMES)
    # Both indices fade towards 1, which is also what poor ordering gives.
    kaolins = kaolins.unless_shown(_is_shallow, "the Al-OH band is under 10% deep", *_NAMES)
    if not kaolins:
        return
    has_shoulder = indices.kaolin_ratio(kaolins.wavelength_nm, kaolins.scans.reflectance) > _LEAST_RATIO
    is_resolved = has_shoulder & (kaolins.blur_nm <= _MOST_BLUR_NM)
    kaolins.where(~is_resolved).unless(_why_unresolved, *_NAMES)
    if not (kaolins := kaolins.where(is_resolved)):
        return
    fading = dict(zip(kaolins, _fading(kaolins).tolist(), strict=True))
    if kaolinites := kaolins.unless(_why_no_crystallinity, "Kx"):
        # Disordered kaolinite looks like a little dickite.
        dickite = kaolinites.neighbours.only(among(["dickite"]) & (kaolinites.neighbours.strengths > _MOST_DISORDER))
        neighbours = kaolinites.foreign_neighbours.with_those_of(dickite)
        _add(kaolinites, "Kx", indices.kaolinite_crystallinity, _HULL_NM, neighbours, fading)
    _add(kaolins, "kaolin_composition", indices.kaolin_composition, _DOUBLET_NM, kaolins.foreign_neighbours, fading)


def _is_shallow(kaolins: Owners) -> Bools:
    return ~(_depth(kaolins, kaolins.scans.reflectance) > 0.1)


def _why_unresolved(owner: Owner) -> str:
    return owner.why_shared("2200") or "the scan does not resolve kaolin's doublet"


def _why_no_crystallinity(owner: Owner) -> str | None:
    return None if owner.mineral.member == "kaolinite" else "it applies to kaolinite alone"


def _add(
    kaolins: Owners,
    name: str,
    formula: indices.Formula,
    span_nm: tuple[float, float],
    neighbours: Neighbours,
    fading: dict[Owner, float],
) -> None:
    (readings,) = kaolins.scans.read(lambda *at: [formula(*at)], span_nm, neighbours, kaolins.blur_nm)
    errors = _UNSEEN, np.abs(readings.value - 1) * [fading[owner] for owner in kaolins], _WET * kaolins.wet
    kaolins.give(name, readings, errors, most_overlap=_MOST_CHANGE, span_nm=_DOUBLET_NM, suspects=kaolins.neighbours)


def _fading(kaolins: Owners) -> Floats:
    """How far dilution has drawn kaolin's indices towards 1, in step with its band, over what is left."""
    reflectance = kaolins.scans.reflectance
    alone = reflectance * np.exp(kaolins.foreign_neighbours.absorption(kaolins.wavelength_nm))
    depth = np.fmin(_depth(kaolins, reflectance), _depth(kaolins, alone))
    is_kaolinite = [owner.mineral.member == "kaolinite" for owner in kaolins]
    return np.maximum(_LEAST_FADING, np.where(is_kaolinite, _PURE_KAOLINITE_DEPTH, _PURE_KAOLIN_DEPTH) / depth - 1)


def _depth(kaolins: Owners, spectra: Floats) -> Floats:
    return indices.band("2200", kaolins.wavelength_nm, spectra)[1]
