"""What the itemset encodings share: the header words, the members' keys and the scratch arrays."""

from vatmine.vat.frames import CLOSED, LABELS, MAXIMAL, ONLY, OWN, WIDTH, Search, add_member, count_of, key_of
from vatmine.vat.jit import I32, inline

ENCODING = OWN
ROWS, MASKS, PROFILES, COLUMNS, LISTS, TREE = range(6)
HEIGHT = OWN + 1  # rows, or planes of 64 records
SIDE = OWN + 2  # the second array of the body: occurrence lists, weights or profiles
STRIDE = OWN + 3
CHOSEN = OWN + 4  # what `count` left for `project`
CHOSEN_HEIGHT = OWN + 5

NARROW = 64  # members that fit one mask
FEW_RECORDS = 1024  # up to which columns may be used

# `options` holds, for each set of four members, a bit for each of its subsets; then each label's place in the root.
RANKS = 16
SPARE_NOTES = 1024


@inline
def judging(s: Search) -> bool:
    return bool(s.registers[ONLY] == CLOSED or s.registers[ONLY] == MAXIMAL)


@inline
def label_of(s: Search, frame: int, member: int) -> int:
    return key_of(s, frame, member) & 0xFFFFFFFF


@inline
def source_of(s: Search, frame: int, member: int) -> int:
    """The number that this member has in the parent's class."""
    return key_of(s, frame, member) >> 32


@inline
def total_count(s: Search, frame: int) -> int:
    total = 0
    for member in range(s.arena[frame + WIDTH]):
        total += count_of(s, frame, member)
    return total


@inline
def add_extension(s: Search, frame: int, other: int, child: int, count: int) -> None:
    add_member(s, child, other << 32 | label_of(s, frame, other), count)


@inline
def zeros(s: Search) -> I32:
    """A word for each label, which every user leaves at zero."""
    return s.scratch[: s.registers[LABELS]]


@inline
def notes(s: Search) -> I32:
    """A word for each label and SPARE_NOTES more, in no particular state."""
    return s.scratch[s.registers[LABELS] :]
