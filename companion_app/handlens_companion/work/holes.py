"""A stored hole made ready to draw, in three stages so that each change redoes only what follows from it."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from handlens.arrays import Bools, Floats
from handlens.errors import InputError
from handlens.exports.holes import TableRow, domain_rows
from handlens.holes.describing.advice import quality_flags
from handlens.holes.describing.domains import Domain, HoleLog
from handlens.holes.finding.paper import scan_as_published
from handlens.holes.finding.search import ContactSearch
from handlens.holes.hole import Hole
from handlens.holes.log import log_from_answers, without_declined
from handlens.holes.scan import scan_hole
from handlens.holes.stored import hole_from_scans
from handlens.identification.answer import Answer
from handlens.plots import tracks
from handlens.plots.track_kinds import Graph, Heat, Strip
from handlens.store.hole_work import HoleKey, last_other_change
from handlens.store.holes import stored_intervals
from handlens.store.imported import own_columns
from handlens.store.scans import ScanStore
from handlens_companion.work.choices import Choices


@dataclass(frozen=True, eq=False)
class HoleData:
    """A hole's spectra, minerals and indices by interval: all that follows from its scans alone."""

    hole: Hole
    intervals: list[Answer]
    scan_ids: list[str]
    scan_middle_m: Floats
    heat: Heat
    minerals: Strip
    indices: dict[str, Graph]  # estimated grades, and then indices, the commonest first

    @property
    def key(self) -> HoleKey:
        return HoleKey(self.hole.name, self.hole.simulated)


@dataclass(frozen=True, eq=False)
class Sheet:
    """A hole ready to draw. Where contacts cannot be sought, `search` and `log` are None and `problem` says why."""

    data: HoleData
    choices: Choices
    search: ContactSearch | None = None
    flags: dict[str, Bools] | None = None
    log: HoleLog | None = None
    problem: str = ""

    @property
    def hole(self) -> Hole:
        return self.data.hole

    @property
    def key(self) -> HoleKey:
        return self.data.key

    def domain_at(self, depth_m: float) -> Domain:
        assert self.log
        return next((domain for domain in self.log.domains if depth_m < domain.to_m), self.log.domains[-1])


class HoleDesk:
    """Makes sheets, reusing the last hole's stages. Use it from one thread."""

    def __init__(self) -> None:
        self._sheet: Sheet | None = None
        self._read_at: tuple[str, int] | None = None

    def sheet(self, store: ScanStore, name: str, newer: Mapping[HoleKey, Choices] | None = None) -> Sheet:
        """Make a hole's sheet, with the choices that were saved unless `newer` has this hole's."""
        with store.reading() as connection:
            read_at = name, last_other_change(connection)
        sheet = self._sheet if read_at == self._read_at else None
        data = sheet.data if sheet else _read(store, name)
        choices = (newer or {}).get(data.key) or Choices.recall(store, data.key)
        if not sheet or choices.paper != sheet.choices.paper:
            sheet = _searched(data, choices)
        logged = sheet.log and (sheet.log.contacts, sheet.choices.decisions)
        sheet = replace(sheet, choices=choices)
        wanted = sheet.search and (sheet.search.decided(choices.decisions, choices.detail), choices.decisions)
        if sheet.search and sheet.flags and wanted != logged:
            log = log_from_answers(sheet.search, choices.detail, choices.decisions, data.intervals, sheet.flags)
            sheet = replace(sheet, log=log)
        self._sheet, self._read_at = sheet, read_at
        return sheet


def domain_table(sheet: Sheet) -> list[TableRow]:
    if not sheet.log:
        raise InputError(sheet.problem)
    return domain_rows(sheet.log)


def _read(store: ScanStore, name: str) -> HoleData:
    scans = store.hole(name)
    hole = hole_from_scans(name, scans, columns=own_columns(store, scans))
    intervals = stored_intervals(hole, scans)
    counts = Counter(index for found in intervals for index in found.scalars)
    # Nearly every rock has a water band, which would otherwise always lead.
    commonest = sorted(counts, key=lambda index: (index.startswith("1900"), -counts[index]))
    return HoleData(
        hole,
        intervals,
        [scan.id for scan in scans],
        np.array([(scan.place.from_m, scan.place.to_m) for scan in scans], float).mean(axis=1),
        tracks.hull(hole, np.arange(len(hole))),
        tracks.minerals(intervals),
        tracks.grades(intervals, hole) | {index: tracks.index(index, intervals, hole) for index in commonest},
    )


def _searched(data: HoleData, choices: Choices) -> Sheet:
    try:
        search = scan_as_published(data.hole, choices.paper) if choices.paper else scan_hole(data.hole)
        search = without_declined(search, data.intervals)
        return Sheet(data, choices, search, quality_flags(search, data.intervals))
    except InputError as error:
        return Sheet(data, choices, problem=str(error))
