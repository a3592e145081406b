"""LCM's occurrence deliver: one backward pass over a frame's suffixes fills a bucket for each member.

A bucket has a spot, `place << 32 | weight`, for the member's first occurrence in each suffix. Where it pays, each spot
also has masks of the members that come after it, BAND members to a mask, and counting never looks at a suffix.

The bits of a mask are dealt into lanes wide enough for any count. So `mask >> k & ones` is a row of several counters,
each 0 or 1, and one multiplication and one addition count a record for all of them, in a loop that vectorises.
"""

from typing import NamedTuple

from vatmine.vat import frames
from vatmine.vat.frames import NONE, Search, count_of, key_of, room, take, top
from vatmine.vat.jit import I32, I64, inline, kernel
from vatmine.vat.jit.ops import as_i64, bit_length, clear, copy, popcount
from vatmine.vat.sequence import layout
from vatmine.vat.sequence.layout import CONTINUES, LOW
from vatmine.vat.sequence.suffixes import SOURCE, fewest_items, load

BAND = 60
MEMBERS_AN_ITEM = 24  # masks beat a scan of the suffixes while the members are at most this many times a suffix's items
MOST_BANDS = 6
REPEATS = -(1 << 63)  # in a narrow mask: some member comes more than once after the spot

# By the number of lanes in a mask: the bits in a lane, and the lowest bit of each lane.
LANE_BITS = (0, 63, 31, 21, 15, 12, 10, 9)
ONES = tuple(sum(1 << lane * bits for lane in range(lanes)) for lanes, bits in enumerate(LANE_BITS))
LANES_FOR_BITS = tuple(min(7, 63 // (bits + 1)) for bits in range(32))  # the top bit of a lane stays free


class Buckets(NamedTuple):
    """Member m is at m + 1 in the tables. Their place 0, and spot 0, take what the endings of suffixes write."""

    starts: I64  # the spot before the member's first
    cursors: I64  # `suffix << 32 | spot`, for the spot filled last
    bits: I64
    columns: I64  # the spots; then, for each band, the masks of plain extensions and, if grouped, of joining ones


@inline
def buckets_of(s: Search, frame: int) -> Buckets:
    words, n = as_i64(s.arena[layout.tables(s, frame) :]), frames.width(s, frame) + 1
    return Buckets(words[:n], words[n : 2 * n], words[2 * n : 3 * n], words[3 * n :])


@inline
def bucket(s: Search, frame: int, member: int, column: int) -> I64:
    buckets = buckets_of(s, frame)
    first = column * layout.spot_count(s, frame) + 1
    return buckets.columns[first + buckets.starts[member + 1] : first + (buckets.cursors[member + 1] & LOW)]


@inline
def mask_column(s: Search, frame: int, band: int, joins: int) -> int:
    return int(1 + (band << layout.grouped(s, frame)) + joins)


@inline
def _advance(cursors: I64, word: int, suffix: int) -> int:
    """The word's place in the tables. If its member is new to this suffix, it is given the next spot."""
    place = max(word >> 2, -1) + 1
    fresh = int(cursors[place] >> 32 != suffix)
    cursors[place] = suffix << 32 | (cursors[place] & LOW) + fresh
    return place


@kernel
def _measure(words: I32, sizes: I64) -> None:
    """Count the suffixes that hold each member."""
    clear(sizes, 0, len(sizes))
    suffix = 1
    for i in range(len(words)):
        _advance(sizes, words[i], suffix)
        suffix += words[i] < 0


@inline
def _rewound(s: Search, frame: int) -> Buckets:
    buckets = buckets_of(s, frame)
    copy(buckets.cursors, 0, buckets.starts, 0, len(buckets.starts))
    return buckets


@kernel
def _deliver_narrow(words: I32, first: int, cursors: I64, bits: I64, spots: I64, masks: I64) -> None:
    """For one band and events of one item, where the mask itself says whether a member is new to the suffix."""
    weight = later = 0
    for at in range(len(words) - 1, first - 1, -1):
        word = words[at]
        place = max(word >> 2, -1) + 1
        bit, spot = bits[place], cursors[place]
        spot += bit & ~later != 0
        cursors[place], spots[spot], masks[spot] = spot, at << 32 | weight, later
        repeats = -(bit & later) & REPEATS
        ending = word >> 63
        later = (later | bit | repeats) & ~ending
        weight = ~word if word < 0 else weight


@inline
def _deliver(s: Search, frame: int, band: int, masked: bool, grouped: bool) -> None:
    """The loop has no branch: an ending goes the same way as an item, and resets the state."""
    arena, buckets, size = s.arena, _rewound(s, frame), layout.spot_count(s, frame)
    cursors, bits, spots = buckets.cursors, buckets.bits, buckets.columns
    masks = spots[size * mask_column(s, frame, band, 0) * masked :]
    joining = masks[size * grouped :]
    clear(joining, 0, size * grouped)
    suffix = weight = later = rest = 0
    for at in range(layout.suffixes_end(s, frame) - 1, layout.suffixes(s, frame) - 1, -1):
        word = arena[at]
        ending = word >> 63
        place = _advance(cursors, word, suffix)
        spot = cursors[place] & LOW & ~ending
        spots[spot] = at << 32 | weight
        if masked:
            masks[spot] = later
        if grouped:
            joining[spot] |= rest
            rest |= bits[place]
            inside = -(word & CONTINUES) & ~ending
            later = (later | (rest & ~inside)) & ~ending
            rest &= inside
        elif masked:
            later = (later | bits[place]) & ~ending
        weight = ~word if word < 0 else weight
        suffix -= ending


@inline
def _deal_bits(s: Search, frame: int, band: int) -> None:
    bits, lanes = buckets_of(s, frame).bits, layout.lanes(s, frame)
    clear(bits, 0, len(bits))
    lane = row = 0
    for member in range(band * BAND, min(band * BAND + BAND, frames.width(s, frame))):
        bits[member + 1] = 1 << (lane * LANE_BITS[lanes] + row)
        lane, row = (lane + 1, row) if lane + 1 < lanes else (0, row + 1)


@inline
def _lay_out(s: Search, frame: int) -> int:
    """Set the buckets' starts and the lanes; returns the spots needed. A count bounds a bucket, if loosely."""
    buckets, words = buckets_of(s, frame), s.arena[layout.suffixes(s, frame) : layout.suffixes_end(s, frame)]
    total = most = 0
    for member in range(frames.width(s, frame)):
        count = count_of(s, frame, member)
        buckets.cursors[member + 1] = count
        total, most = total + count, max(most, count)
    if total > 2 * len(words) or frames.is_bottom(s, frame):
        _measure(words, buckets.cursors)
    layout.set_lanes(s, frame, LANES_FOR_BITS[bit_length(most)])
    spots = buckets.starts[0] = 0
    for place in range(1, len(buckets.starts)):
        buckets.starts[place] = spots
        spots += buckets.cursors[place] & LOW
    return spots + 1


@inline
def _bands(s: Search, frame: int, spots: int) -> int:
    width = frames.width(s, frame)
    bands = (width + BAND - 1) // BAND
    if bands > MOST_BANDS or not room(s, 4 * spots * mask_column(s, frame, bands, 0)):
        return 0
    if bands > 1:
        suffixes = 0
        for at in range(layout.suffixes(s, frame), layout.suffixes_end(s, frame)):
            suffixes += s.arena[at] < 0
        if width * suffixes > MEMBERS_AN_ITEM * spots:
            return 0
    return int(bands)


@kernel
def index(s: Search, frame: int) -> bool:
    if frames.is_bottom(s, frame) and not load(s, frame):
        return False
    layout.set_tables(s, frame, take(s, 6 * (frames.width(s, frame) + 1)))
    if layout.tables(s, frame) == NONE:
        return False
    spots = _lay_out(s, frame)
    bands = _bands(s, frame, spots)
    if take(s, 2 * spots * mask_column(s, frame, bands, 0)) == NONE:
        return False
    layout.set_spot_count(s, frame, spots)
    layout.set_bands(s, frame, bands)
    if not bands:
        _deliver(s, frame, 0, False, False)
    for band in range(bands):
        _deal_bits(s, frame, band)
        if layout.grouped(s, frame):
            _deliver(s, frame, band, True, True)
        elif bands > 1:
            _deliver(s, frame, band, True, False)
        else:
            _, cursors, bits, columns = _rewound(s, frame)
            words = s.arena[: layout.suffixes_end(s, frame)]
            _deliver_narrow(words, layout.suffixes(s, frame), cursors, bits, columns, columns[spots:])
    return True


@inline
def useful_spots(s: Search, frame: int, member: int, child: int) -> I64:
    """The member's spots, less those whose masks show that the child has no use for their suffixes."""
    spots, grouped = bucket(s, frame, member, 0), layout.grouped(s, frame)
    if layout.bands(s, frame) != 1 or not room(s, 2 * len(spots)):
        return spots
    fewest = 1 if grouped else fewest_items(s)
    bits, plain, joining = buckets_of(s, frame).bits, REPEATS * (fewest - 1), 0
    for i in range(frames.width(s, child)):
        source = key_of(s, child, i) >> SOURCE
        bit, if_joining = bits[(source >> 1) + 1], -(source & 1)
        plain |= bit & ~if_joining
        joining |= bit & if_joining
    masks, joins = bucket(s, frame, member, 1), bucket(s, frame, member, 1 + grouped)
    useful, found, weight = as_i64(s.arena[top(s) :]), 0, 0
    for i in range(len(spots)):
        keep = popcount(masks[i] & plain | joins[i] & joining) >= fewest
        useful[found] = spots[i]
        found, weight = found + keep, weight + (spots[i] & LOW) * keep
    found *= weight >= s.registers[frames.LEAST]
    take(s, 2 * found)
    return useful[:found]
