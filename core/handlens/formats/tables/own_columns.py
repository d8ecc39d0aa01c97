"""The user's own columns, such as sample numbers and assays, which are carried along as text."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Sequence

from handlens.formats.delimited import Row, cell_of
from handlens.formats.labels import as_name
from handlens.formats.tables.depth_units import plain_label

_OF_STANDING = re.compile(r"standing|role|(?:sample|scan|qa|qc|qaqc)type|qaqc")
_DECIMAL_COMMA = re.compile(r"[-<>]?\d+,\d+")


class OwnColumns:
    """Those of `columns` that have a heading. One that is repeated gets a number, as in "Au (2)"."""

    def __init__(self, header: Row, columns: Iterable[int], decimal_commas: bool) -> None:
        self.headings: dict[int, str] = {}
        self._decimal_commas, seen = decimal_commas, Counter[str]()
        for column in columns:
            if heading := " ".join(as_name(cell_of(header, column)).split()):
                seen[heading] += 1
                self.headings[column] = heading if seen[heading] == 1 else f"{heading} ({seen[heading]})"
        self._standings = [at for at, heading in self.headings.items() if _OF_STANDING.fullmatch(plain_label(heading))]

    def of(self, row: Row, without: Container[int] = ()) -> tuple[tuple[str, str], ...]:
        """A row's headings and texts, for `Details.columns`."""
        return tuple((heading, self._text(row, c)) for c, heading in self.headings.items() if c not in without)

    def standing_of(self, row: Row) -> list[str]:
        """The cells that may say that a row is set aside."""
        return [cell_of(row, column) for column in self._standings]

    def _text(self, row: Row, column: int) -> str:
        text = as_name(cell_of(row, column))
        return text.replace(",", ".") if self._decimal_commas and _DECIMAL_COMMA.fullmatch(text) else text


def as_columns(rows: Sequence[tuple[tuple[str, str], ...]]) -> dict[str, list[str]]:
    """Turn each row's headings and texts into a list of texts under each heading."""
    columns: dict[str, list[str]] = defaultdict(lambda: [""] * len(rows))
    for place, pairs in enumerate(rows):
        for heading, text in pairs:
            columns[heading][place] = text
    return dict(columns)
