"""How the driver reads and writes trails, by which a level-wise search finds its way back to the classes left open.

A **trail** is a part of the search tree, in preorder: the bottom class, the **open** classes, which all have one
depth, and the classes between. It holds no VATs. Those are made again on the way down, which costs about what storing
and fetching them would. A branch without an open class is not in the trail, and so is never entered again.

A node is `[depth, span, first, last]` and then, except at the bottom, its class as it is described outside the arena,
with only the words of the code that its parent's lacks. Only its members from `first` to `last` are of concern.
"""

from vatmine.vat import frames
from vatmine.vat.frames import DESCRIBED, NONE, Search
from vatmine.vat.jit import I32, I64, inline, kernel
from vatmine.vat.jit.ops import copy

DEPTH, SPAN, FIRST, LAST, NODE = range(5)

# Marks. The trail that is followed lies before END, and that of the next level is written from there to WRITTEN.
READ, END, WRITTEN = range(3)  # READ stays at an open class until its members are done
HEIGHT = 3  # of the top frame above the bottom one
REACH = 4  # the height of the open classes
COPIED = 5  # how many nodes of the path are in the new trail
PATH = 6  # the node of each frame

_LENGTH, _WIDTH = frames.LENGTH - frames.ORIGIN, frames.WIDTH - frames.ORIGIN


@inline
def is_open(marks: I64) -> bool:
    """Whether the top frame is an open class."""
    return bool(marks[HEIGHT] == marks[REACH])


@kernel
def pass_over(trail: I32, marks: I64) -> None:
    """Go past the next node and all below it."""
    depth = trail[marks[READ] + DEPTH]
    marks[READ] += trail[marks[READ] + SPAN]
    while marks[READ] < marks[END] and trail[marks[READ] + DEPTH] > depth:
        marks[READ] += trail[marks[READ] + SPAN]


@inline
def _leave(s: Search, marks: I64) -> None:
    s.registers[frames.FRAME] = frames.parent(s, s.registers[frames.FRAME])
    marks[COPIED] = min(marks[COPIED], marks[HEIGHT])
    marks[HEIGHT] -= 1


@kernel
def next_member(s: Search, trail: I32, marks: I64) -> int:
    """Leave the frames that are done. Returns the member of the top one to go on with; NONE at the trail's end."""
    while marks[READ] < marks[END]:
        frame, node = s.registers[frames.FRAME], marks[READ]
        first, last = frames.next_member(s, frame), frames.member_limit(s, frame)
        if is_open(marks):
            if first < last:
                trail[node + FIRST] = first
                return first
            marks[READ] += trail[node + SPAN]
            _leave(s, marks)
        elif trail[node + DEPTH] <= trail[DEPTH] + marks[HEIGHT]:
            _leave(s, marks)
        elif first <= trail[node + NODE] < last:
            frames.set_next_member(s, frame, trail[node + NODE])
            return frames.next_member(s, frame)
        else:  # the kind has found that nothing is to be reported there
            pass_over(trail, marks)
    return NONE


@kernel
def is_next(s: Search, child: int, trail: I32, marks: I64) -> bool:
    """Whether the child is the very class that the next node describes. One with its members in another order would
    share out the patterns below it differently, so that some might be found twice and some never."""
    described, inherited = trail[marks[READ] + NODE :], frames.length(s, frames.parent(s, child))
    if described[_LENGTH] != frames.length(s, child) - inherited or described[_WIDTH] != frames.width(s, child):
        return False
    difference, code, members = 0, described[DESCRIBED:], described[DESCRIBED + described[_LENGTH] :]
    for word in range(frames.SIZE, frames.WIDTH):
        difference |= described[word - frames.ORIGIN] ^ s.arena[child + word]
    for i in range(described[_LENGTH]):
        difference |= code[i] ^ s.code[inherited + i]
    found = s.arena[frames.members(s, child) :]
    for at in range(0, described[_WIDTH] * frames.MEMBER, frames.MEMBER):
        difference |= (members[at] ^ found[at]) | (members[at + 1] ^ found[at + 1])
    return difference == 0


@kernel
def step_into(s: Search, child: int, trail: I32, marks: I64) -> None:
    """Make the child, which is the next node, the top frame."""
    node = marks[READ]
    frames.set_next_member(s, child, max(frames.next_member(s, child), trail[node + FIRST]))
    frames.set_member_limit(s, child, min(frames.member_limit(s, child), trail[node + LAST]))
    s.registers[frames.FRAME] = child
    marks[HEIGHT] += 1
    marks[PATH + marks[HEIGHT]] = node
    if not is_open(marks):
        marks[READ] += trail[node + SPAN]


@kernel
def can_note(s: Search, child: int, trail: I32, marks: I64) -> bool:
    """Whether the new trail has room for the child, whatever `choose` then adds to its code."""
    words = NODE + DESCRIBED + frames.length(s, child) + frames.width(s, child) * (frames.MEMBER + 1)
    for height in range(marks[COPIED], marks[HEIGHT] + 1):
        words += trail[marks[PATH + height] + SPAN]
    return bool(marks[WRITTEN] + words <= len(trail))


@kernel
def note(s: Search, child: int, trail: I32, marks: I64) -> None:
    """Add the child to the new trail as an open class, after those of its ancestors that are not there yet."""
    for height in range(marks[COPIED], marks[HEIGHT] + 1):
        ancestor = marks[PATH + height]
        copy(trail, marks[WRITTEN], trail, ancestor, trail[ancestor + SPAN])
        marks[WRITTEN] += trail[ancestor + SPAN]
    marks[COPIED] = marks[HEIGHT] + 1
    node, inherited = trail[marks[WRITTEN] :], frames.length(s, frames.parent(s, child))
    length, members = frames.length(s, child) - inherited, frames.width(s, child) * frames.MEMBER
    node[DEPTH], node[SPAN] = trail[DEPTH] + marks[HEIGHT] + 1, NODE + DESCRIBED + length + members
    node[FIRST], node[LAST] = 0, frames.active(s, child)
    copy(node, NODE, s.arena, child + frames.ORIGIN, DESCRIBED)
    node[NODE + _LENGTH] = length
    copy(node, NODE + DESCRIBED, s.code, inherited, length)
    copy(node, NODE + DESCRIBED + length, s.arena, frames.members(s, child), members)
    marks[WRITTEN] += node[SPAN]
