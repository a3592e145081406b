"""Patterns and records drawn as what they are. A pattern is drawn as the record that its kind makes of it."""

import itertools
import zlib
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from functools import lru_cache

from vatmine.buffer.budget import MB
from vatmine.options.durations import in_units
from vatmine.options.labels import node_text, text_of
from vatmine.report.scenes import Drawing, Edge, graph_scene, is_molecule, molecule_scene, tree_scene
from vatmine.run.run import Run
from vatmine.vat.patterns import Codes
from vatmine.vat.records import FURTHER, Records, Shape

MOST_VERTICES = 150  # a graph with more is listed, not laid out
LIBRARY_BYTES = 56 * MB  # RDKit
LONGEST_LABEL = 300  # characters
Namer = Callable[[int], str]


def shortened(spelled: bytes) -> str:
    """A label as it is drawn. One that is cut ends in its checksum, which tells it from others that begin alike."""
    text = text_of(spelled)
    return text if len(text) <= LONGEST_LABEL else f"{text[:LONGEST_LABEL]}… [{zlib.crc32(spelled):08x}]"


def listing(form: str, groups: Sequence[Sequence[str]], times: Sequence[str] = ()) -> Drawing:
    """A `set` has one group of labels, a `timeline` one an event, and `edges` one an edge."""
    return {"form": form, "groups": groups} | ({"times": times} if times else {})


def network(vertices: Sequence[str], edges: Sequence[Edge], directed: bool) -> Drawing:
    if len(vertices) > MOST_VERTICES:
        return listing("edges", [(vertices[a], vertices[b]) for a, b, _ in edges], [label for *_, label in edges])
    if not directed and is_molecule(vertices, edges):
        return molecule_scene(vertices, edges)
    return graph_scene(vertices, edges, directed)


def _with_sets(labels: list[str], sources: list[int]) -> list[str]:
    """The rows that give further labels are drawn in their nodes."""
    held = [[label] for label, source in zip(labels, sources, strict=True) if source > FURTHER]
    for label, source in zip(labels[len(held) :], sources[len(held) :], strict=True):
        held[FURTHER - source].append(label)
    return list(map(node_text, held))


class Artist:
    def __init__(self, run: Run) -> None:
        self.run, self.kind = run, run.kind
        self.unordered = self.kind.is_set or (self.kind.shapes[0] is Shape.ITEMS)
        self.label = lru_cache(1 << 14)(lambda number: shortened(run.alphabet.spelled[number]))

    def patterns(self, codes: Codes) -> list[Drawing]:
        if self.kind.shapes[0] is Shape.EDGES:
            return [listing("timeline", [[self.label(word)] for word in code]) for code in codes.tolist()]
        records = self.kind.as_records(codes) if codes.number else None
        shape = self.kind.shapes[0]
        return [self._draw(records, i, shape, self.label, False) for i in range(codes.number) if records]

    def records(self, records: Records, name: Namer) -> list[Drawing]:
        return [self._draw(records, i, self.run.data.shape, name, True) for i in range(records.number)]

    def _draw(self, records: Records, i: int, shape: Shape, name: Namer, timed: bool) -> Drawing:
        rows = slice(records.starts[i], records.starts[i + 1])
        numbers, times, sources, targets = (column[rows].tolist() for column in records[1:])
        labels = list(map(name, numbers))
        if self.unordered or not labels:
            return listing("set", [labels])
        if sources and sources[-1] <= FURTHER:
            labels = _with_sets(labels, sources)
            sources, targets = sources[: len(labels)], targets[: len(labels)]
        if shape is Shape.TREE:
            return tree_scene(labels, sources)
        if shape is Shape.GRAPH:
            vertices, edges = sources.count(-1), list(zip(sources, targets, labels, strict=True))
            if is_molecule(labels[:vertices], edges[vertices:]):
                self.run.resources.charge("layout", LIBRARY_BYTES)
            return network(labels[:vertices], edges[vertices:], self.kind.directed)
        if shape is Shape.EDGES:
            return listing("edges", [*zip(labels[::2], labels[1::2], strict=True)], self._times(times[::2]))
        events = itertools.groupby(zip(times or range(len(labels)), labels, strict=True), lambda row: row[0])
        groups = [[label for _, label in event] for _, event in events]
        return listing("timeline", groups, self._times([*dict.fromkeys(times)]) if timed else ())

    def _times(self, times: list[int]) -> list[str]:
        clock = self.run.data.clock
        values = [in_units(time, clock) for time in times]
        return [str(datetime.fromtimestamp(v, UTC).replace(tzinfo=None) if clock.dates else v) for v in values]
