"""Logging a hole from a client, against the real firmware and without its menu."""

from dataclasses import replace

import pytest
from click.testing import CliRunner

from handlens.cli.main import main
from handlens.cli.paired import user_keyring
from handlens.link.errors import OutdatedError, RefusedError
from handlens.link.logbook import Interval
from handlens.store.scans import ScanStore
from handlens.store.search import Search
from handlens.store.skips import skipped_intervals


def kept(camp, hole):
    with ScanStore(camp.store_path) as store:
        return [str(entry.place) for entry in store.entries(Search(hole=hole, showing="kept"))]


def test_a_tray_is_logged_and_corrected(shared_camp):
    client = shared_camp.client
    client.set_hole("L1", 10, 1, spots=1, tray_m=3)
    client.scan()
    for plan, prompt in ((client.rescan, "Rescan L1 10-11 m"), (client.duplicate, "Scan L1 10-11 m duplicate")):
        assert plan().prompt == prompt
        assert client.scan().prompt == "Scan L1 11-12 m"
    assert client.standard("std").prompt == "Scan standard STD"
    assert client.cancel().prompt == "Scan L1 11-12 m"
    client.skip("core lost")
    client.scan()
    assert client.undo().prompt == "Scan L1 12-13 m"
    assert client.scan().step == "depth"

    assert [(one.from_m, one.to_m) for one in client.recent_intervals()] == [(12, 13), (10, 11)]
    with pytest.raises(RefusedError, match=r"starts at 12\.5 m"):
        client.shift(14, 12.5)
    plan = client.plan_shift(14, 12)
    assert (plan.text, plan.gap) == ("Scans from 12 m on go 1 m deeper. The next starts at 14 m.", Interval(12, 13))
    assert client.shift(14, 12).prompt == "Scan L1 14-15 m"
    with pytest.raises(RefusedError, match="reaches into 2 intervals"):
        client.revisit("L1", 10, 14)
    client.revisit("l1", 12, 13)
    assert client.scan().prompt == "Scan L1 14-15 m"

    assert client.odd_interval(14.4).next_place == "L1 14-14.4 m"
    assert client.end_tray().step == "depth"
    assert client.lengthen_tray().step == "scan"
    assert kept(shared_camp, "L1") == ["L1 10-11 m", "L1 10-11 m duplicate", "L1 13-14 m", "L1 12-13 m"]
    with ScanStore(shared_camp.store_path) as store:
        assert skipped_intervals(store, "L1") == [(11_000, 12_000, "core lost")]


def test_a_stale_or_repeated_tap_changes_nothing(shared_camp):
    client = shared_camp.client
    seen = client.set_hole("L2", 0, 1, spots=1, tray_m=9)
    client.skip("core lost", seen)
    with pytest.raises(RefusedError, match="moved on"):
        client.skip("core lost", seen)
    seen = client.scan()
    client.standard()
    assert client.scan().prompt == seen.prompt
    with pytest.raises(RefusedError, match="changed meanwhile"):
        client.undo(seen)  # it would take back the standard, which the user has not seen
    assert kept(shared_camp, "L2") == ["L2 1-2 m", "standard STD"]


def test_a_hole_waits_in_the_middle_of_an_interval_and_the_commands_lead_back(shared_camp):
    def remote(*arguments, typed=None):
        return CliRunner().invoke(main, ["remote", *map(str, arguments)], input=typed).output

    client = shared_camp.client
    user_keyring().save(client.paired)
    client.set_hole("L3", 5, 0.5, spots=2, tray_m=9)
    client.scan()
    assert "finish it first" in remote("skip", "core", "lost")
    assert "L3 waits at 5 m" in remote("spots")
    assert "no hole is being logged" in remote("end-tray")
    client.set_hole("L4", 0, 2, spots=1)
    assert "has no hole L33" in remote("resume", "L33")
    assert "> Scan L3 5-5.5 m, spot 2 of 2" in remote("resume")
    assert "> Scan L3 5.5-6 m, spot 1 of 2" in remote("finish-interval")
    assert "go 0.5 m deeper" in remote("shift", 6, "--from-m", 5, typed="n")
    assert kept(shared_camp, "L3") == ["L3 5-5.5 m"]
    assert "5-5.5 m has no scan" in remote("shift", 6, "--from-m", 5, typed="y")
    assert kept(shared_camp, "L3") == ["L3 5.5-6 m"]
    client.set_hole("L4", 0, 1, spots=1, tray_m=5)  # the next test's hole takes after this one


def test_a_handheld_from_before_these_commands_is_named_as_the_cause(shared_camp, monkeypatch):
    client = shared_camp.client
    old = replace(client.state(), logbook=None)
    monkeypatch.setattr(client, "state", lambda: old)
    for command in (client.undo, client.recent_intervals, lambda: client.start_spots(7)):
        with pytest.raises(OutdatedError, match="use its own menu"):
            command()
