"""The search for sequences with gaps, spans or consecutive events.

A class lists every end of its prefix, in order: `[entry, place, limit]`, pointing into the bottom frame's page. Of the
matches with one end, only the one that starts last matters, and `limit` is how far that one may reach. No extension
is ruled out by the parent's members: under a greatest gap, a pattern can be frequent when its siblings are not.
The bounds are those of cSPADE (Zaki 2000), and the ends are a pseudo-projection: places in the records, not copies.
"""

from vatmine.vat import frames
from vatmine.vat.frames import NONE, Search, key_of, room, set_top, take, top
from vatmine.vat.jit import I32, inline, kernel
from vatmine.vat.jit.ops import clear, copy
from vatmine.vat.sequence import layout
from vatmine.vat.sequence.counter import counter_of, list_slots, note
from vatmine.vat.sequence.layout import CLOSES, CONTINUES, JOIN, OPENS, REACH, STRIDE, slot_in
from vatmine.vat.sequence.windows import ITEMS

PLACE, LIMIT = 1, 2
MATCH = 3


@inline
def _put_end(s: Search, at: int, entry: int, place: int, limit: int) -> None:
    s.arena[at], s.arena[at + PLACE], s.arena[at + LIMIT] = entry, place, limit


@inline
def _event_end(arena: I32, stride: int, place: int, limit: int) -> int:
    place += stride
    while place < limit and arena[place] & CONTINUES:
        place += stride
    return place


@inline
def _window(s: Search, ends: I32, at: int) -> tuple[int, int, int]:
    """Where the end's own event stops, and the items that open a new event after it.

    An item that the next end can reach too is left to that one, which is nearer and started no earlier.
    """
    arena, stride, opens, closes = s.arena, s.options[STRIDE], s.options[OPENS], s.options[CLOSES]
    place, stop = ends[at + PLACE], ends[at + LIMIT]
    after = _event_end(arena, stride, place, stop)
    if closes:
        stop = min(stop, place + arena[place + closes])
    if at + MATCH < len(ends) and ends[at + MATCH + PLACE] < stop and ends[at + MATCH] == ends[at]:
        following = ends[at + MATCH + PLACE]
        if opens:
            stop = min(stop, following + arena[following + opens])
        else:
            stop = _event_end(arena, stride, following, stop)
    return after, place + arena[place + opens] if opens else after, stop


@inline
def _file(s: Search, cursors: I32, ends: I32, at: int, place: int, joins: int, filling: bool) -> None:
    arena = s.arena
    bucket = s.scratch[arena[place] >> 1 | joins]
    out = cursors[bucket]
    cursors[bucket] = out + MATCH
    if filling and bucket:
        reach, limit = s.options[REACH], ends[at + LIMIT]
        if reach:
            limit = min(limit, place + arena[place + reach])
        _put_end(s, out, ends[at], place, limit)


@inline
def _file_all(s: Search, cursors: I32, ends: I32, filling: bool) -> None:
    stride = s.options[STRIDE]
    for at in range(0, len(ends), MATCH):
        after, place, stop = _window(s, ends, at)
        joining = ends[at + PLACE] + stride
        while joining < after:
            _file(s, cursors, ends, at, joining, 1, filling)
            joining += stride
        while place < stop:
            _file(s, cursors, ends, at, place, 0, filling)
            place += stride


@kernel
def _deliver(s: Search, ends: I32, buckets: int) -> int:
    """Extend the ends by each slot that has a bucket, from 1, in `scratch`. Returns where the offsets are, or NONE."""
    offsets = take(s, buckets + 1)
    if offsets == NONE:
        return NONE
    cursors = s.arena[offsets : top(s)]
    clear(cursors, 0, len(cursors))
    _file_all(s, cursors, ends, False)
    first = top(s)
    for bucket in range(1, len(cursors)):
        cursors[bucket] = take(s, cursors[bucket])
        if cursors[bucket] == NONE:
            return NONE
    _file_all(s, cursors, ends, True)
    cursors[0] = first
    return offsets


@kernel
def _take_ends(s: Search, entry: int, end: int) -> bool:
    """List the ends that these entries hold."""
    while entry < end:
        items = entry + ITEMS
        for at in range(items + layout.record_words(s, entry), frames.entry_end(s, entry), 2):
            out = take(s, MATCH)
            if out == NONE:
                return False
            _put_end(s, out, entry, items + s.arena[at], items + s.arena[at + 1])
        entry = frames.next_entry(s, entry)
    return True


@inline
def ends_of(s: Search, offsets: int, member: int) -> I32:
    return s.arena[s.arena[offsets + member] : s.arena[offsets + member + 1]]


@kernel
def index(s: Search, frame: int) -> bool:
    first, end = frames.body(s, frame), frames.body_end(s, frame)
    if frames.is_bottom(s, frame):
        listed = top(s)
        if not _take_ends(s, first, end):
            return False
        first, end = listed, top(s)
    for member in range(frames.width(s, frame)):
        s.scratch[slot_in(key_of(s, frame, member))] = member + 1
    layout.set_bucket_offsets(s, frame, _deliver(s, s.arena[first:end], frames.width(s, frame)))
    for member in range(frames.width(s, frame)):
        s.scratch[slot_in(key_of(s, frame, member))] = 0
    return bool(layout.bucket_offsets(s, frame) != NONE)


@kernel
def count(s: Search, frame: int, member: int, child: int) -> bool:
    arena, stride, counter, used = s.arena, s.options[STRIDE], counter_of(s), 0
    ends = ends_of(s, layout.bucket_offsets(s, frame), member)
    for at in range(0, len(ends), MATCH):
        entry, joining = ends[at], ends[at + PLACE] + stride
        after, place, stop = _window(s, ends, at)
        weight = frames.weight(s, entry)
        while joining < after:
            used = note(counter, used, arena[joining] >> 1 | 1, entry, weight)
            joining += stride
        while place < stop:
            used = note(counter, used, arena[place] >> 1, entry, weight)
            place += stride
    return list_slots(s, child, counter, used)


@inline
def _write_entry(s: Search, ends: I32) -> bool:
    """Write the entry for one record's ends, without the items that they cannot reach."""
    first, entry = ends[PLACE], top(s)
    words = ends[len(ends) - MATCH + LIMIT] - first
    if not room(s, ITEMS + words + len(ends)):
        return False
    copy(s.arena, entry + ITEMS, s.arena, first, words)
    out = entry + ITEMS + words
    for at in range(0, len(ends), MATCH):
        s.arena[out], s.arena[out + 1] = ends[at + PLACE] - first, ends[at + LIMIT] - first
        out += 2
    frames.open_entry(s, entry, out - entry + s.registers[frames.TAIL], frames.weight(s, ends[0]))
    layout.set_record_words(s, entry, words)
    set_top(s, out)
    return frames.take_summands(s, ends[0])


@kernel
def project(s: Search, frame: int, member: int, child: int, as_page: bool) -> bool:
    offsets = layout.bucket_offsets(s, frame)
    if not as_page:
        frames.set_body(s, child, s.arena[offsets + member])
        frames.set_body_end(s, child, s.arena[offsets + member + 1])
        return True
    ends, first = ends_of(s, offsets, member), 0
    frames.set_body(s, child, top(s))
    for at in range(MATCH, len(ends) + 1, MATCH):
        if at == len(ends) or ends[at] != ends[first]:
            if not _write_entry(s, ends[first:at]):
                return False
            first = at
    frames.set_body_end(s, child, top(s))
    return True


@inline
def _match(s: Search, code: I32, entry: int) -> int:
    first = top(s)
    if not _take_ends(s, entry, entry + 1):
        return NONE
    for i in range(len(code)):
        if code[i] != JOIN and top(s) > first:
            slot = code[i] << 1 | (i > 0 and code[i - 1] == JOIN)
            s.scratch[slot] = 1
            offsets = _deliver(s, s.arena[first : top(s)], 1)
            s.scratch[slot] = 0
            if offsets == NONE:
                return NONE
            ends = ends_of(s, offsets, 0)
            copy(s.arena, first, ends, 0, len(ends))
            set_top(s, first + len(ends))
    return (top(s) - first) // MATCH


@kernel
def contains(s: Search, code: I32, entry: int) -> int:
    first, ends = top(s), _match(s, code, entry)
    set_top(s, first)
    return ends
