"""Finding the sources of holes among the files and folders that a user names."""

from collections.abc import Collection, Sequence
from pathlib import Path

from handlens.errors import HandlensError, InputError
from handlens.formats.holes import is_data_set, is_store, open_holes, source_in
from handlens.formats.options import ReadOptions

_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls")


def hole_sources(
    paths: Sequence[Path], others: Sequence[Path], written: Collection[Path], options: ReadOptions
) -> list[Path]:
    """Each source once, with a folder of tables, stores or holes' folders replaced by those.

    A folder, or a shell's `*.csv`, also catches what an earlier run has `written`, and `others` such as the collars.
    Those are left out, unless one holds holes as well.
    """
    found = {one.resolve(): one for path in paths for one in _within(path) if one.resolve() not in written}
    given = {other.resolve() for other in others}
    return [path for whole, path in found.items() if whole not in given or _holds_holes(path, options)]


def _within(path: Path) -> list[Path]:
    if not path.is_dir() or _is_one_source(path):
        return [path]
    entries = [entry for entry in sorted(path.iterdir()) if not entry.name.startswith((".", "~"))]
    # A folder without any is kept, so that its reader says what it lacks.
    return list(filter(_is_source, entries)) or [path]


def _is_one_source(folder: Path) -> bool:
    try:
        return bool(source_in(folder))
    except InputError:
        return False


def _is_source(entry: Path) -> bool:
    if entry.is_dir():
        return _is_one_source(entry)
    return entry.suffix.lower() in _TABLE_SUFFIXES or is_data_set(entry) or is_store(entry)


def _holds_holes(path: Path, options: ReadOptions) -> bool:
    try:
        return any(open_holes(path, options=options))
    except HandlensError:
        return False
