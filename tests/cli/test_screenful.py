"""A terminal's first rows, from a family that is only counted."""

import random

import pytest

import vatmine
from vatmine.cli import screenful
from vatmine.session.opening import mine_into
from vatmine.storage.family import log

DRAW = random.Random(3)
RECORDS = [DRAW.sample(range(16), 9) for _ in range(40)]
TARGET = {"classes": [DRAW.choice("ab") for _ in RECORDS], "target_class": "a"}


@pytest.mark.parametrize("most_kept", [0, 200, 1 << 30])
@pytest.mark.parametrize(
    "options",
    [{}, {"min_size": 3, "max_size": 4}, {"include": [5]}, {"only": "closed"}, {"only": "maximal"}, TARGET],
)
def test_the_first_rows_are_those_of_the_whole_family(options, most_kept, monkeypatch):
    whole = vatmine.mine(RECORDS, min_count=3, **options)
    monkeypatch.setattr(screenful, "MOST_KEPT", most_kept)
    monkeypatch.setattr(log, "PAGE_BYTES", 100)
    sink = screenful.Screenful()
    counted = mine_into(RECORDS, {"min_count": 3, "quantum": 5, **options}, sink=sink)
    assert (counted.total, counted.log.nbytes) == (whole.total, 0)
    assert sink.best().preview() == whole.preview()
    assert (sink._log.totals.patterns == whole.total) == (most_kept > 200)


def test_an_order_that_needs_every_row_stores_them():
    sink = screenful.Screenful()
    family = mine_into(RECORDS, {"min_count": 3, "sort_by": "size"}, sink=sink)
    assert sink.best() is None and len(list(family)) == family.total > 20
