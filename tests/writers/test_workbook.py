"""A workbook as its reader sees it."""

import openpyxl
import pytest

import vatmine
from vatmine.family.meanings import meaning_of

BASKETS = [["whole milk", "rolls/buns"]] * 3 + [["whole milk"], ["jam"]]


def opened(listing, folder):
    listing.write(folder / "out.xlsx")
    return openpyxl.load_workbook(folder / "out.xlsx")


def test_rules_are_ready_to_read(tmp_path):
    book = opened(vatmine.mine(BASKETS, min_support="40%").rules(0.7, consequent="whole milk"), tmp_path)
    sheet = book["rules"]
    row = {title.value: cell for title, cell in zip(*sheet.rows, strict=True)}
    assert (row["antecedent"].value, row["consequent"].value) == ("rolls/buns", "whole milk")
    shown = [(row[name].value, row[name].number_format) for name in ("count", "support", "confidence", "lift")]
    assert shown == [(3, "#,##0"), (0.6, "0.0%"), (1, "0.0%"), (1.25, "#,##0.000")]
    assert row["conviction"].value == "inf"
    assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("A2", "A1:P2")
    about = dict(book["about"].values)
    asked = {"--min-support": "40%", "--min-confidence": "0.7", "--consequent": "whole milk", "records": "5"}
    assert about.items() >= (asked | {name: meaning_of(name) for name in row}).items()


def test_columns_are_as_wide_as_their_text_up_to_a_limit(tmp_path):
    for length, width in (40, 41), (500, 70):
        sheet = opened(vatmine.mine([["x" * length]], min_count=1), tmp_path).active
        assert int(sheet.column_dimensions["A"].width) == width and sheet["A2"].alignment.wrap_text


@pytest.mark.parametrize("label", ["=1+1", "007", "{=A1}", "http://example.org", "<r>a & b</r>", "50's", "two\nlines"])
def test_a_label_is_text_as_it_was_given(tmp_path, label):
    book = opened(vatmine.mine([[label]], min_count=1, include=[label], classes=[label]), tmp_path)
    assert book.active["A2"].value == dict(book["about"].values)["--include"] == label
    assert book.active["A2"].quotePrefix
    assert not any(cell.data_type == "f" or cell.hyperlink for sheet in book for row in sheet.rows for cell in row)


@pytest.mark.parametrize(
    ("record", "kind", "cell"),
    [
        (["a b", "c"], "itemset", "a b, c"),
        (["a, b", "c"], "itemset", "a, b; c"),
        (["a, b", "c; d"], "itemset", "a, b | c; d"),
        ([["a b", "c"], ["d"]], "sequence", "a b, c -> d"),
    ],
)
def test_the_separator_is_in_no_label(tmp_path, record, kind, cell):
    assert opened(vatmine.mine([record], kind=kind, min_count=1, only="maximal"), tmp_path).active["A2"].value == cell


def test_every_column_is_explained_even_with_no_rows(tmp_path):
    family = vatmine.mine([[["a"]], [["b"]]], kind="sequence", min_count=2, occurrences=True, classes=["ill", "well"])
    book = opened(family, tmp_path)
    (titles,), about = book.active.values, dict(book["about"].values)
    assert "occurrences" in titles and all(about[title].endswith(".") for title in titles)
    assert "class ill" in about["count_ill"] and about["patterns here"] == "0"
