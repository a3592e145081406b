"""What one call may use. None of these options changes which patterns are found."""

from functools import partial
from typing import Any

from vatmine.errors import InputError
from vatmine.options import checks
from vatmine.options.option import Folder, Option, Options, Switch, Text, Whole, choice, options, switch, whole
from vatmine.storage.backends import STORES

Size = Option[int | str, int | None]
# A later `resume` takes these again. A time limit was for one command, and a cluster may be why it stopped.
KEPT_FOR_RESUME = ("memory", "threads", "temp_dir", "persistence", "buffer_size", "page_size", "checkpoint_interval")


def _address(value: Any, _name: str) -> str:
    if str(value).strip().isdigit():  # the system would take it for a machine
        raise InputError(f"--cluster {value} is no address; give a scheduler's, as tcp://HOST:8786, or use --threads")
    return str(value)


def _size(help: str, **more: Any) -> Size:
    return Option("SIZE", help, checks.size_in_bytes, **more)


@options
class Limits(Options):
    """Those that queries heed too."""

    section = "Resources"

    memory: Size = _size("Never use more than this, such as 256M. By default, half of what is free.", is_common=True)
    threads: Whole = whole("N", "By default, every core.")
    temp_dir: Option[Folder, str | None] = Option(
        "DIR", "Where temporary pages go. By default, a temporary folder on real disk.", checks.folder
    )
    progress: Switch = switch("Show a progress bar.", has_flag=False)


@options
class Allowance(Limits):
    time_limit: Option[float, float | None] = Option(
        "SECONDS", "Stop after this long; a session can be resumed.", checks.seconds, parse=float
    )
    store: Text = choice(STORES, "Keep pages in lmdb (the default), hdf5, flat files or memory.", "NAME")
    checkpoint_interval: Option[float, float | None] = Option(
        "SECONDS",
        "The time between checkpoints of a session; 3 by default.",
        partial(checks.seconds, may_be_zero=True),
        parse=float,
    )
    cluster: Text = Option(
        "ADDRESS", "Search on the Dask scheduler at this address. Its workers must see --session.", _address
    )
    client: Option[Any, Any] = Option("CLIENT", "Or search through this Dask client, which stays open.", has_flag=False)
    persistence: Text = choice(
        ("volatile", "buffered", "persistent"),
        "For experiments: make all VATs volatile, buffered or persistent.",
        "WHERE",
    )
    buffer_size: Size = _size("For experiments: the size of the page cache.")
    page_size: Size = _size("For experiments: the size of a page.")
    arena_size: Size = _size("For tests: search only classes that fit an arena of this size.", has_flag=False)
    quantum: Whole = whole("N", "For tests: pause the search after so many steps.", has_flag=False)

    def kept_for_resume(self) -> dict[str, Any]:
        return {name: value for name, value in self.given().items() if name in KEPT_FOR_RESUME}


@options
class Opening(Allowance):
    read_only: Switch = switch("Queries store no index and no rules in the session.", has_flag=False)
