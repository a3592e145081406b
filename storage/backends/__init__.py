"""The back ends of `Storage`, by name. Only the one asked for is imported."""

import importlib
from pathlib import Path

from vatmine.errors import InputError
from vatmine.storage.base import Storage

_ON_DISK = {"lmdb": "LmdbStorage", "hdf5": "Hdf5Storage", "flat": "FlatStorage"}
STORES = (*_ON_DISK, "memory")


def open_storage(
    name: str, folder: Path | None, *, writable: bool = True, durable: bool = True, limit: int | None = None
) -> Storage:
    """Open a store, which a writer creates if need be. The caller sees to it that there is one writer at a time.

    With `durable=False` it is a scratch store, never synced. The memory store has no folder, and raises BudgetError
    past `limit` bytes.
    """
    if name not in STORES:
        raise InputError(f"there is no store {name!r}; choose one of {', '.join(STORES)}")
    module = importlib.import_module(f"{__name__}.{name}")
    if name == "memory":
        storage: Storage = module.MemoryStorage(limit)
    elif folder is None:
        raise InputError(f"the {name} store needs a folder")
    else:
        storage = getattr(module, _ON_DISK[name])(Path(folder), writable, durable)
    return storage
