"""What a search box means. `assets/search.js` applies the same rules to the rows of a report.

Commas and arrows separate terms, and a row must match them all. What follows an arrow must come later in a sequence,
or on the right of a rule. A term is a whole label if there is one, and else a part of one, whatever its case, accents,
spacing and order of words.
"""

import itertools
import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from vatmine.options.labels import text_of
from vatmine.run.run import Run
from vatmine.storage.forks import cached_property
from vatmine.vat.jit import I32

ARROW = re.compile(r"-+>|=>|→|⇒")
ACCENT = re.compile("[\u0300-\u036f]")
REMEMBERED = 64  # searches
MOST_LABELS = 50_000  # of the data, in which a term that matches no frequent label is looked for


def words_of(text: str) -> list[str]:
    return ACCENT.sub("", unicodedata.normalize("NFKD", text)).upper().lower().split()


def _matching(words: list[str], labels: list[list[str]]) -> list[int]:
    """The places of the labels that are these words or, failing those, that contain each."""
    joined, ordered = "".join(words), sorted(words)
    holding = [i for i, label in enumerate(labels) if all(word in "".join(label) for word in words)]
    return [i for i in holding if "".join(labels[i]) == joined or sorted(labels[i]) == ordered] or holding


class Search(NamedTuple):
    steps: list[list[I32]]  # between arrows, the terms; for each term, the labels that it may mean
    remarks: list[str]

    @property
    def terms(self) -> list[I32]:
        return [term for step in self.steps for term in step]


class LabelFinder:
    def __init__(self, run: Run) -> None:
        self._run = run
        self.search = lru_cache(REMEMBERED)(self._search)

    @cached_property
    def _frequent(self) -> list[list[str]]:
        return [words_of(text_of(label)) for label in self._run.alphabet.spelled]

    def _labels(self, term: str) -> I32:
        number = self._run.alphabet.find(term)
        return np.array(_matching(words_of(term), self._frequent) if number is None else [number], np.int32)

    def _why_absent(self, term: str) -> str:
        run = self._run
        pages = (zip(texts.tolist(), counts.tolist(), strict=True) for _, texts, counts in run.data.labels())
        known = [pair for pair in itertools.islice(itertools.chain.from_iterable(pages), MOST_LABELS) if pair[1]]
        found = [known[i] for i in _matching(words_of(term), [words_of(text_of(label)) for label, _ in known])]
        if not found and run.data.facts.labels > MOST_LABELS:
            return f"No label that reaches the run's least count, {run.min_count:,}, matches “{term}”."
        if not found:
            return f"No label in the data matches “{term}”."
        label, count = max(found, key=lambda pair: pair[1])
        cause = (
            f"below the run's least count, {run.min_count:,}" if count < run.min_count else "but the run left it out"
        )
        return f"“{text_of(label)}” is in the data with a count of {count:,}, {cause}."

    def _read(self, term: str, remarks: list[str]) -> list[I32]:
        """Words that are no label together may each be one."""
        if len(labels := self._labels(term)):
            return [labels]
        remarks.append(self._why_absent(term))
        apart = [self._labels(word) for word in term.split()]
        if not all(map(len, apart)):
            return [labels]
        remarks.append("Its words are searched for one by one.")
        return apart

    def _search(self, query: str) -> Search:
        if query.strip() and self._run.alphabet.find(query) is not None:
            return Search([[self._labels(query)]], [])
        steps, remarks = [], list[str]()
        for step in ARROW.split(query):
            terms = [term.strip() for term in step.split(",") if words_of(term)]
            steps.append([labels for term in terms for labels in self._read(term, remarks)])
        return Search(steps, remarks)
