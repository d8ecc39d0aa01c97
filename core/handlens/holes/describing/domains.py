"""A logged hole: its domains, and the contacts between them."""

from dataclasses import dataclass

from handlens.arrays import Bools, Floats
from handlens.holes.contacts import PLACED, Contact
from handlens.holes.describing.advice import Advice
from handlens.holes.describing.changes import BandChange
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

    @property
    def label(self) -> str:
        """Its minerals in words or, without a model, its number of samples."""
        return self.answer.label if self.answer else f"{len(self.rows)} samples"

    @property
    def group(self) -> str | None:
        """The group of its leading mineral, which gives the domain its colour."""
        return self.answer.minerals[0].group if self.answer and self.answer.minerals else None

    def description(self, most_indices: int | None = None) -> str:
        """Its label and first indices, such as "muscovite (2200W 2203, 2200D 0.21)"."""
        indices = list(self.answer.scalars.items())[:most_indices] if self.answer else []
        values = ", ".join(f"{name} {value:.{0 if name.endswith('W') else 2}f}" for name, value in indices)
        return f"{self.label} ({values})" if values else self.label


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

    @property
    def faults(self) -> list[Advice]:
        return [advice for advice in self.advice if advice.is_fault]

    def describe_contact(self, place: int) -> str:
        """Where the contact at this place in `contacts` is, and of what kind: "12 ± 0.5 m, sharp, strength 0.93"."""
        contact, decision = self.contacts[place], self.decisions[place]
        if contact.character == PLACED:
            return f"{metres(contact.depth_m)} m, {decision} by the geologist"
        character = "sharp" if contact.character == "sharp" else f"gradual over {span(contact.top_m, contact.base_m)}"
        where = f"{metres(contact.depth_m)} ± {metres(contact.uncertainty_m)} m"
        return f"{where}, {character}, strength {contact.strength:.2f}" + (f", {decision}" if decision else "")
