"""The patterns with a target that are more than chance, or an echo of a shorter pattern."""

from collections.abc import Callable
from fractions import Fraction
from typing import TypeVar

import numpy as np

from vatmine.family.columns import Columns
from vatmine.family.figures import gathered
from vatmine.family.improvement import Share, distinct, improving
from vatmine.family.patterns import PatternListing
from vatmine.family.scan import Scan
from vatmine.family.significance import significant
from vatmine.options.chance import Chance
from vatmine.run.sums import in_target
from vatmine.vat.bulk.family import match
from vatmine.vat.bulk.family.batches import Patterns
from vatmine.vat.jit import I64
from vatmine.vat.patterns import Codes

Listed = TypeVar("Listed", bound=PatternListing)


def _improving(columns: Columns, batch: Patterns, margin: Fraction) -> np.ndarray:
    run = columns.run
    target = match.CLASSES + int(in_target(run).argmax())

    def rate(shorter: Codes, _: I64) -> Share:
        codes, _, places = distinct(shorter, np.zeros(shorter.number, np.int64))
        figures = run.db.figures(codes, True)
        return figures[places, target], figures[places, match.RECORDS]

    hits, counts, targets = columns.tables(batch)
    return improving(run.kind, batch.codes, (hits, counts), (targets, np.full(batch.number, run.records)), rate, margin)


def beyond_chance(family: Listed, asked: Chance, allowed: Callable[[], PatternListing]) -> Listed:
    """`allowed` gives all the patterns that count as tests."""
    run, columns, tests = family.run, family.columns, family.tests
    asked.check_target(run.query.target_class)
    if asked.max_p is not None:
        tested = allowed()
        tests = tested.total
        family = family.passing(significant(columns, asked, tests, tested.passing))
    step = family.pipeline.step(run, family.log, "testing", [asked.max_p, asked.correct, asked.min_improvement])
    log, margin = family.pipeline.log(run, step, run.kind.is_set, columns.stored), asked.min_improvement
    for batches in Scan(family.log, family.view, *step).in_parts():
        for batch in gathered(batches, match.CLASSES + len(columns.stored)):
            log.add(batch if margin is None else batch.take(_improving(columns, batch, margin)))
            run.resources.pace("testing", log.totals.patterns, "patterns")
    run.resources.progress.clear()
    kept = family.only_of(log)
    kept.tests = tests
    return kept
