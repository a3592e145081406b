"""Kernels that handle the entries of a page whatever their kind."""

from vatmine.vat.frames import ENTRY, SPAN, WEIGHT
from vatmine.vat.hashing import hash_slot
from vatmine.vat.jit import I32, I64, inline, kernel
from vatmine.vat.jit.ops import bit_length, clear, copy


@inline
def _checksum(words: I32, start: int, end: int) -> int:
    """Without a multiplication for each word, on which a long entry would wait."""
    total = 0
    for i in range(start, end):
        total = (total << 5) + total + (total >> 29) + words[i]
    return total


@inline
def _same(words: I32, a: int, b: int) -> bool:
    if words[a + SPAN] != words[b + SPAN]:
        return False
    i = ENTRY
    while i < words[a + SPAN] and words[a + i] == words[b + i]:
        i += 1
    return bool(i == words[a + SPAN])


@kernel
def merge_equal(words: I32, start: int, end: int, entries: int) -> int:
    """Merge equal entries, adding their weights, and return the new end. The words after `end` serve as a cache of
    entries seen, so with few of those, or after a collision, some equal entries stay apart."""
    bits = min(bit_length(2 * entries), bit_length(len(words) - end) - 1, 18)
    if bits < 1:
        return end
    seen = words[end:]
    clear(seen, 0, 1 << bits)
    kept, entry = start, start
    while entry < end:
        span = words[entry + SPAN]
        slot = hash_slot(_checksum(words, entry + ENTRY, entry + span), bits)
        twin = seen[slot] - 1
        if twin >= 0 and _same(words, twin, entry):
            words[twin + WEIGHT] += words[entry + WEIGHT]
        else:
            if kept != entry:
                copy(words, kept, words, entry, span)
            seen[slot] = kept + 1
            kept += span
        entry += span
    return kept


@kernel
def cut_near(page: I32, most: int) -> int:
    """The last boundary between entries at or before `most`; the end of the first entry if there is none."""
    at = page[SPAN]
    while at < len(page) and at + page[at + SPAN] <= most:
        at += page[at + SPAN]
    return int(at)


@kernel
def deal(words: I32, sizes: I64, target: I32, cursors: I64) -> None:
    """Copy each consecutive run of `words` to its own place in `target`, and advance that place."""
    at = 0
    for i in range(len(sizes)):
        copy(target, cursors[i], words, at, sizes[i])
        cursors[i] += sizes[i]
        at += sizes[i]
