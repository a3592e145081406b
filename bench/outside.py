"""Whole commands that write a line for each row: vatmine's, and those of peers with environments of their own."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from vatmine.experiment import Stand, measure

from .contest import PEER, Bench, Figures, Program, flags_of
from .peers.base import lines, missing

SCRIPTS = Path(__file__).resolve().parent / "peers"
BUDGET = "256M"


def our_programs(bench: Bench, words: Sequence[object], memory: str | None = None) -> Iterator[Program]:
    for name, resources in bench.variants().items():
        resources |= {"memory": bench.options.memory or memory} if memory else {}
        yield bench.command(name, [*words, *flags_of(resources), "-o", bench.folder / "patterns.tsv"])


def peer_program(
    bench: Bench, name: str, needs: list[str], command: Callable[[Path], list[object]]
) -> Iterator[Program]:
    """`command` writes a line for each pattern to the file that it is given."""

    def run(limit: float | None) -> Figures:
        out = bench.folder / "patterns"
        measured = measure([list(map(str, command(out)))], Stand(bench.folder, limit))
        found = {"patterns": sum(1 for _ in lines(out))} if measured.status == "ok" else {}
        shutil.rmtree(bench.folder)
        return measured.row() | found

    if lacking := missing(needs):
        bench.skipped[name] = ", ".join(lacking)
    else:
        yield Program(PEER, name, run)
