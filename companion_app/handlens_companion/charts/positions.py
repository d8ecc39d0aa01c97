"""Where scans were taken and holes were drilled, on a grid in metres. It needs no map server."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from kivy.metrics import dp

from handlens.arrays import Ints
from handlens.plots.palette import NO_MINERAL, Look, look_of
from handlens.plots.tracks import index_heading
from handlens.store.browse import Spots
from handlens_companion.charts import scales
from handlens_companion.charts.legend import Legend
from handlens_companion.charts.map_labels import Room
from handlens_companion.widgets import paint, theme
from handlens_companion.widgets.paint import Area
from handlens_companion.widgets.surface import Surface
from handlens_companion.wording import index_value
from handlens_companion.work.map_sheets import Points, Sheet

_SMALLEST_VIEW_M = 20.0
_VALUE_STEPS = 16
_GROUND = "#FAF9F5"
_AXIS_DP, _GRID_DP, _COLLAR_DP, _LABEL_DP = 72, 80, 18.0, 17
# More would leave room for few of their names, and finding that out would slow a drag.
_MOST_SCANS_LABELLED, _MOST_COLLARS_LABELLED = 120, 300


class PositionChart(Surface):
    """A map of collars, and of scans coloured by mineral or by an index.

    Drag to pan, and pinch to zoom. A tap picks a scan's row or a collar's hole, and elsewhere reads the coordinates.
    `labels` holds the names that were drawn, and where.
    """

    def __init__(self, picked: Callable[[int], object], hole_picked: Callable[[str], object], **options: Any) -> None:
        super().__init__(**options)
        self.spots: Spots | None = None
        self.sheet: Sheet | None = None
        self.labels: dict[str, Area] = {}
        self.cursor_m: complex | None = None
        self._picked, self._hole_picked, self._plot = picked, hole_picked, self.area
        self._index: str | None = None
        self._view: tuple[complex, float] | None = None  # the centre and metres per pixel, once the user has moved

    def show(self, spots: Spots, sheet: Sheet, index: str | None, *, keep_view: bool = False) -> None:
        """Show a sheet. `spots` are its own scans."""
        if not (keep_view and self.sheet and self.sheet.name == sheet.name):
            self._view = self.cursor_m = None
        self.spots, self.sheet, self._index = spots, sheet, index
        self._scans_m, self._collars_m = sheet.scans_m, sheet.collars_m
        points_m = np.append(self._scans_m, self._collars_m)
        self._whole_m = [scales.padded(part, _SMALLEST_VIEW_M) for part in (points_m.real, points_m.imag)]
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
            self._looks, self._kinds = [*map(look_of, self._groups)], np.array([place_of[g] for g in spots.groups], int)
        self._kinds = _commonest_at_each_place(self._scans_m, self._kinds)
        self.redraw()

    def fit(self) -> None:
        self._view = None
        self.redraw()

    def zoom(self, factor: float) -> None:
        self.pinched(*self._plot.centre, 0, 0, factor)

    @property
    def pixels(self) -> Points:
        """Where each scan is drawn, as x + iy."""
        return self._pixels_of(self._scans_m)

    @property
    def collar_pixels(self) -> Points:
        return self._pixels_of(self._collars_m)

    def tapped(self, x: float, y: float) -> None:
        if not (self.spots and self.sheet and _within(self._plot, np.array(finger := complex(x, y)))):
            return
        # Scans of chips lie all around their collar, which is drawn over them.
        to_collar, to_scan = (np.abs(pixels - finger) for pixels in (self.collar_pixels, self.pixels))
        collar_is, scan_is = (distances.min(initial=np.inf) for distances in (to_collar, to_scan))
        named = (
            hole for hole in self.sheet.collars if hole in self.labels and _within(self.labels[hole], np.array(finger))
        )
        reach = dp(theme.TOUCH / 2 + 4)
        if hole := next(named, None):
            self._hole_picked(hole)
        elif collar_is < min(reach, max(scan_is, dp(_COLLAR_DP))):
            self._hole_picked(list(self.sheet.collars)[to_collar.argmin()])
        elif scan_is < reach:
            self._picked(int(self.spots.rows[to_scan.argmin()]))
        else:
            centre_m, pixel_m = self._current_view
            self.cursor_m = centre_m + (finger - complex(*self._plot.centre)) * pixel_m
            self.redraw()

    def dragged(self, x: float, y: float, right: float, up: float) -> None:
        self.pinched(x, y, right, up, 1)

    def pinched(self, x: float, y: float, right: float, up: float, factor: float) -> None:
        if self.spots:
            (centre_m, pixel_m), finger = self._current_view, complex(x, y) - complex(*self._plot.centre)
            after_m = float(np.clip(pixel_m / factor, 0.007, 50_000))
            self._view = centre_m + (finger - complex(right, up)) * pixel_m - finger * after_m, after_m
            self.redraw()

    def paint(self) -> None:
        if not (self.sheet and self.spots) or min(self.size) < dp(120):
            return
        plot = self._plot = self.area.inset(dp(_AXIS_DP), self._paint_key() + dp(26), 1, 1)
        paint.fill(plot, _GROUND)
        self._paint_grid(plot)
        room = Room(plot)
        with paint.clipped(plot):
            size_dp = self._paint_spots(plot)
            self._paint_collars(plot, self.sheet)
            for area in self._paint_margins(plot, self.sheet, self.spots.simulated):
                room.take(area)
            self._paint_labels(plot, room, self.sheet, self.spots.names, size_dp)
        paint.frame(plot)

    @property
    def _current_view(self) -> tuple[complex, float]:
        if self._view:
            return self._view
        east_m, north_m = self._whole_m
        plot = self._plot.inset(*[dp(24)] * 4)  # clear of the scale bar, and with room for names
        pixel_m = max(np.ptp(east_m) / plot.width, np.ptp(north_m) / plot.height)
        return complex(sum(east_m), sum(north_m)) / 2, float(pixel_m)

    def _pixels_of(self, points_m: Any) -> Points:
        centre_m, pixel_m = self._current_view
        return np.asarray((points_m - centre_m) / pixel_m + complex(*self._plot.centre))

    def _paint_grid(self, plot: Area) -> None:
        """Draw a square grid at round eastings and northings, each written in full."""
        centre_m, pixel_m = self._current_view
        step_m, (x, y) = scales.round_up(dp(_GRID_DP) * pixel_m), plot.centre

        def lines(middle_m: float, middle: float, length: float) -> list[tuple[float, str]]:
            first, last = ((middle_m + side * length * pixel_m / 2) / step_m for side in (-1, 1))
            values_m = step_m * np.arange(np.ceil(first), np.floor(last) + 1)
            return [(middle + (at_m - middle_m) / pixel_m, _coordinate(at_m, step_m)) for at_m in values_m]

        for at, words in lines(centre_m.real, x, plot.width):
            paint.upright(at, plot.y - dp(3), plot.top, theme.GRID)
            if at + paint.text_width(words, theme.SMALL - 1) / 2 <= self.right:
                paint.text(words, at, plot.y - dp(12), theme.SMALL - 1, theme.MUTED, anchor=0.5)
        for at, words in lines(centre_m.imag, y, plot.height):
            paint.across(plot.x - dp(3), plot.right, at, theme.GRID)
            if at + dp(7) <= self.top:
                paint.text(words, plot.x - dp(5), at, theme.SMALL - 1, theme.MUTED, anchor=1)

    def _paint_margins(self, plot: Area, sheet: Sheet, simulated: int) -> list[Area]:
        """Draw the scale bar, the north arrow, and the grid's name or the cursor's place. Return where."""
        pixel_m = self._current_view[1]
        length_m = scales.round_up(dp(60) * pixel_m)
        words = f"{length_m / 1000:g} km" if length_m >= 1000 else f"{length_m:g} m"
        bar = Area(plot.x + dp(12), plot.y + dp(11), length_m / pixel_m, dp(6))
        scale = Area(
            plot.x + dp(4), plot.y + dp(3), bar.width + paint.text_width(words, theme.SMALL, True) + dp(22), dp(22)
        )
        paint.fill(scale, _GROUND, 4, 0.9)
        paint.fill(bar._replace(width=bar.width / 2), theme.INK)
        paint.frame(bar, theme.INK)
        paint.text(words, bar.right + dp(6), bar.centre[1], theme.SMALL, bold=True)
        north = Area(plot.x + dp(6), plot.top - dp(42), dp(24), dp(38))
        if sheet.north_is_up:
            paint.fill(north, _GROUND, 4, 0.9)
            paint.icon("up", north.centre[0], north.top - dp(10), size_dp=20)
            paint.text("N", north.centre[0], north.y + dp(11), theme.BODY, bold=True, anchor=0.5)
        taken, words = (
            [scale, north],
            f"{sheet.name}, metres" + (f" · {simulated:,} simulated" if simulated else ""),
        )
        if (cursor_m := self.cursor_m) is not None:
            at = complex(self._pixels_of(cursor_m))
            paint.icon("plus", at.real, at.imag, theme.ACCENT)
            words = f"{_coordinate(cursor_m.real, 1)} E, {_coordinate(cursor_m.imag, 1)} N · {sheet.name}"
        width = paint.badge(words, plot.right - dp(4), plot.top - dp(15), theme.INFO, anchor=1)
        return [*taken, Area(plot.right - dp(4) - width, plot.top - dp(26), width, dp(22))]

    def _paint_collars(self, plot: Area, sheet: Sheet) -> None:
        """Draw each collar as a ring, with a stub in the direction of an inclined hole."""
        pixels = self.collar_pixels
        for at, collar, is_shown in zip(pixels, sheet.collars.values(), _within(plot, pixels), strict=True):
            if is_shown and abs(collar.dip_deg) < 89:
                stub = at + np.array([0, dp(_COLLAR_DP + 2)]) * 1j * np.exp(-1j * np.radians(collar.azimuth_deg))
                paint.curve(stub.real, stub.imag, theme.INK, 2)
        _paint_rings(pixels[_within(plot, pixels)])

    def _paint_labels(self, plot: Area, room: Room, sheet: Sheet, names: list[str], size_dp: float) -> None:
        """Name the collars, and then the scans, clear of other names. Only a hole's name may cover a scan."""
        scans, collars = self.pixels, self.collar_pixels
        scans_shown, collars_shown = (np.flatnonzero(_within(plot, pixels)) for pixels in (scans, collars))
        # The scans of one hole, or at one outcrop, lie on top of each other.
        apart = scans_shown[np.unique(np.round(scans[scans_shown] / dp(4)), return_index=True)[1]]
        holes, self.labels = list(sheet.collars), {}
        wanted = [(holes[place], collars[place], _COLLAR_DP, True) for place in collars_shown[:_MOST_COLLARS_LABELLED]]
        room.take_markers(collars[collars_shown], dp(_COLLAR_DP))
        if len(apart) <= _MOST_SCANS_LABELLED:
            room.take_markers(scans[apart], dp(size_dp), are_scans=True)
            wanted += [(names[place], scans[place], size_dp, False) for place in np.sort(apart)]
        for name, at, marker_dp, is_hole in wanted:
            if not name or name in self.labels:
                continue
            width = min(paint.text_width(name, theme.SMALL, is_hole), dp(160)) + dp(6)
            beside = partial(room.take_beside, at, dp(marker_dp / 2 + 3), width, dp(_LABEL_DP))
            if area := beside() or (beside(over_scans=True) if is_hole else None):
                self.labels[name] = area
                if is_hole:
                    paint.fill(area, theme.WHITE, 3, 0.85)
                ink = theme.INK if is_hole else theme.MUTED
                paint.text(name, *area.centre, theme.SMALL, ink, bold=is_hole, anchor=0.5, width=dp(160), cut="left")

    def _paint_key(self) -> float:
        """Draw the key to the colours, and return its height."""
        area = self.area
        if self._collars_m.size:
            _paint_rings(np.array([complex(area.x + dp(9), area.y + dp(11))]))
            paint.text("collar", area.x + dp(22), area.y + dp(11), theme.SMALL)
        area = area.inset(dp(_AXIS_DP), 0, 0, 0)
        if not self._index:
            legend = Legend(self._groups, area.width)
            legend.paint(area)
            return float(legend.height)
        title = " ".join(index_heading(self._index)).removesuffix(", nm")
        left = area.x + paint.text(title, area.x, area.y + dp(11), theme.SMALL, bold=True, width=dp(150)) + dp(12)
        if self._limits:
            labels = [index_value(self._index, limit) for limit in self._limits]
            scales.colour_bar(Area(left, area.y, dp(190), dp(22)), scales.VALUES, *labels)
            left += dp(202)
        paint.swatch(None, left + dp(8), area.y + dp(11), 17)
        paint.text("no value", left + dp(21), area.y + dp(11), theme.SMALL)
        return float(dp(22))

    def _paint_spots(self, plot: Area) -> float:
        """Draw the scans, and return the size of their markers in dp."""
        pixels = self.pixels
        offsets = pixels - complex(*plot.centre)
        shown = np.flatnonzero((abs(offsets.real) < plot.width / 2 + 20) & (abs(offsets.imag) < plot.height / 2 + 20))
        spacing = np.sqrt(plot.width * plot.height / max(len(shown), 1))
        size_dp = 22 if spacing > dp(45) else 14 if spacing > dp(16) else 9
        # Of the spots that would hide each other, one of each colour is enough.
        cells = np.round(pixels[shown] / dp(size_dp / 2))
        for kind, look in enumerate(self._looks):
            own = self._kinds[shown] == kind
            spots = pixels[shown[own][np.unique(cells[own], return_index=True)[1]]]
            own_dp = size_dp * (0.6 if look is NO_MINERAL else 1)
            paint.markers(spots.real, spots.imag, own_dp, paint.disc_texture(look, round(dp(own_dp))))
        return size_dp


def _commonest_at_each_place(points_m: Points, kinds: Ints) -> Ints:
    """Give the scans at one position their commonest kind. A file gives all of a hole's scans that of its collar."""
    places, place_of = np.unique(points_m, return_inverse=True)
    counts = np.zeros((len(places), kinds.max(initial=0) + 1), int)
    np.add.at(counts, (place_of, kinds), 1)
    return np.asarray(counts.argmax(axis=1)[place_of])


def _paint_rings(pixels: Points) -> None:
    for size_dp, colour in ((_COLLAR_DP, theme.INK), (_COLLAR_DP - 5, theme.WHITE), (6, theme.INK)):
        texture = paint.disc_texture(Look(colour, "plain"), round(dp(size_dp)), colour)
        paint.markers(pixels.real, pixels.imag, size_dp, texture)


def _within(area: Area, pixels: Points) -> Any:
    return (area.x <= pixels.real) & (pixels.real <= area.right) & (area.y <= pixels.imag) & (pixels.imag <= area.top)


def _coordinate(value_m: float, step_m: float) -> str:
    """A coordinate such as "7 290 400", with a decimal only where the grid is finer than a metre."""
    return f"{value_m:z,.{int(step_m < 1)}f}".replace(",", " ")
