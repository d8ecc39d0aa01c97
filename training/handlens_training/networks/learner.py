"""Training a Keras network on JAX, on a GPU where there is one, with a checkpoint after every epoch.

The examples go to the device once. Each step then picks its batch, and draws any images, on the device itself, so
that a GPU never waits for the host.
"""

import json
import time
import zipfile
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from tqdm import tqdm

from handlens.arrays import Floats, Ints
from handlens.errors import HandlensError
from handlens.files import whole_file
from handlens.inference.features import draw_curves
from handlens_training.networks.architectures import build, keras
from handlens_training.networks.history import Epoch, best_epoch
from handlens_training.networks.objective import inconsistency, loss_for, optimiser_for
from handlens_training.recipes.recipe import Recipe

Examples = tuple[Floats, Floats]  # features and targets
# Bounds the memory of a forward pass.
_INPUT_VALUES_PER_PASS = 500_000
_MOST_ROWS_PER_PASS = 144


def device_name() -> str:
    device = jax.devices()[0]
    return "CPU" if device.platform == "cpu" else f"{device.platform.upper()} ({device.device_kind})"


class Learner:
    def __init__(self, recipe: Recipe, seed: int) -> None:
        keras.backend.clear_session(free_memory=False)  # layers are numbered from 1 again, so that files repeat
        keras.utils.set_random_seed(seed)
        self.recipe, self._seed, settings = recipe, seed, recipe.optimiser
        self.network = build(recipe.architecture, recipe.preprocessing, recipe.outputs.size, settings.dropout)
        self.history: list[Epoch] = []
        self._loss = loss_for(recipe.outputs)
        self._optimiser = optimiser_for(settings, settings.epochs * recipe.examples // settings.batch_size)
        self._optimiser.build(self.network.trainable_variables)
        self._variables = (
            self.network.trainable_variables,
            self.network.non_trainable_variables,
            self._optimiser.variables,
        )
        self._best_weights: list[Floats] = []
        self._predict = jax.jit(partial(self._forward, training=False))

    @property
    def finished(self) -> bool:
        settings, done = self.recipe.optimiser, len(self.history)
        stalled = done and settings.patience and done - 1 - best_epoch(self.history) >= settings.patience
        return bool(done >= settings.epochs or stalled)

    def learn(self, draw: Callable[[], Examples], check: Examples, checkpoint: Path, title: str = "Training") -> None:
        """Train the network.

        Go on from the checkpoint, if there is one, to the very weights that an unbroken run would reach.
        """
        if checkpoint.exists():
            self._load(checkpoint)
        if self.finished:
            return
        started = time.perf_counter(), time.process_time()
        features, targets = jax.device_put(draw())
        settings, step = self.recipe.optimiser, jax.jit(self._step, donate_argnums=0)
        batch_size = settings.batch_size + settings.batch_size % settings.presses
        steps = -(-len(features) // batch_size)
        bar = tqdm(None, title, settings.epochs * steps, False, initial=len(self.history) * steps, disable=None)
        with bar:
            while not self.finished:
                order = self._order(len(features))
                state = [[variable.value for variable in part] for part in self._variables], jnp.zeros(2)
                for rows in np.resize(order.astype(np.int32), (steps, batch_size)):
                    state = step(state, features, targets, rows)
                    bar.update()
                for variable, value in zip(self._all_variables(), jax.tree.leaves(state[0]), strict=True):
                    variable.assign(value)
                marks = [*np.asarray(state[1]) / steps, *self._marks(check[1], self.logits(check[0]))]
                if not np.isfinite(marks).all():
                    raise HandlensError("training diverged: lower the recipe's learning_rate")
                now = time.perf_counter(), time.process_time()
                figures = [float(value) for value in (*marks, *np.subtract(now, started))]
                self.history.append(Epoch(*figures, device=device_name()))  # type: ignore[misc, arg-type]
                started = now
                self._keep_the_best()
                self._save(checkpoint)
                bar.set_postfix(epoch=len(self.history), loss=f"{marks[0]:.3f}", check_loss=f"{marks[2]:.3f}")

    def logits(self, features: Floats) -> Floats:
        rows = min(max(_INPUT_VALUES_PER_PASS // self.recipe.preprocessing.size, 1), _MOST_ROWS_PER_PASS)
        # Every pass has one shape, and so is compiled once.
        padded = np.resize(features.astype(np.float32), (-(-len(features) // rows), rows, features.shape[1]))
        weights, fixed = ([variable.value for variable in part] for part in self._variables[:2])
        return np.concatenate([self._predict(weights, fixed, batch)[0] for batch in padded])[: len(features)]

    def _order(self, count: int) -> Ints:
        """This epoch's order of the examples. Where consistency is trained, each pair of presses stays together."""
        together = self.recipe.optimiser.presses
        firsts = together * np.random.default_rng([self._seed, len(self.history)]).permutation(count // together)
        return np.add.outer(firsts, np.arange(together)).ravel()

    def _forward(self, weights: Any, fixed: Any, features: Any, training: bool) -> Any:
        inputs, shape = features.astype(jnp.float32), self.recipe.preprocessing
        if shape.image:
            inputs = draw_curves(inputs, *shape.image, jnp)
        return self.network.stateless_call(weights, fixed, inputs, training=training)

    def _marks(self, targets: Any, logits: Any) -> Any:
        """The mean loss, and how often the dominant class is right."""
        block = self.recipe.outputs.blocks["dominant"]
        right = logits[:, block].argmax(axis=1) == targets[:, block].argmax(axis=1)
        return jnp.array([self._loss(targets.astype(jnp.float32), logits).mean(), right.mean()])

    def _step(self, state: Any, features: Any, targets: Any, rows: Any) -> Any:
        (weights, fixed, momenta), totals = state

        def loss(weights: Any) -> Any:
            logits, new_fixed = self._forward(weights, fixed, features[rows], training=True)
            marks = self._marks(targets[rows], logits)
            weight = self.recipe.optimiser.consistency
            unlike = weight * inconsistency(self.recipe.outputs, logits).mean() if weight else 0
            return marks[0] + unlike, (marks, new_fixed)

        gradients, (marks, new_fixed) = jax.grad(loss, has_aux=True)(weights)
        weights, momenta = self._optimiser.stateless_apply(momenta, gradients, weights)
        return [weights, new_fixed, momenta], totals + marks

    def _keep_the_best(self) -> None:
        """Keep the weights of the best epoch, for a run that may stop early to end with."""
        if self.recipe.optimiser.patience and best_epoch(self.history) == len(self.history) - 1:
            self._best_weights = self.network.get_weights()
        if self._best_weights and self.finished:
            self.network.set_weights(self._best_weights)

    def _all_variables(self) -> list[Any]:
        return [variable for part in self._variables for variable in part]

    def _save(self, checkpoint: Path) -> None:
        arrays = self.network.get_weights()
        if not self.finished:
            arrays = [*map(np.asarray, self._all_variables()), *self._best_weights]
        checkpoint.parent.mkdir(parents=True, exist_ok=True)
        with whole_file(checkpoint) as unfinished, unfinished.open("wb") as file:
            np.savez(file, *arrays, history=json.dumps([asdict(epoch) for epoch in self.history]))

    def _load(self, checkpoint: Path) -> None:
        try:
            with checkpoint.open("rb") as file, np.load(file) as stored:
                self.history = [Epoch(**epoch) for epoch in json.loads(str(stored["history"]))]
                arrays = [stored[f"arr_{index}"] for index in range(len(stored.files) - 1)]
        except (EOFError, KeyError, ValueError, zipfile.BadZipFile) as error:
            raise HandlensError(f"{checkpoint} is damaged; delete it to start that run again") from error
        variables = self.network.weights if self.finished else self._all_variables()
        for variable, value in zip(variables, arrays, strict=False):
            variable.assign(value)
        self._best_weights = arrays[len(variables) :]
