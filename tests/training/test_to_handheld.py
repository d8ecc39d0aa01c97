"""The commands of docs/training.md. They take a new mineral from a simulated handheld's scans to its screen."""

import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from hw_tests.link.terminal import TerminalHandheld
from tests.manual import commands, enter_with_usgs, in_a_shell, shortened, train

import handlens
from handlens.cli.paired import user_keyring
from handlens.identification.identifier import Identifier
from handlens.link.client import Client
from handlens.link.pairing import pair
from handlens.link.sync import sync
from handlens.plots.answer import plot_answers
from handlens.simulation.band_table import band_shapes, synthesise
from handlens.store.answering import identify_scan
from handlens.store.scans import ScanStore
from handlens_device.screen.layout import render
from handlens_device.screen.view import View
from handlens_device.simulators import targets
from handlens_device.simulators.bench import simulated_instrument, typical_optics
from handlens_device.simulators.optics import Target
from handlens_training import band_fitting
from handlens_training.recipes.reading import load_recipe

NM = np.arange(350.0, 2501)
SHORT_RUN = """
name = "laterite"
examples = 100_000
only = ["calcite", "chlorite", "goethite", "gypsum", "kaolinite", "nontronite", "serpentine", "talc"]

[optimiser]
epochs = 4
batch_size = 128
learning_rate = 0.002
"""


def garnierite(rng):
    """Made up: nickel's broad band, with water and hydroxyl bands. Each specimen differs."""
    centre_nm, fwhm_nm, depth = np.array(
        [(1130, 380, 0.55), (1396, 28, 0.22), (1915, 90, 0.3), (2130, 60, 0.07), (2322, 36, 0.2), (2400, 34, 0.12)]
    ).T
    bands = band_shapes(NM, centre_nm + rng.normal(0, 1.5, 6), fwhm_nm) @ (depth * rng.lognormal(0, 0.2, 6))
    return Target("garnierite", NM, rng.uniform(0.4, 0.7) * np.exp(-bands))


@contextmanager
def handheld_with_optics(folder):
    """The firmware in its own process, on an instrument whose probe the test holds."""
    with simulated_instrument("optosky", typical_optics("optosky"), np.random.default_rng(0)) as instrument:
        (folder / "settings.toml").write_text(
            f'[instrument]\nport = "{instrument.port}"\nsimulated = true\n'
            "[measurement]\nwarm_up_s = 0\nlamp_settle_s = 0\nsample_averages = 4\nreference_averages = 8\n"
        )
        command = [sys.executable, "-X", "utf8", "-m", "handlens.cli", "run", "--terminal"]
        command += [f"--settings={folder / 'settings.toml'}", f"--data={folder / 'data'}", "--listen=127.0.0.1:0"]
        pipe = subprocess.PIPE
        with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT, encoding="utf-8") as process:
            handheld = TerminalHandheld(process)
            try:
                handheld.await_line("^> ")
                handheld.open_pairing()
                yield handheld, instrument.optics
            finally:
                handheld.stop()


def write_labelled_chips(rng):
    """One rock of each mineral, so that none is held out."""
    talc, gypsum = (0.8 * synthesise(mineral, NM) + rng.normal(0, 1e-3, NM.size) for mineral in ("talc", "gypsum"))
    columns = np.column_stack([NM, talc, gypsum, garnierite(rng).reflectance])
    np.savetxt("chips.csv", columns, "%.5f", ",", header="wavelength_nm,a,b,unlabelled", comments="")
    Path("labels.csv").write_text("file,spectrum,mineral,specimen\nchips.csv,a,talc,A\nchips.csv,b,gypsum,B\n")


def test_a_new_mineral_goes_from_confirmed_scans_to_the_handheld_s_screen(usgs_zip, tmp_path, monkeypatch):
    # The manual's test of the link runs the pairing.
    fit, evaluate, identify, _pair, push, rollback, instrument = commands("docs/training.md")
    enter_with_usgs(tmp_path, monkeypatch, usgs_zip)
    write_labelled_chips(np.random.default_rng(1))
    rng = np.random.default_rng(0)
    with handheld_with_optics(tmp_path) as (handheld, optics), ScanStore("scans.sqlite") as tablet:
        user_keyring().save(paired := pair(handheld.address, handheld.code, "Workstation"))
        handheld.await_line("^Paired")
        with Client(paired) as client:

            def under_the_probe(target, command=client.scan):
                optics.place(target)
                return command()

            under_the_probe(targets.white_panel(), client.take_references)
            under_the_probe(targets.mylar_on_white(), client.check_wavelengths)
            under_the_probe(targets.white_panel(), client.take_references)
            before = [under_the_probe(garnierite(rng)) for _ in range(8)]
            assert not any("garnierite" in state.text.lower() for state in before)
            sync(client, tablet)
            for state in before:
                tablet.edit(state.last_scan, confirmed=["Garnierite"])

            fit = shortened(fit, SHORT_RUN) + " --scans scans.sqlite"
            assert "simulated" in train(fit, status=1)
            said = train(f"{fit} --instrument scans.sqlite --include-simulated")
            assert "garnierite: 6 of your specimens to learn from, 2 held out" in said
            assert "talc: 1 of your specimens to learn from, 0 held out" in said
            said = train(f"{evaluate} --scans scans.sqlite --include-simulated")
            assert re.search(r"2 specimens.*This model +100%.*Current model +0%.*6 simulated scans", said, re.DOTALL)
            assert re.search(r"unlabelled\s+garnierite", in_a_shell(identify))
            assert "now uses laterite@" in train(push)

            after = under_the_probe(garnierite(rng))
            assert after.text.lower().startswith("garnierite")
            handheld.await_line("(?i)garnierite")
            for mineral in ("talc", "kaolinite"):
                assert under_the_probe(targets.synthetic(mineral)).text.lower().startswith(mineral)
            assert "now uses field@" in train(rollback)
            sync(client, tablet)
        scan = tablet.scan(after.last_scan)
    stored = scan.answers[-1].answer
    assert [(mineral["name"], mineral["group"]) for mineral in stored["minerals"]] == [("garnierite", "garnierite")]
    assert any(abs(band["position_nm"] - 2322) < 6 for band in stored["evidence"])
    result = identify_scan(Identifier(handlens.load_model("nickel.bundle"), minerals=["garnierite"]), scan)
    plot_answers([result.answer], tmp_path / "answer.png")
    render(View(result, "Scan")).save(tmp_path / "screen.png")
    assert result.answer.minerals[0].name == "garnierite"
    Path("mine.toml").write_text('base = "deposit"')
    in_a_shell(f"{instrument} --include-simulated")
    fitted_to = handlens.load_model("nickel.bundle").bundle.training["recipe"]["instrument"]
    assert load_recipe("mine.toml").instrument.fwhm_nm == fitted_to["fwhm_nm"]


def test_the_band_table_is_made_again_from_usgs(usgs_zip, tmp_path, monkeypatch):
    enter_with_usgs(tmp_path, monkeypatch, usgs_zip)
    monkeypatch.setattr(band_fitting, "SOURCES", {"gibbsite": band_fitting.SOURCES["gibbsite"]})
    train(commands("docs/training-reference.md")[-1])
    bands = np.loadtxt("core/handlens/simulation/bands.csv", delimiter=",", skiprows=2, usecols=(1, 2, 3))
    swir_nm = NM[NM > 1300]
    curve = np.exp(-band_shapes(swir_nm, bands[:, 0], bands[:, 1]) @ bands[:, 2])
    assert curve == pytest.approx(synthesise("gibbsite", swir_nm), abs=0.02)
