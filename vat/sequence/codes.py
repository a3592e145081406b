"""Sequence codes in bulk: their sub-patterns, their tokens, and the records that they amount to."""

import numpy as np

from vatmine.vat.jit import I32, I64, inline, kernel
from vatmine.vat.jit.ops import copy
from vatmine.vat.patterns import Codes
from vatmine.vat.records import Records
from vatmine.vat.sequence.layout import JOIN, PATTERN_TIME
from vatmine.vat.texts import starts_of


@inline
def _cut(code: I32, at: int, contiguous: bool) -> tuple[int, int]:
    """The words that go with the item at this place. None do if it must stay, or if the item before does as well."""
    last = at == len(code) - 1
    if at and code[at - 1] == JOIN:
        return at - 1, at + 1
    if not last and code[at + 1] == JOIN:
        return at, at + 2
    if contiguous:
        return at, at + (at == 0 or last)
    return at, at + (at == 0 or code[at - 1] != code[at] or (at > 1 and code[at - 2] == JOIN))


@kernel
def list_parents(codes: Codes, contiguous: bool, shortest: int, parents: Codes, owners: I64) -> int:
    """Returns how many there are. With no `owners`, it only counts them, and leaves their words in `starts[0]`."""
    found = words = 0
    for i in range(len(codes.starts) - 1):
        code = codes.words[codes.starts[i] : codes.starts[i + 1]]
        for at in range(len(code)):
            start, end = _cut(code, at, contiguous)
            length = len(code) - end + start
            if code[at] != JOIN and shortest <= length < len(code):
                if len(owners):
                    copy(parents.words, words, code, 0, start)
                    copy(parents.words, words + start, code, end, length - start)
                    parents.starts[found], owners[found] = words, i
                found, words = found + 1, words + length
    parents.starts[len(owners)] = words
    return found


def parents_of(codes: Codes, contiguous: bool = False, shortest: int = 1) -> tuple[Codes, I64]:
    """Each code less one item, if `shortest` words remain. A `contiguous` one loses no event between two others."""
    sizes = np.zeros(1, np.int64)
    found = list_parents(codes, contiguous, shortest, Codes(sizes, codes.words), sizes[:0])
    parents, owners = Codes(np.zeros(found + 1, np.int64), np.empty(sizes[0], np.int32)), np.empty(found, np.int64)
    list_parents(codes, contiguous, shortest, parents, owners)
    return parents, owners


@kernel
def list_tokens(codes: Codes, separator: I32, tokens: Codes) -> int:
    out = tokens.starts[0] = 0
    for i in range(len(codes.starts) - 1):
        joined = True
        for at in range(codes.starts[i], codes.starts[i + 1]):
            word = codes.words[at]
            if not joined and word != JOIN:
                for byte in range(len(separator)):
                    tokens.words[out + byte] = separator[byte]
                out += len(separator)
            tokens.words[out] = word
            joined = word == JOIN
            out += not joined
        tokens.starts[i + 1] = out
    return out


def tokens_of(codes: Codes, separator: bytes) -> Codes:
    """The labels, with the separator between events."""
    tokens = Codes(np.empty_like(codes.starts), np.empty(len(codes.words) * (1 + len(separator)), np.int32))
    words = list_tokens(codes, ~np.frombuffer(separator, np.uint8).astype(np.int32), tokens)
    return Codes(tokens.starts, tokens.words[:words])


def records_of(codes: Codes) -> Records:
    """Records of events, which hold exactly the sub-patterns of these patterns under any bounds."""
    words = codes.words[codes.starts[0] : codes.starts[-1]]
    is_item = words != JOIN
    times = PATTERN_TIME + np.cumsum(np.where(is_item, 1, -1))[is_item] - 1
    return Records(starts_of(is_item)[codes.starts - codes.starts[0]], words[is_item], times)
