"""Opening the store's SQLite file: its format, its durability, and media that cannot be written."""

import shutil
import sqlite3
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from handlens.store import seals
from handlens.store.errors import BadRowError, StoreError, store_errors
from handlens.store.migration import from_format_1
from handlens.store.schema import APPLICATION_ID, FORMAT_VERSION, change_layout
from handlens.text import folded

# A repaired store has this after its name for the moment between the damaged one's going and its coming.
REPAIRED = ".repaired"


def beside(path: Path, ending: str) -> Path:
    return path.with_name(path.name + ending)


@contextmanager
def transaction(connection: sqlite3.Connection) -> Iterator[None]:
    """Write all or nothing. The lock is taken at once, so what is read inside still holds. An inner one joins it."""
    if connection.in_transaction:
        yield
        return
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        yield


def connect(path: Path) -> sqlite3.Connection:
    """Open, create or migrate a store. A file that is anything else is refused, and left as it was."""
    if not path.exists() and beside(path, REPAIRED).exists():
        finish_repair(path)
    with store_errors(path, "open"):
        _refuse_a_stale_log(path)
        # Absolute, because SQLite takes the names "" and ":memory:" for stores that vanish on closing.
        connection = sqlite3.connect(path.absolute(), isolation_level=None, check_same_thread=False)
        try:
            connection.row_factory = sqlite3.Row
            connection.create_function("folded", 1, folded, deterministic=True)
            # EXTRA syncs at every commit, in either journal mode. fullfsync makes macOS do so too.
            connection.executescript("PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON; PRAGMA foreign_keys = ON")
            # Or a sort would write outside the store's folder, which may be the only writable one.
            connection.execute("PRAGMA temp_store = MEMORY")
            # In kB. The system caches the file too, and a handheld holds two connections open all day.
            connection.execute("PRAGMA cache_size = -256")
            if format_of(connection, path) != FORMAT_VERSION:
                with transaction(connection):
                    _bring_up_to_date(connection, path)
            with closing(connection.execute("PRAGMA journal_mode = WAL")):
                return connection
        except BaseException:
            connection.close()
            raise


def read_only(path: Path, *, alone: bool = False) -> sqlite3.Connection:
    """A connection that leaves the file as it is, even on closing. With `alone` it reads no log, and takes no lock."""
    return sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro&immutable={int(alone)}", uri=True)


def copy_with_log(path: Path, folder: Path) -> Path:
    """Copy a store that nothing is writing to, with its write-ahead log."""
    for file in filter(Path.exists, (path, beside(path, "-wal"))):
        shutil.copyfile(file, folder / file.name)
    return folder / path.name


def finish_repair(path: Path) -> None:
    """Put a repaired store in the place of the damaged one, which has been moved away."""
    for ending in ("-wal", "-shm", "-journal"):
        beside(path, ending).unlink(missing_ok=True)
    beside(path, REPAIRED).replace(path)


def format_of(connection: sqlite3.Connection, path: Path) -> int:
    """The format of a store that this release can read, or 0 for an empty file."""
    application, version, tables, own_tables, has_format = connection.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master), "
        "(SELECT count(*) FROM sqlite_master WHERE name IN ('scans', 'wavelength_checks')), "
        "(SELECT count(*) FROM pragma_table_info('store') WHERE name = 'format') "
        "FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if application == version == tables == 0:
        return 0
    if application != APPLICATION_ID and own_tables < 2:
        raise StoreError(f"{path} is not a Handlens scan store")
    # The format is written twice, so that a flipped bit does not pass for a later release.
    in_table = connection.execute("SELECT max(format) FROM store").fetchone()[0] if has_format else 1
    if application != APPLICATION_ID or not isinstance(in_table, int) or (version ^ in_table).bit_count() == 1:
        raise BadRowError("its header is wrong")
    if version > FORMAT_VERSION:
        raise StoreError(f"{path} has store format {version} and this release reads {FORMAT_VERSION}: update Handlens")
    return int(version)


def _bring_up_to_date(connection: sqlite3.Connection, path: Path) -> None:
    version = format_of(connection, path)  # another program may have got here first
    if version == 0:
        for step in range(1, FORMAT_VERSION + 1):
            change_layout(connection, step)
        connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        seals.replace(
            connection, "store", [{"origin": str(uuid.uuid4()), "last_sequence": 0, "format": FORMAT_VERSION}]
        )
    elif version == 1:
        from_format_1(connection)


def _refuse_a_stale_log(path: Path) -> None:
    """Stop SQLite from writing a crashed store's log into a backup that was since copied over that store."""
    log = beside(path, "-wal")
    try:
        is_newer_than_its_log = log.stat().st_size > 0 and path.stat().st_ctime_ns >= log.stat().st_mtime_ns
    except OSError:
        return
    if is_newer_than_its_log:
        with closing(read_only(path)) as connection:
            if connection.execute("PRAGMA integrity_check(1)").fetchone()[0] != "ok":
                raise BadRowError("it does not fit the write-ahead log beside it")
