"""Drawing in the theme's terms. Call these inside `with canvas:`. Positions are pixels, and type sizes are dp."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np
from kivy import graphics
from kivy.core.text import Label as CoreLabel
from kivy.graphics.texture import Texture
from kivy.metrics import dp
from kivy.utils import get_color_from_hex
from numpy.typing import NDArray

from handlens.arrays import Floats
from handlens.plots.palette import Look, look_of, patterned
from handlens.plots.palette import rgb_bytes as rgb_bytes
from handlens_companion.widgets import icons, theme

_POINTS_AT_ONCE = 3000  # OpenGL ES counts a mesh's indices in 16 bits
_LONGEST_LINE = 300


class Area(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def top(self) -> float:
        return self.y + self.height

    @property
    def centre(self) -> tuple[float, float]:
        return self.x + self.width / 2, self.y + self.height / 2

    def inset(self, left: float, bottom: float, right: float, top: float) -> "Area":
        return Area(
            self.x + left, self.y + bottom, max(1, self.width - left - right), max(1, self.height - bottom - top)
        )


@lru_cache(maxsize=500)
def rgba(colour: str, opacity: float = 1.0) -> tuple[float, ...]:
    return (*get_color_from_hex(colour)[:3], opacity)


def fill(area: Area, colour: str, radius_dp: float = 0, opacity: float = 1.0) -> None:
    if radius_dp:
        panel(area, colour, colour, radius_dp, opacity=opacity)
    else:
        graphics.Color(*rgba(colour, opacity))
        graphics.Rectangle(pos=(round(area.x), round(area.y)), size=(round(area.width), round(area.height)))


def panel(
    area: Area, colour: str, border: str, radius_dp: float = theme.RADIUS, border_dp: float = 1, opacity: float = 1.0
) -> None:
    x, y, width, height = map(round, area)
    radius = max(1, min(round(dp(radius_dp)), width // 2, height // 2))
    texture = _corners(colour, border, radius, round(dp(border_dp)))
    graphics.Color(1, 1, 1, opacity)
    graphics.BorderImage(texture=texture, pos=(x, y), size=(width, height), border=[radius] * 4)


def across(left: float, right: float, y: float, colour: str, width_dp: float = 1) -> None:
    fill(Area(left, y - dp(width_dp) / 2, right - left, dp(width_dp)), colour)


def upright(x: float, bottom: float, top: float, colour: str, width_dp: float = 1) -> None:
    fill(Area(x - dp(width_dp) / 2, bottom, dp(width_dp), top - bottom), colour)


def frame(area: Area, colour: str = theme.RULE, width_dp: float = 1) -> None:
    for y in (area.y, area.top):
        across(area.x, area.right, y, colour, width_dp)
    for x in (area.x, area.right):
        upright(x, area.y, area.top, colour, width_dp)


def dashes(left: float, right: float, y: float, colour: str, width_dp: float = 2) -> None:
    """Draw a level dashed line. Kivy dashes only lines of one pixel, so it is a stack of those."""
    graphics.Color(*rgba(colour))
    for row in np.arange(round(dp(width_dp))) + round(y - dp(width_dp) / 2) + 0.5:
        graphics.Line(points=[left, row, right, row], dash_length=round(dp(7)), dash_offset=round(dp(4)))


def curve(x: Floats, y: Floats, colour: str, width_dp: float = 2) -> None:
    """Draw a line through the points. It breaks at NaN, so that nothing unmeasured is drawn."""
    graphics.Color(*rgba(colour))
    points = np.column_stack([x, y])
    for run in np.ma.clump_unmasked(np.ma.masked_invalid(x + y)) if x.size else ():
        for start in range(run.start, run.stop - 1, _POINTS_AT_ONCE):
            some = points[start : min(start + _POINTS_AT_ONCE + 1, run.stop)]
            graphics.SmoothLine(points=some.ravel().tolist(), width=dp(width_dp) / 2 + 0.5, overdraw_width=1.3)


def markers(x: Floats, y: Floats, size_dp: float, texture: Any) -> None:
    graphics.Color(1, 1, 1, 1)
    for start in range(0, len(x), _POINTS_AT_ONCE):
        some = np.column_stack([x, y])[start : start + _POINTS_AT_ONCE]
        graphics.Point(points=some.ravel().tolist(), pointsize=dp(size_dp) / 2, texture=texture)


def picture(area: Area, texture: Any) -> None:
    """Draw a texture, stretched over the area without smoothing."""
    texture.mag_filter = "nearest"
    graphics.Color(1, 1, 1, 1)
    graphics.Rectangle(texture=texture, pos=area[:2], size=area[2:])


def text(
    words: str,
    x: float,
    y: float,
    size_dp: float = theme.BODY,
    colour: str = theme.INK,
    *,
    bold: bool = False,
    anchor: float = 0.0,
    width: float | None = None,
    cut: str = "right",
) -> float:
    """Draw one line centred on `y`, with the share `anchor` of it left of `x`. Return its width, at most `width`."""
    if not words or (width is not None and width < dp(size_dp)):
        return 0
    texture = _label(words, size_dp, bold=bold).texture
    if width is not None and texture.width > width:
        shortened = {"text_size": (int(width), None), "shorten": True, "shorten_from": cut, "split_str": ""}
        texture = _label(words, size_dp, bold=bold, **shortened).texture
    _place(texture, x, y, colour, anchor)
    return float(texture.width)


def text_width(words: str, size_dp: float = theme.BODY, bold: bool = False) -> float:
    return float(_label(words, size_dp, bold=bold).texture.width) if words else 0


def badge(words: str, x: float, y: float, colours: theme.Colours, anchor: float = 0.0) -> float:
    """Draw words on a rounded patch, and return its width."""
    width = text_width(words, theme.SMALL, True) + dp(14)
    fill(Area(x - anchor * width, y - dp(11), width, dp(22)), colours.ground, 6)
    text(words, x - anchor * width + dp(7), y, theme.SMALL, colours.ink, bold=True)
    return float(width)


def icon(name: str, x: float, y: float, colour: str = theme.INK, size_dp: float = 24) -> None:
    _place(_label(icons.GLYPHS[name], size_dp, font_name=icons.FONT).texture, x, y, colour)


def swatch(group: str | None, x: float, y: float, size_dp: float = 22) -> None:
    _place(disc_texture(look_of(group), round(dp(size_dp))), x, y, theme.WHITE)


@contextmanager
def clipped(area: Area) -> Iterator[None]:
    """Keep drawing within the area. It does not work inside a `Scroll` or a list, which shifts its contents."""
    graphics.ScissorPush(**{name: int(value) for name, value in area._asdict().items()})
    yield
    graphics.ScissorPop()


@cache
def disc_texture(look: Look, pixels: int, outline: str = theme.INK) -> Any:
    fine = 4 * pixels
    disc = patterned(look, fine, fine / 2.8)
    radius = np.hypot(*(np.mgrid[:fine, :fine] + 0.5 - fine / 2))
    disc[radius > fine / 2 - 4 * dp(1.2), :3] = rgb_bytes(outline)
    disc[radius > fine / 2, 3] = 0
    return texture_of(disc.reshape(pixels, 4, pixels, 4, 4).mean(axis=(1, 3)).astype(np.uint8))


def texture_of(pixels: NDArray[np.uint8]) -> Any:
    """A texture made from (rows, columns, 4) bytes, top row first."""
    data = pixels[::-1].tobytes()
    # Kivy calls this again whenever Android has dropped the graphics context.
    return Texture.create(size=pixels.shape[1::-1], callback=lambda texture: texture.blit_buffer(data, colorfmt="rgba"))


@cache
def _corners(colour: str, border: str, radius: int, border_width: int) -> Any:
    """A bordered disc whose two middle pixels stretch. Kivy's SmoothRoundedRectangle would blur a thin border."""
    beyond = (np.abs(np.arange(2 * radius + 2) - radius - 0.5) - 1).clip(0)
    inside = radius - np.hypot(beyond[:, None], beyond)[..., None] + 0.5
    within_border = (inside - border_width).clip(0, 1)
    colours = within_border * rgb_bytes(colour) + (1 - within_border) * rgb_bytes(border)
    return texture_of(np.dstack([colours, 255 * inside.clip(0, 1)]).round().astype(np.uint8))


def _place(texture: Any, x: float, y: float, colour: str, anchor: float = 0.5) -> None:
    graphics.Color(*rgba(colour))
    corner = round(x - anchor * texture.width), round(y - texture.height / 2)
    graphics.Rectangle(texture=texture, pos=corner, size=texture.size)


@lru_cache(maxsize=1500)
def _label(words: str, size_dp: float, **style: Any) -> Any:
    label = CoreLabel(text=" ".join(words[:_LONGEST_LINE].splitlines()) or " ", font_size=round(dp(size_dp)), **style)
    label.refresh()
    return label
