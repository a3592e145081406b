"""The programs that vatmine is measured against, behind one interface.

    case = Case("itemset", Path("chess.dat.xz"), 2000, {"only": "closed"})
    for peer in PEERS:
        if peer.can(case) and not peer.missing():
            job = peer.job(case, work, write=False, threads=1)   # converts the input once; not to be timed
            job.run()                                            # or time `job.commands` as `run` runs them
            print(peer.name, job.patterns())                     # as vatmine counts them

Compiled peers are found on PATH, SPMF through the variable SPMF_JAR, and Python peers in this environment.
"""

from . import graphs, itemsets, sequences, trees
from .base import Case, Job, Peer

PEERS: list[Peer] = [*itemsets.PEERS, *sequences.PEERS, *trees.PEERS, *graphs.PEERS]

__all__ = ["PEERS", "Case", "Job", "Peer"]
