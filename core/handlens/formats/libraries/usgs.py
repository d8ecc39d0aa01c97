"""Single ASCII records of the USGS spectral library, versions 6 and 7."""

import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

import numpy as np

from handlens.arrays import Floats
from handlens.errors import InputError
from handlens.formats.conversion import to_spectra
from handlens.formats.instrument_text import number_columns, read_instrument_text
from handlens.formats.options import NoSpectraError, ReadOptions
from handlens.formats.raw import Quantity, Raw
from handlens.spectra.collection import Spectra

# splib07a is as measured, splib07b oversampled, and names such as s07_AV95 are convolved to a sensor.
_SPLIB07_HEADER = re.compile(r"\s*(splib07[ab]|s07\w+) Record=\d+: *(.*)")
# A title ends with the spectrometer, its purity letters and the kind of measurement: "ASDNGb AREF".
INSTRUMENT_CODE = r"(ASD(?:FR|HR|NG)|BECK|NIC4|AVIRIS)([a-zA-Z]*)"
_SPLIB06_TITLE_LINE = 14
_SPLIB06_HEADER_LINES = 16


def wavelength_file_prefix(release: str, instrument: str) -> str:
    """How the name of an instrument's file of wavelengths starts. The three ASD models share one."""
    return f"{release}_Wavelengths_{'ASD' if instrument.startswith('ASD') else instrument}"


def read_splib07(file: Path, name: str, options: ReadOptions) -> Iterator[Raw]:
    """Read a record's values, and its wavelengths from a file beside it or, as published, one folder up."""
    text = read_instrument_text(file)
    release, title = _header(text)
    instrument = re.search(INSTRUMENT_CODE + r" +[A-Z]+$", title)
    if instrument is None or title.lower().startswith("errorbars"):
        raise NoSpectraError(f"the USGS record '{title}' is not a spectrum")
    convolved = release.startswith("s07")
    pattern = f"{release}*Wavelengths*" if convolved else wavelength_file_prefix(release, instrument[1]) + "*"
    folder = file.absolute().parent
    axis_file = _wavelength_file(folder, pattern, folder.stat().st_mtime_ns)
    raw = _record(title, _axis_column(read_instrument_text(axis_file)), _column(text))
    if title.endswith(" TRAN"):
        raw = raw._replace(quantity=Quantity.OTHER, evidence="the record holds transmission")
    yield raw


def parse_splib07(text: str, wavelength_text: str) -> Spectra:
    _, title = _header(text)
    (spectra,) = to_spectra([_record(title, _axis_column(wavelength_text), _column(text))])
    return spectra


def read_splib06(file: Path, name: str, options: ReadOptions) -> Iterator[Raw]:
    # Fortran fills a field with asterisks when the number does not fit.
    text = re.sub(r"\*{3,}", " nan ", read_instrument_text(file))
    *header, body = text.split("\n", _SPLIB06_HEADER_LINES)
    if len(header) < _SPLIB06_HEADER_LINES or len(numbers := number_columns(text, len(text) - len(body))) != 3:
        raise InputError("a splib06 record needs wavelength, reflectance and deviation on each line from line 17")
    yield _record(header[_SPLIB06_TITLE_LINE], numbers[0], numbers[1])


@lru_cache(maxsize=64)
def _wavelength_file(folder: Path, pattern: str, changed_ns: int) -> Path:
    """Find the file of a record's wavelengths. Cached, because a chapter's folder holds a thousand records."""
    for place in (folder, folder.parent):
        for found in sorted(place.glob(pattern + ".txt")):
            return found
    raise InputError(f"a USGS record needs its wavelengths: put the library's {pattern}.txt in the same folder")


@lru_cache(maxsize=8)
def _axis_column(text: str) -> Floats:
    return _column(text)


def _header(text: str) -> tuple[str, str]:
    header = _SPLIB07_HEADER.match(text)
    if header is None:
        raise InputError("the record does not begin with a splib07 title")
    return header[1], header[2].strip()[:200]


def _column(text: str) -> Floats:
    title_end = text.find("\n", len(text) - len(text.lstrip()))
    return np.ravel(number_columns(text, title_end + 1 if title_end > 0 else len(text)).T)


def _record(title: str, wavelength_um: Floats, values: Floats) -> Raw:
    if values.size != wavelength_um.size:
        raise InputError(f"the record has {values.size} values for {wavelength_um.size} wavelengths")
    kept = wavelength_um > 0
    if not kept.any():
        raise InputError("the record holds no numbers")
    return Raw((" ".join(title.split()),), wavelength_um[kept], values[None, kept], scale=1.0)
