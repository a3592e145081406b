"""What trees and graphs share when their nodes hold sets of labels.

Such a pattern is a *skeleton*, a code of the plain kind, whose labels are places in a list of *cells*: a node's labels,
or an edge's one label. So the plain kind decodes it, lays it out and writes it. The search is level by level, and
counts by matching: for that, each label of a record's node is hung from the node, which is itself left blank.
"""

import copy
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from vatmine.kinds.base import Kind, Notation, Setting, Style
from vatmine.vat.jit import I32, I64, Kernel
from vatmine.vat.patterns import Codes, codes_of
from vatmine.vat.records import FURTHER, NO_WORDS, Records
from vatmine.vat.texts import starts_of

Cell = Sequence[int] | int


class Holdings(NamedTuple):
    """Node `nodes[i]` of record `records[i]` holds `labels[i]`."""

    records: I64
    nodes: I64
    labels: I32


def owners_of(starts: I64) -> I64:
    """For each row or word, the record or code that has it."""
    return np.repeat(np.arange(len(starts) - 1), np.diff(starts))


def holdings_of(records: Records, is_node: np.ndarray) -> Holdings:
    """Without the labels that are dropped."""
    rows = np.flatnonzero((is_node | (records.sources <= FURTHER)) & (records.labels >= 0))
    owners = owners_of(records.starts)[rows]
    nodes = np.where(is_node[rows], rows - records.starts[owners], FURTHER - records.sources[rows])
    return Holdings(owners, nodes, records.labels[rows])


def _written(cell: Cell, style: Style) -> list[int]:
    if isinstance(cell, int):
        return [cell]
    if style is Style.JSON:
        return [~ord("["), *cell, ~ord("]")]
    return [~ord("{"), *cell, ~ord("}")] if len(cell) > 1 else list(cell)


class KindOfSets(Kind):
    has_label_sets = True
    is_level_wise = True

    def __init__(self, plain: Kind) -> None:
        self.plain, self.name, self.directed = plain, plain.name, plain.directed
        super().__init__(**plain.options, label_sets=True)

    def bind(self, setting: Setting) -> None:
        super().bind(setting)
        self.plain = copy.copy(self.plain)
        self.plain.bind(setting)

    def kernels_of_search(self) -> list[Kernel[..., Any]]:
        return []

    @abstractmethod
    def _skeleton(self, code: Sequence[int], cells: list[Cell]) -> list[int]:
        """The pattern's cells are appended."""

    def _skeletons(self, codes: Codes) -> tuple[Codes, list[Cell]]:
        cells: list[Cell] = []
        return codes_of(self._skeleton(code, cells) for code in codes.tolist()), cells

    def decode(self, code: Sequence[int], labels: Sequence[Any]) -> Any:
        cells: list[Cell] = []
        skeleton = self._skeleton(list(map(int, code)), cells)
        values = [labels[cell] if isinstance(cell, int) else frozenset(labels[each] for each in cell) for cell in cells]
        return self.plain.decode(skeleton, values)

    def as_records(self, codes: Codes) -> Records:
        skeletons, cells = self._skeletons(codes)
        bare = self.plain.as_records(skeletons)
        held = [[cell] if isinstance(cell, int) else cell for cell in map(cells.__getitem__, bare.labels.tolist())]
        rows = np.repeat(np.arange(len(held)), np.array([len(each) - 1 for each in held], np.int64))
        labels = [each[0] for each in held] + [label for each in held for label in each[1:]]
        owners = owners_of(bare.starts)
        sources = np.concatenate([bare.sources, FURTHER - (rows - bare.starts[owners[rows]])])
        owners = np.concatenate([owners, owners[rows]])
        order = np.argsort(owners, kind="stable")
        targets = np.pad(bare.targets, (0, len(rows)), constant_values=-1)[order] if len(bare.targets) else NO_WORDS
        starts = starts_of(np.bincount(owners, minlength=codes.number))
        return Records(starts, np.array(labels, np.int32)[order], bare.times, sources[order].astype(np.int32), targets)

    @abstractmethod
    def _enlarged(self, patterns: Sequence[Sequence[int]]) -> Iterator[Codes]:
        """Every way to add to one of the patterns a label, a node or an edge that one of them has."""

    def join(self, a: Sequence[int], b: Sequence[int]) -> list[list[int]]:
        a, b = list(map(int, a)), list(map(int, b))
        larger = sorted({tuple(code) for codes in self._enlarged([a, b]) for code in codes.tolist()})
        parents = (self.parents(codes_of([code]))[0].tolist() for code in larger)
        # A pattern joined with itself must be left by each of two steps.
        return [list(code) for code, own in zip(larger, parents, strict=True) if a in own and own.count(b) > (a == b)]

    def notation(self, style: Style) -> Notation:
        return self.plain.notation(style)

    def tokens(self, codes: Codes, style: Style) -> Codes:
        skeletons, cells = self._skeletons(codes)
        between = ~ord(self.notation(style).between)

        def filled(tokens: list[int]) -> list[int]:
            out: list[int] = []
            for before, token in zip([-1, *tokens], tokens, strict=False):
                if before >= 0 and token >= 0:
                    out.append(between)
                out += _written(cells[token], style) if token >= 0 else [token]
            return out

        return codes_of(map(filled, self.plain.tokens(skeletons, style).tolist()))

    def kernels(self) -> list[Kernel[..., Any]]:
        return self.plain.kernels()
