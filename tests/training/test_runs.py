"""Brief real runs. They share one process, and so one import of JAX and one converter."""

import re
from dataclasses import replace

import jax
import numpy as np
import pytest
from ai_edge_litert.interpreter import Interpreter
from tests.manual import commands, enter_with_usgs, shortened, train

import handlens
from handlens.errors import HandlensError
from handlens.inference.model import Model
from handlens.inference.self_test import run_test_spectra
from handlens.simulation.band_table import synthesise
from handlens_training import fitting
from handlens_training.cross_validation import trials
from handlens_training.examples import endmembers
from handlens_training.examples import field as field_examples
from handlens_training.examples import paper as paper_examples
from handlens_training.library import load_usgs
from handlens_training.networks.architectures import build
from handlens_training.networks.history import best_epoch
from handlens_training.networks.learner import Learner
from handlens_training.recipes.reading import load_recipe
from handlens_training.study.rows import NETWORKS, Effort, Row

NM = np.arange(1000.0, 2500, 4)
FOUR = dict.fromkeys(("alunite", "calcite", "gypsum", "kaolinite"), 1)


@pytest.fixture(scope="module")
def library(usgs_zip):
    return load_usgs(usgs_zip, FOUR)


def brief(network, examples, epochs=1, batch_size=32, **settings):
    recipe = Row(network, True, 2, "measurement", 24).recipe(Effort(epochs, batch_size))
    return replace(recipe, minerals=FOUR, examples=examples, optimiser=replace(recipe.optimiser, **settings))


@pytest.mark.parametrize("network", NETWORKS)
def test_each_architecture_trains_converts_and_runs(library, tmp_path, network, request):
    if "2d" in network:
        # For two steps, optimising the compiled code takes longer than it saves.
        jax.config.update("jax_disable_most_optimizations", True)
        request.addfinalizer(lambda: jax.config.update("jax_disable_most_optimizations", False))
    recipe = brief(network, 2, batch_size=1) if "2d" in network else brief(network, 512)
    bundle = fitting.fit(library, recipe, 0, tmp_path / "checkpoint.npz")
    bundle.write(tmp_path / "brief.bundle")
    model = handlens.load_model(tmp_path / "brief.bundle")
    run_test_spectra(model)
    assert set(handlens.identify(NM, synthesise("gypsum", NM), model=model).scores) == set(FOUR)
    assert bundle.figures["int8.mean_logit_error_steps"] * bundle.figures["int8.logit_step"] < 0.1


def test_the_paper_model_s_card_goes_from_the_zip_to_a_working_bundle(usgs_zip, tmp_path, monkeypatch):
    enter_with_usgs(tmp_path, monkeypatch, usgs_zip)
    (fit,) = commands("models/paper.md")
    assert "Training on the " in train(shortened(fit, "examples = 4000\n[optimiser]\nepochs = 6\n"))
    assert [path.name for path in (tmp_path / "models").iterdir()] == ["paper.bundle"]
    model = handlens.load_model(tmp_path / "models/paper.bundle")
    assert model.bundle.figures["int8.logits_clipped"] == 0
    assert model.bundle.figures["int8.worst_logit_error_steps"] < 8
    # A graph that differs from the shipped model's is slower, and rounds more often.
    tensors = [Interpreter(model_content=m.bundle.network).get_tensor_details() for m in (model, handlens.load_model())]
    assert len(tensors[0]) == len(tensors[1])
    for mineral in FOUR:
        assert next(iter(handlens.identify(NM, synthesise(mineral, NM), model=model).scores)) == mineral


def test_the_field_model_s_card_trains_and_cross_validates(usgs_zip, tmp_path, monkeypatch):
    enter_with_usgs(tmp_path, monkeypatch, usgs_zip)
    monkeypatch.setattr(endmembers, "_IMPOSTORS", 40)
    monkeypatch.setattr(trials, "_ROCKS", 40)
    monkeypatch.setattr(trials, "_TRIALS_PER_SPECIMEN", 1)
    fit, cross_validate = commands("models/field.md")
    settings = "examples = 1000\n[optimiser]\nepochs = 1\n"
    train(shortened(fit, settings))
    assert handlens.load_model(tmp_path / "models/field.bundle").bundle.outputs == handlens.load_model().bundle.outputs
    said = train(shortened(cross_validate, settings) + " --examples 1000 --folds 2")
    figures = {name: float(value) for name, value in re.findall(r"^(\S+) +([\d.]+)$", said, re.M)}
    assert {"field.pure.top1", "mixture.first_seen", "plant.false_mineral"} <= figures.keys()
    assert figures["field.pure.top1"] < 0.5, "two steps of training cannot have taught it"


def test_an_interrupted_run_ends_with_the_very_model_of_an_unbroken_one(library, tmp_path, monkeypatch):
    recipe = brief("MLP_S", 256, epochs=3, name="adamw", learning_rate=0.002, patience=5)
    unbroken, save = fitting.fit(library, recipe, 3, tmp_path / "unbroken.npz"), Learner._save
    saved = []

    def save_and_stop(learner, checkpoint):
        save(learner, checkpoint)
        saved.append(len(learner.history))
        if saved == [1]:
            raise KeyboardInterrupt

    monkeypatch.setattr(Learner, "_save", save_and_stop)
    with pytest.raises(KeyboardInterrupt):
        fitting.fit(library, recipe, 3, tmp_path / "broken.npz")
    resumed = fitting.fit(library, recipe, 3, tmp_path / "broken.npz")
    assert saved == [1, 2, 3]
    assert resumed.training == unbroken.training
    inputs = np.random.default_rng(0).uniform(-0.3, 0, (8, recipe.preprocessing.size))
    assert np.array_equal(*(Model(bundle).network.logits(inputs) for bundle in (resumed, unbroken)))


def test_a_damaged_checkpoint_is_named(library, tmp_path):
    (tmp_path / "checkpoint.npz").write_bytes(b"PK\x03\x04 cut short")
    with pytest.raises(HandlensError, match="is damaged; delete it"):
        fitting.fit(library, brief("MLP_S", 256), 0, tmp_path / "checkpoint.npz")


def test_other_data_or_settings_never_resume_a_checkpoint(library, tmp_path):
    recipe, brighter = brief("MLP_S", 256), replace(library, reflectance=1.01 * library.reflectance)
    runs = (library, recipe, 0), (library, recipe, 1), (library, brief("MLP_S", 257), 0), (brighter, recipe, 0)
    assert len({fitting.checkpoint_path(tmp_path, *run) for run in runs}) == 4


def test_a_run_that_stops_improving_ends_early_with_its_best_weights(library, tmp_path):
    recipe = brief("MLP_S", 256, epochs=30, patience=2)
    features, targets = paper_examples.draw(library, recipe, 256, np.random.default_rng(0))
    wrong = np.roll(targets, 1, axis=1)
    learner = Learner(recipe, 0)
    learner.learn(lambda: (features, targets), (features, wrong), tmp_path / "checkpoint.npz")
    assert (len(learner.history), best_epoch(learner.history)) == (3, 0)
    logits = learner.logits(features)
    loss = np.mean(np.log(np.exp(logits).sum(axis=1)) - (logits * wrong).sum(axis=1))
    assert loss == pytest.approx(learner.history[0].check_loss, rel=1e-4)


def test_simulated_rocks_do_not_depend_on_the_number_of_cores(usgs_zip, monkeypatch):
    field = load_recipe("field")
    recipe = replace(field, minerals=FOUR)
    library = load_usgs(usgs_zip, recipe.labels)
    monkeypatch.setattr(field_examples, "_ROCKS_PER_TASK", 200)
    monkeypatch.setattr(endmembers, "_IMPOSTORS", 40)
    alone = field_examples.draw(library, recipe, 500, np.random.default_rng(0))
    monkeypatch.setattr(field_examples, "_FEWEST_WORTH_SHARING", 0)
    shared = field_examples.draw(library, recipe, 500, np.random.default_rng(0))
    assert all(np.allclose(one, other, atol=2e-3) for one, other in zip(alone, shared, strict=True))


def test_the_quicker_pooling_has_the_gradient_of_keras_s_own():
    pooling = build("cnn2d", brief("CNN2d", 2).preprocessing, 4, dropout=0).layers[4]
    values = np.random.default_rng(0).random((2, 10, 14, 3), np.float32)

    def gradient(values, training):
        return np.asarray(jax.jit(jax.grad(lambda values: (pooling.call(values, training) ** 2).sum()))(values))

    assert gradient(values, True) == pytest.approx(gradient(values, False))
    assert gradient(values * 0 + 1, True).sum() == pytest.approx(gradient(values * 0 + 1, False).sum())
