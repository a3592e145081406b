"""The itemset hooks: pick an encoding for each class, and send each step to that encoding's kernel."""

from vatmine.vat import frames
from vatmine.vat.driver import Hooks, select_nothing, specialise
from vatmine.vat.emit import emit, rewind
from vatmine.vat.frames import Search, count_of
from vatmine.vat.itemset import layout
from vatmine.vat.itemset.choose import choose, grow
from vatmine.vat.itemset.columns import (
    all_active_in_columns,
    columns_from_columns,
    columns_from_root,
    columns_from_rows,
    columns_pay,
    count_columns,
)
from vatmine.vat.itemset.commons import (
    commons_from_commons,
    commons_from_rows,
    commons_pay,
    count_commons,
    page_from_commons,
)
from vatmine.vat.itemset.layout import COLUMNS, COMMONS, MASKS, NARROW, PROFILES, ROWS, judging, label_of
from vatmine.vat.itemset.masks import count_masks, masks_from_masks, masks_from_page, masks_from_rows, page_from_masks
from vatmine.vat.itemset.profiles import (
    all_active_in_profiles,
    count_profiles,
    profiles_from_profiles,
    profiles_from_rows,
    profiles_pay,
)
from vatmine.vat.itemset.rows import count_rows, deliver, enter, mark_members, rows_from_rows
from vatmine.vat.itemset.table import finish_first
from vatmine.vat.jit import inline, kernel


@inline
def _pack_page(s: Search, frame: int) -> bool:
    """Whether rows that are a whole class now have a denser encoding."""
    if s.registers[frames.PARTIAL]:
        return False
    narrow = frames.is_bottom(s, frame) and frames.width(s, frame) <= NARROW
    if not judging(s):
        return narrow and masks_from_page(s, frame)
    if s.registers[frames.ONLY] == frames.CLOSED:
        is_large = frames.is_bottom(s, frame) and count_of(s, frame, 0) > layout.FEW_RECORDS
        pays = narrow or (is_large and commons_pay(s, frame, count_of(s, frame, 0)))
        if pays and commons_from_rows(s, frame, 0, frame):
            return True
    elif narrow and profiles_from_rows(s, frame, 0, frame):
        return True
    return frames.length(s, frame) == 0 and columns_from_root(s, frame)


@inline
def index(s: Search, frame: int) -> bool:
    if layout.encoding(s, frame) != ROWS:
        return True
    return _pack_page(s, frame) or deliver(s, frame)


@inline
def count(s: Search, frame: int, member: int, child: int) -> bool:
    encoding = layout.encoding(s, frame)
    if encoding == MASKS:
        return count_masks(s, frame, member, child)
    if encoding == COMMONS:
        return count_commons(s, frame, member, child)
    if encoding == PROFILES:
        return count_profiles(s, frame, member, child)
    if encoding == COLUMNS:
        return count_columns(s, frame, member, child)
    return count_rows(s, frame, member, child)


@kernel
def _from_rows(s: Search, frame: int, member: int, child: int, as_page: bool) -> bool:
    records = count_of(s, frame, member)
    if not judging(s) or (as_page and frames.active(s, child) == frames.width(s, child) <= NARROW):
        if frames.width(s, child) <= NARROW:
            return masks_from_rows(s, frame, member, child) and (not as_page or page_from_masks(s, child))
    elif not as_page and columns_pay(s, child, records):
        return columns_from_rows(s, frame, member, child)
    elif s.registers[frames.ONLY] == frames.CLOSED:
        if commons_pay(s, child, records) and commons_from_rows(s, frame, member, child):
            return not as_page or page_from_commons(s, child)
    elif not as_page and profiles_pay(s, child, records) and profiles_from_rows(s, frame, member, child):
        return True
    return rows_from_rows(s, frame, member, child)


@inline
def _look_ahead(s: Search, frame: int) -> None:
    """If the prefix with all the active members is frequent, no other pattern below it can be maximal.

    This is the look-ahead of Max-Miner (Bayardo 1998).
    """
    columns = layout.encoding(s, frame) == COLUMNS
    records = all_active_in_columns(s, frame) if columns else all_active_in_profiles(s, frame)
    if records >= s.registers[frames.MIN_COUNT]:
        length, active = frames.length(s, frame), frames.active(s, frame)
        rewind(s, length)
        for member in range(active):
            s.code[length + member] = label_of(s, frame, member)
        emit(s, length + active, frames.size(s, frame) + active, 0, records)
    if abs(records) >= s.registers[frames.MIN_COUNT]:
        frames.set_member_limit(s, frame, 0)


@inline
def shortcut(s: Search, frame: int) -> bool:
    """Report what a new frame's encoding shows at a glance."""
    if s.registers[frames.RETRACING]:
        return True
    encoding = layout.encoding(s, frame)
    if encoding == MASKS and s.registers[frames.ONLY] == frames.ALL and not len(s.required):
        finish_first(s, frame)
    elif (encoding == COLUMNS or encoding == PROFILES) and s.registers[frames.ONLY] == frames.MAXIMAL:
        _look_ahead(s, frame)
    return True


@inline
def from_packed(s: Search, frame: int, member: int, child: int) -> bool:
    """Masks, commons, profiles and columns each stay what they are."""
    if layout.encoding(s, frame) == COMMONS:
        return commons_from_commons(s, frame, child)
    if layout.encoding(s, frame) == MASKS:
        return masks_from_masks(s, frame, child)
    if layout.encoding(s, frame) == PROFILES:
        return profiles_from_profiles(s, frame, child)
    return columns_from_columns(s, frame, member, child)


@kernel
def project(s: Search, frame: int, member: int, child: int, as_page: bool) -> bool:
    if layout.encoding(s, frame) == ROWS:
        mark_members(s, child, True)
        fitted = _from_rows(s, frame, member, child, as_page)
        mark_members(s, child, False)
    else:
        fitted = from_packed(s, frame, member, child)
    return fitted and (as_page or shortcut(s, child))


DRIVER = specialise(Hooks(enter, index, grow, select_nothing, count, choose, project))
