"""Occurrence delivery: one backward pass over a frame's suffixes fills a bucket for each member.

A bucket has a spot, `place << 32 | weight`, for the member's first occurrence in each suffix. Where it pays, each spot
also has masks of the members that can extend it, BAND members to a mask, and counting never looks at a suffix.

The bits of a mask are dealt into lanes wide enough for any count. So `mask >> k & ones` is a row of several counters,
each 0 or 1, and one multiplication and one addition count a record for all of them, in a loop that vectorises.
"""

from typing import NamedTuple

from vatmine.vat.frames import NONE, OWN, PARENT, WIDTH, Search, count_of, key_of, room, take
from vatmine.vat.jit import I32, I64, inline, kernel
from vatmine.vat.jit.ops import as_i64, bit_length, clear
from vatmine.vat.sequence.layout import JOINS, LOW, continues, slot_in
from vatmine.vat.sequence.suffixes import GROUPED, SUFFIXES, SUFFIXES_END, load

TABLES, SPOTS, BANDS, LANES = range(OWN + 3, OWN + 7)  # SPOTS and BANDS say how many there are
BAND = 60
MEMBERS_AN_ITEM = 24  # masks beat a scan of the suffixes while the members are at most this many times a suffix's items
MOST_BANDS = 6

# By the number of lanes in a mask: the bits in a lane, and the lowest bit of each lane.
LANE_BITS = (0, 63, 31, 21, 15, 12, 10, 9)
ONES = tuple(sum(1 << lane * bits for lane in range(lanes)) for lanes, bits in enumerate(LANE_BITS))
LANES_FOR_BITS = tuple(min(7, 63 // (bits + 1)) for bits in range(32))  # the top bit of a lane stays free


class Buckets(NamedTuple):
    """Member m is at m + 1 in the tables. Their place 0, and spot 0, take what the endings of suffixes write."""

    starts: I64  # the spot before the member's first
    cursors: I64  # `suffix << 32 | spot`, for the spot filled last
    bits: I64
    columns: I64  # the spots; then, for each band, the masks of plain extensions and, if GROUPED, of joining ones


@inline
def buckets_of(s: Search, frame: int) -> Buckets:
    words, n = as_i64(s.arena[s.arena[frame + TABLES] :]), s.arena[frame + WIDTH] + 1
    return Buckets(words[:n], words[n : 2 * n], words[2 * n : 3 * n], words[3 * n :])


@inline
def bucket(s: Search, frame: int, member: int, column: int) -> I64:
    buckets = buckets_of(s, frame)
    first = column * s.arena[frame + SPOTS] + 1
    return buckets.columns[first + buckets.starts[member + 1] : first + (buckets.cursors[member + 1] & LOW)]


@inline
def mask_column(s: Search, frame: int, band: int, joins: int) -> int:
    return int(1 + (band << s.arena[frame + GROUPED]) + joins)


@inline
def _advance(cursors: I64, word: int, suffix: int) -> tuple[int, int]:
    """The word's place in the tables, and 1 if its member is new to this suffix and has been given the next spot."""
    place = max(word >> 2, -1) + 1
    fresh = int(cursors[place] >> 32 != suffix)
    cursors[place] = suffix << 32 | (cursors[place] & LOW) + fresh
    return place, fresh


@kernel
def _measure(words: I32, sizes: I64) -> None:
    """Count the suffixes that hold each member."""
    clear(sizes, 0, len(sizes))
    suffix = 1
    for i in range(len(words)):
        _advance(sizes, words[i], suffix)
        suffix += words[i] < 0


@inline
def _deliver(s: Search, frame: int, band: int, masked: bool, grouped: bool) -> None:
    """The loop has no branch: an ending goes the same way as an item, and resets the state."""
    arena, buckets, size = s.arena, buckets_of(s, frame), s.arena[frame + SPOTS]
    cursors, bits, spots = buckets.cursors, buckets.bits, buckets.columns
    masks = spots[size * mask_column(s, frame, band, 0) * masked :]
    joining = masks[size * grouped :]
    for place in range(len(cursors)):
        cursors[place] = buckets.starts[place]
    suffix = weight = later = rest = 0
    for at in range(arena[frame + SUFFIXES_END] - 1, arena[frame + SUFFIXES] - 1, -1):
        word = arena[at]
        ending = word >> 63
        place, fresh = _advance(cursors, word, suffix)
        spot = cursors[place] & LOW & ~ending
        spots[spot] = at << 32 | weight
        if masked:
            masks[spot] = later
        if grouped:
            joining[spot] = joining[spot] & fresh - 1 | rest
            rest |= bits[place]
            inside = -int(continues(word))
            later = (later | rest & ~inside & -int(not word & JOINS)) & ~ending
            rest &= inside
        elif masked:
            later = (later | bits[place]) & ~ending
        weight = weight & ~ending | ~word & ending
        suffix -= ending


@inline
def _deal_bits(s: Search, frame: int, band: int) -> None:
    bits, lanes = buckets_of(s, frame).bits, s.arena[frame + LANES]
    clear(bits, 0, len(bits))
    lane = row = 0
    for member in range(band * BAND, min(band * BAND + BAND, s.arena[frame + WIDTH])):
        if s.arena[frame + GROUPED] or not slot_in(key_of(s, frame, member)) & 1:
            bits[member + 1] = 1 << lane * LANE_BITS[lanes] + row
        lane, row = (lane + 1, row) if lane + 1 < lanes else (0, row + 1)


@inline
def _lay_out(s: Search, frame: int) -> int:
    """Set the buckets' starts and the lanes; returns the spots needed. A count bounds a bucket, if loosely."""
    buckets, words = buckets_of(s, frame), s.arena[s.arena[frame + SUFFIXES] : s.arena[frame + SUFFIXES_END]]
    total = most = 0
    for member in range(s.arena[frame + WIDTH]):
        count = count_of(s, frame, member)
        buckets.cursors[member + 1] = count
        total, most = total + count, max(most, count)
    if total > 2 * len(words) or s.arena[frame + PARENT] == NONE:
        _measure(words, buckets.cursors)
    s.arena[frame + LANES] = LANES_FOR_BITS[bit_length(most)]
    spots = buckets.starts[0] = 0
    for place in range(1, len(buckets.starts)):
        buckets.starts[place] = spots
        spots += buckets.cursors[place] & LOW
    return spots + 1


@inline
def _bands(s: Search, frame: int, spots: int) -> int:
    width = s.arena[frame + WIDTH]
    bands = (width + BAND - 1) // BAND
    if bands > MOST_BANDS or not room(s, 4 * spots * mask_column(s, frame, bands, 0)):
        return 0
    if bands > 1:
        suffixes = 0
        for at in range(s.arena[frame + SUFFIXES], s.arena[frame + SUFFIXES_END]):
            suffixes += s.arena[at] < 0
        if width * suffixes > MEMBERS_AN_ITEM * spots:
            return 0
    return int(bands)


@kernel
def index(s: Search, frame: int) -> bool:
    if s.arena[frame + PARENT] == NONE and not load(s, frame):
        return False
    s.arena[frame + TABLES] = take(s, 6 * (s.arena[frame + WIDTH] + 1))
    if s.arena[frame + TABLES] == NONE:
        return False
    spots = _lay_out(s, frame)
    bands = _bands(s, frame, spots)
    if take(s, 2 * spots * mask_column(s, frame, bands, 0)) == NONE:
        return False
    s.arena[frame + SPOTS], s.arena[frame + BANDS] = spots, bands
    if not bands:
        _deliver(s, frame, 0, False, False)
    for band in range(bands):
        _deal_bits(s, frame, band)
        if s.arena[frame + GROUPED]:
            _deliver(s, frame, band, True, True)
        else:
            _deliver(s, frame, band, True, False)
    return True
