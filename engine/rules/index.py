"""Ranked rules, indexed by antecedent, so that each distinct antecedent is matched once.

The index is cut into parts, best rules first. Those that outgrow its share of memory are buffered pages.
"""

import os
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from vatmine.buffer.budget import MB
from vatmine.run.run import Run
from vatmine.storage.arrays import pack, unpack
from vatmine.storage.sort import order
from vatmine.vat.bulk.family.batches import Patterns, concatenate, plain
from vatmine.vat.bulk.family.codes import find_leaders, sides, take_codes
from vatmine.vat.bulk.family.keys import keys_of
from vatmine.vat.jit import I32, I64
from vatmine.vat.patterns import Codes
from vatmine.vat.texts import ragged_take

LARGEST_PART = 64 * MB
HELD_SHARE = 0.25  # of the work memory


class Part(NamedTuple):
    rules: Patterns  # best first
    antecedents: Codes  # distinct, in order of code
    starts: I64  # antecedent i is that of the rules `members[starts[i]:starts[i + 1]]`, which ascend
    members: I64
    last_labels: I32  # of each rule's consequent
    rarest: I32  # ascending: the rarest label of antecedent `by_rarest[i]`
    by_rarest: I64

    def candidates(self, labels: np.ndarray) -> I64:
        """The antecedents whose rarest label is among these. A record with just these labels contains no other."""
        spans = np.column_stack([np.searchsorted(self.rarest, labels, side) for side in ("left", "right")]).ravel()
        return np.sort(self.by_rarest[ragged_take(spans, np.arange(0, len(spans), 2))[1]])

    def rules_of(self, antecedents: I64) -> Patterns:
        """Best first."""
        return self.rules.take(np.sort(self.members[ragged_take(self.starts, antecedents)[1]]))


def _rarest_labels(codes: Codes, counts: I64) -> I32:
    weights = np.where(codes.words >= 0, counts[codes.words.clip(0)] << 32 | codes.words, np.iinfo(np.int64).max)
    return np.minimum.reduceat(weights, codes.starts[:-1]).astype(np.int32)  # the lower half is the label


def _part_of(rules: Patterns, label_counts: I64) -> Part:
    left = sides(rules.codes)[0]
    members, leaders = order(keys_of(plain(left, 0, 0), by_code=True)), np.empty(rules.number, np.int64)
    find_leaders(take_codes(left, members), leaders)
    firsts = np.flatnonzero(leaders == np.arange(rules.number))
    antecedents = take_codes(left, members[firsts])
    rarest = _rarest_labels(antecedents, label_counts)
    by_rarest, last_labels = np.argsort(rarest), rules.codes.words[rules.codes.starts[1:] - 1]
    return Part(rules, antecedents, np.append(firsts, rules.number), members, last_labels, rarest[by_rarest], by_rarest)


def _arrays_of(part: Part) -> list[np.ndarray]:
    return [*part.rules.codes, *part.rules[1:], *part.antecedents, *part[2:]]


def _from_arrays(arrays: list[np.ndarray]) -> Part:
    rules = Patterns(Codes(*arrays[:2]), *arrays[2:5])
    return Part(rules, Codes(*arrays[5:7]), *arrays[7:])


def _gathered(batches: Iterable[Patterns], most: int) -> Iterator[Patterns]:
    """Batches of about this many bytes."""
    held: list[Patterns] = []
    size = 0
    for batch in batches:
        held.append(batch)
        size += sum(array.nbytes for array in (*batch.codes, *batch[1:]))
        if size >= most:
            yield concatenate(held)
            held, size = [], 0
    if held:
        yield concatenate(held)


class RuleIndex:
    """Safe on threads, each of which may hold one stored part."""

    def __init__(self, run: Run, ranked: Iterable[Patterns]) -> None:
        self._storage, self.rules = run.resources.buffered, 0
        self._held: list[Part] = []
        self._stored: list[str] = []
        room, progress = run.budget.work * HELD_SHARE, run.resources.progress
        try:
            for rules in _gathered(ranked, min(run.budget.work // 16 // run.budget.threads, LARGEST_PART)):
                part = _part_of(rules, run.alphabet.counts)
                self._types = [array.dtype for array in _arrays_of(part)]
                room -= sum(array.nbytes for array in _arrays_of(part))
                if room >= 0:
                    self._held.append(part)
                else:
                    self._stored.append(f"derived/{os.urandom(8).hex()}/index")
                    self._storage.put(self._stored[-1], pack(_arrays_of(part)))
                self.rules += rules.number
                run.resources.pace("indexing", self.rules, "rules")
        finally:
            progress.clear()

    def parts(self) -> Iterator[Part]:
        yield from self._held
        for key in self._stored:
            arrays = zip(unpack(self._storage.get(key)), self._types, strict=True)
            yield _from_arrays([array.astype(dtype) for array, dtype in arrays])
