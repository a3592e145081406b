"""Count the insertions into one pattern, for as long as one of them can still pass its test.

An **insertion** is a new node: its label, the **gap** where it starts, and how many of the siblings after that gap it
adopts. Gap 2v is before node v, and gap 2v + 1 is after v's last child. A new root adopts the old one from gap 0.

A **test** is a run of weighted rounds, such as records, of which an insertion may miss no more than the slack.

All this lies at the far end of the arena, so that members and matchers can come and go at its top. The second half of
`scratch` holds each label's newest insertion. It is never cleared, as a stale one is not in use or has another label.
"""

from typing import NamedTuple

from vatmine.vat import frames
from vatmine.vat.frames import NONE, Search, top
from vatmine.vat.jit import I32, inline
from vatmine.vat.jit.ops import clear

# A test.
TEST = 6
played, set_played = frames.field(0)  # the weight of the rounds so far, with the present one
stake, set_stake = frames.field(1)  # the weight of the present round
slack, set_slack = frames.field(2)
best, set_best = frames.field(3)  # the highest count of an insertion
rounds_in_record, set_rounds_in_record = frames.field(4)
all_later, set_all_later = frames.field(5)  # for `inside`; 0 at first

# An insertion.
INSERTION = 8
label, set_label = frames.field(0)  # complemented, so that no other words at the far end can pass for one
gap, set_gap = frames.field(1)
adopted, set_adopted = frames.field(2)
count, set_count = frames.field(3)
seen, set_seen = frames.field(4)  # what its test had played when it was last counted
namesake, set_namesake = frames.field(5)  # the next with its label, or NONE
test_of, set_test_of = frames.field(6)
sides, set_sides = frames.field(7)  # for `inside`; 0 at first


class Tally(NamedTuple):
    newest: I32  # for each label
    floor: I32  # one word: where the insertions start, or NONE once the arena is full
    end: int  # and where they end


@inline
def is_full(s: Search, tally: Tally) -> bool:
    return bool(tally.floor[0] < top(s))


@inline
def take_low(s: Search, tally: Tally, words: int) -> int:
    """Zeros below the insertions so far, in whole ones that belong to no test. NONE if the arena is full."""
    words = (words + INSERTION - 1) // INSERTION * INSERTION
    tally.floor[0] = tally.floor[0] - words if tally.floor[0] - words >= top(s) else NONE
    if tally.floor[0] != NONE:
        clear(s.arena, tally.floor[0], words)
    return int(tally.floor[0])


@inline
def begin_round(s: Search, test: int, weight: int) -> None:
    set_played(s, test, played(s, test) + weight)
    set_stake(s, test, weight)


@inline
def is_open(s: Search, test: int) -> bool:
    """Between rounds: whether any insertion can still pass."""
    return played(s, test) - best(s, test) <= slack(s, test)


@inline
def give_up(s: Search, test: int) -> None:
    begin_round(s, test, slack(s, test) + 1)


@inline
def _admits(s: Search, test: int) -> bool:
    return played(s, test) - stake(s, test) <= slack(s, test)


@inline
def _has_failed(s: Search, at: int) -> bool:
    test = test_of(s, at)
    return played(s, test) - stake(s, test) - count(s, at) > slack(s, test)


@inline
def _newest(s: Search, tally: Tally, name: int) -> int:
    at = tally.newest[name]
    is_there = 0 <= tally.floor[0] <= at < tally.end and (tally.end - at) % INSERTION == 0
    return int(at) if is_there and label(s, at) == ~name else NONE


@inline
def is_wanted(s: Search, tally: Tally, test: int, name: int) -> bool:
    """Whether an insertion with this label may matter. The newest are forgotten once they have failed."""
    if _admits(s, test):
        return True
    at = _newest(s, tally, name)
    while at != NONE and _has_failed(s, at):
        at = tally.newest[name] = namesake(s, at)
    return at != NONE


@inline
def find(s: Search, tally: Tally, test: int, name: int, start: int, children: int) -> int:
    """The insertion, if it can still pass and has not been counted in this round; else NONE."""
    at = newest = _newest(s, tally, name)
    while at != NONE and (gap(s, at) != start or adopted(s, at) != children):
        at = namesake(s, at)
    if at == NONE and _admits(s, test):
        at = take_low(s, tally, INSERTION)
        if at != NONE:
            set_label(s, at, ~name)
            set_gap(s, at, start)
            set_adopted(s, at, children)
            set_namesake(s, at, newest)
            set_test_of(s, at, test)
            tally.newest[name] = at
    return NONE if at == NONE or seen(s, at) == played(s, test) or _has_failed(s, at) else at


@inline
def score(s: Search, at: int) -> None:
    test = test_of(s, at)
    set_seen(s, at, played(s, test))
    set_count(s, at, count(s, at) + stake(s, test))
    set_best(s, test, max(best(s, test), count(s, at)))


@inline
def note(s: Search, tally: Tally, test: int, name: int, start: int, children: int) -> None:
    at = find(s, tally, test, name, start, children)
    if at != NONE:
        score(s, at)


@inline
def has_passed(s: Search, at: int) -> bool:
    """After the last round: whether these words are an insertion that has missed no more than the slack."""
    return label(s, at) < 0 and played(s, test_of(s, at)) - count(s, at) <= slack(s, test_of(s, at))
