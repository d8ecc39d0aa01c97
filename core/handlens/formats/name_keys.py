"""Matching the names of samples and holes between tables that spell them differently."""

import re
from collections.abc import Sequence

from handlens.errors import InputError

_MOST_LISTED = 5


def name_key(name: str) -> str:
    """What two spellings of one name share: case does not count, nor the zeros that a spreadsheet drops."""
    key = " ".join(name.casefold().split())
    return key.lstrip("0") or "0" if key.isdigit() else key


def hole_key(name: str) -> str:
    """What the spellings of one hole's name share, such as RC-1, rc1 and RC 1. DH_1_12 and DH_11_2 stay apart."""
    return re.sub(r"(?<!\d)-|-(?!\d)", "", re.sub(r"[\s_-]+", "-", name_key(name)))


def rows_of_hole(names: Sequence[str], hole: str, *, must_have: bool = True) -> list[int]:
    """The places of a hole in a table's column of names.

    The mark that keeps two handhelds' holes apart, as in DH001@3f2a, need not be in the table.
    """
    wanted = {hole_key(hole), hole_key(re.sub("@[0-9a-f-]{4,}$", "", hole))}
    matching = {name for name in set(names) if hole_key(name) in wanted}
    if must_have and not matching:
        others = list(dict.fromkeys(names))
        listed = ", ".join(name[:30] for name in others[:_MOST_LISTED]) + " and more" * (len(others) > _MOST_LISTED)
        raise InputError(f"the table has no rows of {hole}" + (f"; its holes are {listed}" if others else ""))
    return [row for row, name in enumerate(names) if name in matching]
