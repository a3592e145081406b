"""A dictionary in checkpoints. Its strings only grow in number, so each checkpoint saves the new ones."""

from typing import Any

import numpy as np

from vatmine.storage.parts import Parts
from vatmine.vat.bulk.dictionary import Dictionary
from vatmine.vat.texts import Texts

AT_A_TIME = 1 << 15  # strings


class KeptDictionary(Dictionary):
    """It starts as the last checkpoint had it."""

    def __init__(self, parts: Parts, name: str) -> None:
        super().__init__()
        kept = parts.resumed(name, self._state) or {"texts": [], "counts": None}
        self._parts, self._saved = parts, kept["texts"]
        for saved in self._saved:
            self.add(Texts(*parts.load(saved)))
        if kept["counts"]:
            self.counts[:] = parts.load(kept["counts"])[0]
        self._saved_number = self.number

    def _state(self) -> dict[str, Any]:
        starts, data = self.texts
        for first in range(self._saved_number, self.number, AT_A_TIME):
            some = starts[first : first + AT_A_TIME + 1]
            self._saved.append(self._parts.save([some - some[0], data[some[0] : some[-1]]], lasting=True))
        self._saved_number = self.number
        return {"texts": self._saved, "counts": self._parts.save([self.counts]) if np.any(self.counts) else None}

    def discard(self) -> None:
        for saved in self._saved:
            self._parts.discard(saved)
