"""The dialogs that choose a log's tracks, and the hole that stands beside it."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from handlens.errors import InputError
from handlens.holes.collar import Collar
from handlens.store.holes import stored_collars
from handlens.store.scans import ScanStore
from handlens_companion.screens.hole.terms import track_summary
from handlens_companion.screens.scans.filters import hole_options
from handlens_companion.services import Services
from handlens_companion.widgets.dialogs import Chooser, Option
from handlens_companion.work.attachments import attach
from handlens_companion.work.collars import distance_m
from handlens_companion.work.holes import HoleDesk, Sheet

_MOST_TRACKS = 12


def choose_tracks(services: Services, sheet: Sheet, changed: Callable[[], object]) -> None:
    def chosen(names: list[str]) -> None:
        passed_over = [name for name in sheet.attached.tracks if name not in names]
        _keep(services, sheet, changed, lambda _: {"tracks": names, "passed_over": passed_over})

    shown, offered = list(sheet.shown), sheet.offered
    options = [Option(name, name, track_summary(name, offered[name])) for name in dict.fromkeys([*shown, *offered])]
    Chooser("Tracks", options, chosen, shown, max(_MOST_TRACKS, len(shown)))


def usual_tracks(services: Services, sheet: Sheet, changed: Callable[[], object]) -> None:
    _keep(services, sheet, changed, lambda _: {"tracks": None, "passed_over": []})


def choose_neighbour(services: Services, sheet: Sheet, changed: Callable[[], object]) -> None:
    """Offer the other holes, the nearest first where collars tell."""

    def one_of_its_scans(name: str, store: ScanStore) -> dict[str, str | None]:
        if not name:
            return {"neighbour": None}
        if problem := (other := HoleDesk().sheet(store, name)).problem:
            raise InputError(f"{name} cannot stand alongside: {problem}")
        return {"neighbour": other.data.scan_ids[len(other.data.scan_ids) // 2]}

    def show(found: tuple[list[Option], dict[str, Collar]]) -> None:
        holes, collars = found
        apart_m = {one.value: distance_m(sheet.choices.collar, collars.get(one.value)) for one in holes}
        near_m = {name: metres for name, metres in apart_m.items() if metres is not None}
        options = [
            one._replace(aside=f"{near_m[one.value]:,.0f} m away") if one.value in near_m else one
            for one in sorted(holes, key=lambda one: near_m.get(one.value, math.inf))
            if one.value != sheet.hole.name
        ]
        current = sheet.neighbour.hole.name if sheet.neighbour else ""
        Chooser(
            "Hole alongside",
            [Option("", "None", "" if options else "This tablet has no other hole"), *options],
            lambda name: _keep(services, sheet, changed, partial(one_of_its_scans, name)),
            [current],
        )

    services.library.run(lambda store: (hole_options(store), stored_collars(store)), show)


def _keep(
    services: Services, sheet: Sheet, changed: Callable[[], object], changes: Callable[[ScanStore], dict[str, Any]]
) -> None:
    def write(store: ScanStore) -> None:
        middle_m = float(sheet.hole.middle_m[len(sheet.hole) // 2])
        attach(store, sheet.key, "view", replace(sheet.view, **changes(store)), middle_m)

    services.analysis.run(write, lambda _: changed())
