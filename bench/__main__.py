"""The command: choose suites and cases, measure what the results do not hold yet, and print the tables."""

import argparse
import itertools
import signal
import sys
from pathlib import Path

from vatmine.errors import VatmineError
from vatmine.experiment import Results
from vatmine.storage.session.locks import lock_writer

from . import best, estimates, few_rules, grouping, journeys, paths, planted, selections, suites, uses
from .contest import KEYS, OURS, Bench
from .peers import PEERS
from .samples import SHAPES, SIZES
from .tables import losses, report

SUITES = {
    "count": suites.count,
    "algorithms": suites.algorithms,
    "wide": suites.wide,
    "frame": suites.frame,
    "command": suites.command,
    "selections": selections.selections,
    "shapes": selections.shapes,
    "orders": selections.orders,
    "rules": suites.rules,
    "top": suites.top,
    "filters": few_rules.filters,
    "best-rules": few_rules.best_rules,
    "recommend": uses.recommend,
    "segments": uses.segments,
    "scale": suites.scale,
    "targets": best.targets,
    "values": best.values,
    "classes": planted.classes,
    "planted": planted.targets,
    "paths": paths.paths,
    "grouping": grouping.grouping,
    "journeys": journeys.journeys,
    "hops": journeys.hops,
    "label-sets": journeys.label_sets,
    "logs": journeys.logs,
    "estimates": estimates.estimates,
    "cluster": suites.cluster,
}
ABOUT = """Run vatmine beside the installed peers. Results are kept in OUT/results.csv and tables in OUT/results.md.
Repeat a command to go on after a stop; runs that are in the results are not made again.

""" + "\n".join(f"  {name:10} {(suite.__doc__ or '').splitlines()[0]}" for name, suite in SUITES.items())


def parse(arguments: list[str] | None = None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "python -m bench", description=ABOUT, formatter_class=argparse.RawTextHelpFormatter
    )
    add = parser.add_argument

    def several(name: str, text: str, **more: object) -> None:
        add(name, action="append", default=[], help=f"{text}; repeatable", **more)  # type: ignore[arg-type]

    add("suites", nargs="*", metavar="SUITE", help="default: count command")
    add("--data", type=Path, metavar="FOLDER", help="holds */reference.json beside the data sets")
    add("--out", type=Path, default=Path("bench-results"), help="default: bench-results")
    several("--kind", "only this kind")
    several("--tier", "default: medium and hard, and for rules and top, easy", choices=["easy", "medium", "hard"])
    several("--only", "only this selection", choices=[*paths.SELECTIONS, "generators"])
    several("--match", "only cases whose name holds this text", metavar="TEXT")
    several("--skip", "no cases whose name holds this text", metavar="TEXT")
    several("--case", "in place of the known cases: a data set and a count, such as chess:400", metavar="NAME:N")
    add("--max-gap", type=int, metavar="N", help="for --case")
    several("--work", "command: only count, or only write", choices=["count", "write"])
    several("--peer", "only this peer; by default, the fast ones", metavar="NAME")
    several("--threads", "vatmine's threads; default: 1 and default", metavar="N")
    several("--records", "scale and grouping: default 1000000; targets: 10000000; logs: events", type=int, metavar="N")
    several("--table", "grouping: a long table in place of the generated ones", metavar="FILE:ID:ITEM:SUPPORT")
    several("--size", "paths: default usual", choices=list(SIZES))
    several("--shape", "paths: default usual", choices=list(SHAPES))
    several("--part", "paths: default all", choices=list(paths.PARTS))
    add("--memory", metavar="SIZE", help="vatmine's budget; default 16G, and for the bounded runs of scale, 256M")
    add("--repeats", type=int, default=3, help="default 3; a peer far behind the best runs once")
    add("--time-limit", type=float, default=300, metavar="SECONDS", help="for a run of vatmine; default 300")
    add("--peer-limit", type=float, default=60, metavar="SECONDS", help="for a run of a peer; default 60")
    add("--most-written", type=int, default=50_000_000, metavar="N", help="command: write no case with more patterns")
    add("--minutes", type=float, default=float("inf"), help="start no case after this long")
    add("--side", choices=["both", "ours", "peers", "none"], default="both", help="whom to run; none only prints")
    add("--again", action="store_true", help="measure vatmine again, keeping the peers' runs")
    options = parser.parse_args(arguments)
    options.suites = options.suites or ["count", "command"]
    for given, known in ((options.suites, SUITES), (options.peer, [peer.name for peer in PEERS] + suites.RULE_PEERS)):
        if unknown := [name for name in given if name not in known]:
            parser.error(f"{unknown[0]} is unknown; choose from {', '.join(known)}")
    needs_data = options.side != "none" and set(options.suites) - {"scale", "paths", "wide", "grouping", "logs"}
    if needs_data and not (options.data and any(options.data.glob("*/reference.json"))):
        parser.error("give --data a folder that holds */reference.json")
    return options


def main(arguments: list[str] | None = None) -> int:
    """The status is 1 if vatmine failed or gave a wrong answer."""
    options = parse(arguments)
    with lock_writer(options.out):
        bench = Bench(options, Results(options.out / "results.csv", KEYS))
        try:
            for suite in options.suites if options.side != "none" else ():
                for contest in itertools.takewhile(lambda _: bench.has_time(), SUITES[suite](bench)):
                    bench.hold(suite, contest)
        finally:
            (options.out / "results.md").write_text(report(bench.results.rows, list(SUITES), bench.skipped), "utf-8")
            (options.out / "losses.md").write_text(losses(bench.results.rows, list(SUITES)), "utf-8")
    print(report(bench.results.rows, options.suites, bench.skipped))
    ours = [row for row in bench.results.rows if row["role"] == OURS and row["suite"] in options.suites]
    return int(any(row["status"] in ("wrong", "failed", "refused") for row in ours))


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
    try:
        sys.exit(main())
    except VatmineError as error:
        sys.exit(f"bench: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
