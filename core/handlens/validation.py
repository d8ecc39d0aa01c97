"""Turning the tables of a TOML or JSON document into dataclasses, with cattrs made strict.

A field's annotation is its rule. `Annotated` adds checks: functions that raise ValueError with the rest of a sentence.
"""

import difflib
import sys
from collections.abc import Callable, Collection
from dataclasses import MISSING, fields, is_dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar, get_args, get_origin

from cattrs import ClassValidationError, Converter
from cattrs.gen import make_dict_structure_fn, override

from handlens.errors import InputError

T = TypeVar("T")
_KINDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text in quotes"}


class _WrongValueError(ValueError):
    """A fault in one value, as opposed to a table. Its message follows the name of the key."""


def structure(table: object, kind: type[T], name: str = "", *, ignore_unknown: bool = False) -> T:
    """Build the dataclass `kind` from a table, or raise InputError with the key and the cause in one line.

    `name` is what the message calls the table. A table within it is called by its key, in brackets.
    """
    try:
        return (_TOLERANT if ignore_unknown else _STRICT).structure(table, kind)
    except (ClassValidationError, ValueError) as raised:
        error: Exception = raised
    keys = []
    while isinstance(error, ClassValidationError):
        of_keys, of_table = error.group_exceptions()
        keys += [note.name.removesuffix("_") for _, note in of_keys[:1]]
        error = of_keys[0][0] if of_keys else of_table[0]
    key = keys.pop() if keys and isinstance(error, _WrongValueError) else ""
    words = f"[{'.'.join(keys)}]" if keys else name, key, str(error)
    raise InputError(" ".join(filter(None, words))) from error


def between(least: float, most: float) -> Callable[[float], None]:
    """A check for `Annotated` that a number lies in this range, ends included."""

    def check(value: float) -> None:
        if not least <= value <= most:
            raise ValueError(f"must be from {least:g} to {most:g}, not {value}")

    return check


def spelling_hint(key: str, known: Collection[str]) -> str:
    """The known key that was probably meant, or else all of them."""
    nearest = difflib.get_close_matches(key.lower(), known, 1)
    return f"did you mean {nearest[0]}?" if nearest else f"choose from {', '.join(known)}"


def _printable(text: str) -> None:
    if not text.isprintable():
        raise ValueError("must not hold control characters; write a backslash as \\\\")


Line = Annotated[str, _printable]


def _require(holds: bool, wanted: str, value: object) -> None:
    if not holds:
        raise _WrongValueError(f"must be {wanted}, not {value!r:.60}")


def _scalar(value: Any, kind: type) -> Any:
    """Check a plain value. Left to itself, cattrs would take "no" for True and 2.5 for 2."""
    fits = type(value) in (int, float) and abs(value) <= sys.float_info.max if kind is float else type(value) is kind
    _require(fits, _KINDS[kind], value)
    return kind(value)


def _choice(value: Any, kind: Any) -> Any:
    choices = get_args(kind)
    _require(value in choices, f"one of {', '.join(map(repr, choices))}", value)
    return choices[choices.index(value)]


def _checked(value: Any, kind: Any) -> Any:
    plain, *checks = get_args(kind)
    value = _STRICT.structure(value, plain)
    try:
        for check in checks:
            check(value)
    except ValueError as error:
        raise _WrongValueError(error) from error
    return value


def _sequence(value: Any, kind: Any) -> Any:
    parts = get_args(kind)
    if get_origin(kind) is list or parts[-1] is Ellipsis:
        _require(isinstance(value, list | tuple), "a list in [ ]", value)
        parts = parts[:1] * len(value)
    _require(isinstance(value, list | tuple) and len(value) == len(parts), f"a list of {len(parts)} in [ ]", value)
    return get_origin(kind)(map(_STRICT.structure, value, parts))


def _mapping(value: Any, kind: Any) -> Any:
    _require(isinstance(value, dict), "a table", value)
    return {key: _STRICT.structure(item, get_args(kind)[1]) for key, item in value.items()}


def _converter(*, ignore_unknown: bool) -> Converter:
    converter = Converter()
    for kind in _KINDS:
        converter.register_structure_hook(kind, _scalar)
    converter.register_structure_hook(Path, lambda value, _: Path(_checked(value, Line)))
    hooks = {Literal: _choice, Annotated: _checked, list: _sequence, tuple: _sequence, dict: _mapping}
    converter.register_structure_hook_factory(
        lambda kind: get_origin(kind) in hooks, lambda kind: hooks[get_origin(kind)]
    )

    @converter.register_structure_hook_factory(is_dataclass)
    def table_hook(kind: Any) -> Callable[[Any, Any], Any]:
        # A field named `with_` is the key `with`.
        renamed: dict[str, Any] = {key.name: override(rename=key.name.removesuffix("_")) for key in fields(kind)}
        build = make_dict_structure_fn(kind, converter, **renamed)
        needed = {key.name.removesuffix("_"): key.default is key.default_factory is MISSING for key in fields(kind)}

        def hook(table: Any, _: Any) -> Any:
            _require(isinstance(table, dict), "a table", table)
            if not ignore_unknown and (unknown := min(table.keys() - needed, default=None)) is not None:
                raise InputError(f"has no key {unknown!r}; {spelling_hint(unknown, needed)}")
            if missing := [key for key in needed if needed[key] and key not in table]:
                raise InputError(f"needs {missing[0]}")
            return build(table, kind)

        return hook

    return converter


_STRICT, _TOLERANT = _converter(ignore_unknown=False), _converter(ignore_unknown=True)
