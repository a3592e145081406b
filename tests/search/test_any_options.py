"""Any options together, for any kind: what is asked, how it is searched, and where it is kept, stopped or killed.

The ranking of all that pass is checked against the oracles. A run with every option must then give its first rows.
"""

import itertools
import math
import pickle
import random
import subprocess
import sys
import tempfile
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import pytest
from drawn import SHAPES, some
from hypothesis import event, given
from hypothesis import strategies as st
from support import TINY, quick

import vatmine

pytestmark = pytest.mark.slow

BOUNDED = ["count", "wracc", "chi_square", "p_value", "impact", "value"]  # these need no threshold
KILLED = """
import os, pickle, sys
import vatmine
from vatmine.run.run import Run
from vatmine.search import checkpoints

data, options, left = pickle.load(sys.stdin.buffer)

def commit(*given, commit=Run.commit, **more):
    global left
    commit(*given, **more)
    if (left := left - 1) == 0:
        os.kill(os.getpid(), 9)

Run.commit, checkpoints.RARITY = commit, 1
vatmine.mine(data, **options)
"""


class Record(NamedTuple):
    body: object
    is_target: bool
    outcome: int
    segment: str
    prices: dict


class Case:
    def __init__(self, shape, rng):
        self.rng, self.shape = rng, shape
        bodies = [shape.record() for _ in range(rng.randint(2, 7))]
        bodies += rng.choices(bodies, k=rng.randint(1, 5))
        self.records = [self._record(number, body) for number, body in enumerate(bodies)]
        self.has = set(some(rng, 0.4, target=1, outcome=1))
        self.has |= set(some(rng, 0.2 * bool(shape.columns), segment=1))
        self.has |= set(some(rng, 0.4 * (shape.kind == "itemset"), value=1))
        first, *others = rng.sample(labels := sorted(set().union(*map(shape.labels, bodies))), len(labels))
        self.limits = {"min_count": rng.choice([1, 1, 2, 2, 3])}
        self.limits |= some(rng, 0.2, min_size=2, max_size=rng.randint(2, 3), include=[first], exclude=others[:1])
        self.only = some(rng, 0.4, only=rng.choice(["closed", "maximal", "generators"]))
        self.filters = some(rng, 0.3 * ("value" in self.has), min_value=rng.randint(1, 12))
        self.filters |= some(rng, 0.15 * (shape.kind == "sequence"), starts_with=first, ends_with=first, min_events=2)
        if "target" in self.has:
            self.filters |= some(rng, 0.2 * (shape.kind == "itemset"), min_improvement=rng.choice([0, "1/10"]))
            if rng.random() < 0.25:
                self.filters |= {"max_p": "0.9", "correct": rng.choice(["bonferroni", "holm", "fdr", "none", "none"])}
        columns = {"target": ["wracc", "chi_square", "p_value", "rate"], "outcome": ["impact", "mean"]}
        columns["value"] = ["value"] * 3
        self.by = rng.choice(["count", "size", *(name for each in sorted(self.has) for name in columns.get(each, ()))])

    def _record(self, number, body):
        rng = self.rng
        prices = {label: rng.randint(-2, 6) for label in self.shape.labels(body)}
        is_target = number == 0 if number < 2 else rng.random() < 0.4
        return Record(body, is_target, rng.randint(-3, 9), rng.choice("NS"), prices)

    def input(self, first=0, last=None):
        """Some of the records as vatmine takes them, and the keywords that go with just those."""
        records = self.records[first:last]
        if self.shape.columns:
            return [row for id, record in enumerate(records, first) for row in self._rows(id, record)], {}
        lists = {"target": ("classes", ["yes" if record.is_target else "no" for record in records])}
        lists["outcome"] = "outcomes", [record.outcome for record in records]
        return [self.shape.given(record.body) for record in records], dict(lists[each] for each in self.has)

    def _rows(self, id, record):
        own = {"id": id, "target": "yes" if record.is_target else "no"} | record._asdict()
        for row in self.shape.rows(record.body):
            yield row | {name: own.get(name, record.prices[row["item"]]) for name in ("id", *sorted(self.has))}

    def reading(self):
        keywords = {"target": "class_", "outcome": "outcome", "segment": "segment_by", "value": "value"}
        return dict(self.shape.columns) | {keywords[each]: each for each in self.has} if self.shape.columns else {}

    def question(self):
        asked = {"kind": self.shape.kind, "sort_by": self.by} | self.shape.options | self.limits | self.only
        return asked | self.filters | ({"target_class": "yes"} if "target" in self.has else {})

    def parts(self):
        if "segment" not in self.has:
            return {None: self.records}
        names = sorted({record.segment for record in self.records})
        return {name: [record for record in self.records if record.segment == name] for name in names}


class Truth:
    """What the definitions give for a case's question, on some of its records."""

    def __init__(self, case, records):
        self.case, self.records, self.holders = case, records, {(): set(range(len(records)))}
        for number, record in enumerate(records):
            for key in case.shape.mine([record.body], min_count=1):
                self.holders.setdefault(key, set()).add(number)

    def figures(self, key):
        held, n, everyone = [self.records[i] for i in self.holders[key]], len(self.holders[key]), len(self.records)
        figures = {"count": n}
        if "target" in self.case.has:
            t, targets = (sum(record.is_target for record in each) for each in (held, self.records))
            tail = sum(math.comb(targets, k) * math.comb(everyone - targets, n - k) for k in range(t, n + 1))
            figures |= {"target_count": t, "rate": Fraction(t, n), "p_value": Fraction(tail, math.comb(everyone, n))}
            figures["wracc"] = Fraction(t * everyone - n * targets, everyone**2)
            if margins := n * (everyone - n) * targets * (everyone - targets):
                figures["chi_square"] = Fraction(everyone * (t * everyone - n * targets) ** 2, margins)
        if "outcome" in self.case.has:
            mean, usual = (Fraction(sum(r.outcome for r in each), len(each)) for each in (held, self.records))
            figures |= {"mean": mean, "impact": n * (mean - usual)}
        if "value" in self.case.has:
            figures["value"] = sum(r.prices[label] for r in held for label in r.body if label in key)
        return figures

    def passing(self):
        case, bodies = self.case, [record.body for record in self.records]
        keys = {key for key in case.shape.mine(bodies, **case.limits, **case.only) if self._passes(key)}
        if "max_p" in case.filters:
            tested = [key for key in case.shape.mine(bodies, **case.limits) if self._is_journey(key)]
            limit = self._greatest_p(sorted(self.figures(key)["p_value"] for key in tested))
            keys = {key for key in keys if self.figures(key)["p_value"] <= limit}
        return keys

    def _is_journey(self, key):
        filters = self.case.filters
        ends = [
            (filters[name], key[place]) for name, place in (("starts_with", 0), ("ends_with", -1)) if name in filters
        ]
        return all(label in held for label, held in ends) and not ("min_events" in filters and len(key) < 2)

    def _passes(self, key):
        filters, figures = self.case.filters, self.figures(key)
        if "min_value" in filters and figures["value"] < filters["min_value"]:
            return False
        if "min_improvement" in filters:
            shorter = (part for size in range(len(key)) for part in itertools.combinations(key, size))
            best = max(self.figures(part)["rate"] for part in shorter)
            return figures["rate"] - best > Fraction(filters["min_improvement"])
        return self._is_journey(key)

    def _greatest_p(self, ps):
        level, m, ranked = Fraction(self.case.filters["max_p"]), len(ps), list(enumerate(ps, 1))
        passed = {
            "none": [p for p in ps if p <= level],
            "bonferroni": [p for p in ps if p <= level / m],
            "holm": [p for _, p in itertools.takewhile(lambda each: each[1] <= level / (m - each[0] + 1), ranked)],
            "fdr": [p for i, p in ranked if p <= level * i / m],
        }
        return max(passed[self.case.filters["correct"]], default=-1)

    def score(self, row):
        by = self.case.by
        score = row.size if by == "size" else self.figures(self.case.shape.key(row.pattern)).get(by, 0)
        return -score if by == "p_value" else score

    def check(self, rows):
        keys = [self.case.shape.key(row.pattern) for row in rows]
        assert len(keys) == len(set(keys)) and set(keys) == self.passing()
        for key, row in zip(keys, rows, strict=True):
            wanted = {name: float(figure) for name, figure in self.figures(key).items()}
            assert {name: float(getattr(row, name)) for name in wanted} == pytest.approx(wanted)
        ranks = [(-self.score(row), -row.count, row.size) for row in rows]
        assert ranks == sorted(ranks)

    def first(self, rows, top=math.inf, ties=False, max_overlap=1):
        kept, taken = [], []
        for row in rows:
            if len(kept) >= top and not (ties and self.score(row) == self.score(kept[-1])):
                break
            own = self.holders[self.case.shape.key(row.pattern)]
            if all(Fraction(len(own & other), len(own | other)) <= max_overlap for other in taken):
                kept.append(row)
                taken.append(own)
        return kept


def rows_by_part(result):
    parts = result.items() if isinstance(result, vatmine.Segments) else [(None, result)]
    return {name: list(family) for name, family in parts}


def way_to_search(rng, kind):
    way = some(rng, 0.25, order="breadth", threads=rng.randint(1, 3), quantum=rng.randint(1, 5), memory="192M")
    way |= some(rng, 0.25, algorithm=rng.choice(["eclat", "apriori", "fp-growth"]) if kind == "itemset" else "apriori")
    way |= some(rng, 0.3, store=rng.choice(["lmdb", "hdf5", "flat"]))
    way |= some(rng, 0.1, persistence=rng.choice(["buffered", "persistent"]))
    return way | (TINY if rng.random() < 0.15 else {})


def at_once(case, options, folder):
    data, lists = case.input()
    return rows_by_part(vatmine.mine(data, **case.reading(), **lists, **options))


def after_a_kill(case, options, folder):
    at_once(case, options, folder)  # so that a refusal is raised in this process
    data, lists = case.input()
    options = case.reading() | lists | {"session": folder, "checkpoint_interval": 0, "quantum": 2} | options
    job = pickle.dumps((data, options, case.rng.randint(1, 5)))
    child = subprocess.run([sys.executable, "-c", KILLED], input=job, capture_output=True)
    assert child.returncode in (0, -9), child.stderr.decode()
    event("killed" if child.returncode else "ended before the kill")
    with vatmine.open(folder) as session:
        rows = rows_by_part(session.resume().sorted(case.by))  # the order is the call's, not the run's
        assert session.verify() == []
    return rows


def after_other_runs(case, options, folder):
    """The session has grown, if it can, and has a run that the answer may be copied from."""
    cut = len(case.records) if "segment" in case.has else case.rng.randint(2, len(case.records))
    kind, store = {"kind": case.shape.kind} | case.shape.options, {"store": options.pop("store", "lmdb")}
    data, lists = case.input(0, cut)
    vatmine.mine(data, **case.reading(), **lists, **kind, **store, min_count=2, session=folder)
    if cut < len(case.records):
        data, lists = case.input(cut)
        with vatmine.open(folder) as session:
            session.add(data, **lists)
    vatmine.mine(folder, **kind, min_count=1)
    return rows_by_part(vatmine.mine(folder, **options))


def is_about(error, options):
    """Whether a refusal names a way to search that was asked for: the answer itself must never be refused."""
    return any(f"--{name}" in error.message for name in ("algorithm", "order", "persistence") if name in options)


def test_apriori_finds_no_tree_with_a_label_that_is_rare():
    records = [{"labels": ["a", "b", last], "parents": [-1, 0, 0]} for last in "bbc"]
    assert not vatmine.mine(records, min_count=2, include="c", algorithm="apriori")


def test_equal_chi_squares_rank_by_count():
    """Every table of 9 records, of which 4 are in the target."""
    tables = [(hits, misses) for hits in range(5) for misses in range(6) if 0 < hits + misses < 9]
    records = [[str(table) for table in tables if number < table[0]] for number in range(4)]
    records += [[str(table) for table in tables if number < table[1]] for number in range(5)]
    asked = {"classes": list("yyyynnnnn"), "target_class": "y", "min_count": 1, "max_size": 1, "sort_by": "chi_square"}
    ranks = [
        (Fraction((9 * row.target_count - 4 * row.count) ** 2, row.count * (9 - row.count)), row.count)
        for row in vatmine.mine(records, **asked)
    ]
    assert len(ranks) == len(tables) and ranks == sorted(ranks, reverse=True)


@pytest.mark.parametrize("shape", SHAPES, ids=lambda shape: shape.__name__.lower())
@quick(15)
@given(seed=st.uuids().map(int))  # as integers are drawn, the small ones come again and again
def test_any_options_together(shape, seed):
    rng = random.Random(seed)
    case = Case(shape(rng), rng)
    truths = {name: Truth(case, records) for name, records in case.parts().items()}
    ranked = at_once(case, case.question(), None)
    assert ranked.keys() == truths.keys()
    for name, truth in truths.items():
        truth.check(ranked[name])

    top = some(rng, 0.7, top=rng.randint(1, 6))
    top |= some(rng, 0.3 * len(top), ties=True, max_overlap=rng.choice([0, 0.5]))
    options = case.question() | top | way_to_search(rng, case.shape.kind)
    needs_threshold = case.by not in BOUNDED or "max_p" in options or options.get("only") == "maximal"
    if top and options["min_count"] == 1 and not needs_threshold:
        del options["min_count"]
    (route,) = rng.choices([at_once, after_other_runs, after_a_kill], [6, 3, 1])
    with tempfile.TemporaryDirectory() as folder:
        try:
            found = route(case, dict(options), Path(folder, "run"))
        except vatmine.InputError as error:
            assert is_about(error, options), str(options)
            event(f"refused: {error.message}")
        else:
            assert found.keys() == truths.keys()
            for name, truth in truths.items():  # as text, since a NaN does not equal itself
                assert list(map(repr, found[name])) == list(map(repr, truth.first(ranked[name], **top))), str(options)
