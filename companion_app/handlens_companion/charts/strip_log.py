"""A hole's tracks side by side against depth. Unsampled depths stay blank."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from kivy.metrics import dp
from kivy.properties import NumericProperty

from handlens.arrays import Ints
from handlens.holes.contacts import Contact
from handlens.holes.describing.domains import Domain
from handlens.holes.intervals import metres
from handlens.plots import palette, tracks
from handlens.plots.track_kinds import Bars, Blocks, Graph, Heat, Photos, Strip, Track, rows_at_pixels
from handlens_companion.charts import scales
from handlens_companion.charts.legend import Legend
from handlens_companion.charts.scales import Scale, Window
from handlens_companion.widgets import paint, theme
from handlens_companion.widgets.paint import Area
from handlens_companion.widgets.surface import Surface
from handlens_companion.work.holes import Sheet
from handlens_companion.work.log_tracks import MINERALS, OWN_LOG

_REACH_DP, _HEAD_DP, _AXIS_DP, _GAP_DP = 16, 38, 44, 5
_CHARACTER_DP, _LINE_DP, _CLOSEST_CONTACTS_DP = 6.6, 15, 9
_NARROWEST_DP = 54  # of a track whose `width` is 1
_LOWEST_WITH_A_KEY_DP = 330
_MARKS_WIDTH = 0.25  # of the track of depths to rescan, whose reasons are in the list
RESCAN, DOMAINS, NEIGHBOUR = "Rescan", "Domains", "Neighbour"


class Lane(NamedTuple):
    name: str
    track: Track
    area: Area


class StripLog(Surface):
    """A hole's strip log. A tap picks, a pinch zooms, and a drag scrolls or, while `moving`, carries the cursor.

    The domains are always in view. The other tracks take as many `pages` as the width needs.
    """

    page, pages = NumericProperty(0), NumericProperty(1)

    def __init__(
        self,
        picked: Callable[[float, Contact | Domain | None], object] = lambda *_: None,
        asked_about: Callable[[str, Track], object] = lambda *_: None,
        **options: Any,
    ) -> None:
        super().__init__(**options)
        self.sheet: Sheet | None = None
        self.cursor_m: float | None = None
        self.moving = False
        self.page = 0
        self.lanes: list[Lane] = []
        self.window = Window(narrowest=0.5)
        self._picked, self._asked_about, self._tracks = picked, asked_about, self.area
        # The slider changes none of the pictures.
        self._textures: dict[tuple[Track, Area], Any] = {}
        self._textures_of: object = None

    def show(self, sheet: Sheet) -> None:
        self.sheet, hole = sheet, sheet.hole
        self.window.whole = float(hole.from_m[0]), max(float(hole.to_m[-1]), float(hole.from_m[0]) + 0.01)
        self.redraw()

    def turn_page(self) -> None:
        self.page = (self.page + 1) % self.pages
        self.redraw()

    def reveal(self, name: str) -> None:
        """Turn to the page that has this track."""
        pages = self._pages(self.sheet) if self.sheet else []
        self.page = next((number for number, page in enumerate(pages) if name in dict(page)), self.page)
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
        if not (self.sheet and self.lanes):
            return
        log, lane = self.sheet.log, min(self.lanes, key=lambda one: max(one.area.x - x, x - one.area.right))
        depth_m = float(np.clip(self.depths.value(y), *self.window.limits))
        nearest = min(log.contacts if log else (), key=lambda one: abs(one.depth_m - depth_m), default=None)
        if self.moving:
            self._picked(depth_m, None)
        elif y > self._tracks.top + dp(4) or lane.name == NEIGHBOUR:
            self._asked_about(lane.name, lane.track)
        elif lane.name == DOMAINS:
            self._picked(depth_m, self.sheet.domain_at(depth_m))
        elif nearest and abs(self.depths.pixel(nearest.depth_m) - y) < dp(_REACH_DP):
            self._picked(nearest.depth_m, nearest)
        else:
            self._picked(depth_m, None)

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
        if not sheet or min(area[2:]) < dp(_HEAD_DP + 40):
            return
        pages = self._pages(sheet)
        self.page, self.pages = min(self.page, len(pages) - 1), len(pages)
        shown = pages[self.page]
        legend = Legend(minerals.groups if isinstance(minerals := sheet.shown.get(MINERALS), Strip) else (), area.width)
        # It has its room on every page, so that turning one moves no depth.
        key_height = legend.height if MINERALS in sheet.shown and area.height > dp(_LOWEST_WITH_A_KEY_DP) else 0
        if key_height and MINERALS in dict(shown):
            legend.paint(area)
        whole = self._tracks = area.inset(dp(_AXIS_DP), key_height + dp(22), 1, dp(_HEAD_DP))
        rows = rows_at_pixels(sheet.hole, *self.window.limits, int(whole.height))
        if (drawn := (sheet.data, self.window.limits, whole)) != self._textures_of:
            self._textures, self._textures_of = {}, drawn
        gap, x, self.lanes = round(dp(_GAP_DP)), whole.x, []
        unit = (whole.width - gap * (len(shown) - 1)) / max(sum(track.width for _, track in shown), 1)
        for name, track in shown:
            self.lanes.append(Lane(name, track, Area(round(x), whole.y, round(track.width * unit), whole.height)))
            self._paint_track(self.lanes[-1], rows)
            x += track.width * unit + gap
        in_view = {(lane.track, lane.area) for lane in self.lanes}
        self._textures = {place: texture for place, texture in self._textures.items() if place in in_view}
        paint.text("Depth", area.x, whole.top + dp(29), theme.SMALL, bold=True)
        paint.text("m", area.x, whole.top + dp(14), theme.SMALL - 1, theme.MUTED)
        scales.label_left(whole, self.depths, 32, clear_of=self.cursor_m)
        self._paint_contacts(sheet, next((lane.area for lane in self.lanes if lane.name == DOMAINS), None))

    def _pages(self, sheet: Sheet) -> list[list[tuple[str, Track]]]:
        """The names and tracks of each page, from left to right."""

        def narrowest(named: list[tuple[str, Track]]) -> float:
            return float(dp(sum(_NARROWEST_DP * track.width + _GAP_DP for _, track in named)))

        pinned = [(NEIGHBOUR if place else DOMAINS, track) for place, track in enumerate(sheet.domains)]
        if sheet.log and sheet.log.faults:
            pinned.insert(0, (RESCAN, replace(tracks.rescans(sheet.log), width=_MARKS_WIDTH)))
        pages: list[list[tuple[str, Track]]] = [[]]
        for named in sheet.shown.items():
            if pages[-1] and narrowest([*pages[-1], named, *pinned]) > self.width - dp(_AXIS_DP - _GAP_DP):
                pages.append([])
            pages[-1].append(named)
        return [page + pinned for page in pages]

    def _paint_track(self, place: Lane, rows: Ints) -> None:
        name, track, lane = place
        if isinstance(track, Heat | Strip | Photos):
            if (track, lane) not in self._textures:
                self._textures[track, lane] = paint.texture_of(self._pixels(track, lane, rows))
            paint.picture(lane, self._textures[track, lane])
        if isinstance(track, Heat):
            scales.label_below(lane, Scale(track.wavelength_nm[0], track.wavelength_nm[-1], lane.x, lane.right), 40)
        elif isinstance(track, Graph):
            self._paint_graph(track, lane)
        elif isinstance(track, Bars):
            self._paint_bars(track, lane)
        elif isinstance(track, Blocks):
            self._paint_blocks(track, lane)
        paint.frame(lane)
        room = (self._tracks.right - lane.x if name == NEIGHBOUR else lane.width) + dp(_GAP_DP - 1)
        if name == RESCAN:
            paint.icon("warning", lane.centre[0], lane.top + dp(29), theme.WARN.ink, 15)
        else:
            paint.text(track.title, lane.x, lane.top + dp(29), theme.SMALL, theme.ACCENT, bold=True, width=room)
        paint.text(track.subtitle, lane.x, lane.top + dp(14), theme.SMALL - 1, theme.MUTED, width=room)

    def _pixels(self, track: Heat | Strip | Photos, lane: Area, rows: Ints) -> palette.Pixels:
        if isinstance(track, Heat):
            return scales.coloured(track.shades(rows), palette.HEAT)
        if isinstance(track, Strip):
            return track.pixels(rows, int(lane.width), round(dp(8)))
        return track.draw(*self.window.limits, int(lane.width), int(lane.height))

    def _paint_bars(self, track: Bars, lane: Area) -> None:
        scale, (top_m, base_m) = scales.rule_track(lane, *track.limits, least_step=1e-6), self.window.limits
        shown = (track.to_m >= top_m) & (track.from_m <= base_m)
        tops, bases = (
            self.depths.pixel(edge_m[shown].clip(top_m, base_m)).round() for edge_m in (track.from_m, track.to_m)
        )
        # Of the assays that share a pixel's height, the highest must show.
        longest: dict[tuple[float, float], float] = {}
        for edges, value in zip(zip(tops, bases, strict=True), track.values[shown].tolist(), strict=True):
            longest[edges] = max(longest.get(edges, 0), value, key=abs)
        for (top, base), value in longest.items():
            left, right = sorted((scale.pixel(0), scale.pixel(value)))
            paint.fill(Area(left, base, max(right - left, dp(1)), max(top - base, dp(1))), track.colour)

    def _paint_graph(self, track: Graph, lane: Area) -> None:
        scale = scales.rule_track(lane, *track.limits, least_step=10.0**-track.decimals)
        x, y = lane.x, lane.top + dp(14)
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
            width = paint.text(label, x, y, theme.SMALL - 1, theme.MUTED, width=lane.right + dp(4) - x)
            paint.across(x, x + width, y - dp(8), colour, 3)
            x += width + dp(6)

    def _paint_blocks(self, track: Blocks, lane: Area) -> None:
        for block in track.blocks:
            top, base = min(self.depths.pixel(block.from_m), lane.top), max(self.depths.pixel(block.to_m), lane.y)
            if top <= base:
                continue
            left, right = (lane.x + share * lane.width for share in block.across)
            if block.opacity:
                paint.fill(Area(left, base, right - left, max(top - base, dp(1))), block.colour, opacity=block.opacity)
            width = lane.right - left - dp(7)
            lines = block.lines(int(width / dp(_CHARACTER_DP)), int((top - base) / dp(_LINE_DP)))
            for place, (line, bold) in enumerate(lines):
                y = (top + base) / 2 + dp(_LINE_DP) * ((len(lines) - 1) / 2 - place)
                paint.text(line, left + dp(5), y, theme.SMALL, bold=bold, width=width)
        for y in {round(self.depths.pixel(depth_m)) for depth_m in track.ruled_m}:
            if lane.y < y < lane.top:
                paint.across(lane.x, lane.right, y, theme.INK)

    def _paint_contacts(self, sheet: Sheet, domains: Area | None) -> None:
        """Draw the contacts, dashed until they are decided, and the cursor, which spares the domains' names."""
        whole, (top_m, base_m) = self._tracks, self.window.limits
        whole = whole._replace(width=domains.right - whole.x) if domains else whole
        cursor_end = domains.x if domains else whole.right
        contacts = [one for one in (sheet.log.contacts if sheet.log else ()) if top_m <= one.depth_m <= base_m]
        if len(contacts) * dp(_CLOSEST_CONTACTS_DP) > whole.height:
            # As lines they would hide the tracks, so they are marks at the edge until the log is zoomed.
            for y in {round(self.depths.pixel(contact.depth_m)) for contact in contacts}:
                paint.across(whole.right - dp(10), whole.right, y, theme.INK)
            contacts = []
        # The geologist's log has contacts of its own, and words that a line would strike out.
        own = [x for lane in self.lanes if lane.name == OWN_LOG for x in (lane.area.x, lane.area.right)]
        spans = [pair for pair in np.reshape([whole.x, *own, whole.right], (-1, 2)).tolist() if pair[0] < pair[1]]
        for contact in contacts:
            y = round(self.depths.pixel(contact.depth_m))
            decided = sheet.choices.decisions.decision_on(contact)
            for left, right in spans:
                paint.across(left, right, y, theme.INK if decided else theme.WHITE, 2)
                if not decided:
                    paint.dashes(left, right, y, theme.INK)
            if decided:
                paint.fill(Area(whole.right - dp(17), y - dp(8), dp(16), dp(16)), theme.GOOD.ink, 8)
                paint.icon("tick", whole.right - dp(9), y, theme.WHITE, 12)
        if self.cursor_m is not None and top_m <= self.cursor_m <= base_m:
            y = round(self.depths.pixel(self.cursor_m))
            paint.across(whole.x, cursor_end, y, theme.INK, 6)
            paint.across(whole.x, cursor_end, y, theme.AMBER, 4)
            paint.badge(metres(self.cursor_m, 2), self.x, y, theme.Colours(theme.INK, theme.AMBER))
