"""Newick phylogenies. A kernel reads the usual trees, and Python each chunk that has any other."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np

from vatmine.errors import InputError
from vatmine.readers.bookmark import Bookmark
from vatmine.readers.files import TextFile, numbered_lines
from vatmine.readers.objects.structures import Structure, batches_of
from vatmine.readers.source import Job, Stream
from vatmine.readers.strings import opening_with, patched, used_only
from vatmine.readers.text.chunks import Parser, last_line, parse_file
from vatmine.readers.text.documents import GrowingTree
from vatmine.readers.values import as_label
from vatmine.vat.bulk.parse.newick import CLOSE, QUOTE, parse_newick
from vatmine.vat.bulk.parse.scan import RECORDS, SIGNAL, Parsed
from vatmine.vat.jit import U8
from vatmine.vat.records import Batch, Records, Shape
from vatmine.vat.texts import Texts

NEWICK = re.compile(r"\[[^\]]*+\]?|'(?:[^']|'')*+'|:[^,();\[]*+|[(),;']|[^(),:;\['\s][^(),:;\[]*+")
SUPPORT = re.compile(r"(?:-?\d*\.?\d+(?:[eE][-+]?\d+)?(?:/|$))++")  # such as 95, 0.87 or 80.5/99
HAS_SUPPORT = "numbers after a closing bracket are taken as support values; quote those that are names"


class _Trees:
    """Reads the lines of one file, in as many portions as they come. A node without a name has the empty label."""

    def __init__(self, name: str, job: Job) -> None:
        self._name, self._job, self._tree = name, job, GrowingTree(name, job)
        self._in_comment = self._in_length = False
        self._number, self._previous = 0, ";"  # the last token's line, and that token

    @property
    def is_open(self) -> bool:
        """Whether the next lines go on with something."""
        return bool(self._tree.labels) or self._in_comment or self._in_length

    def _tokens(self, lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
        """Without comments and branch lengths."""
        in_comment, in_length = self._in_comment, self._in_length
        for number, line in lines:
            for match in NEWICK.finditer("[" * in_comment + line):
                token = match[0]
                in_comment = token[0] == "[" and token[-1] != "]"
                in_length = token[0] == ":" or (in_length and token[0] not in "(),;")  # a comment may interrupt it
                if token[0] != "[" and not in_length:
                    yield number, token.rstrip()
        self._in_comment, self._in_length = in_comment, in_length

    def of(self, lines: Iterable[tuple[int, str]]) -> Iterator[Structure]:
        tree, job, number, previous = self._tree, self._job, self._number, self._previous
        for number, token in self._tokens(lines):
            if not tree.labels:
                tree.enter("")
            if token == "(" and previous in ("(", ",", ";"):
                tree.enter("")
            elif token in (",", ")") and tree.node > 0:
                tree.leave()
                if token == ",":
                    tree.enter("")
            elif token == ";" and tree.node == 0 and previous != ";":
                yield tree.finish()
            elif previous == ")" and SUPPORT.fullmatch(token):
                job.note(f"{job.name}: {HAS_SUPPORT}")
            elif token not in "(),;'" and previous in ("(", ",", ")", ";"):
                tree.rename(_name(token))
            else:
                raise self._fault(number, f"{token[:40]!r} is out of place; balance the brackets and quotes")
            previous = token
        self._number, self._previous = number, previous

    def finish(self) -> None:
        if self._tree.labels:
            raise self._fault(self._number, "the tree is cut short; close its brackets and end it with ;")
        self._in_comment = self._in_length = False

    def _fault(self, line: int, cause: str) -> InputError:
        return InputError(f"{self._name}, line {line}: {cause}")


def _name(token: str) -> str:
    """Outside quotes, an underscore stands for a blank."""
    return token[1:-1].replace("''", "'") if token[0] == "'" else token.replace("_", " ")


def _names(found: Texts, job: Job) -> Texts:
    """The names that the kernel's labels stand for."""

    def name(token: str) -> bytes:
        if token[0] == ")" and SUPPORT.fullmatch(token, 1):
            job.note(f"{job.name}: {HAS_SUPPORT}")
            return b""
        return as_label(_name(token.removeprefix(")")))

    filled = np.flatnonzero(np.diff(found.starts))
    ends = np.stack([found.data[found.starts[filled]], found.data[found.starts[filled + 1] - 1]])
    untrimmed = filled[((ends == ord("_")) | (ends > 127)).any(axis=0)]
    places = np.unique(np.concatenate([opening_with(found, QUOTE), opening_with(found, CLOSE), untrimmed]))
    spaced = Texts(found.starts, np.where(found.data == ord("_"), ord(" "), found.data).astype(np.uint8))
    return patched(spaced, places, (name(token.decode()) for token in found.take(places).tolist()))


def _last_tree(buffer: bytearray, size: int) -> int:
    """Where the last line that ends a tree ends, or else the last line."""
    end = last_line(buffer, size)
    ending = max(buffer.rfind(mark, 0, end) for mark in (b";\n", b";\r\n"))
    return end if ending < 0 else buffer.find(b"\n", ending) + 1


def _collect(text: U8, found: Texts, out: Parsed) -> tuple[Batch | None, bytes]:
    if out.state[SIGNAL]:
        return None, text.tobytes()
    starts = out.starts[: out.state[RECORDS] + 1].copy()
    codes, labels = used_only(out.labels[: starts[-1]].copy(), found)
    return Batch(Records(starts, codes, sources=out.sources[: starts[-1]].copy()), labels), text.tobytes()


def _batches(files: Iterable[TextFile], job: Job) -> Iterator[Batch]:
    trees = _Trees(job.name, job)
    job.parts.wait_while(lambda: trees.is_open)

    def chunks(file: TextFile) -> Iterator[Iterable[Batch]]:
        nonlocal trees
        trees, parser = _Trees(file.name, job), Parser(parse_newick, _collect, cut=_last_tree)
        for (batch, text), line in parse_file(file, parser, job, job.budget.page // 2):
            job.advance(len(text), file.share())
            if batch is None or trees.is_open:
                yield batches_of([trees.of(numbered_lines(text, file.name, line, job.longest // 2))], job)
            else:
                yield [Batch(batch.records, _names(batch.labels, job))]
        trees.finish()

    yield from chain.from_iterable(Bookmark(job).through((file, chunks(file)) for file in files))


def read(files: Iterable[TextFile], job: Job) -> Stream:
    return Shape.TREE, _batches(files, job)
