"""The minimal rules of the nodes and edges of a lattice."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from vatmine.report.generators import Code, Generators, meeting
from vatmine.report.lattice import Lattice
from vatmine.vat.bulk.family.batches import Patterns, plain
from vatmine.vat.bulk.family.codes import SEPARATOR
from vatmine.vat.patterns import codes_of

MOST_MINIMAL = 24  # for one node or edge
Pair = tuple[Code, Code]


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
