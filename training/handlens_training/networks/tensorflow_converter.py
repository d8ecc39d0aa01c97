"""The process that converts: `conversion.to_int8` writes a folder's name to it, and it answers with one line."""

import json
import os
import sys
from pathlib import Path

import numpy as np
import tensorflow as tf

from handlens.inference.preprocessing import Preprocessing
from handlens_training.networks.architectures import build


def convert(folder: Path) -> None:
    architecture, preprocessing, output_size = json.loads((folder / "shape.json").read_text())
    network = build(architecture, Preprocessing(**preprocessing), output_size, dropout=0)
    with np.load(folder / "arrays.npz") as arrays:
        samples, *weights = arrays.values()
    network.set_weights(weights)
    converter = tf.lite.TFLiteConverter.from_keras_model(network)
    converter.representative_dataset = lambda: ([sample] for sample in samples[:, None])
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS_INT8]
    converter.inference_input_type = tf.int8
    converter.inference_output_type = tf.int8
    (folder / "network.tflite").write_bytes(converter.convert())


def serve() -> None:
    """Convert networks on request until the input ends, so as never to outlive the training process."""
    with os.fdopen(os.dup(1), "w") as replies:
        os.dup2(2, 1)  # TensorFlow prints too
        for line in sys.stdin:
            try:
                convert(Path(json.loads(line)))
                print("done", file=replies, flush=True)
            except Exception as error:
                print(" ".join(repr(error).split())[:300], file=replies, flush=True)


if __name__ == "__main__":
    serve()
