"""A user's own indices, read from a small table with one row for each."""

import difflib
import os
import re
from collections.abc import Iterator
from pathlib import Path

from handlens.errors import InputError
from handlens.formats.delimited import Row, is_missing, to_number
from handlens.formats.labels import names_a_summary
from handlens.formats.tables.opening import tables_headed
from handlens.identification.candidates import known_names
from handlens.identification.own_indices import OwnIndex
from handlens.inference.model import Model

FORMAT_VERSION = 1
MOST_INDICES, LARGEST_BYTES = 20, 1_000_000
EXAMPLE_TABLE = Path(__file__).with_name("own_indices.csv")
_LONGEST_NAME, _MOST_TERMS = 30, 6
_SHORTEST_NM, _LONGEST_NM, _NARROWEST_WINDOW_NM = 300, 2600, 10
_HEADINGS = {
    "name": re.compile("(index)?name|index"),
    "from_nm": re.compile("(from|start|low|min)(nm)?"),
    "to_nm": re.compile("(to|end|high|max)(nm)?"),
    "numerator_nm": re.compile("numerator(nm)?"),
    "denominator_nm": re.compile("denominator(nm)?"),
    "minerals": re.compile("minerals?|groups?"),
    "without": re.compile("without"),
    "note": re.compile("(note|comment|remark|description|source|reference)s?|"),
}
_VERSION = re.compile(r"\W*format.?version\W*(.*?)\W*", re.IGNORECASE)
_COMMENT = re.compile(r"\s*#(?!\W*format.?version)", re.IGNORECASE)
_BETWEEN_MINERALS = re.compile("[+,;&/|]| and | or ", re.IGNORECASE)
_PLUS = re.compile(r"(?<!\d[eE])\+")
_NOT_AN_INDEX = re.compile(r"#.*|[\[(]?nm[])]?", re.DOTALL)  # a comment, or a row of units
_THOUSANDS = re.compile(r"(?<![\d.,])([12])[, '\u2019](?=\d{3}(?!\d))")


def read_indices(path: str | os.PathLike[str], model: Model | None = None) -> tuple[OwnIndex, ...]:
    """Read a table of your own band windows and reflectance ratios, for `identify(..., indices=)`.

    `handlens indices` prints a table to start from. A mineral that Handlens and the model do not know is an error.

        name,from_nm,to_nm,numerator_nm,denominator_nm,minerals,without
        ammonium,2080,2140,,,,
        slope,,,1650,1350,chlorite,
    """
    known = known_names(model)
    indices: dict[str, OwnIndex] = {}
    try:
        for line, cells in _records(Path(path)):
            try:
                index = _index(cells, line, known)
                if index.name.casefold() in indices:
                    raise InputError(f"{index.name!r} is already the name of an index")
                if len(indices) == MOST_INDICES:
                    raise InputError(f"that is more than the limit of {MOST_INDICES} indices")
            except InputError as error:
                raise InputError(f"line {line}: {str(error).removeprefix(f'line {line}: ')}") from error
            indices[index.name.casefold()] = index
        if not indices:
            raise InputError("the table has a header but no indices")
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    return tuple(indices.values())


def _records(file: Path) -> Iterator[tuple[int, dict[str, str]]]:
    """Yield each index's line and its cells by heading."""
    tables = tables_headed(file, _is_header, LARGEST_BYTES)
    if len(tables) > 1:
        raise InputError(f"the sheets {', '.join(tables)} all have indices; keep them in one")
    headings, has_indices = None, False
    for table in tables.values():
        for row in table.rows(comments=_COMMENT):
            cells = [" ".join(cell.split()) for cell in row.cells]
            first = next(filter(None, cells), "")
            if version := _VERSION.fullmatch(" ".join(cells)[:200]):
                _check_version(version[1])
            elif headings is None:
                headings = _checked_headings(row) if _is_header(row) else None
            elif not (_is_header(row) or _NOT_AN_INDEX.fullmatch(first) or (has_indices and names_a_summary(first))):
                if len(cells) > len(headings):
                    raise InputError(f"line {row.line} has more cells than headings; join values in one cell with +")
                if any(cell.partition("\n")[2].count(table.separator) > 1 for cell in row.cells):
                    raise InputError(f"line {row.line}: a cell holds whole rows; close the quotation mark before it")
                has_indices = True
                yield row.line, {name: cell for name, cell in zip(headings, cells, strict=False) if name}
    if headings is None:
        raise InputError("needs the column name, with from_nm and to_nm or with numerator_nm and denominator_nm")


def _check_version(version: str) -> None:
    if not re.fullmatch(f"{FORMAT_VERSION}([., ]0+)?", version):
        raise InputError(f"format_version is {version!r:.40}, and this release reads version {FORMAT_VERSION}")


def _heading(cell: str) -> str | None:
    word = re.sub(r"[\W_]", "", cell.lower())
    return next((name for name, pattern in _HEADINGS.items() if pattern.fullmatch(word)), None)


def _is_header(row: Row) -> bool:
    headings = set(map(_heading, row.cells))
    return "name" in headings and not headings.isdisjoint({"from_nm", "to_nm", "numerator_nm", "denominator_nm"})


def _checked_headings(header: Row) -> list[str | None]:
    """Other columns are the user's own, unless they look like a slip: a lost `minerals` would widen an index."""
    headings = list(map(_heading, header.cells))
    for cell, heading in zip(header.cells, headings, strict=True):
        unused = [name for name in _HEADINGS if name not in (*headings, "note")]
        if heading is None and (meant := difflib.get_close_matches(cell.strip().lower(), unused, 1)):
            raise InputError(f"line {header.line}: there is no column {cell!r:.40}; did you mean {meant[0]}?")
        if heading not in (None, "note") and headings.count(heading) > 1:
            raise InputError(f"line {header.line}: two columns mean {heading}")
    return headings


def _index(cells: dict[str, str], line: int, known: set[str]) -> OwnIndex:
    name = cells.get("name", "")
    if not (0 < len(name) <= _LONGEST_NAME and name.isprintable()):
        raise InputError(f"an index needs a name of up to {_LONGEST_NAME} printable characters")
    low, high, above, below = (
        _wavelengths_nm(cells.get(column, ""), line)
        for column in ("from_nm", "to_nm", "numerator_nm", "denominator_nm")
    )
    minerals, without = (_names(cells.get(column, ""), known) for column in ("minerals", "without"))
    if above and below and not (low or high):
        return OwnIndex(name, None, above, below, minerals, without)
    if above or below or not len(low) == len(high) == 1:
        raise InputError(f"{name!r} needs either one from_nm and one to_nm, or numerator_nm and denominator_nm")
    if high[0] - low[0] < _NARROWEST_WINDOW_NM:
        raise InputError(f"to_nm must be at least {_NARROWEST_WINDOW_NM} nm beyond from_nm")
    return OwnIndex(name, (low[0], high[0]), (), (), minerals, without)


def _wavelengths_nm(cell: str, line: int) -> tuple[float, ...]:
    """Read "2138 + 2190", or "(R2138 + R2190)" as papers write it. No wavelength is 2.138 nm, so "2,138" is clear."""
    if is_missing(cell):
        return ()
    terms = [term.strip(" ()'=rR").lower().removesuffix("nm") for term in _PLUS.split(_THOUSANDS.sub(r"\1", cell))]
    values = tuple(to_number(term, line) for term in terms if term)
    if not 0 < len(values) <= _MOST_TERMS:
        raise InputError(f"{cell!r:.40} must hold 1 to {_MOST_TERMS} wavelengths, joined with +")
    if not all(_SHORTEST_NM <= value <= _LONGEST_NM for value in values):
        raise InputError(f"{cell!r:.40} is not in nanometres from {_SHORTEST_NM} to {_LONGEST_NM}; join several with +")
    return values


def _names(cell: str, known: set[str]) -> frozenset[str]:
    if is_missing(cell) or cell.lower() in ("all", "any"):
        return frozenset()
    names = frozenset(
        filter(None, (re.sub("[-_]", " ", name).strip() for name in _BETWEEN_MINERALS.split(cell.lower())))
    )
    for name in sorted(names - known):
        hint = "".join(f"; did you mean {near}?" for near in difflib.get_close_matches(name, sorted(known), 1, 0.8))
        raise InputError(f"{name!r:.40} is not a mineral or group that Handlens knows{hint}")
    return names
