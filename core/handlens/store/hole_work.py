"""The geologist's work on a hole, kept as edits so that it syncs, and merges without loss.

Each contact, rejection and domain name is an item: an edit of its own, on the scan nearest to it, so that it stays
with the rock when the hole is renamed or joined. An item is removed by an edit that supersedes it and has no value.
A hole has every item that nobody has removed. Its settings, collar and logger are items too, of which one each holds.
"""

import json
import sqlite3
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any, NamedTuple

from handlens.holes.collar import Collar
from handlens.store.edits import add_edits, new_edit, unsuperseded
from handlens.store.hole_names import JOINED
from handlens.store.seals import sound

# A field and its value as JSON text.
Item = tuple[str, str]
_LISTS = {"fixed": "hole_contact", "rejected_m": "hole_rejected", "names": "hole_domain"}
_DETAIL, _METHOD = "hole_detail", "hole_method"
_COLLAR, _LOGGER = "hole_collar", "hole_logger"


class HoleKey(NamedTuple):
    """Names a hole for its geologist's work. A practice hole is not the real one that later takes its name."""

    name: str
    simulated: bool


def items_of(detail: float | None, paper: dict[str, Any] | None, decisions: dict[str, Any]) -> set[Item]:
    """The items of a level of detail, the paper's settings, and `Decisions.to_dict()`."""
    values = [(field, value) for key, field in _LISTS.items() for value in decisions[key]]
    values += [(field, value) for field, value in ((_DETAIL, detail), (_METHOD, paper)) if value is not None]
    return {(field, json.dumps(value, sort_keys=True)) for field, value in values}


def header_items(collar: Collar | None, logger: str) -> set[Item]:
    """The items of a hole's collar and of its logger's name."""
    values = (_COLLAR, collar and asdict(collar)), (_LOGGER, logger)
    return {(field, json.dumps(value, sort_keys=True)) for field, value in values if value}


def recall_header(connection: sqlite3.Connection, hole: HoleKey) -> tuple[Collar | None, str]:
    """A hole's collar and its logger's name. Of two rivals, every store takes the same."""
    collars, loggers = (
        [json.loads(edit["value"]) for edit in _live(connection, hole, field)] for field in (_COLLAR, _LOGGER)
    )
    return Collar(**collars[-1]) if collars else None, loggers[-1] if loggers else ""


def holes_with_collars(connection: sqlite3.Connection) -> list[HoleKey]:
    """The holes that have ever been given a collar."""
    rows = connection.execute(
        "SELECT DISTINCT shown_hole, simulated FROM edits INDEXED BY edits_of_holes CROSS JOIN scans "
        "ON scans.id = scan WHERE field GLOB 'hole_*' AND field = ? AND shown_hole NOT NULL",
        [_COLLAR],
    )
    return [HoleKey(name, bool(simulated)) for name, simulated in rows]


def recall(connection: sqlite3.Connection, hole: HoleKey) -> tuple[float | None, dict[str, Any] | None, dict[str, Any]]:
    """The arguments of `items_of` for a hole. Of two rival settings, every store takes the same."""
    values: dict[str, list[Any]] = {}
    for field, text in dict.fromkeys((edit["field"], edit["value"]) for edit in _live(connection, hole)):
        values.setdefault(field, []).append(json.loads(text))
    decisions = {key: sorted(values.get(field, []), key=_depth_m) for key, field in _LISTS.items()}
    return values.get(_DETAIL, [None])[-1], values.get(_METHOD, [None])[-1], decisions


def save(connection: sqlite3.Connection, hole: HoleKey, items: set[Item], seen: set[Item]) -> None:
    """Record how `items` differ from those that their editor had `seen`. What came by sync meanwhile stays."""
    live = _live(connection, hole)
    # A hole has one of each setting, so a new one replaces whatever there is.
    replaced = {field for field, _ in items ^ seen} & {_DETAIL, _METHOD, _COLLAR, _LOGGER}
    gone = [edit for edit in live if (edit["field"], edit["value"]) in seen - items or edit["field"] in replaced]
    edits = [
        new_edit(connection, edit["scan"], edit["field"], None, json.loads(edit["value"]), "", [edit]) for edit in gone
    ]
    for field, text in sorted(items - seen):
        value = json.loads(text)
        edits.append(new_edit(connection, nearest_scan(connection, hole, _depth_m(value)), field, value, None, "", []))
    add_edits(connection, edits)


def hand_over(connection: sqlite3.Connection, hole: HoleKey, leaving: str) -> str | None:
    """Tie the work on a scan that is leaving a hole to the nearest that stays, and return that one's id.

    The hole's only scan has no heir, and takes the work along.
    """
    heir = connection.execute(
        "SELECT id FROM scans WHERE shown_hole = ? AND simulated = ? AND id != ?3 "
        "ORDER BY abs(to_m - (SELECT to_m FROM scans WHERE id = ?3)), id LIMIT 1",
        [*hole, leaving],
    ).fetchone()
    if not heir:
        return None
    edits = []
    for edit in _live(connection, hole):
        if edit["scan"] == leaving and (field := edit["field"]) != JOINED:
            value = json.loads(edit["value"])
            edits.append(new_edit(connection, leaving, field, None, value, "", [edit]))
            edits.append(new_edit(connection, heir["id"], field, value, None, "", []))
    add_edits(connection, edits)
    return str(heir["id"])


def set_joined(connection: sqlite3.Connection, holes: Iterable[str], origins: list[str] | None) -> None:
    """Record that these origins share the holes that are shown under these names or, for None, that none does."""
    edits = []
    for hole in holes:
        joins = _live(connection, HoleKey(hole, False), JOINED) + _live(connection, HoleKey(hole, True), JOINED)
        edits += [new_edit(connection, one["scan"], JOINED, None, json.loads(one["value"]), "", [one]) for one in joins]
        # On a scan of each handheld, so that each passes it on.
        firsts = connection.execute("SELECT min(id) FROM scans WHERE shown_hole = ? GROUP BY origin", [hole])
        edits += [new_edit(connection, scan_id, JOINED, origins, None, "", []) for (scan_id,) in firsts if origins]
    add_edits(connection, edits)


def last_other_change(connection: sqlite3.Connection) -> int:
    """The number of the last change that may alter a hole's scans, which a contact or a domain's name does not."""
    row = connection.execute(
        "SELECT number FROM changes LEFT JOIN edits ON id = record WHERE field IS NULL OR field NOT GLOB 'hole_*' "
        "OR field = ? ORDER BY number DESC LIMIT 1",
        [JOINED],
    ).fetchone()
    return int(row[0]) if row else 0


def _live(connection: sqlite3.Connection, hole: HoleKey, fields: str = "*") -> list[sqlite3.Row]:
    edits = connection.execute(
        "SELECT edits.* FROM edits INDEXED BY edits_of_holes CROSS JOIN scans ON scans.id = scan "
        "WHERE field GLOB 'hole_*' AND field GLOB ? AND shown_hole = ? AND simulated = ? ORDER BY revision, edits.id",
        [fields, *hole],
    )
    return [edit for edit in unsuperseded([sound("edits", edit) for edit in edits]) if edit["value"] != "null"]


def _depth_m(value: Any) -> float:
    if isinstance(value, dict):
        return float(value["contact"]["depth_m"] if "contact" in value else value.get("from_m", 0))
    return 0.0 if isinstance(value, str) else float(value)


def scans_among(connection: sqlite3.Connection, hole: HoleKey, scan_ids: list[str]) -> list[str]:
    """Those of these scans that are in a hole."""
    statement = (
        "SELECT scans.id FROM json_each(?) CROSS JOIN scans ON scans.id = value WHERE shown_hole = ? AND simulated = ?"
    )
    return [scan_id for (scan_id,) in connection.execute(statement, [json.dumps(scan_ids), *hole])]


def nearest_scan(connection: sqlite3.Connection, hole: HoleKey, depth_m: float) -> str:
    """The id of the scan to which work at this depth is tied, so that it stays with the rock."""
    statement = "SELECT id FROM scans WHERE shown_hole = ? AND simulated = ? ORDER BY abs(to_m - ?), id LIMIT 1"
    if not (row := connection.execute(statement, [*hole, depth_m]).fetchone()):
        raise sqlite3.IntegrityError(f"it no longer has a hole named {hole.name}")
    return str(row[0])
