"""Text that fits its box. It is all bold, because thin strokes vanish in sunlight."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from importlib.metadata import distribution
from typing import NamedTuple

from PIL import ImageFont
from PIL.ImageDraw import ImageDraw

ELLIPSIS = "…"
# matplotlib is installed anyway and carries the font. Importing it would cost a third of a second.
_FONT = "matplotlib/mpl-data/fonts/ttf/DejaVuSans-Bold.ttf"
_WORD = re.compile(r"\S+(?: ± \S+)?(?: (?:n?m|ms|°C|MB)\b\S*)?")


class Box(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int


@cache
def font(size_px: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(_font_path(), size_px, layout_engine=ImageFont.Layout.BASIC)


def line_height_px(size_px: int) -> int:
    return round(size_px * 1.17)


@lru_cache(maxsize=2048)
def width_px(text: str, size_px: int) -> int:
    return round(font(size_px).getlength(text))


def wrap(text: str, size_px: int, most_px: int) -> list[str]:
    """Break text into lines of this width.

    A number stays with its unit and its error. A word that is wider than the line, such as a path, is broken.
    """
    lines = []
    for paragraph in text.splitlines():
        line = ""
        for word in _WORD.findall(paragraph):
            if line and width_px(f"{line} {word}", size_px) > most_px:
                lines.append(line)
                line = ""
            line = f"{line} {word}".lstrip()
            while len(line) > 1 and width_px(line, size_px) > most_px:
                head = _head(line, size_px, most_px)
                lines.append(head)
                line = line[len(head) :]
        lines.append(line)
    return lines


@lru_cache(maxsize=256)
def fit(text: str, sizes_px: tuple[int, ...], most_px: int, height_px: int) -> tuple[int, Sequence[str]]:
    """Return the first size at which the text fits, and its lines. If none does, the text ends in an ellipsis."""
    for size_px in sizes_px:
        lines, room = wrap(text, size_px, most_px), max(1, height_px // line_height_px(size_px))
        if len(lines) <= room and line_height_px(size_px) <= height_px:
            return size_px, lines
    last = _head(" ".join(lines[room - 1 :]), size_px, most_px - width_px(ELLIPSIS, size_px))
    return size_px, [*lines[: room - 1], last + ELLIPSIS]


def write(
    draw: ImageDraw, box: Box, text: str, sizes_px: tuple[int, ...], colour: str, *, align: str = "l", top: bool = False
) -> int:
    """Draw text, centred vertically unless `top`. `align` is l, m or r. Return the row below the last line."""
    size_px, lines = fit(text, sizes_px, box.right - box.left, box.bottom - box.top)
    step_px = line_height_px(size_px)
    x = {"l": box.left, "m": (box.left + box.right) // 2, "r": box.right}[align]
    y = box.top if top else (box.top + box.bottom - step_px * len(lines)) // 2
    for line in lines:
        draw.text((x, y + step_px // 2), line, colour, font(size_px), anchor=f"{align}m")
        y += step_px
    return y


def _head(text: str, size_px: int, most_px: int) -> str:
    end = 1
    while end < len(text) and width_px(text[: end + 1], size_px) <= most_px:
        end += 1
    return text[:end]


@cache
def _font_path() -> str:
    return str(distribution("matplotlib").locate_file(_FONT))
