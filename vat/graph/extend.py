"""Where rows come from: a parent's rows, or a search of the record.

A child's row is the rest of its parent's row, from the chosen extension on, and then the free arcs of the new vertex.
An extension that led to that same vertex now closes a cycle. So only the new vertex is looked up in the record, and
what was infrequent in the parent is not carried on.
"""

from typing import NamedTuple

from vatmine.vat.frames import NONE, Search
from vatmine.vat.graph import rows
from vatmine.vat.graph.entry import Adjacency, adjacency, first_arc, is_twin, tag_at, target_at, type_at
from vatmine.vat.graph.keys import FORWARD, closing_key, forward_key, source_of, tag_of
from vatmine.vat.graph.layout import CLIQUE
from vatmine.vat.graph.matcher import FIT_WORDS, FOUND, GAVE_UP, IMAGE, begin, next_match
from vatmine.vat.graph.rows import RowWriter
from vatmine.vat.graph.sketch import Sketch, column, frontier_of
from vatmine.vat.graph.slots import LEAST_KEY, USELESS, SlotTable, key_in, slot_of
from vatmine.vat.graph.symmetry import forget_symmetry
from vatmine.vat.jit import I32, inline, kernel
from vatmine.vat.jit.ops import as_i64, clear, copy

ONLY_CLOSES = 1  # an heir that was given up, though its step may still close a cycle


class Growth(NamedTuple):
    """The step from a class to its child."""

    key: int
    newest: int  # the child's last vertex
    old_slots: I32
    heirs: I32  # for each of the parent's slots, the child's, shifted as in a row


@kernel
def _insert_closing(arena: I32, t: SlotTable, at: int, out: int, key: int) -> int:
    """Returns the words by which the row grew."""
    slot = slot_of(t, key)
    if slot == USELESS:
        return 0
    copy(arena, at + 2, arena, at, out - at)
    arena[at] = slot << rows.TARGET_BITS | rows.NO_TARGET
    return 2


@kernel
def _keep_common(arena: I32, g: Adjacency, words: int, forwards: int, end: int, vertex: int) -> tuple[int, int]:
    """A clique grows only by common neighbours, so all others count as used. Returns the row's new end and digest."""
    used, near = as_i64(arena[end + 1 :]), as_i64(arena[end + 1 + 2 * words :])
    clear(near, 0, words)
    for arc in range(first_arc(g, vertex), first_arc(g, vertex + 1)):
        rows.include(near, target_at(g, arc))
    for i in range(words):
        used[i] |= ~near[i]
    out, digest = forwards, 0
    for at in range(forwards, end, 2):
        x = arena[at] & rows.TARGETS
        out, digest = rows.put_word(arena, out, digest, arena[at], not rows.holds(used, x))
    copy(arena, out + 1, arena, end + 1, 2 * words)
    return out, digest


@inline
def _extend(w: RowWriter, t: SlotTable, g: Adjacency, growth: Growth, at: int, place: int, clique: bool) -> int:
    """Write at `place` the row that the occurrence at `at` becomes."""
    arena, chosen = w.arena, w.arena[at]
    vertex = chosen & rows.TARGETS if growth.key >= FORWARD else NONE
    at, digest = rows.first_inherited(w, at), 0
    out = forwards = start = rows.open_row(w, place)
    while arena[at] >= 0:
        word = arena[at]
        heir, x = growth.heirs[word >> rows.TARGET_BITS], word & rows.TARGETS
        if (x == vertex) & (word != chosen) & (heir != USELESS):
            key = key_in(growth.old_slots, word >> rows.TARGET_BITS)
            grown = _insert_closing(arena, t, forwards, out, closing_key(growth.newest, source_of(key), tag_of(key)))
            out, forwards = out + grown, forwards + grown
        out, digest = rows.put_word(arena, out, digest, heir | x, (heir > ONLY_CLOSES) & (x != vertex))
        at += 2
    used = as_i64(arena[at + 1 :])
    if vertex != NONE:
        for arc in range(first_arc(g, vertex), first_arc(g, vertex + 1)):
            x = target_at(g, arc)
            if x == vertex:
                grown = _insert_closing(
                    arena, t, forwards, out, closing_key(growth.newest, growth.newest, tag_at(g, arc))
                )
                out, forwards = out + grown, forwards + grown
            else:
                slot = slot_of(t, forward_key(growth.newest, type_at(g, arc)))
                out, digest = rows.put(arena, out, digest, slot, x, not rows.holds(used, x))
    now_used = as_i64(arena[out + 1 :])
    if w.words == 1:
        now_used[0] = used[0] | int(vertex != NONE) << (vertex & 63)
    else:
        copy(now_used, 0, used, 0, w.words)
        if vertex != NONE:
            rows.include(now_used, vertex)
    if clique and vertex != NONE:
        out, digest = _keep_common(arena, g, w.words, forwards, out, vertex)
    return rows.finish(w, start, out, digest)


@inline
def extend_rows(s: Search, t: SlotTable, growth: Growth, entry: int, at: int, first: int) -> tuple[int, int]:
    """Extend one record's occurrences. Returns the end of its rows or TOO_MANY, and the next record's occurrence."""
    arena, g, clique = s.arena, adjacency(s.arena, entry), s.options[CLIQUE] != 0
    w, out = rows.writer_for(s, t, g, entry, first, arena[at + 1] >= 0), first
    while at >= 0:
        # Of two free twins, the record's symmetry lets the first stand for both.
        if not (arena[at + 1] == at - 2 and arena[at - 2] == arena[at] - 1 and is_twin(g, arena[at] & rows.TARGETS)):
            out = _extend(w, t, g, growth, at, out, clique)
            if out > w.limit:
                return rows.TOO_MANY, rows.next_record(arena, at)
        at = arena[at + 1]
    return out, ~at


@inline
def _write_closings(w: RowWriter, t: SlotTable, g: Adjacency, p: Sketch, fits: I32, vertices: int, out: int) -> int:
    """Returns the row's new end. As when a row is extended, they need not count in its digest."""
    image, vertex_at = column(p, IMAGE), fits[FIT_WORDS * g.vertices :]
    frontier, first_closed = (0, 0) if w.opening else (frontier_of(p, vertices), vertices - 1)
    for v in range(vertices):
        vertex_at[image[v]] = v
    for v in range(frontier, vertices):
        for arc in range(first_arc(g, image[v]), first_arc(g, image[v] + 1)):
            x = target_at(g, arc)
            if fits[x] < 0 and vertex_at[x] >= max(v, first_closed):
                slot = slot_of(t, closing_key(vertex_at[x], v, tag_at(g, arc)))
                out = rows.put(w.arena, out, 0, slot, rows.NO_TARGET, True)[0]
    return out


@inline
def _write_match(w: RowWriter, t: SlotTable, g: Adjacency, p: Sketch, fits: I32, vertices: int, place: int) -> int:
    image, digest, frontier = column(p, IMAGE), 0, source_of(t.facts[LEAST_KEY])
    out = start = rows.open_row(w, place)
    if t.facts[LEAST_KEY] < FORWARD:
        out, frontier = _write_closings(w, t, g, p, fits, vertices, out), 0 if w.opening else frontier_of(p, vertices)
    for v in range(frontier, vertices):
        for arc in range(first_arc(g, image[v]), first_arc(g, image[v] + 1)):
            x = target_at(g, arc)
            if fits[x] >= 0:
                out, digest = rows.put(w.arena, out, digest, slot_of(t, forward_key(v, type_at(g, arc))), x, True)
    if out == start:
        return place
    used = as_i64(w.arena[out + 1 :])
    used[0] = 0
    if w.words > 1:
        clear(used, 0, w.words)
    for v in range(vertices):
        rows.include(used, image[v])
    return rows.finish(w, start, out, digest)


@kernel
def list_rows(s: Search, t: SlotTable, p: Sketch, vertices: int, entry: int, first: int) -> int:
    """Write a record's rows by searching it. Returns their end, or TOO_MANY."""
    g, fits = adjacency(s.arena, entry), s.arena[first + 3 * rows.allowance(s) :]
    if not rows.is_listable(s, g):
        return rows.TOO_MANY
    w, out = rows.writer_for(s, t, g, entry, first, vertices > 1), first
    forget_symmetry(p, vertices)
    begin(g, p, fits, vertices)
    v, fuel = 0, 8 * rows.allowance(s)
    while out <= w.limit:
        outcome, fuel = next_match(s, g, p, fits, vertices, v, fuel)
        if outcome != FOUND:
            return rows.TOO_MANY if outcome == GAVE_UP else out
        v, out = vertices - 1, _write_match(w, t, g, p, fits, vertices, out)
    return rows.TOO_MANY
