"""The text formats of the research programs: fimi, spmf, quest, trees and gspan."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain

import numpy as np

from vatmine.errors import InputError
from vatmine.readers.bookmark import Bookmark
from vatmine.readers.files import TextFile
from vatmine.readers.source import Job, Stream
from vatmine.readers.strings import used_only
from vatmine.readers.text.chunks import Parser, parse_file
from vatmine.readers.text.spmf_variants import variant_of
from vatmine.vat.bulk.parse import counted, fimi, gspan, spmf
from vatmine.vat.bulk.parse.scan import RECORDS, SIGNAL, Parsed
from vatmine.vat.jit import I64, U8
from vatmine.vat.records import Batch, Records, Shape
from vatmine.vat.texts import Texts, gather, texts_of

ITEM_NAME = re.compile(rb"(?:^|\r)[ \t]*@ITEM=([^=\r\n]*)=([^\r\n]*)", re.MULTILINE)


def _records(out: Parsed, *columns: str) -> Records:
    starts = out.starts[: out.state[RECORDS] + 1].copy()
    return Records(starts, **{name: getattr(out, name)[: starts[-1]].copy() for name in ("labels", *columns)})


def _ids(text: U8, out: Parsed) -> Texts:
    return gather(text, out.ids[: 2 * out.state[RECORDS]])


def _fimi(file: TextFile, job: Job) -> Iterator[Batch]:
    parser = Parser(fimi.parse_fimi, lambda text, labels, out: Batch(_records(out), labels))
    return (batch for batch, _ in parse_file(file, parser, job, job.budget.page))


def _trees(file: TextFile, job: Job) -> Iterator[Batch]:
    def collect(text: U8, labels: Texts, out: Parsed) -> Batch:
        return Batch(_records(out, "sources"), labels, _ids(text, out))

    parser = Parser(counted.parse_trees, collect, counted.FAULTS)
    return (batch for batch, _ in parse_file(file, parser, job, job.budget.page))


def _spmf(file: TextFile, job: Job, are_itemsets: bool) -> Iterator[Batch]:
    def collect(text: U8, labels: Texts, out: Parsed) -> tuple[Batch, list[tuple[bytes, bytes]]]:
        records = _records(out) if are_itemsets else _records(out, "times")
        batch = Batch(records, labels)
        if keeps_values:
            rows = len(records.labels)
            values = out.ids[: 3 * rows].reshape(-1, 3).copy()
            batch = Batch(records._replace(times=np.arange(rows)), labels, values=values)
        return batch, ITEM_NAME.findall(text.data) if out.state[SIGNAL] else []

    valued = variant_of(file, job).has_utilities
    has_taxonomy = job.reading.map is not None and job.reading.map.taxonomy
    keeps_values = valued and are_itemsets and job.wanted in (None, Shape.ITEMS) and not has_taxonomy
    if valued and not keeps_values:
        job.note(f"{file.name}: its lines are items:total:values, of which only the items are read")
    parser = Parser(spmf.parse_spmf, collect, spmf.FAULTS, (are_itemsets or job.wanted is Shape.ITEMS, valued))
    names: dict[bytes, bytes] = {}
    begun = False
    kept = job.parts.resumed("names", lambda: [begun, {label.hex(): name.hex() for label, name in names.items()}])
    if kept and file.parsed:
        begun, names = kept[0], {bytes.fromhex(label): bytes.fromhex(name) for label, name in kept[1].items()}
    for (batch, named), line in parse_file(file, parser, job, job.budget.page):
        if named and begun:
            raise InputError(f"{file.name}, from line {line}: {spmf.FAULTS[spmf.LATE_NAME]}")
        names.update((label.strip(), name.strip() or label.strip()) for label, name in named)
        begun = begun or batch.records.number > 0
        yield replace(batch, labels=texts_of(names.get(x, x) for x in batch.labels.tolist())) if names else batch


def _spmf_files(files: Iterable[TextFile], job: Job) -> Stream:
    files = iter(files)
    first = next(files)
    are_itemsets = variant_of(first, job).is_itemsets
    batches = Bookmark(job).through((file, _spmf(file, job, are_itemsets)) for file in chain([first], files))
    return Shape.ITEMS if are_itemsets else Shape.EVENTS, batches


def _last_graph(buffer: bytearray, size: int) -> int:
    """Where the last line that opens a graph starts."""
    at = size - 1
    while (at := buffer.rfind(b"t", 0, at)) > 0:
        before = at
        while before and buffer[before - 1] in b" \t":
            before -= 1
        if before and buffer[before - 1] in b"\r\n" and buffer[at + 1] <= 32:
            return before
    return 0


def _gspan(file: TextFile, job: Job) -> Iterator[Batch]:
    def collect(text: U8, labels: Texts, out: Parsed) -> tuple[Batch, bool]:
        records = _records(out, "sources", "targets")
        codes, labels = used_only(records.labels, labels)  # the rest of the table is vertex names
        return Batch(records._replace(labels=codes), labels, _ids(text, out)), bool(out.state[SIGNAL])

    parser = Parser(gspan.parse_gspan, collect, gspan.FAULTS, cut=_last_graph)
    for (batch, ended), _ in parse_file(file, parser, job, job.budget.page):
        if ended:
            file.parsed = None
        yield batch
        if ended:
            return


def _quest_lines(file: TextFile, job: Job) -> Iterator[tuple[Batch, I64]]:
    def collect(text: U8, labels: Texts, out: Parsed) -> tuple[Batch, I64]:
        return Batch(_records(out), labels, _ids(text, out)), out.times[: out.state[RECORDS]].copy()

    parser = Parser(counted.parse_quest, collect, counted.FAULTS)
    return (lines for lines, _ in parse_file(file, parser, job, job.budget.page // 2))


def _quest(files: Iterable[TextFile], job: Job) -> Stream:
    lines = Bookmark(job).through((file, _quest_lines(file, job)) for file in files)
    if job.wanted in (None, Shape.ITEMS):
        return Shape.ITEMS, (batch for batch, _ in lines)
    from vatmine.readers.grids.grouping import sequences_of

    return Shape.EVENTS, sequences_of(lines, job)


READERS = {
    "fimi": (Shape.ITEMS, _fimi),
    "trees": (Shape.TREE, _trees),
    "gspan": (Shape.GRAPH, _gspan),
}


def read(name: str, files: Iterable[TextFile], job: Job) -> Stream:
    if name == "quest":
        return _quest(files, job)
    if name == "spmf":
        return _spmf_files(files, job)
    shape, reader = READERS[name]
    return shape, Bookmark(job).through((file, reader(file, job)) for file in files)
