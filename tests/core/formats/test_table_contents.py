"""Tables beyond their spelling: other quantities, details beside the spectra, streaming, and workbooks."""

import contextlib
import io
import re
import zipfile
from dataclasses import astuple
from datetime import UTC, datetime

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import handlens
from handlens.errors import InputError
from handlens.formats import stream
from handlens.formats.holes import read_holes
from handlens.formats.options import AS_FOUND
from handlens.formats.places import to_degrees
from handlens.formats.tables import layout, long
from handlens.formats.times import time_fields
from handlens.spectra.place import Place, Position

NM = np.arange(800, 2501, 100)
A, B = SPECTRA = np.round(np.random.default_rng(0).uniform(0.2, 0.8, (2, NM.size)), 4)
LAMP = np.linspace(4000, 21000, NM.size)


def text(rows, separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def columns(header, *values, separator=","):
    return text([header.split(","), *zip(*values, strict=True)], separator)


def rows(header, first, second, bands=NM, spectra=SPECTRA, separator=","):
    return text([[*header, *bands], [*first, *spectra[0]], [*second, *spectra[1]]], separator)


def read(tmp_path, content, **options):
    (tmp_path / "t.csv").write_text(content, encoding="utf-8")
    return handlens.read(tmp_path / "t.csv", **options)


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, cells in sheets.items():
        sheet = book.create_sheet(title)
        for row in cells:
            sheet.append([cell.item() if isinstance(cell, np.generic) else cell for cell in row])
    book.save(saved := io.BytesIO())
    # Without the times of saving, so that every run alters the same bytes.
    with zipfile.ZipFile(saved) as dated, zipfile.ZipFile(timeless := io.BytesIO(), "w") as archive:
        for name in dated.namelist():
            content = re.sub(rb"\d{4}-[-\d]+T[:\d]+Z", b"2024-01-01T00:00:00Z", dated.read(name))
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return timeless.getvalue()


def stacked(header, cells=lambda name, nm, value: (name, nm, value), by_wavelength=False, separator=","):
    bands = [(name, nm, value) for name, one in zip("ab", SPECTRA, strict=True) for nm, value in np.c_[NM, one]]
    bands.sort(key=lambda band: band[by_wavelength])
    return text([header.split(","), *(cells(*band) for band in bands)], separator)


SAME = {
    "stacked": (stacked("sample,wavelength,reflectance"), {}),
    "stacked, with a total": (stacked("sample,wavelength,reflectance") + "Total,59400,18\n", {}),
    "stacked by wavelength": (stacked("name,wavelength,value", by_wavelength=True), {}),
    "stacked by pandas": (stacked("No,Wavelength (µm),variable,value", lambda s, nm, r: (nm, nm / 1e3, s, r)), {}),
    "stacked, with commas": (stacked("ID,nm,R (%)", lambda s, w, r: (s, w, 100 * r), False, ";").replace(".", ","), {}),
    "stacked, named once": (stacked("Sample,nm,Reflectance", lambda s, nm, r: (s * int(nm == 800), nm, r)), {}),
    "stacked, with more": (
        "Chips\n\n" + stacked("file,nm,reflectance,sd\n,nm,-,-", lambda *band: (*band, 0.01)) + "\nMean,,0.5\n",
        {},
    ),
    "thousands commas": (columns("Wavelength,a,b", [f"{nm:,}" for nm in NM], A, B, separator="\t"), {}),
    "thousands and decimals": (columns("Wavelength,a,b", [f'"{nm:,.1f}"' for nm in NM], A, B), {}),
    "thousands in a header": (rows(["id"], "a", "b", [f'"{nm:,}"' for nm in NM]), {}),
    "a year before the bands": (rows(["id", 2023, 2024], ["a", 7, 8], ["b", 9, 1]), {}),
    "a year after the bands": (text([["id", *NM, 2023], ["a", *A, 7], ["b", *B, 9]]), {}),
    "wavenumbers in a column": (columns("Wavenumber (cm-1),a,b", 1e7 / NM, A, B), {}),
    "wavenumbers in a row": (rows(["id"], "a", "b", [f"{1e7 / nm} cm-1" for nm in NM]), {}),
    "unnamed wavenumbers": (rows(["id"], "a", "b", 1e7 / NM), {"axis": "wavenumber"}),
    "numbered bands": (rows(["id"], "a", "b", [f"Band {n} ({nm} nm)" for n, nm in enumerate(NM)]), {}),
    "units in brackets": (rows(["id"], "a", "b", [f"{nm} [nm]" for nm in NM]), {}),
    "a row number before the name": (rows(["No", "Sample #"], [1, "a"], [2, "b"]), {}),
    "long band names": (rows(["id"], "a", "b", [f"scan_nir.{nm}_ref" for nm in NM]), {}),
    "assays beside": (rows(["Au (%)", "Counts", "Sample ID"], [1, 900, "a"], [2, 800, "b"]), {}),
    "quoted by R": (rows(['""', '"id"'], ['"1"', '"a"'], ['"2"', '"b"'], [f'"X{nm}"' for nm in NM]), {}),
    "deviations and channels": (columns("Channel,nm,FWHM,a,stdev,b", NM // 100, NM, 0 * NM + 8, A, A / 90, B), {}),
    "counts with a white": (columns("nm,White,a,b", NM, LAMP, A * LAMP, B * LAMP), {}),
    "and a dark": (columns("nm,Dark,Reference,a,b", NM, 0 * NM + 90, LAMP + 90, A * LAMP + 90, B * LAMP + 90), {}),
    "absorbance": (columns("Absorbance of chips\nnm,a,b", NM, *-np.log10(SPECTRA)), {"values": "absorbance"}),
    "scaled": (columns("nm,a,b", NM, *SPECTRA * 1e4), {"scale": 10_000}),
    "percent signs": (columns("nm,a,b\n(nm),(%),(%)", NM, *([f"{100 * v:g}%" for v in one] for one in SPECTRA)), {}),
    "settings above": (columns("Exposure,100,100\nAverages,10,10\nGain,2,2\nWavelength,a,b", NM, A, B), {}),
    "names above labels": (columns(",a,b\nWavelength,Reflectance,Reflectance", NM, A, B), {}),
    "from numpy": (columns("#,Wavelength (nm),a,b", NM, A, B, separator=" "), {}),
    "from an ENVI plot": (
        "ENVI ASCII Plot File [Mon]\nColumn 1: Wavelength\nColumn 2: a~~1\nColumn 3: b~~2\n"
        + text(zip(NM, A, B, strict=True), "  "),
        {},
    ),
}


@pytest.mark.parametrize("form", SAME)
def test_a_table_in_another_form_gives_the_same_spectra(tmp_path, form):
    spectra = read(tmp_path, SAME[form][0], **SAME[form][1])
    assert spectra.ids == ("a", "b")
    assert spectra.wavelength_nm == pytest.approx(NM)
    assert spectra.reflectance == pytest.approx(SPECTRA)


@pytest.mark.parametrize(
    "content",
    [
        columns("Wvl,Rad. (Ref.),Rad. (Target),Reflect. %", NM, LAMP, LAMP, 100 * A),
        columns("nm,Reference,Target,Reflectance", NM, LAMP, LAMP, A),
        columns("nm,Reference,Sample", NM, LAMP, A * LAMP),
        columns("nm,Reference,Target", NM, LAMP / 300, A * LAMP / 300),
        columns("nm,White,Sample", NM, LAMP / 5e4, A * LAMP / 5e4),
        columns("nm,log(1/R)", NM, -np.log10(A)),
        columns("wavelength_nm,reflectance", NM, A),
    ],
)
def test_a_lone_spectrum_is_found_and_named_after_its_file(tmp_path, content):
    spectra = read(tmp_path, content)
    assert (spectra.ids, spectra.reflectance[0]) == (("t",), pytest.approx(A))


def test_the_white_may_be_a_row_and_a_scan_of_the_panel_is_only_a_spectrum(tmp_path):
    counts = rows(["id"], ["a"], ["WR 1"], spectra=[A * LAMP, LAMP])
    assert read(tmp_path, counts, white="WR 1").reflectance[0] == pytest.approx(A)
    assert read(tmp_path, columns("nm,a,white", NM, A, 0 * A + 0.9)).reflectance[0] == pytest.approx(A)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (rows(["id"], "a", "b", 1e7 / NM), "--axis wavenumber"),
        (rows(["Absorbance"], "a", "b"), "--values absorbance"),
        (rows(["id"], "a", "b", [f"abs_{nm}" for nm in NM]), "--values absorbance"),
        (columns("nm,White mica,b", NM, *SPECTRA * 1e4), "--scale 10000"),
        (columns("nm,Reference,b", NM, *SPECTRA * 1e4), "--scale 10000"),
        (columns("Depth (m),Au,Cu", NM / 400, A, B), "no wavelength column"),
        (columns("nm,a.asd.rad", NM, A), "--white"),
        (columns("nm,a,b", NM, A, 100 * B), "different units"),
        (columns("nm,Reflectance (%)", NM, A), "--scale 1 for a fraction"),
        (columns("nm,a", NM, 0 * A + 1.8), "could be either"),
        (columns("Wavelength,a", NM // 100, A), "numbers of bands"),
        (stacked("sample,nm,absorbance"), "--values absorbance"),
        (stacked("sample,nm,reflectance").replace("b,900.0", "b,"), "line 21: the wavelength is missing"),
        (stacked("sample,nm,reflectance").replace("b,900.0", "b,9o0"), "line 21: '9o0' is not a number"),
        (stacked("sample,nm,reflectance").replace("b,900", "bb,900"), "line 20: no neighbouring row has the same"),
        (stacked("sample,nm,reflectance").replace("b,", "a,"), "the wavelengths repeat"),
        (rows(["id"], ['"NQ core'], "b"), "line 2: a quotation mark is never closed"),
        (rows(["id"], "a", "b")[:-12], "line 3 stops short"),
        (rows(["id"], "a", "b") + rows(["id"], "c", "d", NM + 1), "line 4: a second header"),
    ],
    ids=lambda value: value if len(value) < 50 else "",
)
def test_an_ambiguous_table_names_the_cause_and_what_settles_it(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, content)


def test_one_spectrum_in_another_unit_is_flagged(tmp_path):
    spectra = read(tmp_path, columns("nm," + ",".join("abcdefg"), NM, *[100 * A] * 6, B))
    assert [bool(details.warnings) for details in spectra.details] == [False] * 6 + [True]


def test_places_times_and_notes_are_kept_and_a_bad_cell_costs_only_itself(tmp_path):
    header = ["HoleID", "From (ft)", "To (ft)", "Lat", "Long", "Date", "Time", "Comments"]
    first = ["RC1", 10, 20, "23°52'48\" S", "116,14", "17.10.2024", "2:05 PM", "wet, soft"]
    second = ["RC1", "2o", 30, 7358000, 412000, "soon", "", ""]
    spectra = read(tmp_path, rows(header, first, second, separator=";").replace("0.", "0,").replace("10,2", "10.2"))
    good, bad = spectra.details
    assert spectra.ids[0] == "RC1 3.048-6.096 m"
    assert good[:3] == (Place(None, "RC1", 3.048, 6.096), Position(-23.88, 116.14), datetime(2024, 10, 17, 14, 5))
    assert (good.note, good.warnings) == ("wet, soft", ())
    assert (bad.from_m, bad.position, bad.taken_at, len(bad.warnings)) == (None, None, None, 3)
    assert spectra.reflectance == pytest.approx(SPECTRA)


def test_a_label_may_give_the_hemisphere_and_the_unit_of_height(tmp_path):
    cells = [23.5, 116, 1000]
    (details, _) = read(tmp_path, rows(["Latitude (°S)", "Longitude (°E)", "Elevation (ft)"], cells, cells)).details
    assert astuple(details.position)[:3] == pytest.approx((-23.5, 116, 304.8))


@pytest.mark.parametrize("depths_first", [False, True])
def test_a_hole_with_spectra_in_columns_is_not_read_the_wrong_way_round(tmp_path, depths_first):
    depths_m = list(range(200, 300, 10))
    header = [["Wavelength", *"abcdefghij"], ["Depth (m)", *depths_m]][:: -1 if depths_first else 1]
    (tmp_path / "RC1.csv").write_text(text([*header, *zip(NM, *[A, B] * 5, strict=True)]))
    (hole,) = read_holes(tmp_path / "RC1.csv")
    assert (hole.name, (hole.from_m + hole.to_m) / 2) == ("RC1", pytest.approx(depths_m))
    assert hole.reflectance[:2] == pytest.approx(SPECTRA)


def test_a_hole_titled_as_absorbance_is_not_taken_for_reflectance(tmp_path):
    (tmp_path / "hole.csv").write_text("Absorbance of RC1\n" + rows(["depth_m"], [1], [2]))
    with pytest.raises(InputError, match="--values absorbance"):
        read_holes(tmp_path / "hole.csv")


def test_a_damaged_workbook_in_a_folder_is_not_passed_over_in_silence(tmp_path):
    (tmp_path / "a.csv").write_text(columns("nm,r", NM, A))
    (tmp_path / "b.xls").write_bytes(b"\xd0\xcf\x11\xe0" + bytes(500))
    with pytest.raises(InputError, match=r"b\.xls: .*save it as"):
        handlens.read(tmp_path)


def test_the_far_infrared_does_not_stretch_a_common_grid(tmp_path):
    (tmp_path / "a.csv").write_text(columns("nm,r", 1000 + np.arange(NM.size), A))
    (tmp_path / "b.csv").write_text(columns("nm,r", [*NM[:-1], 216_000], B))
    assert handlens.read(tmp_path).wavelength_nm[[0, 1, -1]].tolist() == [800, 801, 2400]


def test_one_clear_date_settles_the_order_for_its_column(tmp_path):
    spectra = read(tmp_path, rows(["date"], ["01/02/2024"], ["17/02/2024"]))
    assert [details.taken_at for details in spectra.details] == [datetime(2024, 2, 1), datetime(2024, 2, 17)]


def test_a_mistyped_wavelength_in_a_header_is_reported(tmp_path):
    spectra = read(tmp_path, rows(["id"], "a", "b").replace(",1300,", ",13oo,"))
    assert spectra.details[0].warnings == ("The column '13oo' is not a wavelength, and was left out.",)


def test_rows_of_depths_above_columns_of_spectra_are_kept(tmp_path):
    spectra = read(tmp_path, columns("Wavelength,a,b\nHole,RC1,RC1\nDepth (m),1.5,2.5", NM, A, B))
    assert [
        (name, details.place.hole, details.place.from_m)
        for name, details in zip(spectra.ids, spectra.details, strict=True)
    ] == [
        ("a", "RC1", 1.5),
        ("b", "RC1", 2.5),
    ]


def test_a_depth_with_one_comma_and_three_digits_needs_other_decimal_commas(tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.csv").write_text(columns("nm,r", NM, A))
    (tmp_path / "depths.csv").write_text("file;depth\na;1,095\nb;1,096\n")
    with pytest.raises(InputError, match="line 2: the depth '1,095' could have a decimal mark or a thousands"):
        read_holes(tmp_path)
    (tmp_path / "depths.csv").write_text("file;depth\na;1,095\nb;2,5\n")
    assert [details.place.from_m for details in handlens.read(tmp_path).details] == [1.095, 2.5]


@pytest.mark.parametrize(
    ("written", "moment"),
    [
        ("2024-02-01T13:05:00Z", datetime(2024, 2, 1, 13, 5, tzinfo=UTC)),
        ("2024/2/1 13:05", datetime(2024, 2, 1, 13, 5)),
        ("1-Feb-24", datetime(2024, 2, 1)),
        ("February 1, 2024 12:05 am", datetime(2024, 2, 1, 0, 5)),
        ("1.2.2024", datetime(2024, 2, 1)),
        ("13/02/99", datetime(1999, 2, 13)),
        ("02/13/2024", datetime(2024, 2, 13)),
        ("02/02/2024", datetime(2024, 2, 2)),
        ("45323.5", datetime(2024, 2, 1, 12)),
        ("01/02/2024", None),
        ("31/02/2024", None),
    ],
)
def test_dates_as_people_write_them(written, moment):
    assert time_fields(written, AS_FOUND).get("taken_at") == moment


@given(st.text("0123456789/-.:, TZ+apmFeb°'\"NS", max_size=30))
def test_any_text_is_a_time_and_an_angle_or_is_not(written):
    assert len(time_fields(written, AS_FOUND)) == 1
    assert isinstance(to_degrees(written), float)


def test_a_long_table_streams_with_one_unit_and_true_line_numbers(tmp_path, monkeypatch):
    monkeypatch.setattr(layout, "CHARACTERS_PER_BLOCK", 3000)
    lines = [["id", "note", *NM], *([f"s{n}", '"two\nlines"' * (n % 7 == 0), *(100 * A).round(2)] for n in range(600))]
    (tmp_path / "t.csv").write_text(text(lines))
    blocks = list(stream(tmp_path / "t.csv"))
    assert len(blocks) > 5
    assert [name for block in blocks for name in block.ids] == [f"s{n}" for n in range(600)]
    assert all(np.allclose(block.reflectance, A) for block in blocks)
    lines[600][5] = "x"
    with pytest.raises(InputError, match="line 687: 'x'"):
        read(tmp_path, text(lines))


def test_stacked_spectra_stream_each_on_its_own_wavelengths(tmp_path, monkeypatch):
    monkeypatch.setattr(layout, "CHARACTERS_PER_BLOCK", 3000)
    monkeypatch.setattr(long, "MOST_ROWS_HELD", 200)
    bands = [(f"s{n}", n, nm + n // 50, value) for n in range(100) for nm, value in zip(NM, A, strict=True)]
    (path := tmp_path / "t.csv").write_text(text([["id", "depth_m", "nm", "reflectance"], *bands]))
    upper, lower = stream(path)
    assert (lower.ids[0], lower.details[0].from_m, len(upper), len(lower)) == ("s50", 50, 50, 50)
    assert (lower.wavelength_nm - upper.wavelength_nm == 1).all()
    assert (lower.reflectance == A).all()
    with pytest.raises(InputError, match="sort it by sample"):
        read(tmp_path, text([["id", "depth_m", "nm", "reflectance"], *sorted(bands, key=lambda band: band[2])]))


def test_each_sheet_of_samples_is_a_hole(tmp_path):
    samples = [["depth", *NM], [1, *A], [2, *B]]
    (path := tmp_path / "all.xlsx").write_bytes(workbook(RC1=samples, Library=[["id", *NM], ["a", *A]], RC2=samples))
    assert [hole.name for hole in read_holes(path)] == ["RC1", "RC2"]


BOOK = workbook(
    About=[["Chips from RC1"], [], ["Logged", 2024]],
    Columns=[
        [],
        [None, "Spectra"],
        [None, "Wavelength (µm)", 101, "b"],
        *([None, *row] for row in zip(NM / 1000, A, B, strict=True)),
    ],
    Rows=[
        ["id", "from_m", "to_m", "date", *NM],
        ["c", 0, 1, datetime(2024, 2, 1, 9), *100 * A],
        ["d", 1, 2, None, *100 * B],
    ],
)


def test_a_workbook_gives_every_sheet_of_spectra_or_the_one_asked_for(tmp_path):
    (path := tmp_path / "chips.xlsx").write_bytes(BOOK)
    spectra = handlens.read(path)
    assert spectra.ids == ("101", "b", "c", "d")
    assert spectra.reflectance == pytest.approx(np.vstack([SPECTRA, SPECTRA]))
    assert spectra.details[2].taken_at == datetime(2024, 2, 1, 9)
    assert handlens.read(path, sheet="rows").ids == ("c", "d")
    assert read_holes(path)[0].reflectance == pytest.approx(SPECTRA)
    with pytest.raises(InputError, match="there are About, Columns, Rows"):
        handlens.read(path, sheet="Sheet1")


def test_a_faulty_sheet_is_named_and_a_stray_far_cell_is_refused_unread(tmp_path):
    (path := tmp_path / "chips.xlsx").write_bytes(
        workbook(Good=[["id", *NM], ["a", *A]], Raw=[["id", *NM], ["a", *LAMP]])
    )
    with pytest.raises(InputError, match=r"sheet 'Raw': values near .*--sheet"):
        handlens.read(path)
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(path)
    with pytest.raises(InputError, match="XFD1048576, past the limit"):
        handlens.read(path)


@given(st.integers(0, len(BOOK)), st.sampled_from([0, 1, 2, 10**6]), st.binary(max_size=2))
def test_an_altered_workbook_is_refused_or_read_rightly(tmp_path_factory, start, length, inserted):
    path = tmp_path_factory.getbasetemp() / "altered.xlsx"
    path.write_bytes(BOOK[:start] + inserted + BOOK[start + length :])
    with contextlib.suppress(InputError):
        assert handlens.read(path).reflectance == pytest.approx(np.vstack([SPECTRA, SPECTRA]))


@pytest.mark.filterwarnings("error")
@given(st.integers(0, 500), st.integers(0, 60), st.text('0.,;"\n-e9%x \t', max_size=5))
def test_an_altered_table_of_any_form_never_crashes(tmp_path_factory, start, length, inserted):
    for content, options in SAME.values():
        with contextlib.suppress(InputError):
            spectra = read(
                tmp_path_factory.getbasetemp(), content[:start] + inserted + content[start + length :], **options
            )
            assert spectra.reflectance.shape == (len(spectra.details), spectra.wavelength_nm.size)


def test_notes_beside_one_spectrum_do_not_make_it_a_stacked_table(tmp_path):
    notes = ["KAO1", "pit 3", "wet", *[""] * len(NM)]
    spectra = read(tmp_path, text([["Wavelength", "Reflectance", "Sample ID"], *zip(NM, A, notes, strict=False)]))
    assert spectra.reflectance.tolist() == [A.tolist()]


def test_a_nameless_row_among_samples_in_turns_is_refused(tmp_path):
    bands = [[name, nm, value] for nm, value in zip(NM, A, strict=True) for name in "ab"]
    bands[20][0] = ""
    with pytest.raises(InputError, match="line 22: the sample's name is missing"):
        read(tmp_path, text([["sample", "wavelength", "reflectance"], *bands]))
