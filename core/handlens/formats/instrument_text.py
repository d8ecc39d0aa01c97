"""What the text files of one spectrum share: a header of named fields, then columns of numbers."""

import re
from pathlib import Path
from typing import Any

import numpy as np

from handlens.arrays import Floats
from handlens.errors import InputError
from handlens.formats.delimited import WINDOWS_NAN, is_missing
from handlens.spectra.collection import Details
from handlens.text import check_size, encoding_of

LARGEST_SPECTRUM_BYTES = 50_000_000
_LONGEST_FIELD = 4000


def read_bytes(file: Path) -> bytes:
    check_size(file.stat().st_size, LARGEST_SPECTRUM_BYTES)
    return file.read_bytes()


def read_instrument_text(file: Path) -> str:
    """Read an instrument's file as text, without the null bytes that pad it. A bad letter is not worth a refusal."""
    data = re.sub(rb"\0\0+", b"", read_bytes(file))
    return data.decode(encoding_of(data), "replace")


def header_fields(header: str, separator: str) -> dict[str, str]:
    """Map the lower-case name of each field of a header to its value."""
    pairs = (line.partition(separator) for line in header.splitlines())
    return {name.strip().lower(): value.strip()[:_LONGEST_FIELD] for name, found, value in pairs if found}


def number_columns(text: str, start: int) -> Floats:
    """The (columns, rows) numbers from this place to the end, parted by spaces, with either decimal mark."""
    body = text[start:].replace(",", ".").rstrip("\x1a\0")
    lines = (WINDOWS_NAN.sub("nan", body) if "#" in body else body).rstrip().splitlines()
    if len(lines) < 2:
        raise InputError("the file has a header but no spectrum; it may have been cut off")
    try:
        numbers = np.loadtxt(lines, comments=None, ndmin=2).T
    except ValueError:
        raise InputError(_first_fault(lines, text.count("\n", 0, start))) from None
    check_ending(body)
    return numbers


def check_ending(text: str) -> None:
    """Refuse text that stops inside a number. Instruments end the last line, and write a column's numbers alike."""
    if text.rstrip(" ").endswith(("\n", "\r")):
        return
    lines = [line.strip(" ") for line in text[-2000:].splitlines()[-9:] if line.strip()]
    *before, last = (len(re.split(r"[\s,;]", line)[-1].partition(".")[2]) for line in lines or [""])
    if len(before) > 4 and last < min(before) == max(before):
        raise InputError("the last number is shorter than the others, as if the file were cut off")


def details_from(*parts: dict[str, Any], **fields: Any) -> tuple[Details]:
    """Join what `position_fields` and `time_fields` give to the rest."""
    warnings = tuple(warning for part in parts for warning in part.get("warnings", ()))
    for part in parts:
        fields |= part
    fields["warnings"] = warnings
    return (Details(**fields),)


def number_or_none(text: str) -> float | None:
    try:
        return None if is_missing(text) else float(text.replace(",", "."))
    except ValueError:
        return None


def _first_fault(lines: list[str], lines_above: int) -> str:
    width = len(next(line for line in lines if line.strip()).split())
    for number, line in enumerate(lines, lines_above + 1):
        cells = line.split()
        if bad := [cell for cell in cells if number_or_none(cell) is None and cell.lower() != "nan"]:
            return f"line {number}: {bad[0][:40]!r} is not a number"
        if cells and len(cells) != width:
            return f"line {number} has {len(cells)} numbers where the first row has {width}; the file is damaged"
    return "the numbers are damaged"
