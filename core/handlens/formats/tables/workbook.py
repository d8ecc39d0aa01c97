"""Excel workbooks, old and new. Each sheet becomes tab-separated text, and is then read as any other table."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from handlens.errors import InputError
from handlens.formats.delimited import Table, table_of_cells
from handlens.formats.options import NoSpectraError

# A sheet is held whole, at about 64 bytes a cell.
MOST_CELLS = 30_000_000
_LARGEST_UNPACKED_BYTES = 2_000_000_000
_DIMENSION = re.compile(rb'dimension ref="(?:[A-Z]+\d+:)?([A-Z]{1,3})(\d{1,9})"')


def sheets(file: Path, wanted: str | None, *, zipped: bool) -> Iterator[tuple[str, Table]]:
    """Yield each visible sheet's table, or the wanted one's, with its name if there are several."""
    if zipped:
        _check_archive(file)
    try:
        with file.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as book:
            known = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
            if wanted is None:
                titles = [sheet.name for sheet in known if sheet.visible == SheetVisibleEnum.Visible]
            elif not (titles := [sheet.name for sheet in known if sheet.name.lower() == wanted.lower()]):
                raise InputError(f"no sheet is named {wanted!r}; there are {', '.join(book.sheet_names[:20])}")
            for title in titles:
                sheet = book.get_sheet_by_name(title, load_merged_cells=False)
                if sheet.start:
                    yield title if len(titles) > 1 else "", table_of_cells(sheet.iter_rows(), sheet.width)
    except CalamineError as error:
        raise InputError(f"the workbook cannot be read: {error}; save it as .xlsx or CSV, with no password") from error


def _check_archive(file: Path) -> None:
    """Refuse a workbook that is damaged or too large, before its sheets are unpacked into memory."""
    try:
        with zipfile.ZipFile(file) as archive:
            if not any(member.startswith("xl/") for member in archive.namelist()):
                raise NoSpectraError("the file is a zip archive and not an Excel workbook; unpack it first")
            if sum(member.file_size for member in archive.infolist()) > _LARGEST_UNPACKED_BYTES:
                raise InputError(
                    f"the workbook unpacks to over {_LARGEST_UNPACKED_BYTES // 10**6:,} MB; save it as CSV"
                )
            for member in archive.infolist():
                if not member.filename.startswith("xl/") or not member.filename.endswith((".xml", ".rels")):
                    continue
                with archive.open(member) as stream:
                    if dimension := _DIMENSION.search(stream.read(4096)):
                        _check_extent(dimension[1].decode(), int(dimension[2]))
                    while stream.read(1_000_000):  # to its checksum
                        pass
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, ValueError) as error:
        raise InputError(f"the workbook is damaged: {error}") from error


def _check_extent(last_column: str, rows: int) -> None:
    columns = sum((ord(letter) - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(last_column)))
    if columns * rows > MOST_CELLS:
        raise InputError(
            f"a sheet reaches to {last_column}{rows}, past the limit of {MOST_CELLS:,} cells; "
            "delete stray cells, or save it as CSV"
        )
