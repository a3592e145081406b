"""Rules in use, and segments. Both draw their inputs from the baskets of retail.dat."""

import random
from collections.abc import Iterator
from pathlib import Path

import vatmine
from vatmine.errors import InputError

from .cases import Known
from .contest import BASELINE, Bench, Contest, Program, flags_of
from .peers import Case

BASKETS, SEGMENTS = 1_000_000, 500
LEAST_COUNT = 10


def _retail(bench: Bench) -> Path:
    for path in bench.options.data.glob("*/retail.dat*"):
        return Known(Case("itemset", path, LEAST_COUNT, {}), None).plain(bench)
    raise InputError("this suite needs retail.dat in --data")


def _drawn(bench: Bench) -> list[str]:
    return random.Random(1).choices(_retail(bench).read_text().splitlines(), k=BASKETS)


def _made(path: Path, lines: Iterator[str]) -> Path:
    if not path.exists():
        with path.with_suffix(".part").open("w") as file:
            file.writelines(lines)
        path.with_suffix(".part").rename(path)
    return path


def _basket_lines(bench: Bench) -> Iterator[str]:
    yield from (f"{basket}\n" for basket in _drawn(bench))


def _till_lines(bench: Bench) -> Iterator[str]:
    yield "store,order,item\n"
    for order, basket in enumerate(_drawn(bench)):
        yield "".join(f"S{order % SEGMENTS},{order},{item}\n" for item in basket.split())


def recommend(bench: Bench) -> Iterator[Contest]:
    """The top 3 for a million baskets, from the 356,346 rules of retail.dat at 10 with a confidence of 0.1."""

    def programs() -> Iterator[Program]:
        session = bench.work / "retail-session"
        vatmine.mine(_retail(bench), format="fimi", min_count=LEAST_COUNT, session=session)
        words = ["recommend", session, _made(bench.work / "baskets.dat", _basket_lines(bench)), "-k", 3]
        for name, resources in bench.variants().items():
            yield bench.command(
                name, [*words, "--min-confidence", 0.1, "-o", bench.folder / "out.tsv", *flags_of(resources)]
            )

    yield Contest("retail 10, a million baskets", programs)


def segments(bench: Bench) -> Iterator[Contest]:
    """A million baskets in 500 segments, and beside that as one run. The two find different patterns."""

    def programs(is_segmented: bool) -> Iterator[Program]:
        words = ["mine", _made(bench.work / "till.csv", _till_lines(bench)), "--id", "order", "--item", "item"]
        words += ["--min-support", "1%", "-o", bench.folder / "out.tsv"]
        for name, resources in bench.variants().items():
            if is_segmented:
                yield bench.command(name, [*words, "--segment-by", "store", *flags_of(resources)])
            else:
                yield bench.command(f"one run, {name}", [*words, *flags_of(resources)], BASELINE)

    yield Contest("500 stores", lambda: programs(True))
    yield Contest("the same rows as one run", lambda: programs(False))
