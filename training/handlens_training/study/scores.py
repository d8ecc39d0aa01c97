"""Training and scoring each row, and the classical methods on the same folds. A finished row is never run again."""

import json
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np

from handlens.arrays import Floats
from handlens.files import whole_file
from handlens_training.evaluation.baselines import BASELINES
from handlens_training.evaluation.measures import WAVELENGTH_ERRORS_NM, measure
from handlens_training.examples.paper import features_of
from handlens_training.library import Library, library_of, specimen_weights
from handlens_training.networks.history import Epoch, fingerprint
from handlens_training.networks.learner import Learner, device_name
from handlens_training.own.labelled import Labelled
from handlens_training.recipes.recipe import Recipe
from handlens_training.study.folds import augmented, shifted, train_fold
from handlens_training.study.measurements import STUDY_NM
from handlens_training.study.results import Result
from handlens_training.study.rows import FULL, Effort, Row

Naming = Callable[[Floats], list[str]]  # from reflectance on the recipe's grid


@dataclass(frozen=True, eq=False)
class Study:
    measurements: Library
    other_laboratories: Sequence[Labelled]
    seed: int
    folder: Path

    def network_result(self, row: Row, effort: Effort) -> Result:
        recipe = row.recipe(effort)
        return self._remembered(row, effort, recipe, lambda: self._network(row, effort, recipe))

    def baseline_result(self, name: str, split: str) -> Result:
        """Score a classical matcher on the folds and range of the networks with the hull quotient."""
        row, effort = Row("MLP_S", True, 2, split, 24), FULL["MLP_S"]
        recipe = row.recipe(effort)

        def score() -> Result:
            grid_nm, folds, started = recipe.preprocessing.grid_nm, [], time.process_time()
            for train, test in row.splits(self.measurements, effort, self.seed):
                baseline = BASELINES[name](grid_nm, shifted(train, grid_nm, 0), train.labels)
                folds.append((test, lambda spectra, baseline=baseline: baseline.name(spectra).tolist()))
            return self._scores(row, recipe, folds) | {"cpu_s": time.process_time() - started}

        return self._remembered(replace(row, network=name), effort, recipe, score)

    def _remembered(self, row: Row, effort: Effort, recipe: Recipe, score: Callable[[], Result]) -> Result:
        data = self.measurements + self._others(row, recipe, STUDY_NM)
        path = self.folder / "rows" / f"{row.name}-{fingerprint(data, recipe, effort, self.seed)}.json"
        if not path.exists():
            result = {"row": asdict(row), "effort": asdict(effort), "device": device_name()} | score()
            path.parent.mkdir(parents=True, exist_ok=True)
            with whole_file(path) as unfinished:
                unfinished.write_text(json.dumps(result), encoding="utf-8")
        remembered: Result = json.loads(path.read_text(encoding="utf-8"))
        return remembered

    def _network(self, row: Row, effort: Effort, recipe: Recipe) -> Result:
        splits = row.splits(self.measurements, effort, self.seed)
        learners = [train_fold(recipe, *split, effort.copies, self.seed, self.folder / "folds") for split in splits]
        started = time.perf_counter(), time.process_time()
        tests = [test for _, test in splits]
        result = self._scores(row, recipe, [(t, _naming(learner)) for t, learner in zip(tests, learners, strict=True)])
        truth, answers, rng = [], [], np.random.default_rng([self.seed, 1])
        for test, learner in zip(tests, learners, strict=True):
            truth += np.tile(test.labels, effort.copies).tolist()
            answers += _names(learner, augmented(test, recipe, effort.copies, rng)[0])
        epochs: list[Epoch] = [epoch for learner in learners for epoch in learner.history]
        return result | {
            "augmented": measure(truth, answers),
            "parameters": learners[0].network.count_params(),
            "histories": [[asdict(epoch) for epoch in learner.history] for learner in learners],
            "device": ", ".join(sorted({epoch.device for epoch in epochs})),
            "wall_s": sum(epoch.wall_s for epoch in epochs) + time.perf_counter() - started[0],
            "cpu_s": sum(epoch.cpu_s for epoch in epochs) + time.process_time() - started[1],
        }

    def _scores(self, row: Row, recipe: Recipe, folds: Sequence[tuple[Library, Naming]]) -> Result:
        """Score the folds' answers.

        The folds' answers are pooled: a fold by specimen lacks most minerals, and has no precision of its own.
        """
        grid_nm, truth = recipe.preprocessing.grid_nm, [label for test, _ in folds for label in test.labels.tolist()]
        answers = [
            [name for test, naming in folds for name in naming(shifted(test, grid_nm, error_nm))]
            for error_nm in (WAVELENGTH_ERRORS_NM if row.hull and row.split != "hold-out" else (0,))
        ]
        result: Result = {
            "truth": truth,
            "answers": answers[0],
            "specimens": len({specimen for test, _ in folds for specimen in test.specimens}),
            "plain": measure(truth, answers[0]),
            "by_wavelength_error": [measure(truth, names).accuracy for names in answers],
        }
        if len(others := self._others(row, recipe, grid_nm)):
            names = [name for _, naming in folds for name in naming(others.reflectance)]
            weights = np.tile(specimen_weights(others.specimens.tolist()), len(folds))
            result["other_laboratories"] = measure(others.labels.tolist() * len(folds), names, weights)
            result["other_specimens"] = len(set(others.specimens))
        return result

    def _others(self, row: Row, recipe: Recipe, grid_nm: Floats) -> Library:
        """Other laboratories' spectra of the row's minerals that cover its range. They test the paper's own split."""
        rows = [
            (s.title, s.labels[0], s.specimen, np.interp(grid_nm, s.wavelength_nm[kept], s.reflectance[kept]))
            for s in (self.other_laboratories if row.split == "measurement" else ())
            if len(s.labels) == 1
            and s.labels[0] in recipe.minerals
            and recipe.preprocessing.plan(s.wavelength_nm[kept := s.reflectance > 0])
        ]
        return library_of(rows, grid_nm)


def _naming(learner: Learner) -> Naming:
    return lambda spectra: _names(learner, features_of(spectra, learner.recipe.preprocessing))


def _names(learner: Learner, features: Floats) -> list[str]:
    labels = learner.recipe.labels
    return [labels[best] for best in learner.logits(features).argmax(axis=1)]
