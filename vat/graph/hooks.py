"""The hooks for every kind of graph pattern.

A class's members are the frequent steps at its frontier: the closing steps of its newest vertex, and the forward steps
that do not come before its last one. Those that give a canonical code are searched. The others stay as inactive
members, because a later step can make them canonical. For closed and maximal patterns all other frequent extensions
stay too, as `perfect` describes.
"""

from vatmine.vat import frames
from vatmine.vat.driver import Hooks, select_nothing, specialise
from vatmine.vat.frames import NONE, Search, count_of, key_of, room, take, top
from vatmine.vat.graph.canonical import has_ties, is_canonical
from vatmine.vat.graph.counting import chain_of, count, sketch_of, sketch_to_choose
from vatmine.vat.graph.entry import adjacency, enter
from vatmine.vat.graph.keys import FORWARD, NO_KEY, STEP, far_of, source_of, write_step
from vatmine.vat.graph.layout import CLIQUE, DIRECTED, PRUNE_AUTOMORPHISMS, TESTS
from vatmine.vat.graph.loading import index
from vatmine.vat.graph.matcher import FIT_WORDS, FOUND, GAVE_UP, find
from vatmine.vat.graph.perfect import remove_perfect
from vatmine.vat.graph.rows import entry_of, keeps_barred, next_record
from vatmine.vat.graph.rules import allows, builds_clique, is_barred
from vatmine.vat.graph.sketch import Sketch, column, pop, push
from vatmine.vat.graph.symmetry import SAME, find_symmetry
from vatmine.vat.jit import I32, inline, kernel
from vatmine.vat.jit.ops import as_i64, copy

_REPEATED = 10  # a column: 1 for a vertex whose orbit holds an earlier one
_DROP, _CARRY, _SEARCH = range(3)


@inline
def _completes(code: I32, key: int) -> bool:
    """Whether the step joins a clique's newest vertex to the last of the others. Only then does its size rise."""
    if key < FORWARD:
        return far_of(key) >= source_of(key) - 1
    return len(code) == 1 or code[len(code) - 1] == ~0


@kernel
def grow(s: Search, frame: int, member: int, child: int) -> bool:
    key, length = key_of(s, frame, member), frames.length(s, child)
    if length == 0:
        frames.append_word(s, child, key)
        return True
    write_step(s.options, s.code, length, key)
    frames.set_length(s, child, frames.length(s, child) + STEP)
    if not s.options[CLIQUE] or _completes(s.code[:length], key):
        frames.set_size(s, child, length // STEP + 1)
    return True


@inline
def _find_orbits(s: Search, p: Sketch, vertices: int) -> None:
    """Automorphism pruning: a step at a repeated vertex gives a pattern that an earlier vertex gives a smaller code."""
    repeated, symmetric = column(p, _REPEATED), s.options[PRUNE_AUTOMORPHISMS] != 0 and has_ties(p, vertices)
    if symmetric:
        find_symmetry(p, vertices, 0)
    repeated[0] = 0
    for v in range(1, vertices):
        repeated[v] = symmetric and (column(p, SAME)[v] != NONE or repeated[source_of(p.keys[p.step[v]])] != 0)


@inline
def _judge(s: Search, p: Sketch, vertices: int, edges: int, key: int) -> int:
    barred = keeps_barred(s) and is_barred(s.options, p, vertices, key)
    grown, verdict = push(p, s.options[DIRECTED], edges + 1, vertices, key), _CARRY
    if not allows(s.options, p, grown, edges + 1):
        verdict = _DROP
    elif not barred and not (key >= FORWARD and column(p, _REPEATED)[source_of(key)]):
        if s.options[CLIQUE] and key < FORWARD and far_of(key) < source_of(key) - 1:
            # Half joined, the newest vertex splits equal ones in two sets, and a test would try each way to interleave
            # them. Nothing is reported until a later step completes the clique, and that step is tested.
            verdict = _SEARCH if builds_clique(p.keys[edges], vertices, key) else _CARRY
        elif not s.options[CLIQUE] or builds_clique(p.keys[edges], vertices, key):
            as_i64(s.scratch)[TESTS] += 1
            verdict = _SEARCH if is_canonical(p, grown, edges + 1) else _CARRY
    pop(p, edges + 1, vertices, key)
    return verdict


@inline
def _is_selected(s: Search, child: int, kept: int, records: int) -> bool:
    """Whether the pattern is closed, or maximal, if its frequent extensions are this many of the first members."""
    if s.registers[frames.ONLY] == frames.MAXIMAL:
        return kept == 0
    for member in range(kept):
        if count_of(s, child, member) == records:
            return False
    return True


@kernel
def choose(s: Search, child: int, records: int) -> bool:
    if frames.length(s, child) == 0:
        return False
    if keeps_barred(s) and remove_perfect(s, child, records):
        frames.keep_members(s, child, 0, 0)
        return False
    p, vertices, edges = sketch_to_choose(s, child)
    active, kept, least = 0, 0, NO_KEY
    if frames.width(s, child):
        _find_orbits(s, p, vertices)
    for member in range(frames.width(s, child)):
        key = key_of(s, child, member)
        verdict = _judge(s, p, vertices, edges, key)
        if verdict != _DROP:
            frames.swap_members(s, child, member, kept)
            kept += 1
        if verdict == _SEARCH:
            frames.swap_members(s, child, kept - 1, active)
            active, least = active + 1, min(least, key)
    if keeps_barred(s):
        frames.keep_members(s, child, active, kept)
        return edges > 0 and _is_selected(s, child, kept, records)
    width = active
    for member in range(active, kept):
        if key_of(s, child, member) > least:
            frames.swap_members(s, child, member, width)
            width += 1
    frames.keep_members(s, child, active, width)
    return bool(edges > 0 and edges == frames.size(s, child))


@inline
def _copy_records(s: Search, child: int, at: int) -> bool:
    """Take a copy of each record on a chain. A mark may stand for a record without the child, so that is searched."""
    p, vertices, edges = sketch_of(s, child)
    while at:
        entry, outcome = entry_of(s.arena, at), FOUND
        g, span = adjacency(s.arena, entry), frames.span(s, entry)
        if not room(s, max(span, FIT_WORDS * g.vertices)):
            return False
        if edges and s.arena[at] < 0:
            outcome = find(s, g, p, s.arena[top(s) :], vertices)
        if outcome == GAVE_UP:
            return False
        if outcome == FOUND:
            copy(s.arena, take(s, span), s.arena, entry, span)
        at = next_record(s.arena, at)
    return True


@kernel
def project(s: Search, frame: int, member: int, child: int, as_page: bool) -> bool:
    """In a search the child's rows are there since `count`. Its page is the records that hold it."""
    frames.set_body(s, child, top(s))
    chain = chain_of(s, frame, member) if as_page else 0
    if chain and not _copy_records(s, child, chain):
        return False
    frames.set_body_end(s, child, top(s))
    return True


HOOKS = Hooks(enter, index, grow, select_nothing, count, choose, project)
DRIVER = specialise(HOOKS)
