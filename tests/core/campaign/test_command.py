"""`handlens campaign`, from users' files to the tables."""

import json
import os
import shutil
import sys
from datetime import UTC, datetime
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from openpyxl import Workbook

from handlens import other_cores
from handlens.campaign import logging_holes
from handlens.campaign.demo.handhelds import Handheld
from handlens.campaign.demo.rocks import Rock
from handlens.holes.collar import Collar
from handlens.identification.identifier import Identifier
from handlens.inference.model import load_model
from handlens.spectra.place import Place
from handlens.store.hole_work import HoleKey
from handlens.store.holes import set_header
from handlens.store.scans import ScanStore


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def units_by_hole(rows):
    return {hole: [row["unit"] for row in rows if row["hole_id"] == hole] for hole in {row["hole_id"] for row in rows}}


def test_the_demo_finds_its_zones_and_its_trend_and_keeps_decisions(demo_report, table):
    domains, points = table(demo_report / "domains.csv"), table(demo_report / "xyz.csv")
    assert len({row["unit"] for row in domains}) == 5
    assert {row["simulated"] for row in domains + points} == {"yes"}
    phyllic = next(row["unit"] for row in domains if row["name"] == "PHY")
    assert {(row["name"], row["suggested_name"]) for row in domains if row["unit"] == phyllic} == {
        ("PHY", ""),
        ("", "PHY"),
    }
    micas = [(row["easting"], row["index_2200W"]) for row in points if row["unit"] == phyllic and row["index_2200W"]]
    assert np.corrcoef(np.array(micas, float).T)[0, 1] > 0.9
    assert any(row["index_2200W"] != row["index_2200W_raw"] for row in points)
    assert sum(not row["hole_id"] for row in points) == 24
    assert "DH008" in units_by_hole(domains).keys() - {row["hole_id"] for row in points}
    assert all(row["assay_Cu_pct"] for row in domains if row["hole_id"] == "DH003")


def test_tables_carry_places_assays_logs_and_own_columns_as_text(ground, campaign, table):
    ground.write(Path("DH1.csv"), "KM", unit="=1+1", easting="7")
    ground.write(Path("DH2.csv"), "MC")
    Path("c.csv").write_text("hole,east,north,rl,azimuth,dip,rig\ndh-01,1000,2000,50,90,-30,@RC")
    Path("a.csv").write_text("hole,from,to,sample,Cu ppm\nDH1,0,8,501,<10\nDH1,,,502,900\nDH1,8,16,503,300")
    Path("g.csv").write_text("hole,top,lithology\nDH1,0,-clay\nDH1,7,schist")
    said = campaign("DH1.csv", "DH2.csv", "--collars=c.csv", "--assays=a.csv", "--geology=g.csv", "--out=out")
    assert "took dh-01 as DH1" in said
    assert "No collar for DH2" in said
    first, *_, last = table(Path("out/xyz.csv"))
    assert [float(last[axis]) for axis in ("easting", "northing", "elevation")] == [1013.423, 2000, 42.25]
    wanted = {"unit": "U01", "input_unit": "'=1+1", "input_easting": "7", "assay_Cu ppm": "5", "geology": "'-clay"}
    assert first.items() >= (wanted | {"assay_sample": "501", "mineral_1": "kaolinite"}).items()
    assert table(Path("out/survey.csv")) == [{"hole_id": "DH1", "depth": "0", "azimuth": "90", "dip": "-30"}]
    assert table(Path("out/collar.csv"))[0].items() >= {"max_depth": "16", "rig": "'@RC"}.items()
    assert len(table(Path("out/intervals.csv"))) == 32


def test_a_later_run_keeps_codes_and_names_and_replaces_only_what_is_its_own(ground, campaign, table):
    a, b = ground.write(Path("a.csv"), "KM"), ground.write(Path("b.csv"), "CMK")
    Path("c.csv").write_text("hole,east,north\na,0,0")
    campaign(a, "--out=out", "--name", "u02=PHY", "--collars=c.csv")
    campaign(b, a, "--out=out")
    domains = table(Path("out/domains.csv"))
    assert units_by_hole(domains) == {"a": ["U01", "U02"], "b": ["U03", "U02", "U01"]}
    assert [row["suggested_name"] for row in domains[:3]] == ["", "PHY", ""]
    assert not Path("out/collar.csv").exists()
    Path("out/domains.csv").write_text("my corrections")
    assert "--overwrite" in campaign(a, "--out=out", status=1)
    assert Path("out/domains.csv").read_text() == "my corrections"
    campaign(b, "--out=other", "--units=out/units.json")
    assert units_by_hole(table(Path("other/domains.csv"))) == {"b": ["U03", "U02", "U01"]}


def test_a_bad_hole_gets_a_line_and_the_rest_are_delivered_in_order_by_the_workers(
    ground, campaign, table, monkeypatch
):
    monkeypatch.setattr(logging_holes, "_HOLES_BEFORE_WORKERS", 0)
    Path("bad.csv").write_text("from,to,note\n0,1,x")
    Path("again").mkdir()
    holes = [ground.write(Path(name), "KM") for name in ("z.csv", "y.csv", "again/z.csv")]
    said = campaign(holes[0], "bad.csv", *holes[1:], "--out=out", status=1)
    assert "Error: bad.csv" in said
    assert "has a hole of this name too" in said
    assert [row["hole_id"] for row in table(Path("out/domains.csv"))] == ["z", "z", "y", "y"]
    assert "bad.csv" in Path("out/report.html").read_text("utf-8")


def test_a_worker_that_dies_gives_a_line(ground, campaign, monkeypatch):
    monkeypatch.setattr(logging_holes, "_HOLES_BEFORE_WORKERS", 0)
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    monkeypatch.setattr(other_cores, "_start_helper", sys.exit)
    assert "was stopped" in campaign(ground.write(Path("a.csv"), "K"), "--out=out", status=1)


def test_a_folder_of_holes_may_hold_the_other_tables_and_the_outputs(ground, campaign, table):
    for name in ("a.csv", "b.csv"):
        ground.write(Path(name), "K", Cu="3")
    Path("collars.csv").write_text("hole,east,north,rl\na,0,0,1400\nb,50,0,")
    for sources in (["."], Path().glob("*.csv")):
        said = campaign(*sources, "--collars=collars.csv", "--assays=a.csv", "--out=.")
        assert "2 holes" in said
    assert [row["elevation"] for row in table(Path("collar.csv"))] == ["1400", "1400"]
    assert "give another --out" in campaign("a.csv", "--collars=collar.csv", "--out=.", "--overwrite", status=1)


def test_one_workbook_serves_for_every_table(ground, campaign, table):
    sheets = {
        "Collars": "hole,east,north,depth a,1,2,8",
        "Surveys": "hole,depth,azimuth,dip a,26,90,-50",
        "Assays": "hole,from,to,Cu,lith a,0,26,4,chips",
        "Lithology": "hole,from,to,lith a,0,8,clay",
        "Codes": "code,colour SAP,red",
    }
    book = Workbook()
    for name, text in sheets.items():
        sheet = book.create_sheet(name)
        for line in text.split():
            sheet.append(line.split(","))
    book.save("db.xlsx")
    options = (f"--{name}=db.xlsx" for name in ("collars", "surveys", "assays", "geology", "codes"))
    said = campaign(ground.write(Path("a.csv"), "K"), *options, "--name=u1=SAP", "--out=out")
    wanted = {"assay_Cu": "4", "geology": "clay", "unit_colour": "#ff0000"}
    assert table(Path("out/domains.csv"))[0].items() >= wanted.items()
    assert ["is the survey in feet" in said, "go beyond the drilled depth" in said] == [True, True]


def test_a_tablet_collar_fills_what_the_table_lacks_and_its_grid_may_be_any_name(campaign, table):
    with ScanStore(Path("s.sqlite")) as store:
        handheld = Handheld(store, 8, 256, datetime(2026, 3, 2, tzinfo=UTC), np.random.default_rng(0))
        handheld.scan(Rock({"kaolinite": 0.7}).reflectance(), Place("S1"))
        handheld.answer(identifier := Identifier(load_model(None)))
    assert "0 holes, 1 surface sample" in campaign("s.sqlite", "--samples=s.sqlite", "--out=surface")
    with ScanStore(Path("s.sqlite")) as store:
        handheld = Handheld(store, 8, 256, datetime(2026, 3, 3, tzinfo=UTC), np.random.default_rng(0))
        for hole, top_m in product("ABC", range(4)):
            handheld.scan(Rock({"kaolinite": 0.7}).reflectance(), Place(None, hole, top_m, top_m + 1))
        handheld.answer(identifier)
        for hole, dip_deg, grid in ("A", -60, "Mine grid"), ("B", -90, "Mine grid"), ("C", -90, "Old grid"):
            set_header(store, HoleKey(hole, simulated=True), Collar(10, 20, 900, 45, dip_deg, grid), "")
    Path("c.csv").write_text("hole,east,north\nA,11,21")
    Path("v.csv").write_text("hole,depth,azimuth,dip\nB,3,180,-50")
    assert "C is in another grid" in campaign("s.sqlite", "--collars=c.csv", "--surveys=v.csv", "--out=out")
    shown = [
        [row[name] for name in ("easting", "elevation", "azimuth", "dip")] for row in table(Path("out/collar.csv"))
    ]
    assert shown == [["11", "900", "45", "-60"], ["10", "900", "180", "-50"]]


def test_a_bad_file_of_samples_gets_a_line_and_the_rest_are_placed(ground, campaign, table):
    header, row, *_ = (line.split(",", 2)[2] for line in ground.write(Path("a.csv"), "K").read_text().splitlines())
    Path("soil").mkdir()
    Path("soil/bad.asd").write_text("no spectrum")
    Path("soil/s.csv").write_text(f"sample,easting,northing,{header}\nS1,500,700,{row}\nS2,lost,,{row}")
    assert "bad.asd" in campaign("--samples=soil", "--out=out", status=1)
    assert [row["easting"] for row in table(Path("out/surface.csv"))] == ["500", ""]


def test_a_sample_that_two_stores_hold_is_counted_once(demo_report, campaign):
    copies = [shutil.copy(demo_report / "inputs" / "scans.sqlite", name) for name in ("a.sqlite", "b.sqlite")]
    assert "24 surface samples" in campaign(*(f"--samples={copy}" for copy in copies), "--out=out")


def test_gps_samples_are_placed_only_in_a_grid_that_is_named(ground, campaign, table):
    hole = ground.write(Path("a.csv"), "KM")
    header, row, *_ = (line.split(",", 2)[2] for line in hole.read_text().splitlines())
    Path("s.csv").write_text(f"sample,latitude,longitude,{header}\nS1,-30,117,{row}")
    Path("c.csv").write_text("hole,east,north,rl\na,500010,6681200,0")
    arguments = hole, "--collars=c.csv", "--samples=s.csv", "--out=out"
    assert "--grid EPSG:32750" in campaign(*arguments)
    assert not table(Path("out/surface.csv"))[0]["easting"]
    campaign(*arguments, "--grid=28350")
    sample = table(Path("out/surface.csv"))[0]
    assert [float(sample["easting"]), float(sample["northing"])] == pytest.approx([500_000, 6_681_215], abs=3)


@pytest.mark.parametrize(
    ("option", "cause"),
    [("--grid=EPSG:4326", "not a map grid"), ("--name=PHY", "U03=PHY"), ("--units=later.json", "later release")],
)
def test_a_bad_option_is_refused_before_anything_is_written(ground, campaign, option, cause):
    Path("later.json").write_text(json.dumps({"format": 2}))
    assert cause in campaign(ground.write(Path("a.csv"), "KM"), "--out=out", option, status=1)
    assert not Path("out").exists()
