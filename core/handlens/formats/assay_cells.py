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
_WITH_BRACKETS = re.compile(r"(.+?)[\s_]*[(\[]([^()\[\]]{1,20})[)\]](.*)")
_NO_RESULT = {"is", "ins", "ns", "nss", "nr", "lnr", "snr", "na", "insufficient", "insufficientsample", "pending"}
_NOT_DETECTED = {"bd", "bdl", "bld", "nd", "lod", "dl", "ldl", "x", "tr", "trace"}
_CODES_FOR_BLANK = (-99, -999, -9999, -99999)
_LIKE_A_CODE = re.compile(r"-(?:9|(\d)\1{2,})")  # as -4444 is for a sample that was lost
_MOST_DETECTION_LIMITS = 3
_MOST_SHARE_UNDER_A_LIMIT = 0.1
_OTHER_SPELLINGS = {"gt": "g/t", "gpt": "g/t", "ug/g": "ppm", "\u00b5g/g": "ppm", "\u03bcg/g": "ppm"}
BELOW, ABOVE, BLANK = "below detection, taken as half the limit", "over range, taken as the limit", "blank"


def plain_unit(text: str) -> str:
    """A unit in its usual spelling. One that is not known stays as it was written."""
    unit = text.strip(" ()[]")
    known = "%" if _PERCENT.fullmatch(unit) else _OTHER_SPELLINGS.get(unit.lower(), unit.lower())
    return known if known in PARTS_PER_MILLION else unit


def name_and_unit(heading: str) -> tuple[str, str]:
    """Part a heading such as "Ni (%)" or "Co_ppm". The unit is empty if it gives none."""
    heading = " ".join(heading[:200].split())
    found = _WITH_BRACKETS.fullmatch(heading)
    if found and (last := plain_unit(found[3].strip(" _"))) in PARTS_PER_MILLION:  # as in "Ni (XRF) %"
        return found[1], last
    found = found or _WITH_UNIT.fullmatch(heading)
    return (found[1], plain_unit(found[2])) if found else (heading, "")


def is_over_range(cell: str) -> bool:
    return cell.startswith((">", "≥"))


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
            counts.update([BELOW] if sign in "<≤" else [ABOVE] if is_over_range(cell) else [])
    values[np.isin(values, _CODES_FOR_BLANK)] = np.nan
    _read_negatives(values, counts)
    values[undetected] = values[values > 0].min() / 2 if (values > 0).any() else 0
    counts[BELOW] += len(undetected)
    counts[BLANK] += int(np.isnan(values).sum())
    return values


def _read_negatives(values: Floats, counts: Counter[str]) -> None:
    """Replace detection limits, which databases write as -0.01, and codes, unless the quantity can be negative."""
    negative = values < 0
    sizes = np.array([np.nan if _LIKE_A_CODE.fullmatch(f"{value:g}") else -value for value in values[negative]])
    # A quantity that can be negative has many such values, and not a few limits or only round ones.
    limits = np.unique(sizes[np.isfinite(sizes)])
    if limits.size > _MOST_DETECTION_LIMITS and not all(
        f"{size:.2e}"[:4] in ("1.00", "2.00", "5.00") for size in limits
    ):
        counts["negative, taken as written"] += int(negative.sum())
        return
    # What many assays lie under is no limit, but a code such as -1.
    is_limit = sizes <= (np.quantile(values[values > 0], _MOST_SHARE_UNDER_A_LIMIT) if (values > 0).any() else 0)
    values[negative] = np.where(is_limit, sizes / 2, np.nan)
    counts[BELOW] += int(is_limit.sum())


def _number(digits: str, cell: str, line: int, commas: str | None) -> float:
    if is_grouped_whole(digits, ",") and commas != "decimal":
        if commas is None:
            raise InputError(f"line {line}: the comma in {cell!r} could be a decimal mark or part thousands")
        digits = digits.replace(",", "")
    elif is_grouped_whole(digits, ".") and commas == "decimal":
        raise InputError(f"line {line}: among decimal commas, the point in {cell!r} could part thousands or not")
    if not is_number(digits) or not math.isfinite(number := to_number(digits, line)) or abs(number) > 1e15:
        raise InputError(f"line {line}: {cell[:40]!r} is not an assay; give a number, <0.01 or a blank")
    return number
