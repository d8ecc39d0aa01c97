"""The search field and the menus that narrow the list of scans."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date, timedelta
from functools import partial
from typing import Any

from handlens.holes.intervals import span
from handlens.identification.minerals import group_of
from handlens.store import browse
from handlens.store.scans import ScanStore
from handlens.store.search import KEPT, Search
from handlens_companion.widgets import theme
from handlens_companion.widgets.controls import PushButton
from handlens_companion.widgets.dialogs import Chooser, Option
from handlens_companion.widgets.fields import Field
from handlens_companion.wording import counted, day_name, mineral_title
from handlens_companion.work.worker import Worker

_SHOWING = {
    "kept": "Kept scans",
    "unnamed": "No answer",
    "confirmed": "Confirmed",
    "conflicts": "Conflicts",
    "withdrawn": "Discarded or rescanned",
    "all": "Everything",
}


def hole_options(store: ScanStore) -> list[Option]:
    extents = browse.hole_extents(store)
    return [
        Option(name, name, span(top_m, base_m, 2), aside=counted(scans, "scan"))
        for name, scans, top_m, base_m in extents
    ]


def _minerals(store: ScanStore) -> list[Option]:
    counts = browse.mineral_counts(store).most_common()
    found = [Option({"mineral": name}, mineral_title(name), group=group_of(name), aside=f"{n:,}") for name, n in counts]
    return [Option({"mineral": None}, "Any mineral"), *found]


def _holes(store: ScanStore) -> list[Option]:
    holes = [option._replace(value={"hole": option.value}) for option in hole_options(store)]
    return [Option({"hole": None}, "Any hole or sample"), Option({"hole": ""}, "Hand samples"), *holes]


def _days(store: ScanStore) -> list[Option]:
    week = date.today() - timedelta(6), date.today()
    options = [
        Option({"since": since, "until": until, "undated": None}, title)
        for since, until, title in ((None, None, "Any day"), (*week, "Last 7 days"))
    ]
    for day, count in browse.day_counts(store):
        change = {"since": day, "until": day, "undated": None if day else True}
        options.append(Option(change, day_name(day) if day else "No clock", aside=f"{count:,}"))
    return options


def _showing(_: ScanStore) -> list[Option]:
    return [Option({"showing": key}, title) for key, title in _SHOWING.items()]


_MENUS = {"Mineral": _minerals, "Hole": _holes, "Date": _days, "Show": _showing}


class Filters:
    """The search field and four menus. Each option's value is a change to `selection`."""

    def __init__(self, worker: Worker, changed: Callable[[], object]) -> None:
        self.selection = KEPT
        self._worker, self._changed = worker, changed
        self.search = Field("Search", hint="Name, depth, note or tag", icon="search")
        self.search.input.bind(text=lambda *_: self.select(replace(self.selection, words=self.search.value)))
        self.menus = {
            name: PushButton(name, partial(self._open, name), menu=True, wide=True, size_dp=theme.BODY - 1)
            for name in _MENUS
        }

    def select(self, selection: Search) -> None:
        if selection == self.selection:
            return
        self.selection = selection
        if selection.words != self.search.value:
            self.search.input.text = selection.words
        since = selection.since
        titles = {
            "Mineral": selection.mineral and mineral_title(selection.mineral),
            "Hole": "Samples" if selection.hole == "" else selection.hole,
            "Date": "No clock"
            if selection.undated
            else since and (day_name(since) if since == selection.until else "7 days"),
            "Show": selection.showing != "kept" and _SHOWING[selection.showing].split(" or ")[0],
        }
        for name, title in titles.items():
            self.menus[name].change(str(title or name), "chosen" if title else "plain")
        self._changed()

    def clear(self) -> None:
        self.select(KEPT)

    def _open(self, name: str) -> None:
        def chosen(change: dict[str, Any]) -> None:
            self.select(replace(self.selection, **change))

        def show(options: list[Option]) -> None:
            current = [one.value for one in options if replace(self.selection, **one.value) == self.selection]
            Chooser(name, options, chosen, current)

        self._worker.run(_MENUS[name], show, replaces=self)
