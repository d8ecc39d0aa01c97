"""When an alteration is suggested, by the shipped rules and by a user's, and the presets that they depend on."""

import numpy as np
import pytest
from tests.core.identification.test_identify import NM, groups, rock
from tests.real_spectra import case, samples

import handlens
from handlens.identification.alteration import suggest
from handlens.identification.candidates import choose_candidates, presets
from handlens.identification.findings import Mineral
from handlens.identification.minerals import RARE_EARTHS, group_of
from handlens.inference.outputs import Outputs

FORMAT_1 = '[[rule]]\nname = "mine"\nany = ["kaolin"]\nwith = ["epidote"]\nwithout = ["talc"]\n'


def suggested(preset=None, rules=None, confidence=0.95, **shares):
    labels = {name.replace("_", " "): share for name, share in shares.items()}
    found = suggest([Mineral(name, group_of(name), confidence, share) for name, share in labels.items()], rules, preset)
    return found and found.suggestion


@pytest.fixture
def rules(tmp_path):
    def read(text):
        (tmp_path / "rules.toml").write_text(text)
        return handlens.read_rules(tmp_path / "rules.toml")

    return read


@pytest.mark.parametrize(
    ("amounts", "preset", "suggestion"),
    [
        ({"alunite": 0.3, "pyrophyllite": 0.4}, None, "advanced argillic"),
        ({"kaolinite": 1}, "Epithermal", "argillic"),
        ({"muscovite": 1}, "porphyry", "phyllic"),
        ({"epidote": 0.5, "chlorite": 0.5}, "porphyry", "propylitic"),
    ],
)
def test_alteration_is_suggested_with_a_caveat(amounts, preset, suggestion):
    alteration = handlens.identify(NM, rock(**amounts), preset=preset).alteration
    assert alteration.suggestion == suggestion
    assert alteration.caveat


@pytest.mark.parametrize("preset", [None, "pegmatite", "rare earths", "iron ore", "nickel laterite"])
@pytest.mark.parametrize(
    "shares",
    [
        *({name: 1} for name in ("kaolinite", "montmorillonite", "illite", "chlorite", "biotite", "natrolite")),
        *({name: 1} for name in ("epidote", "jarosite", "gibbsite", "diaspore", "talc", "malachite", "clay")),
        {"goethite": None},
        {"muscovite": 0.5, "kaolinite": 0.5},
        {"muscovite": 0.5, "chlorite": 0.5},
        {"calcite": 0.5, "tremolite": 0.5},
        {"epidote": 0.5, "chlorite": 0.5},
        {"epidote": 0.4, "chlorite": 0.3, "actinolite": 0.3},
    ],
)
def test_weathering_and_ordinary_rock_suggest_nothing(shares, preset):
    assert suggested(preset, **shares) is None


@pytest.mark.parametrize(
    ("preset", "shares", "suggestion"),
    [
        ("porphyry", {"muscovite": 0.82, "epidote": 0.18}, "phyllic"),
        ("porphyry", {"muscovite": 0.7, "epidote": 0.3}, "phyllic"),
        ("porphyry", {"muscovite": 0.85, "chlorite": 0.15}, "phyllic"),
        ("porphyry", {"muscovite": 0.6, "chlorite": 0.4}, "chlorite-sericite"),
        ("porphyry", {"biotite": 0.7, "kaolinite": 0.3}, "potassic"),
        ("porphyry", {"calcite": 0.6, "chlorite": 0.4}, "propylitic"),
        ("porphyry", {"calcite": 1, "goethite": None}, None),
        ("porphyry", {"goethite": None}, "gossan or leached cap"),
        ("epithermal", {"kaolinite": 0.65, "alunite": 0.35}, "advanced argillic"),
        ("epithermal", {"gibbsite": 0.4, "kaolinite": 0.6}, None),
        ("epithermal", {"paragonite": 1}, "phyllic"),
        ("skarn", {"calcite": 0.5, "tremolite": 0.5}, "skarn"),
        ("bauxite", {"kaolinite": 0.6, "gibbsite": 0.4}, "bauxitic"),
        (None, {"kaolinite": 0.85, "alunite": 0.15}, None),
        (None, {"vesuvianite": 1}, "skarn"),
    ],
)
def test_the_main_minerals_decide(preset, shares, suggestion):
    assert suggested(preset, **shares) == suggestion


@pytest.mark.parametrize("preset", [None, "porphyry"])
@pytest.mark.parametrize("name", ["epidote", "alunite"])
def test_an_unsure_mineral_suggests_nothing(name, preset):
    assert suggested(preset, confidence=0.63, **{name: 0.6, "calcite": 0.4}) is None


def test_real_bauxite_igneous_rock_and_soil_are_not_altered(shared_data):
    (bauxite,) = case(shared_data, "bauxite.csv")
    for spectrum in (bauxite, *case(shared_data, "rock.*"), *case(shared_data, "soil.*")):
        assert handlens.identify(*spectrum).alteration is None
    assert handlens.identify(*bauxite, preset="bauxite").alteration.suggestion == "bauxitic"
    assert handlens.identify(*bauxite, preset="epithermal").alteration is None


@pytest.mark.parametrize("name", ["profiles", "walloon_soils", "wet_asd", "repeats"])
def test_real_soils_are_hardly_ever_altered(shared_data, name):
    assert np.mean([bool(answer.alteration) for answer in handlens.identify(*samples(shared_data, name))]) <= 0.01


@pytest.mark.parametrize("heading", ["", "format_version = 1\n"])
@pytest.mark.parametrize("preset", [None, "bauxite", "porphyry"])
def test_rules_of_format_1_count_every_mineral_under_any_preset(rules, heading, preset):
    mine = rules(heading + FORMAT_1)
    assert suggested(preset, mine, 0.61, calcite=0.8, kaolinite=0.1, epidote=0.1) == "mine"
    assert suggested(preset, mine, talc=0.1, kaolinite=0.5, epidote=0.4) is None


@pytest.mark.parametrize(
    ("version", "line", "cause"),
    [
        (1, "main = true", "needs format_version = 2"),
        (2, "least_share = 30", "from 0 to 1"),
        (2, 'least_confidence = "high"', "rule 1 least_confidence must be a number"),
        (2, "main = 1", "true or false"),
        (2, 'presets = ["vms"]', "no preset is named 'vms'"),
        (3, "", "reads the numbers 1 and 2"),
        ([2], "", "reads the numbers 1 and 2"),
    ],
)
def test_a_faulty_rule_names_its_cause(rules, version, line, cause):
    with pytest.raises(handlens.InputError, match=cause):
        rules(f"format_version = {version}\n{FORMAT_1}{line}")


@pytest.mark.parametrize("preset", ["Porphyry", "nickel-laterite", *presets()])
def test_a_preset_keeps_its_own_minerals_and_forces_no_answer(preset):
    answers = handlens.identify(NM, [rock(kaolinite=1), rock(quartz=1), rock(leaf=1)], preset=preset)
    assert [answer.status for answer in answers] == ["identified", "featureless", "plant"]


@pytest.mark.parametrize("preset", presets())
def test_a_preset_passes_over_what_a_model_lacks(preset):
    assert groups(handlens.identify(NM, rock(kaolinite=1), preset=preset, model="paper")) == ["kaolin"]
    outputs = Outputs("assemblage", ["kaolinite", "mine"], ["kaolin", "mine"])
    candidates = choose_candidates(outputs, preset, None)
    assert (candidates.mask.tolist(), candidates.rare_earths) == ([True, False], RARE_EARTHS in presets()[preset])


def test_a_family_on_the_list_stands_for_its_groups():
    answers = handlens.identify(NM, [rock(kaolinite=1), rock(muscovite=1), rock(talc=1)], minerals=["clay"])
    assert list(map(groups, answers)) == [["kaolin"], ["white mica"], []]


@pytest.mark.parametrize(
    ("amounts", "preset"),
    [({"kaolinite": 0.8, "gibbsite": 0.3}, "skarn"), ({"chlorite": 0.8, "talc": 0.2}, "porphyry")],
)
def test_a_mineral_off_the_list_still_rules_an_alteration_out(amounts, preset):
    (shown, hidden), answer = amounts, handlens.identify(NM, rock(**amounts), preset=preset)
    assert (groups(answer), answer.alteration) == ([group_of(shown)], None)
    assert f"not on the list of candidates: {hidden}" in answer.notes[0]
