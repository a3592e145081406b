"""The hooks of valued itemsets.

A perfect extension cannot be absorbed, as its value is not known when verdicts are made. Where each wanted pattern
must hold it, it is put first and is the only member that is searched.
"""

from vatmine.vat import frames
from vatmine.vat.driver import Hooks
from vatmine.vat.frames import Search, count_of, key_of
from vatmine.vat.itemset.layout import judging, set_sort_order, source_of
from vatmine.vat.itemset.rows import deliver_items, mark_members
from vatmine.vat.itemset.sorting import sort_members
from vatmine.vat.itemset.valued.bounds import add_up, count, may_drop
from vatmine.vat.itemset.valued.layout import ITEM, ITEMS, PERFECT, amounts, label_of, root_number
from vatmine.vat.itemset.valued.rows import enter, merged_rows, select
from vatmine.vat.jit import inline, kernel, ops
from vatmine.vat.search.summing import ADDING
from vatmine.vat.summed.driver import specialise_summed

RANK_BITS = 12  # of a bound that decide a member's place
MOST_RANK = 64 << RANK_BITS
REORDERED_UP_TO = 4096  # members


@kernel
def index(s: Search, frame: int) -> bool:
    return bool(s.registers[frames.PARTIAL] and s.registers[ADDING]) or deliver_items(s, frame, ITEMS, ITEM)


@inline
def grow(s: Search, frame: int, member: int, child: int) -> bool:
    if member and key_of(s, frame, 0) & PERFECT:
        return False
    frames.append_word(s, child, label_of(s, frame, member))
    frames.add_size(s, child, 1)
    return True


@inline
def _rank_of(bound: int) -> int:
    """A bound's length and first bits, which fit a sort order."""
    shift = max(0, ops.bit_length(bound) - RANK_BITS)
    return (shift << RANK_BITS) + (bound >> shift)


@inline
def _extends(s: Search, child: int, i: int) -> bool:
    """Whether the child's member i is to be searched, and not only judged by."""
    if frames.is_bottom(s, child):
        return True
    return frames.origin(s, child) < source_of(s, child, i) < frames.active(s, frames.parent(s, child))


@inline
def _sort_order(s: Search, child: int, i: int, count: int, has_bounds: bool) -> int:
    """Least local bound first. Perfect extensions follow, dearest first, so the search leaves out cheap ones first."""
    source, beyond = source_of(s, child, i), max(2 * MOST_RANK, s.registers[frames.LABELS]) + 1
    if frames.is_bottom(s, child):
        return root_number(s, key_of(s, child, i))
    if key_of(s, child, i) & PERFECT:
        return -1
    if not _extends(s, child, i):
        return int(beyond + source)
    if not has_bounds:
        return source
    rank = _rank_of(amounts(s)[source])
    return 2 * MOST_RANK - rank if count_of(s, child, i) == count else rank


@kernel
def choose(s: Search, child: int, count: int) -> bool:
    root, only = frames.is_bottom(s, child), s.registers[frames.ONLY]
    width = active = perfect = 0
    for i in range(frames.width(s, child)):
        extends, is_perfect = _extends(s, child, i), not root and count_of(s, child, i) == count
        if is_perfect and not extends:  # each pattern below is part of one in that item's subtree
            frames.keep_members(s, child, 0, 0)
            return False
        if not (is_perfect and only == frames.GENERATORS):
            mark = PERFECT if is_perfect and judging(s) else 0
            frames.set_member(s, child, width, key_of(s, child, i) | mark, count_of(s, child, i))
            width, active, perfect = width + 1, active + extends, perfect + is_perfect
    frames.keep_members(s, child, active, width)
    has_bounds = may_drop(s) and s.registers[ADDING] != 0 and width <= REORDERED_UP_TO
    for i in range(width):
        set_sort_order(s, child, i, _sort_order(s, child, i, count, has_bounds))
    sort_members(s, child, 2 * (MOST_RANK + s.registers[frames.LABELS] + 1))
    return bool(not judging(s) or not (width if only == frames.MAXIMAL else perfect))


@kernel
def project(s: Search, frame: int, member: int, child: int, as_page: bool) -> bool:
    mark_members(s, child, True)
    fitted = merged_rows(s, frame, member, child)
    mark_members(s, child, False)
    return fitted


DRIVER = specialise_summed(Hooks(enter, index, grow, select, count, choose, project), add_up)
