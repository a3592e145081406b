"""The verdicts on an itemset, from the counts of its extensions."""

from vatmine.vat.frames import (
    ACTIVE,
    ALL,
    FOLDED,
    GENERATORS,
    LABELS,
    MAXIMAL,
    NONE,
    ONLY,
    ORIGIN,
    PARENT,
    SIZE,
    SPARE,
    WIDTH,
    Search,
    append_word,
    count_of,
    key_of,
    member_at,
    set_member,
)  # fmt: skip
from vatmine.vat.itemset.layout import FEW_RECORDS, NARROW, RANKS, judging, label_of, source_of
from vatmine.vat.itemset.sorting import sort_members
from vatmine.vat.jit import inline, kernel


@inline
def grow(s: Search, frame: int, member: int, child: int) -> bool:
    append_word(s, child, label_of(s, frame, member))
    s.arena[child + SIZE] += 1
    return True


@inline
def _absorb(s: Search, child: int, label: int) -> None:
    """A perfect extension is in every record of the prefix, and so of every pattern below it: it may be added to each
    at no loss of count, every closed one holds it, and no generator does."""
    if s.registers[ONLY] == ALL:
        append_word(s, child, ~label)
        s.arena[child + FOLDED] += 1
    elif s.registers[ONLY] != GENERATORS:
        append_word(s, child, label)
        s.arena[child + SIZE] += 1


@kernel
def choose(s: Search, child: int, count: int) -> bool:
    root, branch = s.arena[child + PARENT] == NONE, s.arena[child + ORIGIN]
    width = active = 0
    for i in range(s.arena[child + WIDTH]):
        earlier = root or source_of(s, child, i) < branch
        if root or count_of(s, child, i) != count:
            set_member(s, child, width, key_of(s, child, i), count_of(s, child, i))
            width += 1
            active += earlier
        elif earlier:
            _absorb(s, child, label_of(s, child, i))
        else:  # a later item is in every record, so each pattern below is part of one in that item's subtree
            s.arena[child + WIDTH] = s.arena[child + ACTIVE] = 0
            return False
    s.arena[child + WIDTH], s.arena[child + ACTIVE] = width, active
    if active:
        by_count = active <= NARROW or (judging(s) and count <= FEW_RECORDS)
        for i in range(width):
            order = s.options[RANKS + key_of(s, child, i)] if root else source_of(s, child, i)
            if by_count and not root and order < branch:
                order = -count_of(s, child, i)
            s.arena[member_at(s, child, i) + SPARE] = order
        sort_members(s, child, max(count, s.registers[LABELS]))
    return bool(s.registers[ONLY] != MAXIMAL or not width)
