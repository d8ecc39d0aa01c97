"""Spectra set aside on disk, because a file's header depends on all of them."""

import pickle
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO

from handlens.arrays import Floats
from handlens.spectra.collection import Spectra, in_blocks

_BYTES_IN_MEMORY = 2_000_000


def scratch_file(folder: Path | None) -> IO[bytes]:
    """Open a temporary file without a name, so that no crash can leave it behind."""
    return SpooledTemporaryFile(_BYTES_IN_MEMORY, dir=str(folder) if folder else None)


class Spool:
    """Spectra set aside on disk. Add every source, then iterate as often as needed over blocks on one axis."""

    def __init__(self, file: IO[bytes], folder: Path | None, step_nm: float | None) -> None:
        self.folder, self.count = folder, 0
        self._file, self._step_nm, self._parts = file, step_nm, 0
        self._axes: dict[bytes, Floats] = {}

    def add(self, source: Iterable[Spectra]) -> None:
        """Set a source's spectra aside. One that fails part of the way leaves nothing."""
        start, parts, count, axes = self._file.tell(), 0, 0, {}
        try:
            for part in source:
                pickle.dump(part, self._file, pickle.HIGHEST_PROTOCOL)
                axes[part.wavelength_nm.tobytes()] = part.wavelength_nm
                parts, count = parts + 1, count + len(part)
        except BaseException:
            self._file.seek(start)
            raise
        self._parts, self.count = self._parts + parts, self.count + count
        self._axes |= axes

    @property
    def resamples(self) -> bool:
        return len(self._axes) > 1 or self._step_nm is not None

    @property
    def notice(self) -> str:
        """What a user would not expect of the wavelengths, if anything."""
        if self._step_nm or not self.resamples:
            return ""
        first_nm, second_nm, last_nm = self.wavelength_nm[[0, 1, -1]]
        grid = f"every {second_nm - first_nm:g} nm from {first_nm:g} to {last_nm:g}"
        return f"The spectra have different wavelengths, and are interpolated to {grid}."

    @cached_property
    def wavelength_nm(self) -> Floats:
        if not self.resamples:
            return next(iter(self._axes.values()))
        from handlens.spectra.common_grid import common_grid  # scipy is slow to import

        return common_grid(self._axes.values(), self._step_nm)

    def __iter__(self) -> Iterator[Spectra]:
        self._file.seek(0)
        blocks = in_blocks(pickle.load(self._file) for _ in range(self._parts))
        if not self.resamples:
            return blocks
        from handlens.spectra.common_grid import on_grid

        return in_blocks(on_grid(block, self.wavelength_nm) for block in blocks)


@contextmanager
def spooling(folder: Path | None = None, step_nm: float | None = None) -> Iterator[Spool]:
    """Yield an empty spool, whose scratch files go to `folder`, or else to the system's place for them."""
    with scratch_file(folder) as file:
        yield Spool(file, folder, step_nm)
