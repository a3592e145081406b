"""The maximal patterns among candidates that include them all: those that are part of no other.

Sizes are judged from the largest down. The candidates of one size are held a **load** at a time, and the larger
patterns that have proved maximal are read past each.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from vatmine.family.hash_join import HELD_BYTES, MOST_BYTES, SHARE
from vatmine.family.listing import Listing
from vatmine.family.scan import Scan
from vatmine.run.run import Run
from vatmine.storage.family.log import BlockLog
from vatmine.storage.parts import WHOLE, Parts
from vatmine.storage.threads import in_order
from vatmine.vat.bulk.family.batches import Patterns
from vatmine.vat.bulk.family.kernels import prepare_reading
from vatmine.vat.bulk.family.trie import NODE_BYTES, Trie, add_codes, most_nodes, strike
from vatmine.vat.jit import prepare


def _loads(batches: Iterator[Patterns], memory: int, trie: type[Trie]) -> Iterator[tuple[list[Patterns], int]]:
    """Each with a bound on the nodes of its trie. It is emptied when the next is asked for."""
    load: list[Patterns] = []
    nodes = held = 0
    for batch in batches:
        load.append(batch.take(np.arange(batch.number)))  # without the room that it was read into
        nodes += most_nodes(trie.held(batch.codes))
        held += HELD_BYTES * batch.number + batch.codes.words.nbytes + batch.extra.nbytes
        if held + NODE_BYTES * nodes > memory:
            yield load, nodes
            load.clear()
            nodes = held = 0
    if load:
        yield load, nodes


def _judge(run: Run, load: list[Patterns], trie: Trie, into: BlockLog, poll: Callable[[], None]) -> None:
    leaves = [trie.add(trie.held(batch.codes)) for batch in load]
    larger = into.batches(into.window._replace(min_size=int(load[0].sizes[0]) + 1))
    for _ in in_order(trie.strike_parts_of, (batch.codes for batch in larger), run.budget.threads, trie.stop):
        poll()
    for batch, own in zip(load, leaves, strict=True):
        into.add(batch.take(~trie.is_struck(own)))


def keep_uncontained(candidates: Listing[Any], into: BlockLog, poll: Callable[[], None], parts: Parts = WHOLE) -> None:
    """`poll` is called often, and may raise."""
    prepare_reading()
    prepare([most_nodes, add_codes, strike])
    run, log = candidates.run, candidates.log
    memory, trie = min(int(run.budget.work * SHARE), MOST_BYTES), run.kind.trie()
    sizes: list[int] = parts.resumed("sizes left", lambda: sizes)
    if sizes is None:
        sizes = sorted(log.totals.by_size)
    while sizes:
        scan = Scan(log, candidates.view.sizes(sizes[-1], sizes[-1]), parts, "candidates")
        for load, nodes in _loads(scan.batches(), memory, trie):
            _judge(run, load, trie(nodes, len(run.alphabet)), into, poll)
            parts.pause()
            poll()
        sizes.pop()
