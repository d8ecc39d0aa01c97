"""Stored scans as a list. Only the rows near those in view are read."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from kivy.metrics import dp

from handlens.arrays import Floats, Ints
from handlens.store import browse
from handlens.store.imported import without_source
from handlens.store.records import Scan
from handlens.store.scans import ScanStore
from handlens_companion.screens.answer import marks, spots_averaged
from handlens_companion.widgets import paint, theme
from handlens_companion.widgets.lists import RowList
from handlens_companion.widgets.paint import Area
from handlens_companion.wording import minerals_line, taken
from handlens_companion.work.curves import HYDROXYL_NM, band_depths, measured
from handlens_companion.work.worker import Worker

_ROW_DP, _ROWS_AHEAD, _MOST_KEPT = 66, 6, 400
_WITH_CURVE_DP = 480


@dataclass(frozen=True, eq=False)
class Item:
    scan: Scan
    depths: Floats  # at HYDROXYL_NM


def read_items(store: ScanStore, rows: Ints) -> dict[int, Item]:
    scans = map(store.scan, browse.ids_of(store, rows))
    return {row: Item(s, band_depths(*measured(s), HYDROXYL_NM)) for row, s in zip(rows.tolist(), scans, strict=True)}


class ScanList(RowList):
    """A list of scans that reads them as they come into view. `picked` is given a place in `rows`."""

    def __init__(self, worker: Worker, picked: Callable[[int], object], **options: Any) -> None:
        super().__init__(_ROW_DP, self._paint_item, picked, **options)
        self.rows: Ints = np.zeros(0, int)
        self.items: dict[int, Item] = {}
        self._likeness: Floats | None = None
        self._worker, self._asked = worker, slice(0)

    def wanted(self, *, from_top: bool = False) -> slice:
        """The places in `rows` that are worth reading now."""
        first = 0 if from_top else self.rows_in_view.start
        return slice(max(0, first - _ROWS_AHEAD), first + int(self.height // self.row_height) + 2 + _ROWS_AHEAD)

    def show_rows(
        self, rows: Ints, items: dict[int, Item], likeness: Floats | None = None, *, from_top: bool = False
    ) -> None:
        self.rows, self.items, self._likeness, self._asked = rows, items, likeness, slice(0)
        self.show(len(rows), from_top=from_top)

    def _read_ahead(self) -> None:
        if self._asked != self.wanted():
            self._asked = self.wanted()
            rows = np.array([row for row in self.rows[self._asked] if row not in self.items], int)
            self._worker.run(lambda store: read_items(store, rows), self._arrived, replaces=self)

    def _arrived(self, items: dict[int, Item]) -> None:
        self.items, self._asked = dict(list(self.items.items())[-_MOST_KEPT:]) | items, slice(0)
        self.redraw()

    def _paint_item(self, place: int, area: Area) -> None:
        item, y = self.items.get(self.rows[place]), area.centre[1]
        left, right = area.x + dp(52), area.right - dp(12)
        if not item:
            self._read_ahead()
            paint.fill(Area(left, y - dp(7), area.width / 3, dp(14)), theme.GRID, 7)
            return
        scan, found = item.scan, item.scan.answer
        paint.swatch(found.minerals[0].group if found.minerals else None, area.x + dp(24), y, 32)
        if self.width > dp(_WITH_CURVE_DP):
            if self._likeness is None:
                paint.text(taken(scan), right, y + dp(10), theme.BODY - 2, theme.MUTED, anchor=1)
            else:
                words = f"likeness {self._likeness[place]:.3f}"
                paint.text(words, right, y + dp(10), theme.BODY - 2, theme.ACCENT, bold=True, anchor=1)
            paint.text(f"scan {scan.sequence}", right, y - dp(11), theme.SMALL, theme.MUTED, anchor=1)
            width = min(dp(190), area.width / 6)
            right -= dp(112) + width
            _paint_bands(Area(right, area.y + dp(9), width, area.height - dp(18)), item.depths)
            right -= dp(10)
        self._paint_words(scan, left, right, y)

    def _paint_words(self, scan: Scan, left: float, right: float, y: float) -> None:
        # A long name loses its start, and not its depths or the marks. Tags get what room is left.
        room = right - left - sum(paint.text_width(words, theme.SMALL, True) + dp(22) for words, _ in marks(scan))
        name = paint.text(str(scan.place), left, y + dp(12), theme.BODY + 1, bold=True, width=room, cut="left")
        x = left + name + dp(8)
        for words, colours in [*marks(scan), *((tag, theme.INFO) for tag in scan.tags)]:
            if colours is not theme.INFO or x + paint.text_width(words, theme.SMALL, True) + dp(14) <= right:
                x += paint.badge(words, x, y + dp(12), colours) + dp(4)
        signs = [("tick", theme.GOOD.ink)] if scan.confirmed else []
        signs += [("warning", theme.WARN.ink)] if scan.faults or scan.model_answer.warnings else []
        x, y = left, y - dp(13)
        for icon, colour in signs:
            paint.icon(icon, x + dp(8), y, colour, 17)
            x += dp(22)
        mean = f"Mean of {spots}: " if (spots := spots_averaged(scan)) and not scan.confirmed else ""
        x += paint.text(mean + minerals_line(scan.answer), x, y, theme.BODY - 1, width=right - x) + dp(10)
        if (note := without_source(scan.note)) and right - x > dp(70):
            paint.text(f"“{note}”", x, y, theme.BODY - 2, theme.MUTED, width=right - x)


def _paint_bands(area: Area, depths: Floats) -> None:
    paint.fill(area, theme.PAPER, 6)
    plot, deepest = area.inset(*[dp(6)] * 4), max(0.05, float(np.nan_to_num(depths).max()))
    paint.curve(
        np.linspace(plot.x, plot.right, depths.size), plot.top - plot.height * depths / deepest, theme.ACCENT, 1.6
    )
