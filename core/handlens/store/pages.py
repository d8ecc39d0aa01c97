"""Reading rows straight from the pages of an SQLite file, as https://sqlite.org/fileformat2.html lays them out.

SQLite reaches a row through the file's header, its schema and a tree, and one bad page on that way hides every row
behind it. Here each page is read by itself. What comes out may be stale or garbled: a row's seal must decide.
"""

import struct
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, BinaryIO, NamedTuple

_USUAL_PAGE_BYTES = 4096
_TABLE_LEAF, _LEAF_HEADER_BYTES = 0x0D, 8
_LOG_HEADER_BYTES, _FRAME_HEADER_BYTES = 32, 24
_INTEGER_BYTES = (0, 1, 2, 3, 4, 6, 8)
_LARGEST_ROW_BYTES = 20_000_000


class Cell(NamedTuple):
    """Where a row is: the page that it starts on, in the file or in its log, and the place on that page."""

    in_log: bool
    page_offset: int
    start: int


class Pages:
    """A database file and its write-ahead log, if it has one. Pages that the medium cannot read are passed over."""

    def __init__(self, file: BinaryIO, log: BinaryIO | None) -> None:
        self._file, self._log = file, log
        stated = int.from_bytes(_read(file, 16, 2))
        self._size = stated if stated >= 512 and stated.bit_count() == 1 else _USUAL_PAGE_BYTES
        self._frames: list[int] = []
        self._logged: dict[int, int] = {}  # the offset in the log of each page's last version
        if log:
            salt = _read(log, 16, 8)
            for offset in range(_LOG_HEADER_BYTES, log.seek(0, 2), _FRAME_HEADER_BYTES + self._size):
                if (header := _read(log, offset, _FRAME_HEADER_BYTES))[8:16] == salt:
                    self._frames.append(offset + _FRAME_HEADER_BYTES)
                    self._logged[int.from_bytes(header[:4])] = self._frames[-1]

    def cells(self) -> Iterator[Cell]:
        """Every place that may hold a row, older ones first."""
        in_file = ((False, offset) for offset in range(self._size, self._file.seek(0, 2), self._size))
        for in_log, offset in (*in_file, *((True, frame) for frame in self._frames)):
            page = self._page(in_log, offset)
            # A flipped bit in the page's type or in its count of cells must not cost its rows, so neither is trusted.
            if len(page) == self._size and (page[0] ^ _TABLE_LEAF).bit_count() <= 1:
                count = int.from_bytes(page[3:5])
                for number, (start,) in enumerate(struct.iter_unpack(">H", page[_LEAF_HEADER_BYTES:])):
                    if _LEAF_HEADER_BYTES + 2 * number < start < self._size:
                        yield Cell(in_log, offset, start)
                    elif number >= count:
                        break

    def rows(self, cell: Cell) -> Iterator[tuple[int, list[Any]]]:
        """The row number and values at a cell: as the log continues a long row, and then as the file alone does."""
        page = self._page(cell.in_log, cell.page_offset)
        for logged in (self._logged, {}) if self._logged else ({},):
            with suppress(IndexError, ValueError, struct.error):
                length, at = _varint(page, cell.start)
                row_number, at = _varint(page, at)
                yield row_number, _values(self._payload(page, at, length, logged))

    def _page(self, in_log: bool, offset: int) -> bytes:
        return _read(self._log if in_log and self._log else self._file, offset, self._size)

    def _payload(self, page: bytes, at: int, length: int, logged: dict[int, int]) -> bytes:
        """A row's bytes. What does not fit on its page follows on a chain of others."""
        most, least = self._size - 35, (self._size - 12) * 32 // 255 - 23
        if length <= most:
            return page[at : at + length]
        if length > _LARGEST_ROW_BYTES:
            raise ValueError("no row is so long")
        local = least + (length - least) % (self._size - 4)
        local = local if local <= most else least
        payload, number = bytearray(page[at : at + local]), int.from_bytes(page[at + local : at + local + 4])
        while len(payload) < length:
            more = self._page(number in logged, logged.get(number, (number - 1) * self._size)) if number else b""
            if len(more) < self._size:
                raise ValueError("the chain is broken")
            payload += more[4:]
            number = int.from_bytes(more[:4])
        return bytes(payload[:length])


def _read(file: BinaryIO, offset: int, size: int) -> bytes:
    try:
        file.seek(offset)
        return file.read(size)
    except OSError:
        return b""


def _varint(data: bytes, at: int) -> tuple[int, int]:
    """SQLite's variable-length integer at this place, and the place after it."""
    value = 0
    for place in range(at, at + 8):
        value = value << 7 | data[place] & 0x7F
        if data[place] < 0x80:
            return value, place + 1
    return value << 8 | data[at + 8], at + 9


def _values(payload: bytes) -> list[Any]:
    """The values of a record: a header of their types, and then their bytes."""
    header_end, at = _varint(payload, 0)
    values: list[Any] = []
    start = header_end
    while at < header_end:
        kind, at = _varint(payload, at)
        size = _INTEGER_BYTES[kind] if kind < 7 else 8 if kind == 7 else max(0, kind - 12) // 2
        data, start = payload[start : start + size], start + size
        if kind >= 12:
            values.append(data.decode() if kind % 2 else data)
        elif kind == 7:
            values += struct.unpack(">d", data)
        else:
            values.append(None if kind == 0 else kind - 8 if kind > 7 else int.from_bytes(data, signed=True))
    if start != len(payload):
        raise ValueError("the values do not fill the row")
    return values
