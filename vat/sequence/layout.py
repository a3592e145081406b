"""What the sequence kernels agree on: codes, keys, item words, frames and options.

A code lists the items event by event, ascending within an event, with JOIN between two items of one event.

An extension either opens a new event or joins the last one. Its slot is `label << 1 | joins`. The low half of its key
is `joins << JOINING | label`, as the root's keys must be bare labels.

An item of a record is the word `label << 2 | JOINS | CONTINUES`. The items of an event ascend, and all but the first
have CONTINUES. JOINS is only ever set in a suffix.

A page holds `suffixes` or, under bounds on time, `windows`. Scratch is a `counter` or, for a moment, a table by slot.
"""

from vatmine.vat import frames
from vatmine.vat.jit import inline

JOIN = -1
CONTINUES = 1
JOINS = 2
LOW = (1 << 32) - 1
JOINING = 31  # the bit of a key

# Options. Bounds are in ticks. STRIDE to REACH describe the items of `timed`: their width, and the columns that exist.
BAG, TRAIL, INDUCED, MIN_GAP, MAX_GAP, MAX_SPAN, STRIDE, OPENS, CLOSES, REACH = range(10)
FIRST_LABEL, LAST_LABEL = 10, 11  # one more than a label that the first, or last, event must hold; 0 for none
OPTIONS = 12
NO_BOUND = (1 << 63) - 1
PATTERN_TIME = -(1 << 63)  # times up to LOW from this one are those of a pattern, whose events have only an order

record_words, set_record_words = frames.field(frames.ENTRY)  # in an entry: the n words of the record that follow

# A frame's own words, without bounds on time.
suffixes, set_suffixes = frames.field(frames.OWN)
suffixes_end, set_suffixes_end = frames.field(frames.OWN + 1)
grouped, set_grouped = frames.field(frames.OWN + 2)  # 1 if any group of the suffixes has several items
tables, set_tables = frames.field(frames.OWN + 3)  # where the buckets are
spot_count, set_spot_count = frames.field(frames.OWN + 4)
bands, set_bands = frames.field(frames.OWN + 5)  # how many masks a spot has
lanes, set_lanes = frames.field(frames.OWN + 6)  # how many counters a mask has
# And with bounds: member m's ends lie between the offsets at m and m + 1 from here.
bucket_offsets, set_bucket_offsets = frames.field(frames.OWN)


@inline
def key_for(slot: int) -> int:
    label, joins = slot >> 1, slot & 1
    return joins << JOINING | label


@inline
def label_in(key: int) -> int:
    return key & ((1 << JOINING) - 1)


@inline
def slot_in(key: int) -> int:
    joins = (key >> JOINING) & 1
    return label_in(key) << 1 | joins


@inline
def continues(word: int) -> bool:
    """Whether the word is an item, which no negative word is, and not the first of its event."""
    return word & (CONTINUES | 1 << 32) == CONTINUES
