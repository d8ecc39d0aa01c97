"""A hole as a geologist logs it: domains with their minerals, what changes at each contact, and what to rescan."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from handlens.arrays import Bools, Floats, Ints
from handlens.grades.estimate import mean_estimates
from handlens.holes.decisions import Decisions
from handlens.holes.describing.advice import advise, quality_flags
from handlens.holes.describing.changes import BandChange, band_changes, greatest_difference_nm
from handlens.holes.describing.domains import Change, Domain, HoleLog
from handlens.holes.describing.mineralogy import Identify, consensus, describe_change, identify_all
from handlens.holes.describing.mixtures import parts_of
from handlens.holes.finding.search import ContactSearch
from handlens.holes.finding.shapes import FEWEST_SAMPLES
from handlens.holes.hole import Hole
from handlens.holes.rescans import mean_spectrum
from handlens.identification.answer import Answer
from handlens.identification.minerals import GROUPS

_BANDS_IN_A_SUMMARY = 3
_NOT_ROCK = ("plant", "plastic", "saturated")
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
        if hole.estimates and not intervals[0].grades:  # no grade file was given
            intervals = [replace(one, estimates=own) for one, own in zip(intervals, hole.estimates, strict=True)]
        search = without_declined(search, intervals)
    level = next(level for level in (detail, hole.detail, "normal") if level is not None)
    return log_from_answers(search, level, hole.decisions, intervals, quality_flags(search, intervals), identify)


def without_declined(search: ContactSearch, intervals: list[Answer]) -> ContactSearch:
    """Search again, if the model saw wood, plastic or saturation in intervals that the search took for rock."""
    statuses = np.array([found.status for found in intervals])
    declined: dict[str, Ints] = {reason: np.flatnonzero(statuses == reason) for reason in _NOT_ROCK}
    rest = np.setdiff1d(search.rows, np.concatenate(list(declined.values())))
    return search.without(declined) if search.without and FEWEST_SAMPLES <= len(rest) < len(search.rows) else search


def log_from_answers(
    search: ContactSearch,
    detail: float | str,
    decisions: Decisions,
    intervals: list[Answer] | None,
    flags: dict[str, Bools],
    identify: Identify | None = None,
) -> HoleLog:
    """Log a hole whose intervals have been identified. `flags` are their `quality_flags`.

    A domain whose intervals disagree is mixed. Any other has the minerals of its mean spectrum or else those that its
    intervals agree on: without `identify`, where a geologist confirmed some, or where the mean hides a mineral.
    """
    hole, contacts = search.hole, search.decided(decisions, detail)
    edges = [0, *(contact.index for contact in contacts), len(hole)]
    edges_m = [float(hole.from_m[0]), *(contact.depth_m for contact in contacts), float(hole.to_m[-1])]
    blended = np.zeros(len(hole), bool)
    for contact in contacts:
        blended[slice(*hole.middle_m.searchsorted([contact.top_m, contact.base_m]))] = True
    members = _members(search, blended, flags, edges)
    means = np.array([mean_spectrum(hole.reflectance[rows]) for rows in members])
    answers = _domain_answers(hole, members, means, intervals, identify) if intervals else []
    lengths_m = hole.to_m - hole.from_m
    # By depth and not by rows, since a geologist may put a contact inside a sample.
    so_far_m = np.cumsum(np.r_[0, lengths_m * search.is_rock]).repeat(2)[1:-1]
    sampled_m = np.diff(np.interp(edges_m, np.column_stack([hole.from_m, hole.to_m]).ravel(), so_far_m)).tolist()
    domains = []
    for place, (from_m, to_m) in enumerate(pairwise(edges_m)):
        rows = range(edges[place], edges[place + 1])
        rock, answer, parts = rows.start + np.flatnonzero(search.is_rock[rows.start : rows.stop]), None, []
        if intervals:
            pure = rock[~blended[rock]]
            parts = parts_of([intervals[row] for row in pure], lengths_m[pure])
            # The whole domain would be mined, so its grade is that of all its rock and not of its typical spectrum.
            estimates = mean_estimates([intervals[row].estimates for row in rock], lengths_m[rock].tolist())
            answer = replace(Answer("mixed") if parts else answers[place], estimates=estimates)
        unsampled_m, name = max(0.0, round(to_m - from_m - sampled_m[place], 4)), decisions.name_of(from_m, to_m)
        domains.append(Domain(from_m, to_m, rows, unsampled_m, means[place], answer, name, len(rock), parts))
    changes = [
        Change(_summary(hole.wavelength_nm, above, below, bands), bands)
        for (above, below), bands in zip(pairwise(domains), band_changes(hole, members, means), strict=True)
    ]
    decided = [decisions.decision_on(contact) for contact in contacts]
    return HoleLog(search, contacts, decided, changes, domains, flags, advise(search, contacts, flags), intervals)


def _domain_answers(
    hole: Hole, members: list[Ints], means: Floats, intervals: list[Answer], identify: Identify | None
) -> list[Answer]:
    """For each domain, the answer for its mean spectrum or, where that would mislead, what its intervals agree on."""
    agreed = [consensus([intervals[row] for row in rows]) for rows in members]
    if not identify:
        return agreed
    answers = identify_all(identify, hole.wavelength_nm, means, indices=True)
    doubted = [place for place, found in enumerate(answers) if not _shows(found, agreed[place])]
    # The mean of just the intervals that show every mineral may still show them, and so have indices.
    fuller = ([row for row in members[at] if _shows(intervals[row], agreed[at])] or members[at] for at in doubted)
    means = np.array([mean_spectrum(hole.reflectance[rows]) for rows in fuller])
    for place, found in zip(doubted, identify_all(identify, hole.wavelength_nm, means, indices=True), strict=True):
        answers[place] = found if _shows(found, agreed[place]) else agreed[place]
    confirmed = (not hole.confirmed.keys().isdisjoint(rows.tolist()) for rows in members)
    return [vote if sure else found for found, vote, sure in zip(answers, agreed, confirmed, strict=True)]


def _shows(found: Answer, other: Answer) -> bool:
    """Whether an answer has every group that another one names. A family such as clay is too vague to count."""
    return {one.group for one in other.minerals if one.group in GROUPS} <= {one.group for one in found.minerals}


def _members(search: ContactSearch, blended: Bools, flags: dict[str, Bools], edges: list[int]) -> list[Ints]:
    """The samples that best stand for each domain: rock without faults, and not blends, as far as it has any."""
    blemishes = blended + 2 * np.any(list(flags.values()), axis=0) + 4 * flags["unlike_neighbours"]
    members: list[Ints] = []
    for top, base in pairwise(edges):
        rows = top + np.flatnonzero(search.is_rock[top:base] | ~search.is_rock[top:base].any())
        # One or two sound samples say less about a domain than all of its wet ones do.
        rows = rows[blemishes[rows] <= np.sort(blemishes[rows])[len(rows) // 4]]
        members.append(rows[:: -(-len(rows) // _MOST_MEMBERS)])
    return members


def _summary(wavelength_nm: Floats, above: Domain, below: Domain, bands: list[BandChange]) -> str:
    parts = [str(band) for band in bands[:_BANDS_IN_A_SUMMARY]]
    if not parts and (greatest_nm := greatest_difference_nm(wavelength_nm, above.spectrum, below.spectrum)):
        parts = [f"no one band differs; the shape changes most near {greatest_nm:.0f} nm"]
    if above.parts or below.parts:
        parts.insert(0, " to ".join("mixed rock" if one.parts else one.label for one in (above, below)))
    elif above.answer and below.answer:
        parts.insert(0, describe_change(above.answer, below.answer))
    return "; ".join(parts)
