"""Moving records between stores. Records are only ever added, so a page can be merged twice, or never finished."""

import base64
import json
import sqlite3
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from handlens.errors import InputError
from handlens.store import seals
from handlens.store.edits import add_edits
from handlens.store.errors import BadRowError
from handlens.store.labels import FIELDS_OF_FORMAT_1
from handlens.store.rows import add_answers, add_scans, keep_spares
from handlens.store.scans import ScanStore
from handlens.store.schema import FORMAT_VERSION, PARENTS, PART_TABLES, PARTS, RECORD_TABLES, columns
from handlens.store.seals import Row
from handlens.store.unsealed import check_row, looks_sound

Tables = dict[str, list[Row]]
# Small enough to get through a poor connection, and not to hold up the handheld's other threads.
RECORDS_PER_PAGE = 200
CHANGES_PER_OFFER = 5000
_OTHER_ORIGINS = "SELECT DISTINCT origin FROM scans WHERE origin < :own OR origin > :own"


class Cursor(NamedTuple):
    """A place in one store's changes. The record's id shows whether that store still has the same history."""

    number: int = 0
    record: str = ""


@dataclass
class Merged:
    """How many scans were new to a store, and which edits."""

    scans: int = 0
    edits: list[Row] = field(default_factory=list)


def changes_after(store: ScanStore, cursor: Cursor, reader_format: int = FORMAT_VERSION) -> dict[str, Any]:
    """The next page, as JSON values. A store that was wiped, repaired or restored since starts again from the first."""
    known = not cursor.number or bool(store.query("SELECT 1 FROM changes WHERE number = ? AND record = ?", cursor))
    start = cursor if known else Cursor()
    changes = store.query(
        "SELECT * FROM changes WHERE number > ? ORDER BY number LIMIT ?", [start.number, RECORDS_PER_PAGE]
    )
    end = Cursor(changes[-1]["number"], changes[-1]["record"]) if changes else start
    tables = page_of(store, [(row["kind"], row["record"]) for row in changes])
    if reader_format == 1 and "edits" in tables:  # which would refuse the page
        tables["edits"] = [edit for edit in tables["edits"] if edit["field"] in FIELDS_OF_FORMAT_1]
    remaining = store.last_change() - end.number
    return {
        "origin": store.origin,
        "other_origins": [] if remaining else [one for (one,) in store.query(_OTHER_ORIGINS, {"own": store.origin})],
        "format": FORMAT_VERSION,
        "restarted": not known,
        "cursor": list(end),
        "remaining": remaining,
        "tables": tables,
        "waiting": {} if remaining else waiting_page(store, store.origin),
    }


def page_of(store: ScanStore, records: Sequence[Sequence[str]]) -> Tables:
    """These records, each a table and an id, with the parts that they use. None leaves without its seal checked."""
    with store.reading() as connection:
        if any(kind not in RECORD_TABLES for kind, _ in records):
            raise BadRowError("one of its changes names no table")
        tables = {t: _rows(connection, t, {id_ for kind, id_ in records if kind == t}) for t in RECORD_TABLES}
        tables |= {table: _rows(connection, table, ids) for table, ids in _parts_used(tables).items()}
    return {table: rows for table, rows in tables.items() if rows}


def waiting_page(store: ScanStore, origin: str) -> Tables:
    """Some of the records that wait for their scan or a reading, with such parts of them as this store has.

    Of scans, only those that `origin` took are given.
    """
    tables: Tables = {}
    with store.reading() as connection:
        for row in connection.execute("SELECT * FROM waiting ORDER BY random() LIMIT ?", [RECORDS_PER_PAGE // 4]):
            record = json.loads(seals.sound("waiting", row)["record"])
            if "taken_at" not in record or record["origin"] == origin:
                tables.setdefault(row["kind"], []).append(record)
        for table, ids in _parts_used(tables).items():
            tables[table] = _rows(connection, table, seals.held(connection, table, ids))
    return {table: rows for table, rows in tables.items() if rows}


def changes_of_own(
    store: ScanStore, number: int, origin: str, others: Collection[str] = ()
) -> tuple[list[list[str]], int]:
    """The table and id of the next records that belong to the scans of `origin`, and the change that they reach.

    A handheld may also hold scans of `others`, as from a moved card. It is offered their answers and edits alone.
    """
    changes = store.query(
        "SELECT number, kind, record, coalesce("
        "(SELECT origin FROM wavelength_checks WHERE id = record AND kind = 'wavelength_checks'), "
        "(SELECT origin FROM scans WHERE id = CASE kind WHEN 'scans' THEN record "
        "WHEN 'answers' THEN (SELECT scan FROM answers WHERE id = record) "
        "ELSE (SELECT scan FROM edits WHERE id = record) END)) FROM changes WHERE number > ? ORDER BY number LIMIT ?",
        [number, CHANGES_PER_OFFER],
    )
    offer = [
        [kind, id_] for _, kind, id_, of in changes if of == origin or (of in others and kind in ("answers", "edits"))
    ]
    return offer, changes[-1][0] if changes else number


def lacking(store: ScanStore, offered: object) -> list[list[str]]:
    """Those of an offer's records that this store does not have."""
    if not (isinstance(offered, list) and len(offered) <= CHANGES_PER_OFFER and all(map(_names_a_record, offered))):
        raise InputError(f"offer up to {CHANGES_PER_OFFER:,} records, each as its table and its id")
    with store.reading() as connection:
        held = {t: seals.held(connection, t, (id_ for kind, id_ in offered if kind == t)) for t in RECORD_TABLES}
    return [[kind, id_] for kind, id_ in offered if id_ not in held[kind]]


def merge_page(store: ScanStore, tables: object, *, was_sealed: bool = True) -> Merged:
    """Add a handheld's page. Records whose scan or parts are not here are passed over.

    So are rows that look damaged, where the handheld is of format 1 and so could check no seals.
    """
    decoded = _decoded(tables)
    if not was_sealed:
        decoded = {table: [row for row in rows if looks_sound(table, row)] for table, rows in decoded.items()}
    with store.writing() as connection:
        return add_records(connection, decoded)


def merge_own(store: ScanStore, tables: object) -> Merged:
    """Add what a client sends a handheld: edits and answers, and scans that the handheld took and has lost."""
    decoded = _decoded(tables)
    # A scan that waited too long for the store would not be saved.
    if sum(len(decoded[table]) for table in RECORD_TABLES) > RECORDS_PER_PAGE:
        raise InputError(f"send {RECORDS_PER_PAGE} edits or other records at most at a time")
    if any(row["origin"] != store.origin for row in decoded["scans"] + decoded["wavelength_checks"]):
        raise InputError("a handheld takes back only the scans that it took")
    for table, rows in decoded.items():
        for row in rows:
            check_row(table, row)
    with store.writing() as connection:
        return add_records(connection, decoded)


def add_records(connection: sqlite3.Connection, tables: Mapping[str, list[Row]], *, may_wait: bool = False) -> Merged:
    """Add rows, and then the waiting ones that they complete. With `may_wait`, incomplete ones wait in their turn."""
    merged = _add(connection, tables, may_wait)
    if not may_wait:
        waiting: Tables = {}
        for row in connection.execute("SELECT * FROM waiting").fetchall():
            waiting.setdefault(row["kind"], []).append(json.loads(seals.sound("waiting", row)["record"]))
        if waiting:
            completed = _add(connection, waiting, may_wait=False)
            merged = Merged(merged.scans + completed.scans, merged.edits + completed.edits)
            for table in waiting:
                connection.execute(f"DELETE FROM waiting WHERE EXISTS (SELECT 1 FROM {table} WHERE id = waiting.id)")
    return merged


def _add(connection: sqlite3.Connection, tables: Mapping[str, list[Row]], may_wait: bool) -> Merged:
    merged = Merged()
    for table in PART_TABLES:
        seals.insert(connection, table, tables.get(table, []))
    for table in RECORD_TABLES:
        rows, orphans = _split_by_parents(connection, table, tables.get(table, []))
        if table == "scans":
            merged.scans = len(add_scans(connection, rows))
        elif table == "wavelength_checks":
            keep_spares(connection, seals.insert(connection, table, rows))
        elif table == "answers":
            add_answers(connection, rows)
        else:
            merged.edits = add_edits(connection, rows)
        if may_wait:
            kept = [{"id": row["id"], "kind": table, "record": json.dumps(row)} for row in orphans]
            seals.insert(connection, "waiting", kept)
    return merged


def _split_by_parents(connection: sqlite3.Connection, table: str, rows: list[Row]) -> tuple[list[Row], list[Row]]:
    """The rows that refer only to rows which this store has, and the others."""
    absent: set[str] = set()
    for column, parent in PARENTS[table].items() if rows else ():
        wanted = {row[column] for row in rows} - {None}
        absent |= wanted - seals.held(connection, parent, wanted)
    if not absent:
        return rows, []
    orphans = {row["id"]: row for row in rows if absent.intersection(map(row.get, PARENTS[table]))}
    return [row for row in rows if row["id"] not in orphans], list(orphans.values())


def _parts_used(tables: Tables) -> dict[str, set[str]]:
    used: dict[str, set[str]] = {table: set() for table in PART_TABLES}
    for column, table in PARTS.items():
        used[table] |= {row[column] for row in (*tables.get("scans", ()), *tables.get("wavelength_checks", ()))}
    return {table: set(filter(None, ids)) for table, ids in used.items()}


def _rows(connection: sqlite3.Connection, table: str, ids: Collection[str]) -> list[Row]:
    statement = f"SELECT * FROM {table} WHERE id IN (SELECT value FROM json_each(?)) ORDER BY rowid"
    rows = connection.execute(statement, [json.dumps(list(ids))]).fetchall() if ids else []
    if len(rows) < len(ids):
        raise BadRowError(f"one of its {table} is missing")
    names = list(columns()[table])
    plain = [seals.sound(table, dict(zip(names, row, strict=False))) for row in rows]
    for column in names[len(columns(1)[table]) :]:  # what later formats have added is each store's own
        for row in plain:
            del row[column]
    for column in _blobs(table):
        for row in plain:
            row[column] = base64.b64encode(row[column]).decode()
    return plain


def _decoded(tables: object) -> Tables:
    """Rows as they were sent, with their blobs as bytes. Each table's own columns, and only those, reach SQL."""
    if not isinstance(tables, dict):
        raise InputError("the records must be a list for each table")
    decoded = {}
    for table in (*PART_TABLES, *RECORD_TABLES):
        rows, kinds, blobs = tables.get(table, []), columns(1)[table], _blobs(table)
        if not (isinstance(rows, list) and all(isinstance(row, dict) and row.keys() == kinds.keys() for row in rows)):
            raise InputError(f"the {table} must be a list, and each must have the fields {', '.join(kinds)}")
        try:
            decoded[table] = [row | {column: base64.b64decode(row[column]) for column in blobs} for row in rows]
        except (TypeError, ValueError) as error:
            raise InputError(f"one of the {table} is malformed: {error}") from error
    return decoded


def _blobs(table: str) -> list[str]:
    return [column for column, kind in columns(1)[table].items() if kind == "BLOB"]


def _names_a_record(item: object) -> bool:
    return isinstance(item, list) and len(item) == 2 and item[0] in RECORD_TABLES and isinstance(item[1], str)
