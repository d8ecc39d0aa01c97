"""Records of the ECOSTRESS library and of ASTER's before it, whose headers differ in length."""

import re
from collections.abc import Iterator
from pathlib import Path

from handlens.arrays import Floats
from handlens.errors import InputError
from handlens.formats.instrument_text import (
    details_from,
    header_fields,
    number_columns,
    number_or_none,
    read_instrument_text,
)
from handlens.formats.options import ReadOptions
from handlens.formats.places import position_fields
from handlens.formats.raw import Quantity, Raw

_LAST_FIELDS = re.compile(r"\n[XY] Units ?:", re.I)
_FIRST_PAIR = re.compile(r"\n[ \t]*[.,]?\d[-+.,\deE]*[ \t]+[-+.\d][-+.,\deE \t]*\r?\n")
_MOST_ODD_LINES = 5
_ORIGIN = re.compile(r"(-?\d+\.\d+); *(-?\d+\.\d+); *WGS ?84")


def read(file: Path, name: str, options: ReadOptions) -> Iterator[Raw]:
    text = read_instrument_text(file)
    units = _LAST_FIELDS.search(text)
    if (data := units and _FIRST_PAIR.search(text, units.end())) is None:
        raise InputError("the record has a header but no spectrum; it may have been cut off")
    fields = header_fields(text[: data.start()], ":")
    numbers, warnings = _pairs(text, data.start() + 1)
    axis = numbers[0]
    count, last = (number_or_none(fields.get(field, "")) for field in ("number of x values", "last x value"))
    # Some records miscount their values, so one is cut off only if it also stops short of its last wavelength.
    if count and axis.size < count and (last is None or min(abs(axis[[0, -1]] - last)) > 1e-4 * last):
        raise InputError(f"the record is cut off: it has {axis.size} of its {count:g} values")
    sample = fields.get("sample no.", "")
    title = " ".join(f"{fields.get('name') or name} {sample if sample.lower() != 'n/a' else ''}".split())
    origin = _ORIGIN.fullmatch(fields.get("origin", ""))
    position = position_fields(float(origin[1]), float(origin[2])) if origin else {}
    x_units, y_units = fields.get("x units", "").lower(), fields.get("y units", "").lower()
    other = re.search("transmi|emiss|absorb", y_units) and "reflect" not in y_units
    yield Raw(
        (title,),
        axis,
        numbers[1:2],
        details_from(position, {"warnings": warnings}, note=fields.get("description", "")),
        "wavenumber" if re.search("number|cm", x_units) else "wavelength",
        100.0 if re.search("percent|%", y_units) else None,
        quantity=Quantity.OTHER if other else Quantity.REFLECTANCE,
        evidence=f"the record holds {y_units[:40]!r}" if other else "",
    )


def _pairs(text: str, start: int) -> tuple[Floats, tuple[str, ...]]:
    """Read wavelengths and values, with warnings. A few lines of ASTER's records lack one or the other."""
    warnings: tuple[str, ...] = ()
    try:
        numbers = number_columns(text, start)
    except InputError:
        lines = text[start:].splitlines(keepends=True)
        odd = [place for place, line in enumerate(lines) if len(line.split()) not in (0, 2)]
        if not 0 < len(odd) <= _MOST_ODD_LINES:
            raise
        kept = ("\n" if place in odd else line for place, line in enumerate(lines))
        numbers = number_columns(text[:start] + "".join(kept), start)
        warnings = (f"{len(odd)} line(s) without one wavelength and one value were left out.",)
    if not (placed := numbers[0] > 0).any():
        raise InputError("the record has no wavelengths")
    return numbers if placed.all() else numbers[:, placed], warnings
