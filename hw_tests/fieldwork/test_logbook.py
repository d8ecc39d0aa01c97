"""The hole logic against a plain model of what a geologist means."""

from dataclasses import replace
from datetime import UTC, datetime
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from handlens.calibration.measurement import Measurement
from handlens.calibration.reading import Instrument, Reading
from handlens.calibration.references import References
from handlens.errors import InputError
from handlens.store.errors import StoreError
from handlens.store.scans import ScanStore
from handlens.store.search import Search
from handlens.store.skips import skipped_intervals
from handlens_device.controls.menus import following_name
from handlens_device.fieldwork.logbook import Logbook
from handlens_device.fieldwork.progress import Detour, Hole, Progress, to_mm
from handlens_device.settings.sections import Logging

NOON = datetime(2026, 6, 1, 12, tzinfo=UTC)
READING = Reading(np.ones(4), np.zeros(4, bool))
MEASUREMENT = Measurement(Instrument("", "", "", np.arange(4.0)), READING, References(READING, READING), None, True)
ACTIONS = ["scan"] * 6 + ["skip", "odd", "rescan", "duplicate", "standard", "undo", "shift", "go"]


def counting(logbook):
    entries = logbook.store.entries(Search(hole="H", counting=True))
    return {entry.id: (to_mm(entry.place.from_m), to_mm(entry.place.to_m)) for entry in entries}


@pytest.fixture
def logbook(tmp_path):
    with ScanStore(tmp_path / "scans.sqlite") as store:
        logbook = Logbook(store)
        logbook.start_hole(Hole.starting("H", 0, 100, 1, 5000))
        yield logbook


def act(logbook, action, size_mm):
    """Do what the menu would offer, and check what that promises."""
    hole, progress, before = logbook.hole, logbook.progress, counting(logbook)
    if action == "scan":
        scan = logbook.add(MEASUREMENT, NOON)
        assert (logbook.hole == hole) == bool(progress.detour)
        assert (scan.id in counting(logbook)) == (scan.place.role == "primary")
    elif action == "undo":
        logbook.add(MEASUREMENT, NOON)
        logbook.undo()
        assert (counting(logbook), logbook.hole) == (before, hole)
    elif action == "shift" and not hole.spots_done and (intervals := logbook.recent_intervals(5)):
        from_mm = to_mm(intervals[-1].place.from_m)
        by_mm = max(size_mm - 300, -from_mm)
        logbook.shift(from_mm, by_mm)
        after = counting(logbook)
        for scan_id, (top_mm, bottom_mm) in before.items():
            if from_mm <= top_mm and bottom_mm <= hole.next_mm:
                assert after[scan_id] == (top_mm + by_mm, bottom_mm + by_mm)
            else:
                assert after.get(scan_id) in (None, (top_mm, bottom_mm))
        assert logbook.hole.next_mm == hole.next_mm + by_mm
    elif action == "skip":
        logbook.steer(hole.after_interval())
    elif action == "odd" and not hole.spots_done:
        logbook.steer(replace(hole, odd_interval_mm=size_mm))
    elif action == "go":
        logbook.steer(hole.moved_to(size_mm))
    elif action == "rescan" and progress.last_scan:
        logbook.plan_rescan()
    elif action == "duplicate" and progress.last_primary:
        logbook.plan_duplicate()
    elif action == "standard":
        logbook.plan_standard("STD")


@given(st.integers(1, 3), st.lists(st.tuples(st.sampled_from(ACTIONS), st.integers(1, 60)), min_size=8, max_size=25))
def test_no_depth_is_logged_twice_and_a_restart_changes_nothing(spots, actions):
    with TemporaryDirectory() as folder, ScanStore(Path(folder) / "scans.sqlite") as store:
        store.query("PRAGMA synchronous = OFF")
        logbook = Logbook(store)
        logbook.start_hole(Hole.starting("H", 1000, 100, spots, 500))
        for action, size_cm in actions:
            act(logbook, action, 10 * size_cm)
            assert Logbook(store).progress == logbook.progress
        spans = list(counting(logbook).values())
        assert all(upper[1] <= lower[0] for upper, lower in pairwise(sorted(set(spans))))
        assert all(spans.count(span) <= spots for span in spans)


def test_tenths_of_a_metre_add_up_exactly():
    hole = Hole.starting("H", 0, 100, 1, 5000)
    for _ in range(10_003):
        hole = hole.after_spot()
    assert str(hole.place) == "H 1000.3-1000.4 m"


def test_a_scan_and_its_progress_are_written_together_or_not_at_all(logbook):
    logbook.store.query("CREATE TEMP TRIGGER failing BEFORE INSERT ON state BEGIN SELECT raise(FAIL, 'no room'); END")
    with pytest.raises(StoreError, match="no room"):
        logbook.add(MEASUREMENT, NOON)
    assert (logbook.store.count(), logbook.hole.next_mm) == (0, 0)


def test_a_hole_that_is_known_only_by_its_scans_goes_on_as_they_were_taken(logbook):
    for _ in range(3):
        logbook.add(MEASUREMENT, NOON)
    logbook.go_on_from(Progress(hole=Hole.starting("NEXT", 0, 2000, 3, 6000)))  # as the first release left it
    assert logbook.as_left("H", Logging()) == Hole.starting("H", 300, 100, 1, 6000)
    assert logbook.as_left("H", Logging(), scanned_to_mm=900).next_mm == 900


def test_a_skip_stops_holding_where_the_core_is_scanned_after_all(logbook):
    logbook.add(MEASUREMENT, NOON)
    for reason in ("core lost", "core lost", "core lost", "taken for assay"):
        logbook.skip(reason)
    logbook.plan(Detour(logbook.hole.between(200, 300)))
    logbook.add(MEASUREMENT, NOON)
    lost = [(100, 200, "core lost"), (300, 400, "core lost")]
    assert skipped_intervals(logbook.store, "H") == [*lost, (400, 500, "taken for assay")]


def test_a_shift_above_the_collar_is_refused(logbook):
    logbook.add(MEASUREMENT, NOON)
    with pytest.raises(InputError, match="above the collar"):
        logbook.shift(0, -50)
    assert list(counting(logbook).values()) == [(0, 100)]


@pytest.mark.parametrize(("name", "following"), [("DH009", "DH010"), ("26RC99-A", "26RC100-A"), ("PIT", "PIT2")])
def test_the_name_offered_for_the_next_hole(name, following):
    assert following_name(name) == following
