"""The forms in which Python data writes an event."""

from collections.abc import Mapping
from typing import Any

from vatmine.readers.values import COLLECTIONS


def as_events(events: list[Any]) -> list[Any]:
    """A bare label is an event of one item."""
    if set(map(type, events)) <= {list, tuple, set, frozenset}:
        return events
    return [event if isinstance(event, COLLECTIONS) else (event,) for event in events]


def is_timed(event: Any) -> bool:
    if isinstance(event, Mapping):
        return True
    return isinstance(event, list | tuple) and len(event) == 2 and isinstance(event[1], COLLECTIONS)
