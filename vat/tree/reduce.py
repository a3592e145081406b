"""Cut a class's states down to what its search needs: no useless candidate, no needless state, no record twice."""

from vatmine.vat import frames
from vatmine.vat.frames import NONE, Search
from vatmine.vat.hashing import mix
from vatmine.vat.jit import I32, inline
from vatmine.vat.jit.ops import bit_length, clear, copy
from vatmine.vat.tree import layout
from vatmine.vat.tree.counter import CELL, SUM
from vatmine.vat.tree.layout import close_state, first_below, past_below, put_candidate, state_end

MOST_RECENT = 1 << 14  # places in the table of states that later records may join
MOST_COMPARED = 32  # states of one record; any further ones are kept as they are
LONGEST_JOINED = layout.STATE + 32 * layout.CANDIDATE


@inline
def _keep_members(s: Search, cells: I32, members: I32, state: int, start: int) -> int:
    """Move a state down to `start`, with members for slots and without the candidates that are no member."""
    record, weight = layout.record(s, state), layout.records(s, state)
    out, signature = start + layout.STATE, 0
    for at in range(state + layout.STATE, state_end(s, state), layout.CANDIDATE):
        node, member = s.arena[at], cells[layout.slot(s, at) * CELL + SUM]
        kept = member != NONE
        put_candidate(s, out, node, member)
        members[max(member, 0) * frames.MEMBER + layout.CANDIDATE_COUNT] += kept
        signature |= kept << ((node // layout.ROW + member) & 31)
        out += layout.CANDIDATE * kept
    layout.set_signature(s, start, signature)
    return close_state(s, start, out, record, weight)


@inline
def _is_part(s: Search, part: int, whole: int) -> bool:
    if layout.signature(s, part) & ~layout.signature(s, whole):
        return False
    at, end, other, other_end = part + layout.STATE, state_end(s, part), whole + layout.STATE, state_end(s, whole)
    while at < end and end - at <= other_end - other:
        at += layout.CANDIDATE * (s.arena[at] == s.arena[other] and layout.member(s, at) == layout.member(s, other))
        other += layout.CANDIDATE
    return at == end


@inline
def _admit(s: Search, first: int, new: int) -> int:
    """Add a state to those of its record, from `first` up to it, so that none is part of another. Returns their end.

    Whatever grows from a state grows from any that has all its candidates, so the record is counted all the same.
    """
    state = first
    while state < new:
        if _is_part(s, new, state):
            return new
        if _is_part(s, state, new):
            words = layout.state_words(s, state)
            copy(s.arena, state, s.arena, state + words, state_end(s, new) - state - words)
            new -= words
        else:
            state = state_end(s, state)
    return state_end(s, new)


@inline
def _same_below(s: Search, a: int, b: int) -> bool:
    """Whether two nodes of induced records have equal descendants, whose rows follow those of their children."""
    row, end, shift = first_below(s, a), past_below(s, a), first_below(s, b) - first_below(s, a)
    if layout.digest(s, a) != layout.digest(s, b) or past_below(s, b) != end + shift:
        return False
    while row < end:
        for word in (layout.LABEL, layout.FIRST, layout.PAST):
            if s.arena[row + word] != s.arena[row + shift + word]:
                return False
        row, end = row + layout.ROW, max(end, past_below(s, row))
    return True


@inline
def _same_inside(s: Search, a: int, b: int, words: int) -> bool:
    """Whether two candidates of embedded records are above equally many of those in the `words` from them on."""
    for at in range(layout.CANDIDATE, words, layout.CANDIDATE):
        inside = s.arena[a] < s.arena[a + at] < past_below(s, s.arena[a])
        if inside != (s.arena[b] < s.arena[b + at] < past_below(s, s.arena[b])):
            return False
        if not inside:
            break
    return True


@inline
def _are_alike(s: Search, a: int, b: int) -> bool:
    words = layout.state_words(s, a)
    if words != layout.state_words(s, b):
        return False
    if not frames.same_summands(s, layout.record(s, a) - layout.ROWS, layout.record(s, b) - layout.ROWS):
        return False
    for at in range(layout.STATE, words, layout.CANDIDATE):
        if layout.member(s, a + at) != layout.member(s, b + at):
            return False
        if s.options[layout.INDUCED]:
            alike = _same_below(s, s.arena[a + at], s.arena[b + at])
        else:
            alike = _same_inside(s, a + at, b + at, words - at)
        if not alike:
            return False
    return True


@inline
def _digest(s: Search, state: int) -> int:
    digest = 0
    for at in range(state + layout.STATE, state_end(s, state), layout.CANDIDATE):
        below = layout.digest(s, s.arena[at]) if s.options[layout.INDUCED] else 0
        digest = mix(digest, layout.member(s, at) + below + 1)
    return digest >> 40


@inline
def _join(s: Search, recent: I32, state: int) -> int:
    """Let an earlier record stand for this one too, if each has one state and they are alike. Returns the states' end.

    The two then hold the same patterns among those that grow from the class's members, and no others are counted.
    """
    if layout.state_words(s, state) > LONGEST_JOINED or s.arena[state + layout.STATE] == NONE:
        return state_end(s, state)
    place = _digest(s, state) & (len(recent) - 1)
    if recent[place] and _are_alike(s, recent[place], state):
        layout.set_records(s, recent[place], layout.records(s, recent[place]) + layout.records(s, state))
        return state
    recent[place] = state
    return state_end(s, state)


@inline
def recent_words(s: Search, child: int) -> int:
    return min(MOST_RECENT, 1 << bit_length((layout.states_end(s, child) - layout.states(s, child)) // 4))


@inline
def reduce_states(s: Search, child: int, cells: I32, recent: I32) -> int:
    """`cells` has each slot's member for its SUM, and `recent` is `recent_words` long. Returns the states' new end."""
    clear(recent, 0, len(recent))
    members = s.arena[frames.members(s, child) :]
    state, stop = layout.states(s, child), layout.states_end(s, child)
    out, joins = state, s.registers[frames.ONLY] == frames.ALL  # a verdict needs all of each record
    while state < stop:
        record, first, seen = layout.record(s, state), out, 0
        while state < stop and layout.record(s, state) == record:
            following = state_end(s, state)
            end = _keep_members(s, cells, members, state, out)
            out = _admit(s, first, out) if first < out < end and seen < MOST_COMPARED else end
            state, seen = following, seen + 1
        if joins and first < out == state_end(s, first):
            out = _join(s, recent, first)
    return int(out)
