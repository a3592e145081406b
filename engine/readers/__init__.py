"""Every kind of input, as a stream of batches of records. A reader is imported only when its input is opened."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from vatmine.options.reading import Reading

if TYPE_CHECKING:
    from collections.abc import Callable

    from vatmine.buffer.budget import Budget
    from vatmine.readers.source import Source, Watch
    from vatmine.storage.base import Storage
    from vatmine.vat.records import Shape

__all__ = ["Reading", "fingerprint", "open_input"]


def open_input(
    data: Any,
    reading: Reading,
    shapes: tuple[Shape, ...] | None,
    budget: Budget,
    scratch: Callable[[], Storage],
    watch: Watch | None = None,
    target: str | None = None,
) -> Source:
    """Open a path, a list of paths, "-", a database URL or Python data. `shapes` are those of the kind, best first.

    `target` is the class for which `--bins auto` cuts.
    """
    from vatmine.readers.opening import open_source

    return open_source(data, reading, shapes, budget, scratch, watch, target)


def fingerprint(data: Any, reading: Reading) -> str | None:
    """Text that changes when an input file or an option does; None for input that cannot be recognised again."""
    from vatmine.readers.identity import fingerprint

    return fingerprint(data, reading)
