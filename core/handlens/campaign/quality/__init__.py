"""Quality control for a campaign, from its duplicates, standards and wavelength checks."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np
from markupsafe import Markup

from handlens.arrays import Floats
from handlens.campaign.quality import section, tables, wording
from handlens.campaign.quality.checks import judge_checks
from handlens.campaign.quality.doubts import Doubt, find_doubts
from handlens.campaign.quality.files import read_table
from handlens.campaign.quality.findings import Findings
from handlens.campaign.quality.levelling import level_instruments
from handlens.campaign.quality.records import Source, instrument_label
from handlens.campaign.quality.standards import judge_standards
from handlens.campaign.quality.stores import read_store
from handlens.errors import HandlensError, describe_error
from handlens.formats.holes import is_store, source_in
from handlens.formats.options import AS_FOUND, ReadOptions
from handlens.formats.pairs import TSG_SUFFIXES
from handlens.holes.describing.mineralogy import Identify

__all__ = ["Doubt", "Quality", "assess"]
_Control = TypeVar("_Control")


@dataclass(frozen=True)
class Quality:
    """What the controls show, in the forms that a campaign's report and tables take."""

    findings: Findings

    @property
    def notes(self) -> list[str]:
        """What was left out, levelled or refused, a line each."""
        return [*self.findings.notes, *wording.levelling_notes(self.findings)]

    @property
    def summary(self) -> list[str]:
        """Two or three lines for the report's first page."""
        return wording.summary(self.findings)

    @property
    def doubted(self) -> list[Doubt]:
        return self.findings.doubts

    @property
    def levelled_indices(self) -> list[str]:
        """The indices that `levelled` changes on some instrument."""
        return list(dict.fromkeys(name for one in self.findings.levellings for name in one.indices))

    def levelled(
        self, instruments: Sequence[str], indices: Mapping[str, Floats], wavelength_nm: Floats, reflectance: Floats
    ) -> dict[str, Floats]:
        """Give columns of indices as the reference instrument would have read them. The arguments are not changed.

        Args:
            instruments: The instrument of each of n samples, as in `Hole.instruments`, or none if none is named.
            indices: By name, (n,) values with NaN where absent. Those that are not levelled come back as they are.
            wavelength_nm: The ascending axis of `reflectance`.
            reflectance: The samples' (n, bands) spectra.
        """
        columns = dict(indices)
        if not self.levelled_indices:
            return columns
        labels = {name: instrument_label(name, wavelength_nm) for name in {"", *instruments}}
        of_rows = np.array([labels[name] for name in instruments or [""] * len(reflectance)])
        for levelling in self.findings.levellings:
            is_its = of_rows == levelling.instrument
            for name in columns.keys() & levelling.indices:
                if (rows := np.flatnonzero(is_its & np.isfinite(indices[name]))).size:
                    columns[name] = columns[name].copy()
                    columns[name][rows] = levelling.levelled(
                        name, indices[name][rows], wavelength_nm, reflectance[rows]
                    )
        return columns

    def tables(self) -> dict[str, list[list[str]]]:
        """By file name, the header and rows of each table that has any, as cells for a spreadsheet."""
        return tables.as_files(self.findings)

    def section(self) -> Markup:
        """The report's section, without a heading of its own."""
        return section.render(self.findings)


def assess(
    sources: Sequence[Path],
    identify: Identify,
    *,
    reference_instrument: str | None = None,
    options: ReadOptions = AS_FOUND,
    depths: Path | None = None,
) -> Quality:
    """Judge the controls in these sources of holes. Only the controls and their originals are identified.

    Args:
        sources: Scan stores, tables or folders, as for `read_holes`. One that cannot be read gets a note.
        identify: Gives the answers, with indices, for an axis and (n, bands) spectra.
        reference_instrument: The name, or part of it, of the instrument to level to. Without it, the coarsest.
        options: How to read the files.
        depths: The table of depths for a folder.
    """
    read = [_read(path, identify, options, depths) for path in sources]
    notes = [note for source in read for note in source.notes] + _drop_practice(read)
    pairs = _once((pair for source in read for pair in source.pairs), lambda pair: pair.duplicate.taken.key)
    standards = judge_standards(_once((one for source in read for one in source.standards), lambda one: one.taken.key))
    checks = _once((check for source in read for check in source.checks), lambda check: (check.run, check.order))
    drifts = judge_checks(checks, {used for source in read for used in source.calibrations_used})
    scans = sum((source.scans_by_instrument for source in read), Counter[str]())
    levellings = level_instruments(standards, scans, reference_instrument)
    return Quality(Findings(pairs, standards, drifts, levellings, find_doubts(read, standards, drifts), notes))


def _read(path: Path, identify: Identify, options: ReadOptions, depths: Path | None) -> Source:
    try:
        file = (depths or source_in(path)) if path.is_dir() else path
        if is_store(file):
            return read_store(file, identify)
        if file.suffix.lower() in TSG_SUFFIXES:
            return Source(path)
        return read_table(file, path if path.is_dir() else None, options, identify)
    except (HandlensError, OSError) as error:
        return Source(
            path, notes=[f"{path.name} was not searched for duplicates or standards: {describe_error(error)}"]
        )


def _drop_practice(sources: Sequence[Source]) -> list[str]:
    """Leave simulated controls out where there are real scans, which must never be levelled to a simulator."""
    real = {name for source in sources for name in source.real_instruments}
    real |= {one.taken.run.instrument for source in sources for one in source.standards if not one.taken.simulated}
    if not real:
        return []
    before = sum(len(source.pairs) + len(source.standards) + len(source.checks) for source in sources)
    for source in sources:
        source.pairs = [pair for pair in source.pairs if not pair.duplicate.taken.simulated]
        source.standards = [one for one in source.standards if not one.taken.simulated]
        source.checks = [check for check in source.checks if not check.simulated]
        source.scans_by_instrument = Counter(
            {name: n for name, n in source.scans_by_instrument.items() if name in real}
        )
    dropped = before - sum(len(source.pairs) + len(source.standards) + len(source.checks) for source in sources)
    return [f"{dropped} simulated duplicate(s), standard(s) and check(s) were left out."] if dropped else []


def _once(controls: Iterable[_Control], key: Callable[[_Control], Hashable]) -> list[_Control]:
    """Each control once, although a handheld's store and a tablet's both hold it."""
    return list({key(control): control for control in controls}.values())
