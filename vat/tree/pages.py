"""States in pages, where they name neither offsets in the arena nor members.

An entry has a record's rows and then its states, each `[words, (node, depth)...]`. A node is counted from the first
row; a mark has `~label` instead. An entry for the empty pattern has no states: every node is a candidate for the root.
"""

from vatmine.vat.frames import BODY, END, NONE, SPAN, SPARE, WEIGHT, Search, key_of, member_at, room, set_top, top
from vatmine.vat.jit import I32, inline, kernel
from vatmine.vat.jit.ops import copy
from vatmine.vat.tree.layout import (
    CANDIDATE,
    LABEL,
    RECORD,
    RECORDS,
    ROW,
    ROWS,
    STATE,
    STATES,
    STATES_END,
    TAG,
    WORDS,
    close_state,
    depth_in,
    key_for,
    label_in,
    row_words,
    state_end,
)
from vatmine.vat.tree.members import member_with, take_table


@inline
def _write_state(s: Search, frame: int, state: int, start: int) -> int:
    out = start + 1
    for at in range(state + STATE, state_end(s, state), CANDIDATE):
        node, key = s.arena[at], key_of(s, frame, s.arena[at + TAG])
        s.arena[out] = ~label_in(key) if node == NONE else node - s.arena[state + RECORD]
        s.arena[out + TAG] = depth_in(key)
        out += CANDIDATE
    s.arena[start] = out - start
    return out


@kernel
def write_page(s: Search, frame: int) -> bool:
    state, record, entry = s.arena[frame + STATES], NONE, NONE
    s.arena[frame + BODY] = top(s)
    while state < s.arena[frame + STATES_END]:
        if s.arena[state + RECORD] != record:
            record, entry = s.arena[state + RECORD], top(s)
            words = ROWS + row_words(s, record)
            if not room(s, words):
                return False
            copy(s.arena, entry, s.arena, record - ROWS, words)
            s.arena[entry + WEIGHT] = s.arena[state + RECORDS]
            set_top(s, entry + words)
        if not room(s, s.arena[state + WORDS]):
            return False
        set_top(s, _write_state(s, frame, state, top(s)))
        s.arena[entry + SPAN] = top(s) - entry
        state = state_end(s, state)
    s.arena[frame + END] = top(s)
    return True


@inline
def _read_candidate(s: Search, frame: int, table: I32, node: int, key: int, out: int) -> int:
    member = member_with(s, frame, table, key)
    if member == NONE:
        return out
    s.arena[out], s.arena[out + TAG] = node, member
    s.arena[member_at(s, frame, member) + SPARE] += 1
    return out + CANDIDATE


@inline
def _read_roots(s: Search, frame: int, table: I32, record: int) -> bool:
    if not room(s, STATE + row_words(s, record) // ROW * CANDIDATE):
        return False
    out = top(s) + STATE
    for node in range(record, record + row_words(s, record), ROW):
        out = _read_candidate(s, frame, table, node, s.arena[node + LABEL], out)
    set_top(s, close_state(s, top(s), out, record, s.arena[record - ROWS + WEIGHT]))
    return True


@inline
def _read_state(s: Search, frame: int, table: I32, record: int, stored: int) -> bool:
    if not room(s, STATE + s.arena[stored]):
        return False
    out = top(s) + STATE
    for at in range(stored + 1, stored + s.arena[stored], CANDIDATE):
        word = s.arena[at]
        node, label = (NONE, ~word) if word < 0 else (record + word, s.arena[record + word + LABEL])
        out = _read_candidate(s, frame, table, node, key_for(s.arena[at + TAG], label), out)
    set_top(s, close_state(s, top(s), out, record, s.arena[record - ROWS + WEIGHT]))
    return True


@kernel
def read_page(s: Search, frame: int) -> bool:
    table, entry = take_table(s, frame), s.arena[frame + BODY]
    if len(table) == 0:
        return False
    s.arena[frame + STATES] = top(s)
    while entry < s.arena[frame + END]:
        record = entry + ROWS
        stored, entry = record + row_words(s, record), entry + s.arena[entry + SPAN]
        if stored == entry and not _read_roots(s, frame, table, record):
            return False
        while stored < entry:
            if not _read_state(s, frame, table, record, stored):
                return False
            stored += s.arena[stored]
    s.arena[frame + STATES_END] = top(s)
    return True
