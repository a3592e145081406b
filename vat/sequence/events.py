"""The events of a record: making their item words, and finding a pattern's events among those words.

A pattern's event is a slice of its code, so its labels are at the even places.
"""

from vatmine.vat.bulk.sort import sort_words
from vatmine.vat.frames import NONE, Search, room, set_top, top
from vatmine.vat.jit import I32, I64, inline, kernel
from vatmine.vat.jit.ops import LANES, as_i64, bit_length, lanes_at_least, load_lanes, lowest_bit
from vatmine.vat.records import Records
from vatmine.vat.sequence.layout import BAG, CONTINUES, JOIN


@inline
def next_event_row(records: Records, row: int, end: int) -> int:
    after = row + 1
    while len(records.times) and after < end and records.times[after] == records.times[row]:
        after += 1
    return after


@inline
def sorted_rows(labels: I32, spare: I32) -> I64:
    """Each row as `label << 32 | row`, in order, in two spare words a row."""
    order = as_i64(spare[: 2 * len(labels)])
    for row in range(len(labels)):
        order[row] = labels[row] << 32 | row
    sort_words(order)
    return order


@kernel
def _take_sorted(s: Search, labels: I32, stride: int) -> None:
    order = sorted_rows(labels, s.arena[len(s.arena) - 2 * len(labels) :])
    bag, at, previous = s.options[BAG], top(s), -1
    for i in range(len(labels)):
        label = order[i] >> 32
        if label > previous or (bag and label >= 0):
            s.arena[at] = label << 2 | (previous >= 0 and not bag)
            at, previous = at + stride, label
    set_top(s, at)


@inline
def take_items(s: Search, labels: I32, stride: int) -> bool:
    """Take `stride` words for each item of one event. In a bag, repeats stay and each item is an event."""
    if not room(s, len(labels) * (stride + 2)):
        return False
    if len(labels) == 1:
        s.arena[top(s)] = labels[0] << 2
        set_top(s, top(s) + stride * (labels[0] >= 0))
    else:
        _take_sorted(s, labels, stride)
    return True


@inline
def event_from(code: I32, start: int) -> I32:
    end = start + 1
    while end < len(code) and code[end] == JOIN:
        end += 2
    return code[start:end]


@inline
def event_before(code: I32, end: int) -> I32:
    start = end - 1
    while start > 0 and code[start - 1] == JOIN:
        start -= 2
    return code[start:end]


@inline
def event_start(items: I32, at: int) -> int:
    while items[at] & CONTINUES:
        at -= 1
    return at


@inline
def event_end(items: I32, at: int) -> int:
    at += 1
    while at < len(items) and items[at] & CONTINUES:
        at += 1
    return at


@inline
def holds(items: I32, at: int, event: I32) -> bool:
    """Whether the item at this place is the event's first, with the others after it in the same event."""
    if items[at] >> 2 != event[0]:
        return False
    wanted = 2
    while wanted < len(event) and at + 1 < len(items) and items[at + 1] & CONTINUES:
        at += 1
        wanted += 2 * (items[at] >> 2 == event[wanted])
    return wanted > len(event)


@inline
def _places_of(items: I32, first: int, label: int) -> int:
    """A bit for each of the LANES items from `first` on that has the label."""
    lanes = load_lanes(items, first)
    return lanes_at_least(lanes, label << 2) ^ lanes_at_least(lanes, (label + 1) << 2)


@inline
def _next_place(items: I32, at: int, label: int) -> int:
    """The label's first place from this one on, or else the end."""
    if len(items) < LANES:
        while at < len(items) and items[at] >> 2 != label:
            at += 1
        return at
    while at < len(items):
        first = min(at, len(items) - LANES)
        places = _places_of(items, first, label) >> (at - first)
        if places:
            return at + lowest_bit(places)
        at = first + LANES
    return len(items)


@inline
def _last_place(items: I32, end: int, label: int) -> int:
    """The label's last place before this one. There must be one."""
    while len(items) >= LANES:
        first = max(0, end - LANES)
        places = _places_of(items, first, label) & (1 << (end - first)) - 1
        if places:
            return first + bit_length(places) - 1
        end = first
    while items[end - 1] >> 2 != label:
        end -= 1
    return end - 1


@inline
def find(items: I32, start: int, event: I32) -> int:
    """A place in the first event from `start` on that holds this one, or NONE."""
    at = _next_place(items, start, event[0])
    while at < len(items) and not holds(items, at, event):
        at = _next_place(items, at + 1, event[0])
    return at if at < len(items) else NONE


@inline
def find_last(items: I32, end: int, event: I32) -> int:
    """The start of the last event before `end` that holds this one. There must be one."""
    at = _last_place(items, end, event[0])
    while not holds(items, at, event):
        at = _last_place(items, at, event[0])
    return event_start(items, at)
