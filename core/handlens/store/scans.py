"""Measurements are kept and answers are derived: a scan is written once, and answers are added to it."""

import json
import os
import sqlite3
import uuid
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import astuple
from datetime import UTC, datetime
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, Self

from handlens.identification.answer import Answer
from handlens.spectra.place import NOWHERE, Place, Position
from handlens.store import seals
from handlens.store.database import connect, copy_with_log, transaction
from handlens.store.edits import add_edits, edit_of_label, read_edit
from handlens.store.errors import StoreError, store_errors
from handlens.store.hole_names import given_name
from handlens.store.labels import COLUMNS, read_label
from handlens.store.records import Edit, Entry, Scan, Standing, WavelengthCheck
from handlens.store.rows import add_answers, add_scans, entry_row, keep_spares, read_entry
from handlens.store.search import COUNTS, IN_CONFLICT, Search

if TYPE_CHECKING:
    from handlens.calibration.measurement import Measurement


_ROWS_PER_PAGE = 500
_EVERYTHING = Search()


class ScanStore:
    """One SQLite file, created if absent. When a method that writes returns, its data is synced to disk.

    Use an instance from one thread at a time. Other threads and processes open their own.
    """

    def __init__(self, path: str | PathLike[str]) -> None:
        self.path = Path(path)
        self.open()

    def open(self) -> None:
        """Connect, as again after `close`. A store on read-only media is read from a temporary copy."""
        with ExitStack() as stack:
            path, is_read_only = self.path, self.path.exists() and not _can_write(self.path)
            if is_read_only:
                path = copy_with_log(path, Path(stack.enter_context(TemporaryDirectory(prefix="handlens-"))))
            self._connection = stack.enter_context(closing(connect(path)))
            with self.reading() as connection:
                connection.execute(f"PRAGMA query_only = {is_read_only}")
                self.origin: str = self._identity()["origin"]
            self._opened = stack.pop_all()

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """Group writes, so that they reach the disk together when the block ends, or not at all."""
        with store_errors(self.path, "write to"), transaction(self._connection):
            yield self._connection

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """Give this package's modules the connection, with SQLite's errors raised as the store's."""
        with store_errors(self.path, "read"):
            yield self._connection

    def become(self, origin: str, last_sequence: int) -> None:
        """Take scans under this origin from now on, numbered from after `last_sequence`."""
        with self.writing() as connection:
            seals.update(connection, "store", self._identity(), {"origin": origin, "last_sequence": last_sequence})
        self.origin = origin

    def last_sequence(self) -> int:
        """The number of the last scan that this store took."""
        with self.reading():
            return int(self._identity()["last_sequence"])

    def add_scan(
        self,
        measurement: "Measurement",
        taken_at: datetime,
        *,
        time_source: str | None = None,
        place: Place = NOWHERE,
        position: Position | None = None,
        faults: Sequence[str] = (),
    ) -> Scan:
        with self.writing():
            scan = Scan(
                id=str(uuid.uuid4()),
                origin=self.origin,
                sequence=self.last_sequence() + 1,
                taken_at=taken_at.astimezone(UTC),
                time_source=time_source,
                simulated=measurement.simulated,
                place=place,
                standing=Standing.KEPT,
                position=position,
                faults=tuple(faults),
                answers=(),
                measurement=measurement,
                instrument=f"{measurement.instrument.model} {measurement.instrument.serial_number}",
            )
            given = {"hole": given_name(self._connection, place.hole)}
            add_scans(self._connection, [entry_row(scan) | given | self._write_parts(measurement)])
        return scan

    def add_answer(self, scan_id: str, answer: Answer, mean_of: Sequence[str] = ()) -> None:
        """Add an answer to a scan, and keep its earlier ones."""
        with self.writing() as connection:
            [(revision,)] = self.query("SELECT coalesce(max(revision), 0) + 1 FROM answers WHERE scan = ?", [scan_id])
            row = {"id": str(uuid.uuid4()), "scan": scan_id, "revision": revision, "model": answer.model}
            add_answers(connection, [row | {"answer": json.dumps(answer.to_dict()), "mean_of": json.dumps([*mean_of])}])

    def edit(
        self,
        scan_id: str,
        reason: str = "",
        *,
        place: Place | None = None,
        standing: Standing | None = None,
        note: str | None = None,
        tags: Iterable[str] | None = None,
        confirmed: Iterable[str] | None = None,
        taken_at: datetime | None = None,
        position: Position | None = None,
        settle: Collection[str] = (),
    ) -> None:
        """Change a scan's labels. What they were stays in its `edits`, which reach other stores at the next sync.

        Giving a label settles a conflict about it. A place is two labels, "sample" and "interval": each counts as
        given only if it differs from the scan's, or is named in `settle`.
        """
        given = {
            "standing": standing,
            "note": note,
            "taken_at": taken_at and taken_at.astimezone(UTC).isoformat(),
            "position": position and list(astuple(position)),
            "tags": None if tags is None else sorted(set(tags)),
            "confirmed": None if confirmed is None else list(dict.fromkeys(name.strip().lower() for name in confirmed)),
        }
        labels: dict[str, Any] = {field: value for field, value in given.items() if value is not None}
        with self.writing() as connection:
            scan = self._scan_row(scan_id)
            if place is not None:
                hole = given_name(connection, place.hole)
                parts = {"sample": place.sample, "interval": [hole, place.from_m, place.to_m, place.role]}
                labels |= {
                    field: value
                    for field, value in parts.items()
                    if field in settle or value != read_label(scan, field)
                }
            for field, value in labels.items():
                add_edits(connection, edit_of_label(connection, scan, field, value, reason))

    def edits(self, scan_id: str) -> list[Edit]:
        """The edits of a scan's labels, in the order in which this store learned of them."""
        with self.reading() as connection:
            rows = connection.execute("SELECT * FROM edits WHERE scan = ? ORDER BY rowid", [scan_id])
            return [read_edit(row) for row in rows if row["field"] in COLUMNS]

    def last_change(self) -> int:
        """A number that rises with each scan, answer, edit and wavelength check."""
        return int(self.query("SELECT coalesce(max(number), 0) FROM changes")[0][0])

    def scan(self, scan_id: str) -> Scan:
        return self._read_scan(self._scan_row(scan_id))

    def entry(self, scan_id: str) -> Entry:
        return self._read_entry(self._scan_row(scan_id))

    def scans(self, search: Search = _EVERYTHING) -> Iterator[Scan]:
        """The scans that a search finds, by origin and sequence, in constant memory. The caller may write meanwhile."""
        return map(self._read_scan, self._found_rows(search))

    def entries(self, search: Search = _EVERYTHING) -> Iterator[Entry]:
        """As `scans`, without reading the spectra."""
        return map(self._read_entry, self._found_rows(search))

    def newest(self) -> Entry | None:
        """The scan that was added last."""
        return next(map(self._read_entry, self.query("SELECT * FROM scans ORDER BY rowid DESC LIMIT 1")), None)

    def last_trusted_time(self) -> datetime | None:
        """The time of the last scan that a clock vouched for."""
        rows = self.query("SELECT taken_at FROM scans WHERE time_source IS NOT NULL ORDER BY sequence DESC LIMIT 1")
        return datetime.fromisoformat(rows[0]["taken_at"]) if rows else None

    def holds(self, scan_ids: Collection[str]) -> bool:
        with self.reading() as connection:
            return seals.held(connection, "scans", scan_ids) == set(scan_ids)

    def sample_names(self) -> list[str]:
        return [name for (name,) in self.query("SELECT DISTINCT sample_name FROM scans WHERE sample_name NOT NULL")]

    def own_hole(self, name: str) -> str:
        """The name under which a hole that this store's own scans were given is shown."""
        rows = self.query("SELECT shown_hole FROM scans WHERE hole = ? AND origin = ? LIMIT 1", [name, self.origin])
        return str(rows[0][0]) if rows else name

    def count(self) -> int:
        return int(self.query("SELECT count(*) FROM scans")[0][0])

    def count_conflicts(self) -> int:
        """How many scans have edits that disagree."""
        return int(self.query(f"SELECT count(*) FROM scans WHERE {IN_CONFLICT}")[0][0])

    def hole_names(self) -> list[str]:
        """The holes that have a scan that counts, sorted."""
        rows = self.query(f"SELECT DISTINCT shown_hole FROM scans WHERE shown_hole NOT NULL AND {COUNTS} ORDER BY 1")
        return [name for (name,) in rows]

    def hole(self, name: str) -> list[Scan]:
        """The scans that count in a hole's log, by depth. The spots of one interval share their depths."""
        rows = self.query(
            f"SELECT * FROM scans WHERE shown_hole = ? AND {COUNTS} ORDER BY from_m, origin, sequence", [name]
        )
        return [self._read_scan(row) for row in rows]

    def hole_bottom_m(self, name: str) -> float | None:
        """Where the deepest scan of `hole(name)` ends."""
        bottom_m: float | None = self.query(f"SELECT max(to_m) FROM scans WHERE shown_hole = ? AND {COUNTS}", [name])[
            0
        ][0]
        return bottom_m

    def add_wavelength_check(
        self, measurement: "Measurement", taken_at: datetime, time_source: str | None = None
    ) -> WavelengthCheck:
        """Store the measurement of a standard, with the calibration that was fitted to it."""
        with self.writing():
            origin, sequence = self._connection.execute(
                "SELECT origin, (SELECT coalesce(max(sequence), 0) + 1 FROM wavelength_checks AS checks "
                "WHERE checks.origin = store.origin) FROM store"
            ).fetchone()
            check = WavelengthCheck(
                str(uuid.uuid4()), origin, sequence, taken_at.astimezone(UTC), time_source, measurement
            )
            row = vars(check) | {"taken_at": check.taken_at.isoformat(), "simulated": int(measurement.simulated)}
            del row["measurement"]
            row |= self._write_parts(measurement)
            keep_spares(self._connection, seals.insert(self._connection, "wavelength_checks", [row]))
        return check

    def wavelength_checks(self) -> Iterator[WavelengthCheck]:
        """The wavelength checks, newest first within each origin."""
        for row in self.query("SELECT * FROM wavelength_checks ORDER BY origin, sequence DESC"):
            with self.reading():
                measurement = self._read_parts(seals.sound("wavelength_checks", row))
            taken_at = datetime.fromisoformat(row["taken_at"])
            yield WavelengthCheck(row["id"], row["origin"], row["sequence"], taken_at, row["time_source"], measurement)

    def remember(self, name: str, value: Any) -> None:
        """Keep a JSON value for the program that owns this store, such as the handheld's next depth."""
        with self.writing():
            seals.replace(self._connection, "state", [{"name": name, "value": json.dumps(value)}])

    def recall(self, name: str) -> Any:
        """Return what was remembered, or None."""
        with self.reading() as connection:
            row = connection.execute("SELECT * FROM state WHERE name = ?", [name]).fetchone()
            return row and json.loads(seals.sound("state", row)["value"])

    def empty_log(self) -> bool:
        """Move the write-ahead log into the store's file, unless another connection is using it. Say if it was."""
        with self.reading() as connection:
            [(patience_ms,)] = connection.execute("PRAGMA busy_timeout")
            connection.execute("PRAGMA busy_timeout = 0")
            try:
                return not connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
            finally:
                connection.execute(f"PRAGMA busy_timeout = {patience_ms}")

    def close(self) -> None:
        self._opened.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def query(self, statement: str, parameters: Sequence[Any] | dict[str, Any] = ()) -> list[sqlite3.Row]:
        """Run a statement for a module of this package."""
        with self.reading():
            return self._connection.execute(statement, parameters).fetchall()

    def _scan_row(self, scan_id: str) -> sqlite3.Row:
        rows = self.query("SELECT * FROM scans WHERE id = ?", [scan_id])
        if not rows:
            raise StoreError(f"{self.path} holds no scan {scan_id}")
        with self.reading():
            return seals.sound("scans", rows[0])

    def _identity(self) -> sqlite3.Row:
        row: sqlite3.Row | None = self._connection.execute("SELECT rowid, * FROM store").fetchone()
        return seals.sound("store", row)

    def _found_rows(self, search: Search) -> Iterator[sqlite3.Row]:
        """The rows that a search finds, in pages: an open cursor would keep the log from being emptied."""
        condition, parameters = search.to_sql()
        # Named, or SQLite would walk the whole store in order to save sorting one hole.
        index = "INDEXED BY scans_by_depth" if search.hole else ""
        statement = (
            f"SELECT * FROM scans {index} WHERE {condition} "
            "AND (origin, sequence, id) > (:after_origin, :after_sequence, :after_id) "
            f"ORDER BY origin, sequence, id LIMIT {_ROWS_PER_PAGE}"
        )
        after = {"after_origin": "", "after_sequence": 0, "after_id": ""}
        while rows := self.query(statement, parameters | after):
            yield from rows
            after = {f"after_{column}": rows[-1][column] for column in ("origin", "sequence", "id")}

    def _read_entry(self, row: sqlite3.Row) -> Entry:
        with self.reading():
            return read_entry(self._connection, row)

    def _read_scan(self, row: sqlite3.Row) -> Scan:
        return Scan(**vars(self._read_entry(row)), measurement=self._read_parts(row))

    # Only spectra need numpy, whose import takes longer than a whole sync or listing.

    def _write_parts(self, measurement: "Measurement") -> dict[str, str | None]:
        from handlens.store.parts import write_parts

        return write_parts(self._connection, measurement)

    def _read_parts(self, row: sqlite3.Row) -> "Measurement":
        from handlens.store.parts import read_parts

        with self.reading():
            return read_parts(self._connection, row)


def _can_write(path: Path) -> bool:
    """Whether SQLite can use the file where it is. Even to read, it makes files beside it."""
    return os.access(path, os.W_OK) and os.access(path.absolute().parent, os.W_OK)
