"""Cut a class's states down to what its search needs, and deliver their candidates to its members."""

from vatmine.vat.frames import (
    BODY,
    END,
    LAST,
    MEMBER,
    MEMBERS,
    NEXT,
    NONE,
    PARENT,
    SPARE,
    WIDTH,
    Search,
    member_at,
    set_top,
    take,
    top,
)  # fmt: skip
from vatmine.vat.jit import I32, inline, kernel
from vatmine.vat.jit.ops import copy
from vatmine.vat.tree.layout import (
    BUCKETS,
    CANDIDATE,
    OCCURRENCE,
    RECORD,
    SIGNATURE,
    STATE,
    STATES,
    STATES_END,
    TAG,
    WORDS,
    close_state,
    state_end,
)  # fmt: skip
from vatmine.vat.tree.members import member_with, take_table
from vatmine.vat.tree.pages import read_page, write_page
from vatmine.vat.tree.tally import CELL, SUM, provide_tally, slot_key, tally_of


@inline
def _keep_members(s: Search, cells: I32, members: I32, state: int, start: int) -> int:
    """Move a state down to `start`, with members for slots and without the candidates that are no member."""
    record, out, signature = s.arena[state + RECORD], start + STATE, 0
    for at in range(state + STATE, state_end(s, state), CANDIDATE):
        node, member = s.arena[at], cells[s.arena[at + TAG] * CELL + SUM]
        kept = member != NONE
        s.arena[out], s.arena[out + TAG] = node, member
        members[max(member, 0) * MEMBER + SPARE] += kept
        signature |= kept << (node + member & 31)
        out += CANDIDATE * kept
    s.arena[start + SIGNATURE] = signature
    return close_state(s, start, out, record)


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
def _reduce(s: Search, child: int, cells: I32) -> int:
    members = s.arena[s.arena[child + MEMBERS] :]
    state, stop = s.arena[child + STATES], s.arena[child + STATES_END]
    out, first, record = state, state, NONE
    while state < stop:
        if s.arena[state + RECORD] != record:
            first, record = out, s.arena[state + RECORD]
        following = state_end(s, state)
        end = _keep_members(s, cells, members, state, out)
        out = _admit(s, first, out) if first < out < end else end
        state = following
    return out


@kernel
def project(s: Search, frame: int, member: int, child: int, as_page: bool) -> bool:
    table, tally = take_table(s, child), tally_of(s, frame)
    if len(table) == 0:
        return False
    for i in range(1, tally.touched[0] + 1):
        slot = tally.touched[i]
        tally.cells[slot * CELL + SUM] = member_with(s, child, table, slot_key(s, frame, member, slot))
    end, words = _reduce(s, child, tally.cells), s.arena[child + WIDTH] * MEMBER
    copy(s.arena, end, s.arena, s.arena[child + MEMBERS], words)
    set_top(s, end + words)
    s.arena[child + STATES_END], s.arena[child + MEMBERS] = end, end
    s.arena[child + BODY], s.arena[child + END] = s.arena[child + STATES], end
    return write_page(s, child) if as_page else True


@inline
def _take_buckets(s: Search, frame: int) -> bool:
    """Each starts empty, with room for the candidates counted in its member's SPARE."""
    buckets = take(s, 2 * s.arena[frame + WIDTH])
    if buckets == NONE:
        return False
    s.arena[frame + BUCKETS] = buckets
    for member in range(s.arena[frame + NEXT], s.arena[frame + LAST]):
        s.arena[buckets + 2 * member], s.arena[buckets + 2 * member + 1] = top(s), top(s)
        if take(s, OCCURRENCE * s.arena[member_at(s, frame, member) + SPARE]) == NONE:
            return False
    return True


@kernel
def index(s: Search, frame: int) -> bool:
    if s.arena[frame + PARENT] == NONE and not read_page(s, frame):
        return False
    if not (provide_tally(s, frame) and _take_buckets(s, frame)):
        return False
    ends, low, high = s.arena[s.arena[frame + BUCKETS] + 1 :], s.arena[frame + NEXT], s.arena[frame + LAST]
    state, stop = s.arena[frame + STATES], s.arena[frame + STATES_END]
    while state < stop:
        end = state_end(s, state)
        for at in range(state + STATE, end, CANDIDATE):
            member = s.arena[at + TAG]
            if low <= member < high:
                out = ends[2 * member]
                s.arena[out], s.arena[out + 1], ends[2 * member] = state, at, out + OCCURRENCE
        state = end
    return True
