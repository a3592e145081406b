"""The suites on known cases and on generated baskets. Nothing is prepared until a contest is held."""

import functools
import importlib.util
import itertools
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from vatmine.errors import need
from vatmine.experiment.inputs import generated
from vatmine.options.checks import flag

from .cases import Known, known_cases
from .contest import BASELINE, OURS, PEER, Bench, Contest, Figures, Program, flags_of
from .peers import PEERS, Case, Peer
from .peers.base import spmf
from .samples import wide_records

SPMF_RULES = spmf(
    "FPGrowth_association_rules", lambda _: True, "fimi", lambda job: [job.case.options["min_confidence"]]
)
RULE_PEERS = ["pyfim-rules", SPMF_RULES.name]
TOPS = (1000, 100_000)


def _named(*names: str) -> list[Peer]:
    return [peer for peer in PEERS if peer.name in names]


def _counting(bench: Bench, known: Known, peers: list[Peer], **more: str) -> Iterator[Program]:
    for name, resources in bench.variants().items():
        yield bench.call(name, "count", data=known.plain(bench), options=known.options() | resources | more)
    yield from bench.peers(known.case, inside=True, among=peers)


def _itemset_cases(bench: Bench, *tiers: str) -> list[Known]:
    cases = [known for known in known_cases(bench, tiers=tiers) if known.case.kind == "itemset"]
    return [known for known in cases if bench.options.only or not known.case.options]


def count(bench: Bench) -> Iterator[Contest]:
    """Counting all itemsets in one process, from the same Python lists as pyfim."""
    for known in _itemset_cases(bench, "medium", "hard"):
        programs = functools.partial(_counting, bench, known, _named("pyfim-eclat", "pyfim-fpgrowth"))
        yield Contest(known.name, programs, known.patterns)


def algorithms(bench: Bench) -> Iterator[Contest]:
    """As count, for each named algorithm beside pyfim's. Apriori lists every itemset, so it gets the easy cases."""
    for algorithm, tier in {"eclat": "medium", "fp-growth": "medium", "apriori": "easy"}.items():
        peers = _named(f"pyfim-{algorithm.replace('-', '')}")
        for known in _itemset_cases(bench, tier):
            programs = functools.partial(_counting, bench, known, peers, algorithm=algorithm)
            yield Contest(f"{algorithm}: {known.name}", programs, known.patterns)


def wide(bench: Bench) -> Iterator[Contest]:
    """As count, for the closed itemsets of 100 records over 20,000 items, beside Carpenter and IsTa."""

    def programs(shape: str, least: int) -> Iterator[Program]:
        case = Case("itemset", wide_records(bench.work / "generated", shape), least, {"only": "closed"})
        return _counting(bench, Known(case, None), _named("pyfim-carpenter", "pyfim-ista"))

    for shape, least in (("independent", 2), ("independent", 5), ("correlated", 2), ("correlated", 8)):
        yield Contest(f"{shape} {least}", functools.partial(programs, shape, least))


def frame(bench: Bench) -> Iterator[Contest]:
    """In one process, from the retail export as a pandas frame to a frame or list of rules, reshaping included."""

    def programs(data: Path, support: float, consequent: int | None, libraries: list[str]) -> Iterator[Program]:
        task = {"data": data, "support": support, "consequent": consequent}
        yield bench.call("default threads", "frame_rules", library="vatmine", **task)
        for library in filter(importlib.util.find_spec, libraries):
            yield bench.call(library, "frame_rules", PEER, library=library, **task)

    rivals = {"mlxtend": (None, ["mlxtend"]), "rusket": (None, ["rusket"]), "pyfim, one consequent": (1, ["fim"])}
    for data, support, name in itertools.product(bench.options.data.glob("*/online-retail*"), (0.01, 0.005), rivals):
        yield Contest(f"{support:.1%} beside {name}", functools.partial(programs, data, support, *rivals[name]))


def _commands(bench: Bench, known: Known, write: bool, command: str = "mine") -> Iterator[Program]:
    output = ["-o", bench.folder / "patterns.tsv"] * write
    for name, resources in bench.variants().items():
        yield bench.command(name, [*known.words(bench, resources, command), *output])


def command(bench: Bench) -> Iterator[Contest]:
    """The whole command on the known cases: counting, and writing every pattern to a file."""

    def programs(known: Known, write: bool) -> list[Program]:
        return [*_commands(bench, known, write), *bench.peers(known.case, write)]

    for work in bench.options.work or ["count", "write"]:
        for known in known_cases(bench):
            if work == "count" or (known.patterns or 0) <= bench.options.most_written:
                apart = [flag(name) for name in ("only", "max_gap") if name in known.case.options]
                name = f"{' '.join([work, known.case.kind, *apart])}: {known.name}"
                yield Contest(name, functools.partial(programs, known, work == "write"), known.patterns)


def rule_peers(bench: Bench, known: Known) -> Iterator[Program]:
    case, named = known.case, bench.options.peer
    if "max_consequent" not in case.options:
        yield from bench.peers(case, True, among=[SPMF_RULES])
    elif not importlib.util.find_spec("fim"):
        bench.skipped["pyfim-rules"] = "module:fim"
    elif not named or "pyfim-rules" in named:
        task = {
            "min_count": case.min_count,
            "confidence": case.options["min_confidence"],
            "out": bench.folder / "rules",
        }
        yield bench.call("pyfim-rules", "pyfim_rules", PEER, True, data=known.plain(bench), **task)


def rules(bench: Bench) -> Iterator[Contest]:
    """Writing association rules: all of them beside SPMF, and those with one consequent beside pyfim."""

    def programs(known: Known) -> list[Program]:
        return [*_commands(bench, known, True, "rules"), *rule_peers(bench, known)]

    for known in known_cases(bench, "rules", ["easy", "medium", "hard"]):
        options = {"min_confidence": 0.8, **known.case.options}
        every = replace(known, case=replace(known.case, options=options))
        for each in (every, known.changed(options=options | {"max_consequent": 1})):
            yield Contest(each.name, functools.partial(programs, each), each.patterns)


def top(bench: Bench) -> Iterator[Contest]:
    """Writing the top k with ties, beside peers that are told the threshold at which it ends."""

    def programs(known: Known, k: int) -> Iterator[Program]:
        asked = {"format": known.form, "kind": known.case.kind, **known.case.options, "top": k, "ties": True}
        for name, resources in bench.variants().items():
            words = ["mine", known.plain(bench), *flags_of(asked | resources), "-o", bench.folder / "patterns.tsv"]
            yield bench.command(name, words)
        least = bench.least_of_top(known.plain(bench), {key: asked[key] for key in asked.keys() - {"ties"}})
        yield from bench.peers(replace(known.case, min_count=least), True)

    plain = [known for known in known_cases(bench, tiers=["easy"]) if known.case.only != "maximal"]
    plain = [known for known in plain if set(known.case.options) <= ({"only"} if bench.options.only else set())]
    for known in {each.name: each for each in (known.changed(min_count=0) for known in plain)}.values():
        for k in TOPS:
            yield Contest(f"top {k}: {known.name.replace(' 0', '', 1)}", functools.partial(programs, known, k))


def scale(bench: Bench) -> Iterator[Contest]:
    """Writing the itemsets of generated T10 I4 baskets at 0.25%, with and without a budget."""
    budget = bench.options.memory or "256M"

    def programs(records: int) -> Iterator[Program]:
        data = generated(bench.work / "generated", "itemsets", records, 1, {})
        words = ["mine", data, "--min-support", "0.25%", "-o", bench.folder / "patterns.tsv", "--memory"]
        yield bench.command("no limit", [*words, "16G"])
        yield bench.command(budget, [*words, budget])
        yield bench.command(f"{budget}, evicted", [*words, budget], evict=True)
        yield from bench.peers(Case("itemset", data, -(-records // 400)), True)

    for records in bench.options.records or [1_000_000]:
        yield Contest(f"{records:,} records", functools.partial(programs, records))


@contextmanager
def local_cluster(workers: int) -> Iterator[str]:
    """A scheduler, and worker processes of one thread, on the loopback address."""
    quiet = {"dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}, "memory_limit": 0}
    with need("distributed", "cluster").LocalCluster(
        n_workers=workers, threads_per_worker=1, host="127.0.0.1", **quiet
    ) as started:
        yield started.scheduler_address


def cluster(bench: Bench) -> Iterator[Contest]:
    """Two Dask workers of one thread beside one. Choose a long case with --case; the default is the first hard one."""

    def on(workers: int, known: Known, limit: float | None) -> Figures:
        with local_cluster(workers) as address:
            resources = {"cluster": address, "memory": bench.options.memory or "4G"}
            return bench.command("", known.words(bench, resources)).run(limit)

    def programs(known: Known) -> Iterator[Program]:
        yield Program(BASELINE, "1 worker", functools.partial(on, 1, known))
        yield Program(OURS, "2 workers", functools.partial(on, 2, known))

    cases = [known for known in known_cases(bench, tiers=["hard"]) if bench.wants(known.name)]
    for known in cases if bench.options.case else cases[:1]:
        yield Contest(known.name, functools.partial(programs, known), known.patterns)
