import contextlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from spectral.io import envi as spectral_envi

import handlens
from handlens.errors import InputError
from handlens.formats.libraries import envi

SPECTRA = np.array([[0.25, 0.5, 0.75, 0.125], [0.5, 0.25, 0.125, 0.0625]])
HEADER = """ENVI
description = {made up,
 lines = 99}
; samples = 7
samples = 4
Lines   = 2
bands = 1
header offset = 0
file type = ENVI Spectral Library
data type = 4
byte order = 0
wavelength units = Micrometers
spectra names = {
 white
 mica, talc}
wavelength = { 1.0, 1.5,
 2.0, 2.5 }
"""


def write(folder, header=HEADER, data=None, names=("lib.hdr", "lib.sli")):
    (folder / names[0]).write_text(header, newline="\r\n")
    (folder / names[1]).write_bytes(SPECTRA.astype("<f4").tobytes() if data is None else data)
    return [folder / name for name in names]


@pytest.mark.parametrize(
    "names", [("lib.hdr", "lib.sli"), ("lib.sli.hdr", "lib.sli"), ("L.HDR", "L.SLI"), ("l.hdr", "l")]
)
def test_either_file_of_the_pair_gives_the_library(tmp_path, names):
    for path in (*write(tmp_path, names=names), tmp_path):
        spectra = handlens.read(path)
        assert (spectra.ids, spectra.wavelength_nm.tolist()) == (("white mica", "talc"), [1000, 1500, 2000, 2500])
        assert np.array_equal(spectra.reflectance, SPECTRA)


def test_scale_byte_order_offset_nulls_and_bad_bands_are_applied(tmp_path):
    header = (
        HEADER.replace("type = 4", "type = 2").replace("order = 0", "order = 1").replace("offset = 0", "offset = 3")
    )
    header += "reflectance scale factor = 10000\ndata ignore value = 625\nbbl = {1, 0, 1, 1}\n"
    path, _ = write(tmp_path, header, b"abc" + (SPECTRA * 10_000).astype(">i2").tobytes())
    expected = [[0.25, np.nan, 0.75, 0.125], [0.5, np.nan, 0.125, np.nan]]
    np.testing.assert_array_equal(handlens.read(path, scale=100).reflectance, expected)


@pytest.mark.parametrize(("factor", "true_scale"), [(1, 20), (10_000, 1)])
def test_a_scale_factor_that_the_values_belie_is_not_believed(tmp_path, factor, true_scale):
    header = f"{HEADER}reflectance scale factor = {factor}\n"
    path, _ = write(tmp_path, header, (SPECTRA * true_scale).astype("<f4").tobytes())
    with pytest.raises(InputError, match="--scale N"):
        handlens.read(path)
    assert handlens.read(path, scale=true_scale).reflectance == pytest.approx(SPECTRA)


def test_wavelengths_that_step_back_or_are_deleted_are_put_in_order(tmp_path):
    spectra = handlens.read(write(tmp_path, HEADER.replace("1.0, 1.5", "2.25, -1.23e34"))[0])
    assert spectra.wavelength_nm.tolist() == [2000, 2250, 2500]
    assert spectra.reflectance[0].tolist() == [0.75, 0.25, 0.125]


def test_names_that_cannot_be_matched_to_spectra_are_not_used(tmp_path):
    spectra = handlens.read(write(tmp_path, HEADER.replace("talc", "talc, fine"))[0])
    assert spectra.ids == ("lib:1", "lib:2")
    assert "3 names for 2 spectra" in spectra.details[0].warnings[0]


def test_a_long_library_from_spectral_python_streams_with_its_names(tmp_path, monkeypatch):
    monkeypatch.setattr(envi, "_BYTES_PER_BLOCK", 500)
    values, names = np.tile(SPECTRA, (1200, 1)), [f"chip {number}" for number in range(2400)]
    spectral_envi.SpectralLibrary(values, {"wavelength": [1, 1.5, 2, 2.5], "spectra names": names}).save(
        f"{tmp_path}/a"
    )
    blocks = list(handlens.formats.stream(tmp_path / "a.sli"))
    assert len(blocks) == 3
    assert [name for block in blocks for name in block.ids] == names
    assert np.array_equal(np.concatenate([block.reflectance for block in blocks]), values)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("Lines   = 2", "lines = 2000000000000", "has 32 bytes where lib.hdr implies 32,000,000,000,000"),
        ("Lines   = 2", "lines = 1", "implies 16"),
        ("bands = 1", "bands = 224", "describes an image"),
        ("type = 4", "type = 3", "whole numbers.*--scale"),
        ("type = 4", "type = 6", "damaged"),
        (", 2.5 }", "}", "3 wavelengths for spectra of 4"),
        ("2.5 }", "2.", "cut off"),
        ("1.0, 1.5,\n 2.0, 2.5", "1, 2, 3, 4", "numbers of bands"),
        ("bands = 1", "z plot titles = {Wavelength, Radiance}", "Radiance.*--white"),
        ("ENVI\n", "", "not an ENVI header"),
    ],
)
def test_a_faulty_library_is_refused_with_its_cause(tmp_path, old, new, cause):
    with pytest.raises(InputError, match=cause):
        handlens.read(write(tmp_path, HEADER.replace(old, new, 1))[1])


def test_half_a_pair_is_refused(tmp_path):
    header, binary = write(tmp_path)
    header.unlink()
    with pytest.raises(InputError, match=r"lib\.hdr is missing"):
        handlens.read(binary)


@pytest.mark.filterwarnings("error")
@given(
    st.integers(0, len(HEADER)), st.integers(0, 12), st.text("0123456789-.e={},;\n ", max_size=5), st.binary(max_size=9)
)
def test_an_altered_library_is_read_or_refused_but_never_crashes(tmp_path_factory, start, length, inserted, noise):
    data = noise + SPECTRA.astype("<f4").tobytes()[len(noise) :]
    path, _ = write(tmp_path_factory.getbasetemp(), HEADER[:start] + inserted + HEADER[start + length :], data)
    with contextlib.suppress(InputError):
        spectra = handlens.read(path)
        assert spectra.reflectance.shape == (len(spectra.ids), spectra.wavelength_nm.size)
