"""A page as the back ends handle it: a flat run of bytes, with a checksum that also covers its key."""

import struct
from typing import Any

import numpy as np
from zlib_ng.zlib_ng import crc32

HEADER = struct.Struct("<QI4x")  # length and checksum; the padding keeps what follows aligned


def flat(page: Any) -> memoryview:
    """The bytes of any contiguous buffer, not copied."""
    view = memoryview(page)
    return view.cast("B") if view.nbytes else memoryview(b"")


def blank(size: int) -> memoryview:
    """Room to read a page into, aligned and not cleared."""
    return np.empty(size, np.uint8).data


def checksum(key: str, page: memoryview) -> int:
    return crc32(page, crc32(key.encode()))


def header_of(key: str, page: memoryview) -> bytes:
    return HEADER.pack(len(page), checksum(key, page))
