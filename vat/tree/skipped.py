"""The commonest part of an ordered pattern's `blanket`, read from states: a candidate that the new leaf has skipped.

A candidate that comes before the chosen one in a state is left of the new leaf or above it. If one member is so at
every occurrence, it can be inserted into all that grows from there. One that is above must keep its sides, as
`inside` says.
"""

from vatmine.vat import frames
from vatmine.vat.frames import NONE, Search, key_of
from vatmine.vat.jit import I32, inline, kernel
from vatmine.vat.jit.ops import lowest_bit
from vatmine.vat.tree import layout
from vatmine.vat.tree.layout import CANDIDATE, OCCURRENCE, STATE, depth_in, past_below, state_end

BITS = 64


@inline
def _bit(s: Search, candidate: int) -> int:
    return 1 << (layout.member(s, candidate) & BITS - 1)


@inline
def _is_above(s: Search, candidate: int, chosen: int) -> bool:
    return bool(
        s.arena[candidate] < s.arena[chosen] < past_below(s, s.arena[candidate]) and not s.options[layout.INDUCED]
    )


@inline
def _always_left(s: Search, occurrences: I32, only: int) -> int:
    """The bits that the members left of each occurrence have in common: of all members, or `only` of one."""
    common = -1
    for i in range(0, len(occurrences), OCCURRENCE):
        state, chosen, bits = occurrences[i], occurrences[i + 1], 0
        if s.arena[chosen] == NONE:
            return 0
        if i and state == occurrences[i - OCCURRENCE]:
            continue
        for at in range(state + STATE, chosen, CANDIDATE):
            if (only == NONE or layout.member(s, at) == only) and not _is_above(s, at, chosen):
                bits |= _bit(s, at)
        common &= bits
        if not common:
            break
    return common


@inline
def _has_left(s: Search, frame: int, occurrences: I32) -> bool:
    common = _always_left(s, occurrences, NONE)
    if not common or frames.width(s, frame) <= BITS:
        return common != 0
    at = occurrences[1] - CANDIDATE
    while layout.member(s, at) & BITS - 1 != lowest_bit(common):
        at -= CANDIDATE
    return _always_left(s, occurrences, layout.member(s, at)) != 0


@inline
def _nearest_above(s: Search, state: int, chosen: int, only: int) -> int:
    """A candidate of any member or `only` of one; NONE if there is none."""
    for at in range(chosen - CANDIDATE, state + STATE - 1, -CANDIDATE):
        if s.arena[at] != NONE and (only == NONE or layout.member(s, at) == only) and _is_above(s, at, chosen):
            return at
    return NONE


@inline
def _has_above(s: Search, frame: int, depth: int, occurrences: I32) -> bool:
    member, below, beside = NONE, 0, 0
    for i in range(0, len(occurrences), OCCURRENCE):
        state, chosen = occurrences[i], occurrences[i + 1]
        upper = _nearest_above(s, state, chosen, member)
        if upper == NONE:
            return False
        member = layout.member(s, upper)
        for at in range(chosen + CANDIDATE, state_end(s, state), CANDIDATE):
            if depth_in(key_of(s, frame, layout.member(s, at))) < depth:
                break
            if s.arena[at] >= past_below(s, s.arena[upper]):
                beside |= _bit(s, at)
            elif s.arena[at] >= past_below(s, s.arena[chosen]):
                below |= _bit(s, at)
        if below & beside:
            return False
    return True


@kernel
def always_skips(s: Search, frame: int, member: int, occurrences: I32) -> bool:
    """Given all the occurrences of a member. A root skips nothing, as no pattern has a node beside its root."""
    depth = depth_in(key_of(s, frame, member))
    return depth > 0 and (_has_left(s, frame, occurrences) or _has_above(s, frame, depth, occurrences))
