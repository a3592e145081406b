"""Make the entries of valued itemsets: from records, and from those of the parent class, merging equal ones."""

from vatmine.vat import frames
from vatmine.vat.frames import NONE, Search, room, set_top, take, top
from vatmine.vat.hashing import hash_slot
from vatmine.vat.itemset.layout import judging, notes, source_of, zeros
from vatmine.vat.itemset.rows import occurrences
from vatmine.vat.itemset.sorting import sort_items
from vatmine.vat.itemset.valued import layout
from vatmine.vat.itemset.valued.layout import (
    ITEM,
    ITEMS,
    PREFIX,
    VALUE,
    amount,
    amounts,
    bitmap,
    close_entry,
    set_amount,
    set_item,
)
from vatmine.vat.jit import I32, inline, kernel, ops
from vatmine.vat.records import Records

SEEN_BITS = 16


@inline
def enter(s: Search, records: Records, record: int) -> bool:
    """The rows' values are in `times`."""
    seen, items, values, length = zeros(s), notes(s), amounts(s), 0
    for row in range(records.starts[record], records.starts[record + 1]):
        if records.labels[row] >= 0:
            item = items[length] = layout.root_number(s, records.labels[row])
            values[item] = records.times[row] + (values[item] if seen[item] else 0)
            length, seen[item] = length + 1 - seen[item], 1
    for i in range(length):
        seen[items[i]] = 0
    if not length:
        return True
    at = take(s, ITEMS - frames.ENTRY + ITEM * length)
    if at == NONE:
        return False
    entry, in_order = at - frames.ENTRY, top(s) - length
    layout.set_records_in(s, entry, 1)
    set_amount(s, entry + PREFIX, 0)
    sort_items(s.arena, in_order, items, length)
    for i in range(length):
        item = s.arena[in_order + i]
        set_item(s, entry + ITEMS + ITEM * i, item, values[item])
    return True


@kernel
def select(s: Search, frame: int, member: int, child: int) -> bool:
    """Copy the entries that hold the member, which joins their prefix. Earlier members stay only to judge by."""
    entries, out, whole = occurrences(s, frame, member), top(s), judging(s)
    for k in range(len(entries)):
        entry = entries[k]
        copies, end, at = frames.weight(s, entry), frames.entry_end(s, entry), out + ITEMS
        if out + frames.span(s, entry) > len(s.arena):
            return False
        own = end - ITEM
        while s.arena[own] != member:
            own -= ITEM
        for item in range(entry + ITEMS if whole else own + ITEM, end, ITEM):
            set_item(s, at, s.arena[item], copies * amount(s, item + VALUE))
            at += ITEM * (item != own)
        layout.set_records_in(s, out, copies * layout.records_in(s, entry))
        set_amount(s, out + PREFIX, copies * (amount(s, entry + PREFIX) + amount(s, own + VALUE)))
        out = close_entry(s, out, at, end) if at > out + ITEMS else out
    layout.set_selected(s, child, top(s))
    layout.set_selected_end(s, child, out)
    set_top(s, out)
    return True


@inline
def _renumber(s: Search, entry: int, out: int, words: int) -> tuple[int, int]:
    """Write the entry's marked items by their new numbers, through this many words of the bitmap if the order differs.

    Returns where they end, and a checksum of their numbers.
    """
    marks, values, bits, checksum = zeros(s), amounts(s), bitmap(s), 0
    for item in range(entry + ITEMS, frames.entry_end(s, entry), ITEM):
        number = marks[s.arena[item]] - 1
        if number >= 0:
            checksum += hash_slot(number + 1, 32) ^ number * number
            if words:
                bits[number >> 6] |= 1 << (number & 63)
                values[number] = amount(s, item + VALUE)
            else:
                set_item(s, out, number, amount(s, item + VALUE))
                out += ITEM
    for word in range(words):
        left, bits[word] = bits[word], 0
        while left:
            number, left = word << 6 | ops.lowest_bit(left), left & left - 1
            set_item(s, out, number, values[number])
            out += ITEM
    return out, checksum


@inline
def _merge_into(s: Search, twin: int, entry: int) -> bool:
    """Add an entry to another, if they have the same members and summands."""
    length = frames.entry_end(s, entry) - entry
    if frames.span(s, twin) != frames.span(s, entry) or not frames.same_summands(s, twin, entry):
        return False
    differences = 0
    for at in range(ITEMS, length, ITEM):
        differences |= s.arena[twin + at] ^ s.arena[entry + at]
    if differences:
        return False
    layout.set_records_in(s, twin, layout.records_in(s, twin) + layout.records_in(s, entry))
    set_amount(s, twin + PREFIX, amount(s, twin + PREFIX) + amount(s, entry + PREFIX))
    for at in range(ITEMS + VALUE, length, ITEM):
        set_amount(s, twin + at, amount(s, twin + at) + amount(s, entry + at))
    return True


@inline
def _add_entry(s: Search, entry: int, out: int, words: int, seen: I32, bits: int) -> int:
    summands = frames.entry_end(s, entry)
    end, checksum = _renumber(s, entry, out + ITEMS, words)
    if end == out + ITEMS:
        return out
    layout.set_records_in(s, out, layout.records_in(s, entry))
    set_amount(s, out + PREFIX, amount(s, entry + PREFIX))
    end = close_entry(s, out, end, summands)
    slot = hash_slot(checksum + (s.arena[summands] if s.registers[frames.TAIL] else 0), bits)
    if seen[slot] and _merge_into(s, seen[slot], out):
        return out
    seen[slot] = out
    return end


@kernel
def merged_rows(s: Search, frame: int, member: int, child: int) -> bool:
    """The child's body, from what `select` has left and with its members marked."""
    entry, end, width = layout.selected(s, child), layout.selected_end(s, child), frames.width(s, child)
    bits, out = min(ops.bit_length(len(occurrences(s, frame, member))) + 1, SEEN_BITS), top(s)
    if not room(s, end - entry + (1 << bits)):
        return False
    seen, in_order = s.arena[out + end - entry :], True
    ops.clear(seen, 0, 1 << bits)
    for i in range(1, width):
        in_order &= source_of(s, child, i - 1) < source_of(s, child, i)
    while entry < end:
        out = _add_entry(s, entry, out, 0 if in_order else width + 63 >> 6, seen, bits)
        entry = frames.next_entry(s, entry)
    frames.set_body(s, child, top(s))
    frames.set_body_end(s, child, out)
    set_top(s, out)
    return True
