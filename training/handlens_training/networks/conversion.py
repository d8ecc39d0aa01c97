"""From a Keras network to a full-int8 TFLite one, and how closely the two agree."""

import atexit
import json
import os
import subprocess
import sys
import tempfile
from contextlib import suppress
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from handlens.arrays import Floats, Ints
from handlens.errors import HandlensError
from handlens.inference.features import draw_curves
from handlens.inference.outputs import NO_MINERAL, Outputs
from handlens.inference.preprocessing import Preprocessing
from handlens.inference.runtime import Int8Network
from handlens_training.networks.learner import Examples, Learner
from handlens_training.networks.rounding import with_agreed_rounding

# Spectra unlike any in training can drive a layer further than these did.
_HEADROOM = 1.15


@cache
def converter() -> "subprocess.Popen[str]":
    """Start the converter in a process of its own: Keras cannot change to the TensorFlow backend once imported."""
    # -P, or a user's script in the current folder could hide a library.
    command = [sys.executable, "-P", "-m", "handlens_training.networks.tensorflow_converter"]
    # JAX holds the GPU's memory.
    off_the_gpu = {"CUDA_VISIBLE_DEVICES": "", "JAX_PLATFORMS": "cpu"}
    # From the JAX backend it converts too, but rounds each layer three times.
    environment = os.environ | off_the_gpu | dict.fromkeys(("KERAS_BACKEND", "HANDLENS_KERAS_BACKEND"), "tensorflow")
    pipe = subprocess.PIPE
    process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=environment, text=True)
    atexit.register(process.communicate)
    atexit.register(process.kill)
    return process


def to_int8(learner: Learner, features: Floats) -> bytes:
    recipe, process = learner.recipe, converter()
    assert process.stdin is not None
    assert process.stdout is not None
    samples = _extreme_inputs(learner.network, _inputs(features, recipe.preprocessing))
    with tempfile.TemporaryDirectory() as name:
        shape = recipe.architecture, asdict(recipe.preprocessing), recipe.outputs.size
        Path(name, "shape.json").write_text(json.dumps(shape))
        np.savez(Path(name, "arrays.npz"), samples, *learner.network.get_weights())
        with suppress(BrokenPipeError):
            print(json.dumps(name), file=process.stdin, flush=True)
        if (reply := process.stdout.readline().strip()) != "done":
            raise HandlensError(f"the conversion to int8 failed: {reply or 'TensorFlow stopped; does it import?'}")
        return with_agreed_rounding(Path(name, "network.tflite").read_bytes())


def compare(learner: Learner, flatbuffer: bytes, examples: Examples) -> dict[str, float]:
    """Compare logits as well as winners, since a clipped network still picks the same class."""
    (features, targets), outputs, int8 = examples, learner.recipe.outputs, Int8Network(flatbuffer)
    exact, rounded = learner.logits(features), int8.logits(_inputs(features, learner.recipe.preprocessing))
    lowest, highest = int8.logit_range
    error_steps = np.abs(exact - rounded) / int8.logit_step
    block = outputs.blocks["dominant"]
    truth = targets[:, block].argmax(axis=1)
    return {
        "float.accuracy": float(np.mean(exact[:, block].argmax(axis=1) == truth)),
        "int8.accuracy": float(np.mean(rounded[:, block].argmax(axis=1) == truth)),
        "int8.top_class_agreement": float(np.mean(_top_class(outputs, exact) == _top_class(outputs, rounded))),
        "int8.logits_clipped": float(np.mean((exact < lowest) | (exact > highest))),
        "int8.logit_step": float(int8.logit_step),
        "int8.mean_logit_error_steps": float(error_steps.mean()),
        "int8.worst_logit_error_steps": float(error_steps.max()),
    }


def _inputs(features: Floats, shape: Preprocessing) -> Floats:
    values = features.astype(np.float32)
    return draw_curves(values, *shape.image) if shape.image else values


def _extreme_inputs(network: Any, inputs: Floats) -> Floats:
    """The inputs that reach furthest, since the converter takes each tensor's range from its samples."""
    rows, values = set(), inputs
    for layer in [np.asarray, *network.layers]:
        values = np.asarray(layer(values))
        rows |= {int(values.argmax()) // values[0].size, int(values.argmin()) // values[0].size}
    extremes = inputs[sorted(rows)]
    return np.vstack([extremes, extremes * _HEADROOM]).astype(np.float32)


def _top_class(outputs: Outputs, logits: Floats) -> Ints:
    chances = outputs.chances(logits)
    top: Ints = np.hstack([outputs.scores(chances), chances.dominant[:, -len(NO_MINERAL) :]]).argmax(axis=1)
    return top
