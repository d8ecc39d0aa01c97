"""JCAMP-DX files of one or several spectra, read by the jcamp library and checked against their own headers."""

import io
import re
from collections.abc import Iterator
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import numpy as np

from handlens.errors import InputError
from handlens.formats import labels
from handlens.formats.instrument_text import details_from, read_instrument_text
from handlens.formats.options import NoSpectraError, ReadOptions
from handlens.formats.raw import Quantity, Raw

START = rb"(?:\$\$[^\n]*\n\s*)*##[^=\n]{1,40}=.*?##\s*(?i:JCAMP|XYDATA|XYPOINTS|XUNITS)|##JCAMP"
_MOST_POINTS = 1_000_000
_BLOCK = re.compile(r"^(?=##\s*TITLE\s*=)", re.M | re.I)
_DATA = re.compile(r"^##\s*XY(?:DATA|POINTS)\s*=.*\n([^#]*)", re.M | re.I)
_POINTS = re.compile(r"^##\s*NPOINTS\s*=\s*(\d{1,9})\s*$", re.M | re.I)
# The library undoes neither a repeat count over 9 nor one after a whole value, so repeats are written out for it.
_REPEAT = re.compile(r"([@%A-Ra-r][\d.]*)([S-Zs])(\d*)")
# It would take a difference for a whole value if a whole value followed on the same line.
_MIXED_FORMS = re.compile(r"[%J-Rj-r][\d.]*(?:[@A-Ia-i+-]|[ ,]+\S)")
_AXES = {"1/cm": "wavenumber", "cm-1": "wavenumber", "nanometers": "wavelength", "micrometers": "wavelength"}


def read(file: Path, name: str, options: ReadOptions) -> Iterator[Raw]:
    """Read each block that holds a spectrum."""
    lines = (line.partition("$$")[0].strip() for line in read_instrument_text(file).splitlines())
    blocks = [block for block in _BLOCK.split("\n".join(lines) + "\n") if _DATA.search(block)]
    if not blocks:
        raise NoSpectraError("the JCAMP-DX file has no XYDATA or XYPOINTS; peak tables and NTUPLES are not read")
    for number, block in enumerate(blocks):
        fields = _parsed(block)
        title = " ".join(str(fields.get("title", "")).split())[:200]
        yield _spectrum(fields, title or (f"{name}:{number + 1}" if blocks[1:] else name))._replace(grid=number)


def _parsed(block: str) -> dict[str, Any]:
    import jcamp

    data, points = _DATA.search(block), _POINTS.search(block)
    assert data is not None
    if points is None or not 1 < (count := int(points[1])) <= _MOST_POINTS:
        raise InputError(f"the JCAMP-DX file needs an NPOINTS of 2 to {_MOST_POINTS:,}")
    if not re.search(r"^##\s*END", block[data.end() :], re.M | re.I):
        raise InputError("the JCAMP-DX file has no ##END; it may have been cut off")
    values = _without_repeats(data[1], count)
    if _MIXED_FORMS.search(values):
        raise InputError("the JCAMP-DX file mixes differences with whole values in a line; export it uncompressed")
    try:
        with redirect_stdout(io.StringIO()) as complaints, np.errstate(all="ignore"):  # it prints its failed checks
            fields: dict[str, Any] = jcamp.read([*(block[: data.start(1)] + values).splitlines(), "##END="])
    except Exception as error:  # it raises Exception itself
        raise InputError(f"the JCAMP-DX file is damaged: {error!s:.80}") from error
    if complaints.getvalue() or not fields["x"].size == fields["y"].size == count:
        complaint = complaints.getvalue().partition("\n")[0] or f"it has {fields['y'].size} of its {count} points"
        raise InputError(f"the JCAMP-DX file is damaged: {complaint:.120}")
    return fields


def _without_repeats(values: str, count: int) -> str:
    def times(repeat: re.Match[str]) -> int:
        return int(str("STUVWXYZs".index(repeat[2]) + 1) + repeat[3][:9])

    repeats = list(_REPEAT.finditer(values))
    if sum(map(times, repeats)) > 2 * count or any(len(repeat[1]) > 30 for repeat in repeats):
        raise InputError(f"the JCAMP-DX file is damaged: it has more than its {count} points")
    written_out = _REPEAT.sub(lambda repeat: repeat[1] * times(repeat), values)
    # The library takes minutes over a long run of these.
    if re.search("[S-Zs]{2}", written_out):
        raise InputError("the JCAMP-DX file is damaged: a count of repeats follows no value")
    return written_out


def _spectrum(fields: dict[str, Any], name: str) -> Raw:
    x_units, y_units = (" ".join(str(fields.get(field, "")).lower().split())[:40] for field in ("xunits", "yunits"))
    if not (kind := _AXES.get(x_units) or labels.axis_kind([x_units])):
        raise InputError(f"the spectrum is against {x_units!r}; nanometres, micrometres or wavenumbers are needed")
    quantity = labels.quantity_of(y_units)
    if quantity is Quantity.REFLECTANCE and not (labels.names_reflectance(y_units) or y_units in ("r", "%r")):
        quantity = Quantity.SIGNAL
    return Raw(
        (name,),
        fields["x"],
        fields["y"][None],
        details_from(instrument=str(fields.get("spectrometer/data system", ""))[:200]),
        kind,
        marked_percent=labels.names_percent(y_units),
        quantity=quantity,
        evidence="" if quantity is Quantity.REFLECTANCE else f"the file's YUNITS are {y_units!r}",
    )
