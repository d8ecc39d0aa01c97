"""A file that is imported again ends as one right import would."""

import numpy as np
import pytest
from tests.core.store.stores import NM, run

from handlens.simulation.band_table import synthesise
from handlens.spectra.place import Place
from handlens.store.scans import ScanStore

ROCKS = np.random.default_rng(0).normal(synthesise("talc", NM), 0.002, (6, NM.size))
RIGHT = {"hole": ["RC1"] * 6, "from_m": range(6), "to_m": range(1, 7), "date": ["2026-06-01 08:00"] * 6}
PLACED = {"latitude": [-23.5] * 6, "longitude": [116.0] * 6}


def imported(folder, columns, rows=range(6), name="chips.csv", options=(), rocks=ROCKS):
    folder.mkdir(exist_ok=True)
    lines = [[*columns, *NM], *([*(cells[row] for cells in columns.values()), *rocks[row]] for row in rows)]
    (folder / name).write_text("\n".join(",".join(map(str, line)) for line in lines))
    result = run("scans", "import", folder / name, "--store", folder, *options)
    assert result.exit_code == 0, result.output
    return result.stdout


def labels(folder, with_time=True):
    with ScanStore(folder / "scans.sqlite") as store:
        return {
            scan.measurement.reflectance.tobytes(): (scan.place, with_time and scan.taken_at, scan.position)
            for scan in store.scans()
        } | {"count": store.count()}


@pytest.mark.parametrize(
    "mistake",
    [
        {"hole": ["RC11"] * 6},
        {"date": ["2025-06-01 08:00"] * 6},
        {"latitude": [23.5] * 6},
        {"from_m": range(1, 7), "to_m": range(2, 8)},
        {"from_m": range(5, -1, -1), "to_m": range(6, 0, -1)},
    ],
    ids=["hole", "date", "position", "shifted", "upside down"],
)
def test_a_corrected_file_corrects_its_scans_and_keeps_the_old_values(tmp_path, mistake):
    imported(tmp_path / "once", RIGHT | PLACED)
    imported(tmp_path / "twice", RIGHT | PLACED | mistake)
    assert imported(tmp_path / "twice", RIGHT | PLACED).startswith("0 imported, 6 corrected")
    assert labels(tmp_path / "twice") == labels(tmp_path / "once")
    assert imported(tmp_path / "twice", RIGHT | PLACED).startswith("0 imported, 6 already")
    with ScanStore(tmp_path / "twice/scans.sqlite") as store:
        assert any(edit.previous for edit in store.edits(store.newest().id))


@pytest.mark.parametrize("batches", [([0, 2, 4], [1, 3, 5]), ([0], [1, 2, 3, 4, 5]), ([3, 4, 5], [0, 1, 2, 3])])
def test_single_depths_may_come_in_batches(tmp_path, batches):
    points = {"hole": ["RC1"] * 6, "depth_m": [0.5, 1.5, 2.5, 3.5, 5, 6]}
    imported(tmp_path / "once", points)
    for rows in batches:
        imported(tmp_path / "twice", points, rows)
    assert labels(tmp_path / "twice", with_time=False) == labels(tmp_path / "once", with_time=False)


def test_corrected_single_depths_and_holes_leave_nothing_behind(tmp_path):
    points = {"hole": ["RC1"] * 3 + ["RC2"] * 3, "depth_m": [1, 2, 3, 1, 3, 5]}
    imported(tmp_path / "once", points)
    imported(tmp_path / "twice", {"hole": ["RC1"] * 6, "depth_m": range(10, 70, 10)})
    imported(tmp_path / "twice", points)
    assert labels(tmp_path / "twice", with_time=False) == labels(tmp_path / "once", with_time=False)


def test_an_unchanged_file_undoes_nobodys_edit_and_its_copy_is_no_other_hole(tmp_path):
    columns = {"from_m": range(6), "to_m": range(1, 7)}
    imported(tmp_path, columns)
    with ScanStore(tmp_path / "scans.sqlite") as store:
        store.edit(store.newest().id, place=Place("moved", "chips", 9, 10))
    before = labels(tmp_path)
    imported(tmp_path, columns)
    assert labels(tmp_path) == before
    imported(tmp_path, columns, name="copy.csv")
    with ScanStore(tmp_path / "scans.sqlite") as store:
        assert (store.hole_names(), store.count(), store.newest().place.to_m) == (["chips"], 6, 10)
    imported(tmp_path, columns, options=["--hole", "RC9"])
    with ScanStore(tmp_path / "scans.sqlite") as store:
        assert (store.hole_names(), store.newest().place.to_m) == (["RC9"], 10)


def test_a_renamed_holes_single_depths_are_corrected_blank_rows_too(tmp_path):
    rocks = np.where(np.arange(6)[:, None] == 2, 0, ROCKS)
    imported(tmp_path, {"hole": ["A"] * 6, "depth_m": range(1, 7)}, rocks=rocks)
    run("scans", "rename", "A", "REAL", "--store", tmp_path)
    imported(tmp_path, {"hole": ["A"] * 6, "depth_m": range(101, 107)}, rocks=rocks)
    with ScanStore(tmp_path / "scans.sqlite") as store:
        assert (store.count(), [scan.place.from_m for scan in store.hole("REAL")]) == (6, [*np.arange(100.5, 106)])


def test_one_spectrum_in_common_takes_no_scan_from_another_hole(tmp_path):
    imported(tmp_path, RIGHT, [0, 1, 2])
    imported(tmp_path, RIGHT | {"hole": ["RC2"] * 6, "from_m": range(10, 16), "to_m": range(11, 17)}, [2, 3, 4, 5])
    with ScanStore(tmp_path / "scans.sqlite") as store:
        assert (len(store.hole("RC1")), len(store.hole("RC2"))) == (3, 4)
