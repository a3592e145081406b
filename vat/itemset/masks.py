"""Masks: for a class of at most 64 members, each distinct row as one word of bits, with a weight.

LCM ver. 3 (Uno, Kiyomi and Arimura 2005) and Borgelt's k-items machine do likewise for the most frequent items.
"""

from vatmine.vat import frames
from vatmine.vat.frames import Search, room, set_top, take, take_members, top
from vatmine.vat.hashing import hash_slot
from vatmine.vat.itemset import layout
from vatmine.vat.itemset.layout import MASKS, add_extension, masks_of, notes, source_of
from vatmine.vat.itemset.rows import occurrences
from vatmine.vat.itemset.staging import marked_mask
from vatmine.vat.jit import I32, I64, inline, kernel, ops

SEEN_BITS = 16


@inline
def seen_bits(rows: int) -> int:
    return min(ops.bit_length(rows) + 2, SEEN_BITS)


@inline
def find_row(masks: I64, rows: int, mask: int, seen: I32, bits: int) -> int:
    """The place of an equal mask among the first `rows`, or else `rows`. `seen` need not be cleared, as what it says is
    checked; a collision only leaves two equal masks apart."""
    slot = hash_slot(mask, bits)
    masks[rows] = mask
    guess = min(seen[slot] & 0x7FFFFFFF, rows)
    difference = masks[guess] ^ mask
    unequal = (difference | -difference) >> 63  # all bits or none, so that there is no branch
    place = rows + ((guess - rows) & ~unequal)
    seen[slot] = place
    return int(place)


@inline
def open_masks(s: Search, frame: int, most: int) -> tuple[I64, I32, I32, int]:
    """Room for masks and weights above the top, which the caller has checked, and the table that finds equal ones."""
    layout.set_encoding(s, frame, MASKS)
    frames.set_body(s, frame, top(s))
    layout.set_weights_at(s, frame, top(s) + 2 * most + 2)
    free = s.arena[top(s) :]
    return ops.as_i64(free), free[2 * most + 2 :], free[3 * most + 3 :], seen_bits(most)


@inline
def masks_have_room(s: Search, most: int) -> bool:
    return room(s, 3 * most + 3 + (1 << seen_bits(most)))


@inline
def add_mask(masks: I64, weights: I32, seen: I32, bits: int, rows: int, mask: int, weight: int) -> int:
    place = find_row(masks, rows, mask, seen, bits)
    weights[rows] = 0
    weights[place] += weight
    return rows + (place == rows)


@inline
def close_masks(s: Search, frame: int, rows: int) -> bool:
    side = frames.body(s, frame) + 2 * rows
    ops.copy(s.arena, side, s.arena, layout.weights_at(s, frame), rows)
    layout.set_weights_at(s, frame, side)
    layout.set_height(s, frame, rows)
    set_top(s, side + rows)
    return True


@inline
def entry_mask(s: Search, entry: int) -> int:
    mask = 0
    for i in range(entry + frames.ENTRY, frames.entry_end(s, entry)):
        mask |= 1 << s.arena[i]
    return mask


@inline
def entries_in(s: Search, frame: int) -> int:
    entries, entry = 0, frames.body(s, frame)
    while entry < frames.body_end(s, frame):
        entries += 1
        entry = frames.next_entry(s, entry)
    return entries


@kernel
def masks_from_page(s: Search, frame: int) -> bool:
    entry, most, rows = frames.body(s, frame), entries_in(s, frame), 0
    if not masks_have_room(s, most):
        return False
    masks, weights, seen, bits = open_masks(s, frame, most)
    for _ in range(most):
        rows = add_mask(masks, weights, seen, bits, rows, entry_mask(s, entry), frames.weight(s, entry))
        entry = frames.next_entry(s, entry)
    return close_masks(s, frame, rows)


@kernel
def masks_from_rows(s: Search, frame: int, member: int, child: int) -> bool:
    entries, rows = occurrences(s, frame, member), 0
    if not masks_have_room(s, len(entries)):
        return False
    masks, weights, seen, bits = open_masks(s, child, len(entries))
    for k in range(len(entries)):
        mask = marked_mask(s, entries, k, member)
        rows = add_mask(masks, weights, seen, bits, rows, mask, frames.weight(s, entries[k]))
    return close_masks(s, child, rows)


@kernel
def page_from_masks(s: Search, frame: int) -> bool:
    masks, weights, body = masks_of(s, frame), s.arena[layout.weights_at(s, frame) :], top(s)
    for row in range(layout.height(s, frame)):
        mask, span = masks[row], frames.ENTRY + ops.popcount(masks[row])
        if span > frames.ENTRY + 1:
            if not room(s, span):
                return False
            at = take(s, span)
            frames.open_entry(s, at, span, weights[row])
            for i in range(at + frames.ENTRY, at + span):
                s.arena[i] = ops.lowest_bit(mask)
                mask &= mask - 1
    frames.set_body(s, frame, body)
    frames.set_body_end(s, frame, top(s))
    return True


@inline
def count_bits(s: Search, masks: I64, weights: I32, rows: int, reach: int) -> int:
    """Count at least the first `reach` bits into `notes`, and return those that are frequent."""
    counts, least, frequent = notes(s), s.registers[frames.LEAST], 0
    for low in range(0, reach, 2 * ops.LANES):
        first = second = ops.splat(0)
        for row in range(rows):
            weight, mask = ops.splat(weights[row]), masks[row] >> low
            first, second = first + ops.keep_lanes(weight, mask), second + ops.keep_lanes(weight, mask >> ops.LANES)
        ops.store_lanes(counts, low, first)
        ops.store_lanes(counts, low + ops.LANES, second)
        frequent |= (ops.lanes_at_least(first, least) | ops.lanes_at_least(second, least) << ops.LANES) << low
    return frequent


@inline
def count_among(s: Search, frame: int, member: int, child: int, others: int) -> bool:
    """`others` has a bit for each member that may extend this one."""
    height, reach = layout.height(s, frame), ops.bit_length(others)
    if not take_members(s, child, reach) or not room(s, 3 * height):
        return False
    masks, weights = masks_of(s, frame), s.arena[layout.weights_at(s, frame) :]
    at = take(s, 3 * height)
    layout.set_chosen(s, child, at)
    chosen, chosen_weights, rows = ops.as_i64(s.arena[at:]), s.arena[at + 2 * height :], 0
    for row in range(height):
        mask = masks[row]
        chosen[rows], chosen_weights[rows] = mask, weights[row]
        rows += mask >> member & 1
    layout.set_chosen_height(s, child, rows)
    counts, frequent = notes(s), count_bits(s, chosen, chosen_weights, rows, reach) & others
    while frequent:
        add_extension(s, frame, ops.lowest_bit(frequent), child, counts[ops.lowest_bit(frequent)])
        frequent &= frequent - 1
    return True


@kernel
def count_masks(s: Search, frame: int, member: int, child: int) -> bool:
    return count_among(s, frame, member, child, (1 << member) - 1)


@inline
def renumbering(s: Search, child: int, members: int) -> tuple[int, I64]:
    """The parent's bits that the child's first members keep and, for each four of those, what each value becomes."""
    kept, table = 0, ops.as_i64(notes(s))
    for i in range(members):
        kept |= 1 << source_of(s, child, i)
    for i in range(members):
        place = ops.popcount(kept & ((1 << source_of(s, child, i)) - 1))
        nibble, bit = place >> 2, 1 << (place & 3)
        table[16 * nibble + bit] = 1 << i
    for at in range(0, 4 * members, 16):
        one, two, four, eight = table[at + 1], table[at + 2], table[at + 4], table[at + 8]
        for value in range(16):
            low = (one if value & 1 else 0) | (two if value & 2 else 0)
            table[at + value] = low | (four if value & 4 else 0) | (eight if value & 8 else 0)
    return kept, table


@inline
def renumbered(mask: int, kept: int, table: I64, members: int) -> int:
    packed = ops.extract_bits(mask, kept)
    result = table[packed & 15] | table[16 + (packed >> 4 & 15)] * (members > 4)
    for place in range(8, members, 4):
        result |= table[4 * place + (packed >> place & 15)]
    return int(result)


@kernel
def masks_from_masks(s: Search, frame: int, child: int) -> bool:
    most, width, rows = layout.chosen_height(s, child), frames.width(s, child), 0
    if not masks_have_room(s, most):
        return False
    at = layout.chosen(s, child)
    chosen, chosen_weights = ops.as_i64(s.arena[at:]), s.arena[at + 2 * layout.height(s, frame) :]
    kept, table = renumbering(s, child, width)
    masks, weights, seen, bits = open_masks(s, child, most)
    for row in range(most):
        mask = renumbered(chosen[row], kept, table, width)
        rows = add_mask(masks, weights, seen, bits, rows, mask, chosen_weights[row])
    return close_masks(s, child, rows)
