"""A calibration on simulated samples: what it estimates, what it withholds, and its file."""

import io
import json
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner
from tests.manual import train
from tests.training.grades.laterite import NM, rocks, write_spectra

import handlens
from handlens.calibration.known_whites import DOUBTFUL_WHITE
from handlens.cli.main import main
from handlens.formats.options import ReadOptions
from handlens.grades import estimate
from handlens.grades.estimate import Estimates, Grade, mean_estimates
from handlens.grades.file import parse_grades
from handlens.grades.regression import matern
from handlens.grades.treatments import absorbance_on, squared_distances
from handlens.inference.sealed_zip import checksum_of
from handlens.simulation.band_table import synthesise
from handlens.simulation.water import wetted
from handlens.store.scans import ScanStore
from handlens_training.grades import kernels
from handlens_training.grades.site_scans import read_site_scans
from handlens_training.grades.suggesting import suggest


def nickel(answers):
    return np.array([(one.grades["Ni"].value, one.grades["Ni"].low, one.grades["Ni"].high) for one in answers]).T


def test_new_rocks_are_estimated_within_their_intervals(site):
    reflectance, assays = rocks(200, seed=1)
    answers = handlens.identify(NM, reflectance, grades=site.path)
    value, low, high = nickel(answers)
    assert np.std(value - assays[:, 0]) < 0.2 * assays[:, 0].std()
    assert 0.85 < np.mean((low <= assays[:, 0]) & (assays[:, 0] <= high)) < 0.99
    assert (answers[0].grades["Ni"].unit, answers[0].grade_model) == ("%", site.model.identity)
    assert handlens.Answer.from_dict(json.loads(json.dumps(answers[0].to_dict()))).estimates == answers[0].estimates


def test_an_answer_without_a_grade_file_is_as_it_was():
    saved = handlens.identify(NM, synthesise("talc", NM)).to_dict()
    assert "grades" not in saved
    assert handlens.Answer.from_dict(saved).grades == {}


def test_the_command_and_its_report_say_what_matched_and_what_cannot_be_predicted(site):
    report = site.path.with_suffix(".html").read_text("utf-8")
    for words in ("Matched 60 spectra to 60 assays", "10 spectra have no assay: S60", "validated by hole"):
        assert words in site.said
        assert words in report
    assert "1 assays have no spectrum: &lt;b&gt;OREAS" in report
    assert "The spectra cannot predict Au" in report
    assert [element.name for element in site.model.predictable] == ["Ni", "Fe"]


def test_grades_are_withheld_with_their_reason(site):
    [rock], _ = rocks(1, seed=2)
    for reason, spectrum, options in (
        (estimate.UNLIKE, synthesise("alunite", NM), {}),
        (estimate.WET, wetted(NM, rock, 1.5, 0.9), {}),
        (estimate.BANDS_MISSING, np.where(NM < 1300, np.nan, rock), {}),
        (estimate.SATURATED, rock, {"saturated": True}),
        (estimate.OTHER_INSTRUMENT, rock, {"instrument": "ASD 18001"}),
    ):
        answer = handlens.identify(NM, spectrum, grades=site.model, **options)
        assert answer["grades"] == {"Ni": None, "Fe": None, "Au": None}
        assert answer.estimates.describe_withheld() == [f"Ni, Fe: {reason}"]


def test_another_instrument_is_served_once_it_is_levelled(site, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    other_nm, ((own, assays), (seen, _)) = (
        NM[0] + 5 * np.arange(291),
        (rocks(40, 3, nm) for nm in (NM, NM[0] + 4 + 5 * np.arange(291))),
    )
    other = seen**1.1 * (0.9 + 0.03 * np.sin(other_nm / 90))  # its axis is 4 nm out, too
    write_spectra("own.csv", own[:8])
    write_spectra("few.csv", other[:4], other_nm)
    write_spectra("other.csv", other[:8], other_nm)
    assert handlens.identify(other_nm, other[0], grades=site.model).grades_withheld["Ni"] == estimate.OTHER_INSTRUMENT
    level = f"handlens-train level '{site.path}' --reference own.csv --out both.grades"
    assert "needs 5 samples" in train(f"{level} few.csv", status=1)
    assert "on 8 shared samples" in train(f"{level} other.csv")
    value, low, high = nickel(handlens.identify(other_nm, other[8:], grades="both.grades"))
    assert np.sqrt(np.mean((value - assays[8:, 0]) ** 2)) < 0.1
    own_value, own_low, own_high = nickel(handlens.identify(NM, own[8:], grades="both.grades"))
    assert own_value.tolist() == nickel(handlens.identify(NM, own[8:], grades=site.model))[0].tolist()
    assert np.mean(high - low) > np.mean(own_high - own_low)


def test_stored_estimates_outlast_a_new_answer_and_a_doubtful_white_is_not_calibrated_on(site, tmp_path):
    write_spectra(tmp_path / "chips.csv", rocks(2, seed=7)[0])
    path = tmp_path / "scans.sqlite"
    for command in (
        ["import", tmp_path / "chips.csv", "--grades", site.path],
        ["reidentify", "--again"],
        ["edit", "--number", "2", "--tags", DOUBTFUL_WHITE, "--confirm", "serpentine"],
    ):
        done = CliRunner().invoke(main, ["scans", *map(str, command), "--store", str(path)])
        assert done.exit_code == 0, done.output
    with ScanStore(path) as store:
        for entry in store.entries():
            first, _ = entry.answers
            assert entry.answer.grades["Ni"]
            assert entry.answer.estimates == first.answer.estimates
    scans = read_site_scans([path], ReadOptions(), include_simulated=False)
    assert ([*map(str, scans.scans)], scans.notes) == (["S0"], ["Left out 1 spectra: tagged doubtful white."])


def test_a_new_kind_of_rock_is_suggested_once_and_before_those_that_are_known(site):
    known, _ = rocks(20, seed=4)
    new = 0.7 * known[:5] + 0.3 * synthesise("talc", NM) * np.linspace(0.99, 1, 5)[:, None]
    absorbance = absorbance_on(site.model.grid_nm, NM, np.r_[known, new])
    first, *others = suggest(site.model, absorbance, [*map(str, range(20)), *["talc"] * 5], 4)
    assert first >= 20 > max(others)


def test_a_fit_through_anchors_agrees_with_the_exact_one():
    rng = np.random.default_rng(0)
    points = rng.normal(0, 0.2, (300, 2))
    target, kernel = np.sin(4 * points[:, 0]), matern(squared_distances(points, points))
    exact = kernel @ np.linalg.solve(kernel + 0.01 * np.eye(300), target)
    weights, offset = kernels._weights_of_anchors(points, points[:150], 0.01, target)
    through_anchors = kernel[:, :150] @ weights + offset
    assert np.sqrt(np.mean((through_anchors - exact) ** 2)) < 0.02 * target.std()


def test_a_file_that_is_damaged_or_later_is_refused(site):
    good = site.path.read_bytes()

    def changed(change, sealed=True):
        with zipfile.ZipFile(io.BytesIO(good)) as old, zipfile.ZipFile(content := io.BytesIO(), "w") as new:
            manifest, numbers = json.loads(old.read("grades.json")), old.read("numbers.bin")
            checksum = manifest.pop("sha256")
            change(manifest)
            manifest["sha256"] = checksum_of(manifest, numbers) if sealed else checksum
            new.writestr("grades.json", json.dumps(manifest))
            new.writestr("numbers.bin", numbers)
        return content.getvalue()

    for cause, content in (
        ("not a zip", good[:-50]),
        ("checksum", changed(lambda file: file["model"]["elements"][0].update(unit="ppm"), sealed=False)),
        ("later release", changed(lambda file: file.update(format_version=2))),
        ("smaller than requested", changed(lambda file: file["model"]["grid_nm"].update(shape=[10**12]))),
        ("names are malformed", changed(lambda file: file["model"].update(name="\x1b[2J"))),
        ("gives another Ni", changed(lambda file: file["model"]["elements"][0]["regressions"][0].update(offset=9))),
    ):
        with pytest.raises(handlens.BundleError, match=cause):
            parse_grades(io.BytesIO(content), "site.grades")


def test_a_mean_of_estimates_goes_by_length_and_needs_half_of_it():
    one, three = (Estimates({"Ni": Grade(value, value - 1, value + 1, "%")}, {}, "a") for value in (1, 3))
    wet = Estimates({"Ni": None}, {"Ni": estimate.WET}, "a")
    assert mean_estimates([one, three, wet], [1, 3, 2]).grades == {"Ni": Grade(2.5, 1.5, 3.5, "%")}
    assert mean_estimates([one, wet], [1, 2]) == wet
    rich = Estimates({"Ni": None}, {"Ni": estimate.BEYOND_THE_ASSAYS}, "a")
    assert (mean_estimates([one, rich], [3, 1]), mean_estimates([one, rich], [30, 1])) == (rich, one)
    assert mean_estimates([one, one, replace(three, model="b")]) == one
