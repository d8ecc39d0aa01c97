"""From quantities to pixels and colours, and the labels of axes."""

import math
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from kivy.metrics import dp
from numpy.typing import NDArray

from handlens.arrays import Floats
from handlens_companion.charts.wrapping import text_width
from handlens_companion.widgets import paint, theme
from handlens_companion.widgets.paint import Area

# Lightness falls steadily along each, so they read the same to colour-blind eyes and in grey.
VALUES = ("#FDE725", "#7AD151", "#22A884", "#2A788E", "#414487", "#440154")
GREYS = (theme.WHITE, theme.INK)


@dataclass(frozen=True)
class Scale:
    """A linear map from values to pixels: `low` lies at the pixel `start`, and `high` at `end`."""

    low: float
    high: float
    start: float
    end: float

    def pixel(self, value: Any) -> Any:
        return self.start + (value - self.low) * (self.end - self.start) / (self.high - self.low)

    def value(self, pixel: float) -> float:
        return self.low + (pixel - self.start) * (self.high - self.low) / (self.end - self.start)

    def ticks(self, spacing_dp: float) -> list[tuple[float, str]]:
        """The pixels and labels of round values that lie at least this far apart."""
        step = round_up((self.high - self.low) * dp(spacing_dp) / max(abs(self.end - self.start), 1))
        decimals = max(0, -math.floor(math.log10(step)))
        values = step * np.arange(math.ceil(self.low / step - 1e-9), math.floor(self.high / step + 1e-9) + 1)
        return [(self.pixel(value), f"{value:z.{decimals}f}") for value in values]


class Window:
    """The part of a range that is in view. Until it is narrowed, it follows the range as that grows."""

    def __init__(self, narrowest: float) -> None:
        self.whole, self._part, self._narrowest = (0.0, 1.0), (-math.inf, math.inf), narrowest

    @property
    def limits(self) -> tuple[float, float]:
        low, high = self.whole
        length = min(self._part[1] - self._part[0], high - low)
        start = min(max(self._part[0], low), high - length)
        return start, start + length

    def show(self, low: float = -math.inf, high: float = math.inf) -> None:
        self._part = (-math.inf, math.inf) if high - low >= self.whole[1] - self.whole[0] else (low, high)

    def move(self, by: float = 0, factor: float = 1, about: float | None = None) -> None:
        """Magnify by `factor`, keeping the value `about` in its place, and shift."""
        low, high = self.limits
        about = about if about is not None and low <= about <= high else (low + high) / 2
        factor = min(factor, max(1, (high - low) / self._narrowest))
        self.show(about + (low - about) / factor + by, about + (high - about) / factor + by)


def round_up(size: float) -> float:
    """Round up to 1, 2 or 5 times a power of ten."""
    power = 10.0 ** math.floor(math.log10(size))
    return next(power * multiple for multiple in (1, 2, 5, 10) if power * multiple >= size * (1 - 1e-9))


def padded(values: Floats, least: float) -> tuple[float, float]:
    """Limits that hold the finite values with some room, and are at least `least` apart."""
    known = values[np.isfinite(values)]
    low, high = (float(known.min()), float(known.max())) if known.size else (0.0, 1.0)
    room = max(0.08 * (high - low), (least - (high - low)) / 2)
    return low - room, high + room


def label_below(area: Area, scale: Scale, spacing_dp: float = 64, *, grid: bool = False) -> None:
    for x, label in scale.ticks(spacing_dp):
        if grid:
            paint.upright(x, area.y, area.top, theme.GRID)
        half = paint.text_width(label, theme.SMALL - 1) / 2
        if area.x - dp(3) <= x - half and x + half <= area.right + dp(3):
            paint.upright(x, area.y - dp(3), area.y, theme.MUTED)
            paint.text(label, x, area.y - dp(11), theme.SMALL - 1, theme.MUTED, anchor=0.5)


def rule_track(track: Area, low: float, high: float, least_step: float) -> Scale:
    """Rule a narrow track at round values, label two or more of them below it, and return its scale."""
    left, right, size_dp = track.x + dp(4), track.right - dp(4), theme.SMALL - 1
    step = max(round_up(max(high - low, 1e-12) / 8), least_step)
    while True:
        first, last = math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9)
        while last <= first:  # widen the scale to the nearer round value
            first, last = (
                (first - 1, last) if low - (first - 1) * step < (last + 1) * step - high else (first, last + 1)
            )
        scale = Scale(min(low, first * step), max(high, last * step), left, right)
        labels = [f"{step * count:z.{max(0, -math.floor(math.log10(step)))}f}" for count in range(first, last + 1)]
        ticks, widths = (
            scale.pixel(step * np.arange(first, last + 1)),
            np.array([text_width(one, size_dp) for one in labels]),
        )
        starts = (ticks - widths / 2).clip(track.x + dp(1), track.right - dp(1) - widths)
        if (starts[1:] - starts[:-1] - widths[:-1]).min() >= dp(6) or step > high - low:
            break
        step = round_up(1.5 * step)
    for x, start, label in zip(ticks, starts, labels, strict=True):
        paint.upright(x, track.y, track.top, theme.GRID)
        paint.upright(x, track.y - dp(4), track.y, theme.MUTED)
        paint.text(label, start, track.y - dp(12), size_dp, theme.MUTED)
    return scale


def label_left(
    area: Area, scale: Scale, spacing_dp: float = 36, *, grid: bool = False, clear_of: float | None = None
) -> None:
    for y, label in scale.ticks(spacing_dp):
        if clear_of is not None and abs(y - scale.pixel(clear_of)) < dp(18):
            continue
        if grid:
            paint.across(area.x, area.right, y, theme.GRID)
        paint.across(area.x - dp(3), area.x, y, theme.MUTED)
        paint.text(label, area.x - dp(6), y, theme.SMALL - 1, theme.MUTED, anchor=1)


def coloured(shares: Floats, stops: tuple[str, ...]) -> NDArray[np.uint8]:
    """(..., 4) pixels for values from 0 to 1, and clear ones for NaN."""
    pixels: NDArray[np.uint8] = _ramp(stops)[np.nan_to_num(255 * shares.clip(0, 1), nan=256).astype(int)]
    return pixels


def colour_bar(area: Area, stops: tuple[str, ...], low: str, high: str) -> None:
    """Draw a ramp of colours between its two labels, all within the area."""
    y = area.centre[1]
    left = paint.text(low, area.x, y, theme.SMALL - 1, theme.MUTED)
    right = paint.text(high, area.right, y, theme.SMALL - 1, theme.MUTED, anchor=1)
    bar = Area(area.x, round(y - dp(5)), area.width, dp(10)).inset(left + dp(5), 0, right + dp(5), 0)
    paint.picture(bar, paint.texture_of(_ramp(stops)[None, :256]))
    paint.frame(bar)


@cache
def _ramp(stops: tuple[str, ...]) -> NDArray[np.uint8]:
    channels = np.array([(*paint.rgb_bytes(stop), 255) for stop in stops]).T
    ramp = [np.interp(np.linspace(0, len(stops) - 1, 256), range(len(stops)), channel) for channel in channels]
    return np.vstack([np.column_stack(ramp), (255, 255, 255, 0)]).astype(np.uint8)
