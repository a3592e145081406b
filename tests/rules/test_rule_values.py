"""A rule's value is that of both its sides, exactly, in every export."""

import csv
import json
from decimal import Decimal

import pyarrow.parquet as pq
import pytest
from oracles.valued import COLUMNS, rows_of, valued_itemsets

import vatmine

pytestmark = pytest.mark.slow

BASKETS = [
    [("a", "1234567890123.4567"), ("b", "0.0001"), ("c", "-7")],
    [("a", "0.1"), ("b", "0.2"), ("a", "3")],
    [("b", "-0.05"), ("c", "0.01"), ("d", "0.04")],
]


def test_the_value_of_a_rule_is_exact_everywhere(tmp_path):
    truth = valued_itemsets(BASKETS)
    rules = vatmine.mine_rules(rows_of(BASKETS), min_count=1, sort_by="value", **COLUMNS)
    values = [rule.value for rule in rules]
    assert values == [truth[tuple(sorted(rule.antecedent + rule.consequent))][1] for rule in rules]
    assert values == sorted(values, reverse=True) and {0, Decimal("-0.01")} < set(values)
    for ending in ("csv", "jsonl", "parquet"):
        rules.write(tmp_path / f"rules.{ending}")
    lines = {ending: (tmp_path / f"rules.{ending}").read_text().splitlines() for ending in ("csv", "jsonl")}
    assert [Decimal(row["value"]) for row in csv.DictReader(lines["csv"])] == values
    assert [json.loads(line, parse_float=Decimal)["value"] for line in lines["jsonl"]] == values
    assert pq.read_table(tmp_path / "rules.parquet")["value"].to_pylist() == values
    assert rules.preview()[1][-1] == "1,234,567,890,126.7568"
    assert sorted(rule.value for rule in rules.recount(rows_of(BASKETS * 2))) == sorted(2 * value for value in values)
    best = vatmine.mine_rules(rows_of(BASKETS), min_count=1, sort_by="value", top=3, **COLUMNS)
    assert list(best) == list(rules)[:3]


@pytest.mark.parametrize(
    "asked", [{"top": 3}, {"top": 4, "min_confidence": 1}, {"top": 99}, {"top": 2, "consequent": "d"}]
)
def test_the_rules_of_greatest_value_need_no_threshold(tmp_path, asked):
    options = {"sort_by": "value", **asked, **COLUMNS}
    best = vatmine.mine_rules(rows_of(BASKETS), session=tmp_path / "s", **options)
    assert list(best) == list(vatmine.mine_rules(rows_of(BASKETS), min_count=1, **options)) != []


def test_spmf_notation_has_the_value(tmp_path):
    vatmine.mine(rows_of(BASKETS), top=1, sort_by="value", **COLUMNS).write(tmp_path / "best.txt")
    assert (tmp_path / "best.txt").read_text() == "a b #SUP: 2 #UTIL: 1234567890126.7568\n"
