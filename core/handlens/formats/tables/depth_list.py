"""A table that gives the depths of the spectrum files beside it."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from handlens.errors import InputError
from handlens.formats.delimited import cell_of, is_missing
from handlens.formats.marks import set_aside_by
from handlens.formats.options import ReadOptions
from handlens.formats.tables.depth_table import depth_tables
from handlens.formats.tables.hole_names import holes_of
from handlens.formats.tables.own_columns import OwnColumns
from handlens.spectra.collection import NO_DETAILS, Details, Spectra
from handlens.spectra.place import Place

# In order of preference, since a table may have a sample number beside the file's name.
_NAME_LABELS = (
    re.compile("(spectrum)?file(name)?|path"),
    re.compile("(spectrum|scan)(id|name|no|number)?"),
    re.compile("(sample)?(id|name|no|number)?"),
)


class Listed(NamedTuple):
    line: int
    name: str | None  # None for an interval that was not scanned
    hole: str | None
    from_m: float | None  # None for a standard
    to_m: float | None
    columns: tuple[tuple[str, str], ...]
    set_aside: str

    def placed(self, details: Details) -> Details:
        return details._replace(
            place=Place(None, self.hole, self.from_m, self.to_m),
            columns=tuple((dict(details.columns) | dict(self.columns)).items()),
            set_aside=set_aside_by([self.set_aside, details.set_aside]),
        )


def listed_spectra(file: Path, options: ReadOptions) -> list[Listed]:
    """Read each row's name and place. It names a file, with or without its suffix, or a spectrum inside one."""
    tables = depth_tables(file, options.sheet)
    if len(tables) > 1:
        raise InputError(f"the sheets {', '.join(tables)} all have depths; choose one with --sheet")
    ((columns, rows),) = tables.values()
    labels = columns.others()
    named = [
        column for pattern in _NAME_LABELS for column, label in labels.items() if label and pattern.fullmatch(label)
    ]
    if not named:
        raise InputError(
            "the table has depths, but neither a column named file "
            "nor a column per wavelength, in order and with the longest over 1.1 times the shortest"
        )
    own = OwnColumns(columns.header, labels, columns.decimal_commas)
    listed, first_lines = list[Listed](), dict[str, int]()
    for row in rows:
        name, set_aside = cell_of(row, named[0]), set_aside_by(own.standing_of(row))
        if not is_missing(name) and first_lines.setdefault(name.lower(), row.line) != row.line:
            raise InputError(f"lines {first_lines[name.lower()]} and {row.line} both name {name!r}")
        hole, from_m, to_m = columns.place(row) if columns.has_depth(row) or not set_aside else (None, None, None)
        listed.append(Listed(row.line, None if is_missing(name) else name, hole, from_m, to_m, own.of(row), set_aside))
    return listed if columns.hole is not None else _with_holes(listed)


def _with_holes(listed: list[Listed]) -> list[Listed]:
    found = holes_of([one.placed(NO_DETAILS) for one in listed])
    return [one._replace(hole=hole) for one, hole in zip(listed, found, strict=True)] if found else listed


def file_keys(file: Path) -> list[str]:
    """The names by which a table may call this file, the most exact first."""
    return list(dict.fromkeys([file.name.lower(), file.stem.lower(), file.name.lower().partition(".")[0]]))


def depths_by_name(table: Path, options: ReadOptions) -> Callable[[Path, Spectra], Spectra]:
    """Return a function that gives a file's spectra the depths that the table lists for them."""
    try:
        listed = listed_spectra(table, options)
        # The table may have been written on Windows, with the paths that the files had there.
        by_name = {
            key: one for one in listed if one.name for key in (PureWindowsPath(one.name).name.lower(), one.name.lower())
        }
    except InputError as error:
        raise InputError(f"{table}: {error}") from error
    folder_name = table.resolve().parent.name

    def placed(file: Path, spectra: Spectra) -> Spectra:
        of_file = next((by_name[key] for key in file_keys(file) if key in by_name), None)
        details = list(spectra.details)
        for row, name in enumerate(spectra.ids):
            if one := of_file or by_name.get(name.lower()):
                details[row] = one._replace(hole=one.hole or folder_name).placed(details[row])
        return replace(spectra, details=tuple(details))

    return placed
