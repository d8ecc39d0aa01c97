"""The map: its grids against PROJ's, and its labels and collars by touch."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from pyproj import Transformer

from handlens.holes.collar import Collar
from handlens.plots.palette import look_of
from handlens.spectra.place import Position
from handlens.store.hole_work import HoleKey
from handlens.store.holes import set_header
from handlens_companion.work.map_sheets import _UTM_CODES, lay_out, zone_of


def projected(grid, latitude_deg, longitude_deg):
    east_m, north_m = Transformer.from_crs(4326, grid, always_xy=True).transform(longitude_deg, latitude_deg)
    return np.array(east_m) + 1j * np.array(north_m)


@pytest.mark.parametrize(
    ("latitude_deg", "longitude_deg", "name", "grid"),
    [
        ([-30.7, -30.7, -30.8], [119.99, 119.9, 120.3], "UTM 50 south", 32750),  # over the edge of a zone
        ([-16.8, -16.8, -16.7], [179.9, 179.99, -179.95], "UTM 60 south", 32760),  # over the antimeridian
        ([66.0, 66.0, 66.1], [180.0, -179.9, 179.9], "UTM 1 north", 32601),
        ([-0.01, -0.02, 0.01], [34.0, 34.0, 34.0], "UTM 36 south", 32736),  # over the equator
        ([60.0], [5.0], "UTM 32 north", 32632),  # Norway's wide zone
    ],
)
def test_a_project_lies_on_one_grid(latitude_deg, longitude_deg, name, grid):
    [sheet] = lay_out(np.array(latitude_deg), np.array(longitude_deg), {})
    assert sheet.name == name
    assert abs(sheet.scans_m - projected(grid, latitude_deg, longitude_deg)).max() < 0.05


def test_each_known_grid_is_the_zone_that_its_code_names():
    for code in (code for first, last, *_ in _UTM_CODES for code in (first, last)):
        number, northern = zone_of(f"epsg:{code}")
        at_deg = 30 if northern else -30, 6 * number - 182
        assert abs(projected(code, *at_deg) - projected(32700 - 100 * northern + number, *at_deg)) < 3


def test_collars_choose_the_zone_and_what_cannot_be_placed_stays_apart():
    over_the_edge = complex(projected(32751, -30.7, 120.1))
    collars = {
        "A": Collar(780_000, 6_600_000, grid="EPSG:28350"),
        "B": Collar(780_100, 6_600_000, grid="EPSG:28350"),
        "C": Collar(over_the_edge.real, over_the_edge.imag, grid="EPSG:32751"),
        "mine grid": Collar(1000, 5000),
        "old datum": Collar(780_000, 6_600_000, grid="EPSG:20350"),
        "swapped": Collar(6_600_000, 780_000, grid="EPSG:28350"),
    }
    sheets = lay_out(np.array([-30.7, -24.5, -85.0, -85.001]), np.array([120.2, -69.5, 10, 10]), collars)
    assert [(sheet.name, sheet.scans.tolist(), list(sheet.collars)) for sheet in sheets] == [
        ("UTM 50 south", [0], ["A", "B", "C"]),
        ("From the South Pole", [2, 3], []),
        ("UTM 19 south", [1], []),
        ("Local grid", [], ["mine grid"]),
        ("EPSG:20350", [], ["old datum"]),
        ("Off EPSG:28350", [], ["swapped"]),
    ]
    assert abs(sheets[0].collars_m[2] - projected(32750, -30.7, 120.1)) < 0.5
    assert abs(np.diff(sheets[1].scans_m)[0]) == pytest.approx(111.7, abs=0.1)


def test_names_keep_apart_and_a_collar_opens_its_hole(tablet, store):
    set_header(store, HoleKey("RC1", True), Collar(449_400, 7_290_300, grid="EPSG:32719"), "")
    chart = tablet.app.scans.map
    tablet.tap("Map")
    assert {"RC1", "T021"} <= chart.labels.keys()
    for one, other in combinations(chart.labels.values(), 2):
        assert min(one.right - other.x, other.right - one.x, one.top - other.y, other.top - one.y) <= 0
    [collar] = chart.collar_pixels
    tablet.touch((chart.right - 20, collar.imag))
    assert chart.cursor_m.imag == pytest.approx(7_290_300, abs=5)
    tablet.touch((collar.real, collar.imag))
    assert tablet.app.screen is tablet.app.hole
    assert tablet.app.hole.sheet.hole.name == "RC1"


def test_a_hole_whose_scans_share_a_position_has_its_name_and_its_commonest_mineral(tablet, store):
    for number, scan in enumerate(store.hole("RC1")[:3]):
        place, mineral = replace(scan.place, sample=f"chip {number}"), "epidote" if number else "gypsum"
        store.edit(scan.id, place=place, position=Position(-24.52, -69.52), confirmed=[mineral])
    tablet.app.scans.refresh()
    tablet.tap("Map")
    chart = tablet.app.scans.map
    assert "RC1" in chart.labels
    assert [chart._looks[kind] for kind in chart._kinds[-3:]] == [look_of("epidote")] * 3


def test_a_local_grid_is_a_sheet_of_its_own(tablet, store):
    set_header(store, HoleKey("RC1", True), Collar(1000, 5000), "")
    tablet.tap("Map", "Grid 1 of 2")
    tablet.choose("Local grid")
    assert list(tablet.app.scans.map.labels) == ["RC1"]
    tablet.turn("7in-portrait")
    assert not tablet.layout_faults()
