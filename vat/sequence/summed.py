"""The drivers of sequences with sums."""

from vatmine.vat import frames
from vatmine.vat.frames import Search, room, top
from vatmine.vat.jit import I64, kernel
from vatmine.vat.sequence import hooks, layout, timed
from vatmine.vat.sequence.buckets import bucket
from vatmine.vat.sequence.layout import LOW
from vatmine.vat.summed.driver import add_record, add_summands, row_of, specialise_summed


@kernel
def add_up(s: Search, frame: int, table: I64) -> bool:
    """A suffix ends by naming its entry, so one backward pass tells each place where its record's summands are."""
    first, at = layout.suffixes(s, frame), layout.suffixes_end(s, frame) - 1
    if not room(s, at + 1 - first):
        return False
    arena, owners = s.arena, s.arena[top(s) :]
    while at >= first:
        summands, at = frames.entry_end(s, ~arena[at]), at - 2
        while at >= first and arena[at] >= 0:
            owners[at - first] = summands
            at -= 1
    for member in range(frames.next_member(s, frame), frames.member_limit(s, frame)):
        sums, spots = row_of(s, frame, table, member), bucket(s, frame, member, 0)
        for i in range(len(spots)):
            add_summands(s, sums, owners[(spots[i] >> 32) - first], spots[i] & LOW)
    return True


@kernel
def add_up_timed(s: Search, frame: int, table: I64) -> bool:
    for member in range(frames.next_member(s, frame), frames.member_limit(s, frame)):
        ends = timed.ends_of(s, layout.bucket_offsets(s, frame), member)
        for at in range(0, len(ends), timed.MATCH):
            if at == 0 or ends[at] != ends[at - timed.MATCH]:
                add_record(s, row_of(s, frame, table, member), ends[at])
    return True


DRIVER = specialise_summed(hooks.HOOKS, add_up)
TIMED_DRIVER = specialise_summed(hooks.TIMED_HOOKS, add_up_timed)
