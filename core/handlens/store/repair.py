"""Finding damage in a store, and putting a sound store in its place."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from handlens.store import seals
from handlens.store.database import REPAIRED, beside, finish_repair
from handlens.store.errors import BadRowError, DamagedError, StoreError, store_errors
from handlens.store.rows import ANSWER_COPIED
from handlens.store.salvage import Salvage, salvaging
from handlens.store.scans import ScanStore
from handlens.store.schema import PART_TABLES, RECORD_TABLES, SEALED_TABLES, columns, columns_in

_Result = TypeVar("_Result")
_WAIT_FOR_OTHERS_S = 3


@dataclass(frozen=True)
class Repaired:
    """How many scans a repair saved, how many it knows to be lost, and where the damaged file went."""

    scans: int
    lost: int
    damaged_file: Path | None = None

    def __str__(self) -> str:
        lost = f"{self.lost:,} lost" if self.lost else "none is known to be lost"
        return f"{self.scans:,} scans are sound, and {lost}. A sync brings back what a paired device still has."


def check(store: ScanStore) -> None:
    """Read the whole store, and raise `DamagedError` at the first fault."""
    with store.reading() as connection:
        if (verdict := connection.execute("PRAGMA integrity_check(1)").fetchone()[0]) != "ok":
            raise BadRowError(" ".join(verdict.split()))
        if columns_in(connection) != columns():
            raise BadRowError("its tables are not those of its format")
        for table in (*SEALED_TABLES, *(f"spare_{part}" for part in PART_TABLES)):
            for row in connection.execute(f"SELECT * FROM {table}"):
                seals.sound(table.removeprefix("spare_"), row)
        records = " + ".join(f"(SELECT count(*) FROM {table})" for table in RECORD_TABLES)
        # One statement each, so that a scan which is added meanwhile cannot look like a fault.
        faults = [
            "SELECT 1 FROM pragma_foreign_key_check",
            f"SELECT 1 FROM scans WHERE NOT ({ANSWER_COPIED}) OR hole IS NOT substr(shown_hole, 1, length(hole))",
            *(
                f"SELECT id FROM {table} EXCEPT SELECT record FROM changes WHERE kind = '{table}'"
                for table in RECORD_TABLES
            ),
            f"SELECT count(*) FROM changes EXCEPT SELECT {records}",
        ]
        if any(connection.execute(statement).fetchone() for statement in faults):
            raise BadRowError("its records disagree with each other")


def damage_in(path: Path) -> DamagedError | None:
    """The first fault in a store's file, if it has any."""
    try:
        with ScanStore(path) as store:
            check(store)
    except DamagedError as error:
        return error
    return None


def repair(path: Path, origin: str | None = None) -> Repaired:
    """Replace a store by one with all its sound records. The damaged file is kept beside it.

    Nothing else may have the store open. A file in which nothing is recognised is refused, unless `origin` says whose
    store it was. A kill at any point leaves the damaged store or the repaired one.
    """
    building = beside(path, ".repairing")
    with _alone(path), salvaging(path) as salvage:
        if salvage.is_empty and not origin:
            raise StoreError(f"{path} is not a Handlens scan store, or nothing is left of it")
        for leftover in (building, beside(building, "-wal")):
            leftover.unlink(missing_ok=True)
        scans, lost = _rebuild(salvage, building, origin)
    building.replace(beside(path, REPAIRED))
    names = (f"{path.stem}-damaged-{datetime.now():%Y%m%d}-{number}{path.suffix}" for number in count(1))
    damaged = next(file for file in map(path.with_name, names) if not file.exists())
    path.replace(damaged)
    with suppress(FileNotFoundError):
        beside(path, "-wal").replace(beside(damaged, "-wal"))
    finish_repair(path)
    return Repaired(scans, lost, damaged)


def despite_damage(path: Path, work: Callable[[ScanStore], _Result], warn: Callable[[str], object]) -> _Result:
    """Do work that only reads a store. If that meets damage, do it again on a copy of the sound records."""
    try:
        with ScanStore(path) as store:
            return work(store)
    except DamagedError as error:
        with sound_copy(path, error, warn) as store:
            return work(store)


@contextmanager
def sound_copy(path: Path, error: DamagedError, warn: Callable[[str], object]) -> Iterator[ScanStore]:
    """A temporary store with the sound records of one that has raised this error."""
    with TemporaryDirectory(prefix="handlens-") as folder:
        with salvaging(path) as salvage:
            if salvage.is_empty:
                raise StoreError(f"{path} is not a Handlens scan store, or nothing is left of it") from error
            repaired = Repaired(*_rebuild(salvage, Path(folder, path.name), None))
        warn(f"{error}. {repaired}")
        with ScanStore(Path(folder, path.name)) as store:
            yield store


def _rebuild(salvage: Salvage, path: Path, origin: str | None) -> tuple[int, int]:
    """Write a new store, and count its scans and the lost ones."""
    with ScanStore(path) as store, store.writing() as connection:
        salvage.copy_identity(store, origin)
        salvage.copy_records(store)
        salvage.renumber_changes(store)
        return store.count(), len(salvage.scans_named - seals.held(connection, "scans", salvage.scans_named))


@contextmanager
def _alone(path: Path) -> Iterator[None]:
    """Keep other programs out of a store, and refuse if one has it open: it would go on writing to the old file."""
    with (
        store_errors(path, "repair"),
        closing(sqlite3.connect(path.absolute(), timeout=_WAIT_FOR_OTHERS_S)) as connection,
    ):
        try:
            connection.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE")
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:  # a file that cannot be opened is in nobody's use
            if getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY"):
                raise StoreError(f"{path} is in use: close the app or the firmware, which also repair it") from error
        yield
