"""Users' own labels, scans and instruments, and `evaluate`. Nothing here trains."""

import re
from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import openpyxl
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

import handlens
from handlens.calibration.measurement import Measurement
from handlens.calibration.reading import Instrument, Reading
from handlens.calibration.references import References
from handlens.calibration.wavelength import WavelengthCalibration
from handlens.formats.usgs_library import UsgsLibrary
from handlens.identification.evidence import measure_evidence
from handlens.simulation.band_table import band_shapes, synthesise
from handlens.spectra.place import Place, Role
from handlens.store.records import Standing
from handlens.store.scans import ScanStore
from handlens_training.cli import main
from handlens_training.evaluation import figures, report, scoring
from handlens_training.evaluation.measures import measure, wilson_interval
from handlens_training.own.confirmed_scans import read_confirmed
from handlens_training.own.instrument import measure_instrument
from handlens_training.own.label_table import read_label_table
from handlens_training.own.labelled import Labelled, in_terms_of
from handlens_training.own.rocks import by_rock, marks
from handlens_training.own.training_set import gather
from handlens_training.recipes.reading import load_recipe
from handlens_training.recipes.recipe import InstrumentProfile

NM = np.arange(1000.0, 2500, 4)
NOON = datetime(2026, 6, 1, 12, tzinfo=UTC)
SMALL = replace(load_recipe("paper"), minerals={"talc": 1, "gypsum": 1})
TABLE = "file,spectrum,mineral,specimen\nchips.csv,a,Talc,R1\nchips.csv,b,talc + gypsum,R2\nchips.csv,c,,R3\n"


def write_spectra(path, **spectra):
    header = ",".join(["wavelength_nm", *spectra])
    np.savetxt(path, np.column_stack([NM, *spectra.values()]), "%.5f", ",", header=header, comments="")


def labelled(label, specimen, material="talc", wavelength_nm=NM):
    noise = np.random.default_rng(list(f"{label}{specimen}".encode())).normal(0, 1e-3, wavelength_nm.size)
    return Labelled(specimen, (label,), specimen, wavelength_nm, synthesise(material, wavelength_nm) + noise)


@pytest.fixture
def table(tmp_path):
    write_spectra(tmp_path / "chips.csv", **dict.fromkeys("abc", synthesise("talc", NM)))

    def read(text):
        (tmp_path / "labels.csv").write_text(text, encoding="utf-8")
        spectra, unlabelled = read_label_table(tmp_path / "labels.csv")
        return [(spectrum.title, spectrum.labels, spectrum.specimen) for spectrum in spectra], unlabelled

    return read


@pytest.mark.parametrize(
    "text",
    [
        TABLE,
        TABLE.replace(",", ";"),
        TABLE.replace(",", "\t").replace("\n", "\r\n"),
        "\ufeffLabels, March\n\n" + TABLE.replace("\n", ",\n,,,\n"),
        TABLE.replace("file,spectrum,mineral,specimen", "File Name, Spectrum ID, Minerals, Sample_ID"),
        TABLE.replace("talc + gypsum", '"talc, gypsum"') + TABLE,
        "File,Spectrum,Mineral 1,Mineral %,Mineral 2,Sample\nchips.csv,a,talc,100,-,R1\nchips.csv,b,talc,60,gypsum,R2",
        "file,spectrum,specimen,mineral,minor minerals\nchips.csv,a,R1,talc\nchips.csv,b,R2,talc,gypsum",
    ],
)
def test_a_table_of_labels_reads_the_same_however_it_was_saved(table, text):
    assert table(text)[0] == [("chips.csv: a", ("talc",), "R1"), ("chips.csv: b", ("talc", "gypsum"), "R2")]


def test_a_sample_s_number_is_not_a_comment(table):
    text = "specimen,file,spectrum,mineral\n#12,chips.csv,a,talc\n# 13,chips.csv,b,talc\n"
    assert table(text)[0] == [("chips.csv: a", ("talc",), "#12")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("file,mineral\nchips.csv,talc\n", "needs the columns file, mineral and specimen"),
        (TABLE.replace("R2", ""), "line 3: a row needs"),
        (TABLE.replace(",b,", ",z,"), "line 3: chips.csv has no spectrum named 'z'"),
        (TABLE.replace(",b,", ",a,"), "line 3: chips.csv: a already has another"),
        (TABLE.replace(" + ", ","), "line 3: there are more cells than headings"),
        (TABLE.replace("chips.csv,b", "chops.csv,b"), "line 3: .*chops.csv"),
        ('file,mineral,specimen,note\nchips.csv,talc,R1,"wet\nchips.csv,talc,R1,dry\n', "quotation mark"),
        ("file,mineral,specimen\n", "no row names a mineral"),
    ],
)
def test_a_faulty_table_of_labels_names_its_line_and_cause(table, text, cause):
    with pytest.raises(handlens.InputError, match=cause):
        table(text)


@given(st.text('chips.v,;"\n\r\0ab+', max_size=40))
def test_any_table_of_labels_is_read_or_refused_in_words(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_text("file,mineral,specimen\n" + text)
    with pytest.raises(handlens.InputError, match=r"any\.csv: "):
        read_label_table(path)


def test_labels_may_be_on_any_sheet_of_a_workbook(table, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet("Labels")
    for line in TABLE.splitlines():
        sheet.append(line.split(","))
    book.save(tmp_path / "labels.xlsx")
    spectra, unlabelled = read_label_table(tmp_path / "labels.xlsx")
    assert ([(one.title, one.labels, one.specimen) for one in spectra], unlabelled) == table(TABLE)


def test_varieties_and_barren_minerals_take_the_model_s_names():
    spectra = [
        replace(labelled("", "R"), labels=labels)
        for labels in (("Clinochlore",), ("quartz", "illite"), ("quartz",), ("not in library",), ("nacrite",))
    ]
    assert [spectrum.labels for spectrum in in_terms_of(load_recipe("field").minerals, spectra)] == [
        ("chlorite",), ("illite",), ("featureless",), ("not_in_library",), ("nacrite",),
    ]  # fmt: skip


def test_a_new_mineral_is_taught_only_when_asked_and_is_held_out_by_specimen(usgs_zip):
    spectra = [replace(labelled("garnierite", f"G{n}"), specimen=f"G{n % 8}") for n in range(16)]
    with pytest.raises(handlens.InputError, match=r"no mineral 'garnierite'.*--add"):
        gather(usgs_zip, SMALL, spectra, (), 0.25, 0)
    with pytest.raises(handlens.InputError, match=r"did you mean gypsum.*Nor has it garnierite$"):
        gather(usgs_zip, SMALL, [labelled("gipsum", "R"), *spectra], (), 0.25, 0)
    data = gather(usgs_zip, SMALL.adding(["Garnierite"]), [*spectra, labelled("waste", "W")], {"waste"}, 0.25, 0)
    assert (data.record["specimens"], data.record["spectra"]) == (6, 12)
    assert (data.library.labels == "garnierite").sum() == 12
    assert "Left out 1 spectra labelled waste" in data.notes


def test_one_rock_under_several_names_is_one_specimen():
    first, second, other = (labelled("talc", name) for name in ("P3-07", "p3 07", "P3-08"))
    cut = replace(second, specimen="export", wavelength_nm=NM[100:], reflectance=second.reflectance[100:].round(4))
    same, rescanned = replace(other, specimen="copy"), labelled("talc", "Export")
    blank = [replace(labelled("talc", name), reflectance=NM * np.nan) for name in "XY"]
    rocks = by_rock([first, second, other, cut, rescanned, same, *blank])
    assert [rock.specimen for rock in rocks] == ["P3-07", "P3-07", "P3-08", "P3-07", "P3-07", "P3-08", "X", "Y"]
    assert [rock.specimen for rock in by_rock(blank)] == ["X", "Y"]


def test_a_mineral_s_only_rock_is_not_held_out_for_another_mineral(usgs_zip):
    spectra = [labelled("garnierite", "A"), labelled("talc", "A"), labelled("talc", "B")]
    for seed in range(4):
        assert gather(usgs_zip, SMALL.adding(["garnierite"]), spectra, (), 0.5, seed).record["spectra"] == 2


def test_a_variety_can_be_skipped_under_its_own_name(usgs_zip):
    spectra = [labelled("Lizardite", "A"), labelled("talc", "B")]
    data = gather(usgs_zip, SMALL.adding(["serpentine"]), spectra, {"lizardite"}, 0, 0)
    assert [spectrum.specimen for spectrum in data.own] == ["B"]


def test_barren_rock_is_never_taught_as_a_mineral(usgs_zip):
    def damp(label, wetness=1):
        water = wetness * band_shapes(NM, np.array([1440.0, 1930]), np.array([100.0, 120])) @ [0.02, 0.07]
        noise = np.random.default_rng(0).normal(0, 1e-3, NM.size)
        return Labelled("D", (label,), "D", NM, 0.5 * np.exp(-water) + noise)

    spectra = [damp("scheelite", 0.5), damp("scheelite", 2), labelled("scheelite", "A")]
    with pytest.raises(handlens.InputError, match="scheelite cannot be taught"):
        gather(usgs_zip, SMALL.adding(["scheelite"]), spectra, (), 0, 0)
    data = gather(usgs_zip, SMALL, [damp("talc"), labelled("gypsum", "A", "gypsum")], (), 0, 0)
    assert data.notes[0].startswith("Left out D: it shows no band")


def test_dropped_minerals_are_taught_as_unknown_and_an_emptied_rest_of_a_group_goes(usgs_zip):
    recipe = replace(load_recipe("field"), minerals={"talc": 1, "other kaolin": 1}).adding(["nacrite"])
    data = gather(usgs_zip, recipe, [], (), 0, 0)
    assert list(data.recipe.minerals) == ["talc", "nacrite"]
    assert set(data.library.labels[np.char.startswith(data.library.titles, "Alunite")]) == {"not_in_library"}


def test_a_model_uses_no_wavelength_that_the_user_s_spectra_lack(usgs_zip):
    recipe = replace(SMALL, preprocessing=load_recipe("field").preprocessing)
    short, too_short = labelled("talc", "A", wavelength_nm=NM[NM > 1350]), labelled("talc", "B", wavelength_nm=NM[:200])
    percent = replace(short, title="C", reflectance=100 * short.reflectance)
    data = gather(usgs_zip, recipe, [short, too_short, percent], (), 0, 0)
    assert data.recipe.preprocessing.low_nm == 1335
    assert data.notes[:2] == [
        "Left out B: it does not cover 2050-2385 nm",
        "Left out C: it is saturated, or in percent",
    ]


def test_a_mineral_that_usgs_has_needs_no_spectra_of_one_s_own(usgs_zip):
    assert "datolite" in gather(usgs_zip, SMALL.adding(["datolite"]), [], (), 0, 0).library.labels
    with pytest.raises(handlens.InputError, match="usable spectrum of garnierite"):
        gather(usgs_zip, SMALL.adding(["garnierite"]), [], (), 0, 0)


def measurement(rng, axis_nm=NM, simulated=False):
    """Each reading has noise of 20 counts, and the lamp gives 20,000 counts from 1300 nm."""
    gain = 1 + 0.02 * np.random.default_rng(0).standard_normal(axis_nm.size)

    def reading(reflectance):
        counts = rng.normal(1000 + 20_000 * gain * reflectance * (axis_nm > 1300), 20)
        return Reading(counts, np.zeros(axis_nm.size, bool), 10.0, 10)

    calibration = WavelengthCalibration("mylar", 0.0, 0.0, 1700.0, 14.0, 1.2)
    instrument = Instrument("optosky", "ATP8000", "1", axis_nm)
    return Measurement(instrument, reading(0.4), References(reading(0), reading(1)), calibration, simulated)


def test_only_confirmed_real_scans_that_count_are_used(tmp_path):
    rng, path, interval = np.random.default_rng(0), tmp_path / "scans.sqlite", Place(None, "DH1", 3.0, 4.0)
    with ScanStore(path) as store:

        def add(place, simulated=False, **labels):
            scan = store.add_scan(measurement(rng, simulated=simulated), NOON, place=place)
            store.edit(scan.id, **({"confirmed": ["talc"]} | labels))

        add(Place("S1"), simulated=True)
        with pytest.raises(handlens.InputError, match="--include-simulated"):
            read_confirmed(path, include_simulated=False)
        add(interval)
        add(replace(interval, role=Role.DUPLICATE))
        add(Place("S2"), standing=Standing.DISCARDED)
        add(Place("S3"), confirmed=[])
        add(Place("STD", role=Role.STANDARD))
    spectra, left_out = read_confirmed(path, include_simulated=False)
    assert ([spectrum.specimen for spectrum in spectra], left_out) == (["DH1 3-4 m"] * 2, 1)
    assert len(read_confirmed(path, include_simulated=True)[0]) == 3


@pytest.mark.parametrize("step_nm", [1, 3, 5, 10])
def test_an_instrument_s_references_give_its_range_resolution_and_noise(tmp_path, step_nm):
    rng, path, axis_nm = np.random.default_rng(0), tmp_path / "scans.sqlite", np.arange(1100.0, 2460, step_nm)
    scans = [measurement(rng, axis_nm) for _ in range(8)]
    with ScanStore(path) as store:
        store.add_wavelength_check(scans[0], NOON)
        with pytest.raises(handlens.InputError, match="take a new white"):
            measure_instrument(path, include_simulated=False)
        for scan in scans:
            store.add_scan(scan, NOON)
    profile = measure_instrument(path, include_simulated=False)
    assert (profile.low_nm, profile.high_nm) == (1300 + step_nm - (step_nm == 3) * 2, axis_nm[-1])
    assert (profile.step_nm, profile.fwhm_nm) == (step_nm, 14)
    scatter = np.std([scan.reflectance[axis_nm > 1310] for scan in scans], axis=0, ddof=1).mean()
    assert np.mean(profile.noise) == pytest.approx(scatter * (step_nm / 6) ** 0.5, rel=0.25)
    (tmp_path / "mine.toml").write_text('base = "field"\n' + CliRunner().invoke(main, ["instrument", str(path)]).stdout)
    assert load_recipe(str(tmp_path / "mine.toml")).instrument == profile


def test_a_model_for_one_instrument_declines_a_shorter_range(usgs_zip):
    field = load_recipe("field")
    recipe = replace(field, minerals=SMALL.minerals, instrument=InstrumentProfile(1350, 2460, 6, 16, [0.002]))
    shape = gather(usgs_zip, recipe, [], (), 0, 0).recipe.preprocessing
    assert shape.plan(np.arange(1360.0, 2455, 6))
    assert shape.plan(np.arange(2000.0, 2455, 6)) is None
    with pytest.raises(handlens.InputError, match="only 1750-2150 nm is measured"):
        gather(usgs_zip, replace(field, instrument=InstrumentProfile(1750, 2150, 2, 20, [0.002])), [], (), 0, 0)


def test_a_mineral_without_a_reference_curve_shows_the_scan_s_own_bands():
    reflectance = 0.6 * np.exp(-band_shapes(NM, np.array([1392.0, 2126, 2318]), np.array(40.0)).sum(axis=1) / 5)
    (bands,) = measure_evidence("garnierite", NM, reflectance[None], np.array([0.001]))
    assert [band.position_nm for band in bands] == pytest.approx([1392, 2126, 2318], abs=1)
    assert [band.depth for band in bands] == pytest.approx([1 - np.exp(-0.2)] * 3, abs=0.01)
    assert {band.reference_nm for band in bands} == {None}


def test_the_measures_agree_with_a_case_worked_out_by_arithmetic():
    # a: precision 2/3, recall 2/3. b: precision 0, recall 0.
    assert measure(list("aaab"), list("aaba")) == pytest.approx((0.5, 0.5, 0.5, 0.5))
    # a: precision 1, recall 1/2, F 2/3. b: precision 2/3, recall 1, F 4/5.
    assert measure(list("aabb"), list("abbb")) == pytest.approx((0.75, 5 / 6, 0.75, 11 / 15))
    assert wilson_interval(1, 5) == pytest.approx((0.566, 1), abs=0.001)


def test_evaluate_writes_one_page_and_scores_no_specimen_that_was_learned_from(tmp_path, usgs_zip):
    rng = np.random.default_rng(0)
    rows = [(f"k{n}", "kaolinite", f"K{n}") for n in range(7)] + [("g0", "gypsum", "G"), ("g1", "gypsum", "G")]
    spectra = {name: 0.8 * synthesise(mineral, NM) + rng.normal(0, 1e-3, NM.size) for name, mineral, _ in rows}
    write_spectra(tmp_path / "chips.csv", odd=synthesise("talc", NM), **spectra)
    lines = [f"chips.csv,{','.join(row)}" for row in [*rows, ("odd", "<script>$x^$", "X")]]
    (tmp_path / "labels.csv").write_text("\n".join(["file,spectrum,mineral,specimen", *lines]))
    given, field = read_label_table(tmp_path / "labels.csv")[0], handlens.load_model().bundle
    # One is known by its specimen's name, and one, since renamed, by its spectrum.
    known = marks(replace(given[0], reflectance=NM)) | marks(replace(given[1], specimen="old name"))
    replace(field, training={"own": {"marks": sorted(known)}}).write(tmp_path / "mine.bundle")
    arguments = ["evaluate", tmp_path / "mine.bundle", "--library", usgs_zip, "--labels", tmp_path / "labels.csv"]
    done = CliRunner().invoke(main, [*map(str, arguments), "--out", str(tmp_path / "report.html")])
    assert "8 spectra of 7 specimens are scored" in done.stdout
    assert re.search(r"This model +86%", done.stdout)
    assert re.search(r"Too few specimens.*gypsum \(1\)\.", done.stderr)
    assert "kaolinite" not in done.stderr
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "<script" not in page
    assert "<td>chips.csv: odd</td><td>X</td><td>&lt;script&gt;$x^$</td><td>talc</td>" in page
    assert page.count("chips.csv") == 1
    assert set(re.findall(r'(?:src|href)="(\w+)', page)) == {"data"}
    assert all(method in page for method in ("Current model", "Peak table", "Slope match"))


def test_evaluate_leaves_out_usgs_s_records_and_gives_no_figure_that_it_did_not_measure(usgs_zip):
    with UsgsLibrary(usgs_zip) as usgs:
        record = usgs.read(next(r for r in usgs.records if r.title.startswith("Talc") and r.instrument == "BECK"))
    copied = Labelled("mine", ("talc",), "T", record.wavelength_nm, record.reflectance[0].round(4))
    # Of a learned specimen, but too short to be a matcher's reference.
    stub = Labelled("stub", ("talc",), "L", NM[:1], np.array([0.5]))
    field = handlens.load_model()
    model = type(field)(replace(field.bundle, training={"own": {"marks": sorted(marks(stub))}}))
    spectra = [copied, stub, labelled("kaolin", "K", "kaolinite"), labelled("plant", "P")]
    evaluation = scoring.evaluate(model, field, spectra, usgs_zip)
    assert [spectrum.specimen for spectrum in evaluation.spectra] == ["K", "P"]
    assert [(row.precision, row.recall) for row in figures.by_mineral(evaluation)] == [
        pytest.approx((1, 1)), (None, 0),
    ]  # fmt: skip
    assert "Not tested, since every specimen was learned from: talc." in figures.warnings(evaluation)
    assert "nothing to plot" in report.render(evaluation)
