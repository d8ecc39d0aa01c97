"""The model bundle: a zip of `manifest.json` and `network.tflite`. It is data only, and is never unpacked."""

import hashlib
import json
import os
import zipfile
import zlib
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import IO, Any

from handlens.errors import BundleError
from handlens.files import whole_file
from handlens.inference.outputs import Outputs
from handlens.inference.preprocessing import Preprocessing

# Version 1 lacks the outputs' families and ceilings, which then stay empty.
FORMAT_VERSION = 2
LARGEST_BUNDLE_BYTES = 32_000_000
_LARGEST_MANIFEST_BYTES = 2_000_000
_MANIFEST, _NETWORK = "manifest.json", "network.tflite"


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
        manifest = json.dumps(fields | {"sha256": checksum_of(fields, self.network)}, indent=1)
        with whole_file(path) as unfinished, zipfile.ZipFile(unfinished, "w") as archive:
            # A bare ZipInfo has a fixed date, so that the same model gives the same file.
            archive.writestr(zipfile.ZipInfo(_MANIFEST), manifest, zipfile.ZIP_DEFLATED)
            archive.writestr(zipfile.ZipInfo(_NETWORK), self.network, zipfile.ZIP_DEFLATED)


def read_bundle(path: str | os.PathLike[str]) -> Bundle:
    try:
        with Path(path).open("rb") as file:
            return parse_bundle(file, str(path))
    except OSError as error:
        raise BundleError(f"{path}: {error.strerror}") from error


def parse_bundle(file: IO[bytes], path: str) -> Bundle:
    """Read and check a bundle from an open file, which `path` names in errors."""
    try:
        require_within(file.seek(0, os.SEEK_END), LARGEST_BUNDLE_BYTES, "it")
        with zipfile.ZipFile(file) as archive:
            manifest = json.loads(read_member(archive, _MANIFEST, _LARGEST_MANIFEST_BYTES))
            network = read_member(archive, _NETWORK, LARGEST_BUNDLE_BYTES)
        if manifest["format_version"] not in range(1, FORMAT_VERSION + 1):
            raise BundleError(f"{path}: bundle format {manifest['format_version']} needs a later release of Handlens")
        if (checksum := manifest.pop("sha256")) != checksum_of(manifest, network):
            raise ValueError("its checksum does not match")
        preprocessing, outputs = Preprocessing(**manifest["preprocessing"]), Outputs(**manifest["outputs"])
        name, training, figures = manifest["name"], manifest["training"], manifest["figures"]
        tests = tuple(KnownSpectrum(**test) for test in manifest["tests"])
        return Bundle(name, preprocessing, outputs, training, figures, network, checksum, tests)
    except BundleError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, OSError, RuntimeError, TypeError, ValueError) as error:
        raise BundleError(f"{path}: not a usable model bundle: {error}") from error


def read_member(archive: zipfile.ZipFile, name: str, largest_bytes: int) -> bytes:
    member = archive.getinfo(name)
    require_within(member.file_size, largest_bytes, name)
    # zipfile bounds what deflate expands to, but only when asked for a number of bytes.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError(f"{name} is not compressed with deflate")
    with archive.open(member) as file:
        return file.read(member.file_size)


def require_within(size_bytes: int, largest_bytes: int, what: str) -> None:
    if size_bytes > largest_bytes:
        raise ValueError(f"{what} is larger than the limit of {largest_bytes // 10**6} MB")


def checksum_of(manifest: dict[str, Any], network: bytes) -> str:
    """The SHA-256 of the network and the manifest too: a changed class list would misname every scan."""
    return hashlib.sha256(json.dumps(manifest, sort_keys=True).encode() + network).hexdigest()
