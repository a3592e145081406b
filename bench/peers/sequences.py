"""Sequence peers: cSPADE, effspm and SPMF."""

from .base import NO_LIMIT, Job, Peer, cases, library, lines, option, spmf


def _cspade(job: Job) -> list[list[object]]:
    """Its three steps of preparation depend on one another and on the threshold, so they count as its time."""
    shared = ["-i", "db", "-s", job.fraction(), "-m", 512]
    limits = ["-z", NO_LIMIT, "-Z", NO_LIMIT, *option(job, "max_gap", "-u")]
    return [
        ["makebin", job.data.path, "db.data"],
        ["getconf", "-i", "db", "-o", "db"],
        ["exttpose", *shared, "-o", "db", "-p", 1, "-l", "-x"],
        ["spade", *shared, "-e", 1, "-r", *limits, *["-o"] * job.write],
    ]


def _read_cspade(job: Job) -> int:
    """When it only counts, the numbers by size are in its summary file, between colons."""
    if job.write:
        return sum(b" -- " in line for line in lines(job.log))
    summary = next(line for line in lines(job.folder / "summary.out") if line.startswith(b"SPADE"))
    return sum(map(int, summary.split(b":")[1].split()))


def _read_effspm(job: Job) -> int:
    """It leaves out the patterns of one item."""
    return int(job.report()["patterns"]) + sum(count >= job.case.min_count for count in job.data.counts)


def _longest(job: Job) -> list[object]:
    return [job.case.options.get("max_size") or NO_LIMIT]


_ALL, _CLOSED = cases("sequence"), cases("sequence", "closed")
_GAP = cases("sequence", required="max_gap")
_CSPADE = ["makebin", "getconf", "exttpose", "spade"]
PEERS = [
    Peer("cspade", _CSPADE, cases("sequence", allowed="max_gap"), "quest", _cspade, _read_cspade),
    library("effspm", "effspm", _ALL, "signed", _read_effspm),
    spmf("PrefixSpan", cases("sequence", allowed="max_size"), "spmf", _longest),
    spmf("CM-SPADE", _ALL, "spmf", lambda _: []),
    spmf("BIDE+", _CLOSED, "spmf", _longest),
    spmf("CM-ClaSP", _CLOSED, "spmf", lambda _: []),
    spmf("VMSP", cases("sequence", "maximal"), "spmf", _longest),
    spmf("CM-SPAM", _GAP, "spmf", lambda job: [1, NO_LIMIT, "", job.case.options["max_gap"]]),
]
