"""What a person reads: tables, hints, and why an answer is empty."""

import pytest

import vatmine
from vatmine.cli.table import table_of
from vatmine.session.question import Question

LABELS = ["WHITE HANGING HEART T-LIGHT HOLDER", "RED WOOLLY HOTTIE WHITE HEART", "x" * 70, "tea"]


@pytest.mark.parametrize("width", [80, 100, 250])
def test_a_rule_is_wrapped_and_never_cut(width, monkeypatch):
    monkeypatch.setenv("COLUMNS", str(width))
    rules = vatmine.mine_rules([LABELS, LABELS[:1]], min_count=1, min_size=4)
    preview = rules.preview()
    title, *lines = table_of(preview, rules.columns, set()).splitlines()
    assert max(map(len, lines)) <= width and "leverage" not in title
    for column, edges in enumerate([(0, title.index("consequent")), (title.index("consequent"), title.index("count"))]):
        shown = "".join(line[slice(*edges)] for line in lines)
        assert shown.replace(" ", "") == "".join(row[column] for row in preview[1:]).replace(" ", "")


def test_hints_offer_labels_that_contain_the_text():
    with pytest.raises(vatmine.InputError, match=r"the nearest are 'whole milk', 'Milk powder'$"):
        vatmine.mine([["silk", "whole milk"], ["Milk powder", "whole milk"]], include="milk")


def test_an_empty_answer_names_its_cause():
    data = [list("abc"), list("ab"), list("d")]
    assert "passes --min-size" in vatmine.mine(data, min_count=2, exclude="d", min_size=3).advice()
    assert "with --min-size" in vatmine.mine(data, min_count=2, include="d", min_size=2).advice()
    shown = Question({"min_size": 2, "include": ["d"], "max_size": 3}).answer(vatmine.mine(data, min_count=1))
    assert shown.advice() == "none of the 4 patterns that --min-size and --max-size left passes --include; loosen it"
