"""The options of `add` and `drop`."""

from vatmine.options.option import Options, Whole, options, whole
from vatmine.options.reading import Reading
from vatmine.options.resources import Allowance

# How one file is written, and what goes with its records. Every other option of reading is the session's.
OWN_OF_A_FILE = (
    "format", "header", "delimiter", "encoding", "sheet", "record", "query", "time_format", "skip_invalid",
    "classes", "outcomes",
)  # fmt: skip
FIXED_BY_SESSION = [name for name in Reading.names() if name not in OWN_OF_A_FILE]
FOR_SEARCHES = ["checkpoint_interval", "cluster", "client", "persistence", "arena_size", "quantum"]


@options
class AddOptions(Reading, Allowance):
    """For more records."""


@options
class DropOptions(Options):
    section = "Sessions"

    run: Whole = whole("N", "The run to delete.")
