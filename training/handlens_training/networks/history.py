"""What each epoch of a run achieved, and the name under which a run is resumed."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version

from handlens_training.library import Library

# Part of every fingerprint, so that files of another layout are never read.
FORMAT_VERSION = 1


@dataclass(frozen=True)
class Epoch:
    """One epoch's figures.

    `check_` figures are on examples that are not trained on. Times include making the examples.
    """

    loss: float
    accuracy: float
    check_loss: float
    check_accuracy: float
    wall_s: float
    cpu_s: float
    device: str


def best_epoch(history: Sequence[Epoch]) -> int:
    return min(range(len(history)), key=lambda index: history[index].check_loss)


def fingerprint(library: Library, *settings: object) -> str:
    """A name for a run's checkpoint.

    Any change of data, settings or release gives another name, so that a run never resumes from a different one.
    """
    names = FORMAT_VERSION, version("handlens"), settings, library.labels.tolist(), library.specimens.tolist()
    return hashlib.sha256(repr(names).encode() + library.reflectance.tobytes()).hexdigest()[:16]
