"""Describing units by their minerals, and carrying geologists' names to them."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from handlens.holes.codes import UnitCode
from handlens.holes.describing.domains import telling_indices
from handlens.holes.describing.mineralogy import consensus
from handlens.holes.units.prints import DomainPrint
from handlens.holes.units.unit import Unit, code_of, colour_of
from handlens.identification.answer import Answer

_VOTES, _INDICES_SHOWN = 41, 2
_LEAST_COLOUR_STEP = 50  # in RGB, of 255
_SPARE_COLOURS, _SPARE_STEP = 20, 53


def describe_units(
    members: Mapping[int, list[DomainPrint]], given_names: Mapping[str, str], codes: Sequence[UnitCode]
) -> dict[int, Unit]:
    """Describe the units that have these domains, by number. `given_names` are by code."""
    answers = {number: _agreed(domains) for number, domains in members.items()}
    units = {}
    for number, domains in members.items():
        description = _description(answers[number], [one for at, one in answers.items() if one and at != number])
        unit = Unit(code_of(number), colour_of(number), description)
        units[number] = _named(unit, domains, given_names.get(unit.code, ""), codes)
    coloured = {code.code for code in codes if code.colour}
    return _without_clashes(units, {number for number, unit in units.items() if unit.name in coloured})


def _without_clashes(units: dict[int, Unit], of_list: set[int]) -> dict[int, Unit]:
    """Give a spare colour to each unit whose own is like one that the company's list gave to another."""
    listed = [units[number].colour for number in of_list]

    def clashes(colour: str) -> bool:
        rgb = bytes.fromhex(colour[1:])
        return any(math.dist(rgb, bytes.fromhex(other[1:])) < _LEAST_COLOUR_STEP for other in listed)

    def spare(number: int) -> str:
        # It follows from the number alone, so that a new unit does not change it.
        spares = map(colour_of, range(number + _SPARE_STEP, number + _SPARE_STEP * _SPARE_COLOURS, _SPARE_STEP))
        return next((one for one in spares if not clashes(one)), colour_of(number))

    return {
        number: replace(unit, colour=spare(number)) if number not in of_list and clashes(unit.colour) else unit
        for number, unit in units.items()
    }


def listed_code(name: str, codes: Sequence[UnitCode]) -> UnitCode | None:
    """The code that a name spells, or spells in another case, or gives in full."""
    exact = [code for code in codes if code.code == name]
    loose = [code for code in codes if name.casefold() in (code.code.casefold(), code.description.casefold())]
    return next(iter(exact or loose), None) if name and len(exact or loose) == 1 else None


def _agreed(domains: list[DomainPrint]) -> Answer | None:
    """What most of the domains' rock shows, by a vote of evenly spaced metres."""
    ends_m = np.cumsum([domain.rock_m for domain in domains])
    voters = (domains[at] for at in ends_m.searchsorted((np.arange(_VOTES) + 0.5) / _VOTES * ends_m[-1]))
    votes = [domain.answer for domain in voters if domain.answer]
    return consensus(votes) if votes else None


def _description(own: Answer | None, others: list[Answer]) -> str:
    if own is None:
        return ""
    groups = {mineral.group for mineral in own.minerals}
    alike = [other.scalars for other in others if {mineral.group for mineral in other.minerals} == groups]
    values = telling_indices(own.scalars, alike, _INDICES_SHOWN) if alike else ""
    return f"{own.label} ({values})" if values else own.label


def _named(unit: Unit, domains: list[DomainPrint], given: str, codes: Sequence[UnitCode]) -> Unit:
    named_m = defaultdict[str, float](float)
    for domain in filter(lambda domain: domain.name, domains):
        code = listed_code(domain.name, codes)
        named_m[code.code if code else domain.name] += domain.rock_m
    names = sorted(named_m, key=named_m.__getitem__, reverse=True)
    # Where geologists disagree evenly, there is nothing to suggest.
    name = given or next((name for name in names[:1] if named_m[name] > sum(named_m.values()) / 2), "")
    if code := listed_code(name, codes):
        name, unit = code.code, replace(unit, colour=code.colour or unit.colour, meaning=code.description)
    return replace(unit, name=name, other_names=tuple(other for other in names if other != name))
