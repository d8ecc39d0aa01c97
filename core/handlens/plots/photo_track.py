"""The track that shows photographs of the trays at their depths."""

from collections.abc import Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from handlens.plots.palette import Pixels
from handlens.plots.track_kinds import Photos

_OVERVIEW_PIXELS = 64  # a side of the small copy from which a long hole's many strips are drawn


class StripFile(NamedTuple):
    """A picture whose top is up-hole, and which never changes. `edges_m` are the depths at even steps down it."""

    file: Path
    edges_m: Sequence[float]


def photos(strips: Sequence[StripFile]) -> Photos:
    """Where strips overlap, the later one is shown."""
    for strip in strips:
        _overview(strip.file)  # now, and not on the thread that draws
    return Photos("Tray", "photo", 0.9, partial(_draw, strips))


def _draw(strips: Sequence[StripFile], top_m: float, base_m: float, width: int, height: int) -> Pixels:
    pixels, depth_m = np.zeros((height, width, 4), np.uint8), np.linspace(top_m, base_m, 2 * height + 1)[1::2]
    for file, edges_m in strips:
        first, end = depth_m.searchsorted([edges_m[0], edges_m[-1]])
        if first < end:
            # By powers of two, so that scrolling and most zooming reuse what was read.
            length = 2 ** int(np.clip(np.ceil(np.log2((edges_m[-1] - edges_m[0]) * height / (base_m - top_m))), 0, 12))
            along = np.interp(depth_m[first:end], edges_m, np.linspace(0, length, len(edges_m)))
            pixels[first:end] = _resized(file, width, length)[along.astype(int).clip(0, length - 1)]
    return pixels


@lru_cache(maxsize=512)
def _resized(file: Path, width: int, length: int) -> Pixels:
    picture = _overview(file) if length <= _OVERVIEW_PIXELS else _read(file, (width, length))
    return np.asarray(picture.resize((width, length), Image.Resampling.BILINEAR))


@lru_cache(maxsize=3000)
def _overview(file: Path) -> Image.Image:
    return _read(file, (_OVERVIEW_PIXELS, _OVERVIEW_PIXELS))


def _read(file: Path, size: tuple[int, int]) -> Image.Image:
    try:
        with Image.open(file) as picture:
            picture.draft("RGB", size)
            return picture.resize(size, Image.Resampling.BILINEAR).convert("RGBA")
    except OSError:  # a lost or damaged photograph leaves a blank, and the rest of the log can be used
        return Image.new("RGBA", size)
