"""The minimal rules between a generator and a closed itemset that contains it (Zaki 2000)."""

from typing import NamedTuple

from vatmine.vat.bulk.family.codes import SEPARATOR, append_code, code_at
from vatmine.vat.jit import I32, I64, U8, inline, kernel
from vatmine.vat.patterns import Codes

LEFT, RIGHT = 1, 2  # marks on labels


class Lattice(NamedTuple):
    """Some closed itemsets. The generators of itemset i are those from `firsts[i]` to `firsts[i + 1]`."""

    closed: Codes
    counts: I64
    generators: Codes
    firsts: I64


class Links(NamedTuple):
    """Antecedent `lefts[i]` is a subset of closed itemset `wholes[i]`."""

    antecedents: Codes
    counts: I64
    lefts: I64
    wholes: I64


class Basis(NamedTuple):
    rules: Codes
    links: I64  # which link each rule comes from
    done: I64  # links served, then rules written


@inline
def _toggle(marks: U8, code: I32, mark: int) -> None:
    for i in range(len(code)):
        marks[code[i]] ^= mark


@inline
def _marked(marks: U8, code: I32, mark: int) -> int:
    number = 0
    for i in range(len(code)):
        number += marks[code[i]] & mark != 0
    return number


@inline
def _add_rule(out: Basis, link: int, left: I32, labels: I32, marks: U8) -> None:
    """The right side is those of the labels that the left lacks."""
    number = out.done[1]
    append_code(out.rules, number, left)
    end = out.rules.starts[number + 1]
    out.rules.words[end] = SEPARATOR
    for i in range(len(labels)):
        if not marks[labels[i]] & LEFT:
            end += 1
            out.rules.words[end] = labels[i]
    out.rules.starts[number + 1], out.links[number], out.done[1] = end + 1, link, number + 1


@inline
def _is_least(lattice: Lattice, whole: int, which: int, marks: U8) -> bool:
    """Whether no other generator adds to the left side a part of what this one adds, nor an earlier one the same."""
    own = code_at(lattice.generators, which)
    added, least = len(own) - _marked(marks, own, LEFT), True
    _toggle(marks, own, RIGHT)
    for other in range(lattice.firsts[whole], lattice.firsts[whole + 1]):
        code = code_at(lattice.generators, other)
        within = _marked(marks, code, LEFT | RIGHT) == len(code)
        if within and (other < which or len(code) - _marked(marks, code, LEFT) < added):
            least = False
            break
    _toggle(marks, own, RIGHT)
    return least


@kernel
def minimal_rules(lattice: Lattice, links: Links, marks: U8, out: Basis) -> None:
    """Serve links while there is room. `marks` has a zero for each label."""
    for link in range(out.done[0], len(links.lefts)):
        whole = links.wholes[link]
        left, closed = code_at(links.antecedents, links.lefts[link]), code_at(lattice.closed, whole)
        exact = links.counts[links.lefts[link]] == lattice.counts[whole]
        most = len(closed) if exact else lattice.firsts[whole + 1] - lattice.firsts[whole]
        if out.rules.starts[out.done[1]] + most * (len(closed) + 1) > len(out.rules.words):
            return
        _toggle(marks, left, LEFT)
        for i in range(most):
            if exact and not marks[closed[i]]:
                _add_rule(out, link, left, closed[i : i + 1], marks)
            elif not exact and _is_least(lattice, whole, lattice.firsts[whole] + i, marks):
                _add_rule(out, link, left, code_at(lattice.generators, lattice.firsts[whole] + i), marks)
        _toggle(marks, left, LEFT)
        out.done[0] = link + 1
