"""Files for other programs. Each gets a new name, so that none is ever replaced."""

import re
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import NamedTuple

from handlens.errors import InputError
from handlens.exports.holes import write_table
from handlens.exports.kinds import RESULT_KINDS
from handlens.exports.scans import export_results, export_scans
from handlens.plots import tracks
from handlens.plots.pages import Pages
from handlens.store import browse
from handlens.store.scans import ScanStore
from handlens.store.search import Search
from handlens_companion.work.collars import describe_collar
from handlens_companion.work.holes import Sheet, domain_table
from handlens_companion.work.log_tracks import OWN_LOG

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


def page_choices(sheet: Sheet) -> list[Pages]:
    """The scales at which a hole's log can be printed, from the largest."""
    if not sheet.log:
        raise InputError(sheet.problem)
    width = sum(track.width for track in (*sheet.shown.values(), *sheet.domains))
    return Pages.choices(float(sheet.hole.from_m[0]), float(sheet.hole.to_m[-1]), width)


def write_pdf(sheet: Sheet, pages: Pages, folder: Path) -> Path:
    """Write the tracks that the Hole screen shows, under the hole's name, logger and collar."""
    from handlens.plots.log_sheet import LogSheet, write_log_sheet  # matplotlib is slow to import

    assert sheet.log
    assert sheet.colouring
    choices, instrument = sheet.choices, sheet.hole.instrument
    facts = [
        f"Logger: {choices.logger or 'not recorded'}. Printed {datetime.now():%Y-%m-%d}.",
        f"Collar: {describe_collar(choices.collar) if choices.collar else 'not recorded'}.",
        *[f"Instrument: {instrument}."] * bool(instrument and "unknown" not in instrument),
    ]
    shown = [*sheet.shown.values(), *[tracks.rescans(sheet.log)] * bool(sheet.log.faults), *sheet.domains]
    apart = [*(track for name, track in sheet.shown.items() if name == OWN_LOG), *sheet.domains[1:]]
    content = LogSheet(sheet.log, shown, sheet.colouring.looks[0], sheet.colouring.legend, facts, apart)
    write_log_sheet(content, pages, path := new_path(folder, sheet.hole.name, "log.pdf"))
    return path


def saved_files(folder: Path) -> list[tuple[str, datetime, int]]:
    """The name, time and size in bytes of each exported file, newest first."""
    found = [(path.name, path.stat()) for path in folder.glob("[!.]*") if path.is_file()]
    files = [(name, datetime.fromtimestamp(facts.st_mtime), facts.st_size) for name, facts in found]
    return sorted(files, key=lambda file: file[1], reverse=True)[:_MOST_LISTED]
