"""Scanning from the tablet: the newest scan as it arrives, and the handheld's controls."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from kivy.metrics import dp
from kivy.uix.widget import Widget

from handlens.arrays import Ints
from handlens.holes.intervals import metres
from handlens.link.client import Client
from handlens.link.logbook import Action
from handlens.link.state import State
from handlens.store import browse
from handlens.store.records import Scan
from handlens.store.scans import ScanStore
from handlens_companion.charts.spectrum import SpectrumChart
from handlens_companion.screens import answer
from handlens_companion.screens.base import Screen, heading, roomy
from handlens_companion.screens.live.fit import cramped, side_by_side
from handlens_companion.screens.live.gauges import Gauges
from handlens_companion.screens.live.holes import HAND_SAMPLES, choose_what_to_log
from handlens_companion.screens.live.steering import ask_for_depth
from handlens_companion.screens.live.tools import Tools
from handlens_companion.screens.live.trigger import LONG_NAME, TriggerCard
from handlens_companion.screens.navigator import Navigator
from handlens_companion.screens.scans.rows import Item, ScanList, read_items
from handlens_companion.services import Services
from handlens_companion.widgets import theme
from handlens_companion.widgets.controls import PushButton
from handlens_companion.widgets.layout import Badge, Card, Column, Flow, Row, Scroll, Text, caption, empty_state
from handlens_companion.wording import taken
from handlens_companion.work.curves import scan_curve
from handlens_companion.work.trends import Run, run_above

_RECENT = 10
_CONTROLS_DP, _CRAMPED_CONTROLS_DP, _LEAST_CHART_DP = 300, 252, 90


@dataclass(frozen=True, eq=False)
class Latest:
    rows: Ints
    items: dict[int, Item]
    run: Run | None


class LiveScreen(Screen):
    title = "Live"

    def __init__(self, services: Services, navigator: Navigator) -> None:
        super().__init__(services, navigator)
        self.scan: Scan | None = None
        self._latest: Latest | None = None
        self._drawn: object = None  # what the newest scan's card was last built for
        self.chart, self.trigger = SpectrumChart(), TriggerCard(services, navigator, self.link_changed)
        self.gauges, self._tools = Gauges(services.library), Tools(services, self.trigger.ask_for)
        self._list: ScanList = ScanList(services.library, lambda place: navigator.open_scan(self._list.rows, place))
        self._recent = Card(caption("Before it"), self._list, fit=False, gap=0)
        self._newest, self._side = Card(fit=False, gap=6), Row(fit=False)
        # The chart is the first to give way on a small screen.
        self._chart_room = Column(fit=False)
        self._chart_room.bind(height=lambda room, height: room.show(height >= dp(_LEAST_CHART_DP) and self.chart))
        self._heading = heading(self.title)
        self._logging = PushButton(
            HAND_SAMPLES, partial(choose_what_to_log, services, navigator), menu=True, size_dp=theme.LARGE
        )
        self._depth = PushButton("Set depth", lambda: ask_for_depth(services, navigator, services.link.status.hole))
        self._space = Widget()
        self._go_on = PushButton("Go on", lambda: None, kind="chosen", wide=True, size_dp=theme.BODY - 1)
        # The hole and the handheld's last change that `_bottom_m` was asked for, and that it holds for.
        self._bottom_asked: tuple[str, int] | None = None
        self._bottom_m: dict[tuple[str, int], float] = {}

    def arrange(self) -> None:
        self._side.orientation = "vertical" if side_by_side() else "horizontal"
        self._tools.size_hint_x = 1 if side_by_side() else 0.66
        self.trigger.size_hint_max_y = dp(_CONTROLS_DP) if self._shows_recent else None
        if cramped():
            self.orientation, self._side.size_hint, self._side.width = "horizontal", (None, 1), dp(_CRAMPED_CONTROLS_DP)
            self.show(self._newest, self._side)
        else:
            self.split(self._newest, self._side, dp(_CONTROLS_DP))
        if (drawn := (self._latest, cramped(), roomy())) != self._drawn:
            self._drawn = drawn
            self._show_newest()
        self.link_changed()

    def refresh(self) -> None:
        def read(store: ScanStore) -> Latest:
            items = read_items(store, rows := browse.last_arrived(store, 1 + _RECENT))
            return Latest(rows, items, run_above(store, items[rows[0]].scan) if rows.size else None)

        self.services.library.run(read, self._show, replaces=self)

    def link_changed(self) -> None:
        self.trigger.update()
        state, hole = self.services.link.status.live, self.services.link.status.hole
        self._logging.change(hole.name if hole else HAND_SAMPLES)
        self._depth.change("Set depth" if hole else "Log a hole")
        for button in (self._logging, self._depth, self._go_on):
            button.disabled = not state or state.busy or state.menu_open
        self.header.show(*([self._logging, self._depth, self._space] if state else [self._heading]))
        self._read_bottom()
        if way_back := state and self._way_back(state):
            self._go_on.change(way_back[0])
            self._go_on.action = way_back[1]
        # Never below the trigger, which would take its place once it is pressed, and so the second of two taps.
        go_on = self._go_on if way_back else None
        self._tools.update(None if side_by_side() else go_on)
        if cramped() and self.trigger.shows_steps:
            self._side.show(self.trigger)
        else:
            self._side.show(self._shows_recent and self._recent, side_by_side() and go_on, self.trigger, self._tools)

    @property
    def _shows_recent(self) -> bool:
        return roomy() and self._list.rows.size > 0

    def _read_bottom(self) -> None:
        """Find how deep the hole has scans, once the tablet has all that the handheld has."""
        status = self.services.link.status
        if (
            status.hole
            and status.synced_change is not None
            and (key := (status.hole.name, status.synced_change)) != self._bottom_asked
        ):

            def found(bottom_m: float | None) -> None:
                self._bottom_m = {key: bottom_m or 0}
                self.link_changed()

            self._bottom_asked = key
            self.services.library.run(lambda store: store.hole_bottom_m(key[0]), found, replaces=self._go_on)

    def _way_back(self, state: State) -> tuple[str, Callable[[], object]] | None:
        """The words and action that lead back to the hole that was left, or to the bottom of this one."""
        if not (hole := state.hole):
            if not (left := state.logbook and state.logbook.left_hole):
                return None
            words = f"Back to {left if len(left) <= LONG_NAME else 'the hole'}"
            return words, partial(self.services.command, partial(Client.resume_hole, name=left))
        # An older bottom may be that of a scan since undone, and going there would leave a gap.
        bottom_m = self._bottom_m.get((hole.name, state.last_change), 0)
        # With several spots, the last interval has scans while it is still the next.
        end_m = (state.logbook and state.logbook.next_end_m) or hole.next_m + hole.interval_m
        if state.offers(Action.CANCEL) or (end_m if hole.spots > 1 else hole.next_m) >= bottom_m - 1e-6:
            return None
        go = partial(Client.set_hole, name=hole.name, next_m=bottom_m)
        return f"Go on from {metres(bottom_m, 3)} m", partial(self.services.command, go)

    def _show(self, latest: Latest) -> None:
        self._list.show_rows(latest.rows[1:], latest.items)
        self._latest = latest
        self.scan = latest.items[latest.rows[0]].scan if latest.rows.size else None
        self.arrange()

    def _show_newest(self) -> None:
        if not self._latest:
            return
        if not ((scan := self.scan) and (run := self._latest.run)):
            words = "Each scan appears here the moment that it is taken, with the handheld's trigger or the tablet's."
            self._newest.show(empty_state("wave", "No scan yet", words, self.open_button()))
            return
        mean = f" · mean of {spots} spots" if (spots := answer.spots_averaged(scan)) and not scan.confirmed else ""
        title = Column(
            Text(str(scan.place), theme.LARGE + 1, bold=True, one_line=True, cut="left"),
            Text(f"Scan {scan.sequence} · {taken(scan)}{mean}", theme.BODY - 2, theme.MUTED, one_line=True),
            gap=0,
            pos_hint={"center_y": 0.5},
        )
        marks = [Badge(*mark) for mark in answer.marks(scan)]
        button = PushButton("Open", partial(self.navigator.open_scan_by_id, scan.id))
        minerals, warnings = answer.mineral_lines(scan, theme.HUGE - 2), answer.warnings(scan)
        self.chart.show(scan_curve(scan), answer.band_positions(scan))
        self.gauges.show_answer(scan.answer, run)
        if cramped():
            self._newest.show(Scroll(title, marks and Flow(*marks), *minerals, *warnings, self.gauges, button))
            return
        # On 7 inches, two rows of gauges leave room for one warning. The scan's own screen has the rest.
        warnings = warnings[: 1 if scan.answer.estimates.grades and not roomy() else 2]
        self._newest.show(Row(title, *marks, button), *minerals, *warnings, self._chart_room, self.gauges)
