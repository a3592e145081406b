"""The driver of trees with sums."""

from vatmine.vat import frames
from vatmine.vat.frames import NONE, Search
from vatmine.vat.jit import I64, kernel
from vatmine.vat.summed.driver import add_summands, row_of, specialise_summed
from vatmine.vat.tree import layout
from vatmine.vat.tree.hooks import HOOKS


@kernel
def add_up(s: Search, frame: int, table: I64) -> bool:
    for member in range(frames.next_member(s, frame), frames.member_limit(s, frame)):
        sums, bucket, last = row_of(s, frame, table, member), layout.buckets(s, frame) + 2 * member, NONE
        for at in range(s.arena[bucket], s.arena[bucket + 1], layout.OCCURRENCE):
            state = s.arena[at]
            if layout.record(s, state) != last:
                last = layout.record(s, state)
                add_summands(s, sums, frames.entry_end(s, last - layout.ROWS), layout.records(s, state))
    return True


DRIVER = specialise_summed(HOOKS, add_up)
