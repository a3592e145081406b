"""What Arrow does not tell of a Parquet file: its footer a part at a time, and the sizes of its pages.

Parsed whole, a footer takes about a kilobyte for each column of each row group. Field numbers are parquet.thrift's.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

from vatmine.buffer.budget import MB
from vatmine.readers.tables.mapped import MappedFile
from vatmine.readers.tables.thrift_values import (
    END,
    count_at,
    end_of,
    fields_at,
    list_at,
    struct_list_header,
)
from vatmine.vat.bulk.parse import thrift
from vatmine.vat.jit import U8

MAGIC = b"PAR1"
FOOTER_PART = MB // 2
ROW_GROUPS = 4  # in FileMetaData
PAGE_TYPE, PAGE_SIZE, STORED_SIZE, DATA_HEADER, DATA_HEADER_V2 = 1, 2, 3, 5, 8  # in PageHeader
PAGE_VALUES = 1  # in either header of a data page
DICTIONARY_PAGE = 2


class Page(NamedTuple):
    is_dictionary: bool
    size: int  # once unpacked
    stored: U8
    values: int  # of a data page


def footers(file: MappedFile) -> Iterator[Any]:
    """Buffers that Arrow reads as metadata, each with the next of the row groups."""
    data = file.data
    start = len(data) - 8 - int.from_bytes(data[-8:-4].tobytes(), "little")
    if len(data) - start <= FOOTER_PART or start < 0 or data[-4:].tobytes() != MAGIC:
        yield data
        return
    groups_start = next((at for number, at in fields_at(data, start) if number == ROW_GROUPS), len(data))
    count, at = list_at(data, groups_start)
    cuts = [(0, at)]
    for passed in range(1, count + 1):
        at = end_of(data, at, thrift.STRUCT)
        if at - cuts[-1][1] >= FOOTER_PART or passed == count:
            cuts.append((passed, at))
            file.release()
    before, after = data[start:groups_start].tobytes(), data[at:-8].tobytes()
    for (first, begin), (stop, end) in pairwise(cuts if count else cuts * 2):
        footer = before + struct_list_header(stop - first) + data[begin:end].tobytes() + after
        yield MAGIC + footer + len(footer).to_bytes(4, "little") + MAGIC


def pages(file: MappedFile, chunk: Any) -> Iterator[Page]:
    """The pages of a column chunk, by their headers alone."""
    data, at = file.data, chunk.data_page_offset
    if chunk.has_dictionary_page and 0 < chunk.dictionary_page_offset < at:
        at = chunk.dictionary_page_offset
    stop, left = at + chunk.total_compressed_size, chunk.num_values
    while at < stop and left > 0:
        places = dict(fields_at(data, at))
        inner = places.get(DATA_HEADER) or places.get(DATA_HEADER_V2)
        values = count_at(data, dict(fields_at(data, inner))[PAGE_VALUES]) if inner else 0
        at, left = places[END] + count_at(data, places[STORED_SIZE]), left - values
        is_dictionary = count_at(data, places[PAGE_TYPE]) == DICTIONARY_PAGE
        yield Page(is_dictionary, count_at(data, places[PAGE_SIZE]), data[places[END] : at], values)
        file.release()
