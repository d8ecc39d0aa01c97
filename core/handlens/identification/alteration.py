"""Suggesting an alteration type from an assemblage, by a table of rules that users can edit."""

import os
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Annotated, Any

from handlens.errors import InputError
from handlens.identification.candidates import known_names, preset_named
from handlens.identification.findings import Alteration, Mineral
from handlens.inference.model import Model
from handlens.text import read_text
from handlens.validation import between, structure

_KEYS_SINCE_FORMAT_2 = {"presets", "least_confidence", "least_share", "main"}
SHIPPED_RULES = Path(__file__).with_name("alteration.toml")


@dataclass(frozen=True)
class Rule:
    """When to suggest one type of alteration.

    The defaults are those of format 1, in which every mineral that is shown counts, under any preset.
    """

    alteration: Alteration
    any_of: frozenset[str]
    with_one_of: frozenset[str]
    without: frozenset[str]
    presets: frozenset[str] = frozenset()  # empty for all, and for none
    least_confidence: float = 0.0
    least_share: float = 0.0
    main: bool = False

    def fits(self, minerals: Sequence[Mineral], preset: str | None, hidden: Sequence[Mineral]) -> bool:
        found = [*minerals, *hidden]
        if (self.presets and preset not in self.presets) or _among(found, self.without):
            return False
        counted = [
            mineral
            for mineral in minerals
            if mineral.confidence >= self.least_confidence
            and (mineral.share is None or mineral.share >= self.least_share)
        ]
        if not _among(counted, self.any_of) or (self.with_one_of and not _among(counted, self.with_one_of)):
            return False
        return not self.main or 2 * _share(_among(counted, self.any_of | self.with_one_of)) >= _share(found)


@dataclass(frozen=True)
class _Entry:
    """A [[rule]] as it is written, where one name may stand for a list of names."""

    name: Any
    any: Any
    with_: Any = ()
    without: Any = ()
    caveat: Any = ""
    presets: Any = ()
    least_confidence: Annotated[float, between(0, 1)] = 0.0
    least_share: Annotated[float, between(0, 1)] = 0.0
    main: bool = False


def _among(minerals: Sequence[Mineral], labels: frozenset[str]) -> list[Mineral]:
    return [mineral for mineral in minerals if mineral.name in labels or mineral.group in labels]


def _share(minerals: Sequence[Mineral]) -> float:
    return sum(mineral.share or 0 for mineral in minerals)


def suggest(
    minerals: Sequence[Mineral], rules: Sequence[Rule] | None, preset: str | None, hidden: Sequence[Mineral] = ()
) -> Alteration | None:
    """The first rule that fits these minerals under this preset. No rules means the shipped ones.

    `hidden` minerals were found and are not shown. They can rule a suggestion out, and never make one.
    """
    table = _shipped() if rules is None else rules
    labels = {label for mineral in minerals for label in (mineral.name, mineral.group)}
    likely = [rule for rule in table if not rule.any_of.isdisjoint(labels)]
    return next((rule.alteration for rule in likely if rule.fits(minerals, preset, hidden)), None)


def read_rules(path: str | os.PathLike[str], model: Model | None = None) -> tuple[Rule, ...]:
    """Read a rule table. A name that Handlens and the model do not know is an error: its rule would never fit."""
    known = known_names(model)
    try:
        # The handheld and the tablet read only the shipped rules, and have no room to detect an encoding.
        table = tomllib.loads(read_text(Path(path), "utf-8" if path == SHIPPED_RULES else None))
        if (version := table.pop("format_version", 1)) not in (1, 2):
            raise InputError(f"format_version is {version!r}, and this release reads the numbers 1 and 2")
        if set(table) != {"rule"} or not isinstance(table["rule"], list):
            raise InputError("expected [[rule]] tables and nothing else")
        return tuple(_rule(number, entry, known, version) for number, entry in enumerate(table["rule"], 1))
    except (InputError, RecursionError, tomllib.TOMLDecodeError) as error:
        raise InputError(f"{path}: {error}") from error


def _rule(number: int, table: Any, known: set[str], version: int) -> Rule:
    entry = structure(table, _Entry, f"rule {number}")
    if not (entry.name and entry.any):
        raise InputError(f"rule {number} needs a name and a list called any")
    if version == 1 and (later := _KEYS_SINCE_FORMAT_2 & set(table)):
        raise InputError(f"rule {number}: {min(later)} needs format_version = 2")
    names = _names(entry.any), _names(entry.with_), _names(entry.without)
    if strange := frozenset().union(*names) - known:
        raise InputError(f"rule {number}: {min(strange)!r} is not a mineral or group that Handlens knows")
    alteration, presets = Alteration(str(entry.name), str(entry.caveat)), map(preset_named, _names(entry.presets))
    return Rule(alteration, *names, frozenset(presets), entry.least_confidence, entry.least_share, entry.main)


def _names(given: Any) -> frozenset[str]:
    return frozenset(str(name).strip().lower() for name in (given if isinstance(given, list | tuple) else [given]))


@cache
def _shipped() -> tuple[Rule, ...]:
    return read_rules(SHIPPED_RULES)
