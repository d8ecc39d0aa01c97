"""The lists beside a strip log: its domains and contacts in turn, and the depths to scan again."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from kivy.metrics import dp

from handlens.holes.contacts import Contact
from handlens.holes.describing.advice import SKIPPED, Advice
from handlens.holes.describing.domains import Domain
from handlens.holes.intervals import metres, span
from handlens_companion.charts.wrapping import wrapped
from handlens_companion.widgets import paint, theme
from handlens_companion.widgets.paint import Area
from handlens_companion.widgets.uneven_list import UnevenList
from handlens_companion.wording import capital
from handlens_companion.work.holes import Sheet


@dataclass(frozen=True)
class Rejected:
    depth_m: float


Listed = Domain | Contact | Rejected | Advice


_TITLE_DP, _DETAIL_DP, _PADDING_DP, _INDENT_DP = 20, 17, 8, 42


class HoleList(UnevenList):
    """Each row has all of its words, on as many lines as they take."""

    def __init__(self, picked: Callable[[Any], object]) -> None:
        super().__init__(self._paint_item, lambda place: picked(self.items[place]))
        self.items: list[Listed] = []
        self.lines: list[tuple[list[str], list[str]]] = []  # of each item's title and detail
        self._sheet: Sheet | None = None
        self._chosen: Any = None
        self.bind(height=self._reveal, width=self._wrap)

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
        self._wrap()

    def _wrap(self, *_: object) -> None:
        width = self.width - dp(_INDENT_DP + 12)
        self.lines = [
            (wrapped(title, width, theme.BODY, True), wrapped(detail, width, theme.BODY - 2))
            for title, detail in map(self._words, range(len(self.items)))
        ]
        heights_dp = (
            len(title) * _TITLE_DP + len(detail) * _DETAIL_DP + 2 * _PADDING_DP for title, detail in self.lines
        )
        self.show_rows(dp(max(height_dp, theme.TOUCH)) for height_dp in heights_dp)

    def _words(self, place: int) -> tuple[str, str]:
        sheet, item = self._sheet, self.items[place]
        assert sheet
        assert sheet.log
        decimals = sheet.log.decimals
        if isinstance(item, Domain):
            look = sheet.unit_of(item)[1]
            title = span(item.from_m, item.to_m, decimals), look.label if look else item.name
            return " · ".join(filter(None, title)), capital(item.label)
        if isinstance(item, Contact):
            title = metres(item.depth_m, decimals), sheet.log.decisions[place // 2] or item.character
            return "{} m, {}".format(*title), capital(sheet.log.changes[place // 2].summary)
        if isinstance(item, Rejected):
            return f"{metres(item.depth_m, decimals)} m, rejected", ""
        return span(item.from_m, item.to_m, decimals), capital(advice_words(sheet, item))

    def _paint_item(self, place: int, area: Area) -> None:
        item, (title, detail), left = self.items[place], self.lines[place], area.x + dp(_INDENT_DP)
        if item == self._chosen:
            paint.fill(area.inset(0, 2, dp(8), 1), theme.WARN.ground, 8)
        self._paint_mark(item, area.x + dp(20), area.top - dp(theme.TOUCH / 2))
        ink = theme.ACCENT if isinstance(item, Contact) else theme.MUTED if isinstance(item, Rejected) else theme.INK
        y, width = area.centre[1] + dp(len(title) * _TITLE_DP + len(detail) * _DETAIL_DP) / 2, area.right - left - dp(8)
        for line in title:
            paint.text(line, left, y - dp(_TITLE_DP) / 2, theme.BODY, ink, bold=True, width=width)
            y -= dp(_TITLE_DP)
        for line in detail:
            paint.text(line, left, y - dp(_DETAIL_DP) / 2, theme.BODY - 2, theme.MUTED, width=width)
            y -= dp(_DETAIL_DP)

    def _paint_mark(self, item: Listed, x: float, y: float) -> None:
        assert self._sheet
        if isinstance(item, Domain):
            look = self._sheet.unit_of(item)[1]
            paint.panel(Area(x - dp(13), y - dp(13), dp(26), dp(26)), look.colour if look else theme.GRID, theme.INK, 5)
        elif isinstance(item, Contact) and self._sheet.choices.decisions.decision_on(item):
            paint.fill(Area(x - dp(10), y - dp(10), dp(20), dp(20)), theme.GOOD.ink, 10)
            paint.icon("tick", x, y, theme.WHITE, 14)
        elif isinstance(item, Contact):
            for start in (-12, -3, 6):
                paint.across(x + dp(start), x + dp(start + 6), y, theme.INK, 2)
        elif isinstance(item, Rejected):
            paint.icon("close", x, y, theme.BAD.ink, 20)
        else:
            paint.icon(*(("warning", x, y, theme.WARN.ink) if item.is_fault else ("search", x, y, theme.MUTED)), 22)


def advice_words(sheet: Sheet, advice: Advice) -> str:
    """The advice, with any reason that was given for skipping its depths."""
    skips = (one for one in sheet.data.skips if one.from_mm < 1000 * advice.to_m and one.to_mm > 1000 * advice.from_m)
    reasons = "; ".join(dict.fromkeys(one.reason for one in skips)) if advice.reason == SKIPPED else ""
    return f"skipped: {reasons}" if reasons else advice.text
