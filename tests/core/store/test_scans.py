import signal
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime, timedelta, timezone

import numpy as np
import pytest

from handlens import Answer
from handlens.calibration.measurement import Measurement
from handlens.calibration.reading import Instrument, Reading
from handlens.calibration.references import References
from handlens.calibration.wavelength import WavelengthCalibration
from handlens.spectra.place import Place, Role
from handlens.store.errors import StoreError
from handlens.store.records import Standing, StoredAnswer
from handlens.store.scans import ScanStore
from handlens.store.search import Search

NOON = datetime(2026, 6, 1, 12, tzinfo=UTC)
CALIBRATION = WavelengthCalibration("mylar", 3.25, -1e-3, 1700.0, 12.0, 1.0, ((1660.0, 0.1), (2131.0, -0.1)))


def measurement(seed=0, pixels=301):
    def reading(counts):
        return Reading(counts, counts > 30_000, 17.0, 10, -10.0)

    sample = reading(np.random.default_rng(seed).uniform(1000, 31_000, pixels))
    references = References(reading(np.full(pixels, 1000.0)), reading(np.full(pixels, 29_000.0)))
    instrument = Instrument("optosky", "ATP8000", "A1", np.linspace(2500, 900, pixels), 30_000.0)
    return Measurement(instrument, sample, references, CALIBRATION, simulated=True)


def sql(path, statement):
    with closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(statement).fetchall()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "scans.sqlite"


@pytest.mark.parametrize("changes", [{}, {"calibration": None, "simulated": False}])
def test_a_measurement_comes_back_exactly(path, changes):
    original = replace(measurement(), **changes)
    with ScanStore(path) as store:
        scan_id = store.add_scan(original, NOON.astimezone(timezone(timedelta(hours=8)))).id
    with ScanStore(path) as store:
        scan = store.scan(scan_id)
    stored = scan.measurement
    assert (scan.taken_at, scan.sequence, scan.answers) == (NOON, 1, ())
    assert (stored.calibration, stored.simulated) == (original.calibration, original.simulated)
    assert stored.references.panel == original.references.panel
    np.testing.assert_equal(vars(stored.instrument), vars(original.instrument))
    np.testing.assert_equal(vars(stored.sample), vars(original.sample))
    np.testing.assert_equal(vars(stored.references.dark), vars(original.references.dark))
    np.testing.assert_array_equal(stored.reflectance, original.reflectance)


def test_new_answers_keep_the_earlier_ones(path):
    with ScanStore(path) as store:
        store.add_scan(measurement(), NOON)
        for model in ("paper", "field", "custom"):
            for scan in store.scans():
                store.add_answer(scan.id, Answer(f"by {model}", model=model))
        assert store.scan(scan.id).answers == tuple(
            StoredAnswer(model, Answer(f"by {model}", model=model)) for model in ("paper", "field", "custom")
        )
        with pytest.raises(StoreError, match="FOREIGN KEY"):
            store.add_answer("no such scan", Answer("noisy"))
        with pytest.raises(StoreError, match="holds no scan"):
            store.scan("no such scan")


def test_order_follows_the_sequence_and_a_number_is_never_reused(path):
    with ScanStore(path) as store:
        taken = [store.add_scan(measurement(day), NOON - timedelta(days=day)).id for day in range(3)]
    sql(path, "DELETE FROM scans WHERE sequence = 3")
    with ScanStore(path) as store:
        latest = store.add_scan(measurement(), NOON)
        assert [(scan.sequence, scan.id) for scan in store.scans()] == [(1, taken[0]), (2, taken[1]), (4, latest.id)]


def test_two_stores_never_share_an_identity(tmp_path):
    with ScanStore(tmp_path / "a") as one, ScanStore(tmp_path / "b") as other:
        first, second = one.add_scan(measurement(), NOON), other.add_scan(measurement(), NOON)
    assert first.id != second.id
    assert first.origin != second.origin


def test_references_are_kept_once(path):
    with ScanStore(path) as store:
        for seed in range(5):
            store.add_scan(measurement(seed), NOON)
    assert sql(path, "SELECT count(*) FROM readings") == [(5 + 2,)]
    assert sql(path, "SELECT count(*) FROM calibrations") == [(1,)]


def test_two_writers_share_one_sequence(path):
    def write(seed):
        with ScanStore(path) as store:
            return [store.add_scan(measurement(seed), NOON).sequence for _ in range(10)]

    ScanStore(path).close()
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(write, [1, 2])
    assert sorted(first + second) == list(range(1, 21))


def test_every_commit_is_synced(path):
    with ScanStore(path) as store:
        assert store.query("PRAGMA synchronous")[0][0] >= 2


def test_a_full_disk_is_reported_and_leaves_no_half_scan(path):
    with ScanStore(path) as store:
        store.add_scan(measurement(), NOON)
        store.query("PRAGMA max_page_count = 1")
        with pytest.raises(StoreError, match="full"):
            store.add_scan(measurement(1, pixels=5000), NOON)
        store.query("PRAGMA max_page_count = 100000")
        assert (store.add_scan(measurement(2), NOON).sequence, store.count()) == (2, 2)


def test_scans_survive_a_killed_process(path):
    with ScanStore(path) as store:
        store.add_scan(measurement(), NOON)
    program = """
import sys
from handlens.store.scans import ScanStore
store = ScanStore(sys.argv[1])
first = next(store.scans())
while True:
    print(store.add_scan(first.measurement, first.taken_at).id, flush=True)
"""
    with subprocess.Popen([sys.executable, "-c", program, path], stdout=subprocess.PIPE, text=True) as writer:
        promised = [writer.stdout.readline().strip() for _ in range(20)]
        writer.send_signal(signal.SIGKILL)
        promised += writer.stdout.read().split()
    with ScanStore(path) as store:
        assert [scan.id for scan in store.scans()][1 : len(promised) + 1] == promised


def make_later_format(path):
    ScanStore(path).close()
    sql(path, "PRAGMA user_version = 99")


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda path: path.write_text("field notes\n" * 100), "not a database"),
        (lambda path: sql(path, "CREATE TABLE assays (gold)"), "not a Handlens scan store"),
        (make_later_format, "format 99.*update Handlens"),
    ],
)
def test_other_files_are_refused_and_left_alone(path, make, message):
    make(path)
    before = path.read_bytes()
    with pytest.raises(StoreError, match=message):
        ScanStore(path)
    assert path.read_bytes() == before


def test_a_missing_folder_is_an_error(tmp_path):
    with pytest.raises(StoreError, match="cannot open"):
        ScanStore(tmp_path / "absent" / "scans.sqlite")


def test_a_hole_holds_the_scans_that_count_by_depth(path):
    with ScanStore(path) as store:

        def add(hole, from_m, role=Role.PRIMARY):
            return store.add_scan(measurement(), NOON, place=Place(None, hole, from_m, from_m + 1, role)).id

        deep, first_spot, second_spot = add("B", 10), add("B", 2), add("B", 2)
        add("B", 2, Role.DUPLICATE), add("B", 3, Role.STANDARD), add("A", 0)
        store.edit(add("B", 20), "rescan", standing=Standing.RESCANNED)
        store.edit(add("C", 0), "undo", standing=Standing.DISCARDED)
        store.add_scan(measurement(), NOON, place=Place("S1"))
        assert store.hole_names() == ["A", "B"]
        assert [scan.id for scan in store.hole("B")] == [first_spot, second_spot, deep]
        assert (store.hole_bottom_m("B"), store.hole_bottom_m("C"), store.hole("Z")) == (11, None, [])
        assert [entry.id for entry in store.entries(Search(hole="B", from_m=3, counting=True))] == [deep]
