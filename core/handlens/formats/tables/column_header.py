"""The rows above columns of spectra: which one names them, which give units, and which say other things."""

import re
from typing import NamedTuple

from handlens.formats import labels
from handlens.formats.delimited import Row, cell_of, is_number
from handlens.formats.deviations import names_a_statistic
from handlens.formats.tables.column_roles import names_an_extra

_PLOT_COLUMN = re.compile(r"Column \d+: *(.*?)(?:~~.*)?")
_AXIS_SETTING = re.compile(r"\W*x\W?(?:axis)?\W?units?\W*", re.I)
_SETTING = re.compile(r"op[eé]ra[td](?:or|eur)|user|analyst|geologist|instrument|serial|\bby\b", re.I)
_OF_THE_VALUES = re.compile(r"\W*(?:units?|quantity|type|[nuµμ]m|x)?\W*", re.I)


class Header(NamedTuple):
    titles: list[Row]  # whatever is neither of the others, such as "Operator,AB,AB"
    names: Row | None
    units: list[Row]  # such as "nm,%,%" or "Wavelength,Reflectance,Reflectance"

    def labels(self, width: int) -> list[str]:
        """Each column's name, followed by its units in brackets."""

        def label(column: int) -> str:
            name = labels.as_name(cell_of(self.names, column)) if self.names else ""
            units = [cell_of(row, column) for row in self.units]
            return " ".join([name, *(f"({unit})" for unit in units if unit and not is_number(unit))]).strip()

        return [label(column) for column in range(width)]


def find_header(above: list[Row], first_data: Row, separator: str) -> Header:
    """Sort the rows above the data."""
    width = len(first_data.cells)
    if above and above[0].cells[0].startswith("ENVI"):  # its plot files name a column on each line
        matches = (_PLOT_COLUMN.fullmatch(separator.join(row.cells)) for row in above)
        if len(names := [match[1] for match in matches if match]) == width:
            return Header([], Row(above[-1].line, names), [])
    rows = [_spaced_header(row) for row in above] if separator == " " else above
    with_axis = [row for row in rows if len(row.cells) > 1 and any(map(labels.names_an_axis, row.cells))]
    with_axis = [row for row in with_axis if not _AXIS_SETTING.fullmatch(row.cells[0][:40])]
    # Words of a title may by chance be as many as the columns.
    full = [row for row in (rows[-1:] if separator == " " else rows) if len(row.cells) >= width]
    chosen = _names_beside_an_axis(with_axis, rows, width) if with_axis else _names_among(full, rows[-1:], width)
    if chosen is None:
        return Header(rows, None, [])
    if separator == " " and len(chosen.cells) != width:  # names with spaces cannot be parted
        first, *rest = chosen.cells
        return Header(above, Row(chosen.line, [first, *([" ".join(rest)] if width == 2 else [""] * (width - 1))]), [])
    below = [row for row in rows if row.line > chosen.line]
    units = [row for row in below if row in with_axis or _OF_THE_VALUES.fullmatch(row.cells[0][:40])]
    return Header([row for row in rows if row is not chosen and row not in units], chosen, units)


def _names_beside_an_axis(with_axis: list[Row], rows: list[Row], width: int) -> Row:
    """The names are in the row that names the wavelengths, unless that only repeats a unit or counts the columns."""
    last = with_axis[-1]
    earlier = [row for row in rows if row.line < last.line and len(row.cells) >= width]
    if with_axis[1:] and earlier[-1:] == with_axis[-2:-1] and rows.index(last) == rows.index(earlier[-1]) + 1:
        return earlier[-1]
    own = last.cells[1:]
    if width > 2 and (len(set(own)) == 1 or all(map(names_a_statistic, own))):
        return _names_among(earlier, earlier[-1:], width) or last
    if own == [str(number) for number in range(1, width)] or all(map(labels.names_only_a_quantity, own)):
        return next((row for row in earlier if labels.names_an_id(row.cells[0])), last)
    return last


def _names_among(full: list[Row], nearest: list[Row], width: int) -> Row | None:
    """The row that is labelled as names, or else the first whose cells are all different words, or else the nearest."""

    def differ(row: Row) -> bool:
        return len(set(row.cells[1:])) == len(row.cells) - 1

    def are_words(row: Row) -> bool:
        return not all(map(is_number, row.cells[1:]))

    labelled = [row for row in full if labels.names_an_id(row.cells[0]) and (differ(row) or are_words(row))]
    if len(full) > 1 and labelled:
        return max(labelled, key=lambda row: (differ(row), are_words(row)))
    worded = [row for row in full if differ(row) and are_words(row) and not names_an_extra(row.cells[0])]
    worded = [row for row in worded if not _SETTING.search(row.cells[0])]
    if width > 2 and worded:
        return max(worded, key=lambda row: not row.cells[0].strip())
    if not nearest or nearest[0] not in full:
        return None
    # "Scans averaged,10,10" is a setting.
    is_setting = not are_words(nearest[0]) and (not differ(nearest[0]) or (len(full) > 1 and nearest[0].cells[0]))
    return None if is_setting or _SETTING.search(nearest[0].cells[0]) else nearest[0]


def _spaced_header(row: Row) -> Row:
    """Regroup a header that spaces part: a leading # is no column, and "(nm)" belongs to the word before it."""
    cells: list[str] = []
    for cell in row.cells[row.cells[0] in ("#", "%") and len(row.cells) > 1 :]:
        if cells and cell.startswith(("(", "[", "%")):
            cells[-1] += f" {cell}"
        else:
            cells.append(cell)
    return Row(row.line, cells)
