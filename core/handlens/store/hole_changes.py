"""Renaming a stored hole, and joining it with another."""

import sqlite3
from collections.abc import Sequence

from handlens.errors import InputError
from handlens.store import hole_work
from handlens.store.edits import add_edits, edit_of_label
from handlens.store.hole_names import RENAMED, given_name
from handlens.store.labels import check_name, known_spelling
from handlens.store.scans import ScanStore
from handlens.store.seals import sound
from handlens.store.search import COUNTS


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
        _move(store, scans, given)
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
        origins = {one for (one,) in store.query("SELECT DISTINCT origin FROM scans WHERE shown_hole = ?", [name])}
        if name and origin and origin not in origins:
            hole_work.set_joined(connection, [name], sorted({*origins, origin}))


def part_hole(store: ScanStore, name: str) -> None:
    """Undo the joining of several handhelds' holes."""
    with store.writing() as connection:
        if len(store.query("SELECT DISTINCT origin FROM scans WHERE shown_hole = ?", [_existing(store, name)])) < 2:
            raise InputError(f"one handheld took all of {name}, so there is nothing to part")
        hole_work.set_joined(connection, [name], None)


def _existing(store: ScanStore, name: str) -> str:
    if name not in all_hole_names(store):
        raise InputError(f"there is no hole {name}")
    return name


def _scans_of(store: ScanStore, name: str) -> list[sqlite3.Row]:
    with store.reading() as connection:
        return [sound("scans", row) for row in connection.execute("SELECT * FROM scans WHERE shown_hole = ?", [name])]


def _move(store: ScanStore, scans: Sequence[sqlite3.Row], new_name: str) -> int:
    with store.writing() as connection:
        intervals = ((scan, [new_name, scan["from_m"], scan["to_m"], scan["role"]]) for scan in scans)
        edits = [edit_of_label(connection, scan, "interval", interval, RENAMED) for scan, interval in intervals]
        add_edits(connection, [edit for one in edits for edit in one])
    return len(scans)
