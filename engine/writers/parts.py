"""Cut a batch into parts of about equal text, as a few rows with long labels may outweigh thousands of others."""

from collections.abc import Iterator

import numpy as np

from vatmine.buffer.budget import MB
from vatmine.errors import BudgetError
from vatmine.family.columns import Columns
from vatmine.vat.bulk.family.batches import Patterns
from vatmine.vat.jit import I64
from vatmine.vat.texts import starts_of

PART_BYTES = MB
A_WORD, A_NUMBER = 4, 12  # bytes, for the marks around a label and for a number
SHORT = 64  # bytes; labels that are all this short are not measured one by one


class Cutter:
    def __init__(self, columns: Columns) -> None:
        run = columns.run
        self._lengths, self._numbers = run.alphabet.lengths, A_NUMBER * len(columns.types)
        self.widest = int(self._lengths.max(initial=0))
        self.most = run.budget.work // run.budget.threads // 8  # bytes of one row, of which a thread makes a few copies

    def _offsets(self, batch: Patterns) -> I64:
        """About where each row would start in the batch's text, and then its end."""
        starts, words = batch.codes
        labels = starts * self.widest
        if self.widest > SHORT:
            labels = starts_of(np.where(words >= 0, self._lengths.take(words, mode="clip"), 0))[starts]
        offsets: I64 = labels + A_WORD * starts + self._numbers * np.arange(len(starts))
        return offsets

    def parts(self, batch: Patterns) -> Iterator[Patterns]:
        if 0 < len(batch.codes.words) * (self.widest + A_WORD) + batch.number * self._numbers <= PART_BYTES:
            yield batch
            return
        offsets, first = self._offsets(batch), 0
        while first < batch.number:
            if (size := offsets[first + 1] - offsets[first]) > self.most:
                raise BudgetError(f"one row has {size // MB:,} MB of labels; raise --memory or lower --threads")
            last = max(first + 1, int(np.searchsorted(offsets, offsets[first] + PART_BYTES, "right")) - 1)
            yield batch.part(first, last)
            first = last
