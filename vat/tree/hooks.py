"""The hooks for trees. One driver serves all four variants, which differ by their options.

Patterns grow by rightmost extension, as in TreeMiner (Zaki 2002) and FREQT (Asai and others 2002).
"""

from vatmine.vat import frames
from vatmine.vat.driver import Hooks, specialise
from vatmine.vat.frames import Search, key_of
from vatmine.vat.jit import inline
from vatmine.vat.tree.canonical import choose
from vatmine.vat.tree.counter import count
from vatmine.vat.tree.extend import select
from vatmine.vat.tree.layout import depth_in, label_in
from vatmine.vat.tree.project import index, project
from vatmine.vat.tree.rows import enter


@inline
def grow(s: Search, frame: int, member: int, child: int) -> bool:
    key = key_of(s, frame, member)
    frames.append_word(s, child, ~depth_in(key))
    frames.append_word(s, child, label_in(key))
    frames.add_size(s, child, 1)
    return True


HOOKS = Hooks(enter, index, grow, select, count, choose, project)
DRIVER = specialise(HOOKS)
