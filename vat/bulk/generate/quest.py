"""Quest records: damaged copies of weighted templates, until the record is full. An itemset is a single event."""

from typing import NamedTuple

from vatmine.vat.bulk.generate.draws import SURE, below, end_line, pick, put_number, uniform
from vatmine.vat.bulk.sort import sort_words
from vatmine.vat.jit import I64, U8, inline, kernel

# An entry is an event's number above an item. An item takes ITEM_BITS.
ITEM_BITS = 30
ITEM = (1 << ITEM_BITS) - 1


class Quest(NamedTuple):
    timed: bool  # sequences, not itemsets
    events: I64  # the distribution of a record's events
    sizes: I64  # the distribution of an event's items
    weights: I64  # the distribution of templates
    corruption: I64  # by template: the chance of losing one more item
    starts: I64  # by template: its place in `entries`
    entries: I64
    held: I64  # the number of entries in a copy that waits for a record, then those entries
    turns: I64  # room for the record's events, in the order in which they take items
    places: I64  # room for the events that one copy takes
    record: I64  # room for the record's entries


@inline
def _copy_template(model: Quest, state: I64) -> None:
    template = pick(state, model.weights)
    first = model.starts[template]
    size, kept = model.starts[template + 1] - first, model.starts[template + 1] - first
    while kept > 1 and uniform(state) < model.corruption[template]:
        kept -= 1
    count = 0
    for i in range(size):
        model.held[1 + count] = model.entries[first + i]
        count += below(state, size - i) < kept - count
    model.held[0] = kept


@inline
def _place_copy(model: Quest, events: int, turn: int) -> int:
    """Move the held copy's events, in order, to the record's next few. Those left over share its last one."""
    copy, spanned = model.held[1 : 1 + model.held[0]], 1
    for i in range(1, len(copy)):
        spanned += copy[i] >> ITEM_BITS != copy[i - 1] >> ITEM_BITS
    spanned = min(spanned, events)
    for i in range(spanned):
        model.places[i] = model.turns[(turn + i) % events]
    sort_words(model.places[0:spanned])
    place, last = 0, copy[0] >> ITEM_BITS
    for i in range(len(copy)):
        place = min(place + (copy[i] >> ITEM_BITS != last), spanned - 1)
        last = copy[i] >> ITEM_BITS
        copy[i] = model.places[place] << ITEM_BITS | copy[i] & ITEM
    return turn + spanned


@inline
def _add_entry(record: I64, count: int, entry: int) -> int:
    """Keep the entries sorted and distinct."""
    for i in range(count):
        if record[i] == entry:
            return count
    for i in range(count):
        record[i], entry = min(record[i], entry), max(record[i], entry)
    record[count] = entry
    return count + 1


@inline
def _fill(model: Quest, state: I64) -> int:
    events, size = pick(state, model.events), 0
    for event in range(events):
        size += pick(state, model.sizes)
        other = below(state, event + 1)
        model.turns[event] = model.turns[other]
        model.turns[other] = event
    size = min(size, len(model.record) - len(model.held))
    count = turn = 0
    for _ in range(2 * size):  # the templates may hold fewer distinct items than the record wants
        if not model.held[0]:
            _copy_template(model, state)
        if count and count + model.held[0] > size and uniform(state) < SURE // 2:
            break
        if model.timed:
            turn = _place_copy(model, events, turn)
        for i in range(model.held[0]):
            count = _add_entry(model.record, count, model.held[1 + i])
        model.held[0] = 0
        if count >= size:
            break
    return count


@kernel
def write_quest(model: Quest, state: I64, first: int, stop: int, out: U8) -> int:
    """Write records `first` to `stop` in the fimi or the spmf format. Returns the bytes written."""
    at = 0
    for _ in range(first, stop):
        record = model.record[0 : _fill(model, state)]
        for i in range(len(record)):
            at = put_number(out, at, record[i] & ITEM)
            if model.timed and (i + 1 == len(record) or record[i + 1] >> ITEM_BITS != record[i] >> ITEM_BITS):
                at = put_number(out, at, -1)
        if model.timed:
            at = put_number(out, at, -2)
        end_line(out, at)
    return at
