"""Make one Parquet file of several that lie end to end, by a last footer that lists the row groups of all.

A reader finds pages only through the offsets in the last footer, so the earlier footers stay as unused bytes. Field
numbers are parquet.thrift's. The files have no page index or Bloom filter, which PyArrow writes only if asked.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import BinaryIO, NamedTuple

import numpy as np

from vatmine.errors import DamageError
from vatmine.readers.tables.parquet_metadata import MAGIC, ROW_GROUPS
from vatmine.readers.tables.thrift_values import (
    END,
    count_at,
    count_field,
    fields_at,
    list_at,
    struct_list_header,
    structs_at,
    varint_at,
)
from vatmine.vat.jit import U8

ROWS = 3  # in FileMetaData
CHUNKS, GROUP_OFFSET = 1, 5  # in RowGroup
CHUNK_METADATA = 3  # in ColumnChunk
PAGE_OFFSETS = (9, 10, 11)  # in ColumnMetaData
TRAILER = 8  # bytes after a footer: its length, and the magic


def _offset_places(data: U8, group: dict[int, int]) -> Iterator[int]:
    for chunk in structs_at(data, group[CHUNKS]):
        yield from (at for number, at in fields_at(data, chunk[CHUNK_METADATA]) if number in PAGE_OFFSETS)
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
        places = dict(fields_at(data, 0))
        return cls(data, places[ROWS], places[ROW_GROUPS])

    @property
    def schema(self) -> bytes:
        """All that comes before the number of rows."""
        return self.data[: self.rows_at].tobytes()

    @property
    def between(self) -> bytes:
        """What lies between the number of rows and the list of groups."""
        return self.data[varint_at(self.data, self.rows_at)[1] : self.groups_at].tobytes()

    def groups(self, shift: int) -> tuple[bytes, bytes]:
        """Its row groups, as they are in a file with so many bytes before its own; and all that follows them."""
        data, moved = self.data, bytearray()
        copied = end = list_at(data, self.groups_at)[1]
        for group in structs_at(data, self.groups_at):
            for at in _offset_places(data, group):
                moved += data[copied:at].tobytes()
                moved += count_field(count_at(data, at) + shift)
                copied = varint_at(data, at)[1]
            end = group[END]
        return bytes(moved) + data[copied:end].tobytes(), data[end:].tobytes()


def _joint_footer(source: BinaryIO, ends: Sequence[int]) -> Iterator[bytes]:
    """One of the footers is in memory at a time."""
    first, rows, groups = _Footer.ending_at(source, ends[0]), 0, 0
    for end in ends:
        footer = _Footer.ending_at(source, end)
        if footer.schema != first.schema:
            raise ValueError("its columns have changed")
        rows += count_at(footer.data, footer.rows_at)
        groups += list_at(footer.data, footer.groups_at)[0]
    yield first.schema + count_field(rows) + first.between + struct_list_header(groups)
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
