"""Where scans were taken, on a local grid with north up. It needs no map server."""

from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np
from kivy.metrics import dp

from handlens.arrays import Floats
from handlens.plots.palette import NO_MINERAL, Look, look_of
from handlens.store.browse import Spots
from handlens_companion.charts import scales
from handlens_companion.charts.legend import Legend
from handlens_companion.charts.scales import Scale
from handlens_companion.widgets import paint, theme
from handlens_companion.widgets.paint import Area
from handlens_companion.widgets.surface import Surface
from handlens_companion.wording import index_value

_METRES_PER_DEGREE = 111_195.0
_SMALLEST_VIEW_M = 20.0
_VALUE_STEPS = 16


class PositionChart(Surface):
    """A map of scans, coloured by mineral or by an index. Drag to pan, pinch to zoom, and tap to pick a scan."""

    def __init__(self, picked: Callable[[int], object], **options: Any) -> None:
        super().__init__(**options)
        self.spots: Spots | None = None
        self._picked, self._plot = picked, self.area
        self._index: str | None = None
        self._view: tuple[complex, float] | None = None  # the centre and metres per pixel, once the user has moved
        self._origin_deg = self._degree_m = 0j

    def show(self, spots: Spots, index: str | None, *, keep_view: bool = False) -> None:
        self.spots, self._index = spots, index
        if not (keep_view and self._view):
            self._view = None
            self._origin_deg = complex(spots.longitude_deg[0], np.median(spots.latitude_deg))
            self._degree_m = _METRES_PER_DEGREE * complex(np.cos(np.radians(self._origin_deg.imag)), 1)
        east_deg = (spots.longitude_deg - self._origin_deg.real + 180) % 360 - 180
        north_deg = spots.latitude_deg - self._origin_deg.imag
        self._points_m = east_deg * self._degree_m.real + 1j * north_deg * self._degree_m.imag
        self._groups = [group for group, _ in Counter(spots.groups).most_common()]
        if index:
            known = spots.values[np.isfinite(spots.values)]
            self._limits = tuple(np.quantile(known, [0.02, 0.98])) if known.size else None
            low, high = self._limits or (0, 1)
            steps = ((spots.values - low) / max(high - low, 1e-9)).clip(0, 1) * (_VALUE_STEPS - 1)
            ramp = scales.coloured(np.linspace(0, 1, _VALUE_STEPS), scales.VALUES)
            self._looks = [NO_MINERAL, *(Look(f"#{bytes(colour[:3]).hex()}", "plain") for colour in ramp)]
            self._kinds = np.nan_to_num(steps + 1.5).astype(int)
        else:
            place_of = {group: place for place, group in enumerate(self._groups)}
            self._looks, self._kinds = [*map(look_of, self._groups)], np.array([place_of[g] for g in spots.groups])
        self.redraw()

    def fit(self) -> None:
        self._view = None
        self.redraw()

    def zoom(self, factor: float) -> None:
        self.pinched(*self._plot.centre, 0, 0, factor)

    @property
    def pixels(self) -> np.ndarray[Any, Any]:
        """Where each spot is drawn, as x + iy."""
        centre_m, pixel_m = self._current_view
        return np.asarray((self._points_m - centre_m) / pixel_m + complex(*self._plot.centre))

    def tapped(self, x: float, y: float) -> None:
        if self.spots and (distances := np.abs(self.pixels - complex(x, y))).min() < dp(theme.TOUCH / 2 + 4):
            self._picked(int(self.spots.rows[distances.argmin()]))

    def dragged(self, x: float, y: float, right: float, up: float) -> None:
        self.pinched(x, y, right, up, 1)

    def pinched(self, x: float, y: float, right: float, up: float, factor: float) -> None:
        if self.spots:
            (centre_m, pixel_m), finger = self._current_view, complex(x, y) - complex(*self._plot.centre)
            after_m = float(np.clip(pixel_m / factor, 0.005, 50_000))
            self._view = centre_m + (finger - complex(right, up)) * pixel_m - finger * after_m, after_m
            self.redraw()

    def paint(self) -> None:
        if not self.spots or min(self.size) < dp(120):
            return
        plot = self._plot = self.area.inset(dp(62), self._paint_key() + dp(26), 1, 1)
        centre_m, pixel_m = self._current_view
        paint.fill(plot, "#FAF9F5")
        half_m = complex(plot.width, plot.height) * pixel_m / 2
        corners_m = np.array([centre_m - half_m, centre_m + half_m])
        east_deg: Floats = self._origin_deg.real + corners_m.real / self._degree_m.real
        north_deg: Floats = self._origin_deg.imag + corners_m.imag / self._degree_m.imag
        scales.label_below(plot, Scale(east_deg[0], east_deg[1], plot.x, plot.right), 90, grid=True)
        scales.label_left(plot, Scale(north_deg[0], north_deg[1], plot.y, plot.top), 70, grid=True)
        with paint.clipped(plot):
            self._paint_spots(plot)
        paint.frame(plot)
        length_m = scales.round_up(dp(60) * pixel_m)
        bar = Area(plot.x + dp(14), plot.y + dp(12), length_m / pixel_m, dp(4))
        paint.fill(bar, theme.INK)
        words = f"{length_m / 1000:g} km" if length_m >= 1000 else f"{length_m:g} m"
        paint.text(words, bar.x, bar.top + dp(10), theme.SMALL, bold=True)
        paint.icon("up", plot.x + dp(22), plot.top - dp(16), size_dp=20)
        paint.text("N", plot.x + dp(22), plot.top - dp(31), theme.BODY, bold=True, anchor=0.5)

    @property
    def _current_view(self) -> tuple[complex, float]:
        if self._view:
            return self._view
        east_m, north_m = (scales.padded(part, _SMALLEST_VIEW_M) for part in (self._points_m.real, self._points_m.imag))
        pixel_m = max(np.ptp(east_m) / self._plot.width, np.ptp(north_m) / self._plot.height)
        return complex(sum(east_m), sum(north_m)) / 2, float(pixel_m)

    def _paint_key(self) -> float:
        """Draw the key to the colours, and return its height."""
        area = self.area.inset(dp(62), 0, 0, 0)
        if not self._index:
            legend = Legend(self._groups, area.width)
            legend.paint(area)
            return float(legend.height)
        left = area.x + paint.text(self._index, area.x, area.y + dp(11), theme.SMALL, bold=True) + dp(12)
        if self._limits:
            labels = [index_value(self._index, limit) for limit in self._limits]
            scales.colour_bar(Area(left, area.y, dp(230), dp(22)), scales.VALUES, *labels)
            left += dp(246)
        paint.swatch(None, left + dp(8), area.y + dp(11), 17)
        paint.text("no value", left + dp(21), area.y + dp(11), theme.SMALL)
        return float(dp(22))

    def _paint_spots(self, plot: Area) -> None:
        pixels = self.pixels
        offsets = pixels - complex(*plot.centre)
        shown = np.flatnonzero((abs(offsets.real) < plot.width / 2 + 20) & (abs(offsets.imag) < plot.height / 2 + 20))
        size_dp = 22 if len(shown) < 300 else 14 if len(shown) < 3000 else 9
        # Of the spots that would hide each other, one of each colour is enough.
        cells = np.round(pixels[shown] / dp(size_dp / 2))
        for kind, look in enumerate(self._looks):
            own = self._kinds[shown] == kind
            spots = pixels[shown[own][np.unique(cells[own], return_index=True)[1]]]
            own_dp = size_dp * (0.6 if look is NO_MINERAL else 1)
            paint.markers(spots.real, spots.imag, own_dp, paint.disc_texture(look, round(dp(own_dp))))
