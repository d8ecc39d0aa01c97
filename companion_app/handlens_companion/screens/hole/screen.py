"""Logging a hole: its strip log, the contacts that are found in it, and the geologist's decisions."""

from functools import partial
from typing import Any

from kivy.clock import Clock
from kivy.core.window import Window
from kivy.metrics import dp
from kivy.uix.widget import Widget

from handlens.holes.finding.paper import PaperSettings
from handlens.holes.finding.search import DETAILS
from handlens.holes.intervals import span
from handlens.store import browse
from handlens.store.hole_work import HoleKey
from handlens.store.scans import ScanStore
from handlens_companion.charts.recurrence import Pairwise, RecurrenceChart, pairwise
from handlens_companion.charts.strip_log import StripLog
from handlens_companion.screens.base import Screen, heading, landscape
from handlens_companion.screens.hole.actions import HoleActions
from handlens_companion.screens.hole.identity import choose_hole
from handlens_companion.screens.hole.lists import HoleList
from handlens_companion.screens.hole.naming import Change
from handlens_companion.screens.hole.paper_form import PaperForm
from handlens_companion.screens.navigator import Navigator
from handlens_companion.services import Services
from handlens_companion.widgets import theme
from handlens_companion.widgets.controls import PushButton, Segments, StopSlider, Toggle, zoom_buttons
from handlens_companion.widgets.dialogs import Chooser, Option
from handlens_companion.widgets.layout import Card, Column, Row, Text, empty_state, notice, remark
from handlens_companion.wording import capital, counted, sentence
from handlens_companion.work.drafts import DomainDraft
from handlens_companion.work.holes import HoleDesk, Sheet

_SLIDER_RESTS_S = 0.5


class HoleScreen(Screen):
    """The Hole tab. It shows the hole that was scanned last, until another is chosen."""

    title = "Hole"

    def __init__(self, services: Services, navigator: Navigator) -> None:
        super().__init__(services, navigator)
        self._desk = HoleDesk()
        self._wanted: str | None = None
        self._choices = services.hole_choices
        self._point_at_m: float | None = None
        self._draft: DomainDraft | None = None  # until its hole is drawn
        self._save_later = Clock.create_trigger(self.save, _SLIDER_RESTS_S)

        self.chart = StripLog(lambda depth_m, contact: self.actions.touched(depth_m, contact))
        self.recurrence = RecurrenceChart()
        self.list = HoleList(lambda item: self.actions.pick(item))
        self.actions = HoleActions(services, navigator, self.chart, self.decide)
        self.actions.bind(picked=self._follow_pick)
        stops = {capital(name): level for name, level in DETAILS.items()}
        self.slider = StopSlider(stops, DETAILS["normal"], self._detail_changed)
        self._name = PushButton("Hole", self._choose_hole, menu=True, size_dp=theme.LARGE)
        self._summary = Text("", theme.SMALL, theme.MUTED, max_lines=2)
        self._paper = Toggle("Paper's method", False, self._method_changed, icon="file")
        self._pairs = Toggle("Recurrence", False, lambda _: self._lay_out(), icon="grid")
        self._index = PushButton("Index", self._choose_index, menu=True, size_dp=theme.BODY - 1)
        self._tools, self._log_tools = Row(), [self._index, *zoom_buttons(self.chart.zoom)]
        self._tabs = {
            paper: Segments(["Log", "Rescan", *["Settings"] * paper], lambda _: self._lay_out(), wide=True)
            for paper in (False, True)
        }
        self._form = PaperForm(PaperSettings(), lambda settings: self._change(paper=settings))
        self._plot, self._panel = Card(fit=False, gap=4, pad=10), Card(fit=False, pad=6, gap=4)
        self._side, self._toggles, self._spacer = Row(fit=False), Row(gap=6), Widget()
        self._show_reading()

    @property
    def sheet(self) -> Sheet | None:
        return self.actions.sheet

    def open(self, name: str, depth_m: float | None = None) -> None:
        self._wanted, self._point_at_m = name, depth_m
        if not self.sheet or self.sheet.hole.name != name:
            self._show_reading()

    def resume(self, draft: DomainDraft) -> None:
        self._draft = draft
        self.navigator.open_hole(draft.hole)

    def refresh(self) -> None:
        wanted, choices, desk = self._wanted, self._choices.ahead(), self._desk
        name = ""

        def work(store: ScanStore) -> Sheet | None:
            nonlocal name
            name = wanted if wanted and store.hole_bottom_m(wanted) is not None else browse.last_hole(store) or ""
            return desk.sheet(store, name, choices) if name else None

        self.services.analysis.run(
            work,
            partial(self._show, wanted, self._choices.turn),
            lambda problem: self._show_problem(name, problem),
            replaces=self,
        )

    def arrange(self) -> None:
        if self.sheet:
            self._lay_out()

    def _follow_pick(self, _: object, picked: object) -> None:
        """Mark it in the list, and keep this hole in view even when a scan of another arrives."""
        self.list.choose(picked)
        if picked is not None and self.sheet:
            self._wanted = self.sheet.hole.name

    def decide(self, hole: HoleKey, change: Change, message: str = "") -> None:
        """Change the decisions on a hole. With a `message`, offer to undo that."""
        before = self._choices[hole].decisions
        self._change(hole, decisions=change(before))
        self.services.messages.hide()  # an earlier offer to undo would undo this too
        if message:
            self.services.messages.say(message, action=("Undo", partial(self._change, hole, decisions=before)))

    def save(self, *_: object) -> None:
        self._choices.save()

    def _change(self, hole: HoleKey | None = None, *, soon: bool = False, **changes: Any) -> None:
        """Change and save the choices for `hole`, or for the one in view."""
        if not (hole := hole or (self.sheet.key if self.sheet else None)):
            return  # a field of the paper's settings lost its focus as the hole gave way
        self._wanted = hole.name
        self._choices.change(hole, **changes)
        self._save_later() if soon else self.save()
        self.refresh()

    def _detail_changed(self, detail: float) -> None:
        self._change(soon=True, detail=detail)

    def _method_changed(self, by_paper: bool) -> None:
        self._tabs[True].choose("Settings")
        self._change(paper=self._form.settings if by_paper else None)

    def _show(self, wanted: str | None, turn: int, sheet: Sheet | None) -> None:
        if wanted != self._wanted and not (sheet and sheet.hole.name == self._wanted):
            self.refresh()
            return
        if not sheet:
            words = "Set a hole and its first depth, and scan along the tray. The log is drawn as the scans arrive."
            self.header.show(heading(self.title))
            self._show_instead(empty_state("hole", "No hole yet", words, self.way_to_scan()))
            return
        before, hole = self.sheet, sheet.hole
        self.actions.sheet = sheet
        self.services.hole_in_view = hole.name
        self._choices.adopt(sheet.key, sheet.choices, turn)
        choices = self._choices[sheet.key]
        self.slider.value = choices.detail  # which a sync may have changed
        self.slider.redraw()
        self._paper.switch(bool(choices.paper))
        if not before or before.key != sheet.key:
            self.chart.index = self.services.log_index = None
            self._form = PaperForm(choices.paper or PaperSettings(), lambda settings: self._change(paper=settings))
            self.chart.window.show()
            self.actions.pick(None)
        self._name.change(hole.name)
        simulated = "Simulated · " if hole.simulated else ""  # first, as a long name leaves little room
        self._summary.text = f"{simulated}{span(hole.from_m[0], hole.to_m[-1], 2)}\n{counted(len(hole), 'sample')}"
        self.chart.show(sheet)
        self._index.disabled, self.slider.disabled = not sheet.data.indices, not sheet.log
        self._pairs.disabled = not sheet.log
        self._lay_out()
        if self._point_at_m is not None and hole.name == self._wanted:
            row = min(int(hole.from_m.searchsorted(self._point_at_m - 1e-6)), len(hole) - 1)
            self._point_at_m = None
            self.actions.pick(float(hole.middle_m[row]) if sheet.log else None)
        elif not before or (sheet.log, sheet.choices.decisions) != (before.log, before.choices.decisions):
            self.actions.update()
        draft, self._draft = self._draft, None
        if draft and sheet.log and sheet.key == HoleKey(draft.hole, draft.simulated):
            self.actions.name(sheet, sheet.domain_at(draft.middle_m), draft.typed)
        elif draft and draft.hole == hole.name:  # its domain has gone, as when a real hole replaces a practice one
            self.services.drafts.drop()

    def _show_reading(self) -> None:
        self.header.show(heading(self.title))
        self._show_instead(empty_state("hole", "Reading the hole…", ""))

    def _show_problem(self, name: str, problem: str) -> None:
        self._name.change(name)
        self.header.show(self._name, Text())
        fix = PushButton("Show its scans", partial(self.navigator.list_hole, name), kind="primary")
        self._show_instead(empty_state("warning", "This hole cannot be drawn", sentence(problem), fix))

    def _show_instead(self, state: object) -> None:
        self.actions.sheet = None
        self.show(Card(state, fit=False))

    def _lay_out(self) -> None:
        sheet = self.sheet
        assert sheet
        wide, on_pairs = landscape() or Window.width > dp(760), self._pairs.on and sheet.search
        toggles, tools = [self._paper, self._pairs], [] if on_pairs else self._log_tools
        self.header.show(self._name, self._summary, *(toggles if wide else []))
        self._toggles.show(*([] if wide else [*toggles, self._spacer, *tools]))
        self._tools.show(self.slider, *(tools if wide else []))
        self._plot.show(self.recurrence if on_pairs else self.chart, self._tools)
        if on_pairs:
            self._draw_pairs(sheet)
        self._fill_panel(sheet)
        self._side.orientation = "vertical" if landscape() else "horizontal"
        self.actions.fit(landscape())
        self._side.show(self._panel, sheet.log and self.actions)
        self.split(self._plot, self._side, max(dp(220), 0.23 * Window.height), not wide and self._toggles)

    def _fill_panel(self, sheet: Sheet) -> None:
        tabs = self._tabs[bool(sheet.choices.paper)]
        if not sheet.log:
            self._panel.show(empty_state("hole", "No contacts yet", sentence(sheet.problem)))
        elif tabs.chosen == "Settings":
            self._panel.show(tabs, self._form)
        elif tabs.chosen == "Log":
            self.list.show_log(sheet)
            self._panel.show(tabs, self.list)
        else:
            self.list.show_advice(sheet)
            sound = Column(notice("No depth needs another scan.", theme.GOOD), Row(fit=False), fit=False)
            self._panel.show(tabs, self.list if self.list.items else sound, *map(remark, sheet.hole.notes))
        if sheet.log:
            tabs.rename("Rescan", f"Rescan ({len(sheet.log.faults)})" if sheet.log.faults else "Rescan")

    def _draw_pairs(self, sheet: Sheet) -> None:
        def arrived(plots: Pairwise) -> None:
            self.recurrence.plots = plots
            self.recurrence.redraw()

        chart, search = self.recurrence, sheet.search
        assert search
        assert sheet.log
        chart.contacts_m = [contact.depth_m for contact in sheet.log.contacts]
        if not chart.plots or chart.plots.search is not search:
            if chart.plots and chart.plots.search.hole.name != sheet.hole.name:
                chart.plots = None
            self.services.analysis.run(lambda _: pairwise(search), arrived, replaces=chart)
        chart.redraw()

    def _choose_hole(self) -> None:
        self.save()
        choose_hole(self.services, self.navigator, self._name.text)

    def _choose_index(self) -> None:
        def chosen(name: str) -> None:
            self.chart.index = self.services.log_index = name
            self.chart.redraw()

        assert self.sheet
        names = list(self.sheet.data.indices)
        options = [Option(name, graph.title, aside=graph.subtitle) for name, graph in self.sheet.data.indices.items()]
        Chooser("Index to draw", options, chosen, [self.chart.index or names[0]])
