"""Spectra from other instruments' files, kept as scans."""

import hashlib
import re
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime, tzinfo
from functools import cached_property
from pathlib import Path

import numpy as np

from handlens.arrays import Floats
from handlens.calibration.measurement import Measurement
from handlens.calibration.panel import WhitePanel
from handlens.calibration.reading import FILE_DRIVER, Instrument, Reading
from handlens.calibration.references import References
from handlens.errors import InputError
from handlens.holes.intervals import around_points
from handlens.identification.identifier import Identifier
from handlens.spectra.collection import Details, Spectra, in_blocks
from handlens.spectra.place import Place, Role
from handlens.spectra.saturation import usable_reflectance
from handlens.store import imported
from handlens.store.answering import identify_each
from handlens.store.labels import DEEPEST_M, LONGEST_NAME, check_label
from handlens.store.owner import part_from_owner
from handlens.store.records import Standing
from handlens.store.scans import ScanStore

# With a dark of zero and a white of one, a scan's counts are the file's reflectance.
_FLAT_PANEL = WhitePanel("as in the file", ((100.0, 1.0), (100_000.0, 1.0)))
# A handheld that shares the store waits for no longer than these take.
_SCANS_PER_COMMIT = 100


class Importer:
    """Adds files' spectra to a store and identifies them. `zone` is that of times without one, if not the local.

    A spectrum is known by its values. One that is imported again takes whatever its file now says differently, as
    edits. Call `survey` for every file, then `add` for each, and then `finish`. Without an `identifier`, scans are
    stored unanswered, and a later import of the same file answers them.
    """

    def __init__(
        self,
        store: ScanStore,
        identifier: Identifier | None,
        *,
        hole: str | None = None,
        tags: Sequence[str] = (),
        zone: tzinfo | None = None,
    ) -> None:
        check_label("tags", list(tags))
        self.added = self.known = 0
        self.corrected: set[str] = set()
        self.holes: dict[Path, dict[str, None]] = defaultdict(dict)  # by file, those that its spectra are in, in order
        self._store, self._identifier, self._hole, self._tags, self._zone = store, identifier, hole, tags, zone
        part_from_owner(store)
        self._earlier = imported.by_spectrum(store)
        self._first_of = {key: ids[0] for key, ids in self._earlier.items()}
        self._exact: dict[bytes, str] = {}  # earlier scans that a row of these files gives just as before
        self._points: dict[str, array[float]] = defaultdict(lambda: array("d"))
        self._done: set[bytes] = set()
        self._changed_holes: set[str] = set()
        self._corrects: dict[Path, set[str | None]] = {}  # by file that was imported before, the holes that it went to

    def survey(self, file: Path, stream: Iterable[Spectra]) -> None:
        """Read a file through, so that a faulty one adds nothing, and no row takes another's scan for its own."""
        shaped, holes_of_known = 0, list[str | None]()
        for row in _rows(stream):
            place, shaped = row.details.place, shaped + row.has_shape
            if row.has_shape and (scan_id := self._first_of.get(row.spectrum_key)):
                holes_of_known.append(imported.as_imported(self._store, scan_id)["interval"][0])
            if (place.to_m or 0) > DEEPEST_M:
                raise InputError(f"{file}: a depth of {place.to_m:g} m is past the limit of {DEEPEST_M:,} m")
            if row.point_m is not None:
                self._points[self._hole_of(file, row)].append(row.point_m)
            for scan_id in self._earlier.get(row.spectrum_key, ()):
                if row.key not in self._exact and self._is_as_before(scan_id, row):
                    self._exact[row.key] = scan_id
                    self._earlier[row.spectrum_key].remove(scan_id)
                    break
        # A spectrum or two in common, such as a standard's, does not make a file the correction of another.
        if 2 * len(holes_of_known) > shaped:
            self._corrects[file] = set(holes_of_known)

    def add(self, file: Path, stream: Iterable[Spectra]) -> Iterator[Spectra]:
        """Yield the spectra as they are stored."""
        for block in in_blocks(stream):
            for start in range(0, len(block), _SCANS_PER_COMMIT):
                spectra = block[start : start + _SCANS_PER_COMMIT]
                with self._store.writing():
                    scan_ids = [scan_id for row in _rows([spectra]) if (scan_id := self._take(file, row))]
                self.holes[file] |= {hole: None for one in scan_ids if (hole := imported.hole_of(self._store, one))}
                self._answer(scan_ids)
                yield spectra

    def finish(self) -> None:
        """Give each single depth the interval that reaches half-way to those beside it, from any import."""
        for hole in self._changed_holes:
            with self._store.writing():
                points_m = imported.points_of(self._store, hole)
                depths_m = np.unique(list(points_m.values()))
                around_m = around_points(depths_m).tolist()
                for scan_id, point_m in points_m.items():
                    imported.correct(self._store, scan_id, depths_m=around_m[depths_m.searchsorted(point_m)])

    def _take(self, file: Path, row: "_Row") -> str | None:
        """Store a row and return its scan's id, unless it only repeats an earlier row of this import."""
        if row.key in self._done:
            self.known += 1
            return None
        self._done.add(row.key)
        if scan_id := self._exact.get(row.key) or self._claim(file, row):
            self._correct(file, row, scan_id)
            return scan_id
        return self._add_new(file, row)

    def _answer(self, scan_ids: list[str]) -> None:
        """Identify the scans that have no answer. The store is left free meanwhile, for whoever else is writing."""
        if not self._identifier:
            return
        waiting = imported.unanswered(self._store, scan_ids)
        answers = dict(zip(waiting, identify_each(self._identifier, map(self._store.scan, waiting)), strict=True))
        for answer in answers.values():
            answer.to_dict()  # its indices are measured when first read
        with self._store.writing():
            for scan_id, answer in answers.items():
                self._store.add_answer(scan_id, answer)

    def _claim(self, file: Path, row: "_Row") -> str | None:
        """The earlier scan that a row of a corrected file is. Blank spectra are alike, so their holes must be too."""
        for scan_id in self._earlier.get(row.spectrum_key, ()) if file in self._corrects else ():
            if row.has_shape or imported.as_imported(self._store, scan_id)["interval"][0] in self._corrects[file]:
                self._earlier[row.spectrum_key].remove(scan_id)
                return scan_id
        return None

    def _is_as_before(self, scan_id: str, row: "_Row") -> bool:
        was, place = imported.as_imported(self._store, scan_id), row.details.place
        depths_m = [was["point_m"]] * 2 if was["point_m"] is not None else was["interval"][1:3]
        return bool(was["sample"] == row.name and depths_m == [place.from_m, place.to_m])

    def _correct(self, file: Path, row: "_Row", scan_id: str) -> None:
        details, was = row.details, imported.as_imported(self._store, scan_id)
        has_depth, was_in = details.place.from_m is not None, imported.hole_of(self._store, scan_id)
        # A copy of a file under another name is not another hole.
        hole = self._hole_of(file, row, was["interval"][0]) if has_depth else None
        if row.point_m is not None:
            imported.set_point(self._store, scan_id, row.point_m)
        elif has_depth:
            imported.set_point(self._store, scan_id, None)
        # A point's interval is settled last, and until then a scan that is new to depths has the point itself.
        keeps_depths = not has_depth or (row.point_m is not None and was["interval"][1] is not None)
        is_corrected = imported.correct(
            self._store,
            scan_id,
            sample=None if re.search(r" #\d+$", row.name) else row.name,  # an export's name for the scan
            hole=hole,
            depths_m=None if keeps_depths else [details.place.from_m, details.place.to_m],
            taken_at=details.taken_at and self._time(file, details),
            position=details.position,
        )
        is_corrected |= imported.add_columns(self._store, scan_id, details.columns)
        self._changed_holes |= set(filter(None, (imported.hole_of(self._store, scan_id), was_in)))
        if is_corrected or was["point_m"] not in (None, row.point_m if has_depth else was["point_m"]):
            self.corrected.add(scan_id)
        else:
            self.known += 1

    def _add_new(self, file: Path, row: "_Row") -> str:
        details, place = row.details, Place(row.name)
        if details.place.from_m is not None:
            place = replace(details.place, sample=row.name, hole=(hole := self._hole_of(file, row)))
            self._changed_holes.add(hole)
            if row.point_m is not None:
                depths_m, around_m = self._intervals[hole]
                from_m, to_m = around_m[depths_m.searchsorted(row.point_m)].tolist()
                place = replace(place, from_m=from_m, to_m=to_m)
        place = replace(place, role=Role(details.set_aside) if details.set_aside in list(Role) else Role.PRIMARY)
        scan = self._store.add_scan(row.measurement, self._time(file, details), place=place, position=details.position)
        if row.point_m is not None:
            imported.set_point(self._store, scan.id, row.point_m)
        imported.add_columns(self._store, scan.id, details.columns)
        source = imported.source_line(file.name, has_time=bool(details.taken_at))
        cut = imported.cut_columns_note(details.columns)
        note = "\n".join(filter(None, [details.note[:2000], source, cut, *details.warnings]))
        standing = Standing(details.set_aside) if details.set_aside in list(Standing) else None
        self._store.edit(
            scan.id,
            imported.REASON,
            note=note.encode(errors="replace").decode(),
            tags=self._tags or None,
            standing=Standing.DISCARDED if details.masked else standing,
        )
        self.added += 1
        return scan.id

    @cached_property
    def _intervals(self) -> dict[str, tuple[Floats, Floats]]:
        """By hole: these files' single depths in ascending order, and the interval around each."""
        distinct = {hole: np.unique(depths_m) for hole, depths_m in self._points.items()}
        return {hole: (depths_m, around_points(depths_m)) for hole, depths_m in distinct.items()}

    def _hole_of(self, file: Path, row: "_Row", earlier: str | None = None) -> str:
        return _as_label(self._hole or row.details.place.hole or earlier or file.stem)

    def _time(self, file: Path, details: Details) -> datetime:
        if details.taken_at is None:
            return datetime.fromtimestamp(file.stat().st_mtime, UTC)
        return details.taken_at.replace(tzinfo=details.taken_at.tzinfo or self._zone)


class _Row:
    """One spectrum of a file. `spectrum_key` stands for its values, and `key` also for its name and depths."""

    def __init__(self, name: str, details: Details, axis_nm: Floats, reflectance: Floats) -> None:
        place = details.place
        self.name, self.details = _as_label(name), details
        self.point_m = place.from_m if place.from_m == place.to_m else None
        self.measurement = _measurement(details, axis_nm, reflectance)
        self.spectrum_key = imported.spectrum_key(self.measurement.sample.counts.astype("<f8").tobytes())
        self.key = hashlib.sha256(
            self.spectrum_key + repr((self.name, place.hole, place.from_m, place.to_m)).encode()
        ).digest()
        self.has_shape = len(set(reflectance[np.isfinite(reflectance)].tolist())) > 1


def _rows(stream: Iterable[Spectra]) -> Iterator[_Row]:
    for block in stream:
        for name, details, reflectance in zip(block.ids, block.details, usable_reflectance(block), strict=True):
            yield _Row(name, details, block.wavelength_nm, reflectance)


def _as_label(name: str) -> str:
    """A name as the store takes it: one printable line, of a limited length."""
    return "".join(letter if letter.isprintable() else " " for letter in name[:LONGEST_NAME]).strip() or "unnamed"


def _measurement(details: Details, axis_nm: Floats, reflectance: Floats) -> Measurement:
    clear = np.zeros(axis_nm.size, bool)
    return Measurement(
        Instrument(FILE_DRIVER, details.instrument or "unknown", details.serial_number or "unknown", axis_nm),
        Reading(reflectance.astype(float), ~clear if details.swir_saturated else clear),
        References(Reading(np.zeros(axis_nm.size), clear), Reading(np.ones(axis_nm.size), clear), _FLAT_PANEL),
        None,
        details.simulated,
    )
