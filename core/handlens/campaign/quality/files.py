"""The duplicates and standards that are marked in a table of spectra, or in a folder's table of depths."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path

from handlens.campaign.quality.pairing import add_controls
from handlens.campaign.quality.records import Run, Source, Spectrum, Taken, instrument_label
from handlens.formats.conversion import to_spectra
from handlens.formats.detection import raw_blocks, white_for
from handlens.formats.holes.spectrum_folder import listed_files
from handlens.formats.marks import CONTROL_WORDS
from handlens.formats.options import NoSpectraError, ReadOptions
from handlens.formats.tables.opening import head_of, is_workbook
from handlens.grades.instruments import instrument_name
from handlens.holes.describing.mineralogy import Identify
from handlens.spectra.collection import Details, Spectra
from handlens.spectra.place import Role
from handlens.spectra.saturation import usable_reflectance

_BYTES_PER_STEP = 1 << 22
# By role, the headings of a column that names the standard or the original, in order of preference.
_SAMPLE = "sample(?:id|name|no|number)?"
_NAMING = {
    Role.STANDARD: ("(?:standard|std|crm)(?:id|name|code)?", _SAMPLE),
    Role.DUPLICATE: ("duplicateof|(?:original|parent)(?:sample)?(?:id|name|no|number)?", _SAMPLE),
    Role.PRIMARY: (_SAMPLE,),
}
_Row = tuple[Role, Taken, Spectrum]


def read_table(table: Path, folder: Path | None, options: ReadOptions, identify: Identify) -> Source:
    """Read the controls of a table, which holds spectra or else lists those in `folder` or beside it."""
    source = Source(folder or table)
    if not _may_mark_controls(table):
        return source
    rows = partial(_rows, table, folder, replace(options, depths_needed=False))
    scans: dict[Role, list[Taken]] = {role: [] for role in Role}
    spectra: dict[str, Spectrum] = {}
    turns: dict[str, float] = {}
    last_sample: dict[str, Spectrum] = {}
    for role, taken, spectrum in rows():
        scans[role].append(taken)
        if (turn := _turn(taken, spectrum, table)) is not None:
            turns[taken.key] = turn
        if role is Role.PRIMARY:
            last_sample = {taken.key: spectrum}
        else:
            # A duplicate mostly follows its original, which saves reading the table again.
            spectra |= {taken.key: spectrum} | (last_sample if role is Role.DUPLICATE else {})

    def spectra_of(wanted: Sequence[Taken]) -> Iterable[Spectrum]:
        if missing := {one.key for one in wanted if one.key not in spectra}:
            spectra.update((one.key, spectrum) for _, one, spectrum in rows() if one.key in missing)
        return (spectra[one.key] for one in wanted)

    is_ordered = len(turns) == sum(map(len, scans.values()))
    if is_ordered:
        ranks = {key: rank for rank, key in enumerate(sorted(turns, key=turns.__getitem__))}
        scans = {role: [one._replace(order=ranks[one.key]) for one in found] for role, found in scans.items()}
    samples, standards = scans[Role.PRIMARY], scans[Role.STANDARD]
    add_controls(source, scans[Role.DUPLICATE], standards, samples, spectra_of, identify)
    source.scans_by_instrument = Counter(one.run.instrument for one in samples)
    source.real_instruments = {one.run.instrument for one in samples if not one.simulated}
    if is_ordered or (samples and any(samples[0].order < one.order < samples[-1].order for one in standards)):
        source.samples = partial(_among, samples)
    elif samples and standards:
        source.notes.append(
            f"{table.name} lists its standards apart from its samples, and not every row has a time, "
            "so a standard that fails cannot be tied to any of its scans."
        )
    return source


def _turn(taken: Taken, spectrum: Spectrum, table: Path) -> float | None:
    """What puts a row in the order taken: a handheld's own count, which is surer than its clock, or else a time."""
    if taken.run.keeper != str(table) and (count := re.search(r" #(\d+)$", taken.sample or "")):
        return int(count[1])
    return spectrum.taken_at.timestamp() if spectrum.taken_at else None


def _among(samples: list[Taken], wanted: Callable[[Taken], bool]) -> list[Taken]:
    return list(filter(wanted, samples))


def _may_mark_controls(table: Path) -> bool:
    """Whether a table is worth parsing again: searching its bytes takes a hundredth of the time."""
    if is_workbook(head_of(table)):
        return True
    words = [word.encode() for word in CONTROL_WORDS]
    with table.open("rb") as file:
        # To the end of a line, so that no word is cut. UTF-16 has a zero beside each letter.
        while part := (file.read(_BYTES_PER_STEP) + file.readline(_BYTES_PER_STEP)).translate(None, b"\0").lower():
            if any(word in part for word in words):
                return True
    return False


def _rows(table: Path, folder: Path | None, options: ReadOptions) -> Iterator[_Row]:
    scans = (
        (hole, block.wavelength_nm, *scan)
        for hole, block in _blocks(table, folder, options)
        for scan in zip(block.ids, block.details, usable_reflectance(block), strict=True)
    )
    for row, (hole, axis_nm, name, details, reflectance) in enumerate(scans):
        if details.masked or details.set_aside not in ("", *Role):
            continue
        role, place = Role(details.set_aside or Role.PRIMARY), details.place
        # An export of a store says which handheld took each scan.
        keeper = dict(details.columns).get("handheld") or str(table)
        run = Run(keeper, instrument_label(instrument_name(details), axis_nm))
        in_hole = None if place.from_m is None else place.hole or hole
        sample = _name(details, role) or name
        taken = Taken(f"{table}:{row}", run, row, in_hole, place.from_m, place.to_m, sample, details.simulated)
        values = reflectance.copy()  # or it would keep its whole block
        yield role, taken, Spectrum(axis_nm, values, details.swir_saturated, details.taken_at)


def _blocks(table: Path, folder: Path | None, options: ReadOptions) -> Iterator[tuple[str, Spectra]]:
    """The table's spectra, each block with the hole of rows that name none: the sheet's, file's or folder's name."""
    if not folder:
        try:
            has_sheets = is_workbook(head_of(table)) and len({raw.part for raw in raw_blocks(table, options)}) > 1
            for sheet, blocks in groupby(raw_blocks(table, options), lambda raw: raw.part):
                for block in to_spectra(blocks, options, white_for(table, options)):
                    yield sheet if has_sheets else table.stem, block
        except NoSpectraError:
            folder = table.parent
        else:
            return
    name = folder.resolve().name
    yield from ((name, block) for block in listed_files(folder, table, options))


def _name(details: Details, role: Role) -> str | None:
    cells = [(re.sub(r"[\W_]", "", heading.lower()), text) for heading, text in details.columns if text]
    return next((text for pattern in _NAMING[role] for heading, text in cells if re.fullmatch(pattern, heading)), None)
