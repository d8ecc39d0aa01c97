"""Bringing files, folders and TSG data sets into the tablet's store, with progress and a way to stop."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from threading import Event

from handlens.errors import InputError
from handlens.formats.folders import DEPTH_TABLE_NAMES, Source, sources
from handlens.formats.options import NoSpectraError, ReadOptions
from handlens.formats.pairs import TSG_SUFFIXES, is_second_half, with_partners
from handlens.identification.identifier import Identifier
from handlens.inference.model import load_model
from handlens.spectra.collection import Spectra
from handlens.store.importing import Importer
from handlens.store.scans import ScanStore
from handlens_companion.wording import drawable
from handlens_companion.work.photographs import attach_mosaic


class _StoppedError(Exception):
    pass


@dataclass(frozen=True)
class Problem:
    """Why a file added nothing. `within` is the file or folder that was chosen."""

    file: Path
    words: str
    within: Path


@dataclass
class Opened:
    """What came of opening some files. `holes` are those that they hold, under the names that the store shows."""

    added: int = 0
    corrected: int = 0
    known: int = 0
    holes: list[str] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    stopped: bool = False
    identified: bool = True


class Opening:
    """One request to open files. `run` is for a worker's thread, and any other may `stop` it or read its progress.

    With `only`, just those files among the paths are read. They keep their folder's table of depths.
    """

    def __init__(self, paths: Sequence[Path], options: ReadOptions, only: Collection[Path] = ()) -> None:
        self._only = set(only)
        self.paths, self._options = _each_once(paths), replace(options, details_needed=True)
        self.read = self.stored = 0  # spectra. All are read through before the first is stored
        self.is_storing = False
        self._stop, self._opened = Event(), Opened()

    def stop(self) -> None:
        self._stop.set()

    def run(self, store: ScanStore) -> Opened:
        """Add what is new. A faulty file adds nothing, and after a stop, opening the files again adds the rest."""
        opened, identifier = self._opened, _identifier()
        importer = Importer(store, identifier)
        with suppress(_StoppedError):
            sound = list(self._survey(importer))
            self.is_storing = True
            for within, (file, stream) in sound:
                with self._reporting(file, within):
                    for spectra in self._until_stopped(importer.add(file, stream())):
                        self.stored += len(spectra)
        importer.finish()
        opened.added, opened.corrected, opened.known = importer.added, len(importer.corrected), importer.known
        opened.holes = list(dict.fromkeys(store.own_hole(hole) for holes in importer.holes.values() for hole in holes))
        for file, holes in importer.holes.items():
            if file.suffix.lower() in TSG_SUFFIXES and len(holes) == 1 and not opened.stopped:
                self._attach_photograph(store, store.own_hole(*holes), file)
        opened.identified = identifier is not None
        return opened

    def _attach_photograph(self, store: ScanStore, hole: str, data_set: Path) -> None:
        try:
            attach_mosaic(store, hole, data_set)
        except InputError as error:
            self._opened.notes.append(drawable(f"the tray photograph of {hole} was left out: {error}"))

    def _survey(self, importer: Importer) -> Iterator[tuple[Path, Source]]:
        """Read every file through, and yield the sound ones."""
        for within in self.paths:
            with self._reporting(within, within):
                for file, stream in sources(within, self._options):
                    if self._only and file not in self._only:
                        continue
                    read = self.read
                    with self._reporting(file, within):
                        importer.survey(file, self._counted(self._until_stopped(stream())))
                        read = self.read
                        yield within, (file, stream)
                    self.read = read

    def _counted(self, stream: Iterable[Spectra]) -> Iterator[Spectra]:
        for spectra in stream:
            self.read += len(spectra)
            yield spectra

    def _until_stopped(self, stream: Iterable[Spectra]) -> Iterator[Spectra]:
        for spectra in stream:
            yield spectra
            if self._stop.is_set():
                self._opened.stopped = True
                raise _StoppedError

    @contextmanager
    def _reporting(self, file: Path, within: Path) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            if not (isinstance(error, NoSpectraError) and error.expected):
                self._opened.problems.append(Problem(file, drawable(str(error).removeprefix(f"{file}: ")), within))
        except ModuleNotFoundError as error:  # as on Android, which has no reader of workbooks
            words = f"reading it needs {error.name}, which this device lacks; save it as CSV"
            self._opened.problems.append(Problem(file, words, within))


def _identifier() -> Identifier | None:
    """The shipped model, wherever there is a runtime for it. Android has none."""
    try:
        import handlens.inference.runtime  # noqa: F401
    except ModuleNotFoundError:
        return None
    return Identifier(load_model())


def _each_once(paths: Sequence[Path]) -> list[Path]:
    """The paths, with a pair's header for its binary half, and a table of depths' folder for itself and its files."""
    whole = [path.parent for path in paths if path.name.lower() in DEPTH_TABLE_NAMES]
    rest = (with_partners(path)[-1] if is_second_half(path) else path for path in paths if path.parent not in whole)
    return list(dict.fromkeys([*whole, *rest]))
