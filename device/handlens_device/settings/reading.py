"""From TOML to `Settings`. A key that is not known, or a value of the wrong kind, is an error."""

import tomllib
from dataclasses import is_dataclass, replace
from pathlib import Path
from typing import get_type_hints

from handlens.errors import InputError
from handlens.text import read_text
from handlens.validation import spelling_hint, structure
from handlens_device.settings.sections import Settings

_KEYS = {name: get_type_hints(kind) for name, kind in get_type_hints(Settings).items() if is_dataclass(kind)}


def read_settings(path: Path) -> Settings:
    """Read and check a settings file.

    A relative data folder, bundle or table of indices is taken from the file's own folder.
    """
    if not path.exists():
        raise InputError(f"{path}: there is no settings file; `handlens settings` prints one to start from")
    try:
        settings = parse_settings(read_text(path))
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    folder, model = path.absolute().parent, settings.identification.model
    if model and (folder / model).is_file():
        settings = replace(settings, identification=replace(settings.identification, model=str(folder / model)))
    if table := settings.identification.indices:
        settings = replace(settings, identification=replace(settings.identification, indices=folder / table))
    return replace(settings, storage=replace(settings.storage, data_folder=folder / settings.storage.data_folder))


def parse_settings(text: str) -> Settings:
    try:
        document = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"this is not valid TOML: {error}") from error
    for name, table in document.items():
        if not isinstance(table, dict):
            raise InputError(f"{name!r} is outside any section{_home_of(name)}")
        if name == "plugin":
            continue
        if name not in _KEYS:
            raise InputError(f"there is no section {name!r}; {spelling_hint(name, [*_KEYS, 'plugin'])}")
        for key in table:
            if key not in _KEYS[name] and _home_of(key):
                raise InputError(f"[{name}] has no key {key!r}{_home_of(key)}")
    return structure(document, Settings)


def _home_of(key: str) -> str:
    """The end of a message that says which section has this key, if any has."""
    return next((f"; it belongs under [{section}]" for section, keys in _KEYS.items() if key in keys), "")
