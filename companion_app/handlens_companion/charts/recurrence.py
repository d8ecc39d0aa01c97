"""Which samples of a hole resemble which: its recurrence and distance plots."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from kivy.metrics import dp
from numpy.typing import NDArray

from handlens.arrays import Floats
from handlens.holes.finding.search import ContactSearch
from handlens.holes.intervals import metres
from handlens.plots.palette import VERMILION
from handlens_companion.charts import scales
from handlens_companion.charts.scales import Scale
from handlens_companion.widgets import paint, theme
from handlens_companion.widgets.paint import Area
from handlens_companion.widgets.surface import Painted

_MOST_PIXELS = 1000


@dataclass(frozen=True, eq=False)
class Pairwise:
    search: ContactSearch
    depth_m: Floats
    pictures: dict[str, NDArray[np.uint8]]


def pairwise(search: ContactSearch) -> Pairwise:
    """Colour a hole's recurrence and distance matrices. It is slow for a long hole, and safe on any thread."""
    matrices = search.matrices()
    thinned = (slice(None, None, -(-len(matrices.rows) // _MOST_PIXELS)),) * 2
    pictures = {
        f"Recurrence, {name}": scales.coloured(plot[thinned], scales.GREYS)
        for name, plot in matrices.recurrence.items()
    }
    nearness = 1 - matrices.distance[thinned] / max(float(matrices.distance.max()), 1e-12)
    return Pairwise(
        search, search.hole.middle_m[matrices.rows], pictures | {"Distance": scales.coloured(nearness, scales.VALUES)}
    )


class RecurrenceChart(Painted):
    """Plots with one cell for each pair of samples, and the domains outlined along the diagonal."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.plots: Pairwise | None = None
        self.contacts_m: list[float] = []

    def paint(self) -> None:
        if not self.plots or min(self.size) < dp(160):
            return
        area, count = self.area.inset(0, dp(22), 0, 0), len(self.plots.pictures)
        note = "Depth in metres on both axes. Dark is alike, and the boxes are the domains."
        paint.text(note, area.x, self.y + dp(10), theme.SMALL, theme.MUTED, width=area.width)
        side, columns = max(
            (min(area.width / columns - dp(48), area.height / -(-count // columns) - dp(46)), columns)
            for columns in range(1, count + 1)
        )
        width, height = side + dp(48), side + dp(46)
        left = area.x + (area.width - columns * width) / 2 + dp(38)
        top = area.top - (area.height - -(-count // columns) * height) / 2 + dp(22)
        for place, (title, pixels) in enumerate(self.plots.pictures.items()):
            x, y = left + place % columns * width, top - (place // columns + 1) * height
            self._paint_plot(Area(round(x), round(y), round(side), round(side)), title, pixels, self.plots.depth_m)

    def _paint_plot(self, plot: Area, title: str, pixels: NDArray[np.uint8], depth_m: Floats) -> None:
        paint.picture(plot, paint.texture_of(pixels))
        paint.frame(plot)
        paint.text(title, plot.x, plot.top + dp(12), theme.SMALL, bold=True, width=plot.width + dp(30))
        across, down = Scale(0, len(depth_m), plot.x, plot.right), Scale(0, len(depth_m), plot.top, plot.y)
        edges = np.r_[0, depth_m.searchsorted(self.contacts_m), len(depth_m)]
        for first, size in zip(edges, np.diff(edges) * plot.width / len(depth_m), strict=False):
            paint.frame(Area(across.pixel(first), down.pixel(first) - size, size, size), VERMILION, 2)
        last = -np.inf
        for _, label in Scale(depth_m[0], depth_m[-1], 0, plot.width).ticks(44):
            row = np.interp(float(label), depth_m, np.arange(len(depth_m)) + 0.5)
            if across.pixel(row) - last > dp(32):
                last, words = across.pixel(row), metres(float(label))
                paint.text(words, last, plot.y - dp(10), theme.SMALL - 1, theme.MUTED, anchor=0.5)
                paint.text(words, plot.x - dp(5), down.pixel(row), theme.SMALL - 1, theme.MUTED, anchor=1)
