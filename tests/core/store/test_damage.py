"""Damage is noticed, costs only what it hit, and does not spread. Backups restore."""

import os
import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from soak.damage import pages_of_rows
from tests.core.store.stores import carry, flip_within, log, run, spectra_in, zero_page

from handlens.store.database import REPAIRED, beside
from handlens.store.errors import DamagedError, StoreError
from handlens.store.pages import Pages
from handlens.store.repair import check, damage_in, repair
from handlens.store.scans import ScanStore


@pytest.fixture
def path(tmp_path):
    with ScanStore(tmp_path / "scans.sqlite") as store:
        log(store, ["talc"] * 12 + ["gypsum"] * 12)
    return tmp_path / "scans.sqlite"


@pytest.fixture
def whole(path):
    with ScanStore(path) as store:
        return spectra_in(store)


def flip_a_reading(path):
    with ScanStore(path) as store:
        scan = next(store.scans())
    flip_within(path, scan.measurement.sample.counts[:4].tobytes())
    return scan.id


def test_the_pages_give_the_values_that_sqlite_was_given(tmp_path):
    rng = np.random.default_rng(0)
    rows = [
        [int(rng.integers(-(2**bits), 2**bits)), rng.normal(), "é" * size, rng.bytes(size), None]
        for bits, size in zip(rng.integers(0, 63, 300).tolist(), rng.integers(0, 6000, 300).tolist(), strict=True)
    ]
    with closing(sqlite3.connect(tmp_path / "any")) as connection, connection:
        connection.execute("CREATE TABLE any (a, b, c, d, e)")
        connection.executemany("INSERT INTO any VALUES (?, ?, ?, ?, ?)", rows)
    with (tmp_path / "any").open("rb") as file:
        pages = Pages(file, None)
        found = [row for cell in pages.cells() for row in pages.rows(cell)]
    assert all(row in found for row in enumerate(rows, 1))


def test_each_page_that_is_zeroed_costs_only_the_scans_on_it(path, whole, tmp_path):
    sound, copies = path.read_bytes(), pages_of_rows(path)
    with ScanStore(path) as store:
        origin, reading_of = store.origin, dict(map(tuple, store.query("SELECT id, sample FROM scans")))
    for page in range(1, len(sound) // 4096 + 1):
        path.write_bytes(sound)
        zero_page(path, page)
        assert damage_in(path), page
        repair(path, origin).damaged_file.unlink()
        hit = {one for one in whole if page in copies[one][0] | copies[reading_of[one]][0]}
        with ScanStore(path) as store:
            check(store)
            assert spectra_in(store).items() <= whole.items(), page
            assert (store.holds(whole.keys() - hit), store.origin) == (True, origin), page


def test_a_flipped_bit_anywhere_changes_no_spectrum_and_costs_one_scan_at_most(path, whole):
    sound, rng = path.read_bytes(), np.random.default_rng(0)
    for place in [*rng.integers(len(sound), size=25), *rng.integers(100, size=10), 63, 71]:
        data = bytearray(sound)
        data[place] ^= 1 << int(rng.integers(8))
        path.write_bytes(data)
        if damage_in(path):
            repair(path).damaged_file.unlink()
        with ScanStore(path) as store:
            assert spectra_in(store).items() <= whole.items(), place
            assert store.count() >= len(whole) - 1, place


def test_a_flipped_reading_does_not_spread_and_comes_back(path, whole, tmp_path):
    with ScanStore(path) as store, ScanStore(tmp_path / "tablet") as tablet:
        carry(store, tablet)
        store.edit(next(iter(whole)), note="not yet synced")
    hit = flip_a_reading(path)
    with ScanStore(path) as store, ScanStore(tmp_path / "other") as other, pytest.raises(DamagedError):
        carry(store, other)
    assert (repair(path).lost, damage_in(path)) == (1, None)
    with ScanStore(path) as store, ScanStore(tmp_path / "tablet") as tablet:
        carry(tablet, store)
        assert (spectra_in(store), store.entry(hit).note) == (whole, "not yet synced")


@pytest.mark.parametrize("command", [["list"], ["export", "out.csv", "--to", "rows"], ["backup", "b.sqlite"]])
def test_commands_go_on_with_the_sound_records_and_say_so(path, command, monkeypatch):
    monkeypatch.chdir(path.parent)
    with ScanStore(path) as store:
        [(answer_id,)] = store.query("SELECT id || scan FROM answers LIMIT 1")
    flip_within(path, answer_id.encode())
    damaged = path.read_bytes()
    result = run("scans", *command)
    assert (result.exit_code, "is damaged" in result.stderr, path.read_bytes()) == (1, True, damaged)
    assert len(result.stdout.splitlines()) == 24 or "24 scan" in result.stdout
    assert "24 scans are sound" in run("scans", "repair").stdout
    assert run("scans", "repair").stdout == "No damage was found.\n"
    assert [file.read_bytes() for file in path.parent.glob("scans-damaged-*")] == [damaged]


def test_a_store_in_use_or_another_file_is_not_repaired(path, tmp_path, monkeypatch):
    monkeypatch.setattr("handlens.store.repair._WAIT_FOR_OTHERS_S", 0)
    with ScanStore(path), pytest.raises(StoreError, match="in use"):
        repair(path)
    (tmp_path / "notes.txt").write_text("field notes\n" * 1000)
    assert "not a Handlens scan store" in run("scans", "repair", "--store", tmp_path / "notes.txt").stderr
    assert (tmp_path / "notes.txt").read_text() == "field notes\n" * 1000


def test_a_repair_that_was_killed_between_its_renames_is_finished(path, whole):
    path.replace(beside(path, REPAIRED))
    assert len(run("scans", "list", "--store", path).stdout.splitlines()) == len(whole)


def test_a_restore_adds_and_never_removes(path, whole, tmp_path):
    assert "24 scans backed up" in run("scans", "backup", tmp_path / "b.sqlite", "--store", path).stdout
    backup = (tmp_path / "b.sqlite").read_bytes()
    with ScanStore(path) as store:
        origin, _ = store.origin, log(store, ["talc"], "DH002")
    flip_a_reading(path)
    assert "1 scans added" in run("scans", "restore", tmp_path / "b.sqlite", "--store", path).stdout
    run("scans", "restore", tmp_path / "b.sqlite", "--store", tmp_path / "new")
    run("scans", "merge", tmp_path / "b.sqlite", "--store", tmp_path / "office")
    with ScanStore(path) as store, ScanStore(tmp_path / "new/scans.sqlite") as new:
        assert (store.count(), spectra_in(new), new.origin, new.last_sequence()) == (25, whole, origin, 24)
    with ScanStore(tmp_path / "office/scans.sqlite") as office:
        assert (spectra_in(office), office.origin != origin) == (whole, True)
    assert (tmp_path / "b.sqlite").read_bytes() == backup


def test_a_damaged_store_replaces_no_backup(path, tmp_path):
    run("scans", "backup", tmp_path / "b.sqlite", "--store", path)
    backup = (tmp_path / "b.sqlite").read_bytes()
    flip_a_reading(path)
    assert "was kept" in run("scans", "backup", tmp_path / "b.sqlite", "--store", path, "--overwrite").stderr
    assert (tmp_path / "b.sqlite").read_bytes() == backup


def test_a_backup_copied_over_a_crashed_store_is_not_spoilt_by_its_log(path, tmp_path):
    run("scans", "backup", tmp_path / "b.sqlite", "--store", path)
    crashed = tmp_path / "card" / "scans.sqlite"
    crashed.parent.mkdir()
    with ScanStore(path) as store:
        log(store, ["talc"] * 30, "DH002")
        store.empty_log()
        log(store, ["talc"] * 2, "DH003")
        shutil.copy(beside(path, "-wal"), crashed.parent)
    shutil.copy(tmp_path / "b.sqlite", crashed)
    assert len(run("scans", "list", "--store", crashed, "--hole", "DH001").stdout.splitlines()) == 24
    assert crashed.read_bytes() == (tmp_path / "b.sqlite").read_bytes()
    run("scans", "repair", "--store", crashed)
    with ScanStore(crashed) as store:
        assert (len(store.hole("DH001")), len(store.hole("DH003"))) == (24, 2)


def test_a_store_on_read_only_media_is_read_and_left_as_it_is(path, whole, monkeypatch):
    monkeypatch.setattr(os, "access", lambda *_: False)  # permissions do not bind root
    before = path.read_bytes()
    with ScanStore(path) as store:
        assert (spectra_in(store), list(path.parent.iterdir())) == (whole, [path])
        with pytest.raises(StoreError, match="readonly"):
            store.edit(store.newest().id, note="lost")
    assert path.read_bytes() == before
    assert "24 scans backed up" in run("scans", "backup", path.with_name("b"), "--store", path).stdout
