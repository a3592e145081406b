"""The one search loop, and the page-at-a-time jobs that share its steps. A kind supplies the steps as `Hooks`.

To search a member of `frame`, the driver opens `child` above it and calls, in turn: grow, select, count, choose,
project, index. For a class that does not fit, the same calls are spread over two scans of its pages: grow, select and
count on each page; grow and choose on the sums; select and project on each page again. A level-wise search makes the
calls in the arena too, but again at each level for the classes that lead to open ones, as `vatmine.vat.trails` tells.
So it skips members, and comes back to those of the bottom frame. A thinned search (`vatmine.vat.thinning`) skips most.

A hook reserves what it wants to keep with `take` or `set_top`. One that returns a bool returns False when the arena
is full, leaving `scratch` fit for the next call.
"""

from typing import NamedTuple

from vatmine.vat import frames, thinning, trails
from vatmine.vat.emit import SILENT, block_full, emit, rewind
from vatmine.vat.frames import DESCRIBED, NONE, Search, count_of, room, set_top, take, take_members, top
from vatmine.vat.jit import F64, I32, I64, Kernel, inline, kernel
from vatmine.vat.jit.ops import as_f64, clear, copy, peek, ticks
from vatmine.vat.records import Records


class Hooks(NamedTuple):
    enter: Kernel[[Search, Records, int], bool]
    """(s, records, i): take the words that follow the span and weight in record i's entry for the empty pattern.
    Taking none leaves the record out. Equal entries are then merged."""

    index: Kernel[[Search, int], bool]  # type: ignore[assignment]
    """(s, frame): build whatever speeds up the search of the members from NEXT to LAST."""

    grow: Kernel[[Search, int, int, int], bool]
    """(s, frame, member, child): append to the child's code and add to its SIZE, both of which start as the frame's.
    It may not look at a body. False here means that the member is to be skipped, as not canonical for instance."""

    select: Kernel[[Search, int, int, int], bool]
    """(s, frame, member, child): the work that `count` and `project` share, such as extending embeddings."""

    count: Kernel[[Search, int, int, int], bool]  # type: ignore[assignment]
    """(s, frame, member, child): list as the child's members each key that at least LEAST records have, once."""

    choose: Kernel[[Search, int, int], bool]
    """(s, child, count): given the keys with at least MIN_COUNT, in any order, drop and order the child's members and
    set ACTIVE, which starts as WIDTH. It may append to the code, and may look at the parent's members but at no body.
    Returns whether the child's prefix, which has this count, is reported. It also gets the root, whose PARENT is NONE,
    whose keys are the labels and whose count is the number of records."""

    project: Kernel[[Search, int, int, int, bool], bool]
    """(s, frame, member, child, as_page): set the child's BODY and END. With `as_page` the body must be a page.
    Without, the kind may instead emit all that lies below the child and set its LAST to 0. That is
    wasted, and slow, while RETRACING is set."""


@inline
def select_nothing(s: Search, frame: int, member: int, child: int) -> bool:
    """The `select` of a kind whose `count` and `project` share no work."""
    return True


class Driver(NamedTuple):
    enter: Kernel[[Search, Records, int], int]
    run: Kernel[[Search, int, I32, I64], int]


START, SEARCH, COUNT_PAGE, CHOOSE, CHOOSE_ROOT, PROJECT_PAGE, DEEPEN, THIN = range(8)
DONE, PAUSED, FULL, LONG_CODE, TRAIL_FULL = range(5)

_set_extends = frames.set_spare


@inline
def _open(s: Search, frame: int, member: int, at: int) -> int:
    set_top(s, at)
    child = take(s, frames.HEADER)
    if child != NONE:
        clear(s.arena, child, frames.HEADER)
        frames.set_parent(s, child, frame)
        frames.set_origin(s, child, member)
        frames.set_length(s, child, frames.length(s, frame))
        frames.set_size(s, child, frames.size(s, frame))
        frames.set_folded(s, child, frames.folded(s, frame))
        rewind(s, frames.length(s, frame))
    return child


@inline
def _advance(s: Search, frame: int) -> None:
    frames.set_next_member(s, frame, frames.next_member(s, frame) + 1)


@inline
def ends_search(size: int, only: int, max_size: int) -> bool:
    """Whether the extensions of a pattern of this size matter neither for themselves nor for a verdict on it."""
    return size + (only == frames.ALL) > max_size


@inline
def _is_leaf(s: Search, child: int) -> bool:
    return ends_search(frames.size(s, child), s.registers[frames.ONLY], s.registers[frames.MAX_SIZE])


@inline
def _must_pause(s: Search, frame: int, members: int) -> int:
    length = frames.length(s, frame) + members + frames.CODE_SLACK
    if length > len(s.code):
        s.registers[frames.NEEDED] = length
        return LONG_CODE
    return PAUSED if block_full(s, length) else DONE


@inline
def _describe(s: Search, child: int) -> None:
    """Add the child's class to the results, which end where the child begins."""
    length, members = frames.length(s, child), frames.width(s, child) * frames.MEMBER
    source = frames.members(s, child)
    copy(s.arena, child, s.arena, child + frames.ORIGIN, DESCRIBED)
    copy(s.arena, child + DESCRIBED + length, s.arena, source, members)
    copy(s.arena, child + DESCRIBED, s.code, 0, length)
    s.registers[frames.RESULT] = child + DESCRIBED + length + members


@inline
def _load_members(s: Search, child: int, members: I32) -> bool:
    if not take_members(s, child, len(members) // frames.MEMBER):
        return False
    copy(s.arena, frames.members(s, child), members, 0, len(members))
    frames.set_width(s, child, len(members) // frames.MEMBER)
    return True


def specialise(hooks: Hooks, report: Kernel[[Search, int, int, int, int], None] = emit) -> Driver:
    """The driver for one kind. Keep it in a module's global, where the compiling process can find it."""
    enter, index, grow, select, count, choose, project = hooks

    @kernel
    def enter_records(s: Search, records: Records, first: int) -> int:
        """Add entries at the top of the arena; returns the first record that found no room."""
        for i in range(first, len(records.starts) - 1):
            entry = take(s, frames.ENTRY)
            if entry == NONE or not enter(s, records, i):
                set_top(s, top(s) if entry == NONE else entry)
                return i
            frames.open_entry(s, entry, top(s) - entry, 1)
            if top(s) == entry + frames.ENTRY:
                set_top(s, entry)
        return len(records.starts) - 1

    @inline
    def wanted(s: Search, frame: int, member: int, child: int) -> bool:
        """Grow the child, unless it ranks after the last of the best patterns, as all below it then do."""
        margin = count_of(s, frame, member) - s.registers[frames.FLOOR]
        if margin < 0 or not grow(s, frame, member, child):
            return False
        return bool(margin > 0 or frames.size(s, child) <= s.registers[frames.TIE_SIZE])

    @inline
    def list_members(s: Search, frame: int, member: int, child: int) -> int:
        """Count the child's extensions in the arena. DONE if it can then be settled."""
        if not (_is_leaf(s, child) or (select(s, frame, member, child) and count(s, frame, member, child))):
            return FULL
        return _must_pause(s, child, frames.width(s, child))

    @inline
    def settle(s: Search, child: int, records: int) -> None:
        frames.set_active(s, child, frames.width(s, child))
        if _is_leaf(s, child) or choose(s, child, records):
            report(s, frames.length(s, child), frames.size(s, child), frames.folded(s, child), records)
        if frames.size(s, child) >= s.registers[frames.MAX_SIZE]:
            frames.set_active(s, child, 0)
        frames.set_member_limit(s, child, frames.active(s, child))

    @kernel
    def search(s: Search) -> int:
        """Depth first from FRAME. On FULL, what remains of FRAME is left for the caller to hand on."""
        while True:
            frame = s.registers[frames.FRAME]
            member = frames.next_member(s, frame)
            if member >= frames.member_limit(s, frame):
                if frames.is_bottom(s, frame):
                    return DONE
                s.registers[frames.FRAME] = frames.parent(s, frame)
                continue
            s.registers[frames.STEPS] -= 1
            if s.registers[frames.STEPS] < 0 or peek(s.registers, frames.PAUSE):
                return PAUSED
            child = _open(s, frame, member, frames.above(s, frame))
            if child == NONE:
                return FULL
            if not wanted(s, frame, member, child):
                _advance(s, frame)
                continue
            status = list_members(s, frame, member, child)
            if status != DONE:
                return status
            settle(s, child, count_of(s, frame, member))
            _advance(s, frame)
            if frames.member_limit(s, child):
                s.registers[frames.FRAME] = child
                if not project(s, frame, member, child, False):
                    return FULL
                if frames.member_limit(s, child) and not index(s, child):
                    return FULL
                frames.set_above(s, child, top(s))

    @kernel
    def thin(s: Search, figures: F64) -> int:
        """Search the members that are drawn, a step at a time. On FULL, the figures are of no use."""
        if not thinning.row_of(s, figures)[thinning.WEIGHT]:
            thinning.meet(s, figures, 1.0)
        while thinning.draw(s, figures):
            frame, tallies, began = s.registers[frames.FRAME], s.registers[frames.OVERFLOWED], ticks()
            member = frames.next_member(s, frame)
            s.registers[frames.STEPS] = 1
            status = search(s)
            if status == FULL or frames.next_member(s, frame) == member:
                thinning.row_of(s, figures)[thinning.CHANCE] = 0  # so that it is drawn again
                return status
            if not thinning.weigh(s, figures, frame, tallies, 1 + ticks() - began):
                return FULL
        return DONE

    @inline
    def retrace(s: Search, frame: int, member: int, child: int, trail: I32, marks: I64) -> bool:
        """Enter the child, which `settle` has judged again. False if it cannot be searched here as it was found."""
        if not trails.is_next(s, child, trail, marks):
            return False
        s.registers[frames.RETRACING] = SILENT
        if not project(s, frame, member, child, False) or s.registers[frames.RETRACING] != SILENT:
            return False
        if frames.member_limit(s, child) and not index(s, child):
            return False
        frames.set_above(s, child, top(s))
        trails.step_into(s, child, trail, marks)
        return True

    @kernel
    def deepen(s: Search, trail: I32, marks: I64) -> int:
        """Search the members of a trail's open classes, and nothing below. FULL concerns the node that is next."""
        while True:
            member = trails.next_member(s, trail, marks)
            if member == NONE:
                return DONE
            s.registers[frames.STEPS] -= 1
            if s.registers[frames.STEPS] < 0 or peek(s.registers, frames.PAUSE):
                return PAUSED
            frame, is_new = s.registers[frames.FRAME], trails.is_open(marks)
            s.registers[frames.RETRACING] = 0 if is_new else SILENT
            child = _open(s, frame, member, frames.above(s, frame))
            if child == NONE:
                return FULL
            if not wanted(s, frame, member, child):
                if not is_new:
                    trails.pass_over(trail, marks)
                _advance(s, frame)
                continue
            status = list_members(s, frame, member, child)
            if status != DONE:
                return status
            if is_new and not trails.can_note(s, child, trail, marks):
                return TRAIL_FULL
            settle(s, child, count_of(s, frame, member))
            _advance(s, frame)
            if is_new and frames.member_limit(s, child):
                trails.note(s, child, trail, marks)
            if not is_new and not retrace(s, frame, member, child, trail, marks):
                return FULL

    @kernel
    def count_page(s: Search, frame: int) -> int:
        """The results are members, each with the number of the member that it extends in EXTENDS."""
        for member in range(frames.next_member(s, frame), frames.member_limit(s, frame)):
            child = _open(s, frame, member, s.registers[frames.RESULT])
            if child == NONE or peek(s.registers, frames.PAUSE):
                return FULL if child == NONE else PAUSED
            if wanted(s, frame, member, child) and not _is_leaf(s, child):
                if not (select(s, frame, member, child) and count(s, frame, member, child)):
                    return FULL
                for i in range(frames.width(s, child)):
                    _set_extends(s, child, i, member)
                s.registers[frames.RESULT] += frames.width(s, child) * frames.MEMBER
                copy(s.arena, child, s.arena, frames.members(s, child), s.registers[frames.RESULT] - child)
            _advance(s, frame)
        return DONE

    @kernel
    def choose_sums(s: Search, frame: int, sums: I32, starts: I64, root: bool) -> int:
        """Member m's frequent keys are the members in `sums` from `starts[m]` on. The results are classes."""
        for member in range(frames.next_member(s, frame), frames.member_limit(s, frame)):
            child = _open(s, frame, member, s.registers[frames.RESULT])
            if child == NONE:
                return FULL
            if root:
                frames.set_parent(s, child, NONE)
            if root or wanted(s, frame, member, child):
                status = _must_pause(s, child, starts[member + 1] - starts[member])
                if status != DONE:
                    return status
                frequent = sums[starts[member] * frames.MEMBER : starts[member + 1] * frames.MEMBER]
                if not _load_members(s, child, frequent):
                    return FULL
                if not room(s, frames.length(s, child) + frames.width(s, child)):
                    return FULL
                settle(s, child, count_of(s, frame, member))
                if frames.active(s, child):
                    _describe(s, child)
            _advance(s, frame)
        return DONE

    @kernel
    def project_page(s: Search, frame: int, classes: I32, cursor: I64) -> int:
        """`cursor` holds the offset and number of the next class, then the size of each class's result: its page."""
        while cursor[0] < len(classes):
            described = classes[cursor[0] :]
            member, length = described[0], described[frames.LENGTH - frames.ORIGIN]
            members = described[frames.WIDTH - frames.ORIGIN] * frames.MEMBER
            child = _open(s, frame, member, s.registers[frames.RESULT])
            if child == NONE or peek(s.registers, frames.PAUSE):
                return FULL if child == NONE else PAUSED
            grow(s, frame, member, child)
            if not select(s, frame, member, child):
                return FULL
            copy(s.arena, child + frames.ORIGIN, described, 0, DESCRIBED)
            copy(s.code, 0, described, DESCRIBED, length)
            if not _load_members(s, child, described[DESCRIBED + length : DESCRIBED + length + members]):
                return FULL
            frames.set_member_limit(s, child, frames.active(s, child))
            if not project(s, frame, member, child, True):
                return FULL
            size = frames.body_end(s, child) - frames.body(s, child)
            copy(s.arena, child, s.arena, frames.body(s, child), size)
            s.registers[frames.RESULT] += size
            cursor[2 + cursor[1]] = size
            cursor[0] += DESCRIBED + length + members
            cursor[1] += 1
        return DONE

    @kernel
    def run(s: Search, job: int, words: I32, numbers: I64) -> int:
        frame = s.registers[frames.FRAME]
        if job == START:
            if not index(s, frame):
                return FULL
            frames.set_above(s, frame, top(s))
            return DONE
        if job == SEARCH:
            return search(s)
        if job == DEEPEN:
            return deepen(s, words, numbers)
        if job == THIN:
            return thin(s, as_f64(numbers))
        s.registers[frames.RESULT] = frames.above(s, frame)
        if job == COUNT_PAGE:
            return count_page(s, frame)
        if job == PROJECT_PAGE:
            return project_page(s, frame, words, numbers)
        return choose_sums(s, frame, words, numbers, job == CHOOSE_ROOT)

    return Driver(enter_records, run)
