"""Measuring and breaking lines of text without drawing them."""

from functools import cache, lru_cache
from typing import Any

from kivy.core.text import Label as CoreLabel
from kivy.metrics import dp


@lru_cache(maxsize=5000)
def text_width(words: str, size_dp: float, bold: bool = False) -> float:
    return float(_font(size_dp, bold).get_extents(words)[0])


@lru_cache(maxsize=2000)
def wrapped(words: str, width: float, size_dp: float, bold: bool = False) -> list[str]:
    """Break words into lines that fit a width in pixels. A word that is longer has a line to itself."""
    lines: list[str] = []
    for word in words.split():
        if lines and text_width(longer := f"{lines[-1]} {word}", size_dp, bold) <= width:
            lines[-1] = longer
        else:
            lines.append(word)
    return lines


@cache
def _font(size_dp: float, bold: bool) -> Any:
    font = CoreLabel(font_size=round(dp(size_dp)), bold=bold)
    font.resolve_font_name()
    return font
