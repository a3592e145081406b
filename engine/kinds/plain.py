"""Kinds written in plain Python and NumPy. They say how one record extends a pattern; all else is done for them."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Iterable
from typing import Any, NoReturn

import numpy as np

from vatmine.kinds.lists import Code, ListKind
from vatmine.storage.matcher import Match
from vatmine.vat import frames as f
from vatmine.vat.bulk.family import match
from vatmine.vat.driver import Driver, Hooks, ends_search, specialise
from vatmine.vat.emit import put_entry
from vatmine.vat.jit import I32, Kernel
from vatmine.vat.patterns import Codes
from vatmine.vat.records import NO_WORDS, Records
from vatmine.vat.search.classes import members_of
from vatmine.vat.search.interpreter import interpreted

HAS_GROWN = f.OWN  # of a frame: its code has been noted, as a child's may overwrite any of it
_take = interpreted(f.take)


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

    def driver(self) -> Driver:
        own = _Hooks(self)
        hooks: list[Any] = [getattr(own, name) for name in Hooks._fields]
        return Driver(*map(interpreted, specialise(Hooks(*hooks))))

    def search_limit(self, arena_words: int) -> int:
        """Always a page at a time, as a code need not begin with its parent's."""
        return -1

    def kernels_of_search(self) -> list[Kernel[..., Any]]:
        return [put_entry, ends_search]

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

    def contains(self) -> NoReturn:
        raise TypeError("a plain kind is matched by `holds`")


def _put(s: f.Search, words: np.ndarray) -> int:
    """Where they now are in the arena; NONE if it is full."""
    at: int = _take(s, len(words))
    if at != f.NONE:
        s.arena[at : at + len(words)] = words
    return at


class _Hooks:
    """Those of one workspace. A class's pages are the entries of the records that contain its prefix."""

    def __init__(self, kind: PlainKind) -> None:
        self._kind = kind
        self._prefix: Code = ()  # of the frame
        self._code: Code = ()  # of the child
        self._holders: list[I32] = []  # the entries that contain that

    def enter(self, s: f.Search, records: Records, i: int) -> bool:
        return _put(s, np.asarray(self._kind.entry(records.take(np.array([i]))))) != f.NONE

    def index(self, s: f.Search, frame: int) -> bool:
        return True

    def grow(self, s: f.Search, frame: int, member: int, child: int) -> bool:
        if not s.arena[frame + HAS_GROWN]:
            self._prefix = tuple(s.code[: s.arena[frame + f.LENGTH]].tolist())
            s.arena[frame + HAS_GROWN] = True
        key = s.arena[s.arena[frame + f.MEMBERS] + member * f.MEMBER :][: f.COUNT].view(np.int64)[0]
        if (code := self._kind.grow(self._prefix, int(key))) is None:
            return False
        s.code[: len(code)] = self._code = code
        s.arena[child + f.LENGTH], s.arena[child + f.SIZE] = len(code), self._kind.size(code)
        s.registers[f.SHARED] = 0
        return True

    def select(self, s: f.Search, frame: int, member: int, child: int) -> bool:
        at, self._holders = int(s.arena[frame + f.BODY]), []
        while at < s.arena[frame + f.END] and not s.registers[f.STOP]:
            entry = s.arena[at : at + s.arena[at + f.SPAN]]
            if self._kind.holds(self._code, entry[f.ENTRY :]):
                self._holders.append(entry)
            at += len(entry)
        return not s.registers[f.STOP]

    def count(self, s: f.Search, frame: int, member: int, child: int) -> bool:
        counts: Counter[int] = Counter()
        for entry in self._holders:
            if s.registers[f.STOP]:
                return False
            keys = map(int, self._kind.keys(self._code, entry[f.ENTRY :]))
            counts.update(dict.fromkeys(keys, int(entry[f.WEIGHT])))
        at = _put(s, members_of(np.array(list(counts)), np.array(list(counts.values()))))
        s.arena[child + f.MEMBERS], s.arena[child + f.WIDTH] = at, len(counts)
        return at != f.NONE

    def choose(self, s: f.Search, child: int, records: int) -> bool:
        return True

    def project(self, s: f.Search, frame: int, member: int, child: int, as_page: bool) -> bool:
        at = _put(s, np.concatenate([NO_WORDS, *self._holders]))
        s.arena[child + f.BODY], s.arena[child + f.END] = at, s.registers[f.TOP]
        return at != f.NONE
