"""The body of a class without bounds on time: what follows the first match of its prefix in each record.

A suffix is a run of groups of item words, and holds members only. A plain group is an event after the match. A group
with JOINS is the rest of an event that can be the prefix's last, and comes after the plain group of the same event.

In a page an entry is `[span, weight, n, n words, suffix]`. The n words are the whole record, which closed and maximal
searches keep; at the root n is 0 and the suffix is the whole record. In the arena a word holds a member's number in
place of the label, and a suffix ends with `~weight` and then, if whole records or sums are kept, `~entry`.
"""

from vatmine.vat import frames
from vatmine.vat.frames import Search, key_of, room, set_top, top
from vatmine.vat.jit import I32, I64, inline, kernel
from vatmine.vat.jit.ops import copy
from vatmine.vat.sequence import layout
from vatmine.vat.sequence.layout import CONTINUES, continues, slot_in

WHOLE = frames.ENTRY + 1

# Above the slot, a key says where the extension is in the parent's suffixes: `member << 1 | joins`.
SOURCE = 32
KEPT = 4  # a table of new words adds this, and holds 0 for an item to drop


@inline
def ending_words(s: Search) -> int:
    return int(1 + ((s.registers[frames.ONLY] != frames.ALL) | (s.registers[frames.TAIL] > 0)))


@inline
def fewest_items(s: Search) -> int:
    """The members' own counts are known, so a suffix of one item adds nothing, unless its entry is needed."""
    return 3 - ending_words(s)


@inline
def whole_record(s: Search, entry: int) -> I32:
    kept = layout.record_words(s, entry)
    return s.arena[entry + WHOLE : entry + WHOLE + kept if kept else frames.entry_end(s, entry)]


@inline
def ending_after(arena: I32, at: int) -> int:
    while arena[at] >= 0:
        at += 1
    return at


@inline
def _fill_table(s: Search, frame: int, by_source: bool, present: bool) -> None:
    for member in range(frames.width(s, frame)):
        key = key_of(s, frame, member)
        word = member << 2 | (slot_in(key) & 1) << 1
        s.scratch[key >> SOURCE if by_source else slot_in(key)] = (word + KEPT) * present


@inline
def _put(arena: I32, out: int, entry: int, begun: int) -> tuple[int, int]:
    """Write a table's entry, without a branch. `begun` is 1 if its group has a word already."""
    arena[out] = entry - KEPT | begun
    return out + (entry != 0), begun | (entry != 0)


@kernel
def load(s: Search, frame: int) -> bool:
    """Make the suffixes of a frame whose body is a page."""
    arena, table, ending = s.arena, s.scratch, ending_words(s)
    entry, end, out, flags = frames.body(s, frame), frames.body_end(s, frame), top(s), 0
    if not room(s, end - entry):
        return False
    _fill_table(s, frame, False, True)
    while entry < end:
        start, begun = out, 0
        for at in range(entry + WHOLE + layout.record_words(s, entry), frames.entry_end(s, entry)):
            flags |= begun & arena[at]
            out, begun = _put(arena, out, table[arena[at] >> 1], begun & arena[at])
        arena[out], arena[out + 1] = ~frames.weight(s, entry), ~entry
        out += ending * (out > start)
        entry = frames.next_entry(s, entry)
    _fill_table(s, frame, False, False)
    layout.set_suffixes(s, frame, top(s))
    layout.set_suffixes_end(s, frame, out)
    layout.set_grouped(s, frame, flags)
    set_top(s, out)
    return True


@inline
def _copy_single(arena: I32, table: I32, at: int, out: int) -> tuple[int, int]:
    word = arena[at]
    while word >= 0:
        out = _put(arena, out, table[word >> 1], 0)[0]
        at += 1
        word = arena[at]
    return at, out


@inline
def _copy_rest(arena: I32, table: I32, at: int, out: int, joins: int, begun: int) -> tuple[int, int]:
    """Copy what is left of a group, as plain items or as joining ones."""
    while continues(arena[at]):
        out, begun = _put(arena, out, table[arena[at] >> 2 << 1 | joins], begun)
        at += 1
    return at, out


@inline
def _copy_grouped(arena: I32, table: I32, at: int, out: int, member: int) -> tuple[int, int]:
    at, out = _copy_rest(arena, table, at, out, 1, 0)
    begun = 0
    while arena[at] >= 0:
        word = arena[at]
        out, begun = _put(arena, out, table[word >> 2 << 1], begun & word)
        at += 1
        if word >> 2 == member:
            out = _copy_rest(arena, table, at, out, 0, begun)[1]
            at, out = _copy_rest(arena, table, at, out, 1, 0)
    return at, out


@inline
def _any_continue(words: I32) -> int:
    flags = 0
    for i in range(len(words)):
        flags |= words[i] & ~words[i] >> 31
    return flags & CONTINUES


@inline
def copy_suffixes(s: Search, frame: int, member: int, child: int, spots: I64) -> bool:
    """Make the child's suffixes from those that follow the member's first occurrences.

    A frequent extension of the child is one of the frame too, so nothing that is dropped can be missed further down.
    """
    arena, table, ending, out = s.arena, s.scratch, ending_words(s), top(s)
    grouped, fewest = layout.grouped(s, frame), fewest_items(s)
    if not room(s, ((layout.suffixes_end(s, frame) - layout.suffixes(s, frame)) << grouped) + 2):
        return False
    _fill_table(s, child, True, True)
    for i in range(len(spots)):
        at, start = (spots[i] >> 32) + 1, out
        if grouped:
            at, out = _copy_grouped(arena, table, at, out, member)
        else:
            at, out = _copy_single(arena, table, at, out)
        arena[out], arena[out + 1] = arena[at], arena[at + 1]
        out = out + ending if out - start >= fewest else start
    _fill_table(s, child, True, False)
    layout.set_suffixes(s, child, top(s))
    layout.set_suffixes_end(s, child, out)
    layout.set_grouped(s, child, _any_continue(arena[top(s) : out]) if grouped else 0)
    set_top(s, out)
    return True


@kernel
def write_page(s: Search, child: int) -> bool:
    arena, ending, at = s.arena, ending_words(s), layout.suffixes(s, child)
    frames.set_body(s, child, top(s))
    while at < layout.suffixes_end(s, child):
        end, entry = ending_after(arena, at), top(s)
        whole = whole_record(s, ~arena[end + 1]) if s.registers[frames.ONLY] != frames.ALL else arena[0:0]
        span = WHOLE + len(whole) + end - at
        if not room(s, span):
            return False
        frames.open_entry(s, entry, span + s.registers[frames.TAIL], ~arena[end])
        layout.set_record_words(s, entry, len(whole))
        copy(arena, entry + WHOLE, whole, 0, len(whole))
        for i in range(at, end):
            arena[entry + span - end + i] = slot_in(key_of(s, child, arena[i] >> 2)) << 1 | arena[i] & CONTINUES
        set_top(s, entry + span)
        if not frames.take_summands(s, ~arena[end + 1]):
            return False
        at = end + ending
    frames.set_body_end(s, child, top(s))
    return True
