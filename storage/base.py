"""The interface of every back end: immutable pages, and one manifest that is replaced atomically."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import Self

Bytes = bytes | bytearray | memoryview


class Storage(ABC):
    """Pages under short ASCII keys such as `records/17`. Any thread may call any method.

    A page can be read as soon as it is put, but survives a crash only once a later `commit` has returned. A key is put
    again only after it was deleted. A refused write raises StorageError; missing or altered bytes, DamageError.
    """

    @abstractmethod
    def put(self, key: str, page: Bytes) -> None: ...

    @abstractmethod
    def get(self, key: str) -> Bytes: ...

    def size_of(self, key: str) -> int:
        """The bytes of a page, or about that."""
        return len(self.get(key))

    @abstractmethod
    def delete(self, keys: Iterable[str]) -> None:
        """Keys that are not there are ignored."""

    @abstractmethod
    def keys(self, prefix: str = "") -> Iterator[str]: ...

    @abstractmethod
    def commit(self, manifest: bytes) -> None:
        """Make every page durable, and then, all at once, this manifest."""

    @abstractmethod
    def manifest(self) -> bytes | None:
        """The last one committed."""

    @abstractmethod
    def close(self) -> None: ...

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
