import csv
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import handlens
from handlens.formats.usgs_library import UsgsLibrary
from handlens.simulation.band_table import band_shapes
from handlens_training.band_fitting import fit_bands
from handlens_training.cli import main
from handlens_training.cross_validation.folds import summarise
from handlens_training.cross_validation.trials import mark_trials
from handlens_training.examples import field as field_examples
from handlens_training.examples import paper as paper_examples
from handlens_training.library import load_usgs
from handlens_training.recipes.reading import load_recipe, recipe_from
from handlens_training.usgs_labels import label_of, specimen_of

RECIPES = Path(__file__).parents[2] / "training/handlens_training/recipes"
NM = np.arange(1000.0, 2500, 4)


@pytest.fixture(scope="module")
def library(usgs_zip):
    return load_usgs(usgs_zip, load_recipe("field").labels)


def test_nothing_from_the_chapter_of_rocks_has_a_label_but_its_one_magnesite(usgs_zip):
    with UsgsLibrary(usgs_zip) as usgs:
        rocks = [record for record in usgs.records if record.chapter == "S" or "Stonwll" in record.title]
    assert len(rocks) > 200
    assert {(label_of(record), specimen_of(record)) for record in rocks if label_of(record)} == {("magnesite", "HS47")}


def test_labels_and_specimens_agree_with_the_catalogue(usgs_zip):
    with usgs_zip.with_name("catalogue.csv").open(encoding="utf-8") as file, UsgsLibrary(usgs_zip) as usgs:
        catalogue, records = {row["file"]: row for row in csv.DictReader(file)}, usgs.records
    ours, minerals = defaultdict(set), load_recipe("paper").minerals
    for record in records:
        row = catalogue.get(record.member) if record.chapter == "M" else None
        if row and row["class"] in minerals and row["covers_1000_2400"] == "1" and label_of(record):
            assert label_of(record) == row["class"]
            ours[row["specimen"]].add(specimen_of(record))
    assert len(ours) > 90
    assert {specimen: names for specimen, names in ours.items() if len(names) > 1} == {}


def test_no_specimen_is_in_two_folds_and_every_label_stays_in_training(library):
    fold_of = library.folds(3, np.random.default_rng(0))
    assert len(set(zip(library.specimens, fold_of, strict=True))) == len(set(library.specimens))
    assert all(set(library.labels[fold_of != fold]) == set(library.labels) for fold in range(3))


@pytest.mark.parametrize(("name", "examples"), [("paper", paper_examples), ("field", field_examples)])
def test_examples_are_seeded_and_fit_int8(library, name, examples):
    recipe = load_recipe(name)
    own = library[np.isin(library.labels, recipe.labels)]
    (inputs, targets), (again, _) = (examples.draw(own, recipe, 1000, np.random.default_rng(1)) for _ in range(2))
    assert np.array_equal(inputs, again)
    assert inputs.shape == (1000, recipe.preprocessing.size)
    assert np.abs(inputs).max() <= 1.001
    assert targets[:, recipe.outputs.blocks["dominant"]].sum(axis=1, dtype=float) == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("name", ["paper", "field"])
def test_the_shipped_model_was_made_by_the_shipped_recipe(name):
    assert recipe_from(handlens.load_model(name).bundle.training["recipe"]) == load_recipe(name)


def test_the_paper_s_int8_model_agrees_with_its_float_original():
    assert handlens.load_model("paper").bundle.figures["int8.top_class_agreement"] >= 0.99


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"--recipe": "feild"}, "the shipped ones are deposit, field, paper"),
        ({"--recipe": __file__}, "not a usable recipe"),
        ({"--out": RECIPES / "field.toml"}, "--overwrite"),
        ({"--scans": "absent.sqlite"}, "no such scan store"),
        ({"--add": "white mica"}, "the name of a group"),
        ({"--add": "clay"}, "the name of a group"),
        ({"--add": "Quartz"}, "no band of its own"),
        ({"--labels": "labels.csv", "--out": "labels.csv"}, "is also an input"),
        ({}, "not a zip file"),
    ],
)
def test_training_refuses_bad_input_in_one_line(tmp_path, options, cause):
    options = {"--library": __file__, "--recipe": "paper", "--out": tmp_path / "new.bundle"} | options
    done = CliRunner().invoke(main, ["fit", *(str(word) for option in options.items() for word in option)])
    assert (done.exit_code, done.stderr.count("\n")) == (1, 1)
    assert cause in done.stderr


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("2_000_000", "1.2e6"),
        ("[0.55,", "[0.7,"),
        ("= 1.2\n", "= 0\n"),
        ("[0.55, 0.33,", "[1.21, -0.33,"),
        ("weakest = 0.05", "weakest = 0"),
        ("plant = 4", "plant = -4"),
        ("learning_rate = 0.004", "learning_rate = 0"),
        ('"adamw"', '"sgd"'),
        ('["alunite"', '["alunit"'),
        ("wet = 0.14", 'wet = "x"'),
        ("wet = 0.14", "damp = 0.14"),
        ("gibbsite = [0.08, 0.6]", "gibbsit = [0.08, 0.6]"),
        ("gibbsite = [0.08, 0.6]", "gibbsite = [8, 0.6]"),
        ("gibbsite = [0.08, 0.6]", "gibbsite = 0.08"),
        ("learning_rate = 0.004", "learning_rate = inf"),
        ('name = "field"', 'base = "feild"'),
        ('name = "field"', 'name = "x"\narchitecture = "cnn2d"'),
        ('name = "field"', 'name = "x"\nformat_version = 2'),
    ],
)
def test_a_mistake_in_a_recipe_is_caught_before_training(tmp_path, old, new):
    (tmp_path / "mine.toml").write_text((RECIPES / "field.toml").read_text().replace(old, new))
    with pytest.raises(handlens.InputError, match="not a usable recipe"):
        load_recipe(str(tmp_path / "mine.toml"))


def test_a_small_recipe_changes_only_what_it_names(tmp_path):
    text = 'base = "deposit"\nexamples = 9000\n[minerals]\nGarnierite = 3\ntopaz = 0\n[optimiser]\nepochs = 2\n'
    (tmp_path / "mine.toml").write_text(text)
    mine, field = load_recipe(str(tmp_path / "mine.toml")), load_recipe("field")
    assert set(mine.minerals) ^ set(field.minerals) == {"garnierite", "topaz"}
    assert (mine.name, mine.examples, mine.optimiser.epochs, mine.optimiser.patience) == ("deposit", 9000, 2, 2)
    assert (mine.preprocessing, mine.optimiser.learning_rate) == (field.preprocessing, field.optimiser.learning_rate)
    assert "topaz" not in mine.augmentation.assemblages[0]


def test_the_trials_tell_the_field_model_from_the_paper_s(library):
    """Both have seen these specimens, so this checks the marking, not the models."""
    some = library[library.folds(6, np.random.default_rng(0)) == 0]
    field, paper = (
        summarise(mark_trials(handlens.load_model(name), some, np.random.default_rng(0))) for name in ("field", "paper")
    )
    assert field["field.pure.top1"] > 0.85 > paper["field.pure.top1"]
    assert field["mixture.second_seen_at_40%"] > field["mixture.second_seen_at_10%"]
    assert paper["narrow.pure.named"] == 0


def test_band_fitting_recovers_known_bands():
    truth = np.array([[1410.0, 30, 0.2], [2205, 50, 0.4]])
    bands = fit_bands(NM, 0.7 * np.exp(-band_shapes(NM, truth[:, 0], truth[:, 1]) @ truth[:, 2]))
    assert bands[0, 2] == pytest.approx(-np.log(0.7), abs=0.005)
    assert bands[1:] == pytest.approx(truth, rel=0.02)
