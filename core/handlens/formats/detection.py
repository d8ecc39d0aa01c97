"""Telling a file's format by its first bytes, and streaming it through that format's reader."""

import os
import re
import stat
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from handlens.arrays import Floats
from handlens.errors import InputError
from handlens.formats.conversion import to_spectra
from handlens.formats.instruments import asd, sed, sig, titled_tables
from handlens.formats.libraries import ecostress, envi, jcamp_dx, relab, tsg, usgs
from handlens.formats.options import NoSpectraError, ReadOptions
from handlens.formats.pairs import ENVI_DATA_SUFFIXES, TSG_SUFFIXES, envi_header
from handlens.formats.raw import Raw
from handlens.formats.tables import layout
from handlens.formats.tables.hole_names import compared_bands, holes_of
from handlens.formats.tables.opening import first_letters, head_of, is_workbook
from handlens.spectra.collection import NO_DETAILS, Details, Spectra
from handlens.text import LARGEST_STREAM_BYTES, check_size

Reader = Callable[[Path, str, ReadOptions], Iterator[Raw]]
# How each text format starts, and its reader.
_TEXT_FORMATS: dict[bytes, Reader] = {
    rb"/\*\*\* Spectra Vista": sig.read,
    rb"(?:Comment|Version):.*?\nData:": sed.read,
    rb"(?:splib07[ab]|s07\w+) Record=": usgs.read_splib07,
    rb"USGS Digital Spectral Library splib06": usgs.read_splib06,
    rb"Name:.*?\n(?:X Units|First Column) ?:": ecostress.read,
    rb"Text conversion of header file": titled_tables.read_viewspec,
    rb"x_Axis:": titled_tables.read_neospectra,
    rb"\"?(?:Method:|\*\*\*Scan Config).*?Scan Config": titled_tables.read_nirscan,
    jcamp_dx.START: jcamp_dx.read,
    relab.START: relab.read,
}
_ASD_MAGIC = re.compile(rb"ASD|asd|as[2-9]")


def stream_file(file: Path, options: ReadOptions) -> Iterator[Spectra]:
    """Yield a file's spectra in blocks. Every failure is an InputError that starts with the file's name."""
    try:
        blocks = _with_holes(file, options) if options.details_needed else raw_blocks(file, options)
        yield from to_spectra(blocks, options, white_for(file, options))
    except InputError as error:
        raise type(error)(f"{file}: {error}") from error
    except OSError as error:
        raise InputError(f"{file}: cannot read {Path(error.filename or file).name}: {error.strerror}") from error


def raw_blocks(file: Path, options: ReadOptions) -> Iterator[Raw]:
    suffix = file.suffix.lower()
    # In chip.000 and chip.001, the suffix is part of the name.
    name = file.name if suffix[1:].isdigit() else file.stem
    return _reader_of(file, suffix)(file, name.encode(errors="replace").decode(), options)


def _with_holes(file: Path, options: ReadOptions) -> Iterator[Raw]:
    """Read a file twice if it has depths and no holes, first to see whether another column parts it into holes."""
    unplaced: dict[str, list[Details]] = defaultdict(list)
    spectra: dict[str, list[Floats]] = defaultdict(list)
    for raw in raw_blocks(file, options):
        if not raw.part and not any(one.from_m is not None and not one.place.hole for one in raw.details):
            break
        named = zip(raw.ids, raw.details or [NO_DETAILS] * len(raw.ids), strict=True)
        unplaced[raw.part] += [one._replace(columns=(*one.columns, ("name", name))) for name, one in named]
        spectra[raw.part].append(compared_bands(raw.values).copy())
    holes = {}
    for part, samples in unplaced.items():
        if not samples[0].place.hole:
            one_grid = len({block.shape[1] for block in spectra[part]}) == 1
            holes[part] = iter(holes_of(samples, np.vstack(spectra[part]) if one_grid else None))
    for raw in raw_blocks(file, options):
        names = holes.get(raw.part, iter(()))
        places = (replace(one.place, hole=next(names, one.place.hole)) for one in raw.details)
        yield raw._replace(details=tuple(one._replace(place=at) for one, at in zip(raw.details, places, strict=True)))


def white_for(file: Path, options: ReadOptions) -> Callable[[], Raw] | None:
    """Return a function that reads the white reference, if one is named. The file may turn out not to need it."""
    return partial(_white, file, options) if options.white else None


def _reader_of(file: Path, suffix: str) -> Reader:
    status = file.stat()
    check_size(status.st_size, LARGEST_STREAM_BYTES)
    if not stat.S_ISREG(status.st_mode):
        raise InputError("it is not an ordinary file; save it as one")
    if suffix in TSG_SUFFIXES:
        return tsg.read
    if suffix in (".hdr", *ENVI_DATA_SUFFIXES):
        return envi.read
    head = head_of(file)
    binary = b"\0" in head and not head.startswith((b"\xff\xfe", b"\xfe\xff"))
    if binary and _ASD_MAGIC.match(head):
        return asd.read
    if is_workbook(head):
        return layout.read
    for start, reader in _TEXT_FORMATS.items():
        if re.match(start, first_letters(head), re.S):
            return reader
    if not binary:
        return {".sed": sed.read, ".sig": sig.read}.get(suffix, layout.read)
    if suffix in (".csv", ".tsv"):
        return layout.read
    if envi_header(file):
        return envi.read
    if suffix in (".asd", ".sco"):
        raise InputError("the file does not start as an ASD file does; it is damaged, or of another kind")
    raise NoSpectraError("the file is not text, nor in a binary format that Handlens reads")


def _white(file: Path, options: ReadOptions) -> Raw:
    """Read the white reference: the file that the option names, or else the spectrum of that name in this file."""
    name = options.white or ""
    if not os.path.isfile(name):  # noqa: PTH113, since a spectrum's name may be too long for a path
        for raw in raw_blocks(file, options):
            if name in raw.ids:
                return raw._replace(values=raw.values[raw.ids.index(name), None].copy())
        raise InputError(f"the white reference {name!r} is neither a file nor a spectrum in this one")
    try:
        white = next(raw_blocks(Path(name), options))
    except InputError as error:
        raise InputError(f"the white reference {name}: {error}") from error
    if len(white.ids) > 1:
        raise InputError(f"the white reference {name} holds several spectra, and needs to hold one")
    return white
