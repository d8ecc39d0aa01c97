"""LAS well logs, read by lasio. A log becomes a table with a row for each depth, and is then read as any other."""

import io
import logging
import re
import warnings
from pathlib import Path

import lasio

from handlens.errors import InputError
from handlens.formats.delimited import Table, table_of_cells
from handlens.formats.tables.depth_units import METRES_PER
from handlens.text import read_blocks

LARGEST_LAS_BYTES = 100_000_000
_LONGEST_FIELD = 500
# Its warnings would otherwise go to standard error. What matters in them is checked here.
logging.getLogger("lasio").addHandler(logging.NullHandler())


def las_table(file: Path) -> Table:
    """Read a log as the columns hole_id, if it names its well, depth, and one for each curve."""
    text = "".join(read_blocks(file, -1, LARGEST_LAS_BYTES))
    text = re.sub(r"(?m)^~O.*\n(?:[^~\n].*\n|\n)*", "", text)  # free text, which is not used
    # lasio's patterns take minutes on very long words and fields.
    fields = text.upper().rpartition("\n~A")[0] or text
    if max(map(len, [*fields.splitlines(), *text.replace(",", " ").split()])) > _LONGEST_FIELD:
        raise InputError(f"the LAS file is damaged: it has a field or value of over {_LONGEST_FIELD} characters")
    try:
        with warnings.catch_warnings(action="ignore"):
            log = lasio.read(io.StringIO(text), engine="normal")
        curves = [curve.data.tolist() for curve in log.curves]
    except Exception as error:  # lasio lets through whatever damage leads to
        raise InputError(f"the LAS file is damaged: {' '.join(str(error).split())[-120:]}") from error
    if len(curves) < 2 or not curves[0] or len(set(map(len, curves))) > 1:
        raise InputError("the LAS file needs a depth and at least one curve, with rows under ~A")
    index, well = log.curves[0], {item.mnemonic: item for item in log.well}
    unit = (index.unit or (well["STRT"].unit if "STRT" in well else "")).lower()
    if (unit := "ft" if unit == "f" else unit) not in METRES_PER:
        raise InputError(f"the LAS file's index {index.mnemonic} is in {unit!r:.20}, and needs to be in metres or feet")
    hole = [str(well["WELL"].value)] if "WELL" in well and well["WELL"].value != "" else []
    depth = "top" if index.mnemonic in ("TOP", "FROM") else "depth"
    header = [*(["hole_id"] if hole else []), f"{depth} ({unit})", *(curve.mnemonic for curve in log.curves[1:])]
    return table_of_cells([header, *([*hole, *row] for row in zip(*curves, strict=True))], len(header))
