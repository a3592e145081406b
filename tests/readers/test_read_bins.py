from collections import Counter

import numpy as np
import pytest
from reading import read, refusal

import vatmine
from vatmine.errors import InputError
from vatmine.readers.mapping import by_rate

AGES = list(range(20, 80)) * 5
PEOPLE = {
    "age": AGES,
    "noise": [i // 60 * 11 + i % 11 % 3 for i in range(300)],
    "kids": [i % 3 for i in range(300)],
    "rich": ["yes" if 40 <= age < 65 else "no" for age in AGES],
}


def labels(family):
    return {found.pattern[0]: found.count for found in family}


def test_auto_cuts_columns_of_many_numbers():
    data = {"age": [*AGES[:60], "?"], "kids": [i % 10 for i in range(61)], "name": [f"n{i}" for i in range(61)]}
    found = Counter(label for record in read(data, bins="auto").records for label in record)
    assert [found[f"age={span}"] for span in ("[20,35)", "[35,50)", "[50,65)", "[65,79]")] == [15] * 4
    assert found["kids=0"] == 7 and found["name=n1"] == 1 and "age=?" not in found


def test_a_column_by_name():
    found = labels(vatmine.mine(PEOPLE, bins={"age": 2}, item="age", min_count=1))
    assert found == {"age=[20,50)": 150, "age=[50,79]": 150}
    assert "not a number" in refusal(PEOPLE, bins="rich=2")
    assert "column=range" in refusal(PEOPLE, bins="auto", format="baskets")
    with pytest.raises(InputError, match="age=4"):
        vatmine.mine(PEOPLE, bins="age")


@pytest.mark.parametrize("way", [{"class_": "rich"}, {"classes": PEOPLE["rich"], "ignore": "rich"}])
def test_a_target_chooses_the_edges_and_other_data_keeps_them(way):
    family = vatmine.mine(PEOPLE, bins="auto", target_class="yes", min_count=1, max_size=1, **way)
    ages = {"age=[20,40)": 100, "age=[40,65)": 125, "age=[65,79]": 75}
    assert labels(family) == ages | {f"kids={i}": 100 for i in range(3)}
    other = {"age": [41, 64, 99], "noise": [1, 2, 3], "kids": [0, 0, 0], "rich": ["no"] * 3}
    assert np.sort(np.asarray(family.matrix(other).sum(0)).ravel()).tolist() == [0, 0, 0, 1, 2, 3]
    with pytest.raises(InputError, match="would flatter"):
        family.beyond_chance(max_p=0.05)
    tested = vatmine.mine(PEOPLE, bins="auto", target_class="yes", min_count=1, max_size=1, max_p=0.05, **way)
    assert labels(tested) == {"age=[50,65)": 75, "age=[35,50)": 75}


def test_many_numbers_are_cut_near_the_change():
    spans = np.zeros(0, by_rate.SPAN)
    for numbers in np.split(np.arange(50_000), 10):
        more = np.array([(n, n, 1, n >= 31_415) for n in numbers], by_rate.SPAN)
        spans = by_rate.extended(spans, more, 50_000)
    assert len(spans) <= 2 * by_rate.PLACES and spans["count"].sum() == 50_000
    assert all(abs(edge - 31_415) < 100 for edge in by_rate.edges_of(spans) or [0])


@pytest.mark.parametrize(
    ("below", "number", "edge"), [(6849, 7298, 7000), (39, 40, 40), (-3, 2, 0), (-0.26, -0.12, -0.2)]
)
def test_edges_are_round(below, number, edge):
    assert by_rate.roundest(below, number) == edge
