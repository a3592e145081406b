"""`vatmine mine`, `vatmine rules` and `vatmine resume`."""

import sys
from typing import Any

import click

from vatmine.cli.options import Output, command
from vatmine.options.calls import MineOptions, ResumeOptions, RuleOptions
from vatmine.options.query import Order
from vatmine.options.rules import NOT_FOR_RULES


@command(MineOptions, Output)
@click.argument("inputs", nargs=-1, required=True, metavar="INPUT...")
def mine(inputs: tuple[str, ...], **typed: Any) -> None:
    """Find frequent patterns in files, standard input (-) or a session.

    \b
    vatmine mine baskets.dat --min-support 1%
    vatmine mine orders.csv --id Invoice --item Product --top 50 --min-size 2
    vatmine mine clicks.spmf --min-count 100 --max-gap 3 --only closed -o paths.csv
    vatmine mine big.dat.zst --min-support 0.25% --memory 256M --session run -o patterns.parquet
    vatmine mine run --min-support 0.1%     (another threshold, without reading the input again)

    A terminal shows the top patterns; a pipe gets all of them as TSV.
    """
    from vatmine.cli.output import Streamed, deliver, give, pending_output, resumable
    from vatmine.session.opening import mine_into

    shown = Output(**Output.pop(typed))
    order = {name: typed[name] for name in Order.names() if name in typed}
    pending = pending_output(shown, order, inputs, typed)
    is_piped = not (shown.json or sys.stdout.isatty())
    streamed = Streamed(shown.output) if not order and (shown.output or is_piped) else None
    screenful = None
    if not (shown.output or shown.json or is_piped):
        from vatmine.cli.screenful import Screenful

        screenful = Screenful()
    keep = not streamed and bool(shown.output or not shown.json)
    with resumable(inputs, typed.get("session")):
        family = mine_into(
            list(inputs), typed | {"progress": shown.shows_progress}, pending, keep, streamed or screenful
        )
        if family.run.durable:
            return give(family, pending, lambda family: family, shown, typed.get("top"))
        best = screenful.best() if screenful else None
        deliver(family, shown, typed.get("top"), bool(streamed and streamed.is_written), best)


@command(RuleOptions, Output, hidden=NOT_FOR_RULES)
@click.argument("inputs", nargs=-1, required=True, metavar="INPUT...|SESSION")
def rules(inputs: tuple[str, ...], **typed: Any) -> None:
    """Find association rules in itemsets or sequences.

    \b
    vatmine rules baskets.dat --min-support 1% --min-confidence 0.6 --sort-by lift --top 20
    vatmine rules orders.csv --id Invoice --item Product --min-support 1% --min-confidence 0.5 -o rules.xlsx
    vatmine rules run --min-confidence 0.9 --consequent milk     (from the patterns of a session)

    A session's latest run is used, unless a threshold asks for another.
    """
    from vatmine.cli.output import give, pending_output, resumable
    from vatmine.session.asking_rules import ask_rules

    shown = Output(**Output.pop(typed))
    pending = pending_output(shown, {}, inputs, typed)
    with resumable(inputs, typed.get("session")):
        give(*ask_rules(list(inputs), typed | {"progress": shown.shows_progress}, pending), shown, typed.get("top"))


@command(ResumeOptions, Order, Output)
@click.argument("session")
def resume(session: str, **typed: Any) -> None:
    """Finish the command that was stopped: its run, and then its output.

    It takes that command's memory, threads and temporary folder, unless you give others.
    """
    from dataclasses import replace

    from vatmine.cli.output import give, pending_output, resumable
    from vatmine.session.question import Question
    from vatmine.session.session import Session

    shown, order = Output(**Output.pop(typed)), Order.pop(typed)
    with resumable((session,), None), Session(session) as opened:
        wanted = pending_output(shown, order, (session,), {})
        family = opened.resume(**typed, progress=shown.shows_progress)
        stopped = opened.pending_output(family.run) or wanted
        wanted = replace(stopped, asked=stopped.asked | order)
        question = Question(wanted.asked, wanted.of_rules, wanted.lowers)
        shown = replace(shown, output=shown.output or wanted.path)
        give(family, wanted, question.answer, shown, wanted.asked.get("top"))
