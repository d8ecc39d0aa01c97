"""RELAB's tables: perhaps a count of rows, then wavelength, reflectance and perhaps a deviation, then notes."""

import re
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path

from handlens.errors import InputError
from handlens.formats.instrument_text import details_from, number_columns, read_instrument_text
from handlens.formats.options import ReadOptions
from handlens.formats.raw import Raw
from handlens.formats.tables import layout

START = rb"(?:\d{1,6}[ \t]*(?:\r\n?|\n)[ \t]*)?\d[\d.]*(?:[ \t]+-?[\d.]+){1,2}[ \t]*[\r\n]"
_ROW = re.compile(r"[ \t]*\d[\d.]*(?:[ \t]+[-+.\dEe]+){1,2}\s*")
_OWN_NAME = re.compile(r"\.ASC\b")
_MOST_NUMBERED_NOTES = 4


def _is_row(line: str) -> bool:
    return _ROW.fullmatch(line[:200]) is not None


def read(file: Path, name: str, options: ReadOptions) -> Iterator[Raw]:
    """Read one spectrum. Without RELAB's suffix or footer, the file is an ordinary table."""
    text = read_instrument_text(file)
    lines = text.lstrip().splitlines()
    counted = len(lines[0].split()) == 1
    count = int(re.sub(r"\D", "", lines.pop(0)) or 0) if counted else len(list(takewhile(_is_row, lines)))
    rows, footer = lines[:count], lines[count:]
    has_footer = bool(footer) and not footer[0].strip() and any(re.search("[A-Za-z]", line) for line in footer)
    has_suffix, has_own_name = file.suffix.lower() == ".tab", _OWN_NAME.search(text) is not None
    if counted:
        is_relab = has_suffix or has_footer or has_own_name
    else:  # more rows below a gap are a table's, and no footer
        is_relab = has_footer and (has_suffix or has_own_name) and sum(map(_is_row, footer)) < _MOST_NUMBERED_NOTES
    if not is_relab:
        yield from layout.read(file, name, options)
        return
    if len(rows) < count or not all(row.strip() for row in rows) or (footer and _is_row(footer[0])):
        raise InputError(f"the RELAB table does not have the {count} rows that its first line gives; is it cut off?")
    numbers = number_columns("\n" + "\n".join(rows) + "\n" * bool(footer or text.endswith("\n")), 1)
    note = "; ".join(" ".join(line.split()) for line in footer if line.strip() and not _OWN_NAME.search(line))
    yield Raw((name,), numbers[0], numbers[1:2], details_from(instrument="RELAB", note=note[:2000]))
