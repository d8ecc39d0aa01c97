"""A campaign's folder, and `units.json` in it, which remembers the units and what was last written there."""

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from handlens.errors import InputError
from handlens.files import whole_text_file
from handlens.holes.units import KnownUnit
from handlens.holes.units.prints import GRID_NM
from handlens.holes.units.unit import code_of
from handlens.text import read_text

REGISTER_NAME = "units.json"
FORMAT_VERSION = 1


@dataclass(frozen=True)
class Register:
    units: list[KnownUnit] = field(default_factory=list)
    checksums: dict[str, str] = field(default_factory=dict)  # of the files beside it, by name

    def is_as_written(self, file: Path) -> bool:
        """Whether a file is an earlier run's that nobody has changed since, so that replacing it loses nothing."""
        return file.name in self.checksums and file.is_file() and self.checksums[file.name] == _checksum(file)


def read_register(file: Path) -> Register:
    try:
        saved = json.loads(read_text(file))
        if saved["format"] > FORMAT_VERSION:
            raise InputError("its units are from a later release of Handlens")
        units = [
            KnownUnit(
                np.array(one["examples"], np.float32).reshape(-1, GRID_NM.size),
                frozenset(one["domains"]),
                str(one["name"]),
            )
            for one in saved["units"]
        ]
        return Register(units, dict(saved["files"]))
    except InputError as error:
        raise InputError(f"{file}: {error}") from error
    except (KeyError, TypeError, ValueError, RecursionError) as error:
        raise InputError(f"{file} is damaged, or is not a campaign's units; remove it to start afresh") from error


def write_folder(
    folder: Path, writers: Mapping[str, Callable[[Path], None]], units: Sequence[KnownUnit], earlier: Register
) -> None:
    """Write each file and then the register, and remove what an earlier run wrote and this one has no use for."""
    checksums = dict(earlier.checksums)
    try:
        for name, write in writers.items():
            write(folder / name)
            checksums[name] = _checksum(folder / name)
        for file in list(folder.iterdir()):
            if file.name not in writers and earlier.is_as_written(file):
                file.unlink()
    finally:
        # Even after a failure, as the files that were written have these units' codes.
        _write_register(folder / REGISTER_NAME, units, checksums)


def _write_register(file: Path, units: Sequence[KnownUnit], checksums: dict[str, str]) -> None:
    saved = [
        {
            "code": code_of(number),
            "name": unit.name,
            "domains": sorted(unit.digests),
            "examples": np.where(np.isnan(unit.examples), None, unit.examples.astype(float).round(4)).tolist(),  # type: ignore[call-overload]
        }
        for number, unit in enumerate(units)
    ]
    with whole_text_file(file) as stream:
        json.dump({"format": FORMAT_VERSION, "files": checksums, "units": saved}, stream)


def _checksum(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
