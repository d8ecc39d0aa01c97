"""A hole's tracks side by side against depth. Unsampled depths stay blank."""

from collections import Counter
from collections.abc import Callable
from itertools import cycle
from typing import Any

import numpy as np
from kivy.metrics import dp

from handlens.arrays import Floats, Ints
from handlens.holes.contacts import Contact
from handlens.holes.intervals import metres, span
from handlens.holes.raster import rows_at_pixels
from handlens.identification.findings import OWN_PREFIX
from handlens.plots import palette
from handlens_companion.charts import scales
from handlens_companion.charts.legend import LINE_DP, Legend
from handlens_companion.charts.scales import Scale, Window
from handlens_companion.widgets import paint, theme
from handlens_companion.widgets.paint import Area
from handlens_companion.widgets.surface import Surface
from handlens_companion.wording import index_title
from handlens_companion.work.holes import HoleData, Sheet

_REACH_DP, _HEAD_DP, _HEAT_KEY_DP = 16, 38, 190
_WIDE_DOMAINS_DP, _CLOSEST_CONTACTS_DP = 200, 9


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
        self._shares: dict[str | None, Floats] = {}
        self._deepest = 1.0
        # The slider changes neither the heat map nor the minerals.
        self._textures: dict[str, Any] = {}
        self._textures_of: object = None

    def show(self, sheet: Sheet) -> None:
        if not self.sheet or sheet.data is not self.sheet.data:
            self._shares = _mineral_shares(sheet.data)
            self._deepest = max(0.02, 1 - float(np.quantile(np.nan_to_num(sheet.data.quotients, nan=1), 0.005)))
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
        legend = Legend(self._shares, area.width, dp(_HEAT_KEY_DP + 16))
        legend.paint(area)
        key = Area(area.x, area.y + legend.height - dp(LINE_DP), dp(_HEAT_KEY_DP), dp(LINE_DP))
        scales.colour_bar(key, scales.HEAT, "band depth 0", f"{self._deepest:.2f}")
        tracks = self._tracks = area.inset(dp(44), legend.height + dp(24), 1, dp(_HEAD_DP))
        rows = rows_at_pixels(sheet.hole, *self.window.limits, int(tracks.height))
        painters = self._painters(sheet)
        if (drawn := (sheet.data, self.window.limits, tracks, len(painters))) != self._textures_of:
            self._textures, self._textures_of = {}, drawn
        gap, x = round(dp(5)), tracks.x
        unit = (tracks.width - gap * (len(painters) - 1)) / sum(share for share, _ in painters)
        for share, painter in painters:
            track = Area(round(x), tracks.y, round(share * unit), tracks.height)
            painter(sheet, track, rows)
            paint.frame(track)
            x += share * unit + gap
        paint.text("Depth", area.x, tracks.top + dp(29), theme.SMALL, bold=True)
        paint.text("m", area.x, tracks.top + dp(14), theme.SMALL - 1, theme.MUTED)
        scales.label_left(tracks, self.depths, 32, clear_of=self.cursor_m)
        self._paint_contacts(sheet, cursor_end=track.x if sheet.log else track.right)

    def _painters(self, sheet: Sheet) -> list[tuple[float, Callable[[Sheet, Area, Ints], None]]]:
        """Each track's share of the width, and what draws it. A wide chart has room for more indices."""
        names = sorted(sheet.data.indices, key=lambda name: name != self.index)
        names = names[: 1 + (self.width > dp(760)) + (self.width > dp(1100))]
        indices = [(1.4, lambda *where, name=name: self._paint_index(name, *where)) for name in names]
        found = [(1.2, self._paint_profiles), (0.3, self._paint_rescans), (2.2, self._paint_domains)]
        return [(3, self._paint_heat), (1.2, self._paint_minerals), *indices, *(found if sheet.log else [])]

    def _title(self, track: Area, title: str, detail: str = "") -> None:
        paint.text(title, track.x, track.top + dp(29), theme.SMALL, bold=True, width=track.width + dp(3))
        paint.text(detail, track.x, track.top + dp(14), theme.SMALL - 1, theme.MUTED, width=track.width + dp(3))

    def _paint_heat(self, sheet: Sheet, track: Area, rows: Ints) -> None:
        data = sheet.data
        if "heat" not in self._textures:
            distinct, pixel_of = np.unique(rows, return_inverse=True)
            pixels = scales.coloured((1 - data.quotients[distinct]) / self._deepest, scales.HEAT)
            pixels[distinct < 0] = 0
            self._textures["heat"] = paint.texture_of(pixels[pixel_of])
        paint.picture(track, self._textures["heat"])
        scales.label_below(track, Scale(data.heat_nm[0], data.heat_nm[-1], track.x, track.right), 40)
        self._title(track, "Hull quotient", "by wavelength, nm")

    def _paint_minerals(self, sheet: Sheet, track: Area, rows: Ints) -> None:
        if "minerals" not in self._textures:
            period, columns = round(dp(8)), np.arange(int(track.width))
            tiles = [paint.patterned(palette.look_of(group), period, period) for group in self._shares]
            ends = np.cumsum([shares[rows] for shares in self._shares.values()], axis=0)
            group_at = (ends[:-1, :, None] < (columns + 0.5) / columns.size).sum(axis=0)
            pixels = np.array(tiles)[group_at, np.arange(len(rows))[:, None] % period, columns % period]
            pixels[rows < 0] = 0
            self._textures["minerals"] = paint.texture_of(pixels)
        paint.picture(track, self._textures["minerals"])
        self._title(track, "Minerals", "by share")

    def _paint_index(self, name: str, sheet: Sheet, track: Area, rows: Ints) -> None:
        values, shown = sheet.data.indices[name], np.unique(rows[rows >= 0])
        scale = _track_scale(track, values, 0 if name.endswith("W") else 1 if name == "ISM" else 2)
        shown = shown[np.isfinite(values[shown])]
        size_dp = 7 if track.height > dp(5) * len(shown) else 4
        dot = paint.disc_texture(palette.Look(theme.ACCENT, "plain"), round(dp(size_dp)), theme.ACCENT)
        with paint.clipped(track):
            paint.markers(scale.pixel(values[shown]), self.depths.pixel(sheet.hole.middle_m[shown]), size_dp, dot)
        self._title(track, name.removeprefix(OWN_PREFIX), index_title(name))

    def _paint_profiles(self, sheet: Sheet, track: Area, rows: Ints) -> None:
        assert sheet.search
        profiles, depth_m = sheet.search.profiles, sheet.search.profile_depth_m
        scale = _track_scale(track, np.concatenate([[0.5, 0.9], *profiles.values()]), 1)
        top, base = depth_m.searchsorted(self.window.limits)
        shown, x = slice(max(0, top - 1), base + 1), track.x
        with paint.clipped(track):
            for values, colour in zip(profiles.values(), cycle(palette.PROFILE_COLOURS)):
                paint.curve(scale.pixel(values[shown]), self.depths.pixel(depth_m[shown]), colour, 1.5)
        self._title(track, "WQS")
        for name, colour in zip(profiles, cycle(palette.PROFILE_COLOURS)):
            words, y = name.removeprefix("alpha 0"), track.top + dp(14)
            width = paint.text(words, x, y, theme.SMALL - 1, theme.MUTED, width=track.right + dp(24) - x)
            paint.across(x, x + width, y - dp(8), colour, 3)
            x += width + dp(6)

    def _paint_rescans(self, sheet: Sheet, track: Area, rows: Ints) -> None:
        with paint.clipped(track):
            for fault in sheet.faults:
                top, base = self.depths.pixel(fault.from_m), self.depths.pixel(fault.to_m)
                paint.fill(Area(track.x, base, track.width, max(top - base, dp(3))), theme.DARK_AMBER)
        paint.icon("warning", track.centre[0], track.top + dp(29), theme.WARN.ink, 15)

    def _paint_domains(self, sheet: Sheet, track: Area, rows: Ints) -> None:
        assert sheet.log
        for domain, name in zip(sheet.log.domains, sheet.domain_names, strict=True):
            top, base = min(self.depths.pixel(domain.from_m), track.top), max(self.depths.pixel(domain.to_m), track.y)
            if top <= base or not domain.answer:
                continue
            minerals = domain.answer.minerals
            colour = palette.look_of(minerals[0].group if minerals else None).colour
            paint.fill(Area(track.x, base, track.width, top - base), colour, opacity=0.3)
            labels = [mineral.name or mineral.group for mineral in minerals] or [domain.answer.label]
            depths = f"{span(domain.from_m, domain.to_m)}: " if track.width > dp(_WIDE_DOMAINS_DP) else ""
            lines = [*([name] if name else []), depths + labels[0], *(f"+ {label}" for label in labels[1:])]
            if 0 < (room := int((top - base) // dp(15))) < len(lines):
                lines[room - 1] += " + …"
            lines = lines[:room]
            for place, line in enumerate(lines):
                y = (top + base) / 2 + dp(15) * ((len(lines) - 1) / 2 - place)
                bold = bool(name) and not place
                paint.text(line, track.x + dp(5), y, theme.SMALL, bold=bold, width=track.width - dp(8))
        self._title(track, "Domains")

    def _paint_contacts(self, sheet: Sheet, cursor_end: float) -> None:
        """Draw the contacts, dashed until they are decided, and the cursor, which spares the domains' names."""
        tracks, (top_m, base_m) = self._tracks, self.window.limits
        contacts = [one for one in (sheet.log.contacts if sheet.log else ()) if top_m <= one.depth_m <= base_m]
        if len(contacts) * dp(_CLOSEST_CONTACTS_DP) > tracks.height:
            # As lines they would hide the tracks, so they are marks at the edge until the log is zoomed.
            for y in {round(self.depths.pixel(contact.depth_m)) for contact in contacts}:
                paint.across(tracks.right - dp(10), tracks.right, y, theme.INK)
            contacts = []
        for contact in contacts:
            y = round(self.depths.pixel(contact.depth_m))
            paint.across(tracks.x, tracks.right, y, theme.WHITE, 2)
            if sheet.choices.decisions.decision_on(contact):
                paint.across(tracks.x, tracks.right, y, theme.INK, 2)
                paint.fill(Area(tracks.right - dp(17), y - dp(8), dp(16), dp(16)), theme.GOOD.ink, 8)
                paint.icon("tick", tracks.right - dp(9), y, theme.WHITE, 12)
            else:
                paint.dashes(tracks.x, tracks.right, y, theme.INK)
        if self.cursor_m is not None and top_m <= self.cursor_m <= base_m:
            y = round(self.depths.pixel(self.cursor_m))
            paint.across(tracks.x, cursor_end, y, theme.INK, 6)
            paint.across(tracks.x, cursor_end, y, theme.AMBER, 4)
            paint.badge(metres(round(self.cursor_m, 2)), self.x, y, theme.Colours(theme.INK, theme.AMBER))


def _track_scale(track: Area, values: Floats, decimals: int) -> Scale:
    """Label a track and return its scale, which ends at round values of no more than these decimals."""
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    step = max(scales.round_up(max(high - low, 1e-9) / 8), 10.0**-decimals)
    low, high = np.floor(low / step) * step, np.ceil(high / step) * step
    spare = max(0, np.ceil(2 - (high - low) / step / 2)) * step
    scale = Scale(low - spare, high + spare, track.x + dp(4), track.right - dp(4))
    for x, _ in scale.ticks(20):
        paint.upright(x, track.y, track.top, theme.GRID)
    scales.label_ends(track.inset(dp(2), 0, dp(2), 0), scale, decimals)
    return scale


def _mineral_shares(data: HoleData) -> dict[str | None, Floats]:
    """Each group's part of every interval's bar, the commonest group first."""
    counts = Counter(mineral.group for found in data.intervals for mineral in found.minerals)
    shares = {group: np.zeros(len(data.intervals)) for group in [*dict(counts.most_common()), None]}
    for row, found in enumerate(data.intervals):
        weights: dict[str | None, float] = {
            mineral.group: mineral.share or palette.SLIVER for mineral in found.minerals
        }
        for group, weight in (weights or {None: 1}).items():
            shares[group][row] = weight / (sum(weights.values()) or 1)
    return {group: share for group, share in shares.items() if share.any()}
