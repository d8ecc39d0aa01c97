"""Values as the cells of a table that a spreadsheet will open."""

import re
from datetime import datetime
from functools import lru_cache

from handlens.printable import without_control_codes

FORMULA_STARTS = ("=", "+", "-", "@")
# Where the comma is the decimal mark, Excel starts a cell at each semicolon, and a row at each line even in quotes.
_FORMULA = re.compile(r"(?:^|(?<=[;\t\r\n]))(?=[^\S\t\r\n]*[-=+@])|^(?=[\t\r])")


@lru_cache(maxsize=1024)  # most of a table's texts are a few words, over and over
@lru_cache(maxsize=1024)  # most of a table's texts are the same few names and reasons
def as_text(text: str) -> str:
    """Text for a cell: without control codes, and with an apostrophe wherever a spreadsheet would see a formula."""
    return _FORMULA.sub("'", without_control_codes(text))


def as_cell(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, float):
        return f"{value:.10g}"
    if isinstance(value, str):
        return as_text(value)
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, datetime):
        return value.isoformat(timespec="seconds")
    return str(value)
