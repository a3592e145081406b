"""A record a line, labels separated by blanks."""

from vatmine.vat.bulk.dictionary import Table, intern
from vatmine.vat.bulk.parse.scan import RECORDS, SPACE, Parsed, below, is_break, token_end
from vatmine.vat.bulk.words import word_at
from vatmine.vat.jit import U8, kernel
from vatmine.vat.jit.ops import lowest_bit


@kernel
def parse_fimi(text: U8, table: Table, out: Parsed) -> int:
    at = rows = records = closed = 0
    while at < len(text):
        word = word_at(text, at)
        length = lowest_bit(below(word, SPACE + 1)) >> 3
        if length == 8:
            length = token_end(text, at + 8) - at
        if length:
            out.labels[rows] = intern(table, text, at, at + length)
        rows += length > 0
        # Where a line ends cannot be predicted, so the record is closed without a branch.
        ended = is_break(text[at + length]) & (rows > closed)
        out.starts[records + 1] = rows
        records += ended
        closed += (rows - closed) * ended
        at += length + 1
    out.state[RECORDS] = records
    return 0
