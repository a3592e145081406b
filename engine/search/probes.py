"""How many patterns lie under some frontier entries, from a random sample of the search tree.

This is Knuth's estimator (1975) with many walkers, as in stochastic enumeration (Rubinstein 2013). At each depth it
keeps a few parts of the classes in hand, each with a known chance, and divides that part's weight by the chance.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal

from vatmine.search.sampling import Choice, Sampler
from vatmine.storage.search.tables import IDs
from vatmine.vat.search.blocks import Block, Totals
from vatmine.vat.search.workspace import Goal

ATTEMPT_WORDS = 300_000  # a subtree is counted exactly if its nodes times the words of a VAT at its top are fewer
MOST_STEPS = 2000
ROOT_WIDENING = 3  # of the first level, where counts say least about what lies below


@dataclass(frozen=True)
class Amount:
    """Some patterns, perhaps more than a float can count."""

    patterns: Decimal = Decimal(0)
    labels: Decimal = Decimal(0)  # the sum of their sizes
    entries: Decimal = Decimal(0)  # that the search reports; one with folded labels stands for many patterns
    effort: Decimal = Decimal(0)  # the sum of the entries' counts, with which the time to find them grows

    @classmethod
    def of(cls, totals: Totals, entries: int, effort: int) -> "Amount":
        labels = sum(size * number for size, number in list(totals.by_size.items()))  # others may add
        return cls(Decimal(totals.patterns), Decimal(labels), Decimal(entries), Decimal(effort))

    @classmethod
    def in_block(cls, block: Block, goal: Goal) -> "Amount":
        totals = Totals()
        totals.add(block.tallies, goal.min_size, goal.max_size)
        return cls.of(totals, *block.tallies[:, 2:].sum(axis=0).tolist())

    def plus(self, other: "Amount", weight: Decimal = Decimal(1)) -> "Amount":
        return Amount(
            self.patterns + weight * other.patterns,
            self.labels + weight * other.labels,
            self.entries + weight * other.entries,
            self.effort + weight * other.effort,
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


@dataclass
class Probe:
    """One walk from the frontier to the leaves, with `width` parts a depth."""

    width: int
    total: Amount = field(default_factory=Amount)
    variance: Decimal = Decimal(0)  # of the number of patterns, as the walk itself shows it
    is_exact: bool = True  # it has left nothing out
    longest: tuple[int, int] = (0, 0)  # the size and count of the largest pattern met
    typical: Block | None = None  # the block that stands for the most patterns
    _stands_for: Decimal = Decimal(0)

    def walk(self, sampler: Sampler, entries: list[IDs]) -> Iterator[bool]:
        """Add what lies under the entries, and retire them. It yields True after each node, and may then wait."""
        db, nodes = sampler.db, [_Node(None, 1.0, 0.0)]
        levels: dict[int, list[tuple[IDs, _Node]]] = defaultdict(list)
        for ids in entries:
            levels[db.depth(ids)].append((ids, nodes[0]))
        while levels:
            for ids, choice, node in self._followed(sampler, levels.pop(min(levels))):
                step = db.glance(ids, _steps(choice), storing=not self.typical)
                for block in step.blocks:
                    self._add(block, node, db.workspace().goal)
                for child in step.released:
                    levels[db.depth(child)].append((child, node))
                db.tables.retire([ids])
                nodes.append(node)
                yield True
        self._add_variance(nodes)

    def _followed(self, sampler: Sampler, level: list[tuple[IDs, _Node]]) -> list[tuple[IDs, Choice, _Node]]:
        db, entries, followed = sampler.db, [ids for ids, _ in level], []
        width = self.width if db.depth(entries[0]) else self.width * ROOT_WIDENING
        for choice in sampler.choose(entries, [node.weight for _, node in level], width):
            ids, parent = level[choice.entry]
            node = _Node(parent, choice.chance, parent.weight - math.log(choice.chance))
            followed.append((db.part(ids, choice.first, choice.last), choice, node))
        members = sum(ids.last - ids.first for ids in entries)
        self.is_exact &= members == sum(ids.last - ids.first for ids, _, _ in followed)
        db.tables.retire(entries)
        return followed

    def _add(self, block: Block, node: _Node, goal: Goal) -> None:
        if not len(block.tallies):
            return
        amount, weight = Amount.in_block(block, goal), Decimal(node.weight).exp()
        self.total = self.total.plus(amount, weight)
        self.longest = max(self.longest, longest_of(block))
        stands_for = weight * amount.patterns
        node.patterns += stands_for
        if block.data and stands_for > self._stands_for:
            self.typical, self._stands_for = block, stands_for

    def _add_variance(self, nodes: list[_Node]) -> None:
        """Horvitz and Thompson's, for a sample in stages. A node comes after its parent."""
        for node in reversed(nodes):
            self.variance += Decimal(1 - node.chance) * node.patterns**2
            if node.parent:
                node.parent.patterns += node.patterns


def _steps(choice: Choice) -> int:
    """Those of an attempt to count all that is below. None if they would hardly get past the members themselves."""
    members = choice.last - choice.first
    steps = min(MOST_STEPS, int(ATTEMPT_WORDS * members / max(1.0, choice.words)))
    return steps if steps >= 4 * members else 0
