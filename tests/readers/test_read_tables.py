"""Layouts, sources of rows, times, and tables given with no options."""

import datetime
import json
import sqlite3
import subprocess
import sys

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse
from reading import read, refusal, saved

ORDERS = pd.DataFrame(
    {
        "order": ["007", "7", "007", None, "7", "8"],
        "item": ["tea ", 'a "b", c', "jam", "lost", "tea", None],
        "day": pd.to_datetime(["1970-01-03", "1970-01-02", "1970-01-02", "1970-01-02", "1970-01-02", "1970-01-05"]),
        "amount": [1, 2, 3, 4, -1, 6],
    }
)
DAY = 86400


def _sqlite(path):
    with sqlite3.connect(path) as connection:
        ORDERS.to_sql("orders", connection)
    connection.close()
    return f"sqlite:///{path}"


SOURCES = {
    "csv": lambda path: ORDERS.to_csv(path, index=False),
    "tsv": lambda path: ORDERS.to_csv(path, sep="\t"),
    "parquet": ORDERS.to_parquet,
    "arrow": ORDERS.to_feather,
    "jsonl": lambda path: ORDERS.to_json(path, orient="records", lines=True, date_format="iso"),
    "xlsx": lambda path: ORDERS.to_excel(path, index=False, startrow=2),
    "db": _sqlite,
    "pandas": lambda _: ORDERS,
    "objects": lambda _: ORDERS.astype(object),
    "indexed": lambda _: ORDERS.astype({"item": "category"}).set_index("order"),
    "polars": lambda _: pl.from_pandas(ORDERS),
    "lazy": lambda _: pl.from_pandas(ORDERS).lazy(),
    "table": lambda _: pa.Table.from_pandas(ORDERS),
    "dicts": lambda _: ORDERS.to_dict("records"),
    "columns": lambda _: ORDERS.to_dict("list"),
}


@pytest.mark.parametrize("source", SOURCES)
def test_every_source_gives_the_same_records(tmp_path, source):
    path = tmp_path / f"orders.{source}"
    data = SOURCES[source](path)
    options = {"query": "SELECT * FROM orders WHERE day LIKE '19%'"} if source == "db" else {}
    found = read(path if data is None else data, id="Order", item="ITEM", time="day", where="amount>0", **options)
    assert found.by_id() == {"7": [('a "b", c', DAY)], "8": [], "007": [("jam", DAY), ("tea", 2 * DAY)]}
    assert found.source.skipped == 1 and found.clock.dates and found.source.kind == "sequence"


def test_files_are_read_without_pandas(tmp_path):
    ORDERS.assign(list=[["a"]] * 6, price=0.5).to_parquet(path := tmp_path / "a.parquet")
    code = f"import sys, reading; reading.read({str(path)!r}, format='table'); assert 'pandas' not in sys.modules"
    code = f"import os; before = dict(os.environ); {code}; assert os.environ == before"
    subprocess.run([sys.executable, "-c", f"import sys; sys.path[:0] = {sys.path!r}; {code}"], check=True)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffid;item\r\n1;a,b\r\n2;c\r\n",
        'Sales report\n\nid,item\n1, "a,b"\n,\n  \n2,c',
        'id,item,,\n1,"a,b",,\n2,c,,\n',
        'id,item\r1,"a,b",\r2,c,\r',
        "sep=|\nid|item\n1|a,b\n2|\u00a0c\n",
        'id\titem\tnote\n1\ta,b\t"two\nlines"\n2\tc\t"Heroes" album\n',
    ],
)
def test_files_as_people_save_them(tmp_path, text):
    assert read(saved(tmp_path, "a.csv", text), id="id", item="item").by_id() == {"1": ["a,b"], "2": ["c"]}


@pytest.mark.parametrize(
    ("rows", "options", "expected"),
    [
        ("1,a,b\n", {}, "line 32: the row has more cells"),
        ("1\n", {}, "line 32: the row has too few"),
        ('1,"a\n2,b\n3,"c"\n', {}, "line 32: a quote opens"),
        ("1,\udce9\n", {}, "line 32: the text is not UTF-8; name its encoding, such as --encoding"),
        ("", {"time": "when"}, "no column 'when'; the columns are id, item"),
        ("x,b\n", {"time": "id"}, "line 32: the time 'x' is not"),
        ("2024-01-01,b\n", {"time": "id"}, "line 32: the time '2024-01-01' is not like"),
        ('"1,234",b\n', {"where": "id>0"}, "line 32: '1,234' in column 'id' is not a number"),
        ("", {"where": "id>5"}, "no row passes"),
        ("1,b\n", {"class_": "item"}, "id '1' have different classes"),
    ],
)
def test_bad_tables(tmp_path, rows, options, expected):
    path = saved(tmp_path, "a.csv", ("id,item\n" + "1,a\n" * 30 + rows).encode(errors="surrogateescape"))
    assert expected in refusal(path, id="id", item="item", **options)


def test_composite_ids_classes_and_several_files(tmp_path):
    first = saved(tmp_path, "a.csv", 'u,d,x,c\n"a,b",c,1,\na,"b,c",2,no\n"é""",c,3,no\n')
    second = saved(tmp_path, "b.csv", 'c,x,d,u\nyes,4,c,"a,b"\n')
    found = read([first, second], id=["u", "d"], item="x", class_="c")
    assert found.by_id() == {("a,b", "c"): ["1", "4"], ("a", "b,c"): ["2"], ('é"', "c"): ["3"]}
    assert dict(zip(found.ids, found.classes, strict=True))["a,b", "c"] == "yes"


def test_baskets(tmp_path):
    path = saved(tmp_path, "a.csv", "a,b,,\n,,,\nNA\nc,,a,d,e\n")
    assert read(path, missing="NA").records == [["a", "b"], [], ["c", "a", "d", "e"]]
    assert "--missing 'NA'" in read(path).notes
    assert read(path, format="baskets", ignore="1").records == [["b"], [], ["a", "d", "e"]]
    lists = saved(tmp_path, "b.csv", "n,cart\n1,a; b\n2,\n3,\"['c', 'd;e']\"\n")
    assert read(lists, item="cart").records == [["a", "b"], [], ["c", "d;e"]]
    frame = pd.DataFrame({"cart": [[1, 2], [], [3]]})
    assert (
        read(frame).records == read(frame["cart"]).records == read(pl.from_pandas(frame)).records == [[1, 2], [], [3]]
    )
    lines = saved(tmp_path, "c.jsonl", "\n".join(map(json.dumps, frame["cart"])))
    assert read(lines).records == [["1", "2"], [], ["3"]]


def test_onehot_and_table(tmp_path):
    path = saved(tmp_path, "a.csv", "pen,ink\nTRUE,0\nno,\n1.0,yes\n")
    assert read(path).records == [["pen"], [], ["pen", "ink"]]
    assert read(path, format="table", missing="no").records == [["pen=TRUE", "ink=0"], [], ["pen=1.0", "ink=yes"]]
    assert read(path, format="table", header=False, ignore=2).records[0] == ["1=pen"]
    named = saved(tmp_path, "b.csv", "who,pen\nann,1\n")
    assert "line 2: 'ann' in column 'who' is neither yes nor no; give --ignore" in refusal(named, format="onehot")
    many = saved(tmp_path, "c.csv", "n\n" + "\n".join(map(str, range(1500))))
    assert "cut it into bins" in read(many, format="table").notes


def test_matrices():
    matrix, expected = np.array([[1, 0, 1], [0, 0, 0], [0, 1, 0]]), [[0, 2], [], [1]]
    sparse = scipy.sparse.coo_array(matrix)
    frames = [pd.DataFrame(matrix), pd.DataFrame(matrix > 0), pd.DataFrame.sparse.from_spmatrix(sparse)]
    for data in [matrix, matrix > 0, sparse, scipy.sparse.csr_matrix(matrix), *frames]:
        assert read(data).records == expected
    assert "format=" in refusal(5 * matrix)
    assert read(5 * matrix, format="baskets").records == (5 * matrix).tolist()
    assert "neither yes nor no" in refusal(-sparse)
    wide = scipy.sparse.csr_array(([1], ([0], [10**9])), shape=(2, 10**9 + 1))
    assert read(wide).records == [[10**9], []]


def test_arff(tmp_path):
    head = "% note\n@RELATION r\n@attribute 'a b' {no, yes} % why\n@attribute n numeric\n@data\n"
    path = saved(tmp_path, "a.arff", head + "yes,?\n?,?\n'no', 2 % c\n{1 5}\n")
    assert read(path).records == [["a b=yes"], [], ["a b=no", "n=2"], ["a b=no", "n=5"]]
    assert "line 6: the row has 1 values" in refusal(saved(tmp_path, "b.arff", head + "yes\n"))


def test_sheets(tmp_path):
    book = openpyxl.Workbook()
    for row in (["a", 7], ["b"], [7, "c", "a"]):
        book.active.append(row)
    book.create_sheet("more").append(["z"])
    book.save(path := tmp_path / "a.xlsx")
    found = read(path)
    assert found.records == [["a", "7"], ["b"], ["7", "c", "a"]] and "--sheet" in found.notes
    assert read(path, sheet="more", format="baskets").records == [["z"]]
    assert "cannot be read" in refusal(saved(tmp_path, "b.xlsx", "junk"))


def test_edge_lists(tmp_path):
    path = saved(tmp_path, "a.csv", "g,from,to,at,how\n1,q,r,2,x\n2,p,,1,x\n1,p,q,1,\n3,r,r,1,y\n")
    options = {"id": "g", "source": "from", "target": "to"}
    assert read(path, time="at", **options).records == [[("p", 1), ("q", 1), ("q", 2), ("r", 2)], [], [("r", 1)] * 2]
    assert read(path, item="how", **options).records == [
        [("q", -1, -1), ("r", -1, -1), ("p", -1, -1), ("x", 0, 1), ("", 2, 0)],
        [],
        [("r", -1, -1), ("y", 0, 0)],
    ]
    assert read(path, **options).records[2] == [("r", -1, -1), ("", 0, 0)]


@pytest.mark.parametrize(
    ("test", "ids"),
    [("n=7", "ac"), ("n=007", "b"), ("n!=", "abc"), ("n>=7", "abc"), ("id!~^[ab]", "cd"), ("day<2024-02-02", "ab")],
)
def test_where(tmp_path, test, ids):
    path = saved(tmp_path, "a.csv", "id,n,day\na,7,1/2/2024\nb,007,13/1/2024\nc,7.0,2/2/2024\nd,,\n")
    assert read(path, id="id", item="id", where=test).ids == list(ids)


def test_spellings_of_a_number(tmp_path):
    path = saved(tmp_path, "a.csv", "id;n\na;1 200,5\nb;1.200,5\nc;1,200.5\nd;1,2\n")
    assert read(path, id="id", item="id", where="n>1200").ids == ["a", "b", "c"]
    with pytest.raises(ValueError, match=r"line 3: '1\.200'"):
        read(saved(tmp_path, "b.csv", "id;n\na;2,5\nb;1.200\n"), id="id", item="id", where="n>1")


def _times(folder, cells, **options):
    rows = "".join(f'{i},a,"{cell}"\n' for i, cell in enumerate(cells))
    found = read(saved(folder, "t.csv", "id,x,t\n" + rows), id="id", item="x", time="t", **options)
    return [record[0][1] / found.clock.ticks for record in found.records]


def test_spellings_of_a_time(tmp_path):
    moment = datetime.datetime(2024, 2, 29, 15, 4, tzinfo=datetime.UTC).timestamp()
    spellings = [
        "2024-02-29T15:04:00Z", "2024-02-29 16:34:00.000+01:30", "2024/2/29 3:04 PM", "29.02.2024 15:04",
        "Thu, 29 Feb 2024 15:04:00 GMT", "February 29th, 2024 at 3:04pm", "29-Feb-24 15:04",
    ]  # fmt: skip
    assert _times(tmp_path, spellings) == [moment] * len(spellings)
    assert _times(tmp_path, ["-1.25", "1e3", "2,5"]) == [-1.25, 1000, 2.5]
    assert _times(tmp_path, ["19700102"], time_format="%Y%m%d") == [DAY]
    path = saved(tmp_path, "two.csv", "id,day,hour\n1,1970-01-02,01:00\n1,1970-01-01,2\n")
    assert read(path, id="id", item="id", time=["day", "hour"]).records == [[("1", 7200), ("1", DAY + 3600)]]


def test_the_whole_column_says_whether_the_day_comes_first(tmp_path):
    doubtful = ["02/01/1970"] * 40
    assert _times(tmp_path, [*doubtful, "13/01/1970"]) == [DAY] * 40 + [12 * DAY]
    assert _times(tmp_path, [*doubtful, "01/13/1970"]) == [31 * DAY] * 40 + [12 * DAY]
    for cells, expected in [
        (doubtful, r"line 2: the date '02/01/1970' can be read day first or month first.*time_format"),
        (["13/01/1970", "01/13/1970"], "line 3: the time '01/13/1970'"),
        (["2023-02-29"], "line 2"),
    ]:
        with pytest.raises(ValueError, match=expected):
            _times(tmp_path, cells)


def test_tables_given_with_no_options(tmp_path):
    rows = "".join(f"{i},tea,2024-01-01\n" for i in range(20))
    for text in (f"OrderID,Product,Date\n{rows}", f"Report\n\nOrderID,Product,Date\n{rows}"):
        message = refusal(saved(tmp_path, "a.csv", text))
        assert "columns are OrderID, Product, Date" in message and "--id OrderID --item Product --time Date" in message
    assert "read as baskets" in read(saved(tmp_path, "b.csv", "a\nb,c\nc,a\n")).notes
    assert read(saved(tmp_path, "c.csv", "a,b,c\nb,,\nc,a,\n")).records == [["a", "b", "c"], ["b"], ["c", "a"]]
    assert "--delimiter" in refusal(saved(tmp_path, "d.csv", "a,b;c\nd,e;f\n"), format="baskets")


def test_reading_an_arrow_file_leaves_other_mappings_of_it_alone(tmp_path):
    ORDERS.to_feather(path := tmp_path / "a.arrow", compression="uncompressed")
    private = np.memmap(path, mode="c")
    private[:] = 7
    assert len(read(path, format="table").records) == len(ORDERS)
    assert (private == 7).all()
