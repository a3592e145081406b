"""The verdicts on an itemset, from the counts of its extensions.

Perfect extensions are absorbed, and closed sets are reached by the prefix-preserving closure extension of LCM (Uno,
Asai, Uchida and Arimura 2004).
"""

from vatmine.vat import frames
from vatmine.vat.frames import Search, count_of, key_of
from vatmine.vat.itemset import layout
from vatmine.vat.itemset.layout import FEW_RECORDS, NARROW, RANKS, judging, label_of, source_of
from vatmine.vat.itemset.sorting import deal_members, sort_members
from vatmine.vat.jit import inline, kernel


@inline
def grow(s: Search, frame: int, member: int, child: int) -> bool:
    frames.append_word(s, child, label_of(s, frame, member))
    frames.add_size(s, child, 1)
    return True


@inline
def _absorb(s: Search, child: int, label: int) -> None:
    """A perfect extension is in every record of the prefix, and so of every pattern below it: it may be added to each
    at no loss of count, every closed one holds it, and no generator does."""
    if s.registers[frames.ONLY] == frames.ALL:
        frames.append_word(s, child, ~label)
        frames.set_folded(s, child, frames.folded(s, child) + 1)
    elif s.registers[frames.ONLY] != frames.GENERATORS:
        frames.append_word(s, child, label)
        frames.add_size(s, child, 1)


@inline
def _is_expanded(s: Search, frame: int) -> bool:
    """Whether the class is taken a page at a time, so that no rows are at hand when its members are judged."""
    has_no_rows = layout.encoding(s, frame) == layout.ROWS and frames.body(s, frame) == frames.body_end(s, frame)
    return frames.is_bottom(s, frame) and has_no_rows


@inline
def _order(s: Search, child: int, count: int) -> None:
    """The active members come first: by falling count, unless they are so many that rows should stay in order."""
    root, branch, width = frames.is_bottom(s, child), frames.origin(s, child), frames.width(s, child)
    has_few_records = judging(s) and count <= FEW_RECORDS
    if has_few_records and not root and count <= 2 * width:
        for i in range(width):
            rank = count - count_of(s, child, i) if source_of(s, child, i) < branch else count
            layout.set_sort_order(s, child, i, rank)
        deal_members(s, child, count + 1)
        return
    by_count = has_few_records or frames.active(s, child) <= NARROW
    for i in range(width):
        order = s.options[RANKS + key_of(s, child, i)] if root else source_of(s, child, i)
        if by_count and not root and order < branch:
            order = -count_of(s, child, i)
        layout.set_sort_order(s, child, i, order)
    sort_members(s, child, max(count, s.registers[frames.LABELS]))


@kernel
def choose(s: Search, child: int, count: int) -> bool:
    root, branch = frames.is_bottom(s, child), frames.origin(s, child)
    width = active = 0
    for i in range(frames.width(s, child)):
        earlier = root or source_of(s, child, i) < branch
        if root or count_of(s, child, i) != count:
            frames.set_member(s, child, width, key_of(s, child, i), count_of(s, child, i))
            width += 1
            active += earlier
        elif earlier:
            _absorb(s, child, label_of(s, child, i))
        else:  # a later item is in every record, so each pattern below is part of one in that item's subtree
            frames.keep_members(s, child, 0, 0)
            return False
    frames.keep_members(s, child, active, width)
    if active:
        _order(s, child, count)
    if s.registers[frames.DEFERS] and not root and _is_expanded(s, frames.parent(s, child)):
        frames.keep_members(s, child, active, active)
    return bool(s.registers[frames.ONLY] != frames.MAXIMAL or not width)
