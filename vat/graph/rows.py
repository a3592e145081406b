"""A class's embeddings, and how a child's follow from its parent's.

An embedding is kept as a row that holds only what its future depends on: its extensions in order of key, each an
occurrence whose first word is a slot and the record's vertex that it leads to; then `~entry`; then a bit for each
vertex of the record that is in use. An embedding without extensions has no row.

A child's row is the rest of its parent's row, from the chosen extension on, followed by the free arcs of the new vertex.
An extension that led to that same vertex now closes a cycle. So only the new vertex is looked up in the record, and
what was infrequent in the parent is not carried on.
"""

from typing import NamedTuple

from vatmine.vat.frames import NONE, WEIGHT, Search
from vatmine.vat.graph.entry import Adjacency, adjacency, first_arc, is_twin, tag_at, target_at, type_at
from vatmine.vat.graph.keys import CAP, CLIQUE, FORWARD, PRUNE_MAPPINGS, closing_key, forward_key, source_of, tag_of
from vatmine.vat.graph.matcher import FOUND, GAVE_UP, IMAGE, begin, next_match
from vatmine.vat.graph.sketch import Sketch, column
from vatmine.vat.graph.slots import GOLDEN, USELESS, Tally, key_in, link, slot_of
from vatmine.vat.graph.symmetry import forget_symmetry
from vatmine.vat.jit import I32, I64, inline, kernel
from vatmine.vat.jit.ops import as_i64, clear, copy

TARGET_BITS = 13
TARGETS = (1 << TARGET_BITS) - 1
MOST_SLOTS = 1 << (31 - TARGET_BITS)
MOST_WORDS = 1 << 18  # of one record's rows
TOO_MANY = -1

# The start of `scratch`, in 64-bit words: three counters, then recent rows as (hash, offset). The sketch follows.
VISITS, ROWS, TESTS = range(3)
_RECENT = 4
_RECENT_MASK = 2 * 512 - 2
SKETCH = 2 * (_RECENT + _RECENT_MASK + 2)


class Writer(NamedTuple):
    """What the rows of one record share."""

    arena: I32
    slots: I32
    notes: I64
    entry: int
    weight: int
    first: int  # where they start
    limit: int  # where they may end
    words: int  # 64-bit words in a set of vertices
    seed: int  # for hashes; 0 if equal rows are not sought


class Step(NamedTuple):
    """The step from a class to its child."""

    key: int
    newest: int  # the child's last vertex
    old_slots: I32
    heirs: I32  # for each of the parent's slots, the child's, shifted as in a row


@inline
def allowance(s: Search) -> int:
    """The most words for one record's rows. Writing them takes up to four times that."""
    return min(len(s.arena) >> 5, MOST_WORDS)


@inline
def is_listable(s: Search, g: Adjacency) -> bool:
    return g.vertices <= TARGETS and 4 * first_arc(g, g.vertices) + 8 <= allowance(s)


@inline
def _writer(s: Search, t: Tally, g: Adjacency, entry: int, first: int, several: bool) -> Writer:
    notes, limit = as_i64(s.scratch), first + min(s.options[CAP], allowance(s))
    notes[VISITS] += 1
    seed = notes[VISITS] * GOLDEN if several and s.options[PRUNE_MAPPINGS] else 0
    return Writer(s.arena, t.slots, notes, entry, s.arena[entry + WEIGHT], first, limit, (g.vertices + 63) >> 6, seed)


@inline
def _is_repeat(w: Writer, start: int, end: int) -> bool:
    """Canonical-mapping pruning: mappings onto the same vertices with the same extensions have the same future."""
    used, digest = as_i64(w.arena[end + 1 :]), w.seed
    digest += used[0] * GOLDEN
    for at in range(start, end, 2):
        digest = (digest + w.arena[at]) * GOLDEN
    place = _RECENT + (digest >> 50 & _RECENT_MASK)
    known, other = w.notes[place], w.notes[place + 1]
    w.notes[place], w.notes[place + 1] = digest, start
    if known != digest or not w.first <= other < start:
        return False
    for at in range(start, end + 1, 2):
        if w.arena[at] != w.arena[at - start + other]:
            return False
    for i in range(w.words):
        if used[i] != as_i64(w.arena[end + 1 - start + other :])[i]:
            return False
    w.notes[place + 1] = other
    return True


@inline
def _finish(w: Writer, start: int, end: int) -> int:
    """Given a row's extensions and its set of vertices, count it. Returns where the next row starts."""
    w.arena[end] = ~w.entry
    if start == end or (w.seed != 0 and _is_repeat(w, start, end)):
        return start
    w.notes[ROWS] += 1
    at = start
    while w.arena[at] >= 0:
        link(w.arena, w.slots, w.arena[at] >> TARGET_BITS, at, w.first, w.weight)
        at += 2
    return end + 1 + 2 * w.words


@inline
def _put(arena: I32, out: int, slot: int, target: int, wanted: bool) -> int:
    arena[out] = slot << TARGET_BITS | target
    return out + 2 * (wanted & (slot != USELESS))


@kernel
def _insert_closing(arena: I32, t: Tally, at: int, out: int, key: int) -> int:
    """Returns the words by which the row grew."""
    slot = slot_of(t, key)
    if slot == USELESS:
        return 0
    copy(arena, at + 2, arena, at, out - at)
    arena[at] = slot << TARGET_BITS
    return 2


@kernel
def _keep_common(arena: I32, g: Adjacency, words: int, forwards: int, end: int, vertex: int) -> int:
    """A clique grows only by common neighbours, so all others count as used. Returns the row's new end."""
    used, near = as_i64(arena[end + 1 :]), as_i64(arena[end + 1 + 2 * words :])
    clear(near, 0, words)
    for arc in range(first_arc(g, vertex), first_arc(g, vertex + 1)):
        near[target_at(g, arc) >> 6] |= 1 << (target_at(g, arc) & 63)
    for i in range(words):
        used[i] |= ~near[i]
    out = forwards
    for at in range(forwards, end, 2):
        x = arena[at] & TARGETS
        out = _put(arena, out, arena[at] >> TARGET_BITS, x, used[x >> 6] >> (x & 63) & 1 == 0)
    copy(arena, out + 1, arena, end + 1, 2 * words)
    return out


@inline
def _extend(w: Writer, t: Tally, g: Adjacency, step: Step, at: int, start: int, clique: bool) -> int:
    """Write at `start` the row that the occurrence at `at` becomes."""
    arena, chosen = w.arena, w.arena[at]
    vertex = chosen & TARGETS if step.key >= FORWARD else NONE
    while arena[at + 1] == at - 2:
        at -= 2
    out = forwards = start
    while arena[at] >= 0:
        word = arena[at]
        heir, x = step.heirs[word >> TARGET_BITS], word & TARGETS
        if (x == vertex) & (word != chosen) & (heir != USELESS):
            key = key_in(step.old_slots, word >> TARGET_BITS)
            grown = _insert_closing(arena, t, forwards, out, closing_key(step.newest, source_of(key), tag_of(key)))
            out, forwards = out + grown, forwards + grown
        arena[out] = heir | x
        out += 2 * ((heir != USELESS) & (x != vertex))
        at += 2
    used = as_i64(arena[at + 1 :])
    if vertex != NONE:
        for arc in range(first_arc(g, vertex), first_arc(g, vertex + 1)):
            x = target_at(g, arc)
            if x == vertex:
                grown = _insert_closing(arena, t, forwards, out, closing_key(step.newest, step.newest, tag_at(g, arc)))
                out, forwards = out + grown, forwards + grown
            else:
                slot = slot_of(t, forward_key(step.newest, type_at(g, arc)))
                out = _put(arena, out, slot, x, used[x >> 6] >> (x & 63) & 1 == 0)
    now_used = as_i64(arena[out + 1 :])
    now_used[0] = used[0]
    if w.words > 1:
        copy(now_used, 0, used, 0, w.words)
    if vertex != NONE:
        now_used[vertex >> 6] |= 1 << (vertex & 63)
        if clique:
            out = _keep_common(arena, g, w.words, forwards, out, vertex)
    return _finish(w, start, out)


@inline
def entry_of(arena: I32, at: int) -> int:
    """The record of an occurrence, which may also be a mark."""
    while arena[at] >= 0:
        at += 2
    return int(~arena[at])


@inline
def next_record(arena: I32, at: int) -> int:
    while at >= 0:
        at = arena[at + 1]
    return ~at


@inline
def extend_rows(s: Search, t: Tally, step: Step, entry: int, at: int, first: int) -> tuple[int, int]:
    """Extend one record's occurrences. Returns the end of its rows or TOO_MANY, and the next record's occurrence."""
    arena, g, clique = s.arena, adjacency(s.arena, entry), s.options[CLIQUE] != 0
    w, out = _writer(s, t, g, entry, first, arena[at + 1] >= 0), first
    while at >= 0:
        # Of two free twins, the record's symmetry lets the first stand for both.
        if not (arena[at + 1] == at - 2 and arena[at - 2] == arena[at] - 1 and is_twin(g, arena[at] & TARGETS)):
            out = _extend(w, t, g, step, at, out, clique)
            if out > w.limit:
                return TOO_MANY, next_record(arena, at)
        at = arena[at + 1]
    return out, ~at


@inline
def _write_match(w: Writer, t: Tally, g: Adjacency, p: Sketch, fits: I32, vertices: int, start: int) -> int:
    image, newest, out = column(p, IMAGE), vertices - 1, start
    frontier = source_of(p.keys[p.step[newest]])
    for v in range(frontier, vertices):
        for arc in range(first_arc(g, image[v]), first_arc(g, image[v] + 1)):
            if target_at(g, arc) == image[newest]:
                out = _put(w.arena, out, slot_of(t, closing_key(newest, v, tag_at(g, arc))), 0, True)
    for v in range(frontier, vertices):
        for arc in range(first_arc(g, image[v]), first_arc(g, image[v] + 1)):
            if fits[target_at(g, arc)] >= 0:
                out = _put(w.arena, out, slot_of(t, forward_key(v, type_at(g, arc))), target_at(g, arc), True)
    used = as_i64(w.arena[out + 1 :])
    clear(used, 0, w.words)
    for v in range(vertices):
        used[image[v] >> 6] |= 1 << (image[v] & 63)
    return _finish(w, start, out)


@kernel
def list_rows(s: Search, t: Tally, p: Sketch, vertices: int, entry: int, first: int) -> int:
    """Write a record's rows by searching it. Returns their end, or TOO_MANY."""
    g, fits = adjacency(s.arena, entry), s.arena[first + 3 * allowance(s) :]
    if not is_listable(s, g):
        return TOO_MANY
    w, out = _writer(s, t, g, entry, first, vertices > 1), first
    forget_symmetry(p, vertices)
    begin(g, p, fits)
    v, fuel = 0, 8 * allowance(s)
    while out <= w.limit:
        outcome, fuel = next_match(s, g, p, fits, vertices, v, fuel)
        if outcome != FOUND:
            return TOO_MANY if outcome == GAVE_UP else out
        v, out = vertices - 1, _write_match(w, t, g, p, fits, vertices, out)
    return TOO_MANY
