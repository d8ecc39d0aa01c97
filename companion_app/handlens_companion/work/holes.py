"""A stored hole made ready to draw, in stages so that each change redoes only what follows from it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from handlens.arrays import Bools, Floats
from handlens.errors import InputError
from handlens.exports.holes import TableRow, domain_rows
from handlens.holes.codes import UnitCode
from handlens.holes.describing.advice import quality_flags
from handlens.holes.describing.domains import Domain, HoleLog
from handlens.holes.finding.paper import PaperSettings, scan_as_published
from handlens.holes.finding.search import ContactSearch
from handlens.holes.hole import Hole
from handlens.holes.log import log_from_answers, without_declined
from handlens.holes.scan import scan_hole
from handlens.holes.stored import hole_from_scans
from handlens.holes.units import KnownUnit, Unit, share_units
from handlens.identification.answer import Answer
from handlens.plots import tracks
from handlens.plots.track_kinds import DomainLook, Track
from handlens.store.hole_work import HoleKey, last_other_change
from handlens.store.holes import stored_intervals
from handlens.store.imported import own_columns
from handlens.store.scans import ScanStore
from handlens.store.skips import Skip, skipped_intervals
from handlens_companion.work.attachments import Attachment, CodeList, View, attachments_of, code_lists, contents
from handlens_companion.work.choices import Choices
from handlens_companion.work.colouring import Colouring, colour_domains
from handlens_companion.work.log_tracks import (
    COLOUR,
    NOTHING,
    PHOTOS,
    Offer,
    alongside,
    from_attachments,
    from_scans,
    from_search,
    shown_names,
)


@dataclass(frozen=True, eq=False)
class HoleData:
    """A hole's spectra, minerals and indices by interval: all that follows from its scans alone."""

    hole: Hole
    intervals: list[Answer]
    scan_ids: list[str]
    scan_middle_m: Floats
    offer: Offer
    skips: list[Skip]

    @property
    def key(self) -> HoleKey:
        return HoleKey(self.hole.name, self.hole.simulated)


@dataclass(frozen=True, eq=False)
class Searched:
    """What follows from a hole's scans and the method.

    The usual tracks and the units' codes rest on the log that nobody has decided on, so that neither changes
    with the slider or from one day to the next.
    """

    search: ContactSearch
    flags: dict[str, Bools]
    offer: Offer
    known: list[KnownUnit]


@dataclass(frozen=True, eq=False)
class Sheet:
    """A hole ready to draw. Where contacts cannot be sought, `log` is None and `problem` says why."""

    data: HoleData
    choices: Choices
    searched: Searched | None = None
    log: HoleLog | None = None
    problem: str = ""
    attachments: list[Attachment] = field(default_factory=list)  # with the list of codes
    attached: Offer = NOTHING
    neighbour: "Sheet | None" = None
    colouring: Colouring | None = None
    domains: list[Track] = field(default_factory=list)  # the track of this hole's, and then the neighbour's tracks

    @property
    def hole(self) -> Hole:
        return self.data.hole

    @property
    def key(self) -> HoleKey:
        return self.data.key

    @property
    def search(self) -> ContactSearch | None:
        return self.searched.search if self.searched else None

    @property
    def view(self) -> View:
        return [View(), *contents(self.attachments, View)][-1]

    @property
    def codes(self) -> list[UnitCode]:
        return [CodeList([]), *contents(self.attachments, CodeList)][-1].codes

    @property
    def offered(self) -> dict[str, Track]:
        """Every track that can be chosen, by name."""
        return self.attached.tracks | self.data.offer.tracks | self._searched_offer.tracks

    @property
    def shown(self) -> dict[str, Track]:
        """The tracks that stand left of the domains, in order and by name."""
        offered = self.offered
        return {
            name: offered[name] for name in shown_names(self.view, self.data.offer, self._searched_offer, self.attached)
        }

    def domain_at(self, depth_m: float) -> Domain:
        assert self.log
        return next((domain for domain in self.log.domains if depth_m < domain.to_m), self.log.domains[-1])

    def unit_of(self, domain: Domain) -> tuple[Unit | None, DomainLook | None]:
        assert self.log
        assert self.colouring
        place = self.log.domains.index(domain)
        return self.colouring.units[0][place], self.colouring.looks[0][place]

    @property
    def _searched_offer(self) -> Offer:
        return self.searched.offer if self.searched else NOTHING


class HoleDesk:
    """Makes sheets, reusing the last hole's stages. Use it from one thread."""

    def __init__(self) -> None:
        self._sheet: Sheet | None = None
        self._read_at: tuple[str, int] | None = None
        self._next_desk: HoleDesk | None = None
        self._coloured_from: list[object] = []

    def sheet(self, store: ScanStore, name: str, newer: Mapping[HoleKey, Choices] | None = None) -> Sheet:
        """Make a hole's sheet, with the choices that were saved unless `newer` has this hole's."""
        sheet = self._logged(store, name, newer or {})
        sheet = replace(sheet, neighbour=self._neighbour(store, sheet, newer or {}))
        inputs: list[object] = [
            (one.log, one.attachments, one.choices.collar) for one in (sheet, sheet.neighbour) if one
        ]
        if inputs != self._coloured_from:
            sheet, self._coloured_from = _coloured(sheet), inputs
        self._sheet = sheet
        return sheet

    def _logged(self, store: ScanStore, name: str, newer: Mapping[HoleKey, Choices]) -> Sheet:
        """The sheet with its log and attachments, and the colours that it last had."""
        with store.reading() as connection:
            read_at = name, last_other_change(connection)
        sheet = self._sheet if read_at == self._read_at else None
        data = sheet.data if sheet else _read(store, name)
        choices = newer.get(data.key) or Choices.recall(store, data.key)
        attachments = attachments_of(store, data.key) + code_lists(store)
        if not sheet or choices.paper != sheet.choices.paper:
            sheet = _searched(data, choices.paper)
        if sheet.attached is NOTHING or attachments != sheet.attachments:
            sheet = replace(sheet, attachments=attachments, attached=from_attachments(data.hole, attachments))
        if sheet.searched and sheet.log:
            search, flags = sheet.searched.search, sheet.searched.flags
            wanted = search.decided(choices.decisions, choices.detail), choices.decisions
            if wanted != (sheet.log.contacts, sheet.choices.decisions):
                log = log_from_answers(search, choices.detail, choices.decisions, data.intervals, flags)
                sheet = replace(sheet, log=log)
        self._sheet, self._read_at = replace(sheet, choices=choices), read_at
        return self._sheet

    def _neighbour(self, store: ScanStore, sheet: Sheet, newer: Mapping[HoleKey, Choices]) -> Sheet | None:
        """The hole that was chosen to stand alongside, while it is there and can be logged."""
        scan_id = sheet.view.neighbour
        name = store.entry(scan_id).place.hole if scan_id and store.holds([scan_id]) else None
        if not (name and sheet.log) or name == sheet.hole.name:
            return None
        self._next_desk = self._next_desk or HoleDesk()
        try:
            neighbour = self._next_desk._logged(store, name, newer)
        except InputError:
            return None
        return neighbour if neighbour.log else None


def _coloured(sheet: Sheet) -> Sheet:
    if not (sheet.searched and sheet.log):
        return sheet
    other = sheet.neighbour
    logs = [sheet.log, other.log] if other and other.log else [sheet.log]
    colouring = colour_domains(logs, sheet.codes, sheet.searched.known)
    domains: list[Track] = [tracks.units(sheet.log, colouring.looks[0])]
    if other:
        picture = other.offered.get(PHOTOS) or other.offered.get(COLOUR)
        domains += alongside(logs[1], colouring.looks[1], picture, (sheet.choices.collar, other.choices.collar))
    return replace(sheet, colouring=colouring, domains=domains)


def domain_table(sheet: Sheet) -> list[TableRow]:
    if not sheet.log:
        raise InputError(sheet.problem)
    return domain_rows(sheet.log, sheet.choices.logger)


def _read(store: ScanStore, name: str) -> HoleData:
    scans = store.hole(name)
    hole = hole_from_scans(name, scans, columns=own_columns(store, scans))
    intervals = stored_intervals(hole, scans)
    return HoleData(
        hole,
        intervals,
        [scan.id for scan in scans],
        np.array([(scan.place.from_m, scan.place.to_m) for scan in scans], float).mean(axis=1),
        from_scans(hole, intervals),
        skipped_intervals(store, name),
    )


def _searched(data: HoleData, paper: PaperSettings | None) -> Sheet:
    """The sheet of a hole on which nothing has been decided."""
    choices = Choices(paper=paper)
    try:
        search = scan_as_published(data.hole, paper) if paper else scan_hole(data.hole)
        search = without_declined(search, data.intervals)
    except InputError as error:
        return Sheet(data, choices, problem=str(error))
    flags = quality_flags(search, data.intervals)
    log = log_from_answers(search, choices.detail, choices.decisions, data.intervals, flags)
    searched = Searched(search, flags, from_search(search, log.changes), share_units([log]).known)
    return Sheet(data, choices, searched, log)
