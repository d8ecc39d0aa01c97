"""Intervals of a hole that were passed over, and why.

Each is a line in the note of a scan beside it, so it syncs, and reaches the tablet and exported tables.
"""

import re
from typing import NamedTuple

from handlens.store.scans import ScanStore
from handlens.store.search import COUNTS

_LINE = re.compile(r"^Skipped (\d{1,9}(?:\.\d+)?)-(\d{1,9}(?:\.\d+)?) m: (.+)$", re.MULTILINE)


class Skip(NamedTuple):
    from_mm: int
    to_mm: int
    reason: str

    def __str__(self) -> str:
        return f"Skipped {self.from_mm / 1000:.10g}-{self.to_mm / 1000:.10g} m: {self.reason}"


def skips_in(note: str) -> list[Skip]:
    return [_parse(line) for line in _LINE.finditer(note)]


def shifted_note(note: str, from_mm: int, by_mm: int) -> str:
    """The note with its skips from `from_mm` on moved, as the scans around them are."""

    def shift(line: re.Match[str]) -> str:
        skip = _parse(line)
        return str(Skip(skip.from_mm + by_mm, skip.to_mm + by_mm, skip.reason)) if skip.from_mm >= from_mm else line[0]

    return _LINE.sub(shift, note)


def skipped_intervals(store: ScanStore, hole: str) -> list[Skip]:
    """The depths of a hole that were skipped and still have no scan, from the top down and without overlaps."""
    # A rescan takes over the skips of the scan that it replaces. A discarded scan's still hold.
    notes = store.query(
        "SELECT note FROM scans WHERE shown_hole = ? AND standing != 'rescanned' AND instr(note, 'Skipped ') "
        "ORDER BY rowid DESC",
        [hole],
    )
    if not notes:
        return []
    scanned = store.query(f"SELECT DISTINCT from_m, to_m FROM scans WHERE shown_hole = ? AND {COUNTS}", [hole])
    taken = [(round(1000 * from_m), round(1000 * to_m)) for from_m, to_m in scanned]
    found: list[Skip] = []
    # Newest first, so that the later of two reasons for one depth holds.
    for skip in (skip for (note,) in notes for skip in reversed(skips_in(note))):
        found += _outside(skip, sorted([*taken, *(other[:2] for other in found)]))
    return sorted(found)


def _outside(skip: Skip, spans_mm: list[tuple[int, int]]) -> list[Skip]:
    """The parts of a skip that none of these sorted spans covers."""
    parts, top_mm = [], skip.from_mm
    for from_mm, to_mm in [*spans_mm, (skip.to_mm, skip.to_mm)]:
        if top_mm < (base_mm := min(from_mm, skip.to_mm)):
            parts.append(Skip(top_mm, base_mm, skip.reason))
        top_mm = max(top_mm, to_mm)
    return parts


def _parse(line: re.Match[str]) -> Skip:
    return Skip(round(1000 * float(line[1])), round(1000 * float(line[2])), line[3])
