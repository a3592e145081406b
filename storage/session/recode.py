"""From the numbers of a data set's dictionary to those of an alphabet, in room that grows only with the alphabet."""

import numpy as np

from vatmine.vat.jit import I32
from vatmine.vat.records import DROPPED

MOST_DIRECT = 1 << 20  # labels of a dictionary that is given a table with a place for each


class SparseRecode:
    """It is indexed as a table would be, and gives DROPPED for a number that it lacks."""

    def __init__(self, old: I32, new: I32) -> None:
        order = np.argsort(old)
        self._old = np.append(old[order], np.iinfo(np.int32).max).astype(np.int32)
        self._new = np.append(new[order], DROPPED).astype(np.int32)
        self._may_hold = np.zeros(8 << len(old).bit_length(), bool)  # by low bits; it spares most numbers the search
        self._may_hold[old & len(self._may_hold) - 1] = True
        self.nbytes = self._old.nbytes + self._new.nbytes + self._may_hold.nbytes

    def __getitem__(self, numbers: np.ndarray) -> I32:
        numbers, recoded = numbers.astype(np.int32, copy=False), np.full(len(numbers), DROPPED, np.int32)
        likely = np.flatnonzero(self._may_hold[numbers & len(self._may_hold) - 1])
        places = np.searchsorted(self._old, numbers[likely])
        recoded[likely] = np.where(self._old[places] == numbers[likely], self._new[places], DROPPED)
        return recoded

    def kept(self) -> I32:
        return self._old[:-1]


Recode = I32 | SparseRecode


def inverse_of(recode: Recode, labels: int) -> I32:
    """The dictionary's number for each label of an alphabet of so many."""
    kept = recode.kept() if isinstance(recode, SparseRecode) else np.flatnonzero(recode != DROPPED)
    numbers = np.full(labels, DROPPED, np.int32)
    numbers[recode[kept]] = kept
    return numbers


def recode_of(old: I32, new: I32, labels: int) -> Recode:
    """For a dictionary of so many labels, of which `old` are kept."""
    if labels > MOST_DIRECT:
        return SparseRecode(old, new)
    table = np.full(labels, DROPPED, np.int32)
    table[old] = new
    return table
