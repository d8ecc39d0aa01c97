"""A bundle that is loaded and ready to run."""

import os
from functools import cache
from pathlib import Path

import handlens_models
from handlens.errors import BundleError
from handlens.inference.bundle import Bundle, read_bundle

DEFAULT_MODEL = "field"
_SHIPPED = Path(handlens_models.__file__).parent


class Model:
    def __init__(self, bundle: Bundle) -> None:
        from handlens.inference.runtime import Int8Network  # the tablet uses the core without a runtime

        self.bundle = bundle
        self.identity = f"{bundle.name}@{bundle.checksum[:12]}"
        self.network = Int8Network(bundle.network)
        if (self.network.input_size, self.network.output_size) != (bundle.preprocessing.size, bundle.outputs.size):
            raise BundleError("the network does not fit the bundle's preprocessing and class list")

    def __reduce__(self) -> tuple[type["Model"], tuple[Bundle]]:
        # Another process loads the network anew, as the runtime cannot be pickled.
        return Model, (self.bundle,)


def load_model(name_or_path: str | os.PathLike[str] | None = None) -> Model:
    """Load a shipped model by name, or a bundle by its path. A shipped model is loaded once."""
    if name_or_path is None or name_or_path in _shipped_names():
        return _shipped(name_or_path or DEFAULT_MODEL)
    if not Path(name_or_path).exists():
        raise BundleError(f"{name_or_path}: no such bundle; the shipped models are {', '.join(_shipped_names())}")
    return Model(read_bundle(name_or_path))


@cache
def _shipped_names() -> tuple[str, ...]:
    return tuple(sorted(path.stem for path in _SHIPPED.glob("*.bundle")))


@cache
def _shipped(name: str) -> Model:
    return Model(read_bundle(_SHIPPED / f"{name}.bundle"))
