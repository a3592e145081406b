"""The hooks of valued itemsets.

A perfect extension cannot be absorbed, as its value is not known when verdicts are made. Where each wanted pattern
must hold it, it is put last and is the only member that is searched.
"""

from vatmine.vat import frames
from vatmine.vat.driver import Hooks
from vatmine.vat.frames import Search, count_of, key_of
from vatmine.vat.itemset.layout import RANKS, judging, set_sort_order, source_of
from vatmine.vat.itemset.rows import deliver_items, mark_members
from vatmine.vat.itemset.sorting import sort_members
from vatmine.vat.itemset.valued.bounds import add_up, count, may_drop
from vatmine.vat.itemset.valued.layout import ITEM, ITEMS, PERFECT, REORDERED_UP_TO, amounts, label_of
from vatmine.vat.itemset.valued.rows import enter, merged_rows, select
from vatmine.vat.jit import inline, kernel, ops
from vatmine.vat.search.summing import ADDING
from vatmine.vat.summed.driver import specialise_summed

RANK_BITS = 12  # of a bound that decide a member's place


@kernel
def index(s: Search, frame: int) -> bool:
    return bool(s.registers[frames.PARTIAL] and s.registers[ADDING]) or deliver_items(s, frame, ITEMS, ITEM)


@inline
def grow(s: Search, frame: int, member: int, child: int) -> bool:
    last = frames.active(s, frame) - 1
    if member < last and key_of(s, frame, last) & PERFECT:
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
def _order(s: Search, child: int, has_bounds: bool) -> None:
    """Greatest local bound first, so that the members with the least are those that most others can extend."""
    root, branch, width = frames.is_bottom(s, child), frames.origin(s, child), frames.width(s, child)
    for i in range(width):
        order = s.options[RANKS + key_of(s, child, i)] if root else source_of(s, child, i)
        if not root and order < branch and width <= REORDERED_UP_TO:
            if key_of(s, child, i) & PERFECT:
                order = branch
            elif has_bounds:
                order = -_rank_of(amounts(s)[order])
        set_sort_order(s, child, i, order)
    sort_members(s, child, max(64 << RANK_BITS, s.registers[frames.LABELS]))


@kernel
def choose(s: Search, child: int, count: int) -> bool:
    root, branch, only = frames.is_bottom(s, child), frames.origin(s, child), s.registers[frames.ONLY]
    width = active = perfect = 0
    for i in range(frames.width(s, child)):
        earlier, is_perfect = root or source_of(s, child, i) < branch, not root and count_of(s, child, i) == count
        if is_perfect and not earlier:  # each pattern below is part of one in that item's subtree
            frames.keep_members(s, child, 0, 0)
            return False
        if not (is_perfect and only == frames.GENERATORS):
            mark = PERFECT if is_perfect and judging(s) else 0
            frames.set_member(s, child, width, key_of(s, child, i) | mark, count_of(s, child, i))
            width, active, perfect = width + 1, active + earlier, perfect + is_perfect
    frames.keep_members(s, child, active, width)
    _order(s, child, may_drop(s) and s.registers[ADDING] != 0)
    return bool(not judging(s) or not (width if only == frames.MAXIMAL else perfect))


@kernel
def project(s: Search, frame: int, member: int, child: int, as_page: bool) -> bool:
    mark_members(s, child, True)
    fitted = merged_rows(s, frame, member, child)
    mark_members(s, child, False)
    return fitted


DRIVER = specialise_summed(Hooks(enter, index, grow, select, count, choose, project), add_up)
