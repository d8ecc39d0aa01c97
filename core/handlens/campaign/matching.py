"""Joining the holes of a table to those that were scanned, though their names are spelled differently."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from typing import TypeVar

from handlens.formats.name_keys import hole_key

_Value = TypeVar("_Value")
_MOST_LISTED, _MOST_COMPARED = 8, 200
_STORE_MARK = re.compile("@[0-9a-f-]{4,}$")  # which keeps apart two handhelds' holes of one name


def listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_LISTED:,} more" if len(names) > _MOST_LISTED else ""
    return ", ".join(names[:_MOST_LISTED]) + more


def by_scanned_hole(
    table: Mapping[str | None, _Value] | Mapping[str, _Value], scanned: Sequence[str], title: str, notes: list[str]
) -> dict[str, _Value]:
    """Key a table by the scanned holes' own names, and note each name that is respelled or matches none.

    Only case, spaces, hyphens and leading zeros may differ. DH001 and DH001A may be two holes, so they stay apart.
    """
    rows: dict[str, _Value] = {}
    for name, value in table.items():
        if name is None and len(scanned) != 1:
            notes.append(f"{title} names no hole, so it is not used; add a column hole_id.")
        else:
            rows[name or scanned[0]] = value
    matched = {name: rows.pop(name) for name in scanned if name in rows}
    candidates, wanted = _by_key(list(rows)), _by_key(scanned)
    respelled = []
    for key, names in wanted.items():
        if len(names) == len(others := candidates.get(key, [])) == 1 and names[0] not in matched:
            matched[names[0]] = rows.pop(others[0])
            respelled.append(f"{others[0]} as {names[0]}")
        elif others:
            namesakes = all(map(_STORE_MARK.search, names))
            remedy = "join or rename the scanned holes" if namesakes else "spell each hole one way"
            notes.append(f"{title}: {listed(others)} could be {listed(names)}; {remedy} to use them.")
            for other in others:
                del rows[other]
    if respelled:
        notes.append(f"{title}: took {listed(respelled)}.")
    if rows:
        lacking = [name for name in scanned if name not in matched][:_MOST_COMPARED]
        alike = [(near[0], name) for name in lacking if (near := get_close_matches(name, list(rows)[:5000], 1, 0.75))]
        hint = f" If {alike[0][0]} is {alike[0][1]}, give both one name." if alike else ""
        notes.append(f"{title}: no scans match {listed(list(rows))}.{hint}")
    return matched


def _by_key(names: Sequence[str]) -> dict[str, list[str]]:
    by_key = defaultdict[str, list[str]](list)
    for name in names:
        by_key[re.sub(r"(?<!\d)0+(?=\d)", "", hole_key(_STORE_MARK.sub("", name)))].append(name)
    return by_key
