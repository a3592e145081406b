"""Which parts of one level of the search tree a probe follows, and with what chance.

Any chances give an unbiased estimate. It is steadiest if they are proportional to what lies below, so that is guessed
from the members' counts, in several ways that each get an equal share of the sample.
"""

import math
from typing import NamedTuple

import numpy as np

from vatmine.storage.metatable import MetaTable
from vatmine.storage.search.db import SearchDB
from vatmine.storage.search.tables import IDs
from vatmine.vat import thinning
from vatmine.vat.jit import F64, I64

POWERS = np.array([[2], [0.5], [1], [4], [8], [32]])  # at which Chernoff's bound is tried
PART_WORDS = 100_000  # in the VATs of the members that are followed together
PART_MEMBERS = 32
DEEPEST = 512  # frames of a thinned search


class Choice(NamedTuple):
    """Members of one of the entries."""

    entry: int
    first: int
    last: int
    chance: float


class _Members(NamedTuple):
    """Those of all the entries of a level, end to end."""

    entries: I64  # the entry of each
    places: I64  # in its class
    counts: I64

    @classmethod
    def of(cls, entries: list[IDs], tables: list[MetaTable]) -> "_Members":
        lengths = np.array([ids.last - ids.first for ids in entries])
        owners = np.repeat(np.arange(len(entries)), lengths)
        offsets = np.array([ids.last for ids in entries]) - np.cumsum(lengths)
        counts = [table.outline.counts[ids.first : ids.last] for table, ids in zip(tables, entries, strict=True)]
        return cls(owners, np.arange(len(owners)) + offsets[owners], np.concatenate(counts, dtype=np.int64))


def _words_a_record(table: MetaTable) -> float:
    """A table without pages is taken to be like its nearest ancestor with some."""
    built = next((each for each in table.lineage() if each.built), None)
    return built.words / max(1, built.records) if built else 1.0


def _guesses(tables: list[MetaTable], members: _Members, least: int, is_set: bool) -> np.ndarray:
    """A row for each way of guessing, with the logarithm of the patterns under each member, up to a factor.

    A member's partners are the siblings that can extend it: in a set, only those before it.
    """
    siblings = [table.outline.counts for table in tables]
    widths = np.array([len(each) for each in siblings])
    shares = np.minimum(1, np.concatenate(siblings) / np.repeat([max(1, table.records) for table in tables], widths))
    sums = np.zeros((len(POWERS), len(shares) + 1))
    np.cumsum(np.log1p(shares**POWERS), axis=1, out=sums[:, 1:])
    first = (np.cumsum(widths) - widths)[members.entries]
    partners = members.places if is_set else widths[members.entries]
    spread = sums[:, first + partners] - sums[:, first]
    slack = np.log(np.maximum(members.counts, least) / least)

    independent = (spread + POWERS * slack).min(axis=0)  # Chernoff's bound, were the partners independent
    alike = 3 * np.log1p(spread[0])  # the records are nearly equal
    hidden = 4 * np.log1p(partners)  # a few long records hide among the others
    return np.array([independent, 0.6 * independent, alike, hidden, np.zeros(len(slack))])


def _part_starts(words: np.ndarray, entries: I64) -> I64:
    """Cheap neighbours are followed together, as one scan then shows what lies below each."""
    parts = np.floor(np.cumsum(np.maximum(words / PART_WORDS, 1 / PART_MEMBERS)))
    return np.flatnonzero(np.diff(parts + entries, prepend=-1))


def _chances(sizes: np.ndarray, width: int) -> np.ndarray:
    """They add up to `width`, and none is above 1. `sizes` has a row of logarithms for each way of guessing."""
    if sizes.shape[1] <= width:
        return np.ones(sizes.shape[1])
    shares = np.exp(np.maximum(sizes - sizes.max(axis=1, keepdims=True), -30))
    scores = (shares / shares.sum(axis=1, keepdims=True)).sum(axis=0)
    falling = np.sort(scores)[::-1]
    rests = np.cumsum(falling[::-1])[::-1]
    scales = (width - np.arange(width)) / rests[:width]  # if so many of the first are certain
    scale = scales[np.argmax(falling[:width] * scales <= 1 + 1e-9)]
    return np.asarray(np.minimum(1, scores * scale))


class Sampler:
    def __init__(self, db: SearchDB, is_set: bool, seed: int = 0) -> None:
        self.db, self._is_set, self._random = db, is_set, np.random.default_rng(seed)

    def figures(self, width: float) -> F64:
        """For a thinned search to begin with."""
        figures = np.zeros(thinning.HEAD + DEEPEST * thinning.ROW)
        figures[thinning.WIDTH], figures[thinning.IS_SET] = width, self._is_set
        figures[thinning.HEAD + thinning.CREDIT :: thinning.ROW] = self._random.random(DEEPEST)
        return figures

    def choose(self, entries: list[IDs], weights: list[float], width: int) -> list[Choice]:
        """`width` parts of the entries, whose weights are logarithms. A lone entry that fits an arena is one part.

        The sample is systematic in the order of the first guess, so each stratum has its share (after Chen 1992).
        """
        if len(entries) == 1 and self.db.fits(entries[0]):
            return [Choice(0, entries[0].first, entries[0].last, 1.0)]
        tables = [self.db.tables[ids.table] for ids in entries]
        members = _Members.of(entries, tables)
        words = members.counts * np.array([_words_a_record(table) for table in tables])[members.entries]
        starts = _part_starts(words, members.entries)
        owners, firsts = members.entries[starts], members.places[starts]

        guesses = _guesses(tables, members, self.db.workspace().goal.floor, self._is_set)
        guesses = np.logaddexp.reduceat(guesses, starts, axis=1)
        doublings = np.array([table.outline.folded for table in tables])  # a folded label doubles all that is below
        chances = _chances((weights + math.log(2) * doublings)[owners] + guesses, width)

        order = np.argsort(guesses[0], kind="stable")
        passed = np.floor(np.cumsum(chances[order]) + self._random.random())
        chosen = np.sort(order[np.diff(passed, prepend=0) > 0])
        lasts = firsts + np.diff(starts, append=len(words))
        columns = owners, firsts, lasts, chances
        return list(map(Choice, *(column[chosen].tolist() for column in columns)))
