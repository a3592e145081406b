"""Eclat (Zaki 2000; Zaki and Gouda 2003): a list for each member, of the rows that hold it or, as a diffset, of those
that do not. Rows are numbered afresh in each class."""

from vatmine.vat import frames
from vatmine.vat.frames import NONE, Search, count_of, room, set_top, take, take_members, top
from vatmine.vat.itemset import layout
from vatmine.vat.itemset.layout import LISTS, add_extension, judging, source_of
from vatmine.vat.itemset.masks import add_mask, close_masks, masks_have_room, open_masks
from vatmine.vat.itemset.rows import occurrences
from vatmine.vat.itemset.staging import marked_row
from vatmine.vat.jit import I32, inline, kernel
from vatmine.vat.jit.ops import clear


@inline
def _weights(s: Search, frame: int) -> I32:
    return s.arena[frames.body(s, frame) :][: layout.height(s, frame)]


@inline
def _open(s: Search, frame: int, most: int) -> bool:
    at = take(s, most + frames.width(s, frame) + 1)
    frames.set_body(s, frame, at)
    layout.set_lists_at(s, frame, at + most)
    if at != NONE:
        layout.set_encoding(s, frame, LISTS)
        s.arena[at + most] = top(s)
    return at != NONE


@kernel
def lists_from_rows(s: Search, frame: int, member: int, child: int) -> bool:
    """The child's members are marked. Each list is first made as a row of flags."""
    entries, width = occurrences(s, frame, member), frames.width(s, child)
    height = len(entries)
    layout.set_height(s, child, height)
    if not room(s, (width + 2) * (height + 1)) or not _open(s, child, height):
        return False
    flags = s.arena[top(s) :]
    clear(flags, 0, width * height)
    for row in range(height):
        _weights(s, child)[row] = frames.weight(s, entries[row])
        items = marked_row(s, entries, row, member)
        for i in range(len(items)):
            flags[items[i] * height + row] = 1
    end = 0
    for i in range(width):
        diffset = int(2 * count_of(s, child, i) > count_of(s, frame, member))
        layout.set_is_diffset(s, child, i, diffset)
        for row in range(height):
            listed = flags[i * height + row] ^ diffset
            flags[end] = row
            end += listed
        s.arena[layout.lists_at(s, child) + i + 1] = top(s) + end
    set_top(s, top(s) + end)
    return True


@kernel
def count_lists(s: Search, frame: int, member: int, child: int) -> bool:
    """Leaves at `chosen` the weight of each row that holds the member, and 0 for the others."""
    weights, own = _weights(s, frame), occurrences(s, frame, member)
    reach = frames.width(s, frame) if judging(s) else member
    if not take_members(s, child, reach) or not room(s, len(weights)):
        return False
    layout.set_chosen(s, child, take(s, len(weights)))
    chosen, diffset = s.arena[layout.chosen(s, child) :], layout.is_diffset(s, frame, member)
    for row in range(len(weights)):
        chosen[row] = weights[row] * diffset
    for k in range(len(own)):
        chosen[own[k]] = weights[own[k]] * (1 - diffset)
    for other in range(reach):
        rows, count = occurrences(s, frame, other), 0
        for k in range(len(rows)):
            count += chosen[rows[k]]
        if layout.is_diffset(s, frame, other):
            count = count_of(s, frame, member) - count
        if count >= s.registers[frames.LEAST] and other != member:
            add_extension(s, frame, other, child, count)
    return True


@kernel
def lists_from_lists(s: Search, frame: int, child: int) -> bool:
    places, height = s.arena[layout.chosen(s, child) :], 0
    if not _open(s, child, layout.height(s, frame)):
        return False
    for row in range(layout.height(s, frame)):
        weight = s.arena[frames.body(s, child) + height] = places[row]
        places[row] = height if weight else NONE
        height += weight != 0
    layout.set_height(s, child, height)
    for i in range(frames.width(s, child)):
        rows, end = occurrences(s, frame, source_of(s, child, i)), top(s)
        if not room(s, len(rows)):
            return False
        for k in range(len(rows)):
            s.arena[end] = places[rows[k]]
            end += places[rows[k]] != NONE
        set_top(s, end)
        s.arena[layout.lists_at(s, child) + i + 1] = end
        layout.set_is_diffset(s, child, i, layout.is_diffset(s, frame, source_of(s, child, i)))
    return True


@kernel
def masks_from_lists(s: Search, frame: int, child: int) -> bool:
    """For a child of at most 32 members."""
    chosen, height, lacking, rows = s.arena[layout.chosen(s, child) :], layout.height(s, frame), 0, 0
    at = take(s, height)
    if at == NONE or not masks_have_room(s, height):
        return False
    listed = s.arena[at:]
    clear(listed, 0, height)
    for i in range(frames.width(s, child)):
        own = occurrences(s, frame, source_of(s, child, i))
        lacking |= layout.is_diffset(s, frame, source_of(s, child, i)) << i
        for k in range(len(own)):
            listed[own[k]] |= 1 << i
    masks, weights, seen, bits = open_masks(s, child, height)
    for row in range(height):
        if chosen[row]:
            rows = add_mask(masks, weights, seen, bits, rows, listed[row] & 0xFFFFFFFF ^ lacking, chosen[row])
    return close_masks(s, child, rows)
