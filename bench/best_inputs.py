"""The inputs of the suites on targets and values. Each is made once, from the data folder and a fixed seed."""

import csv
import io
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from pathlib import Path

import numpy as np

from vatmine.errors import InputError
from vatmine.experiment.inputs import generated
from vatmine.readers.files import TextFile

from .contest import Bench
from .peers.base import lines
from .samples import SEED

CATEGORIES = {1: "workclass", 3: "education", 5: "marital", 6: "occupation", 7: "relationship", 8: "race", 9: "sex"}
CATEGORIES |= {13: "country", 14: "income"}
CENSUS_RECORDS, NOISE = 2_000_000, 0.2


def _text(bench: Bench, name: str) -> Iterator[str]:
    found = sorted(bench.options.data.glob(f"*/{name}*"))
    if not found:
        raise InputError(f"{bench.options.data} holds no {name}; leave its cases out with --skip")
    with io.TextIOWrapper(io.BufferedReader(TextFile(str(found[0]))), "utf-8", "replace", newline="") as file:
        yield from file


def made(bench: Bench, name: str, rows: Callable[[], Iterable[object]]) -> Path:
    path = bench.work / "generated" / name
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.with_suffix(".draft").open("w") as file:
            file.writelines(f"{row}\n" for row in rows())
        path.with_suffix(".draft").replace(path)
    return path


def plain(bench: Bench, name: str) -> Path:
    """A data set, unpacked."""
    return made(bench, name, lambda: map(str.rstrip, _text(bench, name)))


def _people(bench: Bench) -> list[list[str]]:
    return [row for row in csv.reader(_text(bench, "adult.data"), skipinitialspace=True) if row]


def adult(bench: Bench, copies: int) -> Path:
    """The eight columns of categories, and the income."""

    def rows() -> list[str]:
        return [
            ",".join(CATEGORIES.values()),
            *[",".join(map(row.__getitem__, CATEGORIES)) for row in _people(bench)] * copies,
        ]

    return made(bench, f"adult-{copies}.csv", rows)


def census(bench: Bench) -> tuple[Path, Path]:
    """Dense records, each one person with a fifth of another's cells, and two classes at random."""

    def rows() -> Iterator[str]:
        chance, columns = np.random.default_rng(SEED), np.delete(np.array(_people(bench)).T, 2, axis=0)
        codes = np.stack([np.unique(column, return_inverse=True)[1] + 200 * i for i, column in enumerate(columns)], 1)
        for _ in range(100):
            own, other = codes[chance.integers(len(codes), size=(2, CENSUS_RECORDS // 100))]
            yield from (
                " ".join(map(str, row)) for row in np.where(chance.random(own.shape) < NOISE, other, own).tolist()
            )

    classes = made(bench, "census.classes", lambda: np.random.default_rng(SEED).integers(2, size=CENSUS_RECORDS))
    return made(bench, "census.dat", rows), classes


def planted(bench: Bench, records: int) -> tuple[Path, Path]:
    """Baskets of which a tenth are in class 1; but six tenths of those with two items of one of the first 20."""
    data = generated(bench.work / "generated", "itemsets", records, 1, {})

    def classes() -> Iterator[int]:
        chance, causes = np.random.default_rng(SEED), list[set[bytes]]()
        for line in lines(data):
            items = line.split()
            if len(causes) < 20 and len(items) > 1:
                causes.append(set(items[:2]))
            yield int(chance.random() < (0.6 if any(map(set(items).issuperset, causes)) else 0.1))

    return data, made(bench, f"planted-{records}.classes", classes)


def _invoices(bench: Bench) -> Iterable[dict[int, int]]:
    """In pence, without returns and gifts, as SPMF's miners need positive values."""
    invoices, numbers = defaultdict[str, Counter[int]](Counter), dict[str, int]()
    for row in csv.DictReader(_text(bench, "online-retail")):
        quantity, price = int(row["Quantity"]), round(100 * Decimal(row["UnitPrice"]))
        if quantity > 0 and price > 0:
            invoices[row["InvoiceNo"]][numbers.setdefault(row["StockCode"], len(numbers) + 1)] += quantity * price
    return invoices.values()


def _priced(bench: Bench, name: str) -> Iterator[dict[int, int]]:
    """Each item has a price from 1 to 10, and each of its rows a quantity from 1 to 5."""
    chance = np.random.default_rng(SEED)
    prices = defaultdict[int, int](lambda: int(chance.integers(1, 11)))
    for line in _text(bench, f"{name}.dat"):
        yield {item: prices[item] * int(chance.integers(1, 6)) for item in map(int, line.split())}


def valued(bench: Bench, name: str) -> Path:
    """In SPMF's notation."""

    def rows() -> Iterator[str]:
        for basket in _invoices(bench) if name == "online-retail" else _priced(bench, name):
            items, values = zip(*sorted(basket.items()), strict=True)
            yield f"{' '.join(map(str, items))}:{sum(values)}:{' '.join(map(str, values))}"

    return made(bench, f"{name}-values.txt", rows)
