"""The reach of a graph: its vertices, with an edge from each to every other that is at most so many hops away.

A pattern is embedded in a graph exactly when it is a subgraph of the reach, so the usual kernels mine that.
"""

from typing import NamedTuple

from vatmine.vat.frames import NONE
from vatmine.vat.jit import I32, inline, kernel
from vatmine.vat.records import Records

WORDS_A_ROW = 3  # of `work`, for the longest record


class Hops(NamedTuple):
    most: int
    directed: int
    label: int  # of every edge of a reach
    most_rows: int  # a reach that passes this many is given up


class Arcs(NamedTuple):
    """Linked lists. Arc 2e goes along edge e, and arc 2e + 1 against it."""

    sources: I32
    targets: I32
    first: I32  # for each vertex
    following: I32  # for each arc
    seen: I32  # for each vertex, the last start from which it was reached
    queue: I32


@inline
def _arcs_of(sources: I32, targets: I32, vertices: int, directed: int, work: I32) -> Arcs:
    arcs = Arcs(
        sources[vertices:],
        targets[vertices:],
        work[:vertices],
        work[3 * vertices :],
        work[vertices:],
        work[2 * vertices :],
    )
    for vertex in range(vertices):
        arcs.first[vertex] = arcs.seen[vertex] = NONE
    for arc in range(0, 2 * len(arcs.sources), 1 + directed):
        tail = arcs.targets[arc >> 1] if arc & 1 else arcs.sources[arc >> 1]
        arcs.following[arc] = arcs.first[tail]
        arcs.first[tail] = arc
    return arcs


@inline
def _visit(arcs: Arcs, start: int, hops: int) -> I32:
    """The other vertices within so many hops, breadth first."""
    arcs.queue[0] = arcs.seen[start] = start
    done, found = 0, 1
    while hops and done < found:
        level_end = found
        for at in range(done, level_end):
            arc = arcs.first[arcs.queue[at]]
            while arc != NONE:
                head = arcs.sources[arc >> 1] if arc & 1 else arcs.targets[arc >> 1]
                if arcs.seen[head] != start:
                    arcs.seen[head], arcs.queue[found] = start, head
                    found += 1
                arc = arcs.following[arc]
        done, hops = level_end, hops - 1
    return arcs.queue[1:found]


@inline
def _put(out: Records, row: int, label: int, source: int, target: int) -> int:
    if len(out.labels):
        out.labels[row], out.sources[row], out.targets[row] = label, source, target
    return row + 1


@kernel
def list_reach(records: Records, hops: Hops, work: I32, out: Records) -> int:
    """Set the starts of `out` and, if it has room for them, its rows. Returns the first record given up, or NONE."""
    row = out.starts[0] = 0
    for i in range(len(records.starts) - 1):
        first, end, vertices = records.starts[i], records.starts[i + 1], 0
        while first + vertices < end and records.sources[first + vertices] < 0:
            row = _put(out, row, records.labels[first + vertices], NONE, NONE)
            vertices += 1
        arcs = _arcs_of(records.sources[first:end], records.targets[first:end], vertices, hops.directed, work)
        for vertex in range(vertices):
            near = _visit(arcs, vertex, hops.most)
            for at in range(len(near)):
                if hops.directed or vertex < near[at]:
                    row = _put(out, row, hops.label, vertex, near[at])
            if row - out.starts[i] > hops.most_rows:
                return i
        out.starts[i + 1] = row
    return NONE
