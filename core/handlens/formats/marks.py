"""What follows a spectrum's name in files that have no other place for it: that it is saturated, or simulated."""

import re

from handlens.spectra.collection import NO_DETAILS, SIMULATED_MARK, Details

_SATURATED = re.compile(r" \[saturated((?: (?:VNIR|SWIR1|SWIR2))*)\]$")


def marked(name: str, details: Details) -> str:
    saturated = f" [saturated {' '.join(details.saturated)}]" if details.saturated else ""
    return name + saturated + SIMULATED_MARK * details.simulated


def with_marks(names: list[str], details: list[Details] | None) -> tuple[tuple[str, ...], tuple[Details, ...]]:
    """Take the marks off the names, and give them back to the details."""
    bare, found = zip(*map(_unmarked, names, details or [NO_DETAILS] * len(names)), strict=True)
    return bare, found


def _unmarked(name: str, details: Details) -> tuple[str, Details]:
    if name.endswith(SIMULATED_MARK):
        name, details = name.removesuffix(SIMULATED_MARK), details._replace(simulated=True)
    if mark := _SATURATED.search(name):
        # A stored scan does not say which detector it was.
        name, details = name[: mark.start()], details._replace(saturated=tuple(mark[1].split()) or ("SWIR1", "SWIR2"))
    return name, details
