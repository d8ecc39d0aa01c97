"""From a network's chances to what may be claimed."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from handlens.arrays import Bools, Floats, Ints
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
    one_group: bool = False


CAUTION = {
    "assemblage": Caution(answer=0.6, group=0.5, overlapping=0.66, doubtful=0.78, name=0.66, warning=0.5, wet=0.75),
    # A model with one head is the paper's, which always gives one name.
    "dominant": Caution(answer=0, group=0, overlapping=0, doubtful=0, name=0, warning=1, wet=1, one_group=True),
}


@dataclass(slots=True)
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


class _Claims(NamedTuple):
    """Groups and families that the network is sure enough of. Each array has an item for each claim."""

    row: Ints
    kind: Ints  # its place among the judge's groups and then its families
    likeliest: Ints  # a group's likeliest mineral, by its place in the model
    present: Floats
    share: Floats
    leads: Bools

    def only(self, wanted: Ints | Bools) -> "_Claims":
        return _Claims._make(column[wanted] for column in self)


class Judge:
    """Turns chances into verdicts, among the candidates, for spectra that start at `first_nm`."""

    def __init__(self, outputs: Outputs, first_nm: float, candidates: Bools | None) -> None:
        self._outputs, self._caution, paper = outputs, CAUTION[outputs.heads], outputs.heads == "dominant"
        self._groups = outputs.kinds[: -len(NO_MINERAL)]
        self._kinds = [*self._groups, *outputs.families]
        self._members = outputs.membership[:, : len(self._groups)].T > 0
        self._in_family = outputs.family_membership[: len(self._groups)]
        self._guides = np.isin(self._groups, GUIDES)
        self._clays = np.isin(self._groups, FAMILIES["clay"])
        self._carbonate = np.equal(self._groups, "carbonate")
        self._group_ceilings = np.array([GROUP_CEILINGS.get(kind, 1) for kind in self._kinds])

        self._listed = np.ones(len(outputs.minerals), bool) if candidates is None else candidates
        self._visible = np.array([paper or has_own_band(name, first_nm) for name in outputs.minerals])
        self._listed_groups = {group for group, listed in zip(outputs.groups, self._listed, strict=True) if listed}
        self._listed_groups |= {name for name, groups in outputs.families.items() if self._listed_groups & {*groups}}
        self._listed_kinds = np.array([kind in self._listed_groups for kind in self._kinds])
        self._look_alike_notes = {
            place: wording.look_alike_note(name, LOOK_ALIKES[name])
            for place, name in enumerate(outputs.minerals)
            if name in LOOK_ALIKES and LOOK_ALIKES[name] not in outputs.minerals and not paper
        }
        self._ceilings = np.array([outputs.ceilings.get(name, 1) for name in outputs.minerals])
        self._least_for_name = np.array([*map(self._least_chance_to_name, range(len(outputs.minerals)))])

    def may_show(self, group: str) -> bool:
        return group in self._listed_groups

    def may_name(self, mineral: str) -> bool:
        return mineral in self._outputs.minerals and bool(self._listed[self._outputs.minerals.index(mineral)])

    def verdicts(self, chances: Chances) -> list[Verdict]:
        """A verdict for each row of the chances."""
        others = chances.dominant[:, len(self._groups) :]
        # (n, NO_MINERAL): which of them dominates, if together they do
        instead = (others.sum(axis=1) > 0.5)[:, None] & (others.argmax(axis=1)[:, None] == np.arange(len(NO_MINERAL)))
        _, plant, plastic, unknown = instead.T
        claims = self._claims(chances, beside_unknown=unknown)
        surest = chances.families.max(axis=1, initial=0)
        np.maximum.at(surest, claims.row, claims.present)
        claims = claims.only(((surest > self._caution.answer) & ~plant & ~plastic)[claims.row])

        verdicts = [Verdict("identified", [], ["wet"] * wet) for wet in (chances.wet > self._caution.wet).tolist()]
        self._decline(verdicts, chances, np.flatnonzero(np.bincount(claims.row, minlength=len(instead)) == 0), instead)
        answered = np.zeros(len(verdicts), bool)
        answered[claims.row[claims.leads & self._listed_kinds[claims.kind]]] = True
        off_list = claims.only(claims.leads & ~answered[claims.row])
        for row, kind in zip(off_list.row, off_list.kind, strict=True):
            verdicts[row].status, verdicts[row].off_list_group = "not_in_library", self._kinds[kind]
        beside = instead | (chances.present[:, len(self._groups) :] > self._caution.warning)
        for row, other in np.argwhere(beside[:, 1:] & answered[:, None]).tolist():
            verdicts[row].flags.append(NO_MINERAL[1 + other])
        self._add_minerals(verdicts, chances, claims.only(answered[claims.row]))
        return verdicts

    def _least_chance_to_name(self, place: int) -> float:
        name, group = self._outputs.minerals[place], self._outputs.groups[place]
        if not self._listed[place] or name.startswith(UNNAMED_PREFIX) or place in self._look_alike_notes:
            return np.inf
        if group == iron.GROUP and self._outputs.heads != "dominant":
            return np.inf
        # Where a mineral is its own group there is nothing vaguer to say, and the confidence carries the doubt.
        if self._outputs.groups.count(group) == 1:
            return 0
        return self._caution.doubtful if name in GUIDES else self._caution.name

    def _decline(self, verdicts: list[Verdict], chances: Chances, rows: Ints, instead: Bools) -> None:
        """Say why nothing is shown in these rows."""
        if not rows.size:
            return
        likeliest = self._likeliest(chances, rows, chances.dominant[rows, : len(self._groups)].argmax(axis=1))
        for row, mineral, others in zip(rows.tolist(), likeliest.tolist(), instead[rows].tolist(), strict=True):
            if any(others):
                verdicts[row].status = NO_MINERAL[others.index(True)]
            elif self._visible[mineral]:
                verdicts[row].status = "ambiguous"
            else:
                verdicts[row].status = "featureless"
                verdicts[row].notes += [wording.WATER_NOTE] * (self._outputs.minerals[mineral] in WATER_ONLY)

    def _claims(self, chances: Chances, beside_unknown: Bools) -> _Claims:
        """Each row's groups from the most dominant down, and then the families of which no group is sure."""
        caution, groups = self._caution, slice(len(self._groups))
        sure, likeliest = self._sure_groups(chances, beside_unknown)
        least = np.where(sure.any(axis=1) | beside_unknown, caution.doubtful, caution.answer)
        claimed = np.hstack([sure, (chances.families > least[:, None]) & (sure @ self._in_family == 0)])
        dominant, share = (
            np.hstack([of_groups, of_groups @ self._in_family])
            for of_groups in (chances.dominant[:, groups], chances.share[:, groups])
        )
        at = row, kind = claimed.nonzero()
        leads = kind == np.where(claimed, dominant, -1).argmax(axis=1)[row]
        present = np.hstack([chances.present[:, groups], chances.families])
        claims = _Claims(row, kind, likeliest[at], present[at], share[at], leads)
        return claims.only(np.lexsort((np.where(kind < len(self._groups), -dominant[at], 1), row)))

    def _sure_groups(self, chances: Chances, beside_unknown: Bools) -> tuple[Bools, Ints]:
        """(n, groups) of those that may be claimed, and (n, kinds) of their likeliest minerals, with -1 elsewhere."""
        caution, groups = self._caution, slice(len(self._groups))
        present, dominant = chances.present[:, groups], chances.dominant[:, groups]
        # A mica's second band lies where carbonate's does.
        under_clay = self._carbonate & (dominant < dominant[:, self._clays].sum(axis=1, keepdims=True))
        least = np.where(under_clay, caution.overlapping, caution.group)
        sure = present > np.where(self._guides | beside_unknown[:, None], caution.doubtful, least)
        likeliest = np.full((len(sure), len(self._kinds)), -1)
        at = sure.nonzero()
        likeliest[at] = self._likeliest(chances, *at)
        sure[at] = self._visible[likeliest[at]]
        if caution.one_group:
            return _most_dominant(sure, dominant), likeliest
        # Liquid water covers the bands that tell one clay from another.
        beside_kin = present > np.where(chances.wet > caution.wet, caution.doubtful, caution.overlapping)[:, None]
        for kin in self._in_family.T > 0:
            sure &= ~kin | beside_kin | _most_dominant(sure & kin, dominant)
        return sure, likeliest

    def _likeliest(self, chances: Chances, rows: Ints, groups: Ints) -> Ints:
        places: Ints = np.where(self._members[groups], chances.within_group[rows], -1).argmax(axis=1)
        return places

    def _add_minerals(self, verdicts: list[Verdict], chances: Chances, claims: _Claims) -> None:
        """Show the leader and then the largest shares among the listed claims. The rest are hidden."""
        listed = self._listed_kinds[claims.kind]
        rank = np.lexsort((-claims.share, ~claims.leads, ~listed, claims.row)).argsort()
        rank -= claims.row.searchsorted(claims.row)
        shown = listed & (rank < MOST_MINERALS)
        # Which group leads is judged better than how large each share is.
        size = np.minimum(claims.share, np.bincount(claims.row, claims.share * claims.leads)[claims.row])
        minerals = self._minerals(chances, claims, size / np.bincount(claims.row, size * shown)[claims.row])
        order = np.where(shown, rank, MOST_MINERALS).argsort(kind="stable")
        columns = (column[order].tolist() for column in (claims.row, claims.likeliest, shown, listed))
        for place, row, likeliest, is_shown, is_listed in zip(order.tolist(), *columns, strict=True):
            verdict = verdicts[row]
            (verdict.minerals if is_shown else verdict.hidden).append(minerals[place])
            if is_shown and likeliest in self._look_alike_notes:
                verdict.notes.append(self._look_alike_notes[likeliest])
            elif not is_listed:
                verdict.notes.append(wording.off_list_note(minerals[place].group))
        for row in {*claims.row[~listed | ((claims.likeliest >= 0) & ~self._listed[claims.likeliest])].tolist()}:
            verdicts[row].flags.append("off_list")

    def _minerals(self, chances: Chances, claims: _Claims, shares: Floats) -> list[Mineral]:
        """Each claim as a mineral, with a name where that is sure enough."""
        chance = claims.present * chances.within_group[claims.row, claims.likeliest]
        named = (claims.likeliest >= 0) & (chance >= self._least_for_name[claims.likeliest])
        confidence = np.where(
            named, chance * self._ceilings[claims.likeliest], claims.present * self._group_ceilings[claims.kind]
        )
        # No test here is large enough to back a claim of certainty.
        columns = named, claims.likeliest, claims.kind, np.minimum(confidence, 0.99).round(2), shares.round(2)
        return [
            Mineral(self._outputs.minerals[likeliest] if is_named else None, self._kinds[kind], sure, share)
            for is_named, likeliest, kind, sure, share in zip(*(column.tolist() for column in columns), strict=True)
        ]


def _most_dominant(among: Bools, dominant: Floats) -> Bools:
    """Keep only the most dominant group in each row of a mask."""
    kept: Bools = among & (np.arange(among.shape[1]) == np.where(among, dominant, -1).argmax(axis=1)[:, None])
    return kept
