"""Which rows are significant, after a correction for the number of tests. A p that lies on its limit passes."""

import math
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from vatmine.errors import InputError
from vatmine.family.columns import Columns
from vatmine.family.listing import Listing
from vatmine.family.ranking import Ranking
from vatmine.family.scan import Scan
from vatmine.family.view import Test
from vatmine.options.chance import Chance
from vatmine.options.targets import LOG_P
from vatmine.vat.bulk.family.batches import Patterns
from vatmine.vat.bulk.family.kernels import prepare_reading
from vatmine.vat.bulk.fisher import exact_p
from vatmine.vat.jit import F64

NEAR = 1e-9  # a logarithm this close to its limit is not trusted
EXACT_UP_TO = 2000  # records on a table's smaller side; with more, no p meets a limit exactly

Passing = Callable[[Test], Listing[Any]]  # of all the rows that are tested, those that a test keeps


def _log10(fraction: Fraction) -> float:
    return math.log10(fraction.numerator) - math.log10(fraction.denominator)


def _within(columns: Columns, batch: Patterns, logarithms: F64 | float, limit: Callable[[int], Fraction]) -> np.ndarray:
    """Where p is at most each row's limit, which is given exactly and as its logarithm."""
    margins = logarithms - columns.column(batch, LOG_P)
    marks: np.ndarray = margins >= 0
    for row in np.flatnonzero(abs(margins) < NEAR).tolist():
        both, left, right = (int(column[0]) for column in columns.tables(batch.part(row, row + 1)))
        if min(left, right) <= EXACT_UP_TO:
            marks[row] = exact_p(both, left, right, columns.run.records) <= limit(row)
    return marks


def _at_most(columns: Columns, level: Fraction) -> Test:
    return lambda batch: _within(columns, batch, _log10(level), lambda _: level)


def _holm(columns: Columns, batch: Patterns, level: Fraction, before: int, tests: int) -> np.ndarray:
    """The i-th least p, from 0, may be level / (tests - i)."""
    left = tests - before
    logarithms = _log10(level) - np.log10(float(left) - np.arange(batch.number))
    return _within(columns, batch, logarithms, lambda row: level / (left - row))


def _fdr(columns: Columns, batch: Patterns, level: Fraction, before: int, tests: int) -> np.ndarray:
    """The i-th least p, from 1, may be level * i / tests."""
    logarithms = _log10(level / tests) + np.log10(before + 1 + np.arange(batch.number))
    return _within(columns, batch, logarithms, lambda row: level * (before + 1 + row) / tests)


@dataclass
class _Walk:
    """How far a walk from the least p has come."""

    rows: int = 0
    last: float | None = None  # the greatest logarithm that has passed


def _last_passing(listing: Listing[Any], asked: Chance, tests: int) -> float:
    """Holm (1979) stops before the first p that fails; Benjamini and Hochberg (1995), at the last that passes."""
    assert asked.max_p
    columns, walk, is_holm = listing.columns, _Walk(), asked.correct == "holm"
    judge = _holm if is_holm else _fdr
    parts, name = listing.pipeline.step(listing.run, listing.log, "testing", "in order of p")
    parts.attributes(name, walk, "rows", "last")
    prepare_reading()
    scan = Scan(listing.log, listing.view, parts, f"{name} rows")
    with closing(Ranking(columns, LOG_P).sorted(scan.batches(), parts, f"{name} sorted")) as ordered:
        for batch in listing.run.resources.paced(ordered, "testing", columns.noun):
            marks = judge(columns, batch, asked.max_p, walk.rows, tests)
            passing = np.logical_and.accumulate(marks) if is_holm else marks
            if passing.any():
                walk.last = float(columns.column(batch, LOG_P)[passing].max())
            if is_holm and not marks.all():
                break
            walk.rows += batch.number
            parts.pause()
    return -math.inf if walk.last is None else walk.last


def significant(columns: Columns, asked: Chance, tests: int, passing: Passing) -> Test:
    assert asked.max_p
    if (target := columns.run.session.input.cut_for) is not None and columns.noun == Columns.noun:
        raise InputError(
            f"the bins of these records were cut to suit the class {target!r}, which would flatter the tests of"
            " --max-p; mine the input again with --max-p, into a new session if it is in one"
        )
    if asked.correct == "none" or not tests:
        return _at_most(columns, asked.max_p)
    if asked.correct in (None, "bonferroni"):
        return _at_most(columns, asked.max_p / tests)
    last = _last_passing(passing(_at_most(columns, asked.max_p)), asked, tests)
    return lambda batch: columns.column(batch, LOG_P) <= last
