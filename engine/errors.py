"""The failures that users are told about. Each message is one line: where, the cause, and the remedy."""

import importlib
from typing import Any


class VatmineError(Exception):
    """A failure that needs a message and no traceback."""

    status = 1


class InputError(VatmineError, ValueError):
    """Bad options or bad input."""

    status = 2


class BudgetError(InputError):
    """The job cannot be done within `memory`."""


class StorageError(VatmineError):
    """The disk refused a read or a write. The last checkpoint is intact."""


class DamageError(StorageError):
    """Stored bytes are missing, or are not the ones that were written."""


class Stopped(VatmineError):
    """A time limit or a signal ended the work early."""

    def __init__(self, message: str, status: int = 3) -> None:
        super().__init__(message)
        self.status = status


def need(module: str, extra: str) -> Any:
    """Import an optional library, or say which extra installs it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise InputError(f'this needs {module}: in the vatmine folder, run pip install ".[{extra}]"') from error
