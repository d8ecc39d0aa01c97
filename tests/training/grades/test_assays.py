"""Assay tables as laboratories send them, and how they meet the scans."""

from types import SimpleNamespace

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from handlens import InputError
from handlens.spectra.place import Place
from handlens_training.grades.assay_table import Label, read_assays
from handlens_training.grades.gathering import _groups
from handlens_training.grades.joining import Pair, join

NAN = np.nan


@pytest.fixture
def read(tmp_path):
    def read(*texts, columns=("Ni",), encoding="utf-8", group=None):
        files = [tmp_path / f"{number}.csv" for number in range(len(texts))]
        for file, text in zip(files, texts, strict=True):
            file.write_text(text, encoding)
        return read_assays(files, columns, group)

    return read


@pytest.mark.parametrize(
    ("text", "unit", "grades"),
    [
        ("sample_id,Ni\nA,1.5\nB,<0.01\nC,\nD,>10\nE,I.S.", "", [1.5, 0.005, NAN, 10, NAN]),
        ("Sample No;Ni [%];Fe\nA;1,5;3\nB;< 0,02;4\nC;1,200;5", "%", [1.5, 0.01, 1.2]),
        ('SampleID,Ni_ppm_ICP61\nA,"1,200"\nB,-5\nC,-9999\nD,900', "ppm", [1200, 2.5, NAN, 900]),
        ("Job 12\nMethod,ME-XRF\nSAMPLE,Ni\nDESCRIPTION,%\nDETECTION,0.01\nA,2\nB,BDL\nC,0.2", "%", [2, 0.1, 0.2]),
        ("Sample\tNI wt%\nA\t1\nB\t3\na\t2\nB DUP\t4", "%", [1.5, 3.5]),
        ("id,Ni\nA,-1\nB,-2\nC,-3\nD,-4\nE,1", "", [-1, -2, -3, -4, 1]),
        ("id,Ni\nA,-0.1\nB,-0.2\nC,-0.02\nD,-0.01\nE,-9\nF,2", "", [0.05, 0.1, 0.01, 0.005, NAN, 2]),
        ("id,Ni ppm\nA,-4444\nB,9000", "ppm", [NAN, 9000]),
        ("id,Ni %\nA,-1\nB,0.4\nC,1.5\nD,2", "%", [NAN, 0.4, 1.5, 2]),
        ("id,Ni (XRF)\n,%\nA,1", "%", [1]),
        ("id,Ni (XRF) ppm\nA,1", "ppm", [1]),
        ("id,Ni,Unit\nA,1,\u00b5g/g\nB,2,g/t", "ppm", [1, 2]),
        ("sample,hole,Ni\n1,H1,1\n1,H2,3\n1 DUP,H2,5", "", [1, 4]),
        ("hole,from,to,type,Ni\nH1,0,1,Orig,1\nH1,0,1,CRM,9\nH1,0,1,Dup,2", "", [1.5]),
        ("hole,from,to,sample,Ni\nH1,0,1,7,1\nH1,0,1,OREAS 45,9\nH1,1,2,BLK8,2", "", [1, 2]),
    ],
)
def test_a_laboratory_s_spellings_are_read(read, text, unit, grades):
    assays = read(text, encoding="utf-16")
    assert assays.units == {"Ni": unit}
    np.testing.assert_allclose(assays.grades["Ni"], grades)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("sample_id,Cu\nA,1", "no column Ni; it has sample_id, Cu"),
        ("sample_id,Ni_pct,Ni_ppm\nA,1,10000", "'Ni_pct' and 'Ni_ppm' could both be Ni"),
        ("sample_id,Ni\nA,1\nB,high", "line 3: 'high' is not an assay"),
        ("sample_id;Ni\nA;1,200", "decimal mark or part thousands"),
        ("pad,from,to,Ni\nA,0,1,1\nA,1,2,1\nB,0,1,2\nB,1,2,2", "add a column hole_id"),
        ("sample_id,Ni %\nA,1\nB,12000", "line 3: '12000' cannot be Ni in %"),
        ("sample_id,Ni,Ni unit\nA,1,%\nB,90,ppm", "line 3: 'Ni' changes from % to ppm"),
        ("sample_id,Ni\n,ppm\nA,90\nsample_id,Ni\n,%\nB,1", "line 5: 'Ni' changes from ppm to %"),
        ("Ni,Fe\n1,2", "needs a column sample_id"),
    ],
)
def test_an_unclear_table_is_refused_with_its_cause(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


def test_tables_share_the_first_one_s_unit_and_cobalt_is_not_carbon_monoxide(read):
    assays = read("sample,Co (%),CO\nA,0.1,7", "sample,Co_ppm\nB,500", columns=["Co"])
    assert assays.grades["Co"].tolist() == [0.1, 0.05]


def test_a_re_assay_replaces_one_that_was_over_range(read):
    assays = read("id,Ni (ppm)\na,>10000\nb,>10000\nc,>10000\nd,20\nd,30\n", "id,Ni (%)\na,2.4\nb,>5\nc,NS\n")
    assert assays.grades["Ni"].tolist() == [24_000, 50_000, 10_000, 25]
    assert "Ni: 2 over range, taken as the limit." in assays.notes


def test_a_workbook_gives_depths_in_feet_and_a_standard_has_none(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet("Assays")
    for row in (["Hole", "From (ft)", "To (ft)", "Sample", "Ni %"], ["RC1", 0, 10, 1, 1.0], [None, 10, 20, 2, 2.0]):
        sheet.append(row)
    sheet.append([None, None, None, "STD", 3.0])
    book.save(tmp_path / "assays.xlsx")
    labels = read_assays([tmp_path / "assays.xlsx"], ["Ni"]).labels
    assert labels[1:] == [Label("2", "RC1", 3.048, 6.096, ""), Label("STD", "", None, None, "")]


def test_names_match_without_what_instruments_and_spreadsheets_change():
    labels = [Label(name, "", None, None, "") for name in ("42", "chip A", "DH1", "7", "7")]
    places = [Place(name) for name in ("0042", "CHIP A00003.asd", "chip A #7", "DH1-12", "7")]
    assert [[*pair.assays] for pair in join(places, labels)] == [[0], [1], [1]]


def test_a_hole_is_held_out_whole_however_it_is_spelt():
    holes = ("RC-1", "rc 1", "RC1", "DH_1_12", "DH_11_2")
    labels = [Label("", hole, top_m, top_m + 1, hole) for top_m, hole in enumerate(holes)]
    scans = [SimpleNamespace(place=Place(None, *label[1:4])) for label in labels]
    pairs = join([scan.place for scan in scans], labels)
    for group in (None, "hole"):
        groups, _ = _groups(pairs, scans, SimpleNamespace(labels=labels), group)
        assert np.bincount(groups)[groups].tolist() == [3, 3, 3, 1, 1]


def test_the_shorter_intervals_make_up_the_longer():
    labels = [Label("", "rc-1", *depths_m, "") for depths_m in ((0, 2), (2, 3), (3, 4), (4, 5))]
    places = [Place(None, "RC1", *depths_m) for depths_m in ((0, 1), (1, 2), (2, 4), (4, 6), (4.5, 4.5))]
    assert join([*places, Place(None, "RC2", 0, 1)], labels) == [
        Pair({2: 1}, {1: 1, 2: 1}),
        Pair({0: 1, 1: 1}, {0: 1}),
        Pair({4: 0.005}, {3: 1}),
    ]


@given(st.integers(1, 8), st.integers(1, 8), st.integers(0, 7))
def test_no_scan_is_used_twice_or_far_from_its_assay(scan_dm, assay_dm, shift_dm):
    places = [Place(None, "A", top / 10, (top + scan_dm) / 10) for top in range(shift_dm, 40, scan_dm)]
    labels = [Label("", "A", top / 10, (top + assay_dm) / 10, "") for top in range(0, 60, assay_dm)]
    pairs = join(places, labels)
    assert sorted(scan for pair in pairs for scan in pair.scans) == list(range(len(places)))
    for place, label in ((places[s], labels[a]) for pair in pairs for s in pair.scans for a in pair.assays):
        assert place.from_m < label.to_m
        assert label.from_m < place.to_m
