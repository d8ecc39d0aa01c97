"""Renaming a stored hole, and joining it with another."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from handlens.errors import InputError
from handlens.store import hole_work
from handlens.store.edits import add_edits, edit_of_label
from handlens.store.hole_names import given_name
from handlens.store.labels import LONGEST_NAME, check_name, known_spelling
from handlens.store.scans import ScanStore
from handlens.store.seals import Row, sound
from handlens.store.search import COUNTS

_RENAMED, _JOINED, _TO_HERE = "the hole was renamed", "the hole was joined to another", ", down to this scan"


def all_hole_names(store: ScanStore) -> list[str]:
    """The name of every hole, even one none of whose scans counts."""
    return [
        name for (name,) in store.query("SELECT DISTINCT shown_hole FROM scans WHERE shown_hole NOT NULL ORDER BY 1")
    ]


def namesakes(store: ScanStore) -> dict[str, list[str]]:
    """By the name that several stores have given different holes, the names that those are shown under."""
    found: dict[str, list[str]] = {}
    with store.reading() as connection:
        for shown in all_hole_names(store):
            found.setdefault(given_name(connection, shown) or shown, []).append(shown)
    return {given: names for given, names in found.items() if len(names) > 1}


def describe_holes(store: ScanStore) -> list[str]:
    """A line for each hole, with what tells it from another of its name."""
    rows = store.query(
        "SELECT shown_hole, count(*), min(from_m), max(to_m), date(min(taken_at), 'localtime'), "
        "group_concat(DISTINCT (SELECT model || ' ' || serial_number FROM instruments WHERE id = instrument)), "
        f"min(simulated) FROM scans WHERE shown_hole NOT NULL AND {COUNTS} GROUP BY 1"
    )
    return [
        f"{name:16}  {top_m:g}-{base_m:g} m, {scans:,} scans from {day}, {instruments}{' [SIMULATED]' * simulated}"
        for name, scans, top_m, base_m, day, instruments, simulated in rows
    ]


def hole_named(store: ScanStore, typed: str) -> str:
    """The hole that a user means, in any letter case. A name that several holes share is refused."""
    name = known_spelling(typed, all_hole_names(store))
    shared = namesakes(store)
    if names := shared.get(known_spelling(name, shared)):
        raise InputError(f"several handhelds have a hole {typed}: choose {' or '.join(names)}")
    return name


def rename_hole(store: ScanStore, name: str, new_name: str) -> int:
    """Give a hole a name that no other has, and return how many scans it holds. Contacts and domains go with it."""
    check_name(new_name := new_name.strip(), "a hole's name")
    with store.writing():
        others = {other.casefold() for other in set(all_hole_names(store)) - {_existing(store, name)}}
        if any(new_name.casefold() in (other, other.rpartition("@")[0]) for other in others):
            raise InputError(f"there is already a hole {new_name}: join the two if they are one")
        return _move(store, _scans_of(store, name), new_name)


def join_holes(store: ScanStore, names: Sequence[str]) -> str:
    """Make holes one, under the name that the first was given, and return the name that it is shown under."""
    with store.writing() as connection:
        if len({_existing(store, name) for name in names}) < 2:
            raise InputError("name two different holes to join")
        given = given_name(connection, names[0]) or names[0]
        # Read before any is moved, which may change how the others are shown.
        scans = [scan for name in names for scan in _scans_of(store, name)]
        _move(store, scans, given, _JOINED)
        one_of_each = {scan["origin"]: scan["id"] for scan in scans}
        if len(one_of_each) > 1:
            shown = {store.entry(scan_id).place.hole or given for scan_id in one_of_each.values()}
            hole_work.set_joined(connection, shown, sorted(one_of_each))
        return store.entry(scans[0]["id"]).place.hole or given


def name_on_handheld(store: ScanStore, name: str, origin: str) -> str:
    """The name under which the handheld of this origin can add scans to a hole."""
    with store.reading() as connection:
        given = given_name(connection, name) or name
    if store.query("SELECT 1 FROM scans WHERE hole = ? AND origin = ? AND shown_hole != ?", [given, origin, name]):
        raise InputError(f"this handheld has another hole named {given}: rename one of the two first")
    return given


def share_hole(store: ScanStore, scan_id: str, origin: str) -> None:
    """Let the handheld of this origin add to a scan's hole, and not start another of its name."""
    with store.writing() as connection:
        name = store.entry(scan_id).place.hole
        if name and origin and origin not in (origins := origins_of(store, name)):
            hole_work.set_joined(connection, [name], sorted({*origins, origin}))


def origins_of(store: ScanStore, name: str) -> set[str]:
    """The stores that took this hole's scans."""
    return {one for (one,) in store.query("SELECT DISTINCT origin FROM scans WHERE shown_hole = ?", [name])}


def is_joined(store: ScanStore, name: str) -> bool:
    """Whether several handhelds took this hole."""
    return len(origins_of(store, name)) > 1


def part_hole(store: ScanStore, name: str) -> None:
    """Undo the joining of several handhelds' holes."""
    with store.writing() as connection:
        if not is_joined(store, _existing(store, name)):
            raise InputError(f"one handheld took all of {name}, so there is nothing to part")
        hole_work.set_joined(connection, [name], None)


def renames_a_hole(edit: object) -> bool:
    """Whether this row of `edits` is the last of those that rename a handheld's hole."""
    return isinstance(edit, dict) and edit.get("reason") in (_RENAMED + _TO_HERE, _JOINED + _TO_HERE)


@contextmanager
def following_renames(store: ScanStore, edits: Sequence[Row]) -> Iterator[dict[str, str]]:
    """Finish, after a handheld has merged these edits, the renaming of holes that it has since added scans to.

    The dictionary then gives each old name's new one.
    """
    renamed: dict[str, str] = {}
    with store.writing():
        pending = []
        for edit in filter(renames_a_hole, edits):
            for hole, sequence in store.query("SELECT hole, sequence FROM scans WHERE id = ?", [str(edit.get("scan"))]):
                later = "SELECT id FROM scans WHERE hole = ? AND origin = ? AND sequence > ?"
                pending.append((edit, hole, {one for (one,) in store.query(later, [hole, store.origin, sequence])}))
        yield renamed
        for edit, old_name, unseen in pending:
            [(new_name,)] = store.query("SELECT hole FROM scans WHERE id = ?", [edit["scan"]])
            if new_name in (old_name, None) or old_name in renamed or old_name is None:
                continue  # as when another client has made the same change before
            moving = [scan for scan in _given(store, old_name) if scan["id"] in unseen]
            there = _given(store, new_name)
            moved = [scan for scan in there if _was_renamed(store, scan["id"])]
            if edit["reason"].startswith(_RENAMED) and len(moved) < len(there):
                # The client had not seen that the handheld has a hole of the new name.
                new_name, moving = f"{new_name} (was {old_name})"[:LONGEST_NAME], moving + moved
            _move(store, moving, new_name)
            renamed[old_name] = new_name


def _given(store: ScanStore, hole: str) -> list[sqlite3.Row]:
    return store.query("SELECT * FROM scans WHERE hole = ? AND origin = ?", [hole, store.origin])


def _was_renamed(store: ScanStore, scan_id: str) -> bool:
    return any(edit.reason.startswith((_RENAMED, _JOINED)) for edit in store.edits(scan_id))


def _existing(store: ScanStore, name: str) -> str:
    if name not in all_hole_names(store):
        raise InputError(f"there is no hole {name}")
    return name


def _scans_of(store: ScanStore, name: str) -> list[sqlite3.Row]:
    with store.reading() as connection:
        return [sound("scans", row) for row in connection.execute("SELECT * FROM scans WHERE shown_hole = ?", [name])]


def _move(store: ScanStore, scans: Sequence[sqlite3.Row], new_name: str, reason: str = _RENAMED) -> int:
    """Give scans another hole. The newest of each handheld comes last, and its reason tells that one to follow."""
    scans = sorted(scans, key=lambda scan: scan["sequence"])
    newest = {scan["origin"]: scan["id"] for scan in scans}
    with store.writing() as connection:
        edits = []
        for scan in scans:
            interval = [new_name, scan["from_m"], scan["to_m"], scan["role"]]
            why = reason + _TO_HERE * (scan["id"] == newest[scan["origin"]])
            edits += edit_of_label(connection, scan, "interval", interval, why)
        add_edits(connection, edits)
    return len(scans)
