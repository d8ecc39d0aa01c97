"""From a network's chances to what may be claimed."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple

from handlens.arrays import Bools, Floats
from handlens.identification import iron, wording
from handlens.identification.findings import MOST_MINERALS, Mineral
from handlens.identification.minerals import FAMILIES, GROUP_CEILINGS, GUIDES, LOOK_ALIKES, WATER_ONLY, has_own_band
from handlens.inference.outputs import NO_MINERAL, UNNAMED_PREFIX, Chances, Outputs


@dataclass(frozen=True)
class Caution:
    """The least chance at which each claim is made."""

    answer: float  # for the surest group or family of all
    group: float
    overlapping: float  # a group that shares its band with a stronger one
    doubtful: float  # such a group under water, a family beside a group, one of GUIDES, or anything beside an unknown
    name: float
    warning: float
    wet: float
    most_groups: int | None = None


CAUTION = {
    "assemblage": Caution(answer=0.6, group=0.5, overlapping=0.66, doubtful=0.78, name=0.66, warning=0.5, wet=0.75),
    # A model with one head is the paper's, which always gives one name.
    "dominant": Caution(answer=0, group=0, overlapping=0, doubtful=0, name=0, warning=1, wet=1, most_groups=1),
}


@dataclass
class Verdict:
    """An answer while it is being decided."""

    status: str
    minerals: list[Mineral] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)
    off_list_group: str | None = None
    notes: list[str] = field(default_factory=list)
    hidden: list[Mineral] = field(default_factory=list)  # found, but off the list or crowded out
    advice: str = ""
    scores: Floats | None = None  # of the model's minerals; None where it did not run


class _Row(NamedTuple):
    """One spectrum's part of `Chances`."""

    dominant: list[float]
    present: list[float]
    share: list[float]
    within_group: list[float]
    wet: float
    families: list[float]


class _Claim(NamedTuple):
    """A group or a family that the network is sure enough of."""

    group: str
    likeliest: int | None  # its place among the model's minerals; None for a family
    present: float
    dominant: float
    share: float


class Judge:
    """Turns chances into verdicts, among the candidates, for spectra that start at `first_nm`."""

    def __init__(self, outputs: Outputs, first_nm: float, candidates: Bools | None) -> None:
        self._outputs, self._caution = outputs, CAUTION[outputs.heads]
        self._groups = outputs.kinds[: -len(NO_MINERAL)]
        listed = [True] * len(outputs.minerals) if candidates is None else candidates.tolist()
        paper = outputs.heads == "dominant"
        self._members = [[place for place, of in enumerate(outputs.groups) if of == group] for group in self._groups]
        self._listed = listed
        self._visible = [paper or has_own_band(name, first_nm) for name in outputs.minerals]
        self._listed_groups = {group for group, is_listed in zip(outputs.groups, listed, strict=True) if is_listed}
        self._listed_groups |= {name for name, groups in outputs.families.items() if self._listed_groups & {*groups}}
        self._look_alike_notes = {
            place: wording.look_alike_note(name, LOOK_ALIKES[name])
            for place, name in enumerate(outputs.minerals)
            if name in LOOK_ALIKES and LOOK_ALIKES[name] not in outputs.minerals and not paper
        }
        self._nameable = {
            place
            for place, (name, group) in enumerate(zip(outputs.minerals, outputs.groups, strict=True))
            if listed[place] and not name.startswith(UNNAMED_PREFIX) and (paper or group != iron.GROUP)
        } - set(self._look_alike_notes)

    def may_show(self, group: str) -> bool:
        return group in self._listed_groups

    def may_name(self, mineral: str) -> bool:
        return mineral in self._outputs.minerals and self._listed[self._outputs.minerals.index(mineral)]

    def verdicts(self, chances: Chances) -> list[Verdict]:
        tables = (getattr(chances, name).tolist() for name in _Row._fields)
        return [self._verdict(_Row(*row)) for row in zip(*tables, strict=True)]

    def _verdict(self, row: _Row) -> Verdict:
        declined = self._decline(row)
        if declined.status in ("plant", "plastic"):
            return declined
        beside_unknown = declined.status == "not_in_library"
        claims = self._group_claims(row, beside_unknown=beside_unknown)
        claims += self._family_claims(row, claims, beside_unknown=beside_unknown)
        if not claims or max([*row.families, *(claim.present for claim in claims)]) <= self._caution.answer:
            return declined
        leader, flags = max(claims, key=lambda claim: claim.dominant), declined.flags
        if leader.group not in self._listed_groups:
            return Verdict("not_in_library", flags=flags, off_list_group=leader.group)
        flags += [
            kind
            for kind, chance in zip(NO_MINERAL[1:], row.present[len(self._groups) + 1 :], strict=True)
            if chance > self._caution.warning or kind == declined.status
        ]
        listed = [claim for claim in claims if claim.group in self._listed_groups]
        if listed != claims or not all(claim.likeliest is None or self._listed[claim.likeliest] for claim in listed):
            flags.append("off_list")
        shown = sorted(listed, key=lambda claim: (claim is leader, claim.share), reverse=True)[:MOST_MINERALS]
        # Which group leads is judged better than how large each share is.
        sizes = {claim: min(claim.share, leader.share) for claim in claims}
        found = {claim: self._mineral(row, claim, sizes[claim] / sum(sizes[one] for one in shown)) for claim in claims}
        notes = [self._look_alike_notes[one.likeliest] for one in shown if one.likeliest in self._look_alike_notes]
        notes += [wording.off_list_note(claim.group) for claim in claims if claim not in listed]
        hidden = [found[claim] for claim in claims if claim not in shown]
        return Verdict("identified", [found[claim] for claim in shown], flags, notes=notes, hidden=hidden)

    def _decline(self, row: _Row) -> Verdict:
        """The verdict, should nothing be sure enough to show."""
        flags = ["wet"] if row.wet > self._caution.wet else []
        of_groups, others = row.dominant[: len(self._groups)], row.dominant[len(self._groups) :]
        if sum(others) > 0.5:
            return Verdict(NO_MINERAL[others.index(max(others))], flags=flags)
        if self._visible[likeliest := self._likeliest(row, of_groups.index(max(of_groups)))]:
            return Verdict("ambiguous", flags=flags)
        notes = [wording.WATER_NOTE] if self._outputs.minerals[likeliest] in WATER_ONLY else []
        return Verdict("featureless", flags=flags, notes=notes)

    def _group_claims(self, row: _Row, *, beside_unknown: bool) -> list[_Claim]:
        caution, claims = self._caution, list[_Claim]()
        likely = [group for group in range(len(self._groups)) if row.present[group] > caution.group]
        for group in sorted(likely, key=row.dominant.__getitem__, reverse=True):
            name, likeliest, least = self._groups[group], self._likeliest(row, group), caution.group
            if any(name in of and claim.group in of for of in self._outputs.families.values() for claim in claims):
                # Liquid water covers the bands that tell one clay from another.
                least = caution.doubtful if row.wet > caution.wet else caution.overlapping
            elif name == "carbonate" and row.dominant[group] < self._sum(row.dominant, FAMILIES["clay"]):
                least = caution.overlapping  # a mica's second band lies where carbonate's does
            if beside_unknown or name in GUIDES:
                least = caution.doubtful
            if row.present[group] > least and self._visible[likeliest]:
                claims.append(_Claim(name, likeliest, row.present[group], row.dominant[group], row.share[group]))
        return claims[: caution.most_groups]

    def _family_claims(self, row: _Row, sure: list[_Claim], *, beside_unknown: bool) -> list[_Claim]:
        """The families that are present, and of which no group is sure."""
        least, claims = self._caution.doubtful if sure or beside_unknown else self._caution.answer, []
        for (family, groups), chance in zip(self._outputs.families.items(), row.families, strict=True):
            if chance > least and not any(claim.group in groups for claim in sure):
                claims.append(
                    _Claim(family, None, chance, self._sum(row.dominant, groups), self._sum(row.share, groups))
                )
        return claims

    def _sum(self, by_group: list[float], groups: Collection[str]) -> float:
        return sum(value for group, value in zip(self._groups, by_group, strict=False) if group in groups)

    def _likeliest(self, row: _Row, group: int) -> int:
        return max(self._members[group], key=row.within_group.__getitem__)

    def _mineral(self, row: _Row, claim: _Claim, share: float) -> Mineral:
        if claim.likeliest in self._nameable:
            name, chance = self._outputs.minerals[claim.likeliest], claim.present * row.within_group[claim.likeliest]
            # Where a mineral is its own group there is nothing vaguer to say, and the confidence carries the doubt.
            least = self._caution.doubtful if name in GUIDES else self._caution.name
            if chance >= least or self._outputs.groups.count(claim.group) == 1:
                return Mineral(name, claim.group, _shown(chance * self._outputs.ceilings.get(name, 1)), round(share, 2))
        return Mineral(None, claim.group, _shown(claim.present * GROUP_CEILINGS.get(claim.group, 1)), round(share, 2))


def _shown(chance: float) -> float:
    """Round a chance for showing, to 0.99 at most: no test here is large enough to back a claim of certainty."""
    return round(min(chance, 0.99), 2)
