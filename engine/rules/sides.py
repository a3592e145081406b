"""The limits on a rule's two sides: which rules meet them, how many could, and which patterns they leave to search."""

import math
from collections import Counter

import numpy as np

from vatmine.errors import InputError
from vatmine.family.listing import label_numbers
from vatmine.family.patterns import PatternListing
from vatmine.options.rules import Demands
from vatmine.rules.growing import cuts_of
from vatmine.run.run import Run
from vatmine.vat.bulk.family.batches import Patterns
from vatmine.vat.bulk.family.codes import holding, sides
from vatmine.vat.bulk.family.entries import UNBOUNDED
from vatmine.vat.bulk.family.rules import FREE, MOVES, STAYS
from vatmine.vat.jit import I64, U8
from vatmine.vat.patterns import Codes
from vatmine.vat.records import NO_WORDS


def _count_where(codes: Codes, marks: np.ndarray) -> I64:
    """For each code, how many of its words are marked."""
    return np.diff(np.concatenate([[0], np.cumsum(marks)])[codes.starts])


class Sides:
    def __init__(self, run: Run, demands: Demands) -> None:
        self._demands, self._is_set = demands, run.kind.is_set
        if self._is_set and (both := set(demands.antecedent) & set(demands.consequent)):
            raise InputError(f"the label {both.pop()!r} is in both --antecedent and --consequent; leave it out of one")
        if demands.consequent_in and (stray := set(demands.consequent) - set(demands.consequent_in)):
            raise InputError(
                f"--consequent {stray.pop()!r} is not among --consequent-in; add it there, or leave it out"
            )
        left = label_numbers(run, demands.antecedent, "--antecedent")
        right = label_numbers(run, demands.consequent, "--consequent")
        self.can_be_met = left is not None and right is not None  # no label that is asked for is rare
        self._left, self._right = (NO_WORDS if side is None else np.unique(side) for side in (left, right))
        self._may_move = np.full(len(run.alphabet), not demands.consequent_in)
        for label in demands.consequent_in:
            if (number := label_numbers(run, (label,), "--consequent-in")) is not None:
                self._may_move[number] = True
        self._most_left, self.most_right = demands.max_antecedent or UNBOUNDED, demands.max_consequent or UNBOUNDED

    def patterns_of(self, family: PatternListing) -> PatternListing:
        """Those that may have a rule."""
        demands = self._demands
        family = family.containing(*demands.antecedent, *demands.consequent)
        return family.where(min_size=2, max_size=demands.largest_size(self._is_set), min_count=1)

    @property
    def wishes(self) -> U8:
        wishes = np.where(self._may_move, FREE, STAYS).astype(np.uint8)
        wishes[self._left], wishes[self._right] = STAYS, MOVES
        return wishes

    def _met_by(self, left: Codes, right: Codes) -> np.ndarray:
        marks: np.ndarray = holding(left, self._left) & holding(right, self._right)
        marks &= _count_where(left, left.words >= 0) <= self._most_left
        marks &= _count_where(right, right.words >= 0) <= self.most_right
        marks &= _count_where(right, (right.words >= 0) & ~self._may_move[right.words.clip(0)]) == 0
        return marks

    def meeting(self, rules: Patterns, were_grown: bool) -> Patterns:
        """Rules that were grown with the `wishes` can fail only by what has yet to move to the right."""
        demands = self._demands
        is_limited = demands.consequent or demands.max_antecedent
        if not is_limited and (
            were_grown or not (demands.antecedent or demands.max_consequent or demands.consequent_in)
        ):
            return rules
        return rules.take(self._met_by(*sides(rules.codes)))

    def _splits(self, size: int, movable: int) -> int:
        """The rules of an itemset that has so many labels that are free to go to either side."""
        least, most = max(1, size - self._most_left), min(size - 1, self.most_right)
        return sum(
            math.comb(movable, right - len(self._right)) for right in range(max(least, len(self._right)), most + 1)
        )

    def count_rules(self, patterns: PatternListing) -> int:
        """How many there are of `patterns_of` a family, whatever their measures."""
        batches = patterns.view.scan(patterns.log)
        if not self._is_set:
            return sum(int(self._met_by(left, right).sum()) for batch in batches for left, right, _ in cuts_of(batch))
        if not self._demands.consequent_in:
            bound = len(self._left) + len(self._right)
            return sum(number * self._splits(size, size - bound) for size, number in patterns.totals.by_size.items())
        is_free, shapes = self.wishes == FREE, Counter[tuple[int, int]]()
        for batch in batches:
            movable = _count_where(batch.codes, is_free[batch.codes.words])
            rows, numbers = np.unique(batch.sizes << 32 | movable, return_counts=True)
            shapes.update({divmod(row, 1 << 32): n for row, n in zip(rows.tolist(), numbers.tolist(), strict=True)})
        return sum(number * self._splits(*shape) for shape, number in shapes.items())
