"""A class's embeddings, and the writing of one record's.

An embedding is kept as a row that holds only what its future depends on: its extensions in order of key, each an
occurrence whose first word is a slot and the record's vertex that it leads to; then `~entry`; then a bit for each
vertex of the record that is in use. An embedding without extensions has no row. Like the embedding lists of Gaston
(Nijssen and Kok 2004), rows spare the search a test for subgraph isomorphism.

A row that keeps its barred extensions too, as `perfect` describes, has them in any order, and an OPENING before them.
"""

from typing import NamedTuple

from vatmine.vat import frames
from vatmine.vat.frames import Search
from vatmine.vat.graph.entry import Adjacency, adjacency, first_arc, neighbours_of, target_at
from vatmine.vat.graph.layout import CAP, PRUNE_MAPPINGS, RECENT, RECENT_MASK, ROWS, VISITS
from vatmine.vat.graph.slots import ROW_WORDS, USELESS, SlotTable, link
from vatmine.vat.hashing import mix
from vatmine.vat.jit import I32, I64, inline, kernel
from vatmine.vat.jit.ops import as_i64, copy, lowest_bit, peek

TARGET_BITS = 13
TARGETS = (1 << TARGET_BITS) - 1
NO_TARGET = TARGETS  # of a closing step
OPENING, OPENING_WORDS = -1, 2
MOST_SLOTS = 1 << (31 - TARGET_BITS)
MOST_WORDS = 1 << 18  # of one record's rows
FAIR_WORDS = 1 << 14  # beyond which a record may not take much more than its share of the arena
TOO_MANY = -1
CACHED_WORDS = 1 << 19  # records that lie further into the arena are seldom in the cache
TOUCHED_RECORDS, TOUCHED_LINES, LINE = 16, 8, 8  # a line of the cache has eight 64-bit words


class RowWriter(NamedTuple):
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
    opening: int  # words before a row's extensions: OPENING_WORDS if the barred ones are kept, else 0


@inline
def allowance(s: Search) -> int:
    """The most words for one record's rows. Writing them takes up to four times that."""
    return min(len(s.arena) >> 5, MOST_WORDS)


@inline
def keeps_barred(s: Search) -> bool:
    return bool(s.registers[frames.ONLY] != frames.ALL)


@inline
def ration(s: Search, t: SlotTable, records: int) -> None:
    """Set the most words for one record's rows, so that a few records cannot crowd a class out of the arena.

    A search for a selection does without that, as one record with marks keeps it from pruning."""
    share = MOST_WORDS if keeps_barred(s) else 4 * (len(s.arena) - frames.top(s)) // max(1, records)
    t.facts[ROW_WORDS] = min(s.options[CAP], allowance(s), max(FAIR_WORDS, share))


@inline
def is_listable(s: Search, g: Adjacency) -> bool:
    return g.vertices <= TARGETS and 4 * first_arc(g, g.vertices) + 8 <= allowance(s)


@inline
def set_words(g: Adjacency) -> int:
    return (g.vertices + 63) >> 6


@inline
def writer_for(s: Search, t: SlotTable, g: Adjacency, entry: int, first: int, several: bool) -> RowWriter:
    notes, limit = as_i64(s.scratch), first + t.facts[ROW_WORDS]
    notes[VISITS] += 1
    seed = mix(0, notes[VISITS]) if several and s.options[PRUNE_MAPPINGS] else 0
    opening = OPENING_WORDS * keeps_barred(s)
    return RowWriter(s.arena, t.slots, notes, entry, frames.weight(s, entry), first, limit, set_words(g), seed, opening)


@inline
def holds(vertices: I64, x: int) -> bool:
    return bool(vertices[x >> 6] >> (x & 63) & 1)


@inline
def include(vertices: I64, x: int) -> None:
    vertices[x >> 6] |= 1 << (x & 63)


@kernel
def _covers(arena: I32, start: int, end: int, words: int, better: I64, worse: I64) -> bool:
    """Whether a row can reach nothing more with the vertices of `worse` in use than with those of `better`."""
    g, spare = adjacency(arena, ~arena[end]), arena[end + 1 + 2 * words :]
    seen, goals, stack, height = as_i64(spare), as_i64(spare[2 * words :]), spare[4 * words :], 0
    for i in range(words):
        seen[i], goals[i] = better[i] | worse[i], 0
        extra = better[i] & ~worse[i]
        while extra:
            stack[height] = 64 * i + lowest_bit(extra)
            height += 1
            extra &= extra - 1
    for at in range(start, end if height else start, 2):
        if arena[at] & TARGETS != NO_TARGET:
            include(goals, arena[at] & TARGETS)
    while height:
        height -= 1
        vertex = stack[height]
        if holds(goals, vertex):
            return False
        for arc in range(first_arc(g, vertex), first_arc(g, vertex + 1)):
            stack[height] = x = target_at(g, arc)
            height += not holds(seen, x)
            include(seen, x)
    return True


@inline
def _is_cut_off(g: Adjacency, sources: int, goals: int, seen: int) -> bool:
    """Whether no way leads from the sources to the goals through vertices not seen. Each is a set in one word."""
    while sources:
        fresh = neighbours_of(g, lowest_bit(sources)) & ~seen
        if fresh & goals:
            return False
        sources, seen = sources & sources - 1 | fresh, seen | fresh
    return True


@inline
def _merge(w: RowWriter, start: int, end: int, goals: int, old: I64, new: I64) -> bool:
    """Leave in `old` whichever of two sets of used vertices covers the other, if one does."""
    if w.words > 1:
        if _covers(w.arena, start, end, w.words, old, new):
            return True
        if not _covers(w.arena, start, end, w.words, new, old):
            return False
        copy(old, 0, new, 0, w.words)
        return True
    g, either = adjacency(w.arena, w.entry), old[0] | new[0]
    if _is_cut_off(g, either ^ new[0], goals, either):
        return True
    if not _is_cut_off(g, either ^ old[0], goals, either):
        return False
    old[0] = new[0]
    return True


@inline
def _is_needless(w: RowWriter, start: int, end: int, digest: int) -> bool:
    """Canonical-mapping pruning: one row serves for two with the same extensions, if it can reach all that both can.

    Mappings that extend different vertices of an orbit differ in their extensions, so they are all kept."""
    digest = mix(0, w.seed + digest)
    place = RECENT + (digest >> 50 & RECENT_MASK)
    known, other = w.notes[place], w.notes[place + 1]
    w.notes[place], w.notes[place + 1] = digest, start
    if known != digest or not w.first <= other < start:
        return False
    at, shift, goals = start, other - start, 0
    while w.arena[at] == w.arena[at + shift] and w.arena[at] >= 0:
        goals |= int(w.arena[at] & TARGETS < 64) << (w.arena[at] & 63)
        at += 2
    if at < end or w.arena[end + shift] >= 0:
        return False
    if not _merge(w, start, end, goals, as_i64(w.arena[end + 1 + shift :]), as_i64(w.arena[end + 1 :])):
        return False
    w.notes[place + 1] = other
    return True


@inline
def open_row(w: RowWriter, at: int) -> int:
    """Returns where the extensions of a row at this place start."""
    w.arena[at] = OPENING
    return at + w.opening


@inline
def first_inherited(w: RowWriter, at: int) -> int:
    """The first occurrence of a row that the child by this one may inherit."""
    if w.opening:
        while w.arena[at - OPENING_WORDS] != OPENING:
            at -= 2
    else:
        while w.arena[at + 1] == at - 2:
            at -= 2
    return at


@inline
def finish(w: RowWriter, start: int, end: int, digest: int) -> int:
    """Given a row's extensions and its set of vertices, count it. Returns the place of the next row.

    Rows with the same extensions have the same digest."""
    w.arena[end] = ~w.entry
    if start == end or (w.seed != 0 and _is_needless(w, start, end, digest)):
        return start - w.opening
    w.notes[ROWS] += 1
    at = start
    while w.arena[at] >= 0:
        link(w.arena, w.slots, w.arena[at] >> TARGET_BITS, at, w.first, w.weight)
        at += 2
    return end + 1 + 2 * w.words


@inline
def put_word(arena: I32, out: int, digest: int, word: int, wanted: bool) -> tuple[int, int]:
    """Add an occurrence to a row if it is wanted, without a branch. Returns the row's new end and digest."""
    arena[out] = word
    return out + 2 * wanted, digest + (word * word & -int(wanted))


@inline
def put(arena: I32, out: int, digest: int, slot: int, target: int, wanted: bool) -> tuple[int, int]:
    return put_word(arena, out, digest, slot << TARGET_BITS | target, wanted & (slot != USELESS))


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


@kernel
def touch_records(arena: I32, at: int) -> int:
    """Bring the next few records of a chain into the processor's cache together. Returns how many."""
    touched = 0
    while at and touched < TOUCHED_RECORDS:
        lines = as_i64(arena[entry_of(arena, at) & ~1 :])
        for line in range(TOUCHED_LINES):
            peek(lines, LINE * line)
        at, touched = next_record(arena, at), touched + 1
    return touched
