"""A zip of a JSON manifest and one binary member, sealed by a checksum. It is data only, and is never unpacked."""

import hashlib
import json
import os
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, NamedTuple, TypeVar

from handlens.errors import BundleError
from handlens.files import whole_file

LARGEST_SEALED_BYTES = 32_000_000
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, OSError, RuntimeError, TypeError, ValueError)
Parsed = TypeVar("Parsed")


class Contents(NamedTuple):
    manifest: dict[str, Any]  # without its checksum
    payload: bytes
    checksum: str


@dataclass(frozen=True)
class SealedZip:
    """One kind of sealed zip. `kind` names it in errors, and `format_name` its versions."""

    kind: str
    format_name: str
    versions: range
    manifest_name: str
    payload_name: str
    largest_manifest_bytes: int
    version_first: bool = False  # a later version is named as such, even if it has no such payload
    other_damage: tuple[type[Exception], ...] = ()  # what else a faulty manifest makes its reader raise

    def write(self, path: Path, manifest: dict[str, Any], payload: bytes) -> None:
        """Write a file, whole or not at all."""
        text = json.dumps(manifest | {"sha256": checksum_of(manifest, payload)}, indent=1)
        with whole_file(path) as unfinished, zipfile.ZipFile(unfinished, "w") as archive:
            # A bare ZipInfo has a fixed date, so that the same content gives the same file.
            archive.writestr(zipfile.ZipInfo(self.manifest_name), text, zipfile.ZIP_DEFLATED)
            archive.writestr(zipfile.ZipInfo(self.payload_name), payload, zipfile.ZIP_DEFLATED)

    @contextmanager
    def unsealed(self, file: IO[bytes], path: str) -> Iterator[Contents]:
        """Check an open file's size, version and checksum. Damage, in the block too, is an error that names `path`."""
        damage: tuple[type[Exception], ...] = _DAMAGE + self.other_damage
        try:
            yield self._contents(file, path)
        except BundleError:
            raise
        except damage as error:
            raise BundleError(f"{path}: not a usable {self.kind}: {error}") from error

    def _contents(self, file: IO[bytes], path: str) -> Contents:
        _require_within(file.seek(0, os.SEEK_END), LARGEST_SEALED_BYTES, "it")
        with zipfile.ZipFile(file) as archive:
            manifest = json.loads(_read_member(archive, self.manifest_name, self.largest_manifest_bytes))
            if self.version_first:
                self._require_known(manifest["format_version"], path)
            payload = _read_member(archive, self.payload_name, LARGEST_SEALED_BYTES)
        self._require_known(manifest["format_version"], path)
        if (checksum := manifest.pop("sha256")) != checksum_of(manifest, payload):
            raise ValueError("its checksum does not match")
        return Contents(manifest, payload, checksum)

    def _require_known(self, version: object, path: str) -> None:
        if version not in self.versions:
            raise BundleError(f"{path}: {self.format_name} {version} needs a later release of Handlens")


def read_path(path: str | os.PathLike[str], parse: Callable[[IO[bytes], str], Parsed]) -> Parsed:
    """Open a file and parse it."""
    try:
        with Path(path).open("rb") as file:
            return parse(file, str(path))
    except OSError as error:
        raise BundleError(f"{path}: {error.strerror}") from error


def checksum_of(manifest: dict[str, Any], payload: bytes) -> str:
    """The SHA-256 of the payload and the manifest too: a changed class list would misname every scan."""
    return hashlib.sha256(json.dumps(manifest, sort_keys=True).encode() + payload).hexdigest()


def _read_member(archive: zipfile.ZipFile, name: str, largest_bytes: int) -> bytes:
    member = archive.getinfo(name)
    _require_within(member.file_size, largest_bytes, name)
    # zipfile bounds what deflate expands to, but only when asked for a number of bytes.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError(f"{name} is not compressed with deflate")
    with archive.open(member) as file:
        return file.read(member.file_size)


def _require_within(size_bytes: int, largest_bytes: int, what: str) -> None:
    if size_bytes > largest_bytes:
        raise ValueError(f"{what} is larger than the limit of {largest_bytes // 10**6} MB")
