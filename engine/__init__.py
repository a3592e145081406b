"""Frequent itemsets, sequences, trees and graphs: exact, inside a memory budget, and resumable.

Start with `mine`. Names are imported when first used, so that the command starts quickly.
"""

import importlib
from typing import TYPE_CHECKING, Any

from vatmine.options.version import VERSION

if TYPE_CHECKING:
    from vatmine.api import count, estimate, mine, mine_rules, open
    from vatmine.errors import BudgetError, DamageError, InputError, Note, Stopped, StorageError, VatmineError
    from vatmine.family.family import Family
    from vatmine.family.segments import Segments
    from vatmine.kinds import register_kind
    from vatmine.kinds.base import Kind
    from vatmine.kinds.properties import Properties
    from vatmine.readers.mapping.mapper import Bins, Mapper
    from vatmine.rules.rules import Rules
    from vatmine.session.session import Session

__version__ = VERSION
__all__ = [
    "Bins", "BudgetError", "DamageError", "Family", "InputError", "Kind", "Mapper", "Note", "Properties", "Rules",
    "Segments", "Session", "Stopped", "StorageError", "VatmineError", "count", "estimate", "mine", "mine_rules",
    "open",
    "register_kind",
]  # fmt: skip
_HOMES = {
    **dict.fromkeys(["count", "estimate", "mine", "mine_rules", "open"], "api"),
    **dict.fromkeys(["Bins", "Mapper"], "readers.mapping.mapper"),
    "Family": "family.family",
    "Kind": "kinds.base",
    "Properties": "kinds.properties",
    "Rules": "rules.rules",
    "Segments": "family.segments",
    "Session": "session.session",
    "register_kind": "kinds",
}


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


if not TYPE_CHECKING:  # so that a type checker still sees a misspelt name

    def __getattr__(name: str) -> Any:
        if name not in __all__:
            raise AttributeError(f"module 'vatmine' has no attribute {name!r}")
        return getattr(importlib.import_module(f"vatmine.{_HOMES.get(name, 'errors')}"), name)
