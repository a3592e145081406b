"""The labels of other data that the mined data lacks, found by a sort of both dictionaries' hashes."""

import numpy as np

from vatmine.options.labels import TYPED, text_of
from vatmine.run.resources import Resources
from vatmine.storage.session.dataset import Dataset
from vatmine.storage.sort import Sorter, rows_of

ROW = np.dtype([("mark", ">i8"), ("number", ">u4")])  # 0 for a mined label, which so comes first; else from 1


def _add(sorter: Sorter, data: Dataset, is_other: bool) -> None:
    for first, texts, _ in data.labels():
        rows = np.zeros(texts.number, ROW)
        rows["mark"] = [hash(label.removeprefix(TYPED).strip()) for label in map(texts.at, range(texts.number))]
        if is_other:
            rows["number"] = first + 1 + np.arange(texts.number)
        sorter.add(rows_of(rows))


def unknown_labels(other: Dataset, mined: Dataset, resources: Resources) -> str | None:
    """What to say of them, if there are any."""
    unknown, place = 0, other.facts.labels
    known = np.zeros(0, np.int64)
    with Sorter(resources.scratch, resources.budget.work // 2) as sorter:
        _add(sorter, mined, is_other=False)
        _add(sorter, other, is_other=True)
        for batch in sorter.sorted():
            rows = batch.data.view(ROW)
            known = np.append(known[-1:], rows["mark"][rows["number"] == 0])
            numbers = rows["number"][~np.isin(rows["mark"], known)]
            unknown += len(numbers)
            place = int(numbers.min(initial=place + 1)) - 1
    if not unknown:
        return None
    example = next(texts.at(place - first) for first, texts, _ in other.labels() if place < first + texts.number)
    share = f"{unknown:,} of the other data's {other.facts.labels:,} labels"
    return f"the mined data lacks {share}, such as {text_of(example)[:80]!r}"
