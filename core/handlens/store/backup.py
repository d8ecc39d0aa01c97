"""Backing a store up, and adding a backup or another store to one."""

from contextlib import closing, suppress
from pathlib import Path

from handlens.files import whole_file
from handlens.store.database import format_of, read_only
from handlens.store.errors import DamagedError, StoreError, store_errors
from handlens.store.owner import OWNER, PROGRESS, RESTORED, machine_of
from handlens.store.repair import check
from handlens.store.salvage import salvaging
from handlens.store.scans import ScanStore


def back_up(store: ScanStore, out: Path) -> int:
    """Write a store that may be in use to one file, read that back, and return how many scans it holds.

    A damaged store gives `DamagedError` and no file, so that it cannot replace a sound backup.
    """
    check(store)
    with whole_file(out) as unfinished:
        with store_errors(out, "back up to"):
            [(is_read_only,)] = store.query("PRAGMA query_only")
            store.query("PRAGMA query_only = OFF")  # which would forbid writing the copy too
            try:
                store.query("VACUUM INTO ?", [str(unfinished.absolute())])
            finally:
                store.query(f"PRAGMA query_only = {is_read_only}")
        try:
            with ScanStore(unfinished) as copy:
                check(copy)
                scans = copy.count()
                copy.query("PRAGMA journal_mode = DELETE")  # so that any program can read it on read-only media
        except DamagedError as error:
            raise StoreError(f"{out} did not read back as it was written: try another stick or disk") from error
    return scans


def add_from(store: ScanStore, source: Path, *, restoring: bool = False) -> int:
    """Add every sound record of a backup or another store, and return how many scans were new. Nothing is removed.

    When `restoring`, a store that has no scans also takes over the backup's settings and numbering, and its origin
    too unless that is another handheld's.
    """
    if source.resolve() == store.path.resolve():
        raise StoreError(f"{source} is the store itself: name a backup or another store")
    # Rows of a later format would all look damaged.
    with suppress(DamagedError), store_errors(source, "read"), closing(read_only(source, alone=True)) as connection:
        format_of(connection, source)
    with salvaging(source) as salvage:
        if salvage.is_empty:
            raise StoreError(f"{source} is not a Handlens scan store, or nothing is left of it")
        with store.writing():
            if restoring and not store.count():
                own_origin, owner = store.origin, salvage.recall(OWNER)
                salvage.copy_identity(store)
                if salvage.recall(PROGRESS) and not (owner and owner["machine"] == machine_of(store.path)):
                    store.become(own_origin, store.last_sequence())
                    store.remember(OWNER, None)
            if restoring:
                store.remember(RESTORED, salvage.origin or "an unknown store")
        return salvage.copy_records(store)
