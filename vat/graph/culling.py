"""Give up an extension as soon as too few records are left for it to be frequent.

Most extensions of a class are rare, and most classes are near the threshold. So the rows of the later records come out
short or not at all, and a class with no frequent extension is left after a few records.
"""

from vatmine.vat import frames
from vatmine.vat.frames import Search
from vatmine.vat.graph import slots
from vatmine.vat.graph.extend import ONLY_CLOSES, Growth
from vatmine.vat.graph.rows import TARGET_BITS
from vatmine.vat.graph.rules import is_barred
from vatmine.vat.graph.sketch import Sketch
from vatmine.vat.graph.slots import CULLED, SlotTable, count_in, key_in
from vatmine.vat.jit import inline, kernel

NEVER = 1 << 62  # records left, where their number is not known
NO_MORE = -1


@inline
def _may_grow(s: Search, t: SlotTable, p: Sketch, vertices: int, need: int) -> bool:
    for slot in range(1, t.facts[slots.FILLED]):
        if count_in(t.slots, slot) >= need and not is_barred(s.options, p, vertices, key_in(t.slots, slot)):
            return True
    return False


@kernel
def cull(s: Search, t: SlotTable, p: Sketch, growth: Growth, records: int, left: int) -> int:
    """With so many of the class's records left, which are too few for a new extension.

    Returns how many will be left when it is next worth a call, or NO_MORE if they can change nothing."""
    need, most_left, culled = s.registers[frames.LEAST] - left, NO_MORE, False
    t.facts[slots.OPEN] = 0
    if s.registers[frames.ONLY] == frames.CLOSED and not _may_grow(s, t, p, growth.newest + 1, need):
        need = records - left  # only the verdict remains
    for slot in range(1, t.facts[slots.FILLED]):
        spare = count_in(t.slots, slot) - need
        if spare >= 0:
            most_left = max(most_left, left - spare - 1, 0)
        elif count_in(t.slots, slot) != CULLED:
            slots.close_slot(t, slot)
            culled = True
    for old in range(len(growth.heirs) if culled else 0):
        if growth.heirs[old] > ONLY_CLOSES and count_in(t.slots, growth.heirs[old] >> TARGET_BITS) == CULLED:
            growth.heirs[old] = ONLY_CLOSES
    return min(most_left, max(0, left - (t.facts[slots.FILLED] >> 3)))
