"""The driver of graphs with sums."""

from vatmine.vat import frames
from vatmine.vat.frames import Search, key_of, room, top
from vatmine.vat.graph.counting import chain_of, doubts_marks, sketch_of
from vatmine.vat.graph.entry import adjacency
from vatmine.vat.graph.hooks import HOOKS
from vatmine.vat.graph.layout import DIRECTED
from vatmine.vat.graph.matcher import FIT_WORDS, FOUND, GAVE_UP, find
from vatmine.vat.graph.rows import entry_of, next_record
from vatmine.vat.graph.sketch import pop, push
from vatmine.vat.jit import I64, kernel
from vatmine.vat.summed.driver import add_record, row_of, specialise_summed


@kernel
def _search(s: Search, frame: int, member: int, entry: int) -> int:
    """Whether the record holds the member, as `find` tells it."""
    g, key = adjacency(s.arena, entry), key_of(s, frame, member)
    if not room(s, FIT_WORDS * g.vertices):
        return GAVE_UP
    p, vertices, edges = sketch_of(s, frame)
    outcome = find(s, g, p, s.arena[top(s) :], push(p, s.options[DIRECTED], edges + 1, vertices, key))
    pop(p, edges + 1, vertices, key)
    return outcome


@kernel
def add_up(s: Search, frame: int, table: I64) -> bool:
    doubtful = doubts_marks(s, frame)
    for member in range(frames.next_member(s, frame), frames.member_limit(s, frame)):
        sums, at = row_of(s, frame, table, member), chain_of(s, frame, member)
        while at:
            entry = entry_of(s.arena, at)
            outcome = _search(s, frame, member, entry) if doubtful and s.arena[at] < 0 else FOUND
            if outcome == GAVE_UP:
                return False
            if outcome == FOUND:
                add_record(s, sums, entry)
            at = next_record(s.arena, at)
    return True


DRIVER = specialise_summed(HOOKS, add_up)
