"""Domains that hold more than one assemblage, such as thin beds of two rocks, and how much there is of each."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from handlens.arrays import Floats
from handlens.holes.describing.mineralogy import consensus
from handlens.identification import iron
from handlens.identification.answer import Answer
from handlens.identification.minerals import FAMILIES

# A domain is mixed unless one assemblage holds this share of its length. Lesser parts than the second go unlisted.
_PLAIN_SHARE, _LEAST_PART = 0.795, 0.1
_MAJOR_SHARE = 0.35  # of an interval's bands


class Part(NamedTuple):
    answer: Answer
    share: float  # of the length that was identified or featureless


class _Assemblage(NamedTuple):
    major: frozenset[str]
    groups: frozenset[str]  # with the families that they belong to or stand for

    def resembles(self, other: "_Assemblage") -> bool:
        """Whether each has the other's major groups, so that only proportions and traces differ."""
        return self.major <= other.groups and other.major <= self.groups


def parts_of(found: Sequence[Answer], lengths_m: Floats) -> list[Part]:
    """The assemblages of a mixed domain's intervals, largest first, or none if the domain is of one."""
    places: dict[_Assemblage, list[int]] = defaultdict(list)
    for place, answer in enumerate(found):
        if answer.minerals or answer.status == "featureless":
            places[_assemblage(answer)].append(place)
    left_m = {kind: float(lengths_m[own].sum()) for kind, own in places.items()}
    total_m, known, parts = sum(left_m.values()), sum(map(len, places.values())), list[Part]()
    while left_m:
        choices = ([other for other in left_m if kind.resembles(other)] for kind in left_m)
        alike = max(choices, key=lambda kinds: sum(left_m[kind] for kind in kinds))
        share = sum(left_m.pop(kind) for kind in alike) / total_m
        members = [found[place] for kind in alike for place in places[kind]]
        # One odd sample may be a bad scan.
        if not parts and (share >= _PLAIN_SHARE or known - len(members) < 2):
            break
        if share >= _LEAST_PART or len(parts) < 2:
            parts.append(Part(consensus(members), share))
    return parts


def _assemblage(answer: Answer) -> _Assemblage:
    # Iron oxide stains any rock, so it marks an assemblage only where it stands alone.
    minerals = [mineral for mineral in answer.minerals if mineral.group != iron.GROUP] or answer.minerals
    major = {mineral.group for mineral in minerals if mineral is minerals[0] or (mineral.share or 0) >= _MAJOR_SHARE}
    groups = {mineral.group for mineral in answer.minerals}
    groups |= {family for family, members in FAMILIES.items() if groups & set(members)} | {
        member for group in groups for member in FAMILIES.get(group, ())
    }
    return _Assemblage(frozenset(major or {answer.status}), frozenset(groups or {answer.status}))
