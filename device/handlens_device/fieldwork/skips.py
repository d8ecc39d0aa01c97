"""Intervals that were passed over, and why.

Each is a line in the note of a scan beside it, so it syncs, and reaches the tablet and exported tables.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from handlens.store.records import Entry
from handlens.store.scans import ScanStore

REASONS = ("core lost", "empty or not sampled", "taken for assay", "too wet or broken", "another reason")
_LINE = re.compile(r"^Skipped (\d+(?:\.\d+)?)-(\d+(?:\.\d+)?) m: (.+)$", re.MULTILINE)
_WAITING = "skips that wait for a scan"


class Skip(NamedTuple):
    from_mm: int
    to_mm: int
    reason: str

    def __str__(self) -> str:
        return f"Skipped {self.from_mm / 1000:.10g}-{self.to_mm / 1000:.10g} m: {self.reason}"


def skips_in(note: str) -> list[Skip]:
    return [_parse(line) for line in _LINE.finditer(note)]


def note_skips(store: ScanStore, entry: Entry, skips: Iterable[Skip]) -> None:
    """Add skips to a scan's note. One that goes on from the last, for the same reason, lengthens its line."""
    note = entry.note
    for skip in skips:
        last = next(reversed(skips_in(note)), None)
        if last and (last.to_mm, last.reason) == (skip.from_mm, skip.reason) and str(last) in note:
            note = note.replace(str(last), str(last._replace(to_mm=skip.to_mm)))
        elif skip not in skips_in(note):
            note = "\n".join(filter(None, [note, str(skip)]))
    if note != entry.note:
        store.edit(entry.id, "an interval was skipped", note=note)


def shifted_note(note: str, from_mm: int, by_mm: int) -> str:
    """The note with its skips from `from_mm` on moved, as the scans around them are."""

    def shift(line: re.Match[str]) -> str:
        skip = _parse(line)
        return str(Skip(skip.from_mm + by_mm, skip.to_mm + by_mm, skip.reason)) if skip.from_mm >= from_mm else line[0]

    return _LINE.sub(shift, note)


def hold_skips(store: ScanStore, hole: str, skips: Iterable[Skip]) -> None:
    """Keep skips for a hole's next scan, where it has none above them."""
    waiting = store.recall(_WAITING) or {}
    store.remember(_WAITING, waiting | {hole: [*waiting.get(hole, []), *skips]})


def release_skips(store: ScanStore, hole: str) -> list[Skip]:
    """Return and forget the skips that were held for a hole."""
    waiting = store.recall(_WAITING) or {}
    if held := waiting.pop(hole, []):
        store.remember(_WAITING, waiting)
    return [Skip(*skip) for skip in held]


def _parse(line: re.Match[str]) -> Skip:
    return Skip(round(1000 * float(line[1])), round(1000 * float(line[2])), line[3])
