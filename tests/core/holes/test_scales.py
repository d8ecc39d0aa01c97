"""Contacts in metres: dense core, mixed spacing, what is not rock, and the least thickness."""

import re
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import lfilter

import handlens
from handlens.errors import InputError
from handlens.exports.holes import domain_rows, interval_rows
from handlens.holes.composites import composite
from handlens.holes.decisions import Decisions
from handlens.holes.describing import report
from handlens.holes.finding.thickness import thick_enough
from handlens.holes.hole import make_hole
from handlens.holes.log import log_hole
from handlens.holes.scan import scan_hole
from handlens.simulation.band_table import synthesise

from .test_scan import CALCITE, CHLORITE, KAOLINITE, LOGS, MUSCOVITE, NM, metre_hole, rock

WOOD, PLASTIC, METAL = synthesise("dry grass", NM), synthesise("plastic", NM), 0.7 + NM / 20_000
CLAY, MICA, GREEN = np.array([[0.6, 0.3, 0.05, 0.05], [0.2, 0.6, 0.1, 0.1], [0.1, 0.2, 0.5, 0.2]])


def patchy(edges_m, contacts_m, blends, seed=0, patch_m=0.05):
    """Spectra of rock whose departures from its unit persist over about `patch_m`."""
    rng, middle_m = np.random.default_rng(seed), (edges_m[1:] + edges_m[:-1]) / 2
    memory = np.exp(-0.005 / patch_m)
    texture = lfilter([np.sqrt(1 - memory**2)], [1, -memory], rng.normal(0, 0.04, (int(edges_m[-1] * 200) + 1, 4)), 0)
    shares = np.array(blends)[np.searchsorted(contacts_m, middle_m)] + texture[(middle_m * 200).astype(int)]
    return 0.8 * np.exp(shares @ LOGS) + rng.normal(0, 0.002, (len(shares), NM.size))


def hole_of(edges_m, spectra, **options):
    return make_hole(np.c_[edges_m[:-1], edges_m[1:]], NM, spectra, **options)


def depths(search, detail="normal"):
    return [contact.depth_m for contact in search.contacts(detail)]


@pytest.mark.parametrize("step_m", [0.005, 0.02, 0.1, 0.5])
def test_the_same_contacts_are_found_at_any_spacing(step_m):
    edges_m = np.arange(0, 12.001, step_m)
    search = scan_hole(hole_of(edges_m, patchy(edges_m, [3, 7.5], [CLAY, MICA, GREEN])))
    assert depths(search) == pytest.approx([3, 7.5], abs=0.021)


@pytest.mark.parametrize("seed", range(4))
def test_chips_and_core_may_share_a_hole(seed):
    edges_m = np.r_[np.arange(20.0), np.arange(20, 32.001, 0.01)]
    spectra = patchy(edges_m, [9, 24.5, 27], [CLAY, MICA, GREEN, MICA], seed)
    assert depths(scan_hole(hole_of(edges_m, spectra))) == pytest.approx([9, 24.5, 27], abs=0.021)


@pytest.mark.parametrize(("step_m", "length_m", "patch_m"), [(0.02, 8, 0.2), (1, 50, 1.5)])
def test_one_rock_whose_neighbours_resemble_each_other_is_seldom_split(step_m, length_m, patch_m):
    edges_m = np.arange(0, length_m + 0.001, step_m)
    holes = (hole_of(edges_m, patchy(edges_m, [], [MICA], seed, patch_m)) for seed in range(40))
    assert sum(bool(scan_hole(hole).contacts()) for hole in holes) <= 2


@pytest.fixture(scope="module")
def core():
    """Two units that meet at 3 m, with a vein at 4.5-4.6 m, a block at 1 m and the end of a tray at 2 m."""
    edges_m = np.arange(0, 6.001, 0.01)
    spectra = patchy(edges_m, [3, 4.5, 4.6], [CLAY, MICA, CALCITE, MICA])
    spectra[100:108], spectra[200:204] = WOOD, METAL
    return hole_of(edges_m, spectra, columns={"tray": [str(row // 202) for row in range(600)]})


def test_wood_and_tray_make_no_contact_and_join_no_domain(core):
    log = log_hole(scan_hole(core))
    assert [contact.depth_m for contact in log.contacts] == [3]
    assert log.not_sampled_m == [(1, 1.08), (2, 2.04)]
    assert (log.domains[0].samples, log.domains[0].unsampled_m, log.advice) == (288, 0.12, [])
    assert [(row["domain"], row["flags"]) for row in interval_rows(log)[107:109]] == [("", "plant"), ("1", "")]
    assert "  Not sampled: 1-1.08 m, 2-2.04 m" in report.describe(log)


def test_veins_are_had_on_request_and_leave_the_coarser_contacts_in_place(core):
    search = scan_hole(core)
    assert {3, 4.5, 4.6} <= set(depths(search, "fine"))
    assert all(set(depths(search, less)) <= set(depths(search, more)) for less, more in pairwise(np.linspace(0, 1, 9)))
    fine = depths(scan_hole(core, min_thickness_m=0.08))
    assert {3, 4.5, 4.6} <= set(fine)
    assert np.diff([0, *fine, 6]).min() >= 0.08 - 1e-6
    assert depths(scan_hole(core, min_thickness_m=0.5)) == [3]
    assert depths(scan_hole(core, min_thickness_m=4), "fine") == []


def test_a_thin_bed_gives_way_to_the_rock_on_both_sides():
    hole = metre_hole(rock((KAOLINITE, 10), (CALCITE, 3), (KAOLINITE, 8), (MUSCOVITE, 9)))
    assert depths(scan_hole(hole)) == [10, 13, 21]
    assert depths(scan_hole(hole, min_thickness_m=5)) == [21]


@given(st.integers(0, 2**32 - 1), st.floats(0.1, 30), st.floats(0, 30))
def test_a_greater_least_thickness_only_removes_contacts(seed, least_m, more_m):
    rng = np.random.default_rng(seed)
    points, gaps = rng.normal(size=(40, 2)), np.flatnonzero(rng.random(39) < 0.3) + 1
    kept, fewer = (thick_enough(points, gaps, np.r_[0, gaps, 40.0], at_m) for at_m in (least_m, least_m + more_m))
    assert np.diff([0, *gaps[kept], 40]).min() >= least_m - 1e-6
    assert (fewer <= kept).all()


@pytest.mark.parametrize(("bad", "count"), [(WOOD, 2), (WOOD, 6), (PLASTIC, 4), (METAL, 2), (METAL * 0.01, 5)])
def test_like_bad_scans_in_a_row_are_not_a_unit(bad, count):
    spectra = rock((KAOLINITE, 12), (MUSCOVITE, 14))
    spectra[12 : 12 + count] = bad
    log = log_hole(scan_hole(metre_hole(spectra)))
    assert len(log.contacts) == 1
    assert log.not_sampled_m == [(fault.from_m, fault.to_m) for fault in log.faults] == [(12, 12 + count)]


def test_two_like_strays_are_a_bed_only_on_request():
    search = scan_hole(metre_hole(rock((KAOLINITE, 10), (CALCITE, 2), (KAOLINITE, 10))))
    assert (depths(search), {10, 11} <= set(search.strays)) == ([], True)
    assert {10, 12} <= set(depths(search, "fine"))
    assert depths(scan_hole(search.hole, min_thickness_m=2)) == [10, 12]


def test_a_unit_without_bands_is_still_a_unit():
    spectra = rock((KAOLINITE, 24))
    spectra[8:14] = METAL / 2 + np.random.default_rng(0).normal(0, 0.002, (6, NM.size))
    assert depths(scan_hole(metre_hole(spectra))) == [8, 14]


def test_what_only_the_model_declines_makes_no_contact_either():
    spectra = rock((KAOLINITE, 24))
    spectra[8:12] = (3 * rock((CHLORITE, 4))).clip(max=1.6)
    search = scan_hole(metre_hole(spectra))
    log = log_hole(search, identify=handlens.identify)
    assert {8, 12} <= set(depths(search))
    assert (log.contacts, log.not_sampled_m) == ([], [(8, 12)])


def test_composites_average_the_rock_by_length(core):
    metres = composite(core, 1)
    assert (metres.from_m.tolist(), metres.scans.tolist()) == ([0, 1, 2, 3, 4, 5], [100, 92, 96, 100, 100, 100])
    assert metres.reflectance[1] == pytest.approx(core.reflectance[108:200].mean(axis=0))
    assert metres.columns["tray"] == ["0", "0", "1", "1", "1 | 2", "2"]
    chips = metre_hole(rock((KAOLINITE, 8)))
    assert composite(chips, 1.5).reflectance[1] == pytest.approx(np.average(chips.reflectance[1:3], 0, [1, 2]))
    with pytest.raises(InputError, match="no shorter than the samples"):
        composite(chips, 0.1)


def test_a_domain_of_two_rocks_is_called_mixed_with_their_proportions():
    hole = metre_hole(rock((MUSCOVITE, 14), ((CHLORITE + CALCITE) / 2, 13), (KAOLINITE, 10)))
    decisions = Decisions().reject(scan_hole(hole).contacts()[0])
    log = log_hole(scan_hole(replace(hole, decisions=decisions)), identify=handlens.identify)
    mixed, plain = domain_rows(log)
    assert (mixed["status"], mixed["mineral_1"], plain["status"]) == ("mixed", "", "identified")
    assert re.fullmatch(r"mixed: (muscovite|white mica) 52%, .*chlorite.* 48%", mixed["assemblage"])
    assert plain["top_change"].startswith("mixed rock to kaolin")
    assert [part["share"] for part in report.to_dict(log)["domains"][0]["parts"]] == [0.52, 0.48]


def test_advice_is_true_of_an_end_and_lists_what_was_skipped():
    from_m = np.delete(np.arange(20.0), [7, 12, 13])
    spectra = rock((CALCITE, 1), (KAOLINITE, 16))
    for length_m, skipped_m in ((1, [(7, 8), (12, 14)]), (0.02, [(6.02, 8), (11.02, 14)])):
        top, *skipped = log_hole(scan_hole(make_hole(np.c_[from_m, from_m + length_m], NM, spectra))).advice
        assert top.text.startswith("unlike the rock below it")
        assert [(one.from_m, one.to_m) for one in skipped if one.reason == "skipped"] == skipped_m


def test_depths_are_no_finer_than_the_sampling():
    edges_m = 10.00001 + 0.005737 * np.arange(700)
    log = log_hole(scan_hole(hole_of(edges_m, patchy(edges_m, [12.003], [CLAY, GREEN]))))
    assert log.describe_contact(0).startswith("12 ± 0.01 m, sharp")
    assert domain_rows(log)[1]["from_m"] == "12.002"
    assert report.to_dict(log)["boundaries"][0]["depth_m"] == 12.002


@given(st.integers(0, 2**32 - 1))
@pytest.mark.filterwarnings("error")
def test_any_spacing_and_interruptions_give_domains_that_tile_the_hole(seed):
    rng = np.random.default_rng(seed)
    steps_m = np.repeat(10 ** rng.uniform(-2.3, 0.5, 3), rng.integers(2, rng.choice([5, 90]), 3))
    edges_m = np.r_[0, steps_m.cumsum()]
    units = np.cumsum(rng.random(len(steps_m)) < rng.random() / 3)
    spectra = np.exp(rng.dirichlet(np.ones(4), units[-1] + 1)[units] @ LOGS)
    spectra += rng.normal(0, rng.choice([0, 0.003]), spectra.shape)
    for bad in (WOOD, METAL, np.nan):
        spectra[4:][rng.random(len(spectra) - 4) < 0.05] = bad
    least_m = 10 ** rng.uniform(-2, 1) if rng.random() < 0.5 else None
    log = log_hole(scan_hole(hole_of(edges_m, spectra), min_thickness_m=least_m), rng.choice([0.5, 1]))
    assert [row for domain in log.domains for row in domain.rows] == list(range(len(spectra)))
    assert all(domain.samples for domain in log.domains)
    assert not log.contacts or min(domain.to_m - domain.from_m for domain in log.domains) >= (least_m or 0) - 1e-5
    assert all(one.top_m <= one.depth_m <= one.base_m and 0 < one.strength <= 1 for one in log.contacts)
