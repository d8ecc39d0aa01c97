"""Scanning from the tablet: the newest scan as it arrives, and the handheld's controls."""

from dataclasses import dataclass, replace
from functools import partial

from kivy.metrics import dp

from handlens.arrays import Ints
from handlens.holes.intervals import metres
from handlens.link.client import Client
from handlens.link.state import HoleState
from handlens.store import browse
from handlens.store.records import Scan
from handlens.store.scans import ScanStore
from handlens_companion.charts.spectrum import SpectrumChart
from handlens_companion.screens import answer
from handlens_companion.screens.base import Screen, landscape, roomy
from handlens_companion.screens.live.steering import ask_for_depth
from handlens_companion.screens.live.trigger import STEPS_WITH_A_WHITE, TriggerCard
from handlens_companion.screens.navigator import Navigator
from handlens_companion.screens.scans.rows import Item, ScanList, read_items
from handlens_companion.services import Services
from handlens_companion.widgets import theme
from handlens_companion.widgets.controls import PushButton
from handlens_companion.widgets.layout import Badge, Card, Column, Row, Text, caption, empty_state
from handlens_companion.wording import taken
from handlens_companion.work.curves import scan_curve

_RECENT = 10
_CONTROLS_DP = 300


@dataclass(frozen=True, eq=False)
class Latest:
    rows: Ints
    items: dict[int, Item]
    hole: str | None  # the one being logged, when this was read
    bottom_m: float | None


_GRADE_LINES = 4  # the scan's own screen has the rest


class LiveScreen(Screen):
    title = "Live"

    def __init__(self, services: Services, navigator: Navigator) -> None:
        super().__init__(services, navigator)
        self.scan: Scan | None = None
        self.chart, self.trigger = SpectrumChart(), TriggerCard(services, navigator)
        self._latest: Latest | None = None
        self._list: ScanList = ScanList(services.library, lambda place: navigator.open_scan(self._list.rows, place))
        self._recent = Card(caption("Before it"), self._list, fit=False, gap=0)
        self._newest, self._side = Card(fit=False, gap=6), Row(fit=False)
        self._tools, self._rows = Column(gap=6), (Row(gap=6), Row(gap=6))
        button = partial(PushButton, wide=True, size_dp=theme.BODY - 1)
        self._depth = button("Set depth", lambda: ask_for_depth(services, navigator, services.link.status.hole), "hole")
        self._spots = button("Spots", partial(services.command, Client.start_spots), "map")
        self._white = button("New white", partial(self.trigger.ask_for, "references"), "white")
        self._check = button("Wavelengths", partial(self.trigger.ask_for, "wavelengths"), "wave")
        self._go_on = button("Go on", self._resume, "down", "chosen")

    def arrange(self) -> None:
        recent = roomy() and self._list.rows.size > 0
        self._side.orientation = "vertical" if landscape() else "horizontal"
        self._tools.size_hint_x = 1 if landscape() else 0.62
        self._tools.fit(landscape())
        self.trigger.size_hint_max_y = dp(_CONTROLS_DP) if recent else None
        self._side.show(recent and self._recent, self.trigger, self._tools)
        self.split(self._newest, self._side, dp(_CONTROLS_DP))
        self.link_changed()

    def refresh(self) -> None:
        hole = self._logged.name if self._logged else None

        def read(store: ScanStore) -> Latest:
            rows = browse.last_arrived(store, 1 + _RECENT)
            return Latest(rows, read_items(store, rows), hole, store.hole_bottom_m(hole) if hole else None)

        self.services.library.run(read, self._show, replaces=self)

    def link_changed(self) -> None:
        self.trigger.update()
        state, hole, latest = self.services.link.status.live, self.services.link.status.hole, self._latest
        if self._logged and latest and self._logged.name != latest.hole:
            self.refresh()
        ready = bool(state and not state.busy and not state.menu_open)
        self._depth.change("Set depth" if hole else "Log a hole")
        self._depth.disabled = self._go_on.disabled = not ready
        self._spots.disabled = not (ready and hole)
        self._white.disabled = self._check.disabled = not (ready and state and state.step in STEPS_WITH_A_WHITE)
        if back := self._way_back:
            elsewhere = f"{back.name} " if hole and hole.name != back.name else ""
            self._go_on.change(f"Go on from {elsewhere}{metres(back.next_m)} m")
        buttons = [self._depth, self._spots, self._white, self._check]
        for button in buttons:
            button.size_hint_y, button.height = None if landscape() else 1, dp(theme.TOUCH)
        if landscape():
            self._rows[0].show(*buttons[:2])
            self._rows[1].show(*buttons[2:])
        self._tools.show(back and self._go_on, *(self._rows if landscape() else buttons))

    @property
    def _logged(self) -> HoleState | None:
        return self.services.interrupted or self.services.link.status.hole

    @property
    def _way_back(self) -> HoleState | None:
        """The place below every scan of the hole being logged, if the handheld is elsewhere, as after a rescan."""
        hole, logged, latest = self.services.link.status.hole, self._logged, self._latest
        if not (hole and logged and latest and latest.hole == logged.name):
            return None
        back = replace(logged, next_m=max(logged.next_m, latest.bottom_m or 0))
        # With several spots, the last interval has scans while it is still the next.
        above = hole.next_m + hole.interval_m * (hole.spots > 1) < back.next_m - 1e-6
        return back if above or (hole.name, hole.interval_m) != (back.name, back.interval_m) else None

    def _show(self, latest: Latest) -> None:
        self._latest = latest
        self._list.show_rows(latest.rows[1:], latest.items)
        self.scan = scan = latest.items[latest.rows[0]].scan if latest.rows.size else None
        self.arrange()
        if not scan:
            words = "Each scan appears here the moment that it is taken, with the handheld's trigger or the tablet's."
            self._newest.show(empty_state("wave", "No scan yet", words))
            return
        mean = f" · mean of {spots} spots" if (spots := answer.spots_averaged(scan)) and not scan.confirmed else ""
        title = Column(
            Text(str(scan.place), theme.LARGE + 1, bold=True, one_line=True, cut="left"),
            Text(f"Scan {scan.sequence} · {taken(scan)}{mean}", theme.BODY - 2, theme.MUTED, one_line=True),
            gap=0,
            pos_hint={"center_y": 0.5},
        )
        marks = (Badge(*mark) for mark in answer.marks(scan))
        head = Row(title, *marks, PushButton("Open", partial(self.navigator.open_scan_by_id, scan.id)))
        self.chart.show(scan_curve(scan), answer.band_positions(scan))
        found = *answer.mineral_lines(scan, theme.HUGE - 2), *answer.grade_lines(scan)[:_GRADE_LINES]
        self._newest.show(head, *found, *answer.warnings(scan)[:2], self.chart)

    def _resume(self) -> None:
        def done(_: object) -> None:
            self.services.interrupted = None
            self.link_changed()

        if back := self._way_back:
            place = back.name, back.next_m, back.interval_m, back.spots
            self.services.link.command(lambda client: client.set_hole(*place), done, self.services.complain)
