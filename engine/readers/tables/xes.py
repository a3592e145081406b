"""An XES event log (IEEE 1849) as a table of a row an event. Its trace's attributes are columns that start `case:`."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice

from vatmine.errors import InputError
from vatmine.readers.files import TextFile
from vatmine.readers.grids.grid import Table
from vatmine.readers.source import Job
from vatmine.readers.tables.rows import Sized, mappings
from vatmine.readers.text.xml_stream import fed, parser_for
from vatmine.readers.values import as_text

TRACE, EVENT = "trace", "event"  # elements, and also the columns of their numbers
ACTIVITY, TIME, STAGE = "concept:name", "time:timestamp", "lifecycle:transition"
NO_EVENT = {ACTIVITY: "", TIME: "1970-01-01T00:00:00Z", EVENT: "0"}  # so that an empty trace is a record
ATTRIBUTE = 100  # bytes that one counts for beside its value


class _Log:
    """Follows the elements. Only those directly inside a trace or an event are its attributes."""

    def __init__(self, file: TextFile, traces: int, job: Job) -> None:
        self.traces, self._name, self._job = traces, file.name, job
        self.done: list[Sized] = []
        self._path: list[str] = []
        self._case: dict[str, str] = {}
        self._events: list[tuple[int, dict[str, str]]] = []
        self._size = 0
        self.parser = parser_for(file, self._start, self._end, job)

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        path = self._path
        path.append(tag.rpartition(":")[2])
        if len(path) == 1 and path[0] != "log":
            raise InputError(f"{self._name}: this is not an XES log, as it opens with <{tag}>; give --format xml")
        if len(path) == 2 and path[1] == EVENT:
            self._job.note(f"{self._name}: events that belong to no trace are left out")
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
        if self._size > self._job.longest:
            raise self._job.too_long(f"{self._name}, line {self.parser.CurrentLineNumber}")

    def _end(self, _tag: str) -> None:
        if self._path.pop() != TRACE or len(self._path) != 1:
            return
        self.traces += 1
        events = self._events or [(self.parser.CurrentLineNumber, dict(NO_EVENT))]
        for line, event in events:
            row = event | self._case | {TRACE: str(self.traces)}
            self.done.append(((line, row), sum(map(len, row.values()))))
        self._case, self._events, self._size = {}, [], 0


def _rows(files: Iterable[TextFile], job: Job) -> Iterator[Sized]:
    traces = 0
    for file in files:
        log = _Log(file, traces, job)
        for _ in fed(log.parser, file, job):
            yield from log.done
            log.done.clear()
        traces = log.traces


def table(files: Iterable[TextFile], job: Job) -> Table:
    """Unless options say otherwise, a trace is a sequence of activities, by their times or else as they stand."""
    rows, reading = _rows(files, job), job.reading
    head = list(islice(rows, 100))
    events = [row for (_, row), _ in head if row[EVENT] != "0"]
    time = TIME if all(TIME in event for event in events) else EVENT
    job.reading = replace(reading, id=reading.id or TRACE, item=reading.item or ACTIVITY, time=reading.time or time)
    if len({event.get(STAGE) for event in events} - {None}) > 1 and not (reading.where or reading.item):
        job.note(f"{job.name}: each stage of an activity is an event; for one, give --where '{STAGE}=complete'")
    return mappings(job.name, "line", chain(head, rows), job, as_text)
