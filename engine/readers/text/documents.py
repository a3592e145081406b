"""XML documents as trees."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from vatmine.readers.files import TextFile
from vatmine.readers.objects.structures import Structure, batches_of, with_further_rows
from vatmine.readers.source import Job, Stream
from vatmine.readers.text.xml_stream import fed, parser_for
from vatmine.vat.records import Shape

NODE = 32  # bytes that a node counts for, at least, against the limit on a record


class GrowingTree:
    """A tree whose nodes are entered and left in preorder."""

    def __init__(self, name: str, job: Job) -> None:
        self.labels: list[Any] = []
        self.parents: list[int] = []
        self.node, self._name, self._job = -1, name, job
        self._room = self._longest = job.longest

    def enter(self, label: str, further: Sequence[str] = ()) -> None:
        self._take(max(NODE, len(label)))
        for each in further:
            self._take(max(NODE, len(each)))
        self.labels.append([label, *further] if further else label)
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
    """Elements are labelled with their names and, if that is asked for, their attributes."""
    record, tree, done = job.reading.record, GrowingTree(file.name, job), list[Structure]()

    def start(name: str, attributes: dict[str, str]) -> None:
        if tree.node >= 0 or record in (None, name):
            tree.enter(name, [f"{key}={value}" for key, value in attributes.items()] if job.has_attributes else ())

    def end(_name: str) -> None:
        if tree.node >= 0:
            tree.leave()
            if tree.node < 0:
                done.append(tree.finish(None if record else file.name))

    for _ in fed(parser_for(file, start, end, job), file, job):
        yield from done
        done.clear()


def read(files: Iterable[TextFile], job: Job) -> Stream:
    def structures() -> Iterator[Structure]:
        count = 0
        for structure in chain.from_iterable(_xml(file, job) for file in files):
            count += 1
            yield with_further_rows(structure) if job.has_attributes else structure
        if count == 1 and job.reading.record is None:
            job.note(
                f"{job.name}: the whole document is one record; give --record TAG to make one of each such element"
            )

    job.has_attributes = job.reading.attributes
    return Shape.TREE, batches_of(structures(), job)
