"""The tree of what goes with a label: each pattern unfolds into the nearest patterns that contain it."""

from typing import NamedTuple

import numpy as np

from vatmine.family.view import View
from vatmine.report.generators import Code, parents_of
from vatmine.report.head import head_of
from vatmine.report.lattice import Lattice, counts_of
from vatmine.report.patience import Patience

COMPARED, COMPARED_QUICKLY = 500, 60  # patterns, each with each, where a family may lack the steps between them
FEW_ROWS = 2_000_000  # of records, which a click has the time to read


class Branches(NamedTuple):
    counts: dict[Code, int]
    more: bool  # there may be others
    hurried: bool = False  # time ran out, so these may not be the first


def _has_every_step(lattice: Lattice) -> bool:
    return lattice.closed.all_frequent and lattice.family.is_whole_run


def _prefers_records(lattice: Lattice, view: View, patience: Patience) -> bool:
    """Whether the labels that go with some others are sooner counted than found in the family."""
    rows = lattice.run.data.facts.rows
    is_quicker = rows < lattice.family.log.header.entries and (patience.is_endless or rows <= FEW_ROWS)
    return is_quicker and lattice.has_faces and view.folds and len(view.window.required) > 0


def _from_records(lattice: Lattice, view: View, extends: bool, k: int) -> Branches:
    """The itemset of the view's required labels, or those with one label more."""
    window, own = view.window, view.window.required.tolist()
    holders = lattice.run.db.source(window.required)
    least = max(window.min_count, lattice.run.min_count)
    if not window.min_size <= len(own) + extends <= window.max_size or holders.records < least:
        return Branches({}, False)
    if not extends:
        return Branches({tuple(own): holders.records}, False)
    counts = holders.label_counts
    labels = np.setdiff1d(np.flatnonzero(counts >= least), own)
    first = labels[np.argsort(-counts[labels], kind="stable")[:k]].tolist()
    return Branches({tuple(sorted([*own, label])): int(counts[label]) for label in first}, len(labels) > k)


def nearest(lattice: Lattice, view: View, size: int | None, k: int, patience: Patience) -> Branches:
    """The most frequent of the view's patterns that contain no other. None is smaller than `size`, if that is known."""
    log = lattice.family.log
    if _has_every_step(lattice):
        if _prefers_records(lattice, view, patience):
            return _from_records(lattice, view, size is not None, k)
        for each in [size] if size else sorted(lattice.family.totals.by_size):
            head = head_of(log, view.sizes(each, each), k, patience)
            if head.patterns.number or head.hurried:
                return Branches(counts_of(head.patterns), head.floor >= 0, head.hurried)
        return Branches({}, False)
    head = head_of(log, view, max(k, COMPARED) if patience.is_endless else COMPARED_QUICKLY, patience)
    counts = counts_of(head.sure if head.hurried else head.patterns)
    further = {large for _, large in lattice.covers([*counts])}
    least = [(code, count) for code, count in counts.items() if code not in further]
    is_short = head.floor >= 0 and len(least) < k and not patience.is_endless
    return Branches(dict(least[:k]), head.floor >= 0 or len(least) > k, is_short)


def extensions_among(lattice: Lattice, counts: dict[Code, int]) -> dict[str, object]:
    """For a report: the places of each pattern and one of its extensions, among the first `compared`."""
    codes = [*counts]
    if codes and _has_every_step(lattice):
        pairs = {(small, large) for large, smaller in parents_of(lattice.run, codes).items() for small in smaller}
    else:
        codes = codes[:COMPARED]
        pairs = lattice.covers(codes)
    places = {code: i for i, code in enumerate(codes)}
    links = sorted((places[small], places[large]) for small, large in pairs if small in places)
    return {"links": links, "compared": len(codes), "has_every_step": _has_every_step(lattice)}
