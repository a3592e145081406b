"""Labels numbered once for a whole input, so that an item is sorted as a few bytes."""

import numpy as np

from vatmine.readers.strings import by_first_sight
from vatmine.storage.parts import WHOLE, Parts
from vatmine.storage.session.kept_dictionary import KeptDictionary
from vatmine.vat.bulk.dictionary import Dictionary
from vatmine.vat.bulk.parse.pieces import Coded
from vatmine.vat.texts import Texts, gather, texts_of

ENTRY = 24  # the most bytes that a dictionary takes for a string, beside its text


def _by_first_sight(codes: np.ndarray, texts: Texts) -> Coded:
    renumbered, used = by_first_sight(codes, texts.number)
    return Coded(renumbered, texts.take(used))


class Numbering:
    """Labels that come once `memory` is full are spelled out for each item. They have the empty label's number, 0."""

    def __init__(self, memory: int, parts: Parts = WHOLE) -> None:
        self._memory, self._known = memory, KeptDictionary(parts, "grouped labels")
        self._known.add(texts_of([b""]))

    def has_room(self, labels: Texts) -> bool:
        return self._known.nbytes + ENTRY * labels.number + len(labels.data) <= self._memory

    def encode(self, items: Coded) -> tuple[np.ndarray, Texts | None]:
        """Each item's number, and its text if they are spelled out."""
        spelled = None
        if self.has_room(items.texts):
            numbers = self._known.add(items.texts)
        elif not (numbers := self._known.find(items.texts)).all():
            starts, ends = items.texts.starts[:-1], items.texts.starts[1:]
            spans = np.column_stack([starts, np.where(numbers, starts, ends)])
            spelled = gather(items.texts.data, spans[items.codes].ravel())
        narrow = numbers.astype(np.int16) if self._known.number < 1 << 15 else numbers
        return narrow.take(items.codes), spelled

    def decode(self, numbers: np.ndarray, spelled: Texts | None) -> Coded:
        """The items, with a table of their own labels in order of first sight."""
        items = _by_first_sight(numbers, self._known.texts)
        if spelled is None:
            return items
        labels = Dictionary()
        codes = labels.add(items.texts)[items.codes]
        unknown = np.flatnonzero(numbers == 0)
        codes[unknown] = labels.add(spelled.take(unknown))
        return _by_first_sight(codes, labels.texts)

    def text_size(self, numbers: np.ndarray, spelled: Texts | None) -> int:
        starts = self._known.texts.starts
        size = int((starts[1:][numbers] - starts[numbers]).sum())
        return size + int(spelled.starts[-1] - spelled.starts[0] if spelled else 0)
