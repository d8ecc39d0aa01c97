"""A table of labels: one row for each file of spectra, or for each spectrum in a file."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

import handlens
from handlens.errors import InputError
from handlens.formats.delimited import Lines, Row, is_missing
from handlens.formats.tables.opening import head_of, is_workbook, tables_in
from handlens.spectra.collection import Spectra
from handlens.text import read_blocks
from handlens_training.own.labelled import MOST_SPECTRA, Labelled

_HEADINGS = {
    "file": re.compile("(file|path)(name|path)?"),
    "mineral": re.compile("(mineral|label)s?(name)?"),
    "specimen": re.compile("(specimen|sample)(id|name|no|number)?"),
    "spectrum": re.compile("(spectrum|column)(id|name)?"),
}
_FURTHER_MINERAL = re.compile("(mineral|label)[2-9]|(second|secondary|third|minor|other)minerals?")
_COMMENT = re.compile(r"#(?!\d)")  # "#12" is a sample
_NEEDED = {"file", "mineral", "specimen"}
_BETWEEN_MINERALS = re.compile("[+,;&/]| and ", re.IGNORECASE)
_LARGEST_BYTES = 10_000_000


def read_label_table(path: Path) -> tuple[list[Labelled], int]:
    """Return the spectra, and how many rows have no label yet. Files are found from the table's own folder."""
    spectra: dict[tuple[Path, int], Labelled] = {}
    unlabelled, read = 0, cache(_read_with_places)
    try:
        for line, cells in _records(path):
            if is_missing(cells["mineral"]):
                unlabelled += 1
                continue
            try:
                for key, spectrum in _spectra_of(cells, path.parent, read):
                    first = spectra.setdefault(key, spectrum)
                    if (first.labels, first.specimen) != (spectrum.labels, spectrum.specimen):
                        raise InputError(f"{spectrum.title} already has another mineral or specimen")
                if len(spectra) > MOST_SPECTRA:
                    raise InputError(f"that is more than the limit of {MOST_SPECTRA:,} spectra")
            except InputError as error:
                raise InputError(f"line {line}: {error}") from error
        if not spectra:
            raise InputError("no row names a mineral")
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    return list(spectra.values()), unlabelled


def _readings(path: Path) -> Iterator[tuple[str, Iterator[Row]]]:
    """Yield each way to part the file into cells, with its separator: a workbook's sheets, or text by each in turn."""
    if is_workbook(head_of(path)):
        yield from ((table.separator, table.rows()) for _, table in tables_in(path, _LARGEST_BYTES))
    else:
        lines = "".join(read_blocks(path, -1, _LARGEST_BYTES)).split("\n")
        yield from ((separator, Lines(0, lines, separator).rows()) for separator in ",;\t|")


def _records(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    """Read the table's rows. The header tells the separator: a table of words has no numbers to tell it by."""
    for separator, rows in _readings(path):
        header = next((row for row in rows if _columns(row).keys() >= _NEEDED), None)
        if header is None:
            continue
        columns = _columns(header)
        further = [place for place, cell in enumerate(header.cells) if _FURTHER_MINERAL.fullmatch(_word(cell))]
        for row in rows:
            cells = [cell.strip().replace("\xa0", " ") for cell in row.cells]
            if any(cell.partition("\n")[2].count(separator) >= len(_NEEDED) - 1 for cell in cells):
                raise InputError(f"line {row.line}: a cell holds whole rows; close the quotation mark before it")
            if len(cells) > len(header.cells):
                raise InputError(f"line {row.line}: there are more cells than headings; join minerals with +")
            if not _COMMENT.match(cells[0]) and _columns(row) != columns:
                cells += [""] * len(header.cells)
                minerals = (cells[place] for place in (columns["mineral"], *further) if not is_missing(cells[place]))
                record = {name: cells[column] for name, column in columns.items()}
                yield row.line, record | {"mineral": "+".join(minerals)}
        return
    raise InputError("needs the columns file, mineral and specimen. Scans of one rock share a specimen")


def _word(heading: str) -> str:
    return re.sub("[^a-z0-9%]", "", heading.lower())


def _columns(row: Row) -> dict[str, int]:
    """Find each column by its heading.

    Where a table has both a specimen and a sample, the heading that we ask for wins.
    """
    words = [_word(cell).removesuffix("1") for cell in row.cells]
    found = {name: [word for word in words if pattern.fullmatch(word)] for name, pattern in _HEADINGS.items()}
    return {
        name: words.index(max(matches, key=lambda word: word.startswith(name)))
        for name, matches in found.items()
        if matches
    }


def _read_with_places(file: Path) -> tuple[Spectra, dict[str, list[int]]]:
    spectra = handlens.read(file)
    places: dict[str, list[int]] = {}
    for place, name in enumerate(spectra.ids):
        places.setdefault(name.strip().casefold(), []).append(place)
    return spectra, places


def _spectra_of(
    cells: dict[str, str], folder: Path, read: Callable[[Path], tuple[Spectra, dict[str, list[int]]]]
) -> Iterator[tuple[tuple[Path, int], Labelled]]:
    labels = tuple(filter(None, (name.strip().lower() for name in _BETWEEN_MINERALS.split(cells["mineral"]))))
    if not cells["file"] or is_missing(cells["specimen"]) or not labels:
        raise InputError("a row needs a file, a mineral and a specimen")
    if unreadable := [cell for cell in cells.values() if not cell.isprintable()]:
        raise InputError(f"{unreadable[0]!r:.60} holds a control character")
    file, wanted = (folder / cells["file"].replace("\\", "/")).resolve(), cells.get("spectrum", "")
    spectra, places = read(file)
    if wanted and wanted.casefold() not in places:
        raise InputError(f"{cells['file']} has no spectrum named {wanted!r}; its first is {spectra.ids[0]!r}")
    for place in places[wanted.casefold()] if wanted else range(len(spectra)):
        title = f"{cells['file']}: {spectra.ids[place]}" if len(spectra) > 1 else cells["file"]
        yield (
            (file, place),
            Labelled(title, labels, cells["specimen"], spectra.wavelength_nm, spectra.reflectance[place]),
        )
