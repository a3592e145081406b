"""Closed and maximal ordered trees, judged inside the search by the nodes that can be inserted into a pattern.

Insertions are listed as members, with negative keys, so that pages add up. `judge` removes them. Those of the `blanket`
end the search below the pattern. The others are counted only if no member has given the verdict, and not
at all if the goal defers it to `contained`.
"""

from vatmine.vat import frames
from vatmine.vat.frames import Search, add_member, count_of, key_of, room, set_top, take_members, top
from vatmine.vat.jit import I32, inline, kernel
from vatmine.vat.jit.ops import clear
from vatmine.vat.tree import layout, tally
from vatmine.vat.tree.blanket import note_blanket, open_tests, skip_inside, tests_of
from vatmine.vat.tree.insertions import OUTLINE, Outline, note_insertions, outline_of, with_lists
from vatmine.vat.tree.layout import NODE, OCCURRENCE
from vatmine.vat.tree.matcher import close_matcher, match, matcher_words, open_matcher
from vatmine.vat.tree.members import take_table
from vatmine.vat.tree.skipped import always_skips
from vatmine.vat.tree.tally import INSERTION, TEST, Tally, begin_round, is_full, is_open

IN_BLANKET = 1  # a bit of a complemented key


@inline
def _occurrences_of(s: Search, frame: int, member: int) -> I32:
    bucket = layout.buckets(s, frame) + 2 * member
    return s.arena[s.arena[bucket] : s.arena[bucket + 1]]


@inline
def _next_record(s: Search, occurrences: I32, at: int) -> int:
    record = layout.record(s, occurrences[at])
    while at < len(occurrences) and layout.record(s, occurrences[at]) == record:
        at += OCCURRENCE
    return at


@inline
def _weight_of(s: Search, occurrences: I32) -> int:
    weight = at = 0
    while at < len(occurrences):
        weight += layout.records(s, occurrences[at])
        at = _next_record(s, occurrences, at)
    return weight


@kernel
def _play(s: Search, o: Outline, child: int, table: I32, tests: int, state: int) -> bool:
    """Note what the state's record allows: in the blanket if there is a `table` of members, and else anywhere."""
    free, record = top(s), layout.record(s, state)
    near = Search(s.arena[: o.tally.floor[0]], s.registers, s.code, s.scratch, s.options, s.required, s.block, s.totals)
    if not room(near, matcher_words(s, o.code, record)):
        return False
    matcher = open_matcher(near, o.code, record)
    is_matched = match(near, matcher, True) == 1
    close_matcher(near, matcher)
    if not is_matched:
        return False
    if len(table):
        note_blanket(s, with_lists(o, matcher.lists), child, table, tests, record)
    else:
        begin_round(s, tests, layout.records(s, state))
        note_insertions(s, with_lists(o, matcher.lists), tests, record)
    set_top(s, free)
    return not (is_full(s, o.tally) or frames.stopping(s))


@inline
def _list_passed(s: Search, o: Outline, child: int, weight: int, in_blanket: bool) -> bool:
    """Add the insertions that have passed their test to the members."""
    set_top(s, frames.member_at(s, child, frames.width(s, child)))
    for at in range(o.tally.floor[0], o.tally.end, INSERTION):
        if tally.has_passed(s, at):
            set_top(s, top(s) + frames.MEMBER)
            if is_full(s, o.tally):
                return False
            site = tally.gap(s, at) * len(o.code) + tally.adopted(s, at)
            insertion = site * s.registers[frames.LABELS] + ~tally.label(s, at)
            add_member(s, child, ~(insertion << 1 | in_blanket), weight if in_blanket else tally.count(s, at))
    return True


@inline
def _list_blanket(s: Search, o: Outline, child: int, tests: int, occurrences: I32, weight: int, is_whole: bool) -> bool:
    """The sides that members fall on do not add up over pages, so only a whole class has nodes inside an edge."""
    table, at = take_table(s, child), 0
    if len(table) == 0 or is_full(s, o.tally):
        return False
    if s.options[layout.INDUCED] or not is_whole:
        skip_inside(s, o.code, tests)
    while at < len(occurrences) and open_tests(s, o.code, tests):
        if not _play(s, o, child, table, tests, occurrences[at]):
            return False
        at = _next_record(s, occurrences, at)
    return _list_passed(s, o, child, weight, True)


@inline
def _list_anywhere(
    s: Search, o: Outline, child: int, test: int, occurrences: I32, weight: int, need: int, enough: int
) -> bool:
    """List the insertions that `need` of these records allow, or just one that has `enough`."""
    at, o.tally.floor[0] = 0, o.tally.end
    clear(s.arena, test, TEST)
    tally.set_slack(s, test, weight - need)
    while at < len(occurrences) and is_open(s, test) and tally.best(s, test) < enough:
        if not _play(s, o, child, s.arena[:0], test, occurrences[at]):
            return False
        at = _next_record(s, occurrences, at)
    tally.set_played(s, test, weight)
    return _list_passed(s, o, child, weight, False)


@inline
def _enough(s: Search, count: int) -> int:
    """The count of a super-pattern that keeps a pattern with this count from being reported."""
    return count if s.registers[frames.ONLY] == frames.CLOSED else int(s.registers[frames.MIN_COUNT])


@inline
def _members_with(s: Search, child: int, least: int) -> int:
    number = 0
    for member in range(frames.width(s, child)):
        number += count_of(s, child, member) >= least
    return number


@inline
def list_skipped(s: Search, frame: int, member: int, child: int) -> bool:
    """Whether the child could be given one member, of its blanket, with no need for its states."""
    if s.registers[frames.ONLY] == frames.ALL or s.registers[frames.PROJECTED]:
        return False
    occurrences, count = _occurrences_of(s, frame, member), count_of(s, frame, member)
    if s.registers[frames.PARTIAL] and _weight_of(s, occurrences) < count:
        return False
    if not (always_skips(s, frame, member, occurrences) and take_members(s, child, 1)):
        return False
    add_member(s, child, ~IN_BLANKET, count)
    return True


@kernel
def count_backward(s: Search, frame: int, member: int, child: int) -> bool:
    """Add insertions to the child's members, which must end the arena."""
    code, occurrences = frames.code(s, child), _occurrences_of(s, frame, member)
    weight, enough = _weight_of(s, occurrences), _enough(s, count_of(s, frame, member))
    is_whole = weight == count_of(s, frame, member)
    outline_words, test_words = OUTLINE * (len(code) // NODE + 1), TEST * tests_of(code)
    if not room(s, 1 + outline_words + test_words):
        return False
    tests = len(s.arena) - outline_words - test_words
    clear(s.arena, tests, test_words)
    s.arena[tests - 1] = tests - 1
    counts = Tally(s.scratch[s.registers[frames.LABELS] :], s.arena[tests - 1 :], tests - 1)
    o = outline_of(code, s.arena[tests + test_words :], counts)
    branches = not is_whole or _members_with(s, child, s.registers[frames.MIN_COUNT]) > 1  # else the test can wait
    if branches and not _list_blanket(s, o, child, tests, occurrences, weight, is_whole):
        return False
    if s.registers[frames.DEFERS] or _members_with(s, child, enough):
        return True
    need = weight if s.registers[frames.ONLY] == frames.CLOSED else enough if is_whole else 1
    return _list_anywhere(s, o, child, tests, occurrences, weight, need, enough)


@kernel
def judge(s: Search, child: int, count: int) -> bool:
    """Whether the child's prefix is closed, or maximal. Only the members that are worth searching remain."""
    is_beaten, is_barren, kept = _members_with(s, child, _enough(s, count)) > 0, False, 0
    for member in range(frames.width(s, child)):
        key, records = key_of(s, child, member), count_of(s, child, member)
        frames.set_member(s, child, kept, key, records)
        kept += key >= 0
        is_barren |= key < 0 and ~key & IN_BLANKET != 0 and records == count
    if is_barren:
        kept = 0
    frames.keep_members(s, child, kept, kept)
    return not is_beaten
