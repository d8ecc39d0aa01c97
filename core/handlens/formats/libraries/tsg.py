"""The Spectral Geologist's data sets: a .tsg of sectioned text, and a .bip of spectra followed by scalars."""

import math
import re
from array import array
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from handlens.arrays import Floats
from handlens.errors import InputError
from handlens.formats.instrument_text import header_fields, number_or_none
from handlens.formats.options import ReadOptions
from handlens.formats.pairs import tsg_pair
from handlens.formats.places import position_fields
from handlens.formats.raw import Raw
from handlens.formats.times import time_fields
from handlens.formats.units import BEYOND_ANY_VALUE, without_nulls
from handlens.spectra.collection import NO_DETAILS, Details, rows_per_block
from handlens.spectra.place import Place
from handlens.text import LARGEST_FILE_BYTES, LARGEST_STREAM_BYTES, check_size

_SECTION = re.compile(r"\[([^\]\n]+)\][ \t]*\n?")
_FIELD = re.compile(r"(?:^|\s)([A-Z]{1,2})=")
_SAMPLES = "sample headers"
_SECTIONS_USED = ("dimensions", "wavelength specs", "dbextra", "band headers", "structure")
_SCALARS = {
    "mask": re.compile(r"(\d{1,9}):final[ _]mask(?:;|$)", re.I),
    "latitude": re.compile(r"(\d{1,9}):latitude;", re.I),
    "longitude": re.compile(r"(\d{1,9}):longitude;", re.I),
}
_VALUE_BYTES = 4


def read(file: Path, name: str, options: ReadOptions) -> Iterator[Raw]:
    """Read each sample with the interval that it has in its hole. Import knows samples by their bare depths."""
    data = DataSet(file)
    return data.blocks(options) if options.details_needed else data.blocks_with_intervals(options)


class DataSet:
    """A TSG data set, checked on opening. `hole` names the whole set, though its samples may be of several."""

    def __init__(self, file: Path) -> None:
        self._header, self._binary = header, binary = tsg_pair(file)
        check_size(header.stat().st_size, 4 * LARGEST_FILE_BYTES)
        sections: dict[str, list[str]] = defaultdict(list)
        labels, holes = 0, set[str]()
        for section, line in self._lines():
            if section == _SAMPLES:
                labels += 1
                if len(holes) < 2:
                    holes.add(line.partition(" H=")[2].strip())
            elif section in _SECTIONS_USED:
                sections[section].append(line)
        try:
            dimensions = header_fields("".join(sections["dimensions"]), "=")
            self.samples, self.bands = int(dimensions["samples"]), int(dimensions["bands"])
            first, last, *unit = sections["wavelength specs"][0].split()
            self._ends = float(first), float(last)
        except (KeyError, IndexError, ValueError) as error:
            raise InputError(f"{header.name} is not a TSG header: it lacks the dimensions or wavelengths") from error
        if self.samples < 1 or self.bands < 2 or labels != self.samples or not 0 < self._ends[0] < self._ends[1] < 1e7:
            raise InputError(f"{header.name} is damaged: its dimensions do not fit its samples and wavelengths")
        if unit and not re.match("nm|nano|[uµ]m|micro", unit[0], re.I):
            raise InputError(f"the spectra are against {unit[0][:20]!r}, not wavelength")
        if header_fields("".join(sections["structure"]), "=").get("datatype", "float") != "float":
            raise InputError(f"{header.name} describes values that are not 32-bit floats")
        if (size := binary.stat().st_size) != (expected := 2 * self.samples * self.bands * _VALUE_BYTES):
            raise InputError(
                f"{binary.name} has {size:,} bytes where {header.name} implies {expected:,}; copy both again"
            )
        check_size(size, LARGEST_STREAM_BYTES)
        self.size_bytes = size
        self._extra = header_fields("".join(sections["dbextra"]), "=")
        self.hole = self._extra.get("drillhole name") or header.stem.removesuffix("_tsg")
        self._one_hole = len(holes) < 2
        self._scalars = [
            (role, int(match[1]))
            for line in sections["band headers"]
            for role, pattern in _SCALARS.items()
            if (match := pattern.match(line)) and int(match[1]) < self.bands
        ]

    def blocks(self, options: ReadOptions) -> Iterator[Raw]:
        axis = np.linspace(*self._ends, self.bands)
        labelled = self._labels()
        shared = self._shared_details(options)
        with self._binary.open("rb") as stream:
            for start in range(0, self.samples, step := rows_per_block(self.bands)):
                rows = min(step, self.samples - start)
                pieces = list(islice(labelled, rows))
                ids = (piece[0].strip() or f"{self._header.stem}:{n}" for n, piece in enumerate(pieces, start + 1))
                details = [self._placed(shared, piece) for piece in pieces]
                if self._scalars:
                    self._add_scalars(details, self._rows(stream, self.samples + start, rows))
                yield Raw(tuple(ids), axis, self._rows(stream, start, rows), tuple(details))

    def blocks_with_intervals(self, options: ReadOptions) -> Iterator[Raw]:
        """Yield the samples with intervals that reach half-way to their neighbours, where TSG gives one depth."""
        from handlens.holes.intervals import around_points  # scipy is slow to import

        points_m: dict[str | None, array[float]] = defaultdict(lambda: array("d"))
        for piece in self._labels():
            if (place := self._placed(NO_DETAILS, piece).place).from_m is not None:
                points_m[place.hole].append(place.from_m)
        depths_m = {hole: np.unique(points) for hole, points in points_m.items()}
        intervals_m = {hole: around_points(depths) for hole, depths in depths_m.items()}

        def widened(one: Details) -> Details:
            if (hole := one.place.hole) is None or one.from_m is None:
                return one
            from_m, to_m = intervals_m[hole][depths_m[hole].searchsorted(one.from_m)].tolist()
            return one._replace(place=Place(None, hole, from_m, to_m))

        return (raw._replace(details=tuple(map(widened, raw.details))) for raw in self.blocks(options))

    def sections(self) -> list[list[float]]:
        """The samples' depths in metres, for each row of each tray in turn. It is empty if a sample has no depth."""
        rows: dict[tuple[str | None, ...], list[float]] = {}
        for piece in self._labels():
            fields = dict(zip(piece[1::2], piece[2::2], strict=True))
            if (depth_m := self._placed(NO_DETAILS, piece).place.from_m) is None:
                return []
            rows.setdefault((fields.get("T"), fields.get("L")), []).append(depth_m)
        return list(rows.values())

    def _labels(self) -> Iterator[list[str]]:
        """Yield each sample's name, followed by the letters and values of its fields in turns."""
        return (_FIELD.split(line.partition(":")[2].strip()) for section, line in self._lines() if section == _SAMPLES)

    def _lines(self) -> Iterator[tuple[str, str]]:
        """Each line that holds anything, with its section."""
        section = ""
        with self._header.open(encoding="cp1252", errors="replace") as stream:
            while line := stream.readline(1_000_000):
                if heading := _SECTION.fullmatch(line):
                    section = heading[1].lower()
                elif not line.isspace():
                    yield section, line

    def _rows(self, stream: BinaryIO, start: int, rows: int) -> Floats:
        stream.seek(start * self.bands * _VALUE_BYTES)
        return np.fromfile(stream, "<f4", rows * self.bands).reshape(rows, self.bands)

    def _shared_details(self, options: ReadOptions) -> Details:
        """Read what all samples share: the collar, and the day of the scan."""
        fields: dict[str, Any] = {}
        collar = [number_or_none(degrees) for degrees in self._extra.get("lat lon", "").split()]
        if len(collar) == 2 and collar[0] is not None and collar[1] is not None and self._one_hole:
            fields |= position_fields(collar[0], collar[1])
        fields |= time_fields(self._extra.get("scan date", ""), options)
        fields.pop("warnings", None)  # both are often left blank
        return Details(**fields, instrument="TSG data set")

    def _placed(self, shared: Details, piece: list[str]) -> Details:
        fields = dict(zip(piece[1::2], piece[2::2], strict=True))
        depth_m = number_or_none(fields.get("D", ""))
        if depth_m is None or not 0 <= depth_m < BEYOND_ANY_VALUE:
            return shared
        hole = self.hole if self._one_hole else fields.get("H", "").strip() or self.hole
        return shared._replace(place=Place(None, hole, depth_m, depth_m))

    def _add_scalars(self, details: list[Details], scalars: Floats) -> None:
        columns = {role: without_nulls(scalars[:, column]) for role, column in self._scalars}
        if "mask" in columns:
            for row in np.flatnonzero(columns["mask"] == 0).tolist():
                details[row] = details[row]._replace(masked=True)
        if "latitude" in columns and "longitude" in columns:
            for row, (north, east) in enumerate(
                zip(columns["latitude"].tolist(), columns["longitude"].tolist(), strict=True)
            ):
                if not math.isnan(north + east):
                    details[row] = details[row]._replace(**position_fields(round(north, 6), round(east, 6)))
