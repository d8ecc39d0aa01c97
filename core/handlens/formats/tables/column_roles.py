"""What each column of a table of spectra is, by its label: a spectrum, a white, a dark, or another quantity."""

import re

import numpy as np

from handlens.arrays import Floats
from handlens.formats import deviations, labels
from handlens.formats.raw import Quantity, Raw, is_white, ratio
from handlens.formats.units import levels, without_nulls

_OF_A_SIGNAL = r"(?:[\W_]|ref|reference|panel|signal|counts|dn|norm|raw|rad|radiance|intensity|unitless)*"
# Alone, a "reference" may as well be a mineral.
_ROLE = re.compile(
    "|".join(
        f"{_OF_A_SIGNAL}(?P<{role}>{words}){_OF_A_SIGNAL}"
        for role, words in {
            "white": "white|spectralon|panel|wr|blanco?|branco|bianco|wei(?:ß|ss)",
            "reference": "r[eé]f(?:[eé]rence|erenz|er[eê]ncia)?|background|i0",
            "sample": "sample",
            "target": "target",
            "dark": "dark(?: ?current)?",
        }.items()
    ),
    re.I,
)
_BESIDE_A_WHITE = ("sample", "target", "dark")
_LEAST_WHITE_COUNTS = 150
_DERIVED = re.compile(r"continuum|hull|derivative|(?<![a-z])snr\W*$", re.I)
_TALLY = re.compile(r"(?:.*[ _])?n|count|scans|averages", re.I)
_EXTRA = re.compile(
    r"\W*(?:sd|id|no|row|order|bbl|mask|flags?|quality|weight|snr|temp|temperature|humidity|gain|exposure|"
    r"integration(?:[ _]time)?|date|time|hole(?:[ _]?id)?|depth|from|to|lat|latitude|lon|long|longitude|easting|"
    r"northing|notes?|comments?)(?:[ _](?:m|ft|c|s|ms|deg)| ?[(\[].{0,9}[)\]])?\W*",
    re.I,
)


def names_an_extra(label: str) -> bool:
    return labels.names_no_spectrum(label) or _EXTRA.fullmatch(label[:60]) is not None


def names_a_white(label: str) -> bool:
    return _role(label) in ("white", "reference")


def names_a_dark(label: str) -> bool:
    return _role(label) == "dark"


def without_extras(table: Floats, columns: list[int], names: list[str]) -> list[int]:
    """Drop settings, row numbers and gaps. An empty column with a name is a spectrum, to be declined."""
    columns = [column for column in columns if not names_an_extra(names[column])]
    columns = [column for column in columns if not _DERIVED.search(names[column])] or columns
    if len(table) < 3:
        return columns
    with np.errstate(invalid="ignore", over="ignore"):
        gaps, counting = np.isnan(table).all(axis=0), (np.diff(table, axis=0) == 1).all(axis=0)
    tallies = {c for c in columns if _TALLY.fullmatch(names[c]) and (table[:, c] == table[0, c]).all()}
    return [c for c in columns if not counting[c] and c not in tallies and (names[c] or not gaps[c])]


def without_deviations(table: Floats, columns: list[int], names: list[str]) -> tuple[list[int], tuple[str, ...]]:
    """Drop deviations and envelopes, with a note where only their size shows what they are."""
    own, sizes = [names[column] for column in columns], levels(without_nulls(table.T[columns]))
    labelled = deviations.labelled_deviations(own, sizes) | deviations.envelopes(own)
    kept = [place for place in range(len(columns)) if place not in labelled]
    # Counts may be of any size beside their white.
    faint = set() if any(map(_role, own)) else deviations.unlabelled_deviations([own[p] for p in kept], sizes[kept])
    # Some of a table's deviations may be named as such, and others not.
    if labelled and not faint and (pattern := deviations.unlabelled_deviations(own, sizes)) > labelled:
        faint = {kept.index(place) for place in pattern - labelled}
    spectra = [columns[place] for number, place in enumerate(kept) if number not in faint]
    if not faint:
        return spectra, ()
    first = columns[kept[min(faint)]]
    title = repr(names[first][:40]) if names[first] else first + 1
    return spectra, (f"Column {title} is too faint to be a spectrum. It and any like it were left out, as deviations.",)


def choose_spectra(
    whole: Raw, columns: list[int], said: list[str], titles: list[str], signs: bool
) -> tuple[Raw, list[int]]:
    """Choose the columns that are spectra, and say what quantity they hold. Counts become a ratio to their white.

    `whole.values` is the table as written, `said` each column's label, and `signs` whether its cells end in %.
    """
    table = whole.values
    quantities = {column: labels.quantity_of(said[column]) for column in columns}
    others = [column for column in columns if quantities[column] is not Quantity.REFLECTANCE]
    if whites := _whites(table, columns, said, others):
        others = [*others, *(column for column in columns if _role(said[column]) in _BESIDE_A_WHITE)]
    if (others or whites) and any(labels.names_reflectance(said[c]) for c in columns if c not in others):
        columns, others = [column for column in columns if column not in (*others, *whites)], []
    elif len(whites) == 1 and (divided := _divided(table, columns, whites[0], said, quantities)):
        return whole._replace(values=divided[0], scale=1.0), divided[1]
    quantity, evidence = labels.first_quantity([*(said[column] for column in others[:1]), *titles])
    if quantity is Quantity.LOG_RECIPROCAL and 0 < len(others) < len(columns):
        quantity = Quantity.ABSORBANCE  # the other columns may be anything
    percent = not signs and any(labels.names_percent(said[column]) for column in columns)
    values = table.T[columns]
    return whole._replace(values=values, marked_percent=percent, quantity=quantity, evidence=evidence), columns


def _role(label: str) -> str | None:
    match = _ROLE.fullmatch(label) if len(label) < 40 else None
    return match.lastgroup if match else None


def _whites(table: Floats, columns: list[int], said: list[str], others: list[int]) -> list[int]:
    """Find the columns of a white reference's signal. A scan of the panel among reflectances is only a spectrum."""
    roles = {column: role for column in columns if (role := _role(said[column]))}
    named = [column for column, role in roles.items() if role in ("white", "reference")]
    # Radiance may be of any size, and only radiometers speak of a target.
    if not named or "target" in roles.values():
        return named
    if not others and not any(role in _BESIDE_A_WHITE for role in roles.values()):
        named = [column for column in named if roles[column] == "white"]

    def is_signal(column: int) -> bool:
        level = levels(without_nulls(table[None, :, column]))[0]
        if roles[column] == "white" and "sample" in roles.values():
            return not (0.8 < level < 1.2 or 80 < level < 120)
        return bool(level > _LEAST_WHITE_COUNTS)

    return [column for column in named if column in others or is_signal(column)]


def _divided(
    table: Floats, columns: list[int], white: int, said: list[str], quantities: dict[int, Quantity]
) -> tuple[Floats, list[int]] | None:
    darks = [column for column in columns if _role(said[column]) == "dark"]
    lit = (Quantity.REFLECTANCE, Quantity.SIGNAL)
    targets = [column for column in columns if column not in (white, *darks) and quantities[column] in lit]
    counts = without_nulls(table[:, [white, *darks[:1], *targets]].T)
    if not targets or len(darks) > 1 or not is_white(counts[0]):
        return None
    dark = counts[1] if darks else 0
    return ratio(counts[-len(targets) :] - dark, counts[0] - dark), targets
