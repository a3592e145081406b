"""What a forked child does with the objects that it inherits.

The child has the parent's open files and its locks as they stood, but only the thread that forked. It may read what
the parent stored. It must not write, unlock or remove anything of the parent's, nor wait for a thread that it lacks.
"""

import os
import threading
import weakref
from collections.abc import Callable
from typing import Any, Generic, TypeVar, cast

T = TypeVar("T")
_heirs: weakref.WeakKeyDictionary[Any, Callable[[Any], None]] = weakref.WeakKeyDictionary()


def at_fork(**hooks: Callable[[], None]) -> None:
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(**hooks)


def in_children(thing: T, adapt: Callable[[T], None]) -> None:
    """While the thing lives, each forked child begins by calling `adapt` on its copy."""
    _heirs[thing] = adapt


def _adapt_all() -> None:
    for thing, adapt in list(_heirs.items()):
        adapt(thing)


at_fork(after_in_child=_adapt_all)


class Lock:
    """A reentrant lock that is free in a forked child. What it guards must be whole at every step."""

    def __init__(self) -> None:
        self._renew()
        in_children(self, Lock._renew)

    def _renew(self) -> None:
        self._lock = threading.RLock()

    def __enter__(self) -> None:
        self._lock.acquire()

    def __exit__(self, *_: object) -> None:
        self._lock.release()


class cached_property(Generic[T]):
    """Computed once, however many threads ask.

    That of `functools` holds one lock for all instances in Python 3.11, on which a forked child would wait for ever,
    and none in later versions.
    """

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self._compute, self._name, self.__doc__ = compute, compute.__name__, compute.__doc__

    def __get__(self, instance: Any, owner: type | None = None) -> T:
        if instance is None:
            return cast(T, self)
        known = vars(instance)
        with known.setdefault(f"{self._name} lock", Lock()):
            if self._name not in known:
                known[self._name] = self._compute(instance)
        known.pop(f"{self._name} lock", None)  # the value now hides this property
        return cast(T, known[self._name])
