"""How long work is done in parts that outlast the process.

Each thing that holds some of the work's state names it, with `resumed` or `attributes`, and gets back what an earlier
process had. The work calls `pause` wherever those states together tell all that is done, and a checkpoint may then be
made. So resuming is running the same code again: what is finished finds nothing left to do.

This class keeps nothing, and costs nothing. A session's is in `vatmine.run.parts`.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

import numpy as np

from vatmine.storage.base import Storage

T = TypeVar("T")
Scratch = Callable[[], Storage]


class CannotGoOn(Exception):
    """The work finds that its rows are not those that its checkpoint tells of."""


class Parts:
    keeps = False
    phase = ""  # that a stop at the time limit names
    has_kept = False  # whether a checkpoint may refer to what is written

    def resumed(self, name: str, state: Callable[[], Any]) -> Any:
        """From now on, checkpoints hold `state()` as JSON under this name. The first caller gets what the last held.

        A checkpoint takes the states in the order in which they were named.
        """
        return None

    def attributes(self, name: str, owner: object, *attributes: str) -> None:
        """As `resumed`, for a state that is just these attributes."""
        kept = self.resumed(name, partial(_values, owner, attributes))
        for attribute, value in (kept or {}).items():
            if attribute in attributes:
                setattr(owner, attribute, value)

    def insist_on(self, name: str, facts: Any) -> None:
        """Raise CannotGoOn if the last checkpoint was made with other facts, which are JSON, under this name."""

    @contextmanager
    def passing_states(self) -> Iterator[None]:
        """The states that are first named within this are in no checkpoint after it."""
        yield

    def save(self, arrays: Sequence[np.ndarray], lasting: bool = False) -> Any:
        """Within a state: what stands for these integers or flags. It serves one checkpoint, unless it is `lasting`."""
        raise NotImplementedError

    def load(self, saved: Any) -> list[np.ndarray]:
        raise NotImplementedError

    def discard(self, saved: Any) -> None:
        """Of lasting arrays that no later checkpoint will need."""

    def scratch(self, otherwise: Scratch) -> Scratch:
        """Where temporary pages go, so that a state may refer to them."""
        return otherwise

    def wait_while(self, is_holding: Callable[[], bool]) -> None:
        """No checkpoint is made while something holds work that no state tells of."""

    @property
    def is_due(self) -> bool:
        """Whether `pause` would make a checkpoint. From any thread."""
        return False

    def pause(self) -> None:
        """It raises Stopped after the checkpoint at the time limit. Some work must lie between two calls."""

    def keep(self) -> None:
        """As `pause`, whether or not it is due."""

    def settle(self) -> None:
        """Before work that cannot pause: a checkpoint of what is not yet kept, if that was ever worth one."""

    def until_due(self, steps: Iterator[T]) -> Iterator[T]:
        """At least one step. It takes none that it does not give."""
        for step in steps:
            yield step
            if self.is_due:
                return

    def of(self, steps: Iterator[T]) -> Iterator[Iterator[T]]:
        """For work that takes steps ahead of those it has done: a part to finish, then a pause, and so on."""
        yield steps


def _values(owner: object, attributes: Sequence[str]) -> dict[str, Any]:
    return {attribute: getattr(owner, attribute) for attribute in attributes}


WHOLE = Parts()
