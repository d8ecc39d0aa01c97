"""Edits to a scan's labels, and the rule that gives every store the same labels whatever order they arrive in.

An edit names the edits of its field that it supersedes: those that its store knew of. Edits that nothing supersedes
were made unaware of each other. No clock takes part.
"""

import json
import sqlite3
import uuid
from collections.abc import Sequence
from typing import Any

from handlens.errors import InputError
from handlens.store import hole_names, seals
from handlens.store.labels import COLUMNS, LONGEST_NOTE, check_label, read_label, write_label
from handlens.store.records import Edit, Standing
from handlens.store.rows import review_means
from handlens.store.seals import Row

NOTE_SEPARATOR = "\n\n"
HIGHEST_REVISION = 2**31 - 1
# A scan that has been taken again must not count twice, and a discard must not hide a scan that someone restored.
_STANDINGS_BY_WEIGHT = [Standing.DISCARDED, Standing.KEPT, Standing.RESCANNED]


def edit_of_label(connection: sqlite3.Connection, scan: sqlite3.Row, field: str, value: Any, reason: str) -> list[Row]:
    """The edit that gives a label this JSON value, or none if it would change nothing and settle no conflict."""
    previous = read_label(scan, field)
    if value == previous and field not in json.loads(scan["conflicts"]):
        return []
    return [new_edit(connection, scan["id"], field, value, previous, reason, heads(connection, scan["id"], field))]


def new_edit(
    connection: sqlite3.Connection,
    scan_id: str,
    field: str,
    value: Any,
    previous: Any,
    reason: str,
    superseded: Sequence[sqlite3.Row],
) -> Row:
    """A row for `add_edits`."""
    check_label(field, value)
    check_reason(reason)
    return {
        "id": str(uuid.uuid4()),
        "scan": scan_id,
        "field": field,
        "value": json.dumps(value, sort_keys=True),
        "previous": json.dumps(previous),
        "reason": reason,
        "origin": connection.execute("SELECT origin FROM store").fetchone()[0],
        "revision": min(1 + max((edit["revision"] for edit in superseded), default=0), HIGHEST_REVISION),
        "supersedes": json.dumps([edit["id"] for edit in superseded]),
    }


def check_reason(reason: str) -> None:
    """Refuse a reason so long that its edit would not fit a request, and would hold up every one behind it."""
    if len(reason) > LONGEST_NOTE:
        raise InputError(f"the reason for an edit holds {LONGEST_NOTE:,} characters at most")


def add_edits(connection: sqlite3.Connection, rows: Sequence[Row]) -> list[Row]:
    """Add edits, bring their scans' labels up to date, and return those that were new."""
    new, holes = seals.insert(connection, "edits", rows), set[str | None]()
    for scan_id, field in dict.fromkeys((row["scan"], row["field"]) for row in new):
        scan = connection.execute("SELECT rowid, * FROM scans WHERE id = ?", [scan_id]).fetchone()
        changes = _relabel(connection, scan, field) if field in COLUMNS else {}
        if changes.get("hole", scan["hole"]) != scan["hole"] or field == hole_names.JOINED:
            connection.execute("UPDATE scans SET shown_hole = NULL WHERE id = ?", [scan_id])
            holes |= {scan["hole"], changes.get("hole")}
    hole_names.name_holes(connection, holes)
    return new


def read_edit(row: sqlite3.Row) -> Edit:
    row = seals.sound("edits", row)
    return Edit(row["field"], json.loads(row["value"]), json.loads(row["previous"]), row["reason"], row["origin"])


def heads(connection: sqlite3.Connection, scan_id: str, field: str) -> list[sqlite3.Row]:
    """The edits of a field that nothing supersedes, the one with the longest history last."""
    edits = _history(connection, scan_id, field)
    return unsuperseded(edits) or edits[-1:]


def unsuperseded(edits: Sequence[sqlite3.Row]) -> list[sqlite3.Row]:
    superseded = {edit_id for edit in edits for edit_id in json.loads(edit["supersedes"])}
    return [edit for edit in edits if edit["id"] not in superseded]


def _history(connection: sqlite3.Connection, scan_id: str, field: str) -> list[sqlite3.Row]:
    statement = "SELECT * FROM edits WHERE scan = ? AND field = ? ORDER BY revision, id"
    return [seals.sound("edits", row) for row in connection.execute(statement, [scan_id, field])]


def _last_agreed(edits: Sequence[sqlite3.Row], rivals: Sequence[sqlite3.Row]) -> Any:
    """The value from which rival edits went their ways: that of the last edit which all of them follow."""
    behind: dict[str, set[str]] = {}
    for edit in edits:
        earlier = json.loads(edit["supersedes"])
        behind[edit["id"]] = set(earlier).union(*(behind.get(edit_id, ()) for edit_id in earlier))
    shared = [edit for edit in edits if all(edit["id"] in behind[rival["id"]] for rival in rivals)]
    return json.loads(shared[-1]["value"] if shared else edits[0]["previous"])


def _with_each_others_changes(intervals: list[Any], agreed: Any) -> list[Any]:
    """Rival intervals, each with what only others changed: a hole's new name and a scan's new depths both hold."""
    if not isinstance(agreed, list) or any(one[:1] in ([], [None]) for one in (*intervals, agreed)):
        return intervals  # a scan outside a hole has no depths to mix with
    for part in (slice(0, 1), slice(1, 3), slice(3, 4)):
        changed = [interval[part] for interval in intervals if interval[part] != agreed[part]]
        for interval in intervals:
            if changed and interval[part] == agreed[part]:
                interval[part] = changed[-1]
    # By name, so that of two names for a hole the same one wins in all its scans.
    return sorted(intervals, key=lambda interval: interval[0])


def _relabel(connection: sqlite3.Connection, scan: sqlite3.Row, field: str) -> Row:
    """Give a scan the label that its edits come to, and return the columns that were written."""
    edits = _history(connection, scan["id"], field)
    rivalling = unsuperseded(edits) or edits[-1:]
    values = [json.loads(head["value"]) for head in rivalling]
    if field == "interval" and len(values) > 1:
        values = _with_each_others_changes(values, _last_agreed(edits, rivalling))
    value, rivals = _settle(field, values)
    conflicts = json.loads(seals.sound("scans", scan)["conflicts"]) | {field: rivals}
    changes = dict(zip(COLUMNS[field], write_label(field, value), strict=True))
    changes["conflicts"] = json.dumps({name: values for name, values in conflicts.items() if values}, sort_keys=True)
    seals.update(connection, "scans", scan, changes)
    if field in ("interval", "standing"):
        review_means(connection, scan["id"])
    return changes


def _settle(field: str, values: list[Any]) -> tuple[Any, list[Any]]:
    """Return the value to show, and those that lost to it."""
    if field == "note":
        return NOTE_SEPARATOR.join(dict.fromkeys(filter(None, values))), []
    if field == "tags":
        return sorted({tag for tags in values for tag in tags}), []
    if field == "standing":
        values = sorted(values, key=_STANDINGS_BY_WEIGHT.index)
    rivals = [value for index, value in enumerate(values) if value not in values[index + 1 :]]
    return rivals[-1], rivals[:-1]
