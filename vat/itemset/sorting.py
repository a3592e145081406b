"""Small sorts: the items of a row, and the members of a class."""

from vatmine.vat.frames import MEMBERS, WIDTH, Search
from vatmine.vat.jit import I32, inline, kernel
from vatmine.vat.jit.ops import LANES, as_i64, copy, lanes_at_least, load_lanes, popcount, splat, store_lanes

RANKED_UP_TO = 16 * LANES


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
def sort_members(s: Search, frame: int) -> None:
    """Into ascending order of SPARE, which with the count is the high half of each member's second 64-bit word."""
    members, width = as_i64(s.arena[s.arena[frame + MEMBERS] :]), s.arena[frame + WIDTH]
    gap = _first_gap(width) if width > 64 else 1
    while gap:
        for i in range(gap, width):
            key, order, j = members[2 * i], members[2 * i + 1], i
            while j >= gap and members[2 * (j - gap) + 1] > order:
                members[2 * j], members[2 * j + 1] = members[2 * (j - gap)], members[2 * (j - gap) + 1]
                j -= gap
            members[2 * j], members[2 * j + 1] = key, order
        gap //= 3
