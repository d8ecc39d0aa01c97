"""From a simulated hole and its assay table to a grade on the simulated handheld's screen."""

import csv
import shlex
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from hw_tests.link.field_camp import link_to
from hw_tests.rig import open_rig
from tests.manual import commands, enter, train
from tests.training.grades.laterite import NM, rocks

import handlens
from handlens.cli.main import main
from handlens.cli.paired import user_keyring
from handlens.formats.holes import read_holes
from handlens.plots import tracks
from handlens_device.controls.keys import Key
from handlens_device.installed_models import InstalledModels
from handlens_device.screen import layout
from handlens_device.settings.sections import Identification, Logging
from handlens_device.simulators.optics import Target

FINE_NM = np.arange(350.0, 2601, 2)


def run(command):
    done = CliRunner().invoke(main, shlex.split(command)[1:], catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.output


def table(path):
    with Path(path).open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def over_the_link(rig, command, status=0):
    with link_to(rig, rig.folder / "secrets") as paired, ThreadPoolExecutor(1) as thread:
        user_keyring().save(paired)
        done = thread.submit(train, command, status)
        while not done.done():
            rig.handheld.serve(0.005)
    rig.handheld.displays.pop()
    return done.result()


def on_screen(rig, monkeypatch):
    """The words that are drawn on the display."""
    drawn, write = [], layout.write
    with monkeypatch.context() as patch:
        patch.setattr(layout, "write", lambda *given, **named: drawn.append(given[2]) or write(*given, **named))
        layout.render(rig.view)
    return drawn


def test_a_hole_and_its_assays_give_a_grade_on_the_handheld_s_screen(site, tmp_path, monkeypatch):
    enter(tmp_path, monkeypatch)
    calibrate, push, *_ = commands("docs/grades.md")
    reflectance, assays = rocks(49, seed=5, axis_nm=FINE_NM, noise=0)
    *core, new_rock = (Target("laterite", FINE_NM, spectrum) for spectrum in reflectance)
    rows = (
        f"DH001,{2 * row},{2 * row + 2},{ni:.2f},{fe:.1f}"
        for row, (ni, fe, _) in enumerate(assays[:48].reshape(24, 2, 3).mean(axis=1))
    )
    Path("assays.csv").write_text("\n".join(["hole_id,from_m,to_m,Ni (%),Fe (%)", *rows]))
    with open_rig(tmp_path) as rig:
        rig.switch_on(logging=Logging(tray_m=100))
        rig.get_ready()
        rig.start_hole()
        rig.scan(*core)
        assert "--include-simulated" in train(calibrate, status=1)
        assert "Matched 48 spectra to 24 assays" in train(f"{calibrate} --include-simulated")
        refusal = over_the_link(rig, f"handlens-train push '{site.path}'", status=1)
        assert 'use handlens-train level, or calibrate with --instrument "ATP' in refusal
        identity = handlens.read_grades("site.grades").identity
        assert f"now uses {identity}" in over_the_link(rig, push)

        rig.switch_on()
        rig.get_ready()
        rig.scan(new_rock)
        stored = rig.store.hole("DH001")[-1].answer
        assert stored.grade_model == identity
        assert stored.grades["Ni"].value == pytest.approx(assays[-1, 0], abs=0.15)
        assert f"Est. Ni {stored.grades['Ni']}" in on_screen(rig, monkeypatch)
        rig.scan("alunite")
        assert "No est. Ni, Fe: unlike the calibration" in on_screen(rig, monkeypatch)

        [installed] = (tmp_path / "models").glob("*.grades")
        installed.write_bytes(installed.read_bytes()[:-99])
        after_damage = InstalledModels(tmp_path, Identification())
        assert (after_damage.identifier.grades, identity in after_damage.problem) == (None, True)
        assert "now uses no grade file" in over_the_link(rig, "handlens-train rollback --grades")
        rig.scan(new_rock)
        assert rig.view.body.answer.grades == {}

        (tmp_path / "usb/stick").mkdir(parents=True)
        shutil.copy("site.grades", tmp_path / "usb/stick")
        rig.menu("Link and models")
        rig.choose("Install a model")
        rig.choose("site.grades")
        assert f"Grades: {identity}" in rig.view.body.text
        rig.menu("Link and models")
        rig.choose("Go back a grade file")
        rig.press(Key.RIGHT)
        assert rig.handheld.models.identifier.grades is None

    assert "49 identified, 0 changed, 2 already done" in run("handlens scans reidentify --grades site.grades")
    run("handlens scans export results.csv")
    exported = [float(row["estimated_Ni"]) for row in table("results.csv")[:48]]
    assert np.sqrt(np.mean((exported - assays[:48, 0]) ** 2)) < 0.25 * assays[:, 0].std()
    run("handlens boundaries scans.sqlite --intervals stored.csv")
    assert [float(row["estimated_Ni"]) for row in table("stored.csv")[:48]] == exported
    run("handlens boundaries scans.sqlite --composite 2 --intervals pairs.csv")
    first = table("pairs.csv")[0]
    assert min(exported[:2]) <= float(first["estimated_Ni"]) <= max(exported[:2])


def test_a_table_of_holes_calibrates_and_gets_grades_in_results_domains_and_its_strip_log(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    reflectance, assays = rocks(48, seed=6)
    order = np.argsort(assays[:, 0]).reshape(16, 3).T.ravel()  # three holes, each richer with depth
    places = [f"RC{row // 16},{row % 16},{row % 16 + 1}" for row in range(48)]
    spectra = (
        ",".join([place, *map("{:.5f}".format, one)]) for place, one in zip(places, reflectance[order], strict=True)
    )
    Path("holes.csv").write_text("\n".join([",".join(["hole_id,from_m,to_m", *map(str, NM)]), *spectra]))
    rows = (f"{place},{ni:.3f}" for place, ni in zip(places, assays[order, 0], strict=True))
    Path("assays.csv").write_text("\n".join(["BHID,FROM,TO,Ni_pct", *rows]))
    assert "validated by hole" in train(
        "handlens-train grades holes.csv --assays assays.csv --columns Ni --out a.grades"
    )

    assert "Estimates, not assays" in run("handlens identify holes.csv --grades a.grades")
    run("handlens identify holes.csv --grades a.grades --out results.csv")
    run("handlens boundaries holes.csv --hole RC1 --grades a.grades --domains d.csv --intervals i.csv --plot log.png")
    of_rows, of_intervals = ([float(row["estimated_Ni"]) for row in table(name)] for name in ("results.csv", "i.csv"))
    np.testing.assert_allclose(of_rows, assays[order, 0], atol=0.2)
    assert of_intervals == pytest.approx(of_rows[16:32], abs=1e-3)
    for domain in table("d.csv"):
        within = of_intervals[round(float(domain["from_m"])) : round(float(domain["to_m"]))]
        assert float(domain["estimated_Ni"]) == pytest.approx(np.mean(within), abs=1e-3)
        assert (domain["estimated_Ni_unit"], domain["grade_model"]) == ("%", handlens.read_grades("a.grades").identity)
    [hole, *_] = read_holes("holes.csv")
    track = tracks.grades(handlens.identify(hole.wavelength_nm, hole.reflectance, grades="a.grades"), hole)["Ni"]
    assert (track.title, track.curves[-1].values.tolist()) == ("Est. Ni", pytest.approx(of_rows[:16], abs=1e-3))
