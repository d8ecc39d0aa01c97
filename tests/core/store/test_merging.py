"""The conflict rule, on three stores that exchange records in any order."""

import json
from contextlib import ExitStack
from datetime import UTC, datetime

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from handlens import Answer, Mineral
from handlens.calibration.measurement import Measurement
from handlens.calibration.reading import Instrument, Reading
from handlens.calibration.references import References
from handlens.cli.scans import edit
from handlens.errors import InputError
from handlens.spectra.place import Place
from handlens.store.browse import hole_extents
from handlens.store.exchange import Cursor, changes_after, changes_of_own, merge_own, merge_page, page_of
from handlens.store.records import Standing
from handlens.store.scans import ScanStore
from handlens.store.search import Search
from handlens.store.summary import stored_minerals

START = Place("S1", "DH1", 1.0, 2.0)
EDITS = st.one_of(
    st.builds(dict, note=st.sampled_from(["", "vein", "rusty", "wet"])),
    st.builds(dict, tags=st.lists(st.sampled_from(["fresh", "float"]))),
    st.builds(dict, confirmed=st.lists(st.sampled_from(["talc", "illite"]))),
    st.builds(dict, standing=st.sampled_from(Standing)),
    st.builds(dict, place=st.builds(Place, st.sampled_from("AB"), st.just("DH1"), st.integers(0, 2), st.just(3))),
)
STORES = st.integers(0, 2)


def add(store, simulated=False):
    dark, white, sample = (
        Reading(np.full(9, counts), np.zeros(9, bool), 1.0, 1, None) for counts in (1.0, 900.0, 400.0)
    )
    instrument = Instrument("optosky", "ATP8000", "A1", np.linspace(1000, 2500, 9), None)
    measurement = Measurement(instrument, sample, References(dark, white), None, simulated)
    return store.add_scan(measurement, datetime.now(UTC), place=START).id


def carry(source, sink):
    merge_page(sink, json.loads(json.dumps(changes_after(source, Cursor())))["tables"])


def edits_for(store, origin):
    return page_of(store, changes_of_own(store, 0, origin)[0])["edits"]


def merge_edits(store, edits):
    return len(merge_own(store, {"edits": edits}).edits)


def open_stores(stack, folder):
    stores = [stack.enter_context(ScanStore(folder / name)) for name in ("handheld", "tablet", "workstation")]
    for store in stores:
        store.query("PRAGMA synchronous = OFF")
    scan_id = add(stores[0])
    meet(stores)
    return stores, scan_id


def meet(stores):
    for other in stores[1:]:
        carry(other, stores[0])
    for other in stores[1:]:
        carry(stores[0], other)


@pytest.fixture
def three(tmp_path):
    with ExitStack() as stack:
        yield open_stores(stack, tmp_path)


@settings(max_examples=40)
@given(st.lists(st.tuples(STORES, EDITS | STORES), min_size=4, max_size=25))
def test_stores_agree_in_the_end_and_keep_every_edit(tmp_path_factory, events):
    with ExitStack() as stack:
        stores, scan_id = open_stores(stack, tmp_path_factory.mktemp("stores"))
        for actor, event in events:
            stores[actor].edit(scan_id, **event) if isinstance(event, dict) else carry(stores[actor], stores[event])
        made = {repr(edit) for store in stores for edit in store.edits(scan_id)}
        meet(stores)
        assert all(vars(store.entry(scan_id)) == vars(stores[0].entry(scan_id)) for store in stores)
        assert all(set(map(repr, store.edits(scan_id))) == made for store in stores)


def test_edits_made_apart_keep_both_notes_all_tags_and_the_losing_name(three):
    stores, scan_id = three
    _, tablet, workstation = stores
    tablet.edit(scan_id, note="vein", tags=["fresh"], place=Place("A", "DH1", 1.0, 2.0), confirmed=["Talc"])
    workstation.edit(scan_id, note="rusty", tags=["float"], place=Place("B", "DH1", 5.0, 6.0), confirmed=["talc"])
    meet(stores)
    entry = tablet.entry(scan_id)
    assert (sorted(entry.note.split()), entry.tags, entry.confirmed) == (
        ["rusty", "vein"],
        ("float", "fresh"),
        ("talc",),
    )
    assert (entry.place.from_m, list(entry.conflicts)) == (5, ["sample"])
    assert {entry.place.sample, *entry.conflicts["sample"]} == {"A", "B"}

    tablet.edit(scan_id, note="vein only", place=entry.place, settle=["sample"])
    meet(stores)
    assert (workstation.entry(scan_id).note, workstation.count_conflicts()) == ("vein only", 0)


@pytest.mark.parametrize("settled", ["sample", "interval"])
@pytest.mark.parametrize("by_command", [False, True])
def test_settling_the_name_or_the_depths_leaves_the_other_in_dispute(three, settled, by_command):
    stores, scan_id = three
    _, tablet, workstation = stores
    tablet.edit(scan_id, place=Place("A", "DH1", 3.0, 4.0))
    workstation.edit(scan_id, place=Place("B", "DH1", 5.0, 6.0))
    meet(stores)
    place = tablet.entry(scan_id).place
    tablet.edit(scan_id, place=place)
    assert tablet.entry(scan_id).conflicts.keys() == {"sample", "interval"}
    if by_command:
        option = ["--name", place.sample] if settled == "sample" else ["--depths", str(place.from_m), str(place.to_m)]
        assert CliRunner().invoke(edit, ["--store", str(tablet.path), *option]).exit_code == 0
    else:
        tablet.edit(scan_id, place=place, settle=[settled])
    meet(stores)
    entry = workstation.entry(scan_id)
    assert (entry.place, entry.conflicts.keys()) == (place, {"sample", "interval"} - {settled})


@pytest.mark.parametrize("parting", [{"standing": Standing.DISCARDED}, {"place": Place("S1", "DH1", 2.0, 3.0)}])
def test_a_mean_gives_way_to_the_spots_own_answer_while_its_spots_are_parted(three, parting):
    (handheld, tablet, _), first = three
    last = add(handheld)
    for name, mean_of in (("calcite", []), ("talc", [first, last])):
        handheld.add_answer(last, Answer("identified", [Mineral(name, name, 0.9)], model="field"), mean_of)
    carry(handheld, tablet)
    for labels, shown in ((parting, "calcite"), ({"standing": Standing.KEPT, "place": START}, "talc")):
        tablet.edit(first, **labels)
        carry(tablet, handheld)
        assert {stored_minerals(store.entry(last)) for store in (tablet, handheld)} == {shown}
        assert [entry.id for entry in handheld.entries(Search(mineral=shown))] == [last]
        assert len(tablet.entry(last).answers) == 2


def test_a_discard_gives_way_to_a_restore_and_a_restore_to_a_rescan(three):
    (handheld, tablet, workstation), scan_id = three
    for store in (tablet, workstation):
        store.edit(scan_id, standing=Standing.DISCARDED)
    workstation.edit(scan_id, standing=Standing.KEPT)
    carry(workstation, tablet)
    assert tablet.entry(scan_id).standing is Standing.KEPT
    handheld.edit(scan_id, standing=Standing.RESCANNED)
    carry(handheld, tablet)
    assert tablet.entry(scan_id).standing is Standing.RESCANNED


def test_a_handheld_is_sent_only_the_edits_to_its_own_scans(three):
    (handheld, tablet, workstation), scan_id = three
    foreign = add(workstation)
    carry(workstation, tablet)
    for each in (scan_id, foreign):
        tablet.edit(each, note="mine")
    assert [row["scan"] for row in edits_for(tablet, handheld.origin)] == [scan_id]
    assert merge_edits(handheld, edits_for(tablet, workstation.origin)) == 0


def test_a_practice_hole_does_not_join_a_real_one_of_its_name(three):
    (_, tablet, _), scan_id = three
    tablet.edit(add(tablet, simulated=True), place=Place(None, "DH1", 35.0, 36.0))
    assert tablet.hole_bottom_m("DH1") == 2
    assert hole_extents(tablet) == [("DH1", 1, 1, 2)]
    assert [scan.id for scan in tablet.hole("DH1")] == [scan_id]


def test_no_edit_that_is_accepted_keeps_later_ones_from_travelling(three):
    (handheld, tablet, workstation), scan_id = three
    tablet.edit(scan_id, note="fine")
    [good] = edits_for(tablet, handheld.origin)
    with pytest.raises(InputError, match="200 edits or other records at most"):
        merge_edits(handheld, [good] * 201)
    with pytest.raises(InputError, match="reason"):
        tablet.edit(scan_id, "x" * 5_000_000, note="too much to send")
    merge_edits(handheld, [good | {"revision": 2**31 - 1}])
    handheld.edit(scan_id, note="later", place=Place("S1", "DH1", *np.array([3.0, 4.0])))
    carry(handheld, workstation)
    assert (workstation.entry(scan_id).note, workstation.entry(scan_id).place.to_m) == ("later", 4)


@pytest.mark.parametrize(
    "change",
    [
        {"field": "origin"},
        {"field": "standing", "value": '"lost"'},
        {"field": "interval", "value": '["DH1", 3, 2, "primary"]'},
        {"field": "interval", "value": '["DH1", NaN, 2, "primary"]'},
        {"field": "tags", "value": "[[]]"},
        {"value": '"\\ud800"'},
        {"value": json.dumps("x" * 20_001)},
        {"previous": "{"},
        {"supersedes": "[[]]"},
        {"revision": 2**70},
        {"reason": None},
        {"reason": "x" * 20_001},
        {"id": " spaced "},
        {"id": "x" * 9000},
    ],
    ids=lambda change: str(change)[:40],
)
def test_a_page_with_a_malformed_edit_is_refused_whole(three, change):
    (handheld, tablet, _), scan_id = three
    tablet.edit(scan_id, note="fine")
    [good] = edits_for(tablet, handheld.origin)
    with pytest.raises(InputError):
        merge_edits(handheld, [good, good | {"id": "another"} | change])
    assert handheld.edits(scan_id) == []
