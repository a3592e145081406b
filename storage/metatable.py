"""The VATs of one equivalence class, and where they are kept."""

import threading
from array import array
from collections.abc import Iterator

import numpy as np

from vatmine.storage.placement import PagePlacement, Persistence
from vatmine.vat.jit import I32
from vatmine.vat.records import NO_WORDS
from vatmine.vat.search.classes import Class
from vatmine.vat.search.pages import cut_near

STEM_WORDS = 128  # at the least, in each part of a stem


class MetaTable:
    """The frequent extensions of one prefix, and the pages that hold their VATs.

    The pages are a cache: the DB builds them from the parent's when they are first needed.

    The codes along a path each repeat the one before, so a long code is kept in parts that descendants share: its
    *stem*. `outline` is the class with only the rest of the code, and so is quicker to ask for anything else.
    """

    def __init__(
        self, number: int, cls: Class, parent: "MetaTable | None", placement: PagePlacement, records: int
    ) -> None:
        self.number, self.parent, self.length = number, parent, len(cls.code)
        self.outline = cls
        self.inherited = 0  # words of the code that are in the parent's stem
        self._stem: tuple[I32, ...] = ()
        if self.length >= STEM_WORDS:
            self._share_code(parent._stem if parent else ())
        self.records = records  # the count of the prefix
        self.depth: int = parent.depth + 1 if parent else 0
        self.share: float = parent.share / parent.outline.active if parent else 1.0  # of the whole search, at a guess
        self.persistence = Persistence.VOLATILE  # the most durable that any of its pages has
        self.sizes, self._bundles, self._starts = array("q"), array("q"), array("q")  # of each page
        self.index: dict[tuple[int, ...], range] = {}  # the pages of each VAT that is held by itself
        self.built = self.building = False
        self.needs = 0  # frontier entries on this table, and needed children that have no pages of their own
        self.waiting: dict[int, MetaTable] = {}  # children whose pages are worth building in one scan
        self.scans = 0  # made for those so far
        self._placement = placement
        self._lock = threading.Lock()

    def _share_code(self, stem: tuple[I32, ...]) -> None:
        code, shared = self.outline.code, np.concatenate([NO_WORDS, *stem])
        if np.array_equal(shared, code[: len(shared)]):
            self._stem, self.inherited = stem, len(shared)
        rest = code[self.inherited :]
        if len(rest) >= STEM_WORDS:
            self._stem, rest = (*self._stem, rest.copy()), NO_WORDS
        self.outline = self.outline.with_code(rest)

    @property
    def cls(self) -> Class:
        return self.outline.with_code(*self._stem, self.outline.code) if self._stem else self.outline

    @property
    def words(self) -> int:
        return sum(self.sizes)

    def lineage(self) -> Iterator["MetaTable"]:
        """This table, its parent, and so on to the root."""
        table: MetaTable | None = self
        while table:
            yield table
            table = table.parent

    def adopt(self, bundle: int, persistence: Persistence, start: int, size: int) -> None:
        """Take a part of a bundle for the next page."""
        with self._lock:
            self._bundles.append(bundle)
            self._starts.append(start)
            self.sizes.append(size)
        if persistence is not Persistence.VOLATILE:
            self.persistence = persistence

    def append(self, page: np.ndarray) -> None:
        self.adopt(*self._placement.put(page), 0, len(page))

    def add(self, entries: I32, page_words: int) -> None:
        while len(entries):
            size = len(entries) if len(entries) <= page_words else cut_near(entries, page_words)
            self.append(entries[:size])
            entries = entries[size:]

    def pages(self, numbers: range | None = None) -> Iterator[np.ndarray]:
        for page in numbers or range(len(self.sizes)):
            yield self._placement.get(self._bundles[page])[self._starts[page] :][: self.sizes[page]]

    def groups(self, page_words: int) -> Iterator[range]:
        """Runs of pages that are worth handling as one."""
        first = words = 0
        for page, size in enumerate(self.sizes):
            if words and words + size > page_words:
                yield range(first, page)
                first, words = page, 0
            words += size
        if words:
            yield range(first, len(self.sizes))

    def runs(self, groups: Iterator[range]) -> Iterator[I32]:
        """Each run as one page. Its parts are copied one by one, as each would keep its whole bundle in memory."""
        for group in groups:
            run, at = np.empty(sum(self.sizes[group.start : group.stop]), np.int32), 0
            for page in self.pages(group):
                run[at : (at := at + len(page))] = page
            yield run

    def drop(self) -> None:
        self._placement.release(self._bundles.tolist())
        self.sizes, self._bundles, self._starts, self.built = array("q"), array("q"), array("q"), False
