"""Leave out of patterns the ancestors that their own items bring. Records hold every ancestor of each item."""

import numpy as np

from vatmine.readers.mapping.mapper import ancestors_of
from vatmine.run.run import Run
from vatmine.storage.family.log import Patterns
from vatmine.vat.patterns import Codes, codes_of
from vatmine.vat.sequence.layout import JOIN
from vatmine.vat.texts import ragged_take, starts_of


class Taxonomy:
    def __init__(self, run: Run) -> None:
        parents, alphabet = run.taxonomy, run.alphabet
        lineages = []
        for label in alphabet.values:
            above = ancestors_of(parents, [str(label)])
            lineages.append([number for number in map(alphabet.find, above) if number is not None])
        self._ancestors = codes_of(lineages)
        self._is_set = run.kind.is_set

    def stripped(self, batch: Patterns) -> Patterns:
        """Without each label that is above another of the same set or event."""
        starts, words = batch.codes
        places = np.flatnonzero(words >= 0)
        opens = np.isin(places, starts) if self._is_set else np.r_[JOIN + 1, words][places] != JOIN
        groups, labels = np.cumsum(opens), words[places]
        runs, above = ragged_take(self._ancestors.starts, labels)
        implied = np.repeat(groups << 32, np.diff(runs)) + self._ancestors.words[above]
        chosen = ~np.isin((groups << 32) + labels, implied)
        kept = np.zeros(len(words), bool)
        kept[places[chosen]] = True
        sizes = np.diff(starts_of(kept)[starts])
        if not self._is_set:
            kept[places[chosen][1:][np.diff(groups[chosen]) == 0] - 1] = True
        return batch._replace(codes=Codes(starts_of(kept)[starts], words[kept]), sizes=sizes)

    def unpaired(self, batch: Patterns) -> Patterns:
        """The patterns that pair no label with its own ancestor."""
        return batch.take(self.stripped(batch).sizes == batch.sizes)
