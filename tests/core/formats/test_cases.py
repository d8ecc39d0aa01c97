"""Synthetic files that were once misread or refused, each with its right value."""

import json
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import handlens
from handlens.cli.main import main
from handlens.formats.holes.geology_log import read_geology_log
from handlens.holes.intervals import DEEPEST_M

CASES = Path(__file__).with_name("cases")


@pytest.mark.parametrize(
    ("name", "bands", "at_2200_nm"),
    [
        ("jcamp_rows_as_columns.jdx", 600, {"chip 3": 0.35723}),
        ("names_from_wrong_place.csv", 301, {"north_wall": 0.35723, "sill": 0.32576, "vein": 0.61677}),
        ("deviation_read_as_spectrum.txt", 301, {"Pit 4 mean": 0.32576}),
        ("relab_footer_refused.tab", 301, {"relab_footer_refused": 0.35723}),
        ("wavelength_column_per_spectrum.txt", 376, {"first": 0.35723, "second": 0.32576}),
        ("not_utf8.csv", 301, {"Échantillon 1": 0.35723}),
    ],
)
def test_spectra(name, bands, at_2200_nm):
    spectra = handlens.read(CASES / name)
    (band,) = np.flatnonzero(spectra.wavelength_nm == 2200)
    assert spectra.wavelength_nm.size == bands
    assert dict(zip(spectra.ids, spectra.reflectance[:, band], strict=True)) == pytest.approx(at_2200_nm, abs=1e-6)
    assert not any(details.warnings for details in spectra.details)


@pytest.mark.parametrize(
    ("name", "contacts_m"),
    [
        ("hole_column_not_recognised.csv", {"P1": [12, 24], "P2": [6, 24]}),
        ("depth_unit_above_header.csv", {"depth_unit_above_header": [18.288, 36.576]}),
        ("interval_in_one_cell.csv", {"interval_in_one_cell": [12, 24]}),
    ],
)
def test_holes(name, contacts_m):
    done = CliRunner().invoke(main, ["boundaries", str(CASES / name), "--json", "--no-minerals"])
    holes = map(json.loads, done.stdout.splitlines())
    assert {hole["id"]: [contact["depth_m"] for contact in hole["boundaries"]] for hole in holes} == contacts_m


@pytest.mark.parametrize(
    ("name", "bases_m"),
    [
        ("log_hole_column_not_recognised.csv", {"clay": 12, "schist": 36}),
        ("depth_unit_above_header.log.csv", {"clay": 12.192, "schist": 54.864}),
        ("log_layout_refused.csv", {"clay": 12, "schist": 24, "marble": DEEPEST_M}),
    ],
)
def test_logs(name, bases_m):
    units = [unit for unit in read_geology_log(CASES / name) if unit.hole in (None, "H1")]
    assert {unit.label: unit.to_m for unit in units} == pytest.approx(bases_m)


def test_a_log_whose_last_unit_has_no_end_is_drawn(tmp_path):
    files = [CASES / "hole_for_logs.csv", "--log", CASES / "log_layout_refused.csv", "--plot", tmp_path / "log.png"]
    done = CliRunner().invoke(main, ["boundaries", *map(str, files), "--no-minerals"], catch_exceptions=False)
    assert done.exit_code == 0
    assert (tmp_path / "log.png").read_bytes().startswith(b"\x89PNG")


def test_a_blank_asd_file_is_read_as_stored_and_declined():
    spectra = handlens.read(path := CASES / "blank_asd_called_counts.asd")
    assert spectra.reflectance[0].tolist() == np.frombuffer(path.read_bytes(), "<f4", offset=484).tolist()
    assert handlens.identify(spectra)[0].status == "too_dark"
