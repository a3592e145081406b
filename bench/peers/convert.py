"""Native files as each peer wants them: plain text, labels numbered from 1, ids from 0. Conversions are cached."""

import bz2
import gzip
import hashlib
import itertools
import json
import lzma
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

Numbers = dict[str, int]
Rows = Iterable[list[str]]
Events = list[list[int]]
Graph = tuple[list[int], dict[tuple[int, int], int]]
UP = -1
_OPENERS: dict[str, Callable[..., Any]] = {".xz": lzma.open, ".gz": gzip.open, ".bz2": bz2.open}


class Input(NamedTuple):
    path: Path
    records: int
    counts: list[int]  # for each label, the records that hold it


def _itemsets(rows: Rows, numbers: Numbers) -> Iterator[tuple[list[int], Iterable[int]]]:
    for row in rows:
        items = sorted({numbers[word] for word in row})
        yield items, items


def _sequences(rows: Rows, numbers: Numbers) -> Iterator[tuple[Events, Iterable[int]]]:
    for row in rows:
        if row[0][0] not in "@#%":
            if any(word[0] == "<" for word in row):
                raise ValueError("the peers' inputs cannot be made from sequences with time stamps")
            groups = itertools.groupby(row, lambda word: word in ("-1", "-2"))
            events = [sorted({numbers[word] for word in words}) for ends, words in groups if not ends]
            yield events, set().union(*events)


def _trees(rows: Rows, numbers: Numbers) -> Iterator[tuple[list[int], Iterable[int]]]:
    for row in rows:
        tokens = [UP if word == "-1" else numbers[word] for word in row[3:]]
        size = 2 * (len(tokens) - tokens.count(UP)) - 1
        yield (tokens + [UP] * size)[:size], set(tokens) - {UP}


def _graphs(rows: Rows, numbers: Numbers) -> Iterator[tuple[Graph, Iterable[int]]]:
    labels: list[int] | None = None
    places, edges = dict[str, int](), dict[tuple[int, int], int]()
    for row in itertools.chain(rows, [["t", "#", "-1"]]):
        if row[0] == "t":
            if labels is not None:
                yield (labels, edges), set(labels)
            if row[-1] == "-1":
                return
            labels, places, edges = [], {}, {}
        elif row[0] == "v" and labels is not None:
            places[row[1]] = len(labels)
            labels.append(numbers[row[2]])
        elif row[0] == "e":
            a, b = sorted([places[row[1]], places[row[2]]])
            edges[a, b] = numbers["".join(row[3:4])]


def _join(numbers: Iterable[int]) -> str:
    return " ".join(map(str, numbers))


def _spmf(_: int, events: Events) -> str:
    return "".join(f"{_join(event)} -1 " for event in events) + "-2\n"


def _quest(record: int, events: Events) -> str:
    return "".join(f"{record + 1} {time} {len(event)} {_join(event)}\n" for time, event in enumerate(events, 1))


def _signed(_: int, events: Events) -> str:
    return " ".join(f"-{_join(event)}" for event in events) + "\n"


def _brackets(_: int, tokens: list[int]) -> str:
    return "".join(")" if token == UP else f"({token}" for token in tokens) + ")\n"


def _gspan(record: int, graph: Graph) -> str:
    vertices = "".join(f"v {i} {label}\n" for i, label in enumerate(graph[0]))
    return f"t # {record}\n{vertices}" + "".join(f"e {a} {b} {label}\n" for (a, b), label in graph[1].items())


FORMS: dict[str, tuple[Callable[[Rows, Numbers], Iterator[Any]], Callable[[int, Any], str]]] = {
    "fimi": (_itemsets, lambda _, items: f"{_join(items)}\n"),
    "spmf": (_sequences, _spmf),
    "quest": (_sequences, _quest),
    "signed": (_sequences, _signed),
    "trees": (_trees, lambda record, tokens: f"{record} {record} {len(tokens)} {_join(tokens)}\n"),
    "brackets": (_trees, _brackets),
    "gspan": (_graphs, _gspan),
}


def converted(source: Path, form: str, folder: Path) -> Input:
    status = source.stat()
    identity = repr([source.resolve(), status.st_size, status.st_mtime_ns]).encode()
    path = folder / f"{hashlib.sha256(identity).hexdigest()[:12]}.{form}"
    facts = path.with_name(f"{path.name}.json")
    if not facts.exists():
        folder.mkdir(parents=True, exist_ok=True)
        parse, spell = FORMS[form]
        numbers, counts, records = defaultdict[str, int](itertools.count(1).__next__), Counter[int](), 0
        with _OPENERS.get(source.suffix, open)(source, "rt", encoding="utf-8") as text, path.open("w") as out:
            for record, labels in parse(filter(None, map(str.split, text)), numbers):
                out.write(spell(records, record))
                counts.update(labels)
                records += 1
        facts.write_text(json.dumps([records, list(counts.values())]))
    return Input(path, *json.loads(facts.read_text()))
