import csv
import shutil
import zipfile

import numpy as np
import pytest

import handlens
from handlens.formats.usgs_library import UsgsLibrary

KAOLINITE = "splib07a_Kaolinite_CM9_ASDNGb_AREF.txt"


def test_records_give_the_reference_values(shared_data):
    with (shared_data / "formats/reference_values.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["file"].startswith("usgs_splib")]
    assert len(rows) == 6
    for row in rows:
        spectra = handlens.read(shared_data / "formats" / row["file"])
        assert np.isnan(spectra.reflectance).sum() == int(row["n_missing"])
        for near in ("600", "1400", "2200"):
            band = np.abs(spectra.wavelength_nm - float(row[f"x_near_{near}"])).argmin()
            assert spectra.reflectance[0, band] == pytest.approx(float(row[f"y_near_{near}"]))


def test_a_record_finds_its_wavelengths_in_the_unpacked_library(usgs_zip, tmp_path):
    with zipfile.ZipFile(usgs_zip) as archive:
        archive.extractall(
            tmp_path, [name for name in archive.namelist() if "Wavelengths" in name or name.endswith(KAOLINITE)]
        )
    assert handlens.read(next(tmp_path.rglob(KAOLINITE))).wavelength_nm[[0, -1]] == pytest.approx([350, 2500])


def test_a_record_alone_says_which_file_it_needs(shared_data, tmp_path):
    with pytest.raises(handlens.InputError, match="splib07a_Wavelengths_ASD"):
        handlens.read(shutil.copy(shared_data / "formats/usgs_splib07" / KAOLINITE, tmp_path))


def test_a_truncated_record_is_refused(tmp_path):
    (tmp_path / "splib07a_Wavelengths_BECK.txt").write_text(" splib07a Record=1: Wavelengths\n1.0\n1.1\n1.2\n")
    (tmp_path / "cut.txt").write_text(" splib07a Record=2: Made up   BECKa AREF\n0.5\n0.4\n")
    with pytest.raises(handlens.InputError, match="2 values for 3 wavelengths"):
        handlens.read(tmp_path / "cut.txt")


def test_purity_letters_may_be_capitals(tmp_path):
    (tmp_path / "splib07a_Wavelengths_NIC4.txt").write_text(" splib07a Record=1: Wavelengths\n1.0\n1.1\n")
    (tmp_path / "a.txt").write_text(" splib07a Record=2: Made up   NIC4AA RREF\n0.5\n0.4\n")
    assert handlens.read(tmp_path / "a.txt").reflectance.tolist() == [[0.5, 0.4]]
    with zipfile.ZipFile(tmp_path / "library.zip", "w") as archive:
        archive.write(tmp_path / "splib07a_Wavelengths_NIC4.txt", "splib07a_Wavelengths_NIC4.txt")
        archive.write(tmp_path / "a.txt", "ChapterO_Organics/splib07a_Made_up_NIC4AA_RREF.txt")
    with UsgsLibrary(tmp_path / "library.zip") as library:
        (record,) = library.records
        assert (record.purity, library.read(record).reflectance.tolist()) == ("aa", [[0.5, 0.4]])


def test_another_zip_is_not_a_library(tmp_path):
    with zipfile.ZipFile(tmp_path / "other.zip", "w") as archive:
        archive.writestr("notes.txt", "nothing")
    with pytest.raises(handlens.InputError, match="no splib07a records"):
        UsgsLibrary(tmp_path / "other.zip")
