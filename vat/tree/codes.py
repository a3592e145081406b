"""Tree patterns in bulk: their nodes' parents and their written forms."""

from vatmine.vat.bulk.family.codes import code_at
from vatmine.vat.jit import I32, inline, kernel
from vatmine.vat.jit.ops import copy
from vatmine.vat.patterns import Codes
from vatmine.vat.tree.layout import NODE, depth_at, label_at

BLANK, OPEN, CLOSE, COMMA, MINUS, ZERO, ONE = (~byte for byte in b" (),-01")


@kernel
def link(codes: Codes, parents: I32) -> None:
    """For each node of each code, its parent's place in that code, or -1."""
    for i in range(len(codes.starts) - 1):
        code, own = code_at(codes, i), parents[codes.starts[i] // NODE :]
        for node in range(len(code) // NODE):
            parent = node - 1
            while parent >= 0 and depth_at(code, parent) >= depth_at(code, node):
                parent = own[parent]
            own[node] = parent


@inline
def _put(out: I32, at: int, token: int) -> int:
    out[at] = token
    return at + 1


@inline
def _rise(code: I32, node: int) -> int:
    """How many levels end with this node; -1 if the next is its child."""
    return depth_at(code, node) - (depth_at(code, node + 1) if (node + 1) * NODE < len(code) else 0)


@kernel
def write_nested(codes: Codes, out: Codes) -> None:
    """As `a(b c(d))`, in at most 3 tokens a node."""
    at = 0
    for i in range(len(codes.starts) - 1):
        code = code_at(codes, i)
        for node in range(len(code) // NODE):
            at = _put(out.words, at, label_at(code, node))
            for _ in range(_rise(code, node)):
                at = _put(out.words, at, CLOSE)
            if (node + 1) * NODE < len(code):
                at = _put(out.words, at, OPEN if _rise(code, node) < 0 else BLANK)
        out.starts[i + 1] = at


@kernel
def write_steps(codes: Codes, out: Codes) -> None:
    """As `a b -1 c d -1 -1`, in at most 5 tokens a node."""
    at = 0
    for i in range(len(codes.starts) - 1):
        code = code_at(codes, i)
        for node in range(len(code) // NODE):
            if node:
                at = _put(out.words, at, BLANK)
            at = _put(out.words, at, label_at(code, node))
            for _ in range(_rise(code, node) + ((node + 1) * NODE < len(code))):
                at = _put(out.words, _put(out.words, _put(out.words, at, BLANK), MINUS), ONE)
        out.starts[i + 1] = at


@inline
def _put_number(out: I32, at: int, number: int) -> int:
    unit = 1
    while unit * 10 <= number:
        unit *= 10
    while unit:
        at = _put(out, at, ZERO - number // unit % 10)
        unit //= 10
    return at


@kernel
def write_lists(codes: Codes, parents: I32, middle: I32, out: Codes) -> None:
    """The labels, then `middle`, then a comma and the parent's number for each node but the root."""
    at = 0
    for i in range(len(codes.starts) - 1):
        code = code_at(codes, i)
        for node in range(len(code) // NODE):
            at = _put(out.words, at, label_at(code, node))
        copy(out.words, at, middle, 0, len(middle))
        at += len(middle)
        for node in range(1, len(code) // NODE):
            at = _put_number(out.words, _put(out.words, at, COMMA), parents[codes.starts[i] // NODE + node])
        out.starts[i + 1] = at
