"""Work without a handheld: files, folders and TSG data sets opened in the app."""

import os
import sys
from threading import Event

import numpy as np
import pytest

from handlens.exports.scans import export_scans
from handlens.formats.holes import read_holes
from handlens.formats.options import AS_FOUND
from handlens.simulation.band_table import synthesise
from handlens.store.holes import stored_hole
from handlens.store.importing import Importer
from handlens.store.scans import ScanStore
from handlens_companion.work.attachments import TrayPhoto, contents
from handlens_companion.work.holes import HoleDesk
from handlens_companion.work.opening import Opening

from .fieldwork import add_hole

AXIS_NM = np.arange(1000.0, 2501.0, 10.0)


def write_hole(file, samples=12, gold=lambda row: row / 10, times=1):
    """The hole DD7, with sample numbers and assays: kaolinite over chlorite."""
    rng, lines = np.random.default_rng(0), ["hole_id,from_m,to_m,SampleID,Au_ppm," + ",".join(map(str, AXIS_NM))]
    for row in range(samples):
        rock = synthesise("kaolinite" if row < samples / 2 else "chlorite", AXIS_NM)
        values = times * (0.7 * rock + rng.normal(0, 0.0005, AXIS_NM.size))
        lines.append(f"DD7,{row},{row + 1},A{row:03},{gold(row)}," + ",".join(f"{value:.5f}" for value in values))
    file.parent.mkdir(exist_ok=True)
    file.write_text("\n".join(lines))
    return file


def write_spectrum(file, mineral="kaolinite", times=1.0):
    rows = (f"{nm},{times * value:.5f}" for nm, value in zip(AXIS_NM, synthesise(mineral, AXIS_NM), strict=True))
    file.parent.mkdir(exist_ok=True)
    file.write_text("\n".join([f"wavelength_nm,{file.stem}", *rows]))
    return file


@pytest.fixture
def empty(open_tablet, tmp_path):
    with open_tablet(tmp_path / "tablet") as tablet:
        yield tablet


@pytest.fixture
def own_store(tmp_path):
    with ScanStore(tmp_path / "own.sqlite") as store:
        yield store


def test_a_hole_s_file_opens_on_its_log_with_its_columns_and_only_once(empty, tmp_path):
    for tab in ("Connect", "Live", "Scans", "Hole", "Export"):
        empty.go(tab)
        assert "Open files" in empty.words(), tab
    file = write_hole(tmp_path / "in" / "poço.csv")
    empty.tap("Open files")
    empty.choose_file(file)
    empty.sees("Added 12 scans to DD7.")
    sheet = empty.app.hole.sheet
    assert empty.app.screen is empty.app.hole
    assert [domain.to_m for domain in sheet.log.domains] == [6, 12]
    assert sheet.data.intervals[0].minerals[0].group == "kaolin"
    assert sheet.data.intervals[0].scalars["2200W"] == pytest.approx(2208, abs=4)
    assert (sheet.hole.columns["sample"][3], sheet.hole.columns["Au_ppm"][3]) == ("A003", "0.3")

    empty.go("Open")
    assert empty.dialog.folder == file.parent
    empty.tap("Open this folder")
    empty.sees("Nothing was added. Already here: 12.")
    write_hole(file, gold=lambda row: 9.5 if row == 3 else row / 10)
    empty.drop(file)
    empty.sees("Corrected 1. Already here: 11.")
    assert empty.app.hole.sheet.hole.columns["Au_ppm"][2:4] == ["0.2", "9.5"]


def test_the_chooser_goes_through_folders_and_picks_several(empty, tmp_path):
    for name in ("tray10", "tray2", "Área"):
        write_spectrum(tmp_path / "in" / f"{name}.csv", times=1 - len(name) / 20)
    (tmp_path / "in" / "more").mkdir()
    (tmp_path / "in" / ".hidden").touch()
    (tmp_path / "in" / os.fsdecode(b"z\xff.txt")).touch()
    empty.go("Open")
    chooser = empty.dialog
    empty.choose_file(tmp_path / "absent")
    empty.sees("There is no")
    empty.choose_file(tmp_path / "in")
    assert [one.path.stem[:6] for one in chooser.shown[:4]] == ["more", "Área", "tray2", "tray10"]
    empty.tap_row(chooser.list, 0)
    empty.sees("This folder has no file.")
    empty.tap("Up a folder")
    empty.tap_row(chooser.list, 4)
    for size in ("7in-portrait", "7in-landscape"):
        empty.turn(size)
        assert empty.layout_faults() == []
    empty.type("Name or path", "TRAY")
    empty.tap("All", "Open 2 files")
    empty.sees("Added 2 scans.")
    assert empty.app.screen is empty.app.scans
    assert empty.app.scans.list.rows.size == 2


def test_a_stray_enter_does_not_open_the_whole_home_folder(empty, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "tablet"))
    empty.go("Open")
    empty.choose_file("absent")
    empty.type("Name or path", "")
    empty.press_enter()
    assert empty.dialog.title == "Open files"


def test_a_faulty_file_is_named_and_an_unclear_one_is_asked_about(empty, tmp_path):
    folder = tmp_path / "in"
    write_spectrum(folder / "sound.csv")
    write_spectrum(folder / "bright.csv", "chlorite", times=8000)
    cut = write_hole(folder / "cut.csv")
    cut.write_text(cut.read_text()[:-300])
    empty.drop(folder, tmp_path / "gone.asd")
    empty.sees("3 files not opened | Added 1 scan.")
    assert all(f"{name}\n" in empty.words() for name in ("cut.csv", "bright.csv", "gone.asd"))
    assert "--" not in empty.words()
    assert empty.layout_faults() == []
    assert "100% is 100 " not in empty.words()
    empty.tap("100% is 10,000")
    assert "bright.csv" not in empty.words()
    empty.press_back()
    empty.sees("2 scans")


def test_a_stop_keeps_what_was_added_and_the_rest_follows(empty, tmp_path, monkeypatch):
    file, paused, go_on = write_hole(tmp_path / "in" / "long.csv", samples=12), Event(), Event()
    add = Importer.add

    def add_slowly(*arguments):
        for spectra in add(*arguments):
            yield spectra
            paused.set()
            go_on.wait()

    with monkeypatch.context() as patch:
        patch.setattr("handlens.store.importing._SCANS_PER_COMMIT", 4)
        patch.setattr(Importer, "add", add_slowly)
        empty.app.opener.open([file])
        try:
            empty.until(paused.is_set)
            empty.pause(0.3)
            assert "Opening: 4 of 12 · long.csv" in empty.words()
            next(widget for widget in empty.widgets() if getattr(widget, "text", "") == "Stop").action()
        finally:
            go_on.set()
        empty.sees("Stopped. Added 8 scans to DD7. Open it again for the rest.")
    assert empty.app.screen is empty.app.connect
    empty.drop(file)
    empty.sees("Added 4 scans to DD7. Already here: 8.")


def test_whoever_has_gone_on_working_is_offered_the_hole_and_not_taken_there(empty, tmp_path):
    go_on = Event()
    empty.app.services.importing.run(lambda _: go_on.wait())
    empty.app.opener.open([write_hole(tmp_path / "in" / "hole.csv")])
    empty.tab("Scans").bind(on_release=lambda _: go_on.set())
    empty.go("Scans")
    assert empty.app.screen is empty.app.scans
    empty.tap("Show")
    assert empty.app.hole.sheet.hole.name == "DD7"


def test_without_a_runtime_the_app_says_so_and_a_later_opening_names_the_minerals(empty, tmp_path, monkeypatch):
    file = write_hole(tmp_path / "in" / "hole.csv")
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "handlens.inference.runtime", None)
        empty.drop(file)
        empty.sees("This device cannot run the model")
    empty.press_enter()
    assert [domain.to_m for domain in empty.app.hole.sheet.log.domains] == [6, 12]
    assert not any(found.minerals for found in empty.app.hole.sheet.data.intervals)
    empty.drop(file)
    assert all(found.minerals for found in empty.app.hole.sheet.data.intervals)


def test_a_table_of_depths_opens_its_folder(own_store, tmp_path):
    files = [write_spectrum(tmp_path / "in" / f"{name}.csv", name) for name in ("kaolinite", "chlorite")]
    (table := tmp_path / "in" / "depths.csv").write_text("file,hole,from,to,Cu\nkaolinite,H1,0,1,5\nchlorite,H1,1,2,<2")
    opened = Opening([files[0], table], AS_FOUND).run(own_store)
    assert (opened.added, opened.known, opened.holes, opened.problems) == (2, 0, ["H1"], [])
    assert stored_hole(own_store, "H1").columns["Cu"] == ["5", "<2"]


def test_both_halves_of_a_real_tsg_data_set_are_one_hole_with_its_photograph(own_store, shared_data):
    halves = sorted((shared_data / "holes" / "SWMB007d").glob("*_tsg.*"))
    opened = Opening(halves, AS_FOUND).run(own_store)
    assert (opened.added, opened.known, opened.holes, opened.problems) == (72, 0, ["SWMB007d"], [])
    [photograph] = contents(HoleDesk().sheet(own_store, "SWMB007d").attachments, TrayPhoto)
    assert photograph.edges_m[-1][-1] == 72


def test_practice_scans_stay_out_of_a_real_hole_in_an_exported_table(own_store, tmp_path):
    add_hole(own_store, "RC1", range(8))
    add_hole(own_store, "RC1", range(5), simulated=False)
    add_hole(own_store, "RC2", range(3))
    export_scans(own_store, own_store.scans(), tmp_path / "rows.csv", "rows")
    real, practice = read_holes(tmp_path / "rows.csv")
    assert (real.scans.tolist(), real.simulated) == ([1] * 5, False)
    assert "Simulated scans under this hole's name were left out." in real.notes
    assert (len(practice), practice.simulated) == (3, True)
