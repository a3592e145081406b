import random

from support import mined

import vatmine


def test_the_large_pattern_among_a_hundred_billion_middling_ones():
    records = [[item for item in range(1, 41) if item != lacking] for lacking in range(1, 41)] + [range(41, 80)] * 20
    assert mined(records, min_count=20, colossal=1) == {tuple(range(41, 80)): 20}


def test_planted_patterns_whose_items_are_also_noise():
    rng = random.Random(5)
    planted = [tuple(sorted(rng.sample(range(300), size))) for size in (60, 50, 40)]
    records = [{item for item in range(300) if rng.random() < 0.25} for _ in range(1000)]
    for pattern in planted:
        for record in rng.sample(records, 30):
            record.update(pattern)
    family = vatmine.mine(records, min_count=30, colossal=8)
    found = {each.pattern: each.count for each in family}
    assert found.keys() >= set(planted)
    for pattern, count in found.items():
        holders = [record for record in records if record.issuperset(pattern)]
        assert (len(holders), set.intersection(*holders)) == (count, set(pattern))
    assert not family.summary.exhaustive
    assert mined(records, min_count=30, colossal=8, memory="256M", page_size=5000) == found
