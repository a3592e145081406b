"""Frequent itemsets, sequences, trees and graphs: exact, inside a memory budget, and resumable.

Names are imported when first used, so that the command starts quickly.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from vatmine.api import count, mine, open
    from vatmine.errors import BudgetError, DamageError, InputError, Stopped, StorageError, VatmineError
    from vatmine.family import Family
    from vatmine.kinds import register_kind
    from vatmine.kinds.base import Kind
    from vatmine.kinds.properties import Properties
    from vatmine.readers.mapping.mapper import Bins, Mapper
    from vatmine.session.session import Session

__version__ = "0.1.0"
__all__ = [
    "Bins", "BudgetError", "DamageError", "Family", "InputError", "Kind", "Mapper", "Properties", "Session", "Stopped",
    "StorageError", "VatmineError", "count", "mine", "open", "register_kind",
]  # fmt: skip
_HOMES = {
    **dict.fromkeys(["count", "mine", "open"], "api"),
    **dict.fromkeys(["Bins", "Mapper"], "readers.mapping.mapper"),
    "Family": "family",
    "Kind": "kinds.base",
    "Properties": "kinds.properties",
    "Session": "session.session",
    "register_kind": "kinds",
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'vatmine' has no attribute {name!r}")
    return getattr(importlib.import_module(f"vatmine.{_HOMES.get(name, 'errors')}"), name)
