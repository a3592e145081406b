"""`vatmine experiment`."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from vatmine.errors import InputError, Stopped, VatmineError

if TYPE_CHECKING:
    from vatmine.experiment import Results, Row, Sweep
    from vatmine.options.reading import Reading

_AXES = {
    "--records": "Numbers of records to generate, or to take from the start of INPUT.",
    "--min-support": "Thresholds as shares: 1%,0.5%.",
    "--min-count": "Or as counts.",
    "--memory": "Budgets: 256M,1G.",
    "--buffer-size": "Sizes of the page cache.",
    "--page-size": "Sizes of a page.",
    "--threads": "Numbers of threads.",
    "--store": "Any of lmdb, hdf5, flat and memory.",
    "--persistence": "Force all VATs to be volatile, buffered or persistent.",
    "--order": "depth, breadth or both.",
    "--algorithm": "Any of auto, eclat, fp-growth and apriori.",
}


def _split(_context: object, _parameter: object, values: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(part.strip() for value in values for part in value.split(","))


def _shape(_context: object, _parameter: object, values: tuple[str, ...]) -> dict[str, float] | None:
    try:
        pairs = [value.split("=") for value in values]
        return {name.replace("-", "_"): int(text) if text.isdecimal() else float(text) for name, text in pairs} or None
    except ValueError:
        raise click.BadParameter("write NAME=NUMBER, such as size=20.") from None


def _axis_options(command: Callable[..., None]) -> Callable[..., None]:
    for name, text in reversed(_AXES.items()):
        command = click.option(name, multiple=True, metavar="LIST", callback=_split, help=text)(command)
    return command


def _reading(sweep: "Sweep") -> "Reading":
    from vatmine.cli.mine import mine
    from vatmine.options.reading import Reading

    typed = mine.make_context("mine", [sweep.data or sweep.generate, *sweep.flags]).params
    return Reading(**Reading.pop({name: value for name, value in typed.items() if value not in (None, ())}))


def _name(sweep: "Sweep", row: "Row") -> str:
    return ", ".join(f"{axis} {row[axis]}" for axis in sweep.varied) or "the one point"


def _print_table(sweep: "Sweep", results: "Results") -> None:
    from vatmine.experiment.results import median

    table = [[*sweep.varied, "patterns", "seconds", "peak_MB", "spilled_MB", "status"]]
    for point in sweep.points():
        rows = results.of(point)
        units = {"seconds": 1, "peak_memory": 2**20, "spilled_bytes": 2**20}
        figures = ["-" if (value := median(rows, name)) is None else f"{value / units[name]:.2f}" for name in units]
        table.append(
            [*(point[axis] for axis in sweep.varied), rows[0]["patterns"] or "-", *figures, rows[-1]["status"]]
        )
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for cells in table:
        click.echo("  ".join(cell.rjust(width) for cell, width in zip(cells, widths, strict=True)))


def _judge(sweep: "Sweep", results: "Results") -> None:
    from vatmine.experiment.sweep import disagreements

    if differing := disagreements(sweep, results):
        first, second = (f"{_name(sweep, row)} ({row['patterns']} patterns)" for row in differing[0][:2])
        raise VatmineError(f"the answers differ between {first} and {second}; see {results.path}")
    rows = [row for point in sweep.points() for row in results.of(point)]
    if all(row["status"] == "refused" for row in rows):
        raise InputError(f"every point was refused, the first with {rows[0]['message']}")
    if failed := [row for row in rows if row["status"] == "failed"]:
        raise VatmineError(f"{_name(sweep, failed[0])} failed with {failed[0]['message']}; see {results.path}")


@click.command()
@click.argument("data", required=False, metavar="[INPUT]")
@click.option("--config", type=click.Path(path_type=Path), metavar="FILE", help="These settings, in a TOML file.")
@click.option("--generate", metavar="MODEL", help="In place of INPUT: itemsets, sequences, trees or graphs.")
@click.option("--seed", type=int, metavar="N", help="The generator's seed.")
@click.option("--shape", multiple=True, metavar="NAME=NUMBER", callback=_shape, help="An option of the generator.")
@_axis_options
@click.option("--options", metavar="FLAGS", help="Other flags of mine, for every point: '--kind tree --induced'.")
@click.option("--repeats", type=int, metavar="N", help="Runs of each point; 3 by default.")
@click.option("--time-limit", type=float, metavar="SECONDS", help="End a run after this long; 600 by default.")
@click.option("--session", is_flag=True, default=None, help="Give each run a session, so that it stores its patterns.")
@click.option("--evict", is_flag=True, default=None, help="Keep spilled pages out of the system's cache.")
@click.option("--temp-dir", metavar="DIR", help="Where generated data and pages go.")
@click.option("-o", "--output", default="experiment", metavar="DIR", help="The folder for results.csv and the plots.")
@click.option("--quiet", is_flag=True, help="No line on standard error for each run.")
def experiment(config: Path | None, output: str, quiet: bool, **settings: Any) -> None:
    """Sweep settings; write a table and plots.

    \b
    vatmine experiment baskets.dat --min-support 1%,0.5% --algorithm eclat,fp-growth,apriori
    vatmine experiment --generate itemsets --records 100000,1000000 --min-support 0.25% --store lmdb,hdf5,flat
    vatmine experiment --config sweep.toml -o results

    Every combination of the lists is a point, and each run has a fresh process. Points that differ only in how they
    mine must give the same answer. Repeat the command to go on after a stop.
    """
    from vatmine.experiment import Results, Sweep, run_sweep
    from vatmine.experiment.plots import plot
    from vatmine.experiment.sweep import KEYS
    from vatmine.storage.session.locks import lock_writer

    typed = {name: value for name, value in settings.items() if value is not None and value != ()}
    sweep, folder = Sweep.of(config, **typed), Path(output)
    with lock_writer(folder):
        results = Results(folder / "results.csv", KEYS)
        try:
            for row in run_sweep(sweep, results, _reading(sweep)):
                if not quiet:
                    outcome = f"{row['seconds']} s" if row["status"] == "ok" else f"{row['status']} {row['message']}"
                    click.echo(f"{_name(sweep, row)}, run {row['repeat']}: {outcome}", err=True)
        except Stopped as stop:
            stop.add_note("repeat the command to go on")
            raise
        _print_table(sweep, results)
        try:
            click.echo(f"wrote {', '.join(map(str, [results.path, *plot(sweep, results, folder)]))}")
        except InputError as missing:
            click.echo(f"vatmine: wrote {results.path}, but no plots, as {missing.message}", err=True)
        _judge(sweep, results)
