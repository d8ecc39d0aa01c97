"""Tables of assays, as laboratories and databases send them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

import numpy as np

from handlens.arrays import Bools, Floats
from handlens.errors import InputError
from handlens.formats.assay_cells import ABOVE, PARTS_PER_MILLION, is_over_range, name_and_unit, plain_unit, read_column
from handlens.formats.delimited import TITLE_ROWS, Row, cell_of, has_decimal_commas, is_missing, padded
from handlens.formats.labels import as_name, names_a_summary
from handlens.formats.name_keys import hole_key, name_key
from handlens.formats.tables.depth_columns import DepthColumns, as_depth_header, hole_column, is_comment
from handlens.formats.tables.depth_table import LARGEST_DEPTH_TABLE_BYTES
from handlens.formats.tables.depth_units import plain_label
from handlens.formats.tables.hole_names import filled_down
from handlens.formats.tables.opening import tables_headed

_SAMPLE_HEADINGS = (
    re.compile("samp(le)?(id|name|no|nr|number|code)"),
    re.compile("sample(description)?s?"),
    re.compile("(spectrum|scan|specimen|file)?(id|name)?"),
)
_ABOUT_THE_METHOD = re.compile(r"units?|uom|description|method|scheme|[lu]?(dl|lod|lor)|.*(detection|limit).*")
_MOST_REPEATED_SHARE = 0.25  # of the intervals in a table that names no hole
_REPEAT = re.compile(r"(.+?)[\s_(-]+(?:dup|duplicate|rep|rpt|repeat|chk|check)\)?", re.I)
_KIND_HEADING = re.compile("(samp(le)?)?(qa|qc|qaqc)?(type|category|class)?")
_CONTROL = re.compile(r"(?<![a-z])(?:std|standard|crm|blank|blk|oreas|amis)(?![a-z])", re.I)
_UNIT_HEADING = re.compile(r"(?:.*[\s_.-])?(?:units?|uom)", re.I)
_REASSAYED = "over range, and replaced by a re-assay"
_MOST_PERCENT = 200  # a recovery or a total may pass 100


class Label(NamedTuple):
    """What an assay is of. Whatever the table does not say is empty or None."""

    sample: str
    hole: str
    from_m: float | None
    to_m: float | None
    group: str

    def __str__(self) -> str:
        depths = "" if self.from_m is None else f"{self.from_m:g}-{self.to_m:g} m"
        return self.sample or f"{self.hole} {depths}".strip()


@dataclass(frozen=True, eq=False)
class Assays:
    """A grade by element for each label, with NaN for blanks. `notes` says what was done to the tables."""

    labels: list[Label]
    grades: dict[str, Floats]
    units: dict[str, str]
    notes: list[str]
    over_range: dict[str, Bools] = field(default_factory=dict)  # where a grade is only the limit of its method


def read_assays(files: Sequence[Path], elements: Sequence[str], group: str | None = None) -> Assays:
    """Read the columns of these elements from every table that has any of them, and average repeats."""
    parts, counts = list[Assays](), {element: Counter[str]() for element in elements}
    for file in files:
        try:
            parts += _tables(file, elements, group, counts)
        except InputError as error:
            raise InputError(f"{file}: {error}") from error
    grades, units, over_range = {}, {}, {}
    for element in elements:
        if not (found := [part.units[element] for part in parts if element in part.units]):
            raise InputError(f"no table has a column {element!r}")
        units[element] = found[0]
        grades[element] = np.concatenate([_in_unit(part, element, found[0]) for part in parts])
        over_range[element] = np.concatenate(
            [part.over_range.get(element, np.zeros(len(part.labels), bool)) for part in parts]
        )
    labels, notes = [label for part in parts for label in part.labels], [note for part in parts for note in part.notes]
    assays = _without_repeats(Assays(labels, grades, units, notes, over_range))
    for element in elements:
        counts[element][ABOVE] = int(assays.over_range[element].sum())
        counts[element][_REASSAYED] = int(over_range[element].sum()) - counts[element][ABOVE]
    notes = [f"{element}: {count:,} {what}." for element in elements for what, count in (+counts[element]).items()]
    return replace(assays, notes=[*notes, *assays.notes])


def _in_unit(part: Assays, element: str, unit: str) -> Floats:
    if (own := part.units.get(element)) is None:
        return np.full(len(part.labels), np.nan)
    if own == unit:
        return part.grades[element]
    if not {own, unit} <= PARTS_PER_MILLION.keys():
        raise InputError(f"{element} is in {unit or 'no unit'} in one table and {own or 'no unit'} in another")
    return part.grades[element] * PARTS_PER_MILLION[own] / PARTS_PER_MILLION[unit]


def _without_repeats(assays: Assays) -> Assays:
    names = {name_key(label.sample) for label in assays.labels}
    holes_of = defaultdict[str, set[str]](set)
    for label in assays.labels:
        holes_of[name_key(label.sample)] |= {hole_key(label.hole)} - {""}
    rows_of: dict[tuple[object, ...], list[int]] = defaultdict(list)
    for row, label in enumerate(assays.labels):
        repeat = _REPEAT.fullmatch(label.sample)
        sample = name_key(repeat[1] if repeat and name_key(repeat[1]) in names else label.sample)
        if label.from_m is None:  # numbers may start again in each hole
            rows_of[sample, hole_key(label.hole) if len(holes_of[sample]) > 1 else ""].append(row)
        else:
            rows_of[hole_key(label.hole), label.from_m, label.to_m].append(row)
    if not (repeats := len(assays.labels) - len(rows_of)):
        return assays
    # A standard or a blank may be logged at the depths of the sample that it follows.
    for key, rows in rows_of.items():
        rows_of[key] = [row for row in rows if not _CONTROL.search(assays.labels[row].sample)] or rows
    controls = len(assays.labels) - sum(map(len, rows_of.values()))
    unnamed = [len(rows) for key, rows in rows_of.items() if len(key) > 2 and not key[0]]
    if sum(count > 1 for count in unnamed) > _MOST_REPEATED_SHARE * len(unnamed):
        raise InputError("many of the assays' depths come again, as if of another hole; add a column hole_id")
    grades, over_range = {}, {}
    for element, values in assays.grades.items():
        merged = [_merged(values[rows], assays.over_range[element][rows]) for rows in rows_of.values()]
        grades[element], over_range[element] = map(np.array, zip(*merged, strict=True))
    labels = [min((assays.labels[row] for row in rows), key=lambda one: len(one.sample)) for rows in rows_of.values()]
    averaged = [f"{repeats - controls:,} repeat assays were averaged."] * (repeats > controls)
    return Assays(labels, grades, assays.units, [*assays.notes, *_controls_left_out(controls), *averaged], over_range)


def _controls_left_out(count: int) -> list[str]:
    return [f"Left out the assays of {count:,} standards and blanks."] if count else []


def _merged(values: Floats, over_range: Bools) -> tuple[float, bool]:
    """One sample's grade, and whether it is over range: the mean of what was measured, or else the highest limit."""
    if (measured := values[np.isfinite(values) & ~over_range]).size:
        return float(measured.mean()), False
    return (float(values[over_range].max()), True) if over_range.any() else (np.nan, False)


def _tables(
    file: Path, elements: Sequence[str], group: str | None, counts: dict[str, Counter[str]]
) -> Iterator[Assays]:
    def is_header(row: Row) -> bool:
        return len(row.cells) > 1 and any(_headed(row, element) for element in elements)

    tables = tables_headed(file, is_header, LARGEST_DEPTH_TABLE_BYTES)
    if not tables:
        raise InputError(f"no sheet has a column {' or '.join(elements)}")
    for sheet, table in tables.items():
        rows = list(table.rows())
        # A title may list the elements too, but the header also says what the rows are of.
        headers = [place for place, row in enumerate(rows[:TITLE_ROWS]) if is_header(row)]
        if not headers:
            widest = max(rows[:TITLE_ROWS], key=lambda row: len(row.cells), default=Row(0, []))
            raise InputError(f"there is no column {' or '.join(elements)}; it has {', '.join(widest.cells)[:300]}")
        top = next((at for at in headers if as_depth_header(rows[at]) or _sample_column(rows[at]) is not None), None)
        top = headers[0] if top is None else top
        commas = "decimal" if has_decimal_commas(rows[top + 1 :]) else "thousands" if table.separator == "," else None
        assays = _table(rows[:top], rows[top], rows[top + 1 :], elements, group, commas, counts)
        if len(tables) > 1 and hole_column(rows[top]) is None:  # a sheet for each hole
            labels = [one if one.from_m is None else one._replace(hole=sheet) for one in assays.labels]
            assays = replace(assays, labels=labels)
        yield assays


def _headed(header: Row, element: str) -> list[int]:
    """The columns with just this heading, or else with this name beside a unit. Case counts first: Co is not CO."""
    headings = [cell.strip() for cell in header.cells]
    names = [name_and_unit(heading)[0] for heading in headings]
    tries = (
        [at for at, text in enumerate(texts) if fold(text) == fold(element)]
        for fold in (str, str.casefold)
        for texts in (headings, names)
    )
    return next(filter(None, tries), [])


def _column(header: Row, name: str) -> int | None:
    if len(found := _headed(header, name)) > 1:
        first, second = (header.cells[at].strip() for at in found[:2])
        raise InputError(f"{first!r} and {second!r} could both be {name}; give the whole heading, or rename one")
    return found[0] if found else None


def _sample_column(header: Row) -> int | None:
    labels = list(map(plain_label, header.cells))
    found = (
        at for pattern in _SAMPLE_HEADINGS for at, label in enumerate(labels) if label and pattern.fullmatch(label)
    )
    return next(found, None)


def _table(
    titles: list[Row],
    header: Row,
    below: list[Row],
    elements: Sequence[str],
    group: str | None,
    commas: str | None,
    counts: dict[str, Counter[str]],
) -> Assays:
    columns = {element: at for element in elements if (at := _column(header, element)) is not None}
    sample, hole, depths = _sample_column(header), hole_column(header), as_depth_header(header)
    if sample is None and not depths:
        raise InputError("the table needs a column sample_id, or hole_id with from_m and to_m")
    if (group_at := _column(header, group) if group else None) is None and group:
        raise InputError(f"there is no column {group!r} to group by; it has {', '.join(header.cells)[:300]}")
    about = list(takewhile(partial(_is_about_the_method, columns=[*columns.values()]), below))
    units = {element: _unit(header, at, about, titles[-1:]) for element, at in columns.items()}
    rows = [row for row in below[len(about) :] if not _is_remark(row, header, sample == 0)]
    units = {element: _one_unit(header, at, rows, units[element]) for element, at in columns.items()}
    if depths:
        for row in about:
            depths = depths.with_units_in(row)
        depths = replace(depths.with_titles(titles), decimal_commas=commas == "decimal")
    holes = filled_down(_text(row, hole) for row in rows)
    labels = []
    for row, hole_name in zip(rows, holes, strict=True):
        padded(row, len(header.cells))
        from_m, to_m = _depths(depths, row)
        # A standard or a blank has no depth, and is not of the hole above it.
        own_hole = _text(row, hole) if from_m is None else hole_name
        group_name = own_hole if group_at == hole and group else _text(row, group_at)
        labels.append(Label(_text(row, sample), own_hole, from_m, to_m, group_name))
    kinds = [at for at, label in enumerate(map(plain_label, header.cells)) if label and _KIND_HEADING.fullmatch(label)]
    kinds = [at for at in kinds if at != sample]
    named = [place for place, label in enumerate(labels) if label.sample or label.from_m is not None]
    kept = [place for place in named if not any(_CONTROL.search(cell_of(rows[place], at)) for at in kinds)]
    if 2 * len(kept) < len(named):  # then "standard" is this table's word for an ordinary sample
        kept = named
    grades = {
        element: read_column([(rows[place].line, cell_of(rows[place], at)) for place in kept], commas, counts[element])
        for element, at in columns.items()
    }
    for element, values in grades.items():
        if units[element] == "%" and (over := np.flatnonzero(values > _MOST_PERCENT)).size:
            row = rows[kept[over[0]]]
            raise InputError(
                f"line {row.line}: {cell_of(row, columns[element])[:40]!r} cannot be {element} in %; "
                "correct its unit or decimal mark, or leave it blank if it is a code"
            )
    over_range = {
        element: np.array([is_over_range(cell_of(rows[place], at)) for place in kept], bool)
        for element, at in columns.items()
    }
    notes = _controls_left_out(len(named) - len(kept))
    return Assays([labels[place] for place in kept], grades, units, notes, over_range)


def _text(row: Row, column: int | None) -> str:
    return "" if column is None or is_missing(cell := cell_of(row, column)) else as_name(cell)


def _depths(columns: DepthColumns | None, row: Row) -> tuple[float | None, float | None]:
    if columns is None or not columns.has_depth(row):
        return None, None
    return replace(columns, hole=None).place(row)[1:]


def _is_about_the_method(row: Row, columns: list[int]) -> bool:
    """Whether a row under the header gives units, methods or detection limits."""
    is_unit = (plain_unit(cell_of(row, at)) in PARTS_PER_MILLION for at in columns)
    return bool(_ABOUT_THE_METHOD.fullmatch(plain_label(row.cells[0]))) or any(is_unit)


def _unit(header: Row, column: int, about: list[Row], above: list[Row]) -> str:
    beside = [plain_unit(cell_of(row, column)) for row in (*about, *above)]
    headed = name_and_unit(header.cells[column])[1]  # which may be a method, as in "Ni (XRF)"
    known = [unit for unit in (headed, *beside) if unit in PARTS_PER_MILLION]
    stated = [cell_of(row, column) for row in about if plain_label(row.cells[0]) in ("unit", "units", "uom")]
    unit = next(filter(None, [*known, headed, *stated]), "")
    return unit if len(unit) <= 20 and unit.isprintable() else ""


def _one_unit(header: Row, column: int, rows: list[Row], unit: str) -> str:
    """The column's unit, which its cells or a column of units after it may give, and must not contradict."""
    has_units = _UNIT_HEADING.fullmatch(cell_of(header, column + 1)[:100])
    for row in rows:
        cell = cell_of(row, column)
        said = plain_unit("%" if cell.endswith("%") else cell_of(row, column + 1) if has_units else cell)
        if said in PARTS_PER_MILLION:
            unit = unit or said
            if PARTS_PER_MILLION.get(unit) != PARTS_PER_MILLION[said]:
                raise InputError(
                    f"line {row.line}: {cell_of(header, column)[:40]!r} changes from {unit} to {said}; "
                    "give each unit a table of its own"
                )
    return unit


def _is_remark(row: Row, header: Row, names_first: bool) -> bool:
    is_note = len(row.cells) == 1 and not names_first
    is_sample = re.match(r"\s*#\d", row.cells[0])
    return row.cells == header.cells or is_note or names_a_summary(row.cells[0]) or (is_comment(row) and not is_sample)
