import csv
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from matplotlib.image import imread

from handlens.simulation.band_table import synthesise

NM = np.arange(1000.0, 2500, 5)


def handlens(*arguments):
    return subprocess.run([Path(sys.executable).with_name("handlens"), *arguments], capture_output=True, text=True)


@pytest.fixture
def chips(tmp_path):
    columns = [NM, *(synthesise(name, NM) for name in ("kaolinite", "leaf", "muscovite"))]
    np.savetxt(tmp_path / "chips.csv", np.transpose(columns), "%g", ",", header="wavelength_nm,a,$b^$,c", comments="")
    return tmp_path / "chips.csv"


def test_json_has_one_line_per_spectrum_in_order_and_a_decline_is_no_error(chips):
    done = handlens("identify", chips, "--json")
    answers = [json.loads(line) for line in done.stdout.splitlines()]
    assert (done.returncode, done.stderr) == (0, "")
    assert [(answer["id"], answer["status"]) for answer in answers] == [
        ("a", "identified"),
        ("$b^$", "plant"),
        ("c", "identified"),
    ]
    assert answers[0]["minerals"] == [
        {"name": "kaolinite", "group": "kaolin", "confidence": pytest.approx(0.95, abs=0.05), "share": 1.0}
    ]
    assert answers[2]["scalars"]["2200W"] == pytest.approx(2197, abs=1)


def test_the_text_is_what_a_geologist_reads(chips):
    text = handlens("identify", chips, "--preset", "epithermal").stdout
    for line in ("kaolinite (kaolin), confidence", "± 1.0 nm", "Suggests argillic alteration (may be mere weathering)"):
        assert line in text


def test_a_bad_file_gets_one_line_and_the_rest_are_processed(chips, tmp_path):
    (tmp_path / "empty.csv").touch()
    done = handlens("identify", tmp_path / "empty.csv", tmp_path / "absent.csv", chips, "--json")
    assert (done.returncode, len(done.stdout.splitlines())) == (1, 3)
    empty, absent = done.stderr.splitlines()
    assert "empty.csv: the file is empty" in empty
    assert "No such file" in absent


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--model", __file__], "not a usable model bundle"),
        (["--model", "feild"], "the shipped models are field, paper"),
        (["--minerals", "calcit"], "did you mean calcite"),
        (["--plot", "plot.doc"], ".png"),
        (["--rules", __file__], "line"),
    ],
)
def test_a_bad_option_gets_one_line(chips, options, cause):
    done = handlens("identify", chips, *options)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert cause in done.stderr


def test_edited_rules_are_used_and_a_misspelt_mineral_is_caught(chips, tmp_path):
    rules, shipped = tmp_path / "rules.toml", handlens("rules").stdout
    rules.write_text(shipped.replace('name = "argillic"', 'name = "clay cap"'))
    edited = handlens("identify", chips, "--rules", rules, "--preset", "epithermal")
    assert "Suggests clay cap alteration" in edited.stdout
    rules.write_text(shipped.replace('"dickite"', '"dikite"'))
    assert "rule 1: 'dikite' is not a mineral" in handlens("identify", chips, "--rules", rules).stderr


def test_a_plot_is_drawn_and_not_overwritten_unasked(chips, tmp_path):
    plot = tmp_path / "evidence.png"
    assert handlens("identify", chips, "--plot", plot).returncode == 0
    picture = imread(plot)[..., :3]
    reference_curve = np.abs(picture - np.array([0x00, 0x72, 0xB2]) / 255).max(axis=2) < 0.05
    assert [panel.any() for panel in np.array_split(reference_curve, 3)] == [True, False, True]
    assert "--overwrite" in handlens("identify", chips, "--plot", plot).stderr
    assert handlens("identify", chips, "--plot", tmp_path / "evidence.pdf").returncode == 0
    assert b"/Count 3" in (tmp_path / "evidence.pdf").read_bytes()


def test_a_long_file_is_shared_among_processes_and_keeps_its_order(tmp_path):
    rocks = [",".join(map("{:.3f}".format, synthesise(name, NM))) for name in ("calcite", "leaf", "talc")]
    lines = [f"id,Au,{','.join(map(str, NM))}", *(f"s{row},{row},{rocks[row % 3]}" for row in range(4200))]
    (tmp_path / "rows.csv").write_text("\n".join(lines))
    (tmp_path / "own.csv").write_text(handlens("indices").stdout)
    done = handlens("identify", tmp_path / "rows.csv", "--csv", "--indices", tmp_path / "own.csv")
    assert (done.returncode, done.stderr) == (0, "")
    rows = list(csv.DictReader(done.stdout.splitlines()))
    assert [(row.pop("id"), row.pop("Au")) for row in rows] == [(f"s{row}", str(row)) for row in range(4200)]
    assert [row["mineral_1"] for row in rows[:3]] == ["calcite", "", "talc"]
    assert rows == rows[:3] * 1400
