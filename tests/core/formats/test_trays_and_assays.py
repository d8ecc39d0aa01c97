"""Tray photographs and assays, at their depths."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from handlens.errors import InputError
from handlens.formats.holes import read_holes
from handlens.formats.holes.assays import read_assays_of
from handlens.formats.holes.trays import TrayLayout, cut_mosaic, cut_tray, depths_in_name, mosaic_of, read_photo
from handlens.plots.photo_track import StripFile, photos


def drawn(strips, folder, top_m, base_m, height):
    """The mean colour of each line of the track."""
    for number, strip in enumerate(strips):
        strip.picture.save(folder / f"{number}.png")
    track = photos([StripFile(folder / f"{number}.png", strip.edges_m) for number, strip in enumerate(strips)])
    return track.draw(top_m, base_m, 8, height).mean(axis=1)


def test_a_trays_rows_run_down_the_hole_whichever_way_the_camera_was_held(tmp_path):
    pixels = np.zeros((200, 400, 3), np.uint8)
    pixels[50:150, 100:300] = np.kron([[50, 100], [150, 200]], np.ones((50, 100)))[..., None]
    exif = Image.Exif()
    exif[0x0112] = 6  # shown after a quarter turn clockwise
    Image.fromarray(pixels).rotate(90, expand=True).save(tmp_path / "tray.jpg", exif=exif)
    strips = cut_tray(read_photo(tmp_path / "tray.jpg"), TrayLayout(10, 14, 2, (0.25, 0.25, 0.75, 0.75)))
    lines = drawn(strips, tmp_path, 9, 15, 60)[5::10]
    assert lines[1:5, 0] == pytest.approx([50, 100, 150, 200], abs=4)
    assert lines[[0, 5], 3].tolist() == [0, 0]


@pytest.mark.parametrize(
    ("name", "depths_m"),
    [
        ("DH001_12.5-17m.jpg", (12.5, 17)),
        ("DH001_Tray3_012,50_016,90.JPG", (12.5, 16.9)),
        ("RC7 0 to 20 m.png", (0, 20)),
        ("DH001_12.jpg", None),
        ("IMG_20270108_101500.jpg", None),
        ("RC7_20-0.jpg", None),
    ],
)
def test_depths_are_taken_from_a_name_that_ends_with_them(name, depths_m):
    assert depths_in_name(Path(name)) == depths_m


def test_a_file_that_is_no_whole_picture_is_named(tmp_path):
    Image.effect_noise((200, 200), 50).save(file := tmp_path / "cut.jpg")
    file.write_bytes(file.read_bytes()[:2000])
    with pytest.raises(InputError, match=r"cut\.jpg is not a whole"):
        read_photo(file)


def test_a_real_mosaic_has_the_colours_of_its_spectra(shared_data, tmp_path):
    data_set = shared_data / "holes/SWMB007d/SWMB007d_chips_tsg.tsg"
    [hole], lines = read_holes(data_set), drawn(cut_mosaic(mosaic_of(data_set), data_set), tmp_path, 0, 72, 720)
    green, measured = (
        lines[:, 1].reshape(72, 10).mean(axis=1),
        hole.reflectance[:, hole.wavelength_nm.searchsorted(545)],
    )
    fits = [np.corrcoef(np.roll(green, shift), measured)[0, 1] for shift in (-1, 0, 1)]
    assert fits[1] > max(0.9, fits[0] + 0.1, fits[2] + 0.1)
    other = shutil.copy(shared_data / "holes/SWMB007s/SWMB007s_chips_tsg_Mosaic.jpg", tmp_path)
    with pytest.raises(InputError, match="one row for each section"):
        cut_mosaic(Path(other), data_set)


def test_assays_are_read_as_a_laboratory_writes_them(tmp_path):
    file = tmp_path / "lab.csv"
    file.write_text(
        "Hole ID;Sample;From;To;Au (g/t);Cu_ppm;Comment\nRC-1;1001;0;2;<0,02;120;ok\nRC-1;1002;2;4;1,5;IS;vein\n"
        "RC2;1003;0;2;9;9;\n"
    )
    gold, copper = read_assays_of(file, "rc1@3f2a")
    assert (gold.name, gold.unit, gold.assays) == ("Au", "g/t", [(0, 2, 0.01), (2, 4, 1.5)])
    assert (copper.name, copper.unit, copper.assays) == ("Cu", "ppm", [(0, 2, 120)])
    file.write_text("from,to,lithology\n0,2,clay\n")
    with pytest.raises(InputError, match="no column of numbers for RC1"):
        read_assays_of(file, "RC1")
