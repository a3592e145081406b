"""The records behind a pattern, drawn whole: with their rare labels too."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from vatmine.family.matching import Matcher
from vatmine.options.labels import text_of
from vatmine.report.drawing import Artist
from vatmine.storage.session.dataset import Dataset
from vatmine.vat.patterns import Codes

AT_A_TIME = 10
MOST_ROWS = 1000  # a record with more items, nodes or edges is only named


def _names(data: Dataset, numbers: np.ndarray) -> dict[int, str]:
    wanted = np.unique(numbers)
    return {
        number: text_of(texts.at(number - first))
        for first, texts, _ in data.labels()
        for number in wanted[(first <= wanted) & (wanted < first + texts.number)].tolist()
    }


def _holders(matcher: Matcher, pattern: Codes, skip: int) -> Iterator[tuple[int, np.ndarray]]:
    """Pages and places in them. Reading stops as soon as enough are found."""
    left = AT_A_TIME
    for page in range(matcher.run.data.facts.pages):
        for hits in matcher.hits(pattern, matcher.page(page)):
            chosen, skip = hits.records[skip : skip + left], max(0, skip - len(hits.records))
            if len(chosen):
                yield page, chosen
            if not (left := left - len(chosen)):
                return


def records_behind(matcher: Matcher, pattern: Codes, skip: int) -> list[dict[str, Any]]:
    """The next few records that contain the pattern, after the first `skip`."""
    data, artist = matcher.run.data, Artist(matcher.run)
    found = []
    for page, chosen in _holders(matcher, pattern, skip):
        records = data.records(page, np.arange(data.facts.labels, dtype=np.int32)).take(chosen)
        drawn = np.flatnonzero(np.diff(records.starts) <= MOST_ROWS)
        small = records.take(drawn)
        drawings = dict(zip(drawn.tolist(), artist.records(small, _names(data, small.labels).__getitem__), strict=True))
        ids, first = data.ids(page), data.first_record(page)
        for i, place in enumerate(chosen.tolist()):
            found.append({"id": text_of(ids.at(place)) if ids else str(first + place), "drawing": drawings.get(i)})
    return found
