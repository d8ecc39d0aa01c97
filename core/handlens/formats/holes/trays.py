"""Photographs of core and chip trays, cut into strips that run down the hole."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageOps

from handlens.errors import InputError
from handlens.formats.libraries.tsg import DataSet
from handlens.formats.pairs import tsg_pair
from handlens.holes.intervals import DEEPEST_M, around_points

PHOTO_SUFFIXES = (".jpg", ".jpeg", ".png", ".tif", ".tiff", ".webp")
MOST_ROWS = 30
_LARGEST_STRIP = 256, 4096  # pixels across and along
_LARGEST_PHOTO = 4096
# TSG notes a mosaic's layout in the JPEG's comment, as in IOL34_JID2,4,1,4,56,0,0,2520,280. No manual describes it.
_MOSAIC_LAYOUT = re.compile(rb"IOL\d+_JID\d+,\d+,(?P<columns>\d+),(?P<rows>\d+),(?P<title>\d+),0,0,\d+,(?P<height>\d+)")
_CHIPS_ACROSS = 0.12, 0.76  # of a mosaic's row: the rest is the tray's rim
_DEPTHS_IN_A_NAME = re.compile(r"(?<![a-z\d.,])(\d{1,5}(?:[.,]\d+)?) ?m?(?:\s*[-_]\s*| to )(\d{1,5}(?:[.,]\d+)?) ?m?$")


class TrayStrip(NamedTuple):
    """A picture whose top is up-hole. `edges_m` are the depths at even steps from its top to its bottom."""

    picture: Image.Image
    edges_m: list[float]


@dataclass(frozen=True)
class TrayLayout:
    """How a tray lies in its photograph: in rows of equal length, which read like lines of text."""

    from_m: float
    to_m: float
    rows: int = 1
    box: tuple[float, float, float, float] = (0, 0, 1, 1)  # left, top, right and bottom, as shares of the photograph

    def __post_init__(self) -> None:
        if not 0 <= self.from_m < self.to_m <= DEEPEST_M:
            raise InputError(f"a tray must end below where it starts, between 0 and {DEEPEST_M:,g} m")
        if not 1 <= self.rows <= MOST_ROWS:
            raise InputError(f"a tray has from 1 to {MOST_ROWS} rows")


def read_photo(file: Path) -> Image.Image:
    """Read a photograph the way up that its camera was held, at no more than the size that a log can use."""
    picture = _opened(file, _LARGEST_PHOTO)
    picture.thumbnail((_LARGEST_PHOTO, _LARGEST_PHOTO))
    return picture


def depths_in_name(file: Path) -> tuple[float, float] | None:
    """The depths with which a name such as DH001_12.5-17m.jpg ends."""
    found = _DEPTHS_IN_A_NAME.search(file.stem.lower())
    from_m, to_m = (float(depth.replace(",", ".")) for depth in found.groups()) if found else (0, 0)
    return (from_m, to_m) if from_m < to_m else None


def cut_tray(photo: Image.Image, layout: TrayLayout) -> list[TrayStrip]:
    left, top, right, bottom = np.multiply(layout.box, photo.size * 2).tolist()
    lines = np.linspace(top, bottom, layout.rows + 1).tolist()
    depths_m = np.linspace(layout.from_m, layout.to_m, layout.rows + 1).tolist()
    return [
        _strip(photo, (left, lines[row], right, lines[row + 1]), depths_m[row : row + 2]) for row in range(layout.rows)
    ]


def mosaic_of(data_set: Path) -> Path | None:
    """The picture of its trays that TSG exports beside a data set."""
    wanted = f"{data_set.stem}_mosaic.jpg".lower()
    return next((file for file in data_set.parent.iterdir() if file.name.lower() == wanted), None)


def data_set_of(picture: Path) -> Path | None:
    """The TSG data set beside a picture that is named as its mosaic."""
    wanted = re.sub(r"_mosaic\.jpg$", ".tsg", picture.name.lower())
    return next((file for file in picture.parent.iterdir() if file.name.lower() == wanted and file != picture), None)


def cut_mosaic(mosaic: Path, data_set: Path) -> list[TrayStrip]:
    """Cut TSG's mosaic of chip trays, which has one row for each of the data set's sections."""
    picture, sections = _opened(mosaic), DataSet(tsg_pair(data_set)[0]).sections()
    layout = _MOSAIC_LAYOUT.match(picture.info.get("comment", b""))
    columns, rows, title, height = map(int, layout.groups()) if layout else (0, 0, 0, 0)
    depths_m = np.concatenate([[], *sections])
    if (
        columns != 1
        or rows != len(sections)
        or title + rows * height > picture.height
        or (np.diff(depths_m) <= 0).any()
    ):
        raise InputError(
            f"{mosaic.name} does not have one row for each section of {data_set.name}, so its depths are not known; "
            "attach each tray's photograph instead"
        )
    intervals_m = np.split(around_points(depths_m), np.cumsum([len(section) for section in sections[:-1]]))
    cell, strips = picture.width / max(map(len, sections)), []
    for row, pairs_m in enumerate(intervals_m):
        top, bottom = (title + height * (row + share) for share in _CHIPS_ACROSS)
        # Compartments lie side by side even where depths were not sampled between them.
        for run in np.split(np.arange(len(pairs_m)), 1 + np.flatnonzero(pairs_m[1:, 0] - pairs_m[:-1, 1] > 1e-6)):
            edges_m = [*pairs_m[run, 0].tolist(), float(pairs_m[run[-1], 1])]
            strips.append(_strip(picture, (cell * run[0], top, cell * (run[-1] + 1), bottom), edges_m))
    return strips


def _opened(file: Path, least_side: int | None = None) -> Image.Image:
    with file.open("rb") as stream:
        try:
            picture = Image.open(stream)
            if least_side:
                picture.draft("RGB", (least_side // 2, least_side // 2))
            return ImageOps.exif_transpose(picture).convert("RGB")
        except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
            raise InputError(f"{file.name} is not a whole JPEG, PNG, TIFF or WebP picture of usual size") from error


def _strip(photo: Image.Image, box: tuple[float, ...], edges_m: list[float]) -> TrayStrip:
    left, top, right, bottom = map(round, box)
    row = photo.crop((left, top, max(right, left + 1), max(bottom, top + 1))).transpose(Image.Transpose.ROTATE_270)
    return TrayStrip(row.resize((min(row.width, _LARGEST_STRIP[0]), min(row.height, _LARGEST_STRIP[1]))), edges_m)
