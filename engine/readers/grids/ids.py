"""The keys by which ids are sorted.

Plain numbers sort as their digits do, shorter first. So ids are kept as numbers until one comes that is none, and
what was sorted until then is still in order once it is spelled.
"""

from typing import Any

import numpy as np

from vatmine.options.labels import TYPED
from vatmine.readers.strings import spelled_numbers
from vatmine.storage.parts import WHOLE, Parts
from vatmine.vat.bulk.parse.cells import Numbers
from vatmine.vat.bulk.parse.keys import LONG, add_lengths, read_numbers
from vatmine.vat.bulk.parse.pieces import Coded
from vatmine.vat.jit import I64, Kernel
from vatmine.vat.texts import Texts, gather

KERNELS: list[Kernel[..., Any]] = [add_lengths, read_numbers]
Keys = np.ndarray | Texts


def _as_numbers(ids: Coded, rows: I64 | slice) -> Numbers | None:
    """The ids of these rows, if they are plain numbers."""
    codes = ids.codes[rows]
    used = np.zeros(ids.texts.number, np.bool_)
    used[codes] = True
    texts, values = ids.texts.take(np.flatnonzero(used)), np.empty(ids.texts.number, np.int64)
    mark, found = TYPED if texts.at(0).startswith(TYPED) else b"", np.empty(texts.number, np.int64)
    if not read_numbers(texts, np.frombuffer(mark, np.uint8), found):
        return None
    values[used] = found
    return Numbers(values[codes], mark)


def _with_lengths(texts: Texts, chosen: I64) -> Texts:
    lengths = np.diff(texts.starts)[chosen]
    size = int(lengths.sum()) + len(chosen) + 4 * np.count_nonzero(lengths >= LONG)
    out = Texts(np.empty(len(chosen) + 1, np.int64), np.empty(size, np.uint8))
    add_lengths(texts, chosen, out)
    return out


class IdKeys:
    def __init__(self, parts: Parts = WHOLE) -> None:
        self.are_text = False
        self._mark: bytes | None = None
        if kept := parts.resumed("id keys", lambda: [self.are_text, None if self._mark is None else self._mark.hex()]):
            self.are_text, self._mark = kept[0], None if kept[1] is None else bytes.fromhex(kept[1])

    def of(self, ids: Coded | Numbers, rows: I64 | slice) -> Keys:
        """The keys of some rows."""
        if isinstance(ids, Numbers):
            numbers: Numbers | None = Numbers(ids.values[rows].astype(np.int64), ids.mark)
        else:
            numbers = None if self.are_text else _as_numbers(ids, rows)
        if numbers and not self.are_text and self._mark in (None, numbers.mark):
            self._mark = numbers.mark
            return numbers.values
        self.are_text = True
        if isinstance(ids, Coded):
            return _with_lengths(ids.texts, ids.codes[rows].astype(np.int64))
        return _with_lengths(spelled_numbers(ids), np.arange(len(ids.values))[rows])

    def current(self, keys: Keys) -> Keys:
        """Earlier keys, in the form that keys have now."""
        if isinstance(keys, Texts) or not self.are_text:
            return keys
        return _with_lengths(self.texts(keys), np.arange(len(keys)))

    def texts(self, keys: Keys) -> Texts:
        """The ids that they stand for."""
        if not isinstance(keys, Texts):
            return spelled_numbers(Numbers(keys, self._mark or b""))
        starts = keys.starts[:-1] + np.where(keys.data[keys.starts[:-1]] == LONG, 5, 1)
        return gather(keys.data, np.column_stack([starts, keys.starts[1:]]).ravel())
