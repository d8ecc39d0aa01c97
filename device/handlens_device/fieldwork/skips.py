"""Writing down the intervals that were passed over. `handlens.store.skips` reads them."""

from collections.abc import Iterable

from handlens.store.records import Entry
from handlens.store.scans import ScanStore
from handlens.store.skips import Skip, skips_in

REASONS = ("core lost", "empty or not sampled", "taken for assay", "too wet or broken", "another reason")
_WAITING = "skips that wait for a scan"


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


def rename_held_skips(store: ScanStore, new_names: dict[str, str]) -> None:
    for name, new_name in new_names.items():
        if held := release_skips(store, name):
            hold_skips(store, new_name, held)
