"""The options that several commands share. Their parameter names are the keywords of `vatmine.mine`."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from vatmine.cli.reading import reading_options

Command = TypeVar("Command", bound=Callable[..., Any])


def _all_of(*decorators: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def _option(name: str, metavar: str, text: str, **more: Any) -> Callable[[Any], Any]:
    return click.option(name, metavar=metavar, help=text, **more)


def _switch(name: str, text: str) -> Callable[[Any], Any]:
    return click.option(name, is_flag=True, default=None, help=text)


query_options = _all_of(
    _option(
        "--kind",
        "KIND",
        "itemset, multiset, sequence, walk, tree, graph, free-tree, path, dag or clique. By default, the input's own.",
    ),
    _option("--min-support", "SHARE", "Keep patterns in at least this share of the records: 0.01 or 1%."),
    _option("--min-count", "N", "Or: keep patterns in at least N records.", type=int),
    _option("--top", "K", "Keep the K most frequent patterns. With no threshold, --top 100 is assumed.", type=int),
    _switch("--ties", "With --top, also keep those with the same count as the last."),
    _option("--only", "closed|maximal|generators", "Leave out the patterns that follow from these."),
    _option("--colossal", "K", "Find K very large closed itemsets where complete mining cannot finish.", type=int),
    _option("--seed", "N", "The seed of --colossal.", type=int),
    _option("--min-size", "N", "Report patterns of at least N items, nodes or edges.", type=int),
    _option("--max-size", "N", "Report patterns of at most N.", type=int),
    _option("--include", "LABEL", "Report only patterns with this label. Repeat to require several.", multiple=True),
    _option("--exclude", "LABEL", "Mine as if this label matched nothing. Repeatable.", multiple=True),
    _option("--min-gap", "TIME", "Sequences: the least time between two events of a pattern."),
    _option("--max-gap", "TIME", "Sequences: the most time between two events: 30, or with dates 15min, 7d."),
    _option("--max-span", "TIME", "Sequences: the most time from the first event to the last."),
    _switch("--occurrences", "Sequences and walks: add a column with the number of places where a match ends."),
    _switch("--induced", "Sequences: consecutive events. Trees: a parent stays a parent."),
    _switch("--unordered", "Trees: ignore the order of children."),
    _switch("--directed", "Graphs: edges have a direction."),
    _option("--order", "depth|breadth", "Search depth first (the default) or level by level."),
    _option("--algorithm", "NAME", "auto (the default, and the fastest), eclat, fp-growth or apriori."),
)

limit_options = _all_of(
    _option("--memory", "SIZE", "Never use more than this, such as 256M. By default, half of what is available."),
    _option("--threads", "N", "By default, every core.", type=int),
    _option("--temp-dir", "DIR", "Where temporary pages go. By default, a temporary folder on real disk."),
)

resource_options = _all_of(
    limit_options,
    _option("--store", "NAME", "Keep pages in lmdb (the default), hdf5, flat files or memory."),
    _option("--time-limit", "SECONDS", "Stop reading or searching after this long, with status 3.", type=float),
    _option("--cluster", "ADDRESS", "Search on the Dask scheduler at this address. Its workers must see --session."),
    _option("--persistence", "WHERE", "For experiments: make all VATs volatile, buffered or persistent."),
    _option("--buffer-size", "SIZE", "For experiments: the size of the page cache."),
    _option("--page-size", "SIZE", "For experiments: the size of a page."),
    _option("--checkpoint-interval", "SECONDS", "The time between checkpoints of a session; 3 by default.", type=float),
)

output_options = _all_of(
    click.option(
        "-o", "--output", metavar="FILE", help="Write to a .tsv .csv .jsonl .parquet .xlsx or SPMF .txt file."
    ),
    click.option("--sort", is_flag=True, help="By count, descending, then size, then labels."),
    click.option("--sort-by", metavar="COLUMN", help="By this column, such as lift, growth_rate or chi_square."),
    click.option(
        "--json", "as_json", is_flag=True, help="Print a summary as one JSON object in place of the patterns."
    ),
    click.option("--quiet", is_flag=True, help="No progress, notes or summary on standard error."),
)

mining_options = _all_of(
    query_options,
    _option(
        "--session", "DIR", "Keep the records, checkpoints and patterns in this folder, so that it can be resumed."
    ),
    resource_options,
    reading_options,
)


def given(options: dict[str, Any]) -> dict[str, Any]:
    """The options that the user typed."""
    return {name: value for name, value in options.items() if value is not None and value != ()}
