"""What the first release stored opens whole, and its link still works. Its own code, from history, writes the files."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tarfile
from dataclasses import replace
from io import BytesIO

import pytest
from tests.core.store.stores import flip_within, run, zero_page
from tests.manual import ROOT

from handlens.holes.collar import Collar
from handlens.holes.decisions import Decisions
from handlens.link.client import Client
from handlens.link.keyring import Keyring
from handlens.link.practice import simulated_handheld
from handlens.link.sync import sync
from handlens.store import hole_work
from handlens.store.hole_work import HoleKey
from handlens.store.holes import set_header, stored_hole
from handlens.store.repair import check, damage_in, repair
from handlens.store.scans import ScanStore
from handlens_device.settings.reading import read_settings

A_DAYS_WORK = """
import json, sys
from pathlib import Path
from click.testing import CliRunner
from handlens.holes.decisions import Decisions
from handlens.holes.stored import hole_from_scans
from handlens.link.client import Client
from handlens.link.keyring import Keyring
from handlens.link.pairing import pair
from handlens.link.practice import simulated_handheld
from handlens.link.sync import sync
from handlens.store.scans import ScanStore
from handlens_companion.work.holes import Choices, HoleKey
from handlens_device.cli import main

with simulated_handheld(Path("handheld")) as handheld, ScanStore("tablet.sqlite") as store:
    Keyring(Path("paired")).save(paired := pair(handheld.address, handheld.code, "Tablet"))
    with Client(paired) as client:
        client.take_references()
        client.check_wavelengths()
        client.set_hole("DH001", 0, tray_m=50)
        for _ in range(6):
            client.scan()
        sync(client, store)
        store.edit(store.newest().id, note="vuggy", confirmed=["alunite"])
        sync(client, store)
    hole = hole_from_scans("DH001", store.hole("DH001"))
    Choices(0.3, None, Decisions().add(hole, 3).name(0, 3, "cap")).remember(store, HoleKey("DH001", True))
for name, words in {"listed": "scans list --json --store tablet.sqlite", "settings": "settings"}.items():
    Path(name).write_text(CliRunner().invoke(main, words).stdout)
"""
SYNC_AGAIN = """
import sys, dataclasses, pathlib
from handlens.link import client, keyring, sync
from handlens.store.scans import ScanStore
[paired] = keyring.Keyring(pathlib.Path("paired")).handhelds()
with ScanStore("fresh.sqlite") as store, client.Client(dataclasses.replace(paired, address=sys.argv[1])) as link:
    print(sync.sync(link, store).scans)
"""
KILLED_MIGRATING = """
import itertools, os, sqlite3, sys
connect, steps = sqlite3.connect, itertools.count()
def doomed(path, **options):
    connection = connect(path, **options)
    connection.execute("PRAGMA cache_size = 1")  # so that unfinished pages reach the disk
    if path != ":memory:":
        connection.set_trace_callback(lambda _: next(steps) == int(sys.argv[2]) and os.kill(os.getpid(), 9))
    return connection
sqlite3.connect = doomed
from handlens.store.scans import ScanStore
ScanStore(sys.argv[1])
"""


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    """A folder of the release's files, and a function that runs a program on its code."""
    archive = subprocess.run(
        ["git", "archive", "889f124", "core", "device", "companion_app"], cwd=ROOT, capture_output=True
    )
    if archive.returncode:
        pytest.skip("this checkout has no history")
    code, folder = tmp_path_factory.mktemp("code"), tmp_path_factory.mktemp("files")
    with tarfile.open(fileobj=BytesIO(archive.stdout)) as sources:
        sources.extractall(code, filter="data")
    (code / "core/handlens_models").mkdir()
    (code / "core/handlens_models/__init__.py").touch()
    (code / "core/handlens_models/field.bundle").write_bytes(
        subprocess.check_output(["git", "show", "889f124:models/field.bundle"], cwd=ROOT)
    )
    paths = os.pathsep.join(str(code / name) for name in ("core", "device", "companion_app"))

    def run_released(program, cwd, *arguments):
        command = [sys.executable, "-c", program, *arguments]
        return subprocess.check_output(command, cwd=cwd, env=os.environ | {"PYTHONPATH": paths}, text=True)

    run_released(A_DAYS_WORK, folder)
    return folder, run_released


@pytest.fixture
def files(released, tmp_path):
    return shutil.copytree(released[0], tmp_path / "files")


def assert_whole(path, files):
    listed = [json.loads(line) for line in run("scans", "list", "--json", "--store", path).stdout.splitlines()]
    for now, then in zip(listed, map(json.loads, (files / "listed").read_text().splitlines()), strict=True):
        for answer, before in zip(now.pop("answers"), then.pop("answers"), strict=True):
            assert answer["answer"].items() >= before["answer"].items()
        assert now.items() >= then.items()
    with ScanStore(path) as store:
        check(store)
        hole = stored_hole(store, "DH001")
    assert (hole.detail, hole.decisions.name_of(0, 3), hole.decisions.fixed[0].contact.depth_m) == (0.3, "cap", 3)


def test_stores_settings_and_pairings_open_whole_and_go_on(released, files):
    assert_whole(files / "tablet.sqlite", files)
    assert read_settings(files / "settings").logging.sample_prefix == "S"
    [paired] = Keyring(files / "paired").handhelds()
    with simulated_handheld(files / "handheld") as handheld, ScanStore(files / "tablet.sqlite") as store:
        set_header(store, HoleKey("DH001", True), Collar(412_645, 7_358_730), "A. Rojas")
        with Client(replace(paired, address=handheld.address)) as client:
            synced = sync(client, store)
            assert (synced.scans, synced.edits_sent, client.state().next_place) == (0, 5, "DH001 6-7 m")
        # The handheld now holds contacts and a collar, which a client of the release must not be sent.
        assert released[1](SYNC_AGAIN, files, handheld.address) == "6\n"


def test_a_contact_of_the_release_can_be_taken_away(files):
    hole = HoleKey("DH001", True)
    with ScanStore(files / "tablet.sqlite") as store:
        seen = hole_work.items_of(None, None, stored_hole(store, "DH001").decisions.to_dict())
        with store.writing() as connection:
            hole_work.save(connection, hole, set(), seen)
        assert stored_hole(store, "DH001").decisions == Decisions()


def test_a_migration_that_is_killed_leaves_a_store_that_opens(files):
    for step in range(1, 1000, 23):
        shutil.copy(files / "tablet.sqlite", path := files / f"{step}.sqlite")
        status = subprocess.run([sys.executable, "-c", KILLED_MIGRATING, path, str(step)]).returncode
        assert_whole(path, files)
        if status != -signal.SIGKILL:
            break
    assert (status, step > 50) == (0, True)


def test_damage_from_before_the_upgrade_is_found_and_repaired(files):
    shutil.copy(files / "tablet.sqlite", headless := files / "headless.sqlite")
    zero_page(headless, 1)
    repair(headless)
    assert_whole(headless, files)
    with ScanStore(headless) as store:
        counts = next(store.scans()).measurement.sample.counts
    flip_within(files / "tablet.sqlite", counts[:8].tobytes())
    assert damage_in(files / "tablet.sqlite")
    assert repair(files / "tablet.sqlite").scans == 5
