"""The driver for trees. One serves all four variants, which differ by their options."""

from vatmine.vat.driver import Hooks, specialise
from vatmine.vat.frames import SIZE, Search, append_word, key_of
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
    append_word(s, child, ~depth_in(key))
    append_word(s, child, label_in(key))
    s.arena[child + SIZE] += 1
    return True


DRIVER = specialise(Hooks(enter, index, grow, select, count, choose, project))
