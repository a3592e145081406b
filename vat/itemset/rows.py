"""Rows: a page's entries, each the ascending numbers of the members that its records hold, with a list of the entries
in which each member occurs. Below the root a row of one member is left out, as that member's count is known.

Filling all the lists in one sweep is the occurrence deliver of LCM, and merging equal rows is its database reduction
(Uno, Kiyomi and Arimura 2004).
"""

from vatmine.vat import frames
from vatmine.vat.frames import NONE, Search, room, set_top, take, take_members, top
from vatmine.vat.itemset import layout
from vatmine.vat.itemset.layout import RANKS, add_extension, judging, notes, source_of, zeros
from vatmine.vat.itemset.sorting import sort_items
from vatmine.vat.itemset.staging import END_ROW, marked_span, stage_rows, staged_rows
from vatmine.vat.jit import I32, inline, kernel
from vatmine.vat.jit.ops import LANES, clear, copy, load_lanes, store_lanes
from vatmine.vat.records import Records
from vatmine.vat.search.pages import merge_equal


@inline
def enter(s: Search, records: Records, record: int) -> bool:
    seen, items, length = zeros(s), notes(s), 0
    for row in range(records.starts[record], records.starts[record + 1]):
        if records.labels[row] >= 0:
            item = s.options[RANKS + records.labels[row]]
            items[length] = item
            length += 1 - seen[item]
            seen[item] = 1
    for i in range(length):
        seen[items[i]] = 0
    at = take(s, length)
    if at != NONE:
        sort_items(s.arena, at, items, length)
    return at != NONE


@inline
def deliver_items(s: Search, frame: int, first: int, step: int) -> bool:
    """List the occurrences of all members in two passes. Their numbers lie `step` apart, from `first` in an entry."""
    arena, width, tail = s.arena, frames.width(s, frame), s.registers[frames.TAIL]
    body, end = frames.body(s, frame), frames.body_end(s, frame)
    at = take(s, width + 1)
    layout.set_lists_at(s, frame, at)
    if at == NONE:
        return False
    ends = arena[at + 1 :]
    clear(ends, 0, width)
    entry = body
    while entry < end:
        following = frames.next_entry(s, entry)
        for i in range(entry + first, following - tail, step):
            ends[arena[i]] += 1
        entry = following
    arena[at] = place = top(s)
    for member in range(width):
        ends[member], place = place, place + ends[member]
    if take(s, place - top(s) + LANES) == NONE:
        return False
    entry = body
    while entry < end:
        following = frames.next_entry(s, entry)
        for i in range(entry + first, following - tail, step):
            item = arena[i]
            place = ends[item]
            arena[place], ends[item] = entry, place + 1
        entry = following
    return True


@kernel
def deliver(s: Search, frame: int) -> bool:
    return deliver_items(s, frame, frames.ENTRY, 1)


@inline
def occurrences(s: Search, frame: int, member: int) -> I32:
    at = layout.lists_at(s, frame) + member
    return s.arena[s.arena[at] : s.arena[at + 1]]


@inline
def list_counted(s: Search, frame: int, member: int, child: int, number: int, touched: bool) -> None:
    """Make extensions of the counts in `zeros`: of the first items, or with `touched` of the first in `notes`."""
    counts, items, least, kept = zeros(s), notes(s), s.registers[frames.LEAST], 0
    counts[member] = 0
    for i in range(number):
        item = items[kept] = items[i] if touched else i
        is_kept = counts[item] >= least
        counts[item] *= is_kept
        kept += is_kept
    for i in range(kept):
        add_extension(s, frame, items[i], child, counts[items[i]])
        counts[items[i]] = 0
    set_top(s, frames.member_at(s, child, frames.width(s, child)))


@kernel
def count_rows(s: Search, frame: int, member: int, child: int) -> bool:
    entries, counts, touched, staged = occurrences(s, frame, member), zeros(s), notes(s), staged_rows(s)
    reach = frames.width(s, frame) if judging(s) else member + 1
    if not take_members(s, child, reach):
        return False
    sparse, found, k = 8 * len(entries) < reach, 0, 0
    while k < len(entries):
        for i in range(stage_rows(s, entries, k, member)):
            item = staged.items[i]
            if sparse:
                touched[found] = item
                found += counts[item] == 0
            counts[item] += staged.beside[i]
        k = staged.bounds[END_ROW]
    list_counted(s, frame, member, child, found if sparse else reach, sparse)
    return True


@inline
def mark_members(s: Search, child: int, on: bool) -> None:
    """Set, or clear, `zeros[m]` to 1 + the child's number for the parent's member m."""
    for i in range(frames.width(s, child)):
        zeros(s)[source_of(s, child, i)] = (i + 1) * on


@inline
def add_row(s: Search, length: int, weight: int) -> bool:
    """Write the items in `notes` as an entry at the top."""
    if length > 1:
        if not room(s, frames.ENTRY + length):
            return False
        at = take(s, frames.ENTRY + length)
        frames.open_entry(s, at, frames.ENTRY + length, weight)
        sort_items(s.arena, at + frames.ENTRY, notes(s), length)
    return True


@inline
def _add_sorted(s: Search, items: I32, length: int, weight: int) -> bool:
    """As `add_row` for the first items, which are in order, with no branch on their number if that is small."""
    at, span = top(s), frames.ENTRY + length
    if not room(s, span + LANES):
        return False
    frames.open_entry(s, at, span, weight)
    if length > LANES:
        copy(s.arena, at + frames.ENTRY, items, 0, length)
    else:
        store_lanes(s.arena, at + frames.ENTRY, load_lanes(items, 0))
    set_top(s, at + span * (length > 1))
    return True


@kernel
def rows_from_rows(s: Search, frame: int, member: int, child: int) -> bool:
    entries, body, in_order = occurrences(s, frame, member), top(s), True
    for i in range(1, frames.width(s, child)):
        in_order &= source_of(s, child, i - 1) < source_of(s, child, i)
    for k in range(len(entries)):
        start, end = marked_span(s, entries, k, member)
        items, weight = staged_rows(s).items[start:], frames.weight(s, entries[k])
        if in_order:
            fitted = _add_sorted(s, items, end - start, weight)
        else:
            copy(notes(s), 0, items, 0, end - start)
            fitted = add_row(s, end - start, weight)
        if not fitted:
            return False
    set_top(s, merge_equal(s.arena, body, top(s), len(entries)))
    frames.set_body(s, child, body)
    frames.set_body_end(s, child, top(s))
    return True
