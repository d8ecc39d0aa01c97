"""Files that only their owner may read, and that a power cut leaves old or new."""

import json
import os
from pathlib import Path
from typing import Any

from handlens.errors import InputError
from handlens.files import whole_file

_FORMAT_VERSION = 1


def write_private(path: Path, content: bytes) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with whole_file(path) as unfinished:
        unfinished.touch(mode=0o600)
        unfinished.write_bytes(content)
    if os.name == "posix":  # Windows cannot open a folder
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def write_record(path: Path, fields: dict[str, Any]) -> None:
    write_private(path, json.dumps({"format_version": _FORMAT_VERSION} | fields, indent=1).encode())


def read_record(path: Path, *names: str) -> list[Any]:
    """Read a private JSON file, and return the values of the fields named."""
    try:
        record = json.loads(path.read_bytes())
        if record["format_version"] == _FORMAT_VERSION:
            return [record[name] for name in names]
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path} is damaged: delete it") from error
    raise InputError(f"{path} is from a later release of Handlens")
