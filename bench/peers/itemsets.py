"""Itemset peers: LCM 5.3, FPclose, FPmax*, pyfim, rusket, mlxtend and SPMF."""

import math

from .base import Job, Peer, cases, library, option, spmf


def _lcm(job: Job) -> list[list[object]]:
    mode = {"all": "F", "closed": "C", "maximal": "M"}[job.case.only] + "f" * job.write
    return [["lcm", mode, *option(job, "max_size", "-u"), job.data.path, job.case.min_count, *[job.out] * job.write]]


def _read_lcm(job: Job) -> int:
    """It prints a total, which may include the empty set and oversized itemsets, then the numbers by size from 0."""
    by_size = [int(word) for word in job.log.read_text().split()[2:]]
    return sum(by_size[: job.case.options.get("max_size")])


def _grahne_and_zhu(name: str, only: str) -> Peer:
    """It prints the total first."""
    program = f"fim_{only}"

    def commands(job: Job) -> list[list[object]]:
        return [[program, job.data.path, job.case.min_count, *[job.out] * job.write]]

    return Peer(
        name, [program], cases("itemset", only), "fimi", commands, lambda job: int(job.log.read_text().split()[0])
    )


def _reported(job: Job) -> int:
    return int(job.report()["patterns"])


def _read_pyfim(job: Job) -> int:
    """It leaves out itemsets made only of items that are in every record."""
    found = _reported(job)
    everywhere = job.data.counts.count(job.data.records) if job.case.min_count <= job.data.records else 0
    if job.case.only == "all":
        sizes = range(1, (job.case.options.get("max_size") or everywhere) + 1)
        return found + sum(math.comb(everywhere, size) for size in sizes)
    return found + (everywhere > 0 and (job.case.only == "closed" or (job.case.only == "maximal" and not found)))


_EVERY = cases("itemset", "all closed maximal generators", "max_size")
PEERS = [
    Peer("lcm", ["lcm"], cases("itemset", "all closed maximal", "max_size"), "fimi", _lcm, _read_lcm),
    _grahne_and_zhu("fpclose", "closed"),
    _grahne_and_zhu("fpmax", "maximal"),
    library("pyfim-eclat", "fim", _EVERY, "fimi", _read_pyfim),
    library("pyfim-fpgrowth", "fim", _EVERY, "fimi", _read_pyfim),
    library("pyfim-apriori", "fim", _EVERY, "fimi", _read_pyfim),
    library("pyfim-carpenter", "fim", cases("itemset", "closed"), "fimi", _read_pyfim),
    library("pyfim-ista", "fim", cases("itemset", "closed"), "fimi", _read_pyfim),
    library("rusket", "rusket", cases("itemset", allowed="max_size"), "fimi", _reported),
    library("mlxtend", "mlxtend", cases("itemset", "all maximal", "max_size"), "fimi", _reported),
    spmf("FPGrowth_itemsets", cases("itemset"), "fimi", lambda _: []),
    spmf("FPClose", cases("itemset", "closed"), "fimi", lambda _: []),
    spmf("FPMax", cases("itemset", "maximal"), "fimi", lambda _: []),
]
