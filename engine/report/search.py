"""The search box, as a view of a family. `assets/dom.js` applies the same rule to the rows of a report."""

import numpy as np

from vatmine.family.view import Test, View
from vatmine.options.labels import text_of
from vatmine.run.alphabet import Alphabet
from vatmine.vat.bulk.family.batches import Patterns


def _matches(alphabet: Alphabet, term: str) -> list[int]:
    if (number := alphabet.find(term)) is not None:
        return [number]
    term = term.lower()
    return [number for number, label in enumerate(alphabet.spelled) if term in text_of(label).lower()]


def _holding_any(labels: list[int]) -> Test:
    def test(batch: Patterns) -> np.ndarray:
        so_far = np.concatenate([[0], np.isin(batch.codes.words, labels).cumsum()])
        return np.diff(so_far[batch.codes.starts]) > 0

    return test


def searched(view: View, alphabet: Alphabet, query: str) -> View:
    """Terms are separated by commas, and a pattern must match all. A term is a whole label if there is one, and else
    a part of one, in any case."""
    terms = [query] if alphabet.find(query) is not None else map(str.strip, query.split(","))
    for term in filter(None, terms):
        labels = _matches(alphabet, term)
        if not labels:
            return view.nothing()
        view = view.requiring(np.array(labels, np.int32)) if len(labels) == 1 else view.testing(_holding_any(labels))
    return view
