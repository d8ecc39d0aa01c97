"""What the geologist decided about a hole's contacts and domains.

Decisions are kept by depth, and not by a place in one scan's result, so they outlast new samples and other methods.
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

import numpy as np

from handlens.errors import InputError
from handlens.holes.contacts import PLACED, Contact
from handlens.holes.intervals import Intervals, metres, span

FORMAT_VERSION = 1
# A unit is at least two samples thick, so a peak that comes back one sample away is still the same contact.
_DRIFT_SAMPLES = 1
_DRIFT_M = 0.05  # for dense core


@dataclass(frozen=True)
class Fixed:
    """A contact that stays whatever the scan finds."""

    decision: str  # "accepted", "moved" or "added"
    contact: Contact  # its `index` is worked out anew for each state of the hole
    found_m: float | None  # where the scan had put it


@dataclass(frozen=True)
class Named:
    from_m: float
    to_m: float
    name: str


@dataclass(frozen=True)
class Decisions:
    fixed: tuple[Fixed, ...] = ()
    rejected_m: tuple[float, ...] = ()
    names: tuple[Named, ...] = ()

    def applied(self, hole: Intervals, candidates: Sequence[Contact], shown: Sequence[Contact]) -> list[Contact]:
        """The fixed contacts, and those of the `shown` candidates that have not been settled, by depth."""
        settled_m = [*self.rejected_m, *(one.found_m for one in self.fixed if one.found_m is not None)]
        settled = {_same_contact(hole, candidates, depth_m) for depth_m in settled_m}
        by_index = {contact.index: contact for contact in shown if contact not in settled}
        for one in self.fixed:
            # One with no sample on a side waits until there is.
            if 0 < (index := _index_at(hole, one.contact.depth_m)) < len(hole):
                character = one.contact.character if one.decision == "accepted" else PLACED
                by_index[index] = replace(one.contact, index=index, character=character)
        return [by_index[index] for index in sorted(by_index)]

    def decision_on(self, contact: Contact) -> str:
        """What was decided on a contact: "accepted", "moved", "added", or "" if nothing was."""
        one = self._fixed_as(contact)
        return one.decision if one else ""

    def name_of(self, from_m: float, to_m: float) -> str:
        """The name of the domain at these depths. Each part of a split one keeps it, and joined ones show all."""
        names = [
            named.name
            for named in self.names
            if min(to_m, named.to_m) - max(from_m, named.from_m) > min(to_m - from_m, named.to_m - named.from_m) / 2
        ]
        return " / ".join(dict.fromkeys(names))

    def accept(self, *contacts: Contact) -> Self:
        new = [Fixed("accepted", contact, contact.depth_m) for contact in contacts if not self._fixed_as(contact)]
        return replace(self, fixed=(*self.fixed, *new))

    def reject(self, contact: Contact) -> Self:
        one = self._fixed_as(contact)
        found_m = one.found_m if one else contact.depth_m
        rejected_m = self.rejected_m if found_m is None else tuple(sorted({*self.rejected_m, found_m}))
        return replace(self.release(contact), rejected_m=rejected_m)

    def release(self, contact: Contact) -> Self:
        """Leave a fixed contact to the scan again."""
        return replace(self, fixed=tuple(one for one in self.fixed if one is not self._fixed_as(contact)))

    def restore(self, rejected_m: float) -> Self:
        return replace(self, rejected_m=tuple(depth_m for depth_m in self.rejected_m if depth_m != rejected_m))

    def add(self, hole: Intervals, depth_m: float) -> Self:
        return replace(self, fixed=(*self.fixed, Fixed("added", self._placed(hole, depth_m), None)))

    def move(self, hole: Intervals, contact: Contact, depth_m: float) -> Self:
        """Move a contact to a depth. The names on either side follow it."""
        one, others = self._fixed_as(contact), self.release(contact)
        found_m = one.found_m if one else contact.depth_m
        moved = Fixed("added" if found_m is None else "moved", others._placed(hole, depth_m), found_m)
        follow = {contact.depth_m: moved.contact.depth_m}
        names = [Named(follow.get(n.from_m, n.from_m), follow.get(n.to_m, n.to_m), n.name) for n in self.names]
        return replace(others, fixed=(*others.fixed, moved), names=tuple(n for n in names if n.from_m < n.to_m))

    def name(self, from_m: float, to_m: float, name: str) -> Self:
        """Name these depths, or clear them with an empty name."""
        parts = [Named(from_m, to_m, name.strip())]
        for old in self.names:
            parts += [replace(old, to_m=min(old.to_m, from_m)), replace(old, from_m=max(old.from_m, to_m))]
        names = sorted((part for part in parts if part.name and part.from_m < part.to_m), key=lambda n: n.from_m)
        return replace(self, names=tuple(names))

    def to_dict(self) -> dict[str, Any]:
        return {"format": FORMAT_VERSION, **asdict(self)}

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> Self:
        if saved["format"] != FORMAT_VERSION:
            raise InputError(f"the decisions on this hole have format {saved['format']}: update Handlens")
        return cls(
            tuple(Fixed(one["decision"], Contact(**one["contact"]), one["found_m"]) for one in saved["fixed"]),
            tuple(saved["rejected_m"]),
            tuple(Named(**named) for named in saved["names"]),
        )

    def _fixed_as(self, contact: Contact) -> Fixed | None:
        return next((one for one in self.fixed if one.contact.depth_m == contact.depth_m), None)

    def _placed(self, hole: Intervals, depth_m: float) -> Contact:
        """A contact that was seen in the rock, and so has no uncertainty of the scan's."""
        index = _index_at(hole, depth_m)
        if not 0 < index < len(hole):
            scanned = span(hole.from_m[0], hole.to_m[-1])
            raise InputError(f"a contact needs a sample above and below it, and the scans cover {scanned}")
        for one in self.fixed:
            if _index_at(hole, one.contact.depth_m) == index:
                raise InputError(f"no sample lies between this and your contact at {metres(one.contact.depth_m)} m")
        depth_m = round(depth_m, 3)
        return Contact(depth_m, 0.0, 1.0, "sharp", depth_m, depth_m, index)


def _index_at(hole: Intervals, depth_m: float) -> int:
    """The first interval below a depth. One that the depth cuts belongs to the side that holds most of it."""
    return int(np.searchsorted(hole.middle_m, round(depth_m, 3)))


def _same_contact(hole: Intervals, candidates: Sequence[Contact], depth_m: float) -> Contact | None:
    index = _index_at(hole, depth_m)
    near = [
        one
        for one in candidates
        if abs(one.index - index) <= _DRIFT_SAMPLES or one.top_m - _DRIFT_M <= depth_m <= one.base_m + _DRIFT_M
    ]
    return min(near, key=lambda contact: abs(contact.depth_m - depth_m), default=None)
