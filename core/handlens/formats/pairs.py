"""Formats that come as a header and a binary file, of which users pick either."""

from pathlib import Path

from handlens.errors import InputError

TSG_SUFFIXES = (".tsg", ".bip")
ENVI_DATA_SUFFIXES = (".sli", ".esl", ".slb", ".spl", ".lib")
_ENVI_OTHER_SUFFIXES = ("", ".dat", ".img", ".bsq")


def tsg_pair(file: Path) -> tuple[Path, Path]:
    header, binary = (_beside(file, file.stem, (suffix,)) for suffix in TSG_SUFFIXES)
    if header is None or binary is None:
        missing = file.with_suffix(TSG_SUFFIXES[header is not None]).name
        raise InputError(f"{missing} is missing; a TSG data set is a .tsg and a .bip in one folder")
    return header, binary


def envi_header(file: Path) -> Path | None:
    """Find an ENVI library's header: for library.sli, library.hdr or library.sli.hdr."""
    return _beside(file, file.stem, (".hdr",)) or _beside(file, file.name, (".hdr",))


def envi_data(header: Path) -> Path | None:
    return _beside(header, header.stem, (*ENVI_DATA_SUFFIXES, *_ENVI_OTHER_SUFFIXES))


def envi_pair(file: Path) -> tuple[Path, Path]:
    header, binary = (file, envi_data(file)) if file.suffix.lower() == ".hdr" else (envi_header(file), file)
    if header is None or binary is None:
        missing = file.with_suffix(".sli" if header else ".hdr").name
        raise InputError(f"{missing} is missing; an ENVI library is a .hdr and a .sli in one folder")
    return header, binary


def with_partners(file: Path) -> list[Path]:
    """The file, and any other that is read with it."""
    suffix = file.suffix.lower()
    if suffix in TSG_SUFFIXES:
        partners = [_beside(file, file.stem, (other,)) for other in TSG_SUFFIXES]
    else:
        partners = [
            envi_data(file) if suffix == ".hdr" else envi_header(file) if suffix in ENVI_DATA_SUFFIXES else None
        ]
    return [file, *(partner for partner in partners if partner and partner != file)]


def is_second_half(file: Path) -> bool:
    """Whether a file is the binary half of a pair, which in a folder is read by its header."""
    return file.suffix.lower() in (".bip", *ENVI_DATA_SUFFIXES) and len(with_partners(file)) > 1


def _beside(file: Path, stem: str, suffixes: tuple[str, ...]) -> Path | None:
    """Find the file with this stem and one of these suffixes, which a copy from Windows may have in capitals."""
    if stem in ("", ".", ".."):
        return None
    for suffix in suffixes:
        for spelling in (suffix, suffix.upper()):
            if (candidate := file.with_name(stem + spelling)).is_file():
                return candidate
    return None
