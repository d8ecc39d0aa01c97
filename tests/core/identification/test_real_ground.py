"""The field model on real soils, mixtures and rocks. Its card gives the scorer's figures."""

import csv
from collections import defaultdict
from itertools import combinations

import numpy as np
import pytest
from tests.core.identification.test_identify import NM, groups, names, rock
from tests.real_spectra import FULL_NM, case, held_out, samples, usgs

import handlens
from handlens.holes.describing.mineralogy import consensus, describe_change
from handlens.identification.answer import Answer
from handlens.identification.minerals import GUIDES, WATER_ONLY
from handlens.simulation.band_table import band_shapes


def answered(shared_data, name):
    rows, wavelength_nm, spectra = held_out(shared_data, name)
    return list(zip(rows, handlens.identify(wavelength_nm, spectra), strict=True))


def whole_set(shared_data, name):
    with (shared_data / "samples" / name / "labels.csv").open(encoding="utf-8") as file:
        return list(zip(csv.DictReader(file), handlens.identify(*samples(shared_data, name)), strict=True))


@pytest.mark.parametrize(("name", "keeps"), [("wet_asd", 0.92), ("wet_neospectra", 0.75)])
def test_wet_soil_is_flagged_keeps_its_mineral_and_is_no_plant(shared_data, name, keeps):
    scans, when_dry = answered(shared_data, name), defaultdict(set)
    for row, answer in scans:
        if row["state"] == "dry":
            when_dry[row["specimen"]] |= set(groups(answer)) - {"iron oxide"}
    wet = [(answer, when_dry[row["specimen"]]) for row, answer in scans if row["state"] == "wet"]
    assert np.mean(["wet" in answer.flags for answer, _ in wet]) >= 0.9
    assert np.mean(["plant" in (answer.status, *answer.flags) for answer, _ in wet]) <= 0.03
    assert np.mean([bool(before & set(groups(answer))) for answer, before in wet if before]) >= keeps


def test_two_presses_on_a_cheap_sensor_show_the_same_names(shared_data):
    shown = defaultdict(list)
    for row, answer in whole_set(shared_data, "repeats"):
        shown[row["specimen"]].append({mineral.name or mineral.group for mineral in answer.minerals})
    assert np.mean([one == other != set() for scans in shown.values() for one, other in combinations(scans, 2)]) >= 0.88


def test_a_smectite_shows_beside_a_sulfate_that_usgs_lacks(shared_data):
    scans = whole_set(shared_data, "mixtures")
    clays = "nontronite_1", "nontronite_2", "mg_smectite"
    assert np.mean(["smectite" in groups(one) for row, one in scans if sum(float(row[c]) for c in clays) >= 20]) >= 0.8
    pure = [answer for row, answer in scans if row["hexahydrite"] == "100"]
    assert {(*names(answer), *groups(answer)) for answer in pure} == {(None, "sulfate")}
    assert {band.mineral for answer in pure for band in answer.evidence} == {"bloedite"}
    assert max(answer.minerals[0].confidence for answer in pure) <= 0.75


def test_soil_without_carbonate_hardly_ever_shows_it(shared_data):
    assayed = [
        (float(row["CaCO3"]), "carbonate" in groups(one))
        for row, one in whole_set(shared_data, "profiles")
        if row["CaCO3"]
    ]
    barren, limy = ([shown for percent, shown in assayed if low <= percent < high] for low, high in ((0, 2), (20, 101)))
    assert np.mean(barren) <= 0.02
    assert np.mean(limy) > 0.6


@pytest.mark.parametrize("name", ["profiles", "walloon_soils"])
def test_farm_soil_is_answered_and_sends_no_drill_rig(shared_data, name):
    found = [set(groups(answer)) - {"iron oxide"} for _, answer in answered(shared_data, name)]
    assert np.mean([bool(shown) for shown in found]) >= 0.95
    assert np.mean([not shown.isdisjoint(GUIDES) for shown in found]) <= 0.003


def test_a_plain_al_oh_band_is_shown_as_clay_with_its_evidence():
    shape = band_shapes(NM, np.array([1412, 1912, 2205]), np.array([40, 70, 55])) @ [0.01, 0.03, 0.015]
    answer = handlens.identify(NM, 0.45 * np.exp(-shape - 0.2 * np.exp(-(NM - 1000) / 500)))
    assert (names(answer), groups(answer), answer.alteration) == ([None], ["clay"], None)
    assert any(band.position_nm == pytest.approx(2205, abs=3) for band in answer.evidence)
    assert "too weak or too plain" in answer.notes[0]


def test_water_bands_alone_name_no_zeolite(shared_data, usgs_zip):
    rocks = [handlens.identify(*spectrum) for spectrum in case(shared_data, "rock.*")]
    zeolites = handlens.identify(FULL_NM, usgs(usgs_zip, f"(?i)M ({'|'.join(WATER_ONLY)})")[1], minerals=["zeolite"])
    assert not any("zeolite" in groups(answer) for answer in (*rocks, *zeolites))
    assert "zeolite" in handlens.identify(NM, rock(stilbite=1)).notes[0]
    assert names(handlens.identify(NM, rock(natrolite=1))) == ["natrolite"]


def test_a_mineral_with_a_look_alike_outside_the_list_shows_as_its_group(shared_data):
    smithsonite = handlens.identify(*case(shared_data, "*c-11a*")[0])
    assert (names(smithsonite), groups(smithsonite)) == ([None], ["carbonate"])
    rhodochrosite = handlens.identify(NM, rock(rhodochrosite=1))
    assert (names(rhodochrosite), next(iter(rhodochrosite.runners_up))) == ([None], "rhodochrosite")
    assert "smithsonite" in rhodochrosite.notes[0]


def test_a_name_learned_from_one_specimen_is_never_near_certain():
    few, many = (handlens.identify(NM, rock(**{name: 1})).minerals[0] for name in ("cookeite", "kaolinite"))
    assert few.confidence <= 0.85 < many.confidence


@pytest.mark.parametrize(
    "name",
    ["azurite", "beryl", "chrysocolla", "cookeite", "kieserite", "magnesite", "malachite", "paragonite", "vesuvianite"],
)
def test_a_guide_to_ore_is_named_with_its_bands(name):
    answer = handlens.identify(NM, rock(**{name: 0.7}), wavelength_error_nm=1)
    assert names(answer) == [name]
    assert any(band.reference_nm and band.position_nm for band in answer.evidence)


def test_a_domain_shows_clay_only_where_no_group_of_it_is_agreed():
    clay, kaolin, mica, calcite = (
        Answer("identified", [handlens.Mineral(None, group, 0.9, 1.0)])
        for group in ("clay", "kaolin", "white mica", "carbonate")
    )
    assert groups(consensus([clay, clay, kaolin, kaolin])) == ["kaolin"]
    assert groups(consensus([clay, kaolin, mica, calcite, calcite])) == ["clay"]
    assert groups(consensus([clay, calcite, calcite])) == ["carbonate"]
    assert describe_change(clay, kaolin).startswith("within")


def test_a_mineral_off_the_list_still_withholds_the_index_that_it_moves():
    answer = handlens.identify(NM, rock(chlorite=0.8, talc=0.2), preset="porphyry")
    assert (groups(answer), answer.scalars_withheld["2350W"]) == (["chlorite"], "talc overlaps the band")
    assert "2390W" not in {*answer.scalars, *answer.scalars_withheld}
