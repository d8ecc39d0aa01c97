"""A bundle's own test spectra: what the workstation made of them, for a handheld to reproduce before it switches."""

from dataclasses import replace

import numpy as np

from handlens.arrays import Floats
from handlens.errors import BundleError
from handlens.inference.bundle import Bundle, KnownSpectrum
from handlens.inference.model import Model
from handlens.simulation.band_table import materials, synthesise

_MOST_SPECTRA = 12
# An input that rounds otherwise on this processor can move a logit by a step, and a chance by up to 0.03.
_SCORE_TOLERANCE = 0.08


def with_test_spectra(bundle: Bundle) -> Bundle:
    """Add test spectra to a bundle, from the band table so that no measured spectrum travels with a model."""
    known = [name for name in materials() if name in bundle.outputs.minerals] or materials()
    names = known[:: -(-len(known) // _MOST_SPECTRA)]
    spectra = np.array([synthesise(name, bundle.preprocessing.grid_nm) for name in names]).round(5)
    tests = [
        KnownSpectrum(name, spectrum.tolist(), bundle.outputs.minerals[scores.argmax()], round(float(scores.max()), 4))
        for name, spectrum, scores in zip(names, spectra, _scores(Model(bundle), spectra), strict=True)
    ]
    return replace(bundle, tests=tuple(tests))


def run_test_spectra(model: Model) -> None:
    """Raise BundleError unless this computer gives each test spectrum the score that the bundle records."""
    bundle, minerals = model.bundle, list(model.bundle.outputs.minerals)
    if not bundle.tests:
        raise BundleError("the bundle has no test spectra")
    if len(bundle.tests) > _MOST_SPECTRA:
        raise BundleError(f"the bundle has more than {_MOST_SPECTRA} test spectra")
    for test in bundle.tests:
        if len(test.reflectance) != len(bundle.preprocessing.grid_nm) or test.mineral not in minerals:
            raise BundleError(f"the test spectrum of {test.material} does not fit the bundle")
        score = _scores(model, np.array([test.reflectance]))[0, minerals.index(test.mineral)]
        if not abs(score - test.score) <= _SCORE_TOLERANCE:
            raise BundleError(
                f"the model fails its own test spectrum of {test.material}: "
                f"{test.mineral} scores {score:.2f} here, and {test.score:.2f} where it was trained"
            )


def _scores(model: Model, spectra: Floats) -> Floats:
    preprocessing, outputs = model.bundle.preprocessing, model.bundle.outputs
    plan = preprocessing.plan(preprocessing.grid_nm)
    assert plan is not None  # a model's own grid covers what it needs
    return outputs.scores(outputs.chances(model.network.logits(plan.inputs(plan.resample(spectra)))))
