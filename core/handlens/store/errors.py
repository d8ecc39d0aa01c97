"""What can go wrong with a store, and telling damage from the rest."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from handlens.errors import HandlensError

_DAMAGE_CODES = re.compile("SQLITE_(CORRUPT|NOTADB|IOERR_(READ|SHORT_READ|CORRUPTFS))")
# What a flipped bit gives in a value or in the schema's text.
_DAMAGE_WORDS = re.compile("malformed|Could not decode|no such (table|column|index)|has no column|unsupported file")


class StoreError(HandlensError):
    """The scan store cannot be opened, read or written."""


class DamagedError(StoreError):
    """Part of the store's file is not as it was written. `repair` saves the rest."""


class BadRowError(sqlite3.DatabaseError):
    """A row fails its seal, or one that another refers to is gone."""


@contextmanager
def store_errors(path: Path, action: str) -> Iterator[None]:
    """Raise SQLite's errors as `StoreError`, or as `DamagedError` where the file is at fault."""
    try:
        yield
    # Unicode errors are of an argument that is not UTF-8, or of SQLite's message about a schema that is not.
    except (sqlite3.Error, UnicodeError) as error:
        code, words = getattr(error, "sqlite_errorname", ""), str(error)
        if (
            isinstance(error, BadRowError | UnicodeDecodeError)
            or _DAMAGE_CODES.match(code)
            or _DAMAGE_WORDS.match(words)
        ):
            raise DamagedError(f"the scan store {path} is damaged ({words:.100}): run handlens scans repair") from error
        raise StoreError(f"cannot {action} the scan store {path}: {error}") from error
