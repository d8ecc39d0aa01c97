"""Instruments' and libraries' files: the real samples, and made-up files for what those do not show."""

import contextlib
import csv
import struct
from datetime import datetime, timedelta, timezone

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import handlens
from handlens.errors import InputError

NM = np.arange(1000.0, 1200.0, 10)
ROCK = np.linspace(0.2, 0.58, NM.size)
WHITE = np.linspace(9000, 28000, NM.size)
REFUSED = {
    "asd/v7sample00000.asd": "no valid white reference.*--white",
    "envi/library_berlin.hdr": "--scale 10000",
    "envi/speclib.hdr": "--scale 10000",
}


def asd(counts=ROCK * WHITE, *, magic=b"as7", data_type=1, number="<f8", flag=-1, white=WHITE, note=b"", patch=()):
    header = bytearray(484)
    header[:3] = magic
    struct.pack_into("<6h", header, 160, 30, 15, 9, 2, 0, 124)
    struct.pack_into("<BlffB", header, 186, data_type, 1704157200, 1000, 10, ["<f4", "<i4", "<f8"].index(number))
    struct.pack_into("<H", header, 204, NM.size)
    for offset, value in patch:
        header[offset : offset + len(value)] = value
    reference = struct.pack("<hddH", flag, 45293.375, 45293.385, len(note)) + note + white.astype(number).tobytes()
    return bytes(header) + counts.astype(number).tobytes() + (reference if magic != b"ASD" else b"")


def lines(*columns, separator="\t"):
    return "".join(separator.join(f"{value:.4f}" for value in row) + "\r\n" for row in zip(*columns, strict=True))


def sed(labels, *columns, header=""):
    top = f"Comment: \r\nVersion: 2.2\r\nDate: 01/02/2024,01/02/2024\r\nTime: 09:00:00,09:15:30.52\r\n{header}"
    return f"{top}Channels: {NM.size}\r\nData:\r\n{labels}\r\n{lines(NM, *columns)}".encode()


def sig(header="", white=WHITE):
    body = lines(NM, white, ROCK * WHITE, 100 * ROCK, separator="  ")
    return f"/*** Spectra Vista SIG Data ***/\r\nname= a.sig\r\n{header}data= \r\n{body}".encode()


def ecostress(y_units="Reflectance (percent)"):
    top = "Name: Clay\r\nDescription: sieved to\r\n45 125 microns\r\nX Units: Wavelength (micrometers)\r\n"
    fields = (
        f"Y Units:{y_units}\r\nLast X Value: 1.0\r\nNumber of X Values: {NM.size}\r\nAdditional Information:\r\n\r\n"
    )
    return (top + fields + lines(NM[::-1] / 1000, 100 * ROCK[::-1])).encode()


def viewspec(white="is compared", values=ROCK):
    top = "\r\nText conversion of header file  C:\\Gel\xe4nde\\a.asd\r\n ------\r\n\0\0\0\r\n"
    top += "Spectrum saved: 01/02/2024 at 09:15:30\r\nVNIR channel 1 wavelength = 1000 wavelength step = 10\r\n"
    return f"{top}Data {white} to a white reference:\r\n\r\nWavelength\ta.asd\r\n{lines(NM, values)}".encode("cp1252")


def nirscan(labels, *columns):
    top = f"Method:,Column 1,,\r\nScan Config Type:,1,,\r\nNumber of Measurement points:,{NM.size},,\r\n"
    return f"{top}Wavelength (nm),{labels}\r\n{lines(NM, *columns, separator=',')}".encode()


def neospectra(x_label, y_label, axis, values):
    return f"x_Axis:{x_label}\ty_Axis:{y_label}\n{lines(axis, values)}".encode()


COUNTS = "Wvl\tNorm. DN (Ref.)\tNorm. DN (Target)"
READABLE = {
    "v7.asd": asd(),
    "raw type with a white.asd": asd(data_type=0, magic=b"as8"),
    "long description.asd": asd(note=b"panel no. 3, cleaned", magic=b"as6"),
    "single precision.asd": asd(number="<f4"),
    "whole counts.asd": asd(np.round(ROCK * WHITE), number="<i4"),
    "old.000": asd(ROCK, magic=b"ASD", number="<f4"),
    "old, typed as raw.001": asd(ROCK, magic=b"ASD", number="<f4", data_type=0),
    "processed.asd.sco": asd(ROCK, flag=0, white=0 * WHITE),
    "no suffix": asd(),
    "percent.sed": sed("Wvl\tReflect. %", 100 * ROCK),
    "fraction.SED": sed(f"{COUNTS}\tReflect. [1.0]", WHITE, WHITE, ROCK),
    "ratio.sed": sed("Chan.#\tWvl\tTgt./Ref. %", NM, 100 * ROCK),
    "counts.sed": sed(COUNTS, WHITE, ROCK * WHITE),
    "logarithm.sed": sed("Wvl\t-log Reflect.", -np.log10(ROCK)),
    "decimal commas.sed": sed("Wvl\tReflect %", 100 * ROCK).replace(b".", b","),
    "plain.sig": sig(),
    "decimal commas.sig": sig().replace(b".", b","),
    "clay.spectrum.txt": ecostress(),
    "odd lines.spectrum.txt": ecostress().replace(b"1.1500", b"0.0000\t0.0000\r\n7\r\n1.1500"),
    "with header.asd.txt": viewspec(),
    "nirscan.csv": nirscan(
        "Absorbance (AU),Reference Signal (unitless),Sample Signal (unitless)", 0 * NM, WHITE, ROCK * WHITE
    ),
    "nirscan absorbance.csv": nirscan("Absorbance (AU)", -np.log10(ROCK)),
    "percent.Spectrum": neospectra("Wavelength (nm)", "%Reflectance", NM[::-1], 100 * ROCK[::-1]),
    "wavenumbers.Spectrum": neospectra("Wavenumber (cm-1)", "%Reflectance or Transmittance", 1e7 / NM, 100 * ROCK),
}


def read(folder, name, content, **options):
    (folder / name).write_bytes(content)
    return handlens.read(folder / name, **options)


def test_every_sample_gives_its_reference_values_or_a_right_refusal(shared_data):
    with (shared_data / "formats/reference_values.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 46
    for row in rows:
        path, scale = shared_data / "formats" / row["file"], None
        if cause := REFUSED.get(row["file"]):
            with pytest.raises(InputError, match=cause):
                handlens.read(path)
            if path.suffix == ".asd":
                continue
            scale = 10_000
        spectra = handlens.read(path, scale=scale)
        axis_nm, first = spectra.wavelength_nm, np.asarray(spectra.reflectance[0]) * (scale or 1)
        # The table counts the line "[7766 more lines]", at the end of one file, as a spectrum.
        assert len(spectra) == int(row["n_spectra"]) - ("ossl" in path.name), path
        # Two detectors may have a wavelength in common.
        assert 0 <= int(row["n_points"]) - axis_nm.size <= int(row["x_backsteps"]), path
        assert (np.diff(axis_nm) > 0).all()
        assert np.isnan(first).sum() == int(row["n_missing"]), path
        for point in ("first", "last", "near_600", "near_1400", "near_2200"):
            if row[f"y_{point}"]:
                (band,) = np.flatnonzero(np.isclose(axis_nm, float(row[f"x_{point}"]), rtol=1e-7))
                assert first[band] == pytest.approx(float(row[f"y_{point}"]), rel=1e-7), path


def test_real_files_keep_their_positions_and_times(shared_data):
    (near_munich,) = handlens.read(shared_data / "formats/asd/ww00045.asd").details
    assert (near_munich.position.latitude_deg, near_munich.position.longitude_deg) == pytest.approx(
        (48.2509, 11.7099), abs=1e-4
    )
    assert near_munich.taken_at.isoformat() == "2022-04-21T12:51:28+02:00"
    german, english = (
        handlens.read(shared_data / f"formats/sig/250527_0942_R001_T002-{locale}.sig").details
        for locale in ("de", "en")
    )
    assert german == english
    assert (german[0].position.longitude_deg, german[0].taken_at) == (13.53415, datetime(2025, 5, 27, 9, 42, 59))
    (romania,) = handlens.read(shared_data / "formats/sed/1456045_00115.sed").details
    assert (romania.position.latitude_deg, romania.position.altitude_m, romania.serial_number) == (
        46.32004,
        710.6,
        "1456045",
    )
    chip = handlens.read(shared_data / "holes/SWMB007d/SWMB007d_chips_tsg.tsg").details[3]
    assert (chip.place.hole, chip.from_m, chip.position.latitude_deg) == ("SWMB007d", 3, -23.88058)


def test_a_range_that_stops_at_1700_nm_is_read_and_declined(shared_data):
    spectra = handlens.read(next((shared_data / "formats/nirscan").iterdir()))
    (answer,) = handlens.identify(spectra.wavelength_nm, spectra.reflectance)
    assert answer.status == "range_too_short"
    assert "900-1701 nm" in answer.advice


@pytest.mark.parametrize("name", READABLE)
def test_each_layout_gives_the_same_reflectance(tmp_path, name):
    spectra = read(tmp_path, name, READABLE[name])
    assert spectra.wavelength_nm == pytest.approx(NM)
    assert spectra.reflectance == pytest.approx(ROCK[None], abs=1e-4)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.asd", asd(flag=0), "no valid white reference.*--white"),
        ("a.asd", asd(white=0 * WHITE), "no valid white reference"),
        ("a.000", asd(magic=b"ASD", data_type=2), "holds radiance"),
        ("a.asd", asd(data_type=6), "transmittance"),
        ("a.asd", asd(white=WHITE / 1000), "is impossible"),
        ("a.asd", asd()[:-1], "cut off"),
        ("a.asd", asd(patch=[(204, b"\xff\xff")]), "cut off: it has 824 bytes"),
        ("a.asd", asd(patch=[(199, b"\3")]), "header is damaged"),
        ("a.asd", b"\0" * 9000, "does not start as an ASD file"),
        ("a.sed", sed("Wvl\tRad. (Target)", ROCK), "no valid white reference"),
        ("a.sed", sed(f"{COUNTS}\tReflect. %", 0 * WHITE, WHITE, 0 * ROCK), "no valid white reference"),
        ("a.sed", sed("Wvl\tReflect. %", 100 * ROCK)[:-19], "19 of its 20 channels"),
        ("a.sed", sed("Wvl\tReflect. %", 100 * ROCK)[:-8], "cut off"),
        ("a.sed", sed("Wvl\tReflect. %", 100 * ROCK).replace(b"22.0000", b"22.OOOO"), "line 9: '22.OOOO' is not"),
        ("a.sig", sig(white=0 * WHITE), "no valid white reference"),
        ("a.sig", sig()[:-11], "has 3 numbers where the first row has 4"),
        ("a.txt", ecostress()[:-17], "19 of its 20 values"),
        ("a.txt", ecostress("Transmittance (percent)"), "transmittance"),
        ("a.txt", viewspec("is not compared"), "without a white reference"),
        ("a.Spectrum", neospectra("Wavelength (nm)", "Absorbance", NM, ROCK), "--values absorbance"),
        ("a.xls", b"\xd0\xcf\x11\xe0" + bytes(500), "save it as .xlsx"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_without_a_reflectance_names_the_cause(tmp_path, name, content, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, name, content)


def test_counts_are_divided_by_a_white_from_another_file_taken_alike(tmp_path):
    white, counts = tmp_path / "white.000", asd(magic=b"ASD", data_type=0)
    white.write_bytes(asd(WHITE, magic=b"ASD", data_type=0))
    spectra = read(tmp_path, "chip.001", counts, white=str(white))
    assert (spectra.ids, spectra.reflectance[0]) == (("chip.001",), pytest.approx(ROCK))
    assert read(tmp_path, "own.asd", asd(white=2 * WHITE), white=str(white)).reflectance[0] == pytest.approx(ROCK / 2)
    white.write_bytes(asd(WHITE, magic=b"ASD", data_type=0, patch=[(436, b"\x10")]))
    with pytest.raises(InputError, match="exposure or gain"):
        read(tmp_path, "chip.001", counts, white=str(white))


def test_an_asd_header_gives_the_note_the_zone_the_position_and_saturation(tmp_path):
    patch = [(3, b"vein\0junk"), (350, struct.pack("<3d", -2352.8, -11608.4, 322)), (422, b"\x04")]
    (details,) = read(tmp_path, "a.asd", asd(patch=patch)).details
    assert details.taken_at == datetime(2024, 1, 2, 9, 15, 30, tzinfo=timezone(timedelta(hours=8)))
    assert (details.note, details.saturated) == ("vein", ("SWIR2",))
    assert (details.position.latitude_deg, details.position.longitude_deg) == (-23.88, 116.14)


def test_overlapping_detectors_hand_over_half_way(tmp_path):
    axis_nm, percent = [980, 990, 1000, 1010, 985, 992, 1002, 1012], [40] * 4 + [44] * 4
    spectra = read(
        tmp_path, "a.sig", (sig().decode().partition("1000")[0] + lines(axis_nm, axis_nm, percent, percent)).encode()
    )
    assert spectra.wavelength_nm.tolist() == sorted(axis_nm)
    assert spectra.reflectance.tolist() == [[0.4] * 4 + [0.44] * 4]


@pytest.mark.parametrize(
    "content", [viewspec(values=100 * ROCK), sed("Wvl\tReflect. %", 100 * ROCK)], ids=["asd", "sed"]
)
def test_a_division_by_zero_as_windows_prints_it_is_a_gap(tmp_path, content):
    reflectance = read(tmp_path, "a.txt", content.replace(b"30.0000\r", b"-1.#IND\r")).reflectance
    assert np.flatnonzero(np.isnan(reflectance)).tolist() == [5]


def test_a_date_that_follows_the_locale_is_not_guessed(tmp_path):
    content = sig("time= 1/2/2024 1:00:00 PM, 1/2/2024 1:15:00 PM\r\nerror= 0, 2\r\n")
    (details,) = read(tmp_path, "a.sig", content).details
    assert (details.taken_at, details.saturated) == (None, ("SWIR1",))
    assert "--dates day-first" in details.warnings[0]
    assert read(tmp_path, "a.sig", content, dates="day-first").details[0].taken_at == datetime(2024, 2, 1, 13, 15)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", READABLE)
def test_a_file_cut_off_anywhere_is_refused_or_gives_only_right_values(tmp_path, name):
    content = READABLE[name]
    whole = read(tmp_path, name, content)
    # Cut in its first lines, a file has nothing to compare its last number with.
    for length in range(len(content) - 150, len(content), 1 if name.endswith("sed") else 3):
        with contextlib.suppress(InputError):
            part = read(tmp_path, name, content[:length])
            kept = np.isin(whole.wavelength_nm, part.wavelength_nm)
            assert part.reflectance == pytest.approx(whole.reflectance[:, kept]), length


@pytest.mark.filterwarnings("error")
@given(st.data())
def test_an_altered_file_is_read_or_refused_but_never_crashes(tmp_path_factory, data):
    for name, content in READABLE.items():
        start, length = data.draw(st.integers(0, len(content))), data.draw(st.sampled_from([0, 1, 4, 40, 10**6]))
        inserted = data.draw(
            st.binary(max_size=4) | st.sampled_from([b"\n", b"-", b"e999", b"nan", b"\xff\xff\xff\x7f"])
        )
        with contextlib.suppress(InputError):
            spectra = read(tmp_path_factory.getbasetemp(), name, content[:start] + inserted + content[start + length :])
            assert spectra.reflectance.shape == (len(spectra.details), spectra.wavelength_nm.size)
            assert (np.diff(spectra.wavelength_nm) > 0).all()
            assert not np.isinf(spectra.reflectance).any()
