import json

import numpy as np
import pytest
from tests.manual import commands, enter_with_usgs, train

from handlens.inference.features import draw_curves
from handlens.simulation.band_table import band_shapes, synthesise
from handlens_training.evaluation.baselines import BASELINES, PeakTable
from handlens_training.library import load_usgs
from handlens_training.networks.architectures import build
from handlens_training.recipes.reading import load_recipe
from handlens_training.study import run, scores
from handlens_training.study.measurements import STUDY_NM, simulate_measurements
from handlens_training.study.rows import FULL, PRESETS, Effort, Row, rows_of

NM = np.arange(1000.0, 2401)
# The paper's tables 2 to 4, without their dropout layers. Table 2 prints 5912 for 256 x 23 + 23.
LAYERS = {
    "MLP_S": [((512,), 871_424), ((512,), 262_656), ((256,), 131_328), ((23,), 5911)],
    "CNN1d": [
        ((1, 1599, 32), 128), ((1, 799, 32), 0), ((1, 797, 64), 6208), ((1, 398, 64), 0), ((1, 396, 128), 24_704),
        ((1, 198, 128), 0), ((25_344,), 0), ((64,), 1_622_080), ((32,), 2080), ((23,), 759),
    ],
    "CNN2d": [
        ((286, 430, 32), 896), ((95, 143, 32), 0), ((93, 141, 64), 18_496), ((31, 47, 64), 0), ((29, 45, 128), 73_856),
        ((9, 15, 128), 0), ((7, 13, 128), 147_584), ((2, 4, 128), 0), ((1024,), 0), ((64,), 65_600), ((32,), 2080),
        ((23,), 759),
    ],
}  # fmt: skip


@pytest.fixture(scope="module")
def measurements(usgs_zip):
    return simulate_measurements(load_usgs(usgs_zip, load_recipe("paper").labels, STUDY_NM), np.random.default_rng(0))


@pytest.mark.parametrize(
    ("network", "dense", "dropouts"),
    [("MLP_S", 4, 3), ("MLP_M", 9, 8), ("MLP_L", 13, 12), ("CNN1d", 3, 5), ("CNN2d", 3, 6)],
)
def test_the_layers_are_the_paper_s(network, dense, dropouts):
    recipe = Row(network, False, 1, "measurement", 23).recipe(FULL[network])
    layers = build(recipe.architecture, recipe.preprocessing, recipe.outputs.size, 0.2).layers
    kinds = [type(layer).__name__ for layer in layers]
    assert (kinds.count("Dense"), kinds.count("Dropout")) == (dense, dropouts)
    tabled = [
        (layer.output.shape[1:], layer.count_params())
        for layer, kind in zip(layers, kinds, strict=True)
        if kind not in ("Dropout", "Reshape", "UpSampling1D")
    ]
    assert network not in LAYERS or tabled == LAYERS[network]


def test_a_spectrum_is_drawn_as_one_unbroken_line():
    curve = -band_shapes(NM, np.array([2050.0]), np.array([20.0])).T
    image = draw_curves(curve, 432, 288).reshape(288, 432)
    assert (image.max(axis=0) == 1).all()
    assert (image[15:273].max(axis=1) == 1).all()
    assert image[:, 0].argmax() == 14
    assert np.average(np.arange(432), weights=image[273]) == pytest.approx(0.75 * 432, abs=1)


def test_the_splits_are_the_paper_s_and_ours(measurements):
    def splits(*row):
        return Row("MLP_S", True, 2, *row).splits(measurements, FULL["MLP_S"], 0)

    assert [(len(train), len(test)) for train, test in splits("measurement", 23)] == [(552, 138)] * 5
    assert [(len(train), len(test)) for train, test in splits("hold-out", 9, 20)] == [(135, 45)]
    assert [(len(train), len(test)) for train, test in splits("hold-out", 24)] == [(480, 240)]
    assert len({row.tobytes() for _, test in splits("measurement", 24) for row in test.reflectance}) == 720
    for learned, tested in splits("specimen", 24):
        assert set(learned.specimens).isdisjoint(tested.specimens)
        assert len(set(learned.labels)) == 24
    assert PRESETS["cpu"]["MLP_S"] == FULL["MLP_S"]


def test_the_peak_table_tells_two_bands_apart_until_the_error_passes_its_tolerance():
    def spectra(*centres_nm):
        return 0.7 - 0.2 * band_shapes(NM, np.array(centres_nm, float), np.array(30.0)).T

    table = PeakTable(NM, spectra(2199, 2201, 2214, 2216), np.array(["short", "short", "long", "long"]))
    assert table.table["short"][0, :2] == pytest.approx([2200, 7])
    assert table.name(spectra(2203, 2212, 2200 + 12)).tolist() == ["short", "long", "long"]


@pytest.mark.parametrize("name", BASELINES)
def test_each_baseline_names_clear_minerals(name):
    minerals = np.array(["alunite", "calcite", "gypsum", "kaolinite", "talc"])
    references = np.array([synthesise(mineral, NM) for mineral in minerals])
    seen = 0.7 * references + np.random.default_rng(0).normal(0, 5e-4, references.shape)
    assert BASELINES[name](NM, references, minerals).name(seen).tolist() == minerals.tolist()


def test_a_small_study_writes_its_tables_and_does_not_repeat_a_finished_row(usgs_zip, tmp_path, monkeypatch):
    monkeypatch.setattr(run, "rows_of", lambda network: rows_of(network)[:5])
    monkeypatch.setattr(run, "BASELINES", ["Slope match"])
    monkeypatch.setitem(PRESETS, "cpu", {"MLP_S": Effort(2, 32, copies=3, folds=1)})
    enter_with_usgs(tmp_path, monkeypatch, usgs_zip)
    others, folder, minerals = tmp_path / "build/validation", tmp_path / "build/study", ("gypsum", "talc", "topaz")
    others.mkdir(parents=True)
    columns, header = [NM, *(synthesise(name, NM) for name in minerals)], ",".join(["wavelength_nm", *minerals])
    np.savetxt(others / "spectra.csv", np.transpose(columns), "%.5f", ",", header=header, comments="")
    rows = [f"spectra.csv,{name},{name},{name}" for name in minerals]
    (others / "species.csv").write_text("\n".join(["file,spectrum,mineral,specimen", *rows]))
    (command,) = commands("docs/study.md")

    def study():
        train(f"{command} --preset cpu")
        return (folder / "study.md").read_text(encoding="utf-8")

    tables = study()
    result = json.loads(next((folder / "rows").glob("MLP_S-hull-type2-measurement*")).read_text())
    assert result["plain"][0] > 0.6
    assert result["other_specimens"] == 2
    assert f"| MLP_S | reduced | {100 * result['plain'][0]:.1f} |" in tables
    assert len(list(folder.glob("*.png"))) == 3
    monkeypatch.setattr(scores, "train_fold", None)
    monkeypatch.setattr(run, "draw_plots", lambda results: {})
    (folder / "study.md").unlink()
    assert study() == tables
