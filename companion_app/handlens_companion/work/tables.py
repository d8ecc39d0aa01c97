"""Attaching tables to a hole: its assays, its geologist's own log, and the company's codes."""

from dataclasses import replace
from pathlib import Path

from handlens.errors import InputError
from handlens.formats.code_list import read_code_list
from handlens.formats.holes.assays import read_assays_of
from handlens.formats.holes.geology_log import read_geology_log
from handlens.formats.name_keys import rows_of_hole
from handlens.holes.intervals import span
from handlens.store import browse
from handlens.store.holes import key_of
from handlens.store.scans import ScanStore
from handlens_companion.wording import counted
from handlens_companion.work.attachments import AssayTable, OwnLog, attach, keep_code_list

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls", ".ods", ".las")


def attach_assays(store: ScanStore, hole: str, file: Path) -> str:
    """Attach a hole's rows of a table of assays, and say what was found."""
    table = AssayTable(read_assays_of(file, hole))
    attach(store, key_of(store, hole), file.name, table, check_depths(store, hole, file, *table.depths_m))
    return f"Attached {counted(len(table.columns), 'column')} of assays"


def attach_log(store: ScanStore, hole: str, file: Path) -> str:
    """Attach a hole's rows of a geologist's log, and say what was found."""
    units = read_geology_log(file)
    if any(unit.hole for unit in units):
        units = [replace(units[row], hole=None) for row in rows_of_hole([unit.hole or "" for unit in units], hole)]
    middle_m = check_depths(store, hole, file, min(one.from_m for one in units), max(one.to_m for one in units))
    attach(store, key_of(store, hole), file.name, OwnLog(units), middle_m)
    return f"Attached a log of {counted(len(units), 'interval')}"


def load_codes(store: ScanStore, file: Path) -> str:
    """Make a list of codes that of every hole, and say what was found."""
    keep_code_list(store, file.name, codes := read_code_list(file))
    return f"Loaded {counted(len(codes), 'code')}"


def check_depths(store: ScanStore, hole: str, file: Path, top_m: float, base_m: float) -> float:
    """Refuse depths of which the log would show nothing, and give the middle of those that it will."""
    [(first_m, last_m)] = [extent[2:] for extent in browse.hole_extents(store) if extent[0] == hole]
    if base_m < first_m or top_m > last_m or (top_m < base_m and (base_m == first_m or top_m == last_m)):
        raise InputError(
            f"{file.name} is of {span(top_m, base_m, 2)}, and the scans of {hole} of {span(first_m, last_m, 2)}"
        )
    return (max(top_m, first_m) + min(base_m, last_m)) / 2
