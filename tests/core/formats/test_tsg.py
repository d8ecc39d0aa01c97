import csv

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import handlens
from handlens.errors import InputError
from handlens.formats.holes import read_holes
from handlens.holes.log import log_hole
from handlens.holes.scan import scan_hole

SPECTRA = np.random.default_rng(0).uniform(0.2, 0.6, (5, 11)).astype("<f4")
HEADER = """[description]
Créé by a test
[dimensions]
samples = 5
bands = 11
[dbextra]
drillhole name = RC 7
[band headers]
0:Flags
2:Final Mask;0.0;1.0
[sample headers]
0:chip: one  T=0001 D=2.5 H=RC7_chips
1:two  T=0001 D=0.5 H=RC7_chips
2:three  T=0001 D=1.5 H=RC7_chips
3:four  T=0001 D=3.5 H=RC7_chips
4:five  T=0001 D=4.5 H=RC7_chips
[wavelength specs]
1300.000000 2500.000000 nm
"""


def write(folder, header=HEADER, spectra=SPECTRA, masked=()):
    scalars = np.ones_like(spectra)
    scalars[list(masked), 2] = 0
    (folder / "set.tsg").write_text(header, encoding="cp1252", newline="\r\n")
    (folder / "set.bip").write_bytes(spectra.tobytes() + scalars.tobytes())
    return folder / "set.tsg"


@pytest.mark.parametrize("suffix", [".tsg", ".bip"])
def test_either_file_gives_the_spectra_with_nulls_as_gaps(tmp_path, suffix):
    stored = SPECTRA.copy()
    stored[1, 3] = -3.4e38
    spectra = handlens.read(write(tmp_path, spectra=stored).with_suffix(suffix))
    assert spectra.ids == ("chip: one", "two", "three", "four", "five")
    assert spectra.wavelength_nm.tolist() == list(range(1300, 2501, 120))
    np.testing.assert_array_equal(spectra.reflectance, np.where(stored > 0, stored, np.nan))


def test_a_hole_is_sorted_and_loses_what_the_final_mask_excludes(tmp_path):
    write(tmp_path, masked=[4])
    (hole,) = read_holes(tmp_path)
    assert (hole.name, hole.from_m.tolist()) == ("RC 7", [0, 1, 2, 3])
    assert np.array_equal(hole.reflectance, SPECTRA[[1, 2, 0, 3]])
    assert "final mask" in hole.notes[0]


def test_neighbours_do_not_spread_over_a_masked_sample(tmp_path):
    (hole,) = read_holes(write(tmp_path, masked=[0]))
    assert (hole.from_m.tolist(), hole.to_m.tolist()) == ([0, 1, 3, 4], [1, 2, 4, 5])


def test_samples_have_the_intervals_that_they_have_in_their_hole(tmp_path):
    places = [details.place for details in handlens.read(write(tmp_path, masked=[0])).details]
    assert [(place.from_m, place.to_m) for place in places] == [(2, 3), (0, 1), (1, 2), (3, 4), (4, 5)]
    assert read_holes(tmp_path)[0].columns == {"sample": ["two", "three", "four", "five"]}


def test_a_data_set_of_several_holes_gives_each(tmp_path):
    path = write(tmp_path, HEADER.replace("H=RC7_chips", "H=RC8", 2))
    assert [(hole.name, len(hole)) for hole in read_holes(path)] == [("RC8", 2), ("RC7_chips", 3)]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (" D=1.5", "", "does not give every sample a depth"),
        ("bands = 11", "bands = 12", "has 440 bytes where set.tsg implies 480"),
        ("samples = 5", "samples = 6", "damaged"),
        ("[dimensions]", "", "not a TSG header"),
        (" nm", " cm-1", "not wavelength"),
    ],
)
def test_a_faulty_data_set_is_refused_with_its_cause(tmp_path, old, new, message):
    with pytest.raises(InputError, match=message):
        read_holes(write(tmp_path, HEADER.replace(old, new)))


def test_half_a_pair_is_refused(tmp_path):
    write(tmp_path).with_suffix(".bip").unlink()
    with pytest.raises(InputError, match=r"set\.bip is missing"):
        handlens.read(tmp_path / "set.tsg")


@given(st.integers(0, len(HEADER)), st.integers(0, 12), st.text("0123456789-.e=[]:\n DH", max_size=5))
def test_a_damaged_header_is_read_whole_or_refused(tmp_path_factory, start, length, inserted):
    path = write(tmp_path_factory.mktemp("tsg"), HEADER[:start] + inserted + HEADER[start + length :])
    try:
        holes = read_holes(path)
    except InputError:
        return
    assert sum(hole.scans.sum() for hole in holes) == len(SPECTRA)


@pytest.mark.parametrize("name", ["SWMB007d", "SWMB007s"])
def test_real_holes_match_the_spectra_and_depths_of_other_readers(shared_data, name):
    (hole,) = read_holes(shared_data / "holes" / name)
    with (shared_data / "holes" / name / "tsg_scalars.csv").open() as file:
        assert hole.middle_m.tolist() == [float(row["depth_m"]) for row in csv.DictReader(file)]
    reference = np.loadtxt(shared_data / "wqs" / "inputs" / f"{name}.csv", delimiter=",")
    np.testing.assert_allclose(hole.reflectance, reference, atol=1e-5)
    assert (hole.name, hole.wavelength_nm[0], hole.wavelength_nm[-1]) == (name, 380, 2500)


def test_clay_over_sand_is_the_main_contact_and_damp_clay_is_none(shared_data):
    scan = scan_hole(read_holes(shared_data / "holes" / "SWMB007d")[0])
    assert [contact.depth_m for contact in scan.contacts(0)] == [49]
    assert not [contact for contact in scan.contacts() if 43 < contact.depth_m < 49]
    assert log_hole(scan).flags["wet"][46]


def test_real_spectra_are_identified(shared_data):
    spectra = handlens.read(shared_data / "holes" / "SWMB007d" / "SWMB007d_chips_tsg.bip")
    assert handlens.identify(spectra.wavelength_nm, spectra.reflectance[30]).minerals[0].group == "kaolin"
