"""One reader for every kind of spectrum file. The handheld needs none, so they are imported when called."""

import os
from typing import TYPE_CHECKING, Any

from handlens.formats.options import ReadOptions

if TYPE_CHECKING:
    from collections.abc import Iterator

    from handlens.spectra.collection import Spectra


def stream(path: str | os.PathLike[str], **options: Any) -> "Iterator[Spectra]":
    """Yield the spectra of a file or folder a block at a time, each on its own wavelengths. See `ReadOptions`."""
    from handlens.formats.folders import stream_path
    from handlens.spectra.saturation import with_saturation_masked

    return map(with_saturation_masked, stream_path(path, ReadOptions(**options)))


def read(path: str | os.PathLike[str], **options: Any) -> "Spectra":
    """Read a file, either file of a pair, or a folder. `options` are those of `ReadOptions`, such as `scale=10000`.

    Where the files of a folder or the sheets of a workbook differ in wavelengths, they are interpolated to one grid.
    Where a file reports saturation, `reflectance` is a masked array, with those detectors' bands masked.
    """
    from handlens.formats.folders import read_path
    from handlens.spectra.saturation import with_saturation_masked

    return with_saturation_masked(read_path(path, ReadOptions(**options)))
