"""`convert`, `identify` with files of results, and `scans import` and `export`, read back by other readers."""

import csv
import io
import json
import subprocess
import sys
from datetime import UTC, datetime

import numpy as np
import pytest
from click.testing import CliRunner
from spectral.io import envi

import handlens
from handlens.cli.main import main
from handlens.errors import InputError
from handlens.exports.results import INDICES
from handlens.exports.scans import export_results, export_scans
from handlens.identification.scalars import found
from handlens.simulation.band_table import synthesise
from handlens.spectra.place import Place
from handlens.store.scans import ScanStore

NM = np.arange(1000.0, 2501, 5)
ROCKS = np.round([synthesise("kaolinite", NM), synthesise("muscovite", NM)], 5)
NAMES = ["=1+1", "vein, {late}"]


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def save(path, rows):
    path.parent.mkdir(exist_ok=True)
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path


def save_one(path, values=ROCKS[0], axis_nm=NM):
    return save(path, [["nm", "reflectance"], *zip(axis_nm, values, strict=True)])


def table(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


@pytest.fixture
def chips(tmp_path):
    return save(
        tmp_path / "chips.csv",
        [
            ["sample", "hole", "depth", "lat", "lon", "date", "note", *NM[::-1] / 1000],
            [NAMES[0], "RC1", 0.5, -23.88, 116.14, "2024-02-01 09:30", "@risk", *100 * ROCKS[0, ::-1]],
            [NAMES[1], "RC1", 1.5, "", "", "", "", *100 * ROCKS[1, ::-1]],
        ],
    )


def test_convert_prints_ascending_wavelengths_then_a_column_per_spectrum(chips):
    done = run("convert", chips, "--to", "csv")
    header, *body = done.stdout.splitlines()
    assert (done.exit_code, done.stderr, header) == (0, "", 'wavelength_nm,\'=1+1,"vein, {late}"')
    assert np.loadtxt(body, delimiter=",") == pytest.approx(np.c_[NM, ROCKS.T])


@pytest.mark.parametrize("kind", ["csv", "rows"])
def test_what_convert_writes_reads_back_the_same(chips, tmp_path, kind):
    run("convert", chips, "--to", kind, "--out", tmp_path / "out.csv")
    before, after = handlens.read(chips), handlens.read(tmp_path / "out.csv")
    assert (after.ids, after.reflectance) == (tuple(NAMES), pytest.approx(ROCKS))
    assert (after.details == before.details) == (kind == "rows")


def test_spectral_python_reads_the_envi_library(chips, tmp_path):
    assert run("convert", chips, "--out", tmp_path / "lib.sli").exit_code == 0
    library = envi.open(tmp_path / "lib.hdr")
    assert (library.names, library.bands.centers) == (["=1+1", "vein; (late)"], NM.tolist())
    assert library.spectra == pytest.approx(ROCKS)


def test_thousands_of_spectra_are_turned_into_columns_in_order(tmp_path):
    values = np.random.default_rng(0).uniform(0.1, 0.9, (2500, 8)).round(3)
    values[1500, 3] = np.nan
    path = save(tmp_path / "many.csv", [["id", *NM[::40]], *([f"s{n}", *row] for n, row in enumerate(values))])
    header, *body = run("convert", path).stdout.splitlines()
    assert header.split(",")[1:] == [f"s{n}" for n in range(2500)]
    np.testing.assert_array_equal(np.loadtxt(body, delimiter=",")[:, 1:].T, values)


def test_a_folder_is_read_in_order_and_a_bad_file_is_reported_without_stopping_it(tmp_path):
    for name in ("chip10.csv", "chip2.txt", "more/chip1.csv"):
        save_one(tmp_path / name)
    (tmp_path / "chip3.asd").write_bytes(b"as7" + bytes(100))
    (tmp_path / "notes.txt").write_text("Windy.\n")
    for name in ("tray.jpg", "._chip2.txt"):
        (tmp_path / name).write_bytes(b"\xff\xd8\0")
    done = run("identify", tmp_path, "--json")
    assert [json.loads(line)["id"] for line in done.stdout.splitlines()] == ["chip2", "chip10", "chip1"]
    bad, notes = done.stderr.splitlines()
    assert (done.exit_code, "chip3.asd: the ASD file is cut off" in bad, notes[:7]) == (1, True, "Skipped")
    (tmp_path / "chip3.asd").unlink()
    for _ in range(2):  # its own output is not read the second time
        assert run("convert", tmp_path, "--out", tmp_path / "all.csv", "--overwrite").exit_code == 0
    assert handlens.read(tmp_path / "all.csv").ids == ("chip2", "chip10", "chip1")


def test_a_folder_without_spectra_is_an_error(tmp_path):
    (tmp_path / "notes.txt").write_text("Windy.\n")
    done = run("convert", tmp_path)
    assert (done.exit_code, done.stdout) == (1, "")
    assert "holds no spectrum files" in done.stderr


def test_different_grids_are_joined_without_inventing_values(tmp_path):
    short_nm = np.arange(1302.0, 1700, 8)
    done = run("convert", save_one(tmp_path / "a.csv"), save_one(tmp_path / "b.csv", short_nm / 4000, short_nm))
    axis_nm, a, b = np.loadtxt(done.stdout.splitlines()[1:], delimiter=",").T
    inside = (short_nm[0] < NM) & (short_nm[-1] > NM)
    assert "interpolated to every 5 nm" in done.stderr
    assert (axis_nm, a, b[inside]) == (pytest.approx(NM), pytest.approx(ROCKS[0]), pytest.approx(NM[inside] / 4000))
    assert np.isnan(b[~inside]).all()


def test_a_file_that_fails_far_down_leaves_nothing_of_itself(tmp_path, monkeypatch):
    monkeypatch.setattr("handlens.formats.tables.layout.CHARACTERS_PER_BLOCK", 2000)
    bad = save(tmp_path / "bad.csv", [["id", *NM[::30]], *[["s", *ROCKS[0, ::30]]] * 400, ["t", 0.5, "oops"]])
    done = run("convert", bad, save_one(tmp_path / "good.csv"))
    assert (done.exit_code, done.stdout.partition("\n")[0]) == (1, "wavelength_nm,good")
    assert run("convert", bad, "--out", tmp_path / "out.sli").exit_code == 1
    assert sorted(path.name for path in tmp_path.iterdir()) == ["bad.csv", "good.csv"]


@pytest.mark.parametrize(("command", "name"), [("convert", "o.csv"), ("convert", "o.hdr"), ("identify", "o.jsonl")])
def test_nothing_is_overwritten_unasked_and_an_input_never(chips, tmp_path, command, name):
    (tmp_path / name).write_text("mine")
    assert "--overwrite" in run(command, chips, "--out", tmp_path / name.replace("hdr", "sli")).stderr
    assert (tmp_path / name).read_text() == "mine"
    assert "also an input" in run(command, chips, "--out", chips, "--overwrite").stderr


def test_results_keep_places_and_text_stays_text(chips, tmp_path):
    first, second = table(run("identify", chips, "--csv").stdout)
    expected = {"id": "'=1+1", "note": "'@risk", "latitude_deg": "-23.88", "from_m": "0.5", "mineral_1": "kaolinite"}
    assert expected.items() <= first.items()
    assert float(second["index_2200W"]) == pytest.approx(2197, abs=1)
    run("identify", chips, "--out", tmp_path / "map.geojson")
    (feature,) = json.loads((tmp_path / "map.geojson").read_text())["features"]
    assert feature["geometry"] == {"type": "Point", "coordinates": [116.14, -23.88]}
    assert (feature["properties"]["id"], feature["properties"]["taken_at"]) == ("=1+1", "2024-02-01T09:30:00")
    done = run("identify", save_one(tmp_path / "a.csv"), "--out", tmp_path / "none.geojson")
    assert (done.exit_code, (tmp_path / "none.geojson").exists()) == (1, False)


def test_the_users_own_columns_and_marks_reach_results_and_rows(tmp_path):
    header = ["Sample", "Easting", "Au (ppm)", "status", "RL", "role", *NM]
    first = save(tmp_path / "a.csv", [header, ["007", 412000.5, -0.01, "=A1", 310, "duplicate", *ROCKS[0]]])
    second = save(tmp_path / "b.csv", [["id", "Cu", "Cu", *NM], ["x [discarded]", "<5", 7, *ROCKS[1]]])
    expected = {"id": "007", "Easting": "412000.5", "Au (ppm)": "-0.01", "input_status": "'=A1", "RL": "310", "Cu": ""}
    upper, lower = table(run("identify", first, second, "--csv").stdout)
    assert (expected | {"status": "identified", "set_aside": "duplicate"}).items() <= upper.items()
    assert (lower["Cu"], lower["Cu (2)"], lower["Easting"]) == ("<5", "7", "")
    assert json.loads(run("identify", second, "--json").stdout)["columns"] == {"Cu": "<5", "Cu (2)": "7"}
    run("convert", first, second, "--to", "rows", "--out", tmp_path / "rows.csv")
    again = handlens.read(tmp_path / "rows.csv")
    assert (again.ids, [details.set_aside for details in again.details]) == (("007", "x"), ["duplicate", "discarded"])
    assert again.details[0].columns == (*handlens.read(first).details[0].columns, ("Cu", ""), ("Cu (2)", ""))


def test_the_table_of_results_has_a_column_for_every_index():
    assert {f"{band}W" for bands in found._BANDS_OF.values() for band in bands} <= set(INDICES)


@pytest.mark.parametrize(("error", "status"), [("0, 0", "identified"), ("0, 1", "identified"), ("4, 0", "saturated")])
def test_saturation_that_a_file_reports_is_heeded(tmp_path, error, status):
    body = "".join(f"{nm} {nm} {nm * value} {100 * value}\n" for nm, value in zip(NM, ROCKS[0], strict=True))
    (path := tmp_path / "a.sig").write_text(f"/*** Spectra Vista SIG Data ***/\nerror= {error}\ndata=\n{body}")
    assert json.loads(run("identify", path, "--json").stdout)["status"] == status
    run("scans", "import", path, "--store", tmp_path / "s.sqlite")
    with ScanStore(tmp_path / "s.sqlite") as store:
        assert store.newest().answers[0].answer["status"] == status


def test_import_keeps_names_depths_positions_and_times_and_is_safe_to_repeat(chips, tmp_path):
    arguments = ["--store", tmp_path / "s.sqlite", "--utc-offset", 8, "--tag", "old"]
    assert run("scans", "import", chips, *arguments).stdout.startswith("2 imported, 0 already")
    assert run("scans", "import", chips.rename(tmp_path / "copy.csv"), *arguments).stdout.startswith("0 imported, 2")
    with ScanStore(tmp_path / "s.sqlite") as store:
        first, second = store.scans()
    assert (first.place, second.place) == (Place(NAMES[0], "RC1", 0, 1), Place(NAMES[1], "RC1", 1, 2))
    assert (first.taken_at, first.position.longitude_deg) == (datetime(2024, 2, 1, 1, 30, tzinfo=UTC), 116.14)
    assert (first.note, first.tags) == ("@risk\nImported from chips.csv.", ("old",))
    assert first.measurement.reflectance == pytest.approx(ROCKS[0])
    assert second.answers[0].answer["minerals"][0]["group"] == "white mica"


def test_import_takes_nothing_from_a_file_until_its_dates_are_settled(chips, tmp_path):
    chips.write_text(chips.read_text().replace("2024-02-01", "01/02/2024"))
    done = run("scans", "import", chips, "--store", tmp_path / "s.sqlite")
    assert (done.exit_code, done.stdout[:10], "--dates day-first" in done.stderr) == (1, "0 imported", True)
    assert run("scans", "import", chips, "--store", tmp_path / "s.sqlite", "--dates", "day-first").exit_code == 0


def test_an_imported_folder_is_a_hole_by_its_table_of_depths(tmp_path):
    for row in range(12):
        save_one(tmp_path / "RC7" / f"s{row}.csv", ROCKS[int(row >= 5)] * (1 - row / 1000))
    save(tmp_path / "RC7/depths.csv", [["file", "depth"], *([f"s{row}", row + 0.5] for row in range(12))])
    run("scans", "import", tmp_path / "RC7", "--store", tmp_path / "s.sqlite")
    with ScanStore(tmp_path / "s.sqlite") as store:
        assert [(scan.place.from_m, scan.place.to_m) for scan in store.hole("RC7")] == [(n, n + 1) for n in range(12)]
    hole = json.loads(run("boundaries", tmp_path / "s.sqlite", "--json", "--no-minerals").stdout)
    assert (hole["id"], [contact["depth_m"] for contact in hole["boundaries"]]) == ("RC7", [5])


def test_stored_scans_are_exported_in_every_form_with_their_labels(chips, tmp_path):
    chips.write_text(chips.read_text().replace("=1+1", "=1+1 [SIMULATED]"))
    run("scans", "import", chips, "--store", path := tmp_path / "s.sqlite")
    with ScanStore(path) as store:
        store.edit(store.newest().id, tags=["-80 mesh", "assay"], confirmed=["illite"], note="=cmd")
    for name, options in {
        "r.csv": [],
        "r.jsonl": [],
        "r.geojson": [],
        "l.sli": [],
        "s.csv": ["--to", "spectra"],
    }.items():
        assert run("scans", "export", tmp_path / name, "--store", path, *options).exit_code == 0
    first, second = table((tmp_path / "r.csv").read_text())
    assert (first["name"], first["simulated"], first["mineral_1"], first["to_m"]) == ("'=1+1", "yes", "kaolinite", "1")
    assert (second["tags"], second["confirmed"], second["note"]) == ("'-80 mesh; assay", "illite", "'=cmd")
    assert json.loads((tmp_path / "r.jsonl").read_text().splitlines()[1])["tags"] == ["-80 mesh", "assay"]
    (feature,) = json.loads((tmp_path / "r.geojson").read_text())["features"]
    assert feature["properties"]["simulated"] is True
    library = envi.open(tmp_path / "l.hdr")
    assert (library.names[0], library.spectra) == ("RC1 0-1 m #1 [SIMULATED]", pytest.approx(ROCKS))
    assert [details.simulated for details in handlens.read(tmp_path / "s.csv").details] == [True, False]
    assert "also an input" in run("scans", "export", path, "--to", "jsonl", "--store", path, "--overwrite").stderr


@pytest.mark.parametrize("kind", ["results", "jsonl", "geojson", "spectra", "rows", "envi"])
def test_an_export_of_nothing_leaves_no_file(tmp_path, kind):
    export = export_results if kind in ("results", "jsonl", "geojson") else export_scans
    with ScanStore(tmp_path / "scans.sqlite") as store, pytest.raises(InputError, match="no scans"):
        export(store, [], tmp_path / "out" / "out.sli", kind)
    assert not list((tmp_path / "out").iterdir())


def test_the_tablets_export_and_a_plain_table_load_no_more_than_they_need(chips):
    code = """import sys, handlens
handlens.read(sys.argv[1])
print('scipy' in sys.modules)
import handlens.exports.scans
print({'click', 'tqdm', 'python_calamine', 'ai_edge_litert'} & set(sys.modules))"""
    done = subprocess.run([sys.executable, "-c", code, chips], capture_output=True, text=True, check=True)
    assert done.stdout.splitlines() == ["False", "set()"]


def test_convert_gives_one_curve_through_overlapping_detectors_unless_asked_for_both(tmp_path):
    bands = zip([980, 990, 1000, 1010, 985, 992, 1002, 1012], [40] * 4 + [44] * 4, strict=True)
    body = "".join(f"{nm} {nm} 1 {percent}\n" for nm, percent in bands)
    (path := tmp_path / "a.sig").write_text(f"/*** Spectra Vista SIG Data ***/\ndata=\n{body}")

    def values(*options):
        return [float(row["a"]) for row in table(run("convert", path, *options).stdout)]

    assert values() == [0.4] * 4 + [0.44] * 4
    assert values("--keep-overlaps") == [0.4, 0.44] * 4
    assert values("--keep-overlaps", "--step-nm", 1) == sorted(values("--keep-overlaps", "--step-nm", 1))


@pytest.mark.parametrize(("kind", "name"), [("csv", "out.csv"), ("rows", "out.csv"), ("envi", "out.sli")])
@pytest.mark.parametrize("error", [0, 1, 4])
def test_a_converted_file_is_identified_like_the_original(tmp_path, error, kind, name):
    detectors = [np.arange(350, 1012, 1.5), np.arange(970.2, 1912, 3.8), np.arange(1890.1, 2510, 2.6)]
    body = "".join(
        f"{nm:.1f} {nm:.1f} 1 {value:.2f}\n"
        for axis_nm, percent in zip(detectors, (100, 108, 96), strict=True)
        for nm, value in zip(axis_nm, percent * synthesise("kaolinite", axis_nm), strict=True)
    )
    (path := tmp_path / "a.sig").write_text(f"/*** Spectra Vista SIG Data ***/\nerror= 0, {error}\ndata=\n{body}")
    run("convert", path, "--to", kind, "--out", tmp_path / name)
    before, after = map(json.loads, run("identify", path, tmp_path / name, "--json").stdout.splitlines())
    assert (after["id"], after["status"]) == ("a", "saturated" if error == 4 else "identified")
    assert (after["status"], after["notes"]) == (before["status"], before["notes"])
    assert after["scores"] == pytest.approx(before["scores"], abs=0.01)


@pytest.mark.parametrize(
    "arguments", [("x.xlsx", "--to", "rows"), ("x.sli", "--to", "results"), ("x.csv", "--to", "geojson")]
)
def test_a_file_is_not_written_under_the_name_of_another_kind(tmp_path, chips, arguments):
    run("scans", "import", chips, "--store", store := tmp_path / "s.sqlite")
    result = run("scans", "export", out := tmp_path / arguments[0], *arguments[1:], "--store", store)
    assert (result.exit_code, out.exists()) == (1, False)
    assert "end the name in" in result.stderr


def test_an_export_says_that_it_interpolates(tmp_path, chips):
    other = save_one(tmp_path / "other.csv", ROCKS[0, ::2], NM[::2])
    run("scans", "import", chips, other, "--store", store := tmp_path / "s.sqlite")
    assert "interpolated to every 5 nm" in run("scans", "export", tmp_path / "x.sli", "--store", store).stderr


def test_text_after_a_semicolon_is_no_formula_where_that_parts_the_cells(tmp_path):
    path = save(tmp_path / "a.csv", [["nm", "vein;=1+1"], *zip(NM, ROCKS[0], strict=True)])
    run("convert", path, "--out", out := tmp_path / "out.csv")
    assert ";=" not in out.read_text()
    assert handlens.read(out).ids == ("vein;=1+1",)
