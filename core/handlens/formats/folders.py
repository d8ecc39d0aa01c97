"""Files and folders alike, as a series of sources that can each fail alone."""

import os
import re
from collections.abc import Callable, Collection, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from handlens.errors import InputError
from handlens.formats.detection import stream_file
from handlens.formats.listing import listing
from handlens.formats.options import NoSpectraError, ReadOptions
from handlens.formats.pairs import ENVI_DATA_SUFFIXES, TSG_SUFFIXES, is_second_half
from handlens.formats.tables.depth_list import depths_by_name
from handlens.spectra.collection import Spectra, joined

Source = tuple[Path, Callable[[], Iterator[Spectra]]]
_Depths = Callable[[Path, Spectra], Spectra]
DEPTH_TABLE_NAMES = ("depths.csv", "depths.tsv", "depths.txt", "depths.xlsx", "depths.xls")
# A file with one of these suffixes may as well be notes, so holding no spectra is no fault in it.
_SHARED_SUFFIXES = (".txt", ".asc", ".dat", ".hdr", ".lib", ".xls", ".xlsx", ".xlsm", ".ref", ".mn", ".tab")
_JCAMP_SUFFIXES = (".jdx", ".dx", ".jcm", ".jcamp")
_SPECTRUM_SUFFIXES = frozenset(
    (
        ".asd",
        ".sco",
        ".sed",
        ".sig",
        ".spectrum",
        ".csv",
        ".tsv",
        *_JCAMP_SUFFIXES,
        *TSG_SUFFIXES,
        *ENVI_DATA_SUFFIXES,
        *_SHARED_SUFFIXES,
    )
) | {".ods", ".spc", ".rad", ".irr"}  # which are named, and not passed over in silence
# The libraries' own side files, TSG's photographs and profiles, and the lock files of Excel.
_COMPANION = re.compile(
    r"^[.~]|^__macosx$|^errorbars|\.ancillary\.txt$|^(?:splib07[ab]|s07\w*)_(?:wave|bandpass|resolution|srf)|"
    r"_(?:cras\.bip|hires\.dat)$"
)
_OTHER_SENSOR = re.compile(r"(.*)_[tm]ir(\.tsg|\.bip)")
_DEEPEST_FOLDER = 40


def stream_path(path: str | os.PathLike[str], options: ReadOptions) -> Iterator[Spectra]:
    for _, stream in sources(Path(path), options):
        try:
            yield from stream()
        except NoSpectraError as error:
            if not error.expected:
                raise


def read_path(path: str | os.PathLike[str], options: ReadOptions) -> Spectra:
    parts = list(stream_path(path, options))
    if not all(np.array_equal(part.wavelength_nm, parts[0].wavelength_nm) for part in parts[1:]):
        from handlens.spectra.common_grid import common_grid, on_grid  # scipy is slow to import

        grid_nm = common_grid({part.wavelength_nm.tobytes(): part.wavelength_nm for part in parts}.values())
        parts = [on_grid(part, grid_nm) for part in parts]
    return joined(parts)


def sources(path: Path, options: ReadOptions, outputs: Collection[Path] = ()) -> Iterator[Source]:
    """The file itself, or the spectrum files in and under a folder, by name. A command's `outputs` are not read."""
    if not os.path.isdir(path):  # noqa: PTH112, which is false for a path that cannot be looked at
        yield path, partial(stream_file, path, options)
        return
    folder = _Folder(options, {out.resolve() for out in outputs})
    yield from folder.walk(path, 0)
    if not folder.tried:
        raise InputError(f"{path}: the folder holds no spectrum files")


class _Folder:
    def __init__(self, options: ReadOptions, outputs: set[Path]) -> None:
        self.tried = 0
        self._options, self._outputs = options, outputs

    def walk(self, folder: Path, depth: int) -> Iterator[Source]:
        try:
            if depth > _DEEPEST_FOLDER:
                raise InputError(f"{folder}: folders are nested past the limit of {_DEEPEST_FOLDER}")
            with listing(folder) as names:
                yield from self._sources(folder, names, depth)
        except (OSError, InputError) as error:
            yield self._failed(folder, f"{folder}: {error.strerror}" if isinstance(error, OSError) else str(error))

    def _sources(self, folder: Path, names: Callable[[], Iterator[str]], depth: int) -> Iterator[Source]:
        try:
            depths = self._depths(folder, names())
        except InputError as error:
            yield self._failed(folder, str(error))
            if self._options.details_needed:
                return
            depths = None
        # TSG and ENVI put tables of other things beside their spectra.
        has_side_tables = any(name.lower().endswith((".tsg", ".hdr")) for name in names())
        for name in names():
            if _COMPANION.search(name.lower()) or name.lower() in DEPTH_TABLE_NAMES:
                continue
            path = folder / name
            if path.is_dir():
                yield from () if path.is_symlink() else self.walk(path, depth + 1)
            elif self._holds_spectra(path):
                self.tried += 1
                yield path, partial(self._stream, path, depths, has_side_tables)

    def _failed(self, folder: Path, message: str) -> Source:
        self.tried += 1
        return folder, partial(_fail, message)

    def _depths(self, folder: Path, names: Iterator[str]) -> _Depths | None:
        if not (tables := sorted(name for name in names if name.lower() in DEPTH_TABLE_NAMES)):
            return None
        return depths_by_name(folder / tables[0], self._options)

    def _holds_spectra(self, file: Path) -> bool:
        suffix = file.suffix.lower()
        if not (suffix in _SPECTRUM_SUFFIXES or suffix[1:].isdigit()) or is_second_half(file):
            return False
        if file.resolve() in self._outputs:
            return False
        # The thermal and mid-infrared pairs are other sensors' views of the same samples.
        other_sensor = _OTHER_SENSOR.fullmatch(file.name)
        return not (other_sensor and file.with_name(other_sensor[1] + other_sensor[2]).is_file())

    def _stream(self, file: Path, depths: _Depths | None, has_side_tables: bool) -> Iterator[Spectra]:
        try:
            for spectra in stream_file(file, self._options):
                yield depths(file, spectra) if depths else spectra
        except NoSpectraError as error:
            error.expected = has_side_tables or file.suffix.lower() in _SHARED_SUFFIXES
            self.tried -= error.expected
            raise


def _fail(message: str) -> Iterator[Spectra]:
    raise InputError(message)
