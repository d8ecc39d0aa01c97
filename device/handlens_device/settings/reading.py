"""From TOML to `Settings`. A key that is not known, or a value of the wrong kind, is an error."""

import difflib
import math
import tomllib
from dataclasses import MISSING, fields, replace
from pathlib import Path
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from handlens.errors import InputError
from handlens.text import read_text
from handlens_device.settings.sections import Settings

_KINDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text in quotes"}


def read_settings(path: Path) -> Settings:
    """A relative data folder, bundle or table of indices is taken from the file's own folder."""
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
    kinds, sections = get_type_hints(Settings), {}
    for name, table in document.items():
        if not isinstance(table, dict):
            raise InputError(f"{name!r} is outside any section{_hint(name, [])}")
        if name not in kinds:
            raise InputError(f"there is no section {name!r}{_hint(name, list(kinds))}")
        try:
            sections[name] = _section(kinds[name], table)
        except InputError as error:
            raise InputError(f"[{name}] {error}") from error
    return Settings(**sections)


def _section(kind: Any, table: dict[str, Any]) -> Any:
    kinds = get_type_hints(kind)
    for key in table:
        if key not in kinds:
            raise InputError(f"has no key {key!r}{_hint(key, list(kinds))}")
    for field in fields(kind):
        if field.default is MISSING and field.name not in table:
            raise InputError(f"needs {field.name}")
    return kind(**{key: _value(kinds[key], value, key) for key, value in table.items()})


def _value(kind: Any, value: Any, key: str) -> Any:
    origin, parts = get_origin(kind), get_args(kind)
    if origin in (UnionType, Union):  # with None, which stands for a key that is left out
        return _value(parts[0], value, key)
    if origin is Literal:
        if value not in parts:
            raise InputError(f"{key} must be one of {', '.join(map(repr, parts))}, not {value!r}")
        return parts[parts.index(value)]
    if origin is tuple:
        any_length = parts[-1] is Ellipsis
        if not isinstance(value, list) or not (any_length or len(value) == len(parts)):
            raise InputError(f"{key} must be a list{'' if any_length else f' of {len(parts)}'} in [ ], not {value!r}")
        return tuple(_value(parts[0], item, key) for item in value)
    if kind is Path:
        return Path(_value(str, value, key))
    if kind is float and type(value) is int and abs(value) < 2**63:
        return float(value)
    if type(value) is not kind or (kind is float and not math.isfinite(value)):
        raise InputError(f"{key} must be {_KINDS[kind]}, not {value!r}")
    if kind is str and not value.isprintable():
        raise InputError(f"{key} must not hold control characters; write a backslash as \\\\")
    return value


def _hint(name: str, known: list[str]) -> str:
    for section, kind in get_type_hints(Settings).items():
        if name in get_type_hints(kind):
            return f"; it belongs under [{section}]"
    if nearest := difflib.get_close_matches(name.lower(), known, 1):
        return f"; did you mean {nearest[0]}?"
    return f"; choose from {', '.join(known)}" if known else ""
