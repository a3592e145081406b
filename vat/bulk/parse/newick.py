"""Newick trees: `labels` and, in `sources`, parents. Branch lengths and comments are passed over.

A quoted name is numbered with its quotes, and one that may be a support value with the bracket before it, for the
caller to settle. `state[SIGNAL]` is set, and nothing else counts, if a tree is unusual, faulty or cut short.
"""

from vatmine.vat.bulk.dictionary import Table, intern
from vatmine.vat.bulk.parse.scan import NINE, SPACE, Parsed, end_record, is_break, leave_to_caller
from vatmine.vat.jit import U8, inline, kernel

OPEN, CLOSE, COMMA, COLON, END, QUOTE, COMMENT, COMMENT_END = b"(),:;'[]"
MOST_NODES = 1 << 16


@inline
def _is_mark(byte: int) -> bool:
    return (byte == OPEN) | (byte == CLOSE) | (byte == COMMA) | (byte == END)


@inline
def _past_comments(text: U8, at: int) -> int:
    """And past blanks and line breaks."""
    while at < len(text) and (text[at] <= SPACE or text[at] == COMMENT):
        if text[at] == COMMENT:
            opening = at
            while at < len(text) and text[at] != COMMENT_END:
                at += 1
            if at == len(text):
                return opening
        at += 1
    return at


@inline
def _name_end(text: U8, at: int) -> int:
    """`at` if there is no name there, or an unusual one."""
    end = at
    if text[at] == QUOTE:
        end += 1
        while text[end] != QUOTE and not is_break(text[end]):
            end += 1
        return end + 1 if text[end] == QUOTE else at
    while not (_is_mark(text[end]) or is_break(text[end]) or text[end] == COLON or text[end] == COMMENT):
        end += 1
    while end > at and text[end - 1] <= SPACE:
        end -= 1
    return end


@inline
def _past_length(text: U8, at: int) -> int:
    """It stops at a quote, and at a comment that does not close."""
    while at < len(text) and not (_is_mark(text[at]) or text[at] == COMMENT or text[at] == QUOTE):
        at = _past_comments(text, at + 1)
    return at


@kernel
def _tree(text: U8, at: int, table: Table, out: Parsed, first: int) -> tuple[int, int]:
    """Where it ends, or -1, and its nodes, which are stored from `first` on."""
    node, nodes, is_new, empty = -1, 0, True, intern(table, text, 0, 0)
    while at < len(text) and nodes < MOST_NODES:
        if is_new:
            out.labels[first + nodes], out.sources[first + nodes] = empty, node
            node, nodes = nodes, nodes + 1
            if text[at] == OPEN:
                at = _past_comments(text, at + 1)
                continue
        end = _name_end(text, at)
        if end > at:
            may_be_support = not is_new and text[at] != QUOTE and text[at] <= NINE
            if may_be_support and text[at - 1] != CLOSE:
                break
            out.labels[first + node] = intern(table, text, at - may_be_support, end)
            at = _past_comments(text, end)
        if at < len(text) and text[at] == COLON:
            at = _past_length(text, at)
        if at == len(text):
            break
        if text[at] == END and node == 0:
            return at + 1, nodes
        if node == 0 or (text[at] != COMMA and text[at] != CLOSE):
            break
        node, is_new = out.sources[first + node], text[at] == COMMA
        at = _past_comments(text, at + 1)
    return -1, 0


@kernel
def parse_newick(text: U8, table: Table, out: Parsed) -> int:
    at, rows = _past_comments(text, 0), 0
    while at < len(text):
        end, nodes = _tree(text, at, table, out, rows)
        if end < 0 or text[at] == END or text[at] == COLON:
            return leave_to_caller(out)
        rows += nodes
        end_record(out, rows)
        at = _past_comments(text, end)
    return 0
