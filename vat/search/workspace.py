"""One thread's arena, and the calls that run a kind's driver in it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from vatmine.errors import BudgetError, Stopped
from vatmine.vat import driver as jobs
from vatmine.vat import frames as f
from vatmine.vat.emit import ENTRY_BYTES, GRID, OVERFLOW, SLACK
from vatmine.vat.jit import F64, I32, I64
from vatmine.vat.records import NO_TIMES, NO_WORDS, Records
from vatmine.vat.search import summing
from vatmine.vat.search.blocks import Block
from vatmine.vat.search.classes import Class, class_of, members_of, split_classes
from vatmine.vat.search.pages import cut_near, merge_equal
from vatmine.vat.search.sieve import LabelWords, range_that_fits, sieve_for
from vatmine.vat.search.summing import Bar, Summing
from vatmine.vat.search.sums import Sums

UNBOUNDED = (1 << 31) - 1
BLOCK_BYTES = 1 << 19
TOO_MANY = "the frequent labels are too many; raise --memory or the threshold"
TOO_LARGE = "one record needs more room than a thread has; raise --memory, or lower --threads"


@dataclass
class Goal:
    """What a search reports. Only `cut` and `bar` change while it runs, as the best patterns come in."""

    labels: int
    min_count: int = 1
    min_size: int = 1
    max_size: int = UNBOUNDED
    only: int = f.ALL
    defers: bool = False  # whether some patterns that are not maximal may be reported with those that are
    required: I32 = field(default_factory=lambda: NO_WORDS)
    anchors: tuple[int, int] = (-1, -1)  # required labels that are in the first and the last event; -1 for none
    storing: bool = True
    cut: tuple[int, int] = (0, UNBOUNDED)  # a floor on counts, and the largest size wanted at exactly that count
    rising: bool = False  # whether `cut` is to rise
    level_wise: bool = False
    quantum: int = 1 << 62  # the most members that one call searches
    sums: Summing | None = None  # what is added up beside counts
    bar: Bar = field(default_factory=Bar)  # for the measure of those

    @property
    def floor(self) -> int:
        """No member with a lower count is searched."""
        return max(self.min_count, self.cut[0])


class PausedFrame(NamedTuple):
    """A frame of a paused search."""

    at: int
    origin: int
    first: int
    last: int


class Portion(NamedTuple):
    """The members up to `last` of a class fit an arena, once `cut` has left of each page only what they need."""

    last: int
    cut: Callable[[I32], I32] | None = None


class Scannable(NamedTuple):
    """The pages of a class. `scan` calls its argument on each free thread, with its workspace and some of the pages."""

    words: int
    memory: int  # bytes for what the scan adds up
    scan: "Callable[[Callable[[Workspace, Iterator[I32]], None]], None]"


class Workspace:
    label_words: LabelWords | None = None  # if the kind gives them, a wide root class is searched in portions

    def __init__(self, driver: jobs.Driver, goal: Goal, options: I64, scratch_words: int, arena_words: int) -> None:
        self.driver, self.goal = driver, goal
        self.arena = np.empty(arena_words, np.int32)
        self.registers = goal.sums.registers() if goal.sums else np.zeros(f.REGISTERS, np.int64)
        totals = np.zeros(OVERFLOW + 8 * (SLACK + 1), np.int64)
        scratch = np.zeros(scratch_words, np.int32)
        block = np.empty(0, np.uint8)
        self.search = f.Search(self.arena, self.registers, NO_WORDS, scratch, options, goal.required, block, totals)
        self.begun: object = None  # what the caller of `begin` calls the bottom frame, until the arena has another use
        self._fit_code(f.CODE_SLACK)
        self._set_goal(partial=False)

    def pause(self, stop: bool = False) -> None:
        """From any thread: make the running kernel return soon. After `stop`, every later one does too."""
        self.registers[f.STOP] |= stop
        self.registers[f.PAUSE] = 1

    def _fit_code(self, length: int) -> None:
        if length > len(self.search.code):
            code = np.zeros(2 * length, np.int32)
            code[: len(self.search.code)] = self.search.code
            block = np.empty(BLOCK_BYTES + 5 * len(code) + ENTRY_BYTES * (SLACK + 1), np.uint8)
            block[: self.registers[f.WRITTEN]] = self.search.block[: self.registers[f.WRITTEN]]
            self.search = self.search._replace(code=code, block=block)

    @property
    def min_count(self) -> int:
        """The floor skips members but hides none where a pattern is to be maximal among all frequent ones, or where a
        class is to be found again as it was."""
        return self.goal.min_count if self.goal.only == f.MAXIMAL or self.goal.level_wise else self.goal.floor

    def _set_goal(self, partial: bool, projected: int = 0, adding: bool = False) -> None:
        goal, registers = self.goal, self.registers
        floor, registers[f.TIE_SIZE] = goal.cut if goal.cut[0] >= goal.min_count else (goal.min_count, UNBOUNDED)
        min_count = self.min_count
        registers[f.LABELS], registers[f.MIN_COUNT], registers[f.FLOOR] = goal.labels, min_count, floor
        registers[f.LEAST], registers[f.PARTIAL] = 1 if partial else min_count, partial
        registers[f.PROJECTED], registers[f.RETRACING], registers[f.LISTING] = projected, 0, 0
        registers[f.MIN_SIZE], registers[f.MAX_SIZE] = max(1, goal.min_size), goal.max_size
        registers[f.ONLY], registers[f.STORING], registers[f.STEPS] = goal.only, goal.storing, goal.quantum
        registers[f.DEFERS] = goal.defers
        if goal.sums:
            registers[summing.ADDING] = adding
            summing.set_bar(registers, goal.bar)

    def heed_stop(self) -> None:
        if self.registers[f.STOP]:
            raise Stopped("stopped")

    def _run(self, job: int, words: I32 = NO_WORDS, numbers: I64 = NO_TIMES) -> int:
        self.registers[f.PAUSE] = 0
        self.heed_stop()
        status = self.driver.run(self.search, job, words, numbers)
        if status == jobs.LONG_CODE:
            self._fit_code(int(self.registers[f.NEEDED]))
        return jobs.PAUSED if status == jobs.LONG_CODE or (status == jobs.FULL and self.registers[f.STOP]) else status

    def take_block(self) -> Block:
        """What has been reported since the last call."""
        registers, totals = self.registers, self.search.totals
        cells = np.flatnonzero(totals[:OVERFLOW:2])
        grid = np.column_stack([cells // GRID, cells % GRID, totals[2 * cells], totals[2 * cells + 1]])
        others = totals[OVERFLOW : OVERFLOW + 4 * registers[f.OVERFLOWED]].reshape(-1, 4)
        block = Block(self.search.block[: registers[f.WRITTEN]].tobytes(), np.concatenate([grid, others]))
        totals[:OVERFLOW] = registers[f.WRITTEN] = registers[f.SHARED] = registers[f.OVERFLOWED] = 0
        return block

    def enter(self, records: Records, merge: bool = True, summands: I32 = NO_WORDS) -> Iterator[I32]:
        """The root class's pages for these records. Each is a view of the arena, good until the next is asked for."""
        done, search = 0, self.search._replace(code=summands.ravel()) if self.goal.sums else self.search
        while done < records.number:
            self.registers[f.TOP], self.begun = 0, None
            first, done = done, self.driver.enter(search, records, done)
            self.heed_stop()
            if done == first:
                raise BudgetError(TOO_LARGE)
            end = int(self.registers[f.TOP])
            yield self.arena[: merge_equal(self.arena, 0, end, done - first) if merge else end]

    def _load(self, cls: Class, first: int, last: int, pages: Iterable[np.ndarray]) -> bool:
        """Make the class the only frame, with these pages for its body."""
        arena, code, members = self.arena, cls.code, cls.members
        self.begun = None
        body = end = f.HEADER + len(members)
        if body > len(arena) // 2:
            raise BudgetError(
                f"{len(members) // f.MEMBER:,} frequent labels are too many; raise --memory or the threshold"
            )
        for page in pages:
            if end + len(page) > len(arena):
                return False
            arena[end : end + len(page)] = page
            end += len(page)
        self._fit_code(len(code) + f.CODE_SLACK)
        self.search.code[: len(code)] = code
        arena[: f.HEADER] = 0
        arena[f.ORIGIN : f.WIDTH + 1] = cls.words[: f.DESCRIBED]
        arena[f.HEADER : body] = members
        arena[[f.PARENT, f.MEMBERS, f.NEXT, f.LAST]] = f.NONE, f.HEADER, first, last
        arena[[f.BODY, f.END, f.ABOVE]] = body, end, end
        self.registers[[f.FRAME, f.TOP, f.SHARED]] = 0, end, 0
        return True

    def _start(self) -> bool:
        while (status := self._run(jobs.START)) == jobs.PAUSED:
            pass
        return status == jobs.DONE

    def _give(self, totals: I64 | None) -> bool:
        """End the frame with the sums of its members from NEXT on, as the driver would. False if they do not fit."""
        if totals is None:
            return True
        at, words = int(self.arena[f.ABOVE]), totals.ravel().view(np.int32)
        if (end := at + len(words) + 1) > len(self.arena):
            return False
        self.arena[at : end - 1], self.arena[end - 1] = words, at - 2 * totals.shape[1] * int(self.arena[f.NEXT])
        self.arena[f.ABOVE] = self.registers[f.TOP] = end
        return True

    def _results(self) -> I32:
        return self.arena[self.arena[f.ABOVE] : self.registers[f.RESULT]]

    @staticmethod
    def _halves(page: I32) -> list[I32]:
        middle = cut_near(page, len(page) // 2)
        if middle == len(page):
            raise BudgetError(TOO_LARGE)
        return [page[:middle], page[middle:]]

    def portion(self, cls: Class, first: int, last: int, words: int, records: int, limit: int) -> Portion | None:
        """Which of these members to search in the arena; None to expand them. A class of `limit` words always fits."""
        if words <= limit:
            return Portion(last)
        if not self.label_words or len(cls.code):
            return None
        if (end := range_that_fits(cls, first, last, words, records, limit)) is None:
            return None
        tail = int(self.registers[f.TAIL])
        return Portion(end, sieve_for(cls.keys[first:end], self.goal.labels, self.label_words, tail))

    def count_whole(self, cls: Class, first: int, last: int, least: int, pages: Scannable) -> Sums | None:
        """The sums for the first of these members, if the kind has a quicker way than `count` for each page."""
        return None

    def project_all(
        self, cls: Class, children: Sequence[Class], pages: Iterable[I32]
    ) -> Iterator[tuple[int, I64, I32]]:
        """`project` for each page that this thread gets in a scan."""
        for page in pages:
            yield from self.project(cls, children, page)

    def add_up(self, cls: Class, first: int, last: int, page: I32, totals: I64) -> None:
        """Add these members' sums in one page to their rows of `totals`."""
        self._set_goal(partial=True, adding=True)
        if self._load(cls, first, last, [page]) and self._start():
            end = int(self.arena[f.ABOVE]) - 1
            totals += self.arena[end - 2 * totals.size : end].view(np.int64).reshape(totals.shape)
        else:
            for half in self._halves(page):
                self.add_up(cls, first, last, half, totals)

    def count(
        self, cls: Class, first: int, last: int, page: I32, totals: I64 | None = None
    ) -> Iterator[tuple[I32, int]]:
        """Members' extensions, as `Sums.add` takes them and as views of the arena, and the words that they are of.

        In a run with sums, `totals` has those of the members from `first` on, in all the pages.
        """
        self._set_goal(partial=True)
        if self._load(cls, first, last, [page]) and self._start() and self._give(totals):
            while True:
                status = self._run(jobs.COUNT_PAGE)
                if status == jobs.FULL and self.arena[f.NEXT] == first:
                    break
                totals = None if totals is None else totals[self.arena[f.NEXT] - first :]
                first = int(self.arena[f.NEXT])
                yield self._results(), len(page)
                if status == jobs.DONE:
                    return
        for half in self._halves(page):
            yield from self.count(cls, first, last, half, totals)

    def project(self, cls: Class, children: Sequence[Class], page: I32) -> Iterator[tuple[int, I64, I32]]:
        """The children's parts of this page: the first child served, the size of each part, and the parts."""
        self._set_goal(partial=True, projected=len(children))
        done = 0
        if self._load(cls, children[0].origin, children[-1].origin + 1, [page]):
            words = np.concatenate([child.words for child in children])
            self._fit_code(len(cls.code) + max(len(child.words) for child in children) + f.CODE_SLACK)
            cursor = np.zeros(2 + len(children), np.int64)
            status = jobs.PAUSED if self._start() else jobs.FULL
            while status != jobs.FULL or cursor[1] > done:
                done = int(cursor[1])
                status = self._run(jobs.PROJECT_PAGE, words, cursor)
                yield done, cursor[2 + done : 2 + cursor[1]], self._results()
                if status == jobs.DONE:
                    return
        for half in self._halves(page):
            for first, sizes, parts in self.project(cls, children[done:], half):
                yield done + first, sizes, parts

    def choose(
        self, cls: Class, first: int, last: int, sums: I32, starts: I64, totals: I64 | None, job: int = jobs.CHOOSE
    ) -> tuple[list[Class], list[Block]]:
        """Judge members by their frequent extensions: the classes left to search, and the patterns reported."""
        self._set_goal(partial=False)
        self._load(cls, first, last, [])
        if not self._give(totals):
            raise BudgetError(TOO_MANY)
        children: list[Class] = []
        blocks = []
        while True:
            status = self._run(job, sums, starts)
            if status == jobs.FULL and self.arena[f.NEXT] == first:
                raise BudgetError(TOO_MANY)
            first = int(self.arena[f.NEXT])
            children += split_classes(self._results())
            blocks.append(self.take_block())
            if status == jobs.DONE:
                return children, blocks

    def root(self, label_counts: I64, records: int, totals: I64 | None = None) -> tuple[list[Class], list[Block]]:
        """The class of the empty pattern, whose members are all the labels, unless it has nothing to search."""
        labels = np.arange(len(label_counts))
        if totals is not None:
            self.registers[summing.CURRENT :] = totals
        nothing = class_of(0, NO_WORDS, 0, members_of(np.zeros(1), np.array([records])))
        members = members_of(labels, label_counts)
        return self.choose(nothing, 0, 1, members, np.array([0, len(labels)], np.int64), None, jobs.CHOOSE_ROOT)

    def begin(self, cls: Class, first: int, last: int, pages: Iterable[np.ndarray], merge: bool) -> bool:
        """Get ready to search these members depth first. False if they do not fit."""
        self._set_goal(partial=False, adding=True)
        if not self._load(cls, first, last, pages):
            return False
        if merge:
            body, end = self.arena[[f.BODY, f.END]].tolist()
            self.registers[f.TOP] = self.arena[f.END] = merge_equal(self.arena, body, end, (end - body) // 4)
        return self._start()

    def advance(self) -> bool:
        """Search for a quantum. False if the arena has no room for what remains of the top frame."""
        self._set_goal(partial=False, adding=True)
        return self._run(jobs.SEARCH) != jobs.FULL

    def thin(self, figures: F64) -> list[Block] | None:
        """Search a sample of what was begun. Gives what has a weight of 1; None if the arena or figures are full."""
        blocks, status = list[Block](), jobs.PAUSED
        while status == jobs.PAUSED:
            self._set_goal(partial=False, adding=True)
            self.registers[f.STORING] = not any(block.data for block in blocks)
            status = self._run(jobs.THIN, numbers=figures.view(np.int64))
            blocks.append(self.take_block())
        return blocks if status == jobs.DONE else None

    def return_to_bottom(self, first: int, last: int) -> None:
        """Leave all frames but the one that was begun, and go on with these of its members."""
        self.registers[f.FRAME], self.arena[f.NEXT], self.arena[f.LAST] = 0, first, last

    def deepen(self, trail: I32, marks: I64) -> int:
        """Follow a trail for a quantum. Returns the driver's status."""
        self._set_goal(partial=False, adding=True)
        return self._run(jobs.DEEPEN, trail, marks)

    def stack(self) -> list[PausedFrame]:
        paused, frame = [], int(self.registers[f.FRAME])
        while frame != f.NONE:
            header = self.arena[frame : frame + f.HEADER].tolist()
            paused.append(PausedFrame(frame, header[f.ORIGIN], header[f.NEXT], header[f.LAST]))
            frame = header[f.PARENT]
        return paused[::-1]

    def describe(self, paused: PausedFrame) -> Class:
        header = self.arena[paused.at : paused.at + f.HEADER]
        members = self.arena[header[f.MEMBERS] :][: header[f.WIDTH] * f.MEMBER]
        return Class(np.concatenate([header[f.ORIGIN : f.WIDTH + 1], self.search.code[: header[f.LENGTH]], members]))

    def give_up(self, paused: PausedFrame, first: int) -> None:
        """Leave the frame's members from `first` on to someone else."""
        self.arena[paused.at + f.LAST] = first
