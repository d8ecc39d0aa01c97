"""Reflectance above the hull quotient, with the bands behind the answer, other curves and a wavelength cursor."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from kivy.metrics import dp

from handlens.arrays import Floats
from handlens.plots import palette
from handlens.plots.spacing import spread
from handlens_companion.charts.scales import Scale, Window, label_below, label_left, padded
from handlens_companion.widgets import paint, theme
from handlens_companion.widgets.paint import Area
from handlens_companion.widgets.surface import Surface
from handlens_companion.work.curves import Curve

OVERLAY_COLOURS = (palette.VERMILION, palette.BLUE, palette.GREEN, palette.PURPLE)
_NARROWEST_NM = 40.0
_TWO_PANELS_DP = 250


class SpectrumChart(Surface):
    """A scan's reflectance, if there is room, and its hull quotient. One finger moves the cursor, and two zoom."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.curve: Curve | None = None
        self.overlays: Sequence[Curve] = ()
        self.cursor_nm: float | None = None
        self.window = Window(_NARROWEST_NM)
        self._bands_nm: list[float] = []

    def show(self, curve: Curve, bands_nm: Sequence[float], overlays: Sequence[Curve] = ()) -> None:
        self.curve, self._bands_nm, self.overlays = curve, list(bands_nm), overlays
        if curve.wavelength_nm.size > 1:
            self.window.whole = float(curve.wavelength_nm[0]), float(curve.wavelength_nm[-1])
        self.redraw()

    def zoom(self, factor: float) -> None:
        self.window.move(factor=factor, about=self.cursor_nm)
        self.redraw()

    def show_range(self, *limits_nm: float) -> None:
        self.window.show(*limits_nm)
        self.redraw()

    @property
    def wavelengths(self) -> Scale:
        return Scale(*self.window.limits, self._plots.x, self._plots.right)

    def tapped(self, x: float, y: float) -> None:
        self.cursor_nm = float(np.clip(self.wavelengths.value(x), *self.window.limits))
        self.redraw()

    def dragged(self, x: float, y: float, right: float, up: float) -> None:
        # At an edge the view follows the cursor, so one gloved finger reaches every wavelength.
        if (right > 0 and x > self._plots.right - dp(16)) or (right < 0 and x < self._plots.x + dp(16)):
            self.window.move(4 * (self.wavelengths.value(x) - self.wavelengths.value(x - right)))
        self.tapped(x, y)

    def pinched(self, x: float, y: float, right: float, up: float, factor: float) -> None:
        scale = self.wavelengths
        self.window.move(scale.value(x - right) - scale.value(x), factor, scale.value(x))
        self.redraw()

    def paint(self) -> None:
        plots = self._plots
        if not self.curve or self.curve.wavelength_nm.size < 2 or min(plots[2:]) < dp(40):
            return
        curves, hull = [self.curve, *self.overlays], plots
        if self.height >= dp(_TWO_PANELS_DP):
            hull = plots._replace(height=round(0.6 * plots.height))
            upper = plots.inset(0, hull.height + dp(26), 0, 0)
            self._panel(upper, "Reflectance", curves, [curve.reflectance for curve in curves])
        self._panel(hull, "Hull quotient", curves, [curve.quotient for curve in curves], marks_bands=True)
        label_below(hull, self.wavelengths)
        paint.text("nm", hull.x - dp(10), hull.y - dp(11), theme.SMALL - 1, theme.MUTED, anchor=1)
        if self._cursor_shows:
            x = np.clip(self.wavelengths.pixel(self.cursor_nm), plots.x + dp(32), plots.right - dp(32))
            paint.badge(f"{self.cursor_nm:.0f} nm", x, hull.y - dp(11), theme.Colours(theme.WHITE, theme.ACCENT), 0.5)

    @property
    def _plots(self) -> Area:
        return self.area.inset(dp(38), dp(23), dp(4), dp(22))

    @property
    def _cursor_shows(self) -> bool:
        return self.cursor_nm is not None and self.window.limits[0] <= self.cursor_nm <= self.window.limits[1]

    def _panel(
        self, area: Area, title: str, curves: list[Curve], values: list[Floats], *, marks_bands: bool = False
    ) -> None:
        across, colours = self.wavelengths, [theme.INK, *OVERLAY_COLOURS]
        axes_nm = [curve.wavelength_nm for curve in curves]
        shown = [slice(max(0, nm.searchsorted(across.low) - 1), nm.searchsorted(across.high) + 1) for nm in axes_nm]
        low, high = padded(np.concatenate([one[part] for one, part in zip(values, shown, strict=True)]), 0.04)
        up = Scale(low, high, area.y, area.top - (dp(20) if marks_bands and self._bands_nm else 0))
        for x, _ in across.ticks(64):
            paint.upright(x, area.y, area.top, theme.GRID)
        label_left(area, up, 36 if area.height > dp(150) else 18, grid=True)
        paint.text(title, area.x, area.top + dp(11), theme.SMALL, theme.MUTED, bold=True)
        with paint.clipped(area):
            if marks_bands:
                self._mark_bands(area, up, axes_nm[0], values[0])
            for place in reversed(range(len(curves))):
                x, y = across.pixel(axes_nm[place][shown[place]]), up.pixel(values[place][shown[place]])
                paint.curve(x, y, colours[place], 1.5 if place else 2)
        paint.frame(area)
        if self._cursor_shows and self.cursor_nm:
            x, right = across.pixel(self.cursor_nm), area.right
            paint.upright(x, area.y, area.top, theme.ACCENT, 2)
            for axis_nm, one, colour in reversed(list(zip(axes_nm, values, colours, strict=False))):
                value = float(np.interp(self.cursor_nm, axis_nm, one, np.nan, np.nan)) if axis_nm.size else np.nan
                words = f"{value:.3f}" if np.isfinite(value) else "none"
                right -= paint.text(words, right, area.top + dp(11), theme.SMALL, bold=True, anchor=1) + dp(14)
                paint.fill(Area(right, area.top + dp(6), dp(10), dp(10)), colour, 5)
                right -= dp(10)
                if low <= value <= high:
                    paint.panel(Area(x - dp(6), up.pixel(value) - dp(6), dp(12), dp(12)), colour, theme.WHITE, 6, 2)

    def _mark_bands(self, area: Area, up: Scale, wavelength_nm: Floats, quotient: Floats) -> None:
        across, y = self.wavelengths, area.top - dp(12)
        # Where they crowd, the deepest is marked. Zooming in shows the others.
        apart_nm, bands_nm = max(4, across.value(area.x + dp(13)) - across.low), list[int]()
        for band_nm in map(round, self._bands_nm):
            if across.low < band_nm < across.high and all(abs(band_nm - other) > apart_nm for other in bands_nm):
                bands_nm.append(band_nm)
        bands_nm = sorted(bands_nm[: int(area.width // dp(44))])
        lefts = spread(across.pixel(np.array(bands_nm)) - dp(18), dp(36), area.x, area.right)
        for band_nm, left in zip(bands_nm, lefts, strict=True):
            x, on_curve = across.pixel(band_nm), up.pixel(np.interp(band_nm, wavelength_nm, quotient))
            leader = np.array([(left + dp(18), y - dp(7)), (x, y - dp(17)), (x, on_curve)])
            paint.curve(leader[:, 0], leader[:, 1], "#7FB2C9", 1)
            paint.text(str(band_nm), left + dp(18), y, theme.SMALL, theme.ACCENT, bold=True, anchor=0.5)
