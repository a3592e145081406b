"""Count the extensions of a record that has too many states, by searching it for each one that it might have."""

from typing import NamedTuple

from vatmine.vat import frames
from vatmine.vat.frames import NONE, Search, key_of, room, take
from vatmine.vat.jit import I32, inline, kernel
from vatmine.vat.tree import layout
from vatmine.vat.tree.counter import CELL, SEEN, counter_of, note, slot_key, slots_of
from vatmine.vat.tree.matcher import TreeMatcher, close_matcher, match, match_extension, matcher_words, open_matcher


class Probe(NamedTuple):
    frame: int
    member: int
    mark: int
    weight: int
    matcher: TreeMatcher


@kernel
def _try_slot(s: Search, probe: Probe, slot: int) -> bool:
    """Add the slot to the mark if the record has it. A slot that is settled has seen `~record`."""
    counter, record = counter_of(s, probe.frame), probe.matcher.record
    seen = counter.cells[slot * CELL + SEEN]
    if seen == ~record:
        return True
    key = slot_key(s, probe.frame, probe.member, slot)
    found = 1 if seen == record else match_extension(s, probe.matcher, layout.depth_in(key), layout.label_in(key))
    if found == NONE:
        return False
    note(counter, slot, record, found * probe.weight)
    counter.cells[slot * CELL + SEEN] = ~record
    if found:
        at = layout.state_end(s, probe.mark)
        layout.put_candidate(s, at, NONE, slot)
        layout.set_state_words(s, probe.mark, layout.state_words(s, probe.mark) + layout.CANDIDATE)
    return True


@inline
def _try_members(s: Search, probe: Probe, state: int) -> bool:
    """The members that the state has, beside the new leaf or, if embedded, below it."""
    depth = layout.depth_in(key_of(s, probe.frame, probe.member))
    for at in range(state + layout.STATE, layout.state_end(s, state), layout.CANDIDATE):
        member = layout.member(s, at)
        level = layout.depth_in(key_of(s, probe.frame, member))
        if 0 < level <= depth and not _try_slot(s, probe, member):
            return False
        may_go_below = level == depth and not s.options[layout.INDUCED]
        if may_go_below and not _try_slot(s, probe, frames.width(s, probe.frame) + member):
            return False
    return True


@inline
def _try_children(s: Search, probe: Probe) -> bool:
    """The labels of the children of any node with the new leaf's label."""
    leaves = probe.matcher.lists[len(probe.matcher.code) // layout.NODE - 1]
    for at in range(leaves + 1, leaves + 1 + s.arena[leaves]):
        for below in range(layout.first_below(s, s.arena[at]), layout.past_below(s, s.arena[at]), layout.ROW):
            if not _try_slot(s, probe, frames.width(s, probe.frame) + layout.label(s, below)):
                return False
    return True


@inline
def _try_all(s: Search, probe: Probe, occurrences: I32) -> bool:
    if match(s, probe.matcher, False) != 1:
        return False
    for i in range(0, len(occurrences), layout.OCCURRENCE):
        is_new = i == 0 or occurrences[i] != occurrences[i - layout.OCCURRENCE]
        if is_new and not _try_members(s, probe, occurrences[i]):
            return False
    return not s.options[layout.INDUCED] or _try_children(s, probe)


@kernel
def mark_record(s: Search, frame: int, member: int, child: int, occurrences: I32) -> int:
    """Write at the top the mark of the record with these occurrences. Returns its end; NONE if full or stopping."""
    record, code = layout.record(s, occurrences[0]), frames.code(s, child)
    most = min(slots_of(s, frame), layout.row_words(s, record) // layout.ROW * (len(code) // layout.NODE))
    mark = take(s, layout.STATE + layout.CANDIDATE * most)
    if mark == NONE or not room(s, matcher_words(s, code, record)):
        return NONE
    layout.set_state_words(s, mark, layout.STATE)
    probe = Probe(frame, member, mark, layout.records(s, occurrences[0]), open_matcher(s, code, record))
    done = _try_all(s, probe, occurrences)
    close_matcher(s, probe.matcher)
    return layout.close_state(s, mark, layout.state_end(s, mark), record, probe.weight) if done else NONE
