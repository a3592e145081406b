"""What the explorer's controls choose among the rows of a table, as a view of patterns or a test of rules."""

from dataclasses import dataclass
from fractions import Fraction
from functools import partial

import numpy as np

from vatmine.family.columns import Columns
from vatmine.family.view import Test, View
from vatmine.report.search import LabelFinder, Search
from vatmine.vat.bulk.family.batches import Patterns
from vatmine.vat.bulk.family.codes import sides
from vatmine.vat.bulk.family.entries import UNBOUNDED
from vatmine.vat.jit import I32, I64
from vatmine.vat.patterns import Codes
from vatmine.vat.records import Shape

NEVER = np.iinfo(np.int64).max


@dataclass(frozen=True)
class Choice:
    search: str = ""
    left: str = ""  # searches of one side of a rule
    right: str = ""
    min_count: int = 0
    min_size: int = 1
    max_size: int = UNBOUNDED
    min_confidence: Fraction = Fraction(0)
    by: str | None = None


def _holding(codes: Codes, terms: list[I32]) -> np.ndarray:
    marks = np.ones(codes.number, bool)
    for labels in terms:
        so_far = np.concatenate([[0], np.isin(codes.words, labels).cumsum()])
        marks &= np.diff(so_far[codes.starts]) > 0
    return marks


def _in_order(codes: Codes, times: I64, steps: list[list[I32]]) -> np.ndarray:
    """Each term takes its earliest label that is later than all those of the step before."""
    owners, reached = np.repeat(np.arange(codes.number), np.diff(codes.starts)), np.full(codes.number, -1)
    for step in steps:
        is_later = times > reached[owners]
        for labels in step:
            earliest = np.minimum.reduceat(
                np.where(is_later & np.isin(codes.words, labels), times, NEVER), codes.starts[:-1]
            )
            reached = np.maximum(reached, earliest)
    return np.asarray(reached < NEVER)


def _follows_arrows(columns: Columns, steps: list[list[I32]], batch: Patterns) -> np.ndarray:
    kind, codes = columns.run.kind, columns.wholes(batch)
    if kind.shapes[0] is not Shape.EDGES:
        records = kind.as_records(codes)
        codes = Codes(records.starts, records.labels)
        if len(records.times):
            return _in_order(codes, records.times - records.times.min(), steps)
    return _in_order(codes, np.arange(len(codes.words)), steps)


def has_order(columns: Columns) -> bool:
    kind = columns.run.kind
    return not kind.is_set and kind.shapes[0] not in (Shape.ITEMS, Shape.TREE, Shape.GRAPH)


class Chosen:
    """A choice, in the labels of one run."""

    def __init__(self, choice: Choice, finder: LabelFinder) -> None:
        self.choice = choice
        self._searches: list[Search] = [finder.search(text) for text in (choice.search, choice.left, choice.right)]
        self._terms = [term for search in self._searches for term in search.terms]
        self.remarks = [remark for search in self._searches for remark in search.remarks]

    def narrowed(self, view: View, columns: Columns) -> View:
        """The patterns that match, or whose rules may. It is the same view if nothing is chosen."""
        choice, steps = self.choice, self._searches[0].steps
        if choice.min_size > 1 or choice.max_size < UNBOUNDED:
            view = view.sizes(choice.min_size, choice.max_size)
        if choice.min_count:
            view = view.counts(choice.min_count)
        if not all(map(len, self._terms)):
            return view.nothing()
        if exact := [term for term in self._terms if len(term) == 1]:
            view = view.requiring(np.concatenate(exact))
        if vague := [term for term in self._terms if len(term) > 1]:
            view = view.testing(lambda batch: _holding(batch.codes, vague))
        if len(steps) > 1 and has_order(columns):
            view = view.testing(partial(_follows_arrows, columns, steps))
        return view

    def test_of_rules(self, columns: Columns) -> Test:
        choice, (search, left, right) = self.choice, self._searches
        on_left, on_right = left.terms, right.terms
        is_ordered = len(search.steps) > 1 and has_order(columns)
        if len(search.steps) > 1 and not is_ordered:
            on_left += search.steps[0]
            on_right += [term for step in search.steps[1:] for term in step]
        above, below = choice.min_confidence.as_integer_ratio()

        def test(batch: Patterns) -> np.ndarray:
            marks = (batch.counts >= choice.min_count) & _holding(batch.codes, search.terms)
            marks &= batch.counts * below >= columns.tables(batch)[1] * above
            if on_left or on_right:
                antecedents, consequents = sides(batch.codes)
                marks &= _holding(antecedents, on_left) & _holding(consequents, on_right)
            if is_ordered:
                marks &= _follows_arrows(columns, search.steps, batch)
            return np.asarray(marks)

        return test
