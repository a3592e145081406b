"""`vatmine recommend`."""

from typing import Any

import click

from vatmine.cli.options import Output, command
from vatmine.errors import InputError
from vatmine.options.calls import RuleOptions
from vatmine.options.reading import Reading
from vatmine.options.rules import NOT_FOR_RULES, refuse_for_rules
from vatmine.options.using import Recommending


@command(Recommending, RuleOptions, Output, hidden=[*NOT_FOR_RULES, "session", "test", "test_where", "segment_by"])
@click.argument("folder", metavar="SESSION")
@click.argument("inputs", nargs=-1, required=True, metavar="INPUT...")
def recommend(folder: str, inputs: tuple[str, ...], **typed: Any) -> None:
    """Recommend labels for each record of an input, by a session's rules.

    \b
    vatmine recommend run today.csv -k 3 -o offers.csv
    vatmine recommend run today.csv -k 3 --min-confidence 0.2 --sort-by lift -o offers.parquet

    The rules are those that `vatmine rules SESSION` gives with one label on the right. The input is read as the mined
    data was, but for the input options that are given here.
    """
    from vatmine.cli.output import give, pending_output, resumable
    from vatmine.session.asking_rules import ask_rules
    from vatmine.session.question import RECOMMEND, lasting
    from vatmine.storage.session.folder import is_session

    shown = Output(**Output.pop(typed))
    refuse_for_rules(typed)
    if not is_session(folder):
        raise InputError(f"{folder} is not a session; make one with vatmine mine INPUT --session DIR, and name that")
    for name in typed.keys() & {"test", "test_where", "segment_by"}:
        raise InputError(f"--{name.replace('_', '-')} does not apply to recommendations; leave it out")
    k, reading = Recommending(**Recommending.pop(typed)).k, Reading.pop(typed)
    asked = {RECOMMEND: {"inputs": list(map(lasting, inputs)), "k": k, "reading": reading}}
    pending = pending_output(shown, asked, (folder, *inputs), reading)
    typed |= {"max_consequent": 1, "progress": shown.shows_progress}
    if "top" in typed and "sort" not in typed:
        typed.setdefault("sort_by", "confidence")
    with resumable((folder,), None):
        give(*ask_rules([folder], typed, pending), shown)
