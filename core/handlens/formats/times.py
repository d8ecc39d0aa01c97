"""Dates and times, as instruments and people write them. The order of day and month is never guessed."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any

from handlens.errors import InputError
from handlens.formats.options import ReadOptions

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_DATE = re.compile(r"(\d{1,4}|[a-z]{3,9})([-/. ]) ?(\d{1,2}|[a-z]{3,9})(?:[-/. ]|,) ?(\d{4}|\d{1,2})(?!\d)(.*)", re.S)
_CLOCK = re.compile(r"[ ,@t]*(?:at )?(?:(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,]\d+)?)? ?(?:([ap])\.? ?m\.?)?)? ?(z|utc)?")
# A spreadsheet's date that has lost its format counts days.
_SERIAL_DAY, _SPREADSHEET_EPOCH = re.compile(r"[3-6]\d{4}(?:[.,]\d+)?"), datetime(1899, 12, 30)
_PLAUSIBLE_YEARS = range(1970, 2200)


def time_fields(text: str, options: ReadOptions, *, order: str | None = None, in_utc: bool = False) -> dict[str, Any]:
    """The fields of `Details` for a time, or for a warning. `order` is the format's own order of day and month."""
    text = " ".join(text[:80].split())
    readings = {order: moment for order, moment in _readings(text).items() if moment.year in _PLAUSIBLE_YEARS}
    if len(set(readings.values())) > 1 and (chosen := options.dates or order):
        readings = {chosen: readings[chosen]}
    if len(set(readings.values())) == 1:
        (moment, *_) = readings.values()
        return {"taken_at": moment.replace(tzinfo=moment.tzinfo or UTC) if in_utc else moment}
    if not readings:
        return {"warnings": (f"Its time, {text!r}, cannot be read and was left out.",)}
    doubt = f"the date {text!r} can be read in two ways; give --dates day-first or --dates month-first"
    if options.details_needed:
        raise InputError(doubt)
    return {"warnings": (f"Its time was left out: {doubt}.",)}


def order_shown_by(texts: Iterable[str]) -> str | None:
    """The order of day and month, if dates such as 17/02/2024 show one and none shows the other."""
    shown = {
        order
        for text in texts
        if "/" in text or "-" in text[:3]
        if len(found := _readings(text[:80])) == 1
        for order in found
    }
    shown.discard("")
    return shown.pop() if len(shown) == 1 else None


def _readings(text: str) -> dict[str, datetime]:
    if _SERIAL_DAY.fullmatch(text):
        return {"": _SPREADSHEET_EPOCH + timedelta(seconds=round(86_400 * float(text.replace(",", "."))))}
    with suppress(ValueError):
        return {"": datetime.fromisoformat(text)}
    date = _DATE.fullmatch(text.lower())
    clock = date and _CLOCK.fullmatch(date[5])
    if not date or not clock:
        return {}
    first, mark, second, third = date.groups()[:4]
    if len(first) == 4 and first.isdigit():
        orders = {"": (first, second, third)}
    elif first.isalpha():
        orders = {"": (third, first, second)}
    elif second.isalpha() or mark == ".":  # no country puts the month first between dots
        orders = {"": (third, second, first)}
    else:
        orders = {"day-first": (third, second, first), "month-first": (third, first, second)}
    hour, minute, seconds = (int(part or 0) for part in clock.groups()[:3])
    hour = hour % 12 + 12 * (clock[4] == "p") if clock[4] and hour <= 12 else hour
    readings = {}
    for order, (year, month, day) in orders.items():
        with suppress(ValueError):
            full_year = int(year) if len(year) == 4 else 1970 + (int(year) + 30) % 100
            number = int(month) if month.isdigit() else _MONTHS.index(month[:3]) + 1
            zone = UTC if clock[5] else None
            readings[order] = datetime(full_year, number, int(day), hour, minute, seconds, tzinfo=zone)
    return readings
