"""Selecting, comparing and editing stored scans, without a window."""

from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from handlens.spectra.place import Place
from handlens.store import browse
from handlens.store.records import Standing
from handlens.store.scans import ScanStore
from handlens.store.search import KEPT
from handlens_companion.work import likeness
from handlens_companion.work.editing import edit_scan

from .fieldwork import add_hole, add_scan


def places(store, **selection):
    return [str(store.entry(one).place) for one in browse.ids_of(store, browse.find(store, replace(KEPT, **selection)))]


@pytest.fixture
def first(store):
    return next(store.entries())


def test_words_are_text_in_any_case(store, first):
    store.edit(first.id, place=Place("Ñandú [50%] *"), note="Écaille", tags=["Åsen"])
    for words in ("ñANDÚ", "[50%]", "*", "éCAILLE", "åsen", "ñandú alun"):
        assert places(store, words=words) == ["Ñandú [50%] *"], words
    for words in ("_", "?", "confidence", "null", "' OR 1 --"):
        assert places(store, words=words) == [], words
    for words in ("rc1 22,5", "RC1 22-23 m", "22m", "22-"):
        assert places(store, words=words) == ["RC1 22-23 m"], words
    assert len(places(store, words="rc1 20-30")) == 10


@given(st.text(st.characters(exclude_categories=["Cs"]), max_size=12))
def test_no_words_break_the_search(stocked_store, words):
    with ScanStore(stocked_store) as store:
        assert len(browse.find(store, replace(KEPT, words=words))) <= 85


def test_confirmed_minerals_replace_the_models(store, first):
    store.edit(first.id, confirmed=["illite"])
    for selection in ({"mineral": "illite"}, {"mineral": "white mica"}, {"words": "mica"}, {"showing": "confirmed"}):
        assert "T001" in places(store, **selection)
    assert "T001" not in places(store, mineral="alunite") + places(store, words="alunite")
    for name, count in browse.mineral_counts(store).items():
        assert len(browse.find(store, replace(KEPT, mineral=name))) == count
    assert browse.spots(store, np.array([1])).groups == ["white mica"]


def test_the_map_drops_an_index_that_a_correction_has_hidden(store):
    rows = browse.find(store, replace(KEPT, hole="", mineral="kaolinite"))
    for scan_id, name in zip(browse.ids_of(store, rows), ("kaolinite", "dickite", "talc"), strict=True):
        store.edit(scan_id, confirmed=[name])
    spots = browse.spots(store, rows, "2200W")
    assert [group for group, value in zip(spots.groups, spots.values, strict=True) if np.isnan(value)] == ["talc"]


def test_a_wrong_clock_changes_neither_the_order_nor_a_days_scans(store):
    add_scan(store, Place("late"), {"talc": 1}, np.random.default_rng(0), hours_ago=48, time_source=None)
    assert places(store)[:2] == ["late", "RC1 63-64 m"]
    assert places(store, undated=True) == ["late"]
    assert len(places(store, since=date.today() - timedelta(9), until=date.today(), undated=False)) == 85
    for day, count in browse.day_counts(store):
        assert len(places(store, since=day, until=day, undated=None if day else True)) == count


def test_discarded_scans_are_listed_only_on_request(store, first):
    store.edit(first.id, standing=Standing.DISCARDED)
    assert (len(places(store)), places(store, showing="withdrawn")) == (84, ["T001"])
    rows, place = browse.find_around(store, first.id)
    assert browse.ids_of(store, rows)[place] == first.id


def test_an_edit_keeps_what_a_sync_brought_while_it_was_typed(store, first):
    store.edit(first.id, note="From the handheld", tags=["float"], place=Place("Renamed"))
    edited = edit_scan(store, first, {"note": "From the tablet", "tags": ["vein"], "place": Place("T001", "RC9", 1, 2)})
    assert (edited.entry.note, edited.entry.tags) == ("From the tablet\n\nFrom the handheld", ("float", "vein"))
    assert edited.entry.place == Place("Renamed", "RC9", 1, 2)
    undone = edit_scan(store, edited.entry, edited.undo).entry
    assert (undone.note, undone.tags, undone.place) == ("From the handheld", ("float",), Place("Renamed"))


def test_likeness_is_worked_out_again_for_a_replaced_store(store, first):
    assert likeness.alike(store, first.id, browse.find(store, KEPT))[0][0] in (2, 3)
    with ScanStore(store.path.with_name("new.sqlite")) as new:
        ids = add_hole(new, "RC2", range(29, 34))
        rows, scores = likeness.alike(new, ids[-1], browse.find(new, KEPT))
    assert sorted(rows) == [3, 4]
    assert (scores > 0.99).all()
