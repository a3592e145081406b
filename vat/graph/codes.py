"""Graph patterns in bulk: their canonical forms, their sub-patterns and their written forms.

A code that is given here need not be canonical. `work` has room for the sketch of the longest.
"""

from vatmine.vat.bulk.family.codes import code_at
from vatmine.vat.bulk.family.waiting import Waiting, is_awaited
from vatmine.vat.frames import NONE
from vatmine.vat.graph.canonical import make_canonical
from vatmine.vat.graph.digests import coloured, digest_without
from vatmine.vat.graph.keys import FORWARD, STEP, ends_of, read_step, tag_of, write_step
from vatmine.vat.graph.layout import CLIQUE, DIRECTED, label_of
from vatmine.vat.graph.rules import allows, qualifies
from vatmine.vat.graph.sketch import Sketch, add_edge, column, degree_of, load, push, reach, sketch_in
from vatmine.vat.jit import I32, I64, U8, inline, kernel
from vatmine.vat.jit.ops import copy
from vatmine.vat.patterns import Codes
from vatmine.vat.records import Records

_SPLITS = 10  # a column, by step


@kernel
def _write_canonical(options: I64, p: Sketch, vertices: int, edges: int, code: I32) -> None:
    code[0] = label_of(options, make_canonical(p, vertices, edges))
    for step in range(1, edges + 1):
        write_step(options, code, STEP * step - 2, p.keys[step])


@inline
def _leave_out(options: I64, code: I32, p: Sketch, vertices: int, step_out: int, vertex_out: int) -> int:
    """Rebuild a loaded pattern without one step or one vertex. Returns the edges left, or 0 if they fall apart."""
    for v in range(vertices):
        p.head[v] = 0
    edges, reached, start = 0, 1, 0
    for step in range(1, len(code) // STEP + 1):
        key = read_step(options, code, step)
        earlier, later = ends_of(key, reached)
        reached += key >= FORWARD
        if step != step_out and earlier != vertex_out and later != vertex_out:
            edges, start = edges + 1, earlier
            add_edge(p, options[DIRECTED], edges, earlier, later, tag_of(key))
    apart = -reach(p, vertices, start, False)
    for v in range(vertices):
        apart += p.head[v] != 0
    return 0 if apart else edges


@inline
def _is_needless(p: Sketch, step: int) -> bool:
    """Whether a clique is still one without this edge, as it is a loop or one of several."""
    later, earlier = p.target[2 * step], ends_of(p.keys[step], 0)[0]
    arc = p.head[earlier]
    while arc and (arc == 2 * step or p.target[arc] != later):
        arc = p.after[arc]
    return bool(earlier == later or arc != 0)


@inline
def _find_splits(p: Sketch, vertices: int, edges: int) -> None:
    """Note the edges without which a free tree falls apart: those that lead to no leaf."""
    for step in range(1, edges + 1):
        is_inner = edges < vertices and p.after[p.head[p.target[2 * step]]] != 0
        column(p, _SPLITS)[step] = is_inner and p.after[p.head[p.target[2 * step + 1]]] != 0


@inline
def _can_go(options: I64, p: Sketch, vertices: int, step: int, vertex: int) -> bool:
    if not options[CLIQUE]:
        return vertex == NONE and not column(p, _SPLITS)[step]
    if vertex == NONE:
        return _is_needless(p, step)
    inward, outward = degree_of(p, vertex)
    return inward + outward == vertices - 1


@kernel
def shrink(options: I64, codes: Codes, whole: bool, work: I32, out: Codes, owners: I64) -> int:
    """Write each code's canonical form if `whole`, or else those of its connected one-step sub-patterns.

    A step takes an edge away, or from a clique a vertex that has just one edge to each other. Returns how many."""
    number = 0
    for i in range(len(codes.starts) - 1):
        code = code_at(codes, i)
        edges = len(code) // STEP
        p = sketch_in(work, edges)
        vertices = load(options, code, p)
        _find_splits(p, vertices, edges)
        for part in range(1 if whole else edges + vertices * options[CLIQUE]):
            step, vertex = (part + 1, NONE) if part < edges else (NONE, part - edges)
            if options[CLIQUE]:
                load(options, code, p)
            if whole or _can_go(options, p, vertices, step, vertex):
                left = _leave_out(options, code, p, vertices, NONE if whole else step, vertex)
                if left:
                    out.starts[number + 1], owners[number] = out.starts[number] + 1 + STEP * left, i
                    _write_canonical(options, p, vertices, left, code_at(out, number))
                    number += 1
    return number


@kernel
def shrink_awaited(options: I64, codes: Codes, w: Waiting, work: I32, colours: I64, out: Codes, owners: I64) -> int:
    """As `shrink` for the awaited sub-patterns of canonical codes that are not cliques."""
    number = 0
    for i in range(len(codes.starts) - 1):
        code = code_at(codes, i)
        edges, g = len(code) // STEP, coloured(code, colours)
        p, vertices, before = sketch_in(work, edges), 0, number
        for step in range(edges if edges > 1 else 0, 0, -1):
            if w.wants_one and number > before:
                break
            if not is_awaited(w, i, digest_without(g, step - 1)):
                continue
            out.starts[number + 1], owners[number] = out.starts[number] + len(code) - STEP, i
            if step == edges:  # a prefix of a canonical code is canonical
                copy(out.words, out.starts[number], code, 0, len(code) - STEP)
                number += 1
            else:
                vertices = vertices or load(options, code, p)
                if _leave_out(options, code, p, vertices, step, NONE):
                    _write_canonical(options, p, vertices, edges - 1, code_at(out, number))
                    number += 1
    return number


@kernel
def judge(options: I64, codes: Codes, work: I32, verdicts: U8) -> None:
    """Whether each pattern has the declared properties, completeness apart."""
    for i in range(len(codes.starts) - 1):
        code = code_at(codes, i)
        p, edges = sketch_in(work, len(code) // STEP), len(code) // STEP
        vertices, valid = load(options, code[:1], p), True
        for step in range(1, edges + 1):
            vertices = push(p, options[DIRECTED], step, vertices, read_step(options, code, step))
            valid = valid and allows(options, p, vertices, step)
        verdicts[i] = valid and qualifies(options, p, vertices, edges)


@kernel
def lay_out(codes: Codes, out: Records) -> None:
    """Each pattern as a record, in rows whose ends are NONE to begin with."""
    for i in range(len(codes.starts) - 1):
        code, first = code_at(codes, i), out.starts[i]
        row = first
        for at in range(0, len(code), STEP):
            if code[at] >= 0:
                out.labels[row] = code[at]
                row += 1
        newest = 0
        for at in range(1, len(code), STEP):
            newest += code[at + 2] >= 0
            earlier = ~code[at] >> 1
            out.sources[row], out.targets[row] = (newest, earlier) if ~code[at] & 1 else (earlier, newest)
            out.labels[row] = code[at + 1]
            row += 1
        out.starts[i + 1] = row
