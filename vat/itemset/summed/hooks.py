"""The itemset hooks of a run with sums."""

from vatmine.vat import frames
from vatmine.vat.driver import Hooks, select_nothing
from vatmine.vat.frames import Search
from vatmine.vat.itemset import layout
from vatmine.vat.itemset.choose import choose, grow
from vatmine.vat.itemset.layout import MASKS, NARROW, judging
from vatmine.vat.itemset.masks import count_among
from vatmine.vat.itemset.rows import count_rows, deliver, enter, mark_members
from vatmine.vat.itemset.summed.masks import (
    add_up_masks,
    suit_masks,
    summed_masks_from_masks,
    summed_masks_from_page,
    summed_masks_from_rows,
)
from vatmine.vat.itemset.summed.rows import add_up_rows, narrow_rows_from_rows, summed_rows_from_rows
from vatmine.vat.itemset.summed.table import finish_first_summed
from vatmine.vat.jit import I64, inline, kernel, ops
from vatmine.vat.search.summing import ADDING
from vatmine.vat.summed.driver import specialise_summed


@inline
def index(s: Search, frame: int) -> bool:
    if layout.encoding(s, frame) == MASKS:
        return True
    if s.registers[frames.PARTIAL]:
        return bool(s.registers[ADDING]) or deliver(s, frame)
    return (frames.is_bottom(s, frame) and suit_masks(s, frame) and summed_masks_from_page(s, frame)) or deliver(
        s, frame
    )


@kernel
def count(s: Search, frame: int, member: int, child: int) -> bool:
    if layout.encoding(s, frame) != MASKS:
        return count_rows(s, frame, member, child)
    reach = frames.width(s, frame) if judging(s) else member + 1
    return count_among(s, frame, member, child, ops.shift_right(-1, NARROW - reach) ^ 1 << member)


@inline
def _from_rows(s: Search, frame: int, member: int, child: int, as_page: bool) -> bool:
    if suit_masks(s, child) and not as_page:
        return summed_masks_from_rows(s, frame, member, child)
    if frames.width(s, child) <= NARROW:
        return narrow_rows_from_rows(s, frame, member, child)
    return summed_rows_from_rows(s, frame, member, child)


@kernel
def project(s: Search, frame: int, member: int, child: int, as_page: bool) -> bool:
    if layout.encoding(s, frame) == MASKS:
        fitted = summed_masks_from_masks(s, frame, member, child)
    else:
        mark_members(s, child, True)
        fitted = _from_rows(s, frame, member, child, as_page)
        mark_members(s, child, False)
    if s.registers[frames.RETRACING]:
        return fitted
    if fitted and layout.encoding(s, child) == MASKS and s.registers[frames.ONLY] == frames.ALL and not len(s.required):
        finish_first_summed(s, child)
    return fitted


@inline
def add_up(s: Search, frame: int, table: I64) -> bool:
    if layout.encoding(s, frame) == MASKS:
        add_up_masks(s, frame, table)
    else:
        add_up_rows(s, frame, table)
    return True


DRIVER = specialise_summed(Hooks(enter, index, grow, select_nothing, count, choose, project), add_up)
