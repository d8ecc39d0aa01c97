"""Answers with their places: CSV for spreadsheets, JSON Lines for programs, and GeoJSON for maps."""

import csv
import json
import pickle
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from types import SimpleNamespace
from typing import Any, TextIO

from handlens.exports.cells import as_cell, as_text
from handlens.exports.own_columns import free_headings, own_cell
from handlens.exports.spool import scratch_file
from handlens.identification.answer import MINERAL_COLUMNS, Answer
from handlens.identification.composition import SERIES_OF
from handlens.identification.findings import MOST_MINERALS
from handlens.spectra.collection import Details

Record = tuple[Answer, Mapping[str, Any]]  # with its `detail_fields`, and the fields of its source
Line = tuple[Any, dict[str, str]]  # Handlens's part, as text or as a map's properties, and the user's columns
_LINES_PER_PART = 256
_LINE_END = csv.excel.lineterminator
_csv_line = csv.writer(SimpleNamespace(write=str)).writerow  # which returns what `write` does
PLACE_COLUMNS = ("hole", "from_m", "to_m", "latitude_deg", "longitude_deg", "altitude_m", "taken_at")
# The columns are fixed, so that rows can be written as they come and tables of different days can be stacked.
_BANDS = ("1480", "1550", "1760", "2200", "2250", "2290", "2320", "2350", "2390", "carbonate")
_FIRST_INDICES = (*(band + measure for band in _BANDS for measure in "WD"), "ISM", "Kx", "kaolin_composition")
_LATER_INDICES = tuple(band + measure for band in ("1900", "ferric", "gibbsite") for measure in "WD")
INDICES = (*_FIRST_INDICES, *_LATER_INDICES)
_ANSWER_COLUMNS = (
    "status",
    *(f"{column}_{place}" for place in range(1, MOST_MINERALS + 1) for column in MINERAL_COLUMNS),
    "alteration",
    *(f"index_{name}{part}" for name in _FIRST_INDICES for part in ("", "_error")),
    "advice",
    "flags",
    "warnings",
    "notes",
    "model",
    # Last, so that the columns above keep their places in tables that are stacked with older ones.
    *(f"index_{name}{part}" for name in _LATER_INDICES for part in ("", "_error")),
    *(series.key for series in SERIES_OF.values()),
    "indices_withheld",
)


def place_fields(details: Details) -> dict[str, Any]:
    """The values of PLACE_COLUMNS that are known."""
    fields = vars(details.place) | (vars(details.position) if details.position else {}) | {"taken_at": details.taken_at}
    return {name: fields[name] for name in PLACE_COLUMNS if fields.get(name) is not None}


def detail_fields(details: Details) -> dict[str, Any]:
    """The details that are known, as JSON values."""
    fields = place_fields(details)
    if details.taken_at:
        fields["taken_at"] = details.taken_at.isoformat(timespec="seconds")
    said = ("instrument", "serial_number", "note", "masked", "simulated", "set_aside")
    fields |= {"columns": dict(details.columns)} if details.columns else {}
    return fields | {name: value for name in said if (value := getattr(details, name))}


class Results:
    """How answers are written as one of RESULT_KINDS. GeoJSON leaves out records without a position.

    `own_indices` are the keys of the user's own indices, which get columns after the fixed ones.
    """

    def __init__(
        self,
        kind: str,
        source_columns: Sequence[str],
        own_indices: Iterable[str] = (),
        later_columns: Sequence[str] = (),
    ) -> None:
        columns = [*source_columns, *_ANSWER_COLUMNS, *later_columns]
        columns += [f"index_{name}{part}" for name in own_indices for part in ("", "_error")]
        self._kind, self._places = kind, {name: place for place, name in enumerate(columns)}

    def line(self, answer: Answer, fields: Mapping[str, Any]) -> Line:
        """One record, ready to write. This is the slow part, and may be done in another process."""
        if self._kind == "jsonl":
            return json.dumps({**answer.to_dict(), **fields}), {}
        own = fields.get("columns", {}) | ({"set_aside": fields["set_aside"]} if "set_aside" in fields else {})
        values, places = {"simulated": False, **answer.to_row()}, self._places
        values |= {name: "; ".join(value) if isinstance(value, list) else value for name, value in fields.items()}
        if self._kind == "geojson":
            return {name: values.get(name) for name in places}, own
        cells = [""] * len(places)
        for name, value in values.items():
            if value != "" and name in places:
                cells[places[name]] = as_cell(value)
        return _csv_line(cells).removesuffix(_LINE_END), own

    def write(self, lines: Iterable[Line], file: TextIO, *, own_columns: bool = False) -> int:
        """Write these lines, and count them.

        With `own_columns` the user's other columns come last, so a table is written only once every line is known.
        """
        if self._kind == "jsonl":
            return _write_lines((f"{text}\n" for text, _ in lines), file)
        if not own_columns:
            return self._write(lines, file, {})
        with scratch_file(None) as scratch:
            headings, rest, parts = dict[str, None](), iter(lines), 0
            while part := list(islice(rest, _LINES_PER_PART)):
                pickle.dump(part, scratch)
                headings |= dict.fromkeys(heading for _, own in part for heading in own)
                parts += 1
            scratch.seek(0)
            taken = {name.casefold() for name in self._places}
            free = free_headings(headings, lambda name: name.casefold() in taken)
            return self._write((line for _ in range(parts) for line in pickle.load(scratch)), file, free)

    def _write(self, lines: Iterable[Line], file: TextIO, headings: dict[str, str]) -> int:
        if self._kind == "geojson":
            rows = (row | {name: own.get(key) for key, name in headings.items()} for row, own in lines)
            return _write_geojson(rows, file)
        file.write(_csv_line(map(as_text, [*self._places, *headings.values()])))
        return _write_lines((text + _own_cells(own, headings) for text, own in lines), file)


def _own_cells(own: dict[str, str], headings: dict[str, str]) -> str:
    """The end of a table's line."""
    return _csv_line(["", *(own_cell(own.get(heading, "")) for heading in headings)]) if headings else _LINE_END


def _write_lines(texts: Iterable[str], file: TextIO) -> int:
    count = 0
    for text in texts:
        file.write(text)
        count += 1
    return count


def _write_geojson(rows: Iterable[dict[str, Any]], file: TextIO) -> int:
    """Write points as in RFC 7946. Altitude is a property: receivers give it above the sea, not the ellipsoid."""
    file.write('{"type": "FeatureCollection", "features": [')
    count = 0
    for row in rows:
        if row["latitude_deg"] is not None:
            point = {"type": "Point", "coordinates": [row.pop("longitude_deg"), row.pop("latitude_deg")]}
            feature = {"type": "Feature", "geometry": point, "properties": row}
            file.write((",\n" if count else "\n") + json.dumps(feature))
            count += 1
    file.write("\n]}\n")
    return count
