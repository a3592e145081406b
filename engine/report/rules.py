"""The rules that a page shows: those of the most frequent patterns, and the minimal ones of nodes and edges."""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from vatmine.family import Family
from vatmine.family.view import View
from vatmine.report.closed import family_of, temporary
from vatmine.report.generators import Code
from vatmine.report.head import head_of
from vatmine.report.lattice import Lattice
from vatmine.report.overview import counted
from vatmine.rules import Demands, Rules
from vatmine.vat.family import basis
from vatmine.vat.family.batches import Patterns, plain
from vatmine.vat.family.codes import part_of, room_for_codes, sides
from vatmine.vat.patterns import codes_of
from vatmine.vat.texts import starts_of

KINDS = ("itemset", "sequence")
LONGEST = 10  # items; an itemset of n has about 2^n rules
PATTERNS_A_RULE, RULES_A_RULE = 4, 100  # how many are looked at for each rule that is shown
MOST_MINIMAL = 24  # for one node or edge
Link = tuple[Code, Code]  # a closed itemset and itself, or one that contains it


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


def minimal_rules(lattice: Lattice, counts: dict[Code, int], links: Sequence[Link]) -> list[Minimal]:
    """`counts` holds the nodes that the links name. The records are read once for all consequents."""
    found, numbers = (
        dict(zip(counts, lattice.generators(counts), strict=True)),
        {code: i for i, code in enumerate(counts)},
    )
    # No side of a rule is empty, so single labels stand in for the empty generator.
    generators = [[(label,) for label in code] if each.codes == [()] else each.codes for code, each in found.items()]
    firsts, own = starts_of(map(len, generators)), np.array([*counts.values()], np.int64)
    closed = basis.Lattice(codes_of(counts), own, codes_of(itertools.chain(*generators)), firsts)
    made, generator_counts = [], np.repeat(own, np.diff(firsts))
    for small, large in links:
        lefts = np.arange(firsts[numbers[small]], firsts[numbers[small] + 1])
        served = basis.Links(closed.generators, generator_counts, lefts, np.full(len(lefts), numbers[large]))
        made.append(_served(closed, served, len(lattice.run.alphabet)))
    consequents = sides(codes_of(itertools.chain(*made)))[1]
    right_counts = iter(lattice.family.counter.matcher.counts(consequents).tolist())
    answers = []
    for (small, large), rules in zip(links, made, strict=True):
        extra = np.array([(counts[small], next(right_counts)) for _ in rules], np.int64).ravel()
        batch = plain(codes_of(rules), 0, counts[large])._replace(extra=extra)
        more = len(rules) > MOST_MINIMAL or found[small].more or found[large].more
        answers.append(Minimal(batch.take(np.arange(min(len(rules), MOST_MINIMAL))), more))
    return answers


def _served(closed: basis.Lattice, links: basis.Links, labels: int) -> list[list[int]]:
    """The rules of as many links as fit in room for those of any one, and for more rules than are shown."""
    if not len(links.wholes):
        return []
    whole = int(links.wholes[0])
    length = len(closed.closed.at(whole)) + 1
    words = (max(length, int(closed.firsts[whole + 1] - closed.firsts[whole])) + MOST_MINIMAL + 1) * length
    out = basis.Basis(room_for_codes(words, words), np.empty(words, np.int64), np.zeros(2, np.int64))
    basis.minimal_rules(closed, links, np.zeros(labels, np.uint8), out)
    return part_of(out.rules, 0, min(int(out.done[1]), MOST_MINIMAL + 1)).tolist()
