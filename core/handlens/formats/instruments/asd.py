"""The binary files of ASD's FieldSpec, LabSpec and TerraSpec, after "ASD File Format, version 8"."""

import struct
from collections.abc import Iterator
from datetime import datetime, timedelta, timezone
from pathlib import Path
from typing import Any

import numpy as np

from handlens.arrays import Floats
from handlens.errors import InputError
from handlens.formats.instrument_text import details_from, read_bytes
from handlens.formats.options import ReadOptions
from handlens.formats.places import from_degrees_and_minutes, position_fields
from handlens.formats.raw import Quantity, Raw, Signal, is_white, ratio
from handlens.spectra.collection import Details
from handlens.spectra.saturation import detectors_in

_HEADER_BYTES = 484
# From byte 186: data type, time of the white, first wavelength, step, number format; then channels at 204.
_LAYOUT = struct.Struct("<186xBlffB4xH")
_REFERENCE_HEADER = struct.Struct("<hddH")  # flag, times of the white and the spectrum, length of the description
_NUMBER_FORMATS: dict[int, np.dtype[Any]] = {0: np.dtype("<f4"), 1: np.dtype("<i4"), 2: np.dtype("<f8")}
_RAW_OR_REFLECTANCE, _TRANSMITTANCE_TYPE, _ABSORBANCE_TYPE = (0, 1), 6, 8
_REFLECTANCE_TYPE = 1
_TYPE_NAMES = {0: "raw counts", 1: "counts", 2: "radiance", 4: "irradiance"}
_UNIX_EPOCH_IN_OLE_DAYS = 25569


def read(file: Path, name: str, options: ReadOptions) -> Iterator[Raw]:
    """Read one spectrum. From version 2 a file keeps its white beside its counts, whatever its data type says."""
    data = read_bytes(file)
    _require(data, _HEADER_BYTES)
    data_type, white_time_s, first_nm, step_nm, number_format, channels = _LAYOUT.unpack_from(data)
    dtype = _NUMBER_FORMATS.get(number_format)
    if dtype is None or channels < 2 or not (100 <= first_nm < 20_000 and 0.01 < step_nm < 100):
        raise InputError("the ASD header is damaged: its wavelengths or its number format are impossible")
    counts, end = _values(data, _HEADER_BYTES, dtype, channels)
    white, zone = None, None
    if data[2:3].isdigit():
        _require(data, end + _REFERENCE_HEADER.size)
        flag, white_time_days, _, description_bytes = _REFERENCE_HEADER.unpack_from(data, end)
        reference, _ = _values(data, end + _REFERENCE_HEADER.size + description_bytes, dtype, channels)
        if flag and is_white(reference):
            white, zone = reference, _zone(white_time_days, white_time_s)
    # Instrument number, exposure, and the gains and offsets of the infrared detectors.
    signal = Signal(counts, (data[400:402], data[390:394], data[436:444]))
    axis_nm = first_nm + step_nm * np.arange(channels)
    raw = Raw((name,), axis_nm, counts[None], _details(data, zone), scale=1.0, signal=signal)
    if data_type == _TRANSMITTANCE_TYPE:
        values = raw.values if white is None else ratio(counts, white)[None]
        yield raw._replace(values=values, quantity=Quantity.OTHER, evidence="the file holds transmittance")
    elif white is not None:
        yield raw._replace(values=ratio(counts, white)[None])
    elif data_type in _RAW_OR_REFLECTANCE and _is_a_ratio(counts, data_type):
        yield raw._replace(signal=None)
    elif data_type == _ABSORBANCE_TYPE:
        yield raw._replace(scale=None, quantity=Quantity.ABSORBANCE, evidence="the file is typed as absorbance")
    else:
        evidence = f"the file has no valid white reference and holds {_TYPE_NAMES.get(data_type, 'unnamed values')}"
        yield raw._replace(scale=None, quantity=Quantity.SIGNAL, evidence=evidence)


def _is_a_ratio(values: Floats, data_type: int) -> bool:
    """Whether values are reflectance itself, as in old and processed files. A blank's is noise about zero, or zero."""
    small = (np.abs(values) < 2) & ((values != 0) | (data_type == _REFLECTANCE_TYPE))
    return bool(np.count_nonzero(small) > values.size / 2)


def _require(data: bytes, size: int) -> None:
    if len(data) < size:
        raise InputError(f"the ASD file is cut off: it has {len(data):,} bytes, and needs at least {size:,}")


def _values(data: bytes, start: int, dtype: np.dtype[Any], channels: int) -> tuple[Floats, int]:
    end = start + channels * dtype.itemsize
    _require(data, end)
    with np.errstate(invalid="ignore"):
        values = np.frombuffer(data, dtype, channels, start).astype(float)
        # Bytes read from the wrong place, or in the wrong format, are spread over hundreds of powers of ten.
        sizes = np.abs(values[::16])
        wild = np.count_nonzero((sizes > 1e12) | ((sizes > 0) & (sizes < 1e-12)))
    if wild > sizes.size / 4:
        raise InputError("the ASD file is damaged: its values are not in the place or format that its header gives")
    return values, end


def _zone(white_time_days: float, white_time_s: int) -> timezone | None:
    """Find the computer's time zone from the white's time, which is stored both by its clock and in UTC."""
    quarters = ((white_time_days - _UNIX_EPOCH_IN_OLE_DAYS) * 86_400 - white_time_s) / 900
    if not -48.5 < quarters < 56.5 or abs(quarters - round(quarters)) > 0.1:
        return None
    return timezone(timedelta(minutes=15 * round(quarters)))


def _details(data: bytes, zone: timezone | None) -> tuple[Details]:
    second, minute, hour, day, month, year = struct.unpack_from("<6h", data, 160)
    try:
        taken_at = datetime(year + 1900 * (year < 1900), month + 1, day, hour, minute, second, tzinfo=zone)
    except ValueError:
        taken_at = None
    latitude, longitude, altitude_m = struct.unpack_from("<3d", data, 350)
    # ASD counts longitude westwards.
    position = position_fields(from_degrees_and_minutes(latitude), -from_degrees_and_minutes(longitude), altitude_m)
    return details_from(
        position,
        taken_at=taken_at if taken_at and 1970 < taken_at.year < 2200 else None,
        instrument="ASD",
        serial_number=str(int.from_bytes(data[400:402], "little")),
        note=data[3:160].partition(b"\0")[0].decode("cp1252", "replace").strip(),
        saturated=detectors_in(data[422]),
    )
