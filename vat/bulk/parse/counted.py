"""Lines that open with two ids and a number of tokens: Zaki's trees, and IBM Quest's itemsets."""

from vatmine.vat.bulk.dictionary import Table, intern
from vatmine.vat.bulk.parse.scan import (
    MINUS_ONE,
    NOT_A_NUMBER,
    RECORDS,
    Parsed,
    end_record,
    fail,
    integer,
    is_pair,
    next_token,
    set_id,
)
from vatmine.vat.jit import U8, inline, kernel

BAD_TREE_HEAD, BAD_QUEST_HEAD, WRONG_LENGTH, UNBALANCED = range(1, 5)
FAULTS = {
    BAD_TREE_HEAD: "a tree is written `id id n` and then n tokens, at least one",
    BAD_QUEST_HEAD: "a line is written `id time n` and then n items, with whole numbers for time and n",
    WRONG_LENGTH: "the third number is not the number of tokens after it; mend the line, which may be cut short",
    UNBALANCED: "the tree is unbalanced; it needs one root, and a -1 for leaving each other node",
}


@inline
def _head(text: U8, out: Parsed, start: int, at: int) -> tuple[int, int, int]:
    """The second and third tokens as numbers, and where they end."""
    set_id(out, start, at)
    start, at = next_token(text, at)
    second = integer(text, start, at)
    start, at = next_token(text, at)
    return second, integer(text, start, at), at


@kernel
def parse_trees(text: U8, table: Table, out: Parsed) -> int:
    at = rows = 0
    while at < len(text):
        start, at = next_token(text, at)
        if start < at:
            _, left, at = _head(text, out, start, at)
            if left < 1:
                return fail(out, BAD_TREE_HEAD, at)
            root, node = rows, -1
            start, at = next_token(text, at)
            while start < at:
                up = is_pair(text, start, at, MINUS_ONE)
                if node < 0 and (up or rows > root):
                    return fail(out, UNBALANCED, start)
                if up:
                    node = out.sources[root + node]
                else:
                    out.labels[rows], out.sources[rows] = intern(table, text, start, at), node
                    node, rows = rows - root, rows + 1
                left -= 1
                start, at = next_token(text, at)
            if left or node > 0:
                return fail(out, WRONG_LENGTH if left else UNBALANCED, at)
            end_record(out, rows)
        at += 1
    return 0


@kernel
def parse_quest(text: U8, table: Table, out: Parsed) -> int:
    """A record a line. `times` has a time for each record."""
    at = rows = 0
    while at < len(text):
        start, at = next_token(text, at)
        if start < at:
            time, left, at = _head(text, out, start, at)
            if left < 0 or time == NOT_A_NUMBER:
                return fail(out, BAD_QUEST_HEAD, at)
            out.times[out.state[RECORDS]] = time
            start, at = next_token(text, at)
            while start < at:
                out.labels[rows] = intern(table, text, start, at)
                rows, left = rows + 1, left - 1
                start, at = next_token(text, at)
            if left:
                return fail(out, WRONG_LENGTH, at)
            end_record(out, rows)
        at += 1
    return 0
