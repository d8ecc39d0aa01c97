"""Edits to a scan that can be undone, and that lose nothing which a sync brought in meanwhile."""

from dataclasses import dataclass, replace
from typing import Any

from handlens.spectra.place import Role
from handlens.store.edits import NOTE_SEPARATOR
from handlens.store.hole_work import HoleKey, hand_over
from handlens.store.records import Entry, Standing
from handlens.store.scans import ScanStore
from handlens.store.search import Search
from handlens_companion.work.attachments import move_attachments


@dataclass(frozen=True)
class Edited:
    """An edited scan, the labels that undo the edit, and how many scans are newly at the same depths."""

    entry: Entry
    undo: dict[str, Any]
    overlapped: int


def edit_scan(store: ScanStore, seen: Entry, labels: dict[str, Any]) -> Edited:
    """Apply `labels`, which are keywords of `ScanStore.edit`, and keep what has changed since the scan was `seen`."""
    with store.writing():
        now, labels = store.entry(seen.id), dict(labels)
        if "note" in labels and now.note != seen.note:
            labels["note"] = NOTE_SEPARATOR.join(filter(None, dict.fromkeys([labels["note"], now.note])))
        if "tags" in labels:
            chosen, shown = set(labels["tags"]), set(seen.tags)
            labels["tags"] = (set(now.tags) | (chosen - shown)) - (shown - chosen)
        if "place" in labels:
            changed = {name: value for name, value in vars(labels["place"]).items() if value != vars(seen.place)[name]}
            labels["place"] = replace(now.place, **changed)
            if changed.get("hole"):
                labels["place"] = replace(labels["place"], hole=known_spelling(store, changed["hole"]))
            if now.place.hole and labels["place"].hole != now.place.hole:
                _leave_hole(store, HoleKey(now.place.hole, now.simulated), now.id)
        store.edit(seen.id, "edited on a tablet", **labels)
        after = store.entry(seen.id)
    undo = {name: getattr(now, name) for name in labels.keys() - {"settle"}}
    return Edited(after, undo, len(_beside(store, after) - _beside(store, now)))


def known_spelling(store: ScanStore, hole: str) -> str:
    """The stored name of a hole that may have been typed in another case."""
    known = store.hole_names()
    return hole if hole in known else next((old for old in known if old.casefold() == hole.casefold()), hole)


def _leave_hole(store: ScanStore, hole: HoleKey, scan_id: str) -> None:
    """Keep with a hole the decisions, collar and attachments that are tied to one of its scans."""
    with store.writing() as connection:
        if heir_id := hand_over(connection, hole, scan_id):
            move_attachments(store, scan_id, heir_id)


def _beside(store: ScanStore, entry: Entry) -> set[str]:
    place = entry.place
    if place.hole is None or place.role is not Role.PRIMARY or entry.standing is not Standing.KEPT:
        return set()
    search = Search(hole=place.hole, from_m=place.from_m, to_m=place.to_m, counting=True)
    return {other.id for other in store.entries(search)} - {entry.id}
