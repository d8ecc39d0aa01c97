"""Every scan on the tablet, as a list or by position."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from kivy.core.window import Window
from kivy.metrics import dp
from kivy.uix.widget import Widget

from handlens.arrays import Floats, Ints
from handlens.exports.results import INDICES
from handlens.plots.tracks import index_heading
from handlens.store import browse
from handlens.store.holes import stored_collars
from handlens.store.records import Entry
from handlens.store.scans import ScanStore
from handlens.store.search import KEPT
from handlens_companion.charts.positions import PositionChart
from handlens_companion.screens.base import Screen, heading, landscape, roomy
from handlens_companion.screens.navigator import Navigator
from handlens_companion.screens.scans.filters import Filters
from handlens_companion.screens.scans.rows import Item, ScanList, read_items
from handlens_companion.services import Services
from handlens_companion.widgets import theme
from handlens_companion.widgets.controls import PushButton, Segments, icon_button, zoom_buttons
from handlens_companion.widgets.dialogs import Chooser, Option
from handlens_companion.widgets.layout import Card, Column, Row, Text, empty_state, remark
from handlens_companion.wording import counted
from handlens_companion.work import likeness
from handlens_companion.work.map_sheets import Sheet, lay_out


@dataclass(frozen=True, eq=False)
class Found:
    rows: Ints
    items: dict[int, Item]
    likeness: Floats | None
    spots: browse.Spots | None
    sheets: list[Sheet]
    store_is_empty: bool


class ScansScreen(Screen):
    title = "Scans"

    def __init__(self, services: Services, navigator: Navigator) -> None:
        super().__init__(services, navigator)
        self.spacing = dp(theme.GAP)
        self.filters = Filters(services.library, self._start_again)
        self.list: ScanList = ScanList(
            services.library, lambda place: navigator.open_scan(self.list.rows, place), height=Window.height
        )
        self.map = PositionChart(
            lambda row: navigator.open_scan(self.list.rows, int((self.list.rows == row).argmax())), navigator.open_hole
        )
        self._sheet_name = ""
        self._sheets: list[Sheet] = []
        self._like: Entry | None = None
        self._index: str | None = None
        self._afresh = True
        self._count = heading(self.title)
        self._views = Segments({"List": "list", "Map": "map"}, lambda _: self._start_again())
        self._colouring = PushButton("Colour by mineral", self._choose_colouring, menu=True, size_dp=theme.BODY - 1)
        self._placed = remark("")
        self._other_sheets = PushButton("Grid", self._choose_sheet, menu=True, size_dp=theme.BODY - 1)
        self._zoom = *zoom_buttons(self.map.zoom), icon_button("Show all", "fit", self.map.fit)
        self._map_tools = Row()
        self._clear = icon_button("Clear filters", "close", self.show_all)
        self._tools, self._banner, self._card = Column(), Column(), Card(fit=False, pad=6)
        self._menus = Row(*self.filters.menus.values(), self._clear)
        self.header.show(self._count, self._views)

    def show_hole(self, name: str) -> None:
        self._like = None
        self.filters.select(replace(KEPT, hole=name))

    def show_like(self, entry: Entry) -> None:
        self._like, self._afresh = entry, True
        self._card.show(empty_state("wave", "Comparing…", ""))
        self.filters.clear()

    def arrange(self) -> None:
        search, menus = self.filters.search, self._menus
        menus.size_hint_x = 1.9 if landscape() else 1
        self._tools.orientation = "horizontal" if landscape() else "vertical"
        self._tools.show(search, menus)
        self._arrange_map_tools()
        self.show(self._tools, self._like and self._banner, self._card)

    def refresh(self) -> None:
        if self._like:
            words = Text(f"Most like {self._like.place}", theme.BODY, theme.INFO.ink, bold=True, one_line=True)
            stop = PushButton("Show all scans", self.show_all, "close", "bare")
            self._banner.show(Card(Row(Widget(size_hint_x=None, width=4), words, stop), ground=theme.TINT, pad=0))
            self.services.errands.run(likeness.index_some, self._indexed, replaces=self)
        else:
            self._search()
        self._clear.disabled = not self._like and self.filters.selection == KEPT
        if bool(self._like) != bool(self._banner.parent):
            self.arrange()

    def _start_again(self) -> None:
        self._afresh, self.services.listed = True, self.filters.selection
        self.refresh()

    def show_all(self) -> None:
        self._like = None
        self.filters.clear()
        self._start_again()

    def _indexed(self, left: int) -> None:
        if self._like and left:
            words = f"{counted(left, 'scan')} to go. This is done only once, and you can leave this screen meanwhile."
            self._card.show(empty_state("wave", "Reading the spectra", words))
            self.services.errands.run(likeness.index_some, self._indexed, replaces=self)
        elif self._like:
            self._search()

    def _search(self) -> None:
        selection, like, index, afresh = self.filters.selection, self._like, self._index, self._afresh
        wanted, on_map = self.list.wanted(from_top=afresh), self._views.chosen == "Map"

        def search(store: ScanStore) -> Found:
            rows, scores = browse.find(store, selection), None
            if like:
                rows, scores = likeness.alike(store, like.id, rows)
            items = {} if on_map else read_items(store, rows[wanted])
            spots = browse.spots(store, rows, index) if on_map else None
            sheets = lay_out(spots.latitude_deg, spots.longitude_deg, stored_collars(store)) if spots else []
            return Found(rows, items, scores, spots, sheets, not rows.size and not store.newest())

        def failed(problem: str) -> None:
            self.services.complain(problem)
            if like:
                self.show_all()

        self.services.library.run(search, partial(self._show, afresh=afresh), failed, replaces=self)

    def _show(self, found: Found, *, afresh: bool) -> None:
        self._afresh &= not afresh
        self._count.text = counted(len(found.rows), "scan") if found.rows.size else self.title
        self.list.show_rows(found.rows, found.items, found.likeness, from_top=afresh)
        self._card.show(*self._contents(found, afresh))

    def _contents(self, found: Found, afresh: bool) -> list[Any]:
        if found.store_is_empty:
            words = "Scans come from the handheld or from files, and stay on this tablet."
            return [empty_state("list", "No scans yet", words, self.way_to_scan())]
        if not found.rows.size:
            words = "No other scan has these bands." if self._like else "No scan meets the search and every filter."
            return [empty_state("search", "Nothing found", words, PushButton("Show all scans", self.show_all))]
        if not found.spots:
            return [self.list]
        if not found.sheets:
            words = "None of these scans has a position, and no hole has a collar. Collars are entered in Hole."
            return [empty_state("map", "Nothing to plot", words)]
        self._sheets = found.sheets
        sheet = next((sheet for sheet in found.sheets if sheet.name == self._sheet_name), found.sheets[0])
        self._placed.text = f"{len(found.spots.rows):,} with a position"
        self._other_sheets.change(f"Grid {found.sheets.index(sheet) + 1} of {len(found.sheets)}")
        self._arrange_map_tools()
        self.map.show(found.spots.at(sheet.scans), sheet, self._index, keep_view=not afresh)
        return [self._map_tools, self.map]

    def _arrange_map_tools(self) -> None:
        several = len(self._sheets) > 1
        count = self._placed if landscape() or roomy() or not several else Widget()
        self._map_tools.show(self._colouring, several and self._other_sheets, count, *self._zoom)

    def _choose_sheet(self) -> None:
        def chosen(name: str) -> None:
            self._sheet_name = name
            self.refresh()

        options = [
            Option(
                sheet.name, sheet.name, f"{counted(len(sheet.scans), 'scan')}, {counted(len(sheet.collars), 'collar')}"
            )
            for sheet in self._sheets
        ]
        Chooser("Grid", options, chosen, [self.map.sheet and self.map.sheet.name])

    def _choose_colouring(self) -> None:
        def chosen(index: str | None) -> None:
            self._index = index
            self._colouring.change(f"Colour by {index_heading(index)[0] if index else 'mineral'}")
            self.refresh()

        options = [Option(name, *index_heading(name)) for name in INDICES]
        Chooser("Colour by", [Option(None, "Strongest mineral"), *options], chosen, [self._index])
