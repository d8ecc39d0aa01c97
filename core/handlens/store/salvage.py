"""Copying every sound record out of a store's file, of either format, whatever else has happened to it."""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import Any

from handlens.store import seals
from handlens.store.database import beside
from handlens.store.exchange import RECORDS_PER_PAGE, add_records
from handlens.store.migration import adopt_tablet_choices
from handlens.store.owner import OWNER
from handlens.store.pages import Cell, Pages
from handlens.store.scans import ScanStore
from handlens.store.schema import FORMAT_VERSION, PART_TABLES, RECORD_TABLES, SEALED_TABLES, columns
from handlens.store.seals import Row
from handlens.store.unsealed import looks_sound

# A repaired store's changes start this far on, so that no client takes its old place among them for a current one.
_CHANGES_SKIPPED = 1_000_000


class Salvage:
    """What a file still holds. Only the place of each row is kept in memory."""

    def __init__(self, pages: Pages) -> None:
        self._pages = pages
        self._found: dict[str, dict[str, tuple[int, Cell]]] = {table: {} for table in SEALED_TABLES}
        self._last_sequence, self._last_change = Counter[str](), 0
        self._identity: Row | None = None
        self._found_seals = False
        self.scans_named: set[str] = set()  # by any row, whether or not they are still there
        for cell in pages.cells():
            self._note(cell)

    @property
    def is_empty(self) -> bool:
        return not any(self._found.values())

    @property
    def origin(self) -> str | None:
        """The store's own origin, unless every copy of that is lost."""
        return str(found["origin"]) if (found := self._identity or self.recall(OWNER)) else None

    def recall(self, name: str) -> Any:
        return next((json.loads(row["value"]) for row in self._rows("state") if row["name"] == name), None)

    def copy_records(self, store: ScanStore) -> int:
        """Add the records to a store, and return how many scans were new to it."""
        scans = 0
        for table in (*PART_TABLES, *RECORD_TABLES):
            rows = self._rows(table)
            while page := list(islice(rows, RECORDS_PER_PAGE)):
                with store.writing() as connection:
                    scans += add_records(connection, {table: page}, may_wait=True).scans
        with store.writing() as connection:
            seals.insert(connection, "waiting", list(self._rows("waiting")))
            scans += add_records(connection, {}).scans
            if not self._found_seals:
                adopt_tablet_choices(connection, self._rows("state"))
        return scans

    def copy_identity(self, store: ScanStore, origin: str | None = None) -> None:
        """Make an empty store go on as this one: with its origin, its numbering, and its owner's settings.

        `origin` is for a file that has lost its own. Only a handheld knows it from elsewhere.
        """
        origin = self.origin or origin or store.origin
        last_sequence = max(self._identity["last_sequence"] if self._identity else 0, self._last_sequence[origin])
        with store.writing() as connection:
            store.become(origin, last_sequence)
            connection.execute("DELETE FROM state")
            # Without its sync cursors, a client asks for everything again, and so gets back what it has lost.
            state = [row for row in self._rows("state") if not row["name"].startswith(("received from", "sent to"))]
            seals.replace(connection, "state", state)

    def renumber_changes(self, store: ScanStore) -> None:
        with store.writing() as connection:
            shift = self._last_change + store.last_change() + _CHANGES_SKIPPED
            connection.execute("UPDATE changes SET number = number + ?", [shift])

    def _note(self, cell: Cell) -> None:
        for number, values in self._pages.rows(cell):
            match values:
                case [None, str(kind), str()] if kind in RECORD_TABLES:
                    self._last_change = max(self._last_change, number % 2**40)
                    return
            if recognised := _recognise(values):
                table, row = recognised
                self._found_seals |= "seal" in row
                key = row.get("id") or row.get("name", "")
                # A stale copy of a row comes first, or has a lower number.
                if number >= self._found[table].get(key, (number,))[0]:
                    self._found[table][key] = number, cell
                if table == "store" and row["last_sequence"] >= (self._identity or row)["last_sequence"]:
                    self._identity = row
                if table == "scans":
                    self._last_sequence[row["origin"]] = max(self._last_sequence[row["origin"]], row["sequence"])
                self.scans_named |= {row["id"]} if table == "scans" else {row["scan"]} if "scan" in row else set()
                return

    def _rows(self, table: str) -> Iterator[Row]:
        """A table's rows in the order in which they were added, with the columns that travel."""
        names = columns(1).get(table) or [name for name in columns()[table] if name != "seal"]
        for _, cell in sorted(self._found[table].values()):
            found = (_recognise(values) for _, values in self._pages.rows(cell))
            if recognised := next(filter(None, found), None):  # unless the medium has failed since
                yield {name: recognised[1][name] for name in names}


@contextmanager
def salvaging(path: Path) -> Iterator[Salvage]:
    """Open a store's file and its log. Closing any file drops SQLite's locks on it, so no store may have it open."""
    with ExitStack() as stack:
        file, log = stack.enter_context(path.open("rb", buffering=0)), None
        with suppress(FileNotFoundError):
            log = stack.enter_context(beside(path, "-wal").open("rb", buffering=0))
        yield Salvage(Pages(file, log))


def _recognise(values: list[Any]) -> tuple[str, Row] | None:
    """The table that these values are a sound row of. A page does not say, so each with that many columns is tried."""
    for version in (FORMAT_VERSION, 1):
        for table in SEALED_TABLES:
            if len(names := columns(version).get(table, ())) == len(values):
                with suppress(TypeError, OverflowError):
                    row = seals.as_stored(table, dict(zip(names, values, strict=True)))
                    if seals.is_sound(table, row) if version > 1 else looks_sound(table, row):
                        return table, row
    return None
