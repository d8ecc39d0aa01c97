"""The maturity of a white mica, ISM, which holds only where the water band is the mica's own."""

import numpy as np

from handlens.arrays import Bools, Floats
from handlens.identification.composition import OUTSIDE_THE_SERIES
from handlens.identification.minerals import group_of
from handlens.identification.scalars.bands import MOST_CHANGE
from handlens.identification.scalars.curves import among
from handlens.identification.scalars.overlaps import HYDROUS_NEIGHBOURS, Neighbours
from handlens.identification.scalars.owners import LONGEST_LAYER_WATER_NM, SLIGHT_STRENGTH, Owner, Owners
from handlens.identification.scalars.readings import why_unmeasured
from handlens.identification.scalars.water import HYDROUS, WATER_NM, why_not_water
from handlens.identification.wording import WET
from handlens.simulation.band_table import materials
from handlens.spectra import indices

_SPAN_NM = WATER_NM[0], indices.WINDOWS_NM["2200"][1]
# Standard errors for what neighbours that the fit cannot see did to USGS's mixtures.
_UNSEEN_MATURITY, _UNSEEN_WATER_DEPTH = 0.1, 0.012
# Many a mineral that should be dry has a water band of about this part of its strength.
_STRAY_WATER = 0.1
_MOST_LIQUID_WATER = 0.025
_LONGEST_ILLITE_WATER_NM, _PALYGORSKITE_WATER_NM = 1915, (1910, 1920)
# Below this, a mica without water between its layers has too deep a water band for it to be its own.
_LEAST_DRY_MATURITY = 3.0
# Above it, much of the band may still be that of a mineral with no other band to be seen by. A standard error.
_UNSEEN_DRY_MATURITY = 3.0


def add_maturity(micas: Owners) -> None:
    unmeasured = why_unmeasured(micas.wavelength_nm, *WATER_NM)
    micas = micas.unless(lambda owner: WET if owner.wet else unmeasured or _why_not_in_this_rock(owner), "ISM")
    micas = micas.unless_shown(_is_damp, "the rock is damp, or holds fluid inclusions", "ISM")
    micas = micas.unless_shown(_has_kaolin, "another mineral overlaps the band, perhaps kaolin", "ISM")
    micas = micas.unless(_why_no_hydroxyl_band, "ISM")
    micas = micas.unless_shown(_has_weak_water_band, "the water band is too weak to divide by", "ISM")
    if not micas:
        return
    neighbours = micas.foreign_neighbours.with_those_of(_hydrous_neighbours(micas))
    (maturity,) = micas.scans.read(lambda *at: [indices.illite_maturity(*at)], _SPAN_NM, neighbours)
    is_dry = ~_has_illite_water(micas)
    not_its_own = (is_dry & (maturity.value < _LEAST_DRY_MATURITY)).tolist()
    others = np.array([sum(strength for _, strength in owner.strengths) for owner in micas])
    other_water = np.hypot(_UNSEEN_WATER_DEPTH, _liquid_water(micas))
    unseen_if_dry = is_dry * _UNSEEN_DRY_MATURITY
    micas.give(
        "ISM",
        maturity._replace(overlap=np.hypot(maturity.overlap, _STRAY_WATER * others * maturity.value**2)),
        [np.hypot(_UNSEEN_MATURITY, other_water / micas.water[1]) * maturity.value, unseen_if_dry],
        most_overlap=np.maximum(MOST_CHANGE * maturity.value, unseen_if_dry),
        span_nm=_SPAN_NM,
        suspects=neighbours,
        reasons=["the water band is not the mica's own" if foreign else None for foreign in not_its_own],
    )


def _why_not_in_this_rock(mica: Owner) -> str | None:
    if reason := mica.why_shared("2200"):
        return reason
    if mica.mineral.member in OUTSIDE_THE_SERIES:
        return f"it does not apply to {mica.mineral.member}"
    if hydrous := [other.group for other in mica.others if other.labels & HYDROUS]:
        return f"{hydrous[0]} adds to the water band"
    return why_not_water(mica.others, mica.flags)


def _is_damp(micas: Owners) -> Bools:
    """A film too thin to be flagged still doubles a mica's water band."""
    return _liquid_water(micas) > _MOST_LIQUID_WATER + 2 * micas.scans.relative_noise(sum(WATER_NM) / 2)


def _has_kaolin(micas: Owners) -> Bools:
    """TSG tests the 2160 ratio for this, which misses a fifth of kaolinite and fails some pure illites."""
    kaolins = [group_of(name) == "kaolin" for name in materials()]
    return np.asarray(micas.neighbours.strengths[:, kaolins].sum(axis=1) > SLIGHT_STRENGTH)


def _why_no_hydroxyl_band(mica: Owner) -> str | None:
    values, withheld = mica.scalars.values, mica.scalars.withheld
    if reason := withheld.get("2200W") or withheld.get("2200D"):
        return reason
    is_sound = values["2200D"] > 0.05 and 2175 < values["2200W"] < 2230
    return None if is_sound else "it needs an Al-OH band over 5% deep, within 2175-2230 nm"


def _has_weak_water_band(micas: Owners) -> Bools:
    return np.array(micas.scans.why_unclear(micas.water[1], WATER_NM), bool)


def _liquid_water(micas: Owners) -> Floats:
    return np.fmax(indices.liquid_water(micas.wavelength_nm, micas.scans.reflectance), 0)


def _has_illite_water(micas: Owners) -> Bools:
    """Whether the water band may be that of the mica's own layers."""
    water_nm = micas.water[0]
    is_illite, is_unnamed = np.array([(one.mineral.member == "illite", not one.mineral.named) for one in micas]).T
    in_illite = water_nm < _LONGEST_ILLITE_WATER_NM + micas.scans.wavelength_error_nm
    # A mica that cannot be named may be an illite after all.
    return np.where(is_illite, in_illite, is_unnamed & (water_nm < LONGEST_LAYER_WATER_NM))


def _hydrous_neighbours(micas: Owners) -> Neighbours:
    """The hydrous neighbours that are not named, which only maturity needs to look for."""
    (water_nm, depth), found = micas.water, Neighbours.none(len(micas))
    # So weak a band has no room for more of them than the error bar allows for.
    if (has_room := depth >= 3 * _UNSEEN_WATER_DEPTH).any():
        found.seen[has_room], found.amounts[has_room], _ = micas.where(has_room).fitted(hydrous=True)
    # A phengite looks like a little palygorskite to the fit, unless its water band lies elsewhere.
    elsewhere = (water_nm <= _PALYGORSKITE_WATER_NM[0]) | (water_nm >= _PALYGORSKITE_WATER_NM[1])
    return found.only(
        among(HYDROUS_NEIGHBOURS) & ~micas.neighbours.seen & ~np.outer(elsewhere, among(["palygorskite"]))
    )
