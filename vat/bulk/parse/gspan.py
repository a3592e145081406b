"""gSpan's graphs. A text is whole graphs. `state[SIGNAL]` is set by `t # -1`, which ends the file.

Vertex names share the label table. For a graph's edges, which may come before their vertices, `times` holds the
names, the label and the offset until the graph ends. `extra` maps a name to 1 + the latest row that declared it.
"""

from vatmine.vat.bulk.dictionary import Table, intern
from vatmine.vat.bulk.parse.scan import (
    MINUS_ONE,
    RECORDS,
    SIGNAL,
    Parsed,
    end_record,
    fail,
    is_pair,
    line_end,
    next_token,
    set_id,
)
from vatmine.vat.jit import U8, inline, kernel
from vatmine.vat.jit.ops import clear

BAD_LINE, NO_GRAPH, VERTEX_TWICE, UNKNOWN_VERTEX = range(1, 5)
FAULTS = {
    BAD_LINE: "a line is `t # id`, `v id label` or `e from to label`, with no blank in a label",
    NO_GRAPH: "no graph has begun; put a line `t # 0` before it",
    VERTEX_TWICE: "this graph already has a vertex with this id; give each its own",
    UNKNOWN_VERTEX: "the edge names a vertex that its graph does not declare; add its `v` line",
}
HASH, GRAPH, VERTEX, EDGE = b"#tve"


@kernel
def _field(text: U8, table: Table, at: int) -> tuple[int, bool, int]:
    """The number of the next token, whether there was one, and where it ends."""
    start, end = next_token(text, at)
    return intern(table, text, start, end), start < end, end


@inline
def _close(out: Parsed, rows: int, edges: int) -> int:
    first = out.starts[out.state[RECORDS]]
    for i in range(edges):
        edge = out.times[4 * i : 4 * i + 4]
        source, target = out.extra[edge[0]] - 1 - first, out.extra[edge[1]] - 1 - first
        if source < 0 or target < 0:
            return fail(out, UNKNOWN_VERTEX, edge[3])
        out.labels[rows + i], out.sources[rows + i], out.targets[rows + i] = edge[2], source, target
    end_record(out, rows + edges)
    return 0


@inline
def _vertex(text: U8, table: Table, out: Parsed, at: int, row: int) -> tuple[int, int]:
    name, _, at = _field(text, table, at)
    label, whole, at = _field(text, table, at)
    if not whole:
        return BAD_LINE, at
    if out.extra[name] > out.starts[out.state[RECORDS]]:
        return VERTEX_TWICE, at
    out.extra[name] = row + 1
    out.labels[row], out.sources[row], out.targets[row] = label, -1, -1
    return 0, at


@inline
def _edge(text: U8, table: Table, out: Parsed, at: int, number: int) -> tuple[int, int]:
    source, _, at = _field(text, table, at)
    target, whole, at = _field(text, table, at)
    label, _, at = _field(text, table, at)
    if not whole:
        return BAD_LINE, at
    edge = out.times[4 * number : 4 * number + 4]
    edge[0], edge[1], edge[2], edge[3] = source, target, label, at
    return 0, at


@kernel
def parse_gspan(text: U8, table: Table, out: Parsed) -> int:
    clear(out.extra, 0, min(len(out.extra), len(table.known.starts)))
    at = rows = edges = 0
    begun = False
    while at < len(text):
        start, at = next_token(text, at)
        letter = text[start] if at - start == 1 else 0
        if start == at or text[start] == HASH:
            at = line_end(text, at)
        elif letter == GRAPH:
            if begun and _close(out, rows, edges):
                return UNKNOWN_VERTEX
            rows, edges, begun = rows + edges, 0, True
            start, at = next_token(text, at)
            if text[start] == HASH:
                start, at = next_token(text, start + 1)
            if is_pair(text, start, at, MINUS_ONE):
                out.state[SIGNAL] = 1
                return 0
            set_id(out, start, at)
            at = line_end(text, at)
        elif letter != VERTEX and letter != EDGE:
            return fail(out, BAD_LINE, start)
        elif not begun:
            return fail(out, NO_GRAPH, start)
        else:
            fault, at = _vertex(text, table, out, at, rows) if letter == VERTEX else _edge(text, table, out, at, edges)
            start, at = next_token(text, at)
            if fault or start < at:
                return fail(out, fault if fault else BAD_LINE, start)
            rows, edges = rows + (letter == VERTEX), edges + (letter == EDGE)
        at += 1
    return _close(out, rows, edges) if begun else 0
