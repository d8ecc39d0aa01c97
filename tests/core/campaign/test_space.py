"""Collars, surveys, traces and sections."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from handlens.campaign.matching import by_scanned_hole
from handlens.campaign.overlaps import Overlaps
from handlens.campaign.sections import choose_sections
from handlens.campaign.traces import trace_of
from handlens.errors import InputError
from handlens.formats.code_list import read_code_list
from handlens.formats.holes.assay_table import read_assay_table
from handlens.formats.holes.collars import Station, read_collars, read_surveys
from handlens.holes.codes import UnitCode
from handlens.holes.collar import Collar


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        (tmp_path / "table.csv").write_text(text, encoding)
        return tmp_path / "table.csv"

    return save


@pytest.mark.parametrize(
    "text",
    [
        "hole_id,easting,northing,elevation,azimuth,dip,depth\nDH1,512340.5,7100200,412.25,90,-60,120",
        "Collars 2026\n\nBHID;XCOLLAR;YCOLLAR;ZCOLLAR;AZI;DIP;EOH\nDH1;512340,5;7100200;412,25;90;-60;120\n;;;;;;",
        'Hole ID,MGA94_North,MGA94_East,RL (m),Dip,Azimuth,Max Depth\nDH1,"7,100,200","512,340.5",412.25,60,450,120',
        "HoleID\tEast\tNorth\tRL\tAzimuth\tZenith\tTotal_Depth_cm\nDH1\t512340.5\t7100200\t412.25\t90°\t30\t12000",
        "hole,x,y,z,az,inclination,depth\n,m,m,m,deg,deg,cm\nDH1,512340.5,7100200,412.25,-270,-60,12000\nTotal,,,,,,1",
        "Hole_ID,Orig_East,Orig_North,NAT_East,NAT_North,NAT_RL,Max_Depth,Azimuth (True),Dip_down\n"
        "DH1,1,2,512340.5,7100200,412.25,120,90,60",
        "hole;GDA94_E;GDA94_N;AHD;azi;dip;depth;units\nDH1;512340,5;7.100.200;412,25;90;-60;12000;cm",
    ],
)
def test_collars_are_read_however_they_are_spelled(saved, text):
    (name, row), *others = read_collars(saved(text, "utf-16")).by_hole.items()
    assert (name, row.collar, row.depth_m, others) == ("DH1", Collar(512340.5, 7100200, 412.25, 90, -60), 120, [])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("hole,from,to\nDH1,0,1", "needs the columns hole_id, easting and northing"),
        ('hole,east,north\nDH1,"512,340",7100200', "thousands separator"),
        ("hole,east,north,azimuth,inclination\nDH1,1,2,90,30", "from the horizontal or from the vertical"),
        ("hole,east,north,azimuth,dip\nDH1,1,2,-60,270", "swapped"),
        ("hole,MGA_East,Local_East,north\nDH1,1,2,3", "could both be the easting"),
        ("hole,lat,lon\nDH1,120,-30", "not a latitude"),
        ("hole,MGA_E,MGA_N,Local_East,Local_North\nDH1,1,2,3,4", "could both be the easting"),
        ("hole,x,y\nDH1,117.12345,-30.12345", "look like degrees"),
        ("hole,east_ft,north_ft,elev\nDH1,1,2,3", "'elev' could be in feet or metres"),
        ("All units in feet\nhole,east,north,depth\nDH1,1,2,3", "'east', 'north' could be in feet"),
        ("hole,east,north,azi_mag,dip\nDH1,1,2,90,-60", "magnetic north"),
        ("hole,east,north,azi,dip\nU1,1,2,90,20\nU2,1,2,90,30\nU3,1,2,90,-15", "dip_down if"),
    ],
)
def test_unclear_collars_are_refused_with_the_cause(saved, text, cause):
    with pytest.raises(InputError, match=cause):
        read_collars(saved(text))


def test_a_collar_without_a_position_or_with_two_is_left_out_with_a_line(saved):
    found = read_collars(saved("hole,east,north,rl\nA1,1,2,3\nA2,,,\nA3,1,2,3\nA3,9,2,3\nA1,1,2,3"))
    assert list(found.by_hole) == ["A1"]
    assert ["A2" in found.notes[0], "A3 has two collars" in found.notes[1]] == [True, True]


def test_the_placeholders_of_databases_are_no_positions(saved):
    found = read_collars(saved("hole,east,north,rl\nA1,500000,7000000,-9999\nA2,0,0,0\nA3,-9999,-9999,3"))
    assert {hole: row.has_elevation for hole, row in found.by_hole.items()} == {"A1": False}


def test_feet_are_converted_and_never_taken_for_metres(saved):
    found = read_collars(saved("hole,East (US ft),North (US ft),Elev (ft amsl)\nA1,3937000,0,1000"))
    collar = found.by_hole["A1"].collar
    assert (collar.easting_m, collar.elevation_m, found.has_feet) == (pytest.approx(1_200_000, abs=0.01), 304.8, True)
    by_hole = read_surveys(saved("hole,depth,azi,dip,units\nA1,100,0,-60,ft\nA2,100,0,-60,m")).by_hole
    assert [stations[0].depth_m for stations in by_hole.values()] == [30.48, 100]
    with pytest.raises(InputError, match="the collars have feet"):
        read_surveys(saved("hole,depth,azi,dip\nA1,100,0,-60"), beside_feet=True)


def test_a_much_surveyed_up_hole_does_not_turn_the_others_over(saved):
    found = read_surveys(saved("hole,depth,azi,dip\nU1,0,0,30\nU1,9,0,30\nD1,0,0,-60"))
    assert [stations[0].dip_deg for stations in found.by_hole.values()] == [30, -60]


def test_a_survey_that_was_replaced_is_not_mixed_with_its_successor(saved):
    found = read_surveys(saved("HOLEID,DEPTH,AZIMUTH,DIP,PRIORITY\nA,0,9,-60,2\nA,0,5,-61,1\nB,,,,\n,30,7,-50,2"))
    assert found.by_hole == {"A": [Station(0, 5, -61)], "B": [Station(30, 7, -50)]}


def test_surveys_are_sorted_converted_and_cleared_of_repeats(saved):
    found = read_surveys(saved("Depths in feet\nhole,at,azimuth,dip\nA1,100,10,55\n,0,,90\nA1,100,12,55\nA1,200,,50"))
    assert found.by_hole == {"A1": [Station(0, 0, -90), Station(30.48, 10, -55)]}
    assert len(found.notes) == 3


def test_a_list_of_codes_takes_colours_in_any_usual_form(saved):
    codes = read_code_list(saved("Code;Description;Color\nGRD;Granodiorite;255 0 10\nA;Á;light blue\nB;;0072B2\nC;;"))
    assert codes[0] == UnitCode("GRD", "Granodiorite", "#ff000a")
    assert [code.colour for code in codes[1:]] == ["#add8e6", "#0072b2", ""]
    with pytest.raises(InputError, match=r"line 2.*not a colour"):
        read_code_list(saved("code,colour\nA,red;x:url(y)"))


def test_a_trace_follows_the_arc_between_stations_and_runs_straight_past_the_last():
    radius_m, notes = 100.0, []
    quarter_m = np.pi / 2 * radius_m
    stations = [Station(quarter_m * part / 3, 90, -90 + 30 * part) for part in range(4)]
    trace = trace_of("A", Collar(1000, 2000, 300), stations, quarter_m + 50, notes)
    angles = np.array([0.9, 0.0, 0.3])
    arc = np.c_[1000 + radius_m * (1 - np.cos(angles)), np.full(3, 2000), 300 - radius_m * np.sin(angles)]
    np.testing.assert_allclose(trace.at(angles * radius_m), arc, atol=1e-6)
    np.testing.assert_allclose(trace.at([quarter_m + 50]), [[1150, 2000, 200]], atol=1e-6)
    assert notes == ["A's survey ends at 157.1 m, so it is drawn straight on from there to 207.1 m."]


@given(st.lists(st.tuples(st.integers(0, 3600), st.integers(-900, 900), st.integers(0, 3)), min_size=1, max_size=4))
def test_a_trace_is_as_long_as_its_hole(directions):
    azimuth, dip, _ = directions[0]
    stations = [Station(30 * at, azimuth / 10 + at * turn, dip / 10) for at, (_, _, turn) in enumerate(directions)]
    points = trace_of("A", Collar(5e5, 7e6), stations, 150, []).at(np.arange(151))
    np.testing.assert_allclose(np.linalg.norm(np.diff(points, axis=0), axis=1), 1, atol=1e-3)


def test_a_station_with_the_wrong_sign_gets_a_line():
    trace_of("A", Collar(0, 0), [Station(0, 90, -60), Station(30, 90, 60)], 30, notes := [])
    assert "bends sharply at 30 m" in notes[0]


@pytest.mark.parametrize("dip_deg", [-60, -90])
def test_sections_follow_the_lines_of_holes(dip_deg):
    along, across, rng = np.array([0.5, 0.75**0.5]), np.array([0.75**0.5, -0.5]), np.random.default_rng(0)
    collars = {
        f"{line}-{at}": 50 * at * along + 200 * line * across + rng.normal(0, 2, 2)
        for line in range(3)
        for at in range(6)
    }
    traces = {name: trace_of(name, Collar(*xy, 0, 210, dip_deg), [], 100, []) for name, xy in collars.items()}
    sections = choose_sections(traces)
    assert sorted({name[0] for name in one.holes} == {one.holes[0][0]} for one in sections) == [True] * 3
    assert sections[0].azimuth_deg == pytest.approx(30, abs=2)


def test_names_match_across_spellings_but_never_by_guess():
    table = {"dh 1": 1, "DH002": 2, "DH003A": 3, "dh-4": 4, "DH_04": 5}
    matched = by_scanned_hole(table, ["DH001", "DH002", "DH003", "DH004"], "Collars", notes := [])
    assert matched == {"DH001": 1, "DH002": 2}
    assert notes == [
        "Collars: dh-4, DH_04 could be DH004; spell each hole one way to use them.",
        "Collars: took dh 1 as DH001.",
        "Collars: no scans match DH003A. If DH003A is DH003, give both one name.",
    ]


def test_two_handhelds_holes_of_one_name_get_no_collar_by_guess():
    scanned = ["DH1@3f2a", "DH1@9c1b", "DH2@3f2a"]
    assert by_scanned_hole({"DH1": 1, "DH2": 2}, scanned, "Collars", notes := []) == {"DH2@3f2a": 2}
    assert "join or rename" in notes[0]


def test_standards_duplicates_and_resplit_composites_are_not_averaged_into_assays(saved):
    rows = "0,2,comp,9", "0,1,RC,1", "1,2,RC,3", "1,2,DUP,5", "1,2,CRM,900", "2,4,comp,7", "2,3,RC,7"
    assays = read_assay_table(saved("\n".join(["from,to,Sample_Type,Au", *rows])))[None]
    overlaps = Overlaps(np.arange(4.0), np.arange(1.0, 5), assays.from_m, assays.to_m)
    assert overlaps.mean(assays.values["Au"]).tolist() == [1, 3, 7, 7]
    with pytest.raises(InputError, match="several elements"):
        read_assay_table(saved("from,to,element,value\n0,1,Au,1\n0,1,Cu,900"))


def test_a_point_among_decimal_commas_is_not_guessed_at(saved):
    with pytest.raises(InputError, match="could part thousands"):
        read_assay_table(saved("from;to;Cu ppm\n0;1,5;1.200\n1,5;3;0,25"))
    found = read_collars(saved("hole;east;north;rl;rigs\nA1;1000.5;2000.5;412.250;1,2"))
    assert found.by_hole["A1"].collar.elevation_m == 412.25


def test_assays_are_averaged_by_length_where_they_cover_half_of_an_interval():
    overlaps = Overlaps(
        np.array([0, 2, 4.0]), np.array([2, 4, 6.0]), np.array([0.5, 0, 3, 5.5]), np.array([3, 0.5, 4, 9])
    )
    np.testing.assert_allclose(overlaps.mean(np.array([2, 6, np.nan, 1])), [3, 2, np.nan])
    assert overlaps.longest(["b", "a", "", "c"]) == ["b", "b", "c"]
