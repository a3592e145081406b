"""Make one Parquet file of several that lie end to end, by a last footer that lists the row groups of all.

A reader finds pages only through the offsets in the last footer, so the earlier footers stay as unused bytes. Field
numbers are parquet.thrift's. The files have no page index or Bloom filter, which PyArrow writes only if asked.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import BinaryIO, NamedTuple

import numpy as np

from vatmine.errors import DamageError
from vatmine.readers.tables.parquet_metadata import MAGIC, ROW_GROUPS, _count, _fields, _group_list, _varint
from vatmine.vat.bulk.parse.thrift import LONG_LIST
from vatmine.vat.jit import U8

END = 0  # in place of a field's number
ROWS = 3  # in FileMetaData
CHUNKS, GROUP_OFFSET = 1, 5  # in RowGroup
CHUNK_METADATA = 3  # in ColumnChunk
PAGE_OFFSETS = (9, 10, 11)  # in ColumnMetaData
TRAILER = 8  # bytes after a footer: its length, and the magic


def _signed(number: int) -> bytes:
    """A field that is not negative."""
    rest, encoded = number << 1, bytearray()
    while rest >= 0x80:
        encoded.append(rest & 0x7F | 0x80)
        rest >>= 7
    return bytes([*encoded, rest])


def _list_header(data: U8, at: int) -> tuple[int, int]:
    """The number of its members, and where the first starts."""
    length = int(data[at]) >> 4
    return _varint(data, at + 1) if length == LONG_LIST else (length, at + 1)


def _structs(data: U8, at: int) -> Iterator[dict[int, int]]:
    """For each member of a list, where its fields start."""
    length, at = _list_header(data, at)
    for _ in range(length):
        places = dict(_fields(data, at))
        yield places
        at = places[END]


def _offset_places(data: U8, group: dict[int, int]) -> Iterator[int]:
    for chunk in _structs(data, group[CHUNKS]):
        yield from (at for number, at in _fields(data, chunk[CHUNK_METADATA]) if number in PAGE_OFFSETS)
    yield group[GROUP_OFFSET]


class _Footer(NamedTuple):
    data: U8
    rows_at: int
    groups_at: int

    @classmethod
    def ending_at(cls, file: BinaryIO, end: int) -> "_Footer":
        file.seek(end - TRAILER)
        length = int.from_bytes(file.read(4), "little")
        if file.read(4) != MAGIC or length > end - TRAILER:
            raise ValueError("a footer is missing")
        file.seek(end - TRAILER - length)
        data = np.frombuffer(file.read(length), np.uint8)
        places = dict(_fields(data, 0))
        return cls(data, places[ROWS], places[ROW_GROUPS])

    @property
    def schema(self) -> bytes:
        """All that comes before the number of rows."""
        return self.data[: self.rows_at].tobytes()

    @property
    def between(self) -> bytes:
        """What lies between the number of rows and the list of groups."""
        return self.data[_varint(self.data, self.rows_at)[1] : self.groups_at].tobytes()

    def groups(self, shift: int) -> tuple[bytes, bytes]:
        """Its row groups, as they are in a file with so many bytes before its own; and all that follows them."""
        data, moved = self.data, bytearray()
        copied = end = _list_header(data, self.groups_at)[1]
        for group in _structs(data, self.groups_at):
            for at in _offset_places(data, group):
                moved += data[copied:at].tobytes()
                moved += _signed(_count(data, at) + shift)
                copied = _varint(data, at)[1]
            end = group[END]
        return bytes(moved) + data[copied:end].tobytes(), data[end:].tobytes()


def _joint_footer(source: BinaryIO, ends: Sequence[int]) -> Iterator[bytes]:
    """One of the footers is in memory at a time."""
    first, rows, groups = _Footer.ending_at(source, ends[0]), 0, 0
    for end in ends:
        footer = _Footer.ending_at(source, end)
        if footer.schema != first.schema:
            raise ValueError("its columns have changed")
        rows += _count(footer.data, footer.rows_at)
        groups += _list_header(footer.data, footer.groups_at)[0]
    yield first.schema + _signed(rows) + first.between + _group_list(groups)
    for start, end in pairwise([0, *ends]):
        moved, rest = _Footer.ending_at(source, end).groups(start)
        yield moved
    yield rest


def join(file: BinaryIO, ends: Sequence[int], name: str, poll: Callable[[], None]) -> None:
    """Append the footer to a file on disk, in which one Parquet file ends at each of these places."""
    file.flush()
    with open(file.name, "rb") as source:
        try:
            for piece in _joint_footer(source, ends):
                file.write(piece)
                poll()
        except (ValueError, LookupError) as error:
            raise DamageError(f"{name}: its draft is damaged; repeat the command to write it again") from error
    length = file.tell() - ends[-1]
    file.write(length.to_bytes(4, "little") + MAGIC)
