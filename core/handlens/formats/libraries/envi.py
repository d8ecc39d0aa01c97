"""ENVI spectral libraries: a text header, and a binary file with one spectrum in each line of an image."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from handlens.arrays import Floats
from handlens.errors import InputError
from handlens.formats.labels import axis_kind, quantity_of
from handlens.formats.marks import with_marks
from handlens.formats.options import NoSpectraError, ReadOptions
from handlens.formats.pairs import envi_pair
from handlens.formats.raw import Quantity, Raw
from handlens.formats.units import without_nulls
from handlens.spectra.collection import rows_per_block
from handlens.text import LARGEST_FILE_BYTES, LARGEST_STREAM_BYTES, check_size, encoding_of_file

_DATA_TYPES = {1: "u1", 2: "i2", 3: "i4", 4: "f4", 5: "f8", 12: "u2", 13: "u4", 14: "i8", 15: "u8"}
_FIELD = re.compile(r"\n[ \t]*(\w[^=\n]{0,80})=(\s{0,9}\{|[^\n]*)")
_LIST_END = re.compile(r"\}[ \t\r]*(?=\n|\Z)")
_NAMES = "spectra names"
_BYTES_PER_BLOCK = 60_000


def read(file: Path, name: str, options: ReadOptions) -> Iterator[Raw]:
    header, binary = envi_pair(file)
    fields, names, named = _read_header(header)
    try:
        bands, count, planes = int(fields["samples"]), int(fields["lines"]), int(fields.get("bands", 1))
        offset, dtype = int(fields.get("header offset", 0)), _dtype(fields)
        axis = _numbers(fields.get("wavelength", ""))
        good, ignored = _numbers(fields.get("bbl", "")), _numbers(fields.get("data ignore value", ""))
        scale = float(fields.get("reflectance scale factor") or 0)
    except (KeyError, ValueError) as error:
        raise InputError(f"{header.name} is damaged: a field is missing or unreadable: {str(error)[:60]}") from error
    if planes != 1 or (axis.size != bands and "library" not in fields.get("file type", "").lower()):
        raise NoSpectraError(f"{header.name} describes an image; save its spectra from ENVI as a spectral library")
    if axis.size != bands or good.size not in (0, bands):
        raise InputError(f"{header.name} lists {axis.size} wavelengths for spectra of {bands} bands")
    if count < 1 or bands < 2 or offset < 0 or not 0 <= scale < np.inf:
        raise InputError(f"{header.name} is damaged: its dimensions or its scale factor are impossible")
    size, row_bytes = binary.stat().st_size, bands * dtype.itemsize
    if not 0 <= size - (expected := offset + count * row_bytes) < row_bytes:
        raise InputError(f"{binary.name} has {size:,} bytes where {header.name} implies {expected:,}; copy both again")
    check_size(size, LARGEST_STREAM_BYTES)
    if dtype.kind != "f" and not (scale or options.scale or options.white):
        raise InputError("the values are whole numbers, and no scale is given; add --scale 10000 if that means 100%")
    placed = axis > 0  # USGS's libraries mark deleted channels with a null wavelength
    whole = _described(Raw((), axis[placed], axis, scale=scale or None, scale_in_doubt=True), fields)
    warning = f"The header has {named} names for {count} spectra, as when a name holds a comma, so they are numbered."
    with binary.open("rb") as stream:
        stream.seek(offset)
        for start in range(0, count, step := rows_per_block(bands)):
            rows = min(step, count - start)
            if stream.readinto((stored := np.empty((rows, bands), dtype)).data) != stored.nbytes:
                raise InputError(f"{binary.name} was cut off while it was being read")
            values = _values(stored, ignored, good)
            values = without_nulls(values) if scale else values  # the conversion sees to the others
            given = list(islice(names, rows)) if named == count else [""] * rows
            given = [text or f"{header.stem}:{number}" for number, text in enumerate(given, start + 1)]
            ids, details = with_marks(given, None)
            notes = (warning,) if start == 0 and named not in (0, count) else ()
            yield whole._replace(ids=ids, values=values[:, placed], details=details, notes=notes)


def _dtype(fields: dict[str, str]) -> np.dtype[Any]:
    return np.dtype({0: "<", 1: ">"}[int(fields.get("byte order", 0))] + _DATA_TYPES[int(fields["data type"])])


def _numbers(text: str) -> Floats:
    return np.array(text.replace(",", " ").split(), float)


def _values(stored: Any, ignored: Floats, good: Floats) -> Floats:
    values: Floats = stored.astype(np.float32 if stored.dtype.itemsize <= 4 else float, copy=False)
    if ignored.size:
        with np.errstate(all="ignore"):
            values[values == values.dtype.type(ignored[0])] = np.nan
    if good.size:
        values[:, good == 0] = np.nan
    return values


def _described(raw: Raw, fields: dict[str, str]) -> Raw:
    if not raw.axis.size:
        raise InputError("the header gives no band a wavelength")
    unit = fields.get("wavelength units", "").strip().lower()
    if unit in ("ghz", "mhz", "index", "millimeters", "mm", "centimeters", "cm", "meters", "m"):
        raise InputError(f"the spectra are against {unit!r}; nanometres, micrometres or wavenumbers are needed")
    kind = axis_kind([f" ({unit})"])
    title = fields.get("z plot titles", "").rpartition(",")[2].strip()
    if (quantity := quantity_of(title)) is not Quantity.REFLECTANCE:
        return raw._replace(axis_kind=kind, quantity=quantity, evidence=f"the values are labelled {title[:40]!r}")
    # A plot's title is only a caption, which may outlive a change of scale.
    factor = re.search(r"[*x] ?(10{2,5})\b", title)
    return raw._replace(axis_kind=kind, evidence=f"--scale {factor[1]}, as its plot title suggests" if factor else "")


def _read_header(header: Path) -> tuple[dict[str, str], Iterator[str], int]:
    """Return a header's fields, its names and their number. The names are read again as they are needed."""
    check_size(header.stat().st_size, LARGEST_FILE_BYTES)
    with header.open("rb") as stream:
        if b"ENVI" not in stream.readline(100).replace(b"\0", b""):
            raise NoSpectraError(f"{header.name} is not an ENVI header")
    encoding = encoding_of_file(header)
    fields: dict[str, str] = {}
    commas, has_names = 0, False
    for key, piece in _pieces(header, encoding):
        if key == _NAMES:
            commas, has_names = commas + piece.count(","), has_names or bool(piece.strip())
        else:
            fields[key] = fields.get(key, "") + piece if key in ("wavelength", "bbl") else piece
    return fields, _names_again(header, encoding), commas + has_names


def _names(text: str) -> list[str]:
    """Part a list of names, any of which may run over the end of a line."""
    return [re.sub(r"\s*\n\s*", " ", name.strip()) for name in text.split(",")]


def _names_again(header: Path, encoding: str) -> Iterator[str]:
    rest = ""
    for key, piece in _pieces(header, encoding):
        if key == _NAMES:
            whole, comma, rest = (rest + piece).rpartition(",")
            yield from _names(whole) if comma else ()
    yield from _names(rest)


def _pieces(header: Path, encoding: str) -> Iterator[tuple[str, str]]:
    """Yield each field's name and value. A list in braces may come in several pieces."""
    with header.open(encoding=encoding, errors="replace") as stream:
        stream.readline(100)
        open_key = None
        while data := stream.read(_BYTES_PER_BLOCK) + stream.readline(_BYTES_PER_BLOCK):
            block, at = data if open_key else "\n" + data, 0
            while at < len(block):
                if open_key is None:
                    if (field := _FIELD.search(block, at)) is None:
                        break
                    key, at = field[1].strip().lower(), field.end()
                    if (value := field[2].strip()) != "{":
                        yield key, value
                        continue
                    open_key = key
                end = _LIST_END.search(block, at)
                piece, at = (block[at : end.start()], end.end()) if end else (block[at:], len(block))
                yield open_key, re.sub(r"\n;.*", "", piece)
                open_key = None if end else open_key
        if open_key:
            raise InputError(f"{header.name} is cut off inside its {open_key[:40]!r}")
