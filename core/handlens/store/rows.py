"""A scan's labels and answers as table rows. Its spectra are in `parts`."""

import json
import sqlite3
from collections.abc import Sequence
from dataclasses import asdict, fields
from datetime import datetime
from typing import Any

from handlens.identification.answer import Answer
from handlens.spectra.place import Place, Position, Role
from handlens.store import seals
from handlens.store.hole_names import name_new_scans
from handlens.store.records import Entry, Standing, StoredAnswer
from handlens.store.schema import PARTS
from handlens.store.seals import Row

_PLACE_COLUMNS = ("sample_name", "hole", "from_m", "to_m", "role")
_POSITION_COLUMNS = [field.name for field in fields(Position)]

# A mean stops holding once an edit has parted its spots.
_HOLDS = """(mean_of = '[]' OR 1 >= (SELECT count(*) FROM (SELECT DISTINCT hole, from_m, to_m, role, standing
    FROM scans AS spot WHERE spot.id IN (SELECT value FROM json_each(mean_of)))))"""
LAST_ANSWER = f"FROM answers WHERE scan = scans.id ORDER BY {_HOLDS} DESC, revision DESC, id DESC LIMIT 1"
_NEWEST = (
    "SELECT coalesce(json_extract(answer, '$.status'), 'unanswered'), "
    f"coalesce(json_extract(answer, '$.minerals'), '[]') {LAST_ANSWER}"
)
_COPY_ANSWER = f"UPDATE scans SET (status, minerals) = ({_NEWEST})"
ANSWER_COPIED = f"""iif(EXISTS (SELECT 1 FROM answers WHERE scan = scans.id),
    (status, minerals) = ({_NEWEST}), (status, minerals) = ('unanswered', '[]'))"""
_UNANSWERED = {"status": "unanswered", "minerals": "[]"}
_UNLABELLED = {"note": "", "tags": "[]", "confirmed": "[]", "conflicts": "{}", **dict.fromkeys(_POSITION_COLUMNS)}


def place_row(place: Place) -> dict[str, Any]:
    return dict(zip(_PLACE_COLUMNS, asdict(place).values(), strict=True))


def read_place(row: sqlite3.Row) -> Place:
    return Place(row["sample_name"], row["shown_hole"], row["from_m"], row["to_m"], Role(row["role"]))


def entry_row(entry: Entry) -> dict[str, Any]:
    return {
        **_UNLABELLED,
        "id": entry.id,
        "origin": entry.origin,
        "sequence": entry.sequence,
        "taken_at": entry.taken_at.isoformat(),
        "time_source": entry.time_source,
        "simulated": int(entry.simulated),
        "standing": entry.standing,
        "faults": json.dumps(entry.faults),
        **place_row(entry.place),
        **(asdict(entry.position) if entry.position else {}),
    }


def read_entry(connection: sqlite3.Connection, row: sqlite3.Row) -> Entry:
    row = seals.sound("scans", row)
    found = connection.execute(f"SELECT * FROM answers WHERE scan = ? ORDER BY {_HOLDS}, revision, id", [row["id"]])
    answers = [(one["model"], one["answer"], one["mean_of"]) for one in found if seals.sound("answers", one)]
    statement = "SELECT * FROM instruments WHERE id = ?"
    instrument = seals.sound("instruments", connection.execute(statement, [row["instrument"]]).fetchone())
    return Entry(
        row["id"],
        row["origin"],
        row["sequence"],
        datetime.fromisoformat(row["taken_at"]),
        row["time_source"],
        bool(row["simulated"]),
        read_place(row),
        Standing(row["standing"]),
        None if row["latitude_deg"] is None else Position(*(row[column] for column in _POSITION_COLUMNS)),
        tuple(json.loads(row["faults"])),
        tuple(
            StoredAnswer(model, Answer.from_dict(json.loads(said)), tuple(json.loads(ids)))
            for model, said, ids in answers
        ),
        instrument=f"{instrument['model']} {instrument['serial_number']}",
        note=row["note"],
        tags=tuple(json.loads(row["tags"])),
        confirmed=tuple(json.loads(row["confirmed"])),
        conflicts={field: tuple(rivals) for field, rivals in json.loads(row["conflicts"]).items()},
    )


def add_scans(connection: sqlite3.Connection, rows: Sequence[Row]) -> list[Row]:
    """Add scans whose parts are there, and return the new ones. Each is unanswered until its answers are added."""
    new = seals.insert(connection, "scans", [row | _UNANSWERED for row in rows])
    name_new_scans(connection, new)
    keep_spares(connection, new)
    # Scans that come back to the store that took them must not have their numbers given out again.
    identity = connection.execute("SELECT rowid, * FROM store").fetchone()
    last = max((row["sequence"] for row in new if row["origin"] == identity["origin"]), default=0)
    if last > identity["last_sequence"]:
        seals.update(connection, "store", identity, {"last_sequence": last})
    return new


def keep_spares(connection: sqlite3.Connection, measured: Sequence[Row | sqlite3.Row]) -> None:
    """Keep a second copy of each part that these scans or checks may share with others."""
    for column, table in PARTS.items():
        ids = {row[column] for row in measured if column != "sample"} - {None}
        statement = f"INSERT OR IGNORE INTO spare_{table} SELECT * FROM {table} WHERE id = ?"
        connection.executemany(statement, [[part_id] for part_id in ids])


def add_answers(connection: sqlite3.Connection, rows: Sequence[Row]) -> None:
    answered = [row["scan"] for row in seals.insert(connection, "answers", rows)]
    connection.execute(f"{_COPY_ANSWER} WHERE id IN (SELECT value FROM json_each(?))", [json.dumps(answered)])


def review_means(connection: sqlite3.Connection, spot_id: str) -> None:
    """Choose again the answers of the means that a spot is in, after an edit to its depths or standing."""
    holders = "SELECT scan FROM answers WHERE mean_of != '[]' AND instr(mean_of, ?)"
    connection.execute(f"{_COPY_ANSWER} WHERE id IN ({holders})", [spot_id])
