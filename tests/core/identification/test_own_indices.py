import csv
import io
import json

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

import handlens
from handlens.cli.main import main
from handlens.formats.index_table import EXAMPLE_TABLE, LARGEST_BYTES, MOST_INDICES
from handlens.identification.own_indices import OwnIndex
from handlens.simulation.band_table import synthesise
from handlens.simulation.water import wetted
from handlens_device.installed_models import InstalledModels
from handlens_device.settings.reading import read_settings

NM = np.arange(1000.0, 2500, 4)
HEADER = "name,from_nm,to_nm,numerator_nm,denominator_nm,minerals,without\n"
BAND, RATIO = OwnIndex("dip", (1600, 1700)), OwnIndex("slope", None, (2000,), (1200,))


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    def read(text):
        path.write_bytes(text.encode())
        return handlens.read_indices(path)

    path = tmp_path_factory.mktemp("tables") / "own.csv"
    return read


def run(*arguments):
    done = CliRunner().invoke(main, list(map(str, arguments)))
    assert done.exit_code == 0, done.output
    return done.stdout


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "a,2080.5,2140,,,white mica+talc,\nb,,,2138+2190,2156,,kaolin\n",
        "\ufeffMy indices\r\n\r\nformat_version;1;;\r\nName;From (nm);To (nm);Numerator;Denominator;Minerals;Without"
        ';Who\r\n;nm;nm\r\na;2080,5;2140;;;"White-Mica, Talc";;me\r\n;;;;\r\nb;;;(R2138 + R2190);2156 nm;all;Kaolin',
        "# a remark\n\twithout\tminerals\tdenominator_nm\tnumerator_nm\tto_nm\tfrom_nm\tindex\n"
        "\t\ttalc; white mica\t\t\t2,140\t2.0805e+03\ta\n\tkaolin\tNA\t2156\t=2138+2190\t-\t-\tb",
    ],
)
def test_a_table_is_read_as_people_save_it(read, text):
    assert read(text) == (
        OwnIndex("a", (2080.5, 2140), minerals=frozenset({"white mica", "talc"})),
        OwnIndex("b", None, (2138, 2190), (2156,), without=frozenset({"kaolin"})),
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADER, "no indices"),
        ("a,2100,2200", "needs the column name"),
        ("format_version,2\n" + HEADER, "this release reads version 1"),
        ("name,from_nm,to_nm,minerls\na,2100,2200,talc", "did you mean minerals"),
        ("name,from,start,to\n", "two columns mean from_nm"),
        (HEADER + "a,2.1,2.2", "line 2: '2.1' is not in nanometres"),
        (HEADER + "a,2200,2100", "line 2: to_nm must be"),
        (HEADER + "a,2100,2200,2100,2200", "needs either"),
        (HEADER + "a,,,2100", "needs either"),
        (HEADER + "a,,,2100-2200,1300", "line 2: '2100-2200' is not a number"),
        (HEADER + "a,2100,2200,,,clorite", "did you mean chlorite"),
        (HEADER + "a,2100,2200,,,talc,chlorite,calcite", "more cells than headings"),
        (HEADER + "a,2100,2200\nA,2100,2200", "line 3: 'A' is already"),
        (HEADER + "\x1b[31m,2100,2200", "printable"),
        (HEADER + '"a,2100,2200\nb,2100,2200\n', "quotation mark"),
        (HEADER + "".join(f"i{n},2100,2200\n" for n in range(MOST_INDICES + 1)), "limit of 20 indices"),
        pytest.param(HEADER + " " * LARGEST_BYTES, "limit of 1 MB", id="too large"),
    ],
)
def test_a_mistake_is_named(read, text, message):
    with pytest.raises(handlens.InputError, match=message):
        read(text)


@given(st.lists(st.sampled_from([*',,,;\t"\n+#-. \0é', "2100", "2200", "1e999", "nan", "talc", "nm", HEADER])))
def test_any_table_is_read_or_refused_in_one_line(read, pieces):
    try:
        outcome = repr(read(HEADER + "".join(pieces)))
    except handlens.InputError as error:
        outcome = str(error)
    assert outcome.isprintable()


# A grid, as hypothesis's draws vary with the modules that are loaded, and at a depth of 0.05 one noise in fifty
# gives a wider error bar than this allows.
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("depth", [0.05, 0.08, 0.15, 0.25, 0.4])
@pytest.mark.parametrize("centre_nm", [1640, 1646.5, 1653, 1660])
def test_values_lie_within_their_error_bars_even_where_no_mineral_is_named(centre_nm, depth, seed):
    rock = NM / 4000 * (1 - depth * np.exp(-(((NM - centre_nm) / 15) ** 2)))
    answer = handlens.identify(NM, rock + np.random.default_rng(seed).normal(0, 5e-4, NM.size), indices=[BAND, RATIO])
    for key, right in {"own_dip_W": centre_nm, "own_dip_D": depth, "own_slope_ratio": 2000 / 1200}.items():
        assert abs(answer.scalars[key] - right) < 4 * answer.scalar_errors[key] < 0.8 * right


def test_a_ratio_s_error_bar_matches_repeated_scans():
    answers = handlens.identify(NM, np.random.default_rng(0).normal(0.3, 0.003, (100, NM.size)), indices=[RATIO])
    claimed = np.median([answer.scalar_errors["own_slope_ratio"] for answer in answers])
    assert claimed == pytest.approx(np.std([answer.scalars["own_slope_ratio"] for answer in answers]), rel=0.3)


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ("a,2120,2246,,,clay,", None),
        ("a,2120,2246,,,talc+chlorite,", "no chlorite or talc was found"),
        ("a,2120,2246,,,,white mica", "the table excludes white mica"),
        ("a,800,1100", "the scan does not cover 800-1100 nm"),
        ("a,,,2200,450", "the scan does not cover 450 nm"),
        ("a,1600,1650", "there is no band over 1% deep within 1600-1650 nm"),
        ("a,1900,2216", "the band runs past the edge of its window"),
    ],
)
def test_an_index_is_given_or_withheld_with_its_reason(read, row, reason):
    (index,) = read(HEADER + row)
    answer = handlens.identify(NM, synthesise("muscovite", NM), indices=[index])
    assert {answer.scalars_withheld.get(key) for key in index.keys} == {reason}
    assert {key in answer.scalars for key in index.keys} == {reason is None}


def test_scans_that_are_wet_dark_or_of_the_visible_alone():
    wet = handlens.identify(NM, 0.25 * wetted(NM, synthesise("illite", NM), 2.0, 1.0), indices=[RATIO])
    assert wet.scalars_withheld["own_slope_ratio"] == "the rock is wet"
    assert handlens.identify(NM, NM * 0 + 0.01, indices=[RATIO]).scalars_withheld == {
        "own_slope_ratio": "the scan is too dark"
    }
    visible_nm, redness = np.arange(400.0, 1000), OwnIndex("red", None, (750,), (500,))
    answer = handlens.identify(visible_nm, visible_nm / 2000, indices=[redness, BAND])
    assert (answer.status, answer.scalars) == ("range_too_short", {"own_red_ratio": pytest.approx(1.5)})


@pytest.mark.filterwarnings("error")
@given(
    seed=st.integers(0, 10**6),
    low_nm=st.floats(300, 2400),
    step_nm=st.floats(0.8, 40),
    missing=st.sampled_from([0, 0.02, 0.6, 1]),
)
def test_on_any_axis_each_index_has_a_value_or_a_reason(seed, low_nm, step_nm, missing):
    rng, axis_nm = np.random.default_rng(seed), np.arange(low_nm, 2550, step_nm)
    minerals = rng.choice(["illite", "kaolinite", "calcite", "chlorite", "alunite", "goethite", "gibbsite", "talc"], 2)
    rock = np.mean([synthesise(name, axis_nm) for name in minerals], axis=0) + rng.normal(0, 0.002, axis_nm.size)
    rock[rng.random(rock.size) < missing] = np.nan
    indices = handlens.read_indices(EXAMPLE_TABLE)
    shown = json.loads(json.dumps(handlens.identify(axis_nm, rock, indices=indices).to_dict(), allow_nan=False))
    assert set(shown["scalars"]) == set(shown["scalar_errors"])
    assert not {*shown["scalars"], *shown["composition"]} & set(shown["scalars_withheld"])
    assert {key for index in indices for key in index.keys} <= {*shown["scalars"], *shown["scalars_withheld"]}


def test_they_reach_the_report_the_tables_and_the_store_as_text(tmp_path):
    chips, table, store = tmp_path / "chips.csv", tmp_path / "own.csv", tmp_path / "scans.sqlite"
    np.savetxt(chips, np.c_[NM, synthesise("muscovite", NM)], delimiter=",", header="wavelength_nm,a", comments="")
    table.write_text(run("indices") + "=x;=y,2120,2246\n")
    assert "=x;=y (own) 2197" in run("identify", chips, "--indices", table)
    run("scans", "import", chips, "--store", store, "--indices", table)
    run("scans", "export", tmp_path / "out.csv", "--store", store)
    for text in (run("identify", chips, "--indices", table, "--csv"), (tmp_path / "out.csv").read_text("utf-8-sig")):
        (row,) = csv.DictReader(io.StringIO(text))
        assert float(row["index_own_=x;'=y_W"]) == pytest.approx(2197, abs=1)
        assert "own_ferrous slope_ratio: no amphibole or chlorite was found" in row["indices_withheld"]
    assert ",muscovitic," in run("identify", chips, "--csv")
    refused = CliRunner().invoke(main, ["identify", str(chips), f"--indices={table}", f"--out={table}", "--overwrite"])
    assert "is also an input" in refused.output


def test_the_handheld_takes_the_table_from_beside_its_settings(tmp_path):
    (tmp_path / "a.toml").write_text('[identification]\nindices = "own.csv"\n')
    choice = read_settings(tmp_path / "a.toml").identification
    with pytest.raises(handlens.InputError, match=r"cannot read own\.csv"):
        InstalledModels(tmp_path, choice)
    (tmp_path / "own.csv").write_text(HEADER + "dip,1600,1700")
    assert InstalledModels(tmp_path, choice).identifier.indices == (BAND,)
