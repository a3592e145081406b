"""How the graph kernels lay out their options, frames and scratch.

A page holds whole records, each as `entry` packs it. A frame holds a table of `slots`, whose chains run through its
embeddings' `rows`.
"""

from vatmine.vat import frames
from vatmine.vat.jit import I64, inline

# `options`: these words, then the rank of each label, then the label of each rank.
DIRECTED, CYCLES, MAX_DEGREE, MAX_IN, MAX_OUT, UNIQUE, CLIQUE = range(7)  # these prune
NEEDS_CYCLE, NEEDS_ROOT = range(7, 9)  # these only filter
PRUNE_AUTOMORPHISMS, PRUNE_MAPPINGS, CAP, ALPHABET = range(9, 13)
RANKS = 13
NO_CYCLES, NO_DIRECTED_CYCLES, ANY_CYCLES = range(3)

slot_table, set_slot_table = frames.field(frames.OWN)  # where the frame's is
loaded_vertices, set_loaded_vertices = frames.field(frames.OWN + 1)  # of the sketch that `count` leaves for `choose`
member_slot, set_member_slot = frames.spare, frames.set_spare  # a member's slot there
CHAIN = frames.SPARE  # a slot is laid out as a member, and this word is its last occurrence

# The start of `scratch`, in 64-bit words: three counters, then recent rows as (hash, offset). The sketch follows.
VISITS, ROWS, TESTS = range(3)
RECENT = 4
RECENT_MASK = 2 * 512 - 2
SKETCH = 2 * (RECENT + RECENT_MASK + 2)


@inline
def rank_of(options: I64, label: int) -> int:
    return int(options[RANKS + label])


@inline
def label_of(options: I64, rank: int) -> int:
    return int(options[RANKS + options[ALPHABET] + rank])
