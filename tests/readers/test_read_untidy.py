"""What pasting and exporting leave around a table is never mined."""

import pytest
from reading import read, refusal, saved

import vatmine
from vatmine.readers import files
from vatmine.readers.tables import line_ends

LONG = {"id": "order", "item": "product"}
ROWS = "1,milk,1,2.5\n1,eggs,2,3\n2,milk,1,2.5\n"


@pytest.mark.parametrize("name", ["a.csv", "a.dat", "a.txt", "a.jsonl"])
@pytest.mark.parametrize(("opening", "line"), [("```\n", 1), ("Here it is:\r\n\r\n```csv\r\n", 3), ("~~~\n", 1)])
def test_a_markdown_fence_is_refused(tmp_path, name, opening, line):
    assert f"line {line}: this is a Markdown fence" in refusal(saved(tmp_path, name, opening + "1,2\n2\n```\n"))


def test_a_fence_in_a_quoted_cell_is_text(tmp_path):
    assert read(saved(tmp_path, "a.csv", 'a,"b\n```\n"\na\n'), format="baskets").records == [["a", "b\n```"], ["a"]]


@pytest.mark.parametrize("below", [",,pcs,EUR", "(no),,(pcs),€/kg", "[-],[-],[pcs],[EUR]", "---,:--,--:,---"])
def test_a_row_of_units_or_a_rule_is_no_record(tmp_path, below):
    path = saved(tmp_path, "a.csv", f"order,product,count,price\n{below}\n{ROWS}")
    found = read(path, **LONG)
    assert found.by_id() == {"1": ["milk", "eggs"], "2": ["milk"]} and "row 2 is taken as" in found.notes
    assert read(path, item="product").records == [["milk"], ["eggs"], ["milk"]]
    assert len(read(path, format="baskets").records) == len(read(path, format="table").records) == 3
    assert "--id order --item product` (a row an item; first: milk, eggs)" in refusal(path)


def test_a_markdown_table(tmp_path):
    path = saved(tmp_path, "a.txt", "| tea | jam |\n|---|---|\n| 1 | 0 |\n| 1 | 1 |\n")
    assert read(path).records == [["tea"], ["tea", "jam"]]


@pytest.mark.parametrize(
    "rows",
    ["milk,kg\ntea,2\njam,3", "[tea],kg\n[jam],2\n[tea],3", ",unknown\nx,2\ny,3", "m,\nl,\ns,", "--,\na,1\n--,2"],
)
def test_a_first_record_that_is_a_little_like_units_stays(tmp_path, rows):
    assert len(read(saved(tmp_path, "a.csv", f"name,size\n{rows}\n"), format="table").records) == 3


@pytest.mark.parametrize(
    ("between", "end"), [(",", ";\n"), (",", ";; \r\n"), (";", ",,\n"), (",", "\t\n"), ("\t", ";\r")]
)
def test_a_stray_sign_at_the_end_of_each_line(tmp_path, between, end, monkeypatch):
    baskets = [["milk", "bread"], ["milk", "eggs", "jam"], ["bread"]] * 9
    text = "".join(between.join(basket) + end for basket in baskets).rstrip("\r\n")
    found = read(saved(tmp_path, "a.csv", text))
    assert found.records == baskets and "that end its lines are left out" in found.notes
    monkeypatch.setattr(line_ends, "HEAD", 3)
    path = saved(tmp_path, "b.csv", text)
    assert (
        line_ends.WithoutEnds(files.TextFile(str(path)), end[0]).read().split()
        == text.replace(end[0], "").encode().split()
    )


def test_a_sign_at_the_end_that_is_the_delimiter_or_is_not(tmp_path):
    assert read(
        saved(tmp_path, "a.csv", 'order,product;\n1,"a;b";\n2,c;\n'), **LONG, item_separator="none"
    ).records == [["a;b"], ["c"]]
    assert read(saved(tmp_path, "b.csv", "order;product;\n1;a,b;\n2;c;\n"), **LONG, item_separator="none").records == [
        ["a,b"],
        ["c"],
    ]
    assert read(saved(tmp_path, "c.csv", "items;\na,b;\nb;\nc;\n"), item="items", item_separator=",").records == [
        ["a", "b"],
        ["b"],
        ["c"],
    ]


@pytest.mark.parametrize("goes_with_target", [False, True])
def test_the_notes_on_an_id_under_auto_bins_agree(tmp_path, goes_with_target):
    rows = "".join(f"{n},{'ab'[n % 3 > 0]},{int(n < 30) if goes_with_target else n % 2}\n" for n in range(60))
    path = saved(tmp_path, "a.csv", f"id,plan,left\n{rows}")
    family = vatmine.mine(path, bins="auto", class_="left", target_class="1", min_count=1)
    notes, is_mined = " ".join(family.run.session.notes), any("id=" in each.pattern[0] for each in family)
    assert is_mined == goes_with_target == ("'id' is mined" in notes) != ("is not mined" in notes)
    assert "left out" not in notes
