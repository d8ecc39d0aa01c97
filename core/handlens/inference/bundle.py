"""The model bundle: a zip of `manifest.json` and `network.tflite`. It is data only, and is never unpacked."""

import os
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import IO, Any

from handlens.errors import BundleError
from handlens.inference.outputs import Outputs
from handlens.inference.preprocessing import Preprocessing
from handlens.inference.sealed_zip import SealedZip, read_path

# Version 1 lacks the outputs' families and ceilings, which then stay empty.
FORMAT_VERSION = 2
_ZIP = SealedZip(
    "model bundle",
    "bundle format",
    range(1, FORMAT_VERSION + 1),
    "manifest.json",
    "network.tflite",
    largest_manifest_bytes=2_000_000,
)


@dataclass(frozen=True)
class KnownSpectrum:
    """A synthetic spectrum on the model's grid, with the highest score that it got on the workstation."""

    material: str
    reflectance: list[float]
    mineral: str
    score: float

    def __post_init__(self) -> None:
        if not all(0 < value < 10 for value in self.reflectance) or not 0 <= self.score <= 1:
            raise ValueError("a test spectrum is out of range")


@dataclass(frozen=True)
class Bundle:
    name: str
    preprocessing: Preprocessing
    outputs: Outputs
    training: dict[str, Any]  # the recipe and its data, for the record
    figures: dict[str, float]
    network: bytes
    checksum: str = ""  # as read from the file
    tests: tuple[KnownSpectrum, ...] = ()

    def __post_init__(self) -> None:
        if not (isinstance(self.name, str) and 0 < len(self.name) <= 100 and self.name.isprintable()):
            raise BundleError("a model's name must be one line of 1 to 100 characters")

    def write(self, path: Path) -> None:
        fields = {name: value for name, value in asdict(self).items() if name not in ("network", "checksum")}
        fields["outputs"] = {name: value for name, value in fields["outputs"].items() if value != {}}
        # In the oldest format that holds it, so that a copy keeps its checksum.
        fields = {"format_version": FORMAT_VERSION if self.outputs.families or self.outputs.ceilings else 1} | fields
        _ZIP.write(path, fields, self.network)


def read_bundle(path: str | os.PathLike[str]) -> Bundle:
    return read_path(path, parse_bundle)


def parse_bundle(file: IO[bytes], path: str) -> Bundle:
    """Read and check a bundle from an open file, which `path` names in errors."""
    with _ZIP.unsealed(file, path) as (manifest, network, checksum):
        preprocessing, outputs = Preprocessing(**manifest["preprocessing"]), Outputs(**manifest["outputs"])
        name, training, figures = manifest["name"], manifest["training"], manifest["figures"]
        tests = tuple(KnownSpectrum(**test) for test in manifest["tests"])
        return Bundle(name, preprocessing, outputs, training, figures, network, checksum, tests)
