"""Records under bounds on time. Their times are spent at once, on saying which items may follow each item.

An item is STRIDE words: its item word and, where the options call for them, three distances in words. The next event
of a match lies from OPENS up to CLOSES, and a match that starts here ends before REACH. All three only move forward
from item to item.

An entry is `[span, weight, n, n words of items, ends]`. An end is the place of the prefix's last item in a match, and
the place before which that match must finish, both counted from the first item. At the root the only end is a blank
first item that anything may follow.
"""

from vatmine.vat import frames
from vatmine.vat.frames import NONE, Search, set_top, take, top
from vatmine.vat.jit import I32, inline, kernel
from vatmine.vat.records import Records
from vatmine.vat.sequence import layout
from vatmine.vat.sequence.events import next_event_row, take_items

ITEMS = frames.ENTRY + 1
EVENT_ROW = 1  # until its distances are known, an item holds the first row of its event


@inline
def _time(records: Records, row: int) -> int:
    return int(records.times[row]) if len(records.times) else row


@inline
def _beyond(records: Records, items: I32, stride: int, at: int, time: int, bound: int) -> int:
    """The first item from `at` on that comes more than `bound` after this time."""
    while at < len(items) and _time(records, items[at + EVENT_ROW]) - time <= bound:
        at += stride
    return at


@inline
def _set_distances(s: Search, items: I32, at: int, opens: int, closes: int, reach: int) -> None:
    """A column that does not exist is column 0, which is put back."""
    word = items[at]
    items[at + s.options[layout.OPENS]], items[at + s.options[layout.CLOSES]] = opens - at, closes - at
    items[at + s.options[layout.REACH]], items[at] = reach - at, word


@kernel
def _measure(s: Search, records: Records, end: int, items: I32) -> None:
    stride, induced = s.options[layout.STRIDE], s.options[layout.INDUCED]
    min_gap = max(1, s.options[layout.MIN_GAP])
    max_gap, max_span = s.options[layout.MAX_GAP], s.options[layout.MAX_SPAN]
    if _time(records, items[stride + EVENT_ROW]) <= layout.PATTERN_TIME + layout.LOW:
        min_gap, max_gap, max_span, induced = 1, layout.NO_BOUND, layout.NO_BOUND, s.options[layout.CLOSES]
    opens = closes = reach = stride
    _set_distances(s, items, 0, stride, len(items), len(items))
    for at in range(stride, len(items), stride):
        if not items[at] & layout.CONTINUES:
            time, after = _time(records, items[at + EVENT_ROW]), next_event_row(records, items[at + EVENT_ROW], end)
            gap = min(max_gap, _time(records, after) - time) if induced and after < end else max_gap
            opens = _beyond(records, items, stride, opens, time, min_gap - 1)
            closes = _beyond(records, items, stride, closes, time, gap)
            reach = _beyond(records, items, stride, reach, time, max_span)
        _set_distances(s, items, at, opens, closes, reach)


@inline
def enter(s: Search, records: Records, i: int) -> bool:
    stride, row, end = s.options[layout.STRIDE], records.starts[i], records.starts[i + 1]
    start = take(s, 1 + stride)
    if start == NONE:
        return False
    s.arena[start + 1] = 0
    while row < end:
        first, after = top(s), next_event_row(records, row, end)
        if not take_items(s, records.labels[row:after], stride):
            return False
        for at in range(first, top(s), stride):
            s.arena[at + EVENT_ROW] = row
        row = after
    items = s.arena[start + 1 : top(s)]
    if len(items) == stride:
        set_top(s, start)
        return True
    _measure(s, records, end, items)
    ends = take(s, 2)
    if ends != NONE:
        s.arena[start], s.arena[ends], s.arena[ends + 1] = len(items), 0, len(items)
    return ends != NONE
