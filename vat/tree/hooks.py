"""The hooks for trees. One driver serves all four variants, which differ by their options.

Patterns grow by rightmost extension, as in TreeMiner (Zaki 2002) and FREQT (Asai and others 2002).
"""

from vatmine.vat import frames
from vatmine.vat.driver import Hooks, specialise
from vatmine.vat.frames import Search, key_of
from vatmine.vat.jit import inline
from vatmine.vat.tree.backward import count_backward, judge, list_skipped
from vatmine.vat.tree.canonical import keep_canonical
from vatmine.vat.tree.counter import count_forward
from vatmine.vat.tree.extend import extend_states
from vatmine.vat.tree.layout import UNORDERED, depth_in, label_in
from vatmine.vat.tree.project import index, project
from vatmine.vat.tree.rows import enter


@inline
def grow(s: Search, frame: int, member: int, child: int) -> bool:
    key = key_of(s, frame, member)
    frames.append_word(s, child, ~depth_in(key))
    frames.append_word(s, child, label_in(key))
    frames.add_size(s, child, 1)
    return True


@inline
def select(s: Search, frame: int, member: int, child: int) -> bool:
    return list_skipped(s, frame, member, child) or extend_states(s, frame, member, child)


@inline
def count(s: Search, frame: int, member: int, child: int) -> bool:
    if frames.width(s, child):  # `select` has settled it
        return True
    if not count_forward(s, frame, member, child):
        return False
    return bool(s.registers[frames.ONLY] == frames.ALL or count_backward(s, frame, member, child))


@inline
def choose(s: Search, child: int, count: int) -> bool:
    if frames.is_bottom(s, child):
        return False
    if s.options[UNORDERED]:
        keep_canonical(s, child)
    return bool(s.registers[frames.ONLY] == frames.ALL or judge(s, child, count))


HOOKS = Hooks(enter, index, grow, select, count, choose, project)
DRIVER = specialise(HOOKS)
