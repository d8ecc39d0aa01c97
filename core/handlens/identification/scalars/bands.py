"""The position and depth of a mineral's own band."""

from functools import partial

import numpy as np

from handlens.arrays import Bools, Floats
from handlens.identification.scalars.overlaps import Neighbours
from handlens.identification.scalars.owners import Owners
from handlens.identification.scalars.readings import Index, Scans, why_unmeasured
from handlens.identification.wording import AT_THE_EDGE, NOISY
from handlens.spectra import indices
from handlens.spectra.bands import distance_to_rival_nm

# An index is withheld once neighbours may have moved it this far: in nm, or as a part of itself.
_MOST_SHIFT_NM, MOST_CHANGE = 3.0, 0.25
# Standard errors for what neighbours that the fit cannot see did to USGS's mixtures.
_UNSEEN = {  # in nm, and as a part of the depth
    "1480": (1.0, 0.08),
    "2250": (0.5, 0.06),
    "2320": (1.0, 0.08),
    "2350": (2.5, 0.12),
    "carbonate": (1.5, 0.1),
    "ferric": (15.0, 0.12),
}
_USUALLY_UNSEEN = (0.0, 0.06)
# What wetting did to real soils.
_WET_NM, _WET_DEPTH = 1.5, 0.25
_EDGE_REACH_NM = 15.0
_IRON_NM, _LONGEST_FERRIC_NM = (740, 1350), 1020


def add_band(band: str, owners: Owners) -> None:
    """Give or withhold the position and depth of one of `indices.WINDOWS_NM`."""
    names, window_nm = (f"{band}W", f"{band}D"), indices.WINDOWS_NM[band]
    unmeasured = why_unmeasured(owners.wavelength_nm, *window_nm)
    owners = owners.where([not owner.leaves_to_another(band) for owner in owners])
    owners = owners.unless(lambda owner: owner.why_not_its_own(band) or unmeasured or owner.why_spoilt(band), *names)
    if band == "ferric":
        owners = owners.unless_shown(_has_ferrous_band, "a band of ferrous iron overlaps it", *names)
    if not owners:
        return
    index: Index = indices.carbonate_band if band == "carbonate" else partial(indices.band, band)
    span_nm = indices.ANY_CARBONATE_NM if band == "carbonate" else window_nm
    scans, neighbours = owners.scans, Neighbours.none(len(owners)) if band == "ferric" else owners.foreign_neighbours
    position, depth = scans.read_band(index, span_nm, neighbours, owners.blur_nm)
    moved_nm = _moved_by_edges_nm(band, scans, position.value)
    is_lost, at_edge = np.isinf(position.noise).tolist(), (moved_nm > indices.SAME_BAND_NM).tolist()
    reasons = [
        unclear or (NOISY if lost else AT_THE_EDGE if cut_off else None)
        for unclear, lost, cut_off in zip(scans.why_unclear(depth.value, window_nm), is_lost, at_edge, strict=True)
    ]
    if band == "2200":
        moved_nm = distance_to_rival_nm(scans.wavelength_nm, scans.reflectance, *window_nm)
    # A band that is mostly a neighbour's says nothing of where the owner's lies.
    position = position._replace(overlap=np.where(depth.overlap < depth.value / 2, position.overlap, np.inf))
    unseen_nm, unseen_depth = _UNSEEN.get(band, _USUALLY_UNSEEN)
    give = partial(owners.give, span_nm=window_nm, suspects=neighbours, reasons=reasons)
    give(names[0], position, [unseen_nm, moved_nm / 2, owners.wet * _WET_NM], most_overlap=_MOST_SHIFT_NM)
    unseen = np.hypot(unseen_depth, owners.wet * _WET_DEPTH) * depth.value
    give(names[1], depth, [unseen], most_overlap=MOST_CHANGE * depth.value)


def _has_ferrous_band(owners: Owners) -> Bools:
    return _position_within(owners.scans, *_IRON_NM) > _LONGEST_FERRIC_NM


def _moved_by_edges_nm(band: str, scans: Scans, position_nm: Floats) -> Floats:
    """How far a wider window moves the band. The other bands stay well inside theirs, or lie on a deeper one."""
    if band not in ("2290", "2320", "2350", "carbonate"):
        return np.zeros(len(position_nm))
    low_nm, high_nm = indices.WINDOWS_NM[band]
    wider_nm = indices.ANY_CARBONATE_NM if band == "carbonate" else (low_nm - _EDGE_REACH_NM, high_nm + _EDGE_REACH_NM)
    moved_nm: Floats = np.fmax(np.abs(_position_within(scans, *wider_nm) - position_nm), 0)
    if band == "carbonate":
        moved_nm[scans.wavelength_nm[-1] - position_nm < 2 * _EDGE_REACH_NM] = np.inf
    return moved_nm


def _position_within(scans: Scans, low_nm: float, high_nm: float) -> Floats:
    return indices.band_as_far_as_measured(low_nm, high_nm, scans.wavelength_nm, scans.reflectance)[0]
