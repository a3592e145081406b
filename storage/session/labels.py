"""The dictionary of a data set: how labels are numbered while it is read, and the pages that hold them afterwards.

Labels are numbered in memory. Each time that is full, an *epoch* ends: its labels go to an external sort and numbering
starts again from 0. If there was more than one epoch, the sort gives the final numbers (`spilled_labels`).
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np

from vatmine.storage.base import Storage
from vatmine.storage.parts import WHOLE, Parts
from vatmine.storage.session.kept_dictionary import KeptDictionary
from vatmine.vat.bulk.dictionary import Dictionary
from vatmine.vat.jit import I32
from vatmine.vat.texts import Texts

if TYPE_CHECKING:
    from vatmine.storage.session.spilled_labels import SpilledLabels

LABELS_A_PAGE = 1 << 16
Watch = Callable[[str, int, str, float | None], None]  # a phase, a number, its unit and the share done; it may raise


@dataclass(frozen=True)
class LabelRoom:
    """What numbering may use."""

    memory: int
    scratch: Callable[[], Storage]
    watch: Watch = lambda *_: None
    parts: Parts = WHOLE


def label_pages(labels: Dictionary) -> Iterator[tuple[Texts, np.ndarray]]:
    """The labels and their counts, a page at a time."""
    starts, data = labels.texts
    for first in range(0, labels.number, LABELS_A_PAGE):
        yield Texts(starts[first : first + LABELS_A_PAGE + 1], data), labels.counts[first : first + LABELS_A_PAGE]


class LabelNumbering:
    """Number each page's labels in `epoch` and call `end_page`. Then read `pages`, and after those `renumberings`."""

    def __init__(self, room: LabelRoom) -> None:
        self.epoch, self._room = KeptDictionary(room.parts, "epoch"), room
        self._spilled: SpilledLabels | None = None
        self._ends = [0]  # of each epoch's pages of records
        self._pages = self._renumbered = 0
        room.parts.attributes("numbering", self, "_ends", "_pages", "_renumbered")
        if len(self._ends) > 1:
            self._spill()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        if self._spilled:
            self._spilled.sorters.__exit__(*failure)  # type: ignore[arg-type]

    def end_page(self) -> None:
        self._pages += 1
        if self.epoch.nbytes > self._room.memory * 3 // 4:  # the rest is the sort's
            self._end_epoch()

    def _spill(self) -> "SpilledLabels":
        from vatmine.storage.session.spilled_labels import SpilledLabels

        room = self._room
        self._spilled = self._spilled or SpilledLabels(room.scratch, room.memory // 4, room.watch, room.parts)
        return self._spilled

    def _end_epoch(self) -> None:
        self._spill().add_epoch(self.epoch.texts, self.epoch.counts)
        self._ends.append(self._pages)
        self.epoch.discard()
        self.epoch = KeptDictionary(self._room.parts, "epoch")

    def pages(self) -> Iterator[tuple[Texts, np.ndarray]]:
        """All the labels in the order of their final numbers, with their counts."""
        if not self._spilled:
            return label_pages(self.epoch)
        if self._ends[-1] < self._pages:
            self._end_epoch()
        return self._spilled.pages(LABELS_A_PAGE)

    def renumberings(self) -> Iterator[tuple[int, I32]]:
        """The pages of records whose numbers were not final, each with the final one for each of its epoch's."""
        for epoch, numbers in self._spilled.final_numbers() if self._spilled else ():
            for page in range(self._renumbered, self._ends[epoch + 1]):
                self._room.watch("numbering labels in", page, "pages", page / self._pages)
                yield page, numbers
                self._renumbered += 1
                self._room.parts.pause()
