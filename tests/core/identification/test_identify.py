"""The shipped models on synthetic rocks. Accuracy on unseen specimens is measured apart: see models/field.md."""

import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import handlens
from handlens.identification.minerals import group_of
from handlens.identification.report import describe
from handlens.simulation.band_table import synthesise
from handlens.simulation.water import wetted

NM = np.arange(1000.0, 2500, 4)
VISIBLE_NM = np.arange(400.0, 2500, 4)


def rock(wavelength_nm=NM, noise=0.001, **amounts):
    reflectance = np.prod(
        [synthesise(name.replace("_", " "), wavelength_nm) ** amount for name, amount in amounts.items()], 0
    )
    return 0.6 * reflectance / reflectance.max() + np.random.default_rng(0).normal(0, noise, wavelength_nm.size)


def names(answer):
    return [mineral.name for mineral in answer.minerals]


def groups(answer):
    return [mineral.group for mineral in answer.minerals]


@pytest.mark.parametrize("model", ["field", "paper"])
@pytest.mark.parametrize(
    "name", ["alunite", "calcite", "chlorite", "dickite", "epidote", "gypsum", "kaolinite", "talc"]
)
def test_clear_minerals_are_named(model, name):
    answer = handlens.identify(NM, rock(**{name: 1}), model=model)
    assert (answer.status, names(answer), next(iter(answer.scores))) == ("identified", [name], name)
    assert answer.model.startswith(f"{model}@")


def test_a_mixture_is_listed_strongest_first():
    answer = handlens.identify(NM, rock(calcite=0.8, kaolinite=0.25))
    assert groups(answer) == ["carbonate", "kaolin"]
    assert answer.minerals[0].share > answer.minerals[1].share
    assert "spectral share" in describe(answer)[0]


def test_a_species_that_is_unsure_is_shown_as_its_group():
    blends = [rock(illite=part, muscovite=0.5 * (1 - part)) for part in np.linspace(0, 1, 30)]
    shown = [answer.minerals[0] for answer in handlens.identify(NM, blends)]
    assert {mineral.group for mineral in shown} == {"white mica"}
    assert {mineral.name for mineral in shown} == {"muscovite", None, "illite"}


@pytest.mark.parametrize(
    ("status", "reflectance"),
    [
        ("featureless", rock(quartz=1)),
        ("featureless", np.full(NM.size, 0.5)),
        ("plant", rock(leaf=1)),
        ("plant", rock(dry_grass=1)),
        ("plastic", rock(plastic=1)),
        ("too_dark", 0.02 * rock(kaolinite=1)),
        ("too_dark", np.zeros(NM.size)),
        ("noisy", rock(noise=0.08, kaolinite=0.5)),
        ("noisy", rock(noise=0.02, quartz=1)),
        ("saturated", rock(kaolinite=1).clip(max=0.52)),
        ("saturated", 100 * rock(kaolinite=1)),
        ("not_in_library", 0.7 - 0.2 * np.exp(-(((NM - 1620) / 25) ** 2)) - 0.2 * np.exp(-(((NM - 2030) / 25) ** 2))),
        ("range_too_short", np.where(NM < 1700, rock(kaolinite=1), np.nan)),
        ("range_too_short", np.where(abs(NM - 2200) > 40, rock(kaolinite=1), np.nan)),
        ("range_too_short", np.full(NM.size, np.nan)),
    ],
)
def test_a_decline_gives_its_reason_and_what_to_do(status, reflectance):
    answer = handlens.identify(NM, reflectance)
    assert (answer.status, answer.minerals, answer.scalars, answer.alteration) == (status, [], {}, None)
    assert answer.advice in describe(answer)[0]
    assert answer.advice


def test_scores_rank_every_mineral_on_a_decline_unless_the_range_is_short():
    assert len(handlens.identify(NM, rock(leaf=1)).scores) == 67
    assert handlens.identify(NM[:100], rock(leaf=1)[:100]).scores == {}


def test_featureless_does_not_read_as_unaltered_and_anhydrite_is_never_named():
    answer = handlens.identify(NM, rock(anhydrite=1))
    assert "anhydrite" not in names(answer)
    assert "anhydrite" in " ".join(describe(answer)).lower()
    assert "does not mean unaltered" in handlens.identify(NM, rock(quartz=1)).advice


def test_masked_bands_are_missing_and_percentages_are_pointed_out():
    masked = np.ma.masked_array(np.where(NM < 1500, 0.9, rock(talc=1)), NM < 1500)
    assert handlens.identify(NM, masked).spectrum[0][0] == 1500
    assert "percentages" in handlens.identify(NM, 100 * rock(talc=1)).notes[0]


def test_the_instrument_can_report_saturation():
    assert handlens.identify(NM, rock(kaolinite=1), saturated=True).status == "saturated"


@pytest.mark.parametrize("name", ["goethite", "hematite"])
def test_iron_oxides_are_named_only_from_the_visible_and_near_infrared(name):
    assert names(handlens.identify(VISIBLE_NM, rock(VISIBLE_NM, **{name: 1}))) == [name]
    assert names(handlens.identify(VISIBLE_NM, rock(VISIBLE_NM, kaolinite=1, **{name: 0.5}))) == ["kaolinite", name]
    unsure = handlens.identify(NM, rock(**{name: 1}))
    assert not {"goethite", "hematite"} & {*names(unsure), *unsure.runners_up}


def test_jarosite_s_own_band_is_not_taken_for_goethite():
    assert names(handlens.identify(VISIBLE_NM, rock(VISIBLE_NM, jarosite=1))) == ["jarosite"]


@pytest.mark.parametrize("film", [0.5, 1.0, 2.0])
def test_water_does_not_turn_illite_into_smectite(film):
    answer = handlens.identify(NM, 0.25 * wetted(NM, rock(illite=1), film, 1.0))
    assert groups(answer) == ["white mica"]
    assert answer.flags == ["wet"]
    assert "2200W" in answer.scalars
    assert "ISM" not in answer.scalars


def test_dry_smectite_does_not_look_wet():
    answer = handlens.identify(NM, rock(montmorillonite=1))
    assert (names(answer), answer.flags) == (["montmorillonite"], [])


@pytest.mark.parametrize(("material", "flag"), [("plastic", "plastic"), ("dry_grass", "plant")])
def test_tray_plastic_or_lichen_on_a_rock_is_warned_of(material, flag):
    answer = handlens.identify(NM, 0.7 * rock(kaolinite=1) + 0.3 * rock(**{material: 1}))
    assert groups(answer) == ["kaolin"]
    assert flag in answer.flags


@pytest.mark.parametrize("low_nm", [1000, 1350, 2000])
@pytest.mark.parametrize("end_error_nm", [-15, 0, 15])
def test_any_range_with_the_hydroxyl_bands_is_answered(low_nm, end_error_nm):
    wavelength_nm = np.arange(low_nm, 2451.0, 5) + end_error_nm
    for name in ("kaolinite", "calcite", "pyrophyllite"):
        assert names(handlens.identify(wavelength_nm, rock(wavelength_nm, **{name: 1}))) == [name]


def test_nothing_is_claimed_from_outside_the_measured_range():
    narrow_nm = NM[NM >= 2000]
    assert min(band.reference_nm for band in handlens.identify(narrow_nm, rock(narrow_nm, alunite=1)).evidence) > 2000
    answer = handlens.identify(narrow_nm, rock(narrow_nm, hematite=1))
    assert answer.minerals == []
    assert "hematite" in answer.notes[0]
    assert handlens.identify(narrow_nm, rock(narrow_nm, alunite=1), model="paper").status == "range_too_short"


@pytest.mark.parametrize("fill", ["nan", "zero", "noise", "wild"])
@pytest.mark.parametrize("name", ["muscovite", "calcite", "chlorite"])
def test_sunlit_spectra_are_named_from_what_is_left(name, fill):
    wavelength_nm = np.arange(1000.0, 2501)
    reflectance = rock(wavelength_nm, **{name: 1})
    unlit = (abs(wavelength_nm - 1385) < 30) | (abs(wavelength_nm - 1875) < 70)
    noise = np.random.default_rng(1).normal(0, 1, unlit.sum())
    reflectance[unlit] = {"nan": np.nan, "zero": 0, "noise": 0.5 + 0.1 * noise, "wild": 8 * noise}[fill]
    answer = handlens.identify(wavelength_nm, reflectance)
    assert (groups(answer), next(iter(answer.scores))) == ([group_of(name)], name)
    assert ("sunlit" in answer.flags) == (fill in ("noise", "wild"))


def test_a_coarsely_sampled_band_is_not_taken_for_sunlight():
    wavelength_nm = np.arange(1005.0, 2500, 10)
    assert handlens.identify(wavelength_nm, rock(wavelength_nm, 0.0002, jarosite=2)).flags == []


@pytest.mark.parametrize("join_nm", [1000, 1800, 1830])
def test_a_detector_step_is_levelled(join_nm):
    wavelength_nm = np.arange(900.0, 2501)
    reflectance = rock(wavelength_nm, noise=0.0003, muscovite=0.3)
    answer = handlens.identify(wavelength_nm, reflectance * np.where(wavelength_nm <= join_nm, 1.15, 1))
    assert names(answer) == ["muscovite"]
    assert answer.spectrum[1] == pytest.approx(reflectance, rel=0.005)


def test_the_evidence_gives_the_scan_s_own_band_positions():
    answer = handlens.identify(NM, rock(NM + 6, pyrophyllite=1))
    seen = {band.reference_nm: band.position_nm for band in answer.evidence}
    assert [seen[1394], seen[2167]] == pytest.approx([1388, 2161], abs=1.5)
    assert "pyrophyllite" not in answer.runners_up


def test_a_mineral_off_the_list_is_declined_and_not_renamed():
    answer = handlens.identify(NM, rock(talc=1), minerals=["Carbonate", "chlorite"])
    assert (answer.status, answer.minerals) == ("not_in_library", [])
    assert "looks like talc" in answer.advice
    dickite = handlens.identify(NM, rock(dickite=1), minerals=["kaolinite"])
    assert (names(dickite), dickite.flags, "Kx" in dickite.scalars) == ([None], ["off_list"], False)
    assert names(handlens.identify(VISIBLE_NM, rock(VISIBLE_NM, goethite=1), minerals=["hematite"])) == [None]
    mixed = handlens.identify(NM, rock(calcite=0.8, kaolinite=0.25), minerals=["calcite"])
    assert (names(mixed), mixed.flags) == (["calcite"], ["off_list"])


def test_a_list_settles_a_close_call():
    blends = np.array([rock(illite=part, muscovite=0.5 * (1 - part)) for part in np.linspace(0, 1, 30)])
    named = [
        sum(names(answer) == ["illite"] for answer in handlens.identify(NM, blends, minerals=listed))
        for listed in (None, ["illite"])
    ]
    assert named[1] > named[0]


@pytest.mark.parametrize(
    ("arguments", "options", "cause"),
    [
        ((NM, NM[1:]), {}, "does not fit"),
        ((NM / 1000, rock(talc=1)), {}, "nanometres"),
        ((["a"], ["b"]), {}, "numbers"),
        ((NM, rock(talc=1)), {"minerals": ["kaolinit"]}, "did you mean kaolinite"),
        ((NM, rock(talc=1)), {"minerals": []}, "empty"),
        ((NM, rock(talc=1)), {"preset": "vms"}, "choose from epithermal"),
        ((NM, rock(talc=1)), {"wavelength_error_nm": -1}, "wavelength error"),
    ],
)
def test_bad_arguments_name_their_fault(arguments, options, cause):
    with pytest.raises(handlens.InputError, match=cause):
        handlens.identify(*arguments, **options)


def test_order_batching_and_threads_do_not_change_an_answer():
    spectra = np.array([rock(kaolinite=0.5, calcite=part) for part in np.linspace(0, 2, 40)])
    spectra[::3, 50:70] = np.nan
    with ThreadPoolExecutor(4) as pool:
        singly = list(pool.map(lambda spectrum: handlens.identify(NM[::-1], spectrum[::-1]), spectra))
    for one, batched in zip(singly, handlens.identify(NM, spectra), strict=True):
        assert names(one) == names(batched)
        assert one.scores == pytest.approx(batched.scores, abs=0.04)
        assert one.scalars == pytest.approx(batched.scalars)


def test_an_answer_is_not_changed_by_reusing_its_arrays():
    wavelength_nm, reflectance = NM.copy(), rock(muscovite=1)
    answer = handlens.identify(wavelength_nm, reflectance)
    wavelength_nm += 100
    reflectance[:] = 0
    assert answer.scalars["2200W"] == pytest.approx(2197, abs=2)


@pytest.mark.filterwarnings("error")
@given(
    seed=st.integers(0, 10**6),
    low_nm=st.floats(300, 2100),
    step_nm=st.floats(0.8, 40),
    scale=st.sampled_from([1, 1, 1, 0, -1, 1e-9, 1e300]),
    missing=st.sampled_from([0, 0, 0.02, 0.6]),
    model=st.sampled_from(["field", "paper"]),
)
def test_any_spectrum_gets_a_well_formed_answer(seed, low_nm, step_nm, scale, missing, model):
    rng, wavelength_nm = np.random.default_rng(seed), np.arange(low_nm, 2550, step_nm)
    reflectance = scale * rock(wavelength_nm, rng.exponential(0.003), illite=rng.random(), alunite=rng.random() ** 3)
    reflectance[rng.random(reflectance.size) < missing] = rng.choice([np.nan, np.inf])
    answer = handlens.identify(wavelength_nm, reflectance, model=model)
    shown = json.loads(json.dumps(answer.to_dict(), allow_nan=False))
    assert (shown["status"] == "identified") == (1 <= len(shown["minerals"]) <= 3) == (not shown["advice"])
    assert describe(answer)
