"""`handlens campaign`, from users' files to the tables."""

import json
from pathlib import Path

import numpy as np
import pytest

from handlens.campaign import logging_holes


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
