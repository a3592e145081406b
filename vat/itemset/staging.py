"""Some of the rows that hold one member, copied end to end into `scratch`.

A loop over one short row ends in a mispredicted branch, which costs more than its items. So rows are copied a vector at
a time, and all other loops run over all staged rows. Of each row are kept the items before the member or, where
later ones matter too, all. Reading a row may touch LANES words past its end.
"""

from typing import NamedTuple

from vatmine.vat import frames
from vatmine.vat.frames import Search
from vatmine.vat.itemset.layout import SPARE_NOTES, judging, zeros
from vatmine.vat.jit import I32, inline, kernel
from vatmine.vat.jit.ops import LANES, as_i64, lanes_at_least, load_lanes, lowest_bit, splat, store_lanes

MOST_ROWS, MOST_ITEMS = 256, 1024  # no row is added to this many items
FIRST_ROW, END_ROW = range(2)


class StagedRows(NamedTuple):
    bounds: I32  # its rows' places in the member's occurrences
    starts: I32  # of each row's items
    items: I32
    beside: I32  # two words an item: at first, its weight


def staging_words(labels: int) -> int:
    return 2 + MOST_ROWS + 1 + 3 * (labels + MOST_ITEMS + LANES)


@inline
def staged_rows(s: Search) -> StagedRows:
    words = s.scratch[2 * s.registers[frames.LABELS] + SPARE_NOTES :]
    items = words[2 + MOST_ROWS + 1 :]
    return StagedRows(words, words[2:], items, items[s.registers[frames.LABELS] + MOST_ITEMS + LANES :])


@inline
def _copy_rows(s: Search, entries: I32, first: int, member: int, whole: bool) -> int:
    bounds, starts, items, weights = staged_rows(s)
    arena, out, k = s.arena, 0, first
    starts[0] = 0
    while k < min(len(entries), first + MOST_ROWS) and out < MOST_ITEMS:
        entry, taken = entries[k], LANES
        at, weight = entry + frames.ENTRY, splat(frames.weight(s, entry))
        while taken == LANES:
            lanes = load_lanes(arena, at)
            store_lanes(items, out, lanes)
            store_lanes(weights, out, weight)
            if whole:
                taken = min(LANES, frames.entry_end(s, entry) - at)
            else:
                taken = min(LANES, lowest_bit(lanes_at_least(lanes, member)))
            at, out = at + taken, out + taken
        k += 1
        starts[k - first] = out
    bounds[FIRST_ROW], bounds[END_ROW] = first, k
    return out


@kernel
def stage_rows(s: Search, entries: I32, first: int, member: int) -> int:
    """Returns the number of items."""
    return _copy_rows(s, entries, first, member, True) if judging(s) else _copy_rows(s, entries, first, member, False)


@kernel
def _read_marked(s: Search, entries: I32, first: int, member: int) -> None:
    length, marks = stage_rows(s, entries, first, member), zeros(s)
    bounds, starts, items, places = staged_rows(s)
    kept = places[0] = 0
    for i in range(length):
        mark = marks[items[i]]
        items[kept] = mark - 1
        kept = places[i + 1] = kept + (mark != 0)
    for row in range(bounds[END_ROW] - first + 1):
        starts[row] = places[starts[row]]


@inline
def marked_span(s: Search, entries: I32, k: int, member: int) -> tuple[int, int]:
    """Where in `items` row k lies, as the child's numbers of its marked members. Ask in order, from the first row."""
    bounds, starts, _, _ = staged_rows(s)
    if k == 0 or k == bounds[END_ROW]:
        _read_marked(s, entries, k, member)
    return starts[k - bounds[FIRST_ROW]], starts[k - bounds[FIRST_ROW] + 1]


@inline
def marked_row(s: Search, entries: I32, k: int, member: int) -> I32:
    start, end = marked_span(s, entries, k, member)
    return staged_rows(s).items[start:end]


@kernel
def _read_bits(s: Search, entries: I32, first: int, member: int) -> None:
    length, marks, staged = stage_rows(s, entries, first, member), zeros(s), staged_rows(s)
    so_far = as_i64(staged.beside)
    bits = so_far[0] = 0
    for i in range(length):
        mark = marks[staged.items[i]]
        bits ^= int(mark != 0) << ((mark - 1) & 63)
        so_far[i + 1] = bits


@inline
def marked_mask(s: Search, entries: I32, k: int, member: int) -> int:
    """As `marked_row`, as bits."""
    bounds, starts, _, beside = staged_rows(s)
    if k == 0 or k == bounds[END_ROW]:
        _read_bits(s, entries, k, member)
    row, so_far = k - bounds[FIRST_ROW], as_i64(beside)
    return int(so_far[starts[row]] ^ so_far[starts[row + 1]])
