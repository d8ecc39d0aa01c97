"""One person at the handheld and another at a client, at the same time."""

import threading
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import replace
from types import SimpleNamespace

import pytest
from hw_tests.link.field_camp import link_to
from hw_tests.rig import rock

from handlens.link.client import Client
from handlens.link.errors import RefusedError, UnreachableError
from handlens.link.sync import sync
from handlens.store.records import Standing
from handlens.store.scans import ScanStore
from handlens_device.controls.keys import Key
from handlens_device.link.remote import Remote
from handlens_device.screen.view import Notice, Tone


@pytest.fixture
def client(rig, secrets):
    """The handheld's thread is the test's, so a command waits until the test serves it."""
    with link_to(rig, secrets) as paired, Client(paired) as client:
        yield client


def served(rig, call):
    while not call.done():
        rig.handheld.serve(0.01)
    return call.result()


def count_arrivals(rig):
    arrivals, put = threading.Semaphore(0), rig.handheld.inbox.put
    rig.handheld.inbox.put = lambda event: (put(event), callable(event) and arrivals.release())
    return arrivals


def edit_last(rig, standing=None, **place):
    last = rig.store.newest()
    rig.store.edit(last.id, standing=standing, place=replace(last.place, **place))
    return last.id


@pytest.mark.parametrize("discarded_first", [True, False])
def test_undoing_a_rescan_does_not_bring_back_a_discarded_scan(rig, discarded_first):
    rig.scan("kaolinite")
    first = edit_last(rig, Standing.DISCARDED if discarded_first else None)
    rig.press(Key.LEFT)
    rig.scan("muscovite")
    if not discarded_first:
        rig.store.edit(first, standing=Standing.DISCARDED)
    rig.menu("Undo")
    rig.press(Key.RIGHT)
    assert rig.log() == []


def test_a_planned_rescan_follows_a_corrected_depth(rig):
    rig.scan("kaolinite")
    rig.press(Key.LEFT)
    edit_last(rig, from_m=7.0, to_m=8.0)
    rig.scan("muscovite")
    assert [(scan.place.from_m, scan.sequence) for scan in rig.store.hole("DH001")] == [(7, 2)]


def test_a_scan_that_is_edited_to_overlap_an_interval_is_not_one_of_its_spots(rig):
    rig.scan("kaolinite")
    other = rig.store.newest()
    rig.handheld.logbook.steer(replace(rig.handheld.logbook.hole, spots=2))
    rig.scan("muscovite")
    rig.store.edit(other.id, place=replace(other.place, to_m=other.place.to_m + 0.1))
    rig.scan("muscovite")
    assert rig.view.body.spots == 2


def test_another_depth_in_the_tray_keeps_the_tray_until_its_end(rig, client):
    logbook = rig.handheld.logbook
    with ThreadPoolExecutor() as pool:
        for next_m in (10, 12):
            served(rig, pool.submit(client.set_hole, "DH9", next_m, 1, tray_m=3))
        rig.scan("kaolinite")
        assert rig.view.prompt == "Does the tray end at 13 m?"
        served(rig, pool.submit(client.set_hole, "DH9", 12.5))
    assert logbook.hole.tray_end_mm == 15_500


def test_two_bare_triggers_that_arrive_together_take_one_scan(rig, client):
    arrivals = count_arrivals(rig)
    rig.instrument.optics.place(rock("kaolinite"))
    with ThreadPoolExecutor() as pool:
        calls = [pool.submit(client.connection.request, "POST", "/scan") for _ in range(2)]
        assert all(arrivals.acquire(timeout=30) for _ in calls)
        while wait(calls, 0).not_done:
            rig.handheld.serve(0.01)
    assert (rig.store.count(), {type(call.exception()) for call in calls}) == (1, {RefusedError, type(None)})


def test_a_model_that_arrives_during_a_scan_leaves_its_outcome_on_screen(rig, client, bundle):
    arrivals, path, calls = count_arrivals(rig), bundle("deposit"), []

    def push_while_measuring(view):
        if isinstance(view.body, Notice) and view.body.tone is Tone.BUSY:
            calls.append(pool.submit(client.push_model, file, path.stat().st_size))
            assert arrivals.acquire(timeout=60)

    with ThreadPoolExecutor() as pool, path.open("rb") as file:
        rig.handheld.displays.append(SimpleNamespace(show=push_while_measuring))
        rig.scan("kaolinite")
        state = served(rig, *calls)
    assert (state.model.partition("@")[0], state.title) == ("deposit", "Scan 1, DH001 0-1 m")


def test_an_edit_is_sent_again_if_the_sync_was_cut_and_the_handheld_has_lost_it(rig, client, tmp_path, monkeypatch):
    rig.scan("kaolinite")
    request = client.connection.request

    def cut_after_sending(method, path, *arguments):
        if path == "/records":  # as a handheld that is then restored from its backup
            monkeypatch.setattr(client.connection, "request", cut)
            return {"scans": 0, "edits": 1}
        return request(method, path, *arguments)

    def cut(*arguments):
        monkeypatch.setattr(client.connection, "request", request)
        raise UnreachableError

    with ScanStore(tmp_path / "tablet.sqlite") as store:
        sync(client, store)
        store.edit(store.newest().id, note="keep me")
        monkeypatch.setattr(client.connection, "request", cut_after_sending)
        with pytest.raises(UnreachableError):
            sync(client, store)
        sync(client, store)
    assert rig.store.newest().note == "keep me"


def test_edits_are_in_the_state_once_they_are_accepted_whatever_the_handheld_is_doing(rig, client, tmp_path):
    rig.scan("kaolinite")
    before = client.state()
    with ScanStore(tmp_path / "tablet.sqlite") as store, ThreadPoolExecutor() as pool:
        sync(client, store)
        waiting = pool.submit(client.state, before)
        store.edit(store.newest().id, note="vuggy")
        sync(client, store)
        after = client.state()
        assert after.last_change == waiting.result().last_change == before.last_change + 1
    rig.wait(0)
    assert client.state().version == after.version != before.version


def test_a_state_that_was_read_before_an_edit_does_not_take_the_edit_back(rig):
    remote = Remote(rig.handheld, "Handlens")
    remote.show(rig.view)
    remote.note_last_change(99)
    remote.show(rig.view)
    assert remote.state.last_change == 99
