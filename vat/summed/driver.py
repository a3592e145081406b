"""The driver of a run with sums: the one search loop, around a kind's seven hooks and an eighth, `add_up`.

Only a pattern's own sums are needed to report it and to bound all that extends it. So `count` stays as it is. Once a
frame is indexed, `add_up` fills a **table** above it with a row of sums for each member that is to be searched. One
that cannot reach the bar is then skipped. For a class that does not fit, a first scan adds up its pages' tables.

What the seven hooks must do besides, which costs a search without sums nothing as TAIL is then 0:

- Read an entry up to `frames.entry_end`. Its summands follow; `enter` does not write them.
- End each entry that `project` writes with the summands of its source (`frames.take_summands`).
- Let one record stand for another only if they have `frames.same_summands`.
- Keep every record that holds a member, even if it holds no extension of that member.

A `project` that reports patterns by itself puts each one's sums in `current(s)` and calls `report` in place of `emit`.
It may skip what is not `promising`, or has a count below FLOOR. An entry in a block takes `column_bytes(s)` more, so
ask `block_full` for room as if the code were that much longer. Folded labels share their entry's sums, and
none may be folded under a MEASURE. The root's `choose` has the sums of all records as the current ones.

A kind that `has_value` fills VALUE and VALUE_BOUND of each row in `add_up`. They too must add up across pages.
"""

from vatmine.vat import frames
from vatmine.vat.driver import Driver, Hooks, specialise
from vatmine.vat.emit import emit, put_varint
from vatmine.vat.frames import NONE, Search, count_of, take, top
from vatmine.vat.jit import I64, Kernel, inline, kernel
from vatmine.vat.jit.ops import as_i64, clear, copy
from vatmine.vat.records import Records
from vatmine.vat.search import summing
from vatmine.vat.search.summing import CURRENT, FIRST_ABOVE, FIRST_CLASS, FIRST_LIMB, MEASURE, UNRANKED, WIDTH
from vatmine.vat.summed.measures import bound, float_at, score

AddUp = Kernel[[Search, int, I64], bool]
"""(s, frame, table), after `index`: for each member from NEXT to LAST, `add_record` to its `row_of` the table, once for
each record that holds it. The table is all zero. It may use the arena from `top(s)` on, and returns False if that
is full."""


@inline
def row_of(s: Search, frame: int, table: I64, member: int) -> I64:
    return table[(member - frames.next_member(s, frame)) * s.registers[WIDTH] :]


@inline
def add_summands(s: Search, sums: I64, at: int, weight: int) -> None:
    """Add the summands that lie at this offset of the arena, for so many records."""
    first_class, first_limb = s.registers[FIRST_CLASS], s.registers[FIRST_LIMB]
    if first_class < first_limb:
        sums[first_class + s.arena[at]] += weight
        at += 1
    for i in range(first_limb, s.registers[WIDTH]):
        sums[i] += weight * s.arena[at + i - first_limb]


@inline
def add_record(s: Search, sums: I64, entry: int) -> None:
    """Add the records of an entry of the bottom frame's page."""
    add_summands(s, sums, frames.entry_end(s, entry), frames.weight(s, entry))


@inline
def current(s: Search) -> I64:
    """The sums that `report` and `promising` read. From `grow` on, they are the child's."""
    return s.registers[CURRENT:]


@inline
def column_bytes(s: Search) -> int:
    return int(10 * s.registers[FIRST_ABOVE])


@inline
def _reaches_bar(s: Search, points: float, count: int, size: int) -> bool:
    bar, tie_count = float_at(s.registers, summing.BAR), s.registers[summing.TIE_COUNT]
    if points != bar:
        return points > bar
    return bool(count > tie_count or (count == tie_count and size <= s.registers[summing.TIE_SIZE]))


@kernel
def promising(s: Search, size: int, count: int) -> bool:
    """Whether the pattern with the current sums, or any that extends it, may reach the bar."""
    if s.registers[FIRST_CLASS] and current(s)[summing.VALUE_BOUND] < s.registers[summing.LEAST_VALUE]:
        return False
    if s.registers[MEASURE] == UNRANKED:
        return True
    best, most = bound(s.registers, current(s), count, min(count, s.registers[frames.FLOOR]))
    return _reaches_bar(s, best, most, size)


@kernel
def report(s: Search, length: int, size: int, folded: int, count: int) -> None:
    """As `emit`, with the current sums as further columns, unless the pattern is under the bar."""
    sums, before = current(s), s.registers[frames.WRITTEN]
    is_judged = s.registers[MEASURE] != UNRANKED and not s.registers[summing.REPORTS_ALL]
    if is_judged and not _reaches_bar(s, score(s.registers, sums, count), count, size):
        return
    if s.registers[FIRST_CLASS] and sums[summing.VALUE] < s.registers[summing.LEAST_VALUE]:
        return
    emit(s, length, size, folded, count)
    at = s.registers[frames.WRITTEN]
    if at > before:
        for i in range(min(summing.VALUE, s.registers[FIRST_CLASS]), s.registers[FIRST_ABOVE]):
            is_count = s.registers[FIRST_CLASS] <= i < s.registers[FIRST_LIMB]
            at = put_varint(s.block, at, sums[i] if is_count else sums[i] << 1 ^ sums[i] >> 63)
        s.registers[frames.WRITTEN] = at


def specialise_summed(hooks: Hooks, add_up: AddUp) -> Driver:
    """Keep it in a module's global, as for `specialise`.

    A frame ends with its table, and then the offset at which a row for its member 0 would be.
    """
    own_enter, own_index, own_grow = hooks.enter, hooks.index, hooks.grow

    @inline
    def enter(s: Search, records: Records, i: int) -> bool:
        """While records are entered, `code` holds their summands."""
        start, tail = top(s), s.registers[frames.TAIL]
        if not own_enter(s, records, i):
            return False
        at = take(s, tail * (top(s) > start))
        if at != NONE:
            copy(s.arena, at, s.code, i * tail, top(s) - at)
        return at != NONE

    @kernel
    def index(s: Search, frame: int) -> bool:
        if not own_index(s, frame):
            return False
        if not s.registers[summing.ADDING]:
            return True
        words = 2 * s.registers[WIDTH] * (frames.member_limit(s, frame) - frames.next_member(s, frame))
        table = take(s, words + 1)
        if table == NONE:
            return False
        clear(s.arena, table, words)
        s.arena[table + words] = table - 2 * s.registers[WIDTH] * frames.next_member(s, frame)
        return add_up(s, frame, as_i64(s.arena[table : table + words]))

    @inline
    def grow(s: Search, frame: int, member: int, child: int) -> bool:
        if not own_grow(s, frame, member, child):
            return False
        if s.registers[frames.PROJECTED]:
            return True
        row = s.arena[frames.above(s, frame) - 1] + 2 * s.registers[WIDTH] * member
        copy(s.registers, CURRENT, as_i64(s.arena[row:]), 0, s.registers[WIDTH])
        return promising(s, frames.size(s, child), count_of(s, frame, member))

    return specialise(hooks._replace(enter=enter, index=index, grow=grow), report)
