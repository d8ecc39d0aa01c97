"""Telling thousands separators from decimal marks, where every value looks like 38,000 or 55.368."""

from collections.abc import Container, Iterable

from handlens.errors import InputError
from handlens.formats.delimited import Row, is_grouped_whole, is_number, to_number
from handlens.formats.options import ReadOptions

_BRIGHTEST_PERCENT = 150
_SMALLEST_GROUPED_SCALE = 1000
_PANEL_IN_PERCENT = (80, 120)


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
    numbers, bands, white_cells = list[str](), list[str](), list[str]()
    for row in rows:
        for column, cell in enumerate(map(str.strip, row.cells)):
            if column in axes:
                bands.append(cell)
            elif column in ignored:
                continue
            elif cell.lstrip("-").isdecimal() or is_grouped_whole(cell, ",") or is_grouped_whole(cell, "."):
                numbers.append(cell)
                white_cells += [cell] if column in whites else []
            elif is_number(cell):
                return ""
    marks = {mark for mark in ",." if any(mark in cell for cell in numbers)}
    if len(marks) != 1:
        return ""
    (mark,) = marks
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
    if not white or separator == "," or _PANEL_IN_PERCENT[0] < white[len(white) // 2] < _PANEL_IN_PERCENT[1]:
        return ""
    if mark == "." and not any("," in band or is_grouped_whole(band, ".") for band in bands):
        raise InputError(
            f"values such as {max(numbers, key=len)} beside a white could be percent, or counts with a thousands "
            "separator; give --scale 100 for percent, or save counts without the separator"
        )
    return mark
