"""The handheld on a bad card, and after a restore."""

import shutil
from datetime import UTC, datetime, timedelta
from functools import partial

import pytest
from hw_tests.link.field_camp import contents, sync_with
from tests.core.store.stores import run, zero_page

from handlens.errors import InputError
from handlens.store.hole_changes import rename_hole
from handlens.store.repair import check
from handlens.store.scans import ScanStore
from handlens_device.controls.keys import Key
from handlens_device.system.clock import Clock


def back_up(rig):
    (rig.folder / "usb" / "STICK").mkdir(parents=True)
    rig.menu("Backup")
    rig.choose("Back up")
    assert rig.view.body.title == "Backed up"
    return next(rig.folder.glob("usb/STICK/*"))


def restart(rig, change):
    rig.running.close()
    change()
    rig.switch_on()
    shown = rig.view.body.title
    rig.get_ready()
    return shown


@pytest.mark.parametrize("page", [1, 2, 8])
def test_it_scans_on_after_a_page_is_zeroed_and_says_so(rig, page):
    rig.scan("talc", "gypsum")
    origin = rig.store.origin
    assert restart(rig, lambda: zero_page(rig.store.path, page)) == "Store repaired"
    rig.scan("talc")
    assert (rig.view.body.scan.place.sample, rig.view.body.scan.sequence, rig.store.origin) == ("S0003", 3, origin)
    assert rig.view.status.alert == "Store repaired"
    check(rig.store)


def test_a_press_that_meets_damage_is_saved_and_a_tablet_gives_back_the_rest(rig, tmp_path):
    rig.scan("talc", "gypsum")
    sync_with(rig, tmp_path / "tablet.sqlite")
    rig.store.query("UPDATE readings SET averages = 99 WHERE id = (SELECT sample FROM scans WHERE sequence = 1)")
    rig.store.query("UPDATE store SET last_sequence = 0")
    rig.scan("talc")
    assert (rig.view.body.scan.sequence, rig.store.count()) == (3, 2)
    assert sync_with(rig, tmp_path / "tablet.sqlite").scans_returned == 1
    assert contents(rig.store.path) == contents(tmp_path / "tablet.sqlite")


def test_a_sync_that_meets_damage_repairs_the_store_and_goes_on(rig, tmp_path):
    rig.scan("talc", "gypsum")
    rig.store.query("UPDATE readings SET averages = 99 WHERE id = (SELECT sample FROM scans WHERE sequence = 1)")
    assert sync_with(rig, tmp_path / "tablet.sqlite").scans == 1
    assert rig.view.status.alert == "Store repaired"


def test_a_backup_copied_over_the_store_reuses_no_number(rig, tmp_path):
    rig.scan("talc")
    backup = back_up(rig)
    rig.scan("gypsum", "gypsum")
    sync_with(rig, tmp_path / "tablet.sqlite")
    assert restart(rig, lambda: shutil.copy(backup, rig.store.path)) == "Older store"
    rig.scan("talc")
    sync_with(rig, tmp_path / "tablet.sqlite")
    assert [(one.sequence, one.place.sample) for one in rig.store.entries()] == [(n, f"S000{n}") for n in (1, 2, 3, 4)]


@pytest.mark.parametrize("by_menu", [True, False])
def test_a_new_card_goes_on_well_beyond_its_backup(rig, by_menu):
    rig.scan("talc")
    backup, origin = back_up(rig), rig.store.origin

    def change_the_card():
        (rig.folder / "bookmark.json").unlink()
        rig.store.path.unlink() if by_menu else shutil.copy(backup, rig.store.path)

    shown = restart(rig, change_the_card)
    if by_menu:
        rig.menu("Backup")
        rig.choose("Restore")
        rig.press(Key.TRIGGER)
        shown = rig.view.body.title
    rig.scan("talc")
    assert (shown, rig.store.origin) == ("Store restored", origin)
    assert [entry.place.sample for entry in rig.store.entries()] == ["S0001", "S1002"]


def test_a_cloned_card_makes_another_handheld_that_still_takes_edits(rig, tmp_path, monkeypatch):
    rig.scan("talc")
    first = rig.view.body.scan
    clone = partial(monkeypatch.setattr, "handlens.store.owner.board_serial", lambda: "other")
    assert (restart(rig, clone), rig.store.origin != first.origin) == ("Another handheld", True)
    sync_with(rig, tmp_path / "tablet.sqlite")
    with ScanStore(tmp_path / "tablet.sqlite") as tablet:
        tablet.edit(first.id, note="vein")
    sync_with(rig, tmp_path / "tablet.sqlite")
    assert rig.store.entry(first.id).note == "vein"


def test_without_a_stick_nothing_is_written(rig):
    rig.menu("Backup")
    rig.choose("Back up")
    assert rig.view.body.title == "No stick found"


def test_it_follows_a_hole_that_a_tablet_has_renamed(rig, tmp_path):
    rig.start_hole()
    rig.scan("talc")
    sync_with(rig, tmp_path / "tablet.sqlite")
    rig.scan("talc")
    with ScanStore(tmp_path / "tablet.sqlite") as tablet:
        rename_hole(tablet, "DH001", "RC7")
    sync_with(rig, tmp_path / "tablet.sqlite")
    assert rig.view.prompt == "Scan RC7 2-3 m"
    with ScanStore(tmp_path / "tablet.sqlite") as tablet:
        assert (tablet.hole_names(), len(tablet.hole("RC7"))) == (["RC7"], 2)


def holes_after_renaming(rig, tmp_path, *renames, meanwhile=lambda: None):
    sync_with(rig, tmp_path / "tablet.sqlite")
    with ScanStore(tmp_path / "tablet.sqlite") as tablet:
        for old_name, new_name in renames:
            rename_hole(tablet, old_name, new_name)
    meanwhile()
    sync_with(rig, tmp_path / "tablet.sqlite")
    assert contents(rig.store.path) == contents(tmp_path / "tablet.sqlite")
    assert rig.store.count_conflicts() == 0
    return {name: [scan.place.from_m for scan in rig.store.hole(name)] for name in rig.store.hole_names()}


def log_hole(rig, *rocks):
    rig.start_hole()
    rig.scan(*rocks)


def test_holes_that_take_each_others_names_stay_two(rig, tmp_path):
    log_hole(rig, "talc", "talc")
    log_hole(rig, "gypsum")
    renames = ("DH002", "DH003"), ("DH001", "DH002")
    holes = holes_after_renaming(rig, tmp_path, *renames, meanwhile=partial(rig.scan, "gypsum"))
    assert (holes, rig.view.prompt) == ({"DH002": [0, 1], "DH003": [0, 1]}, "Scan DH003 2-3 m")


def test_a_new_name_that_the_handheld_has_used_meanwhile_joins_no_holes(rig, tmp_path):
    log_hole(rig, "talc", "talc")
    holes = holes_after_renaming(rig, tmp_path, ("DH001", "DH002"), meanwhile=partial(log_hole, rig, "gypsum"))
    assert holes == {"DH002": [0], "DH002 (was DH001)": [0, 1]}


def test_a_new_name_and_new_depths_both_hold(rig, tmp_path):
    log_hole(rig, "talc", "talc", "talc")
    shift = partial(rig.handheld.logbook.shift, 0, 10_000)
    assert holes_after_renaming(rig, tmp_path, ("DH001", "RC7"), meanwhile=shift) == {"RC7": [10, 11, 12]}


def test_a_restore_after_a_first_scan_on_a_new_card_reuses_no_number(rig):
    rig.scan("talc", "talc")
    backup = back_up(rig)
    restart(rig, lambda: [(rig.folder / name).unlink() for name in ("bookmark.json", "scans.sqlite")])
    rig.scan("talc")
    rig.handheld.keeper.restore(backup)
    rig.scan("talc")
    assert (rig.view.body.scan.place.sample, rig.view.status.alert) == ("S1003", "Store restored")


def test_a_handhelds_backup_restored_elsewhere_is_not_that_handheld(rig, tmp_path):
    rig.scan("talc")
    run("scans", "restore", back_up(rig), "--store", tmp_path / "office")
    with ScanStore(tmp_path / "office/scans.sqlite") as office:
        assert (office.count(), office.origin != rig.store.origin) == (1, True)


def test_a_repair_by_command_keeps_the_handhelds_origin(rig):
    origin = rig.store.origin
    restart(rig, lambda: (zero_page(rig.store.path, 2), run("scans", "repair", "--store", rig.folder)))
    assert rig.store.origin == origin


def test_a_clients_impossible_time_is_not_believed(tmp_path):
    clock, now = Clock(tmp_path), datetime.now(UTC)
    with pytest.raises(InputError, match="too far ahead"):
        clock.set_by_client(now + timedelta(days=36_500))
    assert clock.now().source is None
    clock.set(now, "gps")
    with pytest.raises(InputError, match="by the gps"):
        clock.set_by_client(now + timedelta(days=365))
    assert clock.now().source == "gps"
