"""Integer arrays as the bytes of a page, each in the narrowest type that holds its values.

A page is little-endian: the number of arrays, then each one's length and width in bytes, as 64-bit words; then the
arrays, each padded to a multiple of 8 bytes. Width 1 is unsigned; 2, 4 and 8 are signed.
"""

from collections.abc import Sequence

import numpy as np

from vatmine.storage.base import Bytes

TYPES = {1: "u1", 2: "<i2", 4: "<i4", 8: "<i8"}


def _width(array: np.ndarray) -> int:
    if array.dtype == np.uint8 or not len(array):
        return 1
    low, high = int(array.min()), int(array.max())
    return 1 if low >= 0 and high < 256 else next(w for w in (2, 4, 8) if max(high, ~low) < 1 << 8 * w - 1)


def _padded(size: int) -> int:
    return -(-size // 8) * 8


def pack(arrays: Sequence[np.ndarray]) -> memoryview:
    head = [len(arrays)]
    for array in arrays:
        head += len(array), _width(array)
    size = 8 * len(head) + sum(_padded(n * width) for n, width in zip(head[1::2], head[2::2], strict=True))
    page = np.zeros(size, np.uint8)
    page[: 8 * len(head)].view("<i8")[:] = head
    for target, array in zip(unpack(page.data), arrays, strict=True):
        target[:] = array
    return page.data


def unpack(page: Bytes) -> list[np.ndarray]:
    """Views of the page, in their stored types."""
    head = np.frombuffer(page, "<i8", 2 * int.from_bytes(page[:8], "little"), 8).tolist()
    arrays, at = [], 8 + 8 * len(head)
    for length, width in zip(head[::2], head[1::2], strict=True):
        arrays.append(np.frombuffer(page, TYPES[width], length, at))
        at += _padded(length * width)
    return arrays
