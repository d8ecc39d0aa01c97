"""Instruments' exports that are an ordinary table under a header of their own: ViewSpec, NIRscan and NeoSpectra."""

import re
from collections.abc import Iterator
from io import IncrementalNewlineDecoder
from pathlib import Path

from handlens.errors import InputError
from handlens.formats.delimited import Table
from handlens.formats.instrument_text import check_ending, details_from, read_instrument_text
from handlens.formats.options import ReadOptions
from handlens.formats.raw import Quantity, Raw
from handlens.formats.tables.layout import read_table
from handlens.formats.times import time_fields

_TABLE_HEADER = re.compile(r"^[ \t\"]*Wavelength(?: ?\(nm\))?[ \"]*[\t,; ](?![ \"]*(?:step|range|=))", re.M | re.I)


def read_viewspec(file: Path, name: str, options: ReadOptions) -> Iterator[Raw]:
    """Read ASD's text export, where it has its header."""
    header, raw = _parted(_text(file), name, options)
    if "not compared to a white reference" in header and "is reflectance data" not in header:
        raw = raw._replace(quantity=Quantity.SIGNAL, evidence="the file was saved without a white reference")
    saved = re.findall(r"Spectrum saved: *([^\t\r\n;]+)", header)
    serial = re.search(r"instrument number was *([\w/]+)", header)
    if len(saved) == len(raw.ids):
        times = (time_fields(time, options, order="month-first") for time in saved)
        details = (details_from(time, instrument="ASD", serial_number=serial[1] if serial else "")[0] for time in times)
        raw = raw._replace(details=tuple(details))
    yield raw


def read_nirscan(file: Path, name: str, options: ReadOptions) -> Iterator[Raw]:
    """Read NIRscan's absorbance, reference and sample, of which the table's reader takes sample over reference."""
    header, raw = _parted(_text(file), name, options)

    def field(label: str) -> str:
        found = re.search(label + r"[^,;\t\n]{0,40}[,;\t]\"?([^,;\t\r\n\"]*)", header, re.I)
        return found[1].strip() if found else ""

    points = field("Number of Measurement points")
    if points.isdecimal() and len(points) < 9 and raw.axis.size < int(points):
        raise InputError(f"the file is cut off: it has {raw.axis.size} of its {points} points")
    # The program puts the time in the file's name, where the order of day and month is beyond doubt.
    stamp = re.search(r"_((?:19|20)\d{6})_(\d{6})", file.stem)
    time = f"{stamp[1]}T{stamp[2]}" if stamp else field("Host Date-Time")
    details = details_from(
        time_fields(time, options) if time else {}, instrument="NIRscan", serial_number=field("Serial Number")
    )
    quantity = Quantity.LOG_RECIPROCAL if raw.quantity is Quantity.ABSORBANCE else raw.quantity
    yield raw._replace(details=details * len(raw.ids), quantity=quantity)


def read_neospectra(file: Path, name: str, options: ReadOptions) -> Iterator[Raw]:
    """Read a NeoSpectra table, whose one header line names the two axes."""
    for raw in read_table(Table([_text(file)]), name, options):
        scale = 100.0 if raw.marked_percent else None
        yield raw._replace(scale=scale, details=details_from(instrument="NeoSpectra") * len(raw.ids))


def _text(file: Path) -> str:
    text = read_instrument_text(file).replace("\0", "")  # ViewSpec pads its header with null bytes
    check_ending(text)
    return IncrementalNewlineDecoder(None, translate=True).decode(text, final=True)


def _parted(text: str, name: str, options: ReadOptions) -> tuple[str, Raw]:
    if (found := _TABLE_HEADER.search(text)) is None:
        raise InputError("the file has a header but no column of wavelengths; it may have been cut off")
    header = text[: found.start()]
    return header, next(read_table(Table([text[found.start() :]], header.count("\n")), name, options))
