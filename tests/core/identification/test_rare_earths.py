"""Rare earths from their sharp bands, on real spectra. The sensors' flaws and the dilutions are simulated."""

import json

import numpy as np
import pytest
from tests.core.identification.test_identify import NM, groups, names, rock
from tests.real_spectra import FULL_NM, case, hole, samples, usgs

import handlens
from handlens.holes.describing.mineralogy import consensus
from handlens.identification import rare_earths
from handlens.identification.additions import add_rare_earths
from handlens.identification.answer import Answer
from handlens.identification.decision import Verdict
from handlens.identification.findings import Mineral
from handlens.plots.answer import plot_answers
from handlens.simulation.band_table import band_shapes
from handlens.spectra.resample import blur

ORES = "[MS] (Monazite|Bastnaesite|Parisite|Xenotime|Ancylite)"
BARREN = "(?!.*(REE|apatite|Monazite|Neodymium|Praseodymium))"
# Oxygen's bands, then water vapour's: centre, width and relative depth.
AIR = np.array([(688, 7, 0.3), (762, 7, 1), (722, 16, 0.25), (820, 21, 0.25), (940, 50, 1), (1130, 50, 1)])


def sensed(spectra, low_nm=400.0, step_nm=6, noise=0.002, sunlight=0.0):
    rng, wavelength_nm = np.random.default_rng(0), np.arange(low_nm, 2470, step_nm)
    air = band_shapes(FULL_NM, AIR[:, 0], AIR[:, 1]) @ AIR[:, 2]
    blurred = blur(FULL_NM, spectra * np.exp(rng.uniform(-sunlight, sunlight, (len(spectra), 1)) * air), 10)
    seen = np.array([np.interp(wavelength_nm + rng.uniform(-8, 8), FULL_NM, row) for row in blurred])
    return wavelength_nm, seen + rng.normal(0, noise, seen.shape)


def test_limestone_with_bastnaesite_shows_both_and_the_bands(shared_data, tmp_path):
    answer = handlens.identify(*case(shared_data, "ree.csv")[0])
    assert (names(answer), groups(answer)) == (["calcite", None], ["carbonate", "rare earths"])
    bands = [band for band in answer.evidence if band.mineral == "rare earths"]
    assert [band.position_nm for band in bands] == pytest.approx([580, 742, 800, 868], abs=7)
    assert bands[1].depth == pytest.approx(0.11, abs=0.02)
    assert json.dumps(answer.to_dict(), allow_nan=False)
    plot_answers([answer], tmp_path / "evidence.png")


def test_every_ore_mineral_is_found_whatever_the_network_makes_of_it(usgs_zip):
    for answer in handlens.identify(*sensed(usgs(usgs_zip, ORES)[1])):
        assert (answer.status, groups(answer)[-1]) == ("identified", "rare earths")
        assert sum(band.mineral == "rare earths" for band in answer.evidence) >= 3


def test_most_ore_minerals_are_found_without_the_visible(usgs_zip):
    answers = handlens.identify(*sensed(usgs(usgs_zip, ORES)[1], low_nm=1000.0))
    assert np.mean(["rare earths" in groups(answer) for answer in answers]) > 0.8


@pytest.mark.parametrize("host", ["M Calcite_WS272", "M Kaolinite_CM9", "M Goethite_WS220"])
def test_a_fifth_of_monazite_shows_in_a_host(usgs_zip, host):
    mixed = 0.2 * usgs(usgs_zip, "M Monazite")[1] + 0.8 * usgs(usgs_zip, host)[1][0]
    assert rare_earths.found_in(*sensed(mixed, step_nm=2, noise=0.001)).all()


@pytest.mark.parametrize(
    ("flaws", "shares_found"),
    [
        ({"step_nm": 2, "noise": 0.001}, (1, 0.94, 0.8, 0.49)),
        ({}, (1, 0.88, 0.57, 0.15)),
        ({"step_nm": 2, "sunlight": 0.3}, (0.99, 0.77, 0.34, 0.13)),
        ({"low_nm": 1000.0}, (0.86, 0.42, 0.02, 0)),
    ],
)
def test_the_manual_s_table_of_dilutions(usgs_zip, flaws, shares_found):
    ores = usgs(usgs_zip, ORES)[1]
    hosts = usgs(usgs_zip, "M (Calcite_[CHW]|Dolomite|Kaolinite|Goethite|Albite|Muscovite)")[1][::2]
    mixtures = (part * ores[:, None] + (1 - part) * hosts for part in (1, 0.3, 0.1, 0.05))
    found = [rare_earths.found_in(*sensed(mixed.reshape(-1, FULL_NM.size), **flaws)).mean() for mixed in mixtures]
    assert found == pytest.approx(shares_found, abs=0.01)


@pytest.mark.parametrize(
    "flaws", [{"noise": 0}, {"noise": 0.02}, {"step_nm": 10, "noise": 0.005}, {"sunlight": 0.3}, {"low_nm": 1000.0}]
)
def test_nothing_else_in_usgs_has_rare_earths(usgs_zip, flaws):
    # Allanite and this vesuvianite do hold neodymium, at the limit. Chapter O is of laboratory chemicals.
    titles, spectra = usgs(usgs_zip, f"(?!O |M Allanite|M Vesuvianite){BARREN}")
    assert titles[rare_earths.found_in(*sensed(spectra, **flaws))].tolist() == []


def test_real_soils_and_core_have_none(shared_data):
    soils = [samples(shared_data, name) for name in ("profiles", "wet_asd", "mixtures")]
    for wavelength_nm, spectra in (*soils, hole(shared_data, "PE257D"), hole(shared_data, "GSNSW_testrocks")):
        assert rare_earths.can_show(wavelength_nm)
        assert not rare_earths.found_in(wavelength_nm, spectra).any()


def test_lists_and_presets_are_honoured(shared_data, usgs_zip):
    (limestone,) = case(shared_data, "ree.csv")
    assert groups(handlens.identify(*limestone, preset="rare-earths")) == ["carbonate", "rare earths"]
    for wanted, shown in (("rare earths", "rare earths"), ("calcite", "carbonate")):
        answer = handlens.identify(*limestone, minerals=[wanted])
        assert (groups(answer), answer.flags) == ([shown], ["off_list"])
    declined = handlens.identify(FULL_NM, usgs(usgs_zip, "M Monazite")[1][2], minerals=["talc"])
    assert (declined.status, "looks like rare earths" in declined.advice) == ("not_in_library", True)
    assert "rare earths" not in groups(handlens.identify(*limestone, model="paper"))


def test_a_range_that_cannot_show_them_says_so():
    short_nm = NM[NM > 1350]
    assert "rare earths" in handlens.identify(short_nm, rock(short_nm, calcite=1), preset="rare earths").notes[-1]


def test_three_minerals_do_not_push_them_out_of_an_answer_or_a_domain():
    hosts = [Mineral(None, group, 0.95, 0.3) for group in ("carbonate", "iron oxide", "kaolin")]
    verdict = Verdict("identified", list(hosts))
    add_rare_earths(verdict, listed=True)
    assert "iron oxide" in verdict.notes[0]
    assert groups(verdict) == ["carbonate", "kaolin", "rare earths"]
    domain = consensus([Answer("identified", minerals) for minerals in (hosts, verdict.minerals)])
    assert groups(domain) == ["carbonate", "kaolin", "rare earths"]
