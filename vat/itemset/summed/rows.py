"""Rows that end with their records' summands. Unlike plain rows, those of one member are kept."""

from vatmine.vat import frames
from vatmine.vat.frames import Search, room, set_top, take, top
from vatmine.vat.hashing import hash_slot
from vatmine.vat.itemset.layout import notes
from vatmine.vat.itemset.masks import seen_bits
from vatmine.vat.itemset.rows import occurrences
from vatmine.vat.itemset.sorting import sort_items
from vatmine.vat.itemset.staging import marked_mask, marked_row
from vatmine.vat.jit import I64, inline, kernel, ops
from vatmine.vat.search.pages import merge_equal
from vatmine.vat.search.summing import FIRST_CLASS, FIRST_LIMB, WIDTH


@inline
def _add_to_items(s: Search, frame: int, entry: int, column: I64, amount: int) -> None:
    first, last, width = frames.next_member(s, frame), frames.member_limit(s, frame), s.registers[WIDTH]
    for i in range(entry + frames.ENTRY, frames.entry_end(s, entry)):
        if first <= s.arena[i] < last:
            column[(s.arena[i] - first) * width] += amount


@kernel
def add_up_rows(s: Search, frame: int, table: I64) -> None:
    first_class, first_limb, entry = s.registers[FIRST_CLASS], s.registers[FIRST_LIMB], frames.body(s, frame)
    while entry < frames.body_end(s, frame):
        at, weight = frames.entry_end(s, entry), frames.weight(s, entry)
        if first_class < first_limb:
            _add_to_items(s, frame, entry, table[first_class + s.arena[at] :], weight)
            at += 1
        for column in range(first_limb, s.registers[WIDTH]):
            _add_to_items(s, frame, entry, table[column:], weight * s.arena[at + column - first_limb])
        entry = frames.next_entry(s, entry)


@inline
def _open_row(s: Search, length: int, weight: int, source: int) -> int:
    """Take an entry with the summands of another, and return where its items go. The caller has checked the room."""
    tail = s.registers[frames.TAIL]
    at, summands = take(s, frames.ENTRY + length + tail), frames.entry_end(s, source)
    frames.open_entry(s, at, frames.ENTRY + length + tail, weight)
    for i in range(tail):
        s.arena[at + frames.ENTRY + length + i] = s.arena[summands + i]
    return at + frames.ENTRY


@kernel
def summed_rows_from_rows(s: Search, frame: int, member: int, child: int) -> bool:
    entries, body = occurrences(s, frame, member), top(s)
    for k in range(len(entries)):
        items = marked_row(s, entries, k, member)
        if not room(s, frames.ENTRY + len(items) + s.registers[frames.TAIL]):
            return False
        if len(items):
            ops.copy(notes(s), 0, items, 0, len(items))
            at = _open_row(s, len(items), frames.weight(s, entries[k]), entries[k])
            sort_items(s.arena, at, notes(s), len(items))
    set_top(s, merge_equal(s.arena, body, top(s), len(entries)))
    frames.set_body(s, child, body)
    frames.set_body_end(s, child, top(s))
    return True


@kernel
def narrow_rows_from_rows(s: Search, frame: int, member: int, child: int) -> bool:
    """The same for a child of up to 64 members, whose rows are sorted and compared as masks."""
    entries, rows = occurrences(s, frame, member), 0
    most, bits = len(entries), seen_bits(len(entries))
    if not room(s, 4 * most + (1 << bits)):
        return False
    free = s.arena[take(s, 4 * most) :]
    masks, weights, sources, seen = ops.as_i64(free), free[2 * most :], free[3 * most :], free[4 * most :]
    for k in range(most):
        entry, mask = entries[k], marked_mask(s, entries, k, member)
        slot = hash_slot(mask ^ s.arena[frames.entry_end(s, entry)] << 32, bits)
        twin = seen[slot] & 0x7FFFFFFF  # `seen` is not cleared, as what it says is checked
        if twin < rows and masks[twin] == mask and frames.same_summands(s, sources[twin], entry):
            weights[twin] += frames.weight(s, entry)
        elif mask:
            masks[rows], weights[rows], sources[rows], seen[slot] = mask, frames.weight(s, entry), entry, rows
            rows += 1
    frames.set_body(s, child, top(s))
    for row in range(rows):
        mask, length = masks[row], ops.popcount(masks[row])
        if not room(s, frames.ENTRY + length + s.registers[frames.TAIL]):
            return False
        at = _open_row(s, length, weights[row], sources[row])
        for i in range(at, at + length):
            s.arena[i], mask = ops.lowest_bit(mask), mask & mask - 1
    frames.set_body_end(s, child, top(s))
    return True
