"""Writing and reading rows with a seal, which shows whether a row is still as it was written.

SQLite notices damage to its own structure, but not a flipped bit in a value. A seal is the CRC-32 of a row's values.
"""

import hashlib
import json
import math
import sqlite3
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from operator import itemgetter
from typing import Any, TypeVar
from zlib import crc32

from handlens.store.errors import BadRowError
from handlens.store.schema import RECORD_TABLES, columns

Row = dict[str, Any]
_AnyRow = TypeVar("_AnyRow", Row, sqlite3.Row)
# Worked out from other rows, so that a repair can make them again.
_UNSEALED = ("seal", "status", "minerals", "shown_hole")


@cache
def _sealed_columns(table: str) -> tuple[list[str], list[str], Callable[[Any], tuple[Any, ...]]]:
    """A table's sealed columns that hold real numbers, those that hold blobs, and a getter of all but the blobs."""
    kinds = {name: kind for name, kind in columns()[table].items() if name not in _UNSEALED}
    reals, blobs = ([name for name in kinds if kinds[name] == kind] for kind in ("REAL", "BLOB"))
    return reals, blobs, itemgetter(*(name for name in kinds if name not in blobs))


def seal_of(table: str, row: Row | sqlite3.Row) -> int:
    """The seal of a row whose values are as SQLite gives them back."""
    _, blobs, others = _sealed_columns(table)
    seal = crc32("\0".join([table, *map(str, others(row))]).encode())
    for name in blobs:
        seal = crc32(row[name], seal)
    return seal


def as_stored(table: str, row: Mapping[str, Any]) -> Row:
    """A row with its real numbers as SQLite gives them back: floats, with no NaN and no negative zero."""
    stored = dict(row)
    for name in _sealed_columns(table)[0]:
        if (value := stored[name]) is not None:
            stored[name] = None if math.isnan(value) else float(value) + 0.0
    return stored


def is_sound(table: str, row: Row | sqlite3.Row) -> bool:
    try:
        return bool(row["seal"] == seal_of(table, row))
    except (TypeError, LookupError):  # damage to a value's type or to a column's name
        return False


def sound(table: str, row: _AnyRow | None) -> _AnyRow:
    """Return a row that must be there, after checking its seal."""
    if row is None:
        raise BadRowError(f"one of its {table} is missing")
    if not is_sound(table, row):
        raise BadRowError(f"one of its {table} has changed since it was written")
    return row


def held(connection: sqlite3.Connection, table: str, ids: Iterable[str]) -> set[str]:
    """Those of these ids that the table has."""
    statement = f"SELECT id FROM {table} WHERE id IN (SELECT value FROM json_each(?))"
    return {found for (found,) in connection.execute(statement, [json.dumps(list(ids))])}


def insert(connection: sqlite3.Connection, table: str, rows: Sequence[Row]) -> list[Row]:
    """Add the rows whose ids are new, and return them. A record also gets its place among the store's changes."""
    known = held(connection, table, (row["id"] for row in rows)) if rows else ()
    new = list({row["id"]: row for row in rows if row["id"] not in known}.values())
    replace(connection, table, new, "INSERT")
    if table in RECORD_TABLES:
        connection.executemany("INSERT INTO changes (kind, record) VALUES (?, ?)", [(table, row["id"]) for row in new])
    return new


def replace(connection: sqlite3.Connection, table: str, rows: Sequence[Row], verb: str = "REPLACE") -> None:
    """Write rows with their seals. They all have the same columns."""
    if rows:
        names = [name for name in rows[0] if name != "seal"]
        values_of, stored = itemgetter(*names), (as_stored(table, row) for row in rows)
        connection.executemany(
            f"{verb} INTO {table} ({', '.join(names)}, seal) VALUES ({'?, ' * len(names)}?)",
            [(*values_of(row), seal_of(table, row)) for row in stored],
        )


def update(connection: sqlite3.Connection, table: str, row: sqlite3.Row, changes: Row) -> None:
    """Change a row that was read with its `rowid`. Its seal is checked first, or damage would be sealed in."""
    changes = changes | {"seal": seal_of(table, as_stored(table, dict(sound(table, row)) | changes))}
    assignments = ", ".join(f"{name} = ?" for name in changes)
    connection.execute(f"UPDATE {table} SET {assignments} WHERE rowid = ?", [*changes.values(), row["rowid"]])


def digest_of(part: Row) -> str:
    """The id of a part, from its other columns."""
    return hashlib.sha256(json.dumps(part, sort_keys=True, default=bytes.hex).encode()).hexdigest()[:32]
