"""Values in Thrift's compact protocol, in which Parquet's metadata is written."""

from collections.abc import Iterator

import numpy as np

from vatmine.vat.bulk.parse import thrift
from vatmine.vat.jit import U8

END = 0  # in place of a field's number
DEEPEST = 32


def varint_at(data: U8, at: int) -> tuple[int, int]:
    """Its value, and where it ends."""
    value = 0
    for place, byte in enumerate(data[at : at + 10].tolist()):
        value |= (byte & 0x7F) << 7 * place
        if byte < 0x80:
            return value, at + place + 1
    raise ValueError("its metadata is damaged")


def count_at(data: U8, at: int) -> int:
    """A signed field that is never negative."""
    return varint_at(data, at)[0] >> 1


def end_of(data: U8, at: int, kind: int) -> int:
    end = thrift.value_end(data, at, kind, np.empty(DEEPEST, np.int64), np.empty(DEEPEST, np.int64))
    if end == thrift.DAMAGED:
        raise ValueError("its metadata is damaged")
    return end


def fields_at(data: U8, at: int) -> Iterator[tuple[int, int]]:
    """Each field's number and where its value starts. Last come END and the end of the struct."""
    number = 0
    while header := int(data[at]):
        at += 1
        if header >> 4:
            number += header >> 4
        else:
            number, at = count_at(data, at), varint_at(data, at)[1]
        yield number, at
        at = end_of(data, at, header & 15)
    yield END, at + 1


def struct_list_header(count: int) -> bytes:
    """The header of a list of under 2 ** 21 structs."""
    return bytes([thrift.LONG_LIST << 4 | thrift.STRUCT, count & 0x7F | 0x80, count >> 7 & 0x7F | 0x80, count >> 14])


def count_field(number: int) -> bytes:
    """A field that is not negative."""
    rest, encoded = number << 1, bytearray()
    while rest >= 0x80:
        encoded.append(rest & 0x7F | 0x80)
        rest >>= 7
    return bytes([*encoded, rest])


def list_at(data: U8, at: int) -> tuple[int, int]:
    """The number of its members, and where the first starts."""
    length = int(data[at]) >> 4
    return varint_at(data, at + 1) if length == thrift.LONG_LIST else (length, at + 1)


def structs_at(data: U8, at: int) -> Iterator[dict[int, int]]:
    """For each member of a list, where its fields start."""
    length, at = list_at(data, at)
    for _ in range(length):
        places = dict(fields_at(data, at))
        yield places
        at = places[END]
