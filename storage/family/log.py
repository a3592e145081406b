"""A family on disk: an unordered log of pages of entries, each with a small header (docs/format.md).

Pages are numbered from 0 and never change. They belong to the family once a manifest holds a `state` that counts them.
"""

import json
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from vatmine.storage.base import Storage
from vatmine.vat.bulk.family.batches import Patterns, batches_of, block_entries, block_of, entries_of
from vatmine.vat.bulk.family.entries import BITMAP_BITS, UNBOUNDED, Cursor, Window, cursor_of, survey
from vatmine.vat.jit import I64
from vatmine.vat.search.blocks import Block, Totals

__all__ = ["BlockLog", "Header", "Patterns", "Window", "add_totals", "block_entries", "block_of"]

PAGE_BYTES = 1 << 20


def add_totals(totals: Totals, more: Totals) -> None:
    totals.by_size.update(more.by_size)
    totals.support_sum += more.support_sum


@dataclass
class Header:
    """What a query needs in order to skip a page, or to count it unread."""

    totals: Totals = field(default_factory=Totals)
    lowest: int = UNBOUNDED  # count
    highest: int = 0
    longest: int = 0  # words in a code
    entries: int = 0
    labels: int = 0  # bit `label % BITMAP_BITS` is set for each label in the page

    def add(self, other: "Header") -> None:
        add_totals(self.totals, other.totals)
        self.lowest, self.highest = min(self.lowest, other.lowest), max(self.highest, other.highest)
        self.longest = max(self.longest, other.longest)
        self.entries += other.entries
        self.labels |= other.labels

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"totals": self.totals.to_json(), "labels": f"{self.labels:x}"}

    @classmethod
    def from_json(cls, state: dict[str, Any]) -> "Header":
        fields: dict[str, Any] = {"totals": Totals.from_json(state["totals"]), "labels": int(state["labels"], 16)}
        return cls(**state | fields)

    def meets(self, window: Window) -> bool:
        """Whether the page may hold a pattern in the window."""
        largest = min(window.max_size, window.last_size) if self.highest == window.min_count else window.max_size
        return (
            window.min_count <= self.highest
            and self.lowest <= window.max_count
            and any(window.min_size <= size <= largest for size in self.totals.by_size)
            and all(self.labels >> label % BITMAP_BITS & 1 for label in window.required.tolist())
        )

    def within(self, window: Window) -> bool:
        """Whether the window certainly holds every pattern of the page."""
        return (
            window.min_count + (window.last_size < UNBOUNDED) <= self.lowest
            and self.highest <= window.max_count
            and all(window.min_size <= size <= window.max_size for size in self.totals.by_size)
            and not (len(window.required) or len(window.allowed))
        )


class BlockLog:
    """The patterns from `min_size` to `max_size` of the blocks appended. Its keys start with `prefix`."""

    def __init__(
        self,
        storage: Storage,
        prefix: str,
        is_set: bool,
        min_size: int = 1,
        max_size: int = UNBOUNDED,
        columns: Sequence[str] = (),
        state: dict[str, Any] | None = None,
    ) -> None:
        self.storage, self.prefix, self.columns = storage, prefix, tuple(columns)
        self.window = Window(is_set, max(1, min_size), max_size)
        self.header = Header.from_json(state["header"]) if state else Header()  # of the whole log
        self.pages: int = state["pages"] if state else 0
        self.nbytes: int = state["bytes"] if state else 0
        self._open, self._open_header = bytearray(), Header()
        self._lock = threading.RLock()

    @property
    def totals(self) -> Totals:
        return self.header.totals

    def _header_of(self, block: Block) -> Header:
        totals, bitmap, facts = Totals(), np.zeros(BITMAP_BITS // 8, np.uint8), np.array([UNBOUNDED, 0, 0, 0])
        totals.add(block.tallies, self.window.min_size, self.window.max_size)
        if block.data:
            survey(cursor_of(block.data, len(self.columns)), self.window.is_set, bitmap, facts)
        lowest, highest, longest, entries = facts.tolist()
        return Header(totals, lowest, highest, longest, entries, int.from_bytes(bitmap.tobytes(), "little"))

    def append(self, block: Block) -> None:
        """From any thread. Blocks can be joined end to end, because the first entry of each shares nothing."""
        header = self._header_of(block)
        with self._lock:
            if len(self._open) + len(block.data) > PAGE_BYTES:
                self.flush()
            self._open += block.data
            self._open_header.add(header)
            self.header.add(header)

    def add(self, patterns: Patterns) -> None:
        if patterns.number:
            self.append(block_of(patterns))

    def flush(self) -> None:
        with self._lock:
            if self._open:
                self.storage.put(self._key("blocks", self.pages), bytes(self._open))
                self.storage.put(self._key("headers", self.pages), json.dumps(self._open_header.to_json()).encode())
                self.pages, self.nbytes = self.pages + 1, self.nbytes + len(self._open)
                self._open, self._open_header = bytearray(), Header()

    def state(self) -> dict[str, Any]:
        """What reopens the log as it is now, once the storage has been committed."""
        with self._lock:
            self.flush()
            return {"pages": self.pages, "bytes": self.nbytes, "header": self.header.to_json()}

    def _key(self, part: str, page: int) -> str:
        return f"{self.prefix}{part}/{page}"

    def keys(self) -> Iterator[str]:
        return (self._key(part, page) for page in range(self.pages) for part in ("blocks", "headers"))

    def discard_uncommitted(self) -> None:
        """Delete the pages that a killed process wrote after the state that this log was opened with."""
        for part in ("blocks", "headers"):
            keys = self.storage.keys(f"{self.prefix}{part}/")
            self.storage.delete([key for key in keys if int(key.rpartition("/")[2]) >= self.pages])

    def delete(self) -> None:
        """Leave the log empty."""
        with self._lock:
            self.header, self.pages, self.nbytes = Header(), 0, 0
            self._open, self._open_header = bytearray(), Header()
            self.discard_uncommitted()

    def headers(self, first: int = 0) -> Iterator[tuple[int, Header]]:
        self.flush()
        for page in range(first, self.pages):
            yield page, Header.from_json(json.loads(bytes(self.storage.get(self._key("headers", page)))))

    def cursor(self, page: int, header: Header) -> Cursor:
        return cursor_of(self.storage.get(self._key("blocks", page)), len(self.columns), header.longest)

    def cursors(self, window: Window) -> Iterator[Cursor]:
        return (self.cursor(page, header) for page, header in self.headers() if header.meets(window))

    def batches(self, window: Window | None = None) -> Iterator[Patterns]:
        """The patterns, unfolded. A window given here must lie within the log's own."""
        window = window or self.window
        for cursor in self.cursors(window):
            yield from batches_of(cursor, window)

    def entries(self, window: Window | None = None) -> Iterator[I64]:
        """Rows of (count, size, folded), one an entry."""
        window = window or self.window
        for cursor in self.cursors(window):
            yield from entries_of(cursor, window)
