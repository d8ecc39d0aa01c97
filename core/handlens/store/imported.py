"""What files have said about imported scans, so that a corrected file changes what it corrects and no more.

A label that someone has edited since stays as they left it, unless the file has changed it too.
"""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import astuple
from datetime import UTC, datetime
from typing import Any

from handlens.calibration.reading import FILE_DRIVER
from handlens.spectra.place import Position
from handlens.store.edits import add_edits, edit_of_label, heads, new_edit
from handlens.store.labels import COLUMNS, LONGEST_NAME, MOST_COLUMNS, read_label
from handlens.store.records import Scan
from handlens.store.scans import ScanStore
from handlens.store.seals import sound

REASON = "imported"
_SOURCE = "Imported from "
_POINT = "point_m"  # the field of an edit that holds the single depth from which a scan's interval was made
_COLUMNS = "columns"  # and of one that holds the user's own columns, as pairs of heading and text
_NAMED_BY_DEPTH = re.compile(r"\d m(?: #\d+)?$")  # as a reader or an export names a spectrum that has no name
_IMPORTED = "instrument IN (SELECT id FROM instruments WHERE driver = 'file') ORDER BY s.rowid"


def source_line(file_name: str, *, has_time: bool) -> str:
    """The line of an imported scan's note that says where it came from."""
    return f"{_SOURCE}{file_name}." + ("" if has_time else " Its time is when the file was saved.")


def without_source(note: str) -> str:
    """A note without its `source_line`, which is the same for every scan of a file."""
    return "\n".join(line for line in note.splitlines() if not line.startswith(_SOURCE))


def spectrum_key(counts: bytes) -> bytes:
    return hashlib.sha256(counts).digest()[:16]


def by_spectrum(store: ScanStore) -> dict[bytes, list[str]]:
    """The ids of the imported scans, oldest first, by the `spectrum_key` of their values."""
    statement = f"SELECT s.id, counts FROM scans AS s JOIN readings AS r ON r.id = sample WHERE {_IMPORTED}"
    found = defaultdict(list)
    with store.reading() as connection:
        for scan_id, counts in connection.execute(statement):
            found[spectrum_key(counts)].append(scan_id)
    return dict(found)


def as_imported(store: ScanStore, scan_id: str) -> dict[str, Any]:
    """By field, the value that the last import gave a scan, whatever has been edited since."""
    with store.reading() as connection:
        scan = sound("scans", connection.execute("SELECT * FROM scans WHERE id = ?", [scan_id]).fetchone())
        edits = connection.execute("SELECT * FROM edits WHERE scan = ? ORDER BY revision, id", [scan_id]).fetchall()
        values = {field: read_label(scan, field) for field in COLUMNS} | {_POINT: None}
        values |= {edit["field"]: json.loads(sound("edits", edit)["previous"]) for edit in reversed(edits)}
        return values | {edit["field"]: json.loads(edit["value"]) for edit in edits if edit["reason"] == REASON}


def correct(
    store: ScanStore,
    scan_id: str,
    *,
    sample: str | None = None,
    hole: str | None = None,
    depths_m: Sequence[float | None] | None = None,
    taken_at: datetime | None = None,
    position: Position | None = None,
) -> bool:
    """Edit a scan where a file now says something else than it did, and say if so. What it does not say stays."""
    was = as_imported(store, scan_id)
    if taken_at and abs(taken_at.timestamp() - datetime.fromisoformat(was["taken_at"]).timestamp()) < 1:
        taken_at = None  # tables give whole seconds
    said = {
        "sample": sample,
        "taken_at": taken_at and taken_at.astimezone(UTC).isoformat(),
        "position": position and list(astuple(position)),
    }
    labels = {field: value for field, value in said.items() if value not in (None, was[field])}
    with store.writing() as connection:
        scan = connection.execute("SELECT * FROM scans WHERE id = ?", [scan_id]).fetchone()
        interval = read_label(scan, "interval")
        if hole not in (None, was["interval"][0]):
            interval[0] = hole
        if depths_m is not None and list(depths_m) != was["interval"][1:3]:
            interval[1:3] = depths_m
        if interval != read_label(scan, "interval"):
            labels["interval"] = interval
        for field, value in labels.items():
            add_edits(connection, edit_of_label(connection, scan, field, value, REASON))
    return bool(labels)


def hole_of(store: ScanStore, scan_id: str) -> str | None:
    hole: str | None = store.query("SELECT hole FROM scans WHERE id = ?", [scan_id])[0][0]
    return hole


def set_point(store: ScanStore, scan_id: str, point_m: float | None) -> None:
    """Record the single depth that a file gives a scan, or None where it gives an interval."""
    with store.writing() as connection:
        earlier = heads(connection, scan_id, _POINT)
        if point_m != (was_m := json.loads(earlier[-1]["value"]) if earlier else None):
            add_edits(connection, [new_edit(connection, scan_id, _POINT, point_m, was_m, REASON, earlier)])


def points_of(store: ScanStore, hole: str) -> dict[str, float]:
    """By id, the single depth of each scan of this hole that was imported with one."""
    edits = store.query(
        "SELECT scan, value FROM scans CROSS JOIN edits ON scan = scans.id WHERE hole = ? AND field = ? "
        "ORDER BY revision, edits.id",
        [hole, _POINT],
    )
    points_m = {scan_id: json.loads(value) for scan_id, value in edits}
    return {scan_id: point_m for scan_id, point_m in points_m.items() if point_m is not None}


def unanswered(store: ScanStore, scan_ids: Sequence[str]) -> list[str]:
    statement = "SELECT value FROM json_each(?) WHERE NOT EXISTS (SELECT 1 FROM answers WHERE scan = value)"
    return [scan_id for (scan_id,) in store.query(statement, [json.dumps(scan_ids)])]


def add_columns(store: ScanStore, scan_id: str, columns: Sequence[tuple[str, str]]) -> bool:
    """Record the user's columns that a file gives a scan, and say if that changes any. Those that it lacks stay."""
    if not columns:
        return False
    with store.writing() as connection:
        earlier = heads(connection, scan_id, _COLUMNS)
        was = json.loads(earlier[-1]["value"]) if earlier else []
        texts = dict(was) | {heading[:LONGEST_NAME]: text[:LONGEST_NAME] for heading, text in columns}
        pairs = [[heading, text] for heading, text in texts.items()][:MOST_COLUMNS]
        if pairs != was:
            add_edits(connection, [new_edit(connection, scan_id, _COLUMNS, pairs, was, REASON, earlier)])
    return bool(pairs != was)


def cut_columns_note(columns: Sequence[tuple[str, str]]) -> str:
    """A line for a scan's note if its columns are more, or longer, than a store keeps. Otherwise empty."""
    if len(columns) <= MOST_COLUMNS and all(len(text) <= LONGEST_NAME for _, text in columns):
        return ""
    return f"Its columns were cut to the first {MOST_COLUMNS}, of {LONGEST_NAME} characters each: keep the file."


def own_columns(store: ScanStore, scans: Sequence[Scan]) -> dict[str, list[str]]:
    """By heading, the text of each scan in the user's own columns, such as assays. Samples' names are first."""
    places = {scan.id: place for place, scan in enumerate(scans) if scan.measurement.instrument.driver == FILE_DRIVER}
    columns: dict[str, list[str]] = defaultdict(lambda: [""] * len(scans))
    for place in places.values():
        if (name := scans[place].place.sample) and not _NAMED_BY_DEPTH.search(name):
            columns["sample"][place] = name
    statement = (
        "SELECT edits.* FROM json_each(?) AS wanted CROSS JOIN edits ON scan = wanted.value AND field = ? "
        "ORDER BY revision, edits.id"
    )
    with store.reading() as connection:
        for edit in connection.execute(statement, [json.dumps(list(places)), _COLUMNS]):
            for heading, text in json.loads(sound("edits", edit)["value"]):
                columns[heading][places[edit["scan"]]] = text
    return dict(columns)
