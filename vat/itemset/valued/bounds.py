"""EFIM's two bounds on values. Both hold for merged records, as a pattern is in all of those or in none.

A member's **local** bound is the sum, over its records, of the prefix's value and the gains of all the members. No
pattern of the class that is in those records alone is worth more, so a member whose bound is too low leaves the class.
Its **subtree** bound takes only its own value and the gains of the later members, which are all that can extend it.
"""

from vatmine.vat import frames
from vatmine.vat.frames import Search, add_member, set_top, take_members
from vatmine.vat.itemset.layout import notes, zeros
from vatmine.vat.itemset.valued import layout
from vatmine.vat.itemset.valued.layout import ITEM, ITEMS, PREFIX, VALUE, amount, amounts, close_entry, set_item
from vatmine.vat.jit import I64, inline, kernel
from vatmine.vat.search import summing
from vatmine.vat.summed.driver import add_summands
from vatmine.vat.summed.measures import float_at

WORTH_REPEATING = 8  # the local bounds are taken again once one member in so many has left


@inline
def may_drop(s: Search) -> bool:
    """Only whole sums can be judged, and any frequent extension keeps a pattern from being maximal."""
    has_floor = s.registers[summing.MEASURE] == summing.BY_VALUE or s.registers[summing.LEAST_VALUE] > 0
    return bool(has_floor and not s.registers[frames.PARTIAL] and s.registers[frames.ONLY] != frames.MAXIMAL)


@inline
def _tally(s: Search, member: int, active: int, child: int) -> int:
    """Count the selected items into `zeros`, with their local bounds in `amounts`. `notes` lists them; how many?"""
    counts, touched, bounds, found = zeros(s), notes(s), amounts(s), 0
    entry = layout.selected(s, child)
    while entry < layout.selected_end(s, child):
        end, records, most = frames.entry_end(s, entry), layout.records_in(s, entry), amount(s, entry + PREFIX)
        for item in range(entry + ITEMS, end, ITEM):
            most += max(0, amount(s, item + VALUE)) * ((member < s.arena[item]) & (s.arena[item] < active))
        for item in range(entry + ITEMS, end, ITEM):
            other = touched[found] = s.arena[item]
            is_new = counts[other] == 0
            bounds[other] = max(0, most) + (0 if is_new else bounds[other])
            counts[other] += records
            found += is_new
        entry = frames.next_entry(s, entry)
    return found


@inline
def _sift(s: Search, found: int) -> int:
    """Leave in `notes`, and with a count, the items that stay."""
    counts, touched, bounds, kept = zeros(s), notes(s), amounts(s), 0
    drops, least = may_drop(s), s.registers[summing.LEAST_VALUE]
    bar = float_at(s.registers, summing.BAR) if s.registers[summing.MEASURE] == summing.BY_VALUE else 0.0
    for i in range(found):
        other = touched[kept] = touched[i]
        is_low = bounds[other] < least or float(bounds[other]) < bar
        stays = counts[other] >= s.registers[frames.LEAST] and not (drops and is_low)
        counts[other] *= stays
        kept += stays
    return kept


@inline
def _narrow(s: Search, child: int) -> None:
    """Remove the items that have no count from the selected entries."""
    counts, entry, out = zeros(s), layout.selected(s, child), layout.selected(s, child)
    while entry < layout.selected_end(s, child):
        end, following, at = frames.entry_end(s, entry), frames.next_entry(s, entry), out + ITEMS
        records, prefix = layout.records_in(s, entry), amount(s, entry + PREFIX)
        for item in range(entry + ITEMS, end, ITEM):
            other = s.arena[item]
            set_item(s, at, other, amount(s, item + VALUE))
            at += ITEM * (counts[other] != 0)
        if at > out + ITEMS:
            layout.set_records_in(s, out, records)
            layout.set_amount(s, out + PREFIX, prefix)
            out = close_entry(s, out, at, end)
        entry = following
    layout.set_selected_end(s, child, out)


@inline
def _note_perfect(s: Search, child: int, records: int) -> None:
    """Perfect extensions all have the same bound, so each gets in its place what it gains in one entry."""
    entry = layout.selected(s, child)
    for item in range(entry + ITEMS, frames.entry_end(s, entry), ITEM):
        if zeros(s)[s.arena[item]] == records:
            amounts(s)[s.arena[item]] = max(0, amount(s, item + VALUE))


@kernel
def count(s: Search, frame: int, member: int, child: int) -> bool:
    """Each member that leaves lowers the local bounds of the others.

    Those of the last round stay in `amounts`, for `choose`.
    """
    counts, touched = zeros(s), notes(s)
    while True:
        found = _tally(s, member, frames.active(s, frame), child)
        kept = _sift(s, found)
        if not (kept and may_drop(s)) or WORTH_REPEATING * (found - kept) < found:
            break
        _narrow(s, child)
        for i in range(kept):
            counts[touched[i]] = 0
    if kept:
        _note_perfect(s, child, frames.count_of(s, frame, member))
    set_top(s, layout.selected_end(s, child))
    fits = take_members(s, child, kept)
    for i in range(kept):
        other = touched[i]
        if fits:
            add_member(s, child, other << 32 | layout.label_of(s, frame, other), counts[other])
        counts[other] = 0
    return fits


@kernel
def add_up(s: Search, frame: int, table: I64) -> bool:
    """Each member's value and subtree bound, and whatever else the run adds up."""
    first, last, width = frames.next_member(s, frame), frames.member_limit(s, frame), s.registers[summing.WIDTH]
    entry, active = frames.body(s, frame), frames.active(s, frame)
    while entry < frames.body_end(s, frame):
        copies, end, prefix, gains = frames.weight(s, entry), frames.entry_end(s, entry), amount(s, entry + PREFIX), 0
        for item in range(end - ITEM, entry + ITEMS - 1, -ITEM):
            member, value = s.arena[item], amount(s, item + VALUE)
            if first <= member < last:
                sums = table[(member - first) * width :]
                sums[summing.VALUE_BOUND] += copies * max(0, prefix + value + gains)
                sums[summing.VALUE] += copies * (prefix + value)
                if width > summing.VALUES:
                    add_summands(s, sums, end, copies * layout.records_in(s, entry))
            gains += max(0, value) * (member < active)
        entry = frames.next_entry(s, entry)
    return True
