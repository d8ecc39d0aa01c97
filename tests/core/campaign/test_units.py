"""Units that holes share."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

import handlens
from handlens.formats.holes import read_holes
from handlens.holes.codes import UnitCode
from handlens.holes.hole import make_hole
from handlens.holes.log import log_hole
from handlens.holes.scan import scan_hole
from handlens.holes.units import share_units
from handlens.holes.units.prints import print_of


def logged(hole, identify=None):
    return log_hole(scan_hole(hole), None, identify)


def codes(units):
    return [" ".join(unit.code for unit in of_hole) for of_hole in units.of]


def named(log, *names):
    own = print_of(log)
    return replace(own, domains=[replace(one, name=name) for one, name in zip(own.domains, names, strict=True)])


def test_like_domains_share_a_unit_although_the_mica_changes_between_holes(ground):
    holes = [ground.hole("a", "KMSC", -5), ground.hole("b", "KSMS", 0), ground.hole("c", "AMC", 8)]
    units = share_units([logged(hole, handlens.identify) for hole in holes])
    assert codes(units) == ["U01 U02 U03 U04", "U01 U03 U02 U03", "U05 U02 U04"]
    assert [units.all[at].description for at in (0, 3, 4)] == ["kaolinite", "chlorite", "alunite"]
    assert len({unit.colour for unit in units.all}) == 5


def test_a_blend_is_not_its_main_mineral_even_among_much_greater_contrasts(ground):
    assert codes(share_units([logged(ground.hole("a", "AXCMA"), handlens.identify)])) == ["U01 U02 U03 U04 U01"]


def test_holes_without_contacts_are_still_told_apart(ground):
    logs = [logged(ground.hole(name, letters)) for name, letters in (("a", "KK"), ("b", "CC"), ("c", "KK"))]
    assert codes(share_units(logs)) == ["U01", "U02", "U01"]
    assert codes(share_units(logs[:1])) == ["U01"]


def test_codes_outlast_a_new_hole_in_front_a_hole_that_is_away_and_a_rescan(ground):
    a, b, new = (logged(ground.hole(*one)) for one in (("a", "KM"), ("b", "MC"), ("new", "ACK")))
    first = share_units([a, b])
    assert codes(share_units([new, a, b], known=first.known)) == ["U04 U03 U01", *codes(first)]
    alone = share_units([new], known=first.known)
    assert codes(alone) == ["U04 U03 U01"]
    assert codes(share_units([logged(ground.hole("b again", "MC"))], known=alone.known)) == ["U02 U03"]


def test_a_name_is_suggested_by_most_of_the_named_length_and_takes_the_company_colour(ground):
    logs = [logged(ground.hole(name, letters)) for name, letters in (("a", "KKM"), ("b", "KM"), ("c", "KMC"))]
    prints = [named(logs[0], "sap", "PHY"), named(logs[1], "clay", "QSP"), logs[2]]
    kaolin, mica, chlorite = share_units(prints, codes=[UnitCode("SAP", "Saprolite", "#009e70")]).all
    assert (kaolin.name, kaolin.meaning, kaolin.colour, kaolin.other_names) == (
        "SAP",
        "Saprolite",
        "#009e70",
        ("clay",),
    )
    assert (mica.name, set(mica.other_names)) == ("", {"PHY", "QSP"})
    assert chlorite.colour != share_units(prints).all[2].colour == "#009e73"


def test_a_spare_colour_outlasts_a_new_unit(ground):
    logs, listed = [logged(ground.hole("a", "KM")), logged(ground.hole("b", "CA"))], [UnitCode("SAP", "", "#e69f00")]
    first = share_units(logs[:1], codes=listed, names={"U01": "SAP"})
    assert share_units(logs, codes=listed, known=first.known).all[1].colour == first.all[1].colour != "#e69f00"


def test_a_name_for_a_whole_unit_is_remembered_until_it_is_taken_back(ground):
    logs = [logged(ground.hole("a", "KM"))]
    again = share_units(logs, known=share_units(logs, names={"U02": "PHY"}).known)
    assert [unit.name for unit in again.all] == ["", "PHY"]
    assert not share_units(logs, known=again.known, names={"U02": ""}).all[1].name


def test_a_hole_on_other_wavelengths_gets_no_unit_and_spoils_no_other(ground):
    a, b, c = (ground.hole(name, "KM") for name in "abc")
    visible = make_hole(np.c_[c.from_m, c.to_m], np.linspace(400, 1000, c.wavelength_nm.size), c.reflectance)
    units = share_units([logged(hole) for hole in (visible, a, b)])
    assert not any(units.of[0])
    assert units.of[1] == units.of[2] == units.all


@pytest.mark.parametrize("name", ["layers", "strong lateral change", "8 and 25 nm instruments"])
def test_units_of_usgs_blends_are_found(name, usgs_zip):
    from benchmarks.campaign_holes import GROUNDS, drill_campaign

    holes, truths = drill_campaign(GROUNDS[name], np.random.default_rng(7))
    logs = list(map(logged, holes))
    found = [one.code for of_hole in share_units(logs).of for one in of_hole]
    lengths = [len(domain.rows) for log in logs for domain in log.domains]
    assert adjusted_rand_score(np.concatenate(truths), np.repeat(found, lengths)) >= 0.9


def test_the_real_chip_holes_share_their_gravel_and_keep_clay_and_sand_apart(shared_data):
    logs = [logged(read_holes(shared_data / "holes" / name)[0], handlens.identify) for name in ("SWMB007d", "SWMB007s")]
    deep, shallow = share_units(logs).of
    assert deep[0] == deep[1] == shallow[0]
    clays, sands = (
        {u for u, one in zip(deep, logs[0].domains, strict=True) if (one.from_m < 49) == top} for top in (1, 0)
    )
    assert not clays & sands
