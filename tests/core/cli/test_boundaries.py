"""Reading holes, and the command with everything that it writes."""

import csv
import json
import os
import subprocess
import sys
from datetime import UTC, datetime

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.backends.backend_pdf import PdfPages

import handlens
from handlens.calibration.measurement import Measurement
from handlens.calibration.reading import Instrument, Reading
from handlens.calibration.references import References
from handlens.calibration.wavelength import WavelengthCalibration
from handlens.cli.main import main
from handlens.errors import InputError
from handlens.exports.holes import interval_rows, write_table
from handlens.files import whole_file
from handlens.formats.holes import read_holes
from handlens.formats.holes.geology_log import read_geology_log
from handlens.formats.tables import layout
from handlens.holes.hole import make_hole
from handlens.holes.log import log_hole
from handlens.holes.scan import scan_hole
from handlens.simulation.band_table import synthesise
from handlens.spectra.place import Place, Role
from handlens.store.scans import ScanStore

NM = np.arange(1300.0, 2500.0, 6)
ROCKS = np.repeat([synthesise("kaolinite", NM), synthesise("muscovite", NM)], [7, 9], axis=0)
SPECTRA = (0.8 * ROCKS + np.random.default_rng(0).normal(0, 0.001, ROCKS.shape)).round(4)
BANDS = ",".join(f"{nm:g}" for nm in NM)


def table(header="from_m,to_m", cells=lambda row: f"{row},{row + 1}", spectra=SPECTRA):
    rows = [f"{cells(row)},{','.join(map(str, spectrum))}" for row, spectrum in enumerate(spectra)]
    return "\n".join([f"{header},{BANDS}", *rows]) + "\n"


def save(path, text):
    path.write_text(text, encoding="utf-8")
    return path


def save_spectrum(path, wavelength_nm, reflectance):
    np.savetxt(path, np.c_[wavelength_nm, reflectance], delimiter=",", header="wavelength_nm,reflectance", comments="")


def run(*arguments):
    return CliRunner().invoke(main, ["boundaries", *map(str, arguments)], catch_exceptions=False)


def contacts(result):
    lines = map(json.loads, result.stdout.splitlines())
    return {line["id"]: [contact["depth_m"] for contact in line["boundaries"]] for line in lines}


def read_rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def hole(tmp_path):
    return save(tmp_path / "RC1.csv", table())


@pytest.mark.parametrize(
    "text",
    [
        table("depth_m", lambda row: row + 0.5),
        table("Sample,To (m),From (m)", lambda row: f"S{row},{row + 1},{row}"),
        table("DEPTH_FROM_CM,DEPTH_TO_CM", lambda row: f"{row * 100},{row * 100 + 100}"),
        table("from_ft,to_ft", lambda row: f"{row / 0.3048},{(row + 1) / 0.3048}"),
        table("from,to", lambda row: f"{row} m,{row + 1}m"),
        table("From (ft),To", lambda row: f"{row / 0.3048},{(row + 1) / 0.3048}"),
        table("from,to", lambda row: f"{row * 100},{row * 100 + 100}").replace("\n", "\n(cm),(cm),nm\n", 1),
        table("from,to,Units", lambda row: f"{row / 0.3048},{(row + 1) / 0.3048},ft"),
        table("from_m,to_m,Units", lambda row: f"{row},{row + 1},ft"),
        table("From ('),To (')", lambda row: f"{row / 0.3048},{(row + 1) / 0.3048}"),
        table("DDH,from,to", lambda row: f"RC1,{row},{row + 1}"),
        table("sample,from,to", lambda row: f"{'#N/A' if row % 2 else row},{row},{row + 1}"),
        table("from,to,Min1,D2200", lambda row: f"{row},{row + 1},kaolinite,0.2"),
        table("from,to,Min1,D2200", lambda row: f"{row},{row + 1},kaolinite,0.2").replace(
            BANDS, "X" + BANDS.replace(",", ",X")
        ),
        "Hole,RC1,Depth,16\n# depth, in metres\n" + table(),
        table(spectra=SPECTRA * 100),
        table().replace(",", ";").replace(".", ","),
        "\ufeffHole RC1\nDepth,16 m\n\n" + table() + "\nLogged on Monday\n",
        table() + "Mean,," + ",".join(map(str, SPECTRA[0])) + "\nCount,16\n",
        table().replace("\n", "\nm,m" + ",-" * NM.size + "\n", 1),
        table() + "NA,NA" + ",NA" * NM.size + "\n",
        table("sample,from,to", lambda row: f"#{row},{row},{row + 1}"),
        table("hole,from,to", lambda row: f"RC1,{row},{row + 1}").replace("\nRC1,3,", "\n# rods changed, 3\nRC1,3,"),
        "from,to,wavelength,reflectance\n"
        + "".join(f"{row},{row + 1},{NM[band]},{value}\n" for (row, band), value in np.ndenumerate(SPECTRA)),
    ],
)
def test_tables_as_people_save_them(tmp_path, text):
    (found,) = read_holes(save(tmp_path / "RC1.csv", text))
    assert (found.name, found.from_m.tolist(), found.to_m[-1]) == ("RC1", list(range(16)), 16)
    np.testing.assert_allclose(found.reflectance, SPECTRA)
    assert np.array_equal(found.wavelength_nm, NM)
    assert np.array_equal(handlens.read(tmp_path / "RC1.csv").reflectance, found.reflectance)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        (table("a,b"), "needs from_m and to_m, or depth_m"),
        (table().splitlines()[0], "no samples"),
        (table().replace("\n3,4,", "\n,4,"), "line 5: the depth is missing"),
        (table().replace("\n3,4,", "\n3,4x,"), "line 5: '4x' is not a number"),
        (table().replace("\n3,4,", "\n-3,4,"), "line 5: '-3' is not a depth"),
        (table().replace("\n3,4,", "\n3,4,0.5,"), "line 5 has 203 cells"),
        (table().replace("\n3,4,", "\n3,40,"), "3-40 m and 4-5 m overlap"),
        (table() + table().replace(",1300,", ",1301,"), "line 18: .* other wavelengths"),
        (table("from,from_m,to", lambda row: f"{row},{row},{row + 1}"), "could both be the from column"),
        (table("depth", lambda row: f'"{995 + row:,}"'), "line 7: the depth '1,000' .* thousands separator"),
        (table().replace("\n3,4,", "\n4,3,"), "line 5: the interval ends before it starts"),
        (table("hole,depth", lambda row: f"{'A' * (row != 3)},{row}"), "line 5: the hole's name is missing"),
        (table().replace("\n3,4,", "\n3,3,"), "3-3 m has no length"),
        (table(spectra=SPECTRA * 10_000), "neither a fraction nor a percentage"),
    ],
)
def test_faulty_tables_are_refused_with_the_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read_holes(save(tmp_path / "RC1.csv", text))


def test_micrometres_may_come_before_depths_given_to_the_millimetre(hole):
    rows = [f'{",".join(map(str, one))},{row + 1}.125,"1,200"' for row, one in enumerate(SPECTRA)]
    (found,) = read_holes(save(hole, "\n".join([",".join(f"{nm / 1000:g}" for nm in NM) + ",depth,Ni", *rows])))
    assert np.array_equal(found.wavelength_nm, NM)
    assert found.middle_m[0] == 1.125
    assert handlens.read(hole).details[0].from_m == 1.125


def test_marks_in_names_and_a_white_reference_count_in_a_hole_too(hole, tmp_path):
    marks = {3: " [saturated SWIR2]", 5: " [SIMULATED]"}
    save(hole, table("id,depth", lambda row: f"s{row}{marks.get(row, '')},{row}", SPECTRA * NM))
    save_spectrum(white := tmp_path / "white.csv", NM, NM)
    (found,) = read_holes(hole, white=str(white))
    assert found.simulated
    np.testing.assert_allclose(found.reflectance, np.where(np.arange(16)[:, None] == 3, np.nan, SPECTRA))


def test_a_sample_that_was_not_scanned_keeps_its_depth_for_both_readers(hole):
    save(hole, table("depth", lambda row: row) + "16" + "," * NM.size + "\n")
    assert len(read_holes(hole)[0]) == len(handlens.read(hole)) == 17


def test_a_mistyped_wavelength_is_reported(hole):
    (found,) = read_holes(save(hole, table().replace(",1306,", ",13o6,")))
    assert found.notes == ("The column '13o6' is not a wavelength, and was left out.",)


def test_samples_and_bands_that_are_left_out_are_reported(hole):
    (found,) = read_holes(save(hole, table().replace("\n3,4,", "\n# after lunch\n#3,4,")))
    assert found.notes == ("1 sample(s) that start with # were left out, the first on line 6.",)
    short = SPECTRA.copy()
    short[8:, NM > 1900] = short[:, 0] = short[2] = np.nan
    (note,) = read_holes(save(hole, table(spectra=short)))[0].notes
    assert note.startswith("99 band(s) within 1906-2494 nm were not compared")


def test_a_hole_not_yet_scanned_does_not_stop_the_others_in_its_table(hole):
    both = table("hole,from,to", lambda row: f"{'AB'[row // 16]},{row},{row + 1}", [*SPECTRA, *SPECTRA * np.nan])
    result = run(save(hole, both), "--json", "--no-minerals")
    assert (result.exit_code, contacts(result)) == (1, {"A": [7]})
    assert "hole B: contacts need usable spectra" in result.stderr


@pytest.mark.parametrize("method", ["default", "paper"])
def test_a_row_of_zeros_is_no_spectrum(hole, method):
    save(hole, table(spectra=SPECTRA * (np.arange(16) != 3)[:, None]))
    assert "No usable spectrum; scan again: 3-4 m" in run(hole, "--method", method, "--no-minerals").stdout


def test_a_log_is_labelled_by_its_lithology_and_takes_a_row_of_units(tmp_path):
    (unit,) = read_geology_log(save(tmp_path / "log.csv", "from,to,rock_colour,lithology\nft,ft\n0,10,red,clay\n"))
    assert (unit.to_m, unit.label) == (pytest.approx(3.048), "clay, red")


def test_a_folder_is_read_by_spectrum_name_and_keeps_its_table_of_depths(tmp_path):
    for row, spectrum in enumerate(SPECTRA):
        save_spectrum(tmp_path / f"s{row}.txt", NM, spectrum)
    text = "sample_no,spectrum,from,to\n" + "".join(f"{r},s{r},{r},{r + 1}\n" for r in range(16)) + "16,NA,16,17\n"
    depths = save(tmp_path / "depths.csv", text)
    assert np.array_equal(read_holes(tmp_path)[0].reflectance, SPECTRA)
    assert "also an input" in run(tmp_path, "--domains", depths, "--overwrite").stderr
    assert depths.read_text() == text


def test_a_table_read_in_blocks_keeps_its_rows_and_line_numbers(hole, monkeypatch):
    monkeypatch.setattr(layout, "CHARACTERS_PER_BLOCK", 3000)
    assert np.array_equal(read_holes(hole)[0].reflectance, SPECTRA)
    with pytest.raises(InputError, match="line 15: "):
        read_holes(save(hole, table().replace("\n13,14,", "\n13,?,")))


@given(st.integers(0, 4000), st.integers(0, 9), st.text('0123456789-.,;e"\n\t x', max_size=5))
def test_a_damaged_table_is_read_in_order_or_refused(tmp_path_factory, start, length, inserted):
    text = table(spectra=SPECTRA[:3])
    try:
        (found,) = read_holes(
            save(tmp_path_factory.mktemp("t") / "h.csv", text[:start] + inserted + text[start + length :])
        )
    except InputError:
        return
    assert (found.to_m[:-1] <= found.from_m[1:]).all()
    assert (np.diff(found.wavelength_nm) > 0).all()


def test_a_folder_on_two_grids_is_resampled_and_says_so(tmp_path):
    fine_nm = np.arange(1000.0, 2451.0)
    for row, spectrum in enumerate(SPECTRA):
        axis_nm = fine_nm if row % 2 else NM
        save_spectrum(tmp_path / f"s{row}.txt", axis_nm, np.interp(axis_nm, NM, spectrum))
    save_spectrum(tmp_path / "white.txt", NM, NM * 0 + 1)
    names = ["S0", r"C:\scans\s1.txt", *(f"s{row}.txt" for row in range(2, 16))]
    depths = save(
        tmp_path / "depths.csv", "File,From,To\n" + "".join(f"{n},{r},{r + 1}\n" for r, n in enumerate(names))
    )
    (found,) = read_holes(tmp_path)
    np.testing.assert_allclose(found.reflectance, SPECTRA[:, NM <= 2450])
    assert "white.txt" in found.notes[0]
    assert "2 wavelength grids" in found.notes[1]
    assert contacts(run(depths, "--json", "--no-minerals")) == {tmp_path.name: [7]}
    (tmp_path / "s3.txt").unlink()
    with pytest.raises(InputError, match=r"line 5: no file or spectrum .* 's3\.txt'"):
        read_holes(tmp_path)


def test_a_table_of_depths_may_name_the_spectra_inside_one_file(tmp_path):
    (folder := tmp_path / "RC2").mkdir()
    header = ",".join(["wavelength_nm", *(f"chip{row}" for row in range(16))])
    np.savetxt(folder / "all.csv", np.c_[NM, SPECTRA.T], delimiter=",", header=header, comments="")
    depths = save(tmp_path / "d.csv", "sample_id,depth\n" + "".join(f"chip{row},{row + 0.5}\n" for row in range(16)))
    assert "--depths" in run(folder).stderr
    assert contacts(run(folder, "--depths", depths, "--json", "--no-minerals")) == {"RC2": [7]}


def test_holes_in_the_store_are_marked_simulated_and_skip_standards_and_saturation(tmp_path):
    def reading(reflectance):
        return Reading(counts := 1000 + 20_000 * reflectance, counts > 30_000, 17.0, 10, -10.0)

    instrument = Instrument("optosky", "ATP8000", "A1", NM, 30_000.0)
    references = References(reading(NM * 0), reading(NM * 0 + 1))
    checked = WavelengthCalibration("mylar", 0.4, 0.0, 1700.0, 12.0, 1.0, ((1660.0, 0.1),))
    with ScanStore(path := tmp_path / "scans.sqlite") as store, store.writing():
        for row, spectrum in [*enumerate(SPECTRA), (2, SPECTRA[3]), (16, SPECTRA[15] * 4)]:
            measurement = Measurement(instrument, reading(spectrum), references, checked if row > 11 else None, True)
            for place in (Place(None, "RC1", row, row + 1), Place("std", "RC1", row, row, Role.STANDARD)):
                store.add_scan(measurement, datetime.now(UTC), place=place)
        store.add_scan(measurement, datetime.now(UTC), place=Place(None, "RC0", 0, 1))
    result = run(path)
    assert result.exit_code == 1
    assert "hole RC0: contacts need usable spectra" in result.stderr
    assert result.stdout.startswith("RC1 (simulated): 0-17 m, 17 samples, 1 contact\n")
    assert "contact at 7 ± 0.5 m, sharp" in result.stdout
    assert "No usable spectrum; scan again: 16-17 m" in result.stdout
    assert "there are RC0, RC1" in run(path, "--hole", "RC9").stderr


def test_json_says_what_changed_and_a_bad_file_does_not_stop_the_rest(hole, tmp_path):
    result = run(tmp_path / "absent.csv", hole, "--json")
    (line,) = map(json.loads, result.stdout.splitlines())
    assert (result.exit_code, len(result.stderr.splitlines())) == (1, 1)
    assert [domain["minerals"][0]["group"] for domain in line["domains"]] == ["kaolin", "white mica"]
    assert line["domains"][1]["scalars"]["2200W"] == pytest.approx(2200, abs=12)
    (contact,) = line["boundaries"]
    assert (contact["depth_m"], contact["uncertainty_m"], contact["character"]) == (7, 0.5, "sharp")
    assert contact["change"].startswith("kaolin")
    assert "Al-OH" in [band["band"] for band in contact["bands"]]


def test_tables_tile_each_hole_and_names_stay_text(tmp_path):
    both = table(
        "hole_id,from,to", lambda row: f"{'=A1' if row < 16 else 'B'},{row % 16},{row % 16 + 1}", [*SPECTRA] * 2
    )
    domains, intervals = tmp_path / "out" / "domains.csv", tmp_path / "intervals.csv"
    assert run(save(tmp_path / "both.csv", both), "--domains", domains, "--intervals", intervals).exit_code == 0
    assert [(row["hole_id"], row["from_m"], row["to_m"], row["group_1"]) for row in read_rows(domains)] == [
        ("'=A1", "0", "7", "kaolin"),
        ("'=A1", "7", "16", "white mica"),
        ("B", "0", "7", "kaolin"),
        ("B", "7", "16", "white mica"),
    ]
    rows = read_rows(intervals)
    assert [row["domain"] for row in rows] == (["1"] * 7 + ["2"] * 9) * 2
    assert all(2190 < float(row["index_2200W"]) < 2215 for row in rows)


def test_outputs_replace_nothing_unasked_and_never_an_input(hole, tmp_path):
    out = save(tmp_path / "domains.csv", "mine")
    assert "--overwrite" in run(hole, "--domains", out).stderr
    assert "also an input" in run(hole, "--domains", hole, "--overwrite").stderr
    assert (out.read_text(), hole.read_text()) == ("mine", table())
    assert run(hole, "--domains", out, "--overwrite", "--no-minerals").exit_code == 0
    assert len(read_rows(out)) == 2


def test_files_are_written_after_the_reader_of_the_output_has_left(hole, tmp_path):
    reading, writing = os.pipe()
    os.close(reading)
    program = [sys.executable, "-c", "from handlens.cli.main import main; main()", "boundaries", "--no-minerals"]
    files = [hole, tmp_path / "absent.csv", save(tmp_path / "RC2.csv", table())]
    outputs = ["--intervals", tmp_path / "i.csv", "--domains", tmp_path / "d.csv"]
    subprocess.run([*program, *files, *outputs], stdout=writing, stderr=writing, check=False)
    os.close(writing)
    assert (len(read_rows(tmp_path / "i.csv")), len(read_rows(tmp_path / "d.csv"))) == (32, 4)


def test_the_inputs_own_columns_follow_their_samples_into_the_table_of_intervals(tmp_path):
    rows = [*range(15, -1, -1), 3, 3]
    columns = {
        "Sample": [*(f"S{row:03}" for row in rows[:16]), "S003", "S003b"],
        "Domain": ["=A1"] * 18,
        "input_domain": ["-0.01"] * 18,
    }
    found = make_hole(rows, NM, SPECTRA[rows], columns=columns)
    assert found.columns["Sample"][2:5] == ["S002", "S003 | S003b", "S004"]
    write_table(interval_rows(log_hole(scan_hole(found))), tmp_path / "i.csv")
    row = read_rows(tmp_path / "i.csv")[15]
    assert [row[name] for name in ("domain", "Sample", "input_input_Domain", "input_domain")] == [
        "2",
        "S015",
        "'=A1",
        "-0.01",
    ]
    with pytest.raises(InputError, match="'Sample' has 18 texts for 16 spectra"):
        make_hole(range(16), NM, SPECTRA, columns=columns)


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    def write_half():
        with whole_file(out) as unfinished:
            unfinished.write_text("half")
            raise OSError(28, "No space left on device")

    out = save(tmp_path / "domains.csv", "mine")
    with pytest.raises(OSError, match=r"domains\.csv"):
        write_half()
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]


def test_the_paper_method_takes_several_alphas_and_reports_k_means(hole):
    options = "--method paper --alpha 0.1 --alpha 0.2 --m1 4 --distance euclidean --k-means --json --profiles"
    line = json.loads(run(hole, "--no-minerals", *options.split()).stdout)
    assert list(line["profiles"]) == ["depth_m", "alpha 0.1", "alpha 0.2"]
    assert [contact["depth_m"] for contact in line["boundaries"]] == [7]
    assert line["k_means"]["k_by_elbow"] == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--alpha 0.1", "need --method paper"),
        ("--recurrence", "give --plot"),
        ("--plot x.jpg", ".png or .pdf"),
        ("--tracks hull", "give --plot"),
        ("--plot x.png --plot-scale big", "1:200 or 200"),
        ("--method paper --min-thickness 1", "no least thickness"),
        ("--min-thickness 0", "above 0"),
        ("--composite nan", "no shorter"),
        ("--no-minerals --minerals talc", "need the model"),
        ("--minerals tlac", "tlac"),
    ],
)
def test_options_that_would_do_nothing_are_refused(hole, options, message):
    result = run(hole, *options.split())
    assert (result.exit_code, result.stdout) == (1, "")
    assert message in result.stderr


def test_strip_logs_as_png_and_as_pdf_pages(hole, tmp_path):
    own = save(tmp_path / "log.csv", "hole,from,to,geologist,Lithology\nRC1,0,6.5,AB,$clay$\nRC1,6.5,16,AB,schist\n")
    assert [(unit.to_m, unit.label) for unit in read_geology_log(own)] == [(6.5, "$clay$"), (16, "schist")]
    run(hole, "--plot", tmp_path / "a.png", "--log", own, "--recurrence", "--k-means")
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
    uniform = save(tmp_path / "RC2.csv", table(spectra=SPECTRA[[0] * 5]))
    run(hole, uniform, "--plot", tmp_path / "a.pdf", "--method", "paper", "--no-minerals")
    assert b"/Count 2" in (tmp_path / "a.pdf").read_bytes()


def test_a_strip_log_has_the_chosen_tracks_at_the_stated_scale(hole, tmp_path, monkeypatch):
    drawn = []
    monkeypatch.setattr(PdfPages, "savefig", lambda _, figure, **__: drawn.append(figure))
    options = ("--plot", tmp_path / "a.pdf", "--overwrite", "--k-means")
    run(hole, *options, "--tracks", "Domains,2200W", "--plot-scale", "1:50")
    assert [axes.get_title("left") for axes in drawn[0].axes] == ["Domains", "2200W"]
    assert len(drawn) == 2
    for figure in drawn:
        paper_m = figure.axes[0].bbox.height / figure.dpi * 0.0254
        assert np.ptp(figure.axes[0].get_ylim()) / paper_m == pytest.approx(50)
    assert "there is no track 'hul'; choose from colour" in run(hole, *options, "--tracks", "hul").stderr
    assert "use a PDF" in run(hole, "--plot", tmp_path / "a.png", "--plot-scale", "1").stderr


def test_rules_and_candidate_minerals_work_as_in_identify(hole, tmp_path):
    shipped = CliRunner().invoke(main, ["rules"]).stdout
    rules = save(tmp_path / "rules.toml", shipped.replace("argillic", "chalky"))
    assert "chalky alteration" in run(hole, "--rules", rules, "--preset", "epithermal").stdout
    (line,) = map(json.loads, run(hole, "--minerals", "kaolinite", "--json").stdout.splitlines())
    assert [domain["status"] == "identified" for domain in line["domains"]] == [True, False]


def test_compositing_and_a_least_thickness(hole):
    assert "8 samples, 1 contact" in run(hole, "--composite", 2, "--no-minerals").stdout
    assert "no contact" in run(hole, "--min-thickness", 8, "--no-minerals").stdout


def stacked(left_out=lambda row, nm: False):
    bands = [(row, nm, value) for row, spectrum in enumerate(SPECTRA) for nm, value in zip(NM, spectrum, strict=True)]
    rows = [f"{row},{row + 1},{nm:g},{value}\n" for row, nm, value in bands if not left_out(row, nm)]
    return "from,to,wavelength,reflectance\n" + "".join(rows)


@pytest.mark.parametrize("remarks", [0, 2, 30])
@pytest.mark.parametrize("text", [table("from,to"), stacked()], ids=["rows", "stacked"])
def test_a_row_of_units_holds_below_any_remarks(tmp_path, text, remarks):
    path = save(tmp_path / "h.csv", text.replace("\n", "\n" + "# a remark\n" * remarks + "ft,ft\n", 1))
    if remarks == 30 and text.startswith("from,to,wavelength"):  # too far down to be known for a stacked table
        with pytest.raises(InputError):
            read_holes(path)
        return
    assert read_holes(path)[0].to_m[-1] == pytest.approx(16 * 0.3048)
    assert handlens.read(path).details[-1].place.to_m == pytest.approx(16 * 0.3048)


@pytest.mark.parametrize("gap_nm", [(2100, 2200), (2300, 2500)])
def test_rows_missing_from_one_stacked_sample_cost_the_others_nothing(tmp_path, gap_nm):
    text = stacked(lambda row, nm: row == 2 and gap_nm[0] < nm < gap_nm[1])
    (hole,) = read_holes(save(tmp_path / "h.csv", text))
    expected = SPECTRA.copy()
    expected[2, (gap_nm[0] < NM) & (gap_nm[1] > NM)] = np.nan
    np.testing.assert_allclose(hole.reflectance, expected)
    assert hole.notes == ()


def test_a_summary_that_has_a_depth_is_left_out_with_a_note(tmp_path):
    text = table("id,from,to", lambda row: f"{'Average' if row == 15 else row},{row},{row + 1}")
    (hole,) = read_holes(save(tmp_path / "h.csv", text))
    assert (len(hole), hole.notes) == (15, ("The row 'Average' on line 17 was taken for a summary, and left out.",))
