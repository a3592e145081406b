"""Leave out of patterns the ancestors that their own items bring. Records hold every ancestor of each item."""

import numpy as np

from vatmine.run import Run
from vatmine.storage.family import Patterns
from vatmine.vat.patterns import Codes, codes_of
from vatmine.vat.texts import ragged_take, starts_of


class Taxonomy:
    def __init__(self, run: Run) -> None:
        parents, alphabet = run.session.taxonomy, run.alphabet
        lineages = []
        for label in alphabet.values:
            above, fresh = set[str](), {str(label)}
            while fresh := {parent for each in fresh for parent in parents.get(each, ())} - above:
                above |= fresh
            lineages.append([number for number in map(alphabet.find, above) if number is not None])
        self._ancestors = codes_of(lineages)

    def stripped(self, batch: Patterns) -> Patterns:
        """Without each label that is above another of the same set or event."""
        starts, words = batch.codes
        breaks = words < 0
        breaks[starts[:-1]] = True
        groups, labels = np.cumsum(breaks) << 32, np.flatnonzero(words >= 0)
        runs, places = ragged_take(self._ancestors.starts, words[labels])
        implied = np.repeat(groups[labels], np.diff(runs)) + self._ancestors.words[places]
        kept = ~np.isin(groups + words, implied) | (words < 0)
        codes = Codes(starts_of(kept)[starts], words[kept])
        return batch._replace(codes=codes, sizes=batch.sizes - np.diff(starts) + np.diff(codes.starts))

    def unpaired(self, batch: Patterns) -> Patterns:
        """The patterns that pair no label with its own ancestor."""
        return batch.take(self.stripped(batch).sizes == batch.sizes)
