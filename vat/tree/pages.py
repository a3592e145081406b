"""States in pages, where they name neither offsets in the arena nor members.

An entry has a record's rows and then its states, each `[words, (node, depth)...]`. A node is counted from the first
row; a mark has `~label` instead. An entry for the empty pattern has no states: every node is a candidate for the root.
"""

from vatmine.vat import frames
from vatmine.vat.frames import NONE, Search, key_of, room, set_top, top
from vatmine.vat.jit import I32, inline, kernel
from vatmine.vat.jit.ops import copy
from vatmine.vat.tree import layout
from vatmine.vat.tree.layout import close_state, depth_in, key_for, label_in, put_candidate, row_words, state_end
from vatmine.vat.tree.members import member_with, take_table

FIRST_BAND = 8 * layout.ROW


@inline
def _write_state(s: Search, frame: int, state: int, start: int) -> int:
    out = start + 1
    for at in range(state + layout.STATE, state_end(s, state), layout.CANDIDATE):
        node, key = s.arena[at], key_of(s, frame, layout.member(s, at))
        word = ~label_in(key) if node == NONE else node - layout.record(s, state)
        put_candidate(s, out, word, depth_in(key))
        out += layout.CANDIDATE
    s.arena[start] = out - start
    return out


@kernel
def write_page(s: Search, frame: int) -> bool:
    state, record, entry = layout.states(s, frame), NONE, NONE
    frames.set_body(s, frame, top(s))
    while state < layout.states_end(s, frame):
        if layout.record(s, state) != record:
            record, entry = layout.record(s, state), top(s)
            words = layout.ROWS + row_words(s, record)
            if not room(s, words):
                return False
            copy(s.arena, entry, s.arena, record - layout.ROWS, words)
            frames.set_weight(s, entry, layout.records(s, state))
            set_top(s, entry + words)
        if not room(s, layout.state_words(s, state)):
            return False
        set_top(s, _write_state(s, frame, state, top(s)))
        state = state_end(s, state)
        is_last = state == layout.states_end(s, frame) or layout.record(s, state) != record
        if is_last and not frames.take_summands(s, record - layout.ROWS):
            return False
        frames.set_span(s, entry, top(s) - entry)
    frames.set_body_end(s, frame, top(s))
    return True


@inline
def _read_candidate(s: Search, frame: int, table: I32, node: int, key: int, out: int) -> int:
    member = member_with(s, frame, table, key)
    if member == NONE:
        return out
    put_candidate(s, out, node, member)
    layout.set_candidate_count(s, frame, member, layout.candidate_count(s, frame, member) + 1)
    return out + layout.CANDIDATE


@inline
def _read_roots(s: Search, frame: int, table: I32, record: int) -> bool:
    if not room(s, layout.STATE + row_words(s, record) // layout.ROW * layout.CANDIDATE):
        return False
    out = top(s) + layout.STATE
    for node in range(record, record + row_words(s, record), layout.ROW):
        out = _read_candidate(s, frame, table, node, layout.label(s, node), out)
    set_top(s, close_state(s, top(s), out, record, frames.weight(s, record - layout.ROWS)))
    return True


@inline
def _read_state(s: Search, frame: int, table: I32, record: int, stored: int) -> bool:
    if not room(s, layout.STATE + s.arena[stored]):
        return False
    out = top(s) + layout.STATE
    for at in range(stored + 1, stored + s.arena[stored], layout.CANDIDATE):
        word = s.arena[at]
        node, label = (NONE, ~word) if word < 0 else (record + word, layout.label(s, record + word))
        out = _read_candidate(s, frame, table, node, key_for(layout.stored_depth(s, at), label), out)
    set_top(s, close_state(s, top(s), out, record, frames.weight(s, record - layout.ROWS)))
    return True


@inline
def _read_entry(s: Search, frame: int, table: I32, entry: int) -> bool:
    record = entry + layout.ROWS
    stored, end = record + row_words(s, record), frames.entry_end(s, entry)
    if stored == end:
        return _read_roots(s, frame, table, record)
    while stored < end:
        if not _read_state(s, frame, table, record, stored):
            return False
        stored += s.arena[stored]
    return True


@kernel
def read_page(s: Search, frame: int) -> bool:
    """For verdicts the records come in bands of size, as a small one soonest shows that nothing can be inserted."""
    table, longest = take_table(s, frame), 1
    if len(table) == 0:
        return False
    layout.set_states(s, frame, top(s))
    least, most = 0, len(s.arena) if s.registers[frames.ONLY] == frames.ALL else FIRST_BAND
    while least < longest:
        entry = frames.body(s, frame)
        while entry < frames.body_end(s, frame):
            words = row_words(s, entry + layout.ROWS)
            if least < words <= most and not _read_entry(s, frame, table, entry):
                return False
            entry, longest = frames.next_entry(s, entry), max(longest, words)
        least, most = most, most + most // 2
    layout.set_states_end(s, frame, top(s))
    return True
