"""Profiles: masks for closed and maximal sets. Rows are merged when they agree on the active members, and each keeps a
profile: how many of its records hold each member, active or not. A member's place in a profile is its SPARE."""

from vatmine.vat.frames import (
    ACTIVE,
    BODY,
    LEAST,
    MIN_COUNT,
    SPAN,
    SPARE,
    WEIGHT,
    WIDTH,
    Search,
    count_of,
    member_at,
    room,
    set_top,
    take,
    take_members,
    top,
)  # fmt: skip
from vatmine.vat.itemset.layout import (
    CHOSEN,
    CHOSEN_HEIGHT,
    ENCODING,
    HEIGHT,
    NARROW,
    PROFILES,
    SIDE,
    STRIDE,
    add_extension,
    notes,
    source_of,
    total_count,
)  # fmt: skip
from vatmine.vat.itemset.masks import entries_in, entry_mask, find_row, renumbered, renumbering, seen_bits
from vatmine.vat.itemset.rows import occurrences
from vatmine.vat.itemset.staging import marked_mask, marked_row
from vatmine.vat.jit import I32, I64, inline, kernel
from vatmine.vat.jit.ops import LANES, as_i64, clear, keep_lanes, load_lanes, shift_right, splat, store_lanes

SPARSEST_ROWS = 8  # members for each one that an average row holds


@inline
def _lane(s: Search, frame: int, member: int) -> int:
    return int(s.arena[member_at(s, frame, member) + SPARE])


@inline
def stride_for(width: int) -> int:
    return width + LANES - 1 & -LANES


@inline
def _capacity(s: Search, most: int, stride: int) -> int:
    """How many profiles fit between the masks of this many rows and the table that finds equal ones."""
    return (len(s.arena) - top(s) - 2 * most - LANES - 1 - (1 << seen_bits(most))) // stride


@inline
def _open(s: Search, frame: int, most: int, stride: int) -> tuple[I64, I32, I32, int]:
    side, bits = top(s) + 2 * most + LANES + 1 & -LANES, seen_bits(most)
    s.arena[frame + SIDE], s.arena[frame + STRIDE] = side, stride
    return as_i64(s.arena[top(s) :]), s.arena[side:], s.arena[len(s.arena) - (1 << bits) :], bits


@inline
def _close(s: Search, frame: int, rows: int) -> bool:
    s.arena[frame + ENCODING], s.arena[frame + BODY], s.arena[frame + HEIGHT] = PROFILES, top(s), rows
    set_top(s, s.arena[frame + SIDE] + rows * s.arena[frame + STRIDE])
    return True


@inline
def profiles_pay(s: Search, child: int, records: int) -> bool:
    """Beyond the width of a mask, whether the rows are full enough."""
    width = s.arena[child + WIDTH]
    if width <= NARROW or s.arena[child + ACTIVE] > NARROW:
        return bool(width <= NARROW)
    return bool(SPARSEST_ROWS * total_count(s, child) > width * records)


@inline
def _add_wide(s: Search, child: int, items: I32, weight: int, profile: I32, is_new: bool) -> None:
    clear(profile, 0, s.arena[child + STRIDE] * is_new)
    for i in range(len(items)):
        profile[items[i]] += weight


@kernel
def profiles_from_rows(s: Search, frame: int, member: int, child: int) -> bool:
    """From a member's rows or, where `child` is `frame`, from the whole of its page."""
    whole, entry, stride, rows = child == frame, s.arena[frame + BODY], stride_for(s.arena[child + WIDTH]), 0
    entries = s.arena[:0] if whole else occurrences(s, frame, member)
    most = entries_in(s, frame) if whole else len(entries)
    capacity = _capacity(s, most, stride)
    if capacity < 1:
        return False
    for i in range(s.arena[child + WIDTH]):
        s.arena[member_at(s, child, i) + SPARE] = i
    masks, profiles, seen, bits = _open(s, child, most, stride)
    active = shift_right(-1, 64 - s.arena[child + ACTIVE])
    for k in range(most):
        entry = entry if whole else entries[k]
        if rows == capacity:
            return False
        if stride > NARROW:
            items, mask = marked_row(s, entries, k, member), 0
            for i in range(len(items)):
                mask |= int(items[i] < NARROW) << (items[i] & 63)
            place = find_row(masks, rows, mask & active, seen, bits)
            _add_wide(s, child, items, s.arena[entry + WEIGHT], profiles[place * stride :], place == rows)
        else:
            mask = entry_mask(s, entry) if whole else marked_mask(s, entries, k, member)
            place, weight = find_row(masks, rows, mask & active, seen, bits), splat(s.arena[entry + WEIGHT])
            for low in range(0, stride, LANES):
                before = keep_lanes(load_lanes(profiles, place * stride + low), -int(place < rows))
                store_lanes(profiles, place * stride + low, before + keep_lanes(weight, mask >> low))
        rows += place == rows
        entry += s.arena[entry + SPAN]
    return _close(s, child, rows)


@inline
def _sum_rows(s: Search, frame: int, wanted: int, chosen: I32) -> int:
    """List the rows that hold all the wanted bits, sum their profiles into `notes`, and return their number."""
    masks, profiles = as_i64(s.arena[s.arena[frame + BODY] :]), s.arena[s.arena[frame + SIDE] :]
    stride, rows = s.arena[frame + STRIDE], 0
    for row in range(s.arena[frame + HEIGHT]):
        chosen[rows] = row
        rows += masks[row] & wanted == wanted
    for low in range(0, stride, LANES):
        total = splat(0)
        for k in range(rows):
            total = total + load_lanes(profiles, chosen[k] * stride + low)
        store_lanes(notes(s), low, total)
    return rows


@kernel
def count_profiles(s: Search, frame: int, member: int, child: int) -> bool:
    width, own = s.arena[frame + WIDTH], count_of(s, frame, member)
    if not take_members(s, child, width) or not room(s, s.arena[frame + HEIGHT]):
        return False
    at = s.arena[child + CHOSEN] = take(s, s.arena[frame + HEIGHT])
    s.arena[child + CHOSEN_HEIGHT] = _sum_rows(s, frame, 1 << member, s.arena[at:])
    counts, least = notes(s), s.registers[LEAST]
    for other in range(member + 1, width):
        if counts[_lane(s, frame, other)] == own:  # enough for `choose` to drop the whole subtree
            add_extension(s, frame, other, child, own)
            return True
    counts[_lane(s, frame, member)] = 0
    for other in range(width):
        count = counts[_lane(s, frame, other)]
        add_extension(s, frame, other, child, count)
        s.arena[child + WIDTH] -= count < least
    return True


@kernel
def profiles_from_profiles(s: Search, frame: int, child: int) -> bool:
    most, active, stride, rows = s.arena[child + CHOSEN_HEIGHT], s.arena[child + ACTIVE], s.arena[frame + STRIDE], 0
    if _capacity(s, most, stride) <= most:
        return False
    for i in range(s.arena[child + WIDTH]):
        s.arena[member_at(s, child, i) + SPARE] = _lane(s, frame, source_of(s, child, i))
    chosen = s.arena[s.arena[child + CHOSEN] :]
    old_masks, old_profiles = as_i64(s.arena[s.arena[frame + BODY] :]), s.arena[s.arena[frame + SIDE] :]
    kept, table = renumbering(s, child, active)
    masks, profiles, seen, bits = _open(s, child, most, stride)
    for k in range(most):
        row = chosen[k]
        place = find_row(masks, rows, renumbered(old_masks[row], kept, table, active), seen, bits)
        for low in range(0, stride, LANES):
            before = keep_lanes(load_lanes(profiles, place * stride + low), -int(place < rows))
            store_lanes(profiles, place * stride + low, before + load_lanes(old_profiles, row * stride + low))
        rows += place == rows
    return _close(s, child, rows)


@kernel
def all_active_in_profiles(s: Search, frame: int) -> int:
    """The count of the prefix with every active member; negated if it stays frequent with an inactive one added."""
    if not room(s, s.arena[frame + HEIGHT]):
        return 0
    _sum_rows(s, frame, shift_right(-1, 64 - s.arena[frame + ACTIVE]), s.arena[top(s) :])
    counts = notes(s)
    for other in range(s.arena[frame + ACTIVE], s.arena[frame + WIDTH]):
        if counts[_lane(s, frame, other)] >= s.registers[MIN_COUNT]:
            return -int(counts[_lane(s, frame, 0)])
    return int(counts[_lane(s, frame, 0)])
