"""Spectra from other instruments' files, kept as scans."""

import hashlib
import json
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime, tzinfo
from functools import cached_property
from pathlib import Path

import numpy as np

from handlens.arrays import Floats
from handlens.calibration.measurement import Measurement
from handlens.calibration.panel import WhitePanel
from handlens.calibration.reading import Instrument, Reading
from handlens.calibration.references import References
from handlens.errors import InputError
from handlens.holes.intervals import around_points
from handlens.identification.identifier import Identifier
from handlens.spectra.collection import Details, Spectra, in_blocks
from handlens.spectra.place import Place
from handlens.spectra.saturation import usable_reflectance
from handlens.store.answering import answer_and_store
from handlens.store.labels import DEEPEST_M, LONGEST_NAME, check_label
from handlens.store.records import Standing
from handlens.store.scans import ScanStore

# With a dark of zero and a white of one, a scan's counts are the file's reflectance.
_FLAT_PANEL = WhitePanel("as in the file", ((100.0, 1.0), (100_000.0, 1.0)))
# A handheld that shares the store waits for no longer than these take.
_SCANS_PER_COMMIT = 100


class Importer:
    """Adds files' spectra to a store, and identifies them. `zone` is that of times without one, if not the local."""

    def __init__(
        self,
        store: ScanStore,
        identifier: Identifier,
        *,
        hole: str | None = None,
        tags: Sequence[str] = (),
        zone: tzinfo | None = None,
    ) -> None:
        check_label("tags", list(tags))
        self.added = self.known = 0
        self._points: dict[str, array[float]] = defaultdict(lambda: array("d"))
        self._store, self._identifier, self._hole, self._tags, self._zone = store, identifier, hole, tags, zone

    def survey(self, file: Path, stream: Iterable[Spectra]) -> None:
        """Call this for every file before any is added.

        A faulty file then adds nothing, and a single depth becomes the interval that reaches half-way to the
        depths beside it, whichever files those are in.
        """
        points: dict[str, array[float]] = defaultdict(lambda: array("d"))
        for block in stream:
            for details in block.details:
                if (details.place.to_m or 0) > DEEPEST_M:
                    raise InputError(
                        f"{file}: a depth of {details.place.to_m:g} m is past the limit of {DEEPEST_M:,} m"
                    )
                if details.place.from_m is not None and details.place.from_m == details.place.to_m:
                    points[self._hole_of(file, details)].append(details.place.from_m)
        for hole, depths_m in points.items():
            self._points[hole] += depths_m

    def add(self, file: Path, stream: Iterable[Spectra]) -> Iterator[Spectra]:
        """Yield the spectra as they are stored."""
        for block in in_blocks(stream):
            reflectance = usable_reflectance(block)
            for start in range(0, len(block), _SCANS_PER_COMMIT):
                with self._store.writing():
                    for row in range(start, min(len(block), start + _SCANS_PER_COMMIT)):
                        details = block.details[row]
                        place = self._place(file, block.ids[row], details)
                        self._add_one(file, place, details, block.wavelength_nm, reflectance[row])
            yield block

    @cached_property
    def _intervals(self) -> dict[str, tuple[Floats, Floats]]:
        """By hole: its single depths in ascending order, and the interval around each."""
        distinct = {hole: np.unique(depths_m) for hole, depths_m in self._points.items()}
        return {hole: (depths_m, around_points(depths_m)) for hole, depths_m in distinct.items()}

    def _hole_of(self, file: Path, details: Details) -> str:
        return _as_label(self._hole or details.place.hole or file.stem)

    def _place(self, file: Path, name: str, details: Details) -> Place:
        name = _as_label(name)
        if details.place.from_m is None:
            return Place(name)
        hole, from_m, to_m = self._hole_of(file, details), details.place.from_m, details.place.to_m
        if from_m == to_m:
            depths_m, around_m = self._intervals[hole]
            from_m, to_m = around_m[depths_m.searchsorted(from_m)].tolist()
        return Place(name, hole, from_m, to_m)

    def _add_one(self, file: Path, place: Place, details: Details, axis_nm: Floats, reflectance: Floats) -> None:
        # Not by the file's path or the hole's name, so that a copy of the file is known too.
        digest = hashlib.sha256(json.dumps([place.sample, details.place.from_m, details.place.to_m]).encode())
        digest.update(axis_nm.tobytes() + reflectance.tobytes())
        key = f"imported {digest.hexdigest()[:32]}"
        if self._store.recall(key):
            self.known += 1
            return
        scan = self._store.add_scan(
            _measurement(details, axis_nm, reflectance),
            self._time(file, details),
            place=place,
            position=details.position,
        )
        source = f"Imported from {file.name}." + ("" if details.taken_at else " Its time is when the file was saved.")
        note = "\n".join(filter(None, [details.note[:2000], source, *details.warnings]))
        standing = Standing.DISCARDED if details.masked else None
        note = note.encode(errors="replace").decode()
        self._store.edit(scan.id, "imported", note=note, tags=self._tags or None, standing=standing)
        answer_and_store(self._identifier, self._store, scan)
        self._store.remember(key, scan.id)
        self.added += 1

    def _time(self, file: Path, details: Details) -> datetime:
        if details.taken_at is None:
            return datetime.fromtimestamp(file.stat().st_mtime, UTC)
        return details.taken_at.replace(tzinfo=details.taken_at.tzinfo or self._zone)


def _as_label(name: str) -> str:
    """As the store takes names: one printable line, of a limited length."""
    return "".join(letter if letter.isprintable() else " " for letter in name[:LONGEST_NAME]).strip() or "unnamed"


def _measurement(details: Details, axis_nm: Floats, reflectance: Floats) -> Measurement:
    clear = np.zeros(axis_nm.size, bool)
    return Measurement(
        Instrument("file", details.instrument or "unknown", details.serial_number or "unknown", axis_nm),
        Reading(reflectance.astype(float), ~clear if details.swir_saturated else clear),
        References(Reading(np.zeros(axis_nm.size), clear), Reading(np.ones(axis_nm.size), clear), _FLAT_PANEL),
        None,
        details.simulated,
    )
