"""How many patterns lie under some frontier entries, from a random sample of the search tree.

This is Knuth's estimator (1975) with many walkers, as in stochastic enumeration (Rubinstein 2013). At each depth it
keeps a few parts of the classes in hand, each with a known chance, and divides that part's weight by the chance.
A part that fits an arena is searched there to its leaves, thinned in the same way by compiled code.
"""

import math
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal

from vatmine.search.sampling import Sampler
from vatmine.storage.metatable import MetaTable
from vatmine.storage.search.tables import IDs
from vatmine.vat import thinning
from vatmine.vat.jit import F64
from vatmine.vat.search.blocks import Block, Totals
from vatmine.vat.search.workspace import Goal

FEWEST_PARTS, NARROWEST_THINNED = 3, 1.5
ROOT_WIDENING = 3  # of the first level, where counts say least about what lies below


@dataclass(frozen=True)
class Amount:
    """Some patterns, perhaps more than a float can count."""

    patterns: Decimal = Decimal(0)
    labels: Decimal = Decimal(0)  # the sum of their sizes
    entries: Decimal = Decimal(0)  # that the search reports; one with folded labels stands for many patterns
    effort: Decimal = Decimal(0)  # the sum of the entries' counts, with which the time to find them grows
    seconds: Decimal = Decimal(0)  # that one thread takes to count them, if a probe has timed that

    @classmethod
    def of(cls, totals: Totals, entries: int, effort: int = 0) -> "Amount":
        labels = sum(size * number for size, number in list(totals.by_size.items()))  # others may add
        return cls(Decimal(totals.patterns), Decimal(labels), Decimal(entries), Decimal(effort))

    @classmethod
    def in_block(cls, block: Block, goal: Goal) -> "Amount":
        totals = Totals()
        totals.add(block.tallies, goal.min_size, goal.max_size)
        return cls.of(totals, *block.tallies[:, 2:].sum(axis=0).tolist())

    @classmethod
    def thinned(cls, figures: F64, seconds: float) -> "Amount":
        """What a thinned search that took so long has found with a weight."""
        slowdown = figures[thinning.WEIGHTED_TICKS] / max(1.0, figures[thinning.TICKS])
        return cls(*map(Decimal, [*figures[thinning.PATTERNS : thinning.EFFORT + 1], seconds * slowdown]))

    def plus(self, other: "Amount", weight: Decimal = Decimal(1)) -> "Amount":
        return Amount(
            self.patterns + weight * other.patterns,
            self.labels + weight * other.labels,
            self.entries + weight * other.entries,
            self.effort + weight * other.effort,
            self.seconds + weight * other.seconds,
        )


def longest_of(block: Block) -> tuple[int, int]:
    """The size and count of its largest pattern."""
    rows = block.tallies.tolist()
    return max(((size + folded, counts // entries) for size, folded, entries, counts in rows), default=(0, 0))


@dataclass
class _Node:
    """A part of a class that a probe has followed."""

    parent: "_Node | None"
    chance: float  # that it was chosen, given that its parent was
    weight: float  # the logarithm of the number of parts that it stands for
    patterns: Decimal = Decimal(0)  # that it stands for, and at the end also those below it


class _Scans:
    """Times the scans for one part. In a search they serve many, so it is charged by its share of the records."""

    def __init__(self, table: MetaTable, ids: IDs) -> None:
        self._holders = int(table.outline.counts[ids.first : ids.last].sum())
        self._table, self._seconds, self._since = table, 0.0, time.perf_counter()

    def _charge(self, share: float, but_for: float = 0) -> None:
        now = time.perf_counter()
        self._seconds += (now - self._since - but_for) * min(1.0, share)
        self._since = now

    def end_projection(self) -> None:
        table = self._table
        share_of_class = self._holders / int(table.outline.counts[: table.outline.active].sum())
        self._charge(share_of_class * table.records / max(1, (table.parent or table).records))

    def end(self, but_for: float = 0) -> Amount:
        self._charge(self._holders / max(1, self._table.records), but_for)
        return Amount(seconds=Decimal(self._seconds))


@dataclass
class Probe:
    """One walk from the frontier to the leaves, with `width` members a depth in up to `most_parts` parts.

    A part costs far more than a member of a thinned search, so the parts grow only as the root of the width.
    """

    width: int
    most_parts: int
    total: Amount = field(default_factory=Amount)
    variance: Decimal = Decimal(0)  # of the number of patterns, as the walk itself shows it
    is_exact: bool = True  # it has left nothing out
    longest: tuple[int, int] = (0, 0)  # the size and count of the largest pattern met
    typical: Block | None = None  # the block that stands for the most patterns
    _stands_for: Decimal = Decimal(0)
    _unthinned: range = range(0)  # the depths below a thinned search that failed, where others would too

    def walk(self, sampler: Sampler, entries: list[IDs]) -> Iterator[bool]:
        """Add what lies under the entries, and retire them. It yields True after each node, and may then wait."""
        db, nodes = sampler.db, [_Node(None, 1.0, 0.0)]
        levels: dict[int, list[tuple[IDs, _Node]]] = defaultdict(list)
        for ids in entries:
            levels[db.depth(ids)].append((ids, nodes[0]))
        while levels:
            followed = self._followed(sampler, levels.pop(min(levels)))
            for ids, node in followed:
                for child in self._visit(sampler, ids, node, max(NARROWEST_THINNED, self.width / len(followed))):
                    levels[db.depth(child)].append((child, node))
                db.tables.retire([ids])
                nodes.append(node)
                yield True
        self._add_variance(nodes)

    def _followed(self, sampler: Sampler, level: list[tuple[IDs, _Node]]) -> list[tuple[IDs, _Node]]:
        db, entries, followed = sampler.db, [ids for ids, _ in level], []
        parts = min(math.isqrt(FEWEST_PARTS * self.width), self.most_parts)
        parts *= 1 if db.depth(entries[0]) else ROOT_WIDENING
        for choice in sampler.choose(entries, [node.weight for _, node in level], parts):
            ids, parent = level[choice.entry]
            node = _Node(parent, choice.chance, parent.weight - math.log(choice.chance))
            followed.append((db.part(ids, choice.first, choice.last), node))
        members = sum(ids.last - ids.first for ids in entries)
        self.is_exact &= members == sum(ids.last - ids.first for ids, _ in followed)
        db.tables.retire(entries)
        return followed

    def _visit(self, sampler: Sampler, ids: IDs, node: _Node, width: float) -> list[IDs]:
        """Returns the entries that are left below it."""
        db = sampler.db
        scans = _Scans(db.tables[ids.table], ids)
        fits = db.fits(ids)
        scans.end_projection()
        if not fits or db.depth(ids) in self._unthinned:
            step = db.glance(ids, storing=not self.typical)
            self._add(step.blocks, scans.end(), node, db.workspace().goal)
            return step.released
        figures = sampler.figures(width)
        if not (found := db.thin(ids, figures)):
            self._unthinned = range(db.depth(ids) + 1, 2 * db.depth(ids) + 1)
            return [db.part(ids._replace(large=True), ids.first, ids.last)]
        blocks, seconds = found
        self._add(blocks, scans.end(but_for=seconds).plus(Amount.thinned(figures, seconds)), node, db.workspace().goal)
        self.variance += Decimal(figures[thinning.VARIANCE]) * Decimal(2 * node.weight).exp()
        self.longest = max(self.longest, (int(figures[thinning.LONGEST]), int(figures[thinning.ITS_COUNT])))
        self.is_exact &= not figures[thinning.SKIPPED]
        return []

    def _add(self, blocks: list[Block], amount: Amount, node: _Node, goal: Goal) -> None:
        """The patterns that the blocks tally, and this amount beside them."""
        for block in blocks:
            amount = amount.plus(Amount.in_block(block, goal))
            self.longest = max(self.longest, longest_of(block))
        weight = Decimal(node.weight).exp()
        self.total = self.total.plus(amount, weight)
        stands_for = weight * amount.patterns
        node.patterns += stands_for
        if stands_for > self._stands_for and (stored := next((block for block in blocks if block.data), None)):
            self.typical, self._stands_for = stored, stands_for

    def _add_variance(self, nodes: list[_Node]) -> None:
        """Horvitz and Thompson's, for a sample in stages. A node comes after its parent."""
        for node in reversed(nodes):
            self.variance += Decimal(1 - node.chance) * node.patterns**2
            if node.parent:
                node.parent.patterns += node.patterns
