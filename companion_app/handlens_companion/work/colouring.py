"""The colour and label of each domain, from the units that a hole shares with its neighbour and the company's codes."""

from collections.abc import Sequence
from dataclasses import dataclass

from handlens.holes.codes import UnitCode
from handlens.holes.describing.domains import Domain, HoleLog
from handlens.holes.units import KnownUnit, Unit, share_units
from handlens.plots.track_kinds import DomainLook
from handlens_companion.work.log_tracks import in_words


@dataclass(frozen=True, eq=False)
class Colouring:
    """`units` and `looks` are by hole and domain, and None for a domain without rock."""

    units: list[list[Unit | None]]
    looks: list[list[DomainLook | None]]
    legend: list[DomainLook]


def colour_domains(logs: Sequence[HoleLog], codes: Sequence[UnitCode], known: Sequence[KnownUnit]) -> Colouring:
    """Give each domain its unit's colour, or that of its name in the company's list.

    An unnamed domain is labelled with its unit, and with a query after any name that the rest of that unit was given.
    """
    units, listed = share_units(logs, known=known), {code.code.casefold(): code for code in codes}
    indices = {index for log in logs for one in log.intervals or () for index in one.scalars}
    legend: dict[tuple[str, str], DomainLook] = {}

    def look(domain: Domain, unit: Unit | None) -> DomainLook | None:
        name = domain.name or (unit.name if unit else "")
        code = listed.get(name.casefold(), UnitCode(name))
        if not (colour := code.colour or (unit.colour if unit else "")):
            return None
        named = f"{name} ({code.description})" if code.description else name
        named += "?" if name and not domain.name else ""
        words = (
            f"{' '.join(filter(None, [unit.code, named]))}: {in_words(unit.description, indices)}" if unit else named
        )
        key = unit.code if unit else "", name
        if domain.name or key not in legend:
            legend[key] = DomainLook(colour, words)
        return DomainLook(colour, domain.name or f"{unit.code if unit else ''} {name}{'?' * bool(name)}".strip())

    looks = [list(map(look, log.domains, own)) for log, own in zip(logs, units.of, strict=True)]
    return Colouring(units.of, looks, [legend[key] for key in sorted(legend)])
