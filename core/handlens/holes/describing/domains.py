"""A logged hole: its domains, and the contacts between them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from handlens.arrays import Bools, Floats
from handlens.holes.contacts import PLACED, Contact
from handlens.holes.describing.advice import Advice, runs_of
from handlens.holes.describing.changes import BandChange
from handlens.holes.describing.mixtures import Part
from handlens.holes.finding.search import ContactSearch
from handlens.holes.hole import Hole
from handlens.holes.intervals import metres, span
from handlens.identification.answer import Answer


@dataclass(frozen=True, eq=False)
class Domain:
    from_m: float
    to_m: float
    rows: range  # its intervals in the hole
    unsampled_m: float
    spectrum: Floats  # the mean of its sound samples, clear of gradual contacts
    answer: Answer | None
    name: str  # the geologist's, or ""
    samples: int  # of rock
    parts: list[Part]  # a mixed domain's assemblages; its `answer` then has the status "mixed" and no minerals

    @property
    def label(self) -> str:
        """Its minerals in words or, without a model, its number of samples."""
        if self.parts:
            return "mixed: " + ", ".join(f"{part.answer.label} {part.share:.0%}" for part in self.parts)
        return self.answer.label if self.answer else f"{self.samples} samples"

    @property
    def group(self) -> str | None:
        """The group of its leading mineral, which gives the domain its colour."""
        return leading_group(self.parts[0].answer if self.parts else self.answer)

    def description(self, most_indices: int | None = None, beside: Sequence["Domain"] = ()) -> str:
        """Its label and indices, such as "muscovite (2200W 2203, 2200D 0.21)".

        The indices that set it furthest apart from the domains `beside` it come first.
        """
        others = [other.answer.scalars for other in beside if other.answer]
        values = telling_indices(self.answer.scalars if self.answer else {}, others, most_indices)
        return f"{self.label} ({values})" if values else self.label


def telling_indices(own: dict[str, float], others: Sequence[dict[str, float]], most: int | None) -> str:
    """Indices as "2200W 2203, 2200D 0.21", starting with those that differ most from the others'."""

    def contrast(name: str) -> float:
        step = max((abs(own[name] - other.get(name, own[name])) for other in others), default=0)
        # A band that shifts by 1% shows as much as a depth or ratio that doubles. Moisture alters water's band.
        return 0 if name.startswith("1900") else step / (abs(own[name]) + 0.05) * (100 if name.endswith("W") else 1)

    names = sorted(own, key=contrast, reverse=True)[:most]
    return ", ".join(f"{name} {own[name]:.{0 if name.endswith('W') else 2}f}" for name in names)


def leading_group(found: Answer | None) -> str | None:
    return found.minerals[0].group if found and found.minerals else None


@dataclass(frozen=True)
class Change:
    summary: str  # such as "kaolinite to white mica; Al-OH +6 nm"
    bands: list[BandChange]


@dataclass(frozen=True, eq=False)
class HoleLog:
    """A hole's contacts, domains and advice.

    `decisions` and `changes` have one item per contact. `flags` and `intervals` have one per interval.
    """

    search: ContactSearch
    contacts: list[Contact]
    decisions: list[str]  # "accepted", "moved", "added", or "" for a contact that is only proposed
    changes: list[Change]
    domains: list[Domain]
    flags: dict[str, Bools]
    advice: list[Advice]
    intervals: list[Answer] | None

    @property
    def hole(self) -> Hole:
        return self.search.hole

    @cached_property
    def decimals(self) -> int:
        """The decimals with which to write a contact's depth: centimetres, unless a domain is only a few thick."""
        thin = any(domain.to_m - domain.from_m < 0.05 for domain in self.domains)
        return max(3, self.hole.decimals) if thin else 2

    @cached_property
    def table_decimals(self) -> int:
        """The decimals in tables and JSON, where a domain's depths must match its intervals' and the geologist's."""
        return max(self.hole.decimals, self.decimals, 3 * any(one.character == PLACED for one in self.contacts))

    @cached_property
    def not_sampled_m(self) -> list[tuple[float, float]]:
        """The depths that were skipped, or whose scans are bad or not of rock, in order."""
        hole, spans_m = self.hole, list[tuple[float, float]]()
        first, end = runs_of(~self.search.is_rock).T
        for from_m, to_m in sorted(np.r_[hole.skipped_m(), np.c_[hole.from_m[first], hole.to_m[end - 1]]].tolist()):
            if spans_m and from_m <= spans_m[-1][1] + 1e-6:
                spans_m[-1] = spans_m[-1][0], max(to_m, spans_m[-1][1])
            else:
                spans_m.append((from_m, to_m))
        return spans_m

    @property
    def faults(self) -> list[Advice]:
        return [advice for advice in self.advice if advice.is_fault]

    def describe_contact(self, place: int) -> str:
        """Where the contact at this place in `contacts` is, and of what kind: "12 ± 0.5 m, sharp, strength 0.93"."""
        contact, decision = self.contacts[place], self.decisions[place]
        depth = metres(contact.depth_m, self.decimals)
        if contact.character == PLACED:
            return f"{depth} m, {decision} by the geologist"
        width = span(contact.top_m, contact.base_m, self.decimals)
        parts = [
            f"{depth} ± {metres(max(contact.uncertainty_m, 10**-self.decimals), self.decimals)} m",
            "sharp" if contact.character == "sharp" else f"gradual over {width}",
            f"strength {contact.strength:.2f}",
        ]
        return ", ".join([*parts, decision] if decision else parts)
