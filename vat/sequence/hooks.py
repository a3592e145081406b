"""The hooks for sequences, which also serve multisets (sorted bags) and walks along trails.

Without bounds on time only the first match of a prefix in a record matters, so a class is the suffixes after those
matches: the projected database of PrefixSpan (Pei and others 2001). With bounds, most hooks are those of `timed`.
"""

from vatmine.vat import frames
from vatmine.vat.driver import Hooks, select_nothing, specialise
from vatmine.vat.frames import NONE, Search, key_of, set_top, take, top
from vatmine.vat.jit import I32, inline, kernel
from vatmine.vat.records import Records
from vatmine.vat.sequence import timed, windows
from vatmine.vat.sequence.anchors import may_end, may_start
from vatmine.vat.sequence.backward import count_backward, judge
from vatmine.vat.sequence.buckets import bucket, index, useful_spots
from vatmine.vat.sequence.events import event_end, event_from, find, next_event_row, take_items
from vatmine.vat.sequence.forward import count_forward
from vatmine.vat.sequence.layout import BAG, FIRST_LABEL, JOIN, LAST_LABEL, TRAIL, label_in, slot_in
from vatmine.vat.sequence.suffixes import copy_suffixes, whole_record, write_page


@inline
def enter(s: Search, records: Records, i: int) -> bool:
    start, row, end = take(s, 1), records.starts[i], records.starts[i + 1]
    if start == NONE:
        return False
    s.arena[start] = 0
    while row < end:
        after = end if s.options[BAG] else next_event_row(records, row, end)
        if not take_items(s, records.labels[row:after], 1):
            return False
        row = after
    if top(s) == start + 1:
        set_top(s, start)
    return True


@inline
def grow(s: Search, frame: int, member: int, child: int) -> bool:
    """The size of a walk counts steps, so its first label adds nothing."""
    key = key_of(s, frame, member)
    frames.add_size(s, child, frames.length(s, child) > 0 or not s.options[TRAIL])
    if slot_in(key) & 1:
        frames.append_word(s, child, JOIN)
    frames.append_word(s, child, label_in(key))
    return bool(not s.options[FIRST_LABEL] or may_start(s, child))


@inline
def choose_all(s: Search, child: int, count: int) -> bool:
    return bool(frames.size(s, child) > 0)


@kernel
def count(s: Search, frame: int, member: int, child: int) -> bool:
    if not count_forward(s, frame, member, child):
        return False
    return bool(s.registers[frames.ONLY] == frames.ALL or count_backward(s, child, bucket(s, frame, member, 0)))


@kernel
def _lacks_required(s: Search, child: int) -> bool:
    """Every label of a pattern below the child is in its prefix or among its members."""
    for i in range(len(s.required)):
        present = False
        for at in range(frames.length(s, child)):
            present |= s.code[at] == s.required[i]
        for member in range(frames.width(s, child)):
            present |= label_in(key_of(s, child, member)) == s.required[i]
        if not present:
            return True
    return bool(s.options[LAST_LABEL] and not may_end(s, child))


@inline
def choose(s: Search, child: int, count: int) -> bool:
    reported = s.registers[frames.ONLY] == frames.ALL or judge(s, child, count)
    if len(s.required) and _lacks_required(s, child):
        frames.set_active(s, child, 0)
    return bool(reported and choose_all(s, child, count))


@kernel
def project(s: Search, frame: int, member: int, child: int, as_page: bool) -> bool:
    spots = useful_spots(s, frame, member, child)
    return copy_suffixes(s, frame, member, child, spots) and (not as_page or write_page(s, child))


@kernel
def contains(s: Search, code: I32, entry: int) -> int:
    items, start, at = whole_record(s, entry), 0, 0
    event = event_from(code, 0)
    while start + len(event) < len(code):
        at = find(items, at, event)
        if at == NONE:
            return 0
        at, start = event_end(items, at), start + len(event)
        event = event_from(code, start)
    ends, at = 0, find(items, at, event)
    while at != NONE:
        ends, at = ends + 1, find(items, event_end(items, at), event)
    return min(ends, 1) if s.options[BAG] else ends


HOOKS = Hooks(enter, index, grow, select_nothing, count, choose, project)
TIMED_HOOKS = Hooks(windows.enter, timed.index, grow, select_nothing, timed.count, choose_all, timed.project)
DRIVER, TIMED_DRIVER = specialise(HOOKS), specialise(TIMED_HOOKS)
