"""How many patterns lie under some frontier entries, from a random sample of the search tree.

This is Knuth's estimator (1975) with many walkers, as in stochastic enumeration (Rubinstein 2013). At each depth it
keeps a few of the members in hand, each with a known chance, and divides that member's weight by the chance. So the
estimate is unbiased whatever the chances are; a good guess at the size of each subtree only makes it steadier.
It sees IDs and counts, and knows no kind.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal

import numpy as np

from vatmine.storage.search.db import SearchDB
from vatmine.storage.search.tables import IDs
from vatmine.vat.search.blocks import Block, Totals

POWERS = np.array([0.5, 1, 2, 4, 8, 32])  # at which Chernoff's bound is tried
TRUSTS = (0.0, 0.3, 0.6, 1.0)  # the guess is raised to each of these powers, and each gets a part of the sample
ATTEMPT_WORDS = 4_000_000  # a subtree is counted exactly if its nodes times the words of its top class are fewer
FEWEST_STEPS, MOST_STEPS = 8, 4000


@dataclass
class Amount:
    """Some patterns, perhaps more than a float can count."""

    patterns: Decimal = Decimal(0)
    labels: Decimal = Decimal(0)  # the sum of their sizes
    entries: Decimal = Decimal(0)  # that the search reports; one with folded labels stands for many patterns

    @classmethod
    def of(cls, totals: Totals, entries: int) -> "Amount":
        labels = sum(size * number for size, number in totals.by_size.items())
        return cls(Decimal(totals.patterns), Decimal(labels), Decimal(entries))

    def plus(self, other: "Amount", weight: Decimal = Decimal(1)) -> "Amount":
        return Amount(
            self.patterns + weight * other.patterns,
            self.labels + weight * other.labels,
            self.entries + weight * other.entries,
        )


def longest_of(block: Block) -> tuple[int, int]:
    """The size and count of its largest pattern."""
    rows = block.tallies.tolist()
    return max(((size + folded, counts // entries) for size, folded, entries, counts in rows), default=(0, 0))


@dataclass
class Probe:
    """One walk from the frontier to the leaves, with `width` members a depth."""

    width: int
    total: Amount = field(default_factory=Amount)
    longest: tuple[int, int] = (0, 0)  # the size and count of the largest pattern met
    typical: Block | None = None  # the block that stands for the most patterns
    _stands_for: Decimal = field(default_factory=Decimal)

    def add(self, block: Block, weight: Decimal, min_size: int, max_size: int) -> None:
        totals = Totals()
        totals.add(block.tallies, min_size, max_size)
        if not totals.patterns:
            return
        self.total = self.total.plus(Amount.of(totals, int(block.tallies[:, 2].sum())), weight)
        self.longest = max(self.longest, longest_of(block))
        if weight * totals.patterns > self._stands_for:
            self.typical, self._stands_for = block, weight * totals.patterns


def walk(db: SearchDB, entries: list[IDs], probe: Probe, chance: np.random.Generator) -> Iterator[None]:
    """Fill the probe, and retire the entries. It yields after each node."""
    levels: dict[int, list[tuple[IDs, float]]] = defaultdict(list)  # entries with the logarithms of their weights
    for ids in entries:
        levels[db.depth(ids)].append((ids, 0.0))
    while levels:
        level = levels.pop(min(levels))
        chosen = [(db.member(ids, member), weight) for ids, member, weight in _sample(db, level, probe.width, chance)]
        db.tables.retire(ids for ids, _ in level)
        for ids, weight in chosen:
            goal = db.workspace().goal
            step = db.glance(ids, _steps)
            for block in step.blocks:
                probe.add(block, Decimal(weight).exp(), goal.min_size, goal.max_size)
            for child in step.released:
                levels[db.depth(child)].append((child, weight))
            db.tables.retire([ids])
            yield


def _steps(words: int) -> int:
    steps = min(MOST_STEPS, ATTEMPT_WORDS // max(1, words))
    return steps if steps >= FEWEST_STEPS else 0


def _guesses(db: SearchDB, ids: IDs) -> np.ndarray:
    """For each member, the logarithm of a bound on its frequent extensions, were its siblings independent."""
    table, least = db.tables[ids.table], db.workspace().goal.floor
    counts = np.maximum(table.outline.counts, 1)
    spread = np.log1p(np.minimum(1, counts / table.records) ** POWERS[:, None]).sum(axis=1)
    slack = np.log(np.maximum(counts[ids.first : ids.last], least) / least)
    return np.asarray((spread[:, None] + POWERS[:, None] * slack).min(axis=0))


def _chances(weights: np.ndarray, guesses: np.ndarray, width: int) -> np.ndarray:
    """They add up to `width`, and none is above 1. The arguments are logarithms."""
    scores = np.zeros(len(weights))
    for trust in TRUSTS:
        sizes = weights + trust * guesses
        shares = np.exp(np.maximum(sizes - sizes.max(), -60))
        scores += shares / shares.sum()
    falling = np.sort(scores)[::-1]
    rests = np.cumsum(falling[::-1])[::-1]
    scales = (width - np.arange(width)) / rests[:width]  # if so many of the first are certain
    scale = scales[np.argmax(falling[:width] * scales <= 1 + 1e-9)]
    return np.asarray(np.minimum(1, scores * scale))


def _sample(
    db: SearchDB, level: list[tuple[IDs, float]], width: int, chance: np.random.Generator
) -> Iterator[tuple[IDs, int, float]]:
    """Systematic sampling, which spreads the choice over the entries and over the places in each."""
    lengths = [ids.last - ids.first for ids, _ in level]
    weights, ends = np.repeat([weight for _, weight in level], lengths), np.cumsum(lengths)
    chances = np.ones(len(weights))
    if len(weights) > width:
        chances = _chances(weights, np.concatenate([_guesses(db, ids) for ids, _ in level]), width)
    passed = np.floor(np.cumsum(chances) + chance.random())
    for place in np.flatnonzero(np.diff(passed, prepend=0)).tolist():
        entry = int(np.searchsorted(ends, place, "right"))
        ids = level[entry][0]
        yield ids, ids.last - int(ends[entry] - place), float(weights[place] - np.log(chances[place]))
