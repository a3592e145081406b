"""Columns: for a class of few records, a bit for each record and member.

These are vertical bitmaps, as in MAFIA (Burdick, Calimlim and Gehrke 2001). The body is a plane for each 64
records, with a word for each member, so that one loop serves all members at once.
"""

from vatmine.vat import frames
from vatmine.vat.frames import NONE, Search, count_of, take, take_members, top
from vatmine.vat.itemset import layout
from vatmine.vat.itemset.covered import drop_covered, dropping_pays
from vatmine.vat.itemset.layout import add_extension, judging, notes, source_of, total_count
from vatmine.vat.itemset.rows import occurrences
from vatmine.vat.itemset.staging import marked_row
from vatmine.vat.jit import I32, I64, inline, kernel, ops

AT_ONCE = 64  # members that are tested without a branch


@inline
def _plane(s: Search, frame: int, plane: int) -> I64:
    width = frames.width(s, frame)
    return ops.as_i64(s.arena[frames.body(s, frame) :])[plane * width : (plane + 1) * width]


@inline
def _open(s: Search, frame: int, records: int) -> bool:
    height = (records + 63) >> 6
    at = take(s, 2 * height * frames.width(s, frame))
    if at != NONE:
        layout.set_encoding(s, frame, layout.COLUMNS)
        frames.set_body(s, frame, at)
        layout.set_height(s, frame, height)
        ops.clear(s.arena, at, 2 * height * frames.width(s, frame))
    return at != NONE


@inline
def columns_pay(s: Search, child: int, records: int) -> bool:
    """Whether a pass over all members' columns costs less than reading an average member's rows."""
    width = frames.width(s, child)
    if records > layout.FEW_RECORDS or (records > 128 and width <= layout.NARROW):
        return False
    total = total_count(s, child)
    return bool(width * ((records + 63) >> 6) < 24 * (total // width + 1) * (total // records + 1))


@inline
def _add_records(s: Search, frame: int, first: int, weight: int, items: I32) -> int:
    for record in range(first, first + weight):
        plane = _plane(s, frame, record >> 6)
        for i in range(len(items)):
            plane[items[i]] |= 1 << (record & 63)
    return first + weight


@kernel
def columns_from_root(s: Search, frame: int) -> bool:
    """For few, long records. Below the root a page would not do, as it leaves out rows of one member."""
    entry, end, records = frames.body(s, frame), frames.body_end(s, frame), 0
    while entry < end and records <= layout.FEW_RECORDS:
        records, entry = records + frames.weight(s, entry), frames.next_entry(s, entry)
    entry, first = frames.body(s, frame), 0
    if records > layout.FEW_RECORDS or not columns_pay(s, frame, records) or not _open(s, frame, records):
        return False
    while entry < end:
        following = frames.next_entry(s, entry)
        first = _add_records(s, frame, first, frames.weight(s, entry), s.arena[entry + frames.ENTRY : following])
        entry = following
    return True


@kernel
def columns_from_rows(s: Search, frame: int, member: int, child: int) -> bool:
    if not _open(s, child, count_of(s, frame, member)):
        return False
    entries, first = occurrences(s, frame, member), 0
    for k in range(len(entries)):
        first = _add_records(s, child, first, frames.weight(s, entries[k]), marked_row(s, entries, k, member))
    return True


@inline
def _add_counts(s: Search, plane: I64, records: int) -> None:
    counts = notes(s)
    for other in range(len(plane)):
        counts[other] += ops.popcount(plane[other] & records)


@inline
def _reaching(s: Search, low: int, width: int, least: int) -> int:
    """A bit for each of the sixteen members from `low` on whose count in `notes` is at least this."""
    return ops.lanes_at_least(ops.load_lanes(notes(s), low), least) & (1 << min(width - low, ops.LANES)) - 1


@inline
def _covers(s: Search, frame: int, other: int, member: int) -> bool:
    lacking = 0
    for p in range(layout.height(s, frame)):
        lacking |= _plane(s, frame, p)[member] & ~_plane(s, frame, p)[other]
    return lacking == 0


@inline
def _first_covering(s: Search, frame: int, member: int, start: int, end: int) -> int:
    """Among these members, one that is in all the records of this one; or NONE."""
    p = 0
    while p + 1 < layout.height(s, frame) and not _plane(s, frame, p)[member]:
        p += 1
    plane = _plane(s, frame, p)
    records = plane[member]
    for low in range(start, end, AT_ONCE):
        others, hits = plane[low : min(end, low + AT_ONCE)], 0
        for i in range(len(others)):
            hits += others[i] & records == records
        for i in range(len(others) if hits else 0):
            if others[i] & records == records and _covers(s, frame, low + i, member):
                return low + i
    return NONE


@inline
def _later_covering(s: Search, frame: int, member: int) -> int:
    """Most members of a wide class have one, and it is found soonest among the inactive ones."""
    active = frames.active(s, frame)
    other = _first_covering(s, frame, member, active, frames.width(s, frame))
    return other if other != NONE else _first_covering(s, frame, member, member + 1, active)


@inline
def _record_sets(s: Search, frame: int, member: int, child: int) -> I32:
    sets, filled = s.arena[top(s) : top(s) + frames.width(s, child)], 0
    ops.clear(sets, 0, len(sets))
    for p in range(layout.height(s, frame)):
        plane = _plane(s, frame, p)
        for i in range(len(sets) if plane[member] else 0):
            sets[i] |= ops.extract_bits(plane[source_of(s, child, i)], plane[member]) << filled
        filled += ops.popcount(plane[member])
    return sets


@kernel
def count_columns(s: Search, frame: int, member: int, child: int) -> bool:
    width = frames.width(s, frame) if judging(s) else member
    own, counts = count_of(s, frame, member), notes(s)
    if not take_members(s, child, width):
        return False
    other = _later_covering(s, frame, member) if judging(s) else NONE
    if other != NONE:  # enough for `choose` to drop the whole subtree
        add_extension(s, frame, other, child, own)
        return True
    ops.clear(counts, 0, width)
    for p in range(layout.height(s, frame)):
        plane = _plane(s, frame, p)
        if plane[member]:
            _add_counts(s, plane[:width], plane[member])
    counts[member] = 0
    for low in range(0, width, ops.LANES):
        frequent = _reaching(s, low, width, s.registers[frames.LEAST])
        while frequent:
            add_extension(s, frame, low + ops.lowest_bit(frequent), child, counts[low + ops.lowest_bit(frequent)])
            frequent &= frequent - 1
    if judging(s) and dropping_pays(s, child, own):
        drop_covered(s, member, child, own, _record_sets(s, frame, member, child))
    return True


@kernel
def columns_from_columns(s: Search, frame: int, member: int, child: int) -> bool:
    if not _open(s, child, count_of(s, frame, member)):
        return False
    filled = 0
    for p in range(layout.height(s, frame)):
        plane = _plane(s, frame, p)
        records, shift = plane[member], filled & 63
        if records:
            target = _plane(s, child, filled >> 6)
            for i in range(len(target)):
                target[i] |= ops.extract_bits(plane[source_of(s, child, i)], records) << shift
            if shift + ops.popcount(records) > 64:
                target = _plane(s, child, (filled >> 6) + 1)
                for i in range(len(target)):
                    target[i] = ops.shift_right(ops.extract_bits(plane[source_of(s, child, i)], records), 64 - shift)
            filled += ops.popcount(records)
    return True


@kernel
def all_active_in_columns(s: Search, frame: int) -> int:
    """As `all_active_in_profiles`."""
    counts, width = notes(s), frames.width(s, frame)
    ops.clear(counts, 0, width)
    for p in range(layout.height(s, frame)):
        plane, records = _plane(s, frame, p), -1
        for member in range(frames.active(s, frame)):
            records &= plane[member]
        if records:
            _add_counts(s, plane, records)
    for low in range(frames.active(s, frame), width, ops.LANES):
        if _reaching(s, low, width, s.registers[frames.MIN_COUNT]):
            return -int(counts[0])
    return int(counts[0])
