"""Make a class's body from its states, and deliver their candidates to its members."""

from vatmine.vat import frames
from vatmine.vat.frames import NONE, Search, room, set_top, take, top
from vatmine.vat.jit import inline, kernel
from vatmine.vat.jit.ops import copy
from vatmine.vat.tree import layout
from vatmine.vat.tree.counter import CELL, SUM, counter_of, provide_counter, slot_key
from vatmine.vat.tree.layout import CANDIDATE, OCCURRENCE, STATE, state_end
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
    words = frames.width(s, child) * frames.MEMBER
    copy(s.arena, end, s.arena, frames.members(s, child), words)
    set_top(s, end + words)
    layout.set_states_end(s, child, end)
    frames.set_members(s, child, end)
    frames.set_body(s, child, layout.states(s, child))
    frames.set_body_end(s, child, end)
    return write_page(s, child) if as_page else True


@inline
def _take_buckets(s: Search, frame: int) -> bool:
    """Each starts empty, with room for its member's candidates."""
    buckets = take(s, 2 * frames.width(s, frame))
    if buckets == NONE:
        return False
    layout.set_buckets(s, frame, buckets)
    for member in range(frames.next_member(s, frame), frames.member_limit(s, frame)):
        s.arena[buckets + 2 * member], s.arena[buckets + 2 * member + 1] = top(s), top(s)
        if take(s, OCCURRENCE * layout.candidate_count(s, frame, member)) == NONE:
            return False
    return True


@kernel
def index(s: Search, frame: int) -> bool:
    if frames.is_bottom(s, frame) and not read_page(s, frame):
        return False
    if not (provide_counter(s, frame) and _take_buckets(s, frame)):
        return False
    ends = s.arena[layout.buckets(s, frame) + 1 :]
    low, high = frames.next_member(s, frame), frames.member_limit(s, frame)
    state, stop = layout.states(s, frame), layout.states_end(s, frame)
    while state < stop:
        end = state_end(s, state)
        for at in range(state + STATE, end, CANDIDATE):
            member = layout.member(s, at)
            if low <= member < high:
                out = ends[2 * member]
                s.arena[out], s.arena[out + 1], ends[2 * member] = state, at, out + OCCURRENCE
        state = end
    return True
