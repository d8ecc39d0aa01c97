"""Files for other programs. Each gets a new name, so that none is ever replaced."""

import re
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import NamedTuple

from handlens.exports.holes import write_table
from handlens.exports.kinds import RESULT_KINDS
from handlens.exports.scans import export_results, export_scans
from handlens.store import browse
from handlens.store.scans import ScanStore
from handlens.store.search import Search
from handlens_companion.work.holes import Sheet, domain_table

_ENDINGS = {
    "results": "results.csv",
    "spectra": "spectra.csv",
    "envi": "library.sli",
    "geojson": "positions.geojson",
    "jsonl": "answers.jsonl",
}
_MOST_LISTED = 200


class Written(NamedTuple):
    path: Path
    scans: int
    notices: list[str]  # what had to be done to the spectra


def new_path(folder: Path, subject: str, ending: str) -> Path:
    """An unused path, named by the time and by those characters of `subject` that are safe in a file's name."""
    folder.mkdir(parents=True, exist_ok=True)
    stem = "-".join([*re.findall(r"\w+", subject[:40]), f"{datetime.now():%Y%m%d-%H%M}"])
    paths = (folder / f"{stem}-{f'{number}-' if number > 1 else ''}{ending}" for number in count(1))
    return next(path for path in paths if not path.exists())


def write_scans(store: ScanStore, selection: Search, folder: Path, kind: str) -> Written:
    """Export the selected scans to a new file, oldest first, or one hole's by depth."""
    rows = browse.find(store, selection)
    ids = browse.ids_of(store, rows if selection.hole else rows[::-1])
    path = new_path(folder, selection.hole or "scans", _ENDINGS[kind])
    if kind in RESULT_KINDS:
        return Written(path, export_results(store, map(store.entry, ids), path, kind), [])
    notices: list[str] = []
    return Written(path, export_scans(store, map(store.scan, ids), path, kind, notify=notices.append), notices)


def write_domains(sheet: Sheet, folder: Path) -> Path:
    path = new_path(folder, sheet.hole.name, "domains.csv")
    write_table(domain_table(sheet), path)
    return path


def saved_files(folder: Path) -> list[tuple[str, datetime, int]]:
    """The name, time and size in bytes of each exported file, newest first."""
    found = [(path.name, path.stat()) for path in folder.glob("[!.]*") if path.is_file()]
    files = [(name, datetime.fromtimestamp(facts.st_mtime), facts.st_size) for name, facts in found]
    return sorted(files, key=lambda file: file[1], reverse=True)[:_MOST_LISTED]
