"""Step over values in Thrift's compact protocol, in which Parquet writes its footer and its page headers."""

from vatmine.vat.jit import I64, U8, inline, kernel

STOP, TRUE, FALSE, BYTE, SHORT, INTEGER, LONG, DOUBLE, BINARY, LIST, SET, MAP, STRUCT = range(13)
LONG_LIST = 15  # in place of a list's length: the length follows
DAMAGED = -1


@inline
def _varint(data: U8, at: int) -> tuple[int, int]:
    """Its low 35 bits, and where it ends, which is past the data if it is cut short."""
    value = shift = 0
    while at < len(data):
        if shift < 35:
            value |= (data[at] & 0x7F) << shift
        if data[at] < 0x80:
            return value, at + 1
        at, shift = at + 1, shift + 7
    return 0, len(data) + 1


@kernel
def value_end(data: U8, at: int, kind: int, members: I64, left: I64) -> int:
    """Where a field's value ends, or DAMAGED. Parquet uses no maps.

    The last two arrays are a stack of what is open: for a list, its members' kind and how many are left; else STOP.
    """
    depth = 0
    while True:
        if at >= len(data) or depth == len(members) or kind == MAP or kind > STRUCT:
            return DAMAGED
        if kind == BYTE:
            at += 1
        elif kind == DOUBLE:
            at += 8
        elif SHORT <= kind <= LONG:
            at = _varint(data, at)[1]
        elif kind == BINARY:
            length, at = _varint(data, at)
            at += length
        elif kind == STRUCT:
            members[depth] = STOP
            depth += 1
        elif kind == LIST or kind == SET:
            members[depth] = max(data[at] & 15, BYTE)  # in a list, a truth value takes a byte
            length = data[at] >> 4
            at += 1
            if length == LONG_LIST:
                length, at = _varint(data, at)
            left[depth] = length
            depth += 1
        kind = STOP
        while kind == STOP:
            if depth == 0:
                return at if at <= len(data) else DAMAGED
            if at >= len(data):
                return DAMAGED
            if members[depth - 1] == STOP:
                header = data[at]
                kind = header & 15
                at = _varint(data, at + 1)[1] if 0 < header < 16 else at + 1
            elif left[depth - 1]:
                left[depth - 1] -= 1
                kind = members[depth - 1]
            if kind == STOP:
                depth -= 1


@kernel
def longest_plain(page: U8) -> int:
    """The longest string of a Parquet page in which each follows four bytes of length."""
    at = longest = 0
    while at + 4 <= len(page):
        length = page[at] | page[at + 1] << 8 | page[at + 2] << 16 | page[at + 3] << 24
        longest = max(longest, length)
        at += 4 + length
    return longest
