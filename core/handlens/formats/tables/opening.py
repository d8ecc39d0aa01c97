"""Opening a file as tables of text, whether it is delimited text, a workbook or a LAS log."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

from handlens.errors import InputError
from handlens.formats.delimited import Row, Table
from handlens.formats.options import NoSpectraError
from handlens.formats.tables.aligned import with_labels_quoted
from handlens.text import check_size, read_blocks

CHARACTERS_PER_BLOCK = 200_000
ZIP_MAGIC, OLD_EXCEL_MAGIC = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_HEAD_BYTES = 8192
_LAS = re.compile(rb"(?:#[^\n]*\n\s*)*~V", re.I)
_MARKUP = re.compile(rb"""<(?:\?xml|!doctype|html|table)|[\[{]\s*[\[{"]""", re.I)


def head_of(file: Path) -> bytes:
    """A file's first bytes, which tell its format."""
    try:
        with file.open("rb") as stream:
            return stream.read(_HEAD_BYTES)
    except OSError as error:
        raise InputError(f"cannot read {file.name}: {error.strerror}") from error


def first_letters(head: bytes) -> bytes:
    """The start of a text file as plain letters, so that one pattern knows its format in any encoding."""
    return head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe").lstrip()


def is_workbook(head: bytes) -> bool:
    return head.startswith((ZIP_MAGIC, OLD_EXCEL_MAGIC))


def is_las(head: bytes) -> bool:
    return _LAS.match(first_letters(head)) is not None


def tables_in(
    file: Path, largest_bytes: int, sheet: str | None = None, characters: int = CHARACTERS_PER_BLOCK
) -> Iterator[tuple[str, Table]]:
    """Yield each table of a file, with the name of its sheet if there are several."""
    head = head_of(file)
    check_size(file.stat().st_size, largest_bytes)
    # These libraries are slow to import, and the tablet has neither.
    if is_workbook(head):
        from handlens.formats.tables.workbook import sheets

        yield from sheets(file, sheet, zipped=head.startswith(ZIP_MAGIC))
    elif is_las(head):
        from handlens.formats.tables.las import las_table

        yield "", las_table(file)
    elif _MARKUP.match(first_letters(head)):
        raise NoSpectraError("the file is XML, HTML or JSON, which Handlens does not read; save it as CSV or .xlsx")
    else:
        yield "", Table(with_labels_quoted(read_blocks(file, characters, largest_bytes)))


def tables_headed(
    file: Path, is_header: Callable[[Row], object], largest_bytes: int, sheet: str | None = None
) -> dict[str, Table]:
    """The tables of a file that have such a header, by sheet. A file's only table is given even without one."""
    tables = tables_in(file, largest_bytes, sheet)
    return {title: table for title, table in tables if table.shows(is_header) or not title}
