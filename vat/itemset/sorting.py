"""Small sorts: the items of a row, and the members of a class."""

from vatmine.vat import frames
from vatmine.vat.frames import Search
from vatmine.vat.itemset.layout import notes
from vatmine.vat.jit import I32, I64, inline, kernel
from vatmine.vat.jit.ops import LANES, as_i64, clear, copy, lanes_at_least, load_lanes, popcount, splat, store_lanes

RANKED_UP_TO = 16 * LANES
FEW, REACH = 128, 1 << 23  # members, and sort orders on either side of 0, that fit one word together


@inline
def _first_gap(length: int) -> int:
    gap = 1
    while 9 * gap < length:
        gap = 3 * gap + 1
    return gap


@kernel
def _shell_sort(items: I32) -> None:
    gap = _first_gap(len(items))
    while gap:
        for i in range(gap, len(items)):
            item, j = items[i], i
            while j >= gap and items[j - gap] > item:
                items[j] = items[j - gap]
                j -= gap
            items[j] = item
        gap //= 3


@inline
def sort_items(target: I32, at: int, items: I32, length: int) -> None:
    """Write distinct items in ascending order. A short list is sorted without a branch, by counting the larger ones."""
    if length > RANKED_UP_TO:
        copy(target, at, items, 0, length)
        _shell_sort(target[at : at + length])
        return
    store_lanes(items, length, splat(-1))
    for i in range(length):
        larger = 0
        for j in range(0, length, LANES):
            larger += popcount(lanes_at_least(load_lanes(items, j), items[i]))
        target[at + length - larger] = items[i]


@inline
def _rank_members(s: Search, members: I64, width: int) -> None:
    """Each member's place goes into the low bits of its sort order, so that they are distinct items to sort."""
    keys, order, old = notes(s), notes(s)[2 * FEW :], as_i64(notes(s)[4 * FEW :])
    for i in range(width):
        keys[i] = ((members[2 * i + 1] >> 32) + REACH) * FEW + i
    sort_items(order, 0, keys, width)
    copy(old, 0, members, 0, 2 * width)
    for i in range(width):
        place = order[i] & FEW - 1
        members[2 * i], members[2 * i + 1] = old[2 * place], old[2 * place + 1]


@inline
def deal_members(s: Search, frame: int, orders: int) -> None:
    """A stable counting sort, for sort orders from 0 up to at most FEW_RECORDS. It overwrites the staged rows."""
    members, width = as_i64(s.arena[frames.members(s, frame) :]), frames.width(s, frame)
    places, old = notes(s), as_i64(notes(s)[orders + 1 :])
    clear(places, 0, orders + 1)
    for i in range(width):
        old[2 * i], old[2 * i + 1] = members[2 * i], members[2 * i + 1]
        places[(members[2 * i + 1] >> 32) + 1] += 1
    for order in range(orders):
        places[order + 1] += places[order]
    for i in range(width):
        order = old[2 * i + 1] >> 32
        members[2 * places[order]], members[2 * places[order] + 1] = old[2 * i], old[2 * i + 1]
        places[order] += 1


@inline
def sort_members(s: Search, frame: int, reach: int) -> None:
    """By ascending sort order, which is within `reach` of 0: the high half of a member's second 64-bit word."""
    members, width = as_i64(s.arena[frames.members(s, frame) :]), frames.width(s, frame)
    if 4 < width <= FEW and reach < REACH:
        _rank_members(s, members, width)
        return
    gap = _first_gap(width)
    while gap:
        for i in range(gap, width):
            key, order, j = members[2 * i], members[2 * i + 1], i
            while j >= gap and members[2 * (j - gap) + 1] > order:
                members[2 * j], members[2 * j + 1] = members[2 * (j - gap)], members[2 * (j - gap) + 1]
                j -= gap
            members[2 * j], members[2 * j + 1] = key, order
        gap //= 3
