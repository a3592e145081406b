"""What Arrow does not tell of a Parquet file: its footer a part at a time, and the sizes of its pages.

Parsed whole, a footer takes about a kilobyte for each column of each row group. Field numbers are parquet.thrift's.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from vatmine.buffer.budget import MB
from vatmine.readers.tables.mapped import MappedFile
from vatmine.vat.bulk.parse import thrift
from vatmine.vat.jit import U8

MAGIC = b"PAR1"
FOOTER_PART = MB // 2
ROW_GROUPS = 4  # in FileMetaData
PAGE_TYPE, PAGE_SIZE, STORED_SIZE, DATA_HEADER, DATA_HEADER_V2 = 1, 2, 3, 5, 8  # in PageHeader
PAGE_VALUES = 1  # in either header of a data page
DICTIONARY_PAGE = 2
DEEPEST = 32


class Page(NamedTuple):
    is_dictionary: bool
    size: int  # once unpacked
    stored: U8
    values: int  # of a data page


def _varint(data: U8, at: int) -> tuple[int, int]:
    """Its value, and where it ends."""
    value = 0
    for place, byte in enumerate(data[at : at + 10].tolist()):
        value |= (byte & 0x7F) << 7 * place
        if byte < 0x80:
            return value, at + place + 1
    raise ValueError("its metadata is damaged")


def _count(data: U8, at: int) -> int:
    """A signed field that is never negative."""
    return _varint(data, at)[0] >> 1


def _end(data: U8, at: int, kind: int) -> int:
    end = thrift.value_end(data, at, kind, np.empty(DEEPEST, np.int64), np.empty(DEEPEST, np.int64))
    if end == thrift.DAMAGED:
        raise ValueError("its metadata is damaged")
    return end


def _fields(data: U8, at: int) -> Iterator[tuple[int, int]]:
    """Each field's number and where its value starts. Last come 0 and the end of the struct."""
    number = 0
    while header := int(data[at]):
        at += 1
        if header >> 4:
            number += header >> 4
        else:
            number, at = _count(data, at), _varint(data, at)[1]
        yield number, at
        at = _end(data, at, header & 15)
    yield 0, at + 1


def _group_list(count: int) -> bytes:
    """The header of a list of under 2 ** 21 row groups."""
    return bytes([thrift.LONG_LIST << 4 | thrift.STRUCT, count & 0x7F | 0x80, count >> 7 & 0x7F | 0x80, count >> 14])


def footers(file: MappedFile) -> Iterator[Any]:
    """Buffers that Arrow reads as metadata, each with the next of the row groups."""
    data = file.data
    start = len(data) - 8 - int.from_bytes(data[-8:-4].tobytes(), "little")
    if len(data) - start <= FOOTER_PART or start < 0 or data[-4:].tobytes() != MAGIC:
        yield data
        return
    groups_start = next((at for number, at in _fields(data, start) if number == ROW_GROUPS), len(data))
    count, at = int(data[groups_start]) >> 4, groups_start + 1
    if count == thrift.LONG_LIST:
        count, at = _varint(data, at)
    cuts = [(0, at)]
    for passed in range(1, count + 1):
        at = _end(data, at, thrift.STRUCT)
        if at - cuts[-1][1] >= FOOTER_PART or passed == count:
            cuts.append((passed, at))
            file.release()
    before, after = data[start:groups_start].tobytes(), data[at:-8].tobytes()
    for (first, begin), (stop, end) in pairwise(cuts if count else cuts * 2):
        footer = before + _group_list(stop - first) + data[begin:end].tobytes() + after
        yield MAGIC + footer + len(footer).to_bytes(4, "little") + MAGIC


def pages(file: MappedFile, chunk: Any) -> Iterator[Page]:
    """The pages of a column chunk, by their headers alone."""
    data, at = file.data, chunk.data_page_offset
    if chunk.has_dictionary_page and 0 < chunk.dictionary_page_offset < at:
        at = chunk.dictionary_page_offset
    stop, left = at + chunk.total_compressed_size, chunk.num_values
    while at < stop and left > 0:
        places = dict(_fields(data, at))
        inner = places.get(DATA_HEADER) or places.get(DATA_HEADER_V2)
        values = _count(data, dict(_fields(data, inner))[PAGE_VALUES]) if inner else 0
        at, left = places[0] + _count(data, places[STORED_SIZE]), left - values
        is_dictionary = _count(data, places[PAGE_TYPE]) == DICTIONARY_PAGE
        yield Page(is_dictionary, _count(data, places[PAGE_SIZE]), data[places[0] : at], values)
        file.release()
