"""States in pages, where they name neither offsets in the arena nor members.

An entry has a record's rows and then its states, each `[words, (node, depth)...]`. A node is counted from the first
row; a mark has `~label` instead. An entry for the empty pattern has no states: every node is a candidate for the root.

An embedded record keeps only the rows that the search can still use: its candidates and, in case it is marked later and
has to be matched, those with a label of the pattern. A verdict on a pattern needs them all.
"""

from vatmine.vat import frames
from vatmine.vat.frames import NONE, Search, key_of, room, set_top, top
from vatmine.vat.jit import I32, inline, kernel
from vatmine.vat.tree import layout
from vatmine.vat.tree.layout import (
    ROW,
    close_state,
    depth_in,
    first_below,
    key_for,
    label_in,
    past_below,
    put_candidate,
    row_words,
    state_end,
)
from vatmine.vat.tree.members import member_with, take_table

FIRST_BAND = 8 * ROW


@inline
def _write_state(s: Search, frame: int, state: int, places: I32, start: int) -> int:
    out = start + 1
    for at in range(state + layout.STATE, state_end(s, state), layout.CANDIDATE):
        node, key = s.arena[at], key_of(s, frame, layout.member(s, at))
        word = ~label_in(key) if node == NONE else places[(node - layout.record(s, state)) // ROW]
        put_candidate(s, out, word, depth_in(key))
        out += layout.CANDIDATE
    s.arena[start] = out - start
    return out


@inline
def _place_rows(s: Search, first: int, end: int, places: I32) -> None:
    """For each row of the record of these states, and for their end, the words of the rows before it that are kept."""
    record, rows = layout.record(s, first), len(places) - 1
    is_marked = s.arena[first + layout.STATE] == NONE
    keeps_all = is_marked or s.options[layout.INDUCED] != 0 or s.registers[frames.ONLY] != frames.ALL
    for row in range(rows):
        places[row] = keeps_all | s.scratch[layout.label(s, record + row * ROW)]
    state = end if keeps_all else first
    while state < end:
        for at in range(state + layout.STATE, state_end(s, state), layout.CANDIDATE):
            places[(s.arena[at] - record) // ROW] = 1
        state = state_end(s, state)
    words = 0
    for row in range(rows):
        places[row], words = words, words + ROW * places[row]
    places[rows] = words


@inline
def _write_rows(s: Search, record: int, places: I32, start: int) -> None:
    """A row that is not kept is written too, where the next will be."""
    for row in range(len(places) - 1):
        node, place = record + row * ROW, places[row]
        s.arena[start + place + layout.LABEL] = layout.label(s, node)
        s.arena[start + place + layout.FIRST] = places[(first_below(s, node) - record) // ROW] - place
        s.arena[start + place + layout.PAST] = places[(past_below(s, node) - record) // ROW] - place
        s.arena[start + place + layout.DIGEST] = layout.digest(s, node)
    s.arena[start - 1] = places[len(places) - 1]


@inline
def _write_entry(s: Search, frame: int, first: int, end: int) -> bool:
    record, entry = layout.record(s, first), top(s)
    rows, words = row_words(s, record) // ROW, layout.ROWS + row_words(s, record) + end - first
    if not room(s, words + rows + 1):
        return False
    places = s.arena[entry + words : entry + words + rows + 1]
    _place_rows(s, first, end, places)
    _write_rows(s, record, places, entry + layout.ROWS)
    state, out = first, entry + layout.ROWS + places[rows]
    while state < end:
        state, out = state_end(s, state), _write_state(s, frame, state, places, out)
    set_top(s, out)
    fits = frames.take_summands(s, record - layout.ROWS)
    frames.open_entry(s, entry, top(s) - entry, layout.records(s, first))
    return fits


@inline
def _flag_labels(s: Search, code: I32, flag: int) -> None:
    for node in range(len(code) // layout.NODE):
        s.scratch[layout.label_at(code, node)] = flag


@kernel
def write_page(s: Search, frame: int) -> bool:
    state, stop, fits = layout.states(s, frame), layout.states_end(s, frame), True
    frames.set_body(s, frame, top(s))
    _flag_labels(s, frames.code(s, frame), 1)
    while fits and state < stop:
        first = state
        while state < stop and layout.record(s, state) == layout.record(s, first):
            state = state_end(s, state)
        fits = _write_entry(s, frame, first, state)
    _flag_labels(s, frames.code(s, frame), 0)
    frames.set_body_end(s, frame, top(s))
    return fits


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
    if not room(s, layout.STATE + row_words(s, record) // ROW * layout.CANDIDATE):
        return False
    out = top(s) + layout.STATE
    for node in range(record, record + row_words(s, record), ROW):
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
