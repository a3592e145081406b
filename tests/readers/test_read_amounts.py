"""Outcomes and values are stored exactly, with their records and items."""

import random
import re
from collections import Counter
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reading import CRAMPED, saved
from support import quick

import vatmine
from vatmine.errors import InputError
from vatmine.options.reading import Reading
from vatmine.readers.numbers import read_numbers
from vatmine.readers.opening import open_input
from vatmine.storage.backends.memory import MemoryStorage
from vatmine.storage.session.dataset import Dataset
from vatmine.storage.session.labels import LabelRoom
from vatmine.vat import decimals
from vatmine.vat.texts import texts_of


def stored(data, **options):
    budget = replace(CRAMPED, page=512)
    source = open_input(data, Reading.of(options), None, budget, MemoryStorage)
    return Dataset.write(MemoryStorage(), "", source.shape, source.batches(), LabelRoom(1 << 24, MemoryStorage))


def written(folder, text, name="a.csv"):
    return saved(folder, name, text)


def outcomes_of(data):
    limbs = np.hstack([data.outcomes(page) for page in range(data.facts.pages)])
    return [Fraction(decimals.from_limbs(column), 10**data.facts.outcome_places) for column in limbs.T]


def labels_of(data):
    return [label.decode() for _, texts, _ in data.labels() for label in texts.tolist()]


def values_of(data):
    labels, found = labels_of(data), []
    for page in range(data.facts.pages):
        records, values = data.records(page, np.arange(len(labels), dtype=np.int32)), data.values(page).tolist()
        for i in range(records.number):
            found.append(Counter())
            for row in range(*records.starts[i : i + 2]):
                found[-1][labels[records.labels[row]]] += Fraction(values[row], 10**data.facts.value_places)
    return [dict(each) for each in found]


@quick(100)
@given(
    st.lists(st.tuples(st.integers(1 - 10**36, 10**36 - 1), st.integers(-9, 40), st.sampled_from("feE")), min_size=1)
)
def test_numbers_keep_every_digit(parts):
    texts = [format(Decimal(f"{digits}e{-places}"), form) for digits, places, form in parts]
    numbers, is_number = read_numbers(texts_of(map(str.encode, texts)))
    assert is_number.all()
    limbs = decimals.limbs_of(numbers, 40, 10)
    assert [Fraction(decimals.from_limbs(column), 10**40) for column in limbs.T] == list(map(Fraction, texts))


def test_what_is_no_number():
    cells = ["", ".", "-", "1e", "1e+-2", "1.2.3", "nan", "inf", "1,234", "1e999", "1" * 37, "0x1", "1,5", "+.5", "7."]
    numbers, is_number = read_numbers(texts_of(map(str.encode, cells)))
    assert is_number.tolist() == [False] * 12 + [True] * 3
    assert decimals.scaled(numbers[12:], 1).tolist() == [15, 5, 70]


def test_outcomes_of_17_digits_from_a_column_a_list_and_a_file(tmp_path):
    draw = random.Random(1)
    floats = [draw.gauss(0, 1) * 10.0 ** draw.randint(-9, 9) for _ in range(200)]
    exact = [Fraction(repr(each)) for each in floats]
    table = written(tmp_path, "a,y\n" + "".join(f"x,{each!r}\n" for each in floats))
    beside = written(tmp_path, "".join(f"{each!r}\n" for each in floats), "y.txt")
    for data in (
        stored(table, format="table", outcome="y"),
        stored([{"a": "x", "y": each} for each in floats], format="table", outcome="y"),
        stored([["a=x"]] * 200, outcomes=np.array(floats)),
        stored([["a=x"]] * 200, outcomes=beside),
    ):
        assert outcomes_of(data) == exact and labels_of(data) == ["a=x"] and not data.roundings
        assert Fraction(data.facts.outcome_total, 10**data.facts.outcome_places) == sum(exact)


@pytest.mark.parametrize("more", [{"item": "a"}, {"item": "a", "time": "t"}, {"source": "a", "target": "b"}])
def test_an_outcome_follows_its_id(tmp_path, more):
    rows = [f"{i % 40},p{i % 3},q,{-i},{'' if i < 20 else i % 40 / 4},c" for i in range(160)]
    path = written(tmp_path, "id,a,b,t,y,c\n" + "\n".join(rows))
    data, plain = (stored(path, id="id", class_="c", **more, **each) for each in ({"outcome": "y"}, {}))
    ids = [int(each) for page in range(data.facts.pages) for each in data.ids(page).tolist()]
    assert outcomes_of(data) == [Fraction(each, 4) for each in ids] and len(ids) == 40
    assert data.digest()[:8] == plain.digest()


def test_a_second_class_is_found_among_ids_that_are_numbers():
    with pytest.raises(InputError, match="row 3: the rows of id '7' have different classes"):
        stored(pa.table({"id": [7, 8, 7], "a": list("pqr"), "c": list("xxy")}), id="id", item="a", class_="c")


def test_the_outcome_of_a_skipped_molecule_goes_with_it():
    data = stored([{"m": each} for each in ("CC", "C(", "CO")], smiles="m", skip_invalid=True, outcomes=[1, 2, 3])
    assert outcomes_of(data) == [1, 3]


def test_values_multiply_and_add_up(tmp_path):
    path = written(
        tmp_path, "id,a,n,price,y\n1,p,2,0.1,5\n2,p,-1,0.000000000025,6\n1,q,3,1e2,5.0\n1,p,1,0.2,5\n2,,,,\n"
    )
    data = stored(path, id="id", item="a", value=["n", "price"], outcome="y")
    assert values_of(data) == [{"p": Fraction("0.4"), "q": 300}, {"p": Fraction("-0.000000000025")}]
    assert outcomes_of(data) == [5, 6] and data.facts.has_losses and not data.roundings
    data = stored(path, id="id", item="a", value="n", where="n>0", map=vatmine.Mapper(groups={"g": ["p", "q"]}))
    assert values_of(data) == [{"g": 6}] and not data.facts.has_losses


def test_values_too_long_to_sum_are_rounded_with_a_note():
    data = stored([{"id": i, "a": "p", "v": 6 * 2.55} for i in range(1000)], id="id", item="a", value="v")
    assert values_of(data) == [{"p": Fraction("15.3")}] * 1000 and "rounded to 14 decimals" in data.roundings[0]


def test_the_values_of_spmf(tmp_path):
    data = stored(written(tmp_path, "1 2:9:4 5\n3 1 :1:-1 2.5:7\n" * 50, "a.txt"))
    assert values_of(data) == [{"1": 4, "2": 5}, {"3": -1, "1": Fraction("2.5")}] * 50
    for line in ("1 2:9:4\n", "1 2:9:4 5 6\n", "1 2:9:4 x\n"):
        with pytest.raises(InputError, match="line 201: the values are not one number for each item"):
            stored(written(tmp_path, "1 2:9:4 5\n" * 200 + line, "a.txt"))


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ("1,p,1\n2,p,x", {"format": "table", "outcome": "y"}, "line 3: the outcome in column 'y' is 'x', which is no"),
        ("1,p,1\n2,p,", {"format": "table", "outcome": "y"}, "line 3: the outcome in column 'y' is missing"),
        ("1,p,1\n2,p,1\n1,q,2", {"id": "id", "item": "a", "outcome": "y"}, "line 4: the outcome of id '1' .* line 2"),
        ("1,p,1\n2,p,1\n1,q,2", {"id": "id", "item": "a", "class_": "y"}, "line 4: the rows of id '1' .* '1' and '2'"),
        ("1,p,1\n2,p,", {"id": "id", "item": "a", "outcome": "y"}, "id '2' has no outcome"),
        ("1,p,1\n2,p,", {"id": "id", "item": "a", "value": "y"}, "line 3: the value in column 'y' is missing"),
        ("1,p;q,1", {"id": "id", "item": "a", "value": "y", "item_separator": ";"}, "line 2: the row has several"),
        ("1,p,1", {"format": "table", "value": "y"}, "--value needs a table with a row for each item"),
        ("1,p,1", {"id": "id", "item": "a", "time": "id", "value": "y"}, "--value is for itemsets"),
        ("1,p,1e19", {"id": "id", "item": "a", "value": "y"}, "give them in a larger unit"),
        ("1,p,1", {"format": "table", "outcomes": [1, 2]}, "more outcomes than the 1 records"),
    ],
)
def test_bad_amounts_are_refused(tmp_path, rows, options, message):
    with pytest.raises(InputError) as refusal:
        stored(written(tmp_path, "id,a,y\n" + rows), **options)
    assert re.search(message, refusal.value.message)
