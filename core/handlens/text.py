"""Reading a text file within the size limits, and comparing words as a search does."""

import re
import string
import unicodedata
from codecs import BOM_UTF8
from collections.abc import Iterator
from pathlib import Path

from handlens.errors import InputError

LARGEST_FILE_BYTES = 500_000_000
# For what is read a block at a time: ten million spectra of 2,000 bands.
LARGEST_STREAM_BYTES = 200_000_000_000
_LONGEST_LINE = 50_000_000
# What Excel and Notepad write. One accent among numbers is too little to tell other code pages from these.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
_PLAIN_BYTES = string.printable.encode()  # which leave nothing to detect
_BYTES_EXAMINED = 32_000_000
_ACCENTS = re.compile("[\u0300-\u036f]")
_STROKED = str.maketrans("øłđ\u0131", "oldi")  # whose marks Unicode does not part from the letter


def folded(words: str) -> str:
    """Words without their case and accents, for a search to compare."""
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", words).casefold())
    return bare if bare.isascii() else bare.translate(_STROKED)


def check_size(size_bytes: int, largest_bytes: int) -> None:
    if size_bytes > largest_bytes:
        raise InputError(f"the file is larger than the limit of {largest_bytes // 10**6:,} MB; split it")


def encoding_of(data: bytes) -> str:
    """Name the encoding of a file that starts with these bytes."""
    if not data.removeprefix(BOM_UTF8).translate(None, _PLAIN_BYTES):
        return "utf-8-sig"
    import chardet  # which takes 27 MB that the handheld does not have to spare

    encoding = chardet.detect(data, max_bytes=_BYTES_EXAMINED, include_encodings=_ENCODINGS)["encoding"]
    if encoding is None:
        raise InputError("the file is not text, or is damaged; export or save it as 'CSV UTF-8'")
    return encoding


def encoding_of_file(file: Path) -> str:
    with file.open("rb") as stream:
        return encoding_of(stream.read(min(file.stat().st_size, _BYTES_EXAMINED) + 1))


def read_text(file: Path, encoding: str | None = "utf-8-sig") -> str:
    """Read a whole file: as UTF-8, or with None in whichever encoding its user saved it."""
    return "".join(read_blocks(file, -1, LARGEST_FILE_BYTES, encoding))


def read_blocks(file: Path, characters: int, largest_bytes: int, encoding: str | None = None) -> Iterator[str]:
    """Yield whole lines, about this many characters at a time, or all at once for -1."""
    empty = True
    try:
        check_size(file.stat().st_size, largest_bytes)
        with file.open(encoding=encoding or encoding_of_file(file)) as stream:
            while block := stream.read(characters):
                if len(rest := stream.readline(_LONGEST_LINE)) == _LONGEST_LINE:
                    raise InputError(f"a line is longer than the limit of {_LONGEST_LINE:,} characters")
                block += rest
                empty = empty and block.isspace()
                yield block
    except OSError as error:
        raise InputError(f"cannot read {file.name}: {error.strerror}") from error
    except UnicodeError as error:
        raise InputError("the file is not UTF-8 text; export or save it as UTF-8") from error
    if empty:
        raise InputError("the file is empty")
