"""What the sequence kernels agree on: codes, keys, item words and options.

A code lists the items event by event, ascending within an event, with JOIN between two items of one event.

An extension either opens a new event or joins the last one. Its slot is `label << 1 | joins`. The low half of its key
is `joins << JOINING | label`, as the root's keys must be bare labels.

An item of a record is the word `label << 2 | JOINS | CONTINUES`. The items of an event ascend, and all but the first
have CONTINUES. JOINS is only ever set in a suffix.
"""

from vatmine.vat.frames import LENGTH, SIZE, Search, append_word, key_of
from vatmine.vat.jit import inline

JOIN = -1
CONTINUES = 1
JOINS = 2
LOW = (1 << 32) - 1
JOINING = 31  # the bit of a key

# Options. Bounds are in ticks. The last four describe the items of `timed`: their width, and the columns that exist.
BAG, TRAIL, INDUCED, MIN_GAP, MAX_GAP, MAX_SPAN, STRIDE, OPENS, CLOSES, REACH = range(10)
OPTIONS = 10
NO_BOUND = (1 << 63) - 1
PATTERN_TIME = -(1 << 63)  # times up to LOW from this one are those of a pattern, whose events have only an order


@inline
def key_for(slot: int) -> int:
    return slot >> 1 | (slot & 1) << JOINING


@inline
def label_in(key: int) -> int:
    return key & (1 << JOINING) - 1


@inline
def slot_in(key: int) -> int:
    return label_in(key) << 1 | key >> JOINING & 1


@inline
def continues(word: int) -> bool:
    """Whether the word is an item, which no negative word is, and not the first of its event."""
    return word & (CONTINUES | 1 << 32) == CONTINUES


@inline
def grow(s: Search, frame: int, member: int, child: int) -> bool:
    """The size of a walk counts steps, so its first label adds nothing."""
    key = key_of(s, frame, member)
    s.arena[child + SIZE] += s.arena[child + LENGTH] > 0 or not s.options[TRAIL]
    if slot_in(key) & 1:
        append_word(s, child, JOIN)
    append_word(s, child, label_in(key))
    return True


@inline
def select(s: Search, frame: int, member: int, child: int) -> bool:
    """Nothing is left to do: `index` has delivered the occurrences of all members at once."""
    return True


@inline
def choose_all(s: Search, child: int, count: int) -> bool:
    return bool(s.arena[child + SIZE] > 0)
