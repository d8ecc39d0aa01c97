"""The user's own columns in a table that Handlens writes, beside its own."""

import re
from collections.abc import Callable, Collection

from handlens.exports.cells import as_text

_NEGATIVE_NUMBER = re.compile(r"-[0-9]*\.?[0-9]+")


def free_headings(headings: Collection[str], is_taken: Callable[[str], object]) -> dict[str, str]:
    """The heading under which each column is written: its own, or with `input_` before it if that is taken."""
    free: dict[str, str] = {}
    used = {heading.casefold() for heading in headings}
    for heading in headings:
        name = heading
        while is_taken(name) or (name != heading and name.casefold() in used):
            name = f"input_{name}"
        free[heading] = name
        used.add(name.casefold())
    return free


def own_cell(text: str) -> str:
    """Write a user's cell as text. A negative number, as of an assay below detection, is no formula."""
    return text if _NEGATIVE_NUMBER.fullmatch(text) else as_text(text)
