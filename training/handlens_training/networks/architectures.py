"""The paper's six networks. Each takes a flat input and ends in logits: an int8 softmax rounds runners-up to zero."""

import os
from functools import partial
from typing import Any

# Whatever backend the user's other work prefers. Only the converter asks for another.
os.environ.update(KERAS_BACKEND=os.environ.get("HANDLENS_KERAS_BACKEND", "jax"))
# Keras loads TensorFlow wherever it is installed, which then chatters.
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")

import jax
import jax.numpy as jnp
import keras as keras
import numpy as np

from handlens.inference.preprocessing import Preprocessing

# The paper gives only the depths of MLP_M and MLP_L. They repeat MLP_S's layer of 512.
_HIDDEN_UNITS = {"mlp_s": (512, 512, 256), "mlp_m": (512,) * 7 + (256,), "mlp_l": (512,) * 11 + (256,)}
_UNITS_AFTER_CONVOLUTIONS = (64, 32)
_COLOURS = 3


def build(architecture: str, preprocessing: Preprocessing, output_size: int, dropout: float) -> Any:
    layers = [keras.Input((preprocessing.size,))]
    if architecture == "cnn1d":
        layers += [keras.layers.Reshape((1, preprocessing.size, 1))]
        layers += _convolutions((32, 64, 128), (1, 3), (1, 2), dropout)
    elif preprocessing.image:
        # The paper's images are in colour. Ours are grey, and are repeated to keep its first layer's shape.
        layers += [keras.layers.Reshape((preprocessing.size, 1)), keras.layers.UpSampling1D(_COLOURS)]
        layers += [keras.layers.Reshape((*reversed(preprocessing.image), _COLOURS))]
        layers += _convolutions((32, 64, 128, 128), (3, 3), (3, 3), dropout)
    for units in _HIDDEN_UNITS.get(architecture, _UNITS_AFTER_CONVOLUTIONS):
        layers += [keras.layers.Dense(units, activation="relu"), keras.layers.Dropout(dropout)]
    return keras.Sequential([*layers, keras.layers.Dense(output_size)])


def _convolutions(
    filters: tuple[int, ...], kernel: tuple[int, int], pool: tuple[int, int], dropout: float
) -> list[Any]:
    layers = []
    for count in filters:
        layers += [keras.layers.Conv2D(count, kernel, activation="relu")]
        layers += [_Pooling(pool), keras.layers.Dropout(dropout)]
    return [*layers, keras.layers.Flatten()]


class _Pooling(keras.layers.MaxPooling2D):  # type: ignore[misc]
    def call(self, inputs: Any, training: bool = False) -> Any:
        return _largest(inputs, tuple(self.pool_size)) if training else super().call(inputs)


@partial(jax.custom_vjp, nondiff_argnums=(1,))
def _largest(values: Any, pool: tuple[int, int]) -> Any:
    """Max pooling, with a gradient of its own: on a CPU, XLA's makes a whole step three times slower."""
    return jax.lax.reduce_window(values, -jnp.inf, jax.lax.max, (1, *pool, 1), (1, *pool, 1), "VALID")


def _largest_gradient(pool: tuple[int, int], saved: Any, gradient: Any) -> Any:
    """The gradient of max pooling. Equal values, as in a blank part of an image, share their cell's gradient."""
    (values, largest), (down, across) = saved, pool
    count, height, width, filters = largest.shape
    cells = values[:, : height * down, : width * across].reshape(count, height, down, width, across, filters)
    ties = sum((cells[:, :, row, :, column] == largest).astype(values.dtype) for row, column in np.ndindex(pool))
    spread = jnp.where(cells == largest[:, :, None, :, None], (gradient / ties)[:, :, None, :, None], 0)
    left_over = (0, 0), (0, values.shape[1] - height * down), (0, values.shape[2] - width * across), (0, 0)
    return (jnp.pad(spread.reshape(count, height * down, width * across, filters), left_over),)


_largest.defvjp(lambda values, pool: (largest := _largest(values, pool), (values, largest)), _largest_gradient)
