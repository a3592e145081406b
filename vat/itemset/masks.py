"""Masks: for a class of at most 64 members, each distinct row as one word of bits, with a weight."""

from vatmine.vat.frames import (
    BODY,
    END,
    ENTRY,
    LEAST,
    SPAN,
    WEIGHT,
    WIDTH,
    Search,
    room,
    set_top,
    take,
    take_members,
    top,
)
from vatmine.vat.hashing import GOLDEN
from vatmine.vat.itemset.layout import (
    CHOSEN,
    CHOSEN_HEIGHT,
    ENCODING,
    HEIGHT,
    MASKS,
    SIDE,
    add_extension,
    notes,
    source_of,
)  # fmt: skip
from vatmine.vat.itemset.rows import occurrences
from vatmine.vat.itemset.staging import marked_mask
from vatmine.vat.jit import I32, I64, inline, kernel
from vatmine.vat.jit.ops import (
    LANES,
    as_i64,
    bit_length,
    copy,
    extract_bits,
    keep_lanes,
    lanes_at_least,
    lowest_bit,
    popcount,
    shift_right,
    splat,
    store_lanes,
)  # fmt: skip

SEEN_BITS = 16


@inline
def seen_bits(rows: int) -> int:
    return min(bit_length(rows) + 2, SEEN_BITS)


@inline
def find_row(masks: I64, rows: int, mask: int, seen: I32, bits: int) -> int:
    """The place of an equal mask among the first `rows`, or else `rows`. `seen` need not be cleared, as what it says is
    checked; a collision only leaves two equal masks apart."""
    slot = shift_right(mask * GOLDEN, 64 - bits)
    masks[rows] = mask
    guess = min(seen[slot] & 0x7FFFFFFF, rows)
    place = rows + (guess - rows & ~((masks[guess] ^ mask | -(masks[guess] ^ mask)) >> 63))  # without a branch
    seen[slot] = place
    return int(place)


@inline
def open_masks(s: Search, frame: int, most: int) -> tuple[I64, I32, I32, int]:
    """Room for masks and weights above the top, which the caller has checked, and the table that finds equal ones."""
    s.arena[frame + ENCODING], s.arena[frame + BODY], s.arena[frame + SIDE] = MASKS, top(s), top(s) + 2 * most + 2
    free = s.arena[top(s) :]
    return as_i64(free), free[2 * most + 2 :], free[3 * most + 3 :], seen_bits(most)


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
    side = s.arena[frame + BODY] + 2 * rows
    copy(s.arena, side, s.arena, s.arena[frame + SIDE], rows)
    s.arena[frame + SIDE], s.arena[frame + HEIGHT] = side, rows
    set_top(s, side + rows)
    return True


@inline
def entry_mask(s: Search, entry: int) -> int:
    mask = 0
    for i in range(entry + ENTRY, entry + s.arena[entry + SPAN]):
        mask |= 1 << s.arena[i]
    return mask


@inline
def entries_in(s: Search, frame: int) -> int:
    entries, entry = 0, s.arena[frame + BODY]
    while entry < s.arena[frame + END]:
        entries += 1
        entry += s.arena[entry + SPAN]
    return entries


@kernel
def masks_from_page(s: Search, frame: int) -> bool:
    entry, most, rows = s.arena[frame + BODY], entries_in(s, frame), 0
    if not masks_have_room(s, most):
        return False
    masks, weights, seen, bits = open_masks(s, frame, most)
    for _ in range(most):
        rows = add_mask(masks, weights, seen, bits, rows, entry_mask(s, entry), s.arena[entry + WEIGHT])
        entry += s.arena[entry + SPAN]
    return close_masks(s, frame, rows)


@kernel
def masks_from_rows(s: Search, frame: int, member: int, child: int) -> bool:
    entries, rows = occurrences(s, frame, member), 0
    if not masks_have_room(s, len(entries)):
        return False
    masks, weights, seen, bits = open_masks(s, child, len(entries))
    for k in range(len(entries)):
        rows = add_mask(
            masks, weights, seen, bits, rows, marked_mask(s, entries, k, member), s.arena[entries[k] + WEIGHT]
        )
    return close_masks(s, child, rows)


@kernel
def page_from_masks(s: Search, frame: int) -> bool:
    masks, weights, body = as_i64(s.arena[s.arena[frame + BODY] :]), s.arena[s.arena[frame + SIDE] :], top(s)
    for row in range(s.arena[frame + HEIGHT]):
        mask, span = masks[row], ENTRY + popcount(masks[row])
        if span > ENTRY + 1:
            if not room(s, span):
                return False
            at = take(s, span)
            s.arena[at + SPAN], s.arena[at + WEIGHT] = span, weights[row]
            for i in range(at + ENTRY, at + span):
                s.arena[i] = lowest_bit(mask)
                mask &= mask - 1
    s.arena[frame + BODY], s.arena[frame + END] = body, top(s)
    return True


@kernel
def count_masks(s: Search, frame: int, member: int, child: int) -> bool:
    height = s.arena[frame + HEIGHT]
    if not take_members(s, child, member) or not room(s, 3 * height):
        return False
    masks, weights = as_i64(s.arena[s.arena[frame + BODY] :]), s.arena[s.arena[frame + SIDE] :]
    at = s.arena[child + CHOSEN] = take(s, 3 * height)
    chosen, chosen_weights, rows = as_i64(s.arena[at:]), s.arena[at + 2 * height :], 0
    for row in range(height):
        mask = masks[row]
        chosen[rows], chosen_weights[rows] = mask, weights[row]
        rows += mask >> member & 1
    s.arena[child + CHOSEN_HEIGHT] = rows
    counts, least, frequent = notes(s), s.registers[LEAST], 0
    for low in range(0, member, 2 * LANES):
        first = second = splat(0)
        for row in range(rows):
            weight, mask = splat(chosen_weights[row]), chosen[row] >> low
            first, second = first + keep_lanes(weight, mask), second + keep_lanes(weight, mask >> LANES)
        store_lanes(counts, low, first)
        store_lanes(counts, low + LANES, second)
        frequent |= (lanes_at_least(first, least) | lanes_at_least(second, least) << LANES) << low
    frequent &= (1 << member) - 1
    while frequent:
        add_extension(s, frame, lowest_bit(frequent), child, counts[lowest_bit(frequent)])
        frequent &= frequent - 1
    return True


@inline
def renumbering(s: Search, child: int, members: int) -> tuple[int, I64]:
    """The parent's bits that the child's first members keep and, for each four of those, what each value becomes."""
    kept, table = 0, as_i64(notes(s))
    for i in range(members):
        kept |= 1 << source_of(s, child, i)
    for i in range(members):
        place = popcount(kept & (1 << source_of(s, child, i)) - 1)
        table[(place >> 2 << 4) + (1 << (place & 3))] = 1 << i
    for at in range(0, 4 * members, 16):
        one, two, four, eight = table[at + 1], table[at + 2], table[at + 4], table[at + 8]
        for value in range(16):
            low = (one if value & 1 else 0) | (two if value & 2 else 0)
            table[at + value] = low | (four if value & 4 else 0) | (eight if value & 8 else 0)
    return kept, table


@inline
def renumbered(mask: int, kept: int, table: I64, members: int) -> int:
    packed = extract_bits(mask, kept)
    result = table[packed & 15] | table[16 + (packed >> 4 & 15)] * (members > 4)
    for place in range(8, members, 4):
        result |= table[4 * place + (packed >> place & 15)]
    return int(result)


@kernel
def masks_from_masks(s: Search, frame: int, child: int) -> bool:
    most, width, rows = s.arena[child + CHOSEN_HEIGHT], s.arena[child + WIDTH], 0
    if not masks_have_room(s, most):
        return False
    at = s.arena[child + CHOSEN]
    chosen, chosen_weights = as_i64(s.arena[at:]), s.arena[at + 2 * s.arena[frame + HEIGHT] :]
    kept, table = renumbering(s, child, width)
    masks, weights, seen, bits = open_masks(s, child, most)
    for row in range(most):
        rows = add_mask(
            masks, weights, seen, bits, rows, renumbered(chosen[row], kept, table, width), chosen_weights[row]
        )
    return close_masks(s, child, rows)
