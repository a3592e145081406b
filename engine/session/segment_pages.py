"""Cut a reader's batches so that each page holds one segment, and list the pages of each."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from vatmine.options.labels import order_key
from vatmine.readers.relabel import part_of
from vatmine.readers.tables.segments import taken_out
from vatmine.storage.parts import Parts
from vatmine.vat.records import Batch


def natural_order(name: bytes) -> tuple[Any, ...]:
    """Store 2 comes before store 10."""
    kind, value = order_key(name)
    if not kind:
        return kind, value
    parts = re.split(rb"(\d{1,18})", name)
    return kind, [int(part) if place % 2 else part for place, part in enumerate(parts)], name


def in_output_order(segments: dict[str, list[int]]) -> dict[str, list[int]]:
    """Their names are in hexadecimal."""
    return {name: segments[name] for name in sorted(segments, key=lambda name: natural_order(bytes.fromhex(name)))}


class SegmentPages:
    def __init__(self, names: list[bytes], parts: Parts) -> None:
        """The reader fills `names` before it gives a batch."""
        self._names, self._pages = names, defaultdict[int, list[int]](list)
        self._pages.update(parts.resumed("segment pages", lambda: list(self._pages.items())) or ())

    def cut(self, batches: Iterable[Batch]) -> Iterator[Batch]:
        page = sum(map(len, self._pages.values()))
        for batch in batches:
            assert batch.ids is not None
            numbers, ids = taken_out(batch.ids)
            batch, order = replace(batch, ids=ids), np.argsort(numbers, kind="stable")
            for chosen in np.split(order, np.flatnonzero(np.diff(numbers[order])) + 1):
                self._pages[int(numbers[chosen[0]])].append(page)
                page += 1
                yield batch if len(chosen) == len(order) else part_of(batch, chosen)

    def by_name(self) -> dict[str, list[int]]:
        """A name is in hexadecimal."""
        return in_output_order({self._names[number].hex(): pages for number, pages in self._pages.items()})
