"""The rules that a page shows: those of the most frequent patterns, and the minimal ones of nodes and edges."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from vatmine.family.family import Family
from vatmine.family.view import View
from vatmine.options.rules import Demands
from vatmine.report.closed import family_of, temporary
from vatmine.report.generators import Code, Generators, meeting
from vatmine.report.head import head_of
from vatmine.report.lattice import Lattice
from vatmine.report.overview import counted
from vatmine.rules.rules import Rules
from vatmine.vat.bulk.family.batches import Patterns, plain
from vatmine.vat.bulk.family.codes import SEPARATOR
from vatmine.vat.patterns import codes_of

LONGEST = 10  # items; an itemset of n has about 2^n rules
PATTERNS_A_RULE, RULES_A_RULE = 4, 100  # how many are looked at for each rule that is shown
MOST_MINIMAL = 24  # for one node or edge
Pair = tuple[Code, Code]


def first_rules(
    family: Family, view: View, demands: Demands, limit: int, patience: float = math.inf
) -> tuple[Patterns, str]:
    """The most frequent rules of the view's most frequent patterns, and a sentence that says so."""
    is_set = family.run.kind.is_set
    head = head_of(family.log, view.sizes(2, LONGEST) if is_set else view.sizes(2), PATTERNS_A_RULE * limit, patience)
    work = np.cumsum(2.0**head.patterns.sizes if is_set else head.patterns.sizes)
    patterns = head.patterns.take(work <= max(RULES_A_RULE * limit, 2**LONGEST))
    with family_of(family, patterns) as part, temporary((rules := Rules(part, demands)).log) as log:
        found, total = head_of(log, rules.view, limit).patterns, rules.total
    source = counted(patterns.number, "pattern")
    if head.floor >= 0 or patterns.number < head.patterns.number:
        source += ", the best of a quick search," if head.hurried else ", the most frequent,"
    sizes = f"2 to {LONGEST}" if is_set and max(family.log.totals.by_size, default=0) > LONGEST else "2 or more"
    return found, f"{caption_of(found, total)} They come from {source} of {sizes} items.{_limits(demands)}"


def _limits(demands: Demands) -> str:
    limits = {"Confidence": demands.min_confidence, "Lift": demands.min_lift}
    return "".join(f" {name} is at least {float(least):g}." for name, least in limits.items() if least)


def caption_of(shown: Patterns, total: int) -> str:
    if shown.number == total:
        return f"This page holds {counted(total, 'rule')}."
    return f"This page holds the {shown.number:,} most frequent of {counted(total, 'rule')}."


class Minimal(NamedTuple):
    """The first of the rules that `rules(minimal=True)` has for one node or edge."""

    rules: Patterns
    more: bool  # there may be others


def _minimal_sides(small: Code, large: Code, generators: Generators, faces: list[Code]) -> tuple[list[Pair], bool]:
    """A consequent is one item in an exact rule, and else a least set that completes a generator of `large`."""
    # No side of a rule is empty, so single labels stand in for the empty generator.
    antecedents = [(label,) for label in small] if generators.codes == [()] else generators.codes
    found, more = list[Pair](), generators.more
    for left in antecedents:
        if len(found) > MOST_MINIMAL:
            break
        if small == large:
            found += [(left, (label,)) for label in large if label not in left]
        else:
            rights, others = meeting([face for face in faces if {*left}.isdisjoint(face)])
            found, more = found + [(left, right) for right in rights], more or others
    return found[:MOST_MINIMAL], more or len(found) > MOST_MINIMAL


def minimal_rules(lattice: Lattice, counts: dict[Code, int], links: Sequence[Pair]) -> list[Minimal]:
    """`counts` holds the nodes that the links name; a link is an edge, or a node and itself."""
    generators = dict(zip(counts, lattice.generators(counts), strict=True))
    faces = dict(zip(counts, lattice.faces([*counts]), strict=True))
    made = [_minimal_sides(small, large, generators[small], faces[large]) for small, large in links]
    right_counts = lattice.counted(sorted({right for sides, _ in made for _, right in sides}))
    answers = []
    for (small, large), (sides, more) in zip(links, made, strict=True):
        rules = plain(codes_of((*left, SEPARATOR, *right) for left, right in sides), 0, counts[large])
        extra = np.array([(counts[small], right_counts[right]) for _, right in sides], np.int64)
        answers.append(Minimal(rules._replace(extra=extra.ravel()), more))
    return answers
