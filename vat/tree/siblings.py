"""Can a pattern's siblings all be placed below one node of a record, each at a node from its list?

A list is `[length, nodes...]`, in order, and none of its nodes is in the way of another.
"""

from vatmine.vat import frames
from vatmine.vat.frames import Search
from vatmine.vat.jit import I32, inline, kernel
from vatmine.vat.jit.ops import copy
from vatmine.vat.tree.layout import after, first_below, past_below

FIRST_PLACE, END_PLACE, PICK, CHOICE = range(
    4
)  # the part of a sibling's list that is open to it, and the place being tried


@inline
def first_from(s: Search, nodes: int, node: int) -> int:
    """The offset in a list of the first node from this one on."""
    low, high = nodes + 1, nodes + 1 + s.arena[nodes]
    while low < high:
        middle = (low + high) >> 1
        if s.arena[middle] < node:
            low = middle + 1
        else:
            high = middle
    return low


@inline
def fit_in_order(s: Search, lists: I32, parent: int) -> bool:
    """The leftmost place leaves most to the siblings that follow, so no choice is ever undone."""
    free = first_below(s, parent)
    for i in range(len(lists)):
        at = first_from(s, lists[i], free)
        if at > lists[i] + s.arena[lists[i]] or s.arena[at] >= past_below(s, parent):
            return False
        free = after(s, s.arena[at])
    return True


@inline
def _are_equal(s: Search, a: int, b: int) -> bool:
    i = 0
    while i <= s.arena[a] and s.arena[a + i] == s.arena[b + i]:
        i += 1
    return bool(i > s.arena[a])


@inline
def share_equal_lists(s: Search, lists: I32) -> None:
    """Siblings with equal lists are twins: give them the same one, by which `fit_in_any_order` knows them."""
    for i in range(1, len(lists)):
        for j in range(i):
            if _are_equal(s, lists[i], lists[j]):
                lists[i] = lists[j]
                break


@inline
def _rank(choices: I32, at: int) -> tuple[int, int]:
    return choices[at + END_PLACE] - choices[at + FIRST_PLACE], choices[at + FIRST_PLACE]


@inline
def _rank_choices(s: Search, lists: I32, parent: int, choices: I32) -> bool:
    """Those with fewest places come first, and twins are adjacent. False if one has no place."""
    for i in range(len(lists)):
        low, high = first_from(s, lists[i], first_below(s, parent)), first_from(s, lists[i], past_below(s, parent))
        if low == high:
            return False
        at = i * CHOICE
        while at and _rank(choices, at - CHOICE) > (high - low, low):
            copy(choices, at, choices, at - CHOICE, CHOICE)
            at -= CHOICE
        choices[at + FIRST_PLACE], choices[at + END_PLACE] = low, high
    return True


@inline
def _has_twin_before(choices: I32, at: int) -> bool:
    return bool(at > 0 and choices[at + FIRST_PLACE] == choices[at - CHOICE + FIRST_PLACE])


@inline
def _is_taken(s: Search, choices: I32, before: int, node: int) -> bool:
    for at in range(0, before, CHOICE):
        other = s.arena[choices[at + PICK]]
        if node < after(s, other) and other < after(s, node):
            return True
    return False


@kernel
def fit_in_any_order(s: Search, lists: I32, parent: int, choices: I32) -> bool:
    """Backtrack, with twins placed from left to right. Also False when stopping.

    The last set of twins is in nobody's way, so when it does not fit, no other choice for it is tried.
    """
    if not _rank_choices(s, lists, parent, choices):
        return False
    end = len(lists) * CHOICE
    last_twins = end - CHOICE
    while _has_twin_before(choices, last_twins):
        last_twins -= CHOICE
    for at in range(end - CHOICE, 0, -CHOICE):
        if _has_twin_before(choices, at):
            choices[at - CHOICE + END_PLACE] = choices[at + END_PLACE] - 1
    at, pick = 0, choices[FIRST_PLACE]
    while at < end:
        while pick < choices[at + END_PLACE] and _is_taken(s, choices, at, s.arena[pick]):
            pick += 1
        if pick < choices[at + END_PLACE]:
            choices[at + PICK] = pick
            at += CHOICE
            if at < end:
                pick = pick + 1 if _has_twin_before(choices, at) else choices[at + FIRST_PLACE]
        else:
            at = min(at, last_twins) - CHOICE
            if at < 0 or frames.stopping(s):
                return False
            pick = choices[at + PICK] + 1
    return True
