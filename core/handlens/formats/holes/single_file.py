"""The holes of a file that holds both spectra and depths: a table of any layout, or a TSG data set."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import numpy as np

from handlens.formats.conversion import to_spectra
from handlens.formats.detection import raw_blocks, white_for
from handlens.formats.holes.samples import Samples, gather
from handlens.formats.libraries.tsg import DataSet
from handlens.formats.options import ReadOptions
from handlens.formats.raw import Raw
from handlens.spectra.collection import Spectra
from handlens.text import check_size

LARGEST_HOLE_BYTES = 2_000_000_000
# A larger table is held in single precision, which is still finer than any spectrometer.
_LARGE_TABLE_BYTES = 50_000_000


def read_tsg_holes(file: Path, options: ReadOptions) -> list[Samples]:
    data = DataSet(file)
    check_size(data.size_bytes, LARGEST_HOLE_BYTES)
    return gather(map(_with_names, to_spectra(data.blocks(options), options)), data.hole, np.float32)


def _with_names(spectra: Spectra) -> Spectra:
    """Carry the samples' names as a column, since a hole's intervals have none."""
    named = zip(spectra.ids, spectra.details, strict=True)
    return replace(spectra, details=tuple(one._replace(columns=(("sample", name),)) for name, one in named))


def read_table_holes(file: Path, options: ReadOptions) -> list[Samples]:
    """Read a table's holes. Unless a column names them, the file does, or each of a workbook's several sheets."""
    white, size_bytes = white_for(file, options), file.stat().st_size
    check_size(size_bytes, LARGEST_HOLE_BYTES)
    number_type = np.float32 if size_bytes > _LARGE_TABLE_BYTES else np.float64
    sheets: dict[str, list[Samples]] = {}
    for sheet, blocks in groupby(raw_blocks(file, replace(options, depths_needed=True)), lambda raw: raw.part):
        notes: list[str] = []
        holes = gather(to_spectra(_noting(blocks, notes), options, white), "", number_type)
        sheets[sheet] = [hole for one in holes for hole in ([one] if one.name else one.parted())]
        for hole in sheets[sheet]:
            hole.notes += notes
            hole.mark_gaps()
            hole.check_one_hole()
    for sheet, holes in sheets.items():
        for hole in holes:
            hole.name = hole.name or (sheet if len(sheets) > 1 else file.stem)
    return [hole for holes in sheets.values() for hole in holes]


def _noting(blocks: Iterable[Raw], notes: list[str]) -> Iterator[Raw]:
    """Move the blocks' notes to `notes`: they are about each of the table's holes, and not one sample."""
    for raw in blocks:
        notes += raw.notes
        yield raw._replace(notes=())
