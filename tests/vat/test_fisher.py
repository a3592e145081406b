import math
from collections import defaultdict

import numpy as np
import pytest
from scipy.stats import hypergeom

from vatmine.vat.bulk.fisher import exact_p, log10_p_of


def tables(records):
    margins = [(left, right) for left in range(records + 1) for right in range(records + 1)]
    return [(both, *pair) for pair in margins for both in range(max(0, sum(pair) - records), min(pair) + 1)]


@pytest.mark.parametrize("records", [1, 7, 24])
def test_every_small_table(records):
    found, by_p = log10_p_of(*np.array(tables(records)).T, records), defaultdict(set)
    for table, logarithm in zip(tables(records), found, strict=True):
        p = exact_p(*table, records)
        assert float(p) == pytest.approx(hypergeom.sf(table[0] - 1, records, *table[1:]))
        assert logarithm == pytest.approx(math.log1p(p - 1) / math.log(10) if p > 0.5 else math.log10(p), rel=1e-11)
        by_p[p].add(logarithm)
    assert sum(len(each) > 1 for each in by_p.values()) <= len(by_p) // 50


@pytest.mark.parametrize(
    ("table", "records"),
    [((900, 2000, 3000), 9000), ((3, 40, 50), 2**31 - 1), ((640, 2000, 3000), 9000), ((2000, 2000, 2000), 50_000)],
)
def test_large_tables(table, records):
    p = exact_p(*table, records)
    (found,) = log10_p_of(*np.array([table]).T, records)
    assert found == pytest.approx(math.log10(p.numerator) - math.log10(p.denominator), rel=1e-9)
