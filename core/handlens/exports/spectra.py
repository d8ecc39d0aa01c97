"""Spectra as CSV, in columns or in rows, and as an ENVI spectral library."""

import csv
import io
import re
from collections.abc import Iterable
from pathlib import Path
from typing import TextIO

import numpy as np

from handlens.arrays import Floats
from handlens.errors import InputError
from handlens.exports.cells import as_cell, as_text
from handlens.exports.own_columns import free_headings, own_cell
from handlens.exports.results import PLACE_COLUMNS, place_fields
from handlens.exports.spool import Spool, scratch_file
from handlens.files import whole_file, whole_text_file
from handlens.formats.delimited import is_number
from handlens.formats.marks import marked
from handlens.spectra.collection import Details, Spectra

_ENVI_NAME = str.maketrans(",{}", ";()")


def write_columns(spool: Spool, file: TextIO) -> None:
    """Write `wavelength_nm`, then one column per spectrum. The table is turned on disk, a tile at a time."""
    axis_nm = spool.wavelength_nm
    with scratch_file(spool.folder) as turned:
        tiles: list[tuple[int, int, np.dtype[np.floating]]] = []
        file.write("wavelength_nm")
        for block in spool:
            file.write("," + _csv_line(map(as_text, _names(block))))
            tiles.append((turned.tell(), len(block), block.reflectance.dtype))
            turned.write(block.reflectance.T.tobytes())
        for band, wavelength_nm in enumerate(axis_nm.tolist()):
            file.write(f"\n{wavelength_nm:.10g}")
            for start, width, dtype in tiles:
                turned.seek(start + band * width * dtype.itemsize)
                file.write(_numbers(np.frombuffer(turned.read(width * dtype.itemsize), dtype)))
        file.write("\n")


def write_rows(spool: Spool, file: TextIO) -> None:
    """Write a row per spectrum: its name, its place, time and the user's own columns, then its values."""
    known, points, headings = set[str](), True, dict[str, None]()
    for block in spool:
        for details in dict.fromkeys(block.details):
            headings |= dict.fromkeys(heading for heading, _ in details.columns)
            known |= _row_fields(details).keys()
            points = points and details.place.from_m == details.place.to_m
    fields = [name for name in (*PLACE_COLUMNS, "note") if name in known and not (points and name == "to_m")]
    labels = ["depth_m" if points and name == "from_m" else name for name in fields]
    # A heading that is a number would be read back as a wavelength.
    free = free_headings(headings, lambda name: name.casefold() in ("id", *labels) or is_number(name))
    file.write(_csv_line(["id", *labels, *map(as_text, free.values())]) + _numbers(spool.wavelength_nm) + "\n")
    for block in spool:
        for name, details, values in zip(_names(block), block.details, block.reflectance, strict=True):
            cells = [as_text(name), *map(as_cell, map(_row_fields(details).get, fields))]
            own = dict(details.columns)
            cells += [own_cell(own.get(heading, "")) for heading in headings]
            file.write(_csv_line(cells) + _numbers(values) + "\n")


def envi_pair(path: Path) -> tuple[Path, Path]:
    """The library and its header, given either."""
    if path.suffix.lower() not in (".sli", ".hdr"):
        raise InputError(f"{path}: an ENVI library's name ends in .sli")
    return path.with_suffix(".sli") if path.suffix.lower() == ".hdr" else path, path.with_suffix(".hdr")


def write_envi(spool: Spool, path: Path) -> None:
    """Write an ENVI library: reflectance as a fraction in 32-bit floats, with NaN where it is missing."""
    library, header = envi_pair(path)
    # The header is renamed last, so that it never describes a library that is not there.
    with whole_text_file(header) as text, whole_file(library) as unfinished, unfinished.open("wb") as binary:
        text.write(
            "ENVI\ndescription = {Reflectance spectra written by Handlens}\n"
            f"samples = {spool.wavelength_nm.size}\nlines = {spool.count}\nbands = 1\nheader offset = 0\n"
            "file type = ENVI Spectral Library\ndata type = 4\ninterleave = bsq\nbyte order = 0\n"
            "wavelength units = Nanometers\nreflectance scale factor = 1.0\n"
            "z plot titles = {Wavelength, Reflectance}\nband names = {Spectral Library}\nspectra names = {"
        )
        separator = "\n "
        for block in spool:
            with np.errstate(over="ignore"):
                binary.write(block.reflectance.astype("<f4").tobytes())
            # A header has no way to quote, and a line that starts with a semicolon is a comment.
            names = (re.sub(r"\s+", " ", name.translate(_ENVI_NAME)) for name in _names(block))
            text.write(separator + ",\n ".join(names))
            separator = ",\n "
        text.write("}\nwavelength = {\n " + ",\n ".join(f"{nm:.10g}" for nm in spool.wavelength_nm.tolist()) + "}\n")
        text.flush()


def _row_fields(details: Details) -> dict[str, object]:
    return place_fields(details) | ({"note": details.note} if details.note else {})


def _names(block: Spectra) -> list[str]:
    return list(map(marked, block.ids, block.details))


def _csv_line(cells: Iterable[str]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(cells)
    return line.getvalue().removesuffix("\r\n")


def _numbers(values: Floats) -> str:
    """Write each value after a comma. "NaN" is the spelling of a gap that numpy, pandas, R and MATLAB all read."""
    form = ",%.7g" if values.dtype == np.float32 else ",%.10g"
    return (form * len(values) % tuple(values.tolist())).replace("nan", "NaN")
