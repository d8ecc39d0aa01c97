import os
import subprocess
import sys
import zipfile

import pytest
from click.testing import CliRunner
from hw_tests.rig import skip_without_library

from handlens.cli.main import main
from handlens.identification.minerals import group_of
from handlens.store.scans import ScanStore
from handlens_device.demo import MINERALS
from handlens_device.drivers.registry import DRIVERS


def assert_rightly_named(folder):
    """A narrow range may leave only the group sure."""
    with ScanStore(folder / "scans.sqlite") as store:
        answers = [scan.answers[0].answer for scan in store.scans()]
    for mineral, answer in zip(MINERALS, answers, strict=True):
        assert answer["minerals"][0]["name"] in (mineral, None)
        assert answer["minerals"][0]["group"] == group_of(mineral)
    return tuple(max(answer["scores"], key=answer["scores"].get) for answer in answers)


def test_the_demo_runs_anywhere_and_leaves_nothing_behind(tmp_path):
    result = subprocess.run(
        [sys.executable, "-c", "from handlens.cli.main import main; main()", "demo"],
        cwd=tmp_path,
        env=os.environ | {"TMPDIR": str(tmp_path), "HOME": str(tmp_path)},
        capture_output=True,
        text=True,
        check=True,
    )
    assert result.stdout.count("[SIMULATED]") == len(MINERALS) + 3
    assert "calibrated on mylar" in result.stdout
    assert (result.stderr, list(tmp_path.iterdir())) == ("", [])


@pytest.mark.parametrize("driver", DRIVERS)
def test_synthetic_rocks_are_named_and_kept_on_request(tmp_path, driver):
    skip_without_library(driver)
    assert CliRunner().invoke(main, ["demo", "--driver", driver, "--store", str(tmp_path / "kept")]).exit_code == 0
    best_scores = assert_rightly_named(tmp_path / "kept")
    assert best_scores == MINERALS or driver == "nirone"


@pytest.mark.parametrize("driver", DRIVERS)
def test_real_spectra_are_named_through_the_wire(tmp_path, usgs_zip, driver):
    skip_without_library(driver)
    options = ["--driver", driver, "--library", str(usgs_zip), "--store", str(tmp_path / "kept")]
    assert CliRunner().invoke(main, ["demo", *options]).stdout.count("measured by USGS") == len(MINERALS)
    best_scores = assert_rightly_named(tmp_path / "kept")
    assert best_scores == MINERALS or driver == "nirone"


@pytest.mark.parametrize(
    ("option", "value", "cause"),
    [
        ("--driver", "acme", "choose from optosky, nirone, asd, neospectra"),
        ("--library", "absent.zip", "absent.zip"),
        ("--library", "notes.txt", "not a zip"),
        ("--library", "empty.zip", "no splib07a records"),
        ("--model", "notes.txt", "notes.txt"),
        ("--store", "notes.txt", "not a Handlens scan store"),
        ("--store", "notes.txt/scans.sqlite", "notes.txt"),
    ],
)
def test_bad_input_gets_one_line(tmp_path, monkeypatch, option, value, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes.txt").write_text("field notes\n" * 100)
    zipfile.ZipFile(tmp_path / "empty.zip", "w").close()
    result = CliRunner().invoke(main, ["demo", option, value])
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert cause in result.stderr
