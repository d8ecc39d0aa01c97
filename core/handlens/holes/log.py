"""A hole as a geologist logs it: domains with their minerals, what changes at each contact, and what to rescan."""

from itertools import pairwise

import numpy as np

from handlens.arrays import Bools, Floats, Ints
from handlens.holes.contacts import Contact
from handlens.holes.decisions import Decisions
from handlens.holes.describing.advice import advise, quality_flags
from handlens.holes.describing.changes import BandChange, band_changes, greatest_difference_nm
from handlens.holes.describing.domains import Change, Domain, HoleLog
from handlens.holes.describing.mineralogy import Identify, consensus, describe_change, identify_all
from handlens.holes.finding.search import ContactSearch
from handlens.holes.rescans import mean_spectrum
from handlens.identification.answer import Answer

_BANDS_IN_A_SUMMARY = 3
# A mean of more spectra is no better, and their copy would double the memory that a uniform hole takes.
_MOST_MEMBERS = 2000


def log_hole(
    search: ContactSearch,
    detail: float | str | None = None,
    identify: Identify | None = None,
    *,
    interval_indices: bool = False,
) -> HoleLog:
    """Describe the domains, contacts and depths to rescan. Pass `handlens.identify` to name minerals too.

    The log obeys the hole's own decisions and confirmed minerals, and its saved detail unless another is given.
    """
    hole, intervals = search.hole, None
    if identify:
        indices = interval_indices or bool(hole.confirmed)
        intervals = identify_all(identify, hole.wavelength_nm, hole.reflectance, indices=indices)
        for row, scans in hole.confirmed.items():
            intervals[row] = consensus([intervals[row].confirmed_as(names) for names in scans])
    level = next(level for level in (detail, hole.detail, "normal") if level is not None)
    return log_from_answers(search, level, hole.decisions, intervals, quality_flags(search, intervals), identify)


def log_from_answers(
    search: ContactSearch,
    detail: float | str,
    decisions: Decisions,
    intervals: list[Answer] | None,
    flags: dict[str, Bools],
    identify: Identify | None = None,
) -> HoleLog:
    """Log a hole whose intervals have been identified. `flags` are their `quality_flags`.

    A domain has the minerals of its mean spectrum. Without `identify`, or where a geologist confirmed minerals, it
    has those that its intervals agree on.
    """
    hole, contacts = search.hole, search.decided(decisions, detail)
    edges = [0, *(contact.index for contact in contacts), len(hole)]
    edges_m = [float(hole.from_m[0]), *(contact.depth_m for contact in contacts), float(hole.to_m[-1])]
    members = _members(search, contacts, flags, edges)
    means = np.array([mean_spectrum(hole.reflectance[rows]) for rows in members])
    of_means = identify_all(identify, hole.wavelength_nm, means, indices=True) if identify else None
    found: list[Answer | None] = []
    for place, rows in enumerate(members):
        if of_means and not any(row in hole.confirmed for row in range(*edges[place : place + 2])):
            found.append(of_means[place])
        else:
            found.append(consensus([intervals[row] for row in rows]) if intervals else None)
    # By depth and not by rows, since a geologist may put a contact inside a sample.
    so_far_m = np.cumsum(np.r_[0, (hole.to_m - hole.from_m) * ~flags["no_spectrum"]]).repeat(2)[1:-1]
    sampled_m = np.diff(np.interp(edges_m, np.column_stack([hole.from_m, hole.to_m]).ravel(), so_far_m)).tolist()
    domains = [
        Domain(
            from_m,
            to_m,
            range(*rows),
            max(0.0, round(to_m - from_m - length_m, 4)),
            mean,
            answer,
            decisions.name_of(from_m, to_m),
        )
        for (from_m, to_m), rows, length_m, mean, answer in zip(
            pairwise(edges_m), pairwise(edges), sampled_m, means, found, strict=True
        )
    ]
    changes = [
        Change(_summary(hole.wavelength_nm, above, below, bands), bands)
        for (above, below), bands in zip(pairwise(domains), band_changes(hole, members, means), strict=True)
    ]
    decided = [decisions.decision_on(contact) for contact in contacts]
    return HoleLog(search, contacts, decided, changes, domains, flags, advise(search, contacts, flags), intervals)


def _members(search: ContactSearch, contacts: list[Contact], flags: dict[str, Bools], edges: list[int]) -> list[Ints]:
    """The samples that best stand for each domain: without faults, and not blends, as far as it has any."""
    middle_m = search.hole.middle_m
    blemishes = 2 * np.any(list(flags.values()), axis=0) + 4 * (flags["no_spectrum"] | flags["unlike_neighbours"])
    for contact in contacts:
        blemishes[slice(*middle_m.searchsorted([contact.top_m, contact.base_m]))] |= 1
    members: list[Ints] = []
    for top, base in pairwise(edges):
        # One or two sound samples say less about a domain than all of its wet ones do.
        tolerated = np.sort(blemishes[top:base])[(base - top) // 4]
        rows = top + np.flatnonzero(blemishes[top:base] <= tolerated)
        members.append(rows[:: -(-len(rows) // _MOST_MEMBERS)])
    return members


def _summary(wavelength_nm: Floats, above: Domain, below: Domain, bands: list[BandChange]) -> str:
    parts = [str(band) for band in bands[:_BANDS_IN_A_SUMMARY]]
    if not parts and (greatest_nm := greatest_difference_nm(wavelength_nm, above.spectrum, below.spectrum)):
        parts = [f"no one band differs; the shape changes most near {greatest_nm:.0f} nm"]
    if above.answer and below.answer:
        parts.insert(0, describe_change(above.answer, below.answer))
    return "; ".join(parts)
