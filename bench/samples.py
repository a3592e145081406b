"""Generated inputs of several shapes and sizes, and the same records in each format that vatmine reads."""

import bz2
import gzip
import itertools
import json
import lzma
import shutil
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from vatmine.errors import need
from vatmine.experiment.inputs import generated

SEED = 90210
SIZES = {"tiny": 0.01, "usual": 1, "tenfold": 10}
RECORDS = {"itemsets": 100_000, "sequences": 20_000, "trees": 20_000, "graphs": 5_000}
STORES = 50
COLUMNS = 40  # of the layouts that have a column for each item


def _models(*options: dict[str, float]) -> dict[str, dict[str, float]]:
    return dict(zip(RECORDS, options, strict=True))


SHAPES = {
    "usual": _models({}, {}, {}, {}),
    "dense": _models(
        {"size": 15, "labels": 60, "templates": 100},
        {"labels": 50, "itemsets": 200, "templates": 100},
        {"size": 7, "labels": 6},
        {"labels": 3, "edge_labels": 2},
    ),
    "sparse": _models(
        {"size": 4, "labels": 20_000, "templates": 10_000},
        {"events": 4, "size": 1.5},
        {"size": 3},
        {"size": 8, "labels": 100},
    ),
    "long": _models({"size": 60, "template_size": 6}, {"events": 50}, {"size": 25}, {"size": 80}),
    "many-labels": _models(
        {"labels": 1_000_000, "templates": 50_000},
        {"labels": 1_000_000, "itemsets": 100_000, "templates": 20_000},
        {"labels": 100_000},
        {"labels": 10_000, "templates": 2000},
    ),
    "mixed": _models(
        {"size": 7, "labels": 3000, "templates": 700, "template_size": 5},
        {"events": 7, "size": 1.3, "labels": 400, "itemsets": 900, "templates": 300},
        {"size": 6, "labels": 40},
        {"size": 9, "labels": 12, "edge_labels": 3},
    ),
    "skewed": _models(
        {"templates": 50, "correlation": 0.9},
        {"templates": 50, "correlation": 0.9},
        {"fanout": 3, "depth": 30},
        {"templates": 10},
    ),
}


class Sample(NamedTuple):
    folder: Path
    size: str
    shape: str
    later: bool = False  # a fifth as many records, which stand for new ones

    def records(self, model: str) -> int:
        return int(RECORDS[model] * SIZES[self.size]) // (5 if self.later else 1)

    def input(self, form: str) -> Path:
        """By the name of a model or of a form."""
        return self.native(form) if form in RECORDS else self.written(form)

    def native(self, model: str) -> Path:
        return generated(self.folder, model, self.records(model), SEED, SHAPES[self.shape][model])

    def written(self, form: str) -> Path:
        model, write, *_ = (FORMS | USED_FORMS)[form]
        source = self.native(model)
        path = source.with_name(f"{source.stem}-{form}")
        if not path.exists():
            draft = path.with_name(f"draft-{form}")
            shutil.rmtree(draft, ignore_errors=True)
            draft.unlink(missing_ok=True)
            write(source, draft)
            draft.replace(path)
        return path


def wide_records(folder: Path, shape: str) -> Path:
    """100 samples of 20,000 genes, each "on" in about a tenth of them; if correlated, through five hidden factors."""
    chance, path = np.random.default_rng(SEED), folder / f"wide-{shape}.dat"
    shared = chance.normal(size=(100, 5)) @ chance.normal(size=(5, 20_000)) * 0.7 * (shape == "correlated")
    levels = shared + chance.normal(size=shared.shape)
    folder.mkdir(parents=True, exist_ok=True)
    rows = levels > 1.28 * np.sqrt(1 + shared.var(0))
    path.write_text("".join(" ".join(map(str, np.flatnonzero(row))) + "\n" for row in rows))
    return path


Writer = Callable[[Path, Path], object]
Rows = Iterator[list[str]]


def _rows(source: Path) -> Rows:
    with source.open() as file:
        yield from map(str.split, file)


def _text(lines: Callable[[Rows], Iterator[str]], head: str = "", tail: str = "") -> Writer:
    def write(source: Path, target: Path) -> None:
        with target.open("w") as file:
            file.write(head)
            file.writelines(f"{line}\n" for line in lines(_rows(source)))
            file.write(tail)

    return write


def _packed(compress: Callable[[bytes], bytes]) -> Writer:
    return lambda source, target: target.write_bytes(compress(source.read_bytes()))


def _pairs(rows: Rows) -> Iterator[tuple[int, str]]:
    return ((number, item) for number, row in enumerate(rows) for item in row)


def _table(source: Path) -> Any:
    ids, items = zip(*_pairs(_rows(source)), strict=True)
    return need("pyarrow", "all").table({"id": ids, "item": items})


def _sqlite(source: Path, target: Path) -> None:
    with closing(sqlite3.connect(target)) as database, database:
        database.execute("create table sales (id integer, item text)")
        database.executemany("insert into sales values (?, ?)", _pairs(_rows(source)))


def _workbook(source: Path, target: Path) -> None:
    with need("xlsxwriter", "xlsx").Workbook(target, {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(_rows(source)):
            sheet.write_row(number, 0, row)


def _cells(rows: Rows) -> Iterator[str]:
    for row in rows:
        present = {int(item) % COLUMNS for item in row}
        yield ",".join("01"[column in present] for column in range(COLUMNS))


def _nested(node: Callable[[str, list[str]], str], record: str) -> Callable[[Rows], Iterator[str]]:
    def lines(rows: Rows) -> Iterator[str]:
        for row in rows:
            stack: list[list[str]] = [[""]]  # a label, then its finished children
            for word in [*row[3:], *["-1"] * (len(row[3:]) - 2 * row.count("-1"))]:
                if word == "-1":
                    label, *children = stack.pop()
                    stack[-1].append(node(f"n{label}", children))
                else:
                    stack.append([word])
            yield record.format(stack[0][1])

    return lines


_xml = _nested(lambda label, children: f"<{label}>{''.join(children)}</{label}>", "<record>{}</record>")
_newick = _nested(lambda label, children: f"({','.join(children)}){label}" if children else label, "{};")


def _edges(rows: Rows) -> Iterator[str]:
    for number, row in enumerate(rows):
        stops = [event.split()[0] for event in " ".join(row[:-1]).split("-1") if event.strip()]
        yield from (f"{number},{a},{b},{time}" for time, (a, b) in enumerate(itertools.pairwise(stops)))


def _day(number: int) -> str:
    return f"2024-{number % 12 + 1:02}-{number % 28 + 1:02}"


def _sales(rows: Rows) -> Iterator[str]:
    """One label in seven makes an order likelier to be returned, and larger."""
    for number, row in enumerate(rows):
        score = number * 2654435761 % 97 + 25 * sum(int(item) % 7 == 0 for item in row)
        order = f"T{number},S{number % STORES},{_day(number // 64)},{'yes' if score > 100 else 'no'},{score / 4}"
        yield "\n".join(
            f"{order},p{item},{(number + int(item)) % 3 + 1},{int(item) % 89 / 10 + 0.5:.2f}" for item in row
        )


def _people(rows: Rows) -> Iterator[str]:
    """Three columns of numbers, five of few values, and a class that goes with some of both."""
    for number, row in enumerate(rows):
        a, b, c = (int(row[i % len(row)]) for i in range(3))
        age, has_left = 18 + (a + number) % 70, (number * 2654435761 % 97 < 15 + 30 * (b % 4 == 0) * (a % 3 == 0))
        yield f"{age},{b * c % 90_000},{c / 8},{a % 3},{b % 4},{c % 5},{a % 11},{len(row) % 7},{has_left or age < 21}"


def _clicks(rows: Rows) -> Iterator[tuple[int, int, str]]:
    """Each record is a visit, and a user makes ten."""
    for number, row in enumerate(rows):
        pages = [word for word in row if word[0] != "-"]
        yield from ((number, 7200 * number + 40 * step, page) for step, page in enumerate(pages))


def _log(rows: Rows) -> Iterator[str]:
    return (f"u{visit // 10},{time},{page}" for visit, time, page in _clicks(rows))


def _traces(rows: Rows) -> Iterator[str]:
    for _, clicks in itertools.groupby(_clicks(_few(rows)), lambda click: click[0]):
        events = (
            f'<event><string key="concept:name" value="a{page}"/>'
            f'<date key="time:timestamp" value="{datetime.fromtimestamp(time, UTC).isoformat()}"/></event>'
            for _, time, page in clicks
        )
        yield f"<trace>{''.join(events)}</trace>"


def _few(rows: Rows) -> Rows:
    """A tenth, where a record costs many times the usual: in a long format, in RDKit, or in a level-wise search."""
    return itertools.islice(rows, 0, None, 10)


def _chain(row: list[str]) -> list[str]:
    return ["CCNO"[int(word) % 4] for word in row[3:]][:99]


def _molfiles(rows: Rows) -> Iterator[str]:
    for atoms in map(_chain, _few(rows)):
        yield f"chain\n\n\n{len(atoms):3}{len(atoms) - 1:3}  0  0  0  0  0  0  0  0999 V2000"
        yield from (f"    0.0000    0.0000    0.0000 {atom:3} 0  0" for atom in atoms)
        yield from (f"{i:3}{i + 1:3}  1  0" for i in range(1, len(atoms)))
        yield "M  END\n$$$$"


def _assay(rows: Rows) -> Iterator[str]:
    return (f"{smiles},{int('NCO' in smiles)}" for smiles in map("".join, map(_chain, _few(rows))))


def _partitions(source: Path, target: Path) -> None:
    table = _table(source)
    table = table.append_column("part", [table["id"].to_numpy() % 8])
    need("pyarrow.parquet", "all").write_to_dataset(table, target, ["part"])


def _graphs_of_sets(rows: Rows) -> Iterator[str]:
    """A vertex has its label, and every other one a colour too."""
    for _, lines in itertools.groupby(rows, lambda row: row[0] == "t"):
        if (lines := list(lines))[0][0] != "t":
            labels = [[row[2], *[f"c{int(row[1]) % 3}"] * (int(row[1]) % 2)] for row in lines if row[0] == "v"]
            edges = [[int(row[1]), int(row[2]), row[3]] for row in lines if row[0] == "e"]
            yield json.dumps({"labels": labels, "edges": edges})


def _attributed(label: str, children: list[str]) -> str:
    return f'<{label} children="{min(len(children), 3)}">{"".join(children)}</{label}>'


_xml_of_sets = _nested(_attributed, "<record>{}</record>")
_NAMES = [f"c{column}" for column in range(COLUMNS)]
_ARFF = "@relation r\n" + "".join(f"@attribute {name} {{0,1}}\n" for name in _NAMES) + "@data\n"
_LONG = ["--id", "id", "--item", "item"]
# For each file's ending: the model that it is made from, how, and the flags that read it.
FORMS: dict[str, tuple[str, Writer, list[str]]] = {
    "plain.dat": ("itemsets", _packed(bytes), []),
    "plain.spmf": ("sequences", _packed(bytes), []),
    "plain.trees": ("trees", _packed(bytes), []),
    "plain.gspan": ("graphs", _packed(bytes), []),
    "packed.dat.gz": ("itemsets", _packed(gzip.compress), []),
    "packed.dat.xz": ("itemsets", _packed(lambda data: lzma.compress(data, preset=1)), []),
    "packed.dat.bz2": ("itemsets", _packed(bz2.compress), []),
    "packed.dat.zst": ("itemsets", _packed(lambda data: need("pyarrow", "all").compress(data, "zstd", True)), []),
    "quest.txt": (
        "itemsets",
        _text(lambda rows: (f"{n} 1 {len(row)} {' '.join(row)}" for n, row in enumerate(rows, 1))),
        ["--format", "quest"],
    ),
    "bags.dat": (
        "sequences",
        _text(lambda rows: (" ".join(word for word in row if word[0] != "-") for row in rows)),
        ["--kind", "multiset"],
    ),
    "baskets.csv": ("itemsets", _text(lambda rows: map(",".join, rows)), ["--format", "baskets"]),
    "baskets.xlsx": ("itemsets", _workbook, ["--format", "baskets"]),
    "long.csv": ("itemsets", _text(lambda rows: (f"{n},{item}" for n, item in _pairs(rows)), "id,item\n"), _LONG),
    "long.jsonl": (
        "itemsets",
        _text(lambda rows: (f'{{"id":{n},"item":"{item}"}}' for n, item in _pairs(rows))),
        _LONG,
    ),
    "long.parquet": ("itemsets", lambda a, b: need("pyarrow.parquet", "all").write_table(_table(a), b), _LONG),
    "long.arrow": ("itemsets", lambda a, b: need("pyarrow.feather", "all").write_feather(_table(a), b), _LONG),
    "long.sqlite": ("itemsets", _sqlite, ["--query", "select * from sales", *_LONG]),
    "onehot.csv": ("itemsets", _text(_cells, ",".join(_NAMES) + "\n"), ["--format", "onehot"]),
    "table.csv": ("itemsets", _text(_cells, ",".join(_NAMES) + "\n"), ["--format", "table"]),
    "table.arff": ("itemsets", _text(_cells, _ARFF), []),
    "edges.csv": (
        "sequences",
        _text(_edges, "id,from,to,time\n"),
        ["--kind", "walk", "--id", "id", "--source", "from", "--target", "to", "--time", "time"],
    ),
    "nested.xml": ("trees", _text(_xml, "<all>\n", "</all>\n"), ["--record", "record"]),
    "nested.nwk": ("trees", _text(_newick), []),
    "chains.smi": ("trees", _text(lambda rows: map("".join, map(_chain, rows))), []),
}
# The same for the forms that only the paths of `questions` read, with keywords of its own.
USED_FORMS: dict[str, tuple[str, Writer]] = {
    "sales.csv": ("itemsets", _text(_sales, "order,store,day,returned,spend,product,quantity,price\n")),
    "people.csv": ("itemsets", _text(_people, "age,income,score,plan,region,channel,job,visits,left\n")),
    "colons.dat": ("itemsets", _text(lambda rows: (f"{n}::{item}" for n, item in _pairs(rows)), "id::item\n")),
    "partitions": ("itemsets", _partitions),
    "log.csv": ("sequences", _text(_log, "user,at,page\n")),
    "log.xes": ("sequences", _text(_traces, "<log>\n", "</log>\n")),
    "attributes.xml": ("trees", _text(lambda rows: _xml_of_sets(_few(rows)), "<all>\n", "</all>\n")),
    "chains.sdf": ("trees", _text(_molfiles)),
    "assay.csv": ("trees", _text(_assay, "smiles,active\n")),
    "sets.jsonl": ("graphs", _text(_graphs_of_sets)),
}
