"""Logging a hole: its strip log, the contacts that are found in it, and the geologist's decisions."""

from collections.abc import Callable
from functools import partial
from typing import Any

from kivy.clock import Clock
from kivy.core.window import Window
from kivy.metrics import dp

from handlens.holes.finding.paper import PaperSettings
from handlens.holes.finding.search import DETAILS
from handlens.holes.intervals import span
from handlens.plots.track_kinds import Track
from handlens.store import browse
from handlens.store.hole_work import HoleKey
from handlens.store.scans import ScanStore
from handlens_companion.charts.recurrence import Pairwise, RecurrenceChart, pairwise
from handlens_companion.charts.strip_log import StripLog
from handlens_companion.screens.base import Screen, heading, landscape
from handlens_companion.screens.hole import viewing
from handlens_companion.screens.hole.actions import HoleActions
from handlens_companion.screens.hole.attaching import Attacher
from handlens_companion.screens.hole.collar_form import ask_for_collar
from handlens_companion.screens.hole.identity import choose_hole
from handlens_companion.screens.hole.lists import HoleList
from handlens_companion.screens.hole.naming import Change
from handlens_companion.screens.hole.paper_form import PaperForm
from handlens_companion.screens.hole.printing import ask_for_pdf
from handlens_companion.screens.hole.terms import explain_track
from handlens_companion.screens.navigator import Navigator
from handlens_companion.services import Services
from handlens_companion.widgets import theme
from handlens_companion.widgets.controls import PushButton, Segments, StopSlider, Toggle, icon_button, zoom_buttons
from handlens_companion.widgets.dialogs import Chooser, Option
from handlens_companion.widgets.layout import Card, Column, Row, Text, empty_state, notice, remark
from handlens_companion.wording import capital, counted, sentence
from handlens_companion.work.attachments import Unreadable
from handlens_companion.work.drafts import DomainDraft
from handlens_companion.work.holes import HoleDesk, Sheet

_SLIDER_RESTS_S = 0.5
# The least window in which the list fits beside the log, under it, and beside the card under it.
_BESIDE_DP, _UNDER_DP, _BOTH_UNDER_DP = 860, 800, 760
_REST_OF_HEADER_DP = 350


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

        self.chart = StripLog(lambda depth_m, found: self.actions.touched(depth_m, found), self._explain)
        self.chart.bind(page=self._fill_tools, pages=self._fill_tools)
        self.recurrence = RecurrenceChart()
        self.list = HoleList(self._pick_listed)
        self.actions = HoleActions(
            services, navigator, self.chart, self.decide, lambda: self._attacher().ask_for_codes()
        )
        self.actions.bind(picked=self._follow_pick)
        stops = {capital(name): level for name, level in DETAILS.items()}
        self.slider = StopSlider(stops, DETAILS["normal"], self._detail_changed)
        self._name = PushButton("Hole", self._choose_hole, menu=True, size_dp=theme.LARGE)
        self._extent, self._author = (Text("", theme.SMALL, theme.MUTED, one_line=True) for _ in range(2))
        self._summary = Column(self._extent, self._author, gap=0, pos_hint={"center_y": 0.5})
        self._on_pairs = False
        self._listing = Toggle("List", False, lambda _: self._lay_out(), icon="list", only_icon=True)
        button = partial(PushButton, size_dp=theme.BODY - 1)
        self._actions = [
            button("Collar", self._ask_for_collar, "person"),
            button("Attach", lambda: self._attacher().open_menu(), "camera"),
            button("PDF", self._ask_for_pdf, "ruler"),
        ]
        self._more = icon_button("More", "more", self._open_menu)
        self._tracks = button("Tracks", partial(self._view, viewing.choose_tracks))
        self._pager = button("1/2", self.chart.turn_page, kind="chosen")
        self._back = button("Back to the log", partial(self._show_pairs, False), "back")
        self._tools, self._zooms = Row(gap=6), zoom_buttons(self.chart.zoom)
        self._tabs = {
            paper: Segments(["Log", "Rescan", *["Settings"] * paper], lambda _: self._lay_out(), wide=True)
            for paper in (False, True)
        }
        self._form = PaperForm(PaperSettings(), lambda settings: self._change(paper=settings))
        self._plot, self._panel = Card(fit=False, gap=4, pad=10), Card(fit=False, pad=6, gap=4)
        self._side = Row(fit=False)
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
            self.actions.update()

    def _follow_pick(self, _: object, picked: object) -> None:
        """Mark it in the list, and keep this hole in view even when a scan of another arrives."""
        self.list.choose(picked)
        if picked is not None and self.sheet:
            self._wanted = self.sheet.hole.name
        if self.sheet and self._picking_takes_room():
            self._lay_out()

    def _pick_listed(self, item: object) -> None:
        self._listing.switch(False)
        self.actions.pick(item)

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
        self._listing.switch(by_paper)
        self.actions.pick(None)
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
        if not before or before.key != sheet.key:
            self.chart.page, self._on_pairs = 0, False
            self._form = PaperForm(choices.paper or PaperSettings(), lambda settings: self._change(paper=settings))
            self.chart.window.show()
            self.actions.pick(None)
        self._name.change(hole.name)
        by = "Paper's method" if choices.paper else f"Logged by {choices.logger}" if choices.logger else "No logger yet"
        simulated = "Simulated · " if hole.simulated else ""  # first, as a long name leaves little room
        self._extent.text = f"{simulated}{span(hole.from_m[0], hole.to_m[-1], 2)} · {counted(len(hole), 'sample')}"
        self._author.text = by
        self.chart.show(sheet)
        if before and before.key == sheet.key and (new := [one for one in sheet.shown if one not in before.shown]):
            self.chart.reveal(new[0])
        self.slider.disabled = not sheet.log
        self._lay_out()
        if self._point_at_m is not None and hole.name == self._wanted:
            row = min(int(hole.from_m.searchsorted(self._point_at_m - 1e-6)), len(hole) - 1)
            self._point_at_m = None
            self.actions.pick(float(hole.middle_m[row]) if sheet.log else None)
        elif not before or (sheet.colouring, sheet.choices.decisions) != (before.colouring, before.choices.decisions):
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
        """Put the list and the card beside the log or under it. In a small window they take turns with it."""
        sheet = self.sheet
        assert sheet
        on_pairs, picked, small = self._on_pairs and sheet.search, self.actions.picked is not None, _is_small()
        actions = self._actions if Window.width >= dp(_BESIDE_DP) else []
        self._name.change()
        self._name.width = min(self._name.width, Window.width - dp(_REST_OF_HEADER_DP))
        self.header.show(self._name, self._summary, *actions, small and self._listing, self._more)
        self._fill_tools()
        self._plot.show(self.recurrence if on_pairs else self.chart, not (small and picked) and self._tools)
        if on_pairs:
            self._draw_pairs(sheet)
        self._fill_panel(sheet)
        self.actions.steps = self._picking_takes_room()
        self.actions.fit(landscape() or small)
        card = sheet.log and self.actions
        if small:
            self.orientation, self._plot.size_hint = "vertical", (1, 1)
            self.show(*([self._panel, card] if self._listing.on else [self._plot, picked and card]))
        else:
            self._side.orientation = "vertical" if landscape() else "horizontal"
            self._side.show(not (picked and self.actions.steps) and self._panel, card)
            self.split(self._plot, self._side, max(dp(220), 0.23 * Window.height))

    def _picking_takes_room(self) -> bool:
        return _is_small() or (not landscape() and Window.width < dp(_BOTH_UNDER_DP))

    def _fill_tools(self, *_: object) -> None:
        self._pager.change(f"{self.chart.page + 1}/{self.chart.pages}")
        tools = [self._back] if self._on_pairs else [self._tracks, self.chart.pages > 1 and self._pager, *self._zooms]
        self._tools.show(self.slider, *tools)

    def _fill_panel(self, sheet: Sheet) -> None:
        tabs = self._tabs[bool(sheet.choices.paper)]
        if not sheet.log:
            self._panel.show(empty_state("hole", "No contacts yet", sentence(sheet.problem)))
        elif tabs.chosen == "Settings":
            self._panel.show(tabs, self._form)
        elif tabs.chosen == "Log":
            self.list.show_log(sheet)
            unread = (one for one in sheet.attachments if isinstance(one.content, Unreadable))
            self._panel.show(
                tabs, self.list, any(unread) and notice("An attachment cannot be read: see Attach, Remove one.")
            )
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

    def _open_menu(self) -> None:
        assert self.sheet
        by_paper, usual = bool(self.sheet.choices.paper), self.sheet.view.tracks is None
        method = "Default method" if by_paper else "Paper's method"
        options = [
            *(Option(one.action, f"{one.text}…") for one in self._actions if not one.parent),
            Option(
                partial(self._view, viewing.choose_neighbour), "Hole alongside…", "Compare with a neighbour's units"
            ),
            not usual
            and Option(partial(self._view, viewing.usual_tracks), "Usual tracks", "Those that explain the contacts"),
            Option(
                partial(self._method_changed, not by_paper),
                method,
                "" if by_paper else "The quadrant scan as published",
            ),
            bool(self.sheet.log)
            and Option(partial(self._show_pairs, True), "Recurrence plot", "Which samples resemble which"),
        ]
        Chooser("More", [option for option in options if isinstance(option, Option)], lambda action: action())

    def _show_pairs(self, shown: bool) -> None:
        self._on_pairs = shown
        self._listing.switch(False)
        self.arrange()

    def _view(self, choose: Callable[[Services, Sheet, Callable[[], object]], object]) -> None:
        choose(self.services, self._kept_in_view(), self.refresh)

    def _attacher(self) -> Attacher:
        return Attacher(self.services, self._kept_in_view(), self.refresh)

    def _ask_for_collar(self) -> None:
        sheet = self._kept_in_view()
        ask_for_collar(self.services, sheet, lambda collar, name: self._change(sheet.key, collar=collar, logger=name))

    def _ask_for_pdf(self) -> None:
        ask_for_pdf(self.services, self._kept_in_view())

    def _explain(self, name: str, track: Track) -> None:
        explain_track(self._kept_in_view(), name, track)

    def _kept_in_view(self) -> Sheet:
        """The sheet in view, which from now on stays even when a scan of another hole arrives."""
        assert self.sheet
        self._wanted = self.sheet.hole.name
        return self.sheet


def _is_small() -> bool:
    return bool(Window.width < dp(_BESIDE_DP) if landscape() else Window.height < dp(_UNDER_DP))
