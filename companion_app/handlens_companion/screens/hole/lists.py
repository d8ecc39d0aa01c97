"""The lists beside a strip log: its domains and contacts in turn, and the depths to scan again."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from kivy.metrics import dp

from handlens.holes.contacts import Contact
from handlens.holes.describing.advice import Advice
from handlens.holes.describing.domains import Domain
from handlens.holes.intervals import metres, span
from handlens_companion.widgets import paint, theme
from handlens_companion.widgets.lists import RowList, two_lines
from handlens_companion.widgets.paint import Area
from handlens_companion.wording import capital
from handlens_companion.work.holes import Sheet


@dataclass(frozen=True)
class Rejected:
    depth_m: float


Listed = Domain | Contact | Rejected | Advice


class HoleList(RowList):
    def __init__(self, picked: Callable[[Any], object]) -> None:
        super().__init__(52, self._paint_item, lambda place: picked(self.items[place]))
        self.items: list[Listed] = []
        self._sheet: Sheet | None = None
        self._chosen: Any = None
        self.bind(height=self._reveal)

    def show_log(self, sheet: Sheet) -> None:
        assert sheet.log
        domains, contacts = sheet.log.domains, sheet.log.contacts
        below = [item for pair in zip(contacts, domains[1:], strict=True) for item in pair]
        self._show(sheet, [domains[0], *below, *map(Rejected, sheet.choices.decisions.rejected_m)])

    def show_advice(self, sheet: Sheet) -> None:
        """List the faults, then the undecided contacts that closer sampling would pin."""
        assert sheet.log
        settled_m = [one.contact.depth_m for one in sheet.choices.decisions.fixed]
        closer = [one for one in sheet.log.advice if not one.is_fault]
        undecided = [one for one in closer if not any(one.from_m < depth_m < one.to_m for depth_m in settled_m)]
        self._show(sheet, [*sheet.log.faults, *undecided])

    def choose(self, item: object) -> None:
        self._chosen = item
        self._reveal()
        self.redraw()

    def _reveal(self, *_: object) -> None:
        if self._chosen in self.items:
            self.bring_into_view(self.items.index(self._chosen))

    def _show(self, sheet: Sheet, items: list[Listed]) -> None:
        self._sheet, self.items = sheet, items
        self.show(len(items))

    def _paint_item(self, place: int, area: Area) -> None:
        assert self._sheet
        assert self._sheet.log
        item, decisions, y = self.items[place], self._sheet.choices.decisions, area.centre[1]
        decimals = self._sheet.log.decimals
        x, left, right = area.x + dp(20), area.x + dp(42), area.right - dp(10)
        if item == self._chosen:
            paint.fill(area.inset(0, 2, dp(8), 1), theme.WARN.ground, 8)
        if isinstance(item, Domain):
            name, label, depths = item.name, item.label, span(item.from_m, item.to_m, decimals)
            paint.swatch(item.group, x, y, 26)
            two_lines(area, left, right, name or capital(label), f"{depths} · {label}" if name else depths)
        elif isinstance(item, Contact):
            decision = decisions.decision_on(item)
            if decision:
                paint.fill(Area(x - dp(10), y - dp(10), dp(20), dp(20)), theme.GOOD.ink, 10)
                paint.icon("tick", x, y, theme.WHITE, 14)
            else:
                for start in (-12, -3, 6):
                    paint.across(x + dp(start), x + dp(start + 6), y, theme.INK, 2)
            title = f"{metres(item.depth_m, decimals)} m, {decision or item.character}"
            two_lines(area, left, right, title, self._sheet.log.changes[place // 2].summary, theme.ACCENT)
        elif isinstance(item, Rejected):
            paint.icon("close", x, y, theme.BAD.ink, 20)
            two_lines(area, left, right, f"{metres(item.depth_m, decimals)} m, rejected", "", theme.MUTED)
        elif isinstance(item, Advice):
            closer = not item.is_fault
            paint.icon("search" if closer else "warning", x, y, theme.MUTED if closer else theme.WARN.ink, 22)
            two_lines(area, left, right, span(item.from_m, item.to_m, decimals), capital(item.text))
