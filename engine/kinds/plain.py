"""Kinds written in plain Python and NumPy. They say how one record extends a pattern; all else is done for them."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NoReturn

import numpy as np

from vatmine.kinds.lists import Code, ListKind
from vatmine.storage.matcher import Match
from vatmine.vat import frames as f
from vatmine.vat.bulk.family import match
from vatmine.vat.bulk.family.batches import Patterns, block_of
from vatmine.vat.jit import I32, I64, Kernel
from vatmine.vat.patterns import Codes, codes_of
from vatmine.vat.records import NO_WORDS, Records
from vatmine.vat.search.blocks import Block
from vatmine.vat.search.classes import Class, class_of, members_of
from vatmine.vat.search.workspace import Goal, Workspace


class PlainKind(ListKind):
    """A search starts from each label as a key, and every pattern must be reached by exactly one chain of keys."""

    @abstractmethod
    def keys(self, code: Code, entry: I32) -> Iterable[int]:
        """For a record that contains the pattern, the keys of the extensions that it contains too."""

    @abstractmethod
    def holds(self, code: Code, entry: I32) -> bool:
        """Whether the record contains the pattern."""

    def entry(self, record: Records) -> np.ndarray:
        """The integers that stand for one record."""
        return record.labels

    def workspace(self, goal: Goal, arena_words: int) -> Workspace:
        return PlainWorkspace(self, goal)

    def search_limit(self, arena_words: int) -> int:
        return -1

    def kernels_of_search(self) -> list[Kernel[..., Any]]:
        return []

    def matching_kernel(self) -> Match:
        return self._match_plainly

    def _match_plainly(self, s: f.Search, scan: match.Scan, codes: Codes, first: int) -> int:
        entries = [np.asarray(self.entry(scan.records.take(np.array([i]))), np.int32) for i in range(len(scan.entries))]
        figures, listed = scan.figures.reshape(codes.number, -1), 0
        for i in range(first, codes.number):
            if s.registers[f.STOP] or 0 < len(scan.found) < listed + len(entries):
                return i
            code = tuple(codes.at(i).tolist())
            held = np.flatnonzero([self.holds(code, entry) for entry in entries])
            figures[i, : match.CLASSES] += len(held)
            if len(scan.classes):
                np.add.at(figures[i], match.CLASSES + scan.classes[held], 1)
            if len(scan.found):
                scan.found[listed : listed + len(held)] = held
                listed += len(held)
        return codes.number

    def driver(self) -> NoReturn:
        raise TypeError("a plain kind has no kernels")

    def contains(self) -> NoReturn:
        raise TypeError("a plain kind has no kernels")


def _entries(page: I32) -> Iterator[I32]:
    at = 0
    while at < len(page):
        yield page[at : at + page[at + f.SPAN]]
        at += int(page[at + f.SPAN])


class PlainWorkspace(Workspace):
    """The page-at-a-time calls, in Python. A class's pages are the records that contain its prefix."""

    def __init__(self, kind: PlainKind, goal: Goal) -> None:
        self._kind, self.goal = kind, goal
        self.registers = np.zeros(f.REGISTERS, np.int64)
        self.search = f.Search(NO_WORDS, self.registers, *[NO_WORDS] * 6)  # type: ignore[arg-type]

    def enter(self, records: Records, merge: bool = True) -> Iterator[I32]:
        entries = (self._kind.entry(records.take(np.array([i]))) for i in range(records.number))
        parts = [part for entry in entries for part in ([f.ENTRY + len(entry), 1], entry)]
        yield np.concatenate([NO_WORDS, *parts], dtype=np.int32, casting="unsafe")

    def _members(self, cls: Class, first: int, last: int) -> Iterator[tuple[int, Code, int]]:
        prefix, (floor, tie_size) = tuple(cls.code.tolist()), self.goal.cut
        for member, key, count in zip(
            range(first, last), cls.keys[first:].tolist(), cls.counts[first:].tolist(), strict=False
        ):
            self.heed_stop()
            code = self._kind.grow(prefix, key) if count >= self.min_count else None
            if code is not None and (count > floor or self._kind.size(code) <= tie_size):
                yield member, code, count

    def _holders(self, code: Code, page: I32) -> Iterator[I32]:
        for entry in _entries(page):
            self.heed_stop()
            if self._kind.holds(code, entry[f.ENTRY :]):
                yield entry

    def count(self, cls: Class, first: int, last: int, page: I32) -> Iterator[tuple[I32, int]]:
        for member, code, _ in self._members(cls, first, last):
            counts: Counter[int] = Counter()
            if self._kind.size(code) < self.goal.max_size:
                for entry in self._holders(code, page):
                    counts.update(set(map(int, self._kind.keys(code, entry[f.ENTRY :]))))
            members = members_of(np.array(list(counts)), np.array(list(counts.values())))
            members[f.SPARE :: f.MEMBER] = member
            yield members, len(page)

    def project(self, cls: Class, children: Sequence[Class], page: I32) -> Iterator[tuple[int, I64, I32]]:
        for i, child in enumerate(children):
            part = np.concatenate([NO_WORDS, *self._holders(tuple(child.code.tolist()), page)])
            yield i, np.array([len(part)], np.int64), part

    def choose(
        self, cls: Class, first: int, last: int, sums: I32, starts: I64, job: int = 0
    ) -> tuple[list[Class], list[Block]]:
        goal, children, reported = self.goal, [], []
        for member, code, count in self._members(cls, first, last):
            size, members = self._kind.size(code), sums[starts[member] * f.MEMBER : starts[member + 1] * f.MEMBER]
            if len(members):
                children.append(class_of(member, np.array(code), size, members))
            if goal.min_size <= size <= goal.max_size and set(goal.required.tolist()) <= set(code):
                reported.append((code, size, count))
        sizes, counts = (np.array([each[column] for each in reported], np.int64) for column in (1, 2))
        return children, [block_of(Patterns(codes_of(code for code, _, _ in reported), sizes, counts))]

    def root(self, label_counts: I64, records: int) -> tuple[list[Class], list[Block]]:
        members = members_of(np.arange(len(label_counts)), label_counts)
        return [class_of(0, NO_WORDS, 0, members)] if len(members) else [], []
