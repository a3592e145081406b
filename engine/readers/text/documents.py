"""XML documents and Newick phylogenies as trees."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from vatmine.errors import InputError
from vatmine.readers.files import TextFile
from vatmine.readers.objects.structures import Structure, batches_of
from vatmine.readers.source import Job, Stream
from vatmine.readers.text.xml_stream import fed, parser_for
from vatmine.vat.records import Shape

NODE = 32  # bytes that a node counts for, at least, against the limit on a record
NEWICK = re.compile(r"\[[^\]]*+\]?|'(?:[^']|'')*+'|:[^,();\[]*+|[(),;']|[^(),:;\['\s][^(),:;\[]*+")
SUPPORT = re.compile(r"(?:-?\d*\.?\d+(?:[eE][-+]?\d+)?(?:/|$))++")  # such as 95, 0.87 or 80.5/99


class _Growing:
    """A tree whose nodes are entered and left in preorder."""

    def __init__(self, name: str, job: Job) -> None:
        self.labels: list[Any] = []
        self.parents: list[int] = []
        self.node, self._name, self._job = -1, name, job
        self._room = self._longest = job.longest

    def enter(self, label: str) -> None:
        self._take(max(NODE, len(label)))
        self.labels.append(label)
        self.parents.append(self.node)
        self.node = len(self.labels) - 1

    def rename(self, label: str) -> None:
        self._take(max(0, len(label) - NODE))
        self.labels[self.node] = label

    def _take(self, size: int) -> None:
        self._room -= size
        if self._room < 0:
            raise self._job.too_long(self._name)

    def leave(self) -> None:
        self.node = self.parents[self.node]

    def finish(self, id: str | None = None) -> Structure:
        made = Structure(self.labels, self.parents, [], id)
        self.labels, self.parents, self.node, self._room = [], [], -1, self._longest
        return made


def _xml(file: TextFile, job: Job) -> Iterator[Structure]:
    """Elements are labelled with their names."""
    record, tree, done = job.reading.record, _Growing(file.name, job), list[Structure]()

    def start(name: str, _attributes: object) -> None:
        if tree.node >= 0 or record in (None, name):
            tree.enter(name)

    def end(_name: str) -> None:
        if tree.node >= 0:
            tree.leave()
            if tree.node < 0:
                done.append(tree.finish(None if record else file.name))

    for _ in fed(parser_for(file, start, end, job), file, job):
        yield from done
        done.clear()


def _newick_tokens(file: TextFile, job: Job) -> Iterator[tuple[int, str]]:
    """Without comments and branch lengths."""
    in_comment = in_length = False
    for number, line in file.lines(job.longest // 2):
        for match in NEWICK.finditer("[" * in_comment + line):
            token = match[0]
            in_comment = token[0] == "[" and token[-1] != "]"
            in_length = token[0] == ":" or (in_length and token[0] not in "(),;")  # a comment may interrupt it
            if token[0] != "[" and not in_length:
                yield number, token.rstrip()


def _newick(file: TextFile, job: Job) -> Iterator[Structure]:
    """A node without a name has the empty label. Outside quotes, an underscore stands for a blank."""
    tree, number, previous = _Growing(file.name, job), 0, ";"
    for number, token in _newick_tokens(file, job):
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
            job.note(
                f"{job.name}: numbers after a closing bracket are taken as support values; quote those that are names"
            )
        elif token not in "(),;'" and previous in ("(", ",", ")", ";"):
            tree.rename(token[1:-1].replace("''", "'") if token[0] == "'" else token.replace("_", " "))
        else:
            raise InputError(
                f"{file.name}, line {number}: {token[:40]!r} is out of place; balance the brackets and quotes"
            )
        previous = token
    if tree.labels:
        raise InputError(f"{file.name}, line {number}: the tree is cut short; close its brackets and end it with ;")


READERS = {"xml": (Shape.TREE, _xml), "newick": (Shape.TREE, _newick)}


def read(name: str, files: Iterable[TextFile], job: Job) -> Stream:
    shape, reader = READERS[name]

    def structures() -> Iterator[Structure]:
        count = 0
        for structure in chain.from_iterable(reader(file, job) for file in files):
            count += 1
            yield structure
        if name == "xml" and count == 1 and job.reading.record is None:
            job.note(
                f"{job.name}: the whole document is one record; give --record TAG to make one of each such element"
            )

    return shape, batches_of(structures(), job)
