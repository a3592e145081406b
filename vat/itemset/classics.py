"""The hooks of `--algorithm eclat` and `fp-growth`. Like the C programs, both finish narrow classes as masks."""

from vatmine.vat import frames
from vatmine.vat.driver import Hooks, select_nothing, specialise
from vatmine.vat.frames import Search, count_of
from vatmine.vat.itemset import layout
from vatmine.vat.itemset.choose import choose, grow
from vatmine.vat.itemset.columns import columns_from_rows, columns_pay
from vatmine.vat.itemset.fptree import count_paths, rows_from_paths, tree_from_page
from vatmine.vat.itemset.hooks import count, from_packed, shortcut
from vatmine.vat.itemset.layout import LISTS, MASKS, ROWS, judging
from vatmine.vat.itemset.lists import count_lists, lists_from_lists, lists_from_rows, masks_from_lists
from vatmine.vat.itemset.masks import count_masks, masks_from_masks, masks_from_page, masks_from_rows
from vatmine.vat.itemset.rows import deliver, enter, mark_members, rows_from_rows
from vatmine.vat.jit import inline, kernel

TREE_MASKS, LIST_MASKS = 16, 32  # members
WIDEST_LISTS = 128  # members; in a wider class most pairs never meet, so pairs are counted from the rows


@inline
def _narrow(s: Search, frame: int, most: int) -> bool:
    return bool(frames.width(s, frame) <= most and not judging(s) and not s.registers[frames.PARTIAL])


@inline
def _index_tree(s: Search, frame: int) -> bool:
    return layout.encoding(s, frame) == MASKS or tree_from_page(s, frame)


@inline
def _count_tree(s: Search, frame: int, member: int, child: int) -> bool:
    if layout.encoding(s, frame) == MASKS:
        return count_masks(s, frame, member, child)
    return count_paths(s, frame, member, child)


@kernel
def _project_tree(s: Search, frame: int, member: int, child: int, as_page: bool) -> bool:
    if layout.encoding(s, frame) == MASKS:
        return masks_from_masks(s, frame, child) and shortcut(s, child)
    mark_members(s, child, True)
    fitted = rows_from_paths(s, frame, member, child)
    mark_members(s, child, False)
    if fitted and _narrow(s, child, TREE_MASKS):
        return masks_from_page(s, child) and shortcut(s, child)
    return fitted


@inline
def _index_lists(s: Search, frame: int) -> bool:
    return layout.encoding(s, frame) != ROWS or deliver(s, frame)


@inline
def _count_lists(s: Search, frame: int, member: int, child: int) -> bool:
    if layout.encoding(s, frame) == LISTS:
        return count_lists(s, frame, member, child)
    return count(s, frame, member, child)


@inline
def _vertical_from_rows(s: Search, frame: int, member: int, child: int, as_page: bool) -> bool:
    if _narrow(s, child, TREE_MASKS):
        return masks_from_rows(s, frame, member, child)
    if not as_page and columns_pay(s, child, count_of(s, frame, member)):
        return columns_from_rows(s, frame, member, child)
    if not as_page and frames.width(s, child) <= WIDEST_LISTS and lists_from_rows(s, frame, member, child):
        return True
    return rows_from_rows(s, frame, member, child)


@kernel
def _project_lists(s: Search, frame: int, member: int, child: int, as_page: bool) -> bool:
    encoding = layout.encoding(s, frame)
    if encoding == LISTS and _narrow(s, child, LIST_MASKS):
        fitted = masks_from_lists(s, frame, child)
    elif encoding == LISTS:
        fitted = lists_from_lists(s, frame, child)
    elif encoding != ROWS:
        fitted = from_packed(s, frame, member, child)
    else:
        mark_members(s, child, True)
        fitted = _vertical_from_rows(s, frame, member, child, as_page)
        mark_members(s, child, False)
    return fitted and (as_page or shortcut(s, child))


FP_GROWTH = specialise(Hooks(enter, _index_tree, grow, select_nothing, _count_tree, choose, _project_tree))
ECLAT = specialise(Hooks(enter, _index_lists, grow, select_nothing, _count_lists, choose, _project_lists))
