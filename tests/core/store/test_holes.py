"""Holes of several handhelds, and the geologist's work on them."""

import csv
import json
import time
from contextlib import ExitStack
from datetime import UTC, date, datetime

import pytest
from tests.core.store.stores import add, carry, log, run

from handlens.errors import InputError
from handlens.formats.holes import read_holes
from handlens.holes.collar import Collar
from handlens.holes.decisions import Decisions
from handlens.spectra.place import Place, Role
from handlens.store import browse, hole_work
from handlens.store.hole_changes import join_holes, part_hole, rename_hole
from handlens.store.hole_work import HoleKey
from handlens.store.holes import set_header, stored_collars, stored_hole
from handlens.store.records import Standing
from handlens.store.scans import ScanStore
from handlens.store.search import Search


@pytest.fixture
def stores(tmp_path):
    with ExitStack() as stack:
        names = ("north", "south", "tablet", "office")
        north, south, tablet, office = (stack.enter_context(ScanStore(tmp_path / f"{name}.sqlite")) for name in names)
        log(north, ["talc"] * 8 + ["gypsum"] * 8)
        log(south, ["alunite"] * 6, serial="B2")
        carry(north, tablet)
        carry(north, office)
        yield north, south, tablet, office


def decide(store, name, change):
    before = stored_hole(store, name)
    items, seen = (hole_work.items_of(None, None, one.to_dict()) for one in (change(before), before.decisions))
    with store.writing() as connection:
        hole_work.save(connection, HoleKey(name, False), items, seen)


def meet(*stores):
    for source in stores * 2:
        for sink in stores:
            carry(source, sink)


def test_holes_of_one_name_stay_apart_until_they_are_joined(stores):
    north, south, tablet, office = stores
    carry(south, tablet)
    first, second = (f"DH001@{store.origin[:4]}" for store in (north, south))
    assert {name: len(tablet.hole(name)) for name in tablet.hole_names()} == {first: 16, second: 6}
    found = [json.loads(line) for line in run("boundaries", tablet.path, "--json", "--no-minerals").stdout.splitlines()]
    assert {hole["id"]: hole["samples"] for hole in found} == {first: 16, second: 6}
    assert f"{min(first, second)} or" in run("scans", "list", "--hole", "dh001", "--store", tablet.path).stderr
    assert "ATP B2" in run("scans", "holes", "--store", tablet.path).stdout
    tablet.edit(tablet.hole(second)[0].id, place=Place(None, second, 0, 0.5))
    assert "one hole, DH001" in run("scans", "join", "DH001", "--store", tablet.path).stdout
    carry(tablet, office)
    assert (office.hole_names(), len(office.hole("DH001"))) == (["DH001"], 22)
    part_hole(office, "DH001")
    carry(office, tablet)
    assert tablet.hole_names() == sorted([first, second])


def test_a_renamed_or_joined_hole_keeps_its_geologists_work(stores):
    north, south, tablet, office = stores
    decide(office, "DH001", lambda hole: hole.decisions.name(0, 8, "soapstone"))
    carry(south, tablet)
    with pytest.raises(InputError, match="already a hole"):
        rename_hole(tablet, f"DH001@{north.origin[:4]}", "dh001")
    rename_hole(tablet, f"DH001@{north.origin[:4]}", "RC7")
    meet(tablet, office)
    assert office.hole_names() == tablet.hole_names() == ["DH001", "RC7"]
    assert stored_hole(tablet, "RC7").decisions.name_of(0, 8) == "soapstone"
    assert stored_hole(tablet, "DH001").decisions == Decisions()
    assert join_holes(tablet, ["DH001", "RC7"]) == "DH001"
    assert (tablet.hole_names(), stored_hole(tablet, "DH001").decisions.name_of(0, 8)) == (["DH001"], "soapstone")


def test_two_peoples_decisions_merge_without_loss(stores):
    _, _, tablet, office = stores
    decide(tablet, "DH001", lambda hole: hole.decisions.add(hole, 2).add(hole, 12))
    meet(tablet, office)
    decide(
        tablet, "DH001", lambda hole: hole.decisions.release(hole.decisions.fixed[0].contact).name(0, 8, "talc rock")
    )
    decide(office, "DH001", lambda hole: hole.decisions.add(hole, 4).name(0, 8, "soapstone"))
    meet(tablet, office)
    merged = stored_hole(tablet, "DH001").decisions
    assert merged == stored_hole(office, "DH001").decisions
    assert [one.contact.depth_m for one in merged.fixed] == [4, 12]
    assert set(merged.name_of(0, 8).split(" / ")) == {"talc rock", "soapstone"}


def test_the_geologists_work_governs_the_commands(stores, tmp_path):
    _, _, tablet, office = stores
    decide(tablet, "DH001", lambda hole: hole.decisions.add(hole, 4).name(0, 4, "cap"))
    for scan in tablet.hole("DH001")[:4]:
        tablet.edit(scan.id, confirmed=["alunite"])
    carry(tablet, office)
    run("boundaries", office.path, "--domains", tmp_path / "domains.csv")
    run("scans", "export", tmp_path / "results.csv", "--store", office.path)
    domain, result = (next(csv.DictReader((tmp_path / name).open())) for name in ("domains.csv", "results.csv"))
    assert (domain["to_m"], domain["name"], domain["mineral_1"]) == ("4", "cap", "alunite")
    said = [result[name] for name in ("mineral_1", "model_minerals", "domain", "instrument")]
    assert said == ["alunite", "talc", "cap", "ATP A1"]


def test_withdrawn_scans_do_not_count_again_after_an_export(stores, tmp_path):
    north = stores[0]
    north.edit(add(north, "alunite", Place(None, "DH001", 3, 4)), standing=Standing.DISCARDED)
    add(north, "alunite", Place(None, "DH001", 5, 6, Role.DUPLICATE))
    run("scans", "export", tmp_path / "rows.csv", "--to", "rows", "--store", north.path)
    run("boundaries", tmp_path / "rows.csv", "--no-minerals", "--intervals", tmp_path / "intervals.csv")
    assert [row["scans"] for row in csv.DictReader((tmp_path / "intervals.csv").open())] == ["1"] * 16
    run("scans", "import", tmp_path / "rows.csv", "--store", tmp_path / "again.sqlite")
    with ScanStore(tmp_path / "again.sqlite") as again:
        assert (again.count(), len(again.hole("DH001"))) == (18, 16)


def test_the_tablet_and_the_commands_agree_on_minerals_and_days(tmp_path, monkeypatch):
    with ScanStore(tmp_path / "scans.sqlite") as store, monkeypatch.context() as patch:
        early = add(store, "talc", Place("S1"), taken_at=datetime(2026, 6, 1, 23, tzinfo=UTC))
        store.edit(early, confirmed=["alunite"])
        patch.setenv("TZ", "AWST-8")
        time.tzset()
        try:
            for terms, options, expected in [
                ({"mineral": "alunite"}, ["--mineral", "Alunite"], 1),
                ({"mineral": "talc"}, ["--mineral", "talc"], 0),
                ({"since": date(2026, 6, 2)}, ["--since", "2026-06-02"], 1),
                ({"until": date(2026, 6, 1)}, ["--until", "2026-06-01"], 0),
            ]:
                listed = run("scans", "list", "--store", store.path, *options).stdout
                assert len(browse.find(store, Search(**terms))) == listed.count("2026-06-02 07:00+08:00") == expected
            assert browse.day_counts(store) == [(date(2026, 6, 2), 1)]
        finally:
            patch.undo()
            time.tzset()


def test_users_text_stays_text_on_a_terminal_and_in_a_spreadsheet(stores, tmp_path):
    north = stores[0]
    shown = run("scans", "edit", "--store", north.path, "--number", 1, "--note", "\x1b]0;x\x07vein\n=1+1;@a\r\n -2")
    assert "\ufffd]0;x\ufffdvein" in shown.stdout
    run("scans", "export", tmp_path / "out.csv", "--store", north.path)
    note = next(csv.DictReader((tmp_path / "out.csv").open(newline="", encoding="utf-8")))["note"]
    assert note == "\ufffd]0;x\ufffdvein\n'=1+1;'@a\r\n' -2"


def test_a_collar_and_a_logger_sync_and_outlast_a_rename(stores):
    north, _, tablet, office = stores
    hole, collar = HoleKey("DH001", False), Collar(412_640.5, 7_358_730.0, 322.2, 270, -60, "EPSG:28350")
    set_header(office, hole, Collar(1, 2), "")
    meet(north, tablet, office)
    set_header(tablet, hole, collar, "A. Conceição")
    rename_hole(office, "DH001", "RC7")
    meet(north, tablet, office)
    for store in (north, tablet, office):
        [found] = read_holes(store.path)
        assert (found.collar, found.logger, stored_collars(store)) == (collar, "A. Conceição", {"RC7": collar})
    set_header(office, HoleKey("RC7", False), None, "")
    carry(office, tablet)
    assert (stored_collars(tablet), stored_hole(tablet, "RC7").logger) == ({}, "")
    with pytest.raises(InputError, match="dip from -90"):
        set_header(office, HoleKey("RC7", False), Collar(1, 2, dip_deg=-120), "")


def test_of_two_collars_that_were_given_apart_every_store_takes_the_same(stores):
    north, _, tablet, office = stores
    for easting_m, store in enumerate((tablet, office)):
        set_header(store, HoleKey("DH001", False), Collar(easting_m, 0), "")
    meet(north, tablet, office)
    assert stored_collars(north) == stored_collars(tablet) == stored_collars(office) != {}
