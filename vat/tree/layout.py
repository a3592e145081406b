"""How tree patterns, records and VATs lie in memory.

A pattern grows by a leaf on its rightmost path, so a member is the depth and label of that leaf. All that matters
about an embedding is where it can grow. That is its **state**: a list of candidates, each a node of the record with
the member that it would be an occurrence of, by falling depth and then in the record's order. Embeddings with equal
states are kept once, and a state that is part of another is not kept.

A record with too many states has one **mark** instead: a state that lists the record's members, each with NONE for a
node. Such a record is searched. A record's states are always adjacent.

`pages` tells how states are stored outside an arena. Scratch is the `matcher`'s.
"""

from vatmine.vat import frames
from vatmine.vat.frames import Search
from vatmine.vat.jit import I32, inline

# Options.
INDUCED, UNORDERED, CAP, OPTIONS = range(4)

# A code has two words a node, in preorder: ~depth and the label. An unordered pattern has its least code.
NODE = 2

# A record is named by the offset of its first row, and a node by that of its own. The word before the rows is their
# length. The nodes that a pattern's child may map to are the rows from FIRST to PAST, counted from the row itself: the
# descendants, as rows are in preorder, or for induced patterns the children, as siblings are then adjacent.
ROWS = frames.ENTRY + 1
LABEL, FIRST, PAST, DIGEST, ROW = range(5)  # DIGEST is a hash of the descendants for induced patterns, and else 0
label, _ = frames.field(LABEL)
digest, _ = frames.field(DIGEST)

# A state: a header, then candidates.
STATE = 4
record, set_record = frames.field(0)
records, set_records = frames.field(1)  # how many its record stands for
state_words, set_state_words = frames.field(2)
signature, set_signature = frames.field(3)  # a bit for each of its candidates

# A candidate: a node, then its member.
CANDIDATE = 2
member, _set_member = frames.field(1)
slot = member  # what the word holds between `select` and `project`: its slot in the counter
stored_depth = member  # and in a page

# A frame's own words.
states, set_states = frames.field(frames.OWN)
states_end, set_states_end = frames.field(frames.OWN + 1)
buckets, set_buckets = frames.field(frames.OWN + 2)  # for each member, the bounds of its occurrences
counter, set_counter = frames.field(frames.OWN + 3)
OCCURRENCE = 2  # a state and a candidate

# A member's spare word.
CANDIDATE_COUNT = frames.SPARE
candidate_count, set_candidate_count = frames.spare, frames.set_spare


@inline
def key_for(depth: int, label: int) -> int:
    return depth << 32 | label


@inline
def depth_in(key: int) -> int:
    return key >> 32


@inline
def label_in(key: int) -> int:
    return key & 0xFFFFFFFF


@inline
def depth_at(code: I32, node: int) -> int:
    return int(~code[node * NODE])


@inline
def label_at(code: I32, node: int) -> int:
    return int(code[node * NODE + 1])


@inline
def subtree_end(code: I32, node: int) -> int:
    end = node + 1
    while end * NODE < len(code) and depth_at(code, end) > depth_at(code, node):
        end += 1
    return end


@inline
def fill_ends(code: I32, ends: I32) -> None:
    """`subtree_end` for all nodes, in linear time."""
    size = len(code) // NODE
    for node in range(size - 1, -1, -1):
        end = node + 1
        while end < size and depth_at(code, end) > depth_at(code, node):
            end = ends[end]
        ends[node] = end


@inline
def last_within(code: I32, before: int, depth: int) -> int:
    """The last node before this one that is at most this deep, which is at least 0."""
    node = before - 1
    while depth_at(code, node) > depth:
        node -= 1
    return node


@inline
def row_words(s: Search, record: int) -> int:
    return int(s.arena[record - 1])


@inline
def first_below(s: Search, node: int) -> int:
    return int(node + s.arena[node + FIRST])


@inline
def past_below(s: Search, node: int) -> int:
    return int(node + s.arena[node + PAST])


@inline
def after(s: Search, node: int) -> int:
    """The end of the rows that a pattern's node takes from its siblings by mapping here."""
    return node + ROW if s.options[INDUCED] else past_below(s, node)


@inline
def put_candidate(s: Search, at: int, node: int, tag: int) -> None:
    """The tag is a member, a slot or a depth."""
    s.arena[at] = node
    _set_member(s, at, tag)


@inline
def state_end(s: Search, state: int) -> int:
    return int(state + state_words(s, state))


@inline
def close_state(s: Search, state: int, end: int, record: int, weight: int) -> int:
    """Give a header to the candidates before `end`. Returns where the next state goes: here, if there are none."""
    set_record(s, state, record)
    set_records(s, state, weight)
    set_state_words(s, state, end - state)
    return end if end > state + STATE else state
