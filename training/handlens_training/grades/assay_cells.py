"""What a laboratory writes in a column of assays: units in headings, detection limits, and codes for no result."""

import math
import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from handlens.arrays import Floats
from handlens.errors import InputError
from handlens.formats.delimited import is_grouped_whole, is_missing, is_number, to_number

PARTS_PER_MILLION = {"%": 1e4, "g/kg": 1e3, "ppm": 1.0, "g/t": 1.0, "mg/kg": 1.0, "ppb": 1e-3}
_PERCENT = re.compile(r"(?:wt\.? ?)?(?:%|pct|pc|perc|percent)", re.I)
_UNIT = rf"{_PERCENT.pattern}|pp[mb]|g/?t|gpt|m?g/kg"
# A unit may be followed by the method, as in Ni_ppm_ICP61.
_WITH_UNIT = re.compile(rf"(.+?)(?:[\s_.,-]+|(?=%|pp[mb]|pct))({_UNIT})(?:[\s_.-].*)?", re.I)
_WITH_BRACKETS = re.compile(r"(.+?)[\s_]*[(\[]([^()\[\]]{1,20})[)\]].*")
_NO_RESULT = {"is", "ins", "ns", "nss", "nr", "lnr", "snr", "na", "insufficient", "insufficientsample", "pending"}
_NOT_DETECTED = {"bd", "bdl", "bld", "nd", "lod", "dl", "ldl", "x", "tr", "trace"}
_CODES_FOR_BLANK = (-99, -999, -9999, -99999)
_MOST_DETECTION_LIMITS = 3
BELOW, ABOVE, BLANK = "below detection, taken as half the limit", "over range, taken as the limit", "blank"


def plain_unit(text: str) -> str:
    """A unit in its usual spelling. One that is not known stays as it was written."""
    unit = text.strip(" ()[]")
    known = "%" if _PERCENT.fullmatch(unit) else {"gt": "g/t", "gpt": "g/t"}.get(unit.lower(), unit.lower())
    return known if known in PARTS_PER_MILLION else unit


def name_and_unit(heading: str) -> tuple[str, str]:
    """Part a heading such as "Ni (%)" or "Co_ppm". The unit is empty if it gives none."""
    heading = " ".join(heading[:200].split())
    found = _WITH_BRACKETS.fullmatch(heading) or _WITH_UNIT.fullmatch(heading)
    return (found[1], plain_unit(found[2])) if found else (heading, "")


def read_column(cells: Sequence[tuple[int, str]], commas: str | None, counts: Counter[str]) -> Floats:
    """Read one element's lines and cells, with NaN for no result, and add what was not plain to `counts`.

    `commas` says what a comma in a number is in this table: "decimal", "thousands", or None if nothing shows it.
    """
    values, undetected = np.full(len(cells), np.nan), []
    for row, (line, cell) in enumerate(cells):
        word = re.sub(r"[\s./<*]", "", cell.lower())
        if word in _NOT_DETECTED:
            undetected.append(row)
        elif not (is_missing(cell) or word in _NO_RESULT or not word):
            sign, number = cell[0], _number(cell.lstrip("<>≤≥= ").removesuffix("%").strip(), cell, line, commas)
            values[row] = number / 2 if sign in "<≤" else number
            counts.update([BELOW] if sign in "<≤" else [ABOVE] if sign in ">≥" else [])
    values[np.isin(values, _CODES_FOR_BLANK)] = np.nan
    # Databases write "<0.01" as -0.01. A quantity that can be negative has many such values, and not a few limits.
    if np.unique(values[negative := values < 0]).size <= _MOST_DETECTION_LIMITS:
        limits = -values[negative]
        is_limit = limits <= (np.median(values[values > 0]) if (values > 0).any() else 0)
        values[negative] = np.where(is_limit, limits / 2, np.nan)
        counts[BELOW] += int(is_limit.sum())
    values[undetected] = values[values > 0].min() / 2 if (values > 0).any() else 0
    counts[BELOW] += len(undetected)
    counts[BLANK] += int(np.isnan(values).sum())
    return values


def _number(digits: str, cell: str, line: int, commas: str | None) -> float:
    if is_grouped_whole(digits, ",") and commas != "decimal":
        if commas is None:
            raise InputError(f"line {line}: the comma in {cell!r} could be a decimal mark or part thousands")
        digits = digits.replace(",", "")
    if not is_number(digits) or not math.isfinite(number := to_number(digits, line)) or abs(number) > 1e15:
        raise InputError(f"line {line}: {cell[:40]!r} is not an assay; give a number, <0.01 or a blank")
    return number
