"""The simulated campaign's tables, each with a flaw that real ones have."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from pathlib import Path

import numpy as np

from handlens.campaign.demo import site
from handlens.files import whole_text_file

Row = Sequence[object]
CODES: list[Row] = [
    ("code", "description", "colour"),
    ("AA", "Advanced argillic: alunite and dickite", "#cc79a7"),
    ("PHY", "Phyllic: white mica", "#f0e442"),
    ("SCC", "Sericite and chlorite", "#56b4e9"),
    ("PROP", "Propylitic: chlorite and epidote", "#009e73"),
    ("WEA", "Weathered: kaolinite", "#e69f00"),
]
_WITHOUT_COLLAR, _SURVEYED_TO_M, _LABORATORY_NAMES = "DH008", {"DH002": 60}, {"DH003": "dh-003"}
_SURVEY_EVERY_M, _ASSAY_LENGTH_M = 30, 2.5


def write_table(path: Path, rows: Iterable[Row]) -> None:
    """Write a header and its rows, with a last column that marks each as simulated."""
    header, *body = rows
    with whole_text_file(path) as file:
        csv.writer(file).writerows([[*header, "simulated"], *([*row, "yes"] for row in body)])


def collars() -> Iterator[Row]:
    yield "hole_id", "easting", "northing", "elevation", "azimuth", "dip", "depth"
    for hole in site.HOLES:
        if hole.name != _WITHOUT_COLLAR:
            east_m, north_m = site.ORIGIN_M[0] + hole.east_m, site.ORIGIN_M[1] + hole.north_m
            elevation_m = round(hole.point(0).elevation_m, 1)
            yield hole.name, east_m, north_m, elevation_m, hole.azimuth_deg, hole.dip_deg, hole.depth_m


def surveys() -> Iterator[Row]:
    yield "hole_id", "depth", "azimuth", "dip"
    for hole in site.HOLES:
        last_m = _SURVEYED_TO_M.get(hole.name, hole.depth_m)
        for depth_m in (*range(0, last_m, _SURVEY_EVERY_M), last_m):
            yield hole.name, depth_m, *(round(angle, 1) for angle in hole.direction_deg(depth_m))


def assays(random: np.random.Generator) -> Iterator[Row]:
    yield "hole_id", "from", "to", "sample_id", "Cu_pct", "Au_ppm"
    numbers = count(1001)
    for hole in site.HOLES:
        for top_m in np.arange(0, hole.depth_m, _ASSAY_LENGTH_M).tolist():
            grades = (round(grade, 3) for grade in site.grades(hole.point(top_m + _ASSAY_LENGTH_M / 2), random))
            name = _LABORATORY_NAMES.get(hole.name, hole.name)
            yield name, top_m, top_m + _ASSAY_LENGTH_M, f"SIM{next(numbers)}", *grades


def geology() -> Iterator[Row]:
    yield "hole_id", "from", "to", "lithology"
    for hole in site.HOLES:
        yield from ((hole.name, *run) for run in hole.runs(site.lithology))
