"""Iron oxide from the ferric band, and what must not be taken for it."""

import numpy as np
import pytest
from tests.core.identification.test_identify import VISIBLE_NM, groups, rock
from tests.real_spectra import FULL_NM, hole, samples, usgs

import handlens
from handlens.identification.additions import add_iron_oxide
from handlens.identification.decision import Verdict
from handlens.identification.findings import Mineral
from handlens.identification.iron import FerricBand
from handlens.spectra.bands import measure_band


def rusty(wavelength_nm, spectra):
    return np.array(["iron oxide" in groups(answer) for answer in handlens.identify(wavelength_nm, spectra)])


def revised(verdict, **amounts):
    (seen,) = FerricBand(VISIBLE_NM).measure(rock(VISIBLE_NM, **amounts)[None])
    add_iron_oxide(verdict, seen, "kaolinite", lambda name: True)
    return [mineral.group for mineral in verdict.minerals], " ".join(verdict.notes)


def test_pale_core_with_a_deep_ferric_band_has_iron_oxide_and_its_metal_tray_has_none(shared_data):
    wavelength_nm, spectra = hole(shared_data, "PE257D")
    deep = measure_band(wavelength_nm, spectra, 740, 1250)[1] > 0.1
    blue, red, last = spectra[:, wavelength_nm.searchsorted([480, 750, 2490])].T
    found = rusty(wavelength_nm, spectra)
    core = deep & (red > 1.3 * blue) & (last < 0.8)
    assert core.sum() > 300
    assert found[core].mean() > 0.99
    assert not found[last > 0.9].any()


def test_soils_with_a_deep_ferric_band_have_iron_oxide(shared_data):
    wavelength_nm, spectra = samples(shared_data, "profiles")
    position_nm, depth = measure_band(wavelength_nm, spectra, 740, 1250)
    assert rusty(wavelength_nm, spectra[(depth > 0.1) & (position_nm < 1000)]).mean() > 0.97


@pytest.mark.parametrize("amount", [1, 0.4])
@pytest.mark.parametrize(
    "pattern",
    [
        "M (Olivine|Forsterite|Augite|Bronzite|Diopside|Enstatite|Hypersthene|Pigeonite|Hedenbergite|Almandine)",
        "M (Actinolite|Anthophyllite|Cummingtonite|Hornblende|Tremolite|Siderite|Chlorite|Biotite|Magnetite|Pyrite)",
        "M (Andradite|Chalcopyrite|Lepidolite|Nontronite|Jarosite|Monazite|Vesuvianite|Alunite)",
        "V |A (Cardboard|Cedar|Plywood|Wood|Painted|Plastic|Nylon|Fiberglass|Cobalt|Cadmium|Manganese)",
    ],
)
def test_other_bands_near_900_nm_give_no_iron_oxide(usgs_zip, pattern, amount):
    titles, spectra = usgs(usgs_zip, pattern)
    band = FerricBand(FULL_NM)
    diluted = amount * spectra + (1 - amount) * 0.5
    # The network can also name an oxide from beyond 1000 nm, and that has a share.
    answers = handlens.identify(FULL_NM, diluted[banded := [seen.has_band for seen in band.measure(diluted)]])
    by_rule = [any(m.group == "iron oxide" and m.share is None for m in answer.minerals) for answer in answers]
    assert titles[banded][by_rule].tolist() == []


def test_every_oxide_in_usgs_is_found(usgs_zip):
    titles, spectra = usgs(usgs_zip, "[MC] (Goethite|Limonite|Hematite(?!_GDS69.[a-e]))|S (Goethite0|Hematite.02)")
    assert titles[~rusty(FULL_NM, spectra)].tolist() == []


def test_iron_oxide_is_sure_where_the_other_bands_are_not():
    verdict = Verdict("ambiguous")
    shown, notes = revised(verdict, goethite=0.3)
    assert (verdict.status, shown) == ("identified", ["iron oxide"])
    assert "other bands" in notes


@pytest.mark.parametrize("status", ["plant", "plastic", "not_in_library"])
def test_a_pigment_does_not_make_paint_a_rock(status):
    assert revised(Verdict(status), hematite=0.5) == ([], "")


def test_only_a_deep_band_takes_a_third_mineral_s_place():
    def three():
        return Verdict("identified", [Mineral(None, group, 0.9, 0.33) for group in ("kaolin", "talc", "smectite")])

    shown, notes = revised(three(), goethite=0.5)
    assert (shown, notes.endswith("smectite.")) == (["kaolin", "talc", "iron oxide"], True)
    assert revised(three(), goethite=0.17) == (["kaolin", "talc", "smectite"], "")


def test_a_stain_on_amphibole_is_iron_oxide():
    assert "iron oxide" in groups(handlens.identify(VISIBLE_NM, rock(VISIBLE_NM, tremolite=0.6, goethite=0.6)))


def test_iron_oxide_follows_the_list():
    stained = rock(VISIBLE_NM, kaolinite=1, goethite=0.3)
    assert groups(handlens.identify(VISIBLE_NM, stained, minerals=["kaolin"])) == ["kaolin"]
    alone = handlens.identify(VISIBLE_NM, stained, minerals=["iron oxide"])
    assert (groups(alone), alone.flags) == (["iron oxide"], ["off_list"])


@pytest.mark.parametrize(
    ("oxide", "host"),
    [
        ("Goethite_WS222", "Quartz_HS32"),
        ("Hematite_GDS69.g", "Muscovite_GDS107"),
        ("Hematite_FE2602", "Montmorillonite_SWy"),
        ("Ferrihydrite", "Ferrihydrite"),
    ],
)
def test_a_deep_ferric_band_gives_iron_oxide_with_that_band_as_evidence(usgs_zip, oxide, host):
    first, second = (usgs(usgs_zip, f"M {name}")[1][0] for name in (oxide, host))
    answer = handlens.identify(FULL_NM, 0.6 * first + 0.4 * second)
    assert "iron oxide" in groups(answer)
    assert max(band.reference_nm for band in answer.evidence if band.mineral in ("goethite", "hematite")) < 1300


def test_a_withdrawn_oxide_gives_up_its_share():
    verdict = Verdict("identified", [Mineral(None, "kaolin", 0.9, 0.7), Mineral(None, "iron oxide", 0.9, 0.3)])
    revised(verdict, kaolinite=1)
    assert [(mineral.group, mineral.share) for mineral in verdict.minerals] == [("kaolin", 1)]
