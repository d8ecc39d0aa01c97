"""The labels of a scan that can be edited, as JSON values: their limits, and their columns in `scans`."""

import json
import sqlite3
from collections.abc import Collection
from typing import Any

from handlens.errors import InputError
from handlens.spectra.place import Role
from handlens.store.records import Standing

COLUMNS = {
    "sample": ("sample_name",),
    "interval": ("hole", "from_m", "to_m", "role"),
    "standing": ("standing",),
    "note": ("note",),
    "tags": ("tags",),
    "confirmed": ("confirmed",),
}
LONGEST_NAME = 200
LONGEST_NOTE = 20_000
MOST_WORDS = 50
DEEPEST_M = 20_000
_LISTS = ("tags", "confirmed")


def read_label(scan: sqlite3.Row, field: str) -> Any:
    values = [scan[column] for column in COLUMNS[field]]
    if field == "interval":
        return values
    return json.loads(values[0]) if field in _LISTS else values[0]


def write_label(field: str, value: Any) -> list[Any]:
    """The values of the field's columns."""
    if field == "interval":
        return list(value)
    return [json.dumps(value) if field in _LISTS else value]


def check_label(field: object, value: object) -> None:
    """For what a user has typed, and what another store has sent."""
    match field, value:
        case "sample", _:
            if value is not None:
                check_name(value, "a sample name")
        case "interval", [hole, from_m, to_m, str(role)] if role in list(Role):
            _check_interval(hole, from_m, to_m)
        case "standing", str(standing) if standing in list(Standing):
            pass
        case "note", str(note):
            if len(note) > LONGEST_NOTE:
                raise InputError(f"a note holds {LONGEST_NOTE:,} characters at most")
        case "tags" | "confirmed", list(words) if len(words) <= MOST_WORDS:
            for word in words:
                check_name(word, "a tag or mineral")
        case _:
            raise InputError(f"{value!r:.60} cannot be a scan's {field!s:.20}")


def check_name(name: object, kind: str) -> None:
    if not (isinstance(name, str) and name.strip() and len(name) <= LONGEST_NAME and name.isprintable()):
        raise InputError(f"{kind} must be one line of 1 to {LONGEST_NAME} characters")


def known_spelling(name: str, known: Collection[str]) -> str:
    """Typed in another case, it is still the same name."""
    return name if name in known else next((old for old in known if old.casefold() == name.casefold()), name)


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _check_interval(hole: object, from_m: Any, to_m: Any) -> None:
    if hole is None and from_m is None and to_m is None:
        return
    check_name(hole, "the name of a depth's hole")
    if not (all(map(_is_number, (from_m, to_m))) and 0 <= from_m <= to_m <= DEEPEST_M):
        raise InputError(f"depths run downwards, from 0 to {DEEPEST_M:,} m at most")
