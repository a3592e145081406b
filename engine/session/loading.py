"""Read an input into a stored data set."""

import copy
import json
import warnings
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import partial
from typing import Any, cast

from vatmine.errors import InputError, Note, remark
from vatmine.kinds.base import Kind, Setting
from vatmine.options.reading import Reading
from vatmine.readers.identity import described, fingerprint
from vatmine.readers.source import Source
from vatmine.run.inputs import files_of
from vatmine.run.resources import Resources
from vatmine.run.run import RunHost
from vatmine.run.state import InputFacts, Json
from vatmine.session.held_files import held_files
from vatmine.session.manifest import DATA, sweep
from vatmine.session.request import Request
from vatmine.session.stored import READING, StoredSession, aside_prefix
from vatmine.storage.base import Storage
from vatmine.storage.parts import WHOLE, Parts
from vatmine.storage.session.dataset import Dataset
from vatmine.storage.session.labels import LabelRoom
from vatmine.vat.bulk.dictionary import count_records, intern_all
from vatmine.vat.jit import prepare
from vatmine.vat.records import NO_TIMES, Batch, Clock, Shape

READING_INPUT = "reading the input"
READERS_SHARE = 0.7  # of the work memory; the rest is for the label dictionary and for storing


def check_shape(kind: Kind, shape: Shape, where: object) -> None:
    if shape not in kind.shapes:
        raise InputError(f"{where}: its records are {shape}, which the kind {kind.name} cannot mine; change --kind")


class _Watch:
    """Shows how far reading has come, and ends it at the time limit."""

    def __init__(self, resources: Resources) -> None:
        self._resources = resources
        self._reader_tells = False

    def __call__(self, phase: str, number: int, unit: str, share: float | None) -> None:
        self._reader_tells = True
        self._resources.limit.check(READING_INPUT)
        self._resources.progress.show(phase, number, unit, share)

    def count(self, records: int) -> None:
        """Records are shown for a reader that tells nothing itself."""
        self._resources.limit.check(READING_INPUT)
        if not self._reader_tells:
            self._resources.progress.show("reading", records, "records")


def _batches(source: Source, kind: Kind, watch: _Watch) -> Iterator[Batch]:
    records: int = source.job.parts.resumed("records", lambda: records) or 0
    for batch in source.batches():
        if refusal := kind.check(batch.records):
            raise InputError(f"{source.name}, record {records + refusal[0] + 1}: {refusal[1]}")
        records += batch.records.number
        watch.count(records)
        yield batch


def load(
    data: Any,
    reading: Reading,
    shapes: tuple[Shape, ...] | None,
    kind_for: Callable[[str, bool], Kind],
    resources: Resources,
    storage: Storage,
    prefix: str,
    target: str | None = None,
    parts: Parts = WHOLE,
) -> tuple[Dataset, InputFacts]:
    """The data set, and what the manifest records of its input."""
    from vatmine.readers.opening import open_input

    prepare([intern_all, count_records])
    resources.tidy()
    budget = replace(resources.budget, work=int(resources.budget.work * READERS_SHARE))
    watch = _Watch(resources)
    source = open_input(data, reading, shapes, budget, resources.scratch, watch, target, parts)
    kind = kind_for(source.kind, source.directed)
    check_shape(kind, source.shape, source.name)
    kind = copy.copy(kind)
    kind.setting = Setting(source.shape, Clock(), NO_TIMES, 0)  # all that `check` may rely on is the shape
    batches, pages = _batches(source, kind, watch), None
    if reading.segment_by is not None:
        from vatmine.session.segment_pages import SegmentPages

        pages = SegmentPages(source.job.segments, parts)
        batches = pages.cut(batches)
    try:
        dataset = Dataset.write(
            storage, prefix, source.shape, batches, LabelRoom(budget.labels, resources.scratch, watch, parts)
        )
    finally:
        resources.progress.clear()
    dataset.facts.segments = pages.by_name() if pages else {}
    resources.tidy()
    facts = InputFacts(
        name=source.name,
        kind=source.kind,
        directed=source.directed,
        reading=described(reading),
        checked=[kind.name, json.loads(json.dumps(kind.options))],
        notes=source.notes + dataset.roundings,
        skipped=source.skipped,
        taxonomy=source.taxonomy,
        files=files_of(data, reading),
        bins=source.job.bins,
        cut_for=source.job.cut_for,
        molecules=source.job.molecules,
        grouped=source.job.grouped,
        positions=source.job.positions,
    )
    return dataset, facts


def _parts_of_reading(session: StoredSession, identity: str | None) -> AbstractContextManager[Parts]:
    """The checkpoint of other files, or of the same before they changed, goes with its pages."""
    if not session.on_disk:
        return nullcontext(WHOLE)
    from vatmine.run.parts import entry_for, keeping

    def commit(entry: Json | None) -> bool:
        session.publish(replace(session.manifest, reading=entry))
        session.resources.limit.must_advance = False
        return True

    host, resources = cast(RunHost, session), session.resources
    entry = entry_for(host, resources, session.manifest.reading, identity)
    if session.manifest.reading and "state" not in entry:
        warnings.warn(Note("the input is read from its start, as it, its options or the memory changed"), stacklevel=2)
        commit(None)
        sweep(session.storage, session.manifest)
    return keeping(host, resources, READING_INPUT, entry, commit) if identity else nullcontext(WHOLE)


def take_in(session: StoredSession, data: Any, request: Request) -> None:
    """Read the input, unless the session holds it already. The next commit publishes it."""
    identity = fingerprint(data, request.reading) if session.on_disk else None
    identity = identity and f"{identity} {request.shapes}"
    if identity and request.target_of_bins is not None:
        identity += f" {request.target_of_bins}"
    read = partial(
        load, data, request.reading, request.shapes, request.make_kind, session.resources, target=request.target_of_bins
    )
    if not session.manifest.data:
        pending = request.to_json(data) if session.on_disk else None
        if not (pending and session.manifest.pending):  # only a reading that was stopped before must get to its end
            session.resources.limit.must_advance = False
        session.publish(replace(session.manifest, pending=pending and pending | {"session": session.place}))
        session.announce(READING)
        with _parts_of_reading(session, identity) as parts:
            dataset, facts = read(session.storage, DATA, parts=parts)
        facts = replace(facts, held=held_files(data, request.reading) if session.on_disk else [])
        session.manifest = replace(
            session.manifest, data=dataset.facts, input=replace(facts, fingerprint=identity), reading=None
        )
    elif identity is None or identity != session.input.fingerprint:
        fresh, facts = read(session.resources.buffered, aside_prefix())
        session.other_files += facts.files_read
        is_same = fresh.digest() == session.data.digest()
        is_same &= facts.reading.get("segment_by") == session.input.reading.get("segment_by")
        is_same &= fresh.facts.segments.keys() == session.data.facts.segments.keys()
        fresh.storage.delete(fresh.keys())
        if not is_same:
            raise InputError(
                f"{session.folder}: the input, or how it is read, has changed since this session stored it;"
                f" name a new --session, or mine the stored records with vatmine mine {session.folder}"
                " (vatmine add gives it more)"
            )
    elif added := session.input.added:
        remark(f"{session.folder} also holds the records added from {', '.join(added)}")
