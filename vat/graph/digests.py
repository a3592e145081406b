"""A digest of a graph pattern that is the same for each of its codes, and is quickly had for each of its parents.

A vertex's colour is a sum over its edges, as in one round of Weisfeiler and Leman's refinement. The digest is a sum
over the edges of the products of their ends' colours, so a vertex that has lost its last edge adds nothing.
"""

from typing import NamedTuple

from vatmine.vat.bulk.family.codes import code_at
from vatmine.vat.graph.keys import STEP
from vatmine.vat.hashing import mix
from vatmine.vat.jit import I32, I64, inline, kernel
from vatmine.vat.patterns import Codes

DIGEST_WORDS = 8  # for each edge, and one more


class Coloured(NamedTuple):
    """A pattern's vertices and then its edges, from 0. Directions are left out."""

    labels: I64
    sums: I64
    colours: I64
    earlier: I64
    later: I64
    weights: I64
    to_earlier: I64  # what each edge adds to the sum of that end
    to_later: I64


@inline
def _scrambled(a: int, b: int) -> int:
    return mix(mix(mix(1, a), b), 0) | 1


@inline
def _add_edge(g: Coloured, edge: int, sign: int) -> None:
    a, b = g.earlier[edge], g.later[edge]
    g.sums[a] += sign * g.to_earlier[edge]
    g.sums[b] += sign * g.to_later[edge]
    g.colours[a], g.colours[b] = _scrambled(g.sums[a], g.labels[a]), _scrambled(g.sums[b], g.labels[b])


@inline
def coloured(code: I32, work: I64) -> Coloured:
    n = len(code) // STEP + 1
    labels, sums, colours, earlier = work, work[n:], work[2 * n :], work[3 * n :]
    g = Coloured(labels, sums, colours, earlier, work[4 * n :], work[5 * n : 6 * n - 1], work[6 * n :], work[7 * n :])
    newest, labels[0], sums[0] = 0, code[0], 0
    for edge in range(n - 1):
        end, label, last = code[STEP * edge + 1], code[STEP * edge + 2], code[STEP * edge + 3]
        if last >= 0:
            newest += 1
            labels[newest], sums[newest] = last, 0
        earlier[edge], g.later[edge], g.weights[edge] = ~end >> 1, newest, _scrambled(label, 0)
        g.to_earlier[edge], g.to_later[edge] = _scrambled(label, labels[newest]), _scrambled(label, labels[~end >> 1])
        _add_edge(g, edge, 1)
    return g


@inline
def _term(g: Coloured, edge: int) -> int:
    return int(g.weights[edge] * g.colours[g.earlier[edge]] * g.colours[g.later[edge]])


@inline
def _digest(g: Coloured) -> int:
    digest = 0
    for edge in range(len(g.weights)):
        digest += _term(g, edge)
    return digest


@inline
def digest_without(g: Coloured, edge: int) -> int:
    _add_edge(g, edge, -1)
    digest = _digest(g) - _term(g, edge)
    _add_edge(g, edge, 1)
    return digest


@kernel
def digest_graphs(codes: Codes, work: I64, digests: I64) -> None:
    for i in range(len(digests)):
        digests[i] = _digest(coloured(code_at(codes, i), work))
