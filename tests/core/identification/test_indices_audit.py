"""An index is right or withheld with its reason: a short run of benchmarks/indices.py, and known hard cases."""

import runpy
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import handlens
from handlens.formats.usgs_library import UsgsLibrary
from handlens.identification.composition import SERIES_OF
from handlens.identification.minerals import group_of
from handlens.simulation.water import wetted

audit = SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[3] / "benchmarks/indices.py")))


def specimen(shared_data, title, instrument="ASD"):
    return next(one for one in audit.specimens(shared_data) if one.title == title and instrument in one.instrument)


def test_few_indices_of_pure_specimens_are_withheld_and_hardly_any_for_a_false_neighbour(shared_data):
    trials = list(audit.pure(shared_data))
    assert len(trials) > 1200
    assert audit.figures(trials)[0] < 0.09
    assert sum("overlap" in trial.name for trial in trials) < 0.015 * len(trials)
    assert Counter(trial.misses for trial in trials if trial.index == "2200W")[None] == 0


def test_two_instruments_agree_within_the_error_bars(shared_data):
    withheld, near, far = audit.figures(list(audit.two_instruments(shared_data)))
    assert (withheld < 0.1, near > 0.93, far) == (True, True, 0)


@pytest.mark.parametrize(("told", "most_withheld"), [("named", 0.52), ("unnamed", 0.08)])
def test_in_a_mixture_an_index_is_right_or_withheld(shared_data, told, most_withheld):
    withheld, near, far = audit.figures(list(audit.mixtures(shared_data, told, repeats=4, seed=2)))
    assert withheld < most_withheld
    assert near > 0.96
    assert far < 0.01


def test_error_bars_allow_for_the_dilution_of_kaolin(shared_data):
    withheld, near, far = audit.figures(list(audit.diluted_kaolin(shared_data)))
    assert withheld < 0.1
    assert near > 0.96
    assert far < 0.005


def test_a_hydrous_mineral_that_is_not_named_seldom_gives_a_wrong_maturity(shared_data):
    trials = list(audit.hidden_water(shared_data, every=4))
    assert len(trials) > 300
    assert sum((trial.misses or 0) > 4 for trial in trials) < 0.02 * len(trials)


def test_pure_illites_keep_their_maturity(shared_data):
    for one in audit.specimens(shared_data):
        if one.mineral == "illite":
            assert "ISM" in audit.measure(one.wavelength_nm, one.reflectance, {"illite": 1}).values, one.title


def test_the_bands_of_rare_earths_are_not_taken_for_water(usgs_zip):
    with UsgsLibrary(usgs_zip) as library:
        records = [one for one in library.records if one.title.startswith("Monazite") and "ASD" in one.instrument]
        assert records
        for spectra in map(library.read, records):
            answer = handlens.identify(spectra.wavelength_nm, spectra.reflectance[0])
            assert not {"1900W", "1900D"} & set(answer.scalars)


def test_a_carbonate_s_own_band_is_not_taken_for_water(shared_data):
    dry, hydrous = (
        audit.measure(one.wavelength_nm, one.reflectance, {"dolomite": 1})
        for one in (specimen(shared_data, title, "") for title in ("Dolomite_HS102.4B", "Dolomite_ML97-3_Ferroan"))
    )
    assert dry.withheld["1900D"] == "carbonate overlaps the water band"
    assert hydrous.values["1900D"] > 0.1


def test_error_bars_allow_for_coarse_sensors(shared_data):
    withheld, near, far = audit.figures(list(audit.coarse_sensors(shared_data, every=2)))
    assert withheld < 0.12
    assert near > 0.85
    assert far < 0.015


def test_error_bars_allow_for_wet_rock(shared_data):
    trials = list(audit.wet_rock(shared_data, every=2))
    assert audit.figures(trials)[1] > 0.98
    assert {trial.misses for trial in trials if trial.index in ("ISM", "1900D")} == {None}
    assert None not in {trial.misses for trial in trials if trial.index == "2200W"}


@pytest.mark.parametrize("film", [0.1, 0.2, 0.4])
def test_damp_that_raises_no_flag_gives_no_wrong_maturity(shared_data, film):
    trials = []
    for one in audit.specimens(shared_data):
        if one.mineral in ("illite", "muscovite"):
            dry, damp = (
                audit.measure(audit.NM, wetted(audit.NM, one.regridded(), depth, 1.0), {one.mineral: 1})
                for depth in (0, film)
            )
            trials += [trial for trial in audit._compared(one.title, damp, dry) if trial.index == "ISM"]
    assert len(trials) > 20
    assert max(trial.misses or 0 for trial in trials) < 4


def test_a_doublet_s_rival_minimum_is_in_the_error_bar(shared_data):
    one = specimen(shared_data, "Dickite_NMNH106242", "BECK")
    scalars = audit.measure(one.wavelength_nm, one.reflectance, {"dickite": 1})
    assert all(abs(scalars.values["2200W"] - limb_nm) < 2.2 * scalars.errors["2200W"] for limb_nm in (2179, 2207))


@pytest.mark.parametrize("mica", ["illite", "musc"])
def test_kaolinite_does_not_move_a_mica_s_figures_whether_it_is_named_or_not(shared_data, mica):
    spectra = handlens.read(shared_data.parent / "cases/answers/mica_kaolinite.csv")
    pure, mixed = (spectra.reflectance[spectra.ids.index(name)] for name in (mica, f"{mica}_20kaol"))
    right, shown = (handlens.identify(spectra.wavelength_nm, one) for one in (pure, mixed))
    unnamed = audit.measure(spectra.wavelength_nm, mixed, {"illite" if mica == "illite" else "muscovite": 1})
    for name in ("2200W", "ISM"):
        expected = right.scalars[name]
        assert name in shown.scalars_withheld or abs(shown.scalars[name] - expected) < 2 * shown.scalar_errors[name]
        assert name in unnamed.withheld or abs(unnamed.values[name] - expected) < 2 * unnamed.errors[name]


@pytest.mark.parametrize("title", ["Rhodochrosite_HS338.3B", "Rhodochrosite_HS67_lt250um"])
def test_a_carbonate_s_band_is_followed_past_its_window_but_not_to_the_scan_s_end(shared_data, title):
    one = specimen(shared_data, title, "BECK")
    assert handlens.identify(one.wavelength_nm, one.reflectance).scalars["carbonateW"] == pytest.approx(2361, abs=2.5)
    short = one.wavelength_nm < 2390
    assert "carbonateW" in audit.measure(one.wavelength_nm[short], one.reflectance[short], {one.mineral: 1}).withheld


def test_real_core_with_kaolin_gets_no_illite_maturity(shared_data):
    spectra = handlens.read(next(shared_data.glob("holes/PE257D/*.tsg")))
    answers = handlens.identify(spectra.wavelength_nm, spectra.reflectance[::4])
    with_kaolin = [answer for answer in answers if "kaolin" in [mineral.group for mineral in answer.minerals]]
    assert with_kaolin
    for answer in with_kaolin:
        assert "ISM" not in answer.scalars
        assert ("ISM" in answer.scalars_withheld) == ("white mica" in [mineral.group for mineral in answer.minerals])


@pytest.mark.parametrize(
    ("title", "instrument", "expected"),
    [
        ("Paragonite_GDS109", "BECK", "paragonitic"),
        ("Muscovite_GDS113_Ruby", "ASD", "muscovitic"),
        ("Muscovite_GDS116_Tanzania", "ASD", "muscovitic"),
        ("Muscovite_GDS111_Guatemala", "BECK", "phengitic"),
        ("Illite_GDS4_Marblehead", "ASD", "phengitic"),
        ("Chlorite_SMR-13.a_104-150um", "NIC4", "Mg-rich"),
        ("Clinochlore_Fe_GDS157.b", "ASD", "intermediate"),
        ("Thuringite_SMR-15.b_80um", "NIC4", "Fe-rich"),
    ],
)
def test_the_specimens_that_set_the_class_limits(shared_data, title, instrument, expected):
    one = specimen(shared_data, title, instrument)
    scalars = audit.measure(one.wavelength_nm, one.reflectance, {one.mineral: 1})
    series = SERIES_OF[group_of(one.mineral)]
    assert series.within_reach(scalars.values[series.index], 0) == (expected,)
    assert expected in scalars.composition[series.key].split(" or ")


def test_crystallinity_still_tells_the_two_standard_kaolinites_apart(shared_data):
    ordered, disordered = (
        audit.measure(one.wavelength_nm, one.reflectance, {"kaolinite": 1})
        for one in (specimen(shared_data, f"Kaolinite_KGa-{name}") for name in ("1_(wxl)", "2_(pxl)"))
    )
    assert ordered.values["Kx"] - disordered.values["Kx"] > 2 * np.hypot(ordered.errors["Kx"], disordered.errors["Kx"])


def test_the_ferric_band_orders_hematite_and_goethite(shared_data):
    positions_nm = {"hematite": [], "goethite": []}
    for one in audit.specimens(shared_data):
        if group_of(one.mineral) == "iron oxide":
            values = audit.measure(one.wavelength_nm, one.reflectance, {one.mineral: 1}).values
            positions_nm[one.mineral].append(values.get("ferricW", np.nan))
    assert np.nanmedian(positions_nm["hematite"]) < 930 < np.nanmedian(positions_nm["goethite"])
