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
from handlens.formats.tables.depth_columns import LARGEST_HOLE_BYTES
from handlens.text import check_size

# A larger table is held in single precision, which is still finer than any spectrometer.
_LARGE_TABLE_BYTES = 50_000_000


def read_tsg_holes(file: Path, options: ReadOptions) -> list[Samples]:
    data = DataSet(file)
    check_size(data.size_bytes, LARGEST_HOLE_BYTES)
    return gather(to_spectra(data.blocks(options), options), data.hole, np.float32)


def read_table_holes(file: Path, options: ReadOptions) -> list[Samples]:
    """Read a table's holes. Unless a column names them, the file does, or each of a workbook's several sheets."""
    white, size_bytes = white_for(file, options), file.stat().st_size
    check_size(size_bytes, LARGEST_HOLE_BYTES)
    number_type = np.float32 if size_bytes > _LARGE_TABLE_BYTES else np.float64
    sheets: dict[str, list[Samples]] = {}
    for sheet, blocks in groupby(raw_blocks(file, replace(options, depths_needed=True)), lambda raw: raw.part):
        notes: list[str] = []
        sheets[sheet] = gather(to_spectra(_noting(blocks, notes), options, white), "", number_type)
        for hole in sheets[sheet]:
            hole.notes += notes
            hole.mark_gaps()
    for sheet, holes in sheets.items():
        for hole in holes:
            hole.name = hole.name or (sheet if len(sheets) > 1 else file.stem)
    return [hole for holes in sheets.values() for hole in holes]


def _noting(blocks: Iterable[Raw], notes: list[str]) -> Iterator[Raw]:
    """Move the blocks' notes to `notes`: they are about each of the table's holes, and not one sample."""
    for raw in blocks:
        notes += raw.notes
        yield raw._replace(notes=())
