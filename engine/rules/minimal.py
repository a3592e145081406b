"""The minimal rules (Zaki 2000; docs/rules.md). They are judged among all the rules at the run's threshold.

Where the itemsets may be too many to list, they come from the closed ones and their generators alone. Both are sorted
by count. A bounded part of the closed itemsets then serves as records, in which the matcher finds the generators
whose counts are near enough for the confidence.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from vatmine.errors import BudgetError, InputError
from vatmine.family.lookup import Encoded
from vatmine.family.patterns import PatternListing
from vatmine.family.readable import temporary_log
from vatmine.options.rules import Demands
from vatmine.rules.counts import ItemsetCounts
from vatmine.rules.measures import RuleColumns
from vatmine.rules.ratios import Ratio
from vatmine.storage.family.log import BlockLog
from vatmine.storage.matcher import Hits
from vatmine.vat.bulk.family.basis import Basis, Lattice, Links, minimal_rules
from vatmine.vat.bulk.family.batches import Patterns, packed, plain
from vatmine.vat.bulk.family.codes import (
    holding,
    holding_any,
    join_codes,
    paired,
    part_of,
    room_for_codes,
    sides,
    take_codes,
)
from vatmine.vat.bulk.family.entries import UNBOUNDED, Window
from vatmine.vat.patterns import Codes, codes_of
from vatmine.vat.records import Records
from vatmine.vat.search.blocks import Block
from vatmine.vat.texts import starts_of

RULE_WORDS = 1 << 18
FEW_ITEMSETS = 1 << 20  # so many are listed sooner than the closed ones of any size are found


def _is_handpicked(family: PatternListing) -> bool:
    return family.is_handpicked or not family.selected <= {"closed"}


def _has_size_limit(family: PatternListing) -> bool:
    return min(family.view.window.max_size, family.run.max_size) < family.run.data.facts.longest


def itemsets_of(family: PatternListing) -> PatternListing:
    """Closed itemsets stand for all the frequent ones, so a limit on sizes, or a taxonomy, applies to those."""
    run = family.run
    if not family.selected or _is_handpicked(family) or not (_has_size_limit(family) or run.taxonomy):
        return family
    largest = min(family.view.window.max_size, run.max_size)
    every = family.showing(run.remine(min_size=run.query.min_size, max_size=largest, include=run.query.include))
    every.view, every.selected = family.view.sizes(run.query.min_size, largest), frozenset()
    return every


def closures_of(family: PatternListing) -> PatternListing | None:
    """The closed itemsets whose minimal rules are wanted; None if it is better to test each rule of the family."""
    if family.run.taxonomy:
        return None
    if _is_handpicked(family):
        return family if family.selected & {"closed", "maximal"} else None
    if _has_size_limit(family) and family.total <= FEW_ITEMSETS:
        return None
    closed, window = family.of_all("closed"), family.view.window
    closed.view = (
        closed.view.counts(window.min_count, window.max_count).requiring(window.required).sizes(window.min_size)
    )
    return closed


def within_limits(family: PatternListing, rules: Patterns) -> Patterns:
    """The rules whose two sides together have the sizes and labels that the run and the family ask for."""
    run, window = family.run, family.view.window
    marks = (max(window.min_size, run.query.min_size) <= rules.sizes) & (
        rules.sizes <= min(window.max_size, run.max_size)
    )
    marks &= holding(rules.codes, np.union1d(window.required, run.required).astype(np.int32))
    if run.query.include_any:
        marks &= holding_any(rules.codes, run.wanted)
    if len(window.allowed):
        words = rules.codes.words
        marks &= np.logical_and.reduceat((words < 0) | (window.allowed[words.clip(0)] > 0), rules.codes.starts[:-1])
    return rules.take(marks)


def most_general(columns: RuleColumns, counts: ItemsetCounts, rules: Patterns) -> Patterns:
    """The rules from which no one label can go without a change of count or confidence. Then no two can either."""
    (left, right), marks = sides(rules.codes), np.ones(rules.number, bool)
    shorter, rows = columns.run.kind.parents(left)
    marks[rows[counts.of(shorter) == rules.table[rows, 0]]] = False
    shorter, rows = columns.run.kind.parents(right)
    marks[rows[counts.of(columns.joined(paired(take_codes(left, rows), shorter))) == rules.counts[rows]]] = False
    return rules.take(marks)


def _antecedents(family: PatternListing) -> BlockLog:
    """The generators; and the labels that every record holds, which stand in for the empty one."""
    run, log = family.run, temporary_log(family.run, is_set=True)
    universal = np.flatnonzero(run.alphabet.counts == run.records).astype(np.int32)
    log.add(plain(Codes(np.arange(len(universal) + 1), universal), 1, run.records))
    for batch in family.of_all("generators").sorted().batches():
        log.add(plain(batch.codes, batch.sizes, batch.counts))
    log.flush()
    return log


class MinimalRules:
    def __init__(self, family: PatternListing, demands: Demands) -> None:
        self._run, self._demands, self._db = family.run, demands, family.run.db
        self._generators = _antecedents(family)

    def _subsets(self, closed: Patterns, highest: int) -> Iterator[tuple[Patterns, Hits]]:
        window = Window(True, min_count=int(closed.counts.min()), max_count=highest)
        for batch in self._generators.batches(window):
            for hits in self._db.matcher.hits(batch.codes, Records(*closed.codes)):
                yield batch, hits

    def _lattice(self, closed: Patterns) -> Lattice | None:
        """None if the generators of these itemsets do not fit."""
        generators, owners = [codes_of([])], [np.zeros(0, np.int64)]
        room = self._run.budget.work // self._run.budget.threads // 8
        for batch, hits in self._subsets(closed, int(closed.counts.max())):
            own = batch.counts[hits.patterns] == closed.counts[hits.records]
            generators.append(take_codes(batch.codes, hits.patterns[own]))
            owners.append(hits.records[own])
            room -= generators[-1].words.nbytes + 16 * len(owners[-1])
            if room < 0:
                return None
        wholes = np.concatenate(owners)
        ordered = take_codes(join_codes(generators), np.argsort(wholes, kind="stable"))
        return Lattice(closed.codes, closed.counts, ordered, starts_of(np.bincount(wholes, minlength=closed.number)))

    def _rules(self, lattice: Lattice, links: Links) -> Iterator[Patterns]:
        marks, done, words = np.zeros(len(self._run.alphabet), np.uint8), np.zeros(2, np.int64), RULE_WORDS
        while done[0] < len(links.lefts):
            out, first, done[1] = (
                Basis(room_for_codes(words // 3, words), np.empty(words // 3, np.int64), done),
                done[0],
                0,
            )
            minimal_rules(lattice, links, marks, out)
            words *= 2 if done[0] == first else 1
            codes, served = part_of(out.rules, 0, done[1]), out.links[: done[1]]
            extra = np.column_stack([links.counts[links.lefts[served]], self._db.counts(sides(codes)[1], 1)])
            yield Patterns(codes, np.diff(codes.starts) - 1, lattice.counts[links.wholes[served]], extra.ravel())

    def rules(self, closed: Patterns) -> Iterator[Patterns]:
        """Those whose two sides together have one of these itemsets for their closure."""
        lattice, least = self._lattice(closed), self._demands.min_confidence
        if lattice is None:
            if closed.number == 1:
                raise BudgetError("one closed itemset has too many generators; raise --memory or the threshold")
            yield from self.rules(closed.part(0, closed.number // 2))
            yield from self.rules(closed.part(closed.number // 2, closed.number))
            return
        for batch, hits in self._subsets(
            closed, min(UNBOUNDED, int(closed.counts.max()) // least) if least else UNBOUNDED
        ):
            met = Ratio.of(least).met(closed.counts[hits.records], batch.counts[hits.patterns])
            yield from self._rules(lattice, Links(batch.codes, batch.counts, hits.patterns[met], hits.records[met]))


def up_to_closure(family: PatternListing, itemset: Any) -> PatternListing:
    """The itemsets from this one up to its closure, as one folded entry."""
    run, encoded = family.run, Encoded(family.run, itemset)
    if encoded.strangers:
        raise InputError(f"{itemset!r} is not a frequent itemset of this run; give one of its rules")
    code, count = encoded.codes.words.tolist(), int(run.db.counts(encoded.codes)[0])
    others = np.setdiff1d(np.flatnonzero(run.alphabet.counts >= count), code)
    counts = run.db.counts(codes_of([*code, label] for label in others.tolist()))
    folded, log = (~others[counts == count]).tolist(), temporary_log(run, is_set=True)
    entry = plain(codes_of([code + folded]), len(code), count)
    log.append(Block(packed(entry), np.array([[len(code), len(folded), 1, count]])))
    return family.showing(log)
