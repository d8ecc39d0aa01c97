"""RELAB's tables: a count of rows, then wavelength, reflectance and perhaps a deviation, then notes on the sample."""

import re
from collections.abc import Iterator
from pathlib import Path

from handlens.errors import InputError
from handlens.formats.instrument_text import details_from, number_columns, read_instrument_text
from handlens.formats.options import ReadOptions
from handlens.formats.raw import Raw
from handlens.formats.tables import layout

START = rb"\d{1,6}[ \t]*\r?\n[ \t]*\d[\d.]*(?:[ \t]+-?[\d.]+){1,2}[ \t]*\r?\n"
_ROW = re.compile(r"[ \t]*\d[\d.]*(?:[ \t]+[-+.\dEe]+){1,2}\s*")
_OWN_NAME = re.compile(r"\.ASC\b")


def read(file: Path, name: str, options: ReadOptions) -> Iterator[Raw]:
    """Read one spectrum. Without RELAB's suffix or footer, the file is an ordinary table under a number."""
    text = read_instrument_text(file)
    first, *lines = text.lstrip().splitlines()
    count = int(re.sub(r"\D", "", first) or 0)
    rows, footer = lines[:count], lines[count:]
    has_footer = bool(footer) and not footer[0].strip() and any(re.search("[A-Za-z]", line) for line in footer)
    if file.suffix.lower() != ".tab" and not has_footer and not _OWN_NAME.search(text):
        yield from layout.read(file, name, options)
        return
    if len(rows) < count or not all(row.strip() for row in rows) or (footer and _ROW.fullmatch(footer[0][:200])):
        raise InputError(f"the RELAB table does not have the {count} rows that its first line gives; is it cut off?")
    numbers = number_columns("\n" + "\n".join(rows) + "\n" * bool(footer or text.endswith("\n")), 1)
    note = "; ".join(" ".join(line.split()) for line in footer if line.strip() and not _OWN_NAME.search(line))
    yield Raw((name,), numbers[0], numbers[1:2], details_from(instrument="RELAB", note=note[:2000]))
