"""The values of given itemsets, summed over the records that are known to hold them."""

import numpy as np

from vatmine.vat.bulk.family.codes import code_at
from vatmine.vat.jit import I32, I64, inline, kernel
from vatmine.vat.patterns import Codes
from vatmine.vat.records import Records


def by_label(records: Records, values: I64) -> Records:
    """Each record with its labels in order and once each, and in `times` the sum of the values of each."""
    owners = np.repeat(np.arange(records.number), np.diff(records.starts))
    keys, places = np.unique(owners << 32 | records.labels + 1, return_inverse=True)
    sums = np.zeros(len(keys), np.int64)
    np.add.at(sums, places, values)
    starts = np.searchsorted(keys, np.arange(records.number + 1) << 32)
    return Records(starts, (keys & 0xFFFFFFFF).astype(np.int32) - 1, sums)


@inline
def _place(labels: I32, low: int, high: int, label: int) -> int:
    while high - low > 1:
        middle = (low + high) >> 1
        if labels[middle] <= label:
            low = middle
        else:
            high = middle
    return low


@kernel
def add_values(codes: Codes, records: Records, patterns: I64, holders: I64, totals: I64) -> None:
    """Record `holders[i]` holds pattern `patterns[i]`. The records are as `by_label` gives them."""
    for i in range(len(patterns)):
        code, row, end = code_at(codes, patterns[i]), records.starts[holders[i]], records.starts[holders[i] + 1]
        for k in range(len(code)):
            totals[patterns[i]] += records.times[_place(records.labels, row, end, code[k])]
