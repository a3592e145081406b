"""From the occurrences of a member to the states of its class, counting their candidates on the way."""

from typing import NamedTuple

from vatmine.vat.frames import NONE, WIDTH, Search, key_of, set_top, top
from vatmine.vat.jit import I32, inline, kernel
from vatmine.vat.tree.counter import LeafCounter, counter_of, note, reset
from vatmine.vat.tree.layout import (
    BUCKETS,
    CANDIDATE,
    CAP,
    INDUCED,
    LABEL,
    OCCURRENCE,
    RECORD,
    RECORDS,
    ROW,
    STATE,
    STATES,
    STATES_END,
    TAG,
    UNORDERED,
    WORDS,
    close_state,
    depth_in,
    first_below,
    past_below,
    row_words,
    state_end,
)
from vatmine.vat.tree.marks import mark_record

STATE_WORDS = 64  # a record's states may take this much for each one that CAP allows, besides the size of its rows


class NewLeaf(NamedTuple):
    """What is fixed while one record is extended by one member."""

    frame: int
    width: int
    depth: int
    induced: bool
    unordered: bool
    counter: LeafCounter
    record: int
    weight: int


@inline
def _put(s: Search, leaf: NewLeaf, out: int, node: int, slot: int) -> int:
    s.arena[out], s.arena[out + TAG] = node, slot
    note(leaf.counter, slot, leaf.record, leaf.weight)
    return out + CANDIDATE


@inline
def _put_earlier(s: Search, leaf: NewLeaf, state: int, chosen: int, out: int) -> int:
    """Without an order, the candidates before the chosen one may be its siblings too, unless they are above it."""
    for at in range(state + STATE, chosen, CANDIDATE):
        node, member = s.arena[at], s.arena[at + TAG]
        beside = leaf.induced or past_below(s, node) <= s.arena[chosen]
        if beside and depth_in(key_of(s, leaf.frame, member)) == leaf.depth:
            out = _put(s, leaf, out, node, member)
    return out


@inline
def _put_state(s: Search, leaf: NewLeaf, state: int, chosen: int, start: int) -> int:
    """The state that follows from mapping the new leaf to a candidate: what lies below it, then what stays."""
    node, at, end, out = s.arena[chosen], chosen + CANDIDATE, state_end(s, state), start + STATE
    past = past_below(s, node)
    if leaf.induced:
        for below in range(first_below(s, node), past, ROW):
            out = _put(s, leaf, out, below, leaf.width + s.arena[below + LABEL])
    elif leaf.unordered or leaf.depth == 0:
        while at < end and node < s.arena[at] < past:
            out = _put(s, leaf, out, s.arena[at], leaf.width + s.arena[at + TAG])
            at += CANDIDATE
    else:  # the common case, in one loop without a branch
        while at < end:
            out = _put(s, leaf, out, s.arena[at], leaf.width * (s.arena[at] < past) + s.arena[at + TAG])
            at += CANDIDATE
    if leaf.depth:
        if leaf.unordered:
            out = _put_earlier(s, leaf, state, chosen, out)
        while at < end:
            out = _put(s, leaf, out, s.arena[at], s.arena[at + TAG])
            at += CANDIDATE
    return close_state(s, start, out, leaf.record, leaf.weight)


@inline
def _is_needless(s: Search, leaf: NewLeaf, state: int, chosen: int, earlier: int) -> bool:
    """Whether an earlier choice in the same state leaves all that this one would.

    An embedded root does, for a root inside it. In order, so does any node before one with nothing below it. Without
    order, two induced leaves are interchangeable.
    """
    node = s.arena[chosen]
    if leaf.induced:
        bare = first_below(s, node) == past_below(s, node)
        return bare and (not leaf.unordered or first_below(s, earlier) == past_below(s, earlier))
    if leaf.depth == 0:
        return bool(node < past_below(s, earlier))
    bare = chosen + CANDIDATE == state_end(s, state) or s.arena[chosen + CANDIDATE] >= past_below(s, node)
    return bool(bare and not leaf.unordered and node >= past_below(s, earlier))


@inline
def _put_states(s: Search, leaf: NewLeaf, occurrences: I32, out: int) -> int:
    """Returns the end of the record's new states, or NONE if it is marked or has too many."""
    limit = min(len(s.arena), out + row_words(s, leaf.record) + s.options[CAP] * STATE_WORDS)
    allowed, previous, earlier = s.options[CAP], NONE, NONE
    for i in range(0, len(occurrences), OCCURRENCE):
        state, chosen = occurrences[i], occurrences[i + 1]
        node = s.arena[chosen]
        if state == previous and _is_needless(s, leaf, state, chosen, earlier):
            continue
        if node == NONE or allowed == 0:
            return NONE
        children = past_below(s, node) - first_below(s, node) if leaf.induced else 0
        if out + s.arena[state + WORDS] + children > limit:
            return NONE
        end = _put_state(s, leaf, state, chosen, out)
        allowed -= end > out
        out, previous, earlier = end, state, node
    return out


@kernel
def select(s: Search, frame: int, member: int, child: int) -> bool:
    counter = counter_of(s, frame)
    reset(counter)
    width, depth = s.arena[frame + WIDTH], depth_in(key_of(s, frame, member))
    induced, unordered = s.options[INDUCED] != 0, s.options[UNORDERED] != 0
    bucket = s.arena[frame + BUCKETS] + 2 * member
    at, stop, out = s.arena[bucket], s.arena[bucket + 1], top(s)
    s.arena[child + STATES] = out
    while at < stop:
        record, past = s.arena[s.arena[at] + RECORD], at + OCCURRENCE
        while past < stop and s.arena[s.arena[past] + RECORD] == record:
            past += OCCURRENCE
        leaf = NewLeaf(frame, width, depth, induced, unordered, counter, record, s.arena[s.arena[at] + RECORDS])
        end = _put_states(s, leaf, s.arena[at:past], out)
        if end == NONE:
            set_top(s, out)
            end = mark_record(s, frame, member, child, s.arena[at:past])
            if end == NONE:
                return False
        at, out = past, end
    s.arena[child + STATES_END] = out
    set_top(s, out)
    return True
