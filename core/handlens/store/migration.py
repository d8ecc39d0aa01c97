"""Bringing a store of format 1 to format 2, inside the caller's transaction: a kill leaves one or the other."""

import json
import sqlite3
from collections.abc import Iterable

from handlens.store import hole_names, hole_work
from handlens.store.rows import keep_spares
from handlens.store.schema import SEALED_TABLES, change_layout, columns
from handlens.store.seals import Row, seal_of
from handlens.store.unsealed import looks_sound


def from_format_1(connection: sqlite3.Connection) -> None:
    change_layout(connection, 2)
    connection.execute("UPDATE store SET format = 2")
    for table in SEALED_TABLES:
        _seal(connection, table)
    shared = "SELECT DISTINCT instrument, dark, white, panel, calibration FROM"
    keep_spares(connection, connection.execute(f"{shared} scans UNION {shared} wavelength_checks").fetchall())
    hole_names.name_holes(connection, [hole for (hole,) in connection.execute("SELECT DISTINCT hole FROM scans")])
    adopt_tablet_choices(connection, connection.execute("SELECT * FROM state WHERE seal NOT NULL").fetchall())


def adopt_tablet_choices(connection: sqlite3.Connection, state: Iterable[Row | sqlite3.Row]) -> None:
    """Turn the choices about holes that format 1 kept among these rows of `state`, and never synced, into edits."""
    for row in state:
        kind, found, hole = row["name"].partition("hole ")
        if found and kind in ("", "practice "):
            choices = json.loads(row["value"])
            items = hole_work.items_of(choices["detail"], choices["paper"], choices["decisions"])
            # They were made on all the scans of that name, which may now be several holes.
            shown = "SELECT DISTINCT shown_hole FROM scans WHERE hole = ? AND simulated = ?"
            for (part,) in connection.execute(shown, [hole, bool(kind)]).fetchall():
                key = hole_work.HoleKey(part, bool(kind))
                hole_work.save(connection, key, items - hole_work.items_of(*hole_work.recall(connection, key)), set())


def _seal(connection: sqlite3.Connection, table: str) -> None:
    """Seal a table's rows. One that is already damaged gets no seal, and so is noticed."""
    names = list(columns(2)[table])

    def seal(*values: object) -> int | None:
        row = dict(zip(names, values, strict=True))
        return seal_of(table, row) if looks_sound(table, row) else None

    connection.create_function("seal_for", len(names), seal)
    connection.execute(f"UPDATE {table} SET seal = seal_for({', '.join(names)})")
