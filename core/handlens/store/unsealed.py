"""Judging rows that come without a seal: those of format 1, and those that another device sends."""

import json
import math
import re
from collections.abc import Callable
from datetime import datetime
from itertools import product
from typing import Any

from handlens.errors import InputError
from handlens.identification.answer import Answer
from handlens.spectra.place import Role
from handlens.store.edits import HIGHEST_REVISION, check_reason
from handlens.store.labels import check_label
from handlens.store.records import Standing
from handlens.store.schema import PART_TABLES, columns
from handlens.store.seals import Row, digest_of

_TYPES: dict[str, Any] = {"TEXT": str, "INTEGER": int, "REAL": int | float, "BLOB": bytes}
_JSON_COLUMNS = {"tags": list, "confirmed": list, "faults": list, "mean_of": list, "conflicts": dict}


def check_row(table: str, row: Row) -> None:
    """Refuse a part that does not match its id, and any other row that could not be read back."""
    kinds = columns(1)[table]
    try:
        for name, kind in kinds.items():
            if row[name] is not None and (not isinstance(row[name], _TYPES[kind]) or isinstance(row[name], bool)):
                raise ValueError(f"{name} is not {kind.lower()}")
            if name in _JSON_COLUMNS and not isinstance(json.loads(row[name]), _JSON_COLUMNS[name]):
                raise ValueError(f"{name} is not a JSON {_JSON_COLUMNS[name].__name__}")
        "".join(value for value in row.values() if isinstance(value, str)).encode()
        # An id comes back in a URL, as other clients' cursor.
        if "id" in kinds and not re.fullmatch("[0-9A-Za-z-]{1,64}", row["id"]):
            raise ValueError("its id must be up to 64 letters, digits and hyphens, such as a random UUID")
        _check_part(table, row) if table in PART_TABLES else _CHECKS[table](row)
    except (AttributeError, KeyError, RecursionError, TypeError, ValueError) as error:
        raise InputError(f"one of the {table} is malformed: {error}") from error


def looks_sound(table: str, row: Row) -> bool:
    try:
        check_row(table, row)
    except InputError:
        return False
    return True


def _check_part(table: str, row: Row) -> None:
    kinds = {name: kind for name, kind in columns(1)[table].items() if name != "id"}
    spellings = [_spellings(row[name]) if kind == "REAL" else [row[name]] for name, kind in kinds.items()]
    if not any(digest_of(dict(zip(kinds, values, strict=True))) == row["id"] for values in product(*spellings)):
        raise ValueError("its values do not match its id")


def _spellings(value: float | None) -> list[float | None]:
    """What a number may have been when its digest was taken, before SQLite made it a float, and NaN a NULL."""
    if value is None:
        return [None, math.nan]
    return [float(value), int(value), *[-0.0] * (value == 0)] if float(value).is_integer() else [value]


def _check_edit(row: Row) -> None:
    value, _, supersedes = (json.loads(row[name]) for name in ("value", "previous", "supersedes"))
    json.dumps(value, ensure_ascii=False).encode()
    if not (isinstance(supersedes, list) and all(isinstance(edit_id, str) for edit_id in supersedes)):
        raise ValueError("it must list the ids of those that it supersedes")
    if not (row["scan"] and row["origin"] is not None and 0 < row["revision"] <= HIGHEST_REVISION):
        raise ValueError("it needs a scan, an origin, and a revision that is a whole number from 1")
    check_label(row["field"], value)
    check_reason(row["reason"])


_CHECKS: dict[str, Callable[[Row], object]] = {
    "scans": lambda row: (datetime.fromisoformat(row["taken_at"]), Role(row["role"]), Standing(row["standing"])),
    "wavelength_checks": lambda row: datetime.fromisoformat(row["taken_at"]),
    "answers": lambda row: Answer.from_dict(json.loads(row["answer"])),
    "edits": _check_edit,
    "state": lambda row: (row["name"].encode(), json.loads(row["value"])),
    "store": lambda row: (row["origin"].encode(), int(row["last_sequence"])),
}
