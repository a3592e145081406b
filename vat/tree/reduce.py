"""Cut a class's states down to what its search needs: no useless candidate, no needless state, no record twice."""

from vatmine.vat.frames import MEMBER, MEMBERS, NONE, SPARE, Search
from vatmine.vat.jit import I32, inline
from vatmine.vat.jit.ops import bit_length, clear, copy
from vatmine.vat.tree.counter import CELL, SUM
from vatmine.vat.tree.layout import (
    CANDIDATE,
    DIGEST,
    FIRST,
    INDUCED,
    LABEL,
    PAST,
    RECORD,
    RECORDS,
    ROW,
    SIGNATURE,
    STATE,
    STATES,
    STATES_END,
    TAG,
    WORDS,
    close_state,
    first_below,
    mixed,
    past_below,
    state_end,
)

MOST_RECENT = 1 << 14  # places in the table of states that later records may join
LONGEST_JOINED = STATE + 32 * CANDIDATE


@inline
def _keep_members(s: Search, cells: I32, members: I32, state: int, start: int) -> int:
    """Move a state down to `start`, with members for slots and without the candidates that are no member."""
    record, weight = s.arena[state + RECORD], s.arena[state + RECORDS]
    out, signature = start + STATE, 0
    for at in range(state + STATE, state_end(s, state), CANDIDATE):
        node, member = s.arena[at], cells[s.arena[at + TAG] * CELL + SUM]
        kept = member != NONE
        s.arena[out], s.arena[out + TAG] = node, member
        members[max(member, 0) * MEMBER + SPARE] += kept
        signature |= kept << (node // ROW + member & 31)
        out += CANDIDATE * kept
    s.arena[start + SIGNATURE] = signature
    return close_state(s, start, out, record, weight)


@inline
def _is_part(s: Search, part: int, whole: int) -> bool:
    if s.arena[part + SIGNATURE] & ~s.arena[whole + SIGNATURE]:
        return False
    at, end, other, other_end = part + STATE, state_end(s, part), whole + STATE, state_end(s, whole)
    while at < end and end - at <= other_end - other:
        at += CANDIDATE * (s.arena[at] == s.arena[other] and s.arena[at + TAG] == s.arena[other + TAG])
        other += CANDIDATE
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
            words = s.arena[state + WORDS]
            copy(s.arena, state, s.arena, state + words, state_end(s, new) - state - words)
            new -= words
        else:
            state = state_end(s, state)
    return state_end(s, new)


@inline
def _same_below(s: Search, a: int, b: int) -> bool:
    """Whether two nodes of induced records have equal descendants, whose rows follow those of their children."""
    row, end, shift = first_below(s, a), past_below(s, a), first_below(s, b) - first_below(s, a)
    if s.arena[a + DIGEST] != s.arena[b + DIGEST] or past_below(s, b) != end + shift:
        return False
    while row < end:
        for word in (LABEL, FIRST, PAST):
            if s.arena[row + word] != s.arena[row + shift + word]:
                return False
        row, end = row + ROW, max(end, past_below(s, row))
    return True


@inline
def _same_inside(s: Search, a: int, b: int, words: int) -> bool:
    """Whether two candidates of embedded records are above equally many of those in the `words` from them on."""
    for at in range(CANDIDATE, words, CANDIDATE):
        inside = s.arena[a] < s.arena[a + at] < past_below(s, s.arena[a])
        if inside != (s.arena[b] < s.arena[b + at] < past_below(s, s.arena[b])):
            return False
        if not inside:
            break
    return True


@inline
def _are_alike(s: Search, a: int, b: int) -> bool:
    words = s.arena[a + WORDS]
    if words != s.arena[b + WORDS]:
        return False
    for at in range(STATE, words, CANDIDATE):
        if s.arena[a + at + TAG] != s.arena[b + at + TAG] or not (
            _same_below(s, s.arena[a + at], s.arena[b + at])
            if s.options[INDUCED]
            else _same_inside(s, a + at, b + at, words - at)
        ):
            return False
    return True


@inline
def _digest(s: Search, state: int) -> int:
    digest = 0
    for at in range(state + STATE, state_end(s, state), CANDIDATE):
        below = s.arena[s.arena[at] + DIGEST] if s.options[INDUCED] else 0
        digest = mixed(digest, s.arena[at + TAG] + below)
    return digest >> 40


@inline
def _join(s: Search, recent: I32, state: int) -> int:
    """Let an earlier record stand for this one too, if each has one state and they are alike. Returns the states' end.

    The two then hold the same patterns among those that grow from the class's members, and no others are counted.
    """
    if s.arena[state + WORDS] > LONGEST_JOINED or s.arena[state + STATE] == NONE:
        return state_end(s, state)
    place = _digest(s, state) & len(recent) - 1
    if recent[place] and _are_alike(s, recent[place], state):
        s.arena[recent[place] + RECORDS] += s.arena[state + RECORDS]
        return state
    recent[place] = state
    return state_end(s, state)


@inline
def recent_words(s: Search, child: int) -> int:
    return min(MOST_RECENT, 1 << bit_length((s.arena[child + STATES_END] - s.arena[child + STATES]) // 4))


@inline
def reduce_states(s: Search, child: int, cells: I32, recent: I32) -> int:
    """`cells` has each slot's member for its SUM, and `recent` is `recent_words` long. Returns the states' new end."""
    clear(recent, 0, len(recent))
    members = s.arena[s.arena[child + MEMBERS] :]
    state, stop = s.arena[child + STATES], s.arena[child + STATES_END]
    out = state
    while state < stop:
        record, first = s.arena[state + RECORD], out
        while state < stop and s.arena[state + RECORD] == record:
            following = state_end(s, state)
            end = _keep_members(s, cells, members, state, out)
            out = _admit(s, first, out) if first < out < end else end
            state = following
        if first < out == state_end(s, first):
            out = _join(s, recent, first)
    return int(out)
