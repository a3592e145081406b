"""Cut a text file into chunks of whole records, and run a compiled parser on them, on threads and in order."""

import codecs
import itertools
import threading
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

import numpy as np

from vatmine.errors import InputError, Offer
from vatmine.options.labels import LONGEST
from vatmine.readers.files import ENCODINGS, NOT_UTF8, TextFile
from vatmine.readers.source import Job
from vatmine.vat.bulk.dictionary import Labeller
from vatmine.vat.bulk.parse.scan import AT, CR, LF, TAB, Parsed, survey
from vatmine.vat.jit import U8, Kernel, prepare
from vatmine.vat.texts import Texts, copy_spans

T = TypeVar("T")
CHUNKS_A_THREAD = 20  # the memory that a thread may need, in chunks, when no two labels are the same
DECODED = 1 << 16  # bytes at a time, so that the decoded text stays in the cache
LONG_LABEL = f"a label has over {LONGEST:,} bytes; check the format and the delimiter"


def last_line(buffer: bytearray, size: int) -> int:
    """Where the last whole line ends, or 0. A CR at the very end may be half of a line break."""
    return buffer.rfind(LF, 0, size) + 1 or buffer.rfind(CR, 0, size - 1) + 1


@dataclass(frozen=True)
class Parser(Generic[T]):
    """A kernel (text, table, out, *options). `collect` copies its results, as `out` and the text are used again."""

    kernel: Kernel[..., int]
    collect: Callable[[U8, Texts, Parsed], T]
    faults: Mapping[int, str] = field(default_factory=dict)
    options: tuple[Any, ...] = ()
    cut: Callable[[bytearray, int], int] = last_line
    lowest_byte: int = TAB
    long_hint: str = ""
    sparsity: int = 1  # it keeps one cell in so many, so its chunks may be that much larger
    has_labels: bool = True  # all that it numbers are labels, and so may not be too long


class _Fault(Exception):
    def __init__(self, text: U8, at: int, cause: str, *offers: Offer) -> None:
        self.lines, self.cause, self.offers = _count_lines(text[:at]), cause, offers


def _count_lines(text: U8) -> int:
    return int(np.count_nonzero(text == LF) or np.count_nonzero(text == CR))


def _check_encoding(text: U8) -> None:
    at = 0
    while at < len(text):
        try:
            at += codecs.utf_8_decode(text[at : at + DECODED].data, "strict", at + DECODED >= len(text))[1]
        except UnicodeDecodeError as error:
            raise _Fault(text, at + error.start, NOT_UTF8, *ENCODINGS) from None


def _checked_lines(text: U8, lowest_byte: int) -> int:
    """The number of its lines, if it is text."""
    found = np.zeros(3, np.int64)
    survey(text, lowest_byte, found)
    breaks, has_low_bytes, has_high_bytes = found.tolist()
    if has_high_bytes:
        _check_encoding(text)
    if has_low_bytes:
        cause = "this is binary data, not text; check --format, or give --encoding utf-16"
        raise _Fault(text, int(np.argmax(text < lowest_byte)), cause)
    return breaks or _count_lines(text)


def _room(size: int) -> Parsed:
    """Enough for any text of this size. Only the part that a parser writes becomes resident."""
    starts, times, ids = (np.empty(size + 2, np.int64) for _ in range(3))
    labels, sources, targets, extra = (np.empty(size + 2, np.int32) for _ in range(4))
    starts[0] = 0
    return Parsed(np.zeros(3, np.int64), starts, labels, times, sources, targets, ids, extra)


class _Worker(threading.local):
    def __init__(self, size: int) -> None:
        self.size, self.labeller, self.out = size, Labeller(), _room(size)

    def parse(self, parser: Parser[T], text: U8) -> tuple[T, int]:
        lines = _checked_lines(text, parser.lowest_byte)
        labeller, out = (self.labeller, self.out) if len(text) <= self.size else (Labeller(), _room(len(text)))

        def run(table: Any) -> int:
            out.state.fill(0)
            return parser.kernel(text, table, out, *parser.options)

        fault, labels = labeller.run(text, run)
        if fault:
            raise _Fault(text, out.state[AT], parser.faults[fault])
        if parser.has_labels and len(long := np.flatnonzero(np.diff(labels.starts) > LONGEST)):
            raise _Fault(text, text.tobytes().find(labels.at(long[0])), LONG_LABEL)
        return parser.collect(text, labels, out), lines


def _chunks(file: TextFile, parser: Parser[T], size: int, buffers: int, longest: int) -> Iterator[U8 | None]:
    """Each chunk stays valid until `buffers` - 1 more were taken. None stands for a record over `longest`."""
    ring: deque[bytearray] = deque()
    rest = bytearray()
    while len(rest) < longest:
        if 2 * len(rest) >= size:
            buffer = bytearray(min(len(rest) * 3 // 2 + size, longest + 1))
        else:
            ring.append(buffer := ring.popleft() if len(ring) == buffers else bytearray(size))
        filled = len(rest)
        buffer[:filled] = rest
        while filled < len(buffer) - 1 and (count := file.readinto(memoryview(buffer)[filled:-1])):
            filled += count
        if filled < len(buffer) - 1:
            buffer[filled] = LF
            if filled or not file.parsed:  # a checkpoint may be at the very end
                yield np.frombuffer(buffer, np.uint8, filled + 1)
            return
        end = parser.cut(buffer, filled)
        rest = buffer[end:filled]
        if end:
            yield np.frombuffer(buffer, np.uint8, end)
        elif ring and ring[-1] is buffer:
            ring.pop()
    yield None


def parse_file(file: TextFile, parser: Parser[T], job: Job, size: int) -> Iterator[tuple[T, int]]:
    """What the parser collects from each chunk of about `size` bytes, and the number of the chunk's first line."""
    prepare([parser.kernel, copy_spans, survey])
    size = max(size, 16)
    threads = max(1, min(job.budget.threads, job.budget.work // (CHUNKS_A_THREAD * size)))
    size *= parser.sparsity
    worker, line, parsed = _Worker(size), file.first_line, file.parsed or 0
    pending: deque[tuple[Future[tuple[T, int]], int]] = deque()
    with file, ThreadPoolExecutor(threads) as pool:
        for text in itertools.chain(_chunks(file, parser, size, threads + 1, job.longest), [np.zeros(0, np.uint8)]):
            if text is not None and len(text):
                pending.append((pool.submit(worker.parse, parser, text), len(text)))
            while len(pending) > (threads if text is not None and 0 < len(text) <= size else 0):
                future, length = pending.popleft()
                try:
                    result, lines = future.result()
                except _Fault as fault:
                    raise InputError(f"{file.name}, line {line + fault.lines}: {fault.cause}", *fault.offers) from None
                parsed += length
                file.parsed, file.first_line = parsed, line + lines
                yield result, line
                line += lines
            if text is None:
                raise job.too_long(f"{file.name}, line {line}", parser.long_hint)
