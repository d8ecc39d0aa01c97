"""A scan's labels and answers as table rows. Its spectra are in `parts`."""

import json
import sqlite3
from dataclasses import asdict, fields
from datetime import datetime
from typing import Any

from handlens.identification.answer import Answer
from handlens.spectra.place import Place, Position, Role
from handlens.store.database import insert
from handlens.store.records import Entry, Standing, StoredAnswer

_PLACE_COLUMNS = ("sample_name", "hole", "from_m", "to_m", "role")
_POSITION_COLUMNS = [field.name for field in fields(Position)]

# A mean stops holding once an edit has parted its spots.
_HOLDS = """(mean_of = '[]' OR 1 >= (SELECT count(*) FROM (SELECT DISTINCT hole, from_m, to_m, role, standing
    FROM scans AS spot WHERE spot.id IN (SELECT value FROM json_each(mean_of)))))"""
LAST_ANSWER = f"FROM answers WHERE scan = scans.id ORDER BY {_HOLDS} DESC, revision DESC, id DESC LIMIT 1"
_COPY_ANSWER = (
    "UPDATE scans SET (status, minerals) = (SELECT coalesce(json_extract(answer, '$.status'), 'unanswered'), "
    f"coalesce(json_extract(answer, '$.minerals'), '[]') {LAST_ANSWER})"
)


def place_row(place: Place) -> dict[str, Any]:
    return dict(zip(_PLACE_COLUMNS, asdict(place).values(), strict=True))


def read_place(row: sqlite3.Row) -> Place:
    return Place(row["sample_name"], row["hole"], row["from_m"], row["to_m"], Role(row["role"]))


def entry_row(entry: Entry) -> dict[str, Any]:
    return {
        "id": entry.id,
        "origin": entry.origin,
        "sequence": entry.sequence,
        "taken_at": entry.taken_at.isoformat(),
        "time_source": entry.time_source,
        "simulated": entry.simulated,
        "standing": entry.standing,
        "faults": json.dumps(entry.faults),
        **place_row(entry.place),
        **(asdict(entry.position) if entry.position else {}),
    }


def read_entry(connection: sqlite3.Connection, row: sqlite3.Row) -> Entry:
    answers = connection.execute(
        f"SELECT model, answer, mean_of FROM answers WHERE scan = ? ORDER BY {_HOLDS}, revision, id", [row["id"]]
    )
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
        note=row["note"],
        tags=tuple(json.loads(row["tags"])),
        confirmed=tuple(json.loads(row["confirmed"])),
        conflicts={field: tuple(rivals) for field, rivals in json.loads(row["conflicts"]).items()},
    )


def add_answer_row(connection: sqlite3.Connection, row: dict[str, Any]) -> None:
    if insert(connection, "answers", row):
        connection.execute(f"{_COPY_ANSWER} WHERE id = ?", [row["scan"]])


def review_means(connection: sqlite3.Connection, spot_id: str) -> None:
    """After an edit to the spot's depths or standing."""
    holders = "SELECT scan FROM answers WHERE mean_of != '[]' AND instr(mean_of, ?)"
    connection.execute(f"{_COPY_ANSWER} WHERE id IN ({holders})", [spot_id])
