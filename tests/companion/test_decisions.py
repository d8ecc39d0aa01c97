"""Decisions on contacts, and minerals from stored answers, without a window."""

import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import handlens
from handlens.errors import InputError
from handlens.exports.holes import domain_rows
from handlens.holes.decisions import Decisions
from handlens.holes.describing import report
from handlens.holes.describing.mineralogy import consensus
from handlens.holes.log import log_hole
from handlens.holes.scan import scan_hole
from handlens.holes.stored import hole_from_scans
from handlens.identification.answer import Answer
from handlens.identification.findings import Mineral
from handlens.spectra.place import Place
from handlens.store.records import Standing
from handlens.store.scans import ScanStore
from handlens_companion.work.choices import Choices
from handlens_companion.work.holes import HoleDesk, domain_table

from .fieldwork import add_scan


@pytest.fixture(scope="module")
def sheet(stocked_store):
    with ScanStore(stocked_store) as store:
        return HoleDesk().sheet(store, "RC1")


def depths(decisions, scan, detail=0.5):
    return [contact.depth_m for contact in scan.decided(decisions, detail)]


def test_domains_take_the_minerals_of_their_scans(sheet):
    groups = [{mineral.group for mineral in domain.answer.minerals} for domain in sheet.log.domains]
    assert groups[:4] == [{"kaolin"}, {"white mica", "kaolin"}, {"alunite", "pyrophyllite"}, {"white mica"}]
    assert sheet.log.domains[0].answer.scalars["2200W"] == pytest.approx(2207, abs=3)


def test_a_decision_holds_when_its_peak_comes_back_one_sample_away(sheet):
    scan, contact = sheet.search, sheet.log.contacts[1]
    moved = replace(contact, depth_m=23.0, top_m=23.0, base_m=23.0, index=23)
    drifted = replace(scan, candidates=[moved if one == contact else one for one in scan.candidates])
    assert depths(Decisions().reject(contact), drifted) == [10, 31, 44, 50]
    assert depths(Decisions().accept(contact), drifted) == [10, 22, 31, 44, 50]


def test_a_vein_of_one_sample_can_be_set_apart(sheet):
    decisions = Decisions().add(sheet.hole, 23)
    assert depths(decisions, sheet.search) == [10, 22, 23, 31, 44, 50]
    with pytest.raises(InputError, match="no sample lies between"):
        decisions.add(sheet.hole, 23.3)


def test_names_follow_a_move_a_split_and_a_join(sheet):
    decisions = Decisions().name(0, 10, "A").name(10, 22, "B")
    assert [decisions.name_of(*span) for span in ((0, 4), (4, 10), (0, 22), (22, 31))] == ["A", "A", "A / B", ""]
    moved = decisions.move(sheet.hole, sheet.log.contacts[0], 19)
    assert [moved.name_of(*span) for span in ((0, 19), (19, 22))] == ["A", "B"]
    assert decisions.name(4, 10, "").name_of(4, 10) == ""


STEPS = st.tuples(
    st.sampled_from(["accept", "reject", "release", "add", "move"]), st.integers(0, 20), st.floats(-1, 66)
)


@given(st.lists(STEPS, max_size=10), st.floats(0, 1))
def test_any_decisions_leave_ordered_domains_and_survive_saving(sheet, steps, detail):
    decisions, scan = Decisions(), sheet.search
    for verb, which, depth_m in steps:
        if not (contacts := scan.decided(decisions, 1)):
            break
        contact = contacts[which % len(contacts)]
        arguments = {"add": (sheet.hole, depth_m), "move": (sheet.hole, contact, depth_m)}.get(verb, (contact,))
        try:
            decisions = getattr(decisions, verb)(*arguments)
        except InputError:
            assert verb in ("add", "move")
    contacts = scan.decided(decisions, detail)
    assert (np.diff([0, *(contact.index for contact in contacts), len(sheet.hole)]) > 0).all()
    assert (np.diff([0, *depths(decisions, scan, detail), 64]) > 0).all()
    assert {one.contact.depth_m for one in decisions.fixed} <= set(depths(decisions, scan, detail))
    assert Decisions.from_dict(json.loads(json.dumps(decisions.to_dict()))) == decisions


def test_decisions_of_a_later_format_are_refused():
    with pytest.raises(InputError, match="update Handlens"):
        Decisions.from_dict({"format": 2})


def test_a_contact_inside_a_sample_is_exported_as_the_geologists(store, sheet):
    decisions = Decisions().move(sheet.hole, sheet.log.contacts[0], 10.3)
    rows = domain_table(HoleDesk().sheet(store, "RC1", {sheet.key: Choices(decisions=decisions)}))
    assert (rows[0]["to_m"], rows[1]["top_decision"], rows[1]["top_strength"]) == ("10.3", "moved", "")
    assert [row["unsampled_m"] for row in rows] == ["0", "0", "0", "1", "0", "0"]  # the noisy scan at 36 m


def test_a_domain_of_one_saturated_scan_has_no_minerals(store, sheet):
    store.edit(sheet.data.scan_ids[5], standing=Standing.RESCANNED)
    add_scan(store, Place(None, "RC1", 5, 6), {"kaolinite": 1}, np.random.default_rng(0), gain=4)
    decisions = Decisions().add(sheet.hole, 5).add(sheet.hole, 6)
    domain = HoleDesk().sheet(store, "RC1", {sheet.key: Choices(decisions=decisions)}).log.domains[1]
    assert (domain.answer.minerals, domain.unsampled_m) == ([], 1)


def test_a_correction_replaces_the_answer_and_its_indices(store, sheet):
    store.edit(sheet.data.scan_ids[0], confirmed=["dickite"])
    store.edit(sheet.data.scan_ids[1], confirmed=["talc", "carbonate"])
    same_group, other = HoleDesk().sheet(store, "RC1").data.intervals[:2]
    assert (same_group.label, "2200W" in same_group.scalars) == ("dickite", True)
    assert (other.label, other.scalars) == ("talc + carbonate", {})


def test_two_confirmed_minerals_of_a_group_are_one_sighting_in_a_domain(store, sheet):
    for scan_id in sheet.data.scan_ids[:3]:
        store.edit(scan_id, confirmed=["calcite", "dolomite"])
    sheet = HoleDesk().sheet(store, "RC1")
    assert (sheet.data.intervals[0].label, sheet.log.domains[0].label) == (
        "calcite + dolomite",
        "mixed: kaolinite 70%, carbonate 30%",
    )


def test_the_mean_of_spots_stops_counting_when_one_is_discarded(store):
    rng, place = np.random.default_rng(0), Place(None, "DD2", 0, 1)
    ids = [add_scan(store, place, {name: 1}, rng) for name in ("talc", "calcite")]
    mean = {"status": "identified", "minerals": [{"name": "gypsum", "group": "gypsum", "confidence": 0.9}]}
    store.add_answer(ids[1], Answer.from_dict(mean), mean_of=ids)
    assert HoleDesk().sheet(store, "DD2").data.intervals[0].label == "gypsum"
    store.edit(ids[0], standing=Standing.DISCARDED)
    assert HoleDesk().sheet(store, "DD2").data.intervals[0].label == "calcite"


@pytest.mark.parametrize(
    ("names", "label", "confidence"),
    [
        (["kaolinite"] * 3 + ["dickite"], "kaolinite", 0.6),
        (["kaolinite", "kaolinite", "dickite", "dickite"], "kaolin", 0.8),
        (["kaolinite", None, None], "unidentified", None),
    ],
)
def test_a_domain_claims_only_what_its_scans_agree_on(names, label, confidence):
    found = consensus(
        [Answer("identified" if n else "noisy", [Mineral(n, "kaolin", 0.8, 1.0)] * bool(n), [], {}, {}) for n in names]
    )
    assert found.label == label
    assert [mineral.confidence for mineral in found.minerals] == pytest.approx([confidence] * bool(confidence))


def test_the_core_logs_a_stored_hole_as_the_tablet_does(store, sheet):
    for scan_id in sheet.data.scan_ids[:8]:
        store.edit(scan_id, confirmed=["talc"])
    first, second, *_ = sheet.log.contacts
    decisions = Decisions().accept(first).reject(second).add(sheet.hole, 57).name(0, 10, "=Cover")
    on_tablet = HoleDesk().sheet(store, "RC1", {sheet.key: Choices(0.0, decisions=decisions)}).log
    search = scan_hole(hole_from_scans("RC1", store.hole("RC1"), decisions=decisions, detail=0.0))
    log = log_hole(search, identify=handlens.identify)
    assert (log.contacts, log.decisions) == (on_tablet.contacts, on_tablet.decisions)
    assert (log.domains[0].name, log.domains[0].label, log.intervals[7].label) == ("=Cover", "talc", "talc")
    assert on_tablet.domains[0].label == "talc"
    assert [contact.depth_m for contact in log_hole(search, "normal").contacts] == [10, 31, 44, 50, 57]

    text, values, rows = "\n".join(report.describe(log)), report.to_dict(log), domain_rows(log)
    assert "0-10 m, =Cover: talc" in text
    assert "contact at 57 m, added by the geologist" in text
    assert [values["boundaries"][-1][key] for key in ("decision", "character", "strength")] == ["added", "placed", None]
    assert (rows[0]["name"], rows[1]["top_decision"], rows[-1]["top_contact"]) == ("'=Cover", "accepted", "")
