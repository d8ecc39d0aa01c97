"""A whole campaign: logged holes, their units and places, the user's other tables, and quality control."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from handlens.arrays import Floats
from handlens.campaign.logged_hole import NO_DOMAIN, LoggedHole
from handlens.campaign.matching import by_scanned_hole, listed
from handlens.campaign.overlaps import Overlaps
from handlens.campaign.placing import BEYOND_THE_END, Placing, place
from handlens.campaign.quality import Quality
from handlens.campaign.surface import Surface
from handlens.campaign.traces import Trace
from handlens.formats.code_list import read_code_list
from handlens.formats.holes.assay_table import HoleAssays, read_assay_table
from handlens.formats.holes.collars import CollarRow, Collars, Surveys, read_collars, read_surveys
from handlens.formats.holes.geology_log import read_geology_log
from handlens.holes.codes import UnitCode
from handlens.holes.logged import LoggedUnit
from handlens.holes.units import KnownUnit, Unit, Units, share_units
from handlens.holes.units.naming import listed_code


@dataclass(frozen=True)
class SideTables:
    """The user's tables that go with the scans, by the holes' names as each spells them."""

    collars: Collars = field(default_factory=Collars)
    surveys: Surveys = field(default_factory=Surveys)
    assays: dict[str | None, HoleAssays] = field(default_factory=dict)
    geology: dict[str | None, list[LoggedUnit]] = field(default_factory=dict)
    codes: list[UnitCode] = field(default_factory=list)


def read_side_tables(
    collars: Path | None, surveys: Path | None, assays: Path | None, geology: Path | None, codes: Path | None
) -> SideTables:
    logs = defaultdict[str | None, list[LoggedUnit]](list)
    for unit in read_geology_log(geology) if geology else ():
        logs[unit.hole].append(unit)
    of_collars = read_collars(collars) if collars else Collars()
    return SideTables(
        of_collars,
        read_surveys(surveys, beside_feet=of_collars.has_feet) if surveys else Surveys(),
        read_assay_table(assays) if assays else {},
        dict(logs),
        read_code_list(codes) if codes else [],
    )


@dataclass(frozen=True, eq=False)
class CampaignHole:
    log: LoggedHole
    units: list[Unit | None]  # of its domains
    trace: Trace | None
    collar_row: CollarRow | None
    assays: HoleAssays | None
    geology: list[LoggedUnit]

    @property
    def name(self) -> str:
        return self.log.name

    @cached_property
    def domain_depths_m(self) -> tuple[Floats, Floats]:
        from_m, to_m = np.array([(row["from_m"], row["to_m"]) for row in self.log.domain_rows], float).T
        return from_m, to_m

    def interval_units(self) -> list[Unit | None]:
        return [None if domain == NO_DOMAIN else self.units[domain] for domain in self.log.domain_of.tolist()]

    def geology_over(self, from_m: Floats, to_m: Floats) -> tuple[Overlaps, list[str]]:
        """How the geologist's own units overlap these intervals, and their labels."""
        tops_m, bases_m = np.reshape([(unit.from_m, unit.to_m) for unit in self.geology], (-1, 2)).T
        return Overlaps(from_m, to_m, tops_m, bases_m), [unit.label for unit in self.geology]


class UnitTotal(NamedTuple):
    unit: Unit
    length_m: float
    holes: int
    logged_as: str  # in the geologist's own log, such as "granite 70%, schist 25%"


class Rescan(NamedTuple):
    hole: str
    from_m: float | None
    to_m: float | None
    sample: str
    reason: str


@dataclass(frozen=True, eq=False)
class Campaign:
    holes: list[CampaignHole]
    units: Units
    surface: Surface
    placing: Placing
    quality: Quality
    notes: list[str]

    @property
    def simulated(self) -> bool:
        return any(hole.log.simulated for hole in self.holes) or any(one.simulated for one in self.surface.samples)

    @cached_property
    def unit_totals(self) -> list[UnitTotal]:
        lengths_m, holes = defaultdict[str, float](float), defaultdict[str, set[str]](set)
        logged_m = defaultdict[str, Counter[str]](Counter)
        for hole in self.holes:
            overlaps, labels = hole.geology_over(*hole.domain_depths_m)
            for unit, domain, of_log in zip(
                hole.units, hole.log.print.domains, overlaps.lengths_by(labels), strict=True
            ):
                if unit:
                    lengths_m[unit.code] += domain.rock_m
                    holes[unit.code].add(hole.name)
                    logged_m[unit.code].update(of_log)
        return [
            UnitTotal(unit, lengths_m[unit.code], len(holes[unit.code]), _shares(logged_m[unit.code]))
            for unit in self.units.all
        ]

    @cached_property
    def rescans(self) -> list[Rescan]:
        """What to scan again: first what quality control puts in doubt, and then bad scans and gaps."""
        doubts = [
            Rescan(one.hole or "", one.from_m, one.to_m, one.sample or "", one.reason) for one in self.quality.doubted
        ]
        faults: dict[tuple[str, float, float], Rescan] = {}
        for hole in self.holes:
            for one in hole.log.faults:
                # One reason is enough to send a geologist back to a depth.
                depths = hole.name, one.from_m, one.to_m
                faults.setdefault(depths, Rescan(*depths, "", one.text))
        return [*doubts, *faults.values()]


def assemble(
    holes: Sequence[LoggedHole],
    surface: Surface,
    quality: Quality,
    tables: SideTables,
    *,
    grid: str = "",
    known: Sequence[KnownUnit] = (),
    names: Mapping[str, str] | None = None,
) -> Campaign:
    """Share units between logged holes, join the tables to them and place them, with a note for each thing amiss."""
    scanned, notes = [hole.name for hole in holes], [*tables.collars.notes, *tables.surveys.notes]
    collars = by_scanned_hole(tables.collars.by_hole, scanned, "Collars", notes)
    surveys = by_scanned_hole(tables.surveys.by_hole, scanned, "Surveys", notes)
    assays = by_scanned_hole(tables.assays, scanned, "Assays", notes)
    geology = by_scanned_hole(tables.geology, scanned, "Geology", notes)
    placing = place(holes, collars, surveys, surface.samples, grid, notes)
    units = share_units([hole.print for hole in holes], codes=tables.codes, known=known, names=names)
    joined = [
        CampaignHole(
            hole,
            own,
            placing.traces.get(hole.name),
            collars.get(hole.name),
            assays.get(hole.name),
            geology.get(hole.name, []),
        )
        for hole, own in zip(holes, units.of, strict=True)
    ]
    if beyond := [one.name for one in joined if _is_assayed_beyond_its_end(one)]:
        notes.append(
            f"The assays of {listed(beyond)} go beyond the drilled depth; if they are in feet, head them from_ft."
        )
    notes += _about_units(joined, units, tables.codes, names or {})
    return Campaign(joined, units, surface, placing, quality, notes + quality.notes)


def _is_assayed_beyond_its_end(hole: CampaignHole) -> bool:
    drilled_m = hole.collar_row and hole.collar_row.depth_m
    return bool(hole.assays and drilled_m and hole.assays.to_m.max() > BEYOND_THE_END * drilled_m)


def _about_units(holes: list[CampaignHole], units: Units, codes: list[UnitCode], names: Mapping[str, str]) -> list[str]:
    notes = []
    if unknown := sorted(names.keys() - {unit.code for unit in units.all}):
        notes.append(f"These holes have no unit {listed(unknown)} to name.")
    used = dict.fromkeys(name for unit in units.all for name in (unit.name, *unit.other_names) if name)
    if codes and (unlisted := [name for name in used if not listed_code(name, codes)]):
        notes.append(f"The list of codes lacks {listed(unlisted)}.")
    if without := [one.name for one in holes if not any(one.units)]:
        notes.append(f"No units for {listed(without)}: too few wavelengths in common with the other holes.")
    if len({hole.log.simulated for hole in holes}) > 1:
        simulated = [hole.name for hole in holes if hole.log.simulated]
        notes.append(f"{listed(simulated)}: simulated, among real holes.")
    return notes


def _shares(lengths_m: Counter[str]) -> str:
    return ", ".join(f"{label} {length_m / lengths_m.total():.0%}" for label, length_m in lengths_m.most_common(3))
