"""The records behind a pattern, drawn whole: with their rare labels too."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from vatmine.options.labels import text_of
from vatmine.report.drawing import Artist, shortened
from vatmine.run.run import Run
from vatmine.storage.db import Holders
from vatmine.storage.session.dataset import Dataset
from vatmine.vat.patterns import Codes

AT_A_TIME = 10
MOST_ROWS = 1000  # a record with more items, nodes or edges is only named


def _names(data: Dataset, numbers: np.ndarray) -> dict[int, str]:
    wanted = np.unique(numbers)
    return {
        number: shortened(texts.at(number - first))
        for first, texts, _ in data.labels()
        for number in wanted[(first <= wanted) & (wanted < first + texts.number)].tolist()
    }


def _holders(run: Run, pattern: Codes, skip: int) -> Iterator[Holders]:
    """Reading stops as soon as enough are found."""
    left = AT_A_TIME
    for holders in run.db.holders(pattern):
        chosen, skip = holders[skip : skip + left], max(0, skip - len(holders))
        if chosen:
            yield chosen
        if not (left := left - len(chosen)):
            return


def records_behind(run: Run, pattern: Codes, skip: int) -> list[dict[str, Any]]:
    """The next few records that contain the pattern, after the first `skip`."""
    artist, found = Artist(run), list[dict[str, Any]]()
    for holders in _holders(run, pattern, skip):
        records = holders.whole()
        drawn = np.flatnonzero(np.diff(records.starts) <= MOST_ROWS)
        small = records.take(drawn)
        names = _names(run.data, small.labels)
        drawings = dict(zip(drawn.tolist(), artist.records(small, names.__getitem__), strict=True))
        found += ({"id": str(name), "drawing": drawings.get(i)} for i, name in enumerate(holders.ids(text_of)))
    return found
