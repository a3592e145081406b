"""`vatmine show`."""

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, cast

import click

from vatmine.cli.options import Output, command
from vatmine.errors import InputError
from vatmine.options.calls import StoredRun
from vatmine.options.checks import flag
from vatmine.options.option import Options, Text, options, text
from vatmine.options.query import Filters, Top
from vatmine.options.resources import Limits
from vatmine.options.using import Testing

if TYPE_CHECKING:
    from vatmine.family.family import Family
    from vatmine.family.segments import Segments


@options
class LookUp(Options):
    section = "One pattern"

    count: Text = text("PATTERN", "Print the count of one pattern, frequent or not.")
    records: Text = text("PATTERN", "Print the ids of the records that contain one pattern.")


def _answers(family: "Family", asked: LookUp) -> Iterator[Any]:
    """The count with its support, and then each id."""
    from vatmine.family.typed import known_pattern

    if asked.count is not None:
        found = family.count(known_pattern(family.run, asked.count, "--count"))
        yield {"count": found, "support": found / family.run.records}
    if asked.records is not None:
        yield from family.iter_records(known_pattern(family.run, asked.records, "--records"))


def _plain(answer: Any) -> str:
    from vatmine.writers.text import quoted

    return str(answer["count"]) if isinstance(answer, dict) else quoted(str(answer))


def _look_up(family: "Family", asked: LookUp, as_json: bool) -> None:
    for answer in _answers(family, asked):
        click.echo(json.dumps(answer) if as_json else _plain(answer))


def _look_up_in_segments(segments: "Segments", asked: LookUp, as_json: bool) -> None:
    from vatmine.writers.leads import safe_text

    for name, family in segments.items():
        for answer in _answers(family, asked):
            record = answer if isinstance(answer, dict) else {"id": answer}
            plain = f"{safe_text(name)}\t{_plain(answer)}"
            click.echo(json.dumps({"segment": str(name)} | record) if as_json else plain)


@command(Filters, Top, Testing, LookUp, StoredRun, Limits, Output)
@click.argument("session")
def show(session: str, **typed: Any) -> None:
    """Query the patterns of a session, and print or export them.

    \b
    vatmine show run --top 10 --min-size 2
    vatmine show run --include milk --only maximal -o milk.csv
    vatmine show run --count 'bread milk'

    A PATTERN is labels between blanks, as a .tsv file has it, or the JSON that a .jsonl file has.
    """
    from vatmine.cli.output import give, pending_output, resumable
    from vatmine.session.question import Question, lasting_test
    from vatmine.session.session import Session

    shown, one = Output(**Output.pop(typed)), LookUp(**LookUp.pop(typed))
    run, limits = StoredRun(**StoredRun.pop(typed)).run, Limits.pop(typed)
    if one.given() and (others := [*typed, *["output"] * bool(shown.output)]):
        raise InputError(f"--count and --records print the answer for one pattern; leave out {flag(others[0])}")
    typed |= lasting_test(typed)
    question, pending = Question(typed), pending_output(shown, typed, (session,), {})
    with Session(session, **limits, progress=shown.shows_progress) as opened:
        family = opened.family(run)
        if one.given() and family.run.data.facts.segments:
            return _look_up_in_segments(cast("Segments", family), one, shown.json)
        if one.given():
            return _look_up(family, one, shown.json)
        opened.remember_output(family.run, pending)
        with resumable((session,), None), opened.answering():
            give(family, pending, question.answer, shown, typed.get("top"))
