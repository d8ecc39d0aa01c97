"""Spectral Evolution's .sed files: named fields, a line "Data:", then labelled columns."""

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
from handlens.formats.places import position_fields, to_degrees
from handlens.formats.raw import Quantity, Raw, Signal, is_white, ratio
from handlens.formats.times import time_fields
from handlens.spectra.collection import Details

_DATA = re.compile(r"\nData:[ \t]*\r?\n\s*([^\r\n]*)")
# In order of preference: only the first two allow for the panel's own reflectance.
_REFLECTANCE_LABELS = ("reflect", "tgt./ref")


def read(file: Path, name: str, options: ReadOptions) -> Iterator[Raw]:
    text = read_instrument_text(file)
    if (data := _DATA.search(text)) is None:
        raise InputError("the .sed file has no 'Data:' line; it may have been cut off")
    fields = header_fields(text[: data.start()], ":")
    numbers = number_columns(text, data.end())
    labels = [label.strip().lower() for label in re.split(r"\t+| {2,}", data[1].strip())]
    if len(labels) != len(numbers) or "wvl" not in labels or len(labels) < 2:
        raise InputError(f"the .sed file's {len(numbers)} columns do not fit its labels, {data[1][:60]!r}")
    columns = dict(zip(labels, numbers, strict=True))
    axis_nm = columns.pop("wvl")
    last_nm = number_or_none(fields.get("wavelength range", "").rpartition(",")[2])
    channels = number_or_none(fields.get("channels", ""))
    if channels and axis_nm.size < channels and (last_nm is None or axis_nm[-1] < last_nm):
        raise InputError(f"the file is cut off: it has {axis_nm.size} of its {channels:g} channels")
    yield _spectrum(Raw((name,), axis_nm, numbers[-1:], _details(fields, options)), columns, fields)


def _spectrum(raw: Raw, columns: dict[str, Floats], fields: dict[str, str]) -> Raw:
    # Counts that are not normalised depend on the exposure.
    targets = sorted((label for label in columns if "(target)" in label), key=lambda label: "raw" in label)
    exposures = fields.get("integration", "").replace(" ", "").split(",")
    white_exposures, target_exposures = exposures[: len(exposures) // 2], exposures[len(exposures) // 2 :]
    if targets:
        settings = (fields.get("instrument"), targets[0], *(target_exposures if "raw" in targets[0] else ()))
        raw = raw._replace(signal=Signal(columns[targets[0]], settings))
    white = columns.get(targets[0].replace("(target)", "(ref.)")) if targets else None
    for start in _REFLECTANCE_LABELS if white is None or is_white(white) else ():
        for label, values in columns.items():
            if label.startswith(start):
                return raw._replace(values=values[None], scale=100.0 if "%" in label else 1.0)
    if white is not None and is_white(white) and ("raw" not in targets[0] or white_exposures == target_exposures):
        return raw._replace(values=ratio(columns[targets[0]], white)[None], scale=1.0)
    for label, values in columns.items():
        if label.startswith("-log"):
            return raw._replace(values=values[None], quantity=Quantity.LOG_RECIPROCAL)
    label = targets[0] if targets else list(columns)[-1]
    quantity = Quantity.ABSORBANCE if "absorb" in label else Quantity.SIGNAL
    evidence = f"the file has no valid white reference and holds {label[:40]!r}"
    return raw._replace(values=columns[label][None], quantity=quantity, evidence=evidence)


def _details(fields: dict[str, str], options: ReadOptions) -> tuple[Details]:
    """Read the header's details. Dates and times come in pairs: the reference's, then the target's."""
    date = fields.get("date", "").rpartition(",")[2]
    clock = re.findall(r"\d+:\d+:\d+(?: ?[AP]M)?", fields.get("time", ""))
    time = time_fields(f"{date} {''.join(clock[-1:])}", options, order="month-first") if date else {}
    position = {}
    if re.search(r"\d", fields.get("latitude", "")):
        degrees = (to_degrees(fields.get(name, "")) for name in ("latitude", "longitude"))
        position = position_fields(next(degrees), next(degrees), number_or_none(fields.get("altitude", "")))
    model, _, serial = fields.get("instrument", "").partition(" [")[0].partition("_SN")
    instrument = f"Spectral Evolution {model}".strip()
    return details_from(time, position, instrument=instrument, serial_number=serial, note=fields.get("comment", ""))
