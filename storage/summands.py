"""What each stored record adds to a pattern's sums, as `vatmine.vat.search.summing` lays it out."""

from dataclasses import replace

import numpy as np

from vatmine.storage.session.dataset import Dataset
from vatmine.vat.jit import F64, I32, I64
from vatmine.vat.search.summing import IMPACT, Summing
from vatmine.vat.summed.measures import scores_of


def impacts_of(sums: Summing, limbs: I64) -> F64:
    """How far each record is above the mean."""
    return scores_of(replace(sums, classes=0, valued=False), limbs.T, np.ones(limbs.shape[1], np.int64))


def summands_of(data: Dataset, sums: Summing, page: int) -> I32:
    """A row a record."""
    columns: list[np.ndarray] = [data.classes(page)] if sums.classes else []
    if sums.limbs:
        limbs = data.outcomes(page)
        columns += [*limbs]
        if sums.measure == IMPACT:
            is_above = impacts_of(sums, limbs) >= 0
            columns += [is_above, *(limbs * is_above)]
    return np.column_stack(columns).astype(np.int32)
