"""XML documents as trees."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from vatmine.readers.bookmark import Bookmark
from vatmine.readers.counting import Count
from vatmine.readers.files import TextFile
from vatmine.readers.objects.structures import Structure, batches_of, with_further_rows
from vatmine.readers.source import Job, Stream
from vatmine.readers.text.xml_stream import XmlRecords
from vatmine.vat.records import Batch, Shape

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


class _Document(XmlRecords[Structure]):
    """Elements are labelled with their names and, if that is asked for, their attributes."""

    def __init__(self, file: TextFile, job: Job) -> None:
        super().__init__(file, job)
        self._record, self._tree = job.reading.record, GrowingTree(file.name, job)

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if self._tree.node >= 0 or self._record in (None, tag):
            further = [f"{key}={value}" for key, value in attributes.items()] if self.job.has_attributes else ()
            self._tree.enter(tag, further)

    def end(self, tag: str) -> None:
        tree = self._tree
        if tree.node >= 0:
            tree.leave()
            if tree.node < 0:
                self.give(tree.finish(None if self._record else self.job.names.of(self.file.name)))


def _chunks(file: TextFile, job: Job) -> Iterator[Iterable[Structure]]:
    for trees in _Document(file, job).chunks():
        yield map(with_further_rows, trees) if job.has_attributes else trees


def _batches(files: Iterable[TextFile], job: Job) -> Iterator[Batch]:
    parts = Bookmark(job, seeks=False).in_parts((file, _chunks(file, job)) for file in files)
    count = Count(job.parts, "given records")
    for batch in batches_of(parts, job):
        count.number += batch.records.number
        yield batch
    if count.number == 1 and job.reading.record is None:
        job.note(f"{job.name}: the whole document is one record; give --record TAG to make one of each such element")


def read(files: Iterable[TextFile], job: Job) -> Stream:
    job.has_attributes = job.reading.attributes
    return Shape.TREE, _batches(files, job)
