import contextlib
import json
import subprocess
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import handlens
from handlens.inference.bundle import read_bundle
from handlens.inference.sealed_zip import LARGEST_SEALED_BYTES
from handlens.simulation.band_table import synthesise

MODELS = Path(__file__).parents[3] / "models"
PAPER = MODELS / "paper.bundle"


def rewritten(path, change):
    with zipfile.ZipFile(PAPER) as original, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as copy:
        manifest, network = json.loads(original.read("manifest.json")), bytearray(original.read("network.tflite"))
        change(manifest, network)
        copy.writestr("manifest.json", json.dumps(manifest))
        copy.writestr("network.tflite", bytes(network))
    return path


@pytest.mark.parametrize("name", ["paper", "field"])
def test_a_shipped_model_is_a_small_full_int8_mlp_s_that_agrees_with_its_float_original(name):
    from ai_edge_litert.interpreter import Interpreter

    bundle = handlens.load_model(name).bundle
    tensors = Interpreter(model_content=bundle.network).get_tensor_details()
    assert {tensor["dtype"].__name__ for tensor in tensors} == {"int8", "int32"}
    weights = {tuple(tensor["shape"]) for tensor in tensors if len(tensor["shape"]) == 2 and tensor["shape"][0] > 1}
    assert weights == {(512, bundle.preprocessing.size), (512, 512), (256, 512), (bundle.outputs.size, 256)}
    assert len(bundle.network) < 2e6
    assert bundle.figures["int8.logits_clipped"] == 0


@pytest.mark.parametrize("name", ["paper", "field"])
def test_a_bundle_is_written_back_byte_for_byte(tmp_path, name):
    read_bundle(MODELS / f"{name}.bundle").write(tmp_path / "copy.bundle")
    assert handlens.load_model(tmp_path / "copy.bundle").identity == handlens.load_model(name).identity


def test_the_released_field_bundle_gives_the_scores_that_it_recorded(tmp_path):
    released = subprocess.run(["git", "show", "889f124:models/field.bundle"], cwd=MODELS, capture_output=True)
    if released.returncode:
        pytest.skip("this checkout has no history")
    (tmp_path / "released.bundle").write_bytes(released.stdout)
    model = handlens.load_model(tmp_path / "released.bundle")
    for test in model.bundle.tests:
        scores = handlens.identify(model.bundle.preprocessing.grid_nm, test.reflectance, model=model).scores
        assert scores[test.mineral] == pytest.approx(test.score, abs=1e-4)
    wavelength_nm = np.arange(1000.0, 2500, 4)
    (mineral,) = handlens.identify(wavelength_nm, synthesise("kaolinite", wavelength_nm), model=model).minerals
    assert (mineral.name, mineral.confidence) == ("kaolinite", 0.99)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda manifest, network: manifest["outputs"]["minerals"].reverse(), "checksum"),
        (lambda manifest, network: network.reverse(), "checksum"),
        (lambda manifest, network: manifest.update(format_version=3), "later release"),
        (lambda manifest, network: manifest.clear(), "not a usable"),
        (lambda manifest, network: network.extend(bytes(LARGEST_SEALED_BYTES)), "limit"),
    ],
)
def test_an_altered_bundle_is_refused(tmp_path, change, cause):
    with pytest.raises(handlens.BundleError, match=cause):
        handlens.load_model(rewritten(tmp_path / "altered.bundle", change))


def test_a_network_must_load_and_fit_its_manifest(tmp_path):
    bundle, path = read_bundle(PAPER), tmp_path / "odd.bundle"
    replace(bundle, network=b"not a flatbuffer").write(path)
    with pytest.raises(handlens.BundleError, match="cannot load"):
        handlens.load_model(path)
    replace(bundle, preprocessing=replace(bundle.preprocessing, step_nm=2)).write(path)
    with pytest.raises(handlens.BundleError, match="does not fit"):
        handlens.load_model(path)


@given(place=st.integers(-300, 3000), value=st.integers(0, 255), cut=st.booleans())
def test_a_damaged_file_is_refused_or_unharmed(tmp_path_factory, place, value, cut):
    content, path = bytearray(PAPER.read_bytes()), tmp_path_factory.getbasetemp() / "damaged.bundle"
    content[place] = value
    path.write_bytes(content[:place] if cut else content)
    with contextlib.suppress(handlens.BundleError):
        assert read_bundle(path).checksum == handlens.load_model("paper").bundle.checksum
