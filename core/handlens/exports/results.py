"""Answers with their places: CSV for spreadsheets, JSON Lines for programs, and GeoJSON for maps."""

import csv
import json
import pickle
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TextIO

from handlens.exports.cells import as_cell, as_text
from handlens.exports.own_columns import free_headings, own_cell
from handlens.exports.spool import scratch_file
from handlens.identification.answer import MINERAL_COLUMNS, Answer
from handlens.identification.composition import SERIES_OF
from handlens.identification.findings import MOST_MINERALS
from handlens.spectra.collection import Details

Record = tuple[Answer, Mapping[str, Any]]  # with its `detail_fields`, and the fields of its source
_Row = tuple[dict[str, Any], dict[str, str]]  # Handlens's columns, and the user's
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


def write_results(
    records: Iterable[Record],
    file: TextIO,
    kind: str,
    source_columns: Sequence[str],
    own_indices: Iterable[str] = (),
    *,
    own_columns: bool = False,
    later_columns: Sequence[str] = (),
) -> int:
    """Write answers as one of RESULT_KINDS, and count them. GeoJSON leaves out records without a position.

    `own_indices` are the keys of the user's own indices, which get columns after the fixed ones. With
    `own_columns` the user's other columns follow those, so a table is written only once every record is known.
    """
    if kind == "jsonl":
        return _write_json_lines(records, file)
    columns = [*source_columns, *_ANSWER_COLUMNS, *later_columns]
    columns += [f"index_{name}{part}" for name in own_indices for part in ("", "_error")]
    if not own_columns:
        rows = ((_flat(*record, columns), dict[str, str]()) for record in records)
        return _write(rows, file, kind, columns, {})
    with scratch_file(None) as scratch:
        headings, count = dict[str, None](), 0
        for answer, fields in records:
            own = fields.get("columns", {}) | ({"set_aside": fields["set_aside"]} if "set_aside" in fields else {})
            pickle.dump((_flat(answer, fields, columns), own), scratch)
            headings |= dict.fromkeys(own)
            count += 1
        scratch.seek(0)
        taken = {name.casefold() for name in columns}
        free = free_headings(headings, lambda name: name.casefold() in taken)
        return _write((pickle.load(scratch) for _ in range(count)), file, kind, columns, free)


def _write(rows: Iterable[_Row], file: TextIO, kind: str, columns: list[str], headings: dict[str, str]) -> int:
    if kind != "geojson":
        return _write_table(rows, file, columns, headings)
    return _write_geojson((row | {name: own.get(key) for key, name in headings.items()} for row, own in rows), file)


def _flat(answer: Answer, fields: Mapping[str, Any], columns: list[str]) -> dict[str, Any]:
    values = {"simulated": False, **answer.to_row(), **fields}
    return {name: "; ".join(value) if isinstance(value := values.get(name), list) else value for name in columns}


def _write_json_lines(records: Iterable[Record], file: TextIO) -> int:
    count = 0
    for answer, fields in records:
        file.write(json.dumps({**answer.to_dict(), **fields}) + "\n")
        count += 1
    return count


def _write_table(rows: Iterable[_Row], file: TextIO, columns: list[str], headings: dict[str, str]) -> int:
    writer, count = csv.writer(file), 0
    writer.writerow(map(as_text, [*columns, *headings.values()]))
    for row, own in rows:
        writer.writerow([*map(as_cell, row.values()), *(own_cell(own.get(heading, "")) for heading in headings)])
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
