"""Handlens: read spectra and name their minerals.

spectra = handlens.read("chips.csv")
answers = handlens.identify(spectra)
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from handlens.errors import BundleError, HandlensError, InputError

if TYPE_CHECKING:
    from handlens.api import identify
    from handlens.formats import read
    from handlens.formats.index_table import read_indices
    from handlens.grades.file import read_grades
    from handlens.holes.scan import find_boundaries
    from handlens.identification.alteration import read_rules
    from handlens.identification.answer import Answer, Answers
    from handlens.identification.findings import Mineral
    from handlens.inference.model import load_model
    from handlens.spectra.collection import Spectra
    from handlens.spectra.hull import hull_quotient

__all__ = [
    "Answer",
    "Answers",
    "BundleError",
    "HandlensError",
    "InputError",
    "Mineral",
    "Spectra",
    "find_boundaries",
    "hull_quotient",
    "identify",
    "load_model",
    "read",
    "read_grades",
    "read_indices",
    "read_rules",
]
# Imported on first use: scipy takes a third of a second, which `handlens --help` should not wait for.
_HOMES = {
    "Answer": "identification.answer",
    "Answers": "identification.answer",
    "Mineral": "identification.findings",
    "Spectra": "spectra.collection",
    "find_boundaries": "holes.scan",
    "hull_quotient": "spectra.hull",
    "identify": "api",
    "load_model": "inference.model",
    "read": "formats",
    "read_grades": "grades.file",
    "read_indices": "formats.index_table",
    "read_rules": "identification.alteration",
}

if not TYPE_CHECKING:

    def __dir__() -> list[str]:
        return __all__

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'handlens' has no attribute {name!r}")
        return globals().setdefault(name, getattr(import_module(f"handlens.{_HOMES[name]}"), name))
