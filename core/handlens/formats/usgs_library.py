"""The USGS Spectral Library Version 7 (Kokaly and others 2017), read from its zip as published."""

import os
import re
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Self

from handlens.errors import InputError
from handlens.formats.libraries.usgs import INSTRUMENT_CODE, parse_splib07, wavelength_file_prefix
from handlens.spectra.collection import Spectra

_MEMBER = re.compile(rf"(?:.*/)?Chapter([A-Z])_[^/]*/splib07a_([^/]+)_{INSTRUMENT_CODE}_[A-Z]+\.txt")
_LARGEST_RECORD_BYTES = 1_000_000  # the longest published record is 80 kB


@dataclass(frozen=True)
class Record:
    member: str
    chapter: str  # M minerals, S soils and mixtures, V vegetation, A artificial, C coatings, L liquids, O organics
    title: str  # "Kaolinite_CM9"
    instrument: str
    purity: str  # USGS's grade, from "a" (spectrally pure) to "d"


class UsgsLibrary:
    """The library's zip, open for reading: `with UsgsLibrary(path) as library: library.read(library.records[0])`."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = path
        try:
            self._archive = zipfile.ZipFile(path)
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from error
        except zipfile.BadZipFile as error:
            raise InputError(f"{path}: not a zip file; expected USGS's ASCIIdata_splib07a.zip") from error
        matches = filter(None, map(_MEMBER.fullmatch, sorted(self._archive.namelist())))
        self.records = [Record(match[0], match[1], match[2], match[3], match[4].lower()) for match in matches]
        self._wavelength_texts: dict[str, str] = {}
        if not self.records:
            self.close()
            raise InputError(f"{path}: holds no splib07a records; expected USGS's ASCIIdata_splib07a.zip")

    def read(self, record: Record) -> Spectra:
        try:
            return parse_splib07(self._text(record.member), self._wavelength_text(record.instrument))
        except (InputError, zipfile.BadZipFile, zlib.error, UnicodeDecodeError) as error:
            raise InputError(f"{self.path}: {record.title}: {error}") from error

    def close(self) -> None:
        self._archive.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _wavelength_text(self, instrument: str) -> str:
        prefix = wavelength_file_prefix("splib07a", instrument)
        if prefix not in self._wavelength_texts:
            members = [name for name in self._archive.namelist() if PurePosixPath(name).name.startswith(prefix)]
            if not members:
                raise InputError(f"the zip lacks {prefix}*.txt")
            self._wavelength_texts[prefix] = self._text(members[0])
        return self._wavelength_texts[prefix]

    def _text(self, member: str) -> str:
        if self._archive.getinfo(member).file_size > _LARGEST_RECORD_BYTES:
            raise InputError(f"a record is larger than the limit of {_LARGEST_RECORD_BYTES // 10**6} MB")
        return self._archive.read(member).decode()
