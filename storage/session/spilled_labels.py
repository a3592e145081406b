"""Number labels that outgrow memory, by two external sorts.

A label has a *place* in each epoch that saw it, counted through all epochs. The first sort brings the places of a label
together, and labels are numbered as they come out of it. The second puts those numbers in order of place.
"""

from collections.abc import Callable, Iterator
from contextlib import ExitStack

import numpy as np

from vatmine.buffer.budget import MB
from vatmine.errors import InputError
from vatmine.storage.base import Storage
from vatmine.storage.parts import Parts
from vatmine.storage.sort import Sorter, rows_of
from vatmine.vat.bulk.hashes import hashes_of
from vatmine.vat.bulk.parse.pieces import mark_repeats
from vatmine.vat.jit import I32, I64
from vatmine.vat.texts import Texts, gather, starts_of

MOST_LABELS = (1 << 31) - 1
LARGEST_PAGE = 8 * MB  # of text; longer labels make pages with fewer
AT_A_TIME = MB  # bytes of rows
# A row of the first sort is a head, the label and a tail. The hash spares the sort a beginning that labels share.
HEAD = np.dtype([("hash", ">i8"), ("length", ">i4")])
TAIL = np.dtype([("place", ">i8"), ("count", ">i4")])
NUMBERED = np.dtype([("place", ">i8"), ("number", ">i4")])


def _between(data: np.ndarray, *offsets: I64) -> Texts:
    return gather(data, np.column_stack(offsets).ravel())


def _rows(labels: Texts, counts: I32, first_place: int) -> Texts:
    starts, text = labels.starts - labels.starts[0], labels.data[labels.starts[0] : labels.starts[-1]]
    heads, tails = np.empty(labels.number, HEAD), np.empty(labels.number, TAIL)
    heads["hash"], heads["length"] = hashes_of(labels), np.diff(starts)
    tails["place"], tails["count"] = first_place + np.arange(labels.number), counts
    head = len(text) + HEAD.itemsize * np.arange(labels.number)
    tail = len(text) + heads.nbytes + TAIL.itemsize * np.arange(labels.number)
    data = np.concatenate([text, heads.view(np.uint8), tails.view(np.uint8)])
    parts = _between(data, head, head + HEAD.itemsize, starts[:-1], starts[1:], tail, tail + TAIL.itemsize)
    return Texts(parts.starts[::3].copy(), parts.data)


class _OpenPage:
    """Labels that are numbered but not yet stored. The last stays, as its count may still grow."""

    def __init__(self, most: int) -> None:
        self._most, self._number = most, 0
        self._text = bytearray()
        self._lengths: list[I64] = []
        self._counts: list[I64] = []

    def add(self, labels: Texts, counts: I64, more_of_last: int) -> None:
        if more_of_last:
            self._counts[-1][-1] += more_of_last
        if labels.number:
            self._text += labels.data.data
            self._lengths.append(np.diff(labels.starts))
            self._counts.append(counts)
            self._number += labels.number

    def arrays(self) -> list[np.ndarray]:
        """As `add` takes them."""
        lengths, counts = (np.concatenate([np.zeros(0, np.int64), *each]) for each in (self._lengths, self._counts))
        return [starts_of(lengths), np.frombuffer(bytes(self._text), np.uint8), counts]

    def full_pages(self, is_last: bool = False) -> Iterator[tuple[Texts, I64]]:
        spare = 0 if is_last else 1
        while self._number > spare and (is_last or self._number > self._most or len(self._text) > LARGEST_PAGE):
            lengths, counts = np.concatenate(self._lengths), np.concatenate(self._counts)
            taken = min(self._most, self._number - spare)
            starts = starts_of(lengths[:taken])
            text, self._text = self._text, self._text[starts[-1] :]
            self._lengths, self._counts, self._number = [lengths[taken:]], [counts[taken:]], self._number - taken
            yield Texts(starts, np.frombuffer(text, np.uint8)), counts[:taken]


class SpilledLabels:
    """Each sort takes `memory`. The second starts when the last epoch has given up its own."""

    def __init__(
        self,
        scratch: Callable[[], Storage],
        memory: int,
        watch: Callable[[str, int, str, float | None], None],
        parts: Parts,
    ) -> None:
        self.sorters, self._watch, self._parts = ExitStack(), watch, parts
        self._by_label, self._by_place = (
            self.sorters.enter_context(Sorter(scratch, memory, poll=self._poll).take_part(parts, name))
            for name in ("by label", "by place")
        )
        self._sizes: list[int] = []  # of the epochs
        self._done = 0  # places
        self._numbered = self._epoch = 0  # the labels that have their final numbers, and the epoch that gets them next
        parts.attributes("spilled", self, "_sizes", "_done", "_numbered", "_epoch")

    def _poll(self) -> None:
        if self._by_label.is_read:
            self._watch("numbering", self._done, "labels", self._done / sum(self._sizes))

    def add_epoch(self, labels: Texts, counts: I32) -> None:
        first, before = 0, sum(self._sizes)
        while first < labels.number:
            fitting = int(np.searchsorted(labels.starts, labels.starts[first] + AT_A_TIME))
            end = min(fitting, first + AT_A_TIME // (HEAD.itemsize + TAIL.itemsize), labels.number)
            some = Texts(labels.starts[first : end + 1], labels.data)
            self._by_label.add(_rows(some, counts[first:end], before + first))
            first = end
        self._sizes.append(labels.number)

    def pages(self, most: int) -> Iterator[tuple[Texts, I64]]:
        """The distinct labels with their counts, up to `most` at a time."""
        page, parts, last = _OpenPage(most), self._parts, None
        if saved := parts.resumed("open page", lambda: parts.save(page.arrays())):
            starts, text, counts = parts.load(saved)
            page.add(Texts(starts, text), counts, 0)
            last = Texts(starts, text).at(len(counts) - 1) if len(counts) else None
        for rows in self._by_label.sorted(parts.pause):
            starts, ends = rows.starts[:-1], rows.starts[1:]
            labels = _between(rows.data, starts + HEAD.itemsize, ends - TAIL.itemsize)
            tails = _between(rows.data, ends - TAIL.itemsize, ends).data.view(TAIL)
            is_repeat = np.zeros(rows.number, bool)
            mark_repeats(labels, is_repeat.view(np.uint8))
            is_repeat[0], last = labels.at(0) == last, labels.at(rows.number - 1)
            ranks = np.cumsum(~is_repeat)  # 0 for the last label of the rows before
            counts = np.bincount(ranks, tails["count"]).astype(np.int64)
            page.add(labels.take(~is_repeat), counts[1:], int(counts[0]))
            self._note_numbers(tails["place"], self._numbered - 1 + ranks)
            self._numbered += int(ranks[-1])
            self._done += rows.number
            yield from page.full_pages()
            parts.pause()
        yield from page.full_pages(is_last=True)

    def _note_numbers(self, places: I64, numbers: I64) -> None:
        if numbers[-1] >= MOST_LABELS:
            raise InputError(f"the input has more than {MOST_LABELS:,} labels, which is the limit; mine it in parts")
        pairs = np.empty(len(places), NUMBERED)
        pairs["place"], pairs["number"] = places, numbers
        self._by_place.add(rows_of(pairs))

    def final_numbers(self) -> Iterator[tuple[int, I32]]:
        """Each epoch, with the final number of each of its labels."""
        parts = self._parts
        batches = (rows.data.view(NUMBERED)["number"].astype(np.int32) for rows in self._by_place.sorted(parts.pause))
        numbers = at_hand = np.zeros(0, np.int32)  # those of the epoch that is under way, and some that follow
        if saved := parts.resumed("final numbers", lambda: parts.save([numbers, at_hand])):
            numbers, at_hand = parts.load(saved)
        for size in self._sizes[self._epoch :]:
            gathered, filled = numbers if len(numbers) else np.empty(size, np.int32), len(numbers)
            while filled < size:
                at_hand = at_hand if len(at_hand) else next(batches)
                taken = min(len(at_hand), size - filled)
                gathered[filled : filled + taken], at_hand = at_hand[:taken], at_hand[taken:]
                filled += taken
            numbers = gathered
            yield self._epoch, numbers
            self._epoch, numbers = self._epoch + 1, np.zeros(0, np.int32)
