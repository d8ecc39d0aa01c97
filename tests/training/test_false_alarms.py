"""A user's own model must not invent a mineral, nor lose its range to a stray spectrum. Nothing here trains."""

import re
from dataclasses import replace
from pathlib import Path

import pytest
from tests.manual import enter_with_usgs, train
from tests.real_spectra import FULL_NM, hole, usgs
from tests.training.test_own_data import NM, labelled, write_spectra

import handlens
from handlens.inference.model import Model
from handlens_training import fitting
from handlens_training.own.false_alarms import measure_false_alarms
from handlens_training.own.labelled import Labelled
from handlens_training.own.training_set import gather
from handlens_training.recipes.reading import load_recipe

RECIPE = replace(load_recipe("field"), minerals={"talc": 1, "gypsum": 1})


def titles(spectra):
    return [spectrum.title for spectrum in spectra]


def renamed(old, new):
    """The field model, calling a mineral and its whole group by a new name, as if it had been taught that."""
    bundle = handlens.load_model().bundle
    outputs, group = bundle.outputs, bundle.outputs.groups[bundle.outputs.minerals.index(old)]
    minerals = [new if name == old else name for name in outputs.minerals]
    groups = [new if name == group else name for name in outputs.groups]
    training = bundle.training | {"curves": {name: [1.0] for name in ("loss", "accuracy")}}
    training["curves"] |= {f"check_{name}": [1.0] for name in ("loss", "accuracy")}
    families = {family: [name for name in members if name != group] for family, members in outputs.families.items()}
    outputs = replace(outputs, minerals=minerals, groups=groups, families=families)
    return replace(bundle, outputs=outputs, training=training)


def impure(usgs_zip, label, pattern, clay_share):
    """Six specimens: a USGS mineral, each with another clay or mica."""
    pure, clays = usgs(usgs_zip, pattern)[1], usgs(usgs_zip, "M (Kaolinite|Muscovite_|Illite_)")[1][::5][:6]
    mixed = [pure[n % len(pure)] ** (1 - clay_share) * clay**clay_share for n, clay in enumerate(clays)]
    return [Labelled(f"{label} {n}", (label,), f"{label} {n}", FULL_NM, row) for n, row in enumerate(mixed)]


def test_spodumene_is_refused_before_training_for_showing_only_its_clay(usgs_zip):
    recipe = RECIPE.adding(["spodumene"])
    for spectra in (impure(usgs_zip, "spodumene", "M Spodumene_HS210.[23]", 0.25), []):
        with pytest.raises(handlens.InputError, match=r"spodumene cannot be taught.*ordinary minerals.*purer"):
            gather(usgs_zip, recipe, spectra, (), 0.25, 0)


@pytest.mark.parametrize("impurity", ["Epsomite", "Prehnite", "Vermiculite", "Laumontite", "Cookeite", "Topaz"])
def test_no_mineral_that_the_field_model_knows_lends_its_bands_to_an_ore(usgs_zip, impurity):
    pure, other = usgs(usgs_zip, "M Spodumene")[1], usgs(usgs_zip, f"M {impurity}")[1][0]
    spectra = [Labelled(f"P{n}", ("ore",), f"P{n}", FULL_NM, 0.7 * row + 0.3 * other) for n, row in enumerate(pure)]
    with pytest.raises(handlens.InputError, match="ore cannot be taught"):
        gather(usgs_zip, RECIPE.adding(["ore"]), spectra, (), 0, 0)


def test_real_kaolinitic_core_is_refused_as_an_ore(usgs_zip, shared_data):
    wavelength_nm, core = hole(shared_data, "PE257D")
    spectra = [Labelled(f"P{n}", ("petalite",), f"P{n}", wavelength_nm, core[n]) for n in (20, 75, 204, 310)]
    with pytest.raises(handlens.InputError, match=r"petalite cannot be taught: 4 of its 4"):
        gather(usgs_zip, RECIPE.adding(["petalite"]), spectra, (), 0, 0)


def test_a_distinct_mineral_is_taught_from_impure_specimens_but_not_from_mere_clay(usgs_zip):
    spectra = [*impure(usgs_zip, "datolite", "M Datolite", 0.5), labelled("datolite", "clay", "kaolinite")]
    data = gather(usgs_zip, RECIPE.adding(["datolite", "axinite", "clinochlore"]), spectra, (), 0, 0)
    assert titles(data.own) == titles(spectra[:6])
    assert "Left out clay: a mixture of ordinary minerals explains all its bands" in data.notes
    assert {"axinite", "clinochlore"} <= set(data.library.labels)


def test_fit_writes_only_a_bundle_that_invents_nothing(usgs_zip, tmp_path, monkeypatch):
    enter_with_usgs(tmp_path, monkeypatch, usgs_zip)
    command = f"handlens-train fit --library {usgs_zip.name} --recipe deposit --add datolite --out mine.bundle"
    monkeypatch.setattr(fitting, "fit", lambda *_: renamed("zunyite", "datolite"))
    assert re.search(r"False alarms.*\n +datolite +0\.\d%.*\nWrote", train(command))
    good = Path("mine.bundle").read_bytes()
    monkeypatch.setattr(fitting, "fit", lambda *_: renamed("kaolinite", "datolite"))
    said = train(f"{command} --overwrite", status=1)
    assert re.search(r"no bundle was written.*datolite is named on \d\d\.\d% of simulated .*purer", said)
    assert Path("mine.bundle").read_bytes() == good


def test_evaluate_shows_the_false_alarms_beside_a_perfect_score(usgs_zip, tmp_path, monkeypatch):
    enter_with_usgs(tmp_path, monkeypatch, usgs_zip)
    renamed("kaolinite", "spodumene").write(tmp_path / "mine.bundle")
    write_spectra("chips.csv", a=labelled("", "A", "kaolinite").reflectance)
    Path("labels.csv").write_text("file,mineral,specimen\nchips.csv,spodumene,A\n")
    said = train(f"handlens-train evaluate mine.bundle --library {usgs_zip.name} --labels labels.csv --out a.html")
    assert re.search(r"This model +100%.*False alarms.* spodumene +\d\d\.\d%.*Do not use this model", said, re.DOTALL)
    assert re.search(r"<td>spodumene</td>.*<td>Fails</td>", Path("a.html").read_text(encoding="utf-8"))


def test_a_known_mineral_is_checked_once_the_user_has_taught_it(usgs_zip):
    field = handlens.load_model().bundle
    assert measure_false_alarms(Model(field), usgs_zip) == []
    swap = {"topaz": "muscovite", "muscovite": "topaz"}
    outputs = replace(field.outputs, minerals=[swap.get(name, name) for name in field.outputs.minerals])
    taught = replace(field, outputs=outputs, training={"own": {"labels": ["calcite", "featureless", "topaz"]}})
    found = measure_false_alarms(Model(taught), usgs_zip)
    assert {one.mineral: one.fails for one in found} == {"calcite": False, "topaz": True}


@pytest.mark.parametrize(("short_nm", "narrowed"), [(NM[NM > 2000], (1985, 2490)), (NM[NM < 2402], (1000, 2420))])
def test_one_short_spectrum_narrows_the_model_only_when_asked(usgs_zip, short_nm, narrowed):
    spectra = [labelled("talc", "short", wavelength_nm=short_nm), *(labelled("talc", f"T{n}") for n in range(9))]
    data = gather(usgs_zip, RECIPE, spectra, (), 0, 0)
    assert (data.recipe.preprocessing, titles(data.own)) == (RECIPE.preprocessing, titles(spectra[1:]))
    assert re.match(r"Left out short: it does not cover 1000-2490 nm.*--narrow", data.notes[0])
    asked = gather(usgs_zip, RECIPE, spectra, (), 0, 0, narrow=True)
    shape = asked.recipe.preprocessing
    assert (shape.low_nm, shape.high_nm, titles(asked.own)) == (*narrowed, titles(spectra))


def test_a_new_mineral_whose_spectra_are_all_short_asks_for_a_choice(usgs_zip):
    spectra = [labelled("mine", "M", "topaz", NM[NM > 1350]), labelled("talc", "A"), labelled("talc", "B")]
    with pytest.raises(handlens.InputError, match=r"most spectra of mine do not cover 1000-2490 nm.*--narrow"):
        gather(usgs_zip, RECIPE.adding(["mine"]), spectra, (), 0, 0)
