"""How `--memory` is shared out.

The shares hold at the same time: the page cache lives through every phase, and `work` belongs to the phase that is
running (reading, searching, sorting or writing), which gives it back when it ends.
"""

from dataclasses import dataclass

MB = 1 << 20


@dataclass(frozen=True)
class Budget:
    total: int  # what the user allowed
    work: int  # bytes for the running phase, over all its threads
    cache: int  # bytes for the page cache
    labels: int  # bytes for the label dictionary
    threads: int
    page: int = 2 * MB  # the usual size of a page
