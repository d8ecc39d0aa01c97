"""Spectra Vista's .sig files: named fields, a line "data=", then wavelength, reference, target and percent."""

import re
from collections.abc import Iterator
from itertools import pairwise, starmap
from pathlib import Path

import numpy as np

from handlens.arrays import Floats, Ints
from handlens.errors import InputError
from handlens.formats.instrument_text import details_from, header_fields, number_columns, read_instrument_text
from handlens.formats.options import ReadOptions
from handlens.formats.places import from_degrees_and_minutes, position_fields
from handlens.formats.raw import Quantity, Raw, Signal, is_white, ratio
from handlens.formats.times import time_fields
from handlens.spectra.collection import Details
from handlens.spectra.saturation import detectors_in

_DATA = re.compile(r"\ndata *=[ \t]*\r?\n")
_WIDEST_OVERLAP_NM = 100
_COORDINATE = re.compile(r"(\d{3,5}[.,]\d+) ?([NSEW])\W*$")


def read(file: Path, name: str, options: ReadOptions) -> Iterator[Raw]:
    text = read_instrument_text(file)
    if (data := _DATA.search(text)) is None:
        raise InputError("the .sig file has no 'data=' line; it may have been cut off")
    fields = header_fields(text[: data.start()], "=")
    numbers = number_columns(text, data.end())
    if len(numbers) not in (3, 4):
        raise InputError(f"a .sig file has wavelength, reference, target and percent, not {len(numbers)} columns")
    (details,) = _details(fields, options)
    measured = numbers.copy()
    # Two detectors differ by up to a tenth where they overlap, so their values in one order would make a sawtooth.
    for taken_over, in_charge in _overlaps(numbers[0]):
        if options.keep_overlaps:
            details = details._replace(overlapped_nm=(*details.overlapped_nm, *numbers[0, taken_over].tolist()))
            continue
        for column, values in zip(numbers[1:], measured[1:], strict=True):
            column[taken_over] = np.interp(numbers[0, taken_over], numbers[0, in_charge], values[in_charge])
    axis_nm, white, target = numbers[:3]
    units = fields.get("units", "").rpartition(",")[2].strip().lower()
    exposures = fields.get("integration", "").split(", ")[3:] if units == "counts" else []
    signal = Signal(target, (fields.get("instrument"), units, *exposures))
    raw = Raw((name,), axis_nm, target[None], (details,), signal=signal)
    if not is_white(white):
        yield raw._replace(
            quantity=Quantity.SIGNAL, evidence="the file has no valid white reference and holds its signal"
        )
    elif len(numbers) == 4:
        yield raw._replace(values=numbers[3:], scale=100.0)
    else:
        yield raw._replace(values=ratio(target, white)[None], scale=1.0)


def _overlaps(axis_nm: Floats) -> list[tuple[Ints, slice]]:
    """For each side of each overlap: a detector's bands beyond the middle, and all those of the other detector."""
    joins = (np.flatnonzero(axis_nm[1:] < axis_nm[:-1]) + 1).tolist()
    if len(joins) > 2 or any(axis_nm[join - 1] - axis_nm[join] > _WIDEST_OVERLAP_NM for join in joins):
        return []
    overlaps = []
    for lower, upper in pairwise(starmap(slice, pairwise([0, *joins, axis_nm.size]))):
        middle_nm = (axis_nm[lower][-1] + axis_nm[upper][0]) / 2
        overlaps.append((lower.start + np.flatnonzero(axis_nm[lower] > middle_nm), upper))
        overlaps.append((upper.start + np.flatnonzero(axis_nm[upper] <= middle_nm), lower))
    return overlaps


def _details(fields: dict[str, str], options: ReadOptions) -> tuple[Details]:
    """Read the header's details, which come in pairs: the reference's, then the target's."""
    time = fields.get("time", "").rpartition(",")[2].strip()
    latitude, longitude = (
        _COORDINATE.search(fields.get(name, "").rpartition(", ")[2]) for name in ("latitude", "longitude")
    )
    mask = 0
    for error in re.findall(r"\d{1,3}", fields.get("error", "")):
        mask |= int(error)  # a saturated white spoils the ratio as much as a saturated target
    instrument = re.search(r"(\w+) \((.*)\)", fields.get("instrument", "")[:200])
    return details_from(
        time_fields(time, options) if time else {},
        position_fields(_degrees(latitude), _degrees(longitude)) if latitude and longitude else {},
        instrument=f"SVC {instrument[2]}" if instrument else "SVC",
        serial_number=instrument[1] if instrument else "",
        note=fields.get("comm", ""),
        saturated=detectors_in(mask),
    )


def _degrees(coordinate: re.Match[str]) -> float:
    return from_degrees_and_minutes(float(coordinate[1].replace(",", "."))) * (-1 if coordinate[2] in "SW" else 1)
