"""A class as it is kept outside an arena: all that is needed to search it, given its parent's pages."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from vatmine.vat.frames import ACTIVE, COUNT, DESCRIBED, FOLDED, LENGTH, MEMBER, ORIGIN, SIZE, WIDTH
from vatmine.vat.jit import I32, I64


@dataclass(frozen=True, eq=False, slots=True)
class Class:
    """The words are the frame's header from ORIGIN to WIDTH, then the prefix's code, then the members."""

    words: I32

    def _field(self, field: int) -> int:
        return self.words.item(field - ORIGIN)

    @property
    def origin(self) -> int:
        return self._field(ORIGIN)

    @property
    def size(self) -> int:
        return self._field(SIZE)

    @property
    def folded(self) -> int:
        return self._field(FOLDED)

    @property
    def active(self) -> int:
        return self._field(ACTIVE)

    @property
    def code(self) -> I32:
        return self.words[DESCRIBED : DESCRIBED + self._field(LENGTH)]

    def with_code(self, *parts: I32) -> "Class":
        words = np.concatenate([self.words[:DESCRIBED], *parts, self.members])
        words[LENGTH - ORIGIN] = sum(map(len, parts))
        return Class(words)

    @property
    def members(self) -> I32:
        return self.words[DESCRIBED + self._field(LENGTH) :]

    @property
    def counts(self) -> I32:
        return self.members[COUNT::MEMBER]

    @property
    def keys(self) -> I64:
        return self.members.reshape(-1, MEMBER)[:, :COUNT].copy().view(np.int64).ravel()


def members_of(keys: np.ndarray, counts: np.ndarray) -> I32:
    members = np.zeros((len(keys), MEMBER), np.int32)
    members[:, :COUNT] = np.asarray(keys, np.int64).reshape(-1, 1).view(np.int32)
    members[:, COUNT] = counts
    return members.ravel()


def class_of(origin: int, code: np.ndarray, size: int, members: I32) -> Class:
    width = len(members) // MEMBER
    return Class(
        np.concatenate([[origin, len(code), size, 0, width, width], code, members], dtype=np.int32, casting="unsafe")
    )


def split_classes(words: I32) -> Iterator[Class]:
    at = 0
    while at < len(words):
        end = at + DESCRIBED + int(words[at + LENGTH - ORIGIN]) + MEMBER * int(words[at + WIDTH - ORIGIN])
        yield Class(words[at:end].copy())
        at = end
