"""Whose a row is and how deep: holes, units of depth, scans that are set aside, and geologists' logs."""

from dataclasses import astuple

import numpy as np
import openpyxl
import pytest

import handlens
from handlens.errors import InputError
from handlens.formats.holes import read_holes
from handlens.formats.holes.geology_log import read_geology_log
from handlens.holes.intervals import DEEPEST_M

NM = np.arange(1300, 2501, 100)
RNG = np.random.default_rng(0)
CLAY, SCHIST = RNG.uniform(0.2, 0.8, (2, NM.size))
FOOT_M = 0.3048


def scans(*counts):
    rocks = np.repeat([CLAY, SCHIST] * 2, [*counts, *[0] * (4 - len(counts))], axis=0)
    return (rocks + RNG.normal(0, 0.001, rocks.shape)).round(4)


ONE, TWO = scans(4, 4), scans(2, 6, 6, 2)


def table(header, cells, spectra=ONE):
    lines = [f"{header},{','.join(map(str, NM))}"]
    return "\n".join(lines + [f"{cells(row)},{','.join(map(str, one))}" for row, one in enumerate(spectra)]) + "\n"


@pytest.fixture
def save(tmp_path):
    def save(text, name="hole.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return save


def pair(row):
    return f"{row},{row + 1}"


def halves(first, second):
    return lambda row: f"{(first, second)[row // 8]},{row % 8},{row % 8 + 1}"


@pytest.mark.parametrize(
    ("header", "cells", "names"),
    [
        ("Puits,from,to", halves("P1", "P2"), ["P1", "P2"]),
        ("Line,from,to", halves("north", "south"), ["north", "south"]),
        ("Nr,from,to", halves(17, 18), ["17", "18"]),
        ("Area,East,Puits,from,to", halves("A,5001,P1", "A,5002,P2"), ["P1", "P2"]),
        ("SiteID,HoleID,from,to", halves("A,P1", "A,P2"), ["P1", "P2"]),
        ("Puits,from,to", lambda row: f"{f'P{row // 8 + 1}' * (row % 8 == 0)},{row % 8},{row % 8 + 1}", ["P1", "P2"]),
        ("Sample,depth", lambda row: f"P{row // 8 + 1}_{row:03},{row % 8}", ["P1", "P2"]),
        ("Puits,depth", lambda row: f"P{row // 8 + 1},{row % 8 + row // 8 / 4}", ["P1", "P2"]),
    ],
)
def test_a_column_that_parts_the_rows_names_holes_whatever_its_heading(save, header, cells, names):
    path = save(table(header, cells, TWO))
    holes = read_holes(path)
    assert [hole.name for hole in holes] == names
    assert np.array_equal(np.concatenate([hole.reflectance for hole in holes]), TWO)
    for_import = handlens.read(path, details_needed=True)
    assert [details.place.hole for details in for_import.details] == np.repeat(names, 8).tolist()


def test_holes_may_take_turns_in_a_table_that_is_sorted_by_depth(save):
    first, second = read_holes(save(table("Puits,depth", lambda row: f"P{row % 2},{row // 2}", TWO)))
    assert np.array_equal([first.reflectance, second.reflectance], [TWO[::2], TWO[1::2]])


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("Rep,from,to", halves(1, 2)),
        ("Set,from,to", halves("scan1", "scan2")),
        ("Project,from,to", halves("A1", "A1")),
        ("Sample,Au,depth", lambda row: f"S{row},{row % 3},{row % 8}"),
    ],
)
def test_repeated_scans_of_one_hole_are_still_averaged(save, header, cells):
    (hole,) = read_holes(save(table(header, cells, [*ONE, *scans(4, 4)])))
    assert hole.scans.sum() > len(hole) == 8


@pytest.mark.parametrize("heading", ["Core Tray", "Weathering", "Alt_code", "Horizon", "Core size", "Date scanned"])
@pytest.mark.parametrize("gap_m", [0, 3])
def test_what_is_logged_in_stretches_parts_no_holes(save, heading, gap_m):
    (hole,) = read_holes(save(table(f"{heading},from,to", lambda row: f"W{row // 4},{pair(row + row // 4 * gap_m)}")))
    assert hole.to_m[-1] == 8 + gap_m


@pytest.mark.parametrize(
    ("title", "unit_m"),
    [
        ("Depth (mbgl)", 1),
        ("Depths in ftbgs", 0.3048),
        ("Operator: MM", 1),
        ("Downhole spectra logged by CM", 1),
        ("Downhole scans; core diameter (mm)", 1),
        ("Geologist: MM; depths in cm", 0.01),
    ],
)
def test_initials_and_other_lengths_are_not_the_depths_unit(save, title, unit_m):
    (hole,) = read_holes(save(f"{title}\n" + table("from,to", pair)))
    assert hole.to_m[-1] == pytest.approx(8 * unit_m)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (table("Side,depth", lambda row: f"{'LR'[row % 2]},{row // 2}", TWO), "'L' and 'R' under 'Side' .* hole_id"),
        (table("depth", lambda row: row % 8, TWO), "down the same depths again, and find other rock"),
        ("Hole,K2\n" + table("depth", str) + "Hole,K3\n" + table("depth", str), "line 11 starts another hole"),
        ("Total depth 180 ft\n" + table("depth", str), "line 1 speaks of feet"),
        ("Units,ft\nDepths in metres\n" + table("depth", str), "lines 1 and 2 give different units"),
        (table("depth", str) + "All depths in feet\n", "line 10 gives the depths another unit"),
        ("Units,fathoms\n" + table("depth", str), "line 1: the unit 'fathoms' is not"),
        (table("Puits,depth", lambda row: f"P{row // 4},{row + row // 4 * 50}"), "break off where 'Puits' changes"),
        (table("Line,from,to", lambda row: f"{'north' if row < 4 else 'south'},{pair(row + row // 4)}"), "break off"),
        (table("Nr,depth", lambda row: f"{17 + row % 2},{row // 2 + row % 2 * 30}"), "break off where 'Nr' changes"),
        (table("Puits,from,to", lambda row: f"P{row // 4},{pair(row)}"), "'P0' and 'P1' under 'Puits' are named like"),
        ("Depths in fathoms\n" + table("depth", str), "line 1: the unit 'fathoms' is not"),
        ("Profundidad (pulgadas)\n" + table("depth", str), "line 1: the unit 'pulgadas' is not"),
        ("Depth fm.\n" + table("depth", str), "line 1: the unit 'fm' is not"),
        ("Total depth 180 in.\n" + table("depth", str), "line 1 speaks of inch"),
        ("Soil pit 4 (in)\n" + table("depth", str), "line 1 speaks of inch"),
        ("Diepte in cm\n" + table("depth", str), "line 1 speaks of cm"),
        ("Soil pit 4 (cm)\n" + table("depth", str), "line 1 speaks of cm"),
        (table("Prospect,Hole,from,to", halves("East,1", "West,1"), TWO), "'1' find other rock .* 'Prospect' changes"),
        (table("depth,Units", lambda row: f"{row},{'' if row else 'ft'}"), "every row needs .* under 'Units'"),
        (table("depth,Depth unit", lambda row: f"{row},fathom"), "every row needs .* under 'Depth unit'"),
        (table("interval", str), "line 2: '0' is not an interval"),
    ],
)
def test_a_hole_that_could_be_read_in_two_ways_is_refused(save, text, cause):
    with pytest.raises(InputError, match=cause):
        read_holes(save(text))


def test_import_refuses_two_holes_that_nothing_tells_apart(save):
    with pytest.raises(InputError, match="find other rock"):
        handlens.read(save(table("depth", lambda row: row % 8, 100 * TWO)), details_needed=True)
    repeats = save(table("depth", lambda row: row % 8, scans(4, 4, 4, 4)))
    assert len(handlens.read(repeats, details_needed=True)) == 16


@pytest.mark.parametrize(
    ("text", "unit_m"),
    [
        *(
            (f"{title}\n" + table("top,base", pair), FOOT_M)
            for title in (
                "Depth unit:,feet",
                "# all depths in ft",
                "ft,ft",
                "Hole,K2,Units,ft",
                "Hole K2. Units: feet",
                "K2 (depths in feet)",
                "Elevations in m and depths in feet",
                "Depth (ft)",
                "DEPTH_UNITS = FT",
                "Depth,ft",
            )
        ),
        *(
            (f"{title}\n" + table("top,base", pair), 0.0254)
            for title in (
                "Depth in.",
                "Depth (in)",
                "Depth,in",
                "in,in",
                "K2. Units: in.",
                "Depth in. bgl",
                'Depth (")',
            )
        ),
        ("Depth (')\n" + table("top,base", pair), FOOT_M),
        ("Logged in the shed\nDepth (downhole)\nDepth log\n" + table("top,base", pair), 1),
        (table("from,to,Gestein,Kiste", lambda row: f"{pair(row)},{'Ton' if row < 4 else 'Tuff'},{row // 3}"), 1),
        ("Unidad,cm\n" + table("top,base", pair), 0.01),
        ("Einheit: cm\n" + table("Teufe von,Teufe bis", pair), 0.01),
        ("Profundidad (centímetros)\n" + table("upper,lower", pair), 0.01),
        ("Spot size (mm): 10\nResolution (cm-1)\nDate (mm/dd/yy)\n" + table("from,to", pair), 1),
        (table("from,to,unit", lambda row: pair(row) + ",ft"), FOOT_M),
        (table("from,to,unit", lambda row: pair(row) + ",FT"), 1),
        (table("Depth", lambda row: f"{row}_{row + 1}"), 1),
        (table("De (cm),A (cm)", pair), 0.01),
        (table("from,to,Till,Tot", lambda row: pair(row) + ",yes,99"), 1),
        ("Units,%\n" + table("top,base", pair), 1),
        ("UOM,cm\n" + table("top,base", pair), 0.01),
        ("Units,ft\n" + table("from_m,to_m", pair), 1),
        ("Spot size,10 mm\nWavelength units,nm\nCore diameter (mm),47\nFootwall\n" + table("from,to", pair), 1),
        ("Collar,23°52' S,116°08' E\n" + table("from,to", pair), 1),
        (table("From',To'", pair), FOOT_M),
        (table("From\u2019,To\u2019", pair), FOOT_M),
        (table("'From','To'", pair), 1),
        (table("From (in),To (in)", pair), 0.0254),
        (table("Top in feet,Base in feet", pair), FOOT_M),
        (table("from,to", lambda row: f"{row}',{row + 1}'"), FOOT_M),
        (table("from,to,Length_ft", lambda row: pair(row) + ",1"), FOOT_M),
        (table("Interval", lambda row: f"{row} \u2013 {row + 1} m"), 1),
        (table("Depth", lambda row: f"{row}-{row + 1} ft"), FOOT_M),
        (table("From-To (cm)", lambda row: f"{row}.0 to {row + 1}.0"), 0.01),
    ],
)
def test_the_unit_of_depths_is_found_wherever_it_is_written(save, text, unit_m):
    (hole,) = read_holes(path := save(text))
    assert np.c_[hole.from_m, hole.to_m] == pytest.approx(np.c_[0:8, 1:9] * unit_m)
    assert handlens.read(path).details[-1].place.to_m == pytest.approx(8 * unit_m)


def test_scans_that_were_set_aside_do_not_count_and_other_columns_come_along(save):
    rows = [f"S{row},kept,{pair(row)},-0.0{row}" for row in range(8)]
    rows += [
        "x [saturated] [rescanned],,2,3,",
        "y [discarded] [SIMULATED],,3,4,",
        "z,Duplicate,4,5,",
        "q [standard],,,,",
    ]
    path = save(table("id,Standing,from,to,Au", rows.__getitem__, [*ONE, *scans(0, 4)]))
    (hole,) = read_holes(path)
    assert (np.array_equal(hole.reflectance, ONE), hole.simulated, len(hole.notes)) == (True, False, 4)
    assert (hole.columns["id"][:2], hole.columns["Au"][:2]) == (["S0", "S1"], ["-0.00", "-0.01"])
    spectra = handlens.read(path)[8:]
    assert spectra.ids == ("x", "y", "z", "q")
    assert [one.set_aside for one in spectra.details] == ["rescanned", "discarded", "duplicate", "standard"]


def test_a_table_of_depths_has_holes_units_and_columns_like_any_other(save, tmp_path):
    for row, spectrum in enumerate(TWO):
        save("".join(f"{nm},{value}\n" for nm, value in zip(NM, spectrum, strict=True)), f"s{row}.txt")
    rows = "".join(f"s{row};P{row // 8};{row % 8}-{row % 8 + 1};{row},5\n" for row in range(16))
    save("Depths in feet\nfile;Puits;Depth;Cu\n" + rows, "depths.csv")
    _, second = read_holes(tmp_path)
    assert (second.name, second.to_m[-1], second.columns["Cu"][0]) == ("P1", pytest.approx(8 * FOOT_M), "8.5")
    assert dict(handlens.read(tmp_path).details[9].columns) == {"file": "s9", "Puits": "P1", "Cu": "9.5"}


def las(rows, unit="M", curve="LITH"):
    return (
        f"# exported\n~Version\nVERS. 2.0 :\nWRAP. NO :\n~Well\nNULL. -999.25 :\nWELL. H1 :\n"
        f"~Curve\nDEPT.{unit} :\nGR.API :\n{curve}. :\n~Other\n{'wet ' * 200}\n~A\n"
        + "".join(f"{at} 55.5 {code}\n" for at, code in rows)
    )


@pytest.mark.parametrize(
    ("text", "units"),
    [
        ("base,rock\n12,clay\n30,schist\n", [(None, 0, 12, "clay"), (None, 12, 30, "schist")]),
        ("Depth,Lith\n0,clay\n12,schist\n30,EOH\n", [(None, 0, 12, "clay"), (None, 12, 30, "schist")]),
        ("Interval;Lith\n0-12;clay, red\n12-30;schist\n", [(None, 0, 12, "clay, red"), (None, 12, 30, "schist")]),
        (
            "Puits,top,lith\nH1,0,clay\nH1,12,schist\nH2,2,sand\nH2,5,clay\n",
            [
                ("H1", 0, 12, "clay"),
                ("H1", 12, DEEPEST_M, "schist"),
                ("H2", 2, 5, "sand"),
                ("H2", 5, DEEPEST_M, "clay"),
            ],
        ),
        ("Code,from,to,lith\nH1,0,5,clay\nH2,0,9,sand\n", [("H1", 0, 5, "clay"), ("H2", 0, 9, "sand")]),
        ("Hole,from,to,lith\nH1,0,5,clay\n,5,9,sand\n", [("H1", 0, 5, "clay"), ("H1", 5, 9, "sand")]),
        (
            "from,to,Au,Alteration,Lithology,Logged by,Comment\n0,5,<0.1,argillic,tuff,AB,soft\n5,9,2,,tuff,AB,\n",
            [(None, 0, 5, "tuff, argillic, soft"), (None, 5, 9, "tuff")],
        ),
        *(
            (text, [(None, 0, 12, "white clay"), (None, 12, 30, "schist")])
            for text in (
                "MD (m),Lith\n0,white clay\n12,schist\n30,EOH\n",
                "Thickness,Lith\n12,white clay\n18,schist\n",
                "Lith,Thickness (cm)\nwhite clay,1200\nschist,1800\nTotal,3000\n",
                "Lith,Thickness\n,(cm)\nwhite clay,1200\nschist,1800\nLogged by AB\n",
                "Top,Thickness,Lith\n0,12,white clay\n12,18,schist\n",
                "Depth,Thickness,Lith\n12,12,white clay\n30,18,schist\n",
                "from to lith\n0 12 white clay\n12 30 schist\n",
                "Log of K2\nRock type    From (m)  To (m)\nwhite clay   0         12\nschist       12        30\n",
            )
        ),
        ("Well,Surface,MD\nH1,clay,5\nH1,sand,9\n", [("H1", 5, 9, "clay"), ("H1", 9, DEEPEST_M, "sand")]),
        ("Hole,Thickness,Lith\nH1,5,clay\nH2,9,sand\n", [("H1", 0, 5, "clay"), ("H2", 0, 9, "sand")]),
        (las(enumerate([1, 1, 2, -999.25, 2])), [("H1", 0, 2, "1"), ("H1", 2, 3, "2"), ("H1", 4, 5, "2")]),
        (las([(15, "sand"), (5, "clay")], "F"), [("H1", 0, 3.048, "clay"), ("H1", 3.048, 6.096, "sand")]),
    ],
)
def test_logs_as_geologists_keep_them(save, text, units):
    assert list(map(astuple, read_geology_log(save(text)))) == units


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("depth,lith\n12,clay\n30,schist\n", "tops or their bases"),
        ("from,to,lith\n0,5,clay\n5,9,sand\n0,7,tuff\n", "start again from the top"),
        ("Puits,from,to,lith\nP1,0,5,clay\nP1,5,9,sand\nP2,20,25,tuff\n", "break off where 'Puits' changes"),
        ("lith,thickness\nclay,5\nsand,\ntuff,3\n", "line 3: the thickness is missing"),
        ("Hole: K2\nfrom,to,lith\n0,5,clay\nHole: K3\n5,9,sand\n", "line 4 starts another hole"),
        (las(enumerate([1, 2]), curve="RHOB"), "no curve of rock types.* GR, RHOB"),
        (las(enumerate([1, 2]), unit="S"), "is in 's'"),
        pytest.param(las([(0, "1" * 30_000)]), "over 500 characters", id="long"),
        (las(enumerate([1, 2])) + "2 55.5\n", "LAS file is damaged"),
    ],
)
def test_an_unclear_log_is_refused_with_the_cause(save, text, cause):
    with pytest.raises(InputError, match=cause):
        read_geology_log(save(text))


def test_a_log_is_refused_if_only_its_first_row_has_a_unit(save):
    with pytest.raises(InputError, match="every row needs"):
        read_geology_log(save("from,to,units,rock\n0,40,ft,clay\n40,80,,schist\n"))


def test_a_workbook_may_have_a_log_for_each_hole_beside_other_sheets(tmp_path):
    book = openpyxl.Workbook()
    for title, heading, value in (("H1", "lith", "clay"), ("Assays", "Au", 1.5), ("H2", "lith", "sand")):
        sheet = book.create_sheet(title)
        sheet.append(["from", "to", heading])
        sheet.append([0, 5, value])
    book.save(tmp_path / "log.xlsx")
    assert list(map(astuple, read_geology_log(tmp_path / "log.xlsx"))) == [("H1", 0, 5, "clay"), ("H2", 0, 5, "sand")]
