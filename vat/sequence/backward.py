"""Closed and maximal sequences: the items that can be inserted into a pattern (BIDE: Wang and Han 2004).

Site 2i is a new event before event i, and site 2i + 1 is event i itself. In a record, an item fits a site if it lies
between the earliest match of the events before the site and the latest match of those after it.

BackScan asks more. The item must fit while the last event stays at its earliest place or, to go into the last event,
be below its last item and in every event that could match it. Then any match of any pattern that grows from this one
can take the item too. If that is so in all records, none of those patterns is closed or maximal.

Where the goal defers, a pattern with no frequent extension at its end is reported as maximal.

Insertions are listed as members, with negative keys, so that pages add up. `choose` removes them.
"""

from typing import NamedTuple

from vatmine.vat import frames
from vatmine.vat.frames import NONE, Search, add_member, count_of, key_of, room, take
from vatmine.vat.jit import I32, I64, inline, kernel
from vatmine.vat.sequence.counter import ItemCounter, counter_of, forget, note
from vatmine.vat.sequence.events import event_before, event_end, event_from, event_start, find, find_last
from vatmine.vat.sequence.layout import JOIN, JOINING, LOW
from vatmine.vat.sequence.suffixes import ending_after, whole_record

BACKSCAN = 1 << JOINING
WIDE = 4  # members
SAMPLED = 32  # records
LONG_PERIOD = 1024  # longer ones are left for a second sweep, which is seldom needed

# A record's row of places: its entry, or 0 until they are found, and then three for each event and for the end.
AFTER, LATEST, EARLY = range(1, 4)  # the end of the events before; the event's latest start; the same for BackScan
PLACES = 3


class Matches(NamedTuple):
    code: I32
    events: int
    spots: I64
    weight: int
    rows: I32  # at the far end of the arena; a row is filled when first needed, as most tests end after a few records


@inline
def _row_words(events: int) -> int:
    return 1 + PLACES * (events + 1)


@kernel
def _locate(items: I32, code: I32, events: int, row: I32) -> None:
    start = at = row[AFTER] = 0
    for i in range(events):
        event = event_from(code, start)
        at = find(items, row[PLACES * i + AFTER], event)
        row[PLACES * (i + 1) + AFTER] = event_end(items, at)
        start += len(event)
    latest = row[PLACES * events + LATEST] = row[PLACES * events + EARLY] = len(items)
    early = event_end(items, at)
    for i in range(events - 1, -1, -1):
        event = event_before(code, start)
        latest = row[PLACES * i + LATEST] = find_last(items, latest, event)
        early = row[PLACES * i + EARLY] = latest if latest < early else find_last(items, early, event)
        start -= len(event)


@inline
def _always_with(items: I32, event: I32, label: int) -> bool:
    """Whether every one of these events that holds the given one has the label."""
    at = find(items, 0, event)
    while at != NONE:
        end, present = event_end(items, at), False
        for i in range(event_start(items, at), end):
            present |= items[i] >> 2 == label
        if not present:
            return False
        at = find(items, end, event)
    return True


@kernel
def _note_companions(
    counter: ItemCounter, used: int, items: I32, event: I32, record: int, weight: int, always: bool
) -> int:
    """Count the other items of the events that hold this one."""
    at = find(items, 0, event)
    while at != NONE:
        end, own = event_end(items, at), 0
        for i in range(event_start(items, at), end):
            label = items[i] >> 2
            if own < len(event) and label == event[own]:
                own += 2
            elif not always or (own < len(event) and _always_with(items[end:], event, label)):
                used = note(counter, used, label, record, weight)
        at = NONE if always else find(items, end, event)
    return used


@inline
def _period(s: Search, matches: Matches, i: int, site: int, backscan: bool) -> I32:
    """The items of the i-th record that can go into the site."""
    row = matches.rows[i * _row_words(matches.events) :]
    if not row[0]:
        row[0] = ~s.arena[ending_after(s.arena, matches.spots[i] >> 32) + 1]
        _locate(whole_record(s, row[0]), matches.code, matches.events, row)
    end = row[PLACES * ((site + 1) >> 1) + (EARLY if backscan else LATEST)]
    return whole_record(s, row[0])[row[PLACES * (site >> 1) + AFTER] : end]


@inline
def _may_share(s: Search, matches: Matches, site: int, backscan: bool) -> bool:
    """Whether the first few records may have an item in common there, by a bit for each label modulo 64."""
    shared = -1
    for i in range(min(len(matches.spots), SAMPLED)):
        items, labels = _period(s, matches, i, site, backscan), 0
        if len(items) <= LONG_PERIOD:
            for at in range(len(items)):
                labels |= 1 << (items[at] >> 2 & 63)
            shared &= labels
        if not shared:
            return False
    return True


@inline
def _count_site(s: Search, matches: Matches, site: int, event: I32, backscan: bool, need: int) -> int:
    """Count what fits the site, until it is plain whether anything reaches `need`. Returns the slots in use."""
    counter, used, left = counter_of(s), 0, matches.weight
    for sweep in range(2):
        for i in range(len(matches.spots)):
            items, weight = _period(s, matches, i, site, backscan), matches.spots[i] & LOW
            if (len(items) > LONG_PERIOD) != sweep:
                continue
            if site & 1:
                always = backscan and site == 2 * matches.events - 1
                used = _note_companions(counter, used, items, event, i + 1, weight, always)
            else:
                for at in range(len(items)):
                    used = note(counter, used, items[at] >> 2, i + 1, weight)
            left -= weight
            if left < need and not _any_reach(counter, used, need - left):
                return used
        if not left or (not s.registers[frames.PARTIAL] and _any_reach(counter, used, need)):
            break
    return used


@inline
def _any_reach(counter: ItemCounter, used: int, need: int) -> bool:
    at = 0
    while at < used and counter.counts[counter.touched[at]] < need:
        at += 1
    if at < used:  # in front, it is likely to end the next search at once
        counter.touched[0], counter.touched[at] = counter.touched[at], counter.touched[0]
    return at < used


@kernel
def _list_site(s: Search, child: int, matches: Matches, site: int, event: I32, backscan: bool, need: int) -> int:
    """List the insertions that at least `need` records allow. Returns how many, or NONE if the arena is full."""
    if need == matches.weight and not site & 1 and not _may_share(s, matches, site, backscan):
        return 0
    counter, used, found = counter_of(s), _count_site(s, matches, site, event, backscan, need), 0
    fits = room(s, used * frames.MEMBER + len(matches.rows))
    for i in range(used * fits):
        label = counter.touched[i]
        if counter.counts[label] >= need:
            take(s, frames.MEMBER)
            add_member(s, child, ~site << 32 | BACKSCAN * backscan | label, counter.counts[label])
            found += 1
    forget(counter, used)
    return found if fits else NONE


@inline
def _beaten(s: Search, child: int, need: int) -> bool:
    """Whether a member has this count."""
    most = 0
    for member in range(frames.width(s, child)):
        most = max(most, count_of(s, child, member))
    return most >= need


@inline
def _is_worth_pruning(s: Search, child: int) -> bool:
    """What BackScan misses here it finds further down, so a narrow class is only tested at some depths."""
    width = frames.width(s, child)
    return bool(width >= WIDE or (width > 1 and frames.size(s, child) % WIDE == 0))


@kernel
def count_backward(s: Search, child: int, spots: I64) -> bool:
    """Add the insertions to the child's members. A body that is the whole class lists only enough for the verdicts."""
    code = frames.code(s, child)
    events, weight, partial, defers = len(code), 0, s.registers[frames.PARTIAL], s.registers[frames.DEFERS]
    if defers and not partial and not _is_worth_pruning(s, child):
        return True
    for i in range(len(code)):
        events -= 2 * (code[i] == JOIN)
    words = len(spots) * _row_words(events)
    if not room(s, words):
        return False
    rows = s.arena[len(s.arena) - words :]
    for i in range(len(spots)):
        rows[i * _row_words(events)] = 0
        weight += spots[i] & LOW
    matches = Matches(code, events, spots, weight, rows)
    need = weight if s.registers[frames.ONLY] == frames.CLOSED else s.registers[frames.LEAST]
    undecided, end = not defers and (partial or not _beaten(s, child, need)), len(code)
    for site in range(2 * events - 1, -1, -1):
        event = event_before(code, end)
        end -= len(event) * (1 - site % 2)
        found = _list_site(s, child, matches, site, event, False, need) if undecided else 1
        if found > 0:
            undecided = partial and not defers
            found = _list_site(s, child, matches, site, event, True, weight)
        if found == NONE or (found and not partial):
            return found != NONE
    return True


@kernel
def judge(s: Search, child: int, count: int) -> bool:
    """Whether the child's prefix is closed, or maximal. Only the members that are worth searching remain."""
    beaten = _beaten(s, child, count if s.registers[frames.ONLY] == frames.CLOSED else s.registers[frames.MIN_COUNT])
    kept, barren = 0, False
    for member in range(frames.width(s, child)):
        key, records = key_of(s, child, member), count_of(s, child, member)
        frames.set_member(s, child, kept, key, records)
        kept += key >= 0
        barren |= key < 0 and key & BACKSCAN != 0 and records == count
    if barren:
        kept = 0
    frames.keep_members(s, child, kept, kept)
    return not beaten
