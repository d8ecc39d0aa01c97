"""The labels of a scan that can be edited, as JSON values: their limits, and their columns in `scans`."""

import json
import math
import sqlite3
from collections.abc import Collection
from datetime import UTC, datetime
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
    "taken_at": ("taken_at",),
    "position": ("latitude_deg", "longitude_deg", "altitude_m", "accuracy_m"),
}
FIELDS_OF_FORMAT_1 = ("sample", "interval", "standing", "note", "tags", "confirmed")
LONGEST_NAME = 200
LONGEST_NOTE = 20_000
MOST_WORDS = 50
MOST_COLUMNS = 200
DEEPEST_M = 20_000
_LISTS = ("tags", "confirmed")
_COLLAR_NUMBERS = {"easting_m", "northing_m", "elevation_m", "azimuth_deg", "dip_deg"}


def read_label(scan: sqlite3.Row, field: str) -> Any:
    values = [scan[column] for column in COLUMNS[field]]
    if len(COLUMNS[field]) > 1:
        return values
    return json.loads(values[0]) if field in _LISTS else values[0]


def write_label(field: str, value: Any) -> list[Any]:
    """The values of the field's columns."""
    if len(COLUMNS[field]) > 1:
        return list(value)
    return [json.dumps(value) if field in _LISTS else value]


def check_label(field: object, value: object) -> None:
    """Refuse a value that an edit of this field cannot have, whether a user has typed it or a store has sent it."""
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
        case "taken_at", str(text) if _is_time(text):
            pass
        case "position", [_, _, _, _] as numbers if _is_position(*numbers):
            pass
        case "point_m" | "hole_rejected" | "hole_detail", _ if value is None or _is_number(value):
            pass
        case "columns", list(pairs) if len(pairs) <= MOST_COLUMNS and all(map(_is_cell, pairs)):
            pass
        case "hole_joined", list(origins) if all(isinstance(origin, str) for origin in origins):
            pass
        case "hole_contact", {"decision": str(), "contact": {"depth_m": float() | int()}}:
            pass
        case "hole_domain", {"from_m": float() | int(), "to_m": float() | int(), "name": name}:
            check_name(name, "a domain's name")
        case "hole_method", dict():
            pass
        case "hole_collar", dict(collar) if collar.keys() == {"grid", *_COLLAR_NUMBERS}:
            _check_collar(collar["grid"], {name: collar[name] for name in _COLLAR_NUMBERS})
        case "hole_logger", str(name):
            check_name(name, "a logger's name")
        case "hole_joined" | "hole_contact" | "hole_domain" | "hole_method" | "hole_collar" | "hole_logger", None:
            pass
        case _:
            raise InputError(f"{value!r:.60} cannot be a scan's {field!s:.20}")


def check_name(name: object, kind: str) -> None:
    if not (isinstance(name, str) and name.strip() and len(name) <= LONGEST_NAME and name.isprintable()):
        raise InputError(f"{kind} must be one line of 1 to {LONGEST_NAME} characters")


def known_spelling(name: str, known: Collection[str]) -> str:
    """The known name that this one is in another letter case, or else this one."""
    return name if name in known else next((old for old in known if old.casefold() == name.casefold()), name)


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value)


def _is_cell(pair: object) -> bool:
    """Whether this is a heading and its text."""
    return isinstance(pair, list) and [isinstance(one, str) and len(one) <= LONGEST_NAME for one in pair] == [True] * 2


def _is_time(text: str) -> bool:
    try:
        return datetime.fromisoformat(text).tzinfo is UTC
    except ValueError:
        return False


def _is_position(latitude_deg: Any, longitude_deg: Any, *metres: object) -> bool:
    if not all(value is None or _is_number(value) for value in metres):
        return False
    if _is_number(latitude_deg) and _is_number(longitude_deg):
        return bool(abs(latitude_deg) <= 90 and abs(longitude_deg) <= 180)
    return latitude_deg is longitude_deg is None


def _check_collar(grid: object, numbers: dict[str, Any]) -> None:
    if grid != "":
        check_name(grid, "a grid's name")
    if not all(_is_number(number) and abs(number) < 1e8 for number in numbers.values()):
        raise InputError("a collar's position must be in metres, and under 100,000 km from its grid's origin")
    if not (0 <= numbers["azimuth_deg"] <= 360 and -90 <= numbers["dip_deg"] <= 90):
        raise InputError("an azimuth runs from 0 to 360, and a dip from -90, which is straight down, to 90")


def _check_interval(hole: object, from_m: Any, to_m: Any) -> None:
    if hole is None and from_m is None and to_m is None:
        return
    check_name(hole, "the name of a depth's hole")
    if not (all(map(_is_number, (from_m, to_m))) and 0 <= from_m <= to_m <= DEEPEST_M):
        raise InputError(f"depths run downwards, from 0 to {DEEPEST_M:,} m at most")
