"""A hole's tracks side by side against depth. Unsampled depths stay blank."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from kivy.metrics import dp

from handlens.arrays import Ints
from handlens.holes.contacts import Contact
from handlens.holes.intervals import metres
from handlens.plots import palette, tracks
from handlens.plots.track_kinds import Blocks, Graph, Heat, Strip, Track, rows_at_pixels
from handlens_companion.charts import scales
from handlens_companion.charts.legend import LINE_DP, Legend
from handlens_companion.charts.scales import Scale, Window
from handlens_companion.widgets import paint, theme
from handlens_companion.widgets.paint import Area
from handlens_companion.widgets.surface import Surface
from handlens_companion.work.holes import Sheet

_REACH_DP, _HEAD_DP, _HEAT_KEY_DP = 16, 38, 190
_CHARACTER_DP, _LINE_DP, _CLOSEST_CONTACTS_DP = 6.4, 15, 9
_MARKS_WIDTH = 0.3  # of the track of depths to rescan, whose reasons are in the list


class StripLog(Surface):
    """A hole's strip log. A tap picks, a pinch zooms, and a drag scrolls or, while `moving`, carries the cursor."""

    def __init__(self, picked: Callable[[float, Contact | None], object] = lambda *_: None, **options: Any) -> None:
        super().__init__(**options)
        self.sheet: Sheet | None = None
        self.index: str | None = None
        self.cursor_m: float | None = None
        self.moving = False
        self.window = Window(narrowest=0.5)
        self._picked, self._tracks = picked, self.area
        # The slider changes neither the heat map nor the minerals.
        self._textures: dict[Track, Any] = {}
        self._textures_of: object = None

    def show(self, sheet: Sheet) -> None:
        self.sheet, hole = sheet, sheet.hole
        self.window.whole = float(hole.from_m[0]), max(float(hole.to_m[-1]), float(hole.from_m[0]) + 0.01)
        self.redraw()

    def zoom(self, factor: float) -> None:
        self.window.move(factor=factor, about=self.cursor_m)
        self.redraw()

    def point_at(self, depth_m: float | None) -> None:
        self.cursor_m, (top_m, base_m) = depth_m, self.window.limits
        if depth_m is not None and not top_m <= depth_m <= base_m:
            self.window.move(depth_m - (top_m + base_m) / 2)
        self.redraw()

    @property
    def depths(self) -> Scale:
        return Scale(*self.window.limits, self._tracks.top, self._tracks.y)

    def tapped(self, x: float, y: float) -> None:
        if not self.sheet:
            return
        contacts = self.sheet.log.contacts if self.sheet.log and not self.moving else []
        nearest = min(contacts, key=lambda contact: abs(self.depths.pixel(contact.depth_m) - y), default=None)
        if nearest and abs(self.depths.pixel(nearest.depth_m) - y) < dp(_REACH_DP):
            self._picked(nearest.depth_m, nearest)
        else:
            self._picked(float(np.clip(self.depths.value(y), *self.window.limits)), None)

    def dragged(self, x: float, y: float, right: float, up: float) -> None:
        if self.moving:
            self.tapped(x, y)
        else:
            self.pinched(x, y, right, up, 1)

    def pinched(self, x: float, y: float, right: float, up: float, factor: float) -> None:
        scale = self.depths
        self.window.move(scale.value(y - up) - scale.value(y), factor, scale.value(y))
        self.redraw()

    def paint(self) -> None:
        sheet, area = self.sheet, self.area
        if not sheet or min(area[2:]) < dp(160):
            return
        legend = Legend(sheet.data.minerals.groups, area.width, dp(_HEAT_KEY_DP + 16))
        legend.paint(area)
        key = Area(area.x, area.y + legend.height - dp(LINE_DP), dp(_HEAT_KEY_DP), dp(LINE_DP))
        scales.colour_bar(key, palette.HEAT, "band depth 0", f"{sheet.data.heat.deepest:.2f}")
        whole = self._tracks = area.inset(dp(44), legend.height + dp(24), 1, dp(_HEAD_DP))
        rows, shown = rows_at_pixels(sheet.hole, *self.window.limits, int(whole.height)), self._shown(sheet)
        if (drawn := (sheet.data, self.window.limits, whole, len(shown))) != self._textures_of:
            self._textures, self._textures_of = {}, drawn
        gap, x = round(dp(5)), whole.x
        unit = (whole.width - gap * (len(shown) - 1)) / sum(track.width for track in shown)
        for track in shown:
            lane = Area(round(x), whole.y, round(track.width * unit), whole.height)
            self._paint_track(track, lane, rows)
            x += track.width * unit + gap
        paint.text("Depth", area.x, whole.top + dp(29), theme.SMALL, bold=True)
        paint.text("m", area.x, whole.top + dp(14), theme.SMALL - 1, theme.MUTED)
        scales.label_left(whole, self.depths, 32, clear_of=self.cursor_m)
        self._paint_contacts(sheet, cursor_end=lane.x if sheet.log else lane.right)

    def _shown(self, sheet: Sheet) -> list[Track]:
        """The tracks to draw, from left to right. A wide chart has room for more indices."""
        data, log = sheet.data, sheet.log
        names = sorted(data.indices, key=lambda name: name != self.index)
        indices = [data.indices[name] for name in names[: 1 + (self.width > dp(760)) + (self.width > dp(1100))]]
        if not log:
            return [data.heat, data.minerals, *indices]
        rescans = replace(tracks.rescans(log), width=_MARKS_WIDTH)
        return [
            data.heat,
            data.minerals,
            *indices,
            tracks.profiles(log.search),
            rescans,
            tracks.domains(log),
        ]

    def _paint_track(self, track: Track, lane: Area, rows: Ints) -> None:
        if isinstance(track, Heat | Strip):
            if track not in self._textures:
                self._textures[track] = paint.texture_of(
                    scales.coloured(track.shades(rows), palette.HEAT)
                    if isinstance(track, Heat)
                    else track.pixels(rows, int(lane.width), round(dp(8)))
                )
            paint.picture(lane, self._textures[track])
        if isinstance(track, Heat):
            scales.label_below(lane, Scale(track.wavelength_nm[0], track.wavelength_nm[-1], lane.x, lane.right), 40)
        elif isinstance(track, Graph):
            self._paint_graph(track, lane)
        elif isinstance(track, Blocks):
            self._paint_blocks(track, lane)
        paint.frame(lane)
        if track.width == _MARKS_WIDTH:
            paint.icon("warning", lane.centre[0], lane.top + dp(29), theme.WARN.ink, 15)
        else:
            paint.text(track.title, lane.x, lane.top + dp(29), theme.SMALL, bold=True, width=lane.width + dp(3))
        paint.text(track.subtitle, lane.x, lane.top + dp(14), theme.SMALL - 1, theme.MUTED, width=lane.width + dp(3))

    def _paint_graph(self, track: Graph, lane: Area) -> None:
        scale, x, y = _track_scale(lane, *track.limits, track.decimals), lane.x, lane.top + dp(14)
        for label, colour, values, depth_m in track.curves:
            top, base = depth_m.searchsorted(self.window.limits)
            shown = slice(max(0, top - 1), base + 1)
            across, down = scale.pixel(values[shown]), self.depths.pixel(depth_m[shown])
            with paint.clipped(lane):
                if track.joined:
                    paint.curve(across, down, colour, 1.5)
                else:
                    size_dp, known = 7 if lane.height > dp(5) * len(down) else 4, np.isfinite(across)
                    dot = paint.disc_texture(palette.Look(colour, "plain"), round(dp(size_dp)), colour)
                    paint.markers(across[known], down[known], size_dp, dot)
            width = paint.text(label, x, y, theme.SMALL - 1, theme.MUTED, width=lane.right + dp(24) - x)
            paint.across(x, x + width, y - dp(8), colour, 3)
            x += width + dp(6)

    def _paint_blocks(self, track: Blocks, lane: Area) -> None:
        width = lane.width - dp(8)
        for block in track.blocks:
            top, base = min(self.depths.pixel(block.from_m), lane.top), max(self.depths.pixel(block.to_m), lane.y)
            if top <= base:
                continue
            left, right = (lane.x + share * lane.width for share in block.across)
            paint.fill(Area(left, base, right - left, max(top - base, dp(1))), block.colour, opacity=block.opacity)
            lines = block.lines(int(width / dp(_CHARACTER_DP)), int((top - base) / dp(_LINE_DP)))
            for place, (line, bold) in enumerate(lines):
                y = (top + base) / 2 + dp(_LINE_DP) * ((len(lines) - 1) / 2 - place)
                paint.text(line, lane.x + dp(5), y, theme.SMALL, bold=bold, width=width)

    def _paint_contacts(self, sheet: Sheet, cursor_end: float) -> None:
        """Draw the contacts, dashed until they are decided, and the cursor, which spares the domains' names."""
        whole, (top_m, base_m) = self._tracks, self.window.limits
        contacts = [one for one in (sheet.log.contacts if sheet.log else ()) if top_m <= one.depth_m <= base_m]
        if len(contacts) * dp(_CLOSEST_CONTACTS_DP) > whole.height:
            # As lines they would hide the tracks, so they are marks at the edge until the log is zoomed.
            for y in {round(self.depths.pixel(contact.depth_m)) for contact in contacts}:
                paint.across(whole.right - dp(10), whole.right, y, theme.INK)
            contacts = []
        for contact in contacts:
            y = round(self.depths.pixel(contact.depth_m))
            paint.across(whole.x, whole.right, y, theme.WHITE, 2)
            if sheet.choices.decisions.decision_on(contact):
                paint.across(whole.x, whole.right, y, theme.INK, 2)
                paint.fill(Area(whole.right - dp(17), y - dp(8), dp(16), dp(16)), theme.GOOD.ink, 8)
                paint.icon("tick", whole.right - dp(9), y, theme.WHITE, 12)
            else:
                paint.dashes(whole.x, whole.right, y, theme.INK)
        if self.cursor_m is not None and top_m <= self.cursor_m <= base_m:
            y = round(self.depths.pixel(self.cursor_m))
            paint.across(whole.x, cursor_end, y, theme.INK, 6)
            paint.across(whole.x, cursor_end, y, theme.AMBER, 4)
            paint.badge(metres(round(self.cursor_m, 2)), self.x, y, theme.Colours(theme.INK, theme.AMBER))


def _track_scale(track: Area, low: float, high: float, decimals: int) -> Scale:
    """Label a track and return its scale, which ends at round values of no more than these decimals."""
    step = max(scales.round_up(max(high - low, 1e-9) / 8), 10.0**-decimals)
    low, high = np.floor(low / step) * step, np.ceil(high / step) * step
    spare = max(0, np.ceil(2 - (high - low) / step / 2)) * step
    scale = Scale(low - spare, high + spare, track.x + dp(4), track.right - dp(4))
    for x, _ in scale.ticks(20):
        paint.upright(x, track.y, track.top, theme.GRID)
    scales.label_ends(track.inset(dp(2), 0, dp(2), 0), scale, decimals)
    return scale
