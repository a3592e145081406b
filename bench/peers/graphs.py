"""Graph peers: Gaston 1.1 and gBolt.

Gaston is silently wrong on data with over 255 kinds of edge unless its type `EdgeLabel` has 16 bits. When counting,
gBolt is asked for a line a pattern; as published it builds each pattern's text even so, which slows it.
"""

from .base import Job, Peer, cases, lines


def _gaston(job: Job) -> list[list[object]]:
    shape = {"graph": [], "free-tree": ["-t"], "path": ["-p"]}[job.case.kind]
    limit = ["-m", size + 1] if (size := job.case.options.get("max_size")) else []
    return [["gaston", *shape, *limit, job.case.min_count, job.data.path, *[job.out] * job.write]]


def _read_gaston(job: Job) -> int:
    return int([line for line in lines(job.log) if b"total:" in line][-1].split()[-1])


def _gbolt(job: Job) -> list[list[object]]:
    return [["gbolt", "-i", job.data.path, "-s", job.fraction(0.5), "-o", job.out, *["-d"] * job.write]]


def _read_gbolt(job: Job) -> int:
    """Each thread writes a file of its own."""
    return sum(line.startswith(b"t #") for path in job.folder.glob(f"{job.out.name}.t*") for line in lines(path))


PEERS = [
    Peer("gaston", ["gaston"], cases("graph free-tree path", allowed="max_size"), "gspan", _gaston, _read_gaston),
    Peer("gbolt", ["gbolt"], cases("graph"), "gspan", _gbolt, _read_gbolt),
]
