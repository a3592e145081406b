"""The insertions that no growth of an ordered pattern can spoil: its occurrence-matched blanket (CMTreeMiner: Chi, Xia,
Yang and Muntz 2005). If all records have one, nothing that grows from the pattern is closed or maximal.

Growth depends only on the images of the rightmost path, so all else may be placed anew to make room. The tests are:

- A new root, above each image of the root. An embedded root can always move up to the outermost image.
- For each edge of the path, a node left of it, at each image of the upper end. The first image of the lower end leaves
  the least room.
- For each embedded edge of the path, a node `inside` it, at each pair of images.
"""

from vatmine.vat.frames import Search, top
from vatmine.vat.jit import I32, inline, kernel
from vatmine.vat.tree import layout, tally
from vatmine.vat.tree.insertions import Outline, gather_children, holds, note_below, place_left, push
from vatmine.vat.tree.inside import Edge, note_inside
from vatmine.vat.tree.layout import INDUCED, ROW, after, depth_at, first_below, past_below, row_words
from vatmine.vat.tree.tally import TEST, begin_round, give_up, is_open, note

MOST_ROUNDS = 256  # of one test in one record; then it is given up, which loses a short cut and no pattern


@inline
def tests_of(code: I32) -> int:
    """One for the root, and two for each edge of the rightmost path."""
    return 1 + 2 * depth_at(code, len(code) // layout.NODE - 1)


@inline
def _next_round(s: Search, test: int) -> bool:
    if not is_open(s, test):
        return False
    if tally.rounds_in_record(s, test) == MOST_ROUNDS:
        give_up(s, test)
        return False
    tally.set_rounds_in_record(s, test, tally.rounds_in_record(s, test) + 1)
    begin_round(s, test, 1)
    return True


@inline
def _note_roots(s: Search, o: Outline, test: int, record: int, image: int) -> None:
    row = record
    while row < image:
        is_above = first_below(s, row) <= image < past_below(s, row)
        if is_above:
            note(s, o.tally, test, layout.label(s, row), 0, 1)
        row = row + ROW if is_above else after(s, row)


@inline
def _test_edge(s: Search, o: Outline, child: int, table: I32, left: int, node: int, upper: int, is_outer: bool) -> None:
    """Play the rounds of the edge below this image of a node. An outermost one pushes the images of the lower end.

    An image with nothing below it is needless after another, which leaves growth all the same room.
    """
    inside, last = left + TEST, gather_children(o, node) - 1
    lower_node, first_end = o.children[last], len(s.arena)
    place_left(s, o, last, upper, past_below(s, upper))
    for lower in range(o.lefts[last], past_below(s, upper), ROW):
        is_needless = first_below(s, lower) == past_below(s, lower) and lower >= first_end
        if not is_needless and holds(s, o, lower_node, lower):
            if first_end == len(s.arena) and _next_round(s, left):
                note_below(s, o, left, node, upper, lower)
            if _next_round(s, inside):
                note_inside(s, o, Edge(child, table, node, upper, lower), inside)
            if is_outer:
                push(s, o, lower)
            elif not is_open(s, inside):
                return
            first_end = min(first_end, after(s, lower))


@inline
def open_tests(s: Search, code: I32, tests: int) -> int:
    """How many tests there are up to the last open one."""
    number = tests_of(code)
    while number and not is_open(s, tests + (number - 1) * TEST):
        number -= 1
    return number


@inline
def skip_inside(s: Search, code: I32, tests: int) -> None:
    for number in range(2, tests_of(code), 2):
        give_up(s, tests + number * TEST)


@kernel
def note_blanket(s: Search, o: Outline, child: int, table: I32, tests: int, record: int) -> None:
    """Play the record's rounds of each open test. `table` finds the child's members."""
    number, start, row = open_tests(s, o.code, tests), top(s), record
    for test in range(tests, tests + number * TEST, TEST):
        tally.set_rounds_in_record(s, test, 0)
    while row < record + row_words(s, record):
        is_image = holds(s, o, 0, row)
        if is_image:
            push(s, o, row)
            if _next_round(s, tests):
                _note_roots(s, o, tests, record, row)
        row = after(s, row) if is_image else row + ROW
    node = 0
    for left in range(tests + TEST, tests + number * TEST, 2 * TEST):
        end, covered = top(s), record
        for at in range(start, end):
            upper = s.arena[at]
            is_outer = upper >= covered or s.options[INDUCED] != 0
            if is_outer or is_open(s, left) or is_open(s, left + TEST):
                _test_edge(s, o, child, table, left, node, upper, is_outer)
            covered = max(covered, past_below(s, upper))
        start, node = end, o.children[gather_children(o, node) - 1]
