"""The `vatmine` command: its subcommands, its signals and its exit status."""

import atexit
import gc
import importlib
import os
import signal
import sys
import warnings
from contextlib import suppress
from typing import Any, NoReturn

import click

from vatmine import __version__
from vatmine.buffer import system
from vatmine.errors import InputError, Note, Stopped, VatmineError

COMMANDS = {
    "mine": "mine",
    "estimate": "estimate",
    "resume": "mine",
    "add": "growing",
    "drop": "growing",
    "info": "sessions",
    "show": "show",
    "rules": "mine",
    "recommend": "recommend",
    "report": "report",
    "explore": "report",
    "experiment": "experiment",
    "verify": "sessions",
    "generate": "generate",
}


class _Commands(click.Group):
    """Imports only the subcommand that is run."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(importlib.import_module(f"{__name__}.{COMMANDS[cmd_name]}"), cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        """A reader that has seen enough, as `head` has, is no failure."""
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 0


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, prog_name="vatmine")
def vatmine() -> None:
    """Find frequent itemsets, sequences, trees and graphs: exactly, inside a memory budget, and resumably.

    \b
    Try it:       vatmine generate itemsets --records 100000 -o baskets.dat
                  vatmine mine baskets.dat --min-support 0.5%
    Large data:   vatmine mine baskets.dat --min-support 0.25% --memory 256M --session run -o patterns.tsv
    After a kill: vatmine resume run -o patterns.tsv
    """


def _stop(number: int, _frame: object) -> NoReturn:
    raise Stopped(f"stopped by {signal.Signals(number).name}", 128 + number)


def _fail(message: str, status: int) -> int:
    click.echo(f"vatmine: {' '.join(message.splitlines())}", err=True)
    return status


def _message(error: VatmineError) -> str:
    if not (isinstance(error, InputError) and error.offers):
        return error.message
    from vatmine.cli.offered import whole_command

    return error.spelled(lambda offer: whole_command(sys.argv[1:], offer))


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    click.echo(f"vatmine: {message.args[0] if isinstance(message, Note) else message}", err=True)


def _run() -> int:
    """The exit status."""
    try:
        return int(vatmine.main(prog_name="vatmine", standalone_mode=False) or 0)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return 2
    except click.UsageError as error:
        return _fail(f"{error.format_message()} See {error.ctx.command_path if error.ctx else 'vatmine'} --help.", 2)
    except click.ClickException as error:
        return _fail(error.format_message(), error.exit_code)
    except VatmineError as error:
        return _fail("; ".join([_message(error), *getattr(error, "__notes__", [])]), error.status)
    except OSError as error:
        return _fail(f"{error.filename or 'cannot go on'}: {error.strerror}", 1)
    except MemoryError:
        return _fail("the machine has less memory free than the budget; lower --memory", 1)


def _leave(statuses: list[int]) -> None:
    """After every other clean-up, skip taking the libraries apart, which is a tenth of a short command."""
    with suppress(OSError, ValueError):
        sys.stdout.flush()
        sys.stderr.flush()
        for status in statuses:
            os._exit(status)


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy would start a thread a core, for nothing
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # Arrow's own pool keeps what it frees
    system.own_process()
    warnings.showwarning = _show_warning
    gc.set_threshold(200_000)  # imports make many objects, and no garbage
    gc.callbacks.append(lambda *_: gc.set_threshold(10_000))
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _stop)
    statuses: list[int] = []
    atexit.register(_leave, statuses)  # the first to be registered runs last
    statuses.append(_run())
    sys.exit(statuses[0])
