"""Make a class's body from its states, and deliver their candidates to its members."""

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
    room,
    set_top,
    take,
    top,
)
from vatmine.vat.jit import inline, kernel
from vatmine.vat.jit.ops import copy
from vatmine.vat.tree.counter import CELL, SUM, counter_of, provide_counter, slot_key
from vatmine.vat.tree.layout import (
    BUCKETS,
    CANDIDATE,
    OCCURRENCE,
    STATE,
    STATES,
    STATES_END,
    TAG,
    state_end,
)
from vatmine.vat.tree.members import member_with, take_table
from vatmine.vat.tree.pages import read_page, write_page
from vatmine.vat.tree.reduce import recent_words, reduce_states


@kernel
def project(s: Search, frame: int, member: int, child: int, as_page: bool) -> bool:
    table, counter = take_table(s, child), counter_of(s, frame)
    if len(table) == 0 or not room(s, recent_words(s, child)):
        return False
    for i in range(1, counter.touched[0] + 1):
        slot = counter.touched[i]
        counter.cells[slot * CELL + SUM] = member_with(s, child, table, slot_key(s, frame, member, slot))
    end = reduce_states(s, child, counter.cells, s.arena[top(s) : top(s) + recent_words(s, child)])
    words = s.arena[child + WIDTH] * MEMBER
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
    if not (provide_counter(s, frame) and _take_buckets(s, frame)):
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
