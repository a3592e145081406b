"""Random input for the parsers. Well-formed input comes back as written; anything else is read or refused."""

import csv
import datetime
import io

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from reading import CRAMPED, ROOMY, Read, read, saved
from support import quick

from vatmine.errors import InputError

WORDS = st.text("ab1é", min_size=1, max_size=18)
CELLS = st.text('ab,"\n é', max_size=10)
SCRAPS = {
    "fimi": ["a", "12345678", "\x1a"],
    "spmf": ["1", "-1", "-2", "-1 -2\n", "<3>", "<", "<>", "#", "@ITEM="],
    "quest": ["1 1 1 a\n", "1", "0", "-1", "99999999999999999999"],
    "trees": ["0 0 3 a b -1\n", "0", "1", "3", "-1"],
    "gspan": ["t # 0\n", "v 0 a\n", "e 0 0\n", "t", "#", "-1", "v", "e", "1"],
    "baskets": ["a", ",", '"', '""', ",,", "\u00a0"],
    "table": ["a,b\n", "a", ",", '"'],
    "arff": ["@attribute a {x}\n", "@data\n", "@attribute", "x", "?", ",", "'", "{", "}", "0", "%"],
    "jsonl": ['{"a":1}', '{"a":"b"}\n', '["a"]', "{", "}", "[", "]", ",", "1"],
    "newick": ["(a,b);", "(", ")", ",", ";", "a", "'", ":", "[", "]"],
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz")


def outcome(path, budget, kind=None, **options):
    try:
        return Read(path, kind, budget, **options).records
    except InputError as error:
        assert "\n" not in str(error)
        return None


@pytest.mark.parametrize("name", SCRAPS)
@quick(50)
@given(data=st.data())
def test_scraps_are_read_or_refused_whatever_the_chunks(folder, name, data):
    scraps = st.sampled_from([*map(str.encode, SCRAPS[name] * 3), b" ", b" ", b"\n", b"\r\n", b"\t"])
    junk = data.draw(st.sampled_from([b"", b"", b"", b"\xff", b"\x00", b"\r"]))
    path = saved(folder, f"input.{name}", b"".join(data.draw(st.lists(scraps, max_size=40))) + junk)
    kind, layout = "sequence" if name == "quest" else None, "table" if name == "jsonl" else name
    found = [outcome(path, budget, kind, format=layout) for budget in (ROOMY, CRAMPED)]
    assert found[0] == found[1]


@quick(40)
@given(st.lists(st.lists(WORDS, min_size=1), min_size=1), st.sampled_from(["\n", "\r\n", "\r", " \n\n"]))
def test_fimi_comes_back(folder, records, ending):
    assert read(saved(folder, "a.dat", ending.join(map(" ".join, records)))).records == records


@quick(60)
@given(st.lists(st.lists(CELLS, max_size=5), max_size=12), st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]))
@example(rows=[["b,b,\n,"], ["b,b,\n,"], [","], ["b,b,\n,"]], quoting=csv.QUOTE_ALL)
def test_csv_comes_back(folder, rows, quoting):
    """Left to itself, the reader splits a lone column of evident lists."""
    csv.writer(text := io.StringIO(), quoting=quoting).writerows([["x"], *rows])
    expected = [["x"], *filter(None, ([cell.strip() for cell in row if cell.strip()] for row in rows))]
    path = saved(folder, "a.csv", text.getvalue())
    assert read(path, format="baskets", delimiter=",", item_separator="none").records == expected


@quick(30)
@given(st.lists(st.tuples(st.sampled_from(["1", "01", "k" * 300]), st.integers(-9, 9), WORDS), min_size=1, max_size=60))
def test_rows_in_any_order_are_grouped(folder, rows):
    path = saved(folder, "a.csv", "id,t,x\n" + "".join(f"{key},{time},{item}\n" for key, time, item in rows))
    expected = {}
    for key, time, item in sorted(rows, key=lambda row: row[1]):
        expected.setdefault(key, []).append((item, time))
    assert read(path, id="id", time="t", item="x").by_id() == expected


def _timed(cells):
    return {"id": list(range(len(cells))), "t": cells}


@quick(30)
@given(
    st.lists(st.datetimes(datetime.datetime(1000, 1, 1)), min_size=1, max_size=8),
    st.sampled_from(["%Y-%m-%dT%H:%M:%S.%f", "%d %B %Y %I:%M:%S %p", "%a %b %d %Y %H:%M"]),
)
def test_dates_agree_with_strptime(moments, spelling):
    cells = [moment.strftime(spelling) for moment in moments]
    found, told = (Read(_timed(cells), id="id", item="id", time="t", time_format=each) for each in (None, spelling))
    assert (found.records, found.clock) == (told.records, told.clock)


@quick(80)
@given(st.lists(st.sampled_from(["2024", "01", "13", "9" * 20, "-", "/", ":", ".", " ", "T", "Feb", "pm", "+", "e"])))
def test_scraps_of_times_are_read_or_refused(parts):
    found = outcome(_timed(["".join(parts)]), ROOMY, id="id", item="id", time="t")
    assert found is None or len(found[0]) == 1
