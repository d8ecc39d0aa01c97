"""One reader for every source of drill holes."""

import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from handlens.errors import InputError
from handlens.formats.folders import DEPTH_TABLE_NAMES
from handlens.formats.holes.samples import Samples
from handlens.formats.holes.single_file import read_table_holes, read_tsg_holes
from handlens.formats.holes.spectrum_folder import read_folder_holes
from handlens.formats.options import AS_FOUND, NoSpectraError, ReadOptions
from handlens.formats.pairs import TSG_SUFFIXES, with_partners
from handlens.holes.hole import Hole
from handlens.store.holes import stored_hole
from handlens.store.repair import despite_damage
from handlens.store.scans import ScanStore

_SQLITE_MAGIC = b"SQLite format 3\0"


def read_holes(path: str | os.PathLike[str], *, depths: Path | None = None, **options: Any) -> list[Hole]:
    """Read a hole table, a TSG data set, a scan store, or a folder of spectra with its table of `depths`."""
    holes = []
    for name, load in open_holes(Path(path), depths=depths, options=ReadOptions(**options)):
        try:
            holes.append(load())
        except InputError as error:
            raise InputError(f"{path}, hole {name}: {error}") from error
    return holes


def open_holes(
    path: Path, *, depths: Path | None = None, options: ReadOptions = AS_FOUND
) -> Iterator[tuple[str, Callable[[], Hole]]]:
    """Yield each hole's name and a function that checks it, so that one bad hole need not stop the rest."""
    source = path
    try:
        if path.is_dir():
            source = depths or source_in(path)
        elif depths:
            raise InputError("a table of depths goes with a folder of spectra, and this is not a folder")
        if source.suffix.lower() in TSG_SUFFIXES:
            found = read_tsg_holes(source, options)
        elif source.suffix.lower() in (".asd", ".sco", ".sed", ".sig", ".sli", ".hdr"):
            raise InputError("the file has no depths; give its folder, with a table of them named depths.csv")
        elif is_store(source):
            yield from _stored_holes(source)
            return
        elif path.is_dir():
            found = read_folder_holes(path, source, options)
        else:
            found = _read_table(source, options)
    except InputError as error:
        raise InputError(f"{source}: {error}") from error
    except OSError as error:
        raise InputError(f"{source}: cannot read {Path(error.filename or source).name}: {error.strerror}") from error
    yield from ((one.name, one.to_hole) for one in found)


def files_read_with(path: Path) -> list[Path]:
    """The table of depths or the halves of a TSG data set that a source brings with it."""
    if path.is_dir():
        return [f for f in path.iterdir() if f.name.lower() in DEPTH_TABLE_NAMES or f.suffix.lower() in TSG_SUFFIXES]
    return with_partners(path)


def source_in(folder: Path) -> Path:
    """The table of depths, or else the TSG data set, that a folder holds."""
    files = sorted(folder.iterdir())
    tables = [file for file in files if file.name.lower() in DEPTH_TABLE_NAMES]
    if len(sources := tables or list(filter(is_data_set, files))) != 1:
        raise InputError("a folder needs one table of depths, named depths.csv or given with --depths")
    return sources[0]


def is_data_set(file: Path) -> bool:
    """Whether a file heads a TSG data set. The thermal and mid-infrared ones are other views of the same hole."""
    return file.suffix.lower() == ".tsg" and not file.stem.lower().endswith(("_tir", "_mir"))


def is_store(file: Path) -> bool:
    if not file.is_file():
        return False
    with file.open("rb") as stream:
        return stream.read(len(_SQLITE_MAGIC)) == _SQLITE_MAGIC


def _stored_holes(file: Path) -> Iterator[tuple[str, Callable[[], Hole]]]:
    """A store's holes. Once damage is met they come from its sound records, with a note that says so."""
    notes: list[str] = []

    if not (names := despite_damage(file, ScanStore.hole_names, notes.append)):
        raise InputError("the store has no scans that were taken in hole mode")
    return ((name, partial(_load_stored, file, name, notes)) for name in names)


def _load_stored(file: Path, name: str, notes: list[str]) -> Hole:
    hole = despite_damage(file, partial(stored_hole, name=name), notes.append)
    return replace(hole, notes=(*hole.notes, *notes[-1:]))


def _read_table(file: Path, options: ReadOptions) -> list[Samples]:
    """Read a table of spectra with their depths, or else of the depths of the files beside it."""
    try:
        return read_table_holes(file, options)
    except NoSpectraError:
        return read_folder_holes(file.parent, file, options)
