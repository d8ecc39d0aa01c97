"""From/to tables for Leapfrog, Micromine and spreadsheets: one header row, and intervals that never overlap."""

import csv
import re
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from handlens.exports.cells import as_cell, as_text
from handlens.exports.own_columns import free_headings, own_cell
from handlens.files import whole_text_file
from handlens.holes import intervals
from handlens.holes.contacts import PLACED
from handlens.holes.describing.domains import HoleLog
from handlens.holes.finding.clustering import Clusters
from handlens.identification.answer import Answer, reasons_in_words
from handlens.identification.composition import SERIES_OF
from handlens.identification.findings import MOST_MINERALS

TableRow = dict[str, str]
INDEX_PREFIX = "index_"
# Every heading that the table of intervals can have, so that a user's column has one name whatever the options.
OWN_HEADING = re.compile(
    r"hole_id|from_m|to_m|simulated|domain|name|scans|flags|cluster|status|assemblage|alteration|indices_withheld"
    r"|estimated_.*|grades_withheld|grade_model"
    rf"|(mineral|group|confidence|share)_\d|{INDEX_PREFIX}.*|{'|'.join(series.key for series in SERIES_OF.values())}",
    re.IGNORECASE,
)


def domain_rows(log: HoleLog, logger: str | None = None) -> list[TableRow]:
    """Each domain, with the contact at its top. The `logger`, if any is known, is the hole's own unless given."""
    rows, metres = [], partial(intervals.metres, decimals=log.table_decimals)
    logger = log.hole.logger if logger is None else logger
    for place, domain in enumerate(log.domains):
        top = log.contacts[place - 1] if place else None
        measured = top if top and top.character != PLACED else None
        row = _place(log, domain.from_m, domain.to_m) | {
            "name": as_text(domain.name),
            "top_decision": log.decisions[place - 1] if top else "",
            "simulated": as_cell(log.hole.simulated),
            "domain": str(place + 1),
            "samples": str(domain.samples),
            "unsampled_m": metres(domain.unsampled_m),
            "top_contact": measured.character if measured else "",
            "top_uncertainty_m": metres(max(measured.uncertainty_m, 10**-log.table_decimals)) if measured else "",
            "top_width_m": metres(measured.base_m - measured.top_m) if measured else "",
            "top_strength": f"{measured.strength:.2f}" if measured else "",
            "top_change": log.changes[place - 1].summary if top else "",
            "flags": " ".join(domain.answer.flags) if domain.answer else "",
        }
        row |= {"logger": as_text(logger)} if logger else {}
        rows.append(row | mineral_cells(domain.answer) | ({"assemblage": domain.label} if domain.answer else {}))
    return rows


def interval_rows(log: HoleLog, clusters: Clusters | None = None) -> list[TableRow]:
    hole, rows = log.hole, []
    headings = free_headings(hole.columns, lambda name: OWN_HEADING.fullmatch(name.strip()))
    for number, domain in enumerate(log.domains, 1):
        for place in domain.rows:
            found = log.intervals[place] if log.intervals else None
            flags = [reason for reason, flagged in log.flags.items() if flagged[place]] + (found.flags if found else [])
            row = _place(log, hole.from_m[place], hole.to_m[place])
            row |= {"simulated": as_cell(hole.simulated), "domain": str(number), "name": as_text(domain.name)}
            if not log.search.is_rock[place]:
                row |= {"domain": "", "name": ""}
                found = found and Answer("not_sampled")
            row |= {"scans": str(hole.scans[place]), "flags": " ".join(dict.fromkeys(flags))}
            row |= {"cluster": str(clusters.labels[place] or "")} if clusters else {}
            theirs = {as_text(headings[heading]): own_cell(cells[place]) for heading, cells in hole.columns.items()}
            rows.append(row | mineral_cells(found) | theirs)
    return rows


def write_table(rows: Iterable[TableRow], path: Path, headings: Iterable[str] | None = None) -> None:
    """Write rows with the indices last. Given all of their `headings`, it takes them one at a time."""
    if headings is None:
        rows = list(rows)
        headings = (name for row in rows for name in row)
    names = dict.fromkeys(headings)
    indices = sorted(name for name in names if name.startswith(INDEX_PREFIX))
    with whole_text_file(path) as file:
        writer = csv.DictWriter(file, [name for name in names if name not in indices] + indices)
        writer.writeheader()
        writer.writerows(rows)


def _place(log: HoleLog, from_m: float, to_m: float) -> TableRow:
    top, base = (intervals.metres(depth_m, log.table_decimals) for depth_m in (from_m, to_m))
    return {"hole_id": as_text(log.hole.name), "from_m": top, "to_m": base}


def mineral_cells(found: Answer | None) -> TableRow:
    if not found:
        return {}
    cells = {"status": found.status, "assemblage": "not sampled" if found.status == "not_sampled" else found.label}
    for place in range(MOST_MINERALS):
        mineral = found.minerals[place] if place < len(found.minerals) else None
        cells[f"mineral_{place + 1}"] = (mineral.name or "") if mineral else ""
        cells[f"group_{place + 1}"] = mineral.group if mineral else ""
        cells[f"confidence_{place + 1}"] = f"{mineral.confidence:.2f}" if mineral else ""
        cells[f"share_{place + 1}"] = f"{mineral.share:.2f}" if mineral and mineral.share is not None else ""
    cells |= {series.key: found.composition.get(series.key, "") for series in SERIES_OF.values()}
    cells["alteration"] = as_text(found.alteration.suggestion) if found.alteration else ""
    cells["indices_withheld"] = as_text(reasons_in_words(found.scalars_withheld))
    cells |= {heading: as_cell(value) for heading, value in found.estimates.to_row().items()}
    return cells | {as_text(f"{INDEX_PREFIX}{name}"): f"{value:.5g}" for name, value in found.scalars.items()}
