"""Keeping apart the holes that several handhelds have given one name, until someone joins them.

A scan's `hole` is the name that it was given. Its `shown_hole` adds the start of its store's origin, as in DH001@3f2a,
while another store uses that name too. Every store that has the same scans and edits shows the same names.
"""

import json
import sqlite3
from collections.abc import Iterable, Sequence

from handlens.store.seals import Row

JOINED = "hole_joined"  # the field of an edit whose value lists the origins that share one hole
_SHORTEST_MARK = 4


def short_origin(origin: str) -> str:
    """How a store is named in a hole's name and in exports."""
    return origin[:_SHORTEST_MARK]


def name_new_scans(connection: sqlite3.Connection, scans: Sequence[Row]) -> None:
    """Give scans that were just added their `shown_hole`."""
    ids_of: dict[tuple[str, str, int], list[str]] = {}
    for scan in scans:
        if scan["hole"] is not None:
            ids_of.setdefault((scan["hole"], scan["origin"], scan["simulated"]), []).append(scan["id"])
    for part, ids in ids_of.items():
        named = "SELECT shown_hole FROM scans WHERE hole = ? AND origin = ? AND simulated = ? AND shown_hole NOT NULL"
        if known := connection.execute(f"{named} LIMIT 1", part).fetchone():
            statement = "UPDATE scans SET shown_hole = ? WHERE id IN (SELECT value FROM json_each(?))"
            connection.execute(statement, [known[0], json.dumps(ids)])
        else:
            name_holes(connection, [part[0]])


def name_holes(connection: sqlite3.Connection, holes: Iterable[str | None]) -> None:
    """Work out again the `shown_hole` of every scan that was given one of these names."""
    for hole in set(holes) - {None}:
        parts = connection.execute("SELECT DISTINCT origin, simulated FROM scans WHERE hole = ?", [hole]).fetchall()
        leader_of = _leaders(connection, hole, [origin for origin, _ in parts])
        # A practice hole gives way to a real one, and needs no name of its own.
        rivals = {leader_of[origin] for origin, simulated in parts if not simulated} or set(leader_of.values())
        leaders = set(leader_of.values())
        short_will_do = len(set(map(short_origin, leaders))) == len(leaders)
        for origin, leader in leader_of.items():
            shown = f"{hole}@{short_origin(leader) if short_will_do else leader}" if len(rivals) > 1 else hole
            statement = "UPDATE scans SET shown_hole = ? WHERE hole = ? AND origin = ? AND shown_hole IS NOT ?"
            connection.execute(statement, [shown, hole, origin, shown])


def given_name(connection: sqlite3.Connection, shown: str | None) -> str | None:
    """The name that was given to the hole which is shown under this one, or this name if there is no such hole."""
    row = connection.execute("SELECT hole FROM scans WHERE shown_hole = ? LIMIT 1", [shown]).fetchone()
    return row[0] if row else shown


def _leaders(connection: sqlite3.Connection, hole: str | None, origins: list[str]) -> dict[str, str]:
    """For each origin, the first of those that it has been joined with, directly or through others."""
    joins = connection.execute(
        "SELECT edits.id, value, supersedes FROM edits INDEXED BY edits_of_holes CROSS JOIN scans ON scans.id = scan "
        "WHERE field GLOB 'hole_*' AND field = ? AND hole = ?",
        [JOINED, hole],
    ).fetchall()
    superseded = {edit_id for _, _, ids in joins for edit_id in json.loads(ids)}
    groups = {origin: {origin} for origin in origins}
    for edit_id, value, _ in joins:
        if edit_id not in superseded:
            joined = set[str]().union(*(groups.get(origin, {origin}) for origin in json.loads(value) or ()))
            groups |= dict.fromkeys(joined, joined)
    return {origin: min(groups[origin]) for origin in origins}
