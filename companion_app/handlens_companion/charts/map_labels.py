"""Finding room for labels among a map's markers."""

import numpy as np
from kivy.metrics import dp

from handlens_companion.widgets.paint import Area
from handlens_companion.work.map_sheets import Points

_CELL_DP = 2


class Room:
    """The parts of a plot that are still free, on a coarse raster."""

    def __init__(self, plot: Area) -> None:
        self._plot, self._cell = plot, dp(_CELL_DP)
        self._taken = np.zeros((int(plot.width / self._cell) + 1, int(plot.height / self._cell) + 1), bool)
        self._under_scans = self._taken.copy()

    def take(self, area: Area) -> None:
        self._taken[self._cells(area)] = True

    def take_markers(self, pixels: Points, side: float, *, are_scans: bool = False) -> None:
        raster = self._under_scans if are_scans else self._taken
        for at in pixels:
            raster[self._cells(Area(at.real - side / 2, at.imag - side / 2, side, side))] = True

    def take_beside(
        self, at: complex, reach: float, width: float, height: float, *, over_scans: bool = False
    ) -> Area | None:
        """Take the first free place `reach` from a point, on any side. At a corner it would seem another's."""
        plot = self._plot
        sides = (reach, -height / 2), (-reach - width, -height / 2), (-width / 2, reach), (-width / 2, -reach - height)
        for right, up in sides:
            area = Area(at.real + right, at.imag + up, width, height)
            inside = min(area.x - plot.x, area.y - plot.y, plot.right - area.right, plot.top - area.top) >= 0
            cells = self._cells(area)
            if inside and not self._taken[cells].any() and (over_scans or not self._under_scans[cells].any()):
                self.take(area)
                return area
        return None

    def _cells(self, area: Area) -> tuple[slice, slice]:
        def between(low: float, high: float) -> slice:
            return slice(max(0, int(low // self._cell)), max(0, int(high // self._cell) + 1))

        plot = self._plot
        return between(area.x - plot.x, area.right - plot.x), between(area.y - plot.y, area.top - plot.y)
