"""How the itemset kernels lay out pages, frames, members and scratch.

An entry of a page is a row: the ascending numbers of the members that its records hold. A member's key is its number in
the parent's class, shifted by 32, and its label. Scratch is `zeros`, then `notes`, then the rows that `staging` holds.
"""

from vatmine.vat import frames
from vatmine.vat.frames import Search, add_member, count_of, key_of
from vatmine.vat.jit import I32, I64, inline
from vatmine.vat.jit.ops import as_i64

# A frame's own words.
ROWS, MASKS, PROFILES, COLUMNS, LISTS, TREE, COMMONS = range(7)
encoding, set_encoding = frames.field(frames.OWN)
height, set_height = frames.field(frames.OWN + 1)  # rows, or planes of 64 records
stride, set_stride = frames.field(frames.OWN + 2)  # words in a profile
chosen, set_chosen = frames.field(frames.OWN + 3)  # where `count` left the rows that `project` needs
chosen_height, set_chosen_height = frames.field(frames.OWN + 4)
lists_at, set_lists_at = frames.field(frames.OWN + 5)  # ROWS, LISTS, TREE: the bounds of each member's occurrences
weights_at, set_weights_at = lists_at, set_lists_at  # MASKS, COMMONS
profiles_at, set_profiles_at = lists_at, set_lists_at  # PROFILES
sums_at, set_sums_at = stride, set_stride  # MASKS in a run with sums

# A member's spare word.
set_sort_order = frames.set_spare  # in `choose`
is_diffset, set_is_diffset = frames.spare, frames.set_spare  # LISTS
lane, set_lane = frames.spare, frames.set_spare  # PROFILES: its place in a profile

NARROW = 64  # members that fit one mask
FEW_RECORDS = 1024  # up to which columns may be used

# `options` holds, for each set of four members, a bit for each of its subsets; then each label's place in the root.
RANKS = 16
SPARE_NOTES = 1024


@inline
def judging(s: Search) -> bool:
    return bool(s.registers[frames.ONLY] == frames.CLOSED or s.registers[frames.ONLY] == frames.MAXIMAL)


@inline
def label_of(s: Search, frame: int, member: int) -> int:
    return key_of(s, frame, member) & 0xFFFFFFFF


@inline
def source_of(s: Search, frame: int, member: int) -> int:
    """The number that this member has in the parent's class."""
    return key_of(s, frame, member) >> 32


@inline
def masks_of(s: Search, frame: int) -> I64:
    """The body of a frame of MASKS, COMMONS or PROFILES."""
    return as_i64(s.arena[frames.body(s, frame) :])


@inline
def total_count(s: Search, frame: int) -> int:
    total = 0
    for member in range(frames.width(s, frame)):
        total += count_of(s, frame, member)
    return total


@inline
def add_extension(s: Search, frame: int, other: int, child: int, count: int) -> None:
    add_member(s, child, other << 32 | label_of(s, frame, other), count)


@inline
def zeros(s: Search) -> I32:
    """A word for each label, which every user leaves at zero."""
    return s.scratch[: s.registers[frames.LABELS]]


@inline
def notes(s: Search) -> I32:
    """A word for each label and SPARE_NOTES more, in no particular state."""
    return s.scratch[s.registers[frames.LABELS] :]
