"""Values as the cells of a table that a spreadsheet will open."""

import re
from datetime import datetime

FORMULA_STARTS = ("=", "+", "-", "@")
# Where the comma is the decimal mark, Excel starts a new cell at each semicolon.
_AFTER_A_SEMICOLON = re.compile(r"(?<=;)(?=[-=+@])")


def as_text(text: str) -> str:
    """An apostrophe keeps a spreadsheet from running a name or a note as a formula."""
    text = _AFTER_A_SEMICOLON.sub("'", text) if ";" in text else text
    return f"'{text}" if text.startswith(("\t", "\r")) or text.lstrip().startswith(FORMULA_STARTS) else text


def as_cell(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, str):
        return as_text(value)
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, datetime):
        return value.isoformat(timespec="seconds")
    return f"{value:.10g}" if isinstance(value, float) else str(value)
