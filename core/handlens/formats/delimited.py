"""Delimited text as people save it: any common separator, decimal commas, titles, comments and empty rows."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from handlens.arrays import Floats
from handlens.errors import InputError

_CELLS_PER_BLOCK = 100_000
TITLE_ROWS = 100
_SEPARATORS = "\t;|, "
_SEPARATED = re.compile(r"[\t;|]|[^\d],|,[^\d]")
_NUMBER = re.compile(r"[-+\u2212]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d+)?")
_GROUPED = re.compile(
    r"-?[1-9]\d{0,2}(?:(?:(,)\d{3})+\.\d+|(?:(\.)\d{3})+,\d+|(?:([ \xa0\u202f'\u2019])\d{3})+(?:[.,]\d+)?)"
)
_DECIMAL_COMMA = re.compile(r"\s*-?(?:0,\d+|\d{4,},\d+|\d+,(?:\d{1,2}|\d{4,}))(?:[eE][-+]?\d+)?\s*")
_MISSING = frozenset({"", "na", "n/a", "#n/a", "#div/0!", "#num!", "#value!", "nan", "null", "none", "-", "--"})
WINDOWS_NAN = re.compile(r"-?1[.,]#(?:INF|IND|QNAN)[\dE+]*")  # a division by zero, as older programs print it
_THOUSANDS_SPACE = re.compile(r"(?<=\d)[\xa0\u202f](?=\d{3})")
_SWALLOWED_ROW = re.compile(r"[\t;|, ]-?\d*[.,]\d+(?:[eE][-+]?\d+)? *\n")
_RULE = re.compile(r"[-=_+:|\s\u2013\u2014\u2500]*")
_LINES_AT_THE_TOP, _LINES_SAMPLED, _CHARACTERS_SAMPLED_PER_LINE = 200, 6, 2000
_MOST_CHARACTERS_AT_THE_TOP = 100_000_000


class Row(NamedTuple):
    line: int
    cells: list[str]


class Lines(NamedTuple):
    """A run of a table's lines, the first of which is line `above + 1` of the file."""

    above: int
    lines: list[str]
    separator: str
    thousands: str = ""  # the mark that groups the digits of whole numbers, if the table has one

    def rows(self) -> Iterator[Row]:
        """Yield the rows that hold more than a ruled line, without their empty cells at the end."""
        lines = (_THOUSANDS_SPACE.sub("", line) + "\n" for line in self.lines)
        reader, done = csv.reader(lines, delimiter=self.separator, skipinitialspace=True), 0
        try:
            for cells in reader:
                if reader.line_num > done + 1 and any(map(_SWALLOWED_ROW.search, cells)):
                    raise InputError(f"line {self.above + done + 1}: a quotation mark is never closed")
                done = reader.line_num
                while cells and not cells[-1].strip():
                    cells.pop()
                if not all(map(_RULE.fullmatch, cells)):
                    yield Row(self.above + done, list(map(self._ungrouped, cells)) if self.thousands else cells)
        except csv.Error as error:
            raise InputError(f"line {self.above + done + 1}: {error}; is a quotation mark never closed?") from error

    def regular(self, dtype: np.dtype[Any], *, decimal_commas: bool = False, **options: Any) -> NDArray[Any] | None:
        """Parse in bulk, or return None unless every line is one row that fits `dtype`."""
        lines = [line.replace(",", ".") for line in self.lines] if decimal_commas else self.lines
        if self.thousands or not lines or not lines[0].strip():
            return None
        delimiter = None if self.separator == " " else self.separator
        try:
            parsed = np.loadtxt(lines, dtype, None, delimiter, quotechar='"', ndmin=1 if dtype.names else 2, **options)
        except ValueError:
            return None
        return parsed if len(parsed) == len(lines) else None

    def _ungrouped(self, cell: str) -> str:
        return cell.replace(self.thousands, "") if is_grouped_whole(cell, self.thousands) else cell

    def has_commas_in_cells(self) -> bool:
        return self.separator != "," and any("," in line for line in self.lines[:: max(1, len(self.lines) // 8)])


class Table:
    """Text that comes in blocks of whole lines. Its top can be looked at freely, and the rest read once."""

    def __init__(self, blocks: Iterable[str], lines_above: int = 0, separator: str | None = None) -> None:
        self._blocks, self._above = _with_whole_cells(iter(blocks)), lines_above
        self._top: list[str] = []
        characters, self._ends_cleanly = 0, True
        for block in self._blocks:
            self._top += self._split(block)
            characters += len(block)
            if len(self._top) >= _LINES_AT_THE_TOP or characters > _MOST_CHARACTERS_AT_THE_TOP:
                break
        self.separator = separator or _separator(self._top[:_LINES_AT_THE_TOP])
        self.thousands = ""  # for its reader to set, once it knows which cells are values

    def shows(self, is_header: Callable[[Row], object]) -> bool:
        """Whether the top has such a header. Where numbers are too few to tell the separator, the header does."""
        for separator in dict.fromkeys(self.separator + _SEPARATORS.removesuffix(" ")):
            with suppress(InputError):
                if any(map(is_header, Lines(0, self._top[:_LINES_AT_THE_TOP], separator).rows())):
                    self.separator = separator
                    return True
        return False

    def top(self, below: int = 0) -> Iterator[Row]:
        """Yield the rows of the table's top, after line `below`."""
        above = max(below, self._above)
        return Lines(above, self._top[above - self._above :], self.separator).rows()

    def below(self, line: int) -> Iterator[Lines]:
        above, top, self._top = max(line, self._above), self._top[max(0, line - self._above) :], []
        last_two = top[-2:]
        for lines in chain([top], map(self._split, self._blocks)):
            last_two = (last_two + lines[-2:])[-2:] if lines is not top else last_two
            if not self._ends_cleanly and len(last_two) == 2 and self._is_cut_short(*last_two):
                raise InputError(f"line {above + len(lines)} stops short, as if the file were cut off")
            start, end = 0, len(lines)
            while end and not lines[end - 1].strip(_SEPARATORS):
                end -= 1
            while start < end and not lines[start].strip(_SEPARATORS):
                start += 1
            if start < end:
                yield Lines(above + start, lines[start:end], self.separator, self.thousands)
            above += len(lines)

    def rows(self, comments: re.Pattern[str] | None = None) -> Iterator[Row]:
        """Yield every row. Lines that start like `comments` are passed over, whatever quotation marks they hold."""
        for lines in self.below(0):
            kept = ["" if comments and comments.match(line) else line for line in lines.lines]
            yield from lines._replace(lines=kept).rows()

    def _split(self, block: str) -> list[str]:
        lines = block.split("\n")
        self._ends_cleanly = not lines[-1]
        return lines[:-1] if self._ends_cleanly else lines

    def _is_cut_short(self, before: str, last: str) -> bool:
        separator = None if self.separator == " " else self.separator
        whole, cells = before.split(separator), last.split(separator)
        if not 0 < len(cells) < len(whole) or '"' in before or not is_number(whole[-1]):
            return False
        return is_number(cells[0]) or sum(map(is_number, cells[:50])) >= 8


def table_of_cells(rows: Iterable[list[Any]], width: int) -> Table:
    """Make a table of text from rows of numbers, dates and texts, such as a workbook's."""
    rest = iter(rows)
    blocks = iter(lambda: "".join(map(_line, islice(rest, max(1, _CELLS_PER_BLOCK // width)))), "")
    return Table(blocks, separator="\t")


def _line(row: list[Any]) -> str:
    """Join a row's cells with tabs. Excel keeps 15 digits, and the sample 101 is not named 101.0."""
    return "\t".join([f"{cell:.15g}" if type(cell) is float else _quoted(str(cell)) for cell in row]) + "\n"


def _quoted(cell: str) -> str:
    """Write a cell as delimited text, without the tabs and line breaks that would shift the rows."""
    text = " ".join(cell.split())
    return '"' + text.replace('"', '""') + '"' if '"' in text else text


def _with_whole_cells(blocks: Iterator[str]) -> Iterator[str]:
    """Join blocks where a quoted note of several lines runs over the end of one."""
    for block in blocks:
        for _ in range(4):
            if block.count('"') % 2 == 0 or not (more := next(blocks, "")):
                break
            block += more
        yield block


def is_number(cell: str) -> bool:
    text = cell.strip()
    return _NUMBER.fullmatch(text) is not None or _GROUPED.fullmatch(text) is not None


def is_grouped_whole(cell: str, mark: str) -> bool:
    """Whether a cell could be a whole number with this mark between its thousands, as "38,000" could."""
    return re.fullmatch(rf"\s*-?[1-9]\d{{0,2}}(?:[{mark}]\d{{3}})+\s*", cell) is not None


def is_missing(cell: str) -> bool:
    return cell.strip().lower() in _MISSING


def has_decimal_commas(rows: Iterable[Row]) -> bool:
    """Whether some number in these rows has a decimal comma beyond doubt, as 0,5 has and 1,095 has not."""
    return any(_DECIMAL_COMMA.fullmatch(cell) for row in rows for cell in (*row.cells[:40], *row.cells[-5:]))


def cell_of(row: Row, column: int) -> str:
    return row.cells[column].strip() if column < len(row.cells) else ""


def padded(row: Row, width: int) -> list[str]:
    if len(row.cells) > width:
        raise InputError(
            f"line {row.line} has {len(row.cells)} cells under a header of {width}; "
            "decimal commas need semicolons or tabs between the cells, and the header a cell for each column"
        )
    return row.cells + [""] * (width - len(row.cells))


def to_numbers(cells: Sequence[str], line: int) -> Floats:
    """Read cells as numbers, with NaN for the usual spellings of "missing"."""
    try:
        return np.array(cells, float)
    except ValueError:
        return np.array([to_number(cell, line) for cell in cells])


def to_number(cell: str, line: int) -> float:
    try:
        # Python would read 3_4 as 34.
        return float(cell.replace(",", ".").replace("_", "?")) if cell else np.nan
    except ValueError:
        text = cell.strip()
    if is_missing(text) or WINDOWS_NAN.fullmatch(text):
        return np.nan
    digits = text.removesuffix("%").strip()
    if grouped := _GROUPED.fullmatch(digits):
        digits = digits.replace(grouped[1] or grouped[2] or grouped[3], "")
    if not is_number(digits):
        raise InputError(f"line {line}: {text[:40]!r} is not a number")
    value = float(digits.replace(",", ".").replace("\u2212", "-"))
    return value / 100 if text.endswith("%") else value


def _separator(top: list[str]) -> str:
    """The separator that leaves the least text outside numbers. On a tie the comma loses: it may be decimal."""
    spread = top[:: max(1, len(top) // _LINES_SAMPLED)] + top[-2:]
    lines = [line[:_CHARACTERS_SAMPLED_PER_LINE].strip().replace('"', "") for line in spread]
    sample = "".join(lines)
    if len(sample) < 10 * len(spread) and len(top) > len(spread):  # mostly empty rows
        lines = [line[:_CHARACTERS_SAMPLED_PER_LINE].strip().replace('"', "") for line in top]
        sample = "".join(lines)
    present = [separator for separator in _SEPARATORS if separator in sample] or [","]
    # Spaces also part words, as in "scan 2024 1.csv", so they count only in lines without another separator.
    spaced = [line for line in lines if " " in line and not _SEPARATED.search(line)]
    if " " in present[1:] and (
        not spaced or ((len(present) > 2 or "," not in present) and all(present[0] in line for line in lines if line))
    ):
        present.remove(" ")

    def digits_in_numbers(separator: str) -> int:
        rows = [line.split(separator) for line in (spaced if separator == " " else lines)]
        return sum(sum(map(str.isdigit, cell)) for row in rows if len(row) > 1 for cell in row[:60] if is_number(cell))

    return present[0] if len(present) == 1 else max(present, key=digits_in_numbers)
