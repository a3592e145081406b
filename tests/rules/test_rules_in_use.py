"""Rules on other data: tests, recounts and recommendations, against brute force."""

import csv
import json
import random
from fractions import Fraction

import openpyxl
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles.sequence import ends
from support import command, quick, summary_of

import vatmine
from vatmine.rules import index, recommending

pytestmark = pytest.mark.filterwarnings("ignore::vatmine.errors.Note")
baskets = st.lists(st.sets(st.sampled_from("abcdez"), min_size=1).map(sorted), min_size=1, max_size=10)
events = st.dictionaries(
    st.integers(0, 7), st.sets(st.sampled_from("aabc"), min_size=1, max_size=2), min_size=1, max_size=4
)
sequences = st.lists(
    events.map(lambda record: [(t, sorted(record[t])) for t in sorted(record)]), min_size=1, max_size=4
)
bounds = st.sampled_from([{}, {"max_gap": 2}, {"max_span": 3}])


def holders(data, pattern, bounds=None):
    if bounds is None:
        return [set(pattern) <= set(record) for record in data]
    return [pattern in ends(record, **bounds) for record in data]


def figures(rule, data, bounds=None):
    left, right = rule.antecedent, rule.consequent
    both, left, right = (sum(holders(data, each, bounds)) for each in (left + right, left, right))
    return (
        both,
        both / len(data),
        both / left if left else None,
        both * len(data) / (left * right) if left * right else None,
    )


def figures_of(rule):
    return rule.test_count, rule.test_support, rule.test_confidence, rule.test_lift


@quick(20)
@given(baskets, baskets)
def test_itemset_rules_on_other_data(data, other):
    rules = vatmine.mine_rules(data, min_count=1, sort_by="lift")
    tested = list(vatmine.mine_rules(data, min_count=1, sort_by="lift", test=other))
    assert [rule[:6] for rule in tested] == [rule[:6] for rule in rules]
    assert list(map(figures_of, tested)) == [figures(rule, other) for rule in rules]
    recounted = {rule[:2]: rule[2:6] for rule in rules.recount(other)}
    assert recounted == {rule[:2]: tuple(each or 0 for each in figures(rule, other)) for rule in rules}


@quick(15)
@given(sequences, sequences, bounds)
def test_sequence_rules_on_other_data(data, other, bounds):
    options = {"kind": "sequence", "min_count": 1, "max_size": 3, **bounds}
    there = {rule[:2]: rule.lift for rule in vatmine.mine_rules(other, **options)}
    for rule in vatmine.mine(data, **options).rules(test=other):
        assert figures_of(rule)[:3] == figures(rule, other, bounds)[:3]
        assert (rule.test_lift or None) == there.get(rule[:2])


def best_for(rules, data, k, by, bounds=None):
    single = [rule for rule in rules if len(rule.consequent) == len(rule.consequent[0]) == 1]
    single.sort(key=lambda rule: (-getattr(rule, by), -rule.count, rule.consequent))
    for number, record in enumerate(data):
        best = {}
        for rule in single:
            item = rule.consequent[0][0]
            if holders([record], rule.antecedent, bounds)[0] and (bounds is not None or item not in record):
                best.setdefault(item, getattr(rule, by))
        yield from ((number, rank, *each) for rank, each in enumerate(list(best.items())[:k], 1))


def check_recommendations(rules, data, k, by, bounds=None):
    rows, known = list(rules.recommend_all(data, k, by)), {rule[:2]: rule for rule in rules}
    assert [(*row[:3], getattr(row, by)) for row in rows] == list(best_for(rules, data, k, by, bounds))
    for row in rows:
        rule = known[row.antecedent, (row.item,) if bounds is None else ((row.item,),)]
        assert holders([data[row.id]], row.antecedent, bounds)[0] and rule[4:6] == row[4:]


@quick(25)
@given(baskets, baskets, st.integers(1, 4), st.sampled_from(["confidence", "lift"]))
def test_recommendations_for_baskets(data, other, k, by):
    check_recommendations(vatmine.mine_rules(data, min_count=1), other, k, by)


@quick(15)
@given(sequences, sequences, st.integers(1, 2), bounds)
def test_recommendations_for_sequences(data, other, k, bounds):
    rules = vatmine.mine_rules(data, kind="sequence", min_count=1, max_size=3, **bounds)
    check_recommendations(rules, other, k, "confidence", bounds)


def test_an_index_in_many_stored_parts(monkeypatch):
    draw = random.Random(1)
    data = [draw.sample("abcdefgh", draw.randint(1, 5)) for _ in range(60)]
    rules = vatmine.mine_rules(data, min_count=3, page_size=64, threads=2)
    alone = [rules.recommend(record, 3) for record in data[:10]]

    def few_at_a_time(batches, _):
        return (batch.part(first, first + 50) for batch in batches for first in range(0, batch.number, 50))

    monkeypatch.setattr(index, "_gathered", few_at_a_time)
    monkeypatch.setattr(index, "HELD_SHARE", 10_000 / rules.run.budget.work)
    monkeypatch.setattr(recommending, "SLOTS_A_JOB", 12)
    check_recommendations(rules, data[:20], 3, "lift")
    again = rules.where(min_count=1)
    assert [again.recommend(record, 3) for record in data[:10]] == alone
    assert again._indexes["confidence"]._held and again._indexes["confidence"]._stored


def test_rows_by_place_and_by_measure():
    rules = vatmine.mine_rules([list("abc"), list("abd"), list("ab"), list("cd"), list("ac")], min_count=1)
    for listing in rules, rules.sorted("lift"), rules.family:
        rows = list(listing)
        assert (listing[0], listing[-1], list(listing.head(3))) == (rows[0], rows[-1], rows[:3])
        assert list(listing[2:-1:3]) == rows[2:-1:3] and not listing[5:2]
        with pytest.raises(IndexError):
            listing[len(rows)]
    kept = [
        rule for rule in rules if Fraction(rule.count, round(5 * rule.antecedent_support)) >= 0.75 and rule.lift <= 1.25
    ]
    assert kept and list(rules.where(min_confidence="75%", max_lift=1.25)) == kept
    assert list(rules.family.where(min_support=0.6)) == [each for each in rules.family if each.count >= 3]
    with pytest.raises(TypeError, match="did you mean 'min_lift'"):
        rules.where(min_lfit=1)
    with pytest.raises(vatmine.InputError, match="0 to 1"):
        rules.where(min_confidence=60)


@pytest.fixture
def shop(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "old.csv").write_text("order,item\n1,oat milk\n1,tea\n2,oat milk\n2,tea\n3,tea\n3,=jam\n")
    (tmp_path / "new.csv").write_text('order,item\n"a,1",tea\nb,oat milk\nb,tea\nb,salt\n')
    vatmine.mine("old.csv", id="order", item="item", min_count=1, session="run")


def test_recommendations_in_every_format(shop):
    done = command("recommend", "run", "new.csv", "-k", 2)
    assert "lacks 1 of the other data's 3 labels" in done.stderr
    rows = [row[:4] for row in csv.reader(done.stdout.splitlines(), delimiter="\t")]
    assert rows[0] == ["id", "rank", "item", "antecedent"]
    assert rows[1:] == [["b", "1", "'=jam'", "tea"], ["a,1", "1", "oat milk", "tea"], ["a,1", "2", "'=jam'", "tea"]]
    assert summary_of("recommend", "run", "new.csv", "-k", 1)["recommendations"] == 2
    found = vatmine.open("run").family().rules().recommend_all("new.csv", 2)
    for format in "jsonl", "parquet", "xlsx", "csv", "txt":
        found.write(f"out.{format}")
    wanted = [("b", 1, "=jam"), ("a,1", 1, "oat milk"), ("a,1", 2, "=jam")]
    with open("out.jsonl") as lines, open("out.csv") as cells, open("out.txt") as tagged:
        tables = [list(map(json.loads, lines)), pq.read_table("out.parquet").to_pylist()]
        assert [row["id"] for row in csv.DictReader(cells)] == ["b", "a,1", "a,1"]
        assert next(tagged).startswith("#ID: b #RANK: 1 #ITEM: '=jam' #ANTECEDENT: tea #CONF: 0.33")
    for table in [*tables, found.to_pandas().to_dict("records")]:
        assert [(row["id"], row["rank"], row["item"]) for row in table] == wanted
    assert [row[:3] for row in openpyxl.load_workbook("out.xlsx").active.values][1:] == wanted


def test_a_refused_input_leaves_nothing_to_resume(shop):
    command("recommend", "run", "new.csv", "--item", "product", "--id", "order", "-o", "out.csv", status=2)
    assert vatmine.open("run").state_of(1).pending_output is None


def test_the_test_option(shop):
    done = command("show", "run", "--test", "new.csv", "--sort-by", "test_count", "--quiet")
    assert not done.stderr
    assert done.stdout.splitlines()[:2] == [
        "pattern\tsize\tcount\tsupport\ttest_count\ttest_support",
        "tea\t1\t3\t1.0\t2\t1.0",
    ]
    assert "would replace it" in command("rules", "run", "--test", "new.csv", "-o", "new.csv", status=2).stderr
    line = "rules old.csv --id order --item item --min-count 2 --test new.csv --top 1 --session stopped -o out.xlsx"
    command(*line.split(), "--time-limit", 0.001, status=3)
    command("resume", "stopped")
    rows, about = (list(sheet.values) for sheet in openpyxl.load_workbook("out.xlsx"))
    assert rows[0][-1] == "test_lift" and rows[1][-4:] == (1, 0.5, 1, 1)
    assert {("--top", "1"), ("--test", "new.csv")} <= set(about)


def test_one_export_is_split_into_the_mined_rows_and_the_tested():
    rows = {"order": [1, 1, 2, 2, 3, 3, 4], "item": list("abababa"), "month": [1, 1, 1, 1, 2, 2, 2]}
    asked = {"id": "order", "item": "item", "where": "month<2", "min_count": 2, "consequent": "b", "test": rows}
    assert vatmine.mine_rules(rows, test_where="month>=2", **asked)[0].test_confidence == 0.5
    with pytest.warns(vatmine.Note, match="only rows with month<2 are read of the other data too"):
        assert vatmine.mine_rules(rows, **asked)[0].test_confidence == 1
