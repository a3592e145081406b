"""Give back the room of deleted pages where a store keeps it, as LMDB does, by putting a copy in the store's place.

The copy is made in `store.new`. Then `store` becomes `store.old`, and the copy `store`. So the store is `store` or,
where that is missing, `store.new`, at any moment. A reader that has the old one open sees it whole until it moves on.
"""

import shutil
from contextlib import suppress
from pathlib import Path

from vatmine.storage.backends import open_storage
from vatmine.storage.base import Storage
from vatmine.storage.durable import sync

STORE, COPY, FORMER = "store", "store.new", "store.old"
KEPT_IN = {"lmdb": "data.mdb"}  # the stores that keep the room, each with its file


def place_of_store(folder: Path) -> Path:
    return folder / (COPY if not (folder / STORE).exists() and (folder / COPY).exists() else STORE)


def identity_of_store(folder: Path, name: str) -> tuple[Path, int]:
    """It changes when a copy takes the store's place."""
    place = place_of_store(folder)
    with suppress(KeyError, OSError):
        return place, (place / KEPT_IN[name]).stat().st_ino
    return place, 0


def settle(folder: Path) -> None:
    """For the writer: finish a change of places, or remove a copy that did not get so far."""
    if place_of_store(folder).name == COPY:
        (folder / COPY).rename(folder / STORE)
        sync(folder)
    for name in (COPY, FORMER):
        shutil.rmtree(folder / name, ignore_errors=True)


def write_copy(store: Storage, folder: Path, name: str) -> None:
    try:
        with open_storage(name, folder / COPY) as copy:
            for key in store.keys():
                copy.put(key, store.get(key))
            copy.commit(store.manifest() or b"")
    except BaseException:
        settle(folder)
        raise


def change_places(folder: Path) -> None:
    try:
        (folder / STORE).rename(folder / FORMER)
    finally:
        settle(folder)
