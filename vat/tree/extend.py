"""From the occurrences of a member to the states of its class, counting their candidates on the way."""

from typing import NamedTuple

from vatmine.vat import frames
from vatmine.vat.frames import NONE, Search, key_of, set_top, top
from vatmine.vat.jit import I32, inline, kernel
from vatmine.vat.tree import layout
from vatmine.vat.tree.counter import LeafCounter, counter_of, note, reset
from vatmine.vat.tree.layout import close_state, depth_in, first_below, past_below, put_candidate, row_words, state_end
from vatmine.vat.tree.marks import mark_record

STATE_WORDS = 64  # a record's states may take this much for each one that CAP allows, besides the size of its rows
WORDS_A_SHARE = 32 * layout.ROW  # for so many of its rows, an induced record may have CAP more short states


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
    put_candidate(s, out, node, slot)
    note(leaf.counter, slot, leaf.record, leaf.weight)
    return out + layout.CANDIDATE


@inline
def _put_earlier(s: Search, leaf: NewLeaf, state: int, chosen: int, out: int) -> int:
    """Without an order, the candidates before the chosen one may be its siblings too, unless they are above it."""
    for at in range(state + layout.STATE, chosen, layout.CANDIDATE):
        node, member = s.arena[at], layout.member(s, at)
        beside = leaf.induced or past_below(s, node) <= s.arena[chosen]
        if beside and depth_in(key_of(s, leaf.frame, member)) == leaf.depth:
            out = _put(s, leaf, out, node, member)
    return out


@inline
def _put_state(s: Search, leaf: NewLeaf, state: int, chosen: int, start: int) -> int:
    """The state that follows from mapping the new leaf to a candidate: what lies below it, then what stays."""
    node, at, end, out = s.arena[chosen], chosen + layout.CANDIDATE, state_end(s, state), start + layout.STATE
    past = past_below(s, node)
    if leaf.induced:
        for below in range(first_below(s, node), past, layout.ROW):
            out = _put(s, leaf, out, below, leaf.width + layout.label(s, below))
    elif leaf.unordered or leaf.depth == 0:
        while at < end and node < s.arena[at] < past:
            out = _put(s, leaf, out, s.arena[at], leaf.width + layout.member(s, at))
            at += layout.CANDIDATE
    else:  # the common case, in one loop without a branch
        while at < end:
            out = _put(s, leaf, out, s.arena[at], leaf.width * (s.arena[at] < past) + layout.member(s, at))
            at += layout.CANDIDATE
    if leaf.depth:
        if leaf.unordered:
            out = _put_earlier(s, leaf, state, chosen, out)
        while at < end:
            out = _put(s, leaf, out, s.arena[at], layout.member(s, at))
            at += layout.CANDIDATE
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
    bare = chosen + layout.CANDIDATE == state_end(s, state) or s.arena[chosen + layout.CANDIDATE] >= past_below(s, node)
    return bool(bare and not leaf.unordered and node >= past_below(s, earlier))


@inline
def _only_descends(s: Search, leaf: NewLeaf, node: int, earlier: int) -> bool:
    """Whether an embedded leaf at this node has less below it than at the earlier one above, and the same beside it.

    In order, that is so if both subtrees end together. Without order, nothing may lie between the two either.
    """
    if leaf.induced or past_below(s, node) != past_below(s, earlier):
        return False
    return not leaf.unordered or node == earlier + layout.ROW


@inline
def _put_states(s: Search, leaf: NewLeaf, occurrences: I32, out: int) -> int:
    """Returns the end of the record's new states, or NONE if it is marked or has too many."""
    words, cap = row_words(s, leaf.record), s.options[layout.CAP]
    more = leaf.induced * cap * words // WORDS_A_SHARE
    limit = min(len(s.arena), out + words + cap * STATE_WORDS + more * layout.STATE)
    allowed, previous, earlier = cap + more, NONE, NONE
    for i in range(0, len(occurrences), layout.OCCURRENCE):
        state, chosen = occurrences[i], occurrences[i + 1]
        node = s.arena[chosen]
        if state == previous and _only_descends(s, leaf, node, earlier):
            earlier = node
            continue
        if state == previous and _is_needless(s, leaf, state, chosen, earlier):
            continue
        if node == NONE or allowed == 0:
            return NONE
        children = past_below(s, node) - first_below(s, node) if leaf.induced else 0
        if out + layout.state_words(s, state) + children > limit:
            return NONE
        end = _put_state(s, leaf, state, chosen, out)
        allowed -= end > out
        out, previous, earlier = end, state, node
    return out


@kernel
def extend_states(s: Search, frame: int, member: int, child: int) -> bool:
    counter = counter_of(s, frame)
    reset(counter)
    width, depth = frames.width(s, frame), depth_in(key_of(s, frame, member))
    induced, unordered = s.options[layout.INDUCED] != 0, s.options[layout.UNORDERED] != 0
    bucket = layout.buckets(s, frame) + 2 * member
    at, stop, out = s.arena[bucket], s.arena[bucket + 1], top(s)
    layout.set_states(s, child, out)
    while at < stop:
        record, past = layout.record(s, s.arena[at]), at + layout.OCCURRENCE
        while past < stop and layout.record(s, s.arena[past]) == record:
            past += layout.OCCURRENCE
        leaf = NewLeaf(frame, width, depth, induced, unordered, counter, record, layout.records(s, s.arena[at]))
        end = _put_states(s, leaf, s.arena[at:past], out)
        if end == NONE:
            set_top(s, out)
            end = mark_record(s, frame, member, child, s.arena[at:past])
            if end == NONE:
                return False
        at, out = past, end
    layout.set_states_end(s, child, out)
    set_top(s, out)
    return True
