"""Pruning for a label that a pattern's first event, or its last, must hold. What is reported is sifted afterwards."""

from vatmine.vat import frames
from vatmine.vat.frames import Search, key_of
from vatmine.vat.jit import I32, inline, kernel
from vatmine.vat.sequence.events import event_before, event_from
from vatmine.vat.sequence.layout import FIRST_LABEL, LAST_LABEL, label_in


@inline
def _has(event: I32, label: int) -> bool:
    present = False
    for at in range(len(event)):
        present |= event[at] == label
    return present


@kernel
def may_start(s: Search, child: int) -> bool:
    """Whether the first event holds the label or, as items join it in ascending order, can still gain it."""
    code, label = frames.code(s, child), s.options[FIRST_LABEL] - 1
    event = event_from(code, 0)
    return bool(_has(event, label) or (len(event) == len(code) and event[len(event) - 1] < label))


@kernel
def may_end(s: Search, child: int) -> bool:
    """Without bounds on time, whatever can come after the prefix is among its members."""
    code, label = frames.code(s, child), s.options[LAST_LABEL] - 1
    present = len(code) > 0 and _has(event_before(code, len(code)), label)
    for member in range(frames.width(s, child)):
        present |= label_in(key_of(s, child, member)) == label
    return present
