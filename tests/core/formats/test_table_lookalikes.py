"""What could be taken for something else: deviations, settings, counts, other encodings and other formats."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import handlens
from handlens.errors import InputError
from handlens.formats import stream
from handlens.formats.holes import read_holes
from handlens.formats.holes.geology_log import read_geology_log
from handlens.text import read_text

CASES = Path(__file__).with_name("cases")
NM = np.arange(1000, 2501, 50)
A, B = SPECTRA = np.round([0.5 + 0.2 * np.sin(NM / 150), 0.4 + 0.1 * np.cos(NM / 90)], 3)
SD = np.round(A / 70, 4)


def columns(header, *values, separator=","):
    rows = "".join(separator.join(map(str, row)) + "\n" for row in zip(*values, strict=True))
    return (header + "\n" if header else "") + rows


def rows(*lines):
    return "".join(",".join(map(str, line)) + "\n" for line in lines)


def grouped(values, mark=",", quote=""):
    return [quote + f"{round(value):,}".replace(",", mark) + quote for value in values]


@pytest.fixture
def save(tmp_path):
    def save(text, name="t.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return save


WHITE = 0 * NM + 38_000
SAME = {
    "deviations": columns("nm,a,a 1-sigma,b,stdB", NM, A, SD, B, SD),
    "deviations first": columns("nm,± a,a,b,uncertainty of b", NM, SD, A, B, SD),
    "deviations in another language": columns("nm,a,Streuung,b,desvio", NM, 100 * A, 100 * SD, 100 * B, 100 * SD),
    "large deviations in French, after the spectra": columns("nm,a,b,écart a,écart b", NM, A, B, A / 9, B / 9),
    "numbers of scans": columns("nm,a,a_n,b,b_n", NM, A, NM * 0 + 10, B, NM * 0 + 10),
    "names under operators, in Spanish": columns("Operador,AB,CD\nMuestra,a,b", NM, A, B),
    "large deviations": columns("nm,a,a_sd,b,stdev 2", NM, A, A / 3, B, B / 3),
    "deviations after the spectra": columns("nm,a,b,da,db", NM, A, B, SD, SD),
    "statistics under the names": columns(",a,a,b,b\nnm,mean,sd,mean,sd", NM, A, SD, B, SD),
    "a tally": columns("nm,a,b,n", NM, A, B, 0 * NM + 10),
    "names below operators": columns("Operator,Al,Bo\nTarget,a,b\nTemp,20,21", NM, A, B),
    "a grouped white beside decimals": columns("nm;White;a;b", NM, grouped(WHITE), A * 38e3, B * 38e3, separator=";"),
    "a continuum": columns("nm,a,a continuum removed,b", NM, A, A / A.max(), B),
    "rows of deviations": rows(["id", *NM], ["a", *A], ["a sd", *SD], ["b", *B], ["b_stdev", *SD]),
    "a block of deviations": rows(["id", *NM, *(f"sd_{nm}" for nm in NM)], ["a", *A, *SD], ["b", *B, *SD]),
    "names above settings": columns("Label,a,b\nOperator,X,Y\nGain,1,2", NM, A, B),
    "names between settings": columns("Operator,X,X\nProbe,a,b\nScans,10,10", NM, A, B),
    "names of samples above depths": columns("Sample,a,b\nDepth,1,2", NM, A, B),
    "names far above labels": columns("Name,a,b\nGain,1,2\nWavelength,R,R", NM, A, B),
    "names after settings": rows(["Operator", "Au", "Probe", *NM], ["X", 0.5, "a", *A], ["X", 0.7, "b", *B]),
    "a ruled line": columns("nm,a,b\n---,---,---", NM, A, B),
    "a count above, and a footer": columns(f"nm a b\n{NM.size}", NM, A, B, separator=" ") + "\n17,3 white clay 45\n",
    "grouped counts": columns("nm\tWhite\ta\tb", NM, *map(grouped, (WHITE, WHITE * A, WHITE * B)), separator="\t"),
    "quoted counts": columns("nm,White,a,b", NM, *(grouped(one, quote='"') for one in (WHITE, WHITE * A, WHITE * B))),
    "counts either side of 1.000": columns(
        "nm;White;a;b", NM, *(grouped(2000 * one, ".") for one in (A / A, A, B)), separator=";"
    ),
    "percent to three places": columns(
        "nm;a;b", NM, *([f"{100 * v:.3f}".replace(".", ",") for v in one] for one in SPECTRA), separator=";"
    ),
    "wavelengths twice, once unlabelled": columns("nm,a,,b", NM / 1000, 100 * A, NM / 1000, 100 * B),
    "names above unlabelled pairs": columns("a,,b,\nX,Y,X,Y", NM, A, NM, B),
}


@pytest.mark.parametrize("form", SAME)
def test_only_spectra_are_read_as_spectra_and_under_their_own_names(save, form):
    spectra = handlens.read(save(SAME[form]))
    assert spectra.ids == ("a", "b")
    assert spectra.reflectance == pytest.approx(SPECTRA)


@pytest.mark.parametrize("header", ["", "nm,pit mean,pit sd"])
def test_a_deviation_needs_no_label(save, header):
    assert handlens.read(save(columns(header, NM, A, SD))).reflectance.tolist() == [A.tolist()]


def test_an_envelope_is_left_out_but_a_standard_and_a_dark_rock_are_spectra(save):
    text = columns("nm,pit mean,pit min,pit max,kaolin std,upper bench,SE wall", NM, A, A - SD, A + SD, B, B, B / 12)
    assert handlens.read(save(text)).ids == ("pit mean", "kaolin std", "upper bench", "SE wall")
    assert handlens.read(save(columns("nm,n,dark", NM, A, SD))).ids == ("n", "dark")


def test_settings_are_no_names_but_are_kept(save):
    spectra = handlens.read(save(columns("Operator,X,X\nScans averaged,10,10", NM, A, B)))
    assert spectra.ids == ("t:1", "t:2")
    assert spectra.details[1].columns == (("Operator", "X"), ("Scans averaged", "10"))


def test_a_stated_scale_shows_that_a_comma_groups_thousands(save):
    path = save(rows(["id", *NM], ["a", *grouped(A * 1e4, quote='"')]))
    assert handlens.read(path, scale=10_000).reflectance[0] == pytest.approx(A)


@pytest.mark.parametrize("header", ["Wavelength,a,Wavelength,b", "x1,a,x2,b", ""])
@pytest.mark.parametrize("first_is_short", [False, True])
def test_each_spectrum_may_have_its_own_wavelengths_and_unit(save, header, first_is_short):
    short = [[*(NM[:20] + 7), *[""] * 11], [*(100 * B[:20]), *[""] * 11]]
    path = save(columns(header, *([*short, NM, A] if first_is_short else [NM, A, *short])))
    whole, part = list(stream(path))[:: -1 if first_is_short else 1]
    assert (whole.wavelength_nm, whole.reflectance[0]) == (pytest.approx(NM), pytest.approx(A))
    assert (part.wavelength_nm, part.reflectance[0]) == (pytest.approx(NM[:20] + 7), pytest.approx(B[:20]))


def jcamp(data, points=12, y_units="REFLECTANCE", form="XYDATA=(X++(Y..Y))", title="chip"):
    return (
        f"##TITLE={title}\n##JCAMP-DX=4.24 $$ a comment\n##XUNITS=NANOMETERS\n##YUNITS={y_units}\n##XFACTOR=1\n"
        f"##YFACTOR=0.01\n##FIRSTX=1000\n##LASTX={990 + 10 * points}\n##NPOINTS={points}\n##{form}\n{data}\n##END=\n"
    )


PLAIN = "1000 50 51 52 52 52 52\n1060 52 52 52 52 52 49"


@pytest.mark.parametrize(
    "text",
    [
        jcamp(PLAIN),
        jcamp("1000+50+51+52+52+52+52+52+52+52+52+52+49"),
        jcamp("1000E0JT%U\n1050E2%Wl\n1110D9"),
        jcamp("1000E0E1E2sD9"),
        jcamp(
            "\n".join(f"{1000 + 10 * n}, {y}" for n, y in enumerate([50, 51, *[52] * 9, 49])), form="XYPOINTS=(XY..XY)"
        ),
    ],
)
def test_jcamp_dx_in_each_of_its_forms(save, text):
    spectra = handlens.read(save(text, "t.txt", "utf-16"))
    assert (spectra.ids, spectra.wavelength_nm.tolist()) == (("chip",), list(range(1000, 1120, 10)))
    assert 100 * spectra.reflectance[0] == pytest.approx([50, 51, *[52] * 9, 49])


def test_jcamp_dx_of_several_spectra(save):
    text = "##TITLE=all\n##JCAMP-DX=5\n##DATA TYPE=LINK\n" + jcamp(PLAIN) + jcamp(PLAIN, title="102") + "##END=\n"
    assert handlens.read(save(text, "t.dx")).ids == ("chip", "102")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (jcamp(PLAIN, 13), "damaged"),
        (jcamp(PLAIN)[:-9], "cut off"),
        (jcamp("1000E0JT%U\n1050E3%Wl"), "Y-Check"),
        (jcamp("1000E0Z99999999"), "more than its 12 points"),
        (jcamp(PLAIN, y_units="TRANSMITTANCE"), "transmittance', not reflectance"),
        (jcamp(PLAIN, form="PEAK TABLE=(XY..XY)"), "peak tables"),
        (columns("", NM[:30:3], *A[:30].reshape(-1, 3).T), "several successive values"),
        (columns("", NM, A) + "2550" + ",0" * 30_000 + "\n", "one row has 30,001"),
        ('{"wavelength": [\n' + columns("", NM, A), "JSON"),
        (f"{NM.size + 1}\n" + columns("", NM, A, separator=" ") + "\n X1.ASC\n", "RELAB .* cut off"),
        (columns("nm;White;a", NM, grouped(WHITE, "."), grouped(WHITE * A, "."), separator=";"), "percent, or counts"),
        (columns("nm a nm b", NM, A, NM + 7, B, separator=" ") + "2550 0.5\n", "differ in length"),
    ],
    ids=lambda value: value if len(value) < 40 else "",
)
def test_what_only_looks_like_a_table_of_reflectance_is_refused(save, capsys, text, cause):
    with pytest.raises(InputError, match=cause):
        handlens.read(save(text))
    assert not capsys.readouterr().out


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-le"])
@pytest.mark.parametrize("word", ["µ", "São", "±"])
def test_every_table_may_be_saved_in_any_of_excels_encodings(save, encoding, word):
    def saved(text):
        return save(text.replace("\n", "\r\n"), encoding=encoding)

    assert handlens.read(saved(rows(["id", *NM], *[["a", *A]] * 1500, [word, *B]))).ids[-1] == word
    assert read_geology_log(saved(f"from\tto\tlith\n0\t1\t{word}\n"))[0].label == word
    assert handlens.read_indices(saved(f"name;from;to\n{word};2080;2140\n"))[0].name == word
    assert read_text(saved(f"# rules of {word}"), encoding=None) == f"# rules of {word}"


def test_every_table_may_be_an_old_workbook(save, tmp_path):
    spectra, (hole,) = handlens.read(CASES / "old_excel_hole.xls"), read_holes(CASES / "old_excel_hole.xls")
    assert (spectra.ids[1], spectra.reflectance[1, 0], hole.to_m[-1]) == ("São 1", 0.44, 4)
    assert read_geology_log(CASES / "old_excel_log.xls")[0].label == "argilização"
    assert handlens.read_indices(CASES / "old_excel_indices.xls")[0].name == "amônio"
    shutil.copy(CASES / "old_excel_log.xls", tmp_path / "depths.xls")
    save(columns("", NM, A), "b.txt")
    assert handlens.read(tmp_path).details[0].from_m == 12


def test_a_table_of_indices_may_have_a_ruled_line_and_a_total(save):
    text = "My indices\nname,from_nm,to_nm\n-----,---,---\nammonium,2080,2140\nTotal,2080,2140\n"
    assert [index.name for index in handlens.read_indices(save(text))] == ["ammonium"]


HUMP = np.exp(-(((NM - 1400) / 600) ** 2))


def in_layout(layout, **spectra):
    if layout == "columns":
        return columns(",".join(["nm", *spectra]), NM, *spectra.values())
    if layout == "rows":
        return rows(["id", *NM], *([name, *values] for name, values in spectra.items()))
    bands = ([name, *band] for name, values in spectra.items() for band in zip(NM, values, strict=True))
    return rows(["sample", "wavelength", "value"], *bands)


@pytest.mark.parametrize("layout", ["columns", "rows", "stacked"])
@pytest.mark.parametrize("peak", [0.9, 1.6, 30, 120, 4000])
@pytest.mark.parametrize("white", ["White", "Reference", "WR 1"])
def test_counts_of_any_size_are_divided_by_their_white(save, layout, peak, white):
    lamp, dark = peak * HUMP, 0 * NM + peak / 500
    path = save(in_layout(layout, a=lamp * A + dark, Dark=dark, b=lamp * B + dark, **{white: lamp + dark}))
    spectra = handlens.read(path)
    assert (spectra.ids, spectra.reflectance) == (("a", "b"), pytest.approx(SPECTRA))


@pytest.mark.parametrize("layout", ["columns", "rows"])
@pytest.mark.parametrize(
    ("white", "lamp"),
    [
        ("Etalon", 30 * HUMP),
        ("Reference", 60 + 20 * HUMP),
        ("my white tile", 30 * HUMP * np.where(NM > 1800, 3, 1)),
    ],
)
def test_what_may_be_counts_under_a_white_is_refused(save, layout, white, lamp):
    path = save(in_layout(layout, a=lamp * A, b=lamp * B, **{white: lamp}))
    under = "their brightest," if white == "Etalon" else "the white"
    with pytest.raises(InputError, match=f"like counts under {under} '{white}'.*--white"):
        handlens.read(path)
    assert handlens.read(path, white=white)["a"].reflectance[0] == pytest.approx(A)
    assert len(handlens.read(path, values="reflectance")) == 3


def test_a_white_far_down_a_table_or_a_second_one_is_refused(save):
    counts, white = [["a", *(30 * HUMP * A)]] * 1000, ["White", *(30 * HUMP)]
    for lines in ([*counts, white], [white, *counts[:2], white], [white, *counts, white]):
        with pytest.raises(InputError, match="like counts"):
            handlens.read(save(rows(["id", *NM], *lines)))


@pytest.mark.parametrize("layout", ["columns", "rows"])
@pytest.mark.parametrize("first", [0.99 - NM / 50_000, A + 0.25], ids=["panel", "mineral"])
def test_a_reference_among_reflectances_is_a_spectrum(save, layout, first):
    assert handlens.read(save(in_layout(layout, Reference=first, a=A, b=B))).reflectance[0] == pytest.approx(first)


def test_no_counts_are_given_out_before_a_late_white_is_found(save):
    path = save(rows(["id", *NM], *[["a", *(30 * HUMP * A)]] * 1500, ["White", *(30 * HUMP)]))
    with pytest.raises(InputError, match="like counts"):
        next(stream(path))


def test_a_late_white_is_named_and_not_the_brightest_sample_above_it(save):
    counts = [["pale", *(27 * HUMP)], *[["a", *(30 * HUMP * A)]] * 1500]
    with pytest.raises(InputError, match="under the white 'White'"):
        handlens.read(save(rows(["id", *NM], *counts, ["White", *(30 * HUMP)])))


def test_a_long_table_that_only_starts_like_counts_is_read_once_over(save):
    assert len(handlens.read(save(rows(["id", *NM], *[["a", *(HUMP * A)]] * 1500)))) == 1500


@pytest.mark.parametrize("layout", ["columns", "rows"])
@pytest.mark.parametrize("gain", [0.8, 1.3], ids=["darkest", "brightest"])
def test_a_soil_may_be_named_reference(save, layout, gain):
    nm = np.arange(400, 2501, 20)
    soil = 50 * (1.05 - np.exp(-(nm - 400) / 300)) * (1 - 0.25 * np.exp(-(((nm - 1930) / 60) ** 2)))
    lines = [["id" if layout == "rows" else "nm", *nm], ["Reference", *(gain * soil)], ["a", *soil], ["b", *soil**0.99]]
    spectra = handlens.read(save(rows(*(lines if layout == "rows" else zip(*lines, strict=True)))))
    assert spectra["Reference"].reflectance[0] == pytest.approx(gain * soil / 100)


def test_scans_of_one_smooth_material_are_not_counts(save):
    assert len(handlens.read(save(in_layout("rows", a=0.9 * HUMP, b=0.8 * HUMP)))) == 2


def test_spaces_may_line_up_names_of_several_words(save):
    names = ("north wall", "pit 4 east side")
    across = "".join(
        f"{name:<18}" + "".join(f"{value:8}" for value in values) + "\n"
        for name, values in zip(("Sample name", *names), (NM, A, B), strict=True)
    )
    for text in (
        across,
        across.replace(" ", "\xa0", 14),
        columns("   ".join(["Wavelength (nm)", *names]), NM, A, B, separator="     "),
    ):
        spectra = handlens.read(save(text))
        assert (spectra.ids, spectra.reflectance) == (names, pytest.approx(SPECTRA))


@pytest.mark.parametrize("newline", ["\n", "\r"])
def test_a_relab_table_needs_no_count(save, newline):
    text = (CASES / "relab_footer_refused.tab").read_text().split("\n", 1)[1] + " 30 0\n"
    whole, spectra = (
        handlens.read(CASES / "relab_footer_refused.tab"),
        handlens.read(save(text.replace("\n", newline), "x1ab01.txt")),
    )
    assert np.array_equal(spectra.reflectance, whole.reflectance)
    assert "white clay" in spectra.details[0].note


@pytest.mark.parametrize("label", ["Abs (a.u.)", "A (AU)", "Absorbancia", "Extinktion", "Transmitância", "K-M"])
def test_other_quantities_are_known_as_instruments_spell_them(save, label):
    with pytest.raises(InputError, match="not reflectance"):
        handlens.read(save(columns(f"nm,{label}", NM, A)))


@pytest.mark.parametrize("header", ["nm,Mittelwert,2s", "nm,mean,mean-sd"])
def test_a_mean_is_one_spectrum_whatever_stands_beside_it(save, header):
    assert len(handlens.read(save(columns(header, NM, A, A / 9 if "2s" in header else A - SD)))) == 1


def test_dates_do_not_name_spectra(save):
    text = rows(["Fecha", "Roca", *NM], ["2024-01-01", "a", *A], ["2024-01-02", "b", *B])
    assert handlens.read(save(text)).ids == ("a", "b")


@pytest.mark.parametrize("title", ["Data mode:,Abs", "Y units: Abs", "Mode,%T", "Absorbancia"])
def test_a_title_may_name_another_quantity(save, title):
    with pytest.raises(InputError, match="not reflectance"):
        handlens.read(save(f"{title}\n" + columns("nm,a,b", NM, A, B)))


def test_a_relab_table_is_known_by_its_count_and_footer(save):
    text = columns(str(NM.size), NM, A, SD, separator="  ") + "\nSample AB-CMP-001\n30 0\n"
    assert handlens.read(save(text, "c1ab01.asc")).reflectance[0] == pytest.approx(A)


def test_jcamp_repeats_of_nothing_are_refused_before_the_library_sees_them(tmp_path):
    (path := tmp_path / "t.jdx").write_text(jcamp("1000E0JT" + "S" * 30_000))
    with pytest.raises(handlens.InputError, match="repeats follows no value"):
        handlens.read(path)
