"""Writing scans and hole logs to files."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date, datetime
from functools import partial
from pathlib import Path
from typing import Any

from kivy.core.window import Window
from kivy.metrics import dp
from kivy.uix.widget import Widget

from handlens.store import browse
from handlens.store.scans import ScanStore
from handlens.store.search import KEPT
from handlens_companion.charts.picture import strip_log_picture
from handlens_companion.charts.strip_log import StripLog
from handlens_companion.screens.base import Screen, landscape, roomy
from handlens_companion.screens.hole.printing import ask_for_pdf
from handlens_companion.screens.navigator import Navigator
from handlens_companion.screens.scans.filters import hole_options
from handlens_companion.services import Services
from handlens_companion.widgets import paint, theme
from handlens_companion.widgets.controls import PushButton, Tile
from handlens_companion.widgets.dialogs import Chooser, Dialog, Option
from handlens_companion.widgets.layout import (
    Badge,
    Card,
    Column,
    Row,
    Scroll,
    Text,
    caption,
    empty_state,
    notice,
    remark,
)
from handlens_companion.widgets.lists import RowList, two_lines
from handlens_companion.widgets.paint import Area
from handlens_companion.wording import counted, file_size, moment, sentence
from handlens_companion.work import exports
from handlens_companion.work.holes import HoleDesk, Sheet

_TALL_DP = 920  # enough for every tile above the list of saved files
_KINDS = {
    "results": ("Results table", "CSV of minerals, indices and labels", "list"),
    "spectra": ("Spectra", "CSV with a column for each scan", "wave"),
    "envi": ("Spectral library", "ENVI .sli with its .hdr", "layers"),
    "geojson": ("Positions", "GeoJSON, for QGIS or ArcGIS", "map"),
    "jsonl": ("Full answers", "JSON lines, for scripts", "file"),
}


class ExportScreen(Screen):
    title = "Export"

    def __init__(self, services: Services, navigator: Navigator) -> None:
        super().__init__(services, navigator)
        self.hole: str | None = None
        self._scope, self._scopes = "All kept", list[Option]()
        self._holes: list[Option] = []
        self._files: list[tuple[str, datetime, int]] = []
        self._writing = False
        self._empty: bool | None = None
        self._which = PushButton(self._scope, self._choose_scope, menu=True, wide=True)
        self._which_hole = PushButton("No hole yet", self._choose_hole, menu=True, wide=True)
        self._scan_tiles = [Tile(*words, partial(self._export_scans, kind)) for kind, words in _KINDS.items()]
        self._hole_tiles = [
            Tile("Domain table", "CSV with your names and contacts", "grid", self._export_domains),
            Tile("Log to scale", "PDF", "ruler", self._export_pdf),
            Tile("Strip log", "PNG picture", "picture", self._export_picture),
        ]
        self._list = RowList(52, self._paint_file, lambda _: None)
        self._scans = Card(caption("Scans"), self._which, *self._scan_tiles)
        self._log = Card(caption("Hole log"), self._which_hole, self._hole_tiles[0], Row(*self._hole_tiles[1:]))
        self._saved, self._preview = Card(fit=False, gap=4), Card(fit=False)
        self._chart, self._desk = StripLog(), HoleDesk()

    def refresh(self) -> None:
        today, listed = date.today(), self.services.listed
        scopes = {
            "All kept": KEPT,
            "Today": replace(KEPT, since=today, until=today),
            "As filtered in Scans": listed,
        }

        def survey(store: ScanStore) -> tuple[list[Option], list[Option], bool]:
            holes = hole_options(store)
            options = [
                Option(one, name, aside=counted(len(browse.find(store, one)), "scan")) for name, one in scopes.items()
            ]
            options += [
                hole._replace(value=replace(KEPT, hole=hole.value), title=f"Hole {hole.title}") for hole in holes
            ]
            return options, holes, not store.newest()

        self.services.library.run(survey, self._surveyed, replaces=self)
        self.services.library.run(
            lambda _: exports.saved_files(self.services.export_folder), self._listed, replaces=self._list
        )

    def arrange(self) -> None:
        self.orientation = "vertical"
        if self._empty is None:
            return
        if self._empty:
            words = "Scans, domain tables and strip logs can be saved as files once there are scans."
            self.show(Card(empty_state("export", "Nothing to export yet", words, self.way_to_scan()), fit=False))
            return
        row, column = partial(Row, fit=False, gap=12), partial(Column, fit=False, gap=12)
        if roomy():
            self.show(row(column(self._scans, self._saved, size_hint_x=0.7), column(self._log, self._preview)))
        elif landscape():
            self.show(row(Scroll(self._scans), column(self._log, self._saved)))
        elif Window.height >= dp(_TALL_DP):
            self.show(self._log, self._scans, self._saved)
        else:
            where = remark(f"Files are saved in {self.services.export_folder}")
            self.show(Scroll(self._log, self._scans, where, gap=12))
        self._draw_preview()

    def _draw_preview(self) -> None:
        def show(sheet: Sheet) -> None:
            self._chart.show(sheet)
            self._preview.show(sheet.hole.simulated and Row(Badge("Simulated", theme.PLAIN)), self._chart)

        def failed(problem: str) -> None:
            self._preview.show(empty_state("hole", "No strip log", sentence(problem)))

        if roomy() and self.hole:
            self.services.analysis.run(self._sheet_reader(self._desk), show, failed, replaces=self)
        elif not self.hole:
            failed("no hole has been scanned yet")

    def _surveyed(self, found: tuple[list[Option], list[Option], bool]) -> None:
        (self._scopes, self._holes, empty), names = found, [option.value for option in found[1]]
        self.hole = self.services.hole_in_view if self.services.hole_in_view in names else next(iter(names), None)
        self._update()
        if empty != self._empty:
            self._empty = empty
            self.arrange()
        else:
            self._draw_preview()

    def _update(self) -> None:
        self._which.change(f"{self._chosen_scope.title}: {self._chosen_scope.aside}")
        self._which_hole.change(self.hole or "No hole yet")
        self._which_hole.disabled = not self.hole
        for tile in (*self._scan_tiles, *self._hole_tiles):
            tile.disabled = self._writing or (tile in self._hole_tiles and not self.hole)

    def _listed(self, files: list[tuple[str, datetime, int]]) -> None:
        self._files = files
        self._list.show(len(files), from_top=True)
        where: Any = Text(f"In {self.services.export_folder}", theme.SMALL, theme.MUTED, one_line=True, cut="left")
        where = notice("Writing. You can go on working.", theme.INFO) if self._writing else where
        self._saved.show(caption("Saved files"), where, *([self._list] if files else [remark("None yet."), Widget()]))

    @property
    def _chosen_scope(self) -> Option:
        return next((option for option in self._scopes if option.title == self._scope), self._scopes[0])

    def _choose_scope(self) -> None:
        def chosen(title: str) -> None:
            self._scope = title
            self._update()

        Chooser("Which scans", [option._replace(value=option.title) for option in self._scopes], chosen, [self._scope])

    def _choose_hole(self) -> None:
        def chosen(name: str) -> None:
            self.hole = self.services.hole_in_view = name
            self._update()
            self._draw_preview()

        Chooser("Which hole", self._holes, chosen, [self.hole])

    def _export_scans(self, kind: str) -> None:
        def saved(written: exports.Written) -> None:
            self._finished(f"Saved {counted(written.scans, 'scan')} as {written.path.name}")
            if written.notices:  # too long for a passing message
                notes = (Text(sentence(one)) for one in written.notices)
                Dialog("Saved, with a note", Text(written.path.name, bold=True), *notes, cancel="Close")

        selection, folder = self._chosen_scope.value, self.services.export_folder
        self._write(lambda store: exports.write_scans(store, selection, folder, kind), saved)

    def _export_domains(self) -> None:
        read, folder = self._sheet_reader(HoleDesk()), self.services.export_folder
        self._write(lambda store: exports.write_domains(read(store), folder), self._saved_as)

    def _export_pdf(self) -> None:
        def ask(sheet: Sheet) -> None:
            self._writing = False
            self._update()
            self._listed(self._files)
            ask_for_pdf(self.services, sheet, self.refresh)

        self._write(self._sheet_reader(HoleDesk()), ask)

    def _export_picture(self) -> None:
        def draw(sheet: Sheet) -> None:
            picture = strip_log_picture(sheet)

            def save(_: ScanStore) -> Path:
                path = exports.new_path(self.services.export_folder, sheet.hole.name, "strip-log.png")
                picture.save(path)
                return path

            self._write(save, self._saved_as)

        self._write(self._sheet_reader(HoleDesk()), draw)

    def _sheet_reader(self, desk: HoleDesk) -> Callable[[ScanStore], Sheet]:
        return partial(desk.sheet, name=self.hole or "", newer=self.services.hole_choices.ahead())

    def _write(self, job: Callable[[ScanStore], Any], then: Callable[[Any], object]) -> None:
        self._writing = True
        self._update()
        self.services.messages.hide()
        self._listed(self._files)
        self.services.errands.run(job, then, partial(self._finished, problem=True))

    def _saved_as(self, path: Path) -> None:
        self._finished(f"Saved as {path.name}")

    def _finished(self, words: str, *, problem: bool = False) -> None:
        self._writing = False
        (self.services.complain if problem else self.services.messages.say)(words)
        self._update()
        self.refresh()

    def _paint_file(self, place: int, area: Area) -> None:
        name, time, size_bytes = self._files[place]
        paint.icon("picture" if name.endswith(".png") else "file", area.x + dp(14), area.centre[1], theme.MUTED)
        two_lines(area, area.x + dp(38), area.right - dp(8), name, f"{moment(time)} · {file_size(size_bytes)}")
