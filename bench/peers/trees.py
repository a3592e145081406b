"""Tree peers: TreeMiner, TreeMinerD, SLEUTH and FREQT."""

from .base import Job, Peer, cases, lines, option


def _zaki(program: str, job: Job) -> list[object]:
    return [program, "-i", job.data.path, "-S", job.case.min_count, *["-o"] * job.write]


def _sleuth(job: Job) -> list[list[object]]:
    ordered = not job.case.options.get("unordered")
    return [[*_zaki("sleuth", job), *["-O"] * ordered, *option(job, "induced", "-I")]]


def _read_zaki(job: Job) -> int:
    """A line `F3 - found candidates` for each size."""
    return sum(int(line.split()[2]) for line in lines(job.log) if line[:1] == b"F" and line[1:2].isdigit())


def _freqt(job: Job) -> list[list[object]]:
    return [["freqt", "-m", job.case.min_count, "-i", job.data.path]]


def _read_freqt(job: Job) -> int:
    return sum(1 for _ in lines(job.log))


_EMBEDDED = cases("tree")
PEERS = [
    Peer("treeminer", ["treeminer"], _EMBEDDED, "trees", lambda job: [_zaki("treeminer", job)], _read_zaki),
    Peer(
        "treeminerd",
        ["treeminerd"],
        _EMBEDDED,
        "trees",
        lambda job: [_zaki("treeminerd", job)],
        _read_zaki,
        exact=False,
    ),
    Peer("sleuth", ["sleuth"], cases("tree", allowed="induced unordered"), "trees", _sleuth, _read_zaki),
    Peer("freqt", ["freqt"], cases("tree", required="induced"), "brackets", _freqt, _read_freqt, always_writes=True),
]
