"""Units that holes share: like domains get one code, colour and description in every hole."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from handlens.arrays import Bools, Ints
from handlens.holes.codes import UnitCode
from handlens.holes.describing.domains import HoleLog
from handlens.holes.finding.shapes import shape_matrix
from handlens.holes.units.grouping import UNGROUPED, Domains, group_domains
from handlens.holes.units.naming import describe_units
from handlens.holes.units.prints import GRID_NM, DomainPrint, HolePrint, mineral_shares, print_of
from handlens.holes.units.unit import KnownUnit, Unit, code_of

__all__ = ["KnownUnit", "Unit", "Units", "share_units"]

_EXAMPLES_KEPT = 12
_FEWEST_BINS = 20


@dataclass(frozen=True, eq=False)
class Units:
    of: list[list[Unit | None]]  # by hole and domain; None for a domain without rock to compare
    all: list[Unit]  # that these holes have, by code
    known: list[KnownUnit]  # for the next run, so that it keeps these codes
    range_nm: tuple[float, float] | None  # over which the holes were compared


def share_units(
    logs: Sequence[HoleLog | HolePrint],
    *,
    codes: Sequence[UnitCode] = (),
    known: Sequence[KnownUnit] | None = None,
    names: Mapping[str, str] | None = None,
) -> Units:
    """Sort the domains of logged holes into units.

        units = share_units(logs)
        more = share_units([*logs, new_log], known=units.known)  # with the same codes

    Args:
        logs: From `log_hole`. Units are numbered as they are first met, down each hole in turn.
        codes: The company's list, which gives a named unit its colour and meaning.
        known: The units of an earlier call.
        names: Names for whole units, by code. They are remembered in `known`, and "" takes one back.
    """
    prints, known = [one if isinstance(one, HolePrint) else print_of(one) for one in logs], known or ()
    domains = [domain for one in prints for domain in one.domains]
    bins = _compared_bins(domains)
    numbers = _unit_numbers(prints, bins, known).tolist()
    members = defaultdict[int, list[DomainPrint]](list)
    for number, domain in zip(numbers, domains, strict=True):
        members[number].append(domain)
    members.pop(UNGROUPED, None)
    earlier = dict(enumerate(known))
    given = {code_of(number): one.name for number, one in earlier.items()} | dict(names or {})
    units = describe_units(members, given, codes)
    of_domains = iter(map(units.get, numbers))
    remembered = (_remembered(members[number], earlier.get(number)) for number in sorted({*members, *earlier}))
    return Units(
        [[next(of_domains) for _ in one.domains] for one in prints],
        [units[number] for number in sorted(units)],
        [replace(one, name=given.get(code_of(number), "")) for number, one in enumerate(remembered)],
        (float(GRID_NM[bins][0]), float(GRID_NM[bins][-1])) if units else None,
    )


def _compared_bins(domains: list[DomainPrint]) -> Bools:
    """The bins that every domain of rock has, but for any domain that would leave too few."""
    measured = np.array([np.isfinite(one.spectrum) for one in domains if one.rock_m], bool).reshape(-1, GRID_NM.size)
    patterns, counts = np.unique(measured, axis=0, return_counts=True)
    bins = np.ones(GRID_NM.size, bool)
    for pattern in patterns[np.argsort(-counts, kind="stable")]:
        bins = bins & pattern if (bins & pattern).sum() >= _FEWEST_BINS else bins
    return bins


def _unit_numbers(prints: list[HolePrint], bins: Bools, known: Sequence[KnownUnit]) -> Ints:
    domains = [domain for one in prints for domain in one.domains]
    numbers = np.full(len(domains), UNGROUPED)
    if not (rock := [at for at, one in enumerate(domains) if one.rock_m and np.isfinite(one.spectrum[bins]).all()]):
        return numbers
    number_of = {digest: number for number, one in enumerate(known) for digest in one.digests}
    settled = [number_of.get(domains[at].digest, UNGROUPED) for at in rock]
    holes = np.repeat(range(len(prints)), [len(one.domains) for one in prints])[rock]
    # A known unit whose domains are all away or changed is stood for by its examples, each as a hole of its own.
    examples = [
        (number, spectrum)
        for number in sorted(set(range(len(known))) - set(settled))
        for spectrum in known[number].examples
        if np.isfinite(spectrum[bins]).all()
    ]
    spectra = np.array([*(domains[at].spectrum for at in rock), *(spectrum for _, spectrum in examples)])
    departures, to_shape = np.vstack([one.departures[:, bins] for one in prints]), shape_matrix(GRID_NM[bins])
    lengths_m = [domains[at].rock_m for at in rock]
    compared = Domains(
        spectra[:, bins] @ to_shape,
        np.pad(mineral_shares([domains[at] for at in rock]), ((0, len(examples)), (0, 0))),
        np.pad(lengths_m, (0, len(examples)), "median"),
        np.r_[holes, len(prints) + np.arange(len(examples))],
    )
    departures = departures[np.isfinite(departures).all(axis=1)] @ to_shape
    given = np.array([*settled, *(number for number, _ in examples)])
    groups = group_domains(compared, departures, given)[: len(rock)].tolist()
    kept = set(given.tolist())
    new = [group for group in dict.fromkeys(groups) if group not in kept]
    renumbered = {group: len(known) + place for place, group in enumerate(new)}
    numbers[rock] = [renumbered.get(group, group) for group in groups]
    return numbers


def _remembered(domains: list[DomainPrint], earlier: KnownUnit | None) -> KnownUnit:
    if earlier and not domains:
        return earlier
    examples = np.array([domain.spectrum for domain in domains[:: -(-len(domains) // _EXAMPLES_KEPT)]])
    digests = frozenset(domain.digest for domain in domains)
    return KnownUnit(examples, digests | earlier.digests if earlier else digests)
