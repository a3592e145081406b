"""Profiles: masks for maximal sets. Rows are merged when they agree on the active members, and each keeps a
profile: how many of its records hold each member, active or not. A member's place in a profile is its lane."""

from vatmine.vat import frames
from vatmine.vat.frames import Search, count_of, room, set_top, take, take_members, top
from vatmine.vat.itemset import layout
from vatmine.vat.itemset.layout import NARROW, PROFILES, add_extension, masks_of, notes, source_of, total_count
from vatmine.vat.itemset.masks import entries_in, entry_mask, find_row, renumbered, renumbering, seen_bits
from vatmine.vat.itemset.rows import occurrences
from vatmine.vat.itemset.staging import marked_mask, marked_row
from vatmine.vat.jit import I32, I64, inline, kernel
from vatmine.vat.jit.ops import LANES, as_i64, clear, copy, keep_lanes, load_lanes, shift_right, splat, store_lanes

SPARSEST_ROWS = 8  # members for each one that an average row holds
WORTH_NARROWING = 5  # active members; with fewer, the profiles are read too seldom


@inline
def stride_for(width: int) -> int:
    return (width + LANES - 1) & -LANES


@inline
def _capacity(s: Search, most: int, stride: int) -> int:
    """How many profiles fit between the masks of this many rows and the table that finds equal ones."""
    return (len(s.arena) - top(s) - 2 * most - LANES - 1 - (1 << seen_bits(most))) // stride


@inline
def _open(s: Search, frame: int, most: int, stride: int) -> tuple[I64, I32, I32, int]:
    side, bits = (top(s) + 2 * most + LANES + 1) & -LANES, seen_bits(most)
    layout.set_profiles_at(s, frame, side)
    layout.set_stride(s, frame, stride)
    return as_i64(s.arena[top(s) :]), s.arena[side:], s.arena[len(s.arena) - (1 << bits) :], bits


@inline
def _close(s: Search, frame: int, rows: int) -> bool:
    layout.set_encoding(s, frame, PROFILES)
    frames.set_body(s, frame, top(s))
    layout.set_height(s, frame, rows)
    set_top(s, layout.profiles_at(s, frame) + rows * layout.stride(s, frame))
    return True


@inline
def profiles_pay(s: Search, child: int, records: int) -> bool:
    """Beyond the width of a mask, whether the rows are full enough."""
    width = frames.width(s, child)
    if width <= NARROW or frames.active(s, child) > NARROW:
        return bool(width <= NARROW)
    return bool(SPARSEST_ROWS * total_count(s, child) > width * records)


@inline
def _add_wide(s: Search, child: int, items: I32, weight: int, profile: I32, is_new: bool) -> None:
    clear(profile, 0, layout.stride(s, child) * is_new)
    for i in range(len(items)):
        profile[items[i]] += weight


@kernel
def profiles_from_rows(s: Search, frame: int, member: int, child: int) -> bool:
    """From a member's rows or, where `child` is `frame`, from the whole of its page."""
    whole, entry, rows = child == frame, frames.body(s, frame), 0
    stride = stride_for(frames.width(s, child))
    entries = s.arena[:0] if whole else occurrences(s, frame, member)
    most = entries_in(s, frame) if whole else len(entries)
    capacity = _capacity(s, most, stride)
    if capacity < 1:
        return False
    for i in range(frames.width(s, child)):
        layout.set_lane(s, child, i, i)
    masks, profiles, seen, bits = _open(s, child, most, stride)
    active = shift_right(-1, 64 - frames.active(s, child))
    for k in range(most):
        entry = entry if whole else entries[k]
        if rows == capacity:
            return False
        if stride > NARROW:
            items, mask = marked_row(s, entries, k, member), 0
            for i in range(len(items)):
                mask |= int(items[i] < NARROW) << (items[i] & 63)
            place = find_row(masks, rows, mask & active, seen, bits)
            _add_wide(s, child, items, frames.weight(s, entry), profiles[place * stride :], place == rows)
        else:
            mask = entry_mask(s, entry) if whole else marked_mask(s, entries, k, member)
            place, weight = find_row(masks, rows, mask & active, seen, bits), splat(frames.weight(s, entry))
            for low in range(0, stride, LANES):
                before = keep_lanes(load_lanes(profiles, place * stride + low), -int(place < rows))
                store_lanes(profiles, place * stride + low, before + keep_lanes(weight, mask >> low))
        rows += place == rows
        entry = frames.next_entry(s, entry)
    return _close(s, child, rows)


@inline
def _sum_rows(s: Search, frame: int, wanted: int, chosen: I32) -> int:
    """List the rows that hold all the wanted bits, sum their profiles into `notes`, and return their number."""
    masks, profiles = masks_of(s, frame), s.arena[layout.profiles_at(s, frame) :]
    stride, rows = layout.stride(s, frame), 0
    for row in range(layout.height(s, frame)):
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
    width, own = frames.width(s, frame), count_of(s, frame, member)
    if not take_members(s, child, width) or not room(s, layout.height(s, frame)):
        return False
    at = take(s, layout.height(s, frame))
    layout.set_chosen(s, child, at)
    layout.set_chosen_height(s, child, _sum_rows(s, frame, 1 << member, s.arena[at:]))
    counts, least = notes(s), s.registers[frames.LEAST]
    for other in range(member + 1, width):
        if counts[layout.lane(s, frame, other)] == own:  # enough for `choose` to drop the whole subtree
            add_extension(s, frame, other, child, own)
            return True
    counts[layout.lane(s, frame, member)] = 0
    for other in range(width):
        count = counts[layout.lane(s, frame, other)]
        add_extension(s, frame, other, child, count)
        frames.set_width(s, child, frames.width(s, child) - (count < least))
    return True


@inline
def _drop_lanes(s: Search, frame: int, profiles: I32, rows: int) -> None:
    """Leave in each profile only the lanes of the frame's members."""
    width, old = frames.width(s, frame), layout.stride(s, frame)
    stride, kept = stride_for(width), notes(s)
    for row in range(rows):
        for i in range(width):
            kept[i] = profiles[row * old + layout.lane(s, frame, i)]
        copy(profiles, row * stride, kept, 0, width)
    for i in range(width):
        layout.set_lane(s, frame, i, i)
    layout.set_stride(s, frame, stride)


@kernel
def profiles_from_profiles(s: Search, frame: int, child: int) -> bool:
    most, active, stride, rows = layout.chosen_height(s, child), frames.active(s, child), layout.stride(s, frame), 0
    if _capacity(s, most, stride) <= most:
        return False
    for i in range(frames.width(s, child)):
        layout.set_lane(s, child, i, layout.lane(s, frame, source_of(s, child, i)))
    chosen = s.arena[layout.chosen(s, child) :]
    old_masks, old_profiles = masks_of(s, frame), s.arena[layout.profiles_at(s, frame) :]
    kept, table = renumbering(s, child, active)
    masks, profiles, seen, bits = _open(s, child, most, stride)
    for k in range(most):
        row = chosen[k]
        place = find_row(masks, rows, renumbered(old_masks[row], kept, table, active), seen, bits)
        for low in range(0, stride, LANES):
            before = keep_lanes(load_lanes(profiles, place * stride + low), -int(place < rows))
            store_lanes(profiles, place * stride + low, before + load_lanes(old_profiles, row * stride + low))
        rows += place == rows
    if active >= WORTH_NARROWING and 2 * stride_for(frames.width(s, child)) <= stride:
        _drop_lanes(s, child, profiles, rows)
    return _close(s, child, rows)


@kernel
def all_active_in_profiles(s: Search, frame: int) -> int:
    """The count of the prefix with every active member; negated if it stays frequent with an inactive one added."""
    if not room(s, layout.height(s, frame)):
        return 0
    _sum_rows(s, frame, shift_right(-1, 64 - frames.active(s, frame)), s.arena[top(s) :])
    counts = notes(s)
    for other in range(frames.active(s, frame), frames.width(s, frame)):
        if counts[layout.lane(s, frame, other)] >= s.registers[frames.MIN_COUNT]:
            return -int(counts[layout.lane(s, frame, 0)])
    return int(counts[layout.lane(s, frame, 0)])
