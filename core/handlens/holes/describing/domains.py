"""A logged hole: its domains, and the contacts between them."""

from dataclasses import dataclass

from handlens.arrays import Bools, Floats
from handlens.holes.contacts import Contact
from handlens.holes.describing.advice import Advice
from handlens.holes.describing.changes import BandChange
from handlens.holes.finding.search import ContactSearch
from handlens.holes.hole import Hole
from handlens.identification.answer import Answer


@dataclass(frozen=True, eq=False)
class Domain:
    from_m: float
    to_m: float
    rows: range  # its intervals in the hole
    unsampled_m: float
    spectrum: Floats  # the mean of its sound samples, clear of gradual contacts
    answer: Answer | None


@dataclass(frozen=True)
class Change:
    summary: str  # such as "kaolinite to white mica; Al-OH +6 nm"
    bands: list[BandChange]


@dataclass(frozen=True, eq=False)
class HoleLog:
    """`changes` has one item per contact. `flags` and `intervals` have one value per interval of the hole."""

    search: ContactSearch
    contacts: list[Contact]
    changes: list[Change]
    domains: list[Domain]
    flags: dict[str, Bools]
    advice: list[Advice]
    intervals: list[Answer] | None

    @property
    def hole(self) -> Hole:
        return self.search.hole
