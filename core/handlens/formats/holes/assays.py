"""One hole's assays, from a table of intervals with a column for each element."""

from pathlib import Path

import numpy as np

from handlens.arrays import Floats
from handlens.errors import InputError
from handlens.formats.assay_cells import name_and_unit
from handlens.formats.holes.assay_table import read_assay_table
from handlens.formats.name_keys import rows_of_hole
from handlens.holes.logged import Assay, AssayColumn


def read_assays_of(file: Path, hole: str) -> list[AssayColumn]:
    """Read a hole's assays. A table that names no holes is taken to be of this one.

    An assay below detection counts as half the limit, and one over range as the limit.
    """
    by_hole = read_assay_table(file)
    parts = list(by_hole.values())
    try:
        if None not in by_hole:
            parts = [parts[place] for place in rows_of_hole(list(map(str, by_hole)), hole)]
        columns = [
            as_column(heading, one.from_m, one.to_m, own) for one in parts for heading, own in one.values.items()
        ]
        if not any(column.assays for column in columns):
            raise InputError(f"the table has no column of numbers for {hole}, beside its depths")
    except InputError as error:
        raise InputError(f"{file}: {error}") from error
    return [column for column in columns if column.assays]


def as_column(heading: str, from_m: Floats, to_m: Floats, values: Floats) -> AssayColumn:
    known = np.column_stack([from_m, to_m, values])[np.isfinite(values)]
    return AssayColumn(*name_and_unit(heading), sorted(Assay(*row) for row in known.tolist()))
