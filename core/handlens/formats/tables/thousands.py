"""Telling thousands separators from decimal marks, where every value looks like 38,000 or 55.368."""

import re
from collections.abc import Container, Iterable

from handlens.errors import InputError
from handlens.formats.delimited import Row, is_grouped_whole, is_number, to_number
from handlens.formats.options import ReadOptions

_BRIGHTEST_PERCENT = 150
_SMALLEST_GROUPED_SCALE = 1000
_PANEL_IN_PERCENT = (90, 110)
_ROWS_AFTER_A_DECIMAL = 1


def thousands_mark(
    rows: Iterable[Row],
    separator: str,
    options: ReadOptions,
    *,
    ignored: Container[int],
    axes: Container[int] = (),
    whites: Container[int] = (),
) -> str:
    """The mark that groups thousands in a table's first rows of values, or an empty text if there is none.

    `ignored` are the columns that hold no spectrum, `axes` those of wavelengths, and `whites` those named as a white.
    """
    numbers, bands, white_cells, decimal_marks = list[str](), list[str](), list[str](), set[str]()
    for count, row in enumerate(rows):
        for column, cell in enumerate(map(str.strip, row.cells)):
            if column in axes:
                bands.append(cell)
            elif column in ignored or not is_number(cell):
                continue
            elif cell.lstrip("-").isdecimal() or is_grouped_whole(cell, ",") or is_grouped_whole(cell, "."):
                numbers.append(cell)
                white_cells += [cell] if column in whites else []
            else:
                decimal_marks.update(re.findall(r"[.,](?=[^.,]*$)", cell))
        if decimal_marks and count >= _ROWS_AFTER_A_DECIMAL:
            break
    marks = {mark for mark in ",." if any(mark in cell for cell in numbers)} - decimal_marks
    if len(marks) != 1:
        return ""
    (mark,) = marks
    if decimal_marks:
        return mark
    # 950 is no percentage, and 1,234,567 no decimal.
    if any(cell.count(mark) > 1 or (cell.isdecimal() and _BRIGHTEST_PERCENT < float(cell) < 1000) for cell in numbers):
        return mark
    if any(mark in band and not is_grouped_whole(band, mark) for band in bands):
        return ""
    if options.scale or options.white:
        return mark if options.white or (options.scale or 0) >= _SMALLEST_GROUPED_SCALE else ""
    # A program that parts cells with commas, or writes 1300.5, has decimal points.
    if mark == "," and (separator == "," or any("." in band and not is_grouped_whole(band, ".") for band in bands)):
        return mark
    white = sorted(to_number(cell, 0) for cell in white_cells)
    middle = white[len(white) // 4 : len(white) * 3 // 4 + 1]
    # With no white, or with one that reads near 100 as a panel does in percent, the mark is decimal.
    is_a_panel = all(_PANEL_IN_PERCENT[0] < value < _PANEL_IN_PERCENT[1] for value in middle)
    if is_a_panel or separator == ",":
        return ""
    if mark == "." and not any("," in band or is_grouped_whole(band, ".") for band in bands):
        raise InputError(
            f"values such as {max(numbers, key=len)} beside a white could be percent, or counts with a thousands "
            "separator; give --scale 100 for percent, or save counts without the separator"
        )
    return mark
