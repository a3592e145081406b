"""How the kernels of valued itemsets lay out entries, members and scratch.

An entry stands for some records that hold the same members: their number, the value of the prefix in them all, and for
each member, in ascending order, an item: its number and its value in them all. Summands follow. Whoever merges equal
entries adds their weights, so an entry counts that many times over.

Unlike a plain itemset, a member is extended by the active members after it. The first one searched then leads straight
to the largest patterns, which raise the bar soonest.
"""

from vatmine.vat import frames
from vatmine.vat.frames import Search, key_of
from vatmine.vat.itemset.layout import RANKS, SPARE_NOTES
from vatmine.vat.jit import I64, inline
from vatmine.vat.jit.ops import as_i64

records_in, set_records_in = frames.field(frames.ENTRY)
PREFIX = frames.ENTRY + 1
ITEMS = PREFIX + 2
VALUE, ITEM = 1, 3  # in an item, after its number

# A frame's own words, beside `lists_at`: the bounds of the entries that `select` has copied for it.
selected, set_selected = frames.field(frames.OWN + 3)
selected_end, set_selected_end = frames.field(frames.OWN + 4)

PERFECT = 1 << 31  # in a member's key, beside its label: all the records of the prefix hold it


@inline
def amount(s: Search, at: int) -> int:
    return int(as_i64(s.arena[at:])[0])


@inline
def set_amount(s: Search, at: int, value: int) -> None:
    as_i64(s.arena[at:])[0] = value


@inline
def set_item(s: Search, at: int, number: int, value: int) -> None:
    s.arena[at] = number
    set_amount(s, at + VALUE, value)


@inline
def close_entry(s: Search, entry: int, end: int, summands: int) -> int:
    """End an entry's items here, with the summands from that offset. Returns where the next entry goes."""
    tail = s.registers[frames.TAIL]
    for i in range(tail):
        s.arena[end + i] = s.arena[summands + i]
    frames.open_entry(s, entry, end + tail - entry, 1)
    return int(end + tail)


@inline
def root_number(s: Search, label: int) -> int:
    """The rarest label is first."""
    return int(s.registers[frames.LABELS] - 1 - s.options[RANKS + label])


@inline
def label_of(s: Search, frame: int, member: int) -> int:
    return key_of(s, frame, member) & PERFECT - 1


@inline
def amounts(s: Search) -> I64:
    """One for each label, in no particular state."""
    return as_i64(s.scratch[2 * s.registers[frames.LABELS] + SPARE_NOTES :])


@inline
def bitmap(s: Search) -> I64:
    """A bit for each label, which every user leaves at zero."""
    return amounts(s)[s.registers[frames.LABELS] :]
