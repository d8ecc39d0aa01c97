"""What is kept beside a hole, and the tracks made of it, without a window."""

import json
from pathlib import Path

import pytest

from handlens.errors import InputError
from handlens.holes.collar import Collar
from handlens.holes.decisions import Decisions
from handlens.spectra.place import Place
from handlens.store.hole_changes import join_holes
from handlens.store.hole_work import HoleKey, items_of, save
from handlens.store.holes import set_header
from handlens_companion.work import tables
from handlens_companion.work.attachments import Unreadable, View, attach, attachments_of
from handlens_companion.work.choices import Choices
from handlens_companion.work.editing import edit_scan
from handlens_companion.work.holes import HoleDesk
from handlens_companion.work.photographs import check_name

from .fieldwork import add_hole

RC1 = HoleKey("RC1", True)


def attach_assays(store, hole, file, rows):
    file.write_text(f"from,to,Cu (%)\n{rows}")
    tables.attach_assays(store, hole, file)


def copper(store, hole="RC1"):
    return HoleDesk().sheet(store, hole).shown["Cu assay (%)"].values.tolist()


def test_batches_of_assays_add_up_and_a_corrected_file_replaces_itself(store, tmp_path):
    add_hole(store, "RC2", range(64, 70))
    attach_assays(store, "RC1", tmp_path / "first.csv", "0,2,1\n2,4,2\n")
    attach_assays(store, "RC1", tmp_path / "first.csv", "0,2,3\n")
    attach_assays(store, "RC2", tmp_path / "second.csv", "64,66,4\n")
    assert copper(store) == [3]
    with pytest.raises(InputError, match="is of 100-102 m, and the scans of RC1 of 0-64 m"):
        attach_assays(store, "RC1", tmp_path / "first.csv", "100,102,3\n")
    assert copper(store, join_holes(store, ["RC1", "RC2"])) == [3, 4]


def test_a_batch_of_other_depths_under_the_same_file_name_replaces_nothing(store, tmp_path):
    attach_assays(store, "RC1", tmp_path / "results.csv", "0,2,1\n")
    attach_assays(store, "RC1", tmp_path / "results.csv", "2,4,2\n")
    assert copper(store) == [1, 2]


@pytest.mark.parametrize("place", [Place("S9"), Place(None, "RC2", 10, 11)])
def test_a_scan_that_leaves_its_hole_takes_none_of_the_holes_work(store, tmp_path, place):
    add_hole(store, "RC2", range(10))
    attach_assays(store, "RC1", tmp_path / "lab.csv", "0,1,7\n")
    set_header(store, RC1, Collar(100, 200), "Ana")
    with store.writing() as connection:
        save(connection, RC1, items_of(None, None, Decisions().name(0, 10, "Soil").to_dict()), set())
    before = Choices.recall(store, RC1)
    edited = edit_scan(store, store.entry(store.hole("RC1")[0].id), {"place": place})
    other = HoleDesk().sheet(store, "RC2")
    assert (other.choices, other.attachments) == (Choices(), [])
    assert (Choices.recall(store, RC1), copper(store)) == (before, [7])
    edit_scan(store, edited.entry, edited.undo)
    assert (Choices.recall(store, RC1), copper(store)) == (before, [7])


def test_a_photograph_that_is_named_for_another_hole_is_refused(store):
    for hole in ("RC1-B", "RC12", "12"):
        add_hole(store, hole, range(1))
    for name in ("RC1_12-17m.jpg", "IMG_12.jpg", "12-17m.jpg", "rc-1 tray 2.jpg"):
        check_name(store, "RC1", Path(name))
    check_name(store, "RC1-B", Path("RC1-B_0-5m.jpg"))
    for name, owner in (("rc12_0-5m.jpg", "RC12"), ("RC1_B 0-5m.jpg", "RC1-B")):
        with pytest.raises(InputError, match=f"is of the hole {owner}, and not of RC1"):
            check_name(store, "RC1", Path(name))


def test_a_real_hole_has_nothing_of_the_practice_hole_of_its_name(store, tmp_path):
    attach_assays(store, "RC1", tmp_path / "lab.csv", "0,2,1\n")
    add_hole(store, "RC1", range(6), simulated=False)
    assert HoleDesk().sheet(store, "RC1").attachments == []


@pytest.mark.parametrize(("change", "problem"), [({"format": 2}, "later Handlens"), ({"columns": 7}, "damaged")])
def test_an_attachment_that_cannot_be_read_is_kept_and_costs_nothing_else(store, tmp_path, change, problem):
    attach_assays(store, "RC1", tmp_path / "lab.csv", "0,2,1\n")
    [file] = tmp_path.glob("attachments/*/*.json")
    file.with_stem("1").write_text(json.dumps(json.loads(file.read_text()) | change))
    attach_assays(store, "RC1", tmp_path / "lab.csv", "0,2,5\n")
    unread = attachments_of(store, RC1)[0].content
    assert isinstance(unread, Unreadable)
    assert (problem in unread.problem, copper(store)) == (True, [5])


def test_tracks_and_colours_hold_still_while_the_slider_moves(store):
    desk = HoleDesk()
    normal, major = (desk.sheet(store, "RC1", {RC1: Choices(detail)}) for detail in (0.5, 0.2))
    afresh = HoleDesk().sheet(store, "RC1", {RC1: Choices(0.2)})
    assert len(major.log.domains) < len(normal.log.domains)
    assert list(normal.shown) == list(major.shown) == list(afresh.shown)
    assert major.colouring.looks == afresh.colouring.looks


def test_a_neighbour_hangs_by_elevation_once_both_collars_have_one(store):
    [scan_id, *_] = add_hole(store, "RC2", range(10))
    attach(store, RC1, "view", View(neighbour=scan_id), 30)
    desk = HoleDesk()
    assert desk.sheet(store, "RC1").domains[1].blocks[0][:2] == (0, 10)
    set_header(store, RC1, Collar(0, 0, 500, 90, -30), "")
    set_header(store, HoleKey("RC2", True), Collar(50, 0, 490), "")
    assert desk.sheet(store, "RC1").domains[1].blocks[0][:2] == pytest.approx((20, 40))
