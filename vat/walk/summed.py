"""The driver of walks with sums."""

from vatmine.vat import frames
from vatmine.vat.frames import NONE, Search
from vatmine.vat.jit import I64, kernel
from vatmine.vat.summed.driver import add_record, row_of, specialise_summed
from vatmine.vat.walk import layout
from vatmine.vat.walk.hooks import HOOKS


@kernel
def add_up(s: Search, frame: int, table: I64) -> bool:
    for member in range(frames.next_member(s, frame), frames.member_limit(s, frame)):
        at = layout.first_arrival(s, frame, member)
        while at != NONE:
            add_record(s, row_of(s, frame, table, member), layout.arrival_entry(s, at))
            at = layout.next_arrival(s, at)
    return True


DRIVER = specialise_summed(HOOKS, add_up)
