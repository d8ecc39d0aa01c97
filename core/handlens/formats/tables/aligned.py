"""Tables that spaces line up, in which one space parts the words of a label and several part the cells."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain

from handlens.formats.delimited import is_number

_GAP = re.compile(r" {2,}")
_OTHER_SEPARATOR = re.compile(r'[\t|"]|[,;](?:  |[-\d.]+[,;])| [,;]')
_LINES_JUDGED = 200


def with_labels_quoted(blocks: Iterator[str]) -> Iterator[str]:
    """Put quotation marks round each cell of several words, if the text is such a table."""
    first = next(blocks, "")
    width = _width(first.split("\n", _LINES_JUDGED)[:_LINES_JUDGED]) if "  " in first else 0
    for block in chain([first] if first else [], blocks):
        yield "\n".join(_quoted(line, width) for line in block.split("\n")) if width else block


def _cells(line: str) -> list[str]:
    """Part a line at its wide gaps, and between numbers, which may fill their columns."""
    cells: list[str] = []
    for cell in _GAP.split(line.replace("\xa0", " ").strip()):
        words = cell.split(" ")
        cells += words if all(map(is_number, words)) else [cell]
    return cells


def _width(lines: list[str]) -> int:
    """The number of cells in most lines, or 0 if those are not of such a table."""
    if any(_OTHER_SEPARATOR.search(line) for line in lines[len(lines) // 2 :]):
        return 0
    parted = [(_cells(line), len(line.split())) for line in lines]
    widths = Counter(len(cells) for cells, _ in parted if cells[1:] and any(map(is_number, cells)))
    width = max(widths, key=widths.__getitem__, default=0)
    # Where every line has as many words, each of those is a cell.
    return width if len({words for cells, words in parted if len(cells) == width}) > 1 else 0


def _quoted(line: str, width: int) -> str:
    if '"' in line or line.lstrip().startswith("#") or len(cells := _cells(line)) != width:
        return line
    return " ".join(f'"{cell}"' if " " in cell else cell for cell in cells)
