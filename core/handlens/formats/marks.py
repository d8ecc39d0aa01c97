"""What follows a spectrum's name in files that have no other place for it: set aside, saturated or simulated."""

import re
from collections.abc import Iterable

from handlens.spectra.collection import NO_DETAILS, SET_ASIDE, SIMULATED_MARK, Details

_MARK = re.compile(rf" \[({'|'.join(SET_ASIDE)}|SIMULATED|saturated(?: (?:VNIR|SWIR[12]?)){{0,3}})\]$")
_MOST_MARKS = 8
# What sample sheets call a duplicate or a standard, without spaces or punctuation.
_ROLE_OF_WORD = dict.fromkeys(("dup", "fdup", "fielddup", "fieldduplicate"), "duplicate")
_ROLE_OF_WORD |= dict.fromkeys(("std", "crm"), "standard")
# Every way of marking one holds one of these.
CONTROL_WORDS = ("dup", "standard", "std", "crm")


def marked(name: str, details: Details) -> str:
    """Put a spectrum's marks after its name."""
    set_aside = f" [{details.set_aside}]" if details.set_aside else ""
    saturated = f" [saturated {' '.join(details.saturated)}]" if details.saturated else ""
    return name + set_aside + saturated + SIMULATED_MARK * details.simulated


def with_marks(names: list[str], details: list[Details] | None) -> tuple[tuple[str, ...], tuple[Details, ...]]:
    """Take the marks off the names, and give them back to the details."""
    bare, found = zip(*map(unmarked, names, details or [NO_DETAILS] * len(names)), strict=True)
    return bare, found


def unmarked(name: str, details: Details = NO_DETAILS) -> tuple[str, Details]:
    """Take the marks off one name, in any order, and give them to its details."""
    for _ in range(_MOST_MARKS):
        if (mark := _MARK.search(name)) is None:
            break
        name, (word, *detectors) = name[: mark.start()], mark[1].split()
        if word == "SIMULATED":
            details = details._replace(simulated=True)
        elif word == "saturated":  # a stored scan does not say which detector it was
            details = details._replace(saturated=tuple(detectors) or ("SWIR1", "SWIR2"))
        else:
            details = details._replace(set_aside=set_aside_by([word, details.set_aside]))
    return name, details


def set_aside_by(cells: Iterable[str]) -> str:
    """The reason for setting a spectrum aside that these cells of standing or role give, or an empty text."""
    words = {_ROLE_OF_WORD.get(word, word) for word in (re.sub(r"[\W_]", "", cell.lower()) for cell in cells if cell)}
    return next((word for word in SET_ASIDE if word in words), "")
