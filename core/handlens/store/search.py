"""The one query over the store, for the tablet, the commands and the handheld. Values reach SQLite as parameters."""

import json
import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from typing import Any

from handlens.identification.minerals import GROUPS
from handlens.text import folded

_PRIMARY = "standing = 'kept' AND role = 'primary'"
# What counts in a hole's log: kept, primary scans. Practice scans stop counting once a real hole has their name.
COUNTS = f"""{_PRIMARY} AND (NOT simulated OR shown_hole IS NULL
    OR shown_hole NOT IN (SELECT shown_hole FROM scans WHERE shown_hole NOT NULL AND {_PRIMARY} AND NOT simulated))"""
IN_CONFLICT = "conflicts != '{}'"
_MOST_WORDS, _LONGEST_WORD = 8, 60
SHOWING = {
    "kept": "standing = 'kept'",
    "unnamed": "standing = 'kept' AND minerals = '[]' AND confirmed = '[]'",
    "confirmed": "standing = 'kept' AND confirmed != '[]'",
    "conflicts": IN_CONFLICT,
    "withdrawn": "standing != 'kept'",
    "all": "1",
}


def _holds(column: str, word: str) -> str:
    """The condition that a text holds a `folded` word. SQLite itself compares ASCII, which is quicker."""
    is_ascii = f"length({column}) = length(CAST({column} AS BLOB))"
    return f"({column} != '' AND instr(iif({is_ascii}, lower({column}), folded({column})), {word}))"


# SQLite writes `minerals` without spaces, so a colon and a quote start a name, and a space starts a name's second word.
_HAS_WORD = f"""(
    {" OR ".join(_holds(column, ":word{n}") for column in ("sample_name", "shown_hole", "note"))}
    OR (:top{{n}} < to_m AND (from_m <= :top{{n}} OR from_m < :base{{n}}))
    OR (tags != '[]' AND EXISTS (SELECT 1 FROM json_each(tags) WHERE {_holds("value", ":word{n}")}))
    OR iif(confirmed = '[]', instr(minerals, ':"' || :word{{n}}) OR instr(minerals, ' ' || :word{{n}}), EXISTS (
        SELECT 1 FROM json_each(confirmed) WHERE {_holds("value", ":word{n}")} OR instr(:kin{{n}}, json_quote(value))))
)"""
_HAS_MINERAL = """iif(confirmed = '[]', instr(minerals, ':' || json_quote(:mineral)),
    EXISTS (SELECT 1 FROM json_each(confirmed) WHERE instr(:members, json_quote(value))))"""
_DEPTHS = re.compile(r"(\d+(?:\.\d*)?)(?:-(\d+(?:\.\d*)?)?)?m?")
_UNIT_OF_A_DEPTH = re.compile(r"(?<=\d) m(?!\S)")
_CONDITIONS = {
    "scan_id": "substr(id, 1, length(:scan_id)) = lower(:scan_id)",
    "sequence": "sequence = :sequence",
    "hole": "shown_hole = :hole",
    "sample": _holds("sample_name", "folded(:sample)"),
    "from_m": "to_m > :from_m",
    "to_m": "from_m < :to_m",
    "mineral": _HAS_MINERAL,
    "status": "status = replace(lower(:status), ' ', '_')",
    "since": "taken_at >= :since",
    "until": "taken_at < :until",
    "undated": "(time_source IS NULL) = :undated",
    "counting": f"({COUNTS}) = :counting",
}


@dataclass(frozen=True)
class Search:
    """What to look for in a store. A scan must meet every field that is set."""

    words: str = ""  # each is in its name, hole, note, tags or minerals, or is depths that it reaches
    mineral: str | None = None  # or a group. Minerals that the geologist confirmed take the place of the model's
    hole: str | None = None  # "" for hand samples
    sample: str | None = None  # part of a name
    from_m: float | None = None  # with to_m, the intervals that reach between them
    to_m: float | None = None
    status: str | None = None  # of the model's newest answer
    since: date | None = None  # with until, days in this computer's time zone, both included
    until: date | None = None
    undated: bool | None = None  # whether no clock vouched for its time
    showing: str = "all"  # a key of SHOWING
    counting: bool | None = None
    sequence: int | None = None
    scan_id: str | None = None  # or its start

    def to_sql(self) -> tuple[str, dict[str, Any]]:
        """Return a condition on `scans`, and its parameters."""
        values = {name: value for name in _CONDITIONS if (value := getattr(self, name)) is not None}
        chosen = _CONDITIONS | ({"hole": "hole IS NULL"} if self.hole == "" else {})
        conditions = [SHOWING[self.showing], *(chosen[name] for name in values)]
        if self.since:
            values["since"] = _midnight(self.since)
        if self.until:
            values["until"] = _midnight(self.until, days_later=1)
        if self.mineral is not None:
            mineral = self.mineral.strip().lower()
            values |= {"mineral": mineral, "members": json.dumps([mineral, *GROUPS.get(mineral, ())])}
        for n, word in enumerate(_UNIT_OF_A_DEPTH.sub("", folded(self.words)).replace("\0", " ").split()[:_MOST_WORDS]):
            conditions.append(_HAS_WORD.format(n=n))
            values |= {f"{name}{n}": value for name, value in _word_values(word[:_LONGEST_WORD]).items()}
        return " AND ".join(conditions), values


KEPT = Search(showing="kept")


def _word_values(word: str) -> dict[str, Any]:
    """The parameters of _HAS_WORD."""
    depths = _DEPTHS.fullmatch(word.replace(",", "."))
    top_m, base_m = (float(depths[1]), float(depths[2] or depths[1])) if depths else (None, None)
    kin = [name for group, names in GROUPS.items() if f" {word}" in f" {group}" for name in names]
    return {"word": word, "top": top_m, "base": base_m, "kin": json.dumps(kin)}


def _midnight(day: date, days_later: int = 0) -> str:
    """The start of a local day, as times are stored. The calendar's first and last days would overflow."""
    day = min(max(day, date(1970, 1, 2)), date(9000, 1, 1)) + timedelta(days_later)
    return datetime.combine(day, time()).astimezone(UTC).isoformat()
