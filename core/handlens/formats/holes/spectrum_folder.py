"""A folder of spectrum files, with a table that gives each one's depths."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path, PureWindowsPath

from handlens.errors import InputError
from handlens.formats.detection import stream_file
from handlens.formats.holes.samples import Samples, gather
from handlens.formats.options import ReadOptions
from handlens.formats.pairs import is_second_half
from handlens.formats.tables.depth_list import Listed, file_keys, listed_spectra
from handlens.spectra.collection import Spectra


def read_folder_holes(folder: Path, table: Path, options: ReadOptions) -> list[Samples]:
    listed = listed_spectra(table, options)
    files = _Files(folder, table, options)
    if not (holes := gather(files.placed(listed), folder.resolve().name)):
        raise InputError("the table of depths names no spectra")
    unscanned = sum(not one.name for one in listed)
    notes = [f"{unscanned} row(s) of {table.name} name no spectrum."] if unscanned else []
    if unused := files.unused():
        notes.append(f"{len(unused)} file(s) are not in {table.name}, such as {unused[0].name}.")
    for hole in holes:
        hole.notes += notes
    return holes


def listed_files(folder: Path, table: Path, options: ReadOptions) -> Iterator[Spectra]:
    """The spectra that a table of depths lists, in its order and with what it says of each."""
    return _Files(folder, table, options).placed(listed_spectra(table, options))


class _Files:
    def __init__(self, folder: Path, table: Path, options: ReadOptions) -> None:
        self._folder, self._options, self._used = folder, options, set[Path]()
        visible = (file for file in sorted(folder.iterdir()) if file.is_file() and not file.name.startswith("."))
        self._files = [file for file in visible if not file.samefile(table) and not is_second_half(file)]
        self._by_name: dict[str, list[Path]] = defaultdict(list)
        for file in self._files:
            for key in file_keys(file):
                self._by_name[key].append(file)

    def placed(self, listed: list[Listed]) -> Iterator[Spectra]:
        # A file's warnings, such as about its time, have no bearing on the hole.
        return (
            replace(spectra, details=tuple(one.placed(details)._replace(warnings=()) for details in spectra.details))
            for one in listed
            if one.name
            for spectra in self.spectra(one.name, one.line)
        )

    def spectra(self, name: str, line: int) -> list[Spectra]:
        # The table may have been written on Windows, with the paths that the files had there.
        written = PureWindowsPath(name)
        exact = self._folder.joinpath(*written.parts)
        matches = [exact] if exact.is_file() else self._by_name.get(written.name.lower(), [])
        inside = [] if matches else self._by_id.get(name.lower(), [])
        matches = matches or [file for file, _ in inside]
        if not matches:
            raise InputError(f"line {line}: no file or spectrum in {self._folder} is named {name!r}")
        if len(matches) > 1:
            raise InputError(f"line {line}: {name!r} could be in {matches[0].name} or {matches[1].name}")
        self._used.add(matches[0])
        return [inside[0][1]] if inside else list(stream_file(matches[0], self._options))

    def unused(self) -> list[Path]:
        suffixes = {file.suffix for file in self._used}
        return [file for file in self._files if file not in self._used and file.suffix in suffixes]

    @cached_property
    def _by_id(self) -> dict[str, list[tuple[Path, Spectra]]]:
        found = defaultdict(list)
        for file in self._files:
            with suppress(InputError):  # photographs and notes share the folder
                for block in stream_file(file, self._options):
                    for row, name in enumerate(block.ids):
                        one = Spectra((name,), block.wavelength_nm, block.reflectance[row, None], (block.details[row],))
                        found[name.lower()].append((file, one))
        return found
