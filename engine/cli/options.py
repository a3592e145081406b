"""Commands whose flags and help come from the options' one definition."""

import sys
import warnings
from collections.abc import Callable, Collection
from typing import Any

import click

from vatmine.errors import Note
from vatmine.options.option import Option, Options, Switch, Text, options, switch, text

COMMON = "Common options"


@options
class Output(Options):
    section = "Output"

    output: Text = text(
        "FILE",
        "Write to a .tsv .csv .jsonl .parquet .xlsx or SPMF .txt file.",
        flags=("-o", "--output"),
        is_common=True,
    )
    json: Switch = switch("Print a summary as one JSON object in place of the rows.")
    quiet: Switch = switch("No progress, notes or summary on standard error.")

    @property
    def shows_progress(self) -> bool:
        return not self.quiet and sys.stderr.isatty()


class _Flag(click.Option):
    def __init__(self, option: Option[Any, Any], hidden: bool) -> None:
        how: dict[str, Any] = {"metavar": option.metavar, "type": option.parse} if option.metavar else {"is_flag": True}
        help = option.help + " Repeatable." * option.repeats
        super().__init__([*option.flags, option.name], default=None, multiple=option.repeats, help=help, **how)
        self.hidden, self.section = hidden, COMMON if option.is_common else option.section


class _Command(click.Command):
    """Its callback gets only the options that the user typed, and its help lists them by section."""

    def invoke(self, ctx: click.Context) -> Any:
        ctx.params = {name: value for name, value in ctx.params.items() if value is not None and value != ()}
        if ctx.params.get("quiet"):
            warnings.simplefilter("ignore", Note)
        return super().invoke(ctx)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {COMMON: []}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (row := parameter.get_help_record(ctx)):
                sections.setdefault(getattr(parameter, "section", Output.section), []).append(row)
        for title, rows in sections.items():
            if rows:
                with formatter.section(title):
                    formatter.write_dl(rows)


def command(*holders: type[Options], hidden: Collection[str] = ()) -> Callable[[Callable[..., None]], click.Command]:
    """A command with the flags of these options. Those that are `hidden` are there only to be refused with a remedy."""

    def decorate(function: Callable[..., None]) -> click.Command:
        made: click.Command = click.command(cls=_Command)(function)
        flagged = (option for holder in holders for option in holder.options() if option.has_flag)
        made.params += [_Flag(option, option.name in hidden) for option in flagged]
        return made

    return decorate
