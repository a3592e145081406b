"""An XES event log (IEEE 1849) as a table of a row an event. Its trace's attributes are columns that start `case:`."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

from vatmine.errors import InputError
from vatmine.readers.bookmark import Previewed
from vatmine.readers.files import TextFile
from vatmine.readers.grids.grid import Table
from vatmine.readers.source import Job
from vatmine.readers.tables.chunked import chunked_mappings
from vatmine.readers.tables.rows import Sized
from vatmine.readers.text.xml_stream import XmlRecords

TRACE, EVENT = "trace", "event"  # elements, and also the columns of their numbers
ACTIVITY, TIME, STAGE = "concept:name", "time:timestamp", "lifecycle:transition"
NO_EVENT = {ACTIVITY: "", TIME: "1970-01-01T00:00:00Z", EVENT: "0"}  # so that an empty trace is a record
ATTRIBUTE = 100  # bytes that one counts for beside its value


class _Trace(NamedTuple):
    case: dict[str, str]
    events: list[tuple[int, dict[str, str]]]  # each after its line


class _Log(XmlRecords[_Trace]):
    """Only the elements directly inside a trace or an event are its attributes."""

    def __init__(self, file: TextFile, job: Job) -> None:
        super().__init__(file, job)
        self._path = ["log"] if file.parsed else []
        self._case: dict[str, str] = {}
        self._events: list[tuple[int, dict[str, str]]] = []
        self._size, self._longest = 0, job.longest

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        path = self._path
        path.append(tag.rpartition(":")[2])
        if len(path) == 1 and path[0] != "log":
            raise InputError(f"{self.file.name}: this is not an XES log, as it opens with <{tag}>; give --format xml")
        if len(path) == 2 and path[1] == EVENT:
            self.job.note(f"{self.file.name}: events that belong to no trace are left out")
        if len(path) < 3 or path[1] != TRACE:
            return
        key, value = attributes.get("key"), attributes.get("value", "")
        if len(path) == 3 and path[2] == EVENT:
            self._events.append((self.parser.CurrentLineNumber, {EVENT: str(len(self._events) + 1)}))
        elif key and len(path) == 3:
            self._case[f"case:{key}"] = value
        elif key and len(path) == 4 and path[2] == EVENT:
            self._events[-1][1].setdefault(key, value)
        self._size += ATTRIBUTE + len(value)
        if self._size > self._longest:
            raise self.job.too_long(self.where)

    def end(self, tag: str) -> None:
        if self._path.pop() != TRACE or len(self._path) != 1:
            return
        self.give(_Trace(self._case, self._events or [(self.parser.CurrentLineNumber, dict(NO_EVENT))]))
        self._case, self._events, self._size = {}, [], 0


def _rows(traces: Iterable[tuple[int, _Trace]]) -> Iterator[Sized]:
    for number, trace in traces:
        shared = trace.case | {TRACE: str(number)}
        for line, event in trace.events:
            row = event | shared
            yield (line, row), sum(map(len, row.values()))


def _numbered(traces: Iterable[_Trace], job: Job) -> Iterator[tuple[int, _Trace]]:
    for trace in traces:
        job.positions += 1
        yield job.positions, trace


def _chunks(file: TextFile, job: Job) -> Iterator[list[_Trace]]:
    yield from _Log(file, job).chunks()


def table(files: Iterable[TextFile], job: Job) -> Table:
    """Unless options say otherwise, a trace is a sequence of activities, by their times or else as they stand."""
    traces, reading = Previewed(files, partial(_chunks, job=job), job, seeks=False), job.reading
    rows = _rows(enumerate(traces.head(), 1))
    head = list(islice(rows, 100))
    events = [row for (_, row), _ in head if row[EVENT] != "0"]
    time = TIME if all(TIME in event for event in events) else EVENT
    job.reading = replace(reading, id=reading.id or TRACE, item=reading.item or ACTIVITY, time=reading.time or time)
    if len({event.get(STAGE) for event in events} - {None}) > 1 and not (reading.where or reading.item):
        job.note(f"{job.name}: each stage of an activity is an event; for one, give --where '{STAGE}=complete'")
    parts = (_rows(_numbered(part, job)) for part in traces.in_parts())
    return chunked_mappings(job.name, chain(head, rows), parts, job)
