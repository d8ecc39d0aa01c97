"""The connection cut, or either process killed, at points all through a sync and a push."""

import shutil
import ssl
import subprocess
import sys
from dataclasses import replace
from http.client import HTTPSConnection

import numpy as np
import pytest
from hw_tests.link.field_camp import FailingNetwork, contents, fill, open_camp

from handlens import load_model
from handlens.cli.paired import user_keyring
from handlens.link.client import Client
from handlens.link.errors import UnreachableError
from handlens.link.protocol import split_address
from handlens.link.sync import sync
from handlens.store.scans import ScanStore

SCANS = 250
HANDLENS = [sys.executable, "-m", "handlens.cli"]
PUSH = [sys.executable, "-c", "from handlens_training.push import push; push()"]


@pytest.fixture
def camp(tmp_path):
    fill(tmp_path / "handheld", SCANS)
    with open_camp(tmp_path / "handheld") as camp:
        yield camp


def over(camp, work, limit_bytes=float("inf"), then=lambda: None):
    """Return how many bytes the work took, or None if the network failed first."""
    with FailingNetwork(camp.handheld.address, limit_bytes, then) as network:
        try:
            with Client(replace(camp.client.paired, address=network.address)) as client:
                work(client)
        except UnreachableError:
            assert network.has_failed
            return None
    return network.carried_bytes


def kill_command_after(camp, command, limit_bytes):
    user_keyring().save(camp.client.paired)
    with FailingNetwork(camp.handheld.address, limit_bytes, lambda: (process.kill(), process.wait())) as network:
        process = subprocess.Popen([*command, "--address", network.address])
        assert process.wait() == -9


def points(total_bytes, count):
    """In the handshake, all through the middle, and in the last reply."""
    return [1, 900, *np.random.default_rng(0).integers(2000, total_bytes, count).tolist(), total_bytes - 40]


def annotate(store, text):
    with store.writing():
        for entry in list(store.entries()):
            store.edit(entry.id, note=f"{text} {entry.sequence}")


def test_a_first_sync_that_is_cut_anywhere_goes_on_from_there(camp, tmp_path):
    with ScanStore(tmp_path / "whole.sqlite") as store:
        total_bytes = over(camp, lambda client: sync(client, store))
    expected, counts = contents(camp.store_path), set()
    for limit_bytes in points(total_bytes, 4):
        with ScanStore(tmp_path / f"{limit_bytes}.sqlite") as store:
            assert over(camp, lambda client: sync(client, store), limit_bytes) is None
            counts.add(count := store.count())
            assert sync(camp.client, store).scans == SCANS - count
        assert contents(store.path) == expected
    assert len(counts) > 2


def test_edits_survive_cuts_and_either_side_being_killed(camp, tmp_path):
    path = tmp_path / "workstation.sqlite"
    for limit_bytes in (100_000, 1_200_000):
        kill_command_after(camp, [*HANDLENS, "sync", "--store", path], limit_bytes)
    with ScanStore(path) as store:
        assert 0 < store.count() < SCANS
        sync(camp.client, store)
        annotate(store, "measured")
        total_bytes = over(camp, lambda client: sync(client, store))
        for turn, limit_bytes in enumerate(points(total_bytes - 5000, 4)):
            annotate(store, f"turn {turn}")
            kills = turn in (3, 5)
            then = camp.handheld.process.kill if kills else lambda: None
            assert over(camp, lambda client: sync(client, store), limit_bytes, then) is None
            if kills:
                camp.restart()
            sync(camp.client, store)
            assert contents(path) == contents(camp.store_path)
        assert [entry.note for entry in store.entries()] == [f"turn {turn} {number + 1}" for number in range(SCANS)]


def test_a_push_that_is_cut_or_killed_leaves_the_old_model_or_the_new(camp, bundle):
    def push(path):
        def work(client):
            with path.open("rb") as file:
                client.push_model(file, path.stat().st_size)

        return work

    total_bytes = over(camp, push(bundle("first")))
    in_use, outcomes = camp.client.state().model, set()
    kill_command_after(camp, [*PUSH, bundle("killed")], total_bytes // 2)
    # The last points lie after the upload's final byte, while the handheld checks it and switches.
    cuts = [(limit_bytes, False) for limit_bytes in points(total_bytes - 20, 3)]
    for turn, (limit_bytes, kills) in enumerate([*cuts, (total_bytes // 2, True), (total_bytes - 200, True)]):
        path = bundle(f"new{turn}")
        assert over(camp, push(path), limit_bytes, camp.handheld.process.kill if kills else lambda: None) is None
        if kills:
            camp.restart()
        now = camp.client.state().model
        assert now in (in_use, load_model(path).identity)
        outcomes.add(now == in_use)
        in_use = now
    assert outcomes == {True, False}
    camp.get_ready()
    with ScanStore(camp.store_path) as store:
        assert store.entry(camp.client.scan().last_scan).answers[-1].model == in_use
        assert store.count() == SCANS + 1


def test_a_handheld_that_is_restored_or_wiped_deletes_nothing_and_is_synced_afresh(camp, tmp_path):
    def replace_store(with_file):
        camp.running.close()
        camp.store_path.unlink()
        if with_file:
            shutil.copy(with_file, camp.store_path)
        camp.restart()
        camp.get_ready()
        camp.client.scan()

    camp.running.close()
    backup = shutil.copy(camp.store_path, tmp_path / "backup")
    with ScanStore(tmp_path / "workstation.sqlite") as store:
        replace_store(backup)
        sync(camp.client, store)
        store.edit(first := next(store.entries()).id, note="keep me")
        sync(camp.client, store)
        replace_store(backup)
        assert vars(sync(camp.client, store)) == {"scans": 1, "edits_received": 0, "edits_sent": 1, "scans_returned": 1}
        with ScanStore(camp.store_path) as restored:
            assert restored.entry(first).note == "keep me"
        replace_store(None)
        assert sync(camp.client, store).scans == 1
        assert len(list(store.entries())) == SCANS + 3


def test_a_client_that_vanishes_in_a_reply_breaks_no_other_connection(tmp_path):
    fill(tmp_path, 60)
    with open_camp(tmp_path) as camp:
        paired = camp.client.paired
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        tls.check_hostname, tls.verify_mode = False, ssl.CERT_NONE
        for _ in range(5):
            leaver = HTTPSConnection(*split_address(paired.address), context=tls)
            leaver.request("GET", "/v1/state", headers=(headers := {"Authorization": f"Bearer {paired.token}"}))
            leaver.getresponse().read()
            leaver.request("GET", "/v1/changes", headers=headers)
            leaver.close()
            for _ in range(5):
                assert camp.client.connection.request("POST", "/model/offer", {"size_bytes": 1}) == {}
