"""Where VATs, records and families are kept: DB, MetaTable and Storage."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from vatmine.storage.base import Storage
    from vatmine.storage.db import DB
    from vatmine.storage.metatable import MetaTable
    from vatmine.storage.placement import Persistence

__all__ = ["DB", "MetaTable", "Persistence", "Storage"]
_HOMES = {"DB": "db", "MetaTable": "metatable", "Persistence": "placement", "Storage": "base"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(name)
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
