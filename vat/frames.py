"""The memory that a kind's kernels work in: one thread's registers, and a stack of frames in a fixed arena.

A frame is one class: a header, its members (the extensions of its prefix) and a body (its VATs). Frames, members and
bodies are named by their offsets in `arena`.

A page is a body that stands alone. It is a run of entries `[span, weight, words...]`, each for `weight` records, where
`span` counts all the entry's words. An entry refers to nothing outside itself, so pages can be cut between entries and
joined end to end. In a run with sums, an entry's last TAIL words are its record's summands.
A frame at the bottom of the stack has a page for its body; above it a kind may use any encoding.
"""

from typing import NamedTuple

from vatmine.vat.jit import I32, I64, U8, Kernel, inline
from vatmine.vat.jit.ops import as_i64, peek


class Search(NamedTuple):
    arena: I32
    registers: I64
    code: I32  # the code of the top frame's pattern; that of each frame below is a prefix of it
    scratch: I32  # the kind's own: all zero at first, never touched by the driver
    options: I64  # the kind's own settings and tables, shared by all threads: read only
    required: I32  # the labels that a reported pattern must hold
    block: U8
    totals: I64


# Registers that kinds read.
LABELS = 0  # the size of the alphabet
MIN_COUNT = 1
LEAST = 2  # `count` lists the extensions with at least this count: MIN_COUNT, or 1 where PARTIAL is set
PARTIAL = 3  # 1 if the body is one page among several, so that counts are only summands and nothing may be judged
MIN_SIZE = 4
MAX_SIZE = 5
ONLY = 6  # ALL, or the selection that the kind promised to make in `choose`
PROJECTED = 20  # the children that this scan projects; 0 in any other job
TAIL = 21  # the words of a record's summands; 0 without sums
RETRACING = 22  # not 0 while a level-wise search goes through a class again, so that nothing is to be emitted
DEFERS = 23  # 1 if some patterns that are not maximal may be reported with those that are
# Registers of the driver.
FLOOR, TOP, FRAME, STEPS, PAUSE, STOP, STORING, WRITTEN, SHARED, OVERFLOWED, RESULT, NEEDED, TIE_SIZE = range(7, 20)
LISTING = 24  # GRID if each addition to the totals is to be listed apart, as those beyond the grid are; else 0
REGISTERS = 25

ALL, CLOSED, MAXIMAL, GENERATORS = range(4)

# A frame's header.
PARENT = 0  # the frame below, or NONE
ORIGIN = 1  # which member of the parent this class extends
LENGTH = 2  # words in the prefix's code
SIZE = 3  # the prefix's size, folded labels apart
FOLDED = 4  # how many words of the code are folded labels
ACTIVE = 5  # members before this one are searched; the others only inform the kind
WIDTH = 6  # members in all
MEMBERS = 7
NEXT = 8  # the members from NEXT to LAST remain to be searched here
LAST = 9
BODY = 10
END = 11  # the end of the body
ABOVE = 12  # the first free word once the frame is complete
OWN = 13  # OWN to OWN + 6 are the kind's own, and start at zero
HEADER = 20
NONE = -1

# A class outside the arena: the header words from ORIGIN to WIDTH, then the code, then the members.
DESCRIBED = WIDTH

# A member: a 64-bit key that the kind chooses, a count, and a word for the kind that is not kept outside the arena.
COUNT = 2
SPARE = 3
EXTENDS = SPARE  # in the counts of a page: the number of the member that this one extends
MEMBER = 4

# An entry of a page.
SPAN = 0
WEIGHT = 1
ENTRY = 2

CODE_SLACK = 4096  # words that `grow` may append to a code


def field(offset: int) -> tuple[Kernel[[Search, int], int], Kernel[[Search, int, int], None]]:
    """A getter `(s, at)` and a setter `(s, at, value)` for the word this far into a frame, an entry or the like."""

    @inline
    def get(s: Search, at: int) -> int:
        return int(s.arena[at + offset])

    @inline
    def put(s: Search, at: int, value: int) -> None:
        s.arena[at + offset] = value

    return get, put


parent, set_parent = field(PARENT)
origin, set_origin = field(ORIGIN)
length, set_length = field(LENGTH)
size, set_size = field(SIZE)
folded, set_folded = field(FOLDED)
active, set_active = field(ACTIVE)
width, set_width = field(WIDTH)
members, set_members = field(MEMBERS)
next_member, set_next_member = field(NEXT)
member_limit, set_member_limit = field(LAST)
body, set_body = field(BODY)
body_end, set_body_end = field(END)
above, set_above = field(ABOVE)
span, set_span = field(SPAN)
weight, set_weight = field(WEIGHT)


@inline
def room(s: Search, words: int) -> bool:
    """Whether this many words may be written from `top(s)` on."""
    return bool(s.registers[TOP] + words <= len(s.arena))


@inline
def top(s: Search) -> int:
    return int(s.registers[TOP])


@inline
def set_top(s: Search, at: int) -> None:
    s.registers[TOP] = at


@inline
def take(s: Search, words: int) -> int:
    """Reserve uncleared words until the frame is left. NONE if the arena is full."""
    if not room(s, words):
        return NONE
    at = top(s)
    set_top(s, at + words)
    return at


@inline
def stopping(s: Search) -> bool:
    """Polled by any loop that may run long; its kernel then gives up as if the arena were full."""
    return peek(s.registers, STOP) != 0


@inline
def member_at(s: Search, frame: int, member: int) -> int:
    return int(s.arena[frame + MEMBERS] + member * MEMBER)


@inline
def key_of(s: Search, frame: int, member: int) -> int:
    return int(as_i64(s.arena[member_at(s, frame, member) :])[0])


@inline
def count_of(s: Search, frame: int, member: int) -> int:
    return int(s.arena[member_at(s, frame, member) + COUNT])


@inline
def set_member(s: Search, frame: int, member: int, key: int, count: int) -> None:
    at = member_at(s, frame, member)
    as_i64(s.arena[at:])[0] = key
    s.arena[at + COUNT] = count


@inline
def spare(s: Search, frame: int, member: int) -> int:
    """A kind gives this and `set_spare` another name for each use that it makes of the word."""
    return int(s.arena[member_at(s, frame, member) + SPARE])


@inline
def set_spare(s: Search, frame: int, member: int, value: int) -> None:
    s.arena[member_at(s, frame, member) + SPARE] = value


@inline
def swap_members(s: Search, frame: int, one: int, other: int) -> None:
    a, b = as_i64(s.arena[member_at(s, frame, one) :]), as_i64(s.arena[member_at(s, frame, other) :])
    a[0], b[0] = b[0], a[0]
    a[1], b[1] = b[1], a[1]


@inline
def keep_members(s: Search, frame: int, searched: int, kept: int) -> None:
    """Keep this many of the first members, and search this many of those."""
    s.arena[frame + ACTIVE], s.arena[frame + WIDTH] = searched, kept


@inline
def take_members(s: Search, frame: int, most: int) -> bool:
    """Reserve room for `add_member` to list up to this many."""
    s.arena[frame + MEMBERS] = take(s, most * MEMBER)
    s.arena[frame + WIDTH] = 0
    return bool(s.arena[frame + MEMBERS] != NONE)


@inline
def add_member(s: Search, frame: int, key: int, count: int) -> None:
    set_member(s, frame, s.arena[frame + WIDTH], key, count)
    s.arena[frame + WIDTH] += 1


@inline
def append_word(s: Search, frame: int, word: int) -> None:
    """Lengthen the frame's code. There is room for CODE_SLACK more words in `grow`, and one a member in `choose`."""
    s.code[s.arena[frame + LENGTH]] = word
    s.arena[frame + LENGTH] += 1


@inline
def add_size(s: Search, frame: int, more: int) -> None:
    s.arena[frame + SIZE] += more


@inline
def code(s: Search, frame: int) -> I32:
    return s.code[: length(s, frame)]


@inline
def is_bottom(s: Search, frame: int) -> bool:
    """Whether no frame lies below this one, so that its body is a page."""
    return parent(s, frame) == NONE


@inline
def next_entry(s: Search, entry: int) -> int:
    return entry + span(s, entry)


@inline
def entry_end(s: Search, entry: int) -> int:
    """Where the kind's own words end, and any summands start."""
    return int(next_entry(s, entry) - s.registers[TAIL])


@inline
def take_summands(s: Search, source: int) -> bool:
    """Copy another entry's summands to the top of the arena."""
    at = take(s, s.registers[TAIL])
    for i in range(0 if at == NONE else s.registers[TAIL]):
        s.arena[at + i] = s.arena[entry_end(s, source) + i]
    return at != NONE


@inline
def same_summands(s: Search, one: int, other: int) -> bool:
    same = True
    for i in range(s.registers[TAIL]):
        same &= s.arena[entry_end(s, one) + i] == s.arena[entry_end(s, other) + i]
    return same


@inline
def open_entry(s: Search, entry: int, words: int, records: int) -> None:
    s.arena[entry + SPAN], s.arena[entry + WEIGHT] = words, records
