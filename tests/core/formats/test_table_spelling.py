import contextlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import handlens
from handlens import text
from handlens.formats.delimited import Table

NM = np.arange(1000, 2501, 100)
SPECTRA = np.round(np.random.default_rng(0).uniform(0.2, 0.8, (2, NM.size)), 4)
ROWS = [["wavelength_nm", "s1", "s2"], *([f"{w}", f"{a}", f"{b}"] for w, a, b in zip(NM, *SPECTRA, strict=True))]


def table(rows=ROWS, separator=","):
    return "".join(separator.join(row) + "\n" for row in rows)


def scaled(header, wavelength, reflectance):
    return table(
        [header, *([f"{float(w) * wavelength:g}", *(f"{float(v) * reflectance:g}" for v in r)] for w, *r in ROWS[1:])]
    )


CLEAN = table()
AS_SAVED = {
    "clean": CLEAN,
    "tabs": table(separator="\t"),
    "padded with spaces": table(separator="   "),
    "semicolons and decimal commas": table(separator=";").replace(".", ","),
    "quoted decimal commas": table([[f'"{cell}"'.replace(".", ",") for cell in row] for row in ROWS]),
    "byte-order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "title": "Hole 7, 2026,,\nExported 3.4.2026\n\n" + CLEAN,
    "empty rows": CLEAN.replace("\n1500", "\n\n,,\n1500") + ",,\n\n",
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "footer": CLEAN + "Mean,0.5,0.5\nEnd of export\n",
    "thousands spaced": table([ROWS[0], *([f"{w[0]}\xa0{w[1:]}", a, b] for w, a, b in ROWS[1:])], ";"),
    "letter case": CLEAN.replace("wavelength_nm", "Wavelength (NM)"),
    "row of units": CLEAN.replace("s2\n", "s2\nnm,fraction,fraction\n"),
    "descending": table([ROWS[0], *ROWS[:0:-1]]),
    "micrometres": scaled(["Wavelength (µm)", "s1", "s2"], 0.001, 1),
    "percent": scaled(ROWS[0], 1, 100),
    "row numbers": table([[str(n) if n else "", *row] for n, row in enumerate(ROWS)]),
    "column of notes": table([[*row, "ok" if n else "note"] for n, row in enumerate(ROWS)]),
    "wavelengths last": table([[*row[1:], row[0]] for row in ROWS]),
    "wavelengths in the middle": table([[a, w, b] for w, a, b in ROWS]),
    "spectra in rows, beside a hole and an index": table(
        [
            [hole, row[0], index, *row[1:]]
            for hole, index, row in zip(
                ["hole", "H1", "H1"],
                ["W2200", "2207", "2209"],
                [("sample", *map(str, NM)), *list(zip(*ROWS, strict=True))[1:]],
                strict=True,
            )
        ]
    ),
    "an empty column first": table([["", *row] for row in ROWS]),
    "an empty column between": table([[w, a, "", b] for w, a, b in ROWS]),
    "settings beside": table([[*r, *(["1.5", "21"] if n else ["Depth (m)", "Temp"])] for n, r in enumerate(ROWS)]),
    "rows numbered from 101": table([[str(100 + n) if n else "n", *row] for n, row in enumerate(ROWS)]),
    "a deviation beside": table([[w, a, "0.01" if n else "s1_sd", b] for n, (w, a, b) in enumerate(ROWS)]),
    "micrometres too": table(
        [[*row, f"{int(row[0]) / 1e3}" if n else "Wavelength (µm)"] for n, row in enumerate(ROWS)]
    ),
    "ångströms": scaled(["Wavelength (Å)", "s1", "s2"], 10, 1),
    "band centres": table([[str(n), *row] if n else ["Band", "Center (nm)", "s1", "s2"] for n, row in enumerate(ROWS)]),
    "names above pairs": "s1,,s2,\nnm,R,nm,R\n" + table([[w, a, w, b] for w, a, b in ROWS[1:]]),
    "a footer that starts with a number": CLEAN + "\n2 spectra exported\n",
    "thousands with a plain space": table([ROWS[0], *([f"{w[0]} {w[1:]}", a, b] for w, a, b in ROWS[1:])], ";"),
    "spectra in rows, with widths and a count": table(
        [*zip(*ROWS, strict=True), ["FWHM", *["10"] * NM.size], ["Count", "2"]]
    ),
    "wavelengths twice": table([[w, a, w, b] for w, a, b in ROWS]),
    "spectra in rows": table(zip(*ROWS, strict=True)),
    "spectra in rows, named by R": table([["id", *(f"X{w}" for w in NM)], *list(zip(*ROWS, strict=True))[1:]]),
}


def read(tmp_path, content):
    path = tmp_path / "chips.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return handlens.read(path)


@pytest.mark.parametrize("form", AS_SAVED)
def test_a_table_as_people_save_it_reads_like_a_clean_one(tmp_path, form):
    spectra = read(tmp_path, AS_SAVED[form])
    assert spectra.ids == ("s1", "s2")
    assert spectra.wavelength_nm == pytest.approx(NM)
    assert spectra.reflectance == pytest.approx(SPECTRA)


def test_a_table_without_a_header_is_named_after_its_file(tmp_path):
    assert read(tmp_path, table(ROWS[1:])).ids == ("chips:1", "chips:2")


def test_sample_numbers_are_not_taken_for_wavelengths(tmp_path):
    ids = [str(number) for number in range(1001, 3000, 100)]
    spectra = read(tmp_path, table([["wavelength_nm", *ids], *([row[0], *[row[1]] * len(ids)] for row in ROWS[1:])]))
    assert spectra.ids == tuple(ids)
    assert spectra.reflectance[3] == pytest.approx(SPECTRA[0])


@pytest.mark.parametrize("axis", ["wavelength_nm", "band", ""])
@pytest.mark.parametrize("ids", [("WL-01", "NM-12"), ("DN-104", "Micronised talc"), ("kaol 50 %", "b"), ("101", "102")])
def test_samples_may_have_any_name(tmp_path, axis, ids):
    spectra = read(tmp_path, table([[axis, *ids], *ROWS[1:]]))
    assert spectra.ids == ids
    assert spectra.reflectance == pytest.approx(SPECTRA)


def test_numbers_within_names_do_not_make_spaces_the_separator():
    rows = Table(["file,from,to\nscan 2024 1017 a.csv,0,1\nscan 2024 1018 a.csv,1,2\n"]).rows()
    assert [len(row.cells) for row in rows] == [3, 3, 3]


def test_a_row_without_values_keeps_its_place(tmp_path):
    rows = [list(row) for row in zip(*ROWS, strict=True)]
    assert read(tmp_path, table([*rows[:2], ["lost", *["NA"] * NM.size], rows[2]])).ids == ("s1", "lost", "s2")


@pytest.mark.parametrize("blank", ["", "NA", "#N/A", "#DIV/0!", "nan", "-1.23e34", "-9999"])
def test_missing_values_stay_missing(tmp_path, blank):
    reflectance = read(tmp_path, CLEAN.replace(f"1500,{SPECTRA[0, 5]}", f"1500,{blank}")).reflectance
    assert np.argwhere(np.isnan(reflectance)).tolist() == [[0, 5]]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("hello\nworld\n", "no numbers"),
        ("wavelength_nm,s1\n", "no numbers"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not text"),
        ("1000\n1100\n1200\n", "one column"),
        (CLEAN.replace(f"1500,{SPECTRA[0, 5]}", "1500,0.4o"), "line 7: '0.4o' is not a number"),
        (CLEAN.replace(f"1000,{SPECTRA[0, 0]}", "1000,0.4o"), "line 2: '0.4o' is not a number"),
        (CLEAN.replace("\n1500,", "\n,"), "line 7: the wavelength is missing"),
        (CLEAN + CLEAN, "stacked"),
        (scaled(["Wavelength (mm)", "s1", "s2"], 1e-6, 1), "not wavelengths in nanometres or micrometres"),
        (table([["", *map(str, range(200, 300, 10))], *([w, *[a] * 10] for w, a, _ in ROWS[1:])]), "both this row and"),
        *((CLEAN.replace("s2", label), "not reflectance") for label in ("%T", "s2_abs", "raw_counts", "L (W/m2/sr)")),
        ("Transmittance\n" + CLEAN, "not reflectance"),
        (CLEAN.replace(".", ","), "decimal commas"),
        (CLEAN.replace("s2", "Absorbance"), "not reflectance"),
        (scaled(ROWS[0], 1, 30000), "counts"),
        (table([row[1:] for row in ROWS]), "no wavelength column"),
    ],
)
def test_a_file_that_cannot_be_read_names_the_cause(tmp_path, content, cause):
    with pytest.raises(handlens.InputError, match=f"chips.csv: .*{cause}"):
        read(tmp_path, content)


def test_a_file_past_the_size_limit_is_refused_unread(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(text.LARGEST_STREAM_BYTES + 1)
    with pytest.raises(handlens.InputError, match="limit"):
        handlens.read(tmp_path / "huge.csv")


@given(
    st.sampled_from(list(AS_SAVED.values())),
    st.integers(0, 400),
    st.integers(0, 400),
    st.text('0.,;"\n-e%x \0', max_size=5),
)
def test_an_altered_table_is_read_or_refused_but_never_crashes(tmp_path_factory, content, start, length, inserted):
    with contextlib.suppress(handlens.InputError):
        spectra = read(tmp_path_factory.getbasetemp(), content[:start] + inserted + content[start + length :])
        assert spectra.reflectance.shape == (len(spectra.ids), spectra.wavelength_nm.size)
        assert (np.diff(spectra.wavelength_nm) > 0).all()
