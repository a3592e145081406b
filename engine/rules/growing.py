"""All the rules of some itemsets or sequences."""

import threading
from collections.abc import Callable, Iterator

import numpy as np

from vatmine.errors import InputError
from vatmine.rules.ratios import Ratio
from vatmine.vat.bulk.family.batches import Patterns, room_for
from vatmine.vat.bulk.family.codes import paired, part_of, room_for_codes, take_codes
from vatmine.vat.bulk.family.rules import Source, Table, grow_rules, table_for
from vatmine.vat.jit import I64, U8, prepare
from vatmine.vat.patterns import Codes
from vatmine.vat.texts import starts_of

Fetch = Callable[[Codes], I64]
Prune = Callable[[Patterns], Patterns]
STEP_WORDS = 1 << 18  # the most that the children of one step take, unless one itemset needs more
LONGEST = 1000  # labels in an itemset


def _all(rules: Patterns) -> Patterns:
    return rules


class Grower:
    """Safe on threads. `fetch` gives the counts that `known` lacks."""

    def __init__(self, known: Table, fetch: Fetch, wishes: U8, confidence: Ratio, deepest: int, longest: int) -> None:
        if longest > LONGEST:
            raise InputError(f"rules come from itemsets of at most {LONGEST:,} labels; give --max-size or --minimal")
        prepare([grow_rules])
        self._known, self._fetch, self._wishes, self._confidence = known, fetch, wishes, confidence
        self._deepest, self._words = deepest, max(STEP_WORDS, (longest + 2) ** 2)
        self._local = threading.local()

    def _source(self) -> Source:
        """This thread's, with room for all that a step may want: two itemsets a child, of three words or more."""
        source: Source | None = getattr(self._local, "source", None)
        most = self._words * 2 // 3
        if source is None or source.memo.used[1] > most or source.memo.used[0] > 4 * self._words:
            wanted, places = room_for_codes(most, self._words), np.empty(most, np.int64)
            memo = table_for(2 * most, 4 * self._words)
            source = self._local.source = Source(self._known, memo, wanted, places, np.zeros(1, np.int64))
        return source

    def _children(self, rules: Patterns, words: int) -> Patterns:
        source, out = self._source(), room_for(len(rules.codes.words), words, 2)
        while True:
            source.asked[0] = 0
            number = grow_rules(rules, source, self._wishes, *self._confidence, out)
            if not (asked := int(source.asked[0])):
                return out.part(0, number)
            self._local.source = None  # if the fetch fails, the memo is left with counts that are not known
            source.memo.words[source.places[:asked]] = self._fetch(part_of(source.wanted, 0, asked))
            self._local.source = source

    def rules(self, parents: Patterns, prune: Prune = _all, depth: int = 1) -> Iterator[Patterns]:
        """Depth first by batches, so that one batch a level is held. Only the rules that `prune` leaves grow on."""
        lengths = np.diff(parents.codes.starts)
        words, first = starts_of(lengths * (lengths + 1)), 0
        while first < parents.number:
            last = int(np.searchsorted(words, words[first] + self._words, "right")) - 1
            children = self._children(parents.part(first, last), int(words[last] - words[first]))
            if children.number:
                yield children
                if depth < self._deepest:
                    yield from self.rules(prune(children), prune, depth + 1)
            first = last


def cuts_of(batch: Patterns) -> Iterator[tuple[Codes, Codes, I64]]:
    """Prefixes, rests and whose they are. A code is cut wherever one label follows another directly."""
    starts, words = batch.codes
    opens = np.flatnonzero((words[1:] >= 0) & (words[:-1] >= 0)) + 1
    cuts, step = opens[~np.isin(opens, starts)], max(1, STEP_WORDS // int(np.diff(starts).max()))
    for first in range(0, len(cuts), step):
        places = cuts[first : first + step]
        owners, thirds = np.searchsorted(starts, places) - 1, 3 * np.arange(len(places))
        pieces = Codes(np.column_stack([starts[owners], places, starts[owners + 1]]).ravel(), words)
        yield take_codes(pieces, thirds), take_codes(pieces, thirds + 1), owners


def sequence_rules(batch: Patterns, fetch: Fetch, confidence: Ratio) -> Iterator[Patterns]:
    for left, right, owners in cuts_of(batch):
        antecedents = fetch(left)
        kept = np.flatnonzero(confidence.met(batch.counts[owners], antecedents))
        left, right, owners = take_codes(left, kept), take_codes(right, kept), owners[kept]
        extra = np.column_stack([antecedents[kept], fetch(right)]).ravel()
        yield Patterns(paired(left, right), batch.sizes[owners], batch.counts[owners], extra)
