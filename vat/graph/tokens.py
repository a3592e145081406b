"""Graphs as tokens: the vertices' labels, and then for each edge its two ends and its label."""

from vatmine.vat.bulk.family.digits import put_integer
from vatmine.vat.jit import I32, U8, inline, kernel
from vatmine.vat.patterns import Codes
from vatmine.vat.records import Records
from vatmine.vat.texts import Texts

# The texts of a style: before the first edge, before any other, between the ends, before the label, and after it.
FIRST_EDGE, NEXT_EDGE, LINK, LABEL, EDGE_END = range(5)


@inline
def _put_bytes(out: I32, at: int, text: U8) -> int:
    for i in range(len(text)):
        out[at + i] = ~text[i]
    return at + len(text)


@inline
def _put_mark(out: I32, at: int, marks: Texts, mark: int) -> int:
    return _put_bytes(out, at, marks.data[marks.starts[mark] : marks.starts[mark + 1]])


@inline
def _put_number(out: I32, at: int, number: int, digits: U8) -> int:
    return _put_bytes(out, at, digits[: put_integer(digits, 0, number)])


@kernel
def write_graphs(graphs: Records, marks: Texts, digits: U8, out: Codes) -> None:
    at = 0
    for i in range(len(graphs.starts) - 1):
        for row in range(graphs.starts[i], graphs.starts[i + 1]):
            if graphs.sources[row] >= 0:
                at = _put_mark(out.words, at, marks, FIRST_EDGE if graphs.sources[row - 1] < 0 else NEXT_EDGE)
                at = _put_mark(out.words, _put_number(out.words, at, graphs.sources[row], digits), marks, LINK)
                at = _put_mark(out.words, _put_number(out.words, at, graphs.targets[row], digits), marks, LABEL)
            out.words[at] = graphs.labels[row]
            at = _put_mark(out.words, at + 1, marks, EDGE_END) if graphs.sources[row] >= 0 else at + 1
        out.starts[i + 1] = at
