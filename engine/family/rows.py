"""Rows as Python objects that have further fields."""

import functools
from collections import namedtuple
from typing import Any


@functools.cache
def _row_type(plain: Any, added: tuple[str, ...]) -> Any:
    fields = namedtuple(plain.__name__, [*plain._fields, *added])  # type: ignore[misc]

    def described(row: Any) -> str:
        further = "".join(f", {name}={getattr(row, name)!r}" for name in added)
        return f"{plain._make(row[: len(plain._fields)])!r}".removesuffix(")") + f"{further})"

    return type(plain.__name__, (fields, plain), {"__slots__": (), "__repr__": described})


def extended(row: Any, **fields: Any) -> Any:
    """The same row, and an instance of its class, with these fields after its own."""
    plain: Any = type(row)
    return _row_type(plain, tuple(fields))(*row, *fields.values())
