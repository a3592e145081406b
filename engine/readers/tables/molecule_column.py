"""A table's column of molecules. They are items, so that rows are filtered and grouped as ever, and then graphs."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from vatmine.readers.grids.grid import Grid
from vatmine.readers.objects.molecules import Molecules, title_of
from vatmine.readers.objects.structures import Structure, batch_of
from vatmine.readers.relabel import bounded
from vatmine.readers.source import Job
from vatmine.readers.strings import words
from vatmine.readers.values import as_label
from vatmine.vat.records import Batch, Records

PIECE = 1 << 14  # bytes of molecules that are parsed at once; as Python objects they take 200 times that


def _union(parts: list[Structure], id: str | None) -> Structure:
    """One graph that has these side by side."""
    atoms: list[str] = []
    bonds = Structure([], [], [])
    for part in parts:
        count = part.sources.count(-1)
        bonds.labels.extend(part.labels[count:])
        bonds.sources.extend(len(atoms) + atom for atom in part.sources[count:])
        bonds.targets.extend(len(atoms) + atom for atom in part.targets[count:])
        atoms += part.labels[:count]
    return Structure(atoms + bonds.labels, [-1] * len(atoms) + bonds.sources, [-1] * len(atoms) + bonds.targets, id)


class MoleculeColumn:
    """The molecules are the grids' last column."""

    def __init__(self, job: Job) -> None:
        self._job, self._molecules = job, Molecules(job)
        self._parsed: dict[str, object] = {}  # those of the latest piece, which without --id are the next to be used

    def valid(self, grids: Iterable[Grid]) -> Iterator[Grid]:
        """In small pieces, without the rows that --skip-invalid leaves out."""
        given = self._molecules.given
        for grid in grids:
            sizes = np.cumsum(np.diff(grid.values.starts)[grid.cells[:, -1]] + 1)
            for rows in np.split(np.arange(len(sizes)), np.flatnonzero(np.diff(sizes // PIECE)) + 1):
                cells = words(grid.values.take(grid.cells[rows, -1]))
                self._parsed = {cell: self._molecules.parsed(cell) for cell in cells}
                kept = np.zeros(len(sizes), np.bool_)
                for row, cell in zip(rows.tolist(), cells, strict=True):
                    kept[row] = self._parsed[cell] is not None and cell not in self._job.reading.missing
                    if not kept[row]:
                        self._molecules.reject(cell, f"{grid.place} {grid.lines[row]}", given.number + row)
                if kept.any():
                    yield grid.take(kept).compact()
            given.number += len(sizes)
        self._molecules.finish()

    def items(self, grid: Grid) -> Batch:
        codes, values = grid.column(-1)
        return Batch(Records(np.arange(len(codes) + 1), codes), values)

    def _graph(self, cells: list[str]) -> Structure:
        molecules = (self._parsed.get(cell) or self._molecules.parsed(cell) for cell in dict.fromkeys(cells))
        return _union(list(map(self._molecules.graph, molecules)), title_of(cells[0]) or None)

    def graphs(self, batches: Iterable[Batch]) -> Iterator[Batch]:
        """A record holds all the molecules of its rows. Without --id, molfiles are named by their titles."""
        position, has_titles = 0, False
        if kept := self._job.parts.resumed("graphs", lambda: [position, has_titles]):
            position, has_titles = kept
        for batch in bounded(batches, 64):
            cells, starts = words(batch.labels.take(batch.records.labels)), batch.records.starts.tolist()
            group = [self._graph(cells[start:stop]) for start, stop in pairwise(starts)]
            if not position:
                has_titles = batch.ids is None and group[0].id is not None
            made = batch_of(group, position, has_titles, as_label)
            yield replace(batch, records=made.records, labels=made.labels, ids=made.ids or batch.ids)
            position += len(group)
            if self._job.grouped:  # their rows were all shown before
                self._job.watch("reading", position, "molecules", None)
