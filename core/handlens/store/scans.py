"""Measurements are kept and answers are derived: a scan is written once, and answers are added to it."""

import json
import sqlite3
import uuid
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from handlens.identification.answer import Answer
from handlens.spectra.place import NOWHERE, Place, Position
from handlens.store.database import StoreError, connect, insert, store_errors, transaction
from handlens.store.edits import read_edit, record_edit
from handlens.store.labels import read_label
from handlens.store.records import Edit, Entry, Scan, Standing, WavelengthCheck
from handlens.store.rows import add_answer_row, entry_row, read_entry
from handlens.store.search import COUNTS, IN_CONFLICT, Search

if TYPE_CHECKING:
    from handlens.calibration.measurement import Measurement


_ROWS_PER_PAGE = 500
_EVERYTHING = Search()


class ScanStore:
    """One SQLite file, created if absent. When a method that writes returns, its data is synced to disk.

    Use an instance from one thread. Other threads and processes open their own.
    """

    def __init__(self, path: str | PathLike[str]) -> None:
        self.path = Path(path)
        self._connection = connect(self.path)
        self.origin: str = self.query("SELECT origin FROM store")[0][0]

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """Writes made inside reach the disk together when the block ends, or not at all."""
        with store_errors(self.path, "write to"), transaction(self._connection):
            yield self._connection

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
            self._connection.execute("UPDATE store SET last_sequence = last_sequence + 1")
            origin, sequence = self._connection.execute("SELECT origin, last_sequence FROM store").fetchone()
            scan = Scan(
                id=str(uuid.uuid4()),
                origin=origin,
                sequence=sequence,
                taken_at=taken_at.astimezone(UTC),
                time_source=time_source,
                simulated=measurement.simulated,
                place=place,
                standing=Standing.KEPT,
                position=position,
                faults=tuple(faults),
                answers=(),
                measurement=measurement,
            )
            insert(self._connection, "scans", entry_row(scan) | self._write_parts(measurement))
        return scan

    def add_answer(self, scan_id: str, answer: Answer, mean_of: Sequence[str] = ()) -> None:
        """Add an answer to a scan, and keep its earlier ones."""
        with self.writing() as connection:
            [(revision,)] = self.query("SELECT coalesce(max(revision), 0) + 1 FROM answers WHERE scan = ?", [scan_id])
            row = {"id": str(uuid.uuid4()), "scan": scan_id, "revision": revision, "model": answer.model}
            add_answer_row(
                connection, row | {"answer": json.dumps(answer.to_dict()), "mean_of": json.dumps([*mean_of])}
            )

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
        settle: Collection[str] = (),
    ) -> None:
        """Change a scan's labels. What they were stays in its `edits`, which reach other stores at the next sync.

        Giving a label settles a conflict about it. A place is two labels, "sample" and "interval": each counts as
        given only if it differs from the scan's, or is named in `settle`.
        """
        given = {
            "standing": standing,
            "note": note,
            "tags": None if tags is None else sorted(set(tags)),
            "confirmed": None if confirmed is None else list(dict.fromkeys(name.strip().lower() for name in confirmed)),
        }
        labels: dict[str, Any] = {field: value for field, value in given.items() if value is not None}
        with self.writing() as connection:
            scan = self._scan_row(scan_id)
            if place is not None:
                parts = {"sample": place.sample, "interval": [place.hole, place.from_m, place.to_m, place.role]}
                labels |= {
                    field: value
                    for field, value in parts.items()
                    if field in settle or value != read_label(scan, field)
                }
            for field, value in labels.items():
                record_edit(connection, scan, field, value, reason)

    def edits(self, scan_id: str) -> list[Edit]:
        """In the order in which this store learned of them."""
        return [read_edit(row) for row in self.query("SELECT * FROM edits WHERE scan = ? ORDER BY rowid", [scan_id])]

    def last_change(self) -> int:
        """A number that rises with each scan, answer, edit and wavelength check."""
        return int(self.query("SELECT coalesce(max(number), 0) FROM changes")[0][0])

    def scan(self, scan_id: str) -> Scan:
        return self._read_scan(self._scan_row(scan_id))

    def entry(self, scan_id: str) -> Entry:
        return self._read_entry(self._scan_row(scan_id))

    def scans(self, search: Search = _EVERYTHING) -> Iterator[Scan]:
        """By origin and sequence, in constant memory. The caller may write meanwhile."""
        return map(self._read_scan, self._found_rows(search))

    def entries(self, search: Search = _EVERYTHING) -> Iterator[Entry]:
        """As `scans`, without reading the spectra."""
        return map(self._read_entry, self._found_rows(search))

    def newest(self) -> Entry | None:
        """The scan that was added last."""
        return next(map(self._read_entry, self.query("SELECT * FROM scans ORDER BY rowid DESC LIMIT 1")), None)

    def last_trusted_time(self) -> datetime | None:
        """That of the last scan whose time a clock vouched for."""
        rows = self.query("SELECT taken_at FROM scans WHERE time_source IS NOT NULL ORDER BY sequence DESC LIMIT 1")
        return datetime.fromisoformat(rows[0]["taken_at"]) if rows else None

    def damage(self) -> str | None:
        """The first fault that SQLite finds in the file's structure. It reads the whole file."""
        verdict = " ".join(self.query("PRAGMA quick_check(1)")[0][0].split())
        return None if verdict == "ok" else verdict

    def count(self) -> int:
        return int(self.query("SELECT count(*) FROM scans")[0][0])

    def count_conflicts(self) -> int:
        """How many scans have edits that disagree."""
        return int(self.query(f"SELECT count(*) FROM scans WHERE {IN_CONFLICT}")[0][0])

    def hole_names(self) -> list[str]:
        """The holes that have a scan that counts, sorted."""
        rows = self.query(f"SELECT DISTINCT hole FROM scans WHERE hole IS NOT NULL AND {COUNTS} ORDER BY hole")
        return [row["hole"] for row in rows]

    def hole(self, name: str) -> list[Scan]:
        """The scans that count in a hole's log, by depth. The spots of one interval share their depths."""
        rows = self.query(f"SELECT * FROM scans WHERE hole = ? AND {COUNTS} ORDER BY from_m, origin, sequence", [name])
        return [self._read_scan(row) for row in rows]

    def hole_bottom_m(self, name: str) -> float | None:
        """Where the deepest scan of `hole(name)` ends."""
        bottom_m: float | None = self.query(f"SELECT max(to_m) FROM scans WHERE hole = ? AND {COUNTS}", [name])[0][0]
        return bottom_m

    def add_wavelength_check(
        self, measurement: "Measurement", taken_at: datetime, time_source: str | None = None
    ) -> WavelengthCheck:
        """`measurement` is the scan of the standard, with the calibration that was fitted to it."""
        with self.writing():
            origin, sequence = self._connection.execute(
                "SELECT origin, (SELECT coalesce(max(sequence), 0) + 1 FROM wavelength_checks AS checks "
                "WHERE checks.origin = store.origin) FROM store"
            ).fetchone()
            check = WavelengthCheck(
                str(uuid.uuid4()), origin, sequence, taken_at.astimezone(UTC), time_source, measurement
            )
            row = vars(check) | {"taken_at": check.taken_at.isoformat(), "simulated": measurement.simulated}
            del row["measurement"]
            insert(self._connection, "wavelength_checks", row | self._write_parts(measurement))
        return check

    def wavelength_checks(self) -> Iterator[WavelengthCheck]:
        """Newest first within each origin."""
        for row in self.query("SELECT * FROM wavelength_checks ORDER BY origin, sequence DESC"):
            measurement = self._read_parts(row)
            taken_at = datetime.fromisoformat(row["taken_at"])
            yield WavelengthCheck(row["id"], row["origin"], row["sequence"], taken_at, row["time_source"], measurement)

    def remember(self, name: str, value: Any) -> None:
        """Keep a JSON value for the program that owns this store, such as the handheld's next depth."""
        with self.writing():
            self._connection.execute("INSERT OR REPLACE INTO state VALUES (?, ?)", [name, json.dumps(value)])

    def recall(self, name: str) -> Any:
        """Return what was remembered, or None."""
        rows = self.query("SELECT value FROM state WHERE name = ?", [name])
        return json.loads(rows[0]["value"]) if rows else None

    def close(self) -> None:
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def query(self, statement: str, parameters: Sequence[Any] | dict[str, Any] = ()) -> list[sqlite3.Row]:
        """For the modules of this package."""
        with store_errors(self.path, "read"):
            return self._connection.execute(statement, parameters).fetchall()

    def _scan_row(self, scan_id: str) -> sqlite3.Row:
        rows = self.query("SELECT * FROM scans WHERE id = ?", [scan_id])
        if not rows:
            raise StoreError(f"{self.path} holds no scan {scan_id}")
        return rows[0]

    def _found_rows(self, search: Search) -> Iterator[sqlite3.Row]:
        """In pages, because a cursor left open would keep the write-ahead log from being emptied."""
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
        with store_errors(self.path, "read"):
            return read_entry(self._connection, row)

    def _read_scan(self, row: sqlite3.Row) -> Scan:
        return Scan(**vars(self._read_entry(row)), measurement=self._read_parts(row))

    # Only spectra need numpy, whose import takes longer than a whole sync or listing.

    def _write_parts(self, measurement: "Measurement") -> dict[str, str | None]:
        from handlens.store.parts import write_parts

        return write_parts(self._connection, measurement)

    def _read_parts(self, row: sqlite3.Row) -> "Measurement":
        from handlens.store.parts import read_parts

        with store_errors(self.path, "read"):
            return read_parts(self._connection, row)
