"""Records of every shape, as columns. Readers make them, sessions store them and kinds turn them into pages."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from vatmine.vat.jit import I32, I64
from vatmine.vat.texts import Texts, ragged_take

NO_WORDS: I32 = np.zeros(0, np.int32)
NO_TIMES: I64 = np.zeros(0, np.int64)
DROPPED = -1
FURTHER = -2  # less a node's row, the source of a row that gives that node a further label


class Shape(StrEnum):
    """What a record's rows mean."""

    ITEMS = "items"  # a row an item, in input order, repeats kept; as a sequence, each is an event, numbered from 1
    EVENTS = "events"  # a row an item, by ascending `times`; rows of equal time are one event
    EDGES = "edges"  # two rows an edge, its source and then its target, by ascending `times`
    TREE = "tree"  # a row a node, in preorder; `sources` holds the parent's row within the record, -1 for the root
    GRAPH = "graph"  # vertices (`sources` and `targets` -1), then edges, which name their vertices' rows in the record


class Records(NamedTuple):
    """Record i has the rows from `starts[i]` to `starts[i + 1]`. A column that the shape does not use is empty.

    Kinds get `labels` numbered by the run's alphabet, with DROPPED for a label that no pattern may hold.
    Stored EDGES also have in `sources` a number for each row's vertex, which tells dropped vertices apart.
    A TREE or a GRAPH whose nodes hold sets ends with a row for each label beyond a node's first: see FURTHER.
    """

    starts: I64
    labels: I32
    times: I64 = NO_TIMES
    sources: I32 = NO_WORDS
    targets: I32 = NO_WORDS

    @property
    def number(self) -> int:
        return len(self.starts) - 1

    def take(self, chosen: np.ndarray) -> "Records":
        starts, rows = ragged_take(self.starts, chosen)
        columns = [column[rows] if len(column) else column for column in self[1:]]
        return Records(starts, *columns)  # type: ignore[arg-type]


@dataclass(frozen=True)
class Clock:
    """What times count: `ticks` of them make one unit of the input's numbers or, with `dates`, one second."""

    dates: bool = False
    ticks: int = 1


@dataclass(frozen=True)
class Batch:
    """Some records as a reader gives them. Their labels index `labels`, which serves this batch alone.

    Without `ids`, a record's id is its position in the input, from 0. Labels, ids and classes are spelled by
    `vatmine.options.labels.spell`, which for text is UTF-8.

    `outcomes` and `values` are `vatmine.vat.decimals`. There is an outcome for each record. With `values`, the records
    are ITEMS, and each row has in `times` its place in `values`.
    """

    records: Records
    labels: Texts
    ids: Texts | None = None
    classes: Texts | None = None
    clock: Clock = Clock()
    outcomes: I64 | None = None
    values: I64 | None = None
